/* A plugin of qemu that holds the tracer's code cache to the rules of the Arm architecture which
 * qemu itself forgives. It ends the program at the first breach, and else prints how much it has
 * checked.
 *
 * A plugin sees no registers, and so not what DC CVAU and IC IVAU maintain. test_emitted.py
 * therefore turns each of those in the tracer into a load of that address, which qemu does report.
 *
 * Its argument is line=BYTES, the size of the CPU's cache lines. */
#include "zones.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLEANING_LOAD 0x3940001f     /* ldrb wzr, [x0] */
#define INVALIDATING_LOAD 0x39c0001f /* ldrsb wzr, [x0] */
#define BASE_FIELD 0x3e0

int qemu_plugin_version = 1;

typedef enum stage {
    UNWRITTEN,
    WRITTEN,
    CLEANED,
    INVALIDATED,
} stage;

/* Of a word of the cache. */
typedef struct record {
    uint32_t word;
    uint32_t dsbs; /* how many there had been when it came to its stage */
    uint8_t stage;
    bool has_run;
    bool was_reachable;    /* it has been through all stages, so another thread may be running it */
    bool is_badly_patched; /* which does no harm unless it is code */
} record;

static uint32_t dsbs, dsbs_before_isb;
static uint64_t line_bytes;
static uintptr_t guest_base;

static struct {
    bool is_open;
    const char *breach; /* which does no harm unless a store-exclusive follows */
    uint64_t breach_address;
} exclusive;

static struct {
    uint64_t instructions, exclusives, patches, prefixes;
} checked;

static uint32_t word_at(uint64_t address)
{
    return *(const uint32_t *)(guest_base + address);
}

static void fail(const char *what, uint64_t address)
{
    fprintf(stderr, "rules: %s, at %#" PRIx64 ":", what, address);
    for (uint64_t at = address - 16; at <= address + 16; at += 4)
        if (zones_record(at))
            fprintf(stderr, at == address ? " [%08x]" : " %08x", word_at(at));
    fputc('\n', stderr);
    _Exit(EXIT_FAILURE);
}

static bool is(uint32_t word, uint32_t mask, uint32_t bits)
{
    return (word & mask) == bits;
}

static bool is_direct_branch(uint32_t word)
{
    return is(word, 0x7c000000, 0x14000000);
}

static bool is_isb(uint32_t word)
{
    return is(word, 0xfffff0ff, 0xd50330df);
}

static bool is_access(uint32_t word)
{
    return is(word, 0x0a000000, 0x08000000) || is(word, 0x9e000000, 0x84000000);
}

static bool is_exclusive(uint32_t word)
{
    return is(word, 0x3fa00000, 0x08000000) || is(word, 0xbfa00000, 0x88200000);
}

/* What can clear the monitor on every attempt, so that the program never gets on. */
static const char *breach_of_exclusive(uint32_t word)
{
    if (is_access(word))
        return "a memory access inside an exclusive sequence";
    if (is(word, 0xfe000000, 0xd6000000) || is(word, 0xfc000000, 0x94000000))
        return "a call or an indirect branch inside an exclusive sequence";
    bool is_hint = is(word, 0xfffff01f, 0xd503201f);
    if (is(word, 0xff000000, 0xd4000000) || (is(word, 0xffe00000, 0xd5000000) && !is_hint))
        return "a system call or instruction inside an exclusive sequence";
    return NULL;
}

/* The only way out of the cache that is not one of those is a signal. */
static void check_exclusive(uint32_t word, uint64_t address)
{
    if (!is_exclusive(word)) {
        if (exclusive.is_open && !exclusive.breach) {
            exclusive.breach = breach_of_exclusive(word);
            exclusive.breach_address = address;
        }
        return;
    }
    bool loads = word >> 22 & 1;
    if (!loads && exclusive.is_open && exclusive.breach)
        fail(exclusive.breach, exclusive.breach_address);
    checked.exclusives += !loads && exclusive.is_open;
    exclusive.is_open = loads;
    exclusive.breach = NULL;
}

static void check_prefix(uint32_t word, uint64_t address)
{
    if (!is(word, 0xfffffc00, 0x0420bc00) && !is(word, 0xff3ee000, 0x04102000))
        return;
    uint32_t next = word_at(address + 4);
    bool counts_lanes = is(next, 0xff308000, 0x25208000); /* CNTP, INCP and their kin */
    if (!is(next, 0x1e00001f, 0x04000000 | (word & 31)) || is_access(next) || counts_lanes)
        fail("MOVPRFX is parted from its instruction", address);
    checked.prefixes++;
}

static void check_cortex_a53_errata(uint32_t word, uint64_t address)
{
    if (is(word, 0x9f000000, 0x90000000) && address % 4096 >= 0xff8)
        fail("ADRP at the end of a page, as in erratum 843419", address);
    if (is(word, 0xff000000, 0x9b000000) && !is(word, 0x7c00, 0x7c00) &&
        is(word_at(address - 4), 0x0a000000, 0x08000000))
        fail("a multiply-add after an access, as in erratum 835769", address);
}

static bool is_maintained(const record *r)
{
    return r->stage == INVALIDATED && dsbs > r->dsbs;
}

static void on_instruction(unsigned cpu, void *data)
{
    uint64_t address = (uintptr_t)data;
    record *r = zones_record(address);
    uint32_t word = word_at(address);
    if (word != r->word)
        fail("code runs whose writing was not seen", address);
    if (!is_maintained(r))
        fail("code runs without DC CVAU, DSB, IC IVAU and DSB", address);
    if (dsbs_before_isb <= r->dsbs)
        fail("code runs without an ISB", address);
    if (r->is_badly_patched)
        fail("a patch that other threads cannot bear", address);
    r->has_run = true;
    checked.instructions++;
    check_exclusive(word, address);
    check_prefix(word, address);
    check_cortex_a53_errata(word, address);
}

/* B, BL, NOP, BRK, SVC and ISB. */
static bool may_change_while_running(uint32_t word)
{
    return is_direct_branch(word) || word == 0xd503201f || is(word, 0xffe0001f, 0xd4200000) ||
           is(word, 0xffe0001f, 0xd4000001) || is_isb(word);
}

static void check_patch(record *r, uint32_t word, uint64_t address, bool is_whole)
{
    r->is_badly_patched |=
        !is_whole || !may_change_while_running(r->word) || !may_change_while_running(word);
    if (r->is_badly_patched && r->has_run)
        fail("a patch that other threads cannot bear", address);
    if (r->is_badly_patched)
        return;
    const record *target = zones_record(address + ((int32_t)(word << 6) >> 4));
    if (is_direct_branch(word) && target && target != r && !is_maintained(target) &&
        !target->was_reachable)
        fail("a patch leads to code without cache maintenance", address);
    checked.patches++;
}

static void on_access(unsigned cpu, uint32_t access, uint64_t start, void *unused)
{
    if (!qemu_plugin_mem_is_store(access))
        return;
    uint64_t bytes = 1u << qemu_plugin_mem_size_shift(access);
    for (uint64_t address = start - start % 4; address < start + bytes; address += 4) {
        record *r = zones_record(address);
        if (!r || (r->stage != UNWRITTEN && r->word == word_at(address)))
            continue;
        r->was_reachable |= is_maintained(r);
        if (r->was_reachable)
            check_patch(r, word_at(address), address, bytes >= 4 && start % 4 == 0);
        r->word = word_at(address);
        r->stage = WRITTEN;
    }
}

static void on_maintenance(unsigned cpu, uint32_t access, uint64_t address, void *data)
{
    stage next = (uintptr_t)data;
    record *line = zones_record(address - address % line_bytes);
    for (record *r = line; line && r < line + line_bytes / 4; r++) {
        if (r->stage == next - 1 && (next == CLEANED || dsbs > r->dsbs)) {
            r->stage = next;
            r->dsbs = dsbs;
        }
    }
}

static void on_barrier(unsigned cpu, void *is_dsb)
{
    if (is_dsb)
        dsbs++;
    else
        dsbs_before_isb = dsbs;
}

/* The return from a system call is as good as an ISB. After a signal a store-exclusive fails in any
 * case. */
static void on_call(int64_t number)
{
    dsbs_before_isb = dsbs;
    exclusive.is_open &= number != GUEST_RT_SIGRETURN;
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *block)
{
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
        uint64_t address = qemu_plugin_insn_vaddr(instruction);
        uint32_t word = word_of(instruction);
        if (qemu_plugin_insn_haddr(instruction))
            guest_base = (uintptr_t)qemu_plugin_insn_haddr(instruction) - address;
        if (zones_record(address))
            call_before(instruction, on_instruction, address);

        /* DSB ISH and DSB SY: the others do not wait for maintenance on every core. */
        if (is(word, 0xfffffbff, 0xd5033b9f) || is_isb(word))
            call_before(instruction, on_barrier, !is_isb(word));
        uintptr_t next = is(word, ~BASE_FIELD, CLEANING_LOAD)       ? CLEANED
                         : is(word, ~BASE_FIELD, INVALIDATING_LOAD) ? INVALIDATED
                                                                    : UNWRITTEN;
        if (is_access(word))
            qemu_plugin_register_vcpu_mem_cb(instruction, next ? on_maintenance : on_access,
                                             QEMU_NO_REGISTERS, QEMU_LOADS_AND_STORES,
                                             (void *)next);
    }
}

static void on_end(uint64_t id, void *unused)
{
    fprintf(stderr,
            "rules: instructions=%" PRIu64 " exclusives=%" PRIu64 " patches=%" PRIu64
            " prefixes=%" PRIu64 "\n",
            checked.instructions, checked.exclusives, checked.patches, checked.prefixes);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    if (argc != 1 || strncmp(argv[0], "line=", 5) != 0)
        return -1;
    line_bytes = strtoull(argv[0] + 5, NULL, 10);
    zones_watch(id, sizeof(record), on_call);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    qemu_plugin_register_atexit_cb(id, on_end, NULL);
    return 0;
}
