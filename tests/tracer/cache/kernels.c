/* Kernels whose traffic follows from arithmetic, each in a function of its name.
 *
 *     kernels KERNEL ELEMENTS WIDTH SWEEPS [KERNEL ...]
 *
 * ELEMENTS is the length of each array. WIDTH is that of a row, and of a plane's other side. */
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KERNEL __attribute__((noinline, used)) static

typedef struct problem {
    double *a, *b, *c;
    size_t n, width;
    long sweeps;
    void (*kernel)(const struct problem *);
    int thread;
} problem;

KERNEL void triad(const problem *p)
{
    double *restrict a = p->a;
    for (size_t i = 0; i < p->n; i++)
        a[i] = p->b[i] + 3 * p->c[i];
}

KERNEL void scale(const problem *p)
{
    double *restrict a = p->a;
    for (size_t i = 0; i < p->n; i++)
        a[i] = 3 * p->b[i];
}

KERNEL void backwards(const problem *p)
{
    for (size_t i = p->n; i-- > 0;)
        p->a[i] += 1;
}

KERNEL void sum(const problem *p)
{
    double sums[16] = {0};
    for (size_t i = 0; i + 16 <= p->n; i += 16)
        for (size_t lane = 0; lane < 16; lane++)
            sums[lane] += p->b[i + lane];
    memcpy(p->a, sums, sizeof sums);
}

/* No loop of one block. */
KERNEL void branching(const problem *p)
{
    for (size_t i = 0; i < p->n; i++)
        if (p->b[i] > 0)
            *(volatile double *)&p->a[i] = 3 * p->b[i];
}

KERNEL void columns(const problem *p)
{
    double total = 0;
    size_t width = p->width, rows = p->n / width;
    for (size_t column = 0; column < width; column++)
        for (size_t row = 0; row < rows; row++)
            total += p->b[row * width + column];
    p->a[0] = total;
}

KERNEL void stencil2(const problem *p)
{
    double *restrict a = p->a;
    const double *b = p->b;
    size_t w = p->width;
    for (size_t row = w; row + 2 * w <= p->n; row += w)
        for (size_t i = row + 1; i < row + w - 1; i++)
            a[i] = 0.25 * (b[i - w] + b[i - 1] + b[i + 1] + b[i + w]);
}

KERNEL void stencil3(const problem *p)
{
    double *restrict a = p->a;
    const double *b = p->b;
    size_t w = p->width, area = w * w;
    for (size_t plane = area; plane + 2 * area <= p->n; plane += area)
        for (size_t row = plane + w; row < plane + area - w; row += w)
            for (size_t i = row + 1; i < row + w - 1; i++)
                a[i] =
                    (b[i - area] + b[i - w] + b[i - 1] + b[i + 1] + b[i + w] + b[i + area]) * 0.125;
}

/* An eighth as many loads as there are elements. */
KERNEL void scattered(const problem *p)
{
    static uint64_t seed = 1;
    uint64_t random = seed;
    double total = 0;
    for (size_t i = 0; i < p->n / 8; i++) {
        random = random * 6364136223846793005 + 1442695040888963407;
        total += p->b[(random >> 32) * p->n >> 32];
    }
    seed = random;
    p->a[0] = total;
}

#ifdef __x86_64__
#include <immintrin.h>

KERNEL void bypass(const problem *p)
{
    double *a = p->a;
    const double *b = p->b;
    for (size_t i = 0, n = p->n; i < n; i += 2)
        _mm_stream_pd(a + i, _mm_load_pd(b + i));
}

KERNEL void string(const problem *p)
{
    double *to = p->a, *from = p->b;
    size_t left = p->n;
    __asm__ volatile("rep movsq" : "+D"(to), "+S"(from), "+c"(left) : : "memory");
}

__attribute__((target("avx2"))) KERNEL void gather(const problem *p)
{
    __m256d total = _mm256_setzero_pd();
    for (size_t i = 0; i < p->n; i += 4)
        total += _mm256_i32gather_pd(p->b + i, _mm_set_epi32(0, 2, 1, 3), 8);
    _mm256_storeu_pd(p->a, total);
}
#else
#define bypass NULL

KERNEL void string(const problem *p)
{
    for (double *to = p->a, *from = p->b; to < p->a + p->n;)
        __asm__ volatile("ldp q0, q1, [%1], 32; stp q0, q1, [%0], 32"
                         : "+r"(to), "+r"(from)
                         :
                         : "v0", "v1", "memory");
}

KERNEL void gather(const problem *p)
{
    for (size_t i = 0; i < p->n; i += 2)
        __asm__ volatile(".arch armv8.2-a+sve; ptrue p0.d, vl2; index z0.d, 1, -1;"
                         "ld1d z0.d, p0/z, [%0, z0.d, lsl 3]; fadd d0, d0, d0"
                         :
                         : "r"(p->b + i)
                         : "v0", "memory");
}
#endif

static void *sweep(void *argument)
{
    const problem *p = argument;
    for (long i = 0; i < p->sweeps; i++)
        p->kernel(p);
    return NULL;
}

static pthread_barrier_t barrier;

static void triad_beside(const problem *p)
{
    triad(p);
    pthread_barrier_wait(&barrier);
}

/* A system call makes the tracer simulate what it has recorded. */
static void triad_in_iteration(const problem *p)
{
    for (int iteration = 0; iteration < 2; iteration++) {
        if (iteration == p->thread)
            triad(p);
        sched_yield();
        pthread_barrier_wait(&barrier);
    }
}

/* Each thread has half of each array. */
static void sweep_in_pair(problem p)
{
    p.n /= 2;
    problem other = {p.a + p.n, p.b + p.n, p.c + p.n, p.n, p.width, p.sweeps, p.kernel, 1};
    pthread_t thread;
    if (pthread_barrier_init(&barrier, NULL, 2) || pthread_create(&thread, NULL, sweep, &other))
        abort();
    sweep(&p);
    pthread_join(thread, NULL);
}

static const struct {
    const char *name;
    void (*kernel)(const problem *);
} kernels[] = {
#define ROW(name)   \
    {               \
#name, name \
    }
    ROW(triad),
    ROW(scale),
    ROW(backwards),
    ROW(sum),
    ROW(branching),
    ROW(columns),
    ROW(stencil2),
    ROW(stencil3),
    ROW(scattered),
    ROW(bypass),
    ROW(string),
    ROW(gather),
    {"pair", triad_beside},
    {"turns", triad_in_iteration},
};

KERNEL double *ones(size_t n)
{
    double *array = aligned_alloc(64, (n * sizeof *array + 63) / 64 * 64);
    if (!array)
        abort();
    for (size_t i = 0; i < n; i++)
        array[i] = 1;
    return array;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* Prints the processor time of each kernel's sweeps. */
int main(int argc, char **argv)
{
    for (char **word = argv + 1; word + 4 <= argv + argc; word += 4) {
        problem p = {.n = strtoul(word[1], NULL, 0),
                     .width = strtoul(word[2], NULL, 0),
                     .sweeps = strtol(word[3], NULL, 0)};
        for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
            if (strcmp(kernels[i].name, word[0]) == 0)
                p.kernel = kernels[i].kernel;
        if (!p.kernel)
            return EXIT_FAILURE;
        p.a = ones(p.n);
        p.b = ones(p.n);
        p.c = ones(p.n);
        double start = now();
        if (p.kernel == triad_beside || p.kernel == triad_in_iteration)
            sweep_in_pair(p);
        else
            sweep(&p);
        printf("%.6f\n", now() - start);
        free(p.a);
        free(p.b);
        free(p.c);
    }
    return EXIT_SUCCESS;
}
