#include "instrument/trace/x86_64/shadow.h"

#include "instrument/trace/paths.h"

#define IN_SHADOW(member) ((uint32_t)offsetof(gflops_task, shadow.member))

#define LOAD 0x8b
#define STORE 0x89
#define MOVZX_WORD 0x0fb7

static void load_top(gflops_emitter *e, gflops_register reg)
{
    gflops_emit_on_task(e, false, MOVZX_WORD, reg, GFLOPS_IN_CPU(shadow_top));
}

/* The member has room for the whole register, of which only the low half is read. */
static void store_top(gflops_emitter *e, gflops_register reg, unsigned fix)
{
    gflops_emit_on_task(e, false, STORE, reg, GFLOPS_IN_CPU(shadow_top));
    gflops_emit_fix(e, fix, 0);
}

static void look_up(gflops_emitter *e, uint64_t key, gflops_exit exit, uintptr_t target)
{
    load_top(e, GFLOPS_RCX);
    gflops_emit_on_array(e, false, LOAD, GFLOPS_RCX, IN_SHADOW(paths), GFLOPS_RCX);
    gflops_emit_constant(e, GFLOPS_RAX, key);
    gflops_emit_sum(e, true, GFLOPS_RAX, GFLOPS_RAX, GFLOPS_RCX, 0);
    GFLOPS_EMIT(e, 0x0f, 0xb7, 0xc8); /* movzx ecx, ax */
    gflops_emit_on_array(e, true, LOAD, GFLOPS_RCX, IN_SHADOW(negated_tags), GFLOPS_RCX);
    gflops_emit_sum(e, true, GFLOPS_RCX, GFLOPS_RCX, GFLOPS_RAX, 0);
    gflops_emit_exit_unless_rcx_is_zero(e, exit, target);
    GFLOPS_EMIT(e, 0x0f, 0xb7, 0xc0); /* movzx eax, ax */
    gflops_emit_on_array(e, false, LOAD, GFLOPS_RAX, IN_SHADOW(values), GFLOPS_RAX);
}

void gflops_shadow_call(gflops_emitter *e, uintptr_t site, uint32_t module)
{
    look_up(e, gflops_paths_call_key(site, module), GFLOPS_EXIT_NEW_CALL, module);
    load_top(e, GFLOPS_RCX);
    GFLOPS_EMIT(e, 0x8d, 0x49, 1);    /* lea ecx, [rcx + 1] */
    GFLOPS_EMIT(e, 0x0f, 0xb7, 0xc9); /* movzx ecx, cx */
    gflops_emit_on_array(e, false, STORE, GFLOPS_RAX, IN_SHADOW(paths), GFLOPS_RCX);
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
    look_up(e, gflops_paths_slot_key(slot, is_amount),
            is_amount ? GFLOPS_EXIT_NEW_AMOUNT : GFLOPS_EXIT_NEW_BLOCK, slot);
}
