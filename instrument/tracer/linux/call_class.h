/* What a signal can do to a system call, and what blocking a signal for the call would do. */
#ifndef GFLOPS_TRACER_LINUX_CALL_CLASS_H
#define GFLOPS_TRACER_LINUX_CALL_CLASS_H

typedef enum gflops_call_class {
    /* No signal changes its result. */
    GFLOPS_CALL_UNAFFECTED,
    /* A signal may cut it short, as on a network's file system. But it waits for no event and does
     * not show the mask, so a signal that is blocked for it only comes a little later. */
    GFLOPS_CALL_BRIEF,
    /* It may wait, but the kernel makes it again after a handler with SA_RESTART. */
    GFLOPS_CALL_RESTARTED,
    /* It may wait without end, or is not known. */
    GFLOPS_CALL_OTHER,
} gflops_call_class;

gflops_call_class gflops_call_classify(long number, const long arguments[6]);

#endif
