/* What tells one build of a program or library from another at the same path. The tracer takes it
 * as code first runs, and the command looks for it before it names that code. */
#ifndef GFLOPS_INSTRUMENT_FILE_ID_H
#define GFLOPS_INSTRUMENT_FILE_ID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* Linkers put the program headers and the build id in so much of a file's start. */
#define GFLOPS_FILE_HEAD_BYTES 4096

/* A build id in hexadecimal; without one SIZE@SECONDS.NANOSECONDS of the last change, likewise;
 * empty where neither is known. */
typedef struct gflops_file_id {
    char text[132];
} gflops_file_id;

typedef struct gflops_file_head {
    bool is_elf;
    uint64_t address; /* of the file's first byte, as nm counts */
    gflops_file_id id;
} gflops_file_head;

/* From the start of a file, whatever it holds. These use nothing of libc's but memcpy and the like.
 */
gflops_file_head gflops_file_head_read(const void *bytes, size_t size);
gflops_file_id gflops_file_id_of_status(const struct stat *status);

#endif
