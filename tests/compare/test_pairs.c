/* The interval of gflops compare --run, against exact probabilities and on simulated machines. */
#include "lib/derive/compare/gate.h"
#include "lib/derive/compare/pairs.h"
#include "tests/support.h"

#include <math.h>

#define ROUNDS 60
#define TRIES 200

/* Follows the distribution of the number of values below the median, look by look. */
static void the_error_rate_holds_over_all_looks(void **state)
{
    (void)state;
    static const double rates[] = {0.05, 0.05 / 3, 0.05 / 1000};
    for (size_t i = 0; i < LENGTH(rates); i++) {
        double chances[GFLOPS_COMPARE_MAX_RUNS + 1] = {1}, missed = 0;
        for (size_t count = 1; count <= GFLOPS_COMPARE_MAX_RUNS; count++) {
            size_t rank = gflops_median_interval_rank(count, rates[i]);
            for (size_t below = count + 1; below-- > 0;) {
                chances[below] = (chances[below] + (below ? chances[below - 1] : 0)) / 2;
                if (below < rank || count - below < rank) {
                    missed += chances[below];
                    chances[below] = 0;
                }
            }
        }
        assert_true(missed <= rates[i] && missed > rates[i] / 3);
    }
    assert_int_equal(gflops_median_interval_rank(6, 0.05), 0);
    assert_int_equal(gflops_median_interval_rank(7, 0.05), 1);
}

static double uniform(uint64_t *seed)
{
    return random_next(seed) / 4294967296.0;
}

typedef struct machine {
    double drift;    /* of the speed, from run to run */
    double switches; /* the chance that a neighbour comes or goes between two runs */
    double second;   /* how much slower a round's second run is */
    double layout;   /* how much slower one process in five is */
} machine;

typedef struct tally {
    int missed; /* tries in which some look's interval did not hold the truth */
    int failed; /* tries that failed a gate of 5%, at the look that decided or at the last */
} tally;

static void look(const gflops_pairs *pairs, const gflops_runs *sides, double truth, bool *missed,
                 int *failed)
{
    gflops_comparison comparison;
    gflops_gates gates = {.items[GFLOPS_GATE_TIME] = {.set = true}};
    assert_true(gflops_limit_parse("5", &gates.items[GFLOPS_GATE_TIME].limit));
    assert_int_equal(gflops_comparison_build(&comparison, sides[0], sides[1], pairs), 0);
    const gflops_change *total = comparison.lists[GFLOPS_LIST_TOTAL].items;
    *missed |= total->low_percent > truth || total->high_percent < truth;
    gflops_gates_apply(&gates, &comparison);
    if (*failed < 0 && (gflops_gates_are_decided(&gates, &comparison) || pairs->rounds == ROUNDS))
        *failed = !gates.passed;
    gflops_comparison_free(&comparison);
}

static tally simulate(machine noisy, double percent, uint64_t seed)
{
    gflops_compared_run runs[GFLOPS_SIDE_COUNT] = {0};
    gflops_runs sides[] = {{"old", &runs[GFLOPS_OLD], 1}, {"new", &runs[GFLOPS_NEW], 1}};
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        assert_int_equal(
            gflops_view_build(&runs[side].view, &runs[side].profile, &(gflops_selection){0}), 0);
    tally found = {0};
    for (int try = 0; try < TRIES; try++) {
        gflops_pairs pairs = {0};
        double slowness = 1;
        bool busy = false, missed = false;
        int first = 0, failed = -1;
        for (int round = 0; round < ROUNDS; round++) {
            first = round % 2 ? !first : (int)(random_next(&seed) & 1);
            for (int place = 0; place < 2; place++) {
                int side = first ^ place;
                slowness *= 1 + noisy.drift * (uniform(&seed) - 0.3);
                busy ^= uniform(&seed) < noisy.switches;
                double seconds = slowness * (1 + side * percent / 100) * (1 + place * noisy.second);
                seconds *= busy ? 1.5 + 0.3 * uniform(&seed) : 1 + 0.02 * uniform(&seed);
                runs[side].profile.total.seconds =
                    seconds * (1 + (uniform(&seed) < 0.2) * noisy.layout);
            }
            assert_int_equal(gflops_pairs_add(&pairs, sides), 0);
            look(&pairs, sides, percent, &missed, &failed);
        }
        found.missed += missed;
        found.failed += failed;
        gflops_pairs_free(&pairs);
    }
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        gflops_view_free(&runs[side].view);
    return found;
}

static void it_holds_under_drift_bursts_order_and_layout(void **state)
{
    (void)state;
    static const machine machines[] = {
        {.drift = 0.05}, {.switches = 0.2}, {.second = 0.03}, {0.02, 0.1, 0.01, 0.15}};
    for (size_t i = 0; i < LENGTH(machines); i++) {
        tally same = simulate(machines[i], 0, i), slower = simulate(machines[i], 10, i + 100);
        assert_in_range(same.missed + slower.missed, 0, 2 * TRIES / 20);
        assert_in_range(same.failed, 0, TRIES / 20);
        assert_in_range(slower.failed, TRIES - TRIES / 20, TRIES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_error_rate_holds_over_all_looks),
        cmocka_unit_test(it_holds_under_drift_bursts_order_and_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
