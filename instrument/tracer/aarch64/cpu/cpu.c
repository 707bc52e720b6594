/* What the aarch64 back end asks of the CPU, and how a thread is bound to its task.
 *
 * The tracer is compiled not to use x28, so that holds the task in C too. A native thread has no
 * register to spare, and so the gate and the signal handler begin with 0 there. */
#include "instrument/tracer/aarch64/cpu/switch.h"
#include "instrument/tracer/core/backend.h"

#include <sys/auxv.h>

#define NEON_BYTES 16
#define PSTATE_SSBS (1UL << 12)

GFLOPS_CHECK_OFFSET(registers.pc, GFLOPS_AT_PC);
GFLOPS_CHECK_OFFSET(registers.flags, GFLOPS_AT_FLAGS);
GFLOPS_CHECK_OFFSET(registers.predicates, GFLOPS_AT_PREDICATES);
GFLOPS_CHECK_OFFSET(registers.call, GFLOPS_AT_CALL);
GFLOPS_CHECK_OFFSET(vectors, GFLOPS_AT_VECTORS);
_Static_assert(sizeof(gflops_cpu) <= 16384, "a load of 4 bytes reaches all of it");

bool gflops_aarch64_has_sve;

static unsigned long features, more_features;

/* This is ordinary code, and may call libc. */
__attribute__((constructor)) static void find_features(void)
{
    features = getauxval(AT_HWCAP);
    more_features = getauxval(AT_HWCAP2);
    gflops_aarch64_has_sve = features & HWCAP_SVE;
}

/* This is chkfeat, which does nothing on a CPU without a guarded control stack. */
bool gflops_backend_has_shadow_stack(void)
{
    register uint64_t is_off __asm__("x16") = 1;
    __asm__ volatile("hint #40" : "+r"(is_off));
    return !is_off;
}

bool gflops_backend_can_probe(void)
{
    return features & HWCAP_CRC32;
}

int gflops_backend_start(void)
{
    gflops_arch_vector_bytes = gflops_aarch64_vector_bytes();
    return gflops_backend_has_shadow_stack() ? -ENOTSUP : 0;
}

/* A thread in a system call has no generation, and comes here again afterwards. */
bool gflops_backend_fit_code(const gflops_task *task)
{
    unsigned bytes = gflops_aarch64_vector_bytes();
    if (bytes == gflops_arch_vector_bytes)
        return true;
    GFLOPS_EACH_TASK (other)
        if (other != task && other->generation)
            return false;
    gflops_code_flush();
    gflops_arch_vector_bytes = bytes;
    return true;
}

const void *gflops_backend_bound(void)
{
    const void *task;
    __asm__ volatile("mov %0, x28" : "=r"(task));
    return task ?: gflops_task_find((pid_t)GFLOPS_SYSCALL(gettid));
}

bool gflops_backend_bind(gflops_task *task)
{
    __asm__ volatile("mov x28, %0" : : "r"(task));
    return true;
}

uintptr_t gflops_backend_thread_pointer(void)
{
    uintptr_t pointer;
    __asm__ volatile("mrs %0, tpidr_el0" : "=r"(pointer));
    return pointer;
}

/* Each has its bit where pstate has it. Some kernels hide SSBS though the CPU has it, and threads
 * have it set unless they ask otherwise. */
uint64_t gflops_aarch64_modes(void)
{
    uint64_t ssbs = PSTATE_SSBS, dit = 0, tco = 0;
    if (features & HWCAP_SSBS)
        __asm__ volatile("mrs %0, s3_3_c4_c2_6" : "=r"(ssbs));
    if (features & HWCAP_DIT)
        __asm__ volatile("mrs %0, s3_3_c4_c2_5" : "=r"(dit));
    if (more_features & HWCAP2_MTE)
        __asm__ volatile("mrs %0, s3_3_c4_c2_7" : "=r"(tco));
    return ssbs | dit | tco;
}

static struct {
    size_t size;
    uint8_t bytes[GFLOPS_ARCH_VECTOR_REGISTERS * GFLOPS_MAX_VECTOR_BYTES];
} copied;

void gflops_backend_copy_vectors(const gflops_task *task)
{
    bool has_sve = task->cpu.registers.predicates;
    copied.size = has_sve ? gflops_arch_vector_bytes : NEON_BYTES;
    if (has_sve)
        memcpy(copied.bytes, task->cpu.vectors, GFLOPS_ARCH_VECTOR_REGISTERS * copied.size);
    else
        gflops_aarch64_copy_neon(copied.bytes);
}

void gflops_backend_read_vector(unsigned number, uint8_t *bytes, size_t size)
{
    memset(bytes, 0, size);
    memcpy(bytes, copied.bytes + number * copied.size, size < copied.size ? size : copied.size);
}
