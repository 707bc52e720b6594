/* Julia and oneDNN name their generated code only if a variable asks them to. */
#ifndef GFLOPS_TOOLS_RECORD_LAUNCH_JIT_VARIABLES_H
#define GFLOPS_TOOLS_RECORD_LAUNCH_JIT_VARIABLES_H

#include "tools/record/launch/program.h"

#include <stdint.h>

/* Sets those that the program may need and the user has not set. Files will go into the folder. */
void gflops_jit_variables_set(const gflops_program_file *program, const char *folder);

/* Keeps those files from filling the disk: oneDNN writes each kernel that it makes, and makes new
 * ones for each shape. Returns when to call it again. */
uint64_t gflops_jitdumps_trim(void);

#endif
