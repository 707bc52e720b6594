#include "instrument/tracer/x86_64/translate/emit.h"

#define BLOCK_FIXES (GFLOPS_FIX_COUNTED | GFLOPS_FIX_LOOP)

static bool continues(const gflops_point *last, const gflops_point *now)
{
    uintptr_t moved = last->fixes & GFLOPS_FIX_LINEAR ? (uintptr_t)(now->code - last->code) : 0;
    return now->pc == last->pc + moved && now->fixes == last->fixes && now->slot == last->slot &&
           now->amount_slot == last->amount_slot && (!now->slot || now->block == last->block) &&
           now->stack_fix == last->stack_fix && now->far_register == last->far_register;
}

void gflops_emit_point(gflops_emitter *e)
{
    e->state.code = (uint16_t)(e->at - e->start);
    if (e->point_count > 0 && e->points[e->point_count - 1].code == e->state.code)
        e->point_count--;
    if (e->point_count > 0 && continues(&e->points[e->point_count - 1], &e->state))
        return;
    /* Member by member, as they have just been stored: a wider load would have to wait for them. */
    const volatile gflops_point *now = &e->state;
    e->points[e->point_count++] =
        (gflops_point){now->pc,    now->slot,  now->amount_slot,  now->code,
                       now->block, now->fixes, now->far_register, now->stack_fix};
}

void gflops_emit_fix(gflops_emitter *e, unsigned set, unsigned clear)
{
    e->state.fixes = (uint16_t)((e->state.fixes & ~clear) | set);
    gflops_emit_point(e);
}

void gflops_emit_at(gflops_emitter *e, uintptr_t pc)
{
    e->state.pc = pc;
    e->state.amount_slot = 0;
    e->state.fixes &= BLOCK_FIXES;
    gflops_emit_point(e);
}

void gflops_emit_past_block(gflops_emitter *e, uintptr_t pc)
{
    e->state = (gflops_point){.pc = pc};
    gflops_emit_point(e);
}

void gflops_emit_nops(gflops_emitter *e, size_t count)
{
    static const uint8_t nops[][8] = {
        {0x90},
        {0x66, 0x90},
        {0x0f, 0x1f, 0x00},
        {0x0f, 0x1f, 0x40, 0x00},
    };
    for (size_t length; count > 0; count -= length) {
        length = count < 4 ? count : 4;
        gflops_emit_bytes(e, nops[length - 1], length);
    }
}

static void emit_rex(gflops_emitter *e, bool wide, unsigned reg, unsigned index, unsigned base)
{
    unsigned rex = (unsigned)wide << 3 | (reg >> 3) << 2 | (index >> 3) << 1 | base >> 3;
    if (rex)
        *e->at++ = (uint8_t)(0x40 | rex);
}

static size_t immediate_bytes(unsigned opcode)
{
    return opcode == 0x81 || opcode == 0xc7 ? 4
                                            : opcode == 0x80 || opcode == 0x83 || opcode == 0xc6;
}

/* The offset is given relative to eip, which reaches all 32 bits from anywhere. Zen then hands a
 * stored value to the next load at once; from an absolute address nearby that takes 8 cycles. */
void gflops_emit_on_task(gflops_emitter *e, bool wide, unsigned opcode, unsigned reg,
                         uint32_t offset)
{
    GFLOPS_EMIT(e, 0x65, 0x67);
    emit_rex(e, wide, reg, 0, 0);
    if (opcode > 0xff)
        GFLOPS_EMIT(e, 0x0f);
    GFLOPS_EMIT(e, (uint8_t)opcode, (uint8_t)((reg & 7) << 3 | 5));
    gflops_emit_relative(e, offset, immediate_bytes(opcode));
}

void gflops_emit_on_array(gflops_emitter *e, bool wide, uint8_t opcode, unsigned reg,
                          uint32_t offset, unsigned index)
{
    GFLOPS_EMIT(e, 0x65);
    emit_rex(e, wide, 0, 0, 0);
    GFLOPS_EMIT(e, opcode, (uint8_t)(reg << 3 | 4), (uint8_t)((wide ? 0xc5 : 0x85) | index << 3));
    gflops_emit_32(e, offset);
}

void gflops_emit_load(gflops_emitter *e, unsigned reg, uint32_t offset)
{
    gflops_emit_on_task(e, true, 0x8b, reg, offset);
}

void gflops_emit_store(gflops_emitter *e, uint32_t offset, unsigned reg)
{
    gflops_emit_on_task(e, true, 0x89, reg, offset);
}

void gflops_emit_spill(gflops_emitter *e, gflops_register reg)
{
    gflops_emit_store(e, GFLOPS_IN_CPU(spills) + reg * sizeof(uint64_t), reg);
    gflops_emit_fix(e, 1U << reg, 0);
}

void gflops_emit_unspill(gflops_emitter *e, gflops_register reg)
{
    gflops_emit_load(e, reg, GFLOPS_IN_CPU(spills) + reg * sizeof(uint64_t));
    gflops_emit_fix(e, 0, 1U << reg);
}

void gflops_emit_spill_up_to(gflops_emitter *e, gflops_register last)
{
    for (gflops_register reg = GFLOPS_RAX; reg <= last; reg++)
        gflops_emit_store(e, GFLOPS_IN_CPU(spills) + reg * sizeof(uint64_t), reg);
    gflops_emit_fix(e, (2U << last) - 1, 0);
}

/* rax comes last, since it may hold the host's pc until then. */
void gflops_emit_unspill_up_to(gflops_emitter *e, gflops_register last)
{
    for (int reg = last; reg >= GFLOPS_RAX; reg--)
        gflops_emit_load(e, reg, GFLOPS_IN_CPU(spills) + reg * sizeof(uint64_t));
    gflops_emit_fix(e, 0, (2U << last) - 1);
}

void gflops_emit_constant(gflops_emitter *e, unsigned reg, uint64_t value)
{
    emit_rex(e, true, 0, 0, reg);
    GFLOPS_EMIT(e, (uint8_t)(0xb8 | (reg & 7)));
    gflops_emit_64(e, value);
}

void gflops_emit_sum(gflops_emitter *e, bool wide, unsigned to, unsigned base, unsigned index,
                     int32_t constant)
{
    emit_rex(e, wide, to, index, base);
    bool small = constant == (int8_t)constant;
    GFLOPS_EMIT(e, 0x8d, (uint8_t)((small ? 0x44 : 0x84) | (to & 7) << 3),
                (uint8_t)((index & 7) << 3 | (base & 7)));
    if (small)
        GFLOPS_EMIT(e, (uint8_t)constant);
    else
        gflops_emit_32(e, (uint32_t)constant);
}

bool gflops_emit_reaches(const gflops_emitter *e, uintptr_t address)
{
    return address - (uintptr_t)e->at + (GFLOPS_ARCH_REACH - GFLOPS_MIN_PAGE) <
           2 * (GFLOPS_ARCH_REACH - GFLOPS_MIN_PAGE);
}

void gflops_emit_relative(gflops_emitter *e, uintptr_t address, size_t trailing)
{
    gflops_emit_32(e, (uint32_t)(address - ((uintptr_t)e->at + sizeof(uint32_t) + trailing)));
}
