#include "instrument/tracer/core/inspection.h"

#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/paths.h"

/* Lengths of countdowns, in instructions. The longest lasts about a millisecond. */
#define SHORTEST 2048
#define MATURE (1U << 16)
#define LONGEST (1U << 23)
#define MAX_SAMPLES 8

/* Checks are paid for from a credit of ticks, which grows by a share of the time that passes. The
 * prices are fixed, so that a thread which is preempted here loses no credit. */
#define TIME_SHARE 64
#define MAX_CREDIT (INT64_C(1) << 21)
#define PRICE_OF_VISIT 1000
#define PRICE_OF_INSTRUCTION 500
#define PRICE_OF_READ 3000

/* What each use leaves over, so that no long loop or frequent region starves a benchmark's span. */
#define LEFT_BY_REGIONS (MAX_CREDIT / 2)
#define LEFT_BY_LONG_COUNTDOWNS (MAX_CREDIT / 4)
#define LEFT_BY_SPANS (MAX_CREDIT / 8)

static int64_t credit;
static uint64_t credited_at;

/* Few slots have a countdown, and every task needs room for each. */
static struct {
    uint32_t last;
    gflops_extent extent;
    GFLOPS_SPARSE uint16_t of_slot[GFLOPS_MAX_SLOTS];
} * numbers;

uint32_t gflops_inspection_countdown(uint32_t slot)
{
    numbers = numbers ?: gflops_sparse_new(sizeof *numbers, GFLOPS_ARCH_MAX_PAGE);
    if (!slot || !numbers || !GFLOPS_GROW(numbers->of_slot, numbers->extent, slot + 1))
        return 0;
    if (!numbers->of_slot[slot] &&
        gflops_task_arrays_grow(GFLOPS_TASK_COUNTDOWNS, numbers->last + 2))
        numbers->of_slot[slot] = (uint16_t)++numbers->last;
    return numbers->of_slot[slot];
}

static int64_t credit_now(void)
{
    uint64_t now = gflops_arch_ticks(), earned = (now - credited_at) / TIME_SHARE;
    credited_at = now;
    credit = earned < (uint64_t)(MAX_CREDIT - credit) ? credit + (int64_t)earned : MAX_CREDIT;
    return credit;
}

static uint64_t random_bits(void)
{
    static uint64_t state;
    state = state * 6364136223846793005 + 1442695040888963407;
    return state >> 16;
}

/* Of one execution. Lanes under a mask are not looked at. */
typedef struct size {
    int64_t instructions, flop;
    uint16_t first_flop; /* its offset */
} size;

static size size_of(const gflops_slot *slot)
{
    size s = {.instructions = 1};
    for (uint32_t i = slot->item_count; i-- > 0;) {
        gflops_item item = gflops_slots->items[slot->first_item + i];
        if (item.kind == gflops_kind_of_metric(GFLOPS_METRIC_instructions))
            s.instructions = item.count;
        if (item.kind < GFLOPS_KIND_FIRST_IDLE && gflops_kind_flop(item.kind) > 0) {
            s.flop += (int64_t)item.count * gflops_kind_flop(item.kind);
            s.first_flop = item.offset;
        }
    }
    return s;
}

static gflops_countdown *countdown_of(gflops_task *task, uint32_t slot)
{
    gflops_countdown *countdown = &task->countdowns[numbers->of_slot[slot]];
    if (!countdown->is_listed && task->active_countdowns.count < GFLOPS_MAX_ACTIVE_COUNTDOWNS) {
        countdown->is_listed = true;
        task->active_countdowns.slots[task->active_countdowns.count++] = slot;
    }
    return countdown;
}

/* By chance a little longer, lest it keep time with a pattern in the data. */
static void restart(gflops_countdown *countdown, const gflops_slot *slot, size s)
{
    if (countdown->length < LONGEST) {
        credit -= credit > 0 ? PRICE_OF_VISIT : 0;
        countdown->length = countdown->length < MATURE ? 4 * countdown->length ?: SHORTEST
                                                       : countdown->length / 2 * 3;
    }
    int64_t executions = countdown->length / s.instructions;
    countdown->left = (executions + (int64_t)random_bits() % (executions / 8 + 1)) * slot->divisor;
}

static void add(gflops_task *task, const gflops_slot *block, size s, gflops_block_metric metric,
                int64_t flop)
{
    if (flop == 0)
        return;
    gflops_item item = {gflops_kind_of_metric(metric), .count = 1};
    gflops_slot slot = {block->address ? block->address + s.first_flop : 0, block->module,
                        block->caller, .divisor = 1, .item_count = 1};
    task->counters[gflops_slot_get(slot, &item)] += flop;
}

/* False if it cannot be afforded now. */
static bool run_check(gflops_task *task, gflops_subnormal_check *check, size s, int64_t executions,
                      int64_t reserve)
{
    int64_t samples = executions * s.instructions / MATURE + 1;
    check->samples = samples < MAX_SAMPLES ? (unsigned)samples : MAX_SAMPLES;
    check->chance = random_bits();
    gflops_candidates candidates = gflops_backend_subnormal_candidates();
    if (!candidates.operands && !candidates.results && !candidates.on_stack)
        return true;
    if (credit_now() <= reserve)
        return false;
    gflops_backend_check_subnormals(task, check);
    credit -= s.instructions * PRICE_OF_INSTRUCTION + (int64_t)check->reads * PRICE_OF_READ;
    return true;
}

void gflops_inspection_run(gflops_task *task, const gflops_link *link)
{
    uint32_t number = (uint32_t)link->target;
    const gflops_slot *slot = &gflops_slots->slots[number];
    size s = size_of(slot);
    gflops_countdown *expired = countdown_of(task, number);
    restart(expired, slot, s);

    const int64_t *counter = gflops_paths_counter(task, number);
    uint32_t on_path = (uint32_t)(counter - task->counters);
    if (gflops_slots_are_short() || link->owner->dropped || !gflops_inspection_countdown(on_path))
        return;
    gflops_countdown *countdown = countdown_of(task, on_path);
    /* The counters of a forked child begin at zero. */
    if (countdown->inspected > *counter)
        countdown->inspected = 0;
    int64_t executions = (*counter - countdown->inspected) / slot->divisor;

    uint16_t offset = (uint16_t)(link->target >> 32);
    gflops_subnormal_check check = {
        .start = link->owner->pc + offset,
        .limit = link->owner->pc + link->owner->source_size,
        .iterations = offset == 0 ? gflops_backend_iterations(task, link->owner) : 1,
    };
    int64_t reserve = expired->length >= LONGEST ? LEFT_BY_LONG_COUNTDOWNS : 0;
    if (executions * s.instructions < SHORTEST || !run_check(task, &check, s, executions, reserve))
        return;
    countdown->inspected = *counter;
    int64_t flop = executions * s.flop;
    add(task, &gflops_slots->slots[on_path], s, GFLOPS_METRIC_probed_flop, flop);
    add(task, &gflops_slots->slots[on_path], s, GFLOPS_METRIC_subnormal_flop,
        flop * check.hits / check.samples);
}

/* A thread that decrements a countdown just then may keep the longer one. */
void gflops_inspection_begin_anew(bool for_span)
{
    GFLOPS_EACH_TASK (task) {
        if (task->active_countdowns.count == 0 || gflops_task_state_of(task) == GFLOPS_TASK_ENDED ||
            credit_now() < (for_span ? LEFT_BY_SPANS : LEFT_BY_REGIONS))
            continue;
        for (const uint32_t *slot = task->active_countdowns.slots;
             slot < task->active_countdowns.slots + task->active_countdowns.count; slot++)
            task->countdowns[numbers->of_slot[*slot]] =
                (gflops_countdown){.inspected = task->counters[*slot]};
        task->active_countdowns.count = 0;
    }
}
