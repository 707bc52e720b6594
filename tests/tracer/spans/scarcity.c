/* Spans in a process that has run out of descriptors or address space. */
#include "tests/tracer/spans/expect.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#define TEAM 2
#define STACK_BYTES (128UL << 10)

static sem_t order;

static void *add_when_told(void *unused)
{
    sem_wait(&order);
    add(100);
    return unused;
}

static void finish(pthread_t *threads, int count)
{
    for (int i = 0; i < count; i++)
        sem_post(&order);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static struct rlimit lower(int resource, rlim_t limit)
{
    struct rlimit before;
    getrlimit(resource, &before);
    assert_int_equal(setrlimit(resource, &(struct rlimit){limit, before.rlim_max}), 0);
    return before;
}

TEST(threads_that_cannot_be_listed_mark_every_span)
{
    pthread_t thread;
    sem_init(&order, 0, 0);
    COUNT_OPS_AUTO(add(1));
    assert_int_equal(pthread_create(&thread, NULL, add_when_told, NULL), 0);

    struct rlimit before = lower(RLIMIT_NOFILE, 0);
    gflops_counts inner, outer = COUNT_OPS_AUTO(inner = COUNT_OPS_AUTO(add(1); finish(&thread, 1)));
    setrlimit(RLIMIT_NOFILE, &before);
    EXPECT_ADDS(inner, 1, GFLOPS_INCOMPLETE_THREAD_UNTRACED);
    EXPECT_ADDS(outer, 1, GFLOPS_INCOMPLETE_THREAD_UNTRACED);
    EXPECT_ADDS(COUNT_OPS_AUTO(add(7)), 7, 0);
}

static rlim_t bytes_mapped(void)
{
    char line[64] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return strtoul(line, NULL, 10) * (rlim_t)getpagesize();
}

/* There is room for the threads' stacks, but not for what tracing each takes. */
static int run_team_in_little_room(void)
{
    pthread_t threads[TEAM];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    pthread_attr_setguardsize(&small, 0);
    struct rlimit before = lower(RLIMIT_AS, bytes_mapped() + TEAM * (STACK_BYTES + (12 << 10)));
    int started = 0;
    while (started < TEAM && pthread_create(&threads[started], &small, add_when_told, NULL) == 0)
        started++;
    setrlimit(RLIMIT_AS, &before);
    finish(threads, started);
    return started;
}

TEST(a_thread_starts_though_it_cannot_be_traced)
{
    if (dlsym(RTLD_DEFAULT, "__asan_init"))
        SKIP_BECAUSE("AddressSanitizer ends a process that is out of address space");
    skip_under_emulator("qemu-user sets no limit on address space");
    int started;
    gflops_counts c = COUNT_OPS_AUTO(started = run_team_in_little_room());
    assert_int_equal(started, TEAM);
    assert_true(c.incomplete & GFLOPS_INCOMPLETE_LIMIT);
}

RUN(CASE(threads_that_cannot_be_listed_mark_every_span),
    CASE(a_thread_starts_though_it_cannot_be_traced))
