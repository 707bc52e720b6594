/* A random program: machine code that always ends, and whose every step depends on nothing but its
 * seed. The generator notes what each instruction counts, so that no count here comes from the
 * classifier. */
#ifndef GFLOPS_TESTS_TRACER_X86_64_RANDOM_PROGRAM_H
#define GFLOPS_TESTS_TRACER_X86_64_RANDOM_PROGRAM_H

#include "instrument/kind.h"
#include "tests/tracer/random/common.h"

#include <stddef.h>

enum {
    PAGE = 4096,
    CODE_BYTES = 32 * PAGE,
    STACK_BYTES = 32 * PAGE, /* as much again lies above it, forbidden */
    RED_ZONE = 128,
};

/* A program has two areas of data, one on each side of its code. These are offsets into one. */
enum {
    AREA_CONSTANTS = 0,
    AREA_SCRATCH = PAGE / 2,
    AREA_TARGETS = PAGE,       /* of indirect branches */
    AREA_FORBIDDEN = 2 * PAGE, /* as large as all before it */
    AREA_LAZY = 4 * PAGE,      /* forbidden until its first fault in each run */
    AREA_BYTES = 5 * PAGE,
};

/* What the handler does when an instruction faults. */
typedef enum remedy {
    REMEDY_NONE,
    REMEDY_SKIP,    /* goes on after it, and changes the register */
    REMEDY_REPOINT, /* moves the register back from forbidden memory, and tries again */
} remedy;

typedef struct note {
    uint8_t length; /* 0 where no instruction begins */
    uint8_t remedy;
    uint8_t remedy_register;
    /* Those that this instruction or the next few overwrite, with no use, branch or possible fault
     * in between. Only an asynchronous signal's handler could see them. */
    uint16_t dead_flags;
    /* Such a handler may find a comparison's flags set already, but that of its fault may not. */
    bool compares;
    struct {
        gflops_kind kind;
        uint8_t count;
    } work[2];
} note;

typedef struct program {
    options options;
    uint64_t seed;
    uint8_t *code;
    uint8_t *areas[2];
    uint8_t *stack; /* its lowest byte */
    size_t length;
    size_t entry;
    note notes[CODE_BYTES];
} program;

/* Maps the memory, in which any number of programs can be generated in turn. */
program *program_create(options chosen);
void program_destroy(program *p);

/* The program ends with a jump to `finish`. */
void program_generate(program *p, uint64_t seed, void (*finish)(void));

/* NULL for an address outside the code. */
static inline const note *program_note(const program *p, uintptr_t address)
{
    uintptr_t offset = address - (uintptr_t)p->code;
    return offset < p->length ? &p->notes[offset] : NULL;
}

#endif
