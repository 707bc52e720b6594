#include "instrument/tracer/x86_64/cpu/cpu.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"
#include "instrument/tracer/x86_64/classify/isa_sets.h"
#include "instrument/tracer/x86_64/cpu/switch.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <cpuid.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* SSE, AVX and the three parts of AVX-512, which end at this offset. */
#define VECTOR_STATE 0xe6
#define VECTOR_STATE_BYTES 2688

/* Free even where a program's static data fills the rest of the low 2 GiB. */
#define BELOW_PROGRAMS 0x200000

GFLOPS_CHECK_OFFSET(registers.flags, GFLOPS_AT_FLAGS);
GFLOPS_CHECK_OFFSET(registers.pc, GFLOPS_AT_PC);
GFLOPS_CHECK_OFFSET(spills, GFLOPS_AT_SPILLS);
GFLOPS_CHECK_OFFSET(self, GFLOPS_AT_SELF);
_Static_assert(offsetof(ucontext_t, uc_mcontext.gregs[REG_RAX]) == GFLOPS_CONTEXT_RAX, "rax");
_Static_assert(offsetof(ucontext_t, uc_sigmask) == GFLOPS_CONTEXT_MASK, "mask");

gflops_tables *gflops_x86_tables;
bool gflops_x86_loop_is_fast;
bool gflops_x86_has_xsave;

static bool has_base_instructions;
static bool lent;
static uintptr_t own_fs, host_fs;
static _Alignas(64) uint8_t vector_state[VECTOR_STATE_BYTES];

/* The instruction does nothing unless there is a shadow stack. */
bool gflops_backend_has_shadow_stack(void)
{
    uint64_t pointer = 0;
    __asm__ volatile("rdsspq %0" : "+r"(pointer));
    return pointer != 0;
}

bool gflops_backend_can_probe(void)
{
    static unsigned features;

    unsigned eax, ebx, edx;
    if (!features)
        __cpuid(1, eax, ebx, features, edx);
    return features & bit_SSE4_2;
}

static long map_tables(uintptr_t address, int flags)
{
    return GFLOPS_SYSCALL(mmap, address, sizeof *gflops_x86_tables, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE | flags, -1, 0);
}

int gflops_backend_start(void)
{
    if (gflops_x86_tables)
        return 0;
    if (!gflops_x86_zydis_matches())
        return -ELIBBAD;
    if (gflops_backend_has_shadow_stack())
        return -ENOTSUP;
    unsigned eax, ebx, ecx = 0, edx;
    __cpuid(0, eax, ebx, ecx, edx);
    gflops_x86_loop_is_fast = ebx == signature_AMD_ebx;
    __cpuid(1, eax, ebx, ecx, edx);
    gflops_x86_has_xsave = ecx & bit_OSXSAVE;
    has_base_instructions = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;
    GFLOPS_SYSCALL(arch_prctl, ARCH_GET_FS, &own_fs);

    long tables = map_tables(0, MAP_32BIT);
    if (gflops_kernel_failed(tables))
        tables = map_tables(BELOW_PROGRAMS, MAP_FIXED_NOREPLACE);
    if (gflops_kernel_failed(tables))
        return -ENOMEM;
    gflops_x86_tables = (gflops_tables *)tables;
    gflops_targets_start(gflops_x86_tables->targets, (uintptr_t)gflops_x86_miss);
    for (unsigned row = 0; row < 4; row++)
        for (unsigned byte = 0; byte < 256; byte++)
            for (unsigned bit = 0; bit < 1U << row; bit++)
                gflops_x86_tables->bits_set[row][byte] += byte >> bit & 1;
    return 0;
}

const void *gflops_backend_bound(void)
{
    const void *base = NULL;
    if (has_base_instructions)
        __asm__ volatile("rdgsbase %0" : "=r"(base));
    else
        GFLOPS_SYSCALL(arch_prctl, ARCH_GET_GS, &base);
    return base;
}

/* A new thread inherits the register, so any task's address there is as good as none. */
bool gflops_backend_bind(gflops_task *task)
{
    const void *bound = gflops_backend_bound();
    if (bound == task)
        return true;
    bool ours = !bound;
    GFLOPS_EACH_TASK (other)
        ours |= other == bound;
    if (!ours)
        return false;
    task->cpu.self = task;
    if (!has_base_instructions)
        return GFLOPS_SYSCALL(arch_prctl, ARCH_SET_GS, task) == 0;
    __asm__ volatile("wrgsbase %0" : : "r"(task) : "memory");
    return true;
}

bool gflops_backend_fit_code(const gflops_task *task)
{
    (void)task;
    return true;
}

/* A whole program has thread-local storage of its own making, or none. */
static bool swaps_fs(void)
{
    return gflops_program && has_base_instructions;
}

void gflops_x86_lend_cpu(void)
{
    if (lent)
        return;
    lent = true;
    if (gflops_x86_has_xsave)
        __asm__ volatile("xsave64 %0" : "+m"(vector_state) : "a"(VECTOR_STATE), "d"(0));
    else
        __asm__ volatile("fxsave64 %0" : "+m"(vector_state));
    if (swaps_fs())
        __asm__ volatile("rdfsbase %0; wrfsbase %1" : "=&r"(host_fs) : "r"(own_fs) : "memory");
}

void gflops_x86_reclaim_cpu(void)
{
    if (!lent)
        return;
    lent = false;
    if (swaps_fs())
        __asm__ volatile("wrfsbase %0" : : "r"(host_fs) : "memory");
    if (gflops_x86_has_xsave)
        __asm__ volatile("xrstor64 %0" : : "m"(vector_state), "a"(VECTOR_STATE), "d"(0));
    else
        __asm__ volatile("fxrstor64 %0" : : "m"(vector_state));
}
