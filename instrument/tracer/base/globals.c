#include "instrument/tracer/base/globals.h"

atomic_bool gflops_tracing, gflops_seccomp_forbids_signals, gflops_seccomp_forbids_sigreturn;
bool gflops_simulating;
const struct gflops_program_hooks *gflops_program;
uint32_t gflops_python_module;
