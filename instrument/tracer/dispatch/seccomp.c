#include "instrument/tracer/dispatch/seccomp.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/dispatch/dispatch.h"
#include "instrument/tracer/dispatch/requests.h"
#include "instrument/tracer/dispatch/sample.h"
#include "instrument/tracer/dispatch/signals.h"
#include "instrument/tracer/dispatch/thread_status.h"

#include <linux/futex.h>
#include <linux/prctl.h>
#include <linux/sched.h>
#include <linux/seccomp.h>
#include <sys/mman.h>

/* What is set aside where no more memory can be mapped: enough for some 100,000 blocks of code. */
#define RESERVED_BYTES (24UL << 20)
#define RESERVED_SLOTS 32768
#define RESERVED_THREADS 32

/* Above any system call's. */
#define NUMBER_LIMIT 1024

typedef gflops_seccomp_filter filter;

/* Of all threads together. */
static const filter *_Atomic filters;
/* How many of those may bind threads whose tasks do not have them. */
static atomic_uint unassigned;

#define ALLOWS(newest, name, ...)                                              \
    (gflops_seccomp_judge(newest, SYS_##name, (const long[6]){__VA_ARGS__}) == \
     GFLOPS_VERDICT_ALLOWED)

/* Under the loader every filter is seen as it comes. */
static const filter *filters_of_caller(void)
{
    if (gflops_program && unassigned == 0)
        GFLOPS_EACH_TASK (task)
            if (gflops_task_stack_holds(task, (uintptr_t)__builtin_frame_address(0)))
                return task->filters;
    return filters;
}

static bool allows_own_call(long number, const long arguments[6])
{
    bool about_signals = number == SYS_rt_sigprocmask || number == SYS_rt_tgsigqueueinfo ||
                         number == SYS_timer_create;
    return !(about_signals && gflops_seccomp_forbids_signals) &&
           gflops_seccomp_judge(filters_of_caller(), number, arguments) == GFLOPS_VERDICT_ALLOWED;
}

bool gflops_seccomp_denies(const gflops_task *task, long number, const long arguments[6])
{
    return task->filters &&
           gflops_seccomp_judge(task->filters, number, arguments) >= GFLOPS_VERDICT_FAILS;
}

bool gflops_seccomp_may_trap(long number, const long arguments[6])
{
    return filters && !gflops_program &&
           gflops_seccomp_judge(filters, number, arguments) == GFLOPS_VERDICT_FATAL;
}

static bool allows_sigreturn(const filter *f)
{
    const long address = (long)&f;
    return ALLOWS(f, rt_sigprocmask, SIG_BLOCK, address, address, sizeof(uint64_t)) &&
           ALLOWS(f, rt_sigreturn, 0);
}

void gflops_seccomp_expect(const gflops_seccomp_filter *coming)
{
    if (!coming || !allows_sigreturn(coming))
        gflops_seccomp_forbids_sigreturn = true;
}

static bool allows_signals(const filter *f)
{
    const long pid = GFLOPS_SYSCALL(getpid), size = sizeof(uint64_t), address = (long)&pid;
    return allows_sigreturn(f) && ALLOWS(f, rt_sigprocmask, SIG_UNBLOCK, address, 0, size) &&
           ALLOWS(f, rt_sigprocmask, SIG_SETMASK, address, 0, size) &&
           ALLOWS(f, rt_sigaction, GFLOPS_INTERRUPT_SIGNAL, address, address, size) &&
           ALLOWS(f, rt_tgsigqueueinfo, pid, pid, GFLOPS_INTERRUPT_SIGNAL, address) &&
           ALLOWS(f, restart_syscall, 0) && ALLOWS(f, getpid, 0) && ALLOWS(f, gettid, 0) &&
           ALLOWS(f, clock_gettime, CLOCK_MONOTONIC, address);
}

static bool allows_growth(const filter *f)
{
    return ALLOWS(f, mmap, 0, gflops_page_size, PROT_READ | PROT_WRITE | PROT_EXEC,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1) &&
           ALLOWS(f, mremap, 0) && ALLOWS(f, remap_file_pages, 0);
}

static bool allows_threads(const filter *f)
{
    const long flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD |
                       CLONE_SYSVSEM | CLONE_SETTLS | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    return ALLOWS(f, clone, flags) || ALLOWS(f, clone3, 0);
}

bool gflops_seccomp_lets_loader_run(void)
{
    const filter *own = filters_of_caller();
    for (long number = 0; own && number < NUMBER_LIMIT; number++)
        if (gflops_seccomp_judge(own, number, (const long[6]){0}) == GFLOPS_VERDICT_FATAL)
            return false;
    return !gflops_seccomp_forbids_signals && (!own || allows_growth(own));
}

bool gflops_seccomp_adopt(const gflops_seccomp_filter *newest)
{
    if (!newest || gflops_program)
        return true;
    filters = newest;
    gflops_kernel_filter = allows_own_call;
    return allows_signals(newest);
}

/* Returns 0; -ENOMEM; or -EINVAL for one that the kernel will refuse. */
static int copy_filter(uintptr_t address, const filter *older, filter **copy)
{
    struct sock_fprog program = {GFLOPS_STRICT_FILTER_LENGTH, (void *)gflops_strict_filter};
    if ((address && !gflops_kernel_read(&program, address, sizeof program)) || program.len == 0 ||
        program.len > BPF_MAXINSNS)
        return -EINVAL;
    size_t size = program.len * sizeof *program.filter;
    if (!(*copy = gflops_kernel_map(sizeof **copy + size)))
        return -ENOMEM;
    **copy = (filter){older, program.len};
    return gflops_kernel_read((*copy)->code, (uintptr_t)program.filter, size) ? 0 : -EINVAL;
}

static bool has_handlers(const gflops_task *task)
{
    return task->actions->handled & ~gflops_signal_bit(GFLOPS_INTERRUPT_SIGNAL);
}

static bool allows_nothing(long number, const long arguments[6])
{
    (void)number;
    (void)arguments;
    return false;
}

/* A thread that may not call futex could wake nobody, so from then on all spin. */
static void end_sleep_on_mutexes(const filter *coming)
{
    const long word = (long)&gflops_tracer_mutex.word;
    if (coming && ALLOWS(coming, futex, word, FUTEX_WAIT_PRIVATE, 2) &&
        ALLOWS(coming, futex, word, FUTEX_WAKE_PRIVATE, 1))
        return;
    gflops_mutex_may_sleep = false;
    gflops_polling polling = {.timeout = GFLOPS_INTERRUPT_TIMEOUT_NANOSECONDS};
    while (gflops_mutex_sleepers > 0 && gflops_polling_wait(&polling))
        continue;
}

/* From then on the tracer's own calls obey it. Most are made under the mutex, so none of those is
 * under way that was judged without it. */
static void obey(const filter *coming, bool keeps_signals)
{
    gflops_seccomp_expect(coming);
    end_sleep_on_mutexes(coming);
    gflops_mutex_lock(&gflops_tracer_mutex);
    unassigned++;
    filters = coming;
    gflops_kernel_filter = coming ? allows_own_call : allows_nothing;
    if (!keeps_signals)
        gflops_seccomp_forbids_signals = true;
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

/* Does now what the filter will forbid. */
static void prepare(const gflops_task *task, const filter *coming, bool keeps_signals)
{
    if (!ALLOWS(coming, timer_settime, 0))
        gflops_sample_cancel_all();
    gflops_mutex_lock(&gflops_tracer_mutex);
    gflops_maps_refresh();
    if (!allows_growth(coming)) {
        gflops_kernel_reserve(RESERVED_BYTES);
        gflops_code_reserve(task->cpu.registers.pc);
        gflops_slots_reserve(RESERVED_SLOTS);
        if (gflops_program && allows_threads(coming))
            gflops_task_reserve(RESERVED_THREADS);
    }
    if (gflops_program && !keeps_signals) {
        gflops_program->stop_signals();
        gflops_actions_give_back_interrupt();
    }
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

/* The host makes the call itself, once the thread's signals are unblocked again. */
static bool give_up(gflops_task *task, const filter *coming)
{
    gflops_requests_give_up(task);
    obey(coming, false);
    return true;
}

static void bind_threads(const gflops_task *caller, const filter *newest, bool all)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    GFLOPS_EACH_TASK (task)
        if (task == caller || (all && !task->is_other_process))
            task->filters = newest;
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

bool gflops_seccomp_intercept(gflops_task *task, long number, const long arguments[6])
{
    uintptr_t address;
    filter *coming = NULL, *own = NULL;
    if (number == SYS_prctl && (int)arguments[0] == PR_SET_TSC && arguments[1] == PR_TSC_SIGSEGV)
        gflops_arch_ticks_fault = true;
    if (!gflops_seccomp_call_confines(number, arguments, &address))
        return false;
    /* The child of a vfork has this memory, but filters of its own, and will soon run exec. */
    if (task->is_other_process) {
        gflops_dispatch_mark_untraced(task, task->cpu.registers.pc);
        return true;
    }
    int status =
        copy_filter(address, filters, &coming) ?: copy_filter(address, task->filters, &own);
    if (status == -EINVAL)
        return false;
    gflops_arch_ticks_fault |= !address;
    bool keeps_signals = status == 0 && allows_signals(coming);
    if (status != 0 || (!keeps_signals && (!gflops_program || has_handlers(task))))
        return give_up(task, coming);

    /* With SECCOMP_FILTER_FLAG_TSYNC the other threads are confined before the call returns. */
    prepare(task, coming, keeps_signals);
    obey(coming, keeps_signals);
    long result = gflops_arch_syscall(number, arguments);
    /* A call that could not bind all threads may return the id of one. */
    long flags = number == SYS_seccomp ? arguments[1] : 0;
    if (result == 0 || (result > 0 && (flags & SECCOMP_FILTER_FLAG_NEW_LISTENER)))
        bind_threads(task, own, flags & SECCOMP_FILTER_FLAG_TSYNC);
    else
        filters = coming->older;
    unassigned--;
    gflops_backend_finish_syscall(task, result);
    return true;
}
