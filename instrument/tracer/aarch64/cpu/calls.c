/* How aarch64 Linux passes arguments to the kernel and to functions, and what the host's registers
 * are at each instruction of the routines in switch.S. */
#include "instrument/tracer/aarch64/cpu/switch.h"
#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"

#include <linux/futex.h>

#define SVC 0xd4000001
#define NUMBER_REGISTER 8
#define LOOK_BEHIND 12
#define SET_SHADOW_STACK_STATUS 75 /* of prctl, from Linux 6.13 */

/* What gflops_aarch64_park has on the stack. */
typedef struct parked {
    uint64_t next, x28, x16, x17;
    uint64_t x0_to_x3[4], x8; /* only while it blocks signals */
} parked;

static long read_call(const gflops_registers *registers, long arguments[6])
{
    memcpy(arguments, registers->general, 6 * sizeof *arguments);
    return (int)registers->general[NUMBER_REGISTER];
}

long gflops_backend_syscall_of(const gflops_task *task, long arguments[6])
{
    return read_call(&task->cpu.registers, arguments);
}

uintptr_t gflops_backend_make_syscall(gflops_task *task)
{
    task->cpu.registers.predicates = NULL;
    return gflops_aarch64_jump_for(gflops_program ? gflops_aarch64_call : gflops_aarch64_park);
}

/* No call keeps SVE's registers. */
static void finish_call(gflops_registers *registers, uint8_t call, uintptr_t pc, int64_t result)
{
    registers->general[0] = (uint64_t)result;
    registers->pc = pc;
    registers->predicates = NULL;
    registers->call = call;
}

void gflops_backend_finish_syscall(gflops_task *task, long result)
{
    gflops_registers *registers = &task->cpu.registers;
    finish_call(registers, GFLOPS_AFTER_SYSCALL, registers->pc + GFLOPS_ARCH_SYSCALL_BYTES, result);
}

bool gflops_backend_syscall_unbinds(long number, const long arguments[6])
{
    (void)number;
    (void)arguments;
    return false;
}

bool gflops_backend_syscall_adds_shadow_stack(long number, const long arguments[6])
{
    return number == SYS_prctl && (int)arguments[0] == SET_SHADOW_STACK_STATUS &&
           (arguments[1] & 1);
}

uintptr_t gflops_backend_argument(const gflops_task *task, unsigned index)
{
    return task->cpu.registers.general[index];
}

uintptr_t gflops_backend_return_address(const gflops_task *task)
{
    return task->cpu.registers.general[GFLOPS_LINK_REGISTER];
}

void gflops_backend_return(gflops_task *task, int64_t result)
{
    finish_call(&task->cpu.registers, GFLOPS_AFTER_GATE, gflops_backend_return_address(task),
                result);
}

static bool recover_call(const gflops_task *task, gflops_registers *registers)
{
    if (!gflops_is_up_to(registers->pc, gflops_aarch64_calling, gflops_aarch64_called))
        return false;
    gflops_arch_unbind(&task->cpu, registers);
    registers->pc = task->cpu.registers.pc + (registers->pc - (uintptr_t)gflops_aarch64_calling);
    return true;
}

static bool recover_parked(gflops_registers *registers)
{
    uintptr_t pc = registers->pc;
    if (!gflops_is_up_to(pc, gflops_aarch64_parked, gflops_aarch64_park_rise))
        return false;
    uint64_t *general = registers->general;
    const parked *saved = (const parked *)general[GFLOPS_SP];
    if (gflops_is_inside(pc, gflops_aarch64_park_blocking, gflops_aarch64_park_reloaded)) {
        memcpy(general, saved->x0_to_x3, sizeof saved->x0_to_x3);
        general[NUMBER_REGISTER] = saved->x8;
    }
    general[16] = saved->x16;
    general[17] = saved->x17;
    general[GFLOPS_TASK_REGISTER] = saved->x28;
    general[GFLOPS_SP] += GFLOPS_PARKED_BYTES;
    bool done = pc >= (uintptr_t)gflops_aarch64_park_woken;
    registers->pc = saved->next - (done ? 0 : GFLOPS_ARCH_SYSCALL_BYTES);
    return true;
}

/* The gate is a function, and so x9 and x10 are its own. */
static bool recover_gate(gflops_task *task, gflops_registers *registers)
{
    uintptr_t pc = registers->pc;
    uint64_t *general = registers->general;
    if (gflops_is_inside(pc, gflops_aarch64_detached, gflops_aarch64_detach_unblocked))
        task->cpu.deferred |= general[10];
    if (gflops_is_up_to(pc, gflops_aarch64_detached, gflops_aarch64_detach_return) ||
        gflops_is_up_to(pc, gflops_aarch64_gate_answered, gflops_aarch64_gate_return)) {
        general[0] = general[9];
        registers->pc = general[GFLOPS_LINK_REGISTER];
        return true;
    }
    if (!gflops_is_inside(pc, (const void *)gflops_backend_gate, gflops_aarch64_gate_blocked))
        return false;
    if (pc >= (uintptr_t)gflops_aarch64_gate_blocking) {
        general[0] = general[9];
        general[1] = general[10];
    }
    registers->pc = (uintptr_t)gflops_backend_gate;
    return true;
}

bool gflops_backend_recover_routine(gflops_task *task, gflops_registers *registers)
{
    return recover_call(task, registers) || recover_parked(registers) ||
           recover_gate(task, registers);
}

ucontext_t *gflops_backend_sleeping_frame(const gflops_registers *registers, bool *over)
{
    if (!gflops_is_inside(registers->pc, gflops_aarch64_sleep_unblocked,
                          gflops_aarch64_sleep_blocked))
        return NULL;
    ucontext_t *frame = (ucontext_t *)(gflops_sp(registers) + GFLOPS_INFO_BYTES);
    if (gflops_is_inside(registers->pc, gflops_aarch64_sleep_over, gflops_aarch64_sleep_stored) &&
        (long)registers->general[0] != -ENOSYS)
        frame->uc_mcontext.regs[0] = registers->general[0];
    *over = (long)frame->uc_mcontext.regs[0] != -EINTR;
    return frame;
}

/* The value that the instruction gave x0, if it is a move, or a load from the stack. Its source
 * must not be among the registers that have changed since. */
static bool evaluate(uint32_t word, const uint64_t general[32], uint32_t changed, long *value)
{
    unsigned moved = word >> 16 & 31, base = word >> 5 & 31, offset = word >> 10 & 0xfff;
    unsigned source = GFLOPS_SP;
    bool is_wide = word >> 31;
    *value = 0;
    if ((word & 0x7fe0ffe0) == 0x2a0003e0 && moved != 31) { /* mov */
        *value = (long)general[source = moved];
    } else if ((word & 0xfffffc00) == 0x93407c00 && base != 31) { /* sxtw */
        *value = (int32_t)general[source = base];
    } else if ((word & 0x7fc00000) == 0x11000000) { /* add a constant */
        *value = (long)(general[source = base] + offset);
    } else if ((word & 0x7fe00000) == 0x52800000) { /* mov a constant */
        *value = word >> 5 & 0xffff;
    } else if ((word & 0xbfc003e0) == 0xb94003e0) { /* ldr from sp */
        size_t size = word >> 30 & 1 ? 8 : 4;
        return gflops_kernel_read(value, general[GFLOPS_SP] + offset * size, size);
    } else {
        return false;
    }
    *value = is_wide ? *value : (uint32_t)*value;
    return !(changed >> source & 1);
}

/* The result has replaced the first argument. glibc sets that just before the call, among the
 * others. */
static bool find_first_argument(const gflops_registers *registers, const uint32_t code[LOOK_BEHIND],
                                long *argument)
{
    uint32_t changed = 1;
    for (int i = LOOK_BEHIND - 2; i >= 0; i--) {
        uint32_t word = code[i];
        unsigned target = word & 31;
        if (target == 0)
            return evaluate(word, registers->general, changed, argument);
        if (!evaluate(word, registers->general, 0, argument))
            return false;
        changed |= 1U << target;
    }
    return false;
}

/* A timed sleep that cannot be made again can still go on by restart_syscall, in a span. */
bool gflops_backend_interrupted_syscall(const gflops_registers *registers, gflops_sleep *sleep)
{
    uint32_t code[LOOK_BEHIND];
    if ((long)registers->general[0] != -EINTR ||
        !gflops_kernel_read(code, registers->pc - sizeof code, sizeof code) ||
        code[LOOK_BEHIND - 1] != SVC)
        return false;
    gflops_sleep found = {.pc = registers->pc};
    found.number = read_call(registers, found.arguments);
    if (!sleep->is_over && found.pc == sleep->pc &&
        (found.number == sleep->number || found.number == SYS_restart_syscall) &&
        memcmp(found.arguments + 1, sleep->arguments + 1, 5 * sizeof(long)) == 0)
        return true;

    bool is_known = find_first_argument(registers, code, &found.arguments[0]);
    if (!is_known && found.number == SYS_futex && found.arguments[3] &&
        (found.arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET)
        found.number = SYS_restart_syscall;
    found.is_over = !is_known;
    *sleep = found;
    return is_known || (!gflops_program && gflops_sleep_needs_restart_syscall(sleep) &&
                        !gflops_backend_has_shadow_stack());
}

void gflops_backend_restart_syscall(gflops_registers *registers, const gflops_sleep *sleep)
{
    registers->general[0] = (uint64_t)sleep->arguments[0];
    registers->general[NUMBER_REGISTER] = (uint64_t)sleep->number;
    registers->pc -= GFLOPS_ARCH_SYSCALL_BYTES;
}

bool gflops_backend_is_leaving(uintptr_t pc)
{
    return gflops_is_inside(pc, gflops_aarch64_leaving, gflops_aarch64_left) ||
           gflops_is_inside(pc, gflops_aarch64_call, gflops_aarch64_calling) ||
           gflops_is_inside(pc, gflops_aarch64_park, gflops_aarch64_parked);
}

bool gflops_backend_is_past_syscall(uintptr_t pc)
{
    return gflops_backend_is_leaving(pc) || gflops_backend_has_returned(pc) ||
           gflops_is_up_to(pc, gflops_aarch64_park_woken + 4, gflops_aarch64_park_rise);
}

bool gflops_backend_is_returning(uintptr_t pc)
{
    return gflops_is_inside(pc, gflops_aarch64_returning, gflops_aarch64_returned);
}

bool gflops_backend_has_returned(uintptr_t pc)
{
    return pc == (uintptr_t)gflops_aarch64_after_signal;
}

bool gflops_backend_is_parked(uintptr_t pc)
{
    return pc == (uintptr_t)gflops_aarch64_park_woken || pc == (uintptr_t)gflops_aarch64_sleep_over;
}

bool gflops_backend_is_breakpoint(uintptr_t pc)
{
    return (*(const uint32_t *)pc & 0xffe0001f) == 0xd4200000; /* brk */
}

uintptr_t gflops_backend_breakpoint_before(const siginfo_t *info, uintptr_t pc)
{
    (void)info;
    return pc;
}
