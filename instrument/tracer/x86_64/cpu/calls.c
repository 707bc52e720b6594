/* How x86-64 Linux passes arguments: to the kernel, to functions and to signal handlers. */
#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/x86_64/cpu/switch.h"

#include <asm/prctl.h>

#define TRAP_FLAG 0x100
#define INT3 0xcc
#define MOV_TO_EAX 0xb8
#define MOV_FROM_MEMORY 0x8b
#define LOOK_BEHIND_BYTES 24
#define ENABLE_SHADOW_STACK 0x5001 /* ARCH_SHSTK_ENABLE, from Linux 6.6 */

static const uint8_t context_slots[16] = {
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
};

static void read_arguments(const gflops_registers *registers, long arguments[6])
{
    static const uint8_t order[6] = {GFLOPS_RDI, GFLOPS_RSI, GFLOPS_RDX,
                                     GFLOPS_R10, GFLOPS_R8,  GFLOPS_R9};
    for (size_t i = 0; i < 6; i++)
        arguments[i] = (long)registers->general[order[i]];
}

long gflops_backend_syscall_of(const gflops_task *task, long arguments[6])
{
    read_arguments(&task->cpu.registers, arguments);
    return (int)task->cpu.registers.general[GFLOPS_RAX];
}

uintptr_t gflops_backend_make_syscall(gflops_task *task)
{
    task->cpu.registers.general[GFLOPS_RCX] = task->sleep.pc;
    return (uintptr_t)(gflops_program ? gflops_x86_call : gflops_x86_park);
}

void gflops_backend_finish_syscall(gflops_task *task, long result)
{
    gflops_registers *registers = &task->cpu.registers;
    registers->pc += GFLOPS_ARCH_SYSCALL_BYTES;
    registers->general[GFLOPS_RAX] = (uint64_t)result;
    registers->general[GFLOPS_RCX] = registers->pc;
    registers->general[GFLOPS_R11] = registers->flags;
}

uintptr_t gflops_backend_thread_pointer(void)
{
    uintptr_t pointer = 0;
    GFLOPS_SYSCALL(arch_prctl, ARCH_GET_FS, &pointer);
    return pointer;
}

bool gflops_backend_syscall_unbinds(long number, const long arguments[6])
{
    return number == SYS_arch_prctl && (int)arguments[0] == ARCH_SET_GS;
}

bool gflops_backend_syscall_adds_shadow_stack(long number, const long arguments[6])
{
    return number == SYS_arch_prctl && (int)arguments[0] == ENABLE_SHADOW_STACK;
}

/* As ret does, with this many bytes in all. */
static void pop_pc(gflops_registers *registers, size_t bytes)
{
    registers->pc = *(const uintptr_t *)gflops_sp(registers);
    registers->general[GFLOPS_RSP] += bytes;
}

static bool recover_syscall(const gflops_task *task, gflops_registers *registers)
{
    const char *pc = (const char *)registers->pc;
    uint64_t *next = &registers->general[GFLOPS_RCX], *sp = &registers->general[GFLOPS_RSP];
    bool parked = gflops_is_up_to(registers->pc, gflops_x86_park, gflops_x86_park_rise);
    if (pc == gflops_x86_call || pc == gflops_x86_called)
        *next = task->cpu.registers.general[GFLOPS_RCX];
    else if (!parked)
        return false;
    else if (pc >= gflops_x86_park_stored)
        *next = *(const uint64_t *)*sp;

    if (parked && pc >= gflops_x86_park_store)
        *sp += GFLOPS_PARKED_BYTES;
    bool done = parked ? pc >= gflops_x86_park_woken : pc == gflops_x86_called;
    registers->pc = *next - (done ? 0 : GFLOPS_ARCH_SYSCALL_BYTES);
    return true;
}

static bool recover_detached(gflops_task *task, gflops_registers *registers)
{
    static const uint8_t order[] = {GFLOPS_RAX, GFLOPS_RCX, GFLOPS_RDX, GFLOPS_RSI,
                                    GFLOPS_RDI, GFLOPS_R10, GFLOPS_R11};
    if (!gflops_is_up_to(registers->pc, gflops_x86_detached, gflops_x86_detach_return))
        return false;
    if (registers->pc != (uintptr_t)gflops_x86_detach_return) {
        const uint64_t *saved = (const uint64_t *)gflops_sp(registers);
        for (size_t i = 0; i < sizeof order; i++)
            registers->general[order[i]] = saved[i];
        if (registers->pc < (uintptr_t)gflops_x86_detach_unblocked)
            task->cpu.deferred |= saved[sizeof order];
        registers->general[GFLOPS_RSP] += GFLOPS_DETACH_BYTES;
    }
    pop_pc(registers, GFLOPS_PARKED_BYTES);
    return true;
}

static bool recover_gate(gflops_registers *registers)
{
    uint64_t *general = registers->general;
    if (gflops_is_up_to(registers->pc, gflops_x86_gate_answered, gflops_x86_gate_return)) {
        general[GFLOPS_RAX] = general[GFLOPS_R8];
        pop_pc(registers, sizeof(uintptr_t));
        return true;
    }
    if (!gflops_is_inside(registers->pc, (const void *)gflops_backend_gate,
                          gflops_x86_gate_blocked))
        return false;
    if (registers->pc >= (uintptr_t)gflops_x86_gate_blocking) {
        general[GFLOPS_RDI] = general[GFLOPS_R8];
        general[GFLOPS_RSI] = general[GFLOPS_R9];
    }
    registers->pc = (uintptr_t)gflops_backend_gate;
    return true;
}

bool gflops_backend_recover_routine(gflops_task *task, gflops_registers *registers)
{
    return recover_syscall(task, registers) || recover_detached(task, registers) ||
           recover_gate(registers);
}

ucontext_t *gflops_backend_sleeping_frame(const gflops_registers *registers, bool *over)
{
    if (!gflops_is_inside(registers->pc, gflops_x86_sleep_unblocked, gflops_x86_sleep_blocked))
        return NULL;
    ucontext_t *frame = (ucontext_t *)(gflops_sp(registers) + sizeof(uintptr_t));
    greg_t *result = &frame->uc_mcontext.gregs[REG_RAX];
    if (registers->pc == (uintptr_t)gflops_x86_sleep_over)
        *result = (greg_t)registers->general[GFLOPS_RAX];
    *over = *result != -EINTR;
    return frame;
}

/* Whether the code is nothing but loads from the stack into other registers than rax. */
static bool only_loads_arguments(const uint8_t *at, const uint8_t *end)
{
    while (end - at >= 3) {
        uint8_t rex = (*at & 0xf0) == 0x40 ? *at++ : 0;
        bool into_rax = !(rex & 4) && !(at[1] & 0x38);
        if (at[0] != MOV_FROM_MEMORY || (at[1] & 0x87) != 0x04 || at[2] != 0x24 || into_rax)
            return false;
        at += at[1] & 0x40 ? 4 : 3;
    }
    return at == end;
}

/* glibc loads a call's number just before it, or before the last of its arguments. -1 otherwise. */
static long number_before(uintptr_t pc)
{
    uint8_t code[LOOK_BEHIND_BYTES];
    if (!gflops_kernel_read(code, pc - sizeof code, sizeof code))
        return -1;
    const uint8_t *call = code + sizeof code - GFLOPS_ARCH_SYSCALL_BYTES;
    for (size_t distance = 2; distance <= (size_t)(call - code); distance++) {
        const uint8_t *at = call - distance;
        if (at[0] == 0x31 && at[1] == 0xc0 && only_loads_arguments(at + 2, call))
            return 0; /* xor eax, eax */
        if (distance >= 5 && at[0] == MOV_TO_EAX && at[2] < 4 && !at[3] && !at[4] &&
            only_loads_arguments(at + 5, call))
            return at[1] | at[2] << 8;
    }
    return -1;
}

/* The kernel leaves the address after the call in rcx, but not its number. The address alone does
 * not tell that, since syscall() makes every call at the same one. */
bool gflops_backend_interrupted_syscall(const gflops_registers *registers, gflops_sleep *sleep)
{
    if ((long)registers->general[GFLOPS_RAX] != -EINTR ||
        registers->general[GFLOPS_RCX] != registers->pc)
        return false;
    gflops_sleep found = {.pc = registers->pc};
    read_arguments(registers, found.arguments);
    if (found.pc == sleep->pc &&
        memcmp(found.arguments, sleep->arguments, sizeof found.arguments) == 0)
        return true;
    found.number = number_before(found.pc);
    *sleep = found;
    return found.number >= 0;
}

void gflops_backend_restart_syscall(gflops_registers *registers, const gflops_sleep *sleep)
{
    registers->general[GFLOPS_RAX] = (uint64_t)sleep->number;
    registers->pc -= GFLOPS_ARCH_SYSCALL_BYTES;
}

bool gflops_backend_is_leaving(uintptr_t pc)
{
    return gflops_is_inside(pc, gflops_x86_leaving, gflops_x86_left) ||
           gflops_is_inside(pc, gflops_x86_detaching, gflops_x86_detached);
}

bool gflops_backend_is_past_syscall(uintptr_t pc)
{
    return gflops_backend_is_leaving(pc) || gflops_backend_has_returned(pc) ||
           gflops_is_up_to(pc, gflops_x86_detached, gflops_x86_detach_return) ||
           (pc != (uintptr_t)gflops_x86_park_woken &&
            gflops_is_up_to(pc, gflops_x86_park_woken, gflops_x86_park_rise));
}

bool gflops_backend_is_returning(uintptr_t pc)
{
    return gflops_is_inside(pc, gflops_x86_returning, gflops_x86_returned);
}

bool gflops_backend_has_returned(uintptr_t pc)
{
    return pc == (uintptr_t)gflops_x86_after_signal;
}

bool gflops_backend_is_parked(uintptr_t pc)
{
    return pc == (uintptr_t)gflops_x86_park_woken || pc == (uintptr_t)gflops_x86_sleep_over;
}

uintptr_t gflops_backend_argument(const gflops_task *task, unsigned index)
{
    return task->cpu.registers.general[index == 0 ? GFLOPS_RDI : GFLOPS_RSI];
}

uintptr_t gflops_backend_return_address(const gflops_task *task)
{
    uintptr_t address, place = gflops_sp(&task->cpu.registers);
    return gflops_kernel_read(&address, place, sizeof address) ? address : 0;
}

void gflops_backend_return(gflops_task *task, int64_t result)
{
    gflops_registers *registers = &task->cpu.registers;
    registers->general[GFLOPS_RAX] = (uint64_t)result;
    pop_pc(registers, sizeof(uintptr_t));
}

void gflops_backend_load_context(gflops_registers *registers, const ucontext_t *context)
{
    const greg_t *saved = context->uc_mcontext.gregs;
    for (size_t i = 0; i < 16; i++)
        registers->general[i] = (uint64_t)saved[context_slots[i]];
    registers->flags = (uint64_t)saved[REG_EFL];
    registers->pc = (uintptr_t)saved[REG_RIP];
}

void gflops_backend_store_context(ucontext_t *context, const gflops_registers *registers)
{
    greg_t *saved = context->uc_mcontext.gregs;
    for (size_t i = 0; i < 16; i++)
        saved[context_slots[i]] = (greg_t)registers->general[i];
    saved[REG_EFL] = (greg_t)registers->flags;
    saved[REG_RIP] = (greg_t)registers->pc;
}

bool gflops_backend_must_be_native(const gflops_registers *registers)
{
    return registers->flags & TRAP_FLAG;
}

bool gflops_backend_is_breakpoint(uintptr_t pc)
{
    return *(const uint8_t *)pc == INT3;
}

uintptr_t gflops_backend_breakpoint_before(const siginfo_t *info, uintptr_t pc)
{
    return info->si_signo == SIGTRAP && info->si_code == SI_KERNEL ? pc - 1 : pc;
}

uintptr_t gflops_backend_handler_sp(const ucontext_t *frame)
{
    return (uintptr_t)frame - sizeof(uintptr_t);
}

void gflops_backend_frame_moved(ucontext_t *frame, uintptr_t distance)
{
    frame->uc_mcontext.fpregs = (fpregset_t)((uintptr_t)frame->uc_mcontext.fpregs + distance);
}

ucontext_t *gflops_backend_frame_of(const gflops_task *task)
{
    return (ucontext_t *)gflops_sp(&task->cpu.registers);
}

void gflops_backend_sigreturn(gflops_task *task, ucontext_t *frame)
{
    greg_t *pc = &frame->uc_mcontext.gregs[REG_RIP];
    task->cpu.registers.pc = (uintptr_t)*pc;
    *pc = (greg_t)gflops_x86_after_signal;
    gflops_backend_sigreturn_natively(frame);
}
