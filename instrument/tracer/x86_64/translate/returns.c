#include "instrument/tracer/x86_64/translate/returns.h"

#include "instrument/tracer/core/backend.h"

#define IN_LOOKUP (GFLOPS_FIX_TARGET | GFLOPS_FIX_RAX | GFLOPS_FIX_RCX)
/* Where a landing has the displacement of its branch to the rest of the fragment. */
#define HIT_AT 20

static void fix_stack(gflops_emitter *e, gflops_stack_fix fix)
{
    e->state.stack_fix = fix;
    gflops_emit_point(e);
}

static void begin_landing(gflops_emitter *e)
{
    e->state = (gflops_point){.fixes = IN_LOOKUP};
    fix_stack(e, GFLOPS_STACK_LANDED);
    GFLOPS_EMIT(e, 0x48, 0x89, 0x44, 0x24, 0xf8); /* mov [rsp - 8], rax */
    fix_stack(e, GFLOPS_STACK_RIGHT);
}

void gflops_returns_spare_landing(gflops_emitter *e)
{
    begin_landing(e);
    gflops_emit_lookup(e);
}

/* Two halves would stall the load that returns, so a long address is pushed from a constant. */
static void push(gflops_emitter *e, uintptr_t address, const uint8_t *constant)
{
    if (constant) {
        GFLOPS_EMIT(e, 0xff, 0x35);
        gflops_emit_relative(e, (uintptr_t)constant, 0);
    } else {
        GFLOPS_EMIT(e, 0x68);
        gflops_emit_32(e, (uint32_t)address);
    }
}

void gflops_returns_call(gflops_emitter *e, const gflops_step *call)
{
    uintptr_t return_address = gflops_step_end(call);
    bool is_direct = call->form == GFLOPS_FORM_CALL;
    GFLOPS_EMIT(e, 0xe8, 0, 0, 0, 0); /* call */
    uint8_t *landing = e->at;
    begin_landing(e);
    gflops_emit_constant(e, GFLOPS_RCX, -return_address);
    GFLOPS_EMIT(e, 0x48, 0x8d, 0x0c, 0x01); /* lea rcx, [rcx + rax] */
    GFLOPS_EMIT(e, 0xe3, 0);                /* jrcxz */
    gflops_emit_lookup(e);
    const uint8_t *constant = NULL;
    if (return_address > INT32_MAX) {
        constant = e->at += -(uintptr_t)e->at & 7;
        gflops_emit_64(e, return_address);
    }

    landing[-(int)sizeof(int32_t)] = (uint8_t)(e->at - landing);
    e->state = (gflops_point){.pc = call->target,
                              .block = (uint16_t)(return_address - e->origin),
                              .fixes = is_direct ? 0 : IN_LOOKUP};
    fix_stack(e, GFLOPS_STACK_CALLED);
    gflops_emit_on_task(e, false, 0x8f, 0, /* pop */
                        gflops_task_landings_offset(e->probed) +
                            (uint8_t)return_address * sizeof(uintptr_t));
    fix_stack(e, GFLOPS_STACK_POPPED);
    push(e, return_address, constant);
    fix_stack(e, GFLOPS_STACK_RIGHT);
    if (is_direct)
        gflops_emit_exit(e, GFLOPS_ALWAYS, GFLOPS_EXIT_BRANCH, call->target);
    else
        gflops_emit_lookup(e);

    landing[HIT_AT] = (uint8_t)(e->at - (landing + HIT_AT + 1));
    e->state = (gflops_point){.pc = return_address, .fixes = 1 << GFLOPS_RAX | 1 << GFLOPS_RCX};
    gflops_emit_point(e);
    gflops_emit_unspill_up_to(e, GFLOPS_RCX);
}

void gflops_returns_return(gflops_emitter *e)
{
    GFLOPS_EMIT(e, 0x0f, 0xb6, 0xc8);       /* movzx ecx, al */
    GFLOPS_EMIT(e, 0x65, 0xff, 0x34, 0xcd); /* push [8 * rcx + ...] */
    gflops_emit_32(e, gflops_task_landings_offset(e->probed));
    fix_stack(e, GFLOPS_STACK_PUSHED);
    GFLOPS_EMIT(e, 0xc3);
}

void gflops_backend_close_landings(const gflops_fragment *fragment)
{
    for (size_t i = 0; i < fragment->point_count; i++)
        if (fragment->points[i].stack_fix == GFLOPS_STACK_LANDED)
            __atomic_store_n(fragment->start + fragment->points[i].code + HIT_AT, 0,
                             __ATOMIC_RELEASE);
}
