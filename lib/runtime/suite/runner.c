/* A shared machine changes its speed from moment to moment. So batches are short, which lets some
 * fall in a quiet moment, and variants take turns, which gives them all the same moments.
 *
 * The author's functions run with the host's own floating-point state and locale. So this file runs
 * outside a gflops_guest, and computes in floating point only in the functions that open one. */
#include "lib/runtime/suite/runner.h"

#include "lib/base/clock.h"
#include "lib/base/guest.h"
#include "lib/model/profile/benchmark.h"
#include "lib/runtime/benchmark/timer.h"
#include "lib/runtime/benchmark/turns.h"
#include "lib/runtime/suite/answer.h"

#include <errno.h>
#include <math.h>

#define WARM_UP_SHARE 0.05
#define SAMPLING_SHARE 0.85
#define PATIENCE_FACTOR 20
#define BATCH_SECONDS 40e-6
#define MAX_SAMPLES 2000
#define TURN_NANOSECONDS 4000000

#define GUEST __attribute__((noinline))

/* One variant, during one repetition. */
typedef struct entrant {
    gflops_case_outcome *outcome;
    gflops_case c;
    gflops_timer timer;
    bool set_up;
    bool done;      /* its timer wants no more batches */
    bool was_right; /* before it ran, so that the reference proves nothing */
    bool finished;  /* some repetition has given it an outcome */
    uint64_t run_nanoseconds;
    long preemptions;
} entrant;

typedef struct contest {
    gflops_runner *runner;
    const gflops_sweep_point *point;
    gflops_case reference;
    gflops_answer answer; /* empty where there is none */
    const entrant *last;  /* to run */
    gflops_turns turns;   /* with another program, under gflops compare --run */
    size_t count;
    entrant entrants[];
} contest;

static bool is_interrupted(const contest *all)
{
    return *all->runner->interrupted != 0;
}

static void find_answer(contest *all)
{
    gflops_case *reference = &all->reference;
    const gflops_variant *variant = &all->point->family->reference;
    if (!variant->run)
        return;
    gflops_case_set_up(reference, all->point, variant);
    if (gflops_case_ok(reference))
        gflops_variant_run(variant, reference->state, 1);
    if (gflops_case_ok(reference)) {
        GFLOPS_GUEST_SCOPE();
        gflops_answer_take(&all->answer, reference);
    }
    gflops_case_tear_down(reference);
}

static gflops_plan plan_of(const gflops_suite_arguments *request, bool cold)
{
    double seconds = request->seconds, sampling = SAMPLING_SHARE * seconds;
    return (gflops_plan){
        .batch_seconds = cold ? 0 : fmax(BATCH_SECONDS, sampling / MAX_SAMPLES),
        .warm_up_seconds = cold ? 0 : WARM_UP_SHARE * seconds,
        .sampling_seconds = sampling,
        .patience_seconds = PATIENCE_FACTOR * seconds,
        .max_samples = MAX_SAMPLES,
        .wait_seconds = request->check_only ? 0 : request->wait_seconds,
    };
}

GUEST static void prepare(const contest *all, entrant *e)
{
    GFLOPS_GUEST_SCOPE();
    gflops_plan plan =
        gflops_turns_plan(&all->turns, plan_of(all->runner->request, all->point->cold));
    if (gflops_timer_init(&e->timer, e->c.variant->site, plan) != 0)
        gflops_case_fail(&e->c, "%s", strerror(ENOMEM));
    e->timer.counted_runs.wanted = e->c.traced && !all->turns.time_only;
    e->timer.counting_cost.twins = all->turns.time_only ? NULL : e->c.variant->twins;
    e->timer.counted_runs.cold = all->point->cold;
    if (all->reference.status == GFLOPS_STATUS_FAILED)
        gflops_case_fail(&e->c, "the reference failed: %s", all->reference.message.text);
    e->was_right = gflops_case_ok(&e->c) && all->answer.count > 0 &&
                   gflops_answer_matches(&all->answer, &e->c, NULL);
    e->outcome->benchmark.working_set_bytes = gflops_case_working_set(&e->c);
    e->preemptions = 0;
}

/* Emptying the caches can take far longer than the run, and comes out of the same budget. */
GUEST static void charge(entrant *e, uint64_t nanoseconds)
{
    GFLOPS_GUEST_SCOPE();
    e->timer.batch_plan.spent += (double)nanoseconds / 1e9;
}

static void run_batch(contest *all, entrant *e)
{
    uint64_t start = gflops_clock_nanoseconds();
    if (all->point->cold && e->timer.batch_plan.phase < GFLOPS_PHASE_ALLOCS) {
        gflops_case_evict(&e->c, &all->runner->evictor);
        charge(e, gflops_clock_nanoseconds() - start);
    }
    uint64_t runs = gflops_timer_start(&e->timer);
    e->done = runs == 0;
    if (e->done)
        return;
    gflops_variant_run(e->c.variant, e->c.state, runs);
    gflops_timer_stop(&e->timer);
    e->run_nanoseconds = (gflops_clock_nanoseconds() - start) / runs;
    all->last = e;
}

GUEST static void compare(const contest *all, entrant *e)
{
    GFLOPS_GUEST_SCOPE();
    gflops_cause cause;
    if (!gflops_answer_matches(&all->answer, &e->c, &cause))
        gflops_case_fail(&e->c, "%s", cause.text);
}

/* The first call is the one that is checked, since later ones may start from its output. */
static void begin(contest *all, entrant *e)
{
    const gflops_suite_family *family = all->point->family;
    gflops_case_set_up(&e->c, all->point, &family->variants[e->outcome->variant]);
    e->set_up = true;
    e->done = false;
    prepare(all, e);
    if (gflops_case_ok(&e->c))
        run_batch(all, e);
    if (gflops_case_ok(&e->c) && all->answer.count > 0)
        compare(all, e);
    if (gflops_case_ok(&e->c) && family->check)
        family->check(&e->c, e->c.state);
}

static bool wants_turn(const contest *all, const entrant *e)
{
    return e->set_up && gflops_case_ok(&e->c) && !e->done && !all->runner->request->check_only;
}

static void take_turn(contest *all, entrant *e)
{
    if (all->turns.taken)
        gflops_turns_wait(&all->turns);
    /* The caches hold another's data. A long run would not notice. */
    if (all->last != e && !all->point->cold && e->run_nanoseconds < TURN_NANOSECONDS)
        gflops_variant_run(e->c.variant, e->c.state, 1);

    long before = gflops_preemptions();
    uint64_t end = gflops_clock_nanoseconds() + TURN_NANOSECONDS;
    while (wants_turn(all, e) && !is_interrupted(all)) {
        run_batch(all, e);
        if (all->turns.taken ? gflops_turns_end_batch(&all->turns)
                             : gflops_clock_nanoseconds() >= end)
            break;
    }
    e->preemptions += gflops_preemptions() - before;
}

static void take_turns(contest *all)
{
    for (bool any = true; any;) {
        any = false;
        for (entrant *e = all->entrants; e < all->entrants + all->count; e++) {
            if (!wants_turn(all, e) || is_interrupted(all))
                continue;
            take_turn(all, e);
            any = true;
        }
    }
}

static void record_times(entrant *e)
{
    const gflops_timer *timer = &e->timer;
    gflops_case_outcome *outcome = e->outcome;
    if (gflops_timer_record(timer, &outcome->benchmark) != 0) {
        gflops_case_fail(&e->c, "%s", strerror(ENOMEM));
        return;
    }
    outcome->repetitions[outcome->repetition_count++] = (gflops_repetition){
        .seconds = timer->best.seconds / (double)timer->best.runs,
        .cpu_seconds = timer->timed_cpu_seconds / (double)timer->timed_runs,
        .runs = timer->timed_runs,
    };
    if (timer->subnormals)
        outcome->doubts |= 1U << GFLOPS_DOUBT_SUBNORMALS;
    if (timer->counting_cost.is_high)
        outcome->doubts |= 1U << GFLOPS_DOUBT_COUNTING;
    if (e->preemptions > 0 && timer->timed_cpu_seconds < GFLOPS_BUSY_SHARE * timer->timed_seconds)
        outcome->doubts |= 1U << GFLOPS_DOUBT_BUSY;
}

static void record_status(const contest *all, entrant *e)
{
    gflops_cause why = {""};
    gflops_status status = GFLOPS_STATUS_UNCHECKED;
    if (!gflops_case_ok(&e->c)) {
        status = e->c.status;
        why = e->c.message;
    } else if (all->point->family->check || (all->answer.count > 0 && !e->was_right)) {
        status = GFLOPS_STATUS_PASSED;
    } else if (e->was_right) {
        gflops_cause_set(&why, "the output held the reference's answer before the run");
    } else if (all->reference.status == GFLOPS_STATUS_SKIPPED) {
        gflops_cause_set(&why, "the reference was skipped: %.250s", all->reference.message.text);
    }
    gflops_outcome_set_status(e->outcome, status, why.text);
}

GUEST static void record(const contest *all, entrant *e)
{
    GFLOPS_GUEST_SCOPE();
    if (wants_turn(all, e))
        return;
    if (gflops_case_ok(&e->c) && !all->runner->request->check_only)
        record_times(e);
    record_status(all, e);
    e->finished = true;
}

static void repeat(contest *all)
{
    entrant *end = all->entrants + all->count;
    for (entrant *e = all->entrants; e < end && !is_interrupted(all); e++)
        if (gflops_benchmark_is_timed(&e->outcome->benchmark))
            begin(all, e);
    take_turns(all);
    for (entrant *e = all->entrants; e < end; e++) {
        if (!e->set_up)
            continue;
        gflops_case_tear_down(&e->c);
        record(all, e);
        gflops_timer_free(&e->timer);
        e->set_up = false;
    }
}

/* Without the variants, which the other program need not share. */
static gflops_key key_of(const gflops_sweep_point *point)
{
    gflops_key key = gflops_key_of(point->cold, 0, point->family->name, NULL);
    for (size_t i = 0; i < point->family->axis_count; i++)
        key = gflops_key_of(key.low, key.high, point->values[i].text, NULL);
    return key;
}

GUEST static contest *open_contest(gflops_runner *runner, const gflops_sweep_point *point,
                                   gflops_case_outcome *outcomes)
{
    GFLOPS_GUEST_SCOPE();
    size_t count = (size_t)__builtin_popcountll(point->variants);
    contest *all = calloc(1, sizeof *all + count * sizeof *all->entrants);
    if (!all)
        return NULL;
    all->runner = runner;
    all->point = point;
    all->turns = gflops_turns_begin(key_of(point));

    int status = 0;
    for (size_t variant = 0; variant < point->family->variant_count; variant++) {
        if (!gflops_point_has(point, variant))
            continue;
        gflops_case_outcome *outcome = &outcomes[all->count];
        all->entrants[all->count++].outcome = outcome;
        status |= gflops_outcome_init(outcome, point, variant, runner->request);
    }
    if (status == 0)
        return all;
    for (size_t i = 0; i < count; i++)
        gflops_outcome_free(&outcomes[i]);
    free(all);
    return NULL;
}

static int close_contest(contest *all, gflops_case_outcome *outcomes)
{
    GFLOPS_GUEST_SCOPE();
    int kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        if (all->entrants[i].finished)
            memmove(&outcomes[kept++], &outcomes[i], sizeof *outcomes);
        else
            gflops_outcome_free(&outcomes[i]);
    }
    gflops_answer_free(&all->answer);
    free(all);
    return kept;
}

int gflops_runner_run(gflops_runner *runner, const gflops_sweep_point *point,
                      gflops_case_outcome *outcomes)
{
    contest *all = open_contest(runner, point, outcomes);
    if (!all)
        return -ENOMEM;
    find_answer(all);
    for (size_t i = 0; i < runner->request->repetitions; i++)
        repeat(all);
    return close_contest(all, outcomes);
}
