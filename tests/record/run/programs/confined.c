/* Programs that confine themselves with seccomp. Each makes the additions that its argument says
 * before, and as many after, for long enough that the tracer's timer would fire. */
#include "filters.h"
#include "machine_code.h"
#include "scenes.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <ucontext.h>

#define SIGNAL_CALLS                                                               \
    SYS_rt_sigprocmask, SYS_rt_sigaction, SYS_rt_sigreturn, SYS_rt_tgsigqueueinfo, \
        SYS_restart_syscall, SYS_getpid, SYS_gettid, SYS_tgkill, SYS_clock_gettime

#ifdef __aarch64__
#define SYS_pause SYS_ppoll
#define SYS_fork SYS_clone
#define SYSCALL_RESULT uc_mcontext.regs[0]
#else
#define SYSCALL_RESULT uc_mcontext.gregs[REG_RAX]
#endif

__attribute__((noinline, weak)) void add(long count)
{
    volatile double sum = 1;
    for (long i = 0; i < count; i++)
        sum = sum + 3;
}

/* It brings much code that has not been translated yet. */
static void say_done(void)
{
    char text[32];
    int length = snprintf(text, sizeof text, "%s %ld\n", "done", strtol("7", NULL, 10));
    REQUIRE(write(STDOUT_FILENO, text, (size_t)length) == length);
}

static void probe(char **arguments)
{
    (void)arguments;
    REQUIRE(ALLOW_ONLY(SYS_exit_group));
}

/* A second argument chooses a last call, among some that the tracer makes too. */
static void bare(char **arguments)
{
    static const long own_calls[] = {SYS_mmap, SYS_rt_sigprocmask, SYS_gettid, SYS_futex,
                                     SYS_openat};
    add(number(arguments[0]));
    REQUIRE(ALLOW_ONLY(SYS_write, SYS_exit_group));
    add(number(arguments[0]));
    say_done();
    if (arguments[1])
        syscall(own_calls[number(arguments[1])], 0L, 0L, 0L, 0L, 0L, 0L);
}

static void strict(char **arguments)
{
    add(number(arguments[0]));
    REQUIRE(prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_STRICT) == 0);
    add(number(arguments[0]));
    say_done();
    syscall(SYS_exit, 0L);
}

static atomic_int stage;

static void *add_when_confined(void *count)
{
    stage = 1;
    while (stage < 2)
        continue;
    add((long)count);
    stage = 3;
    pause();
    return NULL;
}

static void threads(char **arguments)
{
    pthread_t thread;
    add(number(arguments[0]));
    REQUIRE(pthread_create(&thread, NULL, add_when_confined, (void *)number(arguments[0])) == 0);
    while (stage < 1)
        continue;
    REQUIRE(ALLOW_ONLY(SYS_write, SYS_exit_group, SYS_pause));
    for (stage = 2; stage < 3;)
        continue;
    say_done();
}

static void in_thread(void *(*start)(void *), long argument)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, start, (void *)argument) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static void *add_and_end(void *count)
{
    add((long)count);
    return NULL;
}

static void later_threads(char **arguments)
{
    const long count = 100;
    add(number(arguments[0]));
    REQUIRE(ALLOW_ONLY(SYS_write, SYS_exit_group, SYS_exit, SYS_clone, SYS_clone3, SYS_futex,
                       SYS_mmap, SYS_mprotect, SYS_munmap, SYS_madvise, SYS_brk, SYS_getrandom,
                       SYS_rseq, SYS_set_robust_list, SYS_rt_sigprocmask, SYS_rt_sigaction));
    for (long i = 0; i < count; i++)
        in_thread(add_and_end, number(arguments[0]) / count);
    say_done();
}

static void *confine_only_itself(void *unused)
{
    REQUIRE(confine_with(
        0, (const int[]){SYS_clone, SYS_clone3, SYS_mprotect, SYS_mmap, SYS_execve, -1},
        SECCOMP_RET_TRAP, SECCOMP_RET_ALLOW));
    return unused;
}

/* The main thread makes the calls that another may not. */
static void one_thread(char **arguments)
{
    const size_t size = 4096;
    add(number(arguments[0]));
    in_thread(confine_only_itself, 0);
    char *code = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int divides = 0; divides <= 1; divides++) {
        REQUIRE(mprotect(code, size, PROT_READ | PROT_WRITE) == 0);
        write_code(code, divides ? dividing : adding, sizeof adding);
        REQUIRE(mprotect(code, size, PROT_READ | PROT_EXEC) == 0);
        REQUIRE(run_code(code) == (divides ? 2 : 9));
    }
    in_thread(add_and_end, number(arguments[0]) / 2);
    char half[32];
    snprintf(half, sizeof half, "%ld", number(arguments[0]) / 2);
    execl("/proc/self/exe", "confined", "unconfined", half, NULL);
    REQUIRE(false);
}

enum {
    MAPPERS = 8
};
static atomic_int mappers_begun, mappers_done;

/* Each of these calls takes the tracer's mutex. */
static void *map_until_confined(void *unused)
{
    const size_t size = 1 << 20;
    mappers_begun++;
    while (stage < 2)
        munmap(mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
                    -1, 0),
               size);
    mappers_done++;
    pause();
    return unused;
}

static void contended(char **arguments)
{
    pthread_t thread;
    add(number(arguments[0]));
    for (int i = 0; i < MAPPERS; i++)
        REQUIRE(pthread_create(&thread, NULL, map_until_confined, NULL) == 0);
    while (mappers_begun < MAPPERS)
        sched_yield();
    REQUIRE(
        ALLOW_ONLY(SYS_write, SYS_exit_group, SYS_pause, SYS_mmap, SYS_munmap, SYS_sched_yield));
    for (stage = 2; mappers_done < MAPPERS;)
        sched_yield();
    add(number(arguments[0]));
    say_done();
}

static long handler_adds;

static void add_in_handler(int signal_number)
{
    (void)signal_number;
    add(handler_adds);
}

static void set_handler(char **arguments)
{
    handler_adds = number(arguments[0]);
    REQUIRE(signal(SIGUSR1, add_in_handler) != SIG_ERR);
}

static void handler_allowed(char **arguments)
{
    add(number(arguments[0]));
    set_handler(arguments);
    REQUIRE(ALLOW_ONLY(SYS_write, SYS_exit_group, SIGNAL_CALLS));
    raise(SIGUSR1);
    say_done();
}

static void handler_before(char **arguments)
{
    pid_t pid = getpid();
    add(number(arguments[0]));
    set_handler(arguments);
    REQUIRE(ALLOW_ONLY(SYS_write, SYS_exit_group, SYS_kill, SYS_rt_sigreturn));
    kill(pid, SIGUSR1);
    say_done();
}

static void handler_after(char **arguments)
{
    pid_t pid = getpid();
    add(number(arguments[0]));
    REQUIRE(ALLOW_ONLY(SYS_write, SYS_exit_group, SYS_kill, SYS_rt_sigaction, SYS_rt_sigreturn));
    set_handler(arguments);
    kill(pid, SIGUSR1);
    say_done();
}

static void emulate(int signal_number, siginfo_t *info, void *context)
{
    (void)signal_number;
    ((ucontext_t *)context)->SYSCALL_RESULT = info->si_syscall;
}

/* The tracer makes both of these calls for its host, when they are allowed. */
static void trapped(char **arguments)
{
    add(number(arguments[0]));
    sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = emulate, .sa_flags = SA_SIGINFO}, NULL);
    REQUIRE(
        confine((const int[]){SYS_mprotect, SYS_fork, -1}, SECCOMP_RET_TRAP, SECCOMP_RET_ALLOW));
    REQUIRE(syscall(SYS_mprotect, 0L, 0L, 0L) == SYS_mprotect && syscall(SYS_fork) == SYS_fork);
    add(number(arguments[0]));
    say_done();
}

static void unconfined(char **arguments)
{
    add(number(arguments[0]));
    say_done();
}

static void run_under(unsigned result, char **arguments)
{
    add(number(arguments[0]));
    REQUIRE(confine((const int[]){SYS_process_vm_readv, -1}, result, SECCOMP_RET_ALLOW));
    execl("/proc/self/exe", "confined", "unconfined", arguments[0], NULL);
    REQUIRE(false);
}

static void exec_with_errors(char **arguments)
{
    run_under(SECCOMP_RET_ERRNO | EPERM, arguments);
}

static void exec_with_kills(char **arguments)
{
    run_under(SECCOMP_RET_KILL_PROCESS, arguments);
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {
        {"probe", probe},
        {"bare", bare},
        {"strict", strict},
        {"threads", threads},
        {"later-threads", later_threads},
        {"one-thread", one_thread},
        {"contended", contended},
        {"handler-allowed", handler_allowed},
        {"handler-before", handler_before},
        {"handler-after", handler_after},
        {"trapped", trapped},
        {"unconfined", unconfined},
        {"exec-with-errors", exec_with_errors},
        {"exec-with-kills", exec_with_kills},
        {0},
    };
    (void)argc;
    return play(scenes, argv);
}
