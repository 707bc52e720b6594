/* A plugin of qemu that sends SIGUSR1 for each MARKER_INTERRUPT, after a random number of the code
 * cache's instructions between MARKER_BEGIN and MARKER_END. Some signals wait for more instructions
 * of any kind, and so find the way into and out of the tracer. qemu needs -singlestep, or else it
 * delivers signals only after branches. */
#include "markers.h"
#include "zones.h"

#include <signal.h>
#include <stdlib.h>

int qemu_plugin_version = 1;

static bool is_ordered, is_inside;
/* What is left to wait for: instructions in the cache, and then any. */
static long in_cache, anywhere;

/* Not before the handler that gave the order has returned, since it blocks the signal. */
static void start_counting(void)
{
    if (!is_ordered)
        return;
    is_ordered = false;
    in_cache = 1 + lrand48() % (lrand48() % 4 ? 128 : 2048);
    anywhere = 1 + (lrand48() % 4 ? 0 : lrand48() % (16 << lrand48() % 11));
}

static void on_call(int64_t number)
{
    if (number == GUEST_RT_SIGRETURN)
        start_counting();
}

static void on_marker(unsigned cpu, void *data)
{
    uintptr_t word = (uintptr_t)data;
    if (word == MARKER_BEGIN)
        start_counting();
    if (word == MARKER_BEGIN || word == MARKER_END) {
        is_inside = word == MARKER_BEGIN;
    } else {
        is_ordered = word == MARKER_INTERRUPT;
        in_cache = anywhere = 0;
    }
}

static void on_instruction(unsigned cpu, void *is_in_cache)
{
    if (in_cache > 0)
        in_cache -= is_inside && is_in_cache;
    else if (anywhere > 0 && --anywhere == 0)
        raise(SIGUSR1);
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *block)
{
    for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
        uint32_t word = word_of(instruction);
        if (word == MARKER_BEGIN || word == MARKER_END || word == MARKER_INTERRUPT ||
            word == MARKER_CANCEL)
            call_before(instruction, on_marker, word);
        else
            call_before(instruction, on_instruction,
                        zones_record(qemu_plugin_insn_vaddr(instruction)) != NULL);
    }
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    zones_watch(id, 1, on_call);
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}
