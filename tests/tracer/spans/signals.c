/* Asynchronous signals, and the host's handlers. */
#include "family.h"
#include "tests/tracer/spans/expect.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#define WANTED_TICKS 200

static volatile sig_atomic_t handled;
static void *volatile interrupted_at[WANTED_TICKS];
static sigjmp_buf target;

static void add_three(int number)
{
    (void)number;
    add(3);
    handled++;
}

static void add_five(int number)
{
    (void)number;
    add(5);
}

static void set_timer(long microseconds)
{
    struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

TEST(handlers_are_counted_whenever_they_were_set)
{
    for (int i = 0; i < 10; i++) {
        signal(SIGUSR1, i % 2 ? add_three : add_five);
        EXPECT_SAME_TRACED(i % 2 ? 3 : 5, raise(SIGUSR1));
    }
    EXPECT_SAME_TRACED(8, signal(SIGUSR2, add_five); raise(SIGUSR2); signal(SIGUSR2, add_three);
                       raise(SIGUSR2));
}

/* As Go's runtime does, past anything that a library could intercept. */
static void copy_action_by_inline_call(long from, long to)
{
    long action[4];
    syscall(SYS_rt_sigaction, from, NULL, action, sizeof(long));
    long result =
        gflops_arch_syscall(SYS_rt_sigaction, (const long[6]){to, (long)action, 0, sizeof(long)});
    assert_int_equal(result, 0);
}

TEST(handlers_are_counted_however_they_were_set)
{
    int (*looked_up)(int, const struct sigaction *, struct sigaction *) =
        dlsym(RTLD_DEFAULT, "sigaction");
    signal(SIGUSR1, add_three);
    for (int number = SIGRTMIN + 1; number <= SIGRTMIN + 8; number++) {
        EXPECT_ADDS(COUNT_OPS_AUTO(add(1)), 1, 0);
        if (number % 2)
            looked_up(number, &(struct sigaction){.sa_handler = add_three}, NULL);
        else
            copy_action_by_inline_call(SIGUSR1, number);
        EXPECT_ADDS(COUNT_OPS_AUTO(raise(number)), 3, 0);
    }
}

static void expect_handler(void (*handler)(int))
{
    struct sigaction action;
    sigaction(SIGUSR1, NULL, &action);
    assert_true(action.sa_handler == handler);
    assert_false(action.sa_flags & SA_SIGINFO);
}

TEST(the_host_sees_its_own_handlers)
{
    signal(SIGUSR1, add_three);
    COUNT_OPS_AUTO(expect_handler(add_three); signal(SIGUSR1, add_five));
    expect_handler(add_five);
}

static void on_tick(int number, siginfo_t *info, void *context)
{
    (void)info;
    if (handled < WANTED_TICKS)
        interrupted_at[handled] = (void *)PC_OF(context);
    add_three(number);
}

/* Returns the additions made, the handler's included. */
static uint64_t add_among_ticks(void)
{
    uint64_t adds = 0;
    handled = 0;
    set_timer(200);
    for (; handled < WANTED_TICKS; adds += 1000)
        assert_true(add(1000) == 1000);
    set_timer(0);
    return adds + 3 * (uint64_t)handled;
}

TEST(a_timer_interrupts_the_work)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO}, NULL);
    add_among_ticks();
    uint64_t adds;
    gflops_counts c = COUNT_OPS_AUTO(adds = add_among_ticks());
    EXPECT_ADDS(c, adds, 0);
    for (int i = 0; i < WANTED_TICKS; i++) {
        Dl_info module;
        assert_true(dladdr(interrupted_at[i], &module));
    }
}

static void only_count(int number)
{
    (void)number;
    handled++;
}

TEST(a_timer_interrupts_the_ends_of_spans)
{
    signal(SIGALRM, only_count);
    handled = 0;
    set_timer(200);
    while (handled < WANTED_TICKS)
        EXPECT_ADDS(COUNT_OPS_AUTO(add(10)), 10, 0);
    set_timer(0);
}

static void interrupted_sleep(void)
{
    set_timer(200);
    int status = pause(), error = errno;
    set_timer(0);
    assert_true(status == -1 && error == EINTR);
}

TEST(a_signal_ends_a_system_call)
{
    signal(SIGALRM, only_count);
    EXPECT_SAME_TRACED(1, interrupted_sleep(); add(1));
}

static void expect_next(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)context;
    handled += info->si_value.sival_int == handled;
    add(1);
}

static void queue_ten(void)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGRTMIN);
    pthread_sigmask(SIG_BLOCK, &one, NULL);
    handled = 0;
    for (int i = 0; i < 10; i++)
        pthread_sigqueue(pthread_self(), SIGRTMIN, (union sigval){.sival_int = i});
    pthread_sigmask(SIG_UNBLOCK, &one, NULL);
    assert_int_equal(handled, 10);
}

TEST(queued_signals_keep_their_order)
{
    struct sigaction action = {.sa_sigaction = expect_next, .sa_flags = SA_SIGINFO};
    sigaction(SIGRTMIN, &action, NULL);
    EXPECT_SAME_TRACED(10, queue_ten());
}

static void jump_away(int number)
{
    add_five(number);
    siglongjmp(target, 1);
}

TEST(a_handler_jumps_within_and_out)
{
    signal(SIGUSR1, jump_away);
    EXPECT_SAME_TRACED(6, if (sigsetjmp(target, true) == 0) raise(SIGUSR1); add(1));

    COUNT_OPS_SCOPE("around");
    if (sigsetjmp(target, true) == 0)
        COUNT_OPS_AUTO(raise(SIGUSR1));
    expect_tracing_is_off();
}

RUN(CASE(handlers_are_counted_whenever_they_were_set),
    CASE(handlers_are_counted_however_they_were_set), CASE(the_host_sees_its_own_handlers),
    CASE(a_timer_interrupts_the_work), CASE(a_timer_interrupts_the_ends_of_spans),
    CASE(a_signal_ends_a_system_call), CASE(a_handler_jumps_within_and_out),
    CASE(queued_signals_keep_their_order))
