/* The host's floating-point registers, which stay in the CPU while the tracer runs. */
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/x86_64/cpu/cpu.h"

#include <cpuid.h>
#include <string.h>

/* In both units' status. */
#define DENORMAL_OPERAND 0x2
#define UNDERFLOW 0x10
/* In MXCSR. */
#define DENORMALS_ARE_ZERO 0x40
#define FLUSH_TO_ZERO 0x8000

/* The parts of xsave's area, from the x87's to the last of AVX-512. */
#define ALL_PARTS 0xe7
enum {
    UPPER_YMM = 2,
    UPPER_ZMM = 6,
    HIGH_ZMM = 7,
};

static struct {
    _Alignas(64) uint16_t control;
    uint16_t status;
    uint8_t tags;
    _Alignas(32) uint8_t x87[8][16];
    uint8_t xmm[16][16];
    uint8_t rest[2272];
} area;

gflops_candidates gflops_backend_subnormal_candidates(void)
{
    uint32_t mxcsr;
    uint16_t status;
    __asm__ volatile("stmxcsr %0; fnstsw %1" : "=m"(mxcsr), "=m"(status));
    gflops_candidates candidates = {
        .operands = (mxcsr & DENORMAL_OPERAND) && !(mxcsr & DENORMALS_ARE_ZERO),
        .results = (mxcsr & (DENORMAL_OPERAND | UNDERFLOW)) && !(mxcsr & FLUSH_TO_ZERO),
        .on_stack = status & (DENORMAL_OPERAND | UNDERFLOW),
    };
    candidates.flagged = candidates.operands || candidates.results || candidates.on_stack;
    return candidates;
}

void gflops_backend_copy_vectors(const gflops_task *task)
{
    (void)task;
    gflops_x86_reclaim_cpu();
    if (gflops_x86_has_xsave)
        __asm__ volatile("xsave64 %0" : "+m"(area) : "a"(ALL_PARTS), "d"(0));
    else
        __asm__ volatile("fxsave64 %0" : "+m"(area));
}

/* Vendors place them differently, and a virtual machine takes long to say where. */
static const uint8_t *part(unsigned number)
{
    static unsigned offsets[HIGH_ZMM + 1];
    unsigned eax, ecx, edx;
    if (!offsets[number])
        __cpuid_count(0xd, number, eax, offsets[number], ecx, edx);
    return (const uint8_t *)&area + offsets[number];
}

void gflops_backend_read_vector(unsigned number, uint8_t *bytes, size_t size)
{
    if (number >= 16) {
        memcpy(bytes, part(HIGH_ZMM) + (size_t)(number - 16) * GFLOPS_VECTOR_BYTES, size);
        return;
    }
    memcpy(bytes, area.xmm[number], size < 16 ? size : 16);
    if (size > 16)
        memcpy(bytes + 16, part(UPPER_YMM) + (size_t)number * 16, 16);
    if (size > 32)
        memcpy(bytes + 32, part(UPPER_ZMM) + (size_t)number * 32, 32);
}

const uint8_t *gflops_backend_stack_register(unsigned depth)
{
    unsigned top = area.status >> 11 & 7;
    return area.tags >> (top + depth) % 8 & 1 ? area.x87[depth] : NULL;
}
