/* Threads that are asleep as a span begins. They are taken over if their call can go on unchanged,
 * and else left alone. */
#include "family.h"
#include "tests/tracer/spans/expect.h"

#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NAP_MILLISECONDS 300
#define LONG_MILLISECONDS 1000000

/* Returns whether the call ended as it should. */
typedef bool sleep_call(void);

static int wake[2];
static atomic_int sleeper, woken;

static bool poll_for(int milliseconds)
{
    return poll(&(struct pollfd){wake[0], POLLIN, 0}, 1, milliseconds) == 1;
}

static bool in_poll(void)
{
    return poll_for(-1);
}

static bool in_timed_poll(void)
{
    return poll_for(LONG_MILLISECONDS);
}

static bool in_select(void)
{
    fd_set set;
    FD_ZERO(&set);
    FD_SET(wake[0], &set);
    return select(wake[0] + 1, &set, NULL, NULL, &(struct timeval){.tv_sec = 1000}) == 1;
}

static bool epoll_for(int milliseconds)
{
    int fd = epoll_create1(0);
    struct epoll_event event = {.events = EPOLLIN};
    epoll_ctl(fd, EPOLL_CTL_ADD, wake[0], &event);
    int ready = epoll_wait(fd, &event, 1, milliseconds);
    close(fd);
    return ready == 1;
}

static bool in_epoll(void)
{
    return epoll_for(-1);
}

static bool in_read(void)
{
    return read(wake[0], &(char){0}, 1) == 1;
}

/* A signal would make it return the first byte alone. */
static bool in_whole_recv(void)
{
    char bytes[2];
    return write(wake[1], "", 1) == 1 && recv(wake[0], bytes, 2, MSG_WAITALL) == 2;
}

static void *stand_by(void *call)
{
    sleeper = gettid();
    bool undisturbed = ((sleep_call *)call)();
    add(100);
    woken = true;
    return undisturbed ? &woken : NULL;
}

static long call_of(pid_t tid)
{
    char path[64], line[32] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/syscall", tid);
    FILE *file = fopen(path, "r");
    if (!file && !woken)
        SKIP_BECAUSE("the kernel does not say which call a thread is in");
    bool asleep = file && fgets(line, sizeof line, file) && *line != 'r';
    if (file)
        fclose(file);
    return asleep ? strtol(line, NULL, 10) : -1;
}

static void await_sleep_in(long number)
{
    while (!woken && (!sleeper || call_of(sleeper) != number))
        sched_yield();
}

static pthread_t start(sleep_call *call, long number)
{
    skip_under_emulator(SHOWS_OWN_CALLS);
    pthread_t thread;
    sleeper = 0;
    woken = false;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, wake), 0);
    assert_int_equal(pthread_create(&thread, NULL, stand_by, (void *)call), 0);
    await_sleep_in(number);
    return thread;
}

static pthread_t put_to_sleep(sleep_call *call, long number)
{
    pthread_t thread = start(call, number);
    for (int i = 0; i < 20; i++)
        EXPECT_ADDS(COUNT_OPS_AUTO(add(10)), 10, 0);
    assert_false(woken);
    return thread;
}

static void join(pthread_t thread)
{
    void *undisturbed;
    pthread_join(thread, &undisturbed);
    assert_non_null(undisturbed);
}

static void wake_up(pthread_t thread)
{
    assert_int_equal(write(wake[1], "", 1), 1);
    join(thread);
}

TEST(work_after_a_sleep_is_counted)
{
    const struct {
        sleep_call *call;
        long number;
    } sleeps[] = {{in_poll, POLL_CALL},
                  {in_timed_poll, POLL_CALL},
                  {in_select, SYS_pselect6},
                  {in_epoll, EPOLL_CALL},
                  {in_read, SYS_read}};
    for (size_t i = 0; i < LENGTH(sleeps); i++) {
        wake_up(put_to_sleep(sleeps[i].call, sleeps[i].number));
        pthread_t thread = put_to_sleep(sleeps[i].call, sleeps[i].number);
        EXPECT_ADDS(COUNT_OPS_AUTO(wake_up(thread)), 100, 0);
    }
}

static int64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool nap_in_poll(void)
{
    return poll(NULL, 0, NAP_MILLISECONDS) == 0;
}

/* As std::this_thread::sleep_for does. Only an interruption writes to it. */
static bool nap_in_nanosleep(void)
{
    struct timespec time = {.tv_nsec = NAP_MILLISECONDS * 1000000L};
    return nanosleep(&time, &time) == 0 && time.tv_nsec == NAP_MILLISECONDS * 1000000L;
}

static bool nap_in_futex(void)
{
    const struct timespec time = {.tv_nsec = NAP_MILLISECONDS * 1000000L};
    return syscall(SYS_futex, &(int){0}, (long)FUTEX_WAIT_PRIVATE, 0L, &time) < 0 &&
           errno == ETIMEDOUT;
}

/* Were each span to begin the sleep anew, it would never end. */
TEST(a_timeout_ends_neither_early_nor_never)
{
    const struct {
        sleep_call *call;
        long number;
    } naps[] = {{nap_in_poll, POLL_CALL},
                {nap_in_nanosleep, SYS_clock_nanosleep},
                {nap_in_futex, SYS_futex}};
    for (size_t i = 0; i < LENGTH(naps); i++) {
        int64_t began = milliseconds();
        pthread_t thread = start(naps[i].call, naps[i].number);
        while (!woken)
            assert_false(COUNT_OPS_AUTO(usleep(1000)).incomplete &
                         GFLOPS_INCOMPLETE_THREAD_UNTRACED);
        join(thread);
        assert_true(milliseconds() - began >= NAP_MILLISECONDS);
    }
}

/* Only cancellation ends it, which would leave AddressSanitizer's marks around a local. */
static bool in_nanosleep(void)
{
    static const struct timespec long_time = {.tv_sec = 1000};
    return nanosleep(&long_time, NULL) < 0 && errno == EINTR;
}

TEST(a_sleep_can_still_be_cancelled)
{
    pthread_t thread = put_to_sleep(in_nanosleep, SYS_clock_nanosleep);
    void *result;
    pthread_cancel(thread);
    pthread_join(thread, &result);
    assert_ptr_equal(result, PTHREAD_CANCELED);
}

static void add_five(int number)
{
    (void)number;
    add(5);
}

TEST(a_signal_still_ends_a_sleep)
{
    signal(SIGUSR1, add_five);
    pthread_t thread = put_to_sleep(in_nanosleep, SYS_clock_nanosleep);
    pthread_kill(thread, SIGUSR1);
    join(thread);
    thread = put_to_sleep(in_nanosleep, SYS_clock_nanosleep);
    EXPECT_ADDS(COUNT_OPS_AUTO(pthread_kill(thread, SIGUSR1); join(thread)), 105, 0);
}

TEST(work_of_a_thread_that_was_left_alone_is_marked)
{
    pthread_t thread = put_to_sleep(in_whole_recv, SYS_recvfrom);
    gflops_counts traced;
    gflops_counts asked = COUNT_OPS(traced = COUNT_OPS_AUTO(wake_up(thread)));
    EXPECT_ADDS(traced, 0, GFLOPS_INCOMPLETE_THREAD_UNTRACED);
    EXPECT_ADDS(region_of("wake_up(thread)").counts, 0, GFLOPS_INCOMPLETE_THREAD_UNTRACED);
    assert_int_equal(asked.incomplete, 0);
    expect_tracing_is_off();
}

static sigjmp_buf target;

static void jump_away(int number)
{
    (void)number;
    siglongjmp(target, 1);
}

static bool in_pause_and_then_recv(void)
{
    if (sigsetjmp(target, true) == 0)
        pause();
    return in_whole_recv();
}

TEST(a_thread_that_a_handler_took_out_of_a_traced_sleep_is_watched)
{
    pthread_t thread;
    skip_under_emulator(SHOWS_OWN_CALLS);
    signal(SIGUSR1, jump_away);
    COUNT_OPS_AUTO(thread = start(in_pause_and_then_recv, PAUSE_CALL));
    pthread_kill(thread, SIGUSR1);
    await_sleep_in(SYS_recvfrom);
    EXPECT_ADDS(COUNT_OPS_AUTO(wake_up(thread)), 0, GFLOPS_INCOMPLETE_THREAD_UNTRACED);
}

static pthread_t heir;
static sem_t order;

static void *add_when_told(void *unused)
{
    sem_wait(&order);
    add(100);
    return unused;
}

static bool in_recv_and_then_starting_a_thread(void)
{
    return in_whole_recv() && pthread_create(&heir, NULL, add_when_told, NULL) == 0;
}

static void have_the_heir_work(void)
{
    COUNT_OPS_SCOPE("later");
    sem_post(&order);
    pthread_join(heir, NULL);
}

TEST(a_thread_that_a_bystander_starts_marks_later_regions)
{
    sem_init(&order, 0, 0);
    pthread_t thread = put_to_sleep(in_recv_and_then_starting_a_thread, SYS_recvfrom);
    COUNT_OPS_AUTO(wake_up(thread); have_the_heir_work());
    assert_true(region_of("wake_up(thread); have_the_heir_work()/later").counts.incomplete &
                GFLOPS_INCOMPLETE_THREAD_UNTRACED);
}

RUN(CASE(work_after_a_sleep_is_counted), CASE(a_timeout_ends_neither_early_nor_never),
    CASE(a_sleep_can_still_be_cancelled), CASE(a_signal_still_ends_a_sleep),
    CASE(work_of_a_thread_that_was_left_alone_is_marked),
    CASE(a_thread_that_a_handler_took_out_of_a_traced_sleep_is_watched),
    CASE(a_thread_that_a_bystander_starts_marks_later_regions))
