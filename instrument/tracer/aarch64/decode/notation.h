/* The short names in which the tables are written. row.h explains their patterns. */
#ifndef GFLOPS_TRACER_AARCH64_DECODE_NOTATION_H
#define GFLOPS_TRACER_AARCH64_DECODE_NOTATION_H

#include "instrument/tracer/aarch64/decode/row.h"

#define ROW(...)            \
    {                       \
        .bits = __VA_ARGS__ \
    }
#define FORM(name) .form = GFLOPS_FORM_##name
#define ROLE(name) .role = GFLOPS_ROLE_##name
#define COPIES .copies = true

/* A gap in the rows that follow. */
#define GAP(...) ROW(__VA_ARGS__, FORM(FOREIGN))
#define LAST_ROW GAP("................................")

/* Element sizes of 8, 16, 32 and 64 bits. The lowest four bits are for NEON's vectors of 64 bits,
 * the highest four for its scalars, and those between for all else. */
enum {
    B = 0x011,
    H = 0x022,
    S = 0x044,
    D = 0x080,
    BH = B | H,
    BHS = B | H | S,
    BHSD = B | H | S | D,
    HS = H | S,
    HSD = H | S | D,
    SD = S | D,
    FTYPE = B | H | D,
    SZ = 0x0f5, /* 32 or 64 bits by bit 22 alone */
    VECTORS = 0x0ff,
};
#define SCALAR(sizes) ((0x0f0 & (sizes)) << 4)
#define BOTH(sizes) ((sizes) | SCALAR(sizes))

#define WORK(op, element, widening, count, shape) \
    .work = {GFLOPS_OP_##op, GFLOPS_A64_##element, widening, count, GFLOPS_A64_##shape}
#define COUNT(op, element) WORK(op, element, 1, 1, LANES)
#define WIDE(op, element, widening) WORK(op, element, widening, 1, LANES)
#define LONG(op, element) WORK(op, element, 2, 1, LONG)
#define ACROSS(op, element) WORK(op, element, 1, 1, ACROSS)
#define DOT(element, products) WORK(fma, element, products, products, LANES)
#define MATRIX(element, widening) WORK(fma, element, widening, 2 * (widening), MATRIX)

/* The size is added to that under z. */
#define ACCESS(at, reads, writes, added)                                                   \
    .memory.mode = GFLOPS_A64_AT_##at, .memory.loads = (reads), .memory.stores = (writes), \
    .memory.size = (added)
#define LOAD(at, size) ACCESS(at, true, false, size)
#define STORE(at, size) ACCESS(at, false, true, size)
#define UPDATE(at, size) ACCESS(at, true, true, size)

#endif
