#include "tools/record/code/decode.h"

#include "tools/record/code/aarch64/instruction.h"
#include "tools/record/reader/reader.h"

#include <string.h>
#include <sys/prctl.h>

#define NOP 0xd503201f
#define IS_BREAKPOINT(word) (((word)&0xffe0001f) == 0xd4200000) /* as of __builtin_trap */
#define STUB_PAGE_REGISTER 16
#define STUB_TARGET_REGISTER 17

/* Of SVE, or 0. The program inherits it from this process. */
static unsigned vector_bytes(void)
{
    static int answer;
    answer = answer ?: prctl(PR_SVE_GET_VL);
    return answer > 0 ? answer & PR_SVE_VL_LEN_MASK : 0;
}

gflops_a64_instruction gflops_instruction_at(const uint8_t *code, uint64_t address, gflops_sum *sum)
{
    uint32_t word;
    memcpy(&word, code, sizeof word);
    gflops_a64_instruction instruction;
    gflops_a64_decode(&instruction, word, address, vector_bytes());
    instruction.encoding.word = word;
    bool accesses = instruction.access.pattern != GFLOPS_A64_NO_ACCESS;
    *sum = accesses ? (gflops_sum){0} : gflops_a64_sum(&instruction, vector_bytes());
    return instruction;
}

/* An instruction that the decoder does not know is far likelier a new one than none. */
static gflops_control_flow control_of(const gflops_a64_instruction *in, const gflops_move *move)
{
    if (in->encoding.word == NOP || in->encoding.word == 0)
        return GFLOPS_CONTROL_PADDING;
    switch (in->form) {
    case GFLOPS_FORM_BRANCH:
        return GFLOPS_CONTROL_BRANCH;
    case GFLOPS_FORM_CALL:
    case GFLOPS_FORM_INDIRECT_CALL:
        return GFLOPS_CONTROL_CALL;
    case GFLOPS_FORM_JUMP:
        return GFLOPS_CONTROL_JUMP;
    case GFLOPS_FORM_INDIRECT_JUMP:
        return move->pointer ? GFLOPS_CONTROL_END : GFLOPS_CONTROL_COMPUTED;
    case GFLOPS_FORM_RETURN:
        return GFLOPS_CONTROL_END;
    default:
        return in->ends_code || IS_BREAKPOINT(in->encoding.word) ? GFLOPS_CONTROL_END
                                                                 : GFLOPS_CONTROL_ON;
    }
}

/* A stub of the PLT is adrp x16; ldr x17, [x16, offset]; and a little later br x17. */
typedef struct stub_state {
    uint64_t page, pointer;
} stub_state;

static uint64_t follow_stub(stub_state *stub, const gflops_a64_instruction *in)
{
    stub_state before = *stub;
    *stub = (stub_state){.pointer = in->form == GFLOPS_FORM_PLAIN ? before.pointer : 0};
    if (in->encoding.role == GFLOPS_ROLE_ADDRESS && in->encoding.writes >> STUB_PAGE_REGISTER & 1)
        stub->page = in->target;
    if (before.page && in->access.address.base == STUB_PAGE_REGISTER &&
        in->encoding.writes >> STUB_TARGET_REGISTER & 1)
        stub->pointer = before.page + in->access.address.displacement;
    return in->form == GFLOPS_FORM_INDIRECT_JUMP ? before.pointer : 0;
}

static bool is_glue(const gflops_a64_instruction *in, const gflops_sum *sum)
{
    return in->access.pattern != GFLOPS_A64_NO_ACCESS || sum->kind == GFLOPS_SUM_COPY ||
           in->vectors.copied_bytes || (in->vectors.writes && !in->vectors.reads) ||
           in->encoding.word == NOP;
}

gflops_move *gflops_decode_moves(const gflops_binary *binary, gflops_address_range range,
                                 size_t *count)
{
    range.start += -range.start % sizeof(uint32_t);
    const uint8_t *code = range.start < range.end ? gflops_binary_bytes(binary, range) : NULL;
    gflops_move *moves = NULL;
    stub_state stub = {0};
    for (*count = 0; code && range.end - range.start >= sizeof(uint32_t);) {
        gflops_sum sum;
        gflops_a64_instruction in = gflops_instruction_at(code, range.start, &sum);
        gflops_move move = {
            .address = range.start,
            .target = in.form == GFLOPS_FORM_PLAIN ? 0 : in.target,
            .pointer = follow_stub(&stub, &in),
            .length = sizeof(uint32_t),
            .is_glue = is_glue(&in, &sum),
            .takes_vector_length = in.is_sve && sum.kind == GFLOPS_SUM_COPY,
        };
        move.control = control_of(&in, &move);
        moves = gflops_reader_grow(moves, *count, sizeof *moves);
        moves[(*count)++] = move;
        code += move.length;
        range.start += move.length;
    }
    return moves;
}
