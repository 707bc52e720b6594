/* A plugin of qemu that prints how many instructions ran from each MARKER_BEGIN to its MARKER_END,
 * give or take those of one block. */
#include "markers.h"
#include "qemu.h"

#include <inttypes.h>
#include <stdio.h>

int qemu_plugin_version = 1;

static uint64_t executed;

static void on_marker(unsigned cpu, void *word)
{
    if ((uintptr_t)word == MARKER_END)
        fprintf(stderr, "executed %" PRIu64 "\n", executed);
    executed = 0;
}

static void on_translation(uint64_t id, struct qemu_plugin_tb *block)
{
    size_t count = qemu_plugin_tb_n_insns(block);
    qemu_plugin_register_vcpu_tb_exec_inline(block, QEMU_INLINE_ADD, &executed, count);
    for (size_t i = 0; i < count; i++) {
        struct qemu_plugin_insn *instruction = qemu_plugin_tb_get_insn(block, i);
        if (word_of(instruction) == MARKER_BEGIN || word_of(instruction) == MARKER_END)
            call_before(instruction, on_marker, word_of(instruction));
    }
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
    qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
    return 0;
}
