/* gflops-probe: the program with libgflops in it that gflops doctor runs. For each kernel it prints
 *
 *     EXPECTED COUNTED GROUP NAME
 *
 * and leaves the judging to the doctor. Its one argument is the source: macros, tracer or run. */
#include "lib/measure/kernels/kernel.h"

#include <gflops.h>

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define ITEMS 1000
#define ITERATIONS 1000
#define SAMPLED_NANOSECONDS 100000000
#define REASON_LABEL "Incomplete: "

static void print_line(uint64_t expected, uint64_t counted, const char *group, const char *name)
{
    printf("%" PRIu64 " %" PRIu64 " %s %s\n", expected, counted, group, name);
}

static void *take_dot(void *unused)
{
    double sum = 0, x = 1;
    for (int i = 0; i < ITEMS; i++)
        sum = GF_MULADD(x, x, sum);
    GFLOPS_KEEP(sum);
    return unused;
}

static void take_roots(void)
{
    float root = 1;
    for (int i = 0; i < ITEMS; i++)
        root = GF_DIV(GF_ADD(root, 2.0F), GF_ADD(root, 1.0F));
    GFLOPS_KEEP(root);
}

static void take_dot_on_two_threads(void)
{
    pthread_t other;
    bool started = pthread_create(&other, NULL, take_dot, NULL) == 0;
    take_dot(NULL);
    if (started)
        pthread_join(other, NULL);
    else
        take_dot(NULL);
}

static void probe_macros(void)
{
    uint64_t items = ITEMS;
    gflops_counts counts = COUNT_OPS(take_dot(NULL));
    print_line(2 * items, gflops_flop(&counts), "f64", "f64 dot");
    counts = COUNT_OPS(take_roots());
    print_line(3 * items, gflops_flop(&counts), "f32", "f32 root");
    counts = COUNT_OPS(take_dot_on_two_threads());
    print_line(4 * items, gflops_flop(&counts), "threads", "f64 dot on two threads");
}

static void print_obstacle(const gflops_counts *counts)
{
    char text[1024] = "";
    FILE *file = fmemopen(text, sizeof text - 1, "w");
    if (!file)
        return;
    gflops_counts_print(file, counts);
    fclose(file);
    const char *line = strstr(text, REASON_LABEL);
    fputs(line ? line + strlen(REASON_LABEL) : text, stderr);
}

/* A state of zeros stays so, and takes no arithmetic to prepare. With own_spans false, the count is
 * in the profile of gflops run, under the kernel's name. Returns false if there is no tracer. */
static bool probe_kernel(const gflops_kernel *kernel, bool own_spans)
{
    static gflops_kernel_state state;
    char name[64];
    snprintf(name, sizeof name, "%s %s %s", gflops_precisions[kernel->precision].name, kernel->isa,
             gflops_kernel_name(kernel));
    gflops_counts counts = {0};
    if (own_spans) {
        counts = COUNT_OPS_AUTO(kernel->run(&state, ITERATIONS));
    } else {
        COUNT_OPS_SCOPE(name);
        kernel->run(&state, ITERATIONS);
    }
    if (counts.incomplete & GFLOPS_INCOMPLETE_NO_TRACER) {
        print_obstacle(&counts);
        return false;
    }
    uint64_t expected = ITERATIONS * gflops_kernel_flop_per_iteration(kernel);
    if (gflops_precision_is_integer(kernel->precision))
        print_line(expected, gflops_integer_ops(&counts), "integers", name);
    else
        print_line(expected, gflops_flop(&counts), kernel->isa, name);
    return true;
}

static void probe_kernels(bool own_spans)
{
    for (const gflops_kernel *kernel = NULL; (kernel = gflops_kernel_next(kernel));)
        if (!gflops_kernel_is_matrix(kernel) && !probe_kernel(kernel, own_spans))
            return;
    if (gflops_kernel_masked())
        probe_kernel(gflops_kernel_masked(), own_spans);
}

static int64_t cpu_nanoseconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void wait_for_samples(void)
{
    for (int64_t until = cpu_nanoseconds() + SAMPLED_NANOSECONDS; cpu_nanoseconds() < until;)
        for (int i = 0; i < ITEMS * ITEMS; i++)
            __asm__ volatile("");
}

int main(int argc, char **argv)
{
    const char *source = argc == 2 ? argv[1] : "";
    if (strcmp(source, "macros") == 0) {
        probe_macros();
    } else if (strcmp(source, "tracer") == 0) {
        probe_kernels(true);
    } else if (strcmp(source, "run") == 0) {
        probe_kernels(false);
        wait_for_samples();
    } else {
        fputs("gflops-probe is a part of 'gflops doctor'\n", stderr);
        return 2;
    }
    return 0;
}
