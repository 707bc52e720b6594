/* Takes registers from the host, and gives them back only when it needs them.
 *
 * x16 and x17 are scratch registers, and x14 and x15 too where two are not enough. x28 holds the
 * task. Around instructions that name x28, the task moves to a register that they do not name, so
 * no instruction of the host's has to be changed. */
#ifndef GFLOPS_TRACER_AARCH64_TRANSLATE_BORROW_H
#define GFLOPS_TRACER_AARCH64_TRANSLATE_BORROW_H

#include "instrument/tracer/aarch64/translate/emit.h"

/* Those that may hold the task or a count. A sample's stack is unwound by x29 and x30. */
#define GFLOPS_BORROWABLE UINT32_C(0x0ffc3fff)
#define GFLOPS_ALL_REGISTERS UINT32_MAX

static inline gflops_register_set gflops_step_registers(const gflops_step *step)
{
    return step->arch.reads | step->arch.writes;
}

/* Takes one out of a set that is not empty. */
static inline unsigned gflops_take_register(gflops_register_set *set)
{
    unsigned reg = 31 - (unsigned)__builtin_clz(*set);
    *set &= ~(1U << reg);
    return reg;
}

/* Frees x14 and x15, or x16 and x17, by the first of them. */
void gflops_borrow_pair(gflops_emitter *e, unsigned first);
/* Frees both pairs. */
void gflops_borrow_four(gflops_emitter *e);

/* Moves the task there, and gives x28 the host's value. */
void gflops_borrow_base(gflops_emitter *e, unsigned base);

/* Gives back any of these that are scratch registers, or that hold the task in the place of x28. */
void gflops_borrow_give_back(gflops_emitter *e, gflops_register_set registers);

/* Makes the step's registers the host's, and those of any that must follow it at once. */
void gflops_borrow_prepare(gflops_emitter *e, const gflops_step *step, const gflops_step *end);

/* Back to a state that held before, where only scratch registers and the base differ. */
void gflops_borrow_as_in(gflops_emitter *e, const gflops_point *state);

#endif
