#include "lib/base/loader.h"

#include "lib/base/clock.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>

#define PATIENCE_NANOSECONDS 1000000000

static atomic_uint inside, forks;

bool gflops_loader_enter(void)
{
    inside++;
    if (forks == 0)
        return true;
    inside--;
    return false;
}

void gflops_loader_leave(void)
{
    inside--;
}

/* glibc frees the message only at the call after the one that returns it. */
void gflops_loader_forget_error(void)
{
    if (dlerror())
        dlerror();
}

void gflops_loader_before_fork(void)
{
    forks++;
    uint64_t start = gflops_clock_nanoseconds();
    while (inside > 0 && gflops_clock_nanoseconds() - start < PATIENCE_NANOSECONDS)
        sched_yield();
}

void gflops_loader_after_fork(bool in_child)
{
    if (in_child)
        inside = forks = 0;
    else
        forks--;
}
