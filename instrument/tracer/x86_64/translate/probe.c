#include "instrument/tracer/x86_64/translate/probe.h"

#define IN_JOURNAL(member) ((uint32_t)offsetof(gflops_task, journal.member))

#define STORE 0x89
#define STORE_CONSTANT 0xc7
#define LOAD_BYTE 0x0fb6

/* lea rcx, with the host's registers. */
static void emit_address(gflops_emitter *e, const gflops_address *a)
{
    const unsigned no_index = GFLOPS_RSP, no_base = GFLOPS_RBP;
    unsigned base = a->base < 0 ? no_base : (unsigned)a->base;
    unsigned index = a->index < 0 ? no_index : (unsigned)a->index;
    GFLOPS_EMIT(e, (uint8_t)(0x48 | (index >> 3) << 1 | base >> 3), 0x8d, a->base < 0 ? 0x0c : 0x8c,
                (uint8_t)(__builtin_ctz(a->scale ?: 1) << 6 | (index & 7) << 3 | (base & 7)));
    gflops_emit_32(e, (uint32_t)a->displacement);
}

/* An instruction on a word of the record that is being written, whose position is in rax. */
static void emit_on_record(gflops_emitter *e, uint8_t opcode, unsigned reg, unsigned word)
{
    GFLOPS_EMIT(e, 0x65, 0x48, opcode, (uint8_t)(0x80 | reg << 3 | GFLOPS_RAX));
    gflops_emit_32(e, IN_JOURNAL(words) - GFLOPS_JOURNAL_START + word * (uint32_t)sizeof(uint64_t));
}

/* Until its last store, a signal's handler may write over it. */
static void emit_record(gflops_emitter *e, uint32_t site, const gflops_register *values,
                        unsigned words)
{
    gflops_emit_spill(e, GFLOPS_RAX);
    gflops_emit_load(e, GFLOPS_RAX, IN_JOURNAL(position));
    emit_on_record(e, STORE_CONSTANT, 0, 0);
    gflops_emit_32(e, site);
    for (unsigned word = 1; word < words; word++)
        emit_on_record(e, STORE, values[word - 1], word);
    GFLOPS_EMIT(e, 0x48, 0x8d, 0x40,
                (uint8_t)(words * sizeof(uint64_t))); /* lea rax, [rax + ...] */
    gflops_emit_store(e, IN_JOURNAL(position), GFLOPS_RAX);
    gflops_emit_fix(e, words == GFLOPS_STRING_RECORD_WORDS ? GFLOPS_FIX_STRING : 0, 0);
    gflops_emit_unspill(e, GFLOPS_RAX);
}

static void exit_if_full(gflops_emitter *e)
{
    gflops_emit_on_task(e, false, LOAD_BYTE, GFLOPS_RCX, IN_JOURNAL(position) + 2);
    gflops_emit_exit_unless_rcx_is_zero(e, GFLOPS_EXIT_JOURNAL, 0);
}

/* The record must still be there for recover.c if the instruction is cut short. */
static void probe_string(gflops_emitter *e, const gflops_cache_probe *p)
{
    gflops_emit_spill(e, GFLOPS_RCX);
    exit_if_full(e);
    gflops_emit_unspill(e, GFLOPS_RCX);
    emit_record(e, p->site, (const gflops_register[]){GFLOPS_RSI, GFLOPS_RDI, GFLOPS_RCX},
                GFLOPS_STRING_RECORD_WORDS);
}

/* As gflops_arch_hash_line, from the address in rcx to the hash's low byte. */
static void emit_hash(gflops_emitter *e)
{
    GFLOPS_EMIT(e, 0x8d, 0x0c, 0x8d, 0, 0, 0, 0);             /* lea ecx, [4 * rcx] */
    GFLOPS_EMIT(e, 0xb1, 0);                                  /* mov cl, 0 */
    GFLOPS_EMIT(e, 0x65, 0xf2, 0x0f, 0x38, 0xf1, 0x0c, 0x25); /* crc32 ecx, ... */
    gflops_emit_32(e, IN_JOURNAL(zero));
    GFLOPS_EMIT(e, 0x0f, 0xb6, 0xc9); /* movzx ecx, cl */
}

/* To spill rcx each time would make a chain through memory that takes longer than all the rest. */
static void probe_access(gflops_emitter *e, const gflops_cache_probe *p)
{
    if (p->changed & 1U << GFLOPS_RCX)
        gflops_emit_spill(e, GFLOPS_RCX);
    emit_address(e, &p->address);
    gflops_emit_fix(e, GFLOPS_FIX_RCX | GFLOPS_FIX_PROBE, 0);
    emit_hash(e);
    GFLOPS_EMIT(e, 0x65, 0x0f, 0xb6, 0x89); /* movzx ecx, byte [rcx + ...] */
    gflops_emit_32(e, IN_JOURNAL(is_sampled));
    GFLOPS_EMIT(e, 0xe3, 0); /* jrcxz */
    uint8_t *sampled = e->at;

    if (p->address.base == GFLOPS_RCX || p->address.index == GFLOPS_RCX)
        gflops_emit_load(e, GFLOPS_RCX, GFLOPS_IN_CPU(spills[GFLOPS_RCX]));
    emit_address(e, &p->address);
    emit_record(e, p->site, &(gflops_register){GFLOPS_RCX}, GFLOPS_RECORD_WORDS);
    exit_if_full(e);

    sampled[-1] = (uint8_t)(e->at - sampled);
    gflops_emit_unspill(e, GFLOPS_RCX);
    gflops_emit_fix(e, 0, GFLOPS_FIX_PROBE);
}

static void probe_block(gflops_emitter *e, const gflops_cache_probe *p)
{
    gflops_emit_spill(e, GFLOPS_RCX);
    gflops_emit_on_task(e, false, LOAD_BYTE, GFLOPS_RCX, IN_JOURNAL(follows_blocks));
    GFLOPS_EMIT(e, 0xe3, 0); /* jrcxz */
    uint8_t *followed = e->at;
    emit_record(e, p->site, NULL, 1);
    exit_if_full(e);
    followed[-1] = (uint8_t)(e->at - followed);
    gflops_emit_unspill(e, GFLOPS_RCX);
}

void gflops_probe_step(gflops_emitter *e, const gflops_step *step)
{
    for (const gflops_cache_probe *p = &gflops_probes[step->probe]; p->step == step; p++) {
        if (p->is_of_block)
            probe_block(e, p);
        else if (p->site && step->repeats)
            probe_string(e, p);
        else if (p->site)
            probe_access(e, p);
    }
}
