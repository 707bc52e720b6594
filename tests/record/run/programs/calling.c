/* Stacks on which a function stands more than once. Each leaf does one addition. */
#include "scenes.h"

#include <ucontext.h>

#ifdef WITH_LIBRARY
#include <gflops.h>
#endif

#define APART __attribute__((noinline))

/* NOLINTBEGIN(misc-no-recursion) */

typedef void handler(const char *rest);

static volatile int idle;

APART static void leaf(void)
{
    static volatile double sum;
    if (!idle)
        sum = sum + 1;
}

APART static void dispatch(const char *word);

/* Their bodies differ, lest the compiler make them one. */
#define HANDLER(name)                        \
    APART static void name(const char *rest) \
    {                                        \
        __asm__ volatile("" : : "r"(#name)); \
        dispatch(rest);                      \
    }
HANDLER(a)
HANDLER(b)
HANDLER(c)

static void dispatch(const char *word)
{
    static handler *volatile handlers[] = {a, b, c};
    if (*word)
        handlers[*word - 'a'](word + 1);
    else
        leaf();
}

/* Each argument names the handlers of one stack, from the outside in. */
APART static void words(char **arguments)
{
    for (; *arguments; arguments++) {
#ifdef WITH_LIBRARY
        COUNT_OPS_BEGIN("word");
        COUNT_OPS_AUTO(dispatch(*arguments));
        COUNT_OPS_END("word");
#else
        dispatch(*arguments);
#endif
    }
}

/* So many stacks without any work, and then the other arguments' words. */
static void wandering(char **arguments)
{
    char word[65] = "";
    idle = 1;
    for (long count = number(arguments[0]); count > 0; count--) {
        /* As a letter never comes twice in a row, few stacks are alike. */
        for (size_t i = 0, letter = 0; i + 1 < sizeof word; i++)
            word[i] = "abc"[(letter += 1 + random() % 2) % 3];
        dispatch(word);
    }
    idle = 0;
    words(arguments + 1);
}

APART static void branch(long depth)
{
    if (depth == 0) {
        leaf();
        return;
    }
    branch(depth - 1);
    branch(depth - 1);
    branch(depth - 1);
    branch(depth - 1);
}

/* NOLINTEND(misc-no-recursion) */

static void tree(char **arguments)
{
    branch(number(arguments[0]));
}

/* Returns with its return address at another place than the call put it, as libffi does. On
 * aarch64 a second call is left as gcc 14's unwinder does it. */
#ifdef __aarch64__
__asm__(".text\n"
        "displaced: add sp, sp, 16\n"
        "    ret\n"
        "unwound: add sp, sp, x5\n"
        "    br x30");
#define CALL_DISPLACED \
    "sub sp, sp, 16; bl displaced; sub sp, sp, 16; mov x5, 16; bl unwound" : : : "x5", "x30"
#else
__asm__(".text\n"
        "displaced: pop %rax\n"
        "    add $16, %rsp\n"
        "    push %rax\n"
        "    ret");
#define CALL_DISPLACED "sub $144, %%rsp; call displaced; add $128, %%rsp" : : : "rax", "cc"
#endif

static void moving(char **arguments)
{
    __asm__ volatile(CALL_DISPLACED);
    words(arguments);
}

static void switching(char **arguments)
{
    static char stack[1 << 16];
    static ucontext_t own, other;

    REQUIRE(getcontext(&other) == 0);
    other.uc_stack = (stack_t){stack, .ss_size = sizeof stack};
    other.uc_link = &own;
    makecontext(&other, leaf, 0);
    REQUIRE(swapcontext(&own, &other) == 0);
    words(arguments);
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {{"words", words},   {"wandering", wandering},
                                   {"moving", moving}, {"switching", switching},
                                   {"tree", tree},     {0}};
    REQUIRE(argc > 1);
    return play(scenes, argv);
}
