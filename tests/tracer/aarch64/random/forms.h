/* The instructions of random programs that do not branch, each with what docs/counting.md says that
 * it counts. Only those are listed that this CPU has. */
#ifndef GFLOPS_TESTS_TRACER_AARCH64_RANDOM_FORMS_H
#define GFLOPS_TESTS_TRACER_AARCH64_RANDOM_FORMS_H

#include "tests/tracer/aarch64/random/program.h"

/* The word that the assembler makes of an instruction. */
#define A64(text)                                                             \
    __extension__({                                                           \
        uint32_t word_;                                                       \
        __asm__(".pushsection .rodata\n.balign 4\n1: " text "\n.popsection\n" \
                "adrp %x0, 1b\nldr %w0, [%x0, :lo12:1b]"                      \
                : "=r"(word_));                                               \
        word_;                                                                \
    })

typedef enum feature {
    LSE,
    FP16,
    FHM,
    FCMA,
    DOT,
    BF16,
    I8MM,
    PAUTH,
    BTI,
    SVE,
    SVE2,
    SVE_BF16,
    SVE_I8MM,
    SVE_F32MM,
} feature;

bool has(feature which);
/* SVE's, or else 16. */
size_t vector_bytes(void);

/* The fields of a form. Any of the low 32 bits is random, as these vector registers are. */
#define V0 0x1fULL
#define V5 (V0 << 5)
#define V10 (V0 << 10)
#define V16 (V0 << 16)
#define P5 (0xfULL << 5)
#define P16 (0xfULL << 16)
/* General registers that are read or written, by the number of their lowest bit. Those written
 * differ from each other, and from a base that is written back. */
#define R0 (1ULL << 32)
#define R5 (1ULL << 33)
#define R10 (1ULL << 34)
#define R16 (1ULL << 35)
#define W0 (1ULL << 36)
#define W10 (1ULL << 37)
#define W16 (1ULL << 38)
/* A predicate that governs, and one that is the destination. */
#define PG (1ULL << 39)
#define PD (1ULL << 40)
#define PREFIXABLE (1ULL << 41)
/* An access has its base at bit 5. At bit 16 it may have an index, or a vector of them. */
#define STORES (1ULL << 42)
#define WRITES_BACK (1ULL << 43)
#define INDEXED (1ULL << 44)
#define GATHERS (1ULL << 45)

typedef struct form {
    uint32_t word;
    uint64_t fields;
    uint8_t element; /* as in a note */
    work work;
} form;

typedef enum form_group {
    FORMS_INTEGER,
    FORMS_MEMORY,
    FORMS_LITERAL,
    FORMS_FLOATING, /* no general register is written */
    FORMS_PREDICATE,
    FORMS_SCALABLE,
    FORMS_SCALABLE_MEMORY,
    FORM_GROUPS,
} form_group;

/* Any number will do. */
const form *nth_form(form_group group, unsigned number);
void note_work(note *noted, const form *chosen);

#define WORK(op, precision, width, count)                                                       \
    ((work){gflops_kind_of(GFLOPS_OP_##op, GFLOPS_PRECISION_##precision, GFLOPS_WIDTH_##width), \
            count})

static inline work moved(unsigned bytes)
{
    return (work){GFLOPS_KIND_BYTES, bytes};
}

/* For the lists. */
void add_form(form_group group, form added);
#define FORM(group, text, fields, element, work) \
    add_form(FORMS_##group, (form){A64(text), fields, element, work})
void list_arithmetic(void);

#endif
