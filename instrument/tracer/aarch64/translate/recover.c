/* From any instruction of a fragment back to the host's state. A sequence that stands for one of
 * the host's instructions has no effect on that state before its last step, so it is simply begun
 * again; a branch that has been taken is finished. */
#include "instrument/tracer/aarch64/translate/a64.h"
#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/paths.h"

static const gflops_increment *increments_of(const gflops_fragment *fragment)
{
    return (const gflops_increment *)(fragment->start + fragment->loop.increments);
}

/* Also gives the registers the host's pc and x30. */
static const gflops_point *find_place(const gflops_fragment *fragment, gflops_registers *registers)
{
    const gflops_point *point = gflops_fragment_point(fragment, registers->pc);
    uintptr_t moved = registers->pc - (uintptr_t)fragment->start - point->code;
    registers->pc =
        point->fixes & GFLOPS_FIX_TARGET
            ? registers->general[X16]
            : fragment->pc + (uintptr_t)point->pc + (point->fixes & GFLOPS_FIX_LINEAR ? moved : 0);
    if (point->fixes & GFLOPS_FIX_LINK)
        registers->general[GFLOPS_LINK_REGISTER] = fragment->pc + point->link;
    return point;
}

/* A predicate has a bit for each byte of a vector, and an element's lowest tells. */
static int64_t amount_of(const gflops_task *task, const gflops_increment *increment,
                         const gflops_registers *registers)
{
    if (increment->growth == GFLOPS_BY_ONE)
        return 1;
    if (increment->growth == GFLOPS_BY_REGISTER)
        return (int64_t)task->cpu.amount;
    int active = 0;
    unsigned first = increment->predicate * gflops_arch_vector_bytes;
    for (unsigned bit = first; registers->predicates && bit < first + gflops_arch_vector_bytes;
         bit += 1U << increment->element_size)
        active += registers->predicates[bit / 8] >> bit % 8 & 1;
    return active;
}

static int64_t count_in_register(const gflops_task *task, const gflops_loop *loop,
                                 const gflops_increment *increment,
                                 const gflops_registers *registers)
{
    uint64_t count = registers->general[loop->registers[increment->holder]];
    if (loop->watched >> increment->holder & 1)
        count -= task->cpu.loop_starts[increment->holder];
    return (int64_t)count *
           (increment->growth == GFLOPS_BY_INVARIANT ? amount_of(task, increment, registers) : 1);
}

static void settle(gflops_task *task, const gflops_fragment *fragment, const gflops_point *point,
                   const gflops_registers *registers)
{
    const gflops_increment *increments = increments_of(fragment);
    task->cpu.loop_iterations = 1;
    for (unsigned left = point->pending; left; left &= left - 1) {
        const gflops_increment *increment = &increments[__builtin_ctz(left)];
        int64_t count = count_in_register(task, &fragment->loop, increment, registers);
        *gflops_paths_counter(task, increment->slot) += count;
        if (increment->growth == GFLOPS_BY_ONE && count > 0)
            task->cpu.loop_iterations = (uint64_t)count;
    }

    uintptr_t done = registers->pc - fragment->pc;
    for (const gflops_increment *made = increments; made < increments + point->made; made++)
        if (done < made->end)
            gflops_slot_count_part(task, made->slot,
                                   done > made->start ? (unsigned)done - made->start : 0,
                                   UINT16_MAX, -amount_of(task, made, registers));
}

/* The task's registers may be the very ones that are restored. */
static void restore(const gflops_cpu *cpu, const gflops_loop *loop, const gflops_point *point,
                    gflops_registers *registers)
{
    uint64_t *general = registers->general;
    if (point->fixes & GFLOPS_FIX_X16_X17) {
        general[X16] = cpu->registers.general[X16];
        general[X17] = cpu->registers.general[X17];
    }
    if (point->fixes & GFLOPS_FIX_X14_X15) {
        general[X14] = cpu->spills[0];
        general[X15] = cpu->spills[1];
    }
    if (point->fixes & GFLOPS_FIX_BASE)
        general[point->base] = cpu->base_spill;
    /* Every place that an indirect branch leads to has the task in x28. */
    if (!(point->fixes & GFLOPS_FIX_HOSTS_X28))
        gflops_arch_unbind(cpu, registers);
    for (unsigned i = 0; point->fixes & GFLOPS_FIX_LOOP && i < loop->register_count; i++)
        general[loop->registers[i]] = cpu->loop_spills[i];
}

void gflops_backend_recover(gflops_task *task, const gflops_fragment *fragment,
                            gflops_registers *registers)
{
    const gflops_point *point = find_place(fragment, registers);
    task->cpu.shadow_top +=
        !!(point->fixes & GFLOPS_FIX_POPPED) - !!(point->fixes & GFLOPS_FIX_PUSHED);
    settle(task, fragment, point, registers);
    restore(&task->cpu, &fragment->loop, point, registers);
    task->cpu.loop_state = GFLOPS_LOOP_COUNTED;
}

/* A sample falls on the instruction after the one that took the time. A landing follows a ret,
 * which the host would have made too. */
bool gflops_backend_locate(const gflops_fragment *fragment, gflops_registers *registers)
{
    unsigned fixes = find_place(fragment, registers)->fixes;
    return fixes & GFLOPS_FIX_LANDING || !(fixes & (GFLOPS_FIX_TARGET | GFLOPS_FIX_OVERHEAD));
}

uint64_t gflops_backend_iterations(const gflops_task *task, const gflops_fragment *fragment)
{
    return fragment->loop.is_one_block ? task->cpu.loop_iterations : 1;
}

/* Of the slot that has the most to come. */
int64_t gflops_backend_loop_progress(gflops_task *task, const gflops_fragment *fragment,
                                     gflops_registers registers, uint32_t *slot)
{
    int64_t most = 0;
    *slot = 0;
    unsigned left = gflops_follows_calls() ? 0 : find_place(fragment, &registers)->pending;
    for (; left; left &= left - 1) {
        const gflops_increment *increment = &increments_of(fragment)[__builtin_ctz(left)];
        int64_t count = count_in_register(task, &fragment->loop, increment, &registers);
        if (count > most && gflops_slot_computes(increment->slot)) {
            most = count;
            *slot = increment->slot;
        }
    }
    return most;
}
