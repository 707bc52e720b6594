#include "instrument/tracer/linux/actions.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/linux/signal_frame.h"

#define HAS_RESTORER 0x04000000

gflops_actions gflops_process_actions;
static bool interrupts_on_alternate_stack, expects_faults;

static long ask(int number, const gflops_action *action, gflops_action *before)
{
    return GFLOPS_SYSCALL(rt_sigaction, number, action, before, sizeof action->mask);
}

static bool is_ours(const gflops_action *action)
{
    return action->handler == (uintptr_t)gflops_backend_on_signal;
}

/* A signal may have to be put off, which needs its information and must not reset its action. */
static gflops_action wrapper_of(int number, const gflops_action *action)
{
    gflops_action wrapper = *action;
    if (!gflops_action_is_handler(action))
        wrapper = (gflops_action){.flags = SA_RESTART | HAS_RESTORER,
                                  .restorer = (uintptr_t)gflops_backend_restorer};
    wrapper.handler = (uintptr_t)gflops_backend_on_signal;
    wrapper.flags = (wrapper.flags | SA_SIGINFO) & ~(unsigned long)SA_RESETHAND;
    wrapper.flags |= expects_faults ? SA_ONSTACK : 0;
    /* No handler may run between an interrupt and its making again the call that it has
     * interrupted. */
    if (number == GFLOPS_INTERRUPT_SIGNAL) {
        wrapper.mask = ~UINT64_C(0);
        wrapper.flags &= ~(unsigned long)SA_ONSTACK;
        wrapper.flags |= interrupts_on_alternate_stack ? SA_ONSTACK : 0;
    }
    return wrapper;
}

static long install(gflops_actions *actions, int number, const gflops_action *action, bool wrap)
{
    uint64_t bit = gflops_signal_bit(number);
    gflops_action before = actions->of[number], wrapper = wrapper_of(number, action);
    /* A signal on another thread must find a handler for as long as the wrapper is in place. */
    if (wrap)
        actions->of[number] = *action;
    long status = ask(number, wrap ? &wrapper : action, NULL);
    if (status != 0) {
        actions->of[number] = before;
        return status;
    }
    actions->handled =
        gflops_action_is_handler(action) ? actions->handled | bit : actions->handled & ~bit;
    actions->wrapped = wrap ? actions->wrapped | bit : actions->wrapped & ~bit;
    return 0;
}

/* An action that is ignored must stay so across exec. */
static bool is_for_faults(int number, const gflops_action *action)
{
    return expects_faults && number == SIGSEGV && action->handler != (uintptr_t)SIG_IGN;
}

static void wrap(int number, bool always)
{
    gflops_actions *actions = &gflops_process_actions;
    gflops_action now = {0};
    if (ask(number, NULL, &now) != 0)
        return;
    if (is_ours(&now))
        actions->wrapped |= gflops_signal_bit(number);
    else if (always || gflops_action_is_handler(&now) || is_for_faults(number, &now))
        install(actions, number, &now, true);
    else
        actions->handled &= ~gflops_signal_bit(number);
}

/* The host may have set any of them by a system call of its own, which nothing else would tell. */
void gflops_actions_wrap(void)
{
    for (int number = 1; number <= GFLOPS_SIGNALS; number++)
        if (number != SIGKILL && number != SIGSTOP)
            wrap(number, false);
}

static bool is_fault(int number)
{
    return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
           number == SIGTRAP || number == SIGSYS || number == SIGABRT;
}

/* A host that takes signals at any time on alternate stacks has made those large enough, and may
 * run on stacks that are not, as Go does. In any other, an alternate stack may be too small for a
 * frame. */
static bool host_relies_on_alternate_stacks(void)
{
    const gflops_actions *actions = &gflops_process_actions;
    for (int number = 1; number <= GFLOPS_SIGNALS; number++)
        if ((actions->handled & gflops_signal_bit(number)) && !is_fault(number) &&
            number != GFLOPS_INTERRUPT_SIGNAL && (actions->of[number].flags & SA_ONSTACK))
            return true;
    return false;
}

/* glibc puts its handler in at the first pthread_create, which may have run natively. */
void gflops_actions_expect_interrupts(void)
{
    bool before = interrupts_on_alternate_stack;
    interrupts_on_alternate_stack = gflops_program || host_relies_on_alternate_stacks();
    wrap(GFLOPS_INTERRUPT_SIGNAL, true);
    if (interrupts_on_alternate_stack != before) {
        const gflops_action action = gflops_process_actions.of[GFLOPS_INTERRUPT_SIGNAL];
        install(&gflops_process_actions, GFLOPS_INTERRUPT_SIGNAL, &action, true);
    }
}

void gflops_actions_expect_faults(void)
{
    gflops_actions *actions = &gflops_process_actions;
    uint64_t rewrapped = expects_faults ? 0 : actions->wrapped;
    expects_faults = true;
    for (int number = 1; number <= GFLOPS_SIGNALS; number++) {
        gflops_action now = {0}, hosts = actions->of[number];
        if ((rewrapped & gflops_signal_bit(number)) && ask(number, NULL, &now) == 0 &&
            is_ours(&now))
            install(actions, number, &hosts, true);
    }
    gflops_actions_wrap();
}

void gflops_actions_unwrap(void)
{
    gflops_actions *actions = &gflops_process_actions;
    for (int number = 1; actions->wrapped; number++) {
        if (!(actions->wrapped & gflops_signal_bit(number)))
            continue;
        actions->wrapped &= ~gflops_signal_bit(number);
        /* An interrupt that came late would end the process, or with glibc's handler a system call.
         */
        if (number == GFLOPS_INTERRUPT_SIGNAL)
            continue;
        /* A thread that was left alone may have put in an action of its own. */
        gflops_action found = {0};
        if (ask(number, &actions->of[number], &found) == 0 && !is_ours(&found))
            ask(number, &found, NULL);
    }
}

void gflops_actions_give_back_interrupt(void)
{
    const gflops_action action = gflops_process_actions.of[GFLOPS_INTERRUPT_SIGNAL];
    if (gflops_action_is_handler(&action))
        install(&gflops_process_actions, GFLOPS_INTERRUPT_SIGNAL, &action, false);
    const gflops_action on_fault = gflops_process_actions.of[SIGSEGV];
    if (is_for_faults(SIGSEGV, &on_fault) && !gflops_action_is_handler(&on_fault))
        install(&gflops_process_actions, SIGSEGV, &on_fault, false);
    expects_faults = false;
}

long gflops_actions_change(gflops_actions *actions, const long arguments[6])
{
    int number = (int)arguments[0];
    uintptr_t wanted = (uintptr_t)arguments[1], previous = (uintptr_t)arguments[2];
    gflops_action action = {0}, before = {0};
    if (arguments[3] != sizeof action.mask)
        return -EINVAL;
    if (wanted && !gflops_kernel_read(&action, wanted, sizeof action))
        return -EFAULT;
    long status = ask(number, NULL, &before);
    if (status != 0)
        return status;
    if (is_ours(&before))
        before = actions->of[number];

    action.mask &= ~(gflops_signal_bit(SIGKILL) | gflops_signal_bit(SIGSTOP));
    if (is_ours(&action))
        action = actions->of[number];
    bool is_interrupted =
        number == GFLOPS_INTERRUPT_SIGNAL && (actions->wrapped & gflops_signal_bit(number));
    if (wanted)
        status = install(actions, number, &action,
                         gflops_action_is_handler(&action) || is_interrupted ||
                             is_for_faults(number, &action));
    if (status == 0 && previous && !gflops_kernel_write(previous, &before, sizeof before))
        return -EFAULT;
    return status;
}

gflops_action gflops_actions_take(gflops_actions *actions, int number)
{
    gflops_action action = actions->of[number];
    if ((action.flags & SA_RESETHAND) || !gflops_action_is_handler(&action)) {
        gflops_action reset = action;
        reset.handler = gflops_action_is_handler(&action) ? (uintptr_t)SIG_DFL : action.handler;
        actions->of[number] = reset;
        if (!gflops_action_is_handler(&action) || !is_for_faults(number, &reset))
            ask(number, &reset, NULL);
    }
    return action;
}
