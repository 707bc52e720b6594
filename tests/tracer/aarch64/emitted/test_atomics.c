/* Compilers' exclusive sequences give the same results traced as natively. On hardware, a
 * translator that breaks one makes this hang; under qemu, rules.c tells. */
#include "tests/support.h"
#include "tests/tracer/driver.h"

#include <sys/mman.h>

/* Enough for the tracer to inspect the loops on the way. */
#define ROUNDS 1000

typedef long atomics(int rounds, double *total);

/* The build defines COMPILATIONS, with an X(NAME) for each of atomics.c. */
#define X(name) atomics name;
COMPILATIONS
#undef X

static atomics *const compilations[] = {
#define X(name) name,
    COMPILATIONS
#undef X
};

static void check_compilations(void)
{
    need_tracer();
    for (size_t i = 0; i < LENGTH(compilations); i++) {
        double total = 0;
        long native = compilations[i](ROUNDS, &total);
        tally counts;
        int64_t span = span_begin(true);
        long traced = compilations[i](ROUNDS, &total);
        assert_int_equal(span_end(span, &counts), 0);
        assert_int_equal(traced, native);
        assert_true(total == ROUNDS);
        /* A store that fails makes the addition run again. */
        gflops_kind add = gflops_kind_of(GFLOPS_OP_add, GFLOPS_PRECISION_f64, GFLOPS_WIDTH_scalar);
        assert_in_range(counts.of[add], ROUNDS, 2 * ROUNDS - 1);
    }
}

static void with_and_without_probes(void **unused)
{
    (void)unused;
    static const gflops_caches tiny = {.bytes = {64, 128, 256}};
    span_caches = NULL;
    check_compilations();
    span_caches = &tiny;
    check_compilations();
}

static void in_writable_memory(void **unused)
{
    extern char __executable_start[], etext[]; /* NOLINT(bugprone-reserved-identifier) */
    if (mprotect(__executable_start, etext - __executable_start,
                 PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        SKIP_BECAUSE("code may not be made writable here");
    with_and_without_probes(unused);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_and_without_probes),
        cmocka_unit_test(in_writable_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
