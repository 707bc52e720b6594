#include "tests/tracer/random/handlers.h"

#include "tests/support.h"

#include <link.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    STORM_SIGNAL = SIGUSR1,
    /* A burst ends, so that a machine too slow for it still gets on with the program. */
    STORM_BURST = 16,
    STORM_LONGEST_GAP_NS = 60000,
    MAX_CONTEXTS = 1 << 17,
};

volatile observations seen;

static const program *watched;

static struct {
    tally *counts; /* NULL unless it runs */
    uint64_t contexts[MAX_CONTEXTS];
    size_t context_count;
} oracle;

static struct {
    timer_t timer;
    uint64_t seed;
    volatile sig_atomic_t left; /* in this burst */
    struct {
        uintptr_t start, bytes;
    } host_code[64];
    size_t host_code_count;
} storm;

static void oracle_learn(const ucontext_t *context)
{
    if (oracle.context_count == MAX_CONTEXTS)
        abort();
    if (context_is_inside(watched, context))
        oracle.contexts[oracle.context_count++] = context_digest(watched, context, false);
}

static int compare_digests(const void *left, const void *right)
{
    uint64_t one = *(const uint64_t *)left, other = *(const uint64_t *)right;
    return (one > other) - (one < other);
}

void oracle_run(const state *start, tally *counts, state *end)
{
    *counts = (tally){0};
    oracle.counts = counts;
    oracle.context_count = 0;
    stepped_run(watched, start, end);
    oracle.counts = NULL;
    qsort(oracle.contexts, oracle.context_count, sizeof *oracle.contexts, compare_digests);
}

static void remedy_fault(int number, uintptr_t address, ucontext_t *context)
{
    if (oracle.counts)
        oracle_learn(context);
    seen.faults++;
    seen.fault_digest =
        mix(mix(mix(seen.fault_digest, number), address), context_digest(watched, context, true));
    if (context_remedy(watched, context, address))
        return;
    print_error("seed %llu: signal %d at %#lx, for %#lx; the code is at %p\n",
                (unsigned long long)watched->seed, number, context_pc(context), address,
                watched->code);
    _exit(EXIT_FAILURE);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    if (!oracle.counts || !step_end(watched, number, context, oracle.counts))
        remedy_fault(number, (uintptr_t)info->si_addr, context);
    if (oracle.counts) {
        step_begin(watched, context);
        oracle_learn(context);
    }
}

static void set_timer(long nanoseconds)
{
    timer_settime(storm.timer, 0, &(struct itimerspec){.it_value.tv_nsec = nanoseconds}, NULL);
}

static void interrupt_at_random(void)
{
    if (!order_interruption(true))
        set_timer(1 + random_next(&storm.seed) % STORM_LONGEST_GAP_NS);
}

static bool is_host_code(uintptr_t pc)
{
    for (size_t i = 0; i < storm.host_code_count; i++)
        if (pc - storm.host_code[i].start < storm.host_code[i].bytes)
            return true;
    return false;
}

static void on_interruption(int number, siginfo_t *info, void *argument)
{
    (void)number;
    (void)info;
    const ucontext_t *context = argument;
    uintptr_t pc = context_pc(context);
    bool known = is_host_code(pc);
    if (context_is_inside(watched, context)) {
        uint64_t digest = context_digest(watched, context, false);
        known = bsearch(&digest, oracle.contexts, oracle.context_count, sizeof digest,
                        compare_digests) != NULL;
        seen.interruptions_inside++;
    }
    if (!known) {
        seen.strange_contexts++;
        seen.strange_pc = pc;
    }

    seen.interruptions++;
    multiply_once();
    if (storm.left > 0 && --storm.left > 0)
        interrupt_at_random();
}

void storm_feed(void)
{
    if (storm.left > 0)
        return;
    storm.left = STORM_BURST;
    interrupt_at_random();
}

void storm_stop(void)
{
    storm.left = 0;
    order_interruption(false);
    set_timer(0);
}

/* A handler must never see an address in the tracer, any more than one in its cache. */
static int note_host_code(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    if (strstr(module->dlpi_name, "libgflops-trace"))
        return 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
            continue;
        assert_true(storm.host_code_count < LENGTH(storm.host_code));
        storm.host_code[storm.host_code_count].start = module->dlpi_addr + segment->p_vaddr;
        storm.host_code[storm.host_code_count++].bytes = segment->p_memsz;
    }
    return 0;
}

static const struct {
    int number;
    void (*handle)(int, siginfo_t *, void *);
} handlers[] = {
    {SIGTRAP, on_fault},
    {SIGSEGV, on_fault},
    {SIGILL, on_fault},
    {SIGFPE, on_fault},
    {STORM_SIGNAL, on_interruption},
};

static struct sigaction former_actions[LENGTH(handlers)];
static stack_t former_stack;

void handlers_install(const program *p)
{
    static uint8_t stack[STACK_BYTES];
    watched = p;
    assert_int_equal(
        sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, &former_stack), 0);
    for (size_t i = 0; i < LENGTH(handlers); i++) {
        struct sigaction action = {
            .sa_sigaction = handlers[i].handle,
            .sa_flags = SA_SIGINFO | SA_RESTART | (p->options.wild_stack ? SA_ONSTACK : 0),
        };
        sigfillset(&action.sa_mask);
        assert_int_equal(sigaction(handlers[i].number, &action, &former_actions[i]), 0);
    }

    storm.host_code_count = 0;
    dl_iterate_phdr(note_host_code, NULL);
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = STORM_SIGNAL};
    assert_int_equal(timer_create(CLOCK_MONOTONIC, &event, &storm.timer), 0);
}

void handlers_remove(void)
{
    timer_delete(storm.timer);
    for (size_t i = 0; i < LENGTH(handlers); i++)
        sigaction(handlers[i].number, &former_actions[i], NULL);
    sigaltstack(&former_stack, NULL);
}
