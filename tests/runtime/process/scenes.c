/* Small programs, picked by the first argument, whose exit the tests beside this file look at. */
#include "tests/runtime/regions/expect.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <inttypes.h>
#include <locale.h>
#include <papi.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define SKIPPED 77
#define SCENE(name) static int name(char **args __attribute__((unused)))

SCENE(names)
{
    for (uint64_t i = 0; args[i]; i++) {
        char *name = strdup(args[i]);
        COUNT_OPS_SCOPE(name);
        free(name);
        work(i + 1);
    }
    puts("done");
    return 0;
}

SCENE(without_macros)
{
    COUNT_OPS_SCOPE("plain");
    return 0;
}

SCENE(mistakes)
{
    COUNT_OPS_END("never begun");
    COUNT_OPS(work(5));
    COUNT_OPS_BEGIN("never ended");
    work(7);
    return 0;
}

static void *in_region(void *name)
{
    COUNT_OPS_SCOPE(name);
    work(1000);
    return NULL;
}

static void run_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, argument) != 0)
        abort();
    pthread_join(thread, NULL);
}

SCENE(forks)
{
    run_thread(in_region, "before");
    COUNT_OPS_BEGIN("both");
    pid_t child;
    gflops_counts c = COUNT_OPS(work(100); child = fork(); work(child ? 1 : 20);
                                if (child) waitpid(child, NULL, 0));
    COUNT_OPS_END("both");
    printf("%" PRIu64 "\n", c.add64);
    return 0;
}

static void *keep_busy(void *unused)
{
    char name[16];
    for (unsigned i = 0;; i++) {
        snprintf(name, sizeof name, "%u", i % 2000);
        in_region(name);
    }
    return unused;
}

static void join_a_thread(void)
{
    run_thread(in_region, "in a handler");
}

/* Before the library's own, as a library that was loaded earlier would, so that it runs later. */
static void add_fork_handler(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "forks_in_a_storm") == 0)
        pthread_atfork(join_a_thread, NULL, NULL);
}
__attribute__((section(".preinit_array"),
               used)) static void (*const early)(int, char **) = add_fork_handler;

SCENE(forks_in_a_storm)
{
    pthread_t thread;
    pthread_create(&thread, NULL, keep_busy, NULL);
    for (int i = 0; i < 30; i++) {
        int status;
        if (fork() == 0) {
            gflops_counts c = COUNT_OPS(work(3));
            gflops_region total;
            gflops_region_get(NULL, &total);
            _exit(c.add64 != 3 || total.flop != 3 || total.counts.incomplete);
        }
        if (wait(&status) < 0 || status != 0)
            return 1;
    }
    return 0;
}

SCENE(runs_another)
{
    COUNT_OPS_SCOPE("parent");
    work(1);
    return system(args[0]) != 0;
}

SCENE(moves_away)
{
    in_region("anywhere");
    return chdir("/");
}

SCENE(writes_early)
{
    in_region("warm-up");
    gflops_profile_reset();
    in_region("kept");
    int status = gflops_profile_write(args[0]);
    _exit(-status);
}

SCENE(writes_inside)
{
    COUNT_OPS_SCOPE("checkpoint");
    work(1);
    return -gflops_profile_write("/dev/null");
}

SCENE(loads)
{
    in_region("host");
    return dlopen(args[0], RTLD_NOW) == NULL;
}

SCENE(one_after_another)
{
    COUNT_OPS_SCOPE("relay");
    for (int i = 0; i < 3; i++)
        run_thread(in_region, "leg");
    work(1);
    return 0;
}

SCENE(main_ends_first)
{
    pthread_t thread;
    pthread_create(&thread, NULL, in_region, "survivor");
    pthread_detach(thread);
    pthread_exit(NULL);
}

/* The empty statements keep these calls from becoming jumps. */
__attribute__((noinline)) static void kernel(uint64_t n)
{
    COUNT_OPS_SCOPE("kernel");
    work(n);
}

__attribute__((noinline)) static void first_caller(void)
{
    kernel(1);
    __asm__ volatile("# first");
}

__attribute__((noinline)) static void second_caller(void)
{
    kernel(100);
    __asm__ volatile("# second");
}

SCENE(callers)
{
    for (volatile int i = 0; i < 3; i++)
        first_caller();
    second_caller();
    COUNT_OPS_SCOPE("kernel");
    return 0;
}

/* What a daemon does. libunwind has a pipe among the descriptors that it closes. */
SCENE(reuses_descriptors)
{
    enum {
        LAST = 1000
    };
    first_caller();
    int file = open("host.txt", O_RDWR | O_CREAT, 0666);
    if (write(file, "mine", 4) != 4 || lseek(file, 0, SEEK_SET) != 0)
        return 1;
    for (int fd = 3; fd < LAST; fd++)
        dup2(file, fd);
    in_region("afterwards");
    for (int fd = 3; fd < LAST; fd++)
        if (lseek(fd, 0, SEEK_CUR) != 0)
            return 2;
    return 0;
}

SCENE(in_locale)
{
    if (!setlocale(LC_ALL, ""))
        return SKIPPED;
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    in_region("local");
    GFLOPS_BENCH(work(100));
    printf("%.1f\n", 1.5);
    return 0;
}

SCENE(uses_papi)
{
    if (PAPI_is_initialized() != PAPI_NOT_INITED)
        return 1;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return SKIPPED;
    int set = PAPI_NULL;
    long long nanoseconds = 1;
    bool counting = PAPI_create_eventset(&set) == PAPI_OK &&
                    PAPI_add_named_event(set, "perf::TASK-CLOCK") == PAPI_OK &&
                    PAPI_start(set) == PAPI_OK;
    in_region("beside");
    if (counting && (PAPI_stop(set, &nanoseconds) != PAPI_OK || nanoseconds <= 0))
        return 2;
    PAPI_shutdown();
    in_region("after shutdown");
    return 0;
}

static sigjmp_buf escape;

static void jump(int number)
{
    siglongjmp(escape, number);
}

/* Nearly all of this loop's time is inside the library, so that is where the handler strikes. */
SCENE(interrupted)
{
    in_region("busy");
    signal(SIGALRM, jump);
    if (!sigsetjmp(escape, 1)) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20000}, NULL);
        for (;;) {
            COUNT_OPS_SCOPE("busy");
        }
    }
    run_thread(in_region, "later");
    return 0;
}

static sem_t fired;

static void on_timer(union sigval enrol)
{
    if (enrol.sival_int)
        gflops_thread_register();
    work(9);
    sem_post(&fired);
    pause();
}

/* glibc starts this thread for itself, past any wrapper. */
SCENE(timer_thread)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    event.sigev_value.sival_int = args[0] != NULL;
    timer_t timer;
    sem_init(&fired, 0, 0);
    COUNT_OPS_SCOPE("waiting");
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
        return SKIPPED;
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    sem_wait(&fired);
    return 0;
}

SCENE(benchmarks)
{
    int i = 0;
    GFLOPS_BENCH(work(999));
    GFLOPS_BENCH(i++; GFLOPS_KEEP(i));
    GFLOPS_BENCH(GF_TALLY(fma64, 1000000));
    return 0;
}

#define ROW(name)   \
    {               \
#name, name \
    }

static const struct scene {
    const char *name;
    int (*run)(char **args);
} scenes[] = {
    ROW(names),      ROW(without_macros),     ROW(mistakes),
    ROW(forks),      ROW(forks_in_a_storm),   ROW(runs_another),
    ROW(moves_away), ROW(writes_early),       ROW(writes_inside),
    ROW(loads),      ROW(one_after_another),  ROW(main_ends_first),
    ROW(callers),    ROW(reuses_descriptors), ROW(in_locale),
    ROW(uses_papi),  ROW(interrupted),        ROW(timer_thread),
    ROW(benchmarks),
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < LENGTH(scenes); i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            return scenes[i].run(argv + 2);
    return 64;
}
