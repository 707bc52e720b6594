#include "instrument/tracer/linux/sleep.h"

#include "instrument/tracer/linux/actions.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/socket.h>
#include <sys/stat.h>

/* The kernel does not say how much of epoll's timeout is left, so it begins again. Up to this long,
 * that is no more than a busy machine delays a thread. */
#define SHORT_TIMEOUT_MILLISECONDS 10

bool gflops_sleep_needs_restart_syscall(const gflops_sleep *sleep)
{
    const long *arguments = sleep->arguments;
    switch (sleep->number) {
    case SYS_futex:
        return (arguments[1] & FUTEX_CMD_MASK) == FUTEX_WAIT && arguments[3];
    case SYS_clock_nanosleep:
        return !(arguments[1] & TIMER_ABSTIME);
    case GFLOPS_ARCH_POLL:
        return (int)arguments[2] > 0;
    case SYS_nanosleep:
    case SYS_restart_syscall:
        return true;
    default:
        return false;
    }
}

/* A pipe, an eventfd or the like, or a socket without a timeout. A device may do anything. */
static bool is_plain_input(long fd)
{
    struct stat status = {0};
    if (GFLOPS_SYSCALL(fstat, fd, &status) != 0)
        return false;
    if (!S_ISSOCK(status.st_mode))
        return S_ISFIFO(status.st_mode) || (status.st_mode & S_IFMT) == 0;
    struct timeval timeout = {0};
    socklen_t size = sizeof timeout;
    return GFLOPS_SYSCALL(getsockopt, fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, &size) == 0 &&
           timeout.tv_sec == 0 && timeout.tv_usec == 0;
}

static bool lacks_interrupt(long set)
{
    uint64_t signals = 0;
    return gflops_kernel_read(&signals, (uintptr_t)set, sizeof signals) &&
           !(signals & gflops_signal_bit(GFLOPS_INTERRUPT_SIGNAL));
}

static bool save_remainder(gflops_sleep *sleep, long address)
{
    sleep->remainder = (uintptr_t)address;
    return !address ||
           gflops_kernel_read(&sleep->unwritten, sleep->remainder, sizeof sleep->unwritten);
}

/* Under qemu-user, /proc shows the emulator's own calls. Where idle threads of a pool wait, that is
 * a futex without a timeout, by x86-64's number. On Arm it is accept's, which takes no address. */
static bool is_emulated_wait(const gflops_sleep *sleep)
{
    const long x86_futex = 202;
    return sleep->number == x86_futex && sleep->arguments[0] > INT_MAX && !sleep->arguments[3];
}

bool gflops_sleep_may_be_interrupted(gflops_sleep *sleep, bool host_retries_epoll)
{
    const long *arguments = sleep->arguments;
    if (is_emulated_wait(sleep))
        return true;
    switch (sleep->number) {
    case SYS_nanosleep:
        return save_remainder(sleep, arguments[1]);
    case SYS_clock_nanosleep:
        return (arguments[1] & TIMER_ABSTIME) || save_remainder(sleep, arguments[3]);
    case GFLOPS_ARCH_EPOLL_WAIT:
    case SYS_epoll_pwait:
        sleep->is_left_to_host = host_retries_epoll && (int)arguments[3] > 0;
        return host_retries_epoll || (int)arguments[3] <= SHORT_TIMEOUT_MILLISECONDS;
    case SYS_rt_sigtimedwait:
        return !arguments[2] && lacks_interrupt(arguments[0]);
    case SYS_recvfrom:
        return !(arguments[3] & MSG_WAITALL) && is_plain_input(arguments[0]);
    case SYS_recvmsg:
        return !(arguments[2] & MSG_WAITALL) && is_plain_input(arguments[0]);
    case SYS_read:
    case SYS_readv:
    case SYS_accept:
    case SYS_accept4:
        return is_plain_input(arguments[0]);
    /* These have no timeout, or the kernel keeps what is left of it. */
    case SYS_futex:
    case GFLOPS_ARCH_POLL:
    case SYS_ppoll:
    case GFLOPS_ARCH_SELECT:
    case SYS_pselect6:
    case SYS_restart_syscall:
    case GFLOPS_ARCH_PAUSE:
    case SYS_rt_sigsuspend:
    case SYS_wait4:
    case SYS_waitid:
    /* These end by themselves soon. */
    case -1: /* a page fault */
    case SYS_sched_yield:
    case SYS_sched_setaffinity:
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mprotect:
    case SYS_madvise:
    case SYS_mbind:
    case SYS_brk:
    case SYS_clone:
    case SYS_clone3:
    case SYS_exit:
        return true;
    default:
        return false;
    }
}

void gflops_sleep_finish(gflops_sleep *sleep, long result)
{
    if (sleep->remainder && result == 0)
        gflops_kernel_write(sleep->remainder, &sleep->unwritten, sizeof sleep->unwritten);
    sleep->remainder = 0;
}
