/* Random programs must end in the same state traced as natively, show their handlers the same
 * contexts, and count what a single-stepping oracle does.
 *
 *     test_random [PROGRAMS [FIRST-SEED [TEST]]]
 *
 * runs that many programs in each layout. The folder of a CPU family has the generator (program.h),
 * the runner (run.h), and the code of context.h. */
#include "tests/support.h"
#include "tests/tracer/random/handlers.h"

#include <stdlib.h>

enum {
    INTERRUPTIONS_PER_PROGRAM = 24
};

static uint64_t programs = 8, first_seed = 1;

/* What a program does natively. */
static struct {
    state start, end;
    tally counts;
    unsigned faults;
    uint64_t fault_digest;
} native;

static state end;
static tally counts, expected_counts;

static bool run_agrees(const program *p)
{
    seen.faults = 0;
    seen.fault_digest = 0;
    run(p, &native.start, &end);
    if (seen.faults != native.faults || seen.fault_digest != native.fault_digest) {
        print_error("the handler saw other faults: %u, for %u\n", seen.faults, native.faults);
        return false;
    }
    return states_agree(&end, &native.end);
}

/* The plain run checks the oracle in turn: that stepping has not changed the program's way. */
static bool learn(program *p, uint64_t seed)
{
    program_generate(p, seed, switch_back);
    state_randomize(&native.start, p);
    seen = (observations){0};
    oracle_run(&native.start, &native.counts, &native.end);
    native.faults = seen.faults;
    native.fault_digest = seen.fault_digest;
    bool agrees = run_agrees(p);
    add_retries(p, &(tally){0});
    if (!agrees)
        print_error("the program is not repeatable, even natively\n");
    return agrees;
}

static bool span_agrees(const program *p, int64_t span, uint64_t runs)
{
    unsigned undercounts = span_end(span, &counts);
    if (undercounts)
        print_error("the tracer has doubts: %#x\n", undercounts);
    for (size_t kind = 0; kind < GFLOPS_KIND_COUNT; kind++)
        expected_counts.of[kind] = runs * native.counts.of[kind];
    expected_counts.of[gflops_kind_of(GFLOPS_OP_mul, GFLOPS_PRECISION_f64, GFLOPS_WIDTH_scalar)] +=
        seen.interruptions;
    add_retries(p, &expected_counts);
    return tallies_agree(&counts, &expected_counts) && !undercounts;
}

/* The first run translates, and the second finds its blocks linked. The tracer has to notice by
 * itself that writable code holds another program than last time. */
static bool calm_trace_agrees(const program *p, bool is_first)
{
    int64_t span = span_begin(is_first || !p->options.writable_code);
    bool agrees = true;
    uint64_t runs = 0;
    for (; agrees && runs < 2; runs++)
        agrees = run_agrees(p);
    return span_agrees(p, span, runs) && agrees;
}

static bool stormy_trace_agrees(const program *p, bool is_first)
{
    (void)is_first;
    int64_t span = span_begin(true);
    bool agrees = true;
    uint64_t runs = 0;
    /* Few interruptions find their way into a very short program. */
    for (; agrees && seen.interruptions_inside < INTERRUPTIONS_PER_PROGRAM &&
           seen.interruptions < 8 * INTERRUPTIONS_PER_PROGRAM;
         runs++) {
        storm_feed();
        agrees = run_agrees(p);
    }
    storm_stop();
    agrees = span_agrees(p, span, runs) && agrees;
    if (seen.strange_contexts)
        print_error("%u strange contexts, the last at %#lx; the code is at %p\n",
                    seen.strange_contexts, seen.strange_pc, p->code);
    return agrees && !seen.strange_contexts;
}

static void check_programs(bool faults, bool (*trace_agrees)(const program *p, bool is_first))
{
    need_tracer();
    need_cpu_support();
    unsigned failures = 0, all_faults = 0;
    uint64_t seed = first_seed;
    for (unsigned layout = 0; layout < 8; layout++) {
        options chosen = {
            .far = layout & 1,
            .writable_code = layout & 2,
            .wild_stack = layout & 4,
            .faults = faults,
        };
        program *p = program_create(chosen);
        handlers_install(p);
        for (uint64_t i = 0; i < programs; i++, seed++) {
            if (!learn(p, seed) || !trace_agrees(p, i == 0)) {
                print_error("^ seed %llu in layout %u\n", (unsigned long long)seed, layout);
                failures++;
            }
            all_faults += native.faults;
        }
        handlers_remove();
        program_destroy(p);
    }
    assert_int_equal(failures, 0);
    assert_int_equal(all_faults > 0, faults);
}

static void calm(void **unused)
{
    (void)unused;
    check_programs(false, calm_trace_agrees);
}

static void faults(void **unused)
{
    (void)unused;
    check_programs(true, calm_trace_agrees);
}

static void storm(void **unused)
{
    (void)unused;
    check_programs(false, stormy_trace_agrees);
}

static void faults_in_a_storm(void **unused)
{
    (void)unused;
    check_programs(true, stormy_trace_agrees);
}

/* So small that probes record every line. */
static int add_probes(void **unused)
{
    (void)unused;
    static const gflops_caches tiny = {.bytes = {64, 128, 256}};
    span_caches = &tiny;
    return 0;
}

static int remove_probes(void **unused)
{
    (void)unused;
    span_caches = NULL;
    return 0;
}

static void probed_faults(void **unused)
{
    faults(unused);
    assert_true(counts.of[gflops_kind_of_metric(GFLOPS_METRIC_simulated_bytes)] > 0);
}

static void probed_faults_in_a_storm(void **unused)
{
    faults_in_a_storm(unused);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        programs = strtoull(argv[1], NULL, 0);
    if (argc > 2)
        first_seed = strtoull(argv[2], NULL, 0);
    if (argc > 3)
        cmocka_set_test_filter(argv[3]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calm),
        cmocka_unit_test(faults),
        cmocka_unit_test(storm),
        cmocka_unit_test(faults_in_a_storm),
        cmocka_unit_test_setup_teardown(probed_faults, add_probes, remove_probes),
        cmocka_unit_test_setup_teardown(probed_faults_in_a_storm, add_probes, remove_probes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
