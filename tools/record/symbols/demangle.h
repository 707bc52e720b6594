/* Symbols' names as the source has them. For the reader's process. */
#ifndef GFLOPS_TOOLS_RECORD_SYMBOLS_DEMANGLE_H
#define GFLOPS_TOOLS_RECORD_SYMBOLS_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

/* The length of a symbol without its version, and without the suffixes that mark a part or a clone
 * of a function, as in "solve.isra.0.cold". */
size_t gflops_name_stem(const char *symbol);

/* The stem, demangled. The caller frees it. */
char *gflops_name_demangle(const char *symbol);

/* The same for generated code, whose symbol may also be Julia's, Numba's or plain text. */
char *gflops_name_of_generated(const char *symbol);

/* Whether it is one of the runtimes' functions that never return. */
bool gflops_name_never_returns(const char *symbol);

#endif
