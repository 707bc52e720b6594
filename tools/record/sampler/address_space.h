/* Where another process has its code, as far as has been told. */
#ifndef GFLOPS_TOOLS_RECORD_SAMPLER_ADDRESS_SPACE_H
#define GFLOPS_TOOLS_RECORD_SAMPLER_ADDRESS_SPACE_H

#include "tools/record/attribute/attribute.h"

typedef struct gflops_area {
    uint64_t start, end;
    uint64_t base; /* an address less this is an offset in the module */
    gflops_module_id module;
} gflops_area;

/* All zeros but the pid is empty. */
typedef struct gflops_address_space {
    pid_t pid;
    gflops_area *areas; /* in order */
    size_t area_count;
    uint64_t watched; /* when it was last looked at for generated code */
} gflops_address_space;

void gflops_address_space_free(gflops_address_space *space);

/* It replaces whatever was there. Nothing changes when out of memory. */
void gflops_address_space_add(gflops_address_space *space, gflops_area area);

/* NULL outside all areas. */
const gflops_area *gflops_address_space_find(const gflops_address_space *space, uint64_t address);

/* Code outside all areas is taken for generated. */
gflops_code_address gflops_address_space_place(const gflops_address_space *space, uint64_t address,
                                               gflops_attribution *attribution);

#endif
