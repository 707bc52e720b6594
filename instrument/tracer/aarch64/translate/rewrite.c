#include "instrument/tracer/aarch64/translate/rewrite.h"

#include "instrument/tracer/aarch64/translate/borrow.h"
#include "instrument/tracer/aarch64/translate/link.h"

#define IS_ADRP (1U << 31)
#define IS_VECTOR (1U << 26)

/* Cortex-A53 can get two sequences wrong. Compilers and linkers avoid them, and a translation must
 * not bring them back. Erratum 843419 needs an adrp in the last two words of a page. */
static bool may_take_adrp(const gflops_emitter *e)
{
    return (uintptr_t)e->at % A64_ADRP_PAGE < A64_ADRP_PAGE - 2 * sizeof *e->at;
}

/* Erratum 835769 needs a multiply-add of 64 bits just after a load or store. */
static bool needs_nop(const gflops_emitter *e, uint32_t word)
{
    return word >> 24 == 0x9b && (word >> 10 & 31) != XZR && (e->at[-1] & 0x0a000000) == 0x08000000;
}

static void rewrite_address(gflops_emitter *e, const gflops_step *step, bool is_exclusive)
{
    unsigned to = step->arch.word & 31;
    int64_t distance = (int64_t)(step->target - ((uintptr_t)e->at & -(uintptr_t)A64_ADRP_PAGE));
    if (step->arch.word & IS_ADRP && distance >= -A64_ADRP_REACH && distance < A64_ADRP_REACH &&
        may_take_adrp(e))
        gflops_emit_step(e, a64_adr(true, to, distance / A64_ADRP_PAGE));
    else if (is_exclusive)
        gflops_emit_constant(e, to, step->target);
    else
        gflops_emit_step(e, gflops_emit_literal(e, to, step->target));
}

/* The literal is read where it is, since it may change. */
static void rewrite_literal(gflops_emitter *e, const gflops_step *step, bool is_exclusive)
{
    /* By the vector bit and opc: ldr w, ldr x, ldrsw and prfm; ldr s, d and q. */
    static const uint32_t loads[2][4] = {{A64_LDR_W, A64_LDR, 0xb9800000, 0xf9800000},
                                         {0xbd400000, 0xfd400000, 0x3dc00000}};
    uint32_t word = step->arch.word;
    unsigned to = word & 31, address = step->arch.writes & 3U << X16 ? X14 : X16;
    if (is_exclusive && step->arch.writes)
        address = to;
    else
        gflops_borrow_pair(e, address);
    gflops_emit_constant(e, address, step->target);
    gflops_emit_step(e, a64_access(loads[!!(word & IS_VECTOR)][word >> 30], to, address, 0));
}

void gflops_rewrite(gflops_emitter *e, const gflops_step *step, bool is_exclusive)
{
    if (needs_nop(e, step->arch.word))
        gflops_emit(e, A64_NOP);
    if (step->arch.role == GFLOPS_ROLE_ADDRESS)
        rewrite_address(e, step, is_exclusive);
    else if (step->arch.role == GFLOPS_ROLE_LITERAL)
        rewrite_literal(e, step, is_exclusive);
    else
        gflops_emit_step(e, step->arch.word);
    gflops_emit_set_pc(e, gflops_step_end(step));
}

void gflops_rewrite_guard(gflops_emitter *e, const gflops_step *first, const gflops_step *end,
                          bool counts)
{
    gflops_borrow_four(e);
    gflops_emit_fix(e, GFLOPS_FIX_OVERHEAD, 0);
    gflops_emit(e, gflops_emit_literal(e, X15, first->pc));
    for (const gflops_step *step = first; step < end; step += 2) {
        bool has_two = step + 1 < end;
        uint64_t words = step->arch.word | (has_two ? (uint64_t)step[1].arch.word << 32 : 0);
        gflops_emit(e, a64_access(has_two ? A64_LDR : A64_LDR_W, X16, X15,
                                  (uint32_t)(step->pc - first->pc)));
        gflops_emit(e, gflops_emit_literal(e, X17, words));
        gflops_emit(e, a64_operate(A64_EOR, step == first ? X14 : X16, X16, X17));
        if (step > first)
            gflops_emit(e, a64_operate(A64_ORR, X14, X14, X16));
    }
    gflops_emit_exit_if(e, A64_CBNZ | X14, GFLOPS_EXIT_STALE, first->pc);

    if (counts) {
        GFLOPS_EMIT_ON_CPU(e, A64_LDR_W, X16, comparisons);
        gflops_emit_sum(e, X16, X16, gflops_guard_cost(gflops_step_end(end - 1) - first->pc));
        GFLOPS_EMIT_ON_CPU(e, A64_STR_W, X16, comparisons);
        gflops_emit_exit_if(e, a64_test_bit(X16, 32, true), GFLOPS_EXIT_HOT, first->pc);
    }
    gflops_emit_fix(e, 0, GFLOPS_FIX_OVERHEAD);
}
