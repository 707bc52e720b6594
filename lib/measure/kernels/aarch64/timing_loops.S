/* The AArch64 instruction timings, as timing_state.h describes them. Register 0 is a little over 1,
 * register 1 a little under, and register 2 is subnormal. The targets take results, or accumulate
 * from zero; loops.S says why there are so many. The SVE loops are for up to 512 bits. */
#include "lib/measure/kernels/aarch64/macros.inc"
#include "lib/measure/kernels/timing_state.h"

#define TARGETS 4, 5, 6, 7, 8, 9, 10, 11, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define TARGET_COUNT 24

/* A callee must keep the lower halves of v8 to v15. */
.macro TIMING_BEGIN name, whole, over, under
    BEGIN gflops_loop_\name
    stp d8, d9, [sp, -32]!
    .cfi_adjust_cfa_offset 32
    stp d10, d11, [sp, 16]
    .irp n, 3, TARGETS
    ZERO \n
    .endr
    .ifc \whole, z
    ptrue p0.b
    .endif
    add x2, x0, \over
    ldr \whole\()0, [x2]
    add x2, x0, \under
    ldr \whole\()1, [x2]
    ldr d2, [x0, GFLOPS_TIMING_SUBNORMAL_64]
    add x2, x0, GFLOPS_TIMING_SCRATCH
    .set place, 0
.endm

.macro TIMING_END name
    ldp d10, d11, [sp, 16]
    ldp d8, d9, [sp], 32
    .cfi_adjust_cfa_offset -32
    END gflops_loop_\name
.endm

.macro ZERO n
    movi v\n\().2d, 0
.endm

/* A step gets the ISA, its target, the two operands, and a spare register. */
.macro SHAPED_STEP step, isa, r, n, shape
    \step \isa, \r\n\shape, \r\()0\shape, \r\()1\shape, \r\()3\shape
.endm

/* Each step is "size" instructions, on registers r of a shape, which are loaded as "whole". */
.macro TIMING name, step, size, isa, whole, r, shape, over=GFLOPS_TIMING_OVER_64, under=GFLOPS_TIMING_UNDER_64
    TIMING_BEGIN \name, \whole, \over, \under
    LOOP_BEGIN
    .rept GFLOPS_TIMING_STEPS / TARGET_COUNT / \size
    .irp n, TARGETS
    SHAPED_STEP \step, \isa, \r, \n, \shape
    .endr
    .endr
    LOOP_END
    TIMING_END \name
.endm

.macro TIMING_32 name, step, isa, whole, r, shape
    TIMING \name, \step, 1, \isa, \whole, \r, \shape, GFLOPS_TIMING_OVER_32, GFLOPS_TIMING_UNDER_32
.endm

.macro neon_fmla a, x, y
    fmla \a, \x, \y
.endm

.macro step_add isa, to, over, under, spare
    fadd \to, \under, \over
.endm

.macro step_mul isa, to, over, under, spare
    fmul \to, \under, \over
.endm

.macro step_fma isa, to, over, under, spare
    \isa\()_fmla \to, \under, \over
.endm

.macro step_mul_add isa, to, over, under, spare
    fmul \to, \under, \over
    fadd \spare, \under, \over
.endm

.macro step_fma_add isa, to, over, under, spare
    \isa\()_fmla \to, \under, \over
    fadd \spare, \under, \over
.endm

/* SVE's division overwrites an operand, so movprfx copies it first, as in compiled code. */
.macro step_div isa, to, over, under, spare
    .ifc \isa, sve
    movprfx \to, p0/z, \under
    fdiv \to, p0/m, \to, \over
    .else
    fdiv \to, \under, \over
    .endif
.endm

.macro step_sqrt isa, to, over, under, spare
    .ifc \isa, sve
    fsqrt \to, p0/m, \over
    .else
    fsqrt \to, \over
    .endif
.endm

/* Accesses are side by side, as an array's are: some CPUs join two stores to one line. */
.macro ACCESS instruction, isa, register
    .ifc \isa, sve
    \instruction \register, [x2, #place, mul vl]
    .else
    .ifc \isa, neon
    \instruction \register, [x2, #place * 16]
    .else
    \instruction \register, [x2, #place * 8]
    .endif
    .endif
    .set place, place + 1
.endm

.macro step_load isa, to, over, under, spare
    ACCESS ldr, \isa, \to
.endm

.macro step_store isa, to, over, under, spare
    ACCESS str, \isa, \to
.endm

.macro WIDTH isa, whole, r32, shape32, r64, shape64
    TIMING add_\isa, step_add, 1, \isa, \whole, \r64, \shape64
    TIMING mul_\isa, step_mul, 1, \isa, \whole, \r64, \shape64
    TIMING fma_\isa, step_fma, 1, \isa, \whole, \r64, \shape64
    TIMING mul_add_\isa, step_mul_add, 2, \isa, \whole, \r64, \shape64
    TIMING fma_add_\isa, step_fma_add, 2, \isa, \whole, \r64, \shape64
    TIMING_32 div32_\isa, step_div, \isa, \whole, \r32, \shape32
    TIMING div64_\isa, step_div, 1, \isa, \whole, \r64, \shape64
    TIMING_32 sqrt32_\isa, step_sqrt, \isa, \whole, \r32, \shape32
    TIMING sqrt64_\isa, step_sqrt, 1, \isa, \whole, \r64, \shape64
    TIMING load_\isa, step_load, 1, \isa, \whole, \whole
    TIMING store_\isa, step_store, 1, \isa, \whole, \whole
.endm

WIDTH scalar, d, s, , d,
WIDTH neon, q, v, .4s, v, .2d
WIDTH sve, z, z, .s, z, .d

/* The same instructions GFLOPS_TIMING_STEPS times. d3 holds 1. */
.macro REPEATED name, first, second, over=GFLOPS_TIMING_OVER_64, under=GFLOPS_TIMING_UNDER_64
    TIMING_BEGIN \name, d, \over, \under
    fmov d3, 1.0
    LOOP_BEGIN
    .rept GFLOPS_TIMING_STEPS
    \first
    \second
    .endr
    LOOP_END
    TIMING_END \name
.endm

/* A chain is in register 1. Quotients swing between two values, and roots settle on the last
 * number under 1. */
REPEATED chain_add, "fadd d1, d1, d0"
REPEATED chain_mul, "fmul d1, d1, d3"
REPEATED chain_fma, "fmadd d1, d0, d0, d1"
REPEATED chain_div32, "fdiv s1, s0, s1", , GFLOPS_TIMING_OVER_32, GFLOPS_TIMING_UNDER_32
REPEATED chain_div64, "fdiv d1, d0, d1"
REPEATED chain_sqrt32, "fsqrt s1, s1", , GFLOPS_TIMING_OVER_32, GFLOPS_TIMING_UNDER_32
REPEATED chain_sqrt64, "fsqrt d1, d1"
REPEATED chain_store, "str d1, [x2]", "ldr d1, [x2]"
REPEATED chain_other, "zip1 v1.2d, v1.2d, v1.2d"

REPEATED issue, "nop"
REPEATED subnormal_add, "fadd d4, d2, d2"
REPEATED subnormal_mul, "fmul d4, d2, d1"
REPEATED subnormal_fma, "fmadd d4, d2, d1, d2"

/* A step is four doubles, which is GFLOPS_TIMED_ELEMENTS. The indices, in register 3, are zeros. */
.macro INDEXED name, bits, instruction, predicate
    TIMING_BEGIN \name\()_\bits, z, GFLOPS_TIMING_OVER_64, GFLOPS_TIMING_UNDER_64
    LOOP_BEGIN
    .rept GFLOPS_TIMING_STEPS * 4 * 64 / \bits
    \instruction {z4.d}, \predicate, [x2, z3.d, lsl #3]
    .endr
    LOOP_END
    TIMING_END \name\()_\bits
.endm

.irp bits, 128, 256, 512
INDEXED gather, \bits, ld1d, p0/z
INDEXED scatter, \bits, st1d, p0
.endr

/* These go round one line of each 4 KiB. The stores are timed first, which gives the pages memory. */
#define PAGE 4096
#define PAGES (5 * GFLOPS_TIMING_STEPS)
    .local pages
    .comm pages, PAGE * PAGES, 64

.macro CONFLICT_TIMING name, instruction
    BEGIN gflops_loop_\name
    adrp x2, pages
    add x2, x2, :lo12:pages
    add x3, x2, PAGE * PAGES
    mov x4, x2
    LOOP_BEGIN
    .rept GFLOPS_TIMING_STEPS
    \instruction w0, [x4]
    add x4, x4, PAGE
    .endr
    cmp x4, x3
    csel x4, x2, x4, eq
    LOOP_END
    END gflops_loop_\name
.endm

CONFLICT_TIMING conflict_store, strb
CONFLICT_TIMING conflict_load, ldrb

    .section .note.GNU-stack, "", %progbits
