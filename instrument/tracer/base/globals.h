/* The state that every folder of the tracer reads: in which mode it runs. */
#ifndef GFLOPS_TRACER_BASE_GLOBALS_H
#define GFLOPS_TRACER_BASE_GLOBALS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Whoever changes this waits until every task has seen it: see takeover.h. */
extern atomic_bool gflops_tracing;

/* No signal may be blocked, sent or returned from: see seccomp.h. */
extern atomic_bool gflops_seccomp_forbids_signals;
/* Whether rt_sigprocmask and rt_sigreturn in particular may be forbidden. */
extern atomic_bool gflops_seccomp_forbids_sigreturn;

/* Whether code is translated with probes for the cache model now. */
extern bool gflops_simulating;

/* That of a whole program's interpreter, once it has begun to run bytecode; until then 0. */
extern uint32_t gflops_python_module;

/* The loader's hooks, in program.h. NULL in a host. */
extern const struct gflops_program_hooks *gflops_program;

#endif
