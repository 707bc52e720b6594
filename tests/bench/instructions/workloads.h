#ifndef GFLOPS_TESTS_BENCH_INSTRUCTIONS_WORKLOADS_H
#define GFLOPS_TESTS_BENCH_INSTRUCTIONS_WORKLOADS_H

typedef struct workload {
    const char *name;
    void (*run)(void);
    int calls;
} workload;

/* The last has no name. */
extern const workload workloads[];

#endif
