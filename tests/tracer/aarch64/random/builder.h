/* What the parts of the generator share: registers, addresses, and appending instructions. */
#ifndef GFLOPS_TESTS_TRACER_AARCH64_RANDOM_BUILDER_H
#define GFLOPS_TESTS_TRACER_AARCH64_RANDOM_BUILDER_H

#include "tests/tracer/aarch64/random/forms.h"

typedef struct builder {
    program *program;
    uint64_t seed;
    uint32_t reserved; /* a bit for each register that must keep its value */
    unsigned depth;    /* of the statements being built */
    unsigned targets;  /* how many are stored */
    unsigned veneers;
    unsigned governing; /* the predicate that SVE instructions are using */
    unsigned element;   /* the size of their elements */
    bool stack_is_lost;
    size_t routines[3];
    unsigned routine_count;
    note next; /* the remedy of the instruction that comes next */
} builder;

/* These prefer the registers that a translator is likely to use itself. The first may give 31. */
unsigned any_register(builder *b);
unsigned free_register(builder *b);
bool is_free(const builder *b, unsigned number);
/* Reserves a free register; the caller puts `reserved` back. */
unsigned take_register(builder *b);

size_t here(const builder *b);
note *append(builder *b, uint32_t word);
/* The instruction is written with 0 in the fields at bits 0, 5 and 16, and these are put there. */
#define EMIT(b, text, d, n, m) append(b, A64(text) | (d) | (n) << 5 | (m) << 16)
/* Data among the instructions, with a branch over it. Returns its index. */
size_t append_literals(builder *b, const uint32_t *words, size_t count);

void plan_remedy(builder *b, remedy what, unsigned number);

/* These keep the flags. */
void set_value(builder *b, unsigned number, uint64_t value);
void set_address(builder *b, unsigned number, const void *address);
void add_constant(builder *b, unsigned number, int constant);
void push(builder *b, unsigned first, unsigned second);
void pop(builder *b, unsigned first, unsigned second);

/* Points the register at data, with 1 KiB of it on each side. Where the program has faults, the
 * next instruction may be one. */
void point_at_data(builder *b, unsigned number, bool is_written);

/* Appends a branch, literal load or ADR that `aim` completes. */
size_t append_forward(builder *b, uint32_t word);
void aim(builder *b, size_t from, const void *to);
void aim_here(builder *b, size_t from);
void append_back(builder *b, uint32_t word, size_t to);
/* Any conditional branch. */
uint32_t any_condition(builder *b);

/* Returns an instruction of the form, with its registers chosen. */
uint32_t fill_in(builder *b, const form *chosen);
void append_form(builder *b, const form *chosen);

/* A few instructions with no branch that is seen from outside. */
void build_floating(builder *b);
void build_plain(builder *b);
void build_some_plain(builder *b);

/* A loop without calls. */
void build_tight_loop(builder *b);
void build_exclusive(builder *b);
void build_program(builder *b, uintptr_t finish);

#endif
