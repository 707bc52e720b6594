#include "instrument/tracer/x86_64/translate/shadow.h"

#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/paths.h"

#define IN_SHADOW(member) ((uint32_t)offsetof(gflops_task, shadow.member))

#define CALL 0xe8
#define LOAD 0x8b
#define STORE 0x89

uintptr_t gflops_backend_callee(uintptr_t site)
{
    int32_t distance;
    if (*(const uint8_t *)site != CALL)
        return 0;
    __builtin_memcpy(&distance, (const void *)(site + 1), sizeof distance);
    return site + 1 + sizeof distance + (uintptr_t)(intptr_t)distance;
}

uintptr_t gflops_backend_return_place(const gflops_registers *registers)
{
    return gflops_sp(registers);
}

static void load_top(gflops_emitter *e, gflops_register reg)
{
    gflops_emit_on_task(e, false, LOAD, reg, GFLOPS_IN_CPU(shadow_top));
}

static void store_top(gflops_emitter *e, gflops_register reg, unsigned fix)
{
    gflops_emit_on_task(e, false, STORE, reg, GFLOPS_IN_CPU(shadow_top));
    gflops_emit_fix(e, fix, 0);
}

/* The index is twice the entry's number. */
static void load_from_cache(gflops_emitter *e, bool wide, gflops_register reg, uint32_t offset)
{
    gflops_emit_on_array(e, wide, LOAD, reg, offset, reg);
    uint8_t *scale_index_base = e->at - sizeof offset - 1;
    *scale_index_base -= 1 << 6;
}

/* With what is to be added to the key in rcx. */
static void look_up(gflops_emitter *e, uint64_t key, gflops_exit exit, uintptr_t target)
{
    gflops_emit_constant(e, GFLOPS_RAX, key);
    gflops_emit_sum(e, true, GFLOPS_RAX, GFLOPS_RAX, GFLOPS_RCX, 0);
    GFLOPS_EMIT(e, 0x0f, 0xb7, 0xc8); /* movzx ecx, ax */
    load_from_cache(e, true, GFLOPS_RCX, IN_SHADOW(cache[0].negated_tags));
    gflops_emit_sum(e, true, GFLOPS_RCX, GFLOPS_RCX, GFLOPS_RAX, 0);
    gflops_emit_exit_unless_rcx_is_zero(e, exit, target);
    GFLOPS_EMIT(e, 0x0f, 0xb7, 0xc0); /* movzx eax, ax */
    load_from_cache(e, false, GFLOPS_RAX, IN_SHADOW(cache[0].values));
}

void gflops_shadow_call(gflops_emitter *e, uintptr_t site, uint32_t module)
{
    load_top(e, GFLOPS_RCX);
    gflops_emit_on_array(e, false, LOAD, GFLOPS_RAX, IN_SHADOW(overflow_guards), GFLOPS_RCX);
    gflops_emit_on_array(e, false, LOAD, GFLOPS_RCX, IN_SHADOW(doubled_paths), GFLOPS_RCX);
    gflops_emit_sum(e, false, GFLOPS_RCX, GFLOPS_RCX, GFLOPS_RAX, 0);
    look_up(e, gflops_paths_call_key(site, module), GFLOPS_EXIT_NEW_CALL, module);
    load_top(e, GFLOPS_RCX);
    GFLOPS_EMIT(e, 0x8d, 0x49, 1); /* lea ecx, [rcx + 1] */
    gflops_emit_on_array(e, false, STORE, GFLOPS_RAX, IN_SHADOW(doubled_paths), GFLOPS_RCX);
    GFLOPS_EMIT(e, 0x48, 0x8d, 0x44, 0x24, 0xf8); /* lea rax, [rsp - 8] */
    gflops_emit_on_array(e, true, STORE, GFLOPS_RAX, IN_SHADOW(stack_pointers), GFLOPS_RCX);
    store_top(e, GFLOPS_RCX, GFLOPS_FIX_PUSHED);
}

void gflops_shadow_return(gflops_emitter *e)
{
    load_top(e, GFLOPS_RAX);
    gflops_emit_on_array(e, true, LOAD, GFLOPS_RCX, IN_SHADOW(stack_pointers), GFLOPS_RAX);
    GFLOPS_EMIT(e, 0x48, 0xf7, 0xd1); /* not rcx */
    gflops_emit_sum(e, true, GFLOPS_RCX, GFLOPS_RSP, GFLOPS_RCX, 1);
    gflops_emit_exit_unless_rcx_is_zero(e, GFLOPS_EXIT_ODD_RETURN, 0);
    GFLOPS_EMIT(e, 0x8d, 0x40, 0xff); /* lea eax, [rax - 1] */
    store_top(e, GFLOPS_RAX, GFLOPS_FIX_POPPED);
}

void gflops_shadow_find_slot(gflops_emitter *e, uint32_t slot, bool is_amount)
{
    load_top(e, GFLOPS_RCX);
    gflops_emit_on_array(e, false, LOAD, GFLOPS_RCX, IN_SHADOW(doubled_paths), GFLOPS_RCX);
    look_up(e, gflops_paths_slot_key(slot, is_amount),
            is_amount ? GFLOPS_EXIT_NEW_AMOUNT : GFLOPS_EXIT_NEW_BLOCK, slot);
}
