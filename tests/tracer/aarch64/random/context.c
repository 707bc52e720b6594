/* Contexts on aarch64, and stepping. There is no trap flag, so the oracle turns every instruction
 * into a breakpoint, and puts back only the one that runs next. That needs no emulator, and no
 * knowledge of what an instruction does. */
#include "tests/tracer/random/context.h"

#include "tests/tracer/aarch64/emitted/markers.h"
#include "tests/tracer/aarch64/random/forms.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define BREAKPOINT 0xd420bd20 /* brk #0x5e9 */
#define SVC 0xd4000001
#define CARRY (1U << 29)
#define BRANCH_TYPE (3ULL << 10)

static struct {
    uint32_t words[CODE_WORDS];  /* what the breakpoints stand for */
    uint16_t origin[CODE_WORDS]; /* of each word: its own index, or that of the literal it copies */
    const note *pending;         /* the one that is put back */
    size_t at;
    unsigned active; /* of its elements */
} stepper;

static void *find_record(const ucontext_t *context, uint32_t magic)
{
    const struct _aarch64_ctx *record = (const void *)context->uc_mcontext.__reserved;
    while (record->magic && record->magic != magic)
        record = record->magic == EXTRA_MAGIC
                     ? (const void *)((const struct extra_context *)record)->datap
                     : (const void *)((const uint8_t *)record + record->size);
    return record->magic ? (void *)record : NULL;
}

/* NULL where the kernel has left them out, which it may if all beyond the NEON registers is 0. */
static uint8_t *scalable_registers(const ucontext_t *context)
{
    struct sve_context *record = find_record(context, SVE_MAGIC);
    return record && record->head.size > sizeof *record ? (uint8_t *)record + SVE_SIG_REGS_OFFSET
                                                        : NULL;
}

uintptr_t context_pc(const ucontext_t *context)
{
    return context->uc_mcontext.pc;
}

static bool is_in_page(const program *p, uintptr_t address, size_t offset)
{
    return address - (uintptr_t)(p->areas[0] + offset) < PAGE ||
           address - (uintptr_t)(p->areas[1] + offset) < PAGE;
}

/* The oracle does not stop at a veneer, where all is as at its target. */
static uintptr_t pc_past_veneer(const program *p, const ucontext_t *context)
{
    uintptr_t pc = context_pc(context);
    return pc - (uintptr_t)p->veneers < PAGE ? pc + ((int32_t)(*(const uint32_t *)pc << 6) >> 4)
                                             : pc;
}

bool context_is_inside(const program *p, const ucontext_t *context)
{
    return program_note(p, pc_past_veneer(p, context)) ||
           is_in_page(p, context_pc(context), AREA_FORBIDDEN);
}

/* Zeros add nothing. */
static uint64_t weighted_sum(const void *bytes, size_t length, size_t place)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < length; at += sizeof sum) {
        uint64_t word;
        memcpy(&word, (const uint8_t *)bytes + at, sizeof word);
        sum += mix(0, word) * (place + at + 1);
    }
    return sum;
}

static uint64_t digest_of_vectors(const ucontext_t *context, bool with_sve)
{
    const struct fpsimd_context *neon = find_record(context, FPSIMD_MAGIC);
    uint64_t digest = weighted_sum(neon->vregs, sizeof neon->vregs, 0);
    const uint8_t *scalable = with_sve ? scalable_registers(context) : NULL;
    size_t bytes = vector_bytes();
    for (size_t i = 0; scalable && i < 32; i++)
        digest += weighted_sum(scalable + i * bytes + 16, bytes - 16, 512 + i * bytes);
    if (scalable)
        digest += weighted_sum(scalable + 32 * bytes, 2 * bytes, 512 + 32 * bytes);
    return mix(mix(digest, neon->fpsr), neon->fpcr);
}

uint64_t context_digest(const program *p, const ucontext_t *context, bool is_fault)
{
    (void)is_fault;
    const mcontext_t *saved = &context->uc_mcontext;
    uintptr_t pc = pc_past_veneer(p, context);
    const note *noted = program_note(p, pc);
    uint32_t unsure = noted ? noted->unsure : 0;
    uint64_t digest = mix(mix(0, pc), saved->sp);
    for (unsigned i = 0; i < SP; i++)
        if (!(unsure >> i & 1))
            digest = mix(digest, saved->regs[i]);
    /* A system call may have cleared SVE's registers already, as when the kernel restarts one. */
    bool with_sve = !noted || stepper.words[noted - p->notes] != SVC;
    return unsure ? digest
                  : mix(mix(digest, saved->pstate >> 28), digest_of_vectors(context, with_sve));
}

static void skip_instruction(ucontext_t *context, unsigned number)
{
    mcontext_t *saved = &context->uc_mcontext;
    saved->pc += 4;
    saved->regs[number] ^= 0x1234;
    saved->pstate ^= CARRY;
    struct fpsimd_context *neon = find_record(context, FPSIMD_MAGIC);
    neon->vregs[number] ^= 1;
    uint8_t *scalable = scalable_registers(context);
    if (scalable)
        scalable[number * vector_bytes()] ^= 1;
}

bool context_remedy(const program *p, ucontext_t *context, uintptr_t address)
{
    mcontext_t *saved = &context->uc_mcontext;
    const note *noted = program_note(p, saved->pc);
    if (is_in_page(p, address, AREA_LAZY))
        return mprotect((void *)(address - address % PAGE), PAGE, PROT_READ) == 0;
    if (is_in_page(p, saved->pc, AREA_FORBIDDEN)) {
        saved->pc = saved->regs[LR];
        saved->pstate &= ~BRANCH_TYPE;
    } else if (!noted || noted->remedy == REMEDY_NONE) {
        return false;
    } else if (noted->remedy == REMEDY_SKIP) {
        skip_instruction(context, noted->remedy_register);
    } else if (noted->remedy_register == SP) {
        saved->sp -= STACK_BYTES;
    } else {
        saved->regs[noted->remedy_register] -= PAGE;
    }
    return true;
}

static void put_word(const program *p, size_t at, uint32_t word)
{
    p->code[at] = word;
    __builtin___clear_cache((char *)&p->code[at], (char *)&p->code[at + 1]);
}

void stepped_run(const program *p, const state *start, state *end)
{
    program_open(p);
    for (size_t at = 0; at < p->length; at++) {
        stepper.words[at] = p->code[at];
        stepper.origin[at] = at;
        if (p->notes[at].is_instruction)
            put_word(p, at, BREAKPOINT);
    }
    stepper.pending = NULL;
    run(p, start, end);
    memcpy(p->code, stepper.words, 4 * p->length);
    program_close(p);
}

static void add_work(const note *done, uint64_t times, uint64_t idle, tally *counts)
{
    counts->of[done->work.kind] += times * done->work.count;
    if (gflops_kind_is_lanes(done->work.kind))
        counts->of[gflops_kind_idle(done->work.kind)] += idle * done->work.count;
}

static void complete(const program *p, const note *done, ucontext_t *context, tally *counts)
{
    if (done->element)
        add_work(done, stepper.active, vector_bytes() / done->element - stepper.active, counts);
    else
        add_work(done, 1, 0, counts);
    if (done->stand_in)
        context->uc_mcontext.regs[stepper.words[stepper.at] >> 16 & 31] = 0;
    if (done->site) {
        stepper.words[done->site] = p->code[done->site];
        stepper.origin[done->site] =
            done->sources + (p->code[done->site] != p->code[done->sources]);
        put_word(p, done->site, BREAKPOINT);
    }
}

bool step_end(const program *p, int number, ucontext_t *context, tally *counts)
{
    if (number != SIGTRAP || *(const uint32_t *)context_pc(context) != BREAKPOINT)
        return false;
    if (stepper.pending)
        complete(p, stepper.pending, context, counts);
    return true;
}

static unsigned active_elements(const ucontext_t *context, unsigned predicate, unsigned element)
{
    const uint8_t *scalable = scalable_registers(context);
    size_t bytes = vector_bytes();
    unsigned active = 0;
    for (size_t bit = 0; scalable && bit < bytes; bit += element)
        active += scalable[32 * bytes + predicate * bytes / 8 + bit / 8] >> bit % 8 & 1;
    return active;
}

void step_begin(const program *p, const ucontext_t *context)
{
    if (stepper.pending)
        put_word(p, stepper.at, BREAKPOINT);
    const note *noted = program_note(p, context_pc(context));
    if (!noted || !noted->is_instruction)
        abort();
    stepper.at = noted - p->notes;
    stepper.pending = noted = &p->notes[stepper.origin[stepper.at]];
    uint32_t word = stepper.words[stepper.at];
    if (noted->element)
        stepper.active = active_elements(context, word >> 10 & 7, noted->element);
    put_word(p, stepper.at, noted->stand_in ? noted->stand_in : word);
}

void add_retries(const program *p, tally *counts)
{
    uint64_t *retries = (uint64_t *)(p->areas[0] + AREA_ATTEMPTS);
    for (size_t i = 0; i < p->exclusive_count; i++) {
        for (size_t at = p->exclusives[i].first; at <= p->exclusives[i].last; at++)
            add_work(&p->notes[at], retries[i], 0, counts);
        retries[i] = 0;
    }
}

/* Under qemu a timer's signal nearly always comes while qemu or the tracer translates. */
bool order_interruption(bool wanted)
{
    static int has_plugin = -1;
    if (has_plugin < 0)
        has_plugin = getenv("GFLOPS_TEST_INTERRUPTER") != NULL;
    if (wanted)
        MARK(MARKER_INTERRUPT);
    else
        MARK(MARKER_CANCEL);
    return has_plugin;
}

void multiply_once(void)
{
    __asm__ volatile("fmul d0, d0, d0" ::: "d0");
}
