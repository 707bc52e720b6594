#include "instrument/tracer/aarch64/translate/probe.h"

#include "instrument/tracer/aarch64/translate/borrow.h"
#include "instrument/tracer/aarch64/translate/link.h"
#include "instrument/tracer/block/probes.h"

/* A full journal's position has carried into this bit. */
#define FULL_BIT 16
#define UNTAGGED_BITS __builtin_ctzl(GFLOPS_ARCH_TAG_BITS)

/* With an access's address in x16. Until the position is stored, a signal's handler may write over
 * the record. */
static void emit_record(gflops_emitter *e, const gflops_cold_path *path)
{
    const gflops_cache_probe *probe = (const gflops_cache_probe *)path->argument;
    gflops_borrow_four(e);
    gflops_location position =
        gflops_emit_locate(e, A64_LDR, GFLOPS_IN_TASK(journal.position), X15);
    gflops_emit_access(e, A64_LDR, X14, position);
    gflops_emit(e, a64_operate(A64_ADD, X17, e->state.base, X14));
    gflops_emit_sum(e, X17, X17, (int64_t)GFLOPS_IN_TASK(journal.words) - GFLOPS_JOURNAL_START);
    if (!probe->is_of_block) {
        gflops_emit(e, a64_ubfx(X16, X16, 0, UNTAGGED_BITS));
        gflops_emit(e, a64_access(A64_STR, X16, X17, sizeof(uint64_t)));
    }
    gflops_emit_constant(e, X16, probe->site);
    gflops_emit(e, a64_access(A64_STR, X16, X17, 0));
    gflops_emit(e, a64_add_immediate(X16, X14,
                                     (probe->is_of_block ? 1 : GFLOPS_RECORD_WORDS) *
                                         (int32_t)sizeof(uint64_t)));
    gflops_emit_access(e, A64_STR, X16, position);
    gflops_borrow_as_in(e, &path->state);
    gflops_emit_exit_if(e, a64_test_bit(X16, FULL_BIT, true), GFLOPS_EXIT_JOURNAL, 0);
    gflops_emit_branch(e, A64_B, path->branch + 1);
}

/* Into x16, while the registers that it is made of are the host's. */
static void emit_address(gflops_emitter *e, const gflops_address *a)
{
    static const unsigned extensions[] = {
        [GFLOPS_INDEX_64] = A64_UXTX,
        [GFLOPS_INDEX_UNSIGNED_32] = A64_UXTW,
        [GFLOPS_INDEX_SIGNED_32] = A64_SXTW,
    };
    if (a->index >= 0)
        gflops_emit(e, a64_add_extended(X16, (unsigned)a->base, (unsigned)a->index,
                                        extensions[a->index_width],
                                        (unsigned)__builtin_ctz(a->scale ?: 1)));
    gflops_emit_sum(e, X16, a->index >= 0 ? X16 : (unsigned)a->base, a->displacement);
}

/* As gflops_arch_hash_line, and then into x17 whether that line is sampled. */
static void emit_choice(gflops_emitter *e)
{
    const uint32_t table = GFLOPS_IN_TASK(journal.is_sampled);
    gflops_emit(e, a64_ubfx(X17, X16, __builtin_ctz(GFLOPS_LINE_BYTES), 24));
    gflops_emit(e, a64_lsl(X17, X17, 8));
    gflops_emit(e, a64_operate(A64_CRC32CW, X17, X17, XZR));
    gflops_emit(e, a64_add_extended(X17, e->state.base, X17, A64_UXTB, 0));
    gflops_emit_sum(e, X17, X17, table & ~0xfffU);
    gflops_emit(e, a64_access(A64_LDRB, X17, X17, table & 0xfff));
}

void gflops_probe_step(gflops_emitter *e, const gflops_step *step, const gflops_step *end)
{
    for (const gflops_cache_probe *probe = &gflops_probes[step->probe]; probe->step == step;
         probe++) {
        if (!probe->site)
            continue;
        if (!probe->is_of_block)
            gflops_borrow_prepare(e, step, end);
        gflops_emit_fix(e, GFLOPS_FIX_OVERHEAD, 0);
        gflops_borrow_pair(e, X16);
        if (probe->is_of_block) {
            gflops_emit_on_task(e, A64_LDRB, X17, GFLOPS_IN_TASK(journal.follows_blocks), X17);
        } else {
            emit_address(e, &probe->address);
            emit_choice(e);
        }
        gflops_emit_cold_path(e,
                              (gflops_cold_path){emit_record, (uintptr_t)probe, .state = e->state});
        gflops_emit(e, A64_CBNZ | X17);
        gflops_emit_fix(e, 0, GFLOPS_FIX_OVERHEAD);
    }
}
