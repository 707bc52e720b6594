/* The frame of a timed loop, whose second argument is its number of iterations. */
    .arch armv8.2-a+sve

.macro BEGIN name
    .text
    .globl \name
    .hidden \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
    hint 34 /* bti c */
.endm

.macro END name
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

.macro LOOP_BEGIN
    .p2align 6
1:
.endm

.macro LOOP_END
    subs x1, x1, 1
    b.ne 1b
.endm

/* a += x * y, with the operands of NEON's fmla. SVE's predicate is p0. */
.macro scalar_fmla a, x, y
    fmadd \a, \x, \y, \a
.endm

.macro sve_fmla a, x, y
    fmla \a, p0/m, \x, \y
.endm
