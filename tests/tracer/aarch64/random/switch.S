/* Enters a program with every register set from a state, and saves every register there when it
 * ends. A jump that far needs a register, so x0 and x1 travel on the program's stack. */
#include "tests/tracer/aarch64/emitted/markers.h"

#define STACK_POINTER (31 * 8)
#define FLAGS (32 * 8)
#define FPCR (33 * 8)
#define FPSR (34 * 8)
#define PREDICATES 280
#define VECTORS 824

/* Of `host`. */
#define HOST_STATE 0
#define HOST_STACK 16

    .arch armv8-a+sve

/* The state is at x0. */
.macro general_registers do
    .irp n, 2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
    \do x\n, [x0, 8 * \n]
    .endr
.endm

.macro vectors do, kind, unit:vararg
    add x3, x0, VECTORS
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \do \kind\n, [x3, \n \unit]
    .endr
.endm

.macro scalable_vectors do
    vectors \do, z, * 1, mul vl
    add x3, x0, PREDICATES
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    \do p\n, [x3, \n, mul vl]
    .endr
.endm

.macro callee_saved do
    .set offset, 0
    .irp name, x18,x19,x20,x21,x22,x23,x24,x25,x26,x27,x28,x29,x30,d8,d9,d10,d11,d12,d13,d14,d15
    \do \name, [sp, offset]
    .set offset, offset + 8
    .endr
.endm

    .text
    .globl switch_to_program, switch_back
    .type switch_to_program, %function
switch_to_program:
    sub sp, sp, 176
    callee_saved str
    adrp x3, host
    add x3, x3, :lo12:host
    and x2, x2, 0xff
    stp x1, x2, [x3, HOST_STATE]
    mov x4, sp
    mrs x5, fpcr
    stp x4, x5, [x3, HOST_STACK]
    mov x4, x0
    mov x0, x1
    mov x1, x4

    cbnz x2, 1f
    vectors ldr, q, * 16
    b 2f
1:  add x3, x0, PREDICATES
    ldr p0, [x3, 16, mul vl]
    wrffr p0.b
    scalable_vectors ldr
2:  ldp x2, x3, [x0, STACK_POINTER]
    mov sp, x2
    msr nzcv, x3
    ldp x2, x3, [x0, FPCR]
    msr fpcr, x2
    msr fpsr, x3
    ldp x2, x3, [x0]
    stp x2, x3, [sp, -16]!
    general_registers ldr
    mov x0, 0
    .inst MARKER_BEGIN
    br x1
    .size switch_to_program, . - switch_to_program

    .type switch_back, %function
switch_back:
    .inst MARKER_END
    adrp x1, host
    add x1, x1, :lo12:host
    ldr x0, [x1, HOST_STATE]
    general_registers str
    ldp x2, x3, [sp], 16
    stp x2, x3, [x0]
    mov x2, sp
    mrs x3, nzcv
    stp x2, x3, [x0, STACK_POINTER]
    mrs x2, fpcr
    mrs x3, fpsr
    stp x2, x3, [x0, FPCR]

    ldr x2, [x1, HOST_STATE + 8]
    cbnz x2, 1f
    vectors str, q, * 16
    b 2f
1:  scalable_vectors str
    rdffr p0.b
    str p0, [x3, 16, mul vl]
2:  ldp x2, x3, [x1, HOST_STACK]
    mov sp, x2
    msr fpcr, x3
    callee_saved ldr
    add sp, sp, 176
    ret
    .size switch_back, . - switch_back

    .bss
    .balign 16
host:
    .zero 32

    .section .note.GNU-stack, "", %progbits
