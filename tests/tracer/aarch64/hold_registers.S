/* void NAME(const held *from, held *to, bool has_sve)
 *
 * Each loads every register, does one thing, and stores every register. They have pages to
 * themselves, so that a test can have BTI guard them. */
    .arch armv8.2-a+sve

#define FLAGS 248
#define VECTORS 256

.macro each_general action, base
    .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30
    \action x\n, [\base, #8 * \n]
    .endr
.endm

/* With has_sve in w2. */
.macro each_vector action, base
    add x3, \base, #VECTORS
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    tbnz w2, #0, 1f
    \action q\n, [x3, #16 * \n]
1:  tbz w2, #0, 1f
    \action z\n, [x3, #\n, mul vl]
1:
    .endr
    tbz w2, #0, 1f
    addvl x3, x3, #16
    addvl x3, x3, #16
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
    \action p\n, [x3, #\n, mul vl]
    .endr
1:
.endm

.macro each_kept action
    \action x18, x19, [sp, #32]
    \action x20, x21, [sp, #48]
    \action x22, x23, [sp, #64]
    \action x24, x25, [sp, #80]
    \action x26, x27, [sp, #96]
    \action x28, x29, [sp, #112]
    \action d8, d9, [sp, #128]
    \action d10, d11, [sp, #144]
    \action d12, d13, [sp, #160]
    \action d14, d15, [sp, #176]
.endm

.macro begin name
    .globl \name
\name:
    hint #34 /* bti c */
    stp x1, x2, [sp, #-192]!
    str x30, [sp, #16]
    each_kept stp
    tbz w2, #0, 1f
    ptrue p0.b, vl3
    wrffr p0.b
1:  each_vector ldr, x0
    ldr x1, [x0, #FLAGS]
    msr nzcv, x1
    each_general ldr, x0
    ldr x0, [x0]
.endm

    .text
    .balign 65536
    .globl holders_start, holders_end
holders_start:

/* x0 points at a word, and x1 becomes that once it is not 0. */
begin hold_while_spinning
1:  ldr w1, [x0]
    cbz w1, 1b
    b end

begin hold_during_syscall
    svc #0
    b end

/* The store looks like the start of a restartable sequence, and so runs natively. It takes x1. */
begin hold_going_native
    adrp x1, descriptor
    add x1, x1, :lo12:descriptor
    str x1, [x1, #32]
end:
    str x0, [sp, #24]
    ldr x0, [sp]
    each_general str, x0
    mrs x1, nzcv
    str x1, [x0, #FLAGS]
    ldr x1, [sp, #24]
    str x1, [x0]
    ldr x2, [sp, #8]
    each_vector str, x0
    tbz w2, #0, 1f
    rdffr p0.b
    str p0, [x3, #16, mul vl]
1:  each_kept ldp
    ldr x30, [sp, #16]
    add sp, sp, #192
    ret

    .balign 65536
holders_end:

    .data
    .balign 32
descriptor:
    .quad 0, end, 4, 0, 0

    .section .note.GNU-stack, "", %progbits
