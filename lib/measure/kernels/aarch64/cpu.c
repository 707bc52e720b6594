#include "lib/measure/kernels/cpu.h"

#include "lib/base/system/sysfile.h"
#include "lib/measure/kernels/aarch64/features.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

/* Older C libraries lack the names. */
#define CAPABILITY_FP16 (3UL << 9)       /* HWCAP_FPHP and HWCAP_ASIMDHP */
#define CAPABILITY_DOT (1UL << 20)       /* HWCAP_ASIMDDP */
#define CAPABILITY_SVE (1UL << 22)       /* HWCAP_SVE */
#define CAPABILITY2_SVE_I8MM (1UL << 9)  /* HWCAP2_SVEI8MM */
#define CAPABILITY2_SVE_BF16 (1UL << 12) /* HWCAP2_SVEBF16 */
#define CAPABILITY2_I8MM (1UL << 13)     /* HWCAP2_I8MM */
#define CAPABILITY2_BF16 (1UL << 14)     /* HWCAP2_BF16 */

#define SHORTEST_SVE_BYTES 16
#define LONGEST_SVE_BYTES 256

static unsigned sve_features(unsigned long more)
{
    unsigned features = GFLOPS_ARM_SVE | (more & CAPABILITY2_SVE_BF16 ? GFLOPS_ARM_SVE_BF16 : 0) |
                        (more & CAPABILITY2_SVE_I8MM ? GFLOPS_ARM_SVE_I8MM : 0);
    unsigned bytes = gflops_arm_sve_bytes();
    if (bytes <= LONGEST_SVE_BYTES && __builtin_popcount(bytes) == 1)
        features |= GFLOPS_ARM_SVE128 * (bytes / SHORTEST_SVE_BYTES);
    return features;
}

unsigned gflops_cpu_features(void)
{
    unsigned long has = getauxval(AT_HWCAP), more = getauxval(AT_HWCAP2);
    return ((has & CAPABILITY_FP16) == CAPABILITY_FP16 ? GFLOPS_ARM_FP16 : 0) |
           (has & CAPABILITY_DOT ? GFLOPS_ARM_DOT : 0) |
           (more & CAPABILITY2_BF16 ? GFLOPS_ARM_BF16 : 0) |
           (more & CAPABILITY2_I8MM ? GFLOPS_ARM_I8MM : 0) |
           (has & CAPABILITY_SVE ? sve_features(more) : 0);
}

/* These CPUs do not know their own names, only their maker's and part's numbers. */
void gflops_cpu_identify(gflops_cpu_identity *cpu)
{
    *cpu = (gflops_cpu_identity){.name = "AArch64"};
    char *midr = gflops_sysfile_line("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");
    if (!midr)
        return;
    cpu->signature = strtoull(midr, NULL, 16);
    snprintf(cpu->name, sizeof cpu->name, "AArch64 implementer 0x%02x part 0x%03x",
             (unsigned)(cpu->signature >> 24 & 0xff), (unsigned)(cpu->signature >> 4 & 0xfff));
    free(midr);
}

bool gflops_cpu_enable_matrix(void)
{
    return false;
}

bool gflops_cpu_matrix_is_enabled(void)
{
    return false;
}
