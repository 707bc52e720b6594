/* From an image's records of Python code to the profile's script frames. */
#ifndef GFLOPS_TOOLS_RECORD_COUNTERS_PYTHON_LINES_H
#define GFLOPS_TOOLS_RECORD_COUNTERS_PYTHON_LINES_H

#include "tools/record/attribute/set.h"
#include "tools/record/counters/image.h"

/* After the image's last reading. The times are a set of gflops_python_time. Warns, once, of each
 * reason for which an interpreter has no lines. Returns 0 or -ENOMEM. */
int gflops_python_lines_add(const gflops_image_reader *reader, gflops_set *times,
                            gflops_profile *profile);

#endif
