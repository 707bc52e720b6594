/* The chain finder on loops that are only read, so that any CPU can test every instruction. */
#include "instrument/tracer/analysis/chain.h"
#include "instrument/tracer/block/outline.h"
#include "tests/support.h"
#include "tests/tracer/chains.h"

#include <string.h>

#define MAX_LENGTH 64

/* In the order of the block metrics: add, mul, fma, div32, div64, sqrt32, sqrt64, x87, store,
 * other. */
static const char letters[] = "amfdDqQxso";
static const unsigned latencies[] = {3, 4, 4, 11, 14, 14, 19, 5, 6, 1};

/* A letter for each link of a loop of one block, in the order of the code. */
static const char *links_of(const uint8_t *code)
{
    static char links[MAX_LENGTH + 1];
    static gflops_step steps[MAX_LENGTH];
    static uint8_t copies[MAX_LENGTH][GFLOPS_STEP_COPY_BYTES];

    gflops_mapping source = {(uintptr_t)code, (uintptr_t)code + GFLOPS_MIN_PAGE, .from_file = true};
    size_t count = 0;
    for (uintptr_t pc = source.start; count == 0 || steps[count - 1].form == GFLOPS_FORM_PLAIN;) {
        gflops_backend_decode_step(&steps[count], pc, copies[count], &source);
        pc = gflops_step_end(&steps[count++]);
    }
    const gflops_loop_body *loop_body = gflops_loop_body_of_steps(steps, count, &source);
    assert_non_null(loop_body);
    const gflops_chain *chain = gflops_chain_find(loop_body);

    char *end = links;
    for (size_t i = 0; chain && i < loop_body->flow_count; i++)
        if (chain->is_link[i])
            *end++ = letters[loop_body->flows[i].link - GFLOPS_METRIC_chain_add];
    *end = '\0';
    return links;
}

static void known_loops(void **unused)
{
    (void)unused;
    unsigned failures = 0;
    for (const example *row = examples; row->name; row++) {
        const char *found = links_of(row->code);
        if (strcmp(found, row->links) != 0) {
            print_error("%s: \"%s\", not \"%s\"\n", row->name, found, row->links);
            failures++;
        }
    }
    assert_int_equal(failures, 0);
}

static instruction any_instruction(uint64_t *seed)
{
    instruction in = {random_next(seed) % OPERATIONS, random_next(seed) % REGISTERS,
                      random_next(seed) % REGISTERS, random_next(seed) % REGISTERS};
    if (in.operation == LOAD)
        in.right = FIXED + random_next(seed) % (PLACES - FIXED);
    if (in.operation == STORE)
        in.to = FIXED + random_next(seed) % (NOW + 1 - FIXED);
    return in;
}

static long later(long a, long b)
{
    return a > b ? a : b;
}

/* When each place's value is ready on a core that waits for nothing else. */
static void take_iteration(const instruction *loop, size_t length, long ready[PLACES],
                           bool arithmetic)
{
    static const long delays[OPERATIONS] = {3, 4, 4, 14, 19, 1, 0, 0, 6};
    for (const instruction *in = loop; in < loop + length; in++) {
        long start = ready[in->right];
        if (in->operation < ROOT || in->operation == XOR)
            start = later(start, ready[in->left]);
        if (in->operation == FMA)
            start = later(start, ready[in->to]);
        if (in->operation == XOR ? in->left == in->right : in->operation < XOR && !arithmetic)
            start = NEVER;
        ready[in->to] = start + delays[in->operation];
    }
    memmove(ready + NOW + 1, ready + NOW, 2 * sizeof *ready);
    ready[NOW] = NEVER;
}

static long time_of_iterations(const instruction *loop, size_t length, long iterations)
{
    long ready[PLACES] = {0}, last = 0;
    for (long iteration = 0; iteration < iterations; iteration++)
        take_iteration(loop, length, ready, true);
    for (size_t place = 0; place < PLACES; place++)
        last = later(last, ready[place]);
    return last;
}

static long longest_in_one_iteration(const instruction *loop, size_t length, bool arithmetic)
{
    long longest = 0;
    for (size_t start = 0; start < PLACES; start++) {
        long ready[PLACES];
        for (size_t place = 0; place < PLACES; place++)
            ready[place] = place == start ? 0 : NEVER;
        take_iteration(loop, length, ready, arithmetic);
        longest = later(longest, ready[start]);
    }
    return longest;
}

static long time_claimed(const instruction *loop, size_t length)
{
    static _Alignas(GFLOPS_MIN_PAGE) uint8_t code[GFLOPS_MIN_PAGE];
    encode_loop(code, loop, length);

    long time = 0;
    for (const char *link = links_of(code); *link; link++)
        time += latencies[strchr(letters, *link) - letters];
    return time;
}

/* Never more than the loop takes, and never less than its longest chain of one iteration. */
static void random_loops(void **unused)
{
    (void)unused;
    const long iterations = 240;
    unsigned with_chains = 0, with_longer_chains = 0;
    for (uint64_t first_seed = 1; first_seed <= 5000; first_seed++) {
        uint64_t seed = first_seed;
        instruction loop[16];
        size_t length = 1 + random_next(&seed) % LENGTH(loop);
        for (size_t i = 0; i < length; i++)
            loop[i] = any_instruction(&seed);

        long claimed = time_claimed(loop, length),
             least = longest_in_one_iteration(loop, length, true);
        if (least == longest_in_one_iteration(loop, length, false))
            least = 0;
        if (claimed < least ||
            claimed * (iterations - 4) > time_of_iterations(loop, length, iterations))
            fail_msg("seed %u: %ld cycles, not %ld to %ld", (unsigned)first_seed, claimed, least,
                     time_of_iterations(loop, length, iterations) / iterations);
        with_chains += least > 0;
        with_longer_chains += least > 0 && claimed > least;
    }
    assert_true(with_chains > 1000 && with_longer_chains > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_loops),
        cmocka_unit_test(random_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
