/* A random program: machine code that always ends, and whose every step depends on nothing but its
 * seed. The assembler encodes its instructions and the generator notes what each counts, so that
 * nothing here comes from the tracer's decoder. */
#ifndef GFLOPS_TESTS_TRACER_AARCH64_RANDOM_PROGRAM_H
#define GFLOPS_TESTS_TRACER_AARCH64_RANDOM_PROGRAM_H

#include "instrument/kind.h"
#include "tests/tracer/random/common.h"

enum {
    PAGE = 65536, /* the largest that a kernel has */
    CODE_WORDS = 32768,
    CODE_BYTES = 4 * CODE_WORDS,
    STACK_BYTES = 2 * PAGE, /* as much again lies above it, forbidden */
    DATA_BYTES = 8192,
    MAX_EXCLUSIVES = 256,
};

/* A program has two areas of data, one on each side of its code. These are offsets into one. */
enum {
    AREA_ATTEMPTS = 0, /* for each exclusive sequence, how often it had to run again */
    AREA_TARGETS = 8 * MAX_EXCLUSIVES,
    AREA_CONSTANTS = PAGE - DATA_BYTES,
    AREA_SCRATCH = PAGE - DATA_BYTES / 2,
    AREA_FORBIDDEN = PAGE,
    AREA_LAZY = 2 * PAGE, /* forbidden until its first fault in each run */
    AREA_BYTES = 3 * PAGE,
};

/* General registers go by their numbers. 31 is the stack pointer or zero. */
enum {
    LR = 30,
    SP = 31,
};

/* What the handler does when an instruction faults. */
typedef enum remedy {
    REMEDY_NONE,
    REMEDY_SKIP,    /* goes on after it, and changes the register */
    REMEDY_REPOINT, /* moves the register back from forbidden memory, and tries again */
} remedy;

typedef struct work {
    gflops_kind kind;
    uint16_t count;
} work;

typedef struct note {
    bool is_instruction;
    uint8_t remedy;
    uint8_t remedy_register;
    /* If not 0, the work is for each element of so many bytes that the governing predicate has on.
     */
    uint8_t element;
    work work;
    /* In an exclusive sequence: the registers that depend on how often it has failed. */
    uint32_t unsure;
    /* For a store-exclusive, which a step would always make fail: the same store as a plain one. */
    uint32_t stand_in;
    /* For a store into the code: the word that it changes, and the first of the two literals that
     * it may copy there. Those have the notes of the instructions that they are. */
    uint16_t site, sources;
} note;

typedef struct program {
    options options;
    uint64_t seed;
    uint32_t *code;
    /* A page as far from the code as B reaches. It holds only branches back into the code. */
    uint32_t *veneers;
    uint8_t *areas[2];
    uint8_t *stack; /* its lowest byte */
    bool guarded;   /* an indirect branch must land on a BTI */
    size_t length, entry;
    note notes[CODE_WORDS];
    /* From the load to the branch back, in words. */
    struct {
        uint16_t first, last;
    } exclusives[MAX_EXCLUSIVES];
    size_t exclusive_count;
} program;

/* Maps the memory, in which any number of programs can be generated in turn. */
program *program_create(options chosen);
void program_destroy(program *p);

/* The program begins by popping x0 and x1, and ends by pushing them and jumping to `finish`. With
 * the seed 0 it does nothing else. */
void program_generate(program *p, uint64_t seed, void (*finish)(void));

/* Between these two the code can be written and run, whatever the layout. */
void program_open(const program *p);
void program_close(const program *p);

/* NULL for an address outside the code. */
static inline const note *program_note(const program *p, uintptr_t address)
{
    uintptr_t index = (address - (uintptr_t)p->code) / 4;
    return index < p->length ? &p->notes[index] : NULL;
}

#endif
