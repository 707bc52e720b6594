/* Threads that start inside a span, pools that already run, and spans on several threads. */
#include "family.h"
#include "tests/tracer/spans/expect.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#define TEAM 3

static void *add_hundred(void *unused)
{
    add(100);
    return unused;
}

static void run_team(void *(*start)(void *), void *argument)
{
    pthread_t threads[TEAM];
    for (int i = 0; i < TEAM; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, start, argument), 0);
    for (int i = 0; i < TEAM; i++)
        pthread_join(threads[i], NULL);
}

static void *start_team(void *unused)
{
    run_team(add_hundred, unused);
    return NULL;
}

TEST(threads_started_inside)
{
    EXPECT_SAME_TRACED(TEAM * 100, run_team(add_hundred, NULL));
    EXPECT_SAME_TRACED(TEAM * TEAM * 100, run_team(start_team, NULL));
}

static sem_t done;

static void notify(union sigval unused)
{
    (void)unused;
    add(40);
    sem_post(&done);
}

/* glibc starts this thread for itself, so only the tracer knows of it. */
static void be_notified(void)
{
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = notify};
    sem_init(&done, 0, 0);
    assert_int_equal(timer_create(CLOCK_MONOTONIC, &event, &timer), 0);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL);
    sem_wait(&done);
    timer_delete(timer);
}

TEST(a_thread_that_the_library_does_not_know)
{
    EXPECT_ADDS(COUNT_OPS_AUTO(be_notified()), 40, 0);
    EXPECT_ADDS(region_of("be_notified()").counts, 40, 0);
}

static pthread_barrier_t barrier;

static void *count_own_work(void *wrong)
{
    pthread_barrier_wait(&barrier);
    for (int i = 1; i <= 30; i++) {
        gflops_counts c = COUNT_OPS_AUTO(add(i));
        if (c.add64 != (uint64_t)i || (reliable_marks(c.incomplete) & ~GFLOPS_INCOMPLETE_AMBIGUOUS))
            ++*(atomic_int *)wrong;
    }
    return NULL;
}

TEST(spans_on_several_threads)
{
    atomic_int wrong = 0;
    pthread_barrier_init(&barrier, NULL, TEAM);
    run_team(count_own_work, &wrong);
    assert_int_equal(wrong, 0);
    assert_int_equal(region_of(NULL).flop, TEAM * 30 * 31 / 2);
    expect_tracing_is_off();
}

static atomic_int orders, served;

static void *serve_by_spinning(void *unused)
{
    for (served = 0; orders >= 0;) {
        if (served < orders) {
            add(100);
            served++;
        }
    }
    return unused;
}

static void order_work(void)
{
    for (orders++; served < orders;)
        sched_yield();
}

TEST(a_worker_that_spins)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, serve_by_spinning, NULL), 0);
    for (int i = 0; i < 5; i++)
        EXPECT_SAME_TRACED(100, order_work());
    orders = -1;
    pthread_join(thread, NULL);
}

static atomic_bool unbidden;

static void *add_unbidden_then_serve(void *unused)
{
    while (unbidden)
        add_forty();
    return serve_by_spinning(unused);
}

/* On one core, the worker stands still in that block from the span's last reading to its end. */
TEST(a_block_that_one_span_cut_short_takes_nothing_from_the_next)
{
    cpu_set_t all, one;
    sched_getaffinity(0, sizeof all, &all);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);

    pthread_t thread;
    unbidden = true;
    orders = served = 0;
    assert_int_equal(pthread_create(&thread, NULL, add_unbidden_then_serve, NULL), 0);
    COUNT_OPS_AUTO(usleep(1000));
    unbidden = false;
    order_work();
    gflops_counts c = COUNT_OPS_AUTO(order_work());
    orders = -1;
    pthread_join(thread, NULL);
    sched_setaffinity(0, sizeof all, &all);
    EXPECT_ADDS(c, 100, 0);
}

static atomic_int readings;
static atomic_bool enough;

static void *read_the_profile(void *unused)
{
    for (gflops_region total; !enough; readings++)
        gflops_region_get(NULL, &total);
    return unused;
}

static void await_a_reading(void)
{
    for (int before = readings; readings == before;)
        sched_yield();
}

/* The other thread is nearly always inside the library when it is taken over. */
TEST(the_librarys_arithmetic_on_another_thread_is_not_counted)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, read_the_profile, NULL), 0);
    uint64_t flop = 0;
    for (int i = 0; i < 20; i++) {
        await_a_reading();
        gflops_counts c = COUNT_OPS_AUTO(add(1); await_a_reading());
        flop += gflops_flop(&c);
    }
    enough = true;
    pthread_join(thread, NULL);
    assert_int_equal(flop, 20);
}

RUN(CASE(the_librarys_arithmetic_on_another_thread_is_not_counted), CASE(threads_started_inside),
    CASE(spans_on_several_threads), CASE(a_worker_that_spins),
    CASE(a_block_that_one_span_cut_short_takes_nothing_from_the_next),
    CASE(a_thread_that_the_library_does_not_know))
