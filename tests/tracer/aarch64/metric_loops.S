.macro begin name
    .globl loop_\name
    .type loop_\name, %function
loop_\name:
.endm

/* By a jump, so that the first iteration is no block of its own. */
.macro head
    b 1f
1:
.endm

.macro again
    subs x0, x0, #1
    b.ne 1b
.endm

    .text

begin axpy
    head
    ldr d0, [x1]
    ldr d2, [x2]
    fmul d0, d0, d1
    fadd d0, d0, d2
    str d0, [x2], #8
    prfm pldl1keep, [x1, #64]
    add x1, x1, #8
    again
    ret

begin scale
    head
    ldr d0, [x1], #8
    fmul d0, d0, d1
    str d0, [x2], #8
    movi d0, #0
    again
    ret

begin sum
    head
    ldr d2, [x1], #8
    fadd d0, d0, d2
    movi d2, #0
    again
    ret

begin sum_floats
    fmov v0.4s, #1
    head
    ld1 {v2.4s}, [x1], #16
    fadd v0.4s, v0.4s, v2.4s
    movi d2, #0
    again
    ret

begin max_wide
    ldr q2, [x1]
    head
    fmax v0.2d, v2.2d, v2.2d
    again
    ret

begin sum_integers
    head
    ldr s2, [x1], #4
    scvtf s2, s2
    fadd s0, s0, s2
    again
    ret

begin sum_pairs
    sub x1, x1, #16
    head
    ldp d2, d3, [x1, #16]!
    fadd d0, d0, d3
    movi d3, #0
    again
    ret

begin sum_structures
    dup v0.2d, v0.d[0]
    head
    ld2 {v2.2d, v3.2d}, [x1], #32
    fadd v0.2d, v0.2d, v3.2d
    movi d3, #0
    again
    ret

.arch_extension sve
begin sum_sve
    ptrue p0.d
    dup z0.d, z0.d[0]
    head
    ld1d z2.d, p0/z, [x1]
    fadd z0.d, z0.d, z2.d
    movi d2, #0
    addvl x1, x1, #1
    again
    ret

begin scale_by_lane
    fmov d2, x0
    mov v2.d[1], v1.d[0]
    mov x3, #0
    head
    ldr d0, [x1, x3, lsl #3]
    fmul d0, d0, v2.d[1]
    add x3, x3, #1
    again
    ret

begin decay
    head
    fmul d0, d0, d1
    again
    ret

begin decay_upward
    mov w3, #0
    head
    fmul d0, d0, d1
    add w3, w3, #1
    cmp w3, w0
    b.ne 1b
    ret

begin with_indices
    mov v0.d[1], x0
    dup v2.2d, x0
    head
    ldr q3, [x1]
    add v3.2d, v3.2d, v2.2d
    str q3, [x2]
    fadd d0, d0, d1
    again
    ret

begin if_add
    head
    ldr x3, [x1], #8
    tbnz x3, #63, 2f
    ldur d2, [x1, #-8]
    fadd d0, d0, d2
    movi d2, #0
2:  again
    ret

begin if_restart
    head
    ldr x3, [x1], #8
    tbnz x3, #63, 2f
    movi d0, #0
2:  fadd d0, d0, d1
    again
    ret

begin if_else
    fmov d2, d1
    head
    ldr x3, [x1], #8
    tbnz x3, #63, 2f
    fadd d0, d0, d1
    b 3f
2:  fmul d2, d2, d1
3:  again
    ret

    .section .note.GNU-stack, "", %progbits
