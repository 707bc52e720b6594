/* How fragments lead to one another.
 *
 * A direct branch is patched to its target, by one store, so other threads may run through it
 * meanwhile. An indirect one jumps through core/targets.h, whose entries leave the flags alone. */
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/x86_64/cpu/cpu.h"
#include "instrument/tracer/x86_64/cpu/switch.h"
#include "instrument/tracer/x86_64/translate/emit.h"

#define CACHE_LINE 64
#define STUB_JUMP_BYTES 6

_Static_assert(sizeof(gflops_link) == CACHE_LINE, "a stub is found by its address");

typedef int32_t displacement __attribute__((aligned(1), may_alias));

/* A zone begins with the addresses of the routines. */
void gflops_backend_start_zone(gflops_zone *zone)
{
    uintptr_t *routines = (uintptr_t *)zone->base;
    routines[GFLOPS_ROUTINE_ENTER] = (uintptr_t)gflops_x86_enter;
    routines[GFLOPS_ROUTINE_STACK_JUMP] = (uintptr_t)gflops_x86_stack_jump;
    zone->next += CACHE_LINE;
}

void gflops_emit_jump_to(gflops_emitter *e, gflops_routine routine)
{
    GFLOPS_EMIT(e, 0xff, 0x25);
    gflops_emit_relative(e, (uintptr_t)e->zone->base + routine * sizeof(uintptr_t), 0);
}

static void write_stub(gflops_emitter *e, gflops_link *link)
{
    uint8_t *resume = e->at;
    e->at = link->stub;
    GFLOPS_EMIT(e, 0xff, 0x25);
    gflops_emit_relative(e, (uintptr_t)&link->far, 0);
    gflops_emit_store(e, GFLOPS_IN_CPU(registers.general[GFLOPS_RAX]), GFLOPS_RAX);
    GFLOPS_EMIT(e, 0x48, 0x8d, 0x05); /* lea rax */
    gflops_emit_relative(e, (uintptr_t)link, 0);
    gflops_emit_jump_to(e, GFLOPS_ROUTINE_ENTER);
    e->at = resume;
}

void gflops_emit_exit(gflops_emitter *e, int condition, gflops_exit exit, uintptr_t target)
{
    /* A store is seen whole by instruction fetch only within a cache line. */
    size_t in_line = ((uintptr_t)e->at + (condition == GFLOPS_ALWAYS ? 1 : 2)) % CACHE_LINE;
    if (in_line > CACHE_LINE - sizeof(displacement))
        gflops_emit_nops(e, CACHE_LINE - in_line);
    if (condition == GFLOPS_ALWAYS)
        GFLOPS_EMIT(e, 0xe9);
    else
        GFLOPS_EMIT(e, 0x0f, (uint8_t)(0x80 | condition));

    gflops_link *link = --e->zone->links;
    link->exit = exit;
    link->site = (uint16_t)(e->at - e->start);
    link->far = (uintptr_t)link->stub + STUB_JUMP_BYTES;
    link->target = target;
    write_stub(e, link);
    gflops_emit_relative(e, (uintptr_t)link->stub, 0);
}

void gflops_emit_exit_unless_rcx_is_zero(gflops_emitter *e, gflops_exit exit, uintptr_t target)
{
    GFLOPS_EMIT(e, 0xe3, 0);
    uint8_t *after = e->at;
    gflops_emit_exit(e, GFLOPS_ALWAYS, exit, target);
    after[-1] = (uint8_t)(e->at - after);
}

uintptr_t gflops_backend_after(const gflops_link *link)
{
    return (uintptr_t)link->owner->start + link->site + sizeof(displacement);
}

void gflops_backend_aim(gflops_link *link, const uint8_t *code)
{
    volatile displacement *site = (displacement *)(link->owner->start + link->site);
    const uint8_t *after = link->owner->start + link->site + sizeof *site;
    bool near = code && code - after == (int32_t)(code - after);
    if (!near)
        __atomic_store_n(&link->far, (uintptr_t)(code ? code : link->stub + STUB_JUMP_BYTES),
                         __ATOMIC_RELEASE);
    atomic_thread_fence(memory_order_release);
    *site = (int32_t)((near ? code : link->stub) - after);
}

void gflops_emit_entry(gflops_emitter *e, uintptr_t pc)
{
    e->state = (gflops_point){.fixes = GFLOPS_FIX_TARGET | GFLOPS_FIX_RAX | GFLOPS_FIX_RCX};
    gflops_emit_point(e);
    GFLOPS_EMIT(e, 0xff, 0x25);
    gflops_emit_relative(e, (uintptr_t)gflops_targets_next(e->start), 0);
    gflops_emit_nops(e, (size_t)(e->start + GFLOPS_ENTRY_AT - e->at));

    /* loop branches unless rcx is 1, so a hit falls through; jrcxz needs a 0, and must branch. */
    uintptr_t addend = gflops_x86_loop_is_fast - pc;
    if (pc <= INT32_MAX) {
        GFLOPS_EMIT(e, 0x48, 0x8d, 0x88); /* lea rcx, [rax + ...] */
        gflops_emit_32(e, (uint32_t)addend);
    } else {
        gflops_emit_constant(e, GFLOPS_RCX, addend);
        GFLOPS_EMIT(e, 0x48, 0x8d, 0x0c, 0x01); /* lea rcx, [rcx + rax] */
    }
    if (!gflops_x86_loop_is_fast)
        GFLOPS_EMIT(e, 0xe3, 2);
    GFLOPS_EMIT(e, gflops_x86_loop_is_fast ? 0xe2 : 0xeb, (uint8_t)(e->start - (e->at + 2)));
    gflops_emit_unspill_up_to(e, GFLOPS_RCX);
}

void gflops_emit_lookup(gflops_emitter *e)
{
    GFLOPS_EMIT(e, 0x0f, 0xb7, 0xc8); /* movzx ecx, ax */
    GFLOPS_EMIT(e, 0xff, 0x24, 0xcd); /* jmp [8 * rcx + ...] */
    gflops_emit_32(e, (uint32_t)(uintptr_t)gflops_targets[e->probed]);
}

/* After its first jump, a stub always leads to the dispatcher. */
bool gflops_backend_recover_stub(const gflops_task *task, const gflops_link *link,
                                 gflops_registers *registers)
{
    (void)task;
    return registers->pc == (uintptr_t)link->stub;
}
