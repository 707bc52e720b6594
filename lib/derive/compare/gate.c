#include "lib/derive/compare/gate.h"

#include "lib/base/word.h"
#include "lib/derive/compare/pairs.h"

#include <ctype.h>
#include <math.h>

/* Keeps rounding from putting a time that is at the limit beyond it. */
#define ROUNDING_PERCENT 1e-9

/* Programs read the keys: add rows, and never rename one. */
const char *const gflops_outcome_keys[GFLOPS_OUTCOME_COUNT] = {
    [GFLOPS_OUTCOME_WITHIN] = "within",     [GFLOPS_OUTCOME_NOISE] = "noise",
    [GFLOPS_OUTCOME_UNJUDGED] = "unjudged", [GFLOPS_OUTCOME_BEYOND] = "beyond",
    [GFLOPS_OUTCOME_FAILED] = "failed",
};

const char *const gflops_outcome_texts[GFLOPS_OUTCOME_COUNT] = {
    [GFLOPS_OUTCOME_WITHIN] = "within the limit",    [GFLOPS_OUTCOME_NOISE] = "in doubt",
    [GFLOPS_OUTCOME_UNJUDGED] = "not judged",        [GFLOPS_OUTCOME_BEYOND] = "beyond the limit",
    [GFLOPS_OUTCOME_FAILED] = "with a wrong answer",
};

static const gflops_gate_result slight = {GFLOPS_OUTCOME_NOISE,
                                          "under 1 ms, and under 1% of the total"};

static const char *doubt_of_count(const gflops_change *change)
{
    const gflops_compared_entry *old = &change->sides[GFLOPS_OLD],
                                *new = &change->sides[GFLOPS_NEW];
    if (!change->counted)
        return old->row.metrics.counted && new->row.metrics.counted
                   ? "the counts are from different sources"
                   : "a count is unknown";
    if (old->incomplete || new->incomplete)
        return "a count is incomplete";
    if (change->unlike)
        return "one side was only partly traced";
    return gflops_change_is_exact(change) ? NULL : "the count differs from run to run";
}

/* A count is below 2^73 and a limit below 2^40, so neither product wraps. */
static bool exceeds(gflops_wide old, gflops_wide new, uint64_t limit)
{
    return new > old && (new - old) * 100 * GFLOPS_LIMIT_PER_PERCENT > limit *old;
}

/* Integer operations are judged together with the flop, so that work may move from that to them. A
 * few stray ones are not judged. */
static gflops_gate_result judge_flop(const gflops_change *change, uint64_t limit)
{
    const gflops_metrics *before = &change->sides[GFLOPS_OLD].row.metrics;
    const gflops_metrics *after = &change->sides[GFLOPS_NEW].row.metrics;
    bool has_integers = before->has_integer_work || after->has_integer_work;
    gflops_wide old = before->flop + (has_integers ? before->integer_ops : 0);
    gflops_wide new = after->flop + (has_integers ? after->integer_ops : 0);
    const char *doubt = doubt_of_count(change);
    /* Such a function is listed for its time alone. */
    if (change->module && old == 0 && new == 0)
        return (gflops_gate_result){GFLOPS_OUTCOME_NONE, NULL};
    if (change->counted && (exceeds(before->flop, after->flop, limit) || exceeds(old, new, limit)))
        return (gflops_gate_result){GFLOPS_OUTCOME_BEYOND, doubt};
    if (doubt)
        return (gflops_gate_result){GFLOPS_OUTCOME_UNJUDGED, doubt};
    /* Code without macros counts 0 whatever it does, and must not make a gate look busy. */
    return (gflops_gate_result){old == 0 ? GFLOPS_OUTCOME_NONE : GFLOPS_OUTCOME_WITHIN, NULL};
}

/* Where the interval spans the limit, or there is none yet, the change itself decides. */
static gflops_gate_result judge_pairs(const gflops_change *change, double limit)
{
    if (change->high_percent <= limit)
        return (gflops_gate_result){GFLOPS_OUTCOME_WITHIN, NULL};
    if (change->low_percent > limit)
        return (gflops_gate_result){GFLOPS_OUTCOME_BEYOND, NULL};
    if (change->time_percent <= limit)
        return (gflops_gate_result){GFLOPS_OUTCOME_NOISE, "under the limit, but not surely"};
    if (gflops_change_is_slight(change, change->time_percent))
        return slight;
    return (gflops_gate_result){GFLOPS_OUTCOME_UNJUDGED, "over the limit, but not surely"};
}

static gflops_gate_result judge_time(const gflops_change *change, uint64_t limit)
{
    if (change->pair_count > 0)
        return judge_pairs(change, gflops_limit_percent(limit));
    double sampling_noise = change->module ? gflops_change_sampling_noise(change) : 0;
    if (isinf(sampling_noise))
        return (gflops_gate_result){GFLOPS_OUTCOME_NONE, NULL};
    if (change->verdict == GFLOPS_VERDICT_UNKNOWN)
        return (gflops_gate_result){GFLOPS_OUTCOME_UNJUDGED, "a time is unknown or zero"};
    if (change->time_percent <= gflops_limit_percent(limit) + ROUNDING_PERCENT)
        return (gflops_gate_result){GFLOPS_OUTCOME_WITHIN, NULL};
    if (change->verdict == GFLOPS_VERDICT_SLOWER)
        return (gflops_gate_result){GFLOPS_OUTCOME_BEYOND, NULL};
    if (gflops_change_is_slight(change, change->time_percent))
        return slight;
    if (change->verdict == GFLOPS_VERDICT_DISTURBED)
        return (gflops_gate_result){GFLOPS_OUTCOME_UNJUDGED,
                                    "over the limit, but other work shared the core"};
    if (change->verdict == GFLOPS_VERDICT_WITHIN_NOISE || change->time_percent <= sampling_noise)
        return (gflops_gate_result){GFLOPS_OUTCOME_UNJUDGED,
                                    "over the limit, but within the noise"};
    return (gflops_gate_result){GFLOPS_OUTCOME_BEYOND, "with no rank test, so it may be noise"};
}

const gflops_gate_kind gflops_gate_kinds[GFLOPS_GATE_COUNT] = {
    [GFLOPS_GATE_FLOP] = {"max-flop-increase", judge_flop},
    [GFLOPS_GATE_TIME] = {"max-slowdown", judge_time},
};

bool gflops_limit_parse(const char *text, uint64_t *limit)
{
    const uint64_t most = (uint64_t)GFLOPS_LIMIT_MAX_PERCENT * GFLOPS_LIMIT_PER_PERCENT;
    bool has_digits = false;
    text = gflops_skip_blanks(text);
    for (*limit = 0; isdigit((unsigned char)*text) && *limit <= most; text++) {
        *limit = 10 * *limit + (uint64_t)(*text - '0') * GFLOPS_LIMIT_PER_PERCENT;
        has_digits = true;
    }
    if (*text == '.') {
        text++;
        uint64_t unit = GFLOPS_LIMIT_PER_PERCENT / 10;
        for (; isdigit((unsigned char)*text) && unit > 0; text++, unit /= 10) {
            *limit += (uint64_t)(*text - '0') * unit;
            has_digits = true;
        }
    }
    return has_digits && *limit <= most && (gflops_word_is(text, "") || gflops_word_is(text, "%"));
}

double gflops_limit_percent(uint64_t limit)
{
    return (double)limit / GFLOPS_LIMIT_PER_PERCENT;
}

static bool was_skipped(const gflops_change *change)
{
    return change->sides[GFLOPS_OLD].row.benchmark->status == GFLOPS_STATUS_SKIPPED;
}

gflops_gate_result gflops_gates_judge(const gflops_gates *gates, int gate,
                                      const gflops_change *change)
{
    if (!gates->items[gate].set)
        return (gflops_gate_result){GFLOPS_OUTCOME_NONE, NULL};
    switch (change->verdict) {
    case GFLOPS_VERDICT_ADDED:
    case GFLOPS_VERDICT_REMOVED:
    case GFLOPS_VERDICT_WAS_UNTIMED:
    case GFLOPS_VERDICT_HAS_BENCHMARKS:
        return (gflops_gate_result){GFLOPS_OUTCOME_NONE, NULL};
    case GFLOPS_VERDICT_FAILED:
        return (gflops_gate_result){GFLOPS_OUTCOME_FAILED,
                                    change->sides[GFLOPS_NEW].row.benchmark->message};
    case GFLOPS_VERDICT_SKIPPED:
        if (was_skipped(change))
            return (gflops_gate_result){GFLOPS_OUTCOME_NONE, NULL};
        return (gflops_gate_result){GFLOPS_OUTCOME_UNJUDGED, "the case is now skipped"};
    default:
        if (gate == GFLOPS_GATE_TIME && gates->paired && change->module)
            return (gflops_gate_result){GFLOPS_OUTCOME_NONE, NULL};
        return gflops_gate_kinds[gate].judge(change, gates->items[gate].limit);
    }
}

static void apply(gflops_gates *gates, int index, const gflops_comparison *comparison)
{
    struct gflops_gate *gate = &gates->items[index];
    size_t *counts = gate->counts, judged = 0;
    for (int list = 0; list < GFLOPS_LIST_COUNT; list++) {
        const gflops_changes *changes = &comparison->lists[list];
        for (size_t i = 0; i < changes->count; i++) {
            const gflops_change *at = &changes->items[i];
            gflops_gate_outcome outcome = gflops_gates_judge(gates, index, at).outcome;
            counts[outcome]++;
            /* A time in doubt has at least been held against the limit. */
            if (outcome == GFLOPS_OUTCOME_UNJUDGED)
                judged += index == GFLOPS_GATE_TIME && !isnan(at->time_percent);
        }
    }
    judged += counts[GFLOPS_OUTCOME_WITHIN] + counts[GFLOPS_OUTCOME_NOISE] +
              counts[GFLOPS_OUTCOME_BEYOND];
    size_t faults = counts[GFLOPS_OUTCOME_BEYOND] + counts[GFLOPS_OUTCOME_FAILED] +
                    (gates->allow_unjudged ? 0 : counts[GFLOPS_OUTCOME_UNJUDGED]);
    gate->empty = judged == 0 || comparison->in_both == 0;
    gate->passed = !gate->empty && faults == 0;
}

static bool is_decided(const struct gflops_gate *gate, const gflops_change *change)
{
    double low = change->low_percent, high = change->high_percent;
    if (gate->set)
        return low > gflops_limit_percent(gate->limit) ||
               high <= gflops_limit_percent(gate->limit) || gflops_change_is_slight(change, high);
    return change->verdict == GFLOPS_VERDICT_SLOWER || change->verdict == GFLOPS_VERDICT_FASTER ||
           fmax(high, -low) <= GFLOPS_LEAST_CHANGE_PERCENT ||
           gflops_change_is_slight(change, fmax(high, -low));
}

bool gflops_gates_are_decided(const gflops_gates *gates, const gflops_comparison *comparison)
{
    for (int list = 0; list < GFLOPS_LIST_COUNT; list++) {
        const gflops_changes *changes = &comparison->lists[list];
        for (size_t i = 0; i < changes->count; i++)
            if (changes->items[i].pair_count > 0 &&
                !is_decided(&gates->items[GFLOPS_GATE_TIME], &changes->items[i]))
                return false;
    }
    return true;
}

void gflops_gates_apply(gflops_gates *gates, const gflops_comparison *comparison)
{
    gates->passed = comparison->in_both > 0;
    gates->paired = comparison->pairs;
    for (int gate = 0; gate < GFLOPS_GATE_COUNT; gate++) {
        if (!gates->items[gate].set)
            continue;
        apply(gates, gate, comparison);
        gates->passed &= gates->items[gate].passed;
    }
}
