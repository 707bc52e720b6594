/* Which memory holds code, as /proc/self/maps tells. Needs the tracer's mutex. */
#ifndef GFLOPS_TRACE_MAPS_H
#define GFLOPS_TRACE_MAPS_H

#include "instrument/trace/kernel.h"

typedef struct gflops_mapping {
    uintptr_t start, end;
    /* Writable or shared: its bytes can change without a system call. */
    bool fluid;
    bool from_file;
    uint32_t module; /* see origins.h */
} gflops_mapping;

/* Reads the file again. False if it cannot be read. */
bool gflops_maps_refresh(void);

/* The same from another file of that form. */
bool gflops_maps_read(const char *path);

/* The readable and executable mapping that held the address when the file was last read. */
bool gflops_maps_recall(uintptr_t address, gflops_mapping *mapping);

/* The same, but an address that is not known is looked up. */
bool gflops_maps_find(uintptr_t address, gflops_mapping *mapping);

bool gflops_maps_overlap(uintptr_t start, uintptr_t end);
void gflops_maps_forget(uintptr_t start, uintptr_t end);

/* Whether one mapping of any kind holds both addresses. */
bool gflops_maps_together(uintptr_t low, uintptr_t high);

#endif
