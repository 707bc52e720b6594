/* Signal frames: those that the kernel builds, and the tracer's own.
 *
 * A branch to the host needs a register for its target, and on a page that BTI guards it may go
 * only to a landing pad. Unblocking a signal needs a system call, which clears SVE's registers.
 * rt_sigreturn has neither fault: it sets all registers and the mask at once. So the tracer builds
 * frames for it, on its own stack. */
#include "instrument/tracer/aarch64/cpu/registers.h"
#include "instrument/tracer/aarch64/cpu/switch.h"
#include "instrument/tracer/base/globals.h"
#include "instrument/tracer/core/backend.h"

#define PSTATE_FLAGS 0xf0000000UL
#define FRAME_POINTER 29
/* SME's record, which older headers lack; and the flag of SVE's that tells of streaming mode. */
#define ZA_RECORD 0x54366345
#define STREAMING 1

_Static_assert(sizeof(siginfo_t) == GFLOPS_INFO_BYTES, "information");
_Static_assert(offsetof(ucontext_t, uc_sigmask) == GFLOPS_CONTEXT_MASK, "mask");
_Static_assert(offsetof(ucontext_t, uc_mcontext.regs) == GFLOPS_CONTEXT_X0, "x0");

/* SVE's and SME's begin alike, and have no more than this while their registers are not live. */
typedef struct vector_record {
    struct _aarch64_ctx head;
    uint16_t bytes, flags;
    uint32_t unused;
    uint8_t registers[];
} vector_record;

/* The records that do not fit in the context follow it, and an extra_context points at them. */
static void *find_record(const ucontext_t *context, uint32_t magic)
{
    uintptr_t at = (uintptr_t)context->uc_mcontext.__reserved, extra = 0;
    uintptr_t end = (uintptr_t)(context + 1);
    while (at < end) {
        struct _aarch64_ctx *record = (struct _aarch64_ctx *)at;
        if (record->magic == magic)
            return record;
        if (record->magic == EXTRA_MAGIC && !extra) {
            /* Where it must be, and not where it says: the frame may have been moved. The empty
             * record in between is padded to 16 bytes by Linux, but not by qemu-user. */
            const struct extra_context *more = (const struct extra_context *)record;
            at = extra = at + record->size + (more->datap % 16 ?: 16);
            end = extra + more->size;
        } else {
            at = record->magic && record->size ? at + record->size : end;
        }
    }
    return NULL;
}

void gflops_backend_load_context(gflops_registers *registers, const ucontext_t *context)
{
    const mcontext_t *saved = &context->uc_mcontext;
    const vector_record *sve = find_record(context, SVE_MAGIC),
                        *za = find_record(context, ZA_RECORD);
    memcpy(registers->general, saved->regs, sizeof saved->regs);
    registers->general[GFLOPS_SP] = saved->sp;
    registers->pc = saved->pc;
    registers->flags = saved->pstate;
    registers->predicates = sve && sve->head.size > sizeof *sve
                                ? sve->registers + (size_t)GFLOPS_ARCH_VECTOR_REGISTERS * sve->bytes
                                : NULL;
    registers->call = GFLOPS_AFTER_NO_CALL;
    registers->uses_sme = (sve && (sve->flags & STREAMING)) || (za && za->head.size > sizeof *za);
}

/* A task has only the flags of its thread's pstate. */
void gflops_backend_store_context(ucontext_t *context, const gflops_registers *registers)
{
    const uint64_t changing = PSTATE_FLAGS | GFLOPS_PSTATE_BTYPE;
    mcontext_t *saved = &context->uc_mcontext;
    memcpy(saved->regs, registers->general, sizeof saved->regs);
    saved->sp = gflops_sp(registers);
    saved->pc = registers->pc;
    saved->pstate = (saved->pstate & ~changing) | (registers->flags & changing);
}

bool gflops_backend_must_be_native(const gflops_registers *registers)
{
    return registers->uses_sme;
}

uintptr_t gflops_backend_handler_sp(const ucontext_t *frame)
{
    return (uintptr_t)frame - GFLOPS_INFO_BYTES - sizeof(uintptr_t);
}

void gflops_backend_frame_moved(ucontext_t *frame, uintptr_t distance)
{
    struct extra_context *extra = find_record(frame, EXTRA_MAGIC);
    if (extra)
        extra->datap += distance;
}

ucontext_t *gflops_backend_frame_of(const gflops_task *task)
{
    return (ucontext_t *)(gflops_sp(&task->cpu.registers) + GFLOPS_INFO_BYTES);
}

/* A handler starts with most of the registers that the signal interrupted. Go's relies on x28. */
void gflops_aarch64_prepare_handler(gflops_task *task, int number, ucontext_t *frame,
                                    uint64_t frame_record[2], uintptr_t restorer)
{
    gflops_registers *registers = &task->cpu.registers;
    uint64_t *general = registers->general;
    memcpy(general, frame->uc_mcontext.regs, sizeof frame->uc_mcontext.regs);
    frame_record[0] = general[FRAME_POINTER];
    frame_record[1] = general[GFLOPS_LINK_REGISTER];
    general[0] = (uint64_t)number;
    general[1] = general[GFLOPS_SP] = (uintptr_t)frame - GFLOPS_INFO_BYTES;
    general[2] = (uintptr_t)frame;
    general[FRAME_POINTER] = (uintptr_t)frame_record;
    general[GFLOPS_LINK_REGISTER] = restorer;
    registers->flags = frame->uc_mcontext.pstate & PSTATE_FLAGS;
    registers->predicates = NULL;
    registers->call = GFLOPS_AFTER_NO_CALL;
}

void gflops_backend_sigreturn(gflops_task *task, ucontext_t *frame)
{
    mcontext_t *saved = &frame->uc_mcontext;
    task->cpu.registers.pc = saved->pc;
    task->cpu.registers.general[GFLOPS_TASK_REGISTER] = saved->regs[GFLOPS_TASK_REGISTER];
    saved->pc = (uintptr_t)gflops_aarch64_after_signal;
    saved->regs[GFLOPS_TASK_REGISTER] = (uintptr_t)task;
    saved->pstate &= ~GFLOPS_PSTATE_BTYPE;
    gflops_backend_bind(task);
    gflops_backend_sigreturn_natively(frame);
}

/* SVE's record may be too large for the context, so it always is an extra one. */
typedef struct own_frame {
    siginfo_t info;
    union {
        ucontext_t context;
        struct {
            char general[offsetof(ucontext_t, uc_mcontext.__reserved)];
            struct fpsimd_context neon;
            struct extra_context extra;
            _Alignas(16) struct _aarch64_ctx end;
            _Alignas(16)
                uint8_t more[2 * sizeof(vector_record) + GFLOPS_SVE_BYTES(GFLOPS_MAX_VECTOR_BYTES)];
        };
    };
} own_frame;

static void add_vectors(own_frame *frame, const gflops_task *task)
{
    frame->neon.head = (struct _aarch64_ctx){FPSIMD_MAGIC, sizeof frame->neon};
    frame->neon.fpsr = (uint32_t)gflops_registers_fpsr();
    frame->neon.fpcr = (uint32_t)gflops_registers_fpcr();
    gflops_aarch64_copy_neon(frame->neon.vregs);
    if (!task->cpu.registers.predicates)
        return;

    unsigned bytes = gflops_aarch64_vector_bytes();
    uint32_t size = (sizeof(vector_record) + GFLOPS_SVE_BYTES(bytes) + 15) / 16 * 16;
    const vector_record sve = {{SVE_MAGIC, size}, .bytes = (uint16_t)bytes};
    memcpy(frame->more, &sve, sizeof sve);
    memcpy(frame->more + sizeof sve, task->cpu.vectors, GFLOPS_SVE_BYTES(bytes));
    memset(frame->more + size, 0, sizeof sve);
    frame->extra = (struct extra_context){
        {EXTRA_MAGIC, sizeof frame->extra}, (uintptr_t)frame->more, .size = size + sizeof sve};
}

/* Once every signal is blocked, the thread needs the wrappers only if it is to stay traced. */
static _Noreturn void go_on_at(gflops_task *task, const gflops_registers *registers, bool natively)
{
    own_frame frame;
    memset(&frame, 0, offsetof(own_frame, more));
    add_vectors(&frame, task);
    frame.context.uc_mcontext.pstate = gflops_aarch64_modes();
    gflops_backend_store_context(&frame.context, registers);
    /* The kernel passes over a stack whose flags make no sense, and keeps the one that it has. */
    frame.context.uc_stack.ss_flags = SS_ONSTACK | SS_DISABLE;

    const uint64_t all = ~UINT64_C(0);
    uint64_t mask = all;
    gflops_arch_syscall(SYS_rt_sigprocmask,
                        (const long[6]){SIG_BLOCK, (long)&all, (long)&mask, sizeof all});
    mask &= ~task->cpu.deferred;
    memcpy(&frame.context.uc_sigmask, &mask, sizeof mask);
    if (natively)
        task->cpu.needs_wrappers = false;
    gflops_backend_sigreturn_natively(&frame.context);
}

/* Signals that are deferred show that no such filter is in force yet. One that the tracer has only
 * been told of can concern no thread but one that has slept since the last span. */
void gflops_aarch64_detach(gflops_task *task)
{
    if (!gflops_seccomp_forbids_sigreturn || task->cpu.deferred ||
        !(gflops_seccomp_forbids_signals || task->cpu.registers.call == GFLOPS_AFTER_SYSCALL))
        go_on_at(task, &task->cpu.registers, true);
    task->cpu.needs_wrappers = false;
    task->cpu.jump = gflops_aarch64_jump_for(gflops_aarch64_jump_to_host);
}

void gflops_aarch64_unblock(gflops_task *task)
{
    gflops_registers registers = {.pc = (uintptr_t)gflops_aarch64_leaving};
    registers.general[GFLOPS_TASK_REGISTER] = (uintptr_t)task;
    registers.general[GFLOPS_SP] = gflops_sp(&task->cpu.registers);
    go_on_at(task, &registers, false);
}
