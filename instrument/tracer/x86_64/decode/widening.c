/* A fragment may begin between the two steps, as after a signal, and the count must not depend on
 * that. So the first step is looked for in the bytes around the second, and not in the fragment.
 * From each place that looks like one, the code is decoded along its branches to follow its result.
 * Bytes in the middle of an instruction would have to hand the right register to the second step as
 * well. */
#include "instrument/tracer/x86_64/decode/widening.h"

#include "instrument/tracer/base/kernel.h"

#include <sys/param.h>

/* To each side. That is enough for unoptimized code, which passes each operand through the stack.
 */
#define WINDOW_BYTES 1024
/* Limits on following one first step. */
#define MAX_INSTRUCTIONS 256
#define MAX_PATHS 8
#define MAX_HOLDERS 16

/* The registers and places in memory that hold the sums, and 0 in the free entries. */
typedef uint64_t holders[MAX_HOLDERS];

typedef struct path {
    uintptr_t pc;
    holders held;
} path;

/* 0 for an operand that is not followed. */
static uint64_t key_of(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return (uint64_t)operand->mem.base << 48 | (uint64_t)operand->mem.index << 32 |
               (uint32_t)operand->mem.disp.value;
    if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || operand->size < 64 ||
        ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_MASK)
        return 0;
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, operand->reg.value)
               ?: operand->reg.value;
}

static uint64_t *find(holders held, uint64_t key)
{
    for (size_t i = 0; i < MAX_HOLDERS; i++)
        if (held[i] == key)
            return &held[i];
    return NULL;
}

static bool reads_sums(holders held, const gflops_detail *detail)
{
    for (size_t i = 0; i < detail->instruction.operand_count_visible; i++) {
        uint64_t key = key_of(&detail->operands[i]);
        if (key && (detail->operands[i].actions & ZYDIS_OPERAND_ACTION_READ) && find(held, key))
            return true;
    }
    return false;
}

static bool passes_sums_on(const ZydisDecodedInstruction *in)
{
    switch (in->mnemonic) {
    case ZYDIS_MNEMONIC_PADDW:
    case ZYDIS_MNEMONIC_PADDSW:
    case ZYDIS_MNEMONIC_PSUBW:
    case ZYDIS_MNEMONIC_PSUBSW:
    case ZYDIS_MNEMONIC_VPADDW:
    case ZYDIS_MNEMONIC_VPADDSW:
    case ZYDIS_MNEMONIC_VPSUBW:
    case ZYDIS_MNEMONIC_VPSUBSW:
        return true;
    default:
        return in->meta.category == ZYDIS_CATEGORY_DATAXFER;
    }
}

static void follow(holders held, const gflops_detail *detail)
{
    const ZydisDecodedInstruction *in = &detail->instruction;
    uint64_t key = in->operand_count_visible ? key_of(detail->operands) : 0;
    if (!key || !(detail->operands->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
        return;
    bool has_sums = in->mnemonic == ZYDIS_MNEMONIC_PMADDUBSW ||
                    in->mnemonic == ZYDIS_MNEMONIC_VPMADDUBSW ||
                    (passes_sums_on(in) && reads_sums(held, detail));
    uint64_t *entry = find(held, key) ?: find(held, 0);
    if (entry)
        *entry = has_sums ? key : 0;
}

static bool holds_any(const holders held)
{
    uint64_t any = 0;
    for (size_t i = 0; i < MAX_HOLDERS; i++)
        any |= held[i];
    return any;
}

/* A branch is first taken to fall through. A path ends at a call, or where the sums are gone. */
static bool hands_sums_to(uintptr_t first, uintptr_t second, const gflops_mapping *window)
{
    path paths[MAX_PATHS] = {{.pc = first}};
    size_t count = 1;
    for (size_t i = 0; i < MAX_INSTRUCTIONS && count > 0; i++) {
        path p = paths[--count];
        if (p.pc < window->start || p.pc >= window->end)
            continue;
        gflops_step step;
        uint8_t copy[GFLOPS_STEP_COPY_BYTES];
        gflops_backend_decode_step(&step, p.pc, copy, window);
        if (step.form > GFLOPS_FORM_SHORT_BRANCH && step.form != GFLOPS_FORM_JUMP)
            continue;
        gflops_detail detail;
        gflops_x86_detail(&step, &detail);
        if (p.pc == second && reads_sums(p.held, &detail))
            return true;
        follow(p.held, &detail);
        if (!holds_any(p.held) || step.ends_code)
            continue;
        p.pc = step.target;
        if (step.form != GFLOPS_FORM_PLAIN && count < MAX_PATHS - 1)
            paths[count++] = p;
        p.pc = gflops_step_end(&step);
        if (step.form != GFLOPS_FORM_JUMP)
            paths[count++] = p;
    }
    return false;
}

/* It has the opcode 4 in the map 0F38: after 66, REX or both, or in VEX or EVEX. */
static bool looks_like_pmaddubsw(const uint8_t *bytes)
{
    if (bytes[0] == 0xc4 || bytes[0] == 0x62)
        return (bytes[1] & 7) == 2 && bytes[bytes[0] == 0xc4 ? 3 : 4] == 4;
    bytes += *bytes == 0x66;
    bytes += (*bytes & 0xf0) == 0x40;
    return bytes[0] == 0x0f && bytes[1] == 0x38 && bytes[2] == 4;
}

/* A page that does not run may not be readable: past the end of a file, or by its protection key.
 */
static gflops_mapping window_around(const gflops_step *step, const gflops_mapping *source)
{
    gflops_mapping window = *source;
    window.start = step->pc - MIN(WINDOW_BYTES, step->pc - source->start);
    window.end = MIN(step->pc + WINDOW_BYTES, source->end);
    uintptr_t start = gflops_min_page_down(step->pc),
              end = gflops_min_page_up(gflops_step_end(step));
    if (window.start < start && !gflops_kernel_can_read(window.start))
        window.start = start;
    if (window.end > end && !gflops_kernel_can_read(end))
        window.end = end;
    return window;
}

static bool is_first_step(uintptr_t pc, const gflops_step *second, const gflops_mapping *window)
{
    const size_t bytes_looked_at = 5;
    return pc >= window->start && pc + bytes_looked_at <= window->end &&
           looks_like_pmaddubsw((const uint8_t *)pc) && hands_sums_to(pc, second->pc, window);
}

static bool is_second_step(const gflops_step *step, const gflops_mapping *source)
{
    const gflops_mapping window = window_around(step, source);
    for (uintptr_t distance = 1; distance <= WINDOW_BYTES; distance++)
        if (is_first_step(step->pc - distance, step, &window) ||
            is_first_step(step->pc + distance, step, &window))
            return true;
    return false;
}

void gflops_x86_find_widening(gflops_run *run, const gflops_mapping *source)
{
    for (gflops_step *step = run->steps; step < run->steps + run->count; step++)
        if (step->computes &&
            gflops_kind_counter(step->effect.terms->kind) == GFLOPS_COUNTER_fmai16)
            step->computes = !is_second_step(step, source);
}
