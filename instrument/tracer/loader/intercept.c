#include "instrument/tracer/loader/intercept.h"

#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/dispatch/seccomp.h"
#include "instrument/tracer/loader/exec.h"
#include "instrument/tracer/loader/image.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

static bool answer(gflops_task *task, long result)
{
    gflops_backend_finish_syscall(task, result);
    return true;
}

static bool is_in_proc(const gflops_task *task, long address)
{
    if (!address)
        return false;
    char path[sizeof "/proc/thread-self/exe"] = {0};
    size_t in_page = GFLOPS_MIN_PAGE - (uintptr_t)address % GFLOPS_MIN_PAGE;
    size_t first = in_page < sizeof path - 1 ? in_page : sizeof path - 1;
    struct iovec local = {path, sizeof path - 1};
    struct iovec remote[] = {{(void *)address, first},
                             {(void *)(address + first), sizeof path - 1 - first}};
    long got = GFLOPS_SYSCALL(process_vm_readv, task->tid, &local, 1, remote, 2, 0);
    for (size_t i = 0; (got == -EPERM || got == -ENOSYS) && i + 1 < sizeof path; i++)
        if (!(path[i] = ((const char *)address)[i]))
            break;
    return gflops_text_begins(path, "/proc/");
}

/* For a path in /proc. */
static bool is_own_link(long address)
{
    const char *at = (const char *)address + sizeof "/proc/" - 1;
    if (gflops_text_begins(at, "self/"))
        at += sizeof "self" - 1;
    else if (gflops_text_begins(at, "thread-self/"))
        at += sizeof "thread-self" - 1;
    else if (gflops_parse_number(&at, 10) != (uint64_t)GFLOPS_SYSCALL(getpid))
        return false;
    return gflops_text_begins(at, "/exe") && at[sizeof "/exe" - 1] == '\0';
}

static bool names_own_program(const gflops_task *task, long address)
{
    return is_in_proc(task, address) && is_own_link(address);
}

/* The arguments are those of readlink. */
static bool read_own_link(gflops_task *task, const long *arguments)
{
    if ((int)arguments[2] <= 0 || !names_own_program(task, arguments[0]))
        return false;
    long length = 0;
    while (length < (int)arguments[2] && gflops_own.program[length])
        length++;
    bool written = gflops_kernel_write((uintptr_t)arguments[1], gflops_own.program, (size_t)length);
    return answer(task, written ? length : -EFAULT);
}

static bool follow_own_link(gflops_task *task, long number, const long arguments[6], int path_at)
{
    if (!names_own_program(task, arguments[path_at]))
        return false;
    long changed[6];
    memcpy(changed, arguments, sizeof changed);
    changed[path_at] = (long)gflops_own.program;
    return answer(task, gflops_arch_syscall(number, changed));
}

/* The kernel makes the call. If the thread is ever seen again, that has failed. */
static void note_native_exec(gflops_task *task, const gflops_exec *exec, int obstacle)
{
    gflops_placed_image placed = gflops_exec_add_image(exec);
    if (!placed.image)
        return;
    placed.image->obstacle = obstacle > 0 ? (uint32_t)obstacle : GFLOPS_OBSTACLE_FOREIGN;
    placed.image->state = GFLOPS_IMAGE_NATIVE;
    gflops_shared_counters_publish(gflops_own.shared_counters, placed);
    gflops_kernel_unmap(placed.image, sizeof *placed.image);
    task->native_exec = placed.offset;
}

static void take_back_exec(gflops_task *task)
{
    gflops_image *image = gflops_shared_counters_map(gflops_own.shared_counters, task->native_exec,
                                                     gflops_page_size, NULL);
    if (image) {
        image->state = GFLOPS_IMAGE_VOID;
        gflops_kernel_unmap(image, gflops_page_size);
    }
    task->native_exec = 0;
    if (!task->is_other_process) {
        gflops_own.image->state = GFLOPS_IMAGE_RUNNING;
        gflops_own.image->ended = 0;
    }
}

static bool run_program(gflops_task *task, const char *name, const long *lists)
{
    gflops_target target;
    const char *path = names_own_program(task, (long)name) ? gflops_own.program : name;
    int verdict =
        gflops_seccomp_lets_loader_run() ? gflops_examine(path, &target) : GFLOPS_OBSTACLE_CONFINED;
    /* Only the kernel knows what else can be run, by binfmt_misc. */
    if (verdict < 0 && verdict != -ENOEXEC)
        return answer(task, verdict);

    gflops_task_block_signals(task);
    gflops_exec exec = {gflops_own.shared_counters,
                        gflops_own.offset,
                        name,
                        (char *const *)lists[0],
                        (char *const *)lists[1],
                        ~task->cpu.deferred,
                        &task->scratch,
                        .scratch_size = &task->scratch_size};
    gflops_publish_ancestry(task, &exec.ancestry);
    if (!task->is_other_process)
        gflops_image_end(GFLOPS_IMAGE_REPLACED);
    if (verdict == 0 && task->debugged) {
        GFLOPS_SYSCALL(close, target.elf.fd);
        verdict = GFLOPS_OBSTACLE_DEBUGGED;
    }
    if (verdict == 0)
        verdict = gflops_exec_traced(&exec, &target);
    note_native_exec(task, &exec, verdict);
    if (verdict > 0)
        gflops_publish_untraced(task, false);
    if (path == name)
        return false;

    /* The kernel would take that name for the loader. */
    uint64_t blocked = atomic_exchange(&task->cpu.deferred, 0);
    GFLOPS_SYSCALL(rt_sigprocmask, SIG_UNBLOCK, &blocked, NULL, sizeof blocked);
    return answer(task,
                  gflops_arch_syscall(SYS_execve, (const long[6]){(long)path, lists[0], lists[1]}));
}

static bool run_program_at(gflops_task *task, const long arguments[6])
{
    const char *path = (const char *)arguments[1];
    if (!path)
        return false;
    if ((int)arguments[0] == AT_FDCWD || path[0] == '/')
        return run_program(task, path, arguments + 2);

    char name[PATH_MAX + 32];
    char *end = gflops_append_number(gflops_append_text(name, "/dev/fd/"), (uint32_t)arguments[0]);
    if (path[0])
        *end++ = '/';
    for (size_t i = 0; path[i] && i < PATH_MAX; i++)
        *end++ = path[i];
    *end = '\0';
    return run_program(task, name, arguments + 2);
}

/* libc's exit ends in _exit too, but calls it from the same module. */
static bool skips_exit(const gflops_task *task)
{
    uintptr_t caller = gflops_backend_return_address(task);
    gflops_mapping here, there;
    gflops_mutex_lock(&gflops_tracer_mutex);
    bool skips = gflops_maps_recall(task->cpu.registers.pc, &here) &&
                 gflops_maps_recall(caller, &there) && here.module != there.module;
    gflops_mutex_unlock(&gflops_tracer_mutex);
    return skips;
}

static void note_exit(const gflops_task *task, int status)
{
    if (task->is_other_process)
        return;
    gflops_own.image->exit_status = status & 0xff;
    gflops_own.image->skipped_exit = skips_exit(task);
    gflops_image_end(GFLOPS_IMAGE_EXITED);
}

/* The arguments are those of kill. */
static void note_termination(pid_t target, int signal)
{
    bool terminates = signal == SIGTERM || signal == SIGKILL || signal == SIGINT ||
                      signal == SIGHUP || signal == SIGQUIT;
    if (target == 0)
        target = -(pid_t)GFLOPS_SYSCALL(getpgid, 0);
    if (terminates && target != (pid_t)GFLOPS_SYSCALL(getpid))
        gflops_own.shared_counters->terminated[gflops_terminated_index(target)] = target;
}

/* The timers' signal may be pending during a call, and would make the descriptor readable. libc's
 * sigfillset leaves it out, but memset does not. */
static bool open_signal_descriptor(gflops_task *task, const long arguments[6])
{
    uint64_t mask;
    if (!gflops_kernel_read(&mask, (uintptr_t)arguments[1], sizeof mask))
        return false;
    mask &= ~gflops_signal_bit(GFLOPS_INTERRUPT_SIGNAL);
    return answer(task, GFLOPS_SYSCALL(signalfd4, arguments[0], &mask, arguments[2], arguments[3]));
}

bool gflops_intercept(gflops_task *task, long number, const long arguments[6])
{
    /* No locked instruction: an update that another thread overwrites has still changed it. */
    _Atomic uint32_t *calls = &gflops_own.image->calls;
    atomic_store_explicit(calls, atomic_load_explicit(calls, memory_order_relaxed) + 1,
                          memory_order_relaxed);
    if (task->native_exec)
        take_back_exec(task);
    switch (number) {
    case SYS_execve:
        return run_program(task, (const char *)arguments[0], arguments + 1);
    case SYS_execveat:
        return run_program_at(task, arguments);
    case SYS_exit_group:
        note_exit(task, (int)arguments[0]);
        return false;
    case SYS_kill:
        note_termination((pid_t)arguments[0], (int)arguments[1]);
        return false;
    case SYS_ptrace:
        task->debugged |= arguments[0] == PTRACE_TRACEME;
        return false;
    case SYS_signalfd4:
        return open_signal_descriptor(task, arguments);
    case SYS_sigaltstack:
        if (!task->signal_stack.installed)
            return false;
        gflops_task_block_signals(task);
        return answer(task, gflops_signal_stack_change(&task->signal_stack, arguments,
                                                       gflops_sp(&task->cpu.registers)));
    case SYS_rseq:
        /* A translated sequence would not be restarted, so programs must do without. */
        return answer(task, -ENOSYS);
    case GFLOPS_ARCH_READLINK:
        return read_own_link(task, arguments);
    case SYS_readlinkat:
        return read_own_link(task, arguments + 1);
    case GFLOPS_ARCH_STAT:
        return follow_own_link(task, number, arguments, 0);
    case GFLOPS_ARCH_OPEN:
        return !(arguments[1] & O_NOFOLLOW) && follow_own_link(task, number, arguments, 0);
    case SYS_openat:
        return !(arguments[2] & O_NOFOLLOW) && follow_own_link(task, number, arguments, 1);
    case SYS_newfstatat:
        return !(arguments[3] & (AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)) &&
               follow_own_link(task, number, arguments, 1);
    case SYS_statx:
        return !(arguments[2] & (AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH)) &&
               follow_own_link(task, number, arguments, 1);
    default:
        return false;
    }
}
