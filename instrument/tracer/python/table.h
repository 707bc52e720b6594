/* Finds and adds the records of records.h. All of this needs the tracer's mutex. A record's number
 * is 0 where there is no room for it. */
#ifndef GFLOPS_TRACER_PYTHON_TABLE_H
#define GFLOPS_TRACER_PYTHON_TABLE_H

#include "instrument/tracer/python/cpython.h"

extern gflops_python_record *gflops_python_records;

/* Begins with an empty table, as the child of a fork does too. False when out of memory. */
bool gflops_python_table_start(gflops_shared_python *to);

/* The record of the first frame, which the others have called. */
uint32_t gflops_python_frame_get(const gflops_cpython_frame *frames, int depth);

uint32_t gflops_python_work_get(unsigned thread, uint32_t frame, uint32_t slot);

#endif
