/* Programs with stacks that are small, alternate or shadowed. Each checks what it sees, and says
 * how many additions it has made. */
#include "scenes.h"

#include <errno.h>
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define AUTODISARM INT32_MIN
/* Several periods of the tracer's timer. */
#define WORK_MILLISECONDS 200

/* The least that the kernel takes for an alternate stack; how glibc asks for a shadow stack, and
 * the error of a CPU without one. */
#ifdef __aarch64__
#define SMALL_BYTES 5120
#define ENABLE_SHADOW_STACK SYS_prctl, 75L, 1L, 0L, 0L, 0L
#define NO_SHADOW_STACK EINVAL
#else
#define SMALL_BYTES 2048
#define ENABLE_SHADOW_STACK SYS_arch_prctl, 0x5001L, 1L
#define NO_SHADOW_STACK EOPNOTSUPP
#endif

static char memory[1 << 17];
static volatile long added;
static volatile bool stop;

__attribute__((noinline, weak)) void add(long count)
{
    volatile double sum = 1;
    for (long i = 0; i < count; i++)
        sum = sum + 3;
    added += count;
}

static bool is_untouched(const char *start, size_t size)
{
    return start[0] == 0 && memcmp(start, start + 1, size - 1) == 0;
}

static void work(void)
{
    for (long end = thread_milliseconds() + WORK_MILLISECONDS; thread_milliseconds() < end;)
        add(100000);
}

static void small_alternate(char **arguments)
{
    (void)arguments;
    stack_t seen;
    REQUIRE(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE && !seen.ss_size);
    REQUIRE(sigaltstack(&(stack_t){memory, 0, 1}, NULL) < 0 && errno == ENOMEM);
    REQUIRE(sigaltstack(&(stack_t){memory, 0, SMALL_BYTES}, NULL) == 0);
    work();
    REQUIRE(sigaltstack(NULL, &seen) == 0 && seen.ss_sp == memory && seen.ss_size == SMALL_BYTES);
    REQUIRE(seen.ss_flags == 0 && is_untouched(memory, sizeof memory));
}

static void small_fiber(char **arguments)
{
    (void)arguments;
    static ucontext_t caller, fiber;
    thread_milliseconds();
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){memory + sizeof memory - SMALL_BYTES / 2, 0, SMALL_BYTES / 2};
    fiber.uc_link = &caller;
    makecontext(&fiber, work, 0);
    swapcontext(&caller, &fiber);
    REQUIRE(is_untouched(memory, sizeof memory - SMALL_BYTES / 2));
}

static struct {
    uintptr_t local;
    stack_t in_context, asked;
    int change_error, number;
} seen[2];

static void look(int signal_number, siginfo_t *info, void *context)
{
    size_t i = signal_number == SIGUSR2;
    seen[i].local = (uintptr_t)__builtin_frame_address(0);
    seen[i].in_context = ((ucontext_t *)context)->uc_stack;
    sigaltstack(NULL, &seen[i].asked);
    seen[i].change_error = sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) < 0 ? errno : 0;
    if (signal_number == SIGUSR1) {
        work();
        raise(SIGUSR2);
    }
    seen[i].number = info->si_signo;
}

/* The rounding mode comes back only if the frame's floating-point state does. */
static void take_nested_signals(void)
{
    const struct sigaction action = {.sa_sigaction = look, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    fesetround(FE_UPWARD);
    raise(SIGUSR1);
    REQUIRE(fegetround() == FE_UPWARD && seen[0].number == SIGUSR1 && seen[1].number == SIGUSR2);
    REQUIRE(seen[1].local < seen[0].local);
}

static bool is_in_memory(uintptr_t address)
{
    return address - (uintptr_t)memory < sizeof memory;
}

static void handlers(char **arguments)
{
    (void)arguments;
    stack_t after;
    take_nested_signals();
    REQUIRE((uintptr_t)&after - seen[1].local < sizeof memory);
    REQUIRE(seen[0].asked.ss_flags == SS_DISABLE && !seen[0].in_context.ss_size);

    REQUIRE(sigaltstack(&(stack_t){memory, 0, sizeof memory}, NULL) == 0);
    take_nested_signals();
    REQUIRE(is_in_memory(seen[0].local) && is_in_memory(seen[1].local));
    REQUIRE(seen[0].asked.ss_flags == SS_ONSTACK && seen[0].change_error == EPERM);
    REQUIRE(seen[0].in_context.ss_sp == memory);

    REQUIRE(sigaltstack(&(stack_t){memory, AUTODISARM, sizeof memory}, NULL) == 0);
    take_nested_signals();
    REQUIRE(is_in_memory(seen[0].local) && seen[0].asked.ss_flags == SS_DISABLE);
    REQUIRE(sigaltstack(NULL, &after) == 0 && after.ss_sp == memory &&
            after.ss_flags == AUTODISARM);
}

static sigjmp_buf target;

static void jump_away(int signal_number)
{
    siglongjmp(target, signal_number);
}

static void recurse(void) /* NOLINT(misc-no-recursion): until the stack is full */
{
    volatile char frame[4096];
    frame[0] = 0;
    if (!stop)
        recurse();
    stop = frame[0];
}

static void overflow(char **arguments)
{
    (void)arguments;
    REQUIRE(sigaltstack(&(stack_t){memory, 0, sizeof memory}, NULL) == 0);
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = jump_away, .sa_flags = SA_ONSTACK}, NULL);
    for (volatile int i = 0; i < 3; i++)
        if (sigsetjmp(target, true) == 0)
            recurse();
    add(1000);
}

/* Were it granted, the return from syscall() would be fatal. */
static void shadow(char **arguments)
{
    (void)arguments;
    REQUIRE(syscall(ENABLE_SHADOW_STACK) < 0 && errno == NO_SHADOW_STACK);
    add(1000);
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {
        {"small-alternate", small_alternate},
        {"small-fiber", small_fiber},
        {"handlers", handlers},
        {"overflow", overflow},
        {"shadow", shadow},
        {0},
    };
    (void)argc;
    play(scenes, argv);
    printf("%ld\n", added);
    return 0;
}
