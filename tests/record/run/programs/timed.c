/* Threads that spend their time in known ways, and calls that a timer's signal would disturb. */
#include "scenes.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each stays a function of its own name, and its calls stay calls. */
#define APART __attribute__((noinline, weak))

#define MILLISECOND 1000000L
#define FRESH_BYTES (16L << 20)

APART void divide(long count)
{
    volatile double quotient = 1;
    for (long i = 0; i < count; i++)
        quotient = quotient / 1.0000001;
}

APART void compute(long milliseconds)
{
    for (long end = thread_milliseconds() + milliseconds; thread_milliseconds() < end;)
        divide(20000);
}

APART void left(long milliseconds)
{
    compute(milliseconds);
}

APART void right(long milliseconds)
{
    compute(milliseconds);
}

static void shares(char **arguments)
{
    left(number(arguments[0]));
    right(number(arguments[1]));
}

/* Much of its time is in the vDSO and in the PLT. */
APART void ask(long count)
{
    static const char *volatile text = "";
    for (struct timespec time; count > 0; count--) {
        clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
        REQUIRE(strlen(text) == 0);
    }
}

static void asks(char **arguments)
{
    for (long end = thread_milliseconds() + number(arguments[0]); thread_milliseconds() < end;)
        ask(10000);
}

APART void touch(volatile char *memory)
{
    for (long i = 0; i < FRESH_BYTES; i += 4096)
        memory[i] = 1;
}

static void faults(char **arguments)
{
    for (long end = thread_milliseconds() + number(arguments[0]); thread_milliseconds() < end;) {
        char *memory =
            mmap(NULL, FRESH_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        REQUIRE(memory != MAP_FAILED);
        madvise(memory, FRESH_BYTES, MADV_NOHUGEPAGE);
        touch(memory);
        munmap(memory, FRESH_BYTES);
    }
}

static void nap(long nanoseconds)
{
    REQUIRE(nanosleep(&(struct timespec){0, nanoseconds}, NULL) == 0);
}

/* Each sleep is shorter than the time between samples. */
static void naps(char **arguments)
{
    for (long i = number(arguments[0]); i > 0; i--) {
        nap(MILLISECOND / 4);
        divide(50000);
    }
    printf("%ld\n", thread_milliseconds());
}

APART void sweep(volatile double *values, long count)
{
    for (long i = 0; i < count; i++)
        values[i % 1024] += 1;
}

/* Each sleep lasts until the next burst of simulation is due. */
static void dozes(char **arguments)
{
    static double values[1024];
    for (int i = 0; i < 10; i++) {
        nap(number(arguments[0]) * MILLISECOND);
        sweep(values, 50000);
    }
}

static void writes(char **arguments)
{
    int fd = open("/dev/null", O_WRONLY);
    for (long i = number(arguments[0]); i > 0; i--)
        REQUIRE(write(fd, "", 1) == 1);
}

/* The body ends in a jump to memset. */
#if __has_attribute(optimize)
__attribute__((optimize("O2", "optimize-sibling-calls")))
#endif
APART void
fill(char *memory, size_t size)
{
#pragma omp parallel num_threads(1)
    memset(memory, 1, size);
}

static void fills(char **arguments)
{
    static char memory[1 << 20];
    for (long end = thread_milliseconds() + number(arguments[0]); thread_milliseconds() < end;)
        for (int i = 0; i < 10; i++)
            fill(memory, sizeof memory);
}

static void *compute_in_thread(void *milliseconds)
{
    compute((long)milliseconds);
    return NULL;
}

static void crowded(char **arguments)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        REQUIRE(
            !pthread_create(&threads[i], NULL, compute_in_thread, (void *)number(arguments[0])));
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

/* As if MPI were linked statically. */
APART void PMPI_Wait(long milliseconds)
{
    compute(milliseconds);
    nap(milliseconds * MILLISECOND);
}

static void libraries(char **arguments)
{
    long milliseconds = number(arguments[0]);
    PMPI_Wait(milliseconds);
#pragma omp parallel num_threads(2)
    {
        if (gettid() == getpid())
            compute(milliseconds);
#pragma omp barrier
        divide(1);
    }
}

APART void on_signal(int signal)
{
    (void)signal;
    compute(50);
}

APART void interrupted(void)
{
    raise(SIGUSR1);
}

static void handler(char **arguments)
{
    (void)arguments;
    signal(SIGUSR1, on_signal);
    interrupted();
}

static long sleeps_so_far(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* Each lasts for several samples, and most bring a mask of their own. */
static void wait_in_every_way(void)
{
    const struct timespec time = {0, 5 * MILLISECOND};
    sigset_t none;
    sigemptyset(&none);
    uint64_t all = UINT64_MAX;
    int poller = epoll_create1(0);
    REQUIRE(poll(NULL, 0, 5) == 0);
    REQUIRE(ppoll(NULL, 0, &time, &none) == 0);
    REQUIRE(pselect(0, NULL, NULL, NULL, &time, &none) == 0);
    REQUIRE(epoll_pwait(poller, &(struct epoll_event){0}, 1, 5, &none) == 0);
    REQUIRE(syscall(SYS_rt_sigtimedwait, &all, NULL, &time, sizeof all) == -1 && errno == EAGAIN);
    struct pollfd signals = {(int)syscall(SYS_signalfd4, -1, &all, sizeof all, 0), POLLIN, 0};
    REQUIRE(signals.fd >= 0 && poll(&signals, 1, 5) == 0);
    close(signals.fd);
    close(poller);
}

static void *nap_in_thread(void *unused)
{
    nap(100 * MILLISECOND);
    return unused;
}

static void sleeps(char **arguments)
{
    (void)arguments;
    wait_in_every_way();
    pthread_t sleeper;
    long before = sleeps_so_far();
    REQUIRE(pthread_create(&sleeper, NULL, nap_in_thread, NULL) == 0);
    pthread_join(sleeper, NULL);
    nap(100 * MILLISECOND);
    REQUIRE(sleeps_so_far() - before < 50);

    /* libc would not let it block all. A sample is then pending as each wait begins. */
    uint64_t all = UINT64_MAX;
    REQUIRE(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all) == 0);
    compute(3);
    wait_in_every_way();
}

static void *read_a_byte(void *fd)
{
    REQUIRE(read((int)(long)fd, &(char){0}, 1) == 1);
    return NULL;
}

/* libc signals every thread for setuid, and one for pthread_cancel, and waits for each. */
static void libc_signals(char **arguments)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    for (long i = number(arguments[0]); i > 0; i--) {
        pthread_t reader;
        void *result;
        REQUIRE(pthread_create(&reader, NULL, read_a_byte, (void *)(long)ends[0]) == 0);
        nap(i % 8 * MILLISECOND / 4);
        REQUIRE(setuid(getuid()) == 0);
        REQUIRE(i % 2 ? pthread_cancel(reader) == 0 : write(ends[1], "", 1) == 1);
        REQUIRE(pthread_join(reader, &result) == 0 && result == (i % 2 ? PTHREAD_CANCELED : NULL));
    }
}

static void ignore(int signal)
{
    (void)signal;
}

static _Atomic pid_t waiter;

/* Its peer never reads what is left to send. Without a loopback interface, it only waits. */
static void close_lingering_socket(void)
{
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
    struct sockaddr *name = (struct sockaddr *)&address;
    socklen_t size = sizeof address;
    int server = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
    if (bind(server, name, size) == 0 && listen(server, 1) == 0 &&
        getsockname(server, name, &size) == 0 && connect(client, name, size) == 0) {
        while (send(client, (char[4096]){0}, 4096, MSG_DONTWAIT) > 0)
            continue;
        setsockopt(client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 60}, sizeof(struct linger));
        waiter = gettid();
        close(client);
    }
    waiter = gettid();
    pause();
}

static void *wait_for_good(void *way)
{
    int ends[2], word = 0;
    REQUIRE(pipe(ends) == 0);
    if ((long)way == 4)
        close_lingering_socket();
    for (waiter = gettid();;) {
        if ((long)way == 0)
            REQUIRE(read(ends[0], &(char){0}, 1) < 0);
        else if ((long)way == 1)
            REQUIRE(write(ends[1], (char[4096]){0}, 4096) != 0);
        else if ((long)way == 2)
            poll(NULL, 0, -1);
        else
            syscall(SYS_futex, &word, FUTEX_WAIT, 0, NULL);
    }
    return NULL;
}

static void await_no_signal_blocked(pid_t tid, const char *state)
{
    char path[64], status[8192] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/status", tid);
    for (int i = 0; !strstr(status, state) || !strstr(status, "SigBlk:\t0000000000000000"); i++) {
        REQUIRE(i < 2000);
        nap(5 * MILLISECOND);
        int fd = open(path, O_RDONLY);
        REQUIRE(read(fd, memset(status, 0, sizeof status), sizeof status - 1) > 0);
        close(fd);
    }
}

/* A process's first setuid comes without notice, here just after another signal. */
static void first_setuid(char **arguments)
{
    signal(SIGUSR1, ignore);
    for (long i = number(arguments[0]); i > 0; i--) {
        int status;
        pid_t child = fork();
        if (child == 0) {
            pthread_t threads[4];
            alarm(60);
            for (long way = 0; way < 4; way++)
                REQUIRE(pthread_create(&threads[way], NULL, wait_for_good, (void *)way) == 0);
            nap(i % 8 * MILLISECOND / 4);
            for (long way = 0; way < 4; way++)
                pthread_kill(threads[way], SIGUSR1);
            _exit(setuid(getuid()));
        }
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
}

/* As a debugger, it holds each of a child's signals back for some milliseconds. */
static void slow_signals(char **arguments)
{
    int ends[2], status;
    REQUIRE(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        read_a_byte((void *)(long)ends[0]);
        divide(number(arguments[1]));
        printf("%ld\n", thread_milliseconds());
        exit(0);
    }
    REQUIRE(ptrace(PTRACE_SEIZE, child, NULL, PTRACE_O_EXITKILL) == 0);
    REQUIRE(write(ends[1], "", 1) == 1);
    for (time_t end = time(NULL) + 60; waitpid(child, &status, 0) == child && WIFSTOPPED(status);) {
        REQUIRE(time(NULL) < end);
        nap(number(arguments[0]) * MILLISECOND);
        ptrace(PTRACE_CONT, child, NULL, (long)WSTOPSIG(status));
    }
    REQUIRE(status == 0);
}

static void check_mask(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)info;
    uint64_t blocked;
    memcpy(&blocked, &((ucontext_t *)context)->uc_sigmask, sizeof blocked);
    REQUIRE(blocked == 0);
}

static void masks(char **arguments)
{
    (void)arguments;
    uint64_t none = 0, blocked;
    REQUIRE(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &none, NULL, sizeof none) == 0);
    sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = check_mask, .sa_flags = SA_SIGINFO},
              NULL);
    REQUIRE(kill(getpid(), SIGUSR1) == 0);
    REQUIRE(syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked, sizeof none) == 0 && !blocked);
    await_no_signal_blocked(gettid(), "State:\tR");
    for (long way = 0; way < 5; way++) {
        waiter = 0;
        REQUIRE(pthread_create(&(pthread_t){0}, NULL, wait_for_good, (void *)way) == 0);
        while (!waiter)
            sched_yield();
        await_no_signal_blocked(waiter, "State:\tS");
    }
}

/* It takes a signal of libc's for a handler of its own, which restarts no call. */
static void own_handler(char **arguments)
{
    (void)arguments;
    int ends[2];
    uint64_t action[4];
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL);
    REQUIRE(syscall(SYS_rt_sigaction, SIGUSR1, NULL, action, sizeof *action) == 0);
    REQUIRE(syscall(SYS_rt_sigaction, 33, action, NULL, sizeof *action) == 0);
    REQUIRE(pipe(ends) == 0);
    if (fork() == 0) {
        nap(50 * MILLISECOND);
        _exit(write(ends[1], "", 1) != 1);
    }
    read_a_byte((void *)(long)ends[0]);
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {
        {"shares", shares},
        {"asks", asks},
        {"faults", faults},
        {"naps", naps},
        {"dozes", dozes},
        {"writes", writes},
        {"fills", fills},
        {"crowded", crowded},
        {"libraries", libraries},
        {"handler", handler},
        {"sleeps", sleeps},
        {"masks", masks},
        {"libc-signals", libc_signals},
        {"first-setuid", first_setuid},
        {"slow-signals", slow_signals},
        {"own-handler", own_handler},
        {0},
    };
    (void)argc;
    return play(scenes, argv);
}
