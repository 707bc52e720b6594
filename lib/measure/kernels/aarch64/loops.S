/* The AArch64 kernels, as kernel_state.h describes them. They are assembly so that no compiler,
 * flag or sanitizer changes what is timed.
 *
 * Register 0 is the operand, and the 23 others that a callee need not save accumulate. Four pipes
 * of latency 4, as on Neoverse V2 and Apple's cores, need 16 chains, and A64FX's two of latency 9
 * need 18. The SVE kernels are the same code at any vector length. */
#include "lib/measure/kernels/aarch64/macros.inc"
#include "lib/measure/kernels/kernel_state.h"

#define CHAINS 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

#ifdef GFLOPS_ASSEMBLES_16_BIT
    .arch armv8.6-a+fp16+sve
#endif

/* One step of accumulator a, with operand x. */
.macro step_add fused, a, x
    fadd \a, \a, \x
.endm

.macro step_mul_add fused, a, x
    fmul \a, \a, \x
    fadd \a, \a, \x
.endm

.macro step_fma fused, a, x
    \fused \a, \x, \x
.endm

.macro step_mmla fused, a, x
    \fused \a, \x, \x
.endm

.macro step_fma_add fused, a, x
    step_fma \fused, \a, \x
    fadd \a, \a, \x
.endm

/* Joins a register to its shape, which an .irp inside a macro cannot do. */
.macro SHAPED_STEP step, fused, a, shape, x
    step_\step \fused, \a\shape, \x
.endm

/* Loads or stores the accumulators. SVE's have 0 for their bytes. */
.macro CHAINS_BY instruction, whole, bytes
    add x2, x0, GFLOPS_KERNEL_OPERAND_BYTES
    .irp n, CHAINS
    .if \bytes
    \instruction \whole\n, [x2], \bytes
    .else
    \instruction \whole\n, [x2]
    addvl x2, x2, 1
    .endif
    .endr
.endm

/* Registers are loaded under the name "whole", and computed on as "register" with a shape. */
.macro KERNEL name, step, fused, whole, bytes, register, shape, operand_shape, active=all
    BEGIN gflops_loop_\name
    .ifc \register, z
    ptrue p0.b, \active
    .endif
    ldr \whole\()0, [x0]
    CHAINS_BY ldr, \whole, \bytes
    LOOP_BEGIN
    .rept GFLOPS_KERNEL_STEPS
    .irp n, CHAINS
    SHAPED_STEP \step, \fused, \register\n, \shape, \register\()0\operand_shape
    .endr
    .endr
    LOOP_END
    CHAINS_BY str, \whole, \bytes
    END gflops_loop_\name
.endm

.macro ALL name, fused, whole, bytes, register, shape
    KERNEL \name\()_add, add, \fused, \whole, \bytes, \register, \shape, \shape
    KERNEL \name\()_mul_add, mul_add, \fused, \whole, \bytes, \register, \shape, \shape
    KERNEL \name\()_fma, fma, \fused, \whole, \bytes, \register, \shape, \shape
    KERNEL \name\()_fma_add, fma_add, \fused, \whole, \bytes, \register, \shape, \shape
.endm

ALL scalar_f32, scalar_fmla, s, 4, s
ALL scalar_f64, scalar_fmla, d, 8, d
ALL neon_f32, fmla, q, 16, v, .4s
ALL neon_f64, fmla, q, 16, v, .2d
ALL sve_f32, sve_fmla, z, 0, z, .s
ALL sve_f64, sve_fmla, z, 0, z, .d
KERNEL sve_one_lane, fma, sve_fmla, d, 8, z, .d, .d, vl1

    BEGIN gflops_arm_sve_bytes
    rdvl x0, 1
    END gflops_arm_sve_bytes

#ifdef GFLOPS_ASSEMBLES_16_BIT
ALL scalar_f16, scalar_fmla, h, 2, h
ALL neon_f16, fmla, q, 16, v, .8h
KERNEL neon_bf16_fma, fma, bfdot, q, 16, v, .4s, .8h
KERNEL neon_bf16_mmla, mmla, bfmmla, q, 16, v, .4s, .8h
KERNEL neon_int8_fma, fma, sdot, q, 16, v, .4s, .16b
KERNEL neon_int8_mmla, mmla, smmla, q, 16, v, .4s, .16b
KERNEL neon_int16_fma, fma, mla, q, 16, v, .8h, .8h
ALL sve_f16, sve_fmla, z, 0, z, .h
KERNEL sve_bf16_fma, fma, bfdot, z, 0, z, .s, .h
KERNEL sve_bf16_mmla, mmla, bfmmla, z, 0, z, .s, .h
KERNEL sve_int8_fma, fma, sdot, z, 0, z, .s, .b
KERNEL sve_int8_mmla, mmla, smmla, z, 0, z, .s, .b
KERNEL sve_int16_fma, fma, sdot, z, 0, z, .d, .h
#endif

    .section .note.GNU-stack, "", %progbits
