/* The host's instructions, as far as the translator must understand them. These lend the CPU to
 * Zydis, and their caller reclaims it: see cpu.h. */
#ifndef GFLOPS_TRACER_X86_64_DECODE_DECODE_H
#define GFLOPS_TRACER_X86_64_DECODE_DECODE_H

#include "instrument/tracer/analysis/flow.h"
#include "instrument/tracer/linux/maps.h"
#include "instrument/tracer/x86_64/classify/classify.h"
#include "instrument/tracer/x86_64/classify/masked.h"

typedef enum gflops_form {
    GFLOPS_FORM_PLAIN,
    GFLOPS_FORM_BRANCH,       /* on flags */
    GFLOPS_FORM_SHORT_BRANCH, /* loop and jrcxz, which have no long form */
    GFLOPS_FORM_CALL,
    GFLOPS_FORM_INDIRECT_CALL,
    /* A fragment ends with any of these. */
    GFLOPS_FORM_JUMP,
    GFLOPS_FORM_INDIRECT_JUMP,
    GFLOPS_FORM_RETURN,
    GFLOPS_FORM_TRANSACTION,
    GFLOPS_FORM_SYSCALL,
    GFLOPS_FORM_FOREIGN, /* can only run natively */
} gflops_form;

/* How the cache simulator learns of an instruction's accesses. */
typedef enum gflops_reach {
    GFLOPS_REACH_NEAR, /* none; or in the frame, or at a fixed address, and taken to be in L1 */
    GFLOPS_REACH_PROBED,
    GFLOPS_REACH_PAST_CACHES, /* a non-temporal store */
    GFLOPS_REACH_UNSEEN,
} gflops_reach;

/* One instruction. */
typedef struct gflops_step {
    uintptr_t pc;
    uintptr_t target; /* of a direct branch, or of an operand relative to rip; what ret pops */
    const uint8_t *bytes;
    uint8_t length;
    uint8_t form;
    uint8_t condition;
    uint8_t modrm_at;
    uint8_t immediate_size;
    uint8_t rex;   /* its X and B bits, from whichever prefix has them */
    bool relative; /* has an operand relative to rip */
    bool short_address, uses_fs;
    /* Overwrites every flag that inc does, reads none, and touches no memory. */
    bool frees_flags;
    bool keeps_carry;
    bool only_compares; /* writes nothing but flags, so it may be run twice */
    bool ignores_flags; /* and cannot fault */
    bool loads_sp;      /* as longjmp does */
    bool ends_code;     /* as ud2 does */
    bool computes;
    gflops_effect effect;

    /* See soft_float.h. */
    bool suggests_routine;
    bool is_soft_float; /* each execution stands for one of this kind */
    gflops_kind routine;

    /* These take its operands, so they are known only in code that may change or if bytes count. */
    bool memory_known;
    bool stores;
    bool repeats;     /* moves its bytes rcx times */
    gflops_mask mask; /* or once for each element that this picks */
    bool searches;    /* or until it finds something, as after repe and repne */
    uint16_t memory_bytes;
    uint8_t reach;
    bool bytes_are_estimated; /* they are counted only in bursts */
    uint16_t probe;           /* the first of its own in probe.c, or 0 */
} gflops_step;

typedef struct gflops_run {
    gflops_step steps[GFLOPS_MAX_STEPS];
    size_t count;
    bool probed; /* set before decoding: it is for a burst, and needs room for probes */
    /* A copy, so that what is translated is what was decoded. */
    uint8_t source[GFLOPS_MIN_PAGE + 32];
} gflops_run;

/* The instructions of one fragment: at least one. */
void gflops_x86_decode(gflops_run *run, uintptr_t pc, const gflops_mapping *source);

/* Room for an instruction, and for reading a word at any of its bytes. */
#define GFLOPS_STEP_COPY_BYTES 20

/* One instruction, whose bytes go to the copy. */
void gflops_x86_decode_step(gflops_step *step, uintptr_t pc, uint8_t *copy,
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

/* Of 16 bytes each, which hold any instruction. */
static inline bool gflops_x86_same_bytes(const uint8_t *first, const uint8_t *second)
{
    uint64_t a[2], b[2];
    __builtin_memcpy(a, first, sizeof a);
    __builtin_memcpy(b, second, sizeof b);
    return a[0] == b[0] && a[1] == b[1];
}

static inline bool gflops_step_bytes_vary(const gflops_step *step)
{
    return step->repeats || step->searches || step->mask.kind != GFLOPS_MASK_NONE;
}

static inline bool gflops_step_calls(const gflops_step *step)
{
    return step->form == GFLOPS_FORM_CALL || step->form == GFLOPS_FORM_INDIRECT_CALL;
}

static inline uintptr_t gflops_step_end(const gflops_step *step)
{
    return step->pc + step->length;
}

typedef struct gflops_detail {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} gflops_detail;

/* With its operands, which takes twice as long. */
void gflops_x86_detail(const gflops_step *step, gflops_detail *detail);

/* False for an address that is only computed or prefetched. */
bool gflops_x86_touches_memory(const gflops_detail *detail, const ZydisDecodedOperand *operand);

typedef struct gflops_bytes_moved {
    unsigned read, written;
} gflops_bytes_moved;

gflops_bytes_moved gflops_x86_bytes_moved(const gflops_detail *detail);

/* The number of the general register that holds this one, or -1. */
int gflops_x86_general(ZydisRegister reg);

/* A bit for each general register that it reads or writes, and for each that it writes. */
unsigned gflops_x86_registers_used(const gflops_detail *detail);
unsigned gflops_x86_registers_written(const gflops_detail *detail);

#endif
