/* The host's instructions, in terms that hold for any CPU family. A back end decodes them, and this
 * folder works out what a block of them counts and which of its accesses need probes. */
#ifndef GFLOPS_TRACER_BLOCK_STEP_H
#define GFLOPS_TRACER_BLOCK_STEP_H

#include "instrument/tracer/analysis/flow.h"
#include "instrument/tracer/block/address.h"
#include "instrument/tracer/block/effect.h"
#include "instrument/tracer/block/form.h"
#include "instrument/tracer/linux/maps.h"

/* One instruction. */
typedef struct gflops_step {
    uintptr_t pc;
    uintptr_t target; /* of a direct branch, or of an operand relative to the pc; what ret pops */
    const uint8_t *bytes;
    uint8_t length;
    uint8_t form;
    bool loads_sp;  /* as longjmp does */
    bool ends_code; /* always traps */
    bool computes;
    gflops_effect effect;

    /* Floating point in software. */
    bool is_soft_float; /* each execution stands for one of this kind */
    gflops_kind routine;

    /* These are known only if bytes count. */
    bool bytes_vary; /* it moves them once for each active lane of a mask, or each repetition */
    bool repeats;    /* as often as a register says */
    uint16_t memory_bytes;
    uint8_t reach;

    /* The translator's. */
    bool is_target;           /* of a branch that stays in the fragment */
    bool bytes_are_estimated; /* they are counted only in bursts */
    uint16_t probe;           /* the first of its own in probes.h, or 0 */

    gflops_encoding arch;
} gflops_step;

/* The instructions of one fragment. */
typedef struct gflops_run {
    gflops_step steps[GFLOPS_MAX_STEPS];
    size_t count;
    bool probed; /* set before decoding: it is for a burst, and needs room for probes */
    /* A copy, so that what is translated is what was decoded. */
    uint8_t source[GFLOPS_MIN_PAGE + 32];
} gflops_run;

/* Room for an instruction, and for reading a word at any of its bytes. */
#define GFLOPS_STEP_COPY_BYTES 20

/* From the back end: one instruction, whose bytes go to the copy. */
void gflops_backend_decode_step(gflops_step *step, uintptr_t pc, uint8_t *copy,
                                const gflops_mapping *source);

/* For each execution; where that varies, for each lane or product. */
static inline unsigned gflops_step_flop(const gflops_step *step)
{
    unsigned flop = 0;
    for (size_t i = 0; step->computes && i < step->effect.term_count; i++)
        flop += step->effect.terms[i].count * gflops_kind_flop(step->effect.terms[i].kind);
    return flop;
}

/* Whether it has flop or integer operations. */
static inline bool gflops_step_has_arithmetic(const gflops_step *step)
{
    return step->computes && gflops_kind_arithmetic(step->effect.terms->kind) > 0;
}

static inline bool gflops_step_counts(const gflops_step *step)
{
    return step->computes || step->is_soft_float || step->memory_bytes > 0;
}

/* Whether what it counts is known only as it runs. */
static inline bool gflops_step_has_amount(const gflops_step *step)
{
    return step->bytes_vary || (step->computes && step->effect.scaling != GFLOPS_SCALING_FIXED);
}

static inline bool gflops_step_calls(const gflops_step *step)
{
    return step->form == GFLOPS_FORM_CALL || step->form == GFLOPS_FORM_INDIRECT_CALL;
}

static inline uintptr_t gflops_step_end(const gflops_step *step)
{
    return step->pc + step->length;
}

/* A block goes through the next branch, or up to the next target. */
static inline size_t gflops_block_length(const gflops_step *first, const gflops_step *limit)
{
    const gflops_step *end = first + 1;
    while (end < limit && end[-1].form == GFLOPS_FORM_PLAIN && !end->is_target)
        end++;
    return (size_t)(end - first);
}

#endif
