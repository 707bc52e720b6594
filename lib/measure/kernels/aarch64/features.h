#ifndef GFLOPS_MEASURE_KERNELS_AARCH64_FEATURES_H
#define GFLOPS_MEASURE_KERNELS_AARCH64_FEATURES_H

enum {
    GFLOPS_ARM_BASE = 0, /* scalar and NEON */
    /* SVE at one of the lengths that the architecture allows. */
    GFLOPS_ARM_SVE128 = 1 << 0,
    GFLOPS_ARM_SVE256 = 1 << 1,
    GFLOPS_ARM_SVE512 = 1 << 2,
    GFLOPS_ARM_SVE1024 = 1 << 3,
    GFLOPS_ARM_SVE2048 = 1 << 4,
    GFLOPS_ARM_FP16 = 1 << 5,
    GFLOPS_ARM_BF16 = 1 << 6,
    GFLOPS_ARM_DOT = 1 << 7,
    GFLOPS_ARM_I8MM = 1 << 8,
    GFLOPS_ARM_SVE_BF16 = 1 << 9,
    GFLOPS_ARM_SVE_I8MM = 1 << 10,
    GFLOPS_ARM_SVE = 1 << 11, /* of any length */
};

/* The length of this thread's vectors. Only for a CPU with SVE. */
unsigned gflops_arm_sve_bytes(void);

#endif
