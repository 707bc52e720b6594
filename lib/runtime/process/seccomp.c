#include "lib/runtime/process/seccomp.h"

#include "lib/base/array.h"
#include "lib/base/system/loader.h"
#include "lib/runtime/output/results.h"
#include "lib/runtime/process/process.h"
#include "lib/runtime/process/thread_lifecycle.h"
#include "lib/runtime/tracer/module.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define CALL(name)        \
    {                     \
        SYS_##name, #name \
    }

/* Those that regions, their table and the profile take, through libc and libunwind. */
static const struct {
    long number;
    const char *name;
} own_calls[] = {
    CALL(rt_sigprocmask),
    CALL(rt_sigpending),
    CALL(rt_sigaction),
    CALL(getpid),
    CALL(gettid),
    CALL(futex),
    CALL(brk),
    CALL(mmap),
    CALL(munmap),
    CALL(mprotect),
    CALL(madvise),
    CALL(mincore),
    CALL(openat),
    CALL(read),
    CALL(write),
    CALL(close),
    CALL(newfstatat),
    CALL(getdents64),
    CALL(readlinkat),
    CALL(renameat2),
    CALL(fcntl),
    CALL(flock),
    CALL(ioctl),
    CALL(pipe2),
    CALL(uname),
    CALL(clock_gettime),
    CALL(getrusage),
    CALL(waitid),
    CALL(sched_getaffinity),
    CALL(sched_setaffinity),
    CALL(clone3),
    CALL(set_robust_list),
    CALL(rseq),
    CALL(exit),
};

const gflops_seccomp_filter *_Atomic gflops_host_filters;

/* Set before any import of it is redirected, which the library's own is too. */
static long (*_Atomic real_syscall)(long, ...);

/* NULL when out of memory. */
static gflops_seccomp_filter *copy_filter(const struct sock_fprog *program)
{
    size_t length = program ? program->len : GFLOPS_STRICT_FILTER_LENGTH;
    gflops_seccomp_filter *copy = malloc(sizeof *copy + length * sizeof *copy->code);
    if (copy) {
        *copy = (gflops_seccomp_filter){gflops_host_filters, length};
        memcpy(copy->code, program ? program->filter : gflops_strict_filter,
               length * sizeof *copy->code);
    }
    return copy;
}

static const char *first_fatal_call(const gflops_seccomp_filter *filter)
{
    for (size_t i = 0; i < LENGTH(own_calls); i++)
        if (!filter || gflops_seccomp_judge(filter, own_calls[i].number, (const long[6]){0}) ==
                           GFLOPS_VERDICT_FATAL)
            return own_calls[i].name;
    return NULL;
}

static void leave_early(const char *call)
{
    if (gflops_enter()) {
        char text[200];
        snprintf(
            text, sizeof text,
            "the program confined itself with a seccomp filter that forbids %s, so its regions "
            "were not counted from then on",
            call);
        gflops_results_warn(text);
        gflops_leave();
    }
    gflops_refusals |= GFLOPS_INCOMPLETE_CUT_SHORT;
    gflops_process_end();
    gflops_guest_confined = true;
}

static long watch(long number, const long a[6])
{
    unsigned long program;
    gflops_seccomp_filter *coming = NULL;
    if (!gflops_guest_confined && gflops_seccomp_call_confines(number, a, &program)) {
        const char *fatal = first_fatal_call(coming = copy_filter((struct sock_fprog *)program));
        gflops_tracer_ask(GFLOPS_REQUEST_CONFINE, (uintptr_t)coming);
        if (fatal)
            leave_early(fatal);
        if (!coming || gflops_seccomp_judge(coming, SYS_process_vm_readv, (const long[6]){0}) ==
                           GFLOPS_VERDICT_FATAL)
            gflops_guest_may_not_peek = true;
    }
    long result = (real_syscall ?: syscall)(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    if (result >= 0 && coming)
        gflops_host_filters = coming;
    else
        free(coming);
    return result;
}

/* Like libc's own, these two take all the arguments that a call can have, whatever was passed. */
static long watched_syscall(long number, long a, long b, long c, long d, long e, long f)
{
    return watch(number, (const long[6]){a, b, c, d, e, f});
}

static void watch_syscall(void)
{
    static atomic_flag done = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&done) || !gflops_loader_enter())
        return;
    GFLOPS_GUEST_SCOPE();
    real_syscall = (long (*)(long, ...))gflops_imports_resolve("syscall");
    const gflops_import import = {"syscall", (void *)real_syscall, (void *)watched_syscall};
    if (real_syscall)
        gflops_imports_redirect(&import, 1, NULL);
    gflops_loader_leave();
}

static int watched_prctl(int option, ...)
{
    long arguments[6] = {option};
    va_list list;
    va_start(list, option);
    for (size_t i = 1; i < 5; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    if (option == PR_SET_NO_NEW_PRIVS)
        watch_syscall();
    return (int)watch(SYS_prctl, arguments);
}

GFLOPS_API extern __typeof__(prctl) prctl __attribute__((alias("watched_prctl")));

gflops_import gflops_seccomp_import(void)
{
    return (gflops_import){"prctl", gflops_imports_resolve("prctl"), (void *)watched_prctl};
}
