/* Writes a fragment, and beside it the points that tell recover.c how to undo each instruction.
 *
 * What seldom runs is written after the rest, as a cold path. Constants follow that. */
#ifndef GFLOPS_TRACER_AARCH64_TRANSLATE_EMIT_H
#define GFLOPS_TRACER_AARCH64_TRANSLATE_EMIT_H

#include "instrument/tracer/aarch64/translate/a64.h"
#include "instrument/tracer/block/step.h"
#include "instrument/tracer/core/code.h"

/* As far as tbz reaches. */
#define GFLOPS_MAX_WORDS 8000

#define GFLOPS_IN_TASK(member) ((uint32_t)offsetof(gflops_task, member))

struct gflops_emitter;

typedef struct gflops_cold_path {
    void (*emit)(struct gflops_emitter *e, const struct gflops_cold_path *path);
    uintptr_t argument;
    gflops_exit exit;
    gflops_point state;    /* as it begins */
    uint32_t *branch;      /* to it */
    const uint32_t *again; /* where the code goes on after an exit */
} gflops_cold_path;

typedef struct gflops_literal {
    uint64_t value;
    uint32_t *load;
} gflops_literal;

typedef struct gflops_emitter {
    gflops_zone *zone;
    gflops_link *older_links;
    uintptr_t origin; /* the fragment's pc */
    uint32_t module;  /* of the source */
    bool probed;      /* as the fragment is */
    bool is_full; /* something did not fit, so the fragment must be made anew from fewer steps */
    uint32_t *start, *at;
    gflops_point state; /* what holds before the next instruction */
    gflops_loop loop;

    size_t point_count, cold_path_count, literal_count;
    gflops_point points[GFLOPS_MAX_WORDS];
    gflops_cold_path cold_paths[GFLOPS_MAX_WORDS];
    gflops_literal literals[GFLOPS_MAX_WORDS];
} gflops_emitter;

/* Leaves room for a word before the start, as core/targets.h needs it. */
void gflops_emit_begin(gflops_emitter *e, gflops_zone *zone, uintptr_t pc, bool probed);
/* Writes the cold paths and the constants. */
void gflops_emit_end(gflops_emitter *e);
/* Room for data after those, aligned for any; NULL if there is none. */
void *gflops_emit_data(gflops_emitter *e, size_t size);

void gflops_emit(gflops_emitter *e, uint32_t word);
/* The one instruction that has the effect of the host's at the present pc, which moves on. */
void gflops_emit_step(gflops_emitter *e, uint32_t word);

static inline void gflops_emit_fix(gflops_emitter *e, unsigned set, unsigned clear)
{
    e->state.fixes = (uint16_t)((e->state.fixes & ~clear) | set);
}

static inline void gflops_emit_set_pc(gflops_emitter *e, uintptr_t pc)
{
    e->state.pc = (int32_t)(pc - e->origin);
}

/* The state after a branch to this address. */
static inline gflops_point gflops_emit_taken(const gflops_emitter *e, uintptr_t target)
{
    gflops_point state = e->state;
    state.pc = (int32_t)(target - e->origin);
    state.made = 0;
    return state;
}

/* Points a branch, or a load of a literal, that has been written. */
void gflops_emit_aim(uint32_t *branch, const void *target);
void gflops_emit_branch(gflops_emitter *e, uint32_t branch, const void *target);

/* The next instruction is to be a branch to this path. */
void gflops_emit_cold_path(gflops_emitter *e, gflops_cold_path path);

/* The instruction that loads the value, which must be the next. */
uint32_t gflops_emit_literal(gflops_emitter *e, unsigned to, uint64_t value);
/* The same without an access to memory, in up to four instructions. */
void gflops_emit_constant(gflops_emitter *e, unsigned to, uint64_t value);

/* to = base + constant. The registers must differ if the constant has more than 24 bits. */
void gflops_emit_sum(gflops_emitter *e, unsigned to, unsigned base, int64_t constant);

/* Where an instruction finds a part of the task. */
typedef struct gflops_location {
    unsigned base;
    uint32_t offset;
} gflops_location;

/* Most of a task is beyond an instruction's offset. Then the scratch register becomes the base. */
gflops_location gflops_emit_locate(gflops_emitter *e, uint32_t operation, uint32_t offset,
                                   unsigned scratch);
void gflops_emit_on_task(gflops_emitter *e, uint32_t operation, unsigned reg, uint32_t offset,
                         unsigned scratch);
/* The same for an element of an array there, which the index register counts in 1 << shift bytes.
 */
gflops_location gflops_emit_locate_element(gflops_emitter *e, uint32_t offset, unsigned index,
                                           unsigned shift, unsigned scratch);

static inline void gflops_emit_access(gflops_emitter *e, uint32_t operation, unsigned reg,
                                      gflops_location location)
{
    gflops_emit(e, a64_access(operation, reg, location.base, location.offset));
}

/* For what lies in the task's gflops_cpu, and so needs no scratch register. */
#define GFLOPS_EMIT_ON_CPU(e, operation, reg, member) \
    gflops_emit(e, a64_access(operation, reg, (e)->state.base, GFLOPS_IN_TASK(cpu.member)))

#endif
