/* What a harness is, and what all of them use. Each is linked with libFuzzer or with replay.c. */
#ifndef GFLOPS_TESTS_FUZZ_HARNESS_H
#define GFLOPS_TESTS_FUZZ_HARNESS_H

#include "lib/base/array.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each harness has this. It returns whether the parser accepted the input. */
bool fuzz_one(const uint8_t *data, size_t size);

/* The same as the library's guest, in a scratch folder that is also the place of the cache. */
bool fuzz_run(const uint8_t *data, size_t size);

/* libFuzzer's entries. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* The input up to its first NUL, from malloc. */
char *fuzz_text(const uint8_t *data, size_t size);

/* Makes a new file, which may be run. */
void fuzz_write(const char *path, const void *data, size_t size);

/* The whole file and a NUL, from malloc. */
char *fuzz_read(const char *path, size_t *size);

/* Changes the data a little, by whole numbers, strings, lines and JSON values where it has any.
 * Returns the new size. */
size_t fuzz_mutate(uint8_t *data, size_t size, size_t capacity, uint64_t *seed);

#endif
