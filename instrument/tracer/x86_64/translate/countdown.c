#include "instrument/tracer/x86_64/translate/countdown.h"

#include "instrument/tracer/block/items.h"
#include "instrument/tracer/core/backend.h"

/* A longer loop would make many slots of its parts where it is left halfway. */
#define MAX_COMPARING_STEPS 128
/* A run of fewer iterations is looked at only as it ends. */
#define FEW_ITERATIONS 256

#define SUBTRACT_FROM_MEMORY 0x29
#define COMPARE_WITH_MEMORY 0x3b
#define IF_EQUAL 4
#define IF_NEGATIVE 8

static bool is_watchable(const gflops_emitter *e, const gflops_block_analysis *analysis,
                         uint32_t slot)
{
    return gflops_block_may_be_watched(analysis, e->probed) && gflops_inspection_countdown(slot);
}

/* The last step after all the flop that frees the flags, or else that compares, or else the block's
 * last. */
static const gflops_step *best_place(const gflops_block_analysis *analysis)
{
    for (const gflops_step *step = analysis->end - 1; step > analysis->last_flop; step--)
        if (step->arch.frees_flags)
            return step;
    for (const gflops_step *step = analysis->end - 1; step > analysis->last_flop; step--)
        if (step->arch.only_compares)
            return step;
    return analysis->end - 1 > analysis->last_flop ? analysis->end - 1 : NULL;
}

const gflops_step *gflops_countdown_place(const gflops_emitter *e,
                                          const gflops_block_analysis *analysis, uint32_t slot)
{
    const gflops_step *place =
        gflops_block_may_be_watched(analysis, e->probed) ? best_place(analysis) : NULL;
    if (!place)
        return NULL;
    bool is_cheap = place->arch.frees_flags || place->form == GFLOPS_FORM_RETURN;
    bool is_wanted = gflops_block_is_worth_watching(analysis, is_cheap);
    return is_wanted && gflops_inspection_countdown(slot) ? place : NULL;
}

static void exit_if(gflops_emitter *e, int condition, uint32_t slot, uint16_t block)
{
    gflops_emit_exit(e, condition, GFLOPS_EXIT_COUNTDOWN, gflops_inspection_target(slot, block));
}

/* With what is left of the countdown in rcx. Its top byte tells the sign without the flags. */
static void store_and_exit_if_expired(gflops_emitter *e, uint32_t slot, uint16_t block)
{
    gflops_emit_store(e, gflops_task_countdown_offset(slot), GFLOPS_RCX);
    GFLOPS_EMIT(e, 0x48, 0x0f, 0xc9); /* bswap rcx */
    GFLOPS_EMIT(e, 0x0f, 0xb6, 0xc9); /* movzx ecx, cl */
    gflops_emit_exit_unless_rcx_is_zero(e, GFLOPS_EXIT_COUNTDOWN,
                                        gflops_inspection_target(slot, block));
}

void gflops_countdown_decrement(gflops_emitter *e, bool flags_are_dead)
{
    uint32_t slot = e->state.slot;
    if (flags_are_dead) {
        gflops_emit_on_task(e, true, 0xff, 1, gflops_task_countdown_offset(slot)); /* dec */
        exit_if(e, IF_NEGATIVE, slot, e->state.block);
        return;
    }
    gflops_emit_spill(e, GFLOPS_RCX);
    gflops_emit_load(e, GFLOPS_RCX, gflops_task_countdown_offset(slot));
    GFLOPS_EMIT(e, 0x48, 0x8d, 0x49, 0xff); /* lea rcx, [rcx - 1] */
    store_and_exit_if_expired(e, slot, e->state.block);
    gflops_emit_unspill(e, GFLOPS_RCX);
}

void gflops_countdown_decrement_distance(gflops_emitter *e, const gflops_block_analysis *analysis,
                                         uint32_t slot, bool flags_are_dead)
{
    if (!is_watchable(e, analysis, slot))
        return;
    if (flags_are_dead) {
        gflops_emit_on_task(e, true, SUBTRACT_FROM_MEMORY, GFLOPS_RAX,
                            gflops_task_countdown_offset(slot));
        exit_if(e, IF_NEGATIVE, slot, 0);
        return;
    }
    gflops_emit_load(e, GFLOPS_RCX, gflops_task_countdown_offset(slot));
    GFLOPS_EMIT(e, 0x48, 0xf7, 0xd2); /* not rdx */
    gflops_emit_sum(e, true, GFLOPS_RCX, GFLOPS_RCX, GFLOPS_RDX, 1);
    store_and_exit_if_expired(e, slot, 0);
}

const gflops_step *gflops_countdown_place_in_loop(const gflops_emitter *e,
                                                  const gflops_block_analysis *analysis,
                                                  uint32_t slot)
{
    if (!analysis->scales || !is_watchable(e, analysis, slot) ||
        analysis->end - analysis->first > MAX_COMPARING_STEPS)
        return NULL;
    const gflops_step *place = best_place(analysis);
    return place && place->arch.frees_flags && !place->arch.keeps_carry ? place : NULL;
}

void gflops_countdown_measure(gflops_emitter *e, const gflops_loop *loop, uint32_t slot)
{
    gflops_register scratch = loop->reg == GFLOPS_RAX ? GFLOPS_RCX : GFLOPS_RAX;
    gflops_emit_spill(e, scratch);
    gflops_emit_load(e, scratch, gflops_task_countdown_offset(slot));
    if (loop->step < 0)
        GFLOPS_EMIT(e, 0x48, 0xf7, (uint8_t)(0xd0 | scratch)); /* not */
    else
        gflops_emit_nops(e, 3);
    gflops_emit_sum(e, true, scratch, loop->reg, scratch,
                    FEW_ITERATIONS * loop->step + (loop->step < 0));
    gflops_emit_store(e, GFLOPS_IN_CPU(loop_stop), scratch);
    gflops_emit_unspill(e, scratch);
}

void gflops_countdown_compare(gflops_emitter *e, const gflops_loop *loop)
{
    gflops_emit_on_task(e, loop->bits == 64, COMPARE_WITH_MEMORY, loop->reg,
                        GFLOPS_IN_CPU(loop_stop));
    exit_if(e, IF_EQUAL, e->state.slot, 0);
}
