/* Python's functions and lines, from a profile's script frames.
 *
 * A frame's cost goes to the innermost line on its stack that is the user's own, so that a
 * library's wrapper hides nothing. On a stack without one it stays where it is, unless that is in
 * generated code. */
#ifndef GFLOPS_DERIVE_CALLS_SCRIPT_H
#define GFLOPS_DERIVE_CALLS_SCRIPT_H

#include "lib/model/profile/profile.h"

#include <regex.h>

/* Gives an empty whole those functions, whose module is their file. Files that match are the user's
 * own; with NULL, all that are not a library's. Returns 0 or -ENOMEM. */
int gflops_script_functions_find(gflops_whole *found, const gflops_profile *profile,
                                 const regex_t *own_code);

#endif
