/* Breakpoints inside a span: a debugger's, and the host's own. */
#include "family.h"
#include "tests/tracer/spans/expect.h"

#include <elf.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALLS 3

/* Its second instruction is longer than a byte, so it must be run again from its start. */
__asm__(".pushsection .text; twice: nop; breakable:" DOUBLE_DOUBLE "ret; .popsection");
extern double twice(double) __attribute__((visibility("hidden")));
extern char breakable[] __attribute__((visibility("hidden")));

static _Noreturn void be_debugged(void)
{
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(0);
    double x = 1;
    COUNT_OPS_AUTO(x = twice(x));
    raise(SIGSTOP);
    gflops_counts c = COUNT_OPS_AUTO(for (int i = 0; i < CALLS; i++) x = twice(x));
    _exit(x != 2 << CALLS || c.incomplete != GFLOPS_INCOMPLETE_UNFOLLOWED);
}

static int go_on(pid_t child, int request)
{
    int status;
    assert_int_equal(ptrace(request, child, NULL, NULL), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    return status;
}

TEST(a_debugger_stops_at_its_own_address)
{
    pid_t child = fork();
    if (child == 0)
        be_debugged();
    int status;
    waitpid(child, &status, 0);
    if (!WIFSTOPPED(status))
        SKIP_BECAUSE("ptrace is refused");

    long original = ptrace(PTRACE_PEEKTEXT, child, breakable, NULL);
    for (int i = 0; i < CALLS; i++) {
        struct user_regs_struct registers;
        struct iovec all = {&registers, sizeof registers};
        ptrace(PTRACE_POKETEXT, child, breakable,
               (original & -(1L << 8 * BREAKPOINT_BYTES)) | BREAKPOINT_CODE);
        assert_int_equal(WSTOPSIG(go_on(child, PTRACE_CONT)), SIGTRAP);
        ptrace(PTRACE_GETREGSET, child, NT_PRSTATUS, &all);
        TRACED_PC(registers) -= BREAKPOINT_ADVANCE;
        assert_int_equal(TRACED_PC(registers), (uintptr_t)breakable);
        ptrace(PTRACE_SETREGSET, child, NT_PRSTATUS, &all);
        ptrace(PTRACE_POKETEXT, child, breakable, original);
        go_on(child, PTRACE_SINGLESTEP);
    }
    assert_int_equal(go_on(child, PTRACE_CONT), 0);
}

static void add_three(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    PC_OF(context) += BREAKPOINT_BYTES - BREAKPOINT_ADVANCE;
    add(3);
}

TEST(the_hosts_own_is_counted_through)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = add_three, .sa_flags = SA_SIGINFO},
              NULL);
    EXPECT_SAME_TRACED(14, add(1); __asm__ volatile(BREAKPOINT ::: "memory"); add(10));
}

RUN(CASE(a_debugger_stops_at_its_own_address), CASE(the_hosts_own_is_counted_through))
