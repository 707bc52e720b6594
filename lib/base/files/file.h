/* Writing a file so that readers see the old one or the whole new one. */
#ifndef GFLOPS_BASE_FILES_FILE_H
#define GFLOPS_BASE_FILES_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

/* Writes the content; returns 0 or a negative errno value. Errors of the stream need no check. */
typedef int gflops_file_writer(FILE *file, const void *context);

/* Replaces the file at path, or the one that it links to. A path that names a device, a pipe or an
 * open descriptor is written in place. Returns 0, or a negative errno value with the old file as it
 * was. */
int gflops_file_replace(const char *path, gflops_file_writer *write, const void *context);

/* The same for a file that one writer replaces again and again, and may be killed at. Its draft
 * always has the same name, so at most one is ever left, until the next call. mode may be NULL. */
int gflops_file_refresh(const char *path, const mode_t *mode, gflops_file_writer *write,
                        const void *context);
const char *gflops_file_refresh_cause(int status);

/* A hidden name beside the target, from malloc; NULL when out of memory. */
char *gflops_file_name_draft(const char *target, uint64_t key);

/* Writes such a draft anew, with the permissions of mode unless that is NULL. */
int gflops_file_write_draft(const char *draft, const mode_t *mode, gflops_file_writer *write,
                            const void *context);

/* Whether the file may be written, and replaced: 0, or a negative errno value. Changes nothing. */
int gflops_file_check(const char *path);

#define GFLOPS_BYTE_ORDER_MARK "\xef\xbb\xbf"
#define GFLOPS_FILE_SIGNATURE_BYTES 6

/* For a file that begins with these bytes and is compressed, a clause that says so and names the
 * command that unpacks it. Otherwise NULL. */
const char *gflops_file_compression(const char *start, size_t length);

/* Such a path leads to whatever a descriptor is redirected to, which is not ours to replace. */
bool gflops_file_names_descriptor(const char *path);

/* Whether fd is a pipe that nobody reads any more. A stream's errno may be long stale. */
bool gflops_file_reader_has_left(int fd);

#endif
