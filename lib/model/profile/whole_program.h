/* What `gflops run` adds to a profile: where in the code the work was done, by which process, and
 * when. The rules of profile.h hold: every pointer is from malloc and owned by the profile, and all
 * zeros is empty. Indices are checked when a file is read, and trusted after that. */
#ifndef GFLOPS_MODEL_PROFILE_WHOLE_PROGRAM_H
#define GFLOPS_MODEL_PROFILE_WHOLE_PROGRAM_H

#include "lib/model/code/executed.h"
#include "lib/model/profile/entry.h"

#define GFLOPS_PROFILE_MAX_FUNCTIONS 4000000
#define GFLOPS_PROFILE_MAX_STACKS 4000000 /* nodes; their depth is GFLOPS_PROFILE_MAX_DEPTH */
#define GFLOPS_PROFILE_MAX_PROCESSES 1000000
#define GFLOPS_PROFILE_MAX_STEPS 1024

/* What a piece of code did itself. */
typedef struct gflops_cost {
    gflops_tally tally; /* the tracer's; not known where only time was seen */
    uint64_t samples;   /* that found a thread here */
    double seconds;     /* that those samples stand for, summed over threads; 0 without any */

    /* Only of Python's lines, whose time is that of the threads that run them. */
    unsigned threads;        /* the most that worked for one of those at once */
    uint64_t estimated_flop; /* the part that was split among lines by sampling */
    uint64_t flop_error;     /* by which that may be off */
} gflops_cost;

/* The code of one source line within one function. A function has each file, number and inlined
 * name once, and no line for code without debug information. */
typedef struct gflops_line {
    char *file; /* absolute where the debug information allows */
    unsigned number;
    char *inlined; /* the innermost inlined function that the line is of, or NULL */
    gflops_cost cost;
} gflops_line;

/* A loop of machine code. Its cost includes that of the loops inside it. */
typedef struct gflops_function_loop {
    size_t parent;  /* index of an earlier loop of the function, or GFLOPS_NO_PARENT */
    uint64_t start; /* of its first instruction, measured as the function's offset is */
    uint64_t end;   /* just past its last */
    char *file;     /* NULL, and the lines 0, without debug information */
    unsigned first_line, last_line;
    gflops_cost cost;
    gflops_own_code own;
} gflops_function_loop;

/* Its figures are its own, without those of the functions that it calls. */
typedef struct gflops_function {
    /* The name is the demangled symbol, or "libm.so.6+0x3f2a0" without one. The counts are
     * sources[GFLOPS_SOURCE_TRACE]. seconds is the sampled wall time during which any thread was
     * here, NaN without a sample. calls is 0 where they were not counted; parent is not used. */
    gflops_entry entry;
    char *module;    /* the path of its file, or a name in brackets such as "[jit]"; never NULL */
    uint64_t offset; /* its address in that file, as nm and objdump show it */
    char *file;      /* where it is defined: NULL and 0 without debug information */
    unsigned line;
    uint64_t samples;
    double thread_seconds; /* that the samples stand for, summed over threads */
    gflops_function_loop *loops;
    size_t loop_count;
    gflops_line *lines;
    size_t line_count;
    char *compiler;      /* with its flags: see lib/model/format/producer.h; or NULL */
    gflops_own_code own; /* outside its loops */
    /* Of its hot loops, and of the rest if that is hot. They may be in any order. */
    gflops_instruction *instructions;
    size_t instruction_count;
} gflops_function;

/* A call path: its parent's, and then one function. The cost is that of the function itself when
 * it was reached this way. The tallies are known only with stacks_counted. */
typedef struct gflops_stack {
    size_t parent;   /* index of an earlier stack, or GFLOPS_NO_PARENT */
    size_t function; /* index in functions, which therefore has mere callers too */
    gflops_cost cost;
    double asleep_seconds; /* summed over threads; no sample, and no part of the cost */
} gflops_stack;

/* A line of a Python function, as it was reached from its parent. Its cost is that of the native
 * code under it, and of that code's workers. */
typedef struct gflops_script_frame {
    size_t parent; /* index of an earlier frame, or GFLOPS_NO_PARENT */
    char *name, *file;
    unsigned first_line, line;
    gflops_cost cost;
} gflops_script_frame;

typedef enum gflops_ending {
    GFLOPS_ENDING_UNKNOWN,
    GFLOPS_ENDING_EXIT,    /* status is the exit status */
    GFLOPS_ENDING_SIGNAL,  /* status is the signal's number, or 0 where it is not known */
    GFLOPS_ENDING_EXEC,    /* it became another program, which is listed with the same pid */
    GFLOPS_ENDING_RUNNING, /* it was still running when the profile was written */
    GFLOPS_ENDING_COUNT
} gflops_ending;

/* One program in one process. */
typedef struct gflops_execution {
    /* The name is the program's path; seconds is its life; calls is 1, or the number of processes
     * where the item stands for many. One that was not traced has no known source. */
    gflops_entry entry;
    int64_t pid, parent_pid; /* 0 where not known */
    char *command;           /* its arguments, joined by spaces; or NULL */
    double start;            /* seconds after the profile's start; NaN where not known */
    gflops_ending ending;
    int status;
    unsigned rank;  /* where the profile has a job; no file stores it */
    char *untraced; /* why it ran without the tracer, as in "it is setuid"; or NULL */
} gflops_execution;

/* The work of all threads from the end of the step before, or from the profile's start. */
typedef struct gflops_interval {
    double end; /* seconds after the profile's start; it rises from step to step */
    gflops_tally tally;
} gflops_interval;

/* Always of the traced run, whichever run the other times are from. */
typedef struct gflops_timeline {
    gflops_interval *steps; /* at most GFLOPS_PROFILE_MAX_STEPS */
    size_t step_count;
    double grain; /* while it is recorded: a step grows until it is this long */
} gflops_timeline;

/* Where the times of the total, the processes and the functions are from. */
typedef enum gflops_run_timing {
    GFLOPS_RUN_TIMING_UNKNOWN,
    GFLOPS_RUN_TIMING_TRACED,   /* the traced run, less the tracer's overhead */
    GFLOPS_RUN_TIMING_NATIVE,   /* a second run, without the tracer */
    GFLOPS_RUN_TIMING_UNTRACED, /* the only run, which was without the tracer */
    GFLOPS_RUN_TIMING_MIXED,    /* merged files that differ in this */
    GFLOPS_RUN_TIMING_COUNT
} gflops_run_timing;

typedef struct gflops_whole {
    char *command; /* the program and its arguments, joined by spaces; or NULL */
    gflops_run_timing timing;
    double sample_hertz;        /* per thread; 0 where nothing was sampled, or rates differ */
    double traced_seconds;      /* wall time of the traced run, as it was; 0 where not known */
    double translation_seconds; /* the tracer's overhead, which is taken off the total */
    /* The share of the running time in which a core's other hardware thread was seen to be busy. */
    double shared_core;
    gflops_function *functions; /* in any order; no two have the same module, offset and name */
    size_t function_count;
    bool has_script_functions; /* and no native ones; only in a view */
    gflops_stack *stacks;      /* no two have the same parent and function */
    size_t stack_count;
    bool stacks_counted; /* every call was followed, so stacks have exact counts */
    gflops_script_frame *script_frames;
    size_t script_frame_count;
    gflops_execution *executions; /* in the order of their start */
    size_t execution_count;
    gflops_timeline timeline;
    /* Of the first process and the children that it waited for; 0 where not known. */
    uint64_t faulted_bytes;  /* a page for each page fault */
    uint64_t resident_bytes; /* the most that any one had at once */
} gflops_whole;

extern const gflops_schema gflops_cost_schema, gflops_loop_schema, gflops_function_schema,
    gflops_execution_schema, gflops_stack_schema, gflops_step_schema, gflops_run_schema,
    gflops_whole_schema;

/* As files and reports name them; NULL for what is unknown. */
extern const char *const gflops_ending_names[GFLOPS_ENDING_COUNT];
extern const char *const gflops_run_timing_names[GFLOPS_RUN_TIMING_COUNT];

/* Whether gflops run had any part in the profile. */
bool gflops_whole_exists(const gflops_whole *whole);

/* The last part of the path of its module, or all of a name in brackets. */
const char *gflops_function_module_name(const gflops_function *function);

/* The cost points into the function. */
gflops_cost gflops_function_cost(const gflops_function *function);

/* Adds part to sum, under the rule of gflops_tally_add. */
int gflops_cost_add(gflops_cost *sum, const gflops_cost *part, uint32_t *incomplete);

/* With its loops, lines and threads. */
void gflops_function_scale(gflops_function *function, gflops_scale scale);

/* Moves over the script frames of another, and its stacks, whose functions are already the indices
 * of this one's. Those of the same path stay apart until gflops_record_join. */
int gflops_whole_take_stacks(gflops_whole *whole, gflops_whole *other);

/* Adds the work done since the last call, up to a time. Steps are joined as the timeline fills, so
 * that it may be called at any rate for any time. */
int gflops_timeline_add(gflops_timeline *timeline, double end, const gflops_tally *work);
void gflops_timeline_free(gflops_timeline *timeline);

void gflops_execution_free(gflops_execution *execution);
void gflops_whole_free(gflops_whole *whole);

/* The error of a time from n samples is about 1 in the root of n. */
#define GFLOPS_SAMPLES_FOR_TRUST 100
#define GFLOPS_SAMPLES_FOR_A_RATE 10

/* Whether enough samples found the function for it to have a rate. */
bool gflops_function_has_rate(const gflops_function *function);

#endif
