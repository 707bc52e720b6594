#include "lib/trace/host.h"

#include "lib/base/guest.h"
#include "lib/base/imports.h"
#include "lib/base/loader.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* X(name, result, parameters, arguments, whether the call may have changed something). Memory that
 * is unmapped holds no code until one of these has been called. */
#define ACTION(X, name) \
    X(name, int, (int number, const void *new, void *old), (number, new, old), new != NULL)
#define HANDLER(X, name) X(name, void *, (int number, void *handler), (number, handler), true)
#define MAP(X, name)                                                                      \
    X(name, void *, (void *at, size_t size, int access, int flags, int fd, off_t offset), \
      (at, size, access, flags, fd, offset), access &PROT_EXEC)
#define CALLS(X)                                                                                 \
    ACTION(X, sigaction)                                                                         \
    ACTION(X, __sigaction)                                                                       \
    HANDLER(X, signal)                                                                           \
    HANDLER(X, ssignal)                                                                          \
    HANDLER(X, sigset)                                                                           \
    HANDLER(X, bsd_signal)                                                                       \
    HANDLER(X, sysv_signal)                                                                      \
    HANDLER(X, __sysv_signal)                                                                    \
    MAP(X, mmap)                                                                                 \
    MAP(X, mmap64)                                                                               \
    X(sigignore, int, (int number), (number), true)                                              \
    X(siginterrupt, int, (int number, int flag), (number, flag), true)                           \
    X(sigaltstack, int, (const void *new, void *old), (new, old), new != NULL)                   \
    X(mprotect, int, (void *at, size_t size, int access), (at, size, access), true)              \
    X(pkey_mprotect, int, (void *at, size_t size, int access, int key), (at, size, access, key), \
      true)                                                                                      \
    X(shmat, void *, (int id, const void *at, int flags), (id, at, flags), true)                 \
    X(pthread_cancel, int, (pthread_t thread), (thread), true)

/* Where the tracer runs, a variadic function's integers are passed as any other's are. */
#define VARIADIC_CALLS(X)                                                            \
    X(mremap, void *, (void *at, size_t size, size_t new_size, int flags, void *to), \
      (at, size, new_size, flags, to), true)                                         \
    X(syscall, long, (long number, long a, long b, long c, long d, long e, long f),  \
      (number, a, b, c, d, e, f), is_change(number))

#define WATCHED(X) CALLS(X) VARIADIC_CALLS(X)

enum {
#define X(name, ...) CALL_##name,
    WATCHED(X)
#undef X
    CALL_COUNT
};

_Atomic uint64_t gflops_host_calls_begun, gflops_host_calls_ended;

static void *_Atomic real[CALL_COUNT];
static _Atomic uint64_t other_changes; /* that no watched call stands for */
static atomic_ullong modules_seen;
static atomic_bool blind; /* some module's calls could not be redirected */

static bool is_change(long number)
{
    return number == SYS_rt_sigaction || number == SYS_sigaltstack || number == SYS_mprotect ||
           number == SYS_pkey_mprotect || number == SYS_mmap || number == SYS_mremap ||
           number == SYS_shmat;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): types and lists */
#define X(name, result, parameters, arguments, changed)                    \
    static result watched_##name parameters                                \
    {                                                                      \
        bool counts = changed;                                             \
        if (counts)                                                        \
            gflops_host_calls_begun++;                                     \
        result value = ((result(*) parameters)real[CALL_##name])arguments; \
        if (counts)                                                        \
            gflops_host_calls_ended++;                                     \
        return value;                                                      \
    }
WATCHED(X)
#undef X
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct call {
    const char *name;
    void *watched;
} calls[] = {
#define X(name, ...) {#name, (void *)watched_##name},
    WATCHED(X)
#undef X
};

static void redirect(unsigned long long modules)
{
    GFLOPS_GUEST_SCOPE();
    gflops_import imports[CALL_COUNT];
    size_t count = 0;
    for (size_t i = 0; i < CALL_COUNT; i++) {
        if (!real[i])
            real[i] = gflops_imports_resolve(calls[i].name);
        if (real[i])
            imports[count++] = (gflops_import){calls[i].name, real[i], calls[i].watched};
    }
    gflops_redirected redirected = gflops_imports_redirect(imports, count, NULL);
    if (redirected.refused > 0)
        blind = true;
    other_changes++;
    if (!redirected.loading)
        modules_seen = modules;
}

uint64_t gflops_host_changes(void)
{
    if (blind || !gflops_loader_enter())
        return ++other_changes + gflops_host_calls_ended;
    gflops_module_history history = gflops_modules_history();
    unsigned long long modules = history.loads + history.unloads;
    if (modules != modules_seen)
        redirect(modules);
    gflops_loader_leave();
    return other_changes + gflops_host_calls_ended;
}
