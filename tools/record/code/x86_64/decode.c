#include "tools/record/code/decode.h"
#include "tools/record/reader/reader.h"

#include <Zydis/Zydis.h>

static gflops_control_flow control_of(const ZydisDecodedInstruction *instruction,
                                      const gflops_move *move)
{
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_INT3:
        return GFLOPS_CONTROL_PADDING;
    case ZYDIS_MNEMONIC_CALL:
        return GFLOPS_CONTROL_CALL;
    case ZYDIS_MNEMONIC_JMP:
        if (move->target)
            return GFLOPS_CONTROL_JUMP;
        return move->pointer ? GFLOPS_CONTROL_END : GFLOPS_CONTROL_COMPUTED;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD2:
        return GFLOPS_CONTROL_END;
    default:
        return move->target ? GFLOPS_CONTROL_BRANCH : GFLOPS_CONTROL_ON;
    }
}

static bool is_glue(ZydisMnemonic mnemonic)
{
    static const ZydisMnemonic glue[] = {
        ZYDIS_MNEMONIC_MOV,    ZYDIS_MNEMONIC_MOVSXD,     ZYDIS_MNEMONIC_LEA,
        ZYDIS_MNEMONIC_XOR,    ZYDIS_MNEMONIC_NOP,        ZYDIS_MNEMONIC_MOVAPD,
        ZYDIS_MNEMONIC_MOVAPS, ZYDIS_MNEMONIC_MOVSD,      ZYDIS_MNEMONIC_MOVSS,
        ZYDIS_MNEMONIC_PXOR,   ZYDIS_MNEMONIC_VMOVAPD,    ZYDIS_MNEMONIC_VMOVAPS,
        ZYDIS_MNEMONIC_VMOVSD, ZYDIS_MNEMONIC_VMOVSS,     ZYDIS_MNEMONIC_VXORPD,
        ZYDIS_MNEMONIC_VXORPS, ZYDIS_MNEMONIC_VZEROUPPER,
    };
    for (size_t i = 0; i < sizeof glue / sizeof *glue; i++)
        if (glue[i] == mnemonic)
            return true;
    return false;
}

static bool reads_fixed_address(const ZydisDecodedInstruction *instruction)
{
    return instruction->attributes & ZYDIS_ATTRIB_HAS_MODRM && instruction->raw.modrm.mod == 0 &&
           instruction->raw.modrm.rm == 5;
}

static gflops_move decode(const ZydisDecoder *decoder, const uint8_t *code,
                          gflops_address_range rest)
{
    gflops_move move = {.address = rest.start, .length = 1, .control = GFLOPS_CONTROL_END};
    /* Zeros fill some gaps. They read as an instruction that no compiler writes, and an odd number
     * of them would swallow the start of the next function. */
    if (code[0] == 0 && rest.end - rest.start > 1 && code[1] == 0) {
        bool is_last_three = rest.end - rest.start > 3 && code[2] == 0 && code[3] != 0;
        move.length = is_last_three ? 3 : 2;
        move.control = GFLOPS_CONTROL_PADDING;
        return move;
    }

    ZydisDecodedInstruction instruction;
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(decoder, NULL, code, rest.end - rest.start,
                                                    &instruction)))
        return move;
    move.length = instruction.length;
    uint64_t next = move.address + move.length;
    if (instruction.raw.imm[0].is_relative)
        move.target = next + instruction.raw.imm[0].value.s;
    if (reads_fixed_address(&instruction))
        move.pointer = next + instruction.raw.disp.value;
    move.control = control_of(&instruction, &move);
    move.is_glue = is_glue(instruction.mnemonic);
    return move;
}

gflops_move *gflops_decode_moves(const gflops_binary *binary, gflops_address_range range,
                                 size_t *count)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);

    const uint8_t *code = gflops_binary_bytes(binary, range);
    gflops_move *moves = NULL;
    *count = 0;
    while (code && range.start < range.end) {
        gflops_move move = decode(&decoder, code, range);
        moves = gflops_reader_grow(moves, *count, sizeof *moves);
        moves[(*count)++] = move;
        code += move.length;
        range.start += move.length;
    }
    return moves;
}
