/* The loops of loop_kernels_x86_64.S, which says what each does. A load is an instruction of its
 * own here. */
.macro BEGIN name
    .text
    .globl \name
    .type \name, %function
\name:
    .cfi_startproc
    movi d0, 0
    movi d1, 0
    fadd d0, d0, d1
    mov x9, 0
    mov x10, x30
    .cfi_register x30, x10
1:
.endm

.macro END name
    add x9, x9, 1
    cmp x9, x1
    b.ne 1b
    ret x10
    .cfi_endproc
    .size \name, . - \name
.endm

.macro ADD_FROM sum, address:vararg
    ldr d7, \address
    fadd \sum, \sum, d7
.endm

BEGIN sums
    ADD_FROM d0, [x0, x9, lsl 3]
END sums

BEGIN recurs
    fmul d0, d0, d1
    ADD_FROM d0, [x0, x9, lsl 3]
END recurs

BEGIN compensates
    ldr d2, [x0, x9, lsl 3]
    fsub d2, d2, d1
    fmov d3, d0
    fadd d0, d0, d2
    fsub d1, d0, d3
    fsub d1, d1, d2
END compensates

BEGIN alternates
    fmov d2, d0
    ADD_FROM d2, [x0, x9, lsl 3]
    fmov d0, d1
    fmov d1, d2
END alternates

BEGIN subtracts_itself
    ldr d2, [x0, x9, lsl 3]
    fsub d0, d2, d0
END subtracts_itself

BEGIN clamps_sum
    ADD_FROM d0, [x0, x9, lsl 3]
    fmax d0, d0, d1
END clamps_sum

BEGIN flips_sign
    fadd d0, d0, d1
    fneg d1, d1
END flips_sign

BEGIN iterates_call
    bl 3f
    ADD_FROM d0, [x0, x9, lsl 3]
END iterates_call
3:  ret

BEGIN gathers
    ldr x3, [x0, x9, lsl 3]
    ADD_FROM d0, [x0, x3, lsl 3]
END gathers

BEGIN wraps
    and x3, x9, 127
    ADD_FROM d0, [x0, x3, lsl 3]
END wraps

BEGIN chases
    ldr x0, [x0]
END chases

BEGIN walks_column
    ADD_FROM d0, [x0]
    add x0, x0, 4096
END walks_column

BEGIN walks_odd_rows
    mov x3, 8000
    .rept 8
    ADD_FROM d0, [x0]
    add x0, x0, x3
    .endr
END walks_odd_rows

BEGIN spills_address
    fmov d2, x0
    fmov x3, d2
    ADD_FROM d0, [x3]
    fmov x0, d2
    ADD_FROM d0, [x0, 8]
    add x0, x0, 16
END spills_address

BEGIN divides
    ldr d2, [x0]
    fdiv d0, d0, d2
    ldr d3, [x0, x9, lsl 3]
    fdiv d1, d1, d3
END divides

BEGIN picks_fields
    add x3, x9, x9, lsl 1
    add x3, x0, x3, lsl 3
    ADD_FROM d0, [x3]
    ADD_FROM d0, [x3, 8]
    ADD_FROM d0, [x3, 16]
    mov x4, x9
    fcmp d0, d1
    b.ge 2f
    add x4, x9, 1
2:
    ADD_FROM d0, [x0, x4, lsl 3]
END picks_fields

.macro BRANCHES name
    BEGIN \name
    fadd d0, d0, d1
    ldrb w4, [x0, x9]
    cbz w4, 2f
    mul x3, x3, x3
    mul x3, x3, x3
2:
    END \name
.endm

BRANCHES branches_at_random
BRANCHES branches_in_turn

.macro DOUBLES name
    BEGIN \name
    ldr d2, [x0, x9, lsl 3]
    fadd d2, d2, d2
    str d2, [x2, x9, lsl 3]
    END \name
.endm

DOUBLES stores_ahead
DOUBLES stores_in_place
DOUBLES stores_behind

BEGIN generates
    mul x3, x3, x3
    fadd d0, d0, d1
END generates

BEGIN sums_columns
    add x4, x0, x9, lsl 3
    mov x3, 0
2:
    ADD_FROM d0, [x4, x3]
    ADD_FROM d1, [x0, x3]
    add x3, x3, 4096
    cmp x3, 4 * 4096
    b.ne 2b
END sums_columns

BEGIN nests
    fadd d0, d0, d1
    mov x3, 5
2:
    ldr d2, [x0, x3, lsl 3]
    fmul d1, d1, d2
    subs x3, x3, 1
    b.ne 2b
END nests

    .section .note.GNU-stack, "", %progbits
