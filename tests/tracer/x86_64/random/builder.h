/* What the parts of the generator share: operands, and appending instructions. */
#ifndef GFLOPS_TESTS_TRACER_X86_64_RANDOM_BUILDER_H
#define GFLOPS_TESTS_TRACER_X86_64_RANDOM_BUILDER_H

#include "tests/support.h"
#include "tests/tracer/x86_64/random/program.h"

#include <Zydis/Zydis.h>

/* General registers go by their numbers in the encoding. */
enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
};

typedef struct builder {
    program *program;
    uint64_t seed;
    unsigned reserved; /* a bit for each register that must keep its value */
    unsigned depth;    /* of the statements being built */
    unsigned targets;  /* how many are stored */
    size_t routines[3];
    unsigned routine_count;
    note next; /* the remedy of the instruction that comes next */
} builder;

typedef ZydisEncoderOperand operand;

/* A register that may be changed: never the stack pointer. */
unsigned free_register(builder *b);
bool is_free(const builder *b, unsigned number);
/* Reserves a free register; the caller puts `reserved` back. */
unsigned take_register(builder *b);

operand named(ZydisRegister name);
operand general(unsigned number, unsigned bytes);
operand immediate(int64_t value);
operand based(unsigned base, int64_t displacement, unsigned bytes);
operand indexed(unsigned base, unsigned index, unsigned scale, unsigned bytes);
operand relative(const void *address, unsigned bytes);

/* An address in any of its forms, for which this may append instructions. They keep the flags.
 * Where the program has faults, the next instruction may be one. */
operand memory_at(builder *b, uint8_t *address, unsigned bytes);
operand readable_memory(builder *b, unsigned bytes);
operand writable_memory(builder *b, unsigned bytes);

void plan_remedy(builder *b, remedy what, unsigned number);

uint8_t *here(const builder *b);
note *append_bytes(builder *b, const uint8_t *bytes, size_t length);
note *append(builder *b, ZydisMnemonic mnemonic, const operand *operands, size_t count);
#define BYTES(b, ...) \
    append_bytes(b, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))
#define APPEND(b, mnemonic, ...) \
    append(b, mnemonic, (const operand[]){__VA_ARGS__}, LENGTH(((const operand[]){__VA_ARGS__})))
#define EMIT(b, name, ...) APPEND(b, ZYDIS_MNEMONIC_##name, __VA_ARGS__)

/* A few instructions with no branch, which take at most PLAIN_BYTES. */
enum {
    PLAIN_BYTES = 48
};
void build_integer(builder *b);
void build_floating(builder *b);
void build_comparison_with_memory(builder *b);
void build_plain(builder *b);

/* A branch whose displacement ends at `end`. */
typedef struct branch {
    uint8_t *end;
    bool is_short;
} branch;

/* The low bits of the opcodes of Jcc. */
enum {
    IF_BELOW = 2,
    IF_NOT_EQUAL = 5,
    IF_ABOVE = 7,
    IF_LESS = 12,
    IF_GREATER = 15,
    ALWAYS,
};

branch append_branch(builder *b, unsigned condition, bool is_short);
void aim(branch from, const uint8_t *to);
void branch_back(builder *b, unsigned condition, const uint8_t *to);

/* A loop of one block. */
void build_tight_loop(builder *b);
/* One in which a register of 32 bits goes all the way round. It takes the oracle long. */
void build_wrapping_loop(builder *b);
void build_program(builder *b, uintptr_t finish);

#endif
