/* Armv8.8's copies and fills of memory count their size, in whichever register that is. */
#include "tests/support.h"
#include "tests/tracer/driver.h"

#include <sys/auxv.h>

#define HAS_MOPS (1UL << 43) /* in AT_HWCAP2 */

typedef void operation(void *to, const void *from, size_t size);
extern operation copy_2, copy_14, copy_16, copy_28, fill_2, fill_14, fill_16, fill_28;

/* The prologue, main and epilogue instructions of cpyf and set, which older assemblers lack. */
__asm__(".macro operation name, size, first, step\n"
        "\\name\\()_\\size:\n"
        "mov x3, x28\n"
        "mov x\\size, x2\n"
        ".irp stage, 0, 1, 2\n"
        ".inst \\first + \\stage * \\step + (1 << 16) + (\\size << 5)\n"
        ".endr\n"
        "mov x28, x3\n"
        "ret\n"
        ".endm\n"
        ".pushsection .text\n"
        ".irp size, 2, 14, 16, 28\n"
        "operation copy, \\size, 0x19000400, 0x400000\n"
        "operation fill, \\size, 0x19c00400, 0x4000\n"
        ".endr\n"
        ".popsection");

static char to[10000], from[sizeof to];

static uint64_t bytes_of(operation *run, size_t size)
{
    static tally counts;
    int64_t span = span_begin(false);
    run(to, from, size);
    assert_int_equal(span_end(span, &counts), 0);
    return counts.of[GFLOPS_KIND_BYTES];
}

static void each_counts_its_size(void **state)
{
    (void)state;
    if (!(getauxval(AT_HWCAP2) & HAS_MOPS))
        SKIP_BECAUSE("this CPU has no instructions for copying memory");
    need_tracer();
    static const gflops_caches caches = {.bytes = {32 << 10, 1 << 20, 8 << 20}};
    span_caches = &caches;
    bytes_of(fill_2, 0); /* the first span also binds symbols */
    operation *const copies[] = {copy_2, copy_14, copy_16, copy_28};
    operation *const fills[] = {fill_2, fill_14, fill_16, fill_28};
    for (size_t i = 0, size = 7; i < LENGTH(copies); i++, size *= 11) {
        assert_int_equal(bytes_of(fills[i], size) - bytes_of(fills[i], 0), size);
        memset(from, (int)i + 1, sizeof from);
        assert_int_equal(bytes_of(copies[i], size) - bytes_of(copies[i], 0), 2 * size);
        assert_memory_equal(to, from, size);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_counts_its_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
