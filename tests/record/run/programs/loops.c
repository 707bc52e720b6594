/* Runs the loops of loop_kernels_*.S in turns, so that every burst sees them all, and prints how
 * many rounds it made. */
#include <gflops.h>

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define ITERATIONS 256
#define ROWS 16
#define DISTANCE 3
#define PAGE_DOUBLES 512
#define RANDOM_BYTES (1 << 20)
#define CPU_SECONDS 2.0

typedef void kernel(void *data, long iterations);
kernel sums, recurs, gathers, chases, walks_column, divides, branches_at_random, branches_in_turn,
    nests, picks_fields, compensates, alternates, iterates_call, generates, sums_columns,
    spills_address, wraps, subtracts_itself, clamps_sum, flips_sign, walks_odd_rows;
typedef void doubling(const double *from, long iterations, double *to);
doubling stores_ahead, stores_in_place, stores_behind;

static double ones[ITERATIONS], matrix[ITERATIONS][PAGE_DOUBLES];
/* Enough lines for some to be among those that the tracer samples. */
static double zeros[ROWS][ITERATIONS + DISTANCE];
static double odd_rows[8 * ITERATIONS][1000];
static uint64_t indices[ITERATIONS];
static uint8_t random_bytes[RANDOM_BYTES], alternate_bytes[ITERATIONS];
static void *itself = (void *)&itself;

static __attribute__((noinline)) void calls_libm(void)
{
    static volatile double argument = 0.7, result;
    for (int i = 0; i < ITERATIONS / 4; i++)
        result = result * 0.5 + exp(argument);
}

static void run_round(long round)
{
    sums(ones, ITERATIONS);
    recurs(ones, ITERATIONS);
    compensates(ones, ITERATIONS);
    alternates(ones, ITERATIONS);
    subtracts_itself(ones, ITERATIONS);
    clamps_sum(ones, ITERATIONS);
    flips_sign(ones, ITERATIONS);
    iterates_call(ones, ITERATIONS);
    gathers(indices, ITERATIONS);
    wraps(ones, ITERATIONS);
    chases((void *)&itself, ITERATIONS);
    /* Bursts must see 1 MiB of a loop's accesses to tell its conflicts. */
    for (int i = 0; i < 3; i++)
        walks_column(matrix, ITERATIONS);
    if (round % 8 == 0)
        walks_odd_rows(odd_rows, ITERATIONS);
    spills_address(matrix, ITERATIONS);
    divides(ones, ITERATIONS);
    branches_at_random(random_bytes + round * ITERATIONS % RANDOM_BYTES, ITERATIONS);
    branches_in_turn(alternate_bytes, ITERATIONS);
    nests(ones, ITERATIONS);
    picks_fields(matrix, ITERATIONS);
    generates(ones, ITERATIONS);
    sums_columns(matrix, ITERATIONS);
    double *row = zeros[round % ROWS];
    stores_ahead(row, ITERATIONS, row + DISTANCE);
    stores_in_place(row, ITERATIONS, row);
    stores_behind(row + DISTANCE, ITERATIONS, row);
    calls_libm();
}

int main(void)
{
    for (int i = 0; i < ITERATIONS; i++) {
        ones[i] = matrix[i][0] = 1;
        alternate_bytes[i] = i % 2;
    }
    uint64_t state = 1;
    for (int i = 0; i < RANDOM_BYTES; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        random_bytes[i] = state >> 63;
    }

    long rounds = 0;
    COUNT_OPS_BEGIN("outer");
    COUNT_OPS_BEGIN("inner");
    while ((double)clock() < CPU_SECONDS * CLOCKS_PER_SEC)
        for (int i = 0; i < 1000; i++)
            run_round(rounds++);
    COUNT_OPS_END("inner");
    COUNT_OPS_END("outer");
    printf("%ld\n", rounds);
    return 0;
}
