/* What a thread does in the moment before it is taken over. It makes that moment last by blocking
 * the tracer's signal, which only a raw system call can do. */
#include "family.h"
#include "tests/tracer/spans/expect.h"

#include <gnu/libc-version.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define PAGE 4096

static const uint64_t interrupt = UINT64_C(1) << (33 - 1);
static sem_t ready;
static int (*last_moment)(void), (*taken_over)(void);
static int answer;

static void *wait_for_the_interrupt(void *unused)
{
    syscall(SYS_rt_sigprocmask, (long)SIG_BLOCK, &interrupt, NULL, sizeof interrupt);
    sem_post(&ready);
    for (uint64_t pending = 0; !(pending & interrupt);)
        syscall(SYS_rt_sigpending, &pending, sizeof pending);
    answer = last_moment();
    syscall(SYS_rt_sigprocmask, (long)SIG_UNBLOCK, &interrupt, NULL, sizeof interrupt);
    if (taken_over)
        answer = taken_over();
    return unused;
}

static pthread_t start(int (*before)(void), int (*after)(void))
{
    pthread_t thread;
    last_moment = before;
    taken_over = after;
    sem_init(&ready, 0, 0);
    assert_int_equal(pthread_create(&thread, NULL, wait_for_the_interrupt, NULL), 0);
    sem_wait(&ready);
    return thread;
}

static uint8_t *code, version;

static int write_next_version(void)
{
    mprotect(code, PAGE, PROT_READ | PROT_WRITE);
    write_return_of(code, ++version);
    return mprotect(code, PAGE, PROT_READ | PROT_EXEC);
}

static int call_code(void)
{
    return ((int (*)(void))code)();
}

TEST(it_rewrites_code)
{
    code = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(write_next_version(), 0);
    COUNT_OPS_AUTO(assert_int_equal(call_code(), 1));

    pthread_t thread = start(write_next_version, call_code);
    COUNT_OPS_AUTO(assert_int_equal(call_code(), 2); pthread_join(thread, NULL));
    assert_int_equal(answer, 2);
}

static void add_five(int number)
{
    (void)number;
    add(5);
}

static int set_handler(void)
{
    return sigaction(SIGUSR2, &(struct sigaction){.sa_handler = add_five}, NULL);
}

TEST(it_sets_a_handler)
{
    pthread_t thread = start(set_handler, NULL);
    EXPECT_ADDS(COUNT_OPS_AUTO(raise(SIGUSR2); pthread_join(thread, NULL)), 5, 0);
}

static int wake[2];

/* With no signal blocked. Returns 0 or an errno value. */
static int sleep_in_epoll(void)
{
    sigset_t none;
    sigemptyset(&none);
    int fd = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    epoll_ctl(fd, EPOLL_CTL_ADD, wake[0], &event);
    int error = epoll_pwait(fd, &event, 1, -1, &none) == 1 ? 0 : errno;
    close(fd);
    return error;
}

TEST(it_goes_to_sleep)
{
    if (strverscmp(gnu_get_libc_version(), "2.41") >= 0)
        SKIP_BECAUSE("this glibc's code does not show which call was interrupted");
    assert_int_equal(pipe(wake), 0);
    pthread_t thread = start(sleep_in_epoll, NULL);
    COUNT_OPS_AUTO(assert_int_equal(write(wake[1], "", 1), 1); pthread_join(thread, NULL));
    assert_int_equal(answer, 0);
}

static int await_a_signal(void)
{
    sigset_t none;
    sigemptyset(&none);
    kill(getpid(), SIGUSR1);
    sigsuspend(&none);
    return errno;
}

/* Were the call made again after the handler had run, it would never end. */
TEST(it_is_woken_by_another_signal_too)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGUSR1, add_five);
    pthread_t thread = start(await_a_signal, NULL);
    COUNT_OPS_AUTO(pthread_join(thread, NULL));
    assert_int_equal(answer, EINTR);
}

static void *wait_beside_a_small_stack(void *stack)
{
    stack_t before;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = LEAST_SIGNAL_STACK_BYTES}, &before);
    sem_post(&ready);
    if (read(wake[0], &(char){0}, 1) == 1)
        add(7);
    sigaltstack(&before, NULL);
    return NULL;
}

TEST(it_has_a_small_alternate_stack)
{
    skip_under_emulator(SHOWS_OWN_CALLS);
    static char stack[LEAST_SIGNAL_STACK_BYTES];
    pthread_t thread;
    sem_init(&ready, 0, 0);
    assert_int_equal(pipe(wake), 0);
    assert_int_equal(pthread_create(&thread, NULL, wait_beside_a_small_stack, stack), 0);
    sem_wait(&ready);
    EXPECT_ADDS(
        COUNT_OPS_AUTO(assert_int_equal(write(wake[1], "", 1), 1); pthread_join(thread, NULL)), 7,
        0);
    assert_memory_equal(stack, (char[LEAST_SIGNAL_STACK_BYTES]){0}, sizeof stack);
}

RUN(CASE(it_rewrites_code), CASE(it_has_a_small_alternate_stack), CASE(it_sets_a_handler),
    CASE(it_goes_to_sleep), CASE(it_is_woken_by_another_signal_too))
