/* A gate around calls that take the dynamic loader's lock or libunwind's. A child that is forked
 * while another thread holds one of those would wait for it for ever. Nobody waits at the gate:
 * during a fork, callers do without. */
#ifndef GFLOPS_BASE_LOADER_H
#define GFLOPS_BASE_LOADER_H

#include <stdbool.h>

/* False during a fork; there is then nothing to leave. */
bool gflops_loader_enter(void);
void gflops_loader_leave(void);

/* After a look-up that may fail: the host's dlerror must not see ours. */
void gflops_loader_forget_error(void);

/* Shuts the gate, and gives those inside a second to leave. */
void gflops_loader_before_fork(void);
void gflops_loader_after_fork(bool in_child);

#endif
