/* Contexts on x86-64, where the trap flag does the stepping. */
#include "tests/tracer/random/context.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#define STATUS_FLAGS 0x8d5U
#define INVALID_AND_DENORMAL 3U /* in MXCSR */

static const int context_index[16] = {
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
};

static const note *pending; /* the instruction that the next trap follows */

uintptr_t context_pc(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RIP];
}

bool context_is_inside(const program *p, const ucontext_t *context)
{
    return program_note(p, context_pc(context));
}

uint64_t context_digest(const program *p, const ucontext_t *context, bool is_fault)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    const note *noted = program_note(p, saved[REG_RIP]);
    unsigned live_flags = VISIBLE_FLAGS & ~(noted ? noted->dead_flags : 0);
    unsigned mxcsr = context->uc_mcontext.fpregs->mxcsr;
    if (noted && noted->compares && !is_fault) {
        live_flags &= ~STATUS_FLAGS;
        mxcsr &= ~INVALID_AND_DENORMAL;
    }
    uint64_t digest = mix(mix(0, saved[REG_RIP]), saved[REG_EFL] & live_flags);
    for (size_t i = 0; i < LENGTH(context_index); i++)
        digest = mix(digest, saved[context_index[i]]);
    for (size_t i = 0; i < 16; i++)
        digest = mix(digest, context->uc_mcontext.fpregs->_xmm[i].element[1]);
    return mix(digest, mxcsr);
}

static bool open_lazy_page(const program *p, uintptr_t address)
{
    for (size_t i = 0; i < LENGTH(p->areas); i++) {
        uint8_t *page = p->areas[i] + AREA_LAZY;
        if (address - (uintptr_t)page < PAGE)
            return mprotect(page, PAGE, PROT_READ) == 0;
    }
    return false;
}

static void apply_remedy(const note *noted, ucontext_t *context)
{
    greg_t *saved = context->uc_mcontext.gregs;
    int index = context_index[noted->remedy_register];
    if (noted->remedy == REMEDY_REPOINT) {
        saved[index] -= index == REG_RSP ? STACK_BYTES : AREA_FORBIDDEN;
        return;
    }
    saved[REG_RIP] += noted->length;
    saved[index] ^= 0x1234;
    saved[REG_EFL] ^= 1;
    context->uc_mcontext.fpregs->_xmm[noted->remedy_register].element[1] ^= 1;
}

bool context_remedy(const program *p, ucontext_t *context, uintptr_t address)
{
    if (open_lazy_page(p, address))
        return true;
    const note *noted = program_note(p, context_pc(context));
    if (!noted || noted->remedy == REMEDY_NONE)
        return false;
    apply_remedy(noted, context);
    return true;
}

void stepped_run(const program *p, const state *start, state *end)
{
    state trapping = *start;
    trapping.registers.flags |= TRAP_FLAG;
    pending = NULL;
    run(p, &trapping, end);
}

bool step_end(const program *p, int number, ucontext_t *context, tally *counts)
{
    (void)p;
    (void)context;
    if (number != SIGTRAP)
        return false;
    for (size_t i = 0; pending && i < LENGTH(pending->work); i++)
        counts->of[pending->work[i].kind] += pending->work[i].count;
    return true;
}

void step_begin(const program *p, const ucontext_t *context)
{
    pending = program_note(p, context_pc(context));
    if (pending && pending->length == 0)
        abort();
}

void add_retries(const program *p, tally *counts)
{
    (void)p;
    (void)counts;
}

bool order_interruption(bool wanted)
{
    (void)wanted;
    return false;
}

void multiply_once(void)
{
    __asm__ volatile("mulsd %%xmm0, %%xmm0" ::: "xmm0");
}
