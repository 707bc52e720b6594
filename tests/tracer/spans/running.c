/* Other threads whose loops are running as a region begins or ends. */
#include "family.h"
#include "tests/tracer/spans/expect.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>

#define STEP 2000000

static _Atomic uint64_t done, limit;
static sem_t order;

static void *add_in_one_block(void *unused)
{
    sem_wait(&order);
    add_until(&done, &limit);
    return unused;
}

static void *add_in_many_blocks(void *unused)
{
    sem_wait(&order);
    for (; done < limit; done += 10)
        add(10);
    return unused;
}

static void *spin(void *unused)
{
    sem_wait(&order);
    while (done < limit)
        done++;
    return unused;
}

static pthread_t start(void *(*loop)(void *))
{
    pthread_t thread;
    done = 0;
    limit = UINT64_MAX;
    sem_init(&order, 0, 0);
    assert_int_equal(pthread_create(&thread, NULL, loop, NULL), 0);
    return thread;
}

static void let_it_work(void)
{
    for (uint64_t until = done + STEP; done < until;)
        sched_yield();
}

static void finish(pthread_t thread)
{
    limit = 0;
    pthread_join(thread, NULL);
}

TEST(a_span_has_their_work_so_far_and_says_that_more_was_coming)
{
    void *(*const loops[])(void *) = {add_in_one_block, add_in_many_blocks};
    for (size_t i = 0; i < LENGTH(loops); i++) {
        pthread_t thread = start(loops[i]);
        uint64_t inside;
        gflops_counts c = COUNT_OPS_AUTO(sem_post(&order); let_it_work(); inside = done);
        assert_in_range(c.add64, inside, done + 10);
        /* An emulated thread may get no work done in the time that it is given to show some. */
        if (!is_emulated())
            assert_int_equal(c.incomplete, GFLOPS_INCOMPLETE_STILL_RUNNING);
        finish(thread);
    }
}

TEST(a_loop_is_divided_at_each_boundary)
{
    pthread_t thread = start(add_in_one_block);
    uint64_t before, first, last, after;
    gflops_counts c = COUNT_OPS_AUTO({
        sem_post(&order);
        let_it_work();
        before = done;
        COUNT_OPS_BEGIN("middle");
        first = done;
        let_it_work();
        last = done;
        COUNT_OPS_END("middle");
        after = done;
        let_it_work();
        finish(thread);
    });
    EXPECT_ADDS(c, done, 0);
    assert_in_range(region_of("middle").counts.add64, last - first - 1, after - before + 1);
}

TEST(a_thread_that_only_spins_is_no_work)
{
    pthread_t thread = start(spin);
    EXPECT_ADDS(COUNT_OPS_AUTO(sem_post(&order); let_it_work(); add(5)), 5, 0);
    finish(thread);
}

RUN(CASE(a_span_has_their_work_so_far_and_says_that_more_was_coming),
    CASE(a_loop_is_divided_at_each_boundary), CASE(a_thread_that_only_spins_is_no_work))
