#include "tests/tracer/chains.h"

#include <string.h>

#define LOOP_END "dec %edi; jne"

/* X(name, links, body) */
#define EXAMPLES(X)                                                                              \
    X(sum, "a", "addsd (%rsi), %xmm0; add $8, %rsi")                                             \
    X(dot, "a", "movsd (%rsi), %xmm1; mulsd (%rdx), %xmm1; addsd %xmm1, %xmm0")                  \
    X(unrolled, "aaa", "addsd %xmm1, %xmm0; subsd %xmm2, %xmm0; maxsd %xmm3, %xmm0")             \
    X(two_sums, "aa",                                                                            \
      "addps %xmm2,%xmm0; addps %xmm2,%xmm1; addps %xmm3,%xmm0; addps %xmm3,%xmm1")              \
    X(horner, "ma", "mulsd %xmm1, %xmm0; addsd (%rsi), %xmm0")                                   \
    X(axpy, "",                                                                                  \
      "movsd (%rsi),%xmm1; mulsd %xmm0,%xmm1; addsd (%rdx),%xmm1; movsd %xmm1,(%rdx);"           \
      "add $8,%rdx")                                                                             \
    X(longer_of_two, "D", "addsd %xmm2, %xmm0; addsd %xmm2, %xmm0; divsd %xmm2, %xmm1")          \
    X(precisions, "dqQ", "divss %xmm1, %xmm0; sqrtps %xmm0, %xmm0; vsqrtpd %ymm0, %ymm0")        \
    X(conversions, "oao", "cvtss2sd %xmm0, %xmm1; addsd %xmm2, %xmm1; cvtsd2ss %xmm1, %xmm0")    \
    X(fma_addend, "f", "vfmadd231pd %ymm1, %ymm2, %ymm0")                                        \
    X(fma_left, "f", "vmovapd %ymm3,%ymm1; vfmadd231pd %ymm0,%ymm2,%ymm1; vmovapd %ymm1,%ymm0")  \
    X(fma_right, "f", "vmovapd %ymm3,%ymm1; vfmadd231pd %ymm2,%ymm0,%ymm1; vmovapd %ymm1,%ymm0") \
    X(moves_are_free, "a", "movapd %xmm0, %xmm1; addsd %xmm2, %xmm1; movaps %xmm1, %xmm0")       \
    X(zeroed, "", "pxor %xmm0, %xmm0; addsd %xmm1, %xmm0")                                       \
    X(zeroed_from_another, "", "vxorpd %xmm1, %xmm1, %xmm0; vaddsd %xmm2, %xmm0, %xmm1")         \
    X(all_ones, "", "vpternlogd $255, %zmm0, %zmm0, %zmm0; vaddpd %zmm1, %zmm0, %zmm0")          \
    X(all_zeroed, "", "vzeroall; vaddpd %ymm1, %ymm0, %ymm0")                                    \
    X(negated, "oa", "xorpd %xmm1, %xmm0; addsd %xmm2, %xmm0")                                   \
    X(shuffled, "oa", "unpckhpd %xmm0, %xmm0; addpd %xmm2, %xmm0")                               \
    X(integers, "", "paddd %xmm1, %xmm0; cvtdq2ps %xmm0, %xmm2; mulps %xmm2, %xmm2")             \
    X(merged_root, "", "sqrtsd %xmm1, %xmm0; addsd %xmm2, %xmm0")                                \
    X(merged_vex_root, "", "vsqrtsd (%rsi), %xmm0, %xmm0")                                       \
    X(merged_integer, "", "cvtsi2sd %eax, %xmm0; mulsd %xmm2, %xmm0")                            \
    X(merged_move, "", "vmovsd %xmm1, %xmm0, %xmm0; vmulsd %xmm2, %xmm0, %xmm0")                 \
    X(mask_merges, "a", "vaddpd %zmm1, %zmm2, %zmm20{%k1}")                                      \
    X(mask_zeroes, "", "vaddpd %zmm1, %zmm2, %zmm20{%k1}{z}")                                    \
    X(high_registers, "", "vaddpd %zmm1, %zmm16, %zmm0")                                         \
    X(swapped, "",                                                                               \
      "movapd %xmm0,%xmm2; movapd %xmm1,%xmm0; addsd %xmm3,%xmm2; movapd %xmm2,%xmm1")           \
    X(leapfrog, "mm",                                                                            \
      "vmulsd %xmm4,%xmm1,%xmm2; vmulsd %xmm4,%xmm0,%xmm3;"                                      \
      "vmulsd %xmm4,%xmm2,%xmm0; vmulsd %xmm4,%xmm3,%xmm1")                                      \
    X(cell, "as", "movsd (%rdx), %xmm0; addsd (%rsi), %xmm0; movsd %xmm0, (%rdx); add $8, %rsi") \
    X(cell_written_only, "a", "addsd (%rsi), %xmm0; movsd %xmm0, (%rdx)")                        \
    X(global, "as", "vaddsd 9f(%rip), %xmm1, %xmm0; vmovsd %xmm0, 9f(%rip); 9:")                 \
    X(other_segment, "", "vaddsd %fs:(%rdx), %xmm1, %xmm0; vmovsd %xmm0, (%rdx)")                \
    X(cell_wiped, "", "vaddsd 8(%rdx),%xmm1,%xmm0; vmovsd %xmm0,8(%rdx); movups %xmm2,(%rdx)")   \
    X(cell_wiped_early, "", "movq $0,(%rdx); vaddsd (%rdx),%xmm1,%xmm0; vmovsd %xmm0,(%rdx)")    \
    X(cell_masked, "", "vaddpd (%rdx), %zmm1, %zmm0; vmovupd %zmm0, (%rdx){%k1}")                \
    X(spilled, "sa", "movsd %xmm0, -8(%rsp); vaddsd -8(%rsp), %xmm1, %xmm0")                     \
    X(prefix_sum, "as",                                                                          \
      "movsd -8(%rsi,%rax,8), %xmm0; addsd (%rsi,%rax,8), %xmm0;"                                \
      "movsd %xmm0, (%rsi,%rax,8); inc %rax")                                                    \
    X(column, "ms", "vmulsd (%rsi), %xmm1, %xmm0; add %rcx, %rsi; vmovsd %xmm0, (%rsi)")         \
    X(reads_ahead, "", "vaddsd 8(%rsi), %xmm1, %xmm0; vmovsd %xmm0, (%rsi); add $8, %rsi")       \
    X(histogram, "",                                                                             \
      "mov (%rsi),%eax; vaddsd (%rdx,%rax,8),%xmm1,%xmm0;"                                       \
      "vmovsd %xmm0,(%rdx,%rax,8); add $4,%rsi")                                                 \
    X(list, "", "mov (%rsi), %rsi; vaddsd 8(%rsi), %xmm1, %xmm0; vmovsd %xmm0, 8(%rsi)")         \
    X(pointer_on_stack, "",                                                                      \
      "mov -8(%rbp),%rax; vaddsd (%rax),%xmm1,%xmm0; vmovsd %xmm0,(%rax);"                       \
      "addq $8,-8(%rbp)")                                                                        \
    X(byte_counter, "", "vaddsd (%rsi,%rax,8),%xmm1,%xmm0; vmovsd %xmm0,(%rsi,%rax,8); inc %al") \
    X(x87_dot, "x", "fldl (%rsi); fmull (%rdx); faddp")                                          \
    X(x87_horner, "xx", "fmul %st(1), %st; faddl (%rsi)")                                        \
    X(x87_two_sums, "x", "faddl (%rsi); fxch; faddl 8(%rsi); fxch")                              \
    X(x87_alternating, "", "faddl (%rsi); fxch")                                                 \
    X(x87_map, "", "fldl (%rsi); fmul %st(1), %st; fstpl (%rdx); add $8, %rdx")                  \
    X(x87_copy, "x", "fld %st(0); fmul %st(2), %st; fstp %st(1)")                                \
    X(x87_cell, "xs", "fldt (%rdx); faddl (%rsi); fstpt (%rdx)")                                 \
    X(x87_growing, "", "fld1; fadd %st(1), %st")

EXAMPLES(DEFINE_LOOP)
const example examples[] = {EXAMPLES(LIST_LOOP){0}};

/* With a VEX prefix of three bytes. The cells are at rdx, and the array at rsi. */
static uint8_t *encode(uint8_t *at, instruction in)
{
    static const struct {
        uint8_t map, wide, prefix, opcode;
    } forms[] = {
        [ADD] = {1, 0, 3, 0x58},  [MUL] = {1, 0, 3, 0x59},  [FMA] = {2, 1, 1, 0xb9},
        [DIV] = {1, 0, 3, 0x5e},  [ROOT] = {1, 0, 3, 0x51}, [XOR] = {1, 0, 1, 0x57},
        [MOVE] = {1, 0, 1, 0x28}, [LOAD] = {1, 0, 3, 0x10}, [STORE] = {1, 0, 3, 0x11},
    };
    unsigned middle = in.operation < MOVE ? in.left : 0;
    unsigned reg = in.operation == STORE ? in.right : in.to;
    unsigned other = in.operation == STORE ? in.to : in.right;
    *at++ = 0xc4;
    *at++ = 0xe0 | forms[in.operation].map;
    *at++ =
        (uint8_t)(forms[in.operation].wide << 7 | (15 - middle) << 3 | forms[in.operation].prefix);
    *at++ = forms[in.operation].opcode;
    if (other < REGISTERS) {
        *at++ = (uint8_t)(0xc0 | reg << 3 | other);
        return at;
    }
    *at++ = (uint8_t)(0x40 | reg << 3 | (other < NOW ? 2 : 6));
    *at++ = (uint8_t)(other < NOW ? 8 * (other - FIXED) : 8 * (NOW - other));
    return at;
}

void encode_loop(uint8_t *code, const instruction *loop, size_t length)
{
    static const uint8_t ending[] = {0x48, 0x83, 0xc6, 8, 0x0f, 0x85}; /* add rsi, 8; jne */
    uint8_t *at = code;
    for (size_t i = 0; i < length; i++)
        at = encode(at, loop[i]);
    at = mempcpy(at, ending, sizeof ending);
    int32_t back = (int32_t)(code - (at + sizeof back));
    memcpy(at, &back, sizeof back);
}
