/* What gflops run learns of a process's Python code: one array of records, in the shared counters.
 * They are only ever added, and name only earlier ones. Record 0 is none. */
#ifndef GFLOPS_TRACER_PYTHON_RECORDS_H
#define GFLOPS_TRACER_PYTHON_RECORDS_H

#include "instrument/tracer/base/sparse.h"

#define GFLOPS_MAX_PYTHON_RECORDS (1U << 20)

typedef enum gflops_python_support {
    GFLOPS_PYTHON_ABSENT,
    GFLOPS_PYTHON_SUPPORTED,
    GFLOPS_PYTHON_TOO_OLD,
    GFLOPS_PYTHON_UNKNOWN_VERSION,
    GFLOPS_PYTHON_FREE_THREADED,
    GFLOPS_PYTHON_PYPY,
    GFLOPS_PYTHON_UNREADABLE, /* its frames are not as its version has them */
    GFLOPS_PYTHON_OUT_OF_ROOM,
    GFLOPS_PYTHON_SUPPORT_COUNT,
} gflops_python_support;

typedef enum gflops_python_record_kind {
    GFLOPS_RECORD_CODE = 1,
    GFLOPS_RECORD_FRAME,
    GFLOPS_RECORD_WORK,
} gflops_python_record_kind;

/* Its name and then its file, each in UTF-8 with a null byte, fill the records that follow. */
typedef struct gflops_code_record {
    uint32_t first_line, text_records;
} gflops_code_record;

/* A line of some code, and the calls that led there. */
typedef struct gflops_frame_record {
    uint32_t caller, code, line;
    uint32_t threads; /* the most that have worked for it at once */
    bool has_workers; /* threads that run no Python code */
} gflops_frame_record;

/* One Python thread's part of a slot's counter, its workers included. See lines.h. */
typedef struct gflops_work_record {
    uint32_t frame, slot; /* the frame is 0 for work outside any */
    int64_t exact, estimated;
    int64_t predicted; /* by windows, for the gaps that have not been split yet */
    int64_t excess;    /* of each window over the share that those before it had shown */
    uint32_t windows;  /* that have seen any */

    /* Since the thread's last sample: all of the work, and that in the window. */
    uint32_t next_recent, next_predicted;
    int64_t recent, in_window;
} gflops_work_record;

typedef struct gflops_python_record {
    uint64_t key;
    uint32_t same_bucket, kind;
    union {
        gflops_code_record code;
        gflops_frame_record frame;
        gflops_work_record work;
    };
} gflops_python_record;

typedef struct gflops_shared_python {
    _Atomic uint32_t support, count;
    gflops_pieces records;
} gflops_shared_python;

#endif
