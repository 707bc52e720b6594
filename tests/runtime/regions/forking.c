/* A child that is forked while another thread is in the dynamic loader. */
#include "tests/runtime/regions/expect.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define HANG_SECONDS 40

extern void __lsan_do_leak_check(void) __attribute__((weak));

static int status_of_child(int (*run)(void))
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        /* libunwind blocks every signal that can be, while it holds its locks. */
        struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
        timer_t timer;
        timer_create(CLOCK_MONOTONIC, &event, &timer);
        timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_sec = HANG_SECONDS}, NULL);
        _exit(run());
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

static int opens_a_region(void)
{
    return COUNT_OPS(work(7)).add64 != 7 || gflops_profile_write("/dev/null") != 0;
}

static uint32_t marks_of_tracing(void)
{
    static volatile double x = 1;
    gflops_counts counts = COUNT_OPS_AUTO(x = x * x);
    return counts.incomplete ?: counts.mul64 == 1 ? 0 : UINT32_MAX;
}

/* A thread of qemu-user's own may be taken for one of the host's. */
static int traces(void)
{
    uint32_t excused = is_emulated() ? GFLOPS_INCOMPLETE_THREAD_UNTRACED : 0;
    return (marks_of_tracing() & ~excused) != 0;
}

static int runs_a_benchmark(void)
{
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    return GFLOPS_BENCH(work(100)).flop != 100;
}

static sem_t holding, released;

static int hold(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module;
    (void)size;
    (void)unused;
    sem_post(&holding);
    TEMP_FAILURE_RETRY(sem_wait(&released));
    return 1;
}

static void *walks_the_modules(void *unused)
{
    dl_iterate_phdr(hold, NULL);
    return unused;
}

static int status_beside_loader(int (*child)(void))
{
    pthread_t thread;
    pthread_create(&thread, NULL, walks_the_modules, NULL);
    TEMP_FAILURE_RETRY(sem_wait(&holding));
    int status = status_of_child(child);
    sem_post(&released);
    pthread_join(thread, NULL);
    return status;
}

static int forks_again(void)
{
    return status_of_child(opens_a_region) != 0;
}

TEST(a_child_does_without_a_loader_that_is_locked)
{
    assert_int_equal(status_beside_loader(opens_a_region), 0);
    assert_int_equal(status_beside_loader(runs_a_benchmark), 0);
    assert_int_equal(status_beside_loader(forks_again), 0);
}

TEST(its_first_use_of_the_tracer_needs_no_loader)
{
    int beside_the_loader = status_beside_loader(traces);
    assert_int_equal(beside_the_loader, status_of_child(traces));
}

static atomic_bool finished;

static void *loads_and_unloads(void *unused)
{
    while (!finished) {
        void *module = dlopen("libresolv.so.2", RTLD_NOW);
        if (module)
            dlclose(module);
    }
    return unused;
}

TEST(modules_come_and_go_during_forks)
{
    if (__lsan_do_leak_check || SANITIZES_THREADS)
        SKIP_BECAUSE("the sanitizer's own locks are left held by a fork");
    pthread_t thread;
    pthread_create(&thread, NULL, loads_and_unloads, NULL);
    int status = 0;
    for (int i = 0; i < 15 && status == 0; i++)
        status = status_of_child(opens_a_region);
    finished = true;
    pthread_join(thread, NULL);
    assert_int_equal(status, 0);
}

int main(void)
{
    setenv("GFLOPS_PEAK", "f64=50", true);
    sem_init(&holding, 0, 0);
    sem_init(&released, 0, 0);
    const struct CMUnitTest tests[] = {
        CASE(a_child_does_without_a_loader_that_is_locked),
        CASE(its_first_use_of_the_tracer_needs_no_loader),
        CASE(modules_come_and_go_during_forks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
