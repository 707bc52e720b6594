/* Faults whose handlers read and change the context. */
#include "family.h"
#include "tests/tracer/spans/expect.h"

#include <fenv.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

#define PAGE 4096

/* Two additions, a load from the argument, three more additions. Returns what was loaded. */
long load_among_adds(const long *from);
extern __attribute__((visibility("hidden"))) const char the_load[], after_the_load[];
__asm__(".pushsection .text\n"
        "load_among_adds:\n" CLEAR_DOUBLE DOUBLE_DOUBLE DOUBLE_DOUBLE "the_load:" LOAD_RESULT
        "after_the_load:" DOUBLE_DOUBLE DOUBLE_DOUBLE DOUBLE_DOUBLE "ret\n"
        ".popsection");

static long *page;
static sigjmp_buf target;
static volatile uintptr_t faulted_at;
static void *volatile faulted_on;

static void handle(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
    struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | flags};
    sigaction(number, &action, NULL);
    if (!page)
        page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void note_fault(int number, const siginfo_t *info, void *context)
{
    faulted_at = (uintptr_t)PC_OF(context);
    faulted_on = number == SIGSEGV ? info->si_addr : NULL;
    add(10);
}

static void load_and_expect(long value)
{
    faulted_at = 0;
    mprotect(page, PAGE, PROT_NONE);
    assert_int_equal(load_among_adds(page), value);
    assert_int_equal(faulted_at, (uintptr_t)the_load);
    assert_ptr_equal(faulted_on, page);
}

static void open_the_page(int number, siginfo_t *info, void *context)
{
    note_fault(number, info, context);
    mprotect(page, PAGE, PROT_READ);
}

TEST(the_instruction_is_tried_again)
{
    handle(SIGSEGV, open_the_page, 0);
    EXPECT_SAME_TRACED(15, load_and_expect(0));
}

static void emulate_the_load(int number, siginfo_t *info, void *context)
{
    note_fault(number, info, context);
    RESULT_OF(context) = 42;
    PC_OF(context) += after_the_load - the_load;
}

TEST(the_handler_changes_the_context_on_its_own_stack)
{
    static char stack[1 << 16];
    stack_t old;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &old);
    handle(SIGSEGV, emulate_the_load, SA_ONSTACK);
    EXPECT_SAME_TRACED(15, load_and_expect(42));
    sigaltstack(&old, NULL);
}

static void jump_away(int number, siginfo_t *info, void *context)
{
    note_fault(number, info, context);
    siglongjmp(target, 1);
}

TEST(what_never_ran_is_not_counted)
{
    handle(SIGSEGV, jump_away, 0);
    mprotect(page, PAGE, PROT_NONE);
    EXPECT_SAME_TRACED(12, if (sigsetjmp(target, true) == 0) load_among_adds(page));
}

static void trap_a_division(void)
{
    volatile double one = 1, zero = 0;
    faulted_at = 0;
    if (sigsetjmp(target, true) == 0) {
        feenableexcept(FE_DIVBYZERO);
        one = one / zero;
    }
    fesetenv(FE_DFL_ENV);
    assert_true(faulted_at != 0 && one == 1);
}

TEST(a_floating_point_trap)
{
    if (feenableexcept(FE_DIVBYZERO) < 0)
        SKIP_BECAUSE("this CPU does not trap floating-point exceptions");
    fesetenv(FE_DFL_ENV);
    handle(SIGFPE, jump_away, 0);
    EXPECT_SAME_TRACED(10, trap_a_division());
}

RUN(CASE(the_instruction_is_tried_again), CASE(the_handler_changes_the_context_on_its_own_stack),
    CASE(what_never_ran_is_not_counted), CASE(a_floating_point_trap))
