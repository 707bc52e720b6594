/* The AArch64 kernels, as kernel_state.h describes them. They are assembly so that no compiler,
 * flag or sanitizer changes what is timed.
 *
 * Register 0 is the operand, and the 23 others that a callee need not save accumulate. Four pipes
 * of latency 4, as on Neoverse V2 and Apple's cores, need 16 chains. */
#include "lib/measure/kernels/kernel_state.h"

#define CHAINS 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31

#ifdef GFLOPS_ASSEMBLES_16_BIT
    .arch armv8.2-a+fp16+bf16+dotprod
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
    .ifc \fused, fmadd
    fmadd \a, \x, \x, \a
    .else
    \fused \a, \x, \x
    .endif
.endm

.macro step_fma_add fused, a, x
    step_fma \fused, \a, \x
    fadd \a, \a, \x
.endm

/* Joins a register to its shape, which an .irp inside a macro cannot do. */
.macro SHAPED_STEP step, fused, a, shape, x
    step_\step \fused, \a\shape, \x
.endm

/* Registers are loaded under the name "whole", and computed on as "register" with a shape. */
.macro KERNEL name, step, fused, whole, bytes, register, shape, operand_shape
    .text
    .globl gflops_loop_\name
    .hidden gflops_loop_\name
    .type gflops_loop_\name, %function
    .p2align 4
gflops_loop_\name:
    .cfi_startproc
    hint 34 /* bti c */
    ldr \whole\()0, [x0]
    add x0, x0, GFLOPS_KERNEL_OPERAND_BYTES
    mov x2, x0
    .irp n, CHAINS
    ldr \whole\n, [x2], \bytes
    .endr

    .p2align 6
1:
    .rept GFLOPS_KERNEL_STEPS
    .irp n, CHAINS
    SHAPED_STEP \step, \fused, \register\n, \shape, \register\()0\operand_shape
    .endr
    .endr
    subs x1, x1, 1
    b.ne 1b

    .irp n, CHAINS
    str \whole\n, [x0], \bytes
    .endr
    ret
    .cfi_endproc
    .size gflops_loop_\name, . - gflops_loop_\name
.endm

.macro ALL name, fused, whole, bytes, register, shape
    KERNEL \name\()_add, add, \fused, \whole, \bytes, \register, \shape, \shape
    KERNEL \name\()_mul_add, mul_add, \fused, \whole, \bytes, \register, \shape, \shape
    KERNEL \name\()_fma, fma, \fused, \whole, \bytes, \register, \shape, \shape
    KERNEL \name\()_fma_add, fma_add, \fused, \whole, \bytes, \register, \shape, \shape
.endm

ALL scalar_f32, fmadd, s, 4, s
ALL scalar_f64, fmadd, d, 8, d
ALL neon_f32, fmla, q, 16, v, .4s
ALL neon_f64, fmla, q, 16, v, .2d

#ifdef GFLOPS_ASSEMBLES_16_BIT
ALL scalar_f16, fmadd, h, 2, h
ALL neon_f16, fmla, q, 16, v, .8h
KERNEL neon_bf16_fma, fma, bfdot, q, 16, v, .4s, .8h
KERNEL neon_int8_fma, fma, sdot, q, 16, v, .4s, .16b
#endif

    .section .note.GNU-stack, "", %progbits
