/* The simulator's caches against a slow twin that keeps every line in the order of its use. */
#include "arch.h"
#include "instrument/tracer/cache/model.h"
#include "tests/support.h"

#include <sys/auxv.h>

#define TWIN_LINES 2048

typedef struct twin {
    size_t capacity, length;
    struct held {
        uint64_t line;
        bool dirty;
    } lines[TWIN_LINES]; /* the newest first */
} twin;

static twin slow;
static gflops_model model;

static unsigned twin_touch(uint64_t line, bool stores)
{
    size_t at = 0;
    while (at < slow.length && slow.lines[at].line != line)
        at++;
    bool fetched = at == slow.length, was_dirty = !fetched && slow.lines[at].dirty;
    if (fetched && slow.length < slow.capacity)
        slow.length++;
    memmove(slow.lines + 1, slow.lines, (fetched ? slow.length - 1 : at) * sizeof *slow.lines);
    slow.lines[0] = (struct held){line, was_dirty || stores};
    return (fetched ? GFLOPS_LRU_FETCHED : 0) | (stores && !was_dirty ? GFLOPS_LRU_DIRTIED : 0);
}

static void start(unsigned lines, unsigned shift)
{
    slow = (twin){.capacity = lines};
    gflops_model_reset(&model, (uint64_t)lines * GFLOPS_LINE_BYTES, shift);
}

static void every_touch_agrees(void **unused)
{
    (void)unused;
    static const unsigned sizes[] = {1, 2, 3, 16, 100, 513};
    uint64_t seed = 1;
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        start(sizes[i], 0);
        for (int touch = 0; touch < 20000; touch++) {
            uint64_t line = random_next(&seed) % (2 * sizes[i] + 1);
            bool stores = random_next(&seed) % 4 == 0;
            assert_int_equal(gflops_model_touch(&model, line, stores), twin_touch(line, stores));
        }
    }
}

/* The model sees random bursts of what the twin sees, which is a mix of a sweep and random lines.
 * Once a burst has filled it, it is right. Before, what it gets wrong it must have called a guess,
 * but for a few while it learns. */
static void bursts_are_right_or_say_so(void **unused)
{
    (void)unused;
    enum {
        LINES = 128
    };
    for (uint64_t seed = 1; seed <= 40; seed++) {
        uint64_t random = seed, span = seed % 2 ? LINES / 2 + seed : LINES * (1 + seed / 2);
        unsigned seen = 0, unmarked = 0, late_misses = 0;
        start(LINES, 0);
        for (uint64_t burst = 1, at = 0; burst <= 60; burst++) {
            gflops_model_enter_burst(&model, burst);
            uint64_t length = 1 + random_next(&random) % (UINT64_C(3) * LINES);
            for (uint64_t i = 0; i < 4 * length; i++) {
                uint64_t line = (seed % 4 < 2 ? at++ : random_next(&random)) % span;
                bool is_warm = model.fresh == LINES;
                unsigned truth = twin_touch(line, false);
                unsigned found = i < length ? gflops_model_touch(&model, line, false) : truth;
                if (is_warm)
                    assert_int_equal(found, truth);
                seen += i < length;
                unmarked += found != truth && !(found & GFLOPS_MODEL_GUESSED);
                late_misses += burst > 20 && found & GFLOPS_LRU_FETCHED;
            }
        }
        assert_in_range(unmarked, 0, seen / 20);
        if (span <= LINES)
            assert_int_equal(late_misses, 0);
    }
}

static void no_stride_favours_the_sampled_lines(void **unused)
{
    (void)unused;
#ifdef __x86_64__
    bool can_hash = __builtin_cpu_supports("sse4.2");
#else
    bool can_hash = getauxval(AT_HWCAP) & HWCAP_CRC32;
#endif
    if (!can_hash)
        SKIP_BECAUSE("this CPU has no instruction for a CRC");
    static const uint64_t strides[] = {1, 2, 3, 8, 64, 100, 125, 512, 1000, 1024};
    uint64_t seed = 1;
    for (unsigned shift = 1; shift <= 8; shift++) {
        start(1024, shift);
        for (size_t i = 0; i < LENGTH(strides); i++) {
            uint64_t first = random_next(&seed) >> 24, count = 1024U << shift, seen = 0;
            for (uint64_t line = first; line < first + count * strides[i]; line += strides[i])
                seen += gflops_model_sees(&model, gflops_arch_hash_line(line));
            assert_in_range(seen << shift, count * 7 / 8, count * 9 / 8);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_touch_agrees),
        cmocka_unit_test(bursts_are_right_or_say_so),
        cmocka_unit_test(no_stride_favours_the_sampled_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
