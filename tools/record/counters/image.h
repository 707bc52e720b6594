/* Reading one image of the shared counters. The program may be writing to it, and may have written
 * anything.
 */
#ifndef GFLOPS_TOOLS_RECORD_COUNTERS_IMAGE_H
#define GFLOPS_TOOLS_RECORD_COUNTERS_IMAGE_H

#include "instrument/tracer/loader/shared_counters.h"
#include "tools/record/attribute/attribute.h"
#include "tools/record/counters/concurrency.h"
#include "tools/record/sampler/address_space.h"

typedef struct gflops_image_reader {
    const gflops_shared_layout *shared_counters;
    uint64_t offset;
    const gflops_image *image;

    struct gflops_slot_reading *slots;
    uint32_t slot_count;
    gflops_item *items;
    uint32_t item_count;
    struct gflops_thread_record_reading *thread_records;
    uint32_t thread_record_count;
    struct gflops_module_reading *modules;
    uint32_t module_count, modules_told;
    gflops_address_space space; /* of those that have been told */

    /* As of the last reading. */
    unsigned threads, working_threads;
    uint32_t incomplete; /* GFLOPS_INCOMPLETE_ bits */
} gflops_image_reader;

/* What was done since the reading before, in any number of images. */
typedef struct gflops_counter_delta {
    uint64_t work[GFLOPS_KIND_COUNT]; /* modulo 2^64: a count can fall */
    gflops_work_interval *intervals;  /* from malloc */
    size_t interval_count;
} gflops_counter_delta;

/* False if there is no such image, or no memory. */
bool gflops_image_open(gflops_image_reader *reader, const gflops_shared_layout *shared_counters,
                       uint64_t offset);

/* With punch, for a process that is gone, its pieces of the shared counters are given back too. */
void gflops_image_close(gflops_image_reader *reader, bool punch);

/* Tells the attribution of the modules that are new; ended is as in gflops_code_mapping. */
void gflops_image_add_modules(gflops_image_reader *reader, gflops_attribution *attribution,
                              uint64_t ended);

/* The module with this number has just been seen at the address, where another may have been. */
void gflops_image_confirm_module(gflops_image_reader *reader, gflops_attribution *attribution,
                                 uint32_t number, uint64_t address);

/* Reads the counters, and adds to the delta. */
void gflops_image_read(gflops_image_reader *reader, gflops_counter_delta *delta);

/* A slot below slot_count, as of the last reading. Its items may be of any kind. */
typedef struct gflops_slot_work {
    const gflops_item *items;
    uint32_t item_count, divisor;
    double counter, flop; /* the second for each step of the first */
} gflops_slot_work;
gflops_slot_work gflops_image_slot(const gflops_image_reader *reader, uint32_t number);

/* Gives all the work of the last reading to the attribution, and adds it to lanes. */
void gflops_image_harvest(gflops_image_reader *reader, gflops_attribution *attribution,
                          uint64_t ended, gflops_lanes *lanes);

/* Moves the counts that are above zero to lanes. Returns GFLOPS_INCOMPLETE_ bits. */
uint32_t gflops_work_take(uint64_t work[GFLOPS_KIND_COUNT], gflops_lanes *lanes);

#endif
