/* The x86-64 kernels, as kernel_state.h describes them. They are assembly so that no compiler, flag
 * or sanitizer changes what is timed.
 *
 * Register 0 is the operand and 1 to 15 accumulate. The hungriest case is fma+add on Zen 3, where
 * two FMA pipes of latency 4 and two adders of latency 3 need 14 chains. */
#include "lib/measure/kernels/kernel_state.h"
#include "lib/measure/kernels/x86_64/macros.inc"

#define ACCUMULATORS GFLOPS_KERNEL_OPERAND_BYTES
#define CHAINS 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15

/* One step of accumulator a, with operand x; t is the mnemonics' ending. */
.macro sse_add t, x, a
    add\t %\x, %\a
.endm

.macro sse_mul_add t, x, a
    mul\t %\x, %\a
    add\t %\x, %\a
.endm

.macro vex_add t, x, a
    vadd\t %\x, %\a, %\a
.endm

.macro vex_mul_add t, x, a
    vmul\t %\x, %\a, %\a
    vadd\t %\x, %\a, %\a
.endm

.macro vex_fma t, x, a
    vfmadd231\t %\x, %\x, %\a
.endm

.macro vex_fma_add t, x, a
    vfmadd231\t %\x, %\x, %\a
    vadd\t %\x, %\a, %\a
.endm

.macro vex_dot t, x, a
    vdpbf16\t %\x, %\x, %\a
.endm

/* pmaddubsw and pmaddwd add nothing to their register, and code that adds with another instruction
 * can be no faster than they are alone. */
.macro sse_pairs t, x, a
    pmadd\t %\x, %\a
.endm

.macro vex_pairs t, x, a
    vpmadd\t %\x, %\a, %\a
.endm

.macro vex_vnni t, x, a
    .ifc \x, ymm0
    {vex} vpdp\t %\x, %\x, %\a
    .else
    vpdp\t %\x, %\x, %\a
    .endif
.endm

.macro KERNEL name, encoding, step, t, register, move, bytes
    BEGIN \name
    \move (%rdi), %\register\()0
    .irp n, CHAINS
    \move ACCUMULATORS + (\n - 1) * \bytes(%rdi), %\register\n
    .endr

    LOOP_BEGIN
    .rept GFLOPS_KERNEL_STEPS
    .irp n, CHAINS
    \encoding\()_\step \t, \register\()0, \register\n
    .endr
    .endr
    LOOP_END

    .irp n, CHAINS
    \move %\register\n, ACCUMULATORS + (\n - 1) * \bytes(%rdi)
    .endr
    .ifc \encoding, vex
    vzeroupper
    .endif
    END \name
.endm

.macro UNFUSED name, encoding, t, register, move, bytes
    KERNEL \name\()_add, \encoding, add, \t, \register, \move, \bytes
    KERNEL \name\()_mul_add, \encoding, mul_add, \t, \register, \move, \bytes
.endm

.macro FUSED name, t, register, move, bytes
    KERNEL \name\()_fma, vex, fma, \t, \register, \move, \bytes
    KERNEL \name\()_fma_add, vex, fma_add, \t, \register, \move, \bytes
.endm

UNFUSED scalar_f32, sse, ss, xmm, movss, 4
UNFUSED scalar_f64, sse, sd, xmm, movsd, 8
FUSED scalar_f32, ss, xmm, vmovss, 4
FUSED scalar_f64, sd, xmm, vmovsd, 8

UNFUSED xmm_f32, sse, ps, xmm, movaps, 16
UNFUSED xmm_f64, sse, pd, xmm, movapd, 16

UNFUSED ymm_f32, vex, ps, ymm, vmovaps, 32
UNFUSED ymm_f64, vex, pd, ymm, vmovapd, 32
FUSED ymm_f32, ps, ymm, vmovaps, 32
FUSED ymm_f64, pd, ymm, vmovapd, 32

UNFUSED zmm_f32, vex, ps, zmm, vmovaps, 64
UNFUSED zmm_f64, vex, pd, zmm, vmovapd, 64
FUSED zmm_f32, ps, zmm, vmovaps, 64
FUSED zmm_f64, pd, zmm, vmovapd, 64

/* The x87 stack has the operand on top of seven accumulators. */
.macro X87_KERNEL name, operations:vararg
    BEGIN \name
    .irp n, 6, 5, 4, 3, 2, 1, 0
    fldt ACCUMULATORS + \n * 16(%rdi)
    .endr
    fldt (%rdi)

    LOOP_BEGIN
    .rept GFLOPS_KERNEL_STEPS
    .irp n, 1, 2, 3, 4, 5, 6, 7
    .irp operation, \operations
    \operation %st, %st(\n)
    .endr
    .endr
    .endr
    LOOP_END

    fstp %st(0)
    .irp n, 0, 1, 2, 3, 4, 5, 6
    fstpt ACCUMULATORS + \n * 16(%rdi)
    .endr
    END \name
.endm

X87_KERNEL x87_f80_add, fadd
X87_KERNEL x87_f80_mul_add, fmul, fadd

#ifdef GFLOPS_ASSEMBLES_16_BIT

UNFUSED scalar_f16, vex, sh, xmm, vmovsh, 2
FUSED scalar_f16, sh, xmm, vmovsh, 2
UNFUSED zmm_f16, vex, ph, zmm, vmovaps, 64
FUSED zmm_f16, ph, zmm, vmovaps, 64
KERNEL zmm_bf16_fma, vex, dot, ps, zmm, vmovaps, 64

.macro INTEGERS register, bytes
    KERNEL \register\()_int8_pairs, vex, pairs, ubsw, \register, vmovaps, \bytes
    KERNEL \register\()_int16_pairs, vex, pairs, wd, \register, vmovaps, \bytes
    KERNEL \register\()_int8_fma, vex, vnni, busd, \register, vmovaps, \bytes
    KERNEL \register\()_int16_fma, vex, vnni, wssd, \register, vmovaps, \bytes
.endm

KERNEL xmm_int8_pairs, sse, pairs, ubsw, xmm, movaps, 16
KERNEL xmm_int16_pairs, sse, pairs, wd, xmm, movaps, 16
INTEGERS ymm, 32
INTEGERS zmm, 64

/* Palette 1 with its eight tiles at their largest: 16 rows of 64 bytes. */
    .section .rodata
    .p2align 6
tile_config:
    .byte 1       /* palette */
    .byte 0       /* row to restart at */
    .zero 14
    .fill 8, 2, 64 /* bytes in a row */
    .zero 16
    .fill 8, 1, 16 /* rows */
    .zero 8

.macro tile_dot_bf16 n
    tdpbf16ps %tmm7, %tmm6, %tmm\n
.endm

/* The same with tdpfp16ps, which assemblers lack before binutils 2.40 and LLVM 16. */
.macro tile_dot_f16 n
    .byte 0xc4, 0xe2, 0x43, 0x5c, 0xc6 + 8 * \n
.endm

.macro tile_dot_int8 n
    tdpbusd %tmm7, %tmm6, %tmm\n
.endm

/* Tiles 0 to 5 accumulate. The three tiles of a product must differ, so the operand is in two. */
.macro TILE_KERNEL precision
    BEGIN tile_\precision\()_fma
    ldtilecfg tile_config(%rip)
    mov $64, %eax
    tileloadd (%rdi, %rax), %tmm6
    tileloadd (%rdi, %rax), %tmm7
    .irp n, 0, 1, 2, 3, 4, 5
    tileloadd ACCUMULATORS + \n * 1024(%rdi, %rax), %tmm\n
    .endr

    LOOP_BEGIN
    .rept GFLOPS_KERNEL_STEPS
    .irp n, 0, 1, 2, 3, 4, 5
    tile_dot_\precision \n
    .endr
    .endr
    LOOP_END

    .irp n, 0, 1, 2, 3, 4, 5
    tilestored %tmm\n, ACCUMULATORS + \n * 1024(%rdi, %rax)
    .endr
    tilerelease
    END tile_\precision\()_fma
.endm

TILE_KERNEL bf16
TILE_KERNEL f16
TILE_KERNEL int8

#endif

    .section .note.GNU-stack, "", @progbits
