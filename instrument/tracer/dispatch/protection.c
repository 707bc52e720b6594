#include "instrument/tracer/dispatch/protection.h"

#include "instrument/tracer/base/tree.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/core/pages.h"
#include "instrument/tracer/dispatch/signals.h"
#include "instrument/tracer/linux/call_targets.h"

#include <linux/membarrier.h>
#include <linux/prctl.h>
#include <sys/mman.h>

#define READ_ONLY (PROT_READ | PROT_EXEC)
#define WRITABLE (PROT_READ | PROT_WRITE | PROT_EXEC)
#define SET_MDWE 65 /* of prctl, from Linux 6.3: no page may become writable code again */

/* Each may split a mapping in three, and a process has room for 65,530. */
#define MAX_PROTECTED 4096
/* A protection that lasts this many ticks has paid for the fault and the two translations. */
#define WORTHWHILE_TICKS (1UL << 22)
#define MAX_FAILURES 12

/* One that has been hot. */
typedef struct hot_page {
    gflops_tree_node node; /* its key is the address */
    bool is_protected;
    uint8_t failures;      /* in a row: protections that did not pay */
    uint16_t overflows;    /* since the last protection */
    uint64_t protected_at; /* in ticks */
} hot_page;

static struct {
    gflops_tree pages;
    gflops_arena arena;
    unsigned protected_count;
    uint64_t releases;
    atomic_bool is_on; /* threads are to take faults */
    atomic_bool is_forbidden;
} protection;

static uint64_t needed_signals(void)
{
    return gflops_signal_bit(SIGSEGV) | gflops_signal_bit(GFLOPS_INTERRUPT_SIGNAL);
}

static hot_page *first_from(uintptr_t address)
{
    return (hot_page *)gflops_tree_at_or_above(&protection.pages, address);
}

static bool change(hot_page *p, long permissions)
{
    uintptr_t start = p->node.key;
    if (GFLOPS_SYSCALL(mprotect, start, gflops_page_size, permissions) != 0)
        return false;
    gflops_maps_note_protection(start, start + gflops_page_size, permissions);
    p->is_protected = permissions == READ_ONLY;
    protection.protected_count += p->is_protected ? 1 : -1U;
    return true;
}

/* Other threads may be in the middle of fragments that have just been dropped. After the barrier,
 * none runs another instruction before it has taken its signal. */
static void recall_others(void)
{
    bool any = false;
    GFLOPS_EACH_TASK (other) {
        if (other == gflops_backend_bound() || !other->faults.are_taken ||
            gflops_task_state_of(other) == GFLOPS_TASK_ENDED)
            continue;
        gflops_signal_recall(other);
        any = true;
    }
    if (any)
        GFLOPS_SYSCALL(membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}

static hot_page *protected_in(uintptr_t start, uintptr_t end)
{
    hot_page *p = protection.protected_count ? first_from(gflops_page_down(start)) : NULL;
    while (p && p->node.key < end && !p->is_protected)
        p = first_from(p->node.key + 1);
    return p && p->node.key < end ? p : NULL;
}

#define EACH_PROTECTED(p, start, end)                    \
    for (hot_page * (p) = protected_in(start, end); (p); \
         (p) = protected_in((p)->node.key + gflops_page_size, end))

/* False if the kernel has no room to split a mapping. */
static bool try_release(uintptr_t start, uintptr_t end)
{
    if (!protected_in(start, end))
        return true;
    EACH_PROTECTED(p, start, end)
    gflops_pages_drop(p->node.key, p->node.key + gflops_page_size);
    recall_others();
    protection.releases++;
    bool all = true;
    EACH_PROTECTED(p, start, end)
    {
        bool has_paid = gflops_arch_ticks() - p->protected_at > WORTHWHILE_TICKS;
        p->failures = has_paid ? 0 : p->failures + (p->failures < MAX_FAILURES);
        all &= change(p, WRITABLE);
    }
    return all;
}

/* Releasing every page, from the lowest up, joins mappings instead. */
static bool release(uintptr_t start, uintptr_t end, void *unused)
{
    (void)unused;
    if (!try_release(start, end))
        try_release(0, UINTPTR_MAX);
    return true;
}

static bool switch_on(void)
{
    if (!protection.is_on &&
        GFLOPS_SYSCALL(membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) != 0)
        protection.is_forbidden = true;
    if (protection.is_forbidden)
        return false;
    if (!protection.is_on)
        gflops_actions_expect_faults();
    protection.is_on = true;
    return gflops_process_actions.wrapped & gflops_signal_bit(SIGSEGV);
}

static bool misses(uintptr_t start, uintptr_t end, void *address)
{
    return end <= (uintptr_t)address || gflops_page_down(start) > (uintptr_t)address;
}

/* A thread that runs without taking faults is made to, for the next time. A stack is never
 * protected, since it would grow with the permissions of its lowest page. */
static bool threads_allow(uintptr_t address, const gflops_mapping *mapping)
{
    bool all = true;
    GFLOPS_EACH_TASK (task) {
        gflops_task_state state = gflops_task_state_of(task);
        if (state == GFLOPS_TASK_ENDED)
            continue;
        bool takes_faults = task->faults.are_taken;
        if (!takes_faults && state == GFLOPS_TASK_TRACED && !task->interrupt_sent)
            gflops_signal_interrupt((pid_t)GFLOPS_SYSCALL(getpid), task);
        uintptr_t sp = gflops_sp(&task->cpu.registers);
        all = all && task->signal_stack.installed && !task->is_other_process &&
              (sp < mapping->start || sp >= mapping->end) &&
              (takes_faults || (state == GFLOPS_TASK_IN_SYSCALL &&
                                gflops_call_each_target(task->sleep.number, task->sleep.arguments,
                                                        misses, (void *)address)));
    }
    return all;
}

static hot_page *get(uintptr_t address)
{
    hot_page *p = first_from(address);
    if (p && p->node.key == address)
        return p;
    if ((p = gflops_arena_take(&protection.arena, sizeof *p))) {
        p->node.key = address;
        gflops_tree_insert(&protection.pages, &p->node);
    }
    return p;
}

static void consider_page(uintptr_t address)
{
    gflops_mapping mapping;
    if (!gflops_maps_find(address, &mapping) || !mapping.is_protectable ||
        protection.protected_count == MAX_PROTECTED)
        return;
    hot_page *p = get(address);
    if (!p || ++p->overflows < 1U << p->failures)
        return;
    p->overflows = 0;
    if (!switch_on() || !threads_allow(address, &mapping))
        return;
    p->protected_at = gflops_arch_ticks();
    if (!change(p, READ_ONLY)) {
        p->failures = MAX_FAILURES;
        return;
    }
    /* Fragments of a protected page below were cut short here, perhaps in the middle of a loop. */
    gflops_pages_drop(address - !!protected_in(address - 1, address), address + gflops_page_size);
}

void gflops_protection_consider(gflops_task *task, const gflops_fragment *fragment)
{
    /* By chance, lest the count keep time with a loop, and never overflow in some of its pages. */
    task->cpu.comparisons = (uint32_t)gflops_arch_ticks() * 0x9e3779b9 / 2;
    if (protection.is_forbidden || fragment->dropped)
        return;
    uintptr_t end = fragment->pc + fragment->source_size + GFLOPS_ARCH_INSTRUCTION_BYTES;
    for (uintptr_t at = gflops_page_down(fragment->pc); at < end; at += gflops_page_size)
        if (gflops_maps_may_be_code(at))
            consider_page(at);
}

void gflops_protection_enter_code(gflops_task *task)
{
    if (!protection.is_on || task->faults.are_taken)
        return;
    if (!task->faults.mask_is_known) {
        gflops_task_block_signals(task);
        task->faults.unblocked = needed_signals() & ~task->cpu.deferred;
        task->cpu.deferred |= needed_signals();
        task->faults.mask_is_known = true;
    }
    task->faults.are_taken = true;
}

/* True if pages may be protected, and then it has taken the mutex. The task's flag is cleared
 * before the look, and protection is switched on before the flags are read, so one side sees the
 * other. */
static bool leave_code(gflops_task *task, bool may_change_mask)
{
    if (task->faults.are_taken)
        task->faults.are_taken = false;
    if (task->faults.unblocked) {
        GFLOPS_SYSCALL(rt_sigprocmask, SIG_BLOCK, &task->faults.unblocked, NULL, sizeof(uint64_t));
        task->cpu.deferred &= ~task->faults.unblocked;
    }
    task->faults.mask_is_known &= !may_change_mask && !task->faults.unblocked;
    task->faults.unblocked = 0;
    if (!protection.is_on)
        return false;
    gflops_mutex_lock(&gflops_tracer_mutex);
    return true;
}

void gflops_protection_suspend(gflops_task *task)
{
    if (!leave_code(task, true))
        return;
    release(0, UINTPTR_MAX, NULL);
    protection.is_on = false;
    gflops_mutex_unlock(&gflops_tracer_mutex);
}

static void forbid(gflops_task *task)
{
    protection.is_forbidden = true;
    gflops_protection_suspend(task);
}

/* A filter may deny the calls that releasing a page needs. */
static bool ends_protection(long number, const long arguments[6])
{
    int option = number == SYS_prctl ? (int)arguments[0] : 0;
    return gflops_call_begins_async_io(number) || number == SYS_seccomp ||
           option == PR_SET_SECCOMP || option == SET_MDWE;
}

/* Those who patch code read its permissions there, and put them back afterwards. */
static bool opens_maps(long number, const long arguments[6])
{
    char path[sizeof "/proc/thread-self/smaps"] = {0};
    if (number != SYS_openat && number != GFLOPS_ARCH_OPEN)
        return false;
    gflops_kernel_read(path, (uintptr_t)arguments[number == SYS_openat], sizeof path - 1);
    for (const char *at = path; gflops_text_begins(path, "/proc/") && *at; at++)
        if (gflops_text_begins(at, "maps"))
            return true;
    return false;
}

void gflops_protection_before_syscall(gflops_task *task, long number, const long arguments[6])
{
    if (ends_protection(number, arguments))
        forbid(task);
    if (!leave_code(task, number == SYS_rt_sigprocmask || number == SYS_rt_sigreturn))
        return;
    if (protection.protected_count > 0) {
        bool sets_action = number == SYS_rt_sigaction && arguments[0] == SIGSEGV && arguments[1];
        uintptr_t sp = gflops_sp(&task->cpu.registers);
        if (sets_action || opens_maps(number, arguments))
            release(0, UINTPTR_MAX, NULL);
        else if (number == SYS_rt_sigreturn)
            release(sp, sp + sizeof(ucontext_t), NULL);
        else
            gflops_call_each_target(number, arguments, release, NULL);
    }
    gflops_mutex_unlock(&gflops_tracer_mutex);
    /* A recall that was put off would reach the next program. */
    uint64_t interrupt = gflops_signal_bit(GFLOPS_INTERRUPT_SIGNAL);
    if (number == SYS_execve || number == SYS_execveat)
        while (GFLOPS_SYSCALL(rt_sigtimedwait, &interrupt, NULL, &(struct timespec){0},
                              sizeof interrupt) > 0)
            continue;
}

/* Another thread may have released the page since. A fault of the host's own simply comes again. */
static bool explains(gflops_task *task, uintptr_t start, uintptr_t end)
{
    gflops_mutex_lock(&gflops_tracer_mutex);
    release(start, end, NULL);
    bool is_news = task->faults.releases_seen != protection.releases;
    task->faults.releases_seen = protection.releases;
    gflops_mutex_unlock(&gflops_tracer_mutex);
    return is_news;
}

bool gflops_protection_explains_signal(gflops_task *task, const siginfo_t *info)
{
    uintptr_t address = gflops_untagged((uintptr_t)info->si_addr);
    return task->faults.are_taken && info->si_signo == SIGSEGV && info->si_code == SEGV_ACCERR &&
           explains(task, address, address + 1);
}

bool gflops_protection_explains_failure(gflops_task *task)
{
    return protection.pages.root && explains(task, 0, UINTPTR_MAX);
}

uint64_t gflops_protection_before_handler(gflops_task *task, int number, uintptr_t sp)
{
    uint64_t unblocked = task->faults.unblocked;
    /* It would come again whenever the thread took faults. */
    if (unblocked & gflops_signal_bit(number))
        forbid(task);
    if (leave_code(task, true)) {
        const stack_t *alternate = &task->signal_stack.hosts;
        release(sp - GFLOPS_MAX_FRAME_BYTES, sp, NULL);
        release((uintptr_t)alternate->ss_sp, (uintptr_t)alternate->ss_sp + alternate->ss_size,
                NULL);
        gflops_mutex_unlock(&gflops_tracer_mutex);
    }
    return unblocked;
}
