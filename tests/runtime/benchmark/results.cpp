// What GFLOPS_BENCH returns. C++, so that new and exceptions are covered too.
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#include "tests/runtime/regions/expect.h"

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

namespace
{

TEST(counts_are_of_one_run_and_the_rate_follows)
{
    uint64_t runs = 0;
    gflops_result r = GFLOPS_BENCH(runs++; work(999); GF_BYTES(8));
    assert_int_equal(r.flop, 999);
    assert_int_equal(r.counts.add64, 999);
    assert_int_equal(r.counts.bytes, 8);
    assert_int_equal(r.counts.incomplete, 0);
    assert_true(std::fabs(r.gflops * r.seconds * 1e9 - 999) < 1e-6);
    assert_true(std::fabs(r.peak_percent - 100 * r.gflops / 50) < 1e-9);
    assert_true(runs > 1);
    EXPECT_TOTAL(999 * runs);
    EXPECT_NONE("runs++; work(999); GF_BYTES(8)");
}

TEST(seconds_is_the_least_time_of_a_run)
{
    double longest = 0;
    gflops_result r = GFLOPS_BENCH(double start = seconds_now(); nap_milliseconds(2);
                                   longest = std::fmax(longest, seconds_now() - start));
    assert_true(r.seconds >= 0.00198 && r.seconds <= longest + 0.001);
    assert_int_equal(r.flop, 0);
}

double thread_seconds()
{
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// A run is longer than any time slice, so each shares the core with the child.
TEST(a_run_that_always_loses_its_core_is_told)
{
    cpu_set_t all, one;
    sched_getaffinity(0, sizeof all, &all);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        while (getppid() == parent)
            continue;
        _exit(0);
    }
    assert_true(child > 0);

    FILE *printed = tmpfile();
    fflush(stdout);
    int output = dup(STDOUT_FILENO);
    dup2(fileno(printed), STDOUT_FILENO);
    GFLOPS_BENCH(for (double end = thread_seconds() + 0.04; thread_seconds() < end;) continue);
    fflush(stdout);
    dup2(output, STDOUT_FILENO);
    close(output);
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    sched_setaffinity(0, sizeof all, &all);

    char text[1000] = "";
    assert_true(pread(fileno(printed), text, sizeof text - 1, 0) > 0);
    fclose(printed);
    assert_non_null(strstr(text, "The machine is busy"));
}

void allocate(void)
{
    void *volatile p = malloc(100);
    p = realloc(p, 1000);
    free(p);
    p = calloc(3, 10);
    free(p);
    std::vector<double> v(500);
    GFLOPS_KEEP(v);
}

TEST(allocations_are_counted_as_requested)
{
    gflops_result r = GFLOPS_BENCH(COUNT_OPS_SCOPE("ours are not"); allocate());
    if (SANITIZES_THREADS) {
        assert_true(std::isnan(r.allocs) && std::isnan(r.alloc_bytes));
        SKIP_BECAUSE("the sanitizer's allocator is linked into the program");
    }
    assert_true(r.allocs == 4);
    assert_true(r.alloc_bytes == 100 + 1000 + 30 + 4000);

    r = GFLOPS_BENCH(work(10));
    assert_true(r.allocs == 0 && r.alloc_bytes == 0);
}

TEST(workers_are_counted_and_raise_the_peak)
{
    gflops_result r = GFLOPS_BENCH(std::thread helper(work, 100); work(10); helper.join());
    assert_int_equal(r.flop, 110);
    assert_int_equal(r.counts.incomplete, 0);
    double peak = 100 * r.gflops / r.peak_percent;
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        SKIP_BECAUSE("the peak of two threads needs two cores");
    assert_true(std::fabs(peak - 100) < 1e-6);
}

TEST(work_that_varies_is_marked)
{
    uint64_t run = 0;
    gflops_result r = GFLOPS_BENCH(work(100); GF_TALLY(mul64, run++));
    assert_int_equal(r.counts.incomplete, GFLOPS_INCOMPLETE_VARYING);
    assert_int_equal(r.counts.add64, 100);
}

TEST(but_not_a_flop_in_a_million)
{
    uint64_t run = 0;
    gflops_result r = GFLOPS_BENCH(work(100); GF_TALLY(mul64, 1000000 + run++ % 2));
    assert_int_equal(r.counts.incomplete, 0);
    assert_in_range(r.flop, 1000100, 1000101);
}

TEST(work_that_alternates_is_marked)
{
    uint64_t run = 0;
    gflops_result r = GFLOPS_BENCH(work(run++ % 2 ? 100000 : 300000));
    assert_int_equal(r.counts.incomplete, GFLOPS_INCOMPLETE_VARYING);
}

TEST(an_exception_ends_the_benchmark_cleanly)
{
    int runs = 0;
    try {
        COUNT_OPS_SCOPE("around");
        GFLOPS_BENCH(work(1); if (++runs == 2) throw 1);
    } catch (int) {
        work(100);
    }
    EXPECT("around", 1, 2);
}

} // namespace

int main()
{
    setenv("GFLOPS_PEAK", "f64=50", 1);
    const CMUnitTest tests[] = {
        CASE(counts_are_of_one_run_and_the_rate_follows),
        CASE(seconds_is_the_least_time_of_a_run),
        CASE(a_run_that_always_loses_its_core_is_told),
        CASE(allocations_are_counted_as_requested),
        CASE(workers_are_counted_and_raise_the_peak),
        CASE(work_that_varies_is_marked),
        CASE(but_not_a_flop_in_a_million),
        CASE(work_that_alternates_is_marked),
        CASE(an_exception_ends_the_benchmark_cleanly),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
