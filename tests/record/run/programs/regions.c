/* Regions with macros and without. Its arguments: how often to enter the first, and how to end,
 * or "thread" for one that does no arithmetic, "auto" for a region that starts the tracer, or
 * "time" for regions that sleep and that a thread works under, or "long" for one of many samples,
 * or "beside" for two regions side by side while a third thread moves bytes. */
#include <gflops.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void *move_bytes(void *unused)
{
    for (volatile int i = 0; i < 100000; i++)
        continue;
    return unused;
}

static void *divide(void *unused)
{
    volatile double value = 1;
    for (struct timespec used = {0}; used.tv_nsec < 100000000;) {
        for (int i = 0; i < 20000; i++)
            value = value / 1.0000001;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    }
    return unused;
}

static void work_long(void)
{
    COUNT_OPS_SCOPE("long");
    volatile double value = 1;
    while (clock() < CLOCKS_PER_SEC / 2)
        for (int i = 0; i < 20000; i++)
            value = value / 1.0000001;
}

static void spend_time(void)
{
    COUNT_OPS_SCOPE("outer");
    /* The time is in the second entry, which takes a quicker way than the first. */
    for (int entry = 0; entry < 2; entry++) {
        {
            COUNT_OPS_SCOPE("asleep");
            usleep(entry * 100000);
        }
        COUNT_OPS_SCOPE("between");
    }
    COUNT_OPS_SCOPE("helped");
    pthread_t thread;
    if (pthread_create(&thread, NULL, divide, NULL) == 0)
        pthread_join(thread, NULL);
}

static pthread_barrier_t both;

static void *stay_in_region(void *name)
{
    COUNT_OPS_SCOPE(name);
    volatile double value = 1;
    value = value / 3;
    pthread_t helper;
    pthread_barrier_wait(&both);
    if (pthread_create(&helper, NULL, move_bytes, NULL) == 0)
        pthread_join(helper, NULL);
    pthread_barrier_wait(&both);
    return NULL;
}

static void work_side_by_side(void)
{
    pthread_t left, right;
    pthread_barrier_init(&both, NULL, 2);
    if (pthread_create(&left, NULL, stay_in_region, "left") != 0 ||
        pthread_create(&right, NULL, stay_in_region, "right") != 0)
        abort();
    pthread_join(left, NULL);
    pthread_join(right, NULL);
}

int main(int argc, char **argv)
{
    volatile double value = 1;
    for (long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 1; calls > 0; calls--) {
        COUNT_OPS_SCOPE("counted");
        for (int i = 0; i < 1000; i++)
            value = GF_ADD(value, 3.0);
    }
    {
        COUNT_OPS_SCOPE("plain");
        for (int i = 0; i < 500; i++)
            value /= 1.00001;
        pthread_t thread;
        if (argc > 2 && strcmp(argv[2], "thread") == 0 &&
            pthread_create(&thread, NULL, move_bytes, NULL) == 0)
            pthread_join(thread, NULL);
    }
    if (argc > 2 && strcmp(argv[2], "auto") == 0) {
        gflops_counts counts = COUNT_OPS_AUTO(value *= 3);
        fprintf(stderr, "counted %d\n", (int)counts.mul64);
    }
    if (argc > 2 && strcmp(argv[2], "time") == 0)
        spend_time();
    if (argc > 2 && strcmp(argv[2], "long") == 0)
        work_long();
    if (argc > 2 && strcmp(argv[2], "beside") == 0)
        work_side_by_side();
    if (argc > 2 && strcmp(argv[2], "_exit") == 0)
        _exit(0);
    return 0;
}
