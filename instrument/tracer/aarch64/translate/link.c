#include "instrument/tracer/aarch64/translate/link.h"

#include "instrument/tracer/aarch64/cpu/switch.h"
#include "instrument/tracer/aarch64/translate/borrow.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/targets.h"

#define MAX_LINKS 1024
#define WORD sizeof(uint32_t)
#define TABLE_BYTES (GFLOPS_TARGET_BUCKETS * sizeof(uintptr_t))

/* In CTR_EL0: the caches need no cleaning, or no invalidating, for instructions. */
#define DATA_IS_COHERENT (1U << 28)
#define CODE_IS_COHERENT (1U << 29)

_Static_assert(sizeof(gflops_link) == 64, "a stub is found by its address");
_Static_assert(GFLOPS_MAX_WORDS *WORD + MAX_LINKS * sizeof(gflops_link) + 64 <
                   GFLOPS_ARCH_FRAGMENT_BYTES,
               "a fragment fits");

void gflops_publish_code(const void *start, const void *end)
{
    /* Reading it traps to the kernel on some CPUs, such as early Neoverse N1. It is never 0. */
    static uint64_t caches;
    if (!caches)
        __asm__ volatile("mrs %0, ctr_el0" : "=r"(caches));
    uintptr_t data_line = WORD << (caches >> 16 & 15), code_line = WORD << (caches & 15);
    if (!(caches & DATA_IS_COHERENT))
        for (uintptr_t at = (uintptr_t)start & -data_line; at < (uintptr_t)end; at += data_line)
            __asm__ volatile("dc cvau, %0" : : "r"(at) : "memory");
    __asm__ volatile("dsb ish" : : : "memory");
    if (!(caches & CODE_IS_COHERENT))
        for (uintptr_t at = (uintptr_t)start & -code_line; at < (uintptr_t)end; at += code_line)
            __asm__ volatile("ic ivau, %0" : : "r"(at) : "memory");
    __asm__ volatile("dsb ish; isb" : : : "memory");
}

/* A table is aligned to its size, so that a lookup can insert the index into its address. */
void gflops_backend_start_zone(gflops_zone *zone)
{
    static char room[3 * TABLE_BYTES];

    (void)zone;
    if (!gflops_targets)
        gflops_targets_start((void *)(room + -(uintptr_t)room % TABLE_BYTES),
                             (uintptr_t)gflops_aarch64_miss);
}

static void write_stub(gflops_link *link)
{
    const uint32_t stub[] = {
        a64_pair(A64_STP, X16, X17, GFLOPS_TASK_REGISTER,
                 GFLOPS_IN_TASK(cpu.registers.general[X16])),
        a64_adr(false, X16, -(int64_t)WORD),
        a64_with_distance(A64_LDR_LITERAL | X17, offsetof(gflops_link, far) - 2 * WORD),
        a64_br(X17),
    };
    __builtin_memcpy(link->stub, stub, sizeof stub);
}

bool gflops_backend_recover_stub(const gflops_task *task, const gflops_link *link,
                                 gflops_registers *registers)
{
    if (registers->pc != (uintptr_t)link->stub) {
        registers->general[X16] = task->cpu.registers.general[X16];
        registers->general[X17] = task->cpu.registers.general[X17];
    }
    return true;
}

void gflops_emit_exit(gflops_emitter *e, gflops_exit exit, uintptr_t target)
{
    gflops_borrow_give_back(e, GFLOPS_ALL_REGISTERS);
    e->is_full |= e->older_links - e->zone->links == MAX_LINKS;
    if (e->is_full)
        return;
    gflops_link *link = --e->zone->links;
    link->exit = exit;
    link->site = (uint16_t)((size_t)(e->at - e->start) * WORD);
    link->far = (uintptr_t)gflops_aarch64_enter;
    link->target = target;
    write_stub(link);
    gflops_emit_branch(e, A64_B, link->stub);
}

/* What arch.h expects before any place that is reached through a register. */
static void emit_arrival(gflops_emitter *e)
{
    gflops_emit_fix(e, GFLOPS_FIX_X16_X17, 0);
    gflops_borrow_give_back(e, 1U << X16);
}

static void emit_exit_path(gflops_emitter *e, const gflops_cold_path *path)
{
    gflops_emit_fix(e, GFLOPS_FIX_OVERHEAD, 0);
    gflops_emit_exit(e, path->exit, path->argument);
    if (path->exit < GFLOPS_EXIT_JOURNAL)
        return;
    emit_arrival(e);
    gflops_borrow_as_in(e, &path->state);
    gflops_emit_branch(e, A64_B, path->again);
}

void gflops_emit_retry_if(gflops_emitter *e, uint32_t branch, gflops_exit exit, uintptr_t target,
                          const uint32_t *again)
{
    gflops_emit_cold_path(
        e, (gflops_cold_path){emit_exit_path, target, exit, .state = e->state, .again = again});
    gflops_emit(e, branch);
}

void gflops_emit_exit_if(gflops_emitter *e, uint32_t branch, gflops_exit exit, uintptr_t target)
{
    gflops_emit_retry_if(e, branch, exit, target, e->at + 1);
}

uintptr_t gflops_backend_after(const gflops_link *link)
{
    return (uintptr_t)link->owner->start + link->site + 2 * WORD;
}

/* A thread may be in the stub, so its jump changes before the branch does. */
void gflops_backend_aim(gflops_link *link, const uint8_t *code)
{
    uint8_t *site = link->owner->start + link->site;
    bool near = code && code - site >= -A64_B_REACH && code - site < A64_B_REACH;
    if (!near)
        __atomic_store_n(&link->far,
                         code ? (uintptr_t)code - WORD : (uintptr_t)gflops_aarch64_enter,
                         __ATOMIC_RELEASE);
    __atomic_store_n((uint32_t *)site, a64_with_distance(A64_B, (near ? code : link->stub) - site),
                     __ATOMIC_RELEASE);
    gflops_publish_code(site, site + WORD);
}

void gflops_emit_entry(gflops_emitter *e, bool indirect)
{
    if (indirect) {
        /* Another core may load this ahead of the table that leads it here. */
        *gflops_targets_next((uint8_t *)e->start) = (uintptr_t)gflops_aarch64_miss;
        gflops_emit_fix(e, GFLOPS_FIX_TARGET | GFLOPS_FIX_X16_X17, 0);
        gflops_emit_branch(e, A64_LDR_LITERAL | X17, gflops_targets_next((uint8_t *)e->start));
        gflops_emit(e, a64_br(X17));
        gflops_emit(e, gflops_emit_literal(e, X17, e->origin));
        gflops_emit(e, a64_operate(A64_EOR, X17, X17, X16));
        gflops_emit_branch(e, A64_CBNZ | X17, e->start);
        gflops_emit_fix(e, 0, GFLOPS_FIX_TARGET);
    }
    emit_arrival(e);
}

void gflops_emit_lookup(gflops_emitter *e)
{
    gflops_emit_constant(e, X17, (uintptr_t)gflops_targets[e->probed] / sizeof(uintptr_t));
    gflops_emit(e, a64_bfxil(X17, X16, 2, __builtin_ctz(GFLOPS_TARGET_BUCKETS)));
    gflops_emit(e, a64_lsl(X17, X17, 3));
    gflops_emit(e, a64_access(A64_LDR, X17, X17, 0));
    gflops_emit(e, a64_br(X17));
}
