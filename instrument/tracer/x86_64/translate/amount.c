#include "instrument/tracer/x86_64/translate/amount.h"

#include "instrument/tracer/x86_64/cpu/cpu.h"

/* Where sttilecfg puts each tile's bytes per row, and its rows. */
#define TILE_BYTES_AT 16
#define TILE_ROWS_AT 48

#define MOVZX_BYTE 0x0fb6
#define MOVZX_WORD 0x0fb7

/* Into rcx, a bit for each lane. */
static void emit_mask_bits(gflops_emitter *e, gflops_mask mask)
{
    uint8_t modrm = (uint8_t)(0xc8 | (mask.reg & 7));
    switch (mask.kind) {
    case GFLOPS_MASK_BITS:
        if (mask.lanes > 32)
            GFLOPS_EMIT(e, 0xc4, 0xe1, 0xfb, 0x93, modrm); /* kmovq */
        else
            GFLOPS_EMIT(e, 0xc5, mask.lanes > 16 ? 0xfb : 0xf8, 0x93, modrm); /* kmovd, kmovw */
        break;
    case GFLOPS_MASK_SIGNS_8:
        GFLOPS_EMIT(e, 0x66, (uint8_t)(0x40 | mask.reg >> 3), 0x0f, 0xd7, modrm); /* pmovmskb */
        break;
    case GFLOPS_MASK_MMX_SIGNS:
        GFLOPS_EMIT(e, 0x0f, 0xd7, modrm); /* pmovmskb */
        break;
    default: {
        bool doubles = mask.kind == GFLOPS_MASK_SIGNS_64, wide = mask.lanes > (doubles ? 2 : 4);
        GFLOPS_EMIT(e, 0xc4, mask.reg < 8 ? 0xe1 : 0xc1, (uint8_t)(0x78 | wide << 2 | doubles),
                    0x50, modrm); /* vmovmskps, vmovmskpd */
    }
    }
}

/* popcnt would change the flags. */
static void emit_active_lanes(gflops_emitter *e, gflops_mask mask)
{
    emit_mask_bits(e, mask);
    gflops_emit_store(e, GFLOPS_IN_CPU(mask), GFLOPS_RCX);
    GFLOPS_EMIT(e, 0xba, 0, 0, 0, 0); /* mov edx, 0 */

    int row = mask.lanes >= 8 ? 3 : __builtin_ctz(mask.lanes);
    for (unsigned byte = 0; byte * 8 < mask.lanes; byte++) {
        gflops_emit_on_task(e, false, MOVZX_BYTE, GFLOPS_RAX, GFLOPS_IN_CPU(mask) + byte);
        GFLOPS_EMIT(e, 0x0f, 0xb6, 0x80); /* movzx eax, byte [rax + ...] */
        gflops_emit_32(e, (uint32_t)(uintptr_t)gflops_x86_tables->bits_set[row]);
        gflops_emit_sum(e, false, GFLOPS_RDX, GFLOPS_RDX, GFLOPS_RAX, 0);
    }
}

/* The rows of the first tile, times the bytes in a row of each. */
static void emit_tile_size(gflops_emitter *e, const uint8_t *tiles, size_t count)
{
    uint32_t config = GFLOPS_IN_CPU(tile_config);
    GFLOPS_EMIT(e, 0x65, 0xc4, 0xe2, 0x79, 0x49, 0x04, 0x25); /* sttilecfg gs:... */
    gflops_emit_32(e, config);
    gflops_emit_on_task(e, false, MOVZX_BYTE, GFLOPS_RDX, config + TILE_ROWS_AT + tiles[0]);
    for (size_t i = 0; i < count; i++) {
        gflops_emit_on_task(e, false, MOVZX_WORD, GFLOPS_RAX,
                            config + TILE_BYTES_AT + 2U * tiles[i]);
        GFLOPS_EMIT(e, 0xc4, 0xe2, 0x6b, 0xf6, 0xc0); /* mulx eax, edx, eax: edx *= eax */
    }
}

/* Where a mask governs both arithmetic and memory, it has the same lanes for both. */
void gflops_amount_find(gflops_emitter *e, const gflops_step *step)
{
    const gflops_effect *effect = &step->effect;
    if (step->repeats)
        GFLOPS_EMIT(e, 0x48, 0x89, 0xca); /* mov rdx, rcx */
    else if (step->arch.mask.kind == GFLOPS_MASK_TILE)
        emit_tile_size(e, &step->arch.mask.reg, 1);
    else if (step->arch.mask.kind != GFLOPS_MASK_NONE)
        emit_active_lanes(e, step->arch.mask);
    else if (effect->scaling == GFLOPS_SCALING_TILES)
        emit_tile_size(e, effect->tiles, 2);
    else
        emit_active_lanes(e, (gflops_mask){GFLOPS_MASK_BITS, effect->mask, effect->lanes});
}
