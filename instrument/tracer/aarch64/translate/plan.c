#include "instrument/tracer/aarch64/translate/plan.h"

#include "instrument/tracer/aarch64/translate/borrow.h"
#include "instrument/tracer/base/program.h"
#include "instrument/tracer/block/items.h"
#include "instrument/tracer/core/inspection.h"

gflops_counting_plan gflops_fragment_plan;
static gflops_counting_plan *const plan = &gflops_fragment_plan;

typedef struct planner {
    const gflops_run *run;
    const gflops_loop_steps *loop;
    const gflops_mapping *source;
    gflops_register_set spare;
} planner;

static uint8_t take_holder(planner *p, const gflops_step *step)
{
    gflops_loop *loop = &plan->loop;
    if (step >= p->loop->end || !p->spare || loop->register_count == GFLOPS_LOOP_REGISTERS ||
        plan->increment_count >= GFLOPS_LOOP_INCREMENTS)
        return GFLOPS_IN_MEMORY;
    loop->registers[loop->register_count] = (uint8_t)gflops_take_register(&p->spare);
    return loop->register_count++;
}

static void add_increment(const planner *p, gflops_increment increment, uintptr_t start,
                          uintptr_t end)
{
    increment.start = (uint16_t)(start - p->run->steps->pc);
    increment.end = (uint16_t)(end - p->run->steps->pc);
    if (increment.holder != GFLOPS_IN_MEMORY)
        plan->pending |= (uint16_t)(1U << plan->increment_count);
    plan->increments[plan->increment_count++] = increment;
}

static bool shares_amount(const gflops_step *a, const gflops_step *b)
{
    if (a->repeats || b->repeats)
        return a == b;
    return gflops_step_has_amount(b) && a->arch.predicate == b->arch.predicate &&
           a->arch.element_size == b->arch.element_size;
}

/* Those of a block share one increment for as long as their predicate is not written. */
static size_t find_sharers(const gflops_step *first, const gflops_step *end,
                           const gflops_step **sharers)
{
    size_t count = 0;
    for (const gflops_step *step = first; step < end; step++) {
        if (shares_amount(first, step))
            sharers[count++] = step;
        if (step->arch.predicates_written & 1U << first->arch.predicate)
            break;
    }
    return count;
}

/* The invariant ones come first, since they are made by the block's own increment. */
static void plan_amounts(planner *p, const gflops_planned_block *block, bool *is_planned,
                         bool invariant)
{
    static const gflops_step *sharers[GFLOPS_MAX_STEPS];

    for (const gflops_step *step = block->first; step < block->end; step++) {
        if (!gflops_step_has_amount(step) || is_planned[step - block->first] ||
            (invariant &&
             (step->repeats || p->loop->predicates_written & 1U << step->arch.predicate ||
              plan->increment_count >= GFLOPS_LOOP_INCREMENTS)))
            continue;
        size_t count = find_sharers(step, block->end, sharers);
        for (size_t i = 0; i < count; i++)
            is_planned[sharers[i] - block->first] = true;
        gflops_increment increment = {
            .slot = gflops_amount_slot(sharers, count, p->source->module),
            .predicate = step->arch.predicate,
            .element_size = step->arch.element_size,
            .holder = invariant       ? block->holder
                      : step->repeats ? GFLOPS_IN_MEMORY
                                      : take_holder(p, step),
            .growth = invariant       ? GFLOPS_BY_INVARIANT
                      : step->repeats ? GFLOPS_BY_REGISTER
                                      : GFLOPS_BY_PREDICATE,
        };
        add_increment(p, increment, step->pc, gflops_step_end(sharers[count - 1]));
    }
}

static const gflops_step *place_for_test(const planner *p, const gflops_planned_block *block,
                                         const gflops_block_analysis *analysis)
{
    const gflops_step *last = block->end - 1;
    if (!gflops_block_may_be_watched(analysis, p->run->probed) ||
        last->arch.role == GFLOPS_ROLE_PREFIX || (p->loop->is_exclusive && last < p->loop->end) ||
        !gflops_block_is_worth_watching(analysis, true) ||
        !gflops_inspection_countdown(block->slot))
        return NULL;
    /* One whose value can shrink towards subnormal waits for its chain anyway. */
    bool waits_for_end = plan->loop.is_one_block && block->holder != GFLOPS_IN_MEMORY &&
                         !analysis->scales && last->form == GFLOPS_FORM_BRANCH;
    return waits_for_end || last->form == GFLOPS_FORM_PLAIN ? block->end : last;
}

/* A pair that the block does not name stays borrowed through it. Call paths need both. */
static uint8_t choose_scratch(const gflops_planned_block *block)
{
    gflops_register_set named = 0;
    for (const gflops_step *step = block->first; step < block->end; step++)
        named |= gflops_step_registers(step);
    return named & 3U << X16 && !(named & 3U << X14) && !gflops_follows_calls() ? X14 : X16;
}

static void plan_block(planner *p, gflops_planned_block *block)
{
    const gflops_block_analysis *analysis =
        gflops_block_analyze(block->first, block->end, p->source);
    uintptr_t end = gflops_step_end(block->end - 1);
    block->scratch = choose_scratch(block);
    block->slot = gflops_block_slot(analysis, 1);
    block->holder = block->slot ? take_holder(p, block->first) : GFLOPS_IN_MEMORY;
    if (block->slot)
        add_increment(
            p, (gflops_increment){block->slot, .growth = GFLOPS_BY_ONE, .holder = block->holder},
            block->first->pc, end);

    block->tested_at = place_for_test(p, block, analysis);
    if (block->tested_at && block->holder != GFLOPS_IN_MEMORY)
        plan->loop.watched |= (uint8_t)(1U << block->holder);

    static bool is_planned[GFLOPS_MAX_STEPS];
    memset(is_planned, false, (size_t)(block->end - block->first));
    if (block->holder != GFLOPS_IN_MEMORY)
        plan_amounts(p, block, is_planned, true);
    plan_amounts(p, block, is_planned, false);

    /* A chain's run ends where the block's branch is not taken. */
    if (analysis->run_at && block->end[-1].form == GFLOPS_FORM_BRANCH) {
        uint8_t holder = block->end < p->loop->end && block->end->form != GFLOPS_FORM_FOREIGN
                             ? take_holder(p, block->end)
                             : GFLOPS_IN_MEMORY;
        add_increment(p,
                      (gflops_increment){gflops_block_run_slot(analysis), .growth = GFLOPS_BY_ONE,
                                         .holder = holder},
                      end, end);
    }
    block->increments_end = plan->increment_count;
}

void gflops_plan_make(const gflops_run *run, const gflops_loop_steps *loop,
                      const gflops_mapping *source)
{
    planner p = {run, loop, source, GFLOPS_BORROWABLE & ~loop->named};
    const gflops_step *step = run->steps, *end = step + run->count;
    plan->block_count = plan->increment_count = plan->pending = 0;
    plan->loop = (gflops_loop){.is_one_block = !loop->is_exclusive &&
                                               step + gflops_block_length(step, end) == loop->end};
    plan->base = loop->named & 1U << GFLOPS_TASK_REGISTER ? gflops_take_register(&p.spare)
                                                          : GFLOPS_TASK_REGISTER;
    plan->counts_iterations =
        source->is_mutable && !loop->is_exclusive && take_holder(&p, step) != GFLOPS_IN_MEMORY;

    while (step < end) {
        gflops_planned_block *block = &plan->blocks[plan->block_count++];
        *block = (gflops_planned_block){step, .end = step + gflops_block_length(step, end)};
        plan_block(&p, block);
        step = block->end;
    }
}
