/* Julia and oneDNN name their generated code only if a variable asks them to. */
#ifndef GFLOPS_TOOLS_RECORD_LAUNCH_JIT_VARIABLES_H
#define GFLOPS_TOOLS_RECORD_LAUNCH_JIT_VARIABLES_H

#include "tools/record/launch/program.h"

/* Sets those that the program may need and the user has not set. Files will go into the folder. */
void gflops_jit_variables_set(const gflops_program_file *program, const char *folder);

#endif
