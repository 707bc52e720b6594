#include "tests/tracer/chains.h"

#include "instrument/tracer/base/kernel.h"

#define LOOP_END "subs w0, w0, #1; b.ne"

__asm__(".arch armv8.4-a+sve");

/* The loops are only read, so the CPU need not have SVE. */
__attribute__((constructor)) static void choose_vector_length(void)
{
    gflops_arch_vector_bytes = 32;
}

/* X(name, links, body) */
#define EXAMPLES(X)                                                                                \
    X(sum, "a", "ldr d1, [x1], #8; fadd d0, d0, d1")                                               \
    X(dot, "f", "ldr d1, [x1], #8; ldr d2, [x2], #8; fmadd d0, d1, d2, d0")                        \
    X(unrolled, "aaa", "fadd d0, d0, d1; fsub d0, d0, d2; fmaxnm d0, d0, d3")                      \
    X(horner, "ma", "fmul d0, d0, d1; fadd d0, d0, d2")                                            \
    X(axpy, "", "ldr d1,[x1],#8; ldr d2,[x2]; fmadd d2,d1,d0,d2; str d2,[x2],#8")                  \
    X(precisions, "dDqQ", "fdiv s0,s0,s1; fdiv v0.2d,v0.2d,v1.2d; fsqrt v0.4s,v0.4s; fsqrt d0,d0") \
    X(conversions, "oao", "fcvt d1, s0; fadd d1, d1, d2; fcvt s0, d1")                             \
    X(not_merged, "", "fsqrt d0, d1; fadd d0, d0, d2")                                             \
    X(by_element, "f", "fmla v0.2d, v1.2d, v31.d[1]")                                              \
    X(from_element, "m", "fmul v17.4s, v1.4s, v17.s[3]")                                           \
    X(dot_product, "f", "sdot v0.4s, v1.16b, v2.16b")                                              \
    X(moves_are_free, "a", "fmov d1, d0; fadd d2, d1, d3; mov v0.16b, v2.16b")                     \
    X(zeroed, "", "movi d0, #0; fadd d0, d0, d1")                                                  \
    X(zeroed_by_eor, "", "eor v0.16b, v0.16b, v0.16b; fadd d0, d0, d1")                            \
    X(selected, "ao", "fadd d2, d0, d1; fcsel d0, d2, d0, gt")                                     \
    X(inserted, "oa", "ld1 {v0.d}[1], [x1]; fadd v0.2d, v0.2d, v1.2d")                             \
    X(through_integer, "", "fmov x1, d0; fmov d0, x1; fadd d0, d0, d1")                            \
    X(pair_loaded, "", "ldp d1, d0, [x1]; fadd d0, d0, d1")                                        \
    X(four_loaded, "", "ld1 {v29.2d, v30.2d, v31.2d, v0.2d}, [x1]; fadd d0, d0, d1")               \
    X(structures_loaded, "", "ld3 {v0.2d-v2.2d}, [x1]; fadd d2, d2, d3")                           \
    X(cell, "as", "ldr d0,[x2]; fadd d0,d0,d1; str d0,[x2]")                                       \
    X(global, "as", "adrp x1, examples; ldr d0,[x1,#8]; fadd d0,d0,d1; str d0,[x1,#8]")            \
    X(cell_of_pair, "as", "ldp d2,d0,[x2]; fadd d0,d0,d1; stp d3,d0,[x2]")                         \
    X(crossed_pair, "", "ldp d0,d2,[x2]; fadd d0,d0,d1; stp d3,d0,[x2]")                           \
    X(cell_of_two, "as", "ldr q0,[x2,#16]; fadd d5,d0,d1; st1 {v4.2d,v5.2d},[x2]")                 \
    X(cell_wiped, "", "ldr d0,[x2,#8]; fadd d0,d0,d1; str d0,[x2,#8]; stp xzr,xzr,[x2]")           \
    X(cell_interleaved, "",                                                                        \
      "ldr d0,[x2,#24]; fadd d0,d0,d1; str d0,[x2,#24]; st2 {v4.2d,v5.2d},[x2]")                   \
    X(cell_swapped, "", "ldr d0,[x2]; fadd d0,d0,d1; str d0,[x2]; swp x3,x4,[x2]")                 \
    X(spilled, "sa", "str d0, [sp, #-16]!; ldr d2, [sp], #16; fadd d0, d2, d1")                    \
    X(in_place, "", "ldr d0,[x1]; fadd d0,d0,d1; str d0,[x1],#8")                                  \
    X(in_place_before, "", "ldr d0,[x1,#8]!; fadd d0,d0,d1; str d0,[x1]")                          \
    X(prefix_sum, "as", "ldr d0,[x1]; fadd d0,d0,d1; str d0,[x1,#8]!")                             \
    X(prefix_sum_after, "as", "ldr d0,[x1],#8; fadd d0,d0,d1; str d0,[x1]")                        \
    X(column, "as", "ld1 {v0.1d},[x1],x3; fadd d0,d0,d1; str d0,[x1]")                             \
    X(indexed, "as",                                                                               \
      "ldr d0,[x1,w3,sxtw #3]; add w3,w3,#1; add x4,x1,w3,sxtw #3; fadd d0,d0,d1; str d0,[x4]")    \
    X(shifted, "as",                                                                               \
      "sbfiz x4,x3,#3,#32; ldr d0,[x1,x4]; sub w3,w3,#1; sxtw x4,w3; fadd d0,d0,d1; str "          \
      "d0,[x1,x4,lsl #3]")                                                                         \
    X(rows, "as", "madd x4,x3,x5,x1; ldr d0,[x4]; add x3,x3,#1; fadd d0,d0,d1; str d0,[x4,x5]")    \
    X(other_rows, "",                                                                              \
      "madd x4,x3,x5,x1; ldr d0,[x4]; add x3,x3,#1; fadd d0,d0,d1; str d0,[x4,x6]")                \
    X(histogram, "",                                                                               \
      "ldr w3,[x1],#4; ldr d0,[x2,x3,lsl #3]; fadd d0,d0,d1; str d0,[x2,x3,lsl #3]")               \
    X(list, "", "ldp x1,x2,[x1]; ldr d0,[x2]; fadd d0,d0,d1; str d0,[x2]")                         \
    X(pointer_on_stack, "",                                                                        \
      "ldr x1,[sp]; ldr d0,[x1]; fadd d0,d0,d1; str d0,[x1],#8; str x1,[sp]")                      \
    X(fixed_on_stack, "as",                                                                        \
      "ldp x1,x2,[sp]; ldr d0,[x2]; fadd d0,d0,d1; str d0,[x2]; add x1,x1,#8; stp x1,x2,[sp]")     \
    X(sve_dot, "f", "ld1d z1.d, p0/z, [x1, x3, lsl #3]; fmla z0.d, p0/m, z1.d, z2.d; incd x3")     \
    X(sve_ordered, "a", "ld1d z1.d, p0/z, [x1]; fadda d0, p0, d0, z1.d")                           \
    X(sve_reduced, "", "ld1d z1.d, p0/z, [x1]; faddv d0, p0, z1.d")                                \
    X(sve_prefixed, "f", "movprfx z1, z0; fmla z1.d, p0/m, z2.d, z3.d; mov z0.d, z1.d")            \
    X(sve_prefix_breaks, "", "movprfx z0, z1; fmla z0.d, p0/m, z2.d, z3.d")                        \
    X(sve_prefix_zeroes, "", "movprfx z0.d, p0/z, z1.d; fadd z0.d, p0/m, z0.d, z2.d")              \
    X(sve_merges, "Q", "fsqrt z0.d, p0/m, z1.d")                                                   \
    X(sve_loaded, "", "ld2d {z0.d, z1.d}, p0/z, [x1]; fadd z1.d, z1.d, z2.d")                      \
    X(sve_cell_masked, "", "ldr z0,[x1]; fadd z0.d,z0.d,z1.d; st1d z0.d,p0,[x1]")                  \
    X(sve_addvl, "as", "ldr z0,[x1]; fadd z0.d,z0.d,z1.d; str z0,[x1,#2,mul vl]; addvl x1,x1,#2")  \
    X(sve_incd, "as",                                                                              \
      "add x1,x2,x3,lsl #3; ldr z0,[x1]; fadd z0.d,z0.d,z1.d; str z0,[x1,#1,mul vl]; incd x3")     \
    X(sve_in_place, "", "ldr z0,[x1]; fadd z0.d,z0.d,z1.d; str z0,[x1]; incb x1")

EXAMPLES(DEFINE_LOOP)
const example examples[] = {EXAMPLES(LIST_LOOP){0}};

/* The cells are at x2, and the array at x1. */
static uint32_t encode(instruction in)
{
    static const uint32_t words[] = {
        [ADD] = 0x1e602800,  [MUL] = 0x1e600800,  [FMA] = 0x1f400000,
        [DIV] = 0x1e601800,  [ROOT] = 0x1e61c000, [XOR] = 0x2e201c00,
        [MOVE] = 0x1e604000, [LOAD] = 0xfc400000, [STORE] = 0xfc000000,
    };
    uint32_t word = words[in.operation];
    if (in.operation == ROOT || in.operation == MOVE)
        return word | in.right << 5 | in.to;
    if (in.operation < LOAD)
        return word | in.right << 16 | (in.operation == FMA ? in.to << 10 : 0) | in.left << 5 |
               in.to;
    unsigned place = in.operation == STORE ? in.to : in.right;
    unsigned offset = place < NOW ? 8 * (place - FIXED) : 8 * (NOW - place);
    return word | offset % 512 << 12 | (place < NOW ? 2U : 1U) << 5 |
           (in.operation == STORE ? in.right : in.to);
}

void encode_loop(uint8_t *code, const instruction *loop, size_t length)
{
    uint32_t *words = (uint32_t *)code;
    for (size_t i = 0; i < length; i++)
        words[i] = encode(loop[i]);
    words[length] = 0x91002021;                                                /* add x1, x1, #8 */
    words[length + 1] = 0x54000001 | (-((uint32_t)length + 1) & 0x7ffff) << 5; /* b.ne */
}
