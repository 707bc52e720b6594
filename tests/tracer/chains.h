/* What test_chains.c needs of a CPU family. */
#ifndef GFLOPS_TESTS_TRACER_CHAINS_H
#define GFLOPS_TESTS_TRACER_CHAINS_H

#include <stddef.h>
#include <stdint.h>

/* A loop of one block, with a letter for each of its links, in the order of the code. */
typedef struct example {
    const char *name, *links;
    const uint8_t *code;
} example;

/* The last has no name. */
extern const example examples[];

/* The family defines LOOP_END, the start of a branch back. */
#define DEFINE_LOOP(name, links, body)                                                           \
    __asm__(".pushsection .text; .p2align 2; loop_" #name ": " body "; " LOOP_END " loop_" #name \
            "; .skip 32; .popsection");                                                          \
    extern const uint8_t loop_##name[];
#define LIST_LOOP(name, links, body) {#name, links, loop_##name},

/* Random loops work on a few registers, two fixed cells, and an array's last three elements. */
enum {
    REGISTERS = 5,
    FIXED = REGISTERS,
    NOW = FIXED + 2,
    PLACES = NOW + 3,
    NEVER = -1000000,
};

typedef enum operation {
    ADD,
    MUL,
    FMA,
    DIV,
    ROOT,
    XOR,
    MOVE,
    LOAD,
    STORE,
    OPERATIONS
} operation;

typedef struct instruction {
    operation operation;
    unsigned to, left, right; /* places */
} instruction;

/* In double precision. The loop ends by moving on to the array's next element. */
void encode_loop(uint8_t *code, const instruction *loop, size_t length);

#endif
