/* Finds the tracer's code cache from outside: it is what the guest maps anonymous, writable and
 * executable at once. */
#ifndef GFLOPS_TESTS_TRACER_AARCH64_EMITTED_ZONES_H
#define GFLOPS_TESTS_TRACER_AARCH64_EMITTED_ZONES_H

#include "qemu.h"

/* Takes the plugin's callbacks for system calls, and passes the number of each on. A word of the
 * cache gets a record of so many bytes, which begin as zeros. */
void zones_watch(uint64_t id, size_t record_bytes, void (*on_call)(int64_t number));

/* NULL outside the cache. */
void *zones_record(uint64_t address);

#endif
