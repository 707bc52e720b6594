#include "tests/tracer/x86_64/random/builder.h"

#include <string.h>

bool is_free(const builder *b, unsigned number)
{
    return number != RSP && !(b->reserved >> number & 1);
}

unsigned free_register(builder *b)
{
    unsigned number;
    do
        number = below(b, 16);
    while (!is_free(b, number));
    return number;
}

unsigned take_register(builder *b)
{
    unsigned number = free_register(b);
    b->reserved |= 1u << number;
    return number;
}

operand named(ZydisRegister name)
{
    return (operand){.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = name};
}

operand general(unsigned number, unsigned bytes)
{
    switch (bytes) {
    case 1: /* Zydis lists AH to BH after the first four */
        return named(ZYDIS_REGISTER_AL + number + (number < 4 ? 0 : 4));
    case 2:
        return named(ZYDIS_REGISTER_AX + number);
    case 4:
        return named(ZYDIS_REGISTER_EAX + number);
    default:
        return named(ZYDIS_REGISTER_RAX + number);
    }
}

operand immediate(int64_t value)
{
    return (operand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.s = value};
}

operand based(unsigned base, int64_t displacement, unsigned bytes)
{
    return (operand){
        .type = ZYDIS_OPERAND_TYPE_MEMORY,
        .mem = {.base = ZYDIS_REGISTER_RAX + base, .displacement = displacement, .size = bytes},
    };
}

operand indexed(unsigned base, unsigned index, unsigned scale, unsigned bytes)
{
    operand memory = based(base, 0, bytes);
    memory.mem.index = ZYDIS_REGISTER_RAX + index;
    memory.mem.scale = scale;
    return memory;
}

/* It holds the address itself until append() knows where the instruction ends. */
operand relative(const void *address, unsigned bytes)
{
    operand memory = based(0, (intptr_t)address, bytes);
    memory.mem.base = ZYDIS_REGISTER_RIP;
    return memory;
}

void plan_remedy(builder *b, remedy what, unsigned number)
{
    b->next = (note){.remedy = what, .remedy_register = number};
}

operand memory_at(builder *b, uint8_t *address, unsigned bytes)
{
    if (one_in(b, 2))
        return relative(address, bytes);

    bool faults = b->program->options.faults && one_in(b, 12);
    int displacement = one_in(b, 2) ? 0 : (int)below(b, 512) - 256;
    unsigned reserved = b->reserved;
    unsigned base = take_register(b);
    operand memory = based(base, displacement, bytes);
    if (one_in(b, 3)) {
        unsigned index = free_register(b), value = below(b, 16);
        memory = indexed(base, index, 1u << below(b, 4), bytes);
        displacement = (int)(value * memory.mem.scale);
        EMIT(b, MOV, general(index, 4), immediate(value));
    }
    b->reserved = reserved;

    uintptr_t start = (uintptr_t)address + (faults ? AREA_FORBIDDEN : 0) - displacement;
    if (one_in(b, 2))
        EMIT(b, LEA, general(base, 8), relative((void *)start, 8));
    else
        EMIT(b, MOV, general(base, 8), immediate((int64_t)start));
    if (faults)
        plan_remedy(b, REMEDY_REPOINT, base);
    return memory;
}

/* Aligned for any vector. */
static uint8_t *place_in(builder *b, size_t offset, size_t bytes)
{
    uint8_t *area = PICK(b, b->program->areas);
    return area + offset + 64 * below(b, bytes / 64);
}

operand readable_memory(builder *b, unsigned bytes)
{
    if (!b->program->options.faults || !one_in(b, 16))
        return memory_at(b, place_in(b, AREA_CONSTANTS, PAGE), bytes);
    if (one_in(b, 2))
        return relative(place_in(b, AREA_LAZY, PAGE), bytes);
    plan_remedy(b, REMEDY_SKIP, free_register(b));
    return relative(place_in(b, AREA_FORBIDDEN, PAGE), bytes);
}

operand writable_memory(builder *b, unsigned bytes)
{
    return memory_at(b, place_in(b, AREA_SCRATCH, PAGE - AREA_SCRATCH), bytes);
}

uint8_t *here(const builder *b)
{
    return b->program->code + b->program->length;
}

note *append_bytes(builder *b, const uint8_t *bytes, size_t length)
{
    program *p = b->program;
    assert_true(p->length + length <= CODE_BYTES);
    note *noted = &p->notes[p->length];
    *noted = b->next;
    noted->length = length;
    b->next = (note){0};
    memcpy(here(b), bytes, length);
    p->length += length;
    return noted;
}

note *append(builder *b, ZydisMnemonic mnemonic, const operand *operands, size_t count)
{
    ZydisEncoderRequest request = {
        .machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
        .mnemonic = mnemonic,
        .operand_count = count,
    };
    memcpy(request.operands, operands, count * sizeof *operands);

    /* The first pass finds the length, on which a relative displacement depends. */
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZyanUSize length = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < count; i++)
            if (operands[i].mem.base == ZYDIS_REGISTER_RIP)
                request.operands[i].mem.displacement =
                    operands[i].mem.displacement - (intptr_t)(here(b) + length);
        length = sizeof bytes;
        if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, bytes, &length)))
            fail_msg("%s cannot be encoded", ZydisMnemonicGetString(mnemonic));
    }
    return append_bytes(b, bytes, length);
}

branch append_branch(builder *b, unsigned condition, bool is_short)
{
    if (is_short)
        BYTES(b, condition == ALWAYS ? 0xeb : 0x70 | condition, 0);
    else if (condition == ALWAYS)
        BYTES(b, 0xe9, 0, 0, 0, 0);
    else
        BYTES(b, 0x0f, 0x80 | condition, 0, 0, 0, 0);
    return (branch){here(b), is_short};
}

void aim(branch from, const uint8_t *to)
{
    int32_t displacement = (int32_t)(to - from.end);
    size_t bytes = from.is_short ? 1 : 4;
    assert_true(!from.is_short || displacement == (int8_t)displacement);
    memcpy(from.end - bytes, &displacement, bytes);
}

void branch_back(builder *b, unsigned condition, const uint8_t *to)
{
    bool is_short = here(b) - to <= 126 && !one_in(b, 4);
    aim(append_branch(b, condition, is_short), to);
}

void build_plain(builder *b)
{
    const uint8_t *start = here(b);
    if (one_in(b, 2))
        build_integer(b);
    else
        build_floating(b);
    assert_true(here(b) - start <= PLAIN_BYTES);
}
