/* From any instruction of a fragment back to the host's state. A sequence that stands for one of
 * the host's instructions has no effect on that state before its last step, so it is simply begun
 * again; an indirect branch that has been taken is finished. */
#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/paths.h"

#define LAHF_FLAGS 0xd5
#define OVERFLOW_FLAG 0x800
#define ADDED_CODE \
    (GFLOPS_FIX_RAX | GFLOPS_FIX_RCX | GFLOPS_FIX_RDX | GFLOPS_FIX_FLAGS | GFLOPS_FIX_PROBE)

static void restore(gflops_cpu *cpu, const gflops_point *point, gflops_registers *registers)
{
    uint64_t rax = registers->general[GFLOPS_RAX];
    cpu->shadow_top += !!(point->fixes & GFLOPS_FIX_POPPED) - !!(point->fixes & GFLOPS_FIX_PUSHED);
    if (point->fixes & GFLOPS_FIX_FLAGS)
        registers->flags = (registers->flags & ~(uint64_t)(LAHF_FLAGS | OVERFLOW_FLAG)) |
                           (rax >> 8 & LAHF_FLAGS) | (rax & 1 ? OVERFLOW_FLAG : 0);
    for (unsigned reg = GFLOPS_RAX; reg <= GFLOPS_RDX; reg++)
        if (point->fixes & 1U << reg)
            registers->general[reg] = cpu->spills[reg];
    if (point->fixes & GFLOPS_FIX_FAR)
        registers->general[point->far_register] = cpu->far_spill;
}

/* How far the stack pointer is from the host's. */
static int stack_offset(const gflops_point *point)
{
    return ((point->stack_fix == GFLOPS_STACK_POPPED) - (point->stack_fix == GFLOPS_STACK_PUSHED)) *
           (int)sizeof(uintptr_t);
}

static void restore_stack(const gflops_fragment *fragment, const gflops_point *point,
                          gflops_registers *registers)
{
    uintptr_t sp = registers->general[GFLOPS_RSP] -= (uint64_t)stack_offset(point);
    uintptr_t return_address = fragment->pc + point->block;
    if (point->stack_fix >= GFLOPS_STACK_PUSHED)
        memcpy((void *)(sp - sizeof(uintptr_t)), &registers->pc, sizeof(uintptr_t));
    else if (point->stack_fix != GFLOPS_STACK_RIGHT)
        memcpy((void *)sp, &return_address, sizeof(uintptr_t));
}

/* Includes the iteration under way once the register has moved in it. A 32-bit register can come
 * all the way round, but no further. */
static uint64_t loop_distance(const gflops_loop *loop, uint64_t start, uint64_t now, bool moved)
{
    uint64_t step = (uint64_t)(loop->step < 0 ? -loop->step : loop->step);
    uint64_t distance = (loop->step < 0 ? start - now : now - start) - (moved ? step : 0);
    return (loop->bits == 32 ? (uint32_t)distance : distance) + (moved ? step : 0);
}

uint64_t gflops_backend_iterations(const gflops_task *task, const gflops_fragment *fragment)
{
    const gflops_loop *loop = &fragment->loop;
    if (!loop->step)
        return 1;
    uint64_t now = task->cpu.registers.general[loop->reg];
    uint64_t step = (uint64_t)(loop->step < 0 ? -loop->step : loop->step);
    return loop_distance(loop, task->cpu.loop_start, now, false) / step ?: 1;
}

static void settle(gflops_task *task, const gflops_fragment *fragment, const gflops_point *point,
                   const gflops_registers *registers)
{
    if (point->amount_slot)
        *gflops_paths_counter(task, point->amount_slot) -=
            (int64_t)(point->fixes & GFLOPS_FIX_REPEAT ? registers->general[GFLOPS_RCX]
                                                       : task->cpu.amount);
    if (!point->slot)
        return;

    unsigned done = (unsigned)(registers->pc - fragment->pc - point->block);
    bool counted = point->fixes & GFLOPS_FIX_COUNTED;
    if (point->fixes & GFLOPS_FIX_LOOP) {
        const gflops_loop *loop = &fragment->loop;
        counted = done > loop->update;
        *gflops_paths_counter(task, point->slot) += (int64_t)loop_distance(
            loop, task->cpu.loop_start, registers->general[loop->reg], counted);
    }
    if (counted)
        gflops_slot_count_part(task, point->slot, done, UINT16_MAX, -1);
    else
        gflops_slot_count_part(task, point->slot, 0, done, 1);
}

int64_t gflops_backend_loop_progress(gflops_task *task, const gflops_fragment *fragment,
                                     gflops_registers registers, uint32_t *slot)
{
    const gflops_point *point = gflops_fragment_point(fragment, registers.pc);
    *slot = point->fixes & GFLOPS_FIX_LOOP && !gflops_follows_calls() ? point->slot : 0;
    if (!*slot)
        return 0;
    restore(&task->cpu, point, &registers);
    return (int64_t)loop_distance(&fragment->loop, task->cpu.loop_start,
                                  registers.general[fragment->loop.reg], false);
}

bool gflops_backend_locate(const gflops_fragment *fragment, gflops_registers *registers)
{
    uintptr_t offset = registers->pc - (uintptr_t)fragment->start;
    const gflops_point *point = gflops_fragment_point(fragment, registers->pc);
    registers->pc = gflops_point_pc(point, offset, registers->general[GFLOPS_RAX]);
    if (point->stack_fix == GFLOPS_STACK_CALLED) {
        registers->pc = fragment->pc + point->block - 1;
        registers->general[GFLOPS_RSP] += sizeof(uintptr_t);
    }
    /* A sample falls on the instruction after the one that took the time. These follow a call and a
     * ret, which the host would have made too. */
    if (point->stack_fix == GFLOPS_STACK_CALLED || point->stack_fix == GFLOPS_STACK_LANDED)
        return true;
    return !(point->fixes & ADDED_CODE) && point->stack_fix == GFLOPS_STACK_RIGHT;
}

void gflops_backend_recover(gflops_task *task, const gflops_fragment *fragment,
                            gflops_registers *registers)
{
    uintptr_t offset = registers->pc - (uintptr_t)fragment->start;
    const gflops_point *point = gflops_fragment_point(fragment, registers->pc);
    registers->pc = gflops_point_pc(point, offset, registers->general[GFLOPS_RAX]);
    restore(&task->cpu, point, registers);
    restore_stack(fragment, point, registers);
    settle(task, fragment, point, registers);
    task->cpu.loop_state = GFLOPS_LOOP_COUNTED;
    size_t words = gflops_journal_length(&task->journal);
    if (point->fixes & GFLOPS_FIX_STRING && words > 0)
        task->journal.words[words - 1] -= registers->general[GFLOPS_RCX];
}
