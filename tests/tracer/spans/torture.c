/* Usage: torture SECONDS SEED
 *
 * Threads count known work in spans while others send signals, fork, load modules, change the user
 * id, sleep and come and go. The seed picks each round's mix. A crash, a hang, a wrong count with
 * no mark, or more than a few marks, fails it. */
#include "tests/tracer/spans/expect.h"

#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ROUND_MILLISECONDS 250
#define HANG_SECONDS 120
#define MAX_COUNTERS 3
#define HANDLER_ADDS 3
#define MAX_MARKED_PERCENT 1
#define FEW_MARKS 5 /* for a machine so slow that it has only hundreds of spans */

/* Another thread may hold a lock of AddressSanitizer's allocator at the fork. */
#ifdef __SANITIZE_ADDRESS__
#define CHILD_CAN_ALLOCATE false
#else
#define CHILD_CAN_ALLOCATE true
#endif

typedef struct actor {
    pthread_t thread;
    uint64_t seed;
    void (*act)(struct actor *);
} actor;

static actor counters[MAX_COUNTERS];
static size_t counter_count;
static unsigned round_seed;
static atomic_bool stop_counting, stop_disturbing, forks_meanwhile;
static atomic_uint reasons;
static atomic_ulong spans, marked, signals, forks, loads, ids;

static unsigned below(actor *self, unsigned limit)
{
    return random_next(&self->seed) % limit;
}

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "torture: %s, in the round of seed %u\n", what, round_seed);
    abort();
}

static void on_noise(int number)
{
    (void)number;
    signals++;
}

static void on_request(int number)
{
    (void)number;
    add(HANDLER_ADDS);
}

static void *add_for(void *n)
{
    add((uintptr_t)n);
    return NULL;
}

static void judge(gflops_counts counts, uint64_t adds)
{
    /* Another thread's children compute nothing, which cannot be known of those that were forked
     * between two spans, or are running as one ends. */
    if (forks_meanwhile)
        counts.incomplete &= ~(GFLOPS_INCOMPLETE_CHILD_UNTRACED | GFLOPS_INCOMPLETE_STILL_RUNNING);
    spans++;
    marked += counts.incomplete != 0;
    reasons |= counts.incomplete;
    if (counts.incomplete || (counts.add64 == adds && gflops_flop(&counts) == adds))
        return;
    fprintf(stderr, "torture: %lu flop, not %lu\n", gflops_flop(&counts), adds);
    require(false, "a wrong count");
}

static void await_child(pid_t child)
{
    int status = -1;
    while (child > 0 && waitpid(child, &status, 0) < 0)
        require(errno == EINTR, "waitpid failed");
    require(status == 0, "a child failed");
    forks++;
}

/* The child has no alarm of its parent's, and must not hang either. */
static void fork_and_count(uint64_t adds)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(HANG_SECONDS);
        if (CHILD_CAN_ALLOCATE)
            judge(COUNT_OPS_AUTO(add(adds)), adds);
        else
            add(adds);
        _exit(0);
    }
    await_child(child);
}

static void call_plugin(void)
{
    void *plugin = dlopen(ADDING_PLUGIN, RTLD_NOW);
    require(plugin, "dlopen failed");
    double (*combine)(double, double) = (double (*)(double, double))dlsym(plugin, "combine");
    require(combine(6, 3) == 9, "stale code ran");
    dlclose(plugin);
}

/* Returns the additions made. Other threads' work is a span's only while no other span is open. */
static uint64_t work(actor *self)
{
    uint64_t adds = below(self, 2) ? below(self, 20) : below(self, 50000);
    pthread_t worker;
    switch (below(self, counter_count == 1 ? 16 : 14)) {
    case 0:
    case 1:
        raise(SIGUSR2);
        return HANDLER_ADDS;
    case 2:
        call_plugin();
        return 1;
    case 3:
        require(setuid(getuid()) == 0, "setuid failed");
        break;
    case 4:
        usleep(below(self, 300));
        break;
    case 5:
        judge(COUNT_OPS_AUTO(add(adds)), adds);
        return adds;
    case 6: {
        COUNT_OPS_SCOPE("inner");
        add(adds);
        return adds;
    }
    case 14:
        fork_and_count(adds);
        return adds;
    case 15:
        require(pthread_create(&worker, NULL, add_for, (void *)adds) == 0, "no thread");
        pthread_join(worker, NULL);
        return adds;
    default:
        break;
    }
    add(adds);
    return adds;
}

static void count(actor *self)
{
    uint64_t adds;
    gflops_counts counts = COUNT_OPS_AUTO(adds = work(self));
    judge(counts, adds);
    if (below(self, 2))
        usleep(below(self, 100));
}

static void send_signal(actor *self)
{
    if (below(self, 4))
        pthread_kill(counters[below(self, (unsigned)counter_count)].thread, SIGUSR1);
    else
        kill(getpid(), below(self, 2) ? SIGUSR1 : SIGURG);
    usleep(below(self, 100));
}

static void change_id(actor *self)
{
    require(setuid(getuid()) == 0, "setuid failed");
    ids++;
    usleep(below(self, 200));
}

static void load_module(actor *self)
{
    void *plugin = dlopen(DIVIDING_PLUGIN, RTLD_NOW);
    require(plugin && dlclose(plugin) == 0, "dlopen failed");
    loads++;
    usleep(below(self, 200));
}

static void fork_child(actor *self)
{
    forks_meanwhile = true;
    fork_and_count(0);
    usleep(below(self, 2000));
}

static void start_thread(actor *self)
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, add_for, NULL) == 0, "no thread");
    pthread_join(thread, NULL);
    usleep(below(self, 200));
}

static uint64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void sleep_in_full(actor *self)
{
    uint64_t start = milliseconds();
    unsigned length = 1 + below(self, 5);
    int status = below(self, 2) ? poll(NULL, 0, (int)length) : usleep(1000 * length);
    require(status == 0 ? milliseconds() - start >= length : errno == EINTR, "a sleep was cut");
}

static void spin(actor *self)
{
    for (volatile unsigned i = below(self, 1000000); i > 0; i--)
        continue;
    usleep(below(self, 1000));
}

static void *run(void *data)
{
    actor *self = data;
    while (!(self->act == count ? stop_counting : stop_disturbing))
        self->act(self);
    return NULL;
}

static void start(actor *self, void (*act)(actor *), actor *dice)
{
    *self = (actor){.seed = below(dice, UINT32_MAX), .act = act};
    require(pthread_create(&self->thread, NULL, run, self) == 0, "no thread");
}

static void play_round(void)
{
    static void (*const acts[])(actor *) = {send_signal,  change_id,     load_module, fork_child,
                                            start_thread, sleep_in_full, spin};
    actor dice = {.seed = round_seed}, disturbers[LENGTH(acts)];
    size_t disturber_count = 0;
    alarm(HANG_SECONDS);
    stop_counting = stop_disturbing = forks_meanwhile = false;
    counter_count = 1 + below(&dice, MAX_COUNTERS);
    for (size_t i = 0; i < counter_count; i++)
        start(&counters[i], count, &dice);
    for (size_t i = 0; i < LENGTH(acts); i++)
        if (below(&dice, 3))
            start(&disturbers[disturber_count++], acts[i], &dice);

    for (uint64_t end = milliseconds() + ROUND_MILLISECONDS; milliseconds() < end;)
        usleep(20000);
    stop_disturbing = true;
    for (size_t i = 0; i < disturber_count; i++)
        pthread_join(disturbers[i].thread, NULL);
    stop_counting = true;
    for (size_t i = 0; i < counter_count; i++)
        pthread_join(counters[i].thread, NULL);
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: torture SECONDS SEED\n", stderr);
        return 2;
    }
    uint64_t end = milliseconds() + 1000 * strtoul(argv[1], NULL, 10);
    signal(SIGUSR1, on_noise);
    signal(SIGURG, on_noise);
    signal(SIGUSR2, on_request);
    for (round_seed = (unsigned)strtoul(argv[2], NULL, 10); milliseconds() < end; round_seed++)
        play_round();
    printf("%lu spans, %lu marked (%#x); %lu signals, %lu forks, %lu dlopen and %lu setuid calls\n",
           spans, marked, reasons, signals, forks, loads, ids);
    fflush(stdout);
    /* qemu-user hides which call a thread sleeps in, so most sleepers are left alone. */
    require(spans > 0 && (marked <= FEW_MARKS + spans * MAX_MARKED_PERCENT / 100 || is_emulated()),
            "too many marks");
    return 0;
}
