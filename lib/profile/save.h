/* The two halves of a profile's file. Each adds keys to the open object. */
#ifndef GFLOPS_PROFILE_SAVE_H
#define GFLOPS_PROFILE_SAVE_H

#include "lib/profile/json_writer.h"

/* What kind of file it is, and who wrote it. */
void gflops_save_format(gflops_json *json);

/* All else, but for the parts of a merged file. */
void gflops_save_contents(gflops_json *json, const gflops_profile *profile);

#endif
