/* The bandwidth loops, as stream.h describes them: a is in x0, b in x1, the bytes in x2 and the
 * passes in x3. All loads of a step come first, so that in-order cores do not wait for each. */
#include "lib/measure/kernels/aarch64/macros.inc"

#define LOW 0, 1, 2, 3, 4, 5, 6, 7
#define HIGH 16, 17, 18, 19, 20, 21, 22, 23

/* Eight vectors at base. Each ISA takes its own of the two instructions. */
.macro MOVE_neon by_pairs, by_one, base, r0, r1, r2, r3, r4, r5, r6, r7
    \by_pairs q\r0, q\r1, [\base]
    \by_pairs q\r2, q\r3, [\base, 32]
    \by_pairs q\r4, q\r5, [\base, 64]
    \by_pairs q\r6, q\r7, [\base, 96]
.endm

.macro SVE_ACCESS instruction, n, base, place
    .ifc \instruction, ld1d
    ld1d {z\n\().d}, p0/z, [\base, \place, mul vl]
    .else
    \instruction {z\n\().d}, p0, [\base, \place, mul vl]
    .endif
.endm

.macro MOVE_sve by_pairs, by_one, base, registers:vararg
    .set place, 0
    .irp n, \registers
    SVE_ACCESS \by_one, \n, \base, #place
    .set place, place + 1
    .endr
.endm

.macro SUM_neon to, from
    fadd v\to\().2d, v\to\().2d, v\from\().2d
.endm

.macro SUM_sve to, from
    fadd z\to\().d, z\to\().d, z\from\().d
.endm

/* One step of each loop, at x4 in a and x5 in b. Register 31 holds ones. */
.macro step_load isa
    MOVE_\isa ldp, ld1d, x5, LOW
.endm

.macro step_copy isa
    MOVE_\isa ldp, ld1d, x5, LOW
    MOVE_\isa stp, st1d, x4, LOW
.endm

.macro step_update isa
    MOVE_\isa ldp, ld1d, x4, LOW
    .irp n, LOW
    SUM_\isa \n, 31
    .endr
    MOVE_\isa stp, st1d, x4, LOW
.endm

.macro step_add isa
    MOVE_\isa ldp, ld1d, x4, LOW
    MOVE_\isa ldp, ld1d, x5, HIGH
    SUM_\isa 0, 16
    SUM_\isa 1, 17
    SUM_\isa 2, 18
    SUM_\isa 3, 19
    SUM_\isa 4, 20
    SUM_\isa 5, 21
    SUM_\isa 6, 22
    SUM_\isa 7, 23
    MOVE_\isa stp, st1d, x4, LOW
.endm

.macro step_copy_nt isa
    MOVE_\isa ldp, ld1d, x5, LOW
    MOVE_\isa stnp, stnt1d, x4, LOW
.endm

/* x6 is the bytes of a step. */
.macro STREAM isa, access
    BEGIN gflops_stream_\isa\()_\access
    .ifc \isa, sve
    ptrue p0.b
    fmov z31.d, 1.0
    rdvl x6, 8
    .else
    fmov v31.2d, 1.0
    mov x6, 128
    .endif
    add x2, x1, x2
1:
    mov x4, x0
    mov x5, x1
    .p2align 6
2:
    step_\access \isa
    add x4, x4, x6
    add x5, x5, x6
    cmp x5, x2
    b.lo 2b
    subs x3, x3, 1
    b.ne 1b

    .ifc \access, load
    MOVE_\isa stp, st1d, x0, LOW
    .endif
    END gflops_stream_\isa\()_\access
.endm

.irp access, load, copy, update, add, copy_nt
STREAM neon, \access
STREAM sve, \access
.endr

    .section .note.GNU-stack, "", %progbits
