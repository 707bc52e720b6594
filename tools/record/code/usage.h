/* What an instruction reads and writes, and roughly how long it takes, in terms that hold for any
 * CPU family. For the reader's process. */
#ifndef GFLOPS_TOOLS_RECORD_CODE_USAGE_H
#define GFLOPS_TOOLS_RECORD_CODE_USAGE_H

#include "tools/record/code/decode.h"

/* Registers are numbered below 64. The upper half are the vector registers. */
#define GFLOPS_FIRST_VECTOR_REGISTER 32
#define GFLOPS_USAGE_REGISTERS 64

/* The first so many are the general registers. */
extern const unsigned gflops_integer_registers;

/* An integer's source, if it is no register. */
enum {
    GFLOPS_FROM_NOTHING = -1,
    GFLOPS_FROM_CONSTANT = -2,
    GFLOPS_FROM_MEMORY = -3,
    GFLOPS_FROM_ADDRESS = -4,
};

/* What compilers make addresses with. */
typedef enum gflops_integer_step {
    GFLOPS_INTEGER_OTHER,
    GFLOPS_INTEGER_COPY, /* of the right one */
    GFLOPS_INTEGER_ADD,
    GFLOPS_INTEGER_SUBTRACT,
    GFLOPS_INTEGER_MULTIPLY,
    GFLOPS_INTEGER_MULTIPLY_ADD, /* left * right * constant + the address */
} gflops_integer_step;

/* What an instruction does with its addends. */
typedef enum gflops_reducer {
    GFLOPS_REDUCER_NONE, /* it copies them */
    GFLOPS_REDUCER_SUM,
    GFLOPS_REDUCER_MINIMUM,
    GFLOPS_REDUCER_MAXIMUM,
    GFLOPS_REDUCER_COUNT,
} gflops_reducer;

typedef struct gflops_usage {
    uint64_t reads, writes; /* a bit for each register, but for those that only make the address */
    uint64_t addends;       /* of those read, the ones that a sum or a copy merely passes on */
    gflops_reducer reducer;
    uint8_t latency;      /* in cycles on a quick core, without that of a load */
    uint8_t addend_delay; /* an addend may come so many cycles after the other operands */
    bool loads, stores;
    bool is_vector; /* it names such a register */
    bool needs_vector_unit, divides_integers;
    bool negates;              /* or may, as x86's xor does */
    bool takes_root, divides;  /* in floating point, by the right one */
    uint8_t ordered_additions; /* as in executed.h */
    uint8_t gathered;          /* elements, also of a scatter */

    int8_t base, index;
    uint16_t size;
    uint64_t scale, displacement;
    /* After the access, the base grows by the increment, and by the register if there is one. */
    bool writes_back;
    int8_t increment_register;
    int16_t increment;
    bool is_pair; /* the upper half of the access is another register's */
    int8_t second;

    gflops_integer_step step;
    int8_t left, right;
    int64_t constant;
} gflops_usage;

/* Fills in a usage that is all zeros, but for a base and an index of nothing. It stays so where
 * the code cannot be decoded. */
void gflops_usage_describe(gflops_usage *usage, const uint8_t *code, const gflops_move *move);

typedef struct gflops_move_text {
    char text[128];
} gflops_move_text;

/* As a disassembler shows them; left alone where they cannot be decoded. There is at least one, and
 * they are in the order of their addresses. */
void gflops_decode_texts(const gflops_binary *binary, const gflops_move *moves, size_t count,
                         gflops_move_text *texts);

#endif
