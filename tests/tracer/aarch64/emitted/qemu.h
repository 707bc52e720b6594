/* What the plugins call in qemu-aarch64. Debian has no header for it; this is version 1 of the
 * interface, which qemu 6 to 8 take. The plugins are for programs with one thread. */
#ifndef GFLOPS_TESTS_TRACER_AARCH64_EMITTED_QEMU_H
#define GFLOPS_TESTS_TRACER_AARCH64_EMITTED_QEMU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct qemu_plugin_tb; /* a block that qemu is translating */
struct qemu_plugin_insn;

enum {
    QEMU_NO_REGISTERS = 0,
    QEMU_INLINE_ADD = 0,
    QEMU_LOADS_AND_STORES = 3,
};

/* The guest's numbers of system calls. */
enum {
    GUEST_RT_SIGRETURN = 139,
    GUEST_MUNMAP = 215,
    GUEST_MMAP = 222,
};

/* A plugin defines these. */
extern int qemu_plugin_version;
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

typedef void qemu_on_translation(uint64_t id, struct qemu_plugin_tb *block);
typedef void qemu_on_execution(unsigned cpu, void *data);
typedef void qemu_on_access(unsigned cpu, uint32_t access, uint64_t address, void *data);
typedef void qemu_on_call(uint64_t id, unsigned cpu, int64_t number, uint64_t, uint64_t, uint64_t,
                          uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
typedef void qemu_on_return(uint64_t id, unsigned cpu, int64_t number, int64_t result);
typedef void qemu_on_exit(uint64_t id, void *data);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, qemu_on_translation *callback);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t id, qemu_on_call *callback);
void qemu_plugin_register_vcpu_syscall_ret_cb(uint64_t id, qemu_on_return *callback);
void qemu_plugin_register_atexit_cb(uint64_t id, qemu_on_exit *callback, void *data);
void qemu_plugin_register_vcpu_tb_exec_inline(struct qemu_plugin_tb *block, int operation,
                                              void *counter, uint64_t amount);
/* The first calls before the instruction, and the second after each of its accesses. */
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *instruction,
                                            qemu_on_execution *callback, int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *instruction,
                                      qemu_on_access *callback, int flags, int which, void *data);

size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *block, size_t index);
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *instruction);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *instruction);
void *qemu_plugin_insn_haddr(const struct qemu_plugin_insn *instruction);
unsigned qemu_plugin_mem_size_shift(uint32_t access);
bool qemu_plugin_mem_is_store(uint32_t access);

static inline uint32_t word_of(const struct qemu_plugin_insn *instruction)
{
    return *(const uint32_t *)qemu_plugin_insn_data(instruction);
}

static inline void call_before(struct qemu_plugin_insn *instruction, qemu_on_execution *callback,
                               uintptr_t data)
{
    qemu_plugin_register_vcpu_insn_exec_cb(instruction, callback, QEMU_NO_REGISTERS, (void *)data);
}

#endif
