#include "instrument/tracer/aarch64/translate/shadow.h"

#include "instrument/tracer/aarch64/translate/borrow.h"
#include "instrument/tracer/aarch64/translate/link.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/paths.h"

#define RETURN_PLACE (-(int32_t)sizeof(uintptr_t))

uintptr_t gflops_backend_callee(uintptr_t site)
{
    uint32_t word = *(const uint32_t *)site;
    return (word & 0xfc000000) == A64_BL ? site + (uintptr_t)((int32_t)(word << 6) >> 4) : 0;
}

uintptr_t gflops_backend_return_place(const gflops_registers *registers)
{
    return gflops_sp(registers) + RETURN_PLACE;
}

/* On the item of an array that x14 counts. */
static void on_item(gflops_emitter *e, uint32_t operation, unsigned reg, uint32_t array)
{
    gflops_emit_access(e, operation, reg,
                       gflops_emit_locate_element(e, array, X14, operation >> 30, X17));
}

/* Returns the place of that load. */
static const uint32_t *load_top(gflops_emitter *e)
{
    gflops_borrow_four(e);
    gflops_emit_fix(e, GFLOPS_FIX_OVERHEAD, 0);
    const uint32_t *load = e->at;
    GFLOPS_EMIT_ON_CPU(e, A64_LDR_W, X14, shadow_top);
    return load;
}

/* From what is to be added to the key, in x16, to the cache's value there. */
static void look_up(gflops_emitter *e, const uint32_t *start, uint64_t key, gflops_exit exit,
                    uintptr_t target)
{
    gflops_emit(e, gflops_emit_literal(e, X15, key));
    gflops_emit(e, a64_operate(A64_ADD, X16, X16, X15));
    gflops_emit(e, a64_ubfx(X14, X16, 1, __builtin_ctz(GFLOPS_PATH_CACHE_LENGTH)));
    on_item(e, A64_LDR, X15, GFLOPS_IN_TASK(shadow.cache[0].negated_tags));
    gflops_emit(e, a64_operate(A64_ADD, X15, X15, X16));
    gflops_emit_retry_if(e, A64_CBNZ | X15, exit, target, start);
    on_item(e, A64_LDR_W, X16, GFLOPS_IN_TASK(shadow.cache[0].values));
}

void gflops_shadow_call(gflops_emitter *e, uintptr_t site)
{
    const uint32_t *start = load_top(e);
    on_item(e, A64_LDR_W, X15, GFLOPS_IN_TASK(shadow.overflow_guards));
    on_item(e, A64_LDR_W, X16, GFLOPS_IN_TASK(shadow.doubled_paths));
    gflops_emit(e, a64_operate(A64_ADD, X16, X16, X15));
    look_up(e, start, gflops_paths_call_key(site, e->module), GFLOPS_EXIT_NEW_CALL, e->module);
    load_top(e);
    gflops_emit(e, a64_add_immediate(X14, X14, 1));
    on_item(e, A64_STR_W, X16, GFLOPS_IN_TASK(shadow.doubled_paths));
    gflops_emit(e, a64_add_immediate(X16, GFLOPS_SP, RETURN_PLACE));
    on_item(e, A64_STR, X16, GFLOPS_IN_TASK(shadow.stack_pointers));
    GFLOPS_EMIT_ON_CPU(e, A64_STR_W, X14, shadow_top);
    gflops_emit_fix(e, GFLOPS_FIX_PUSHED, GFLOPS_FIX_OVERHEAD);
}

void gflops_shadow_return(gflops_emitter *e)
{
    load_top(e);
    on_item(e, A64_LDR, X15, GFLOPS_IN_TASK(shadow.stack_pointers));
    gflops_emit(e, a64_add_immediate(X16, GFLOPS_SP, RETURN_PLACE));
    gflops_emit(e, a64_operate(A64_EOR, X15, X15, X16));
    gflops_emit_exit_if(e, A64_CBNZ | X15, GFLOPS_EXIT_ODD_RETURN, 0);
    gflops_emit(e, a64_add_immediate(X14, X14, -1));
    GFLOPS_EMIT_ON_CPU(e, A64_STR_W, X14, shadow_top);
    gflops_emit_fix(e, GFLOPS_FIX_POPPED, GFLOPS_FIX_OVERHEAD);
}

void gflops_shadow_find_slot(gflops_emitter *e, uint32_t slot, bool is_amount)
{
    const uint32_t *start = load_top(e);
    on_item(e, A64_LDR_W, X16, GFLOPS_IN_TASK(shadow.doubled_paths));
    look_up(e, start, gflops_paths_slot_key(slot, is_amount),
            is_amount ? GFLOPS_EXIT_NEW_AMOUNT : GFLOPS_EXIT_NEW_BLOCK, slot);
    gflops_emit_fix(e, 0, GFLOPS_FIX_OVERHEAD);
}
