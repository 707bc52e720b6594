/* Restartable sequences. The kernel knows one by its address, which a translated copy does not
 * have. So a span runs them natively, and a whole program is told that there are none. */
#ifndef GFLOPS_TRACER_LINUX_RESTARTABLE_H
#define GFLOPS_TRACER_LINUX_RESTARTABLE_H

#include "instrument/tracer/base/globals.h"
#include "instrument/tracer/base/kernel.h"

#include <linux/rseq.h>

/* For an instruction that ends here, and stores this address. A sequence begins by storing that of
 * a descriptor which points just ahead. */
static inline bool gflops_restartable_sequence_begins(uintptr_t end, uintptr_t stored)
{
    const uintptr_t nearby = 64;
    struct rseq_cs descriptor = {0};
    return !gflops_program && stored % _Alignof(struct rseq_cs) == 0 &&
           gflops_kernel_read(&descriptor, stored, sizeof descriptor) && descriptor.version == 0 &&
           descriptor.start_ip - end < nearby && descriptor.post_commit_offset < GFLOPS_MIN_PAGE;
}

#endif
