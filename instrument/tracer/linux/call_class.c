#include "instrument/tracer/linux/call_class.h"

#include "instrument/tracer/base/kernel.h"

#include <asm/ioctls.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/limits.h>

static gflops_call_class brief_if(bool condition)
{
    return condition ? GFLOPS_CALL_BRIEF : GFLOPS_CALL_OTHER;
}

static gflops_call_class of_transfer(long fd, bool is_whole_in_pipe)
{
    struct statx status = {0};
    /* The kernel's own files have no size. Some of them wait, and some show the mask. */
    if (gflops_kernel_is_regular_file(fd, &status))
        return brief_if(status.stx_size > 0);
    if (S_ISFIFO(status.stx_mode) && is_whole_in_pipe)
        return GFLOPS_CALL_RESTARTED;
    long flags = GFLOPS_SYSCALL(fcntl, fd, F_GETFL);
    return brief_if(flags >= 0 && (flags & O_NONBLOCK));
}

/* A socket may linger, and a terminal waits until its output is sent. */
static gflops_call_class of_close(long fd)
{
    struct statx status = {0};
    return brief_if(gflops_kernel_is_regular_file(fd, &status) ||
                    !(S_ISSOCK(status.stx_mode) || S_ISCHR(status.stx_mode)));
}

static gflops_call_class of_futex(long command, bool has_timeout)
{
    if (command == FUTEX_WAKE)
        return GFLOPS_CALL_UNAFFECTED;
    bool waits = command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET;
    return waits && !has_timeout ? GFLOPS_CALL_RESTARTED : GFLOPS_CALL_OTHER;
}

gflops_call_class gflops_call_classify(long number, const long arguments[6])
{
    switch (number) {
    case SYS_rt_sigprocmask:
    case SYS_rt_sigaction:
    case SYS_rt_sigreturn:
    case SYS_clone:
    case SYS_clone3:
    case GFLOPS_ARCH_FORK:
    case GFLOPS_ARCH_VFORK:
    case SYS_sched_yield:
    case SYS_clock_gettime:
    case SYS_getrusage:
    case SYS_getpid:
    case SYS_gettid:
    case SYS_brk:
    case SYS_mprotect:
    case SYS_munmap:
        return GFLOPS_CALL_UNAFFECTED;
    case SYS_futex:
        return of_futex(arguments[1] & FUTEX_CMD_MASK, arguments[3]);
    case SYS_mmap:
    case SYS_mremap:
    case SYS_madvise:
    case SYS_process_vm_readv:
    case SYS_process_vm_writev:
    case GFLOPS_ARCH_STAT:
    case GFLOPS_ARCH_LSTAT:
    case SYS_fstat:
    case SYS_newfstatat:
    case SYS_statx:
    case GFLOPS_ARCH_READLINK:
    case SYS_readlinkat:
    case SYS_getdents64:
    case SYS_lseek:
        return GFLOPS_CALL_BRIEF;
    case SYS_close:
        return of_close(arguments[0]);
    case SYS_ioctl:
        return brief_if((unsigned)arguments[1] == TCGETS);
    case GFLOPS_ARCH_POLL:
        return brief_if((int)arguments[2] == 0);
    case GFLOPS_ARCH_EPOLL_WAIT:
        return brief_if((int)arguments[3] == 0);
    case SYS_epoll_pwait:
        return brief_if((int)arguments[3] == 0 && !arguments[4]);
    case SYS_read:
        return of_transfer(arguments[0], true);
    case SYS_write:
        return of_transfer(arguments[0], (size_t)arguments[2] <= PIPE_BUF);
    case SYS_readv:
    case SYS_pread64:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_writev:
    case SYS_pwrite64:
    case SYS_sendto:
    case SYS_sendmsg:
        return of_transfer(arguments[0], false);
    default:
        return GFLOPS_CALL_OTHER;
    }
}
