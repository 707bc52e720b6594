#include "tests/tracer/x86_64/random/program.h"

#include "tests/support.h"
#include "tests/tracer/x86_64/random/builder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* From the start of the lower area to the code, and from the code to the upper area. */
static size_t distance(options chosen)
{
    return chosen.far ? ((size_t)1 << 31) - 2 * CODE_BYTES : CODE_BYTES;
}

program *program_create(options chosen)
{
    program *p = calloc(1, sizeof *p);
    if (!p)
        abort();
    p->options = chosen;
    p->areas[0] = reserve(2 * distance(chosen) + AREA_BYTES);
    p->code = p->areas[0] + distance(chosen);
    p->areas[1] = p->code + distance(chosen);
    p->stack = reserve(2 * STACK_BYTES);

    protect(p->stack, STACK_BYTES, PROT_READ | PROT_WRITE);
    for (size_t i = 0; i < LENGTH(p->areas); i++)
        protect(p->areas[i], AREA_FORBIDDEN, PROT_READ | PROT_WRITE);
    if (chosen.wild_stack)
        back_with_a_file(p->code, CODE_BYTES);
    if (chosen.writable_code)
        protect(p->code, CODE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC);
    return p;
}

void program_destroy(program *p)
{
    munmap(p->areas[0], 2 * distance(p->options) + AREA_BYTES);
    munmap(p->stack, 2 * STACK_BYTES);
    free(p);
}

static bool may_leave(const ZydisDecodedInstruction *instruction,
                      const ZydisDecodedOperand *operands)
{
    for (size_t i = 0; i < instruction->operand_count; i++)
        if (operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
            operands[i].mem.type != ZYDIS_MEMOP_TYPE_AGEN)
            return true;
    return instruction->raw.imm[0].is_relative || instruction->mnemonic == ZYDIS_MNEMONIC_JMP;
}

static void find_dead_flags(program *p)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (size_t at = p->length; at-- > 0;) {
        note *noted = &p->notes[at];
        if (noted->length == 0)
            continue;
        ZydisDecodedInstruction instruction;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        assert_true(ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, p->code + at, noted->length, &instruction, operands)));
        noted->compares = instruction.mnemonic == ZYDIS_MNEMONIC_CMP ||
                          instruction.mnemonic == ZYDIS_MNEMONIC_TEST ||
                          instruction.mnemonic == ZYDIS_MNEMONIC_COMISD ||
                          instruction.mnemonic == ZYDIS_MNEMONIC_UCOMISD;
        if (noted->remedy != REMEDY_NONE || may_leave(&instruction, operands))
            continue;
        const ZydisAccessedFlags *flags = instruction.cpu_flags;
        unsigned written = flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
        noted->dead_flags = (written | noted[noted->length].dead_flags) & ~flags->tested;
    }
}

void program_generate(program *p, uint64_t seed, void (*finish)(void))
{
    if (!p->options.writable_code)
        protect(p->code, CODE_BYTES, PROT_READ | PROT_WRITE);
    memset(p->notes, 0, p->length * sizeof *p->notes);
    for (size_t i = 0; i < LENGTH(p->areas); i++)
        memset(p->areas[i] + AREA_TARGETS, 0, PAGE);
    p->length = 0;
    p->seed = seed;

    builder b = {.program = p, .seed = seed * 0x9e3779b97f4a7c15};
    build_program(&b, (uintptr_t)finish);
    find_dead_flags(p);
    if (!p->options.writable_code)
        protect(p->code, CODE_BYTES, PROT_READ | PROT_EXEC);
}
