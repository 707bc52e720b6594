/* libdw finds the rule for an address, which is slow and so is cached; its expressions are worked
 * out here. Where code has no unwind entry the walk ends, unless a link register tells the caller:
 * to guess from the frame pointer would invent callers. Files are read and not mapped, since they
 * may be cut short meanwhile. */
#include "tools/record/sampler/unwind.h"

#include "tools/record/attribute/store.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <unistd.h>

#define RULE_BITS 14
#define MAX_OPERANDS 8
/* The length of SVE's vectors, in words. A frame that holds one has its size by that. */
#define DWARF_VECTOR_GRANULE 46

typedef struct gflops_unwind_table {
    bool tried;
    Elf *elf;
    Dwarf_CFI *cfi;
} unwind_table;

typedef struct gflops_unwind_rule {
    gflops_code_address place;
    Dwarf_Frame *frame; /* NULL where there is no entry */
    uint64_t saved;     /* a bit for each register that the caller has elsewhere */
} unwind_rule;

typedef struct stack_walk {
    const gflops_thread_state *thread;
    uint64_t pc, registers[GFLOPS_DWARF_REGISTERS];
    uint64_t cfa;
    bool is_interrupted; /* and not in a call, which has overwritten the link register */
} stack_walk;

void gflops_unwinder_free(gflops_unwinder *unwinder)
{
    for (size_t i = 0; unwinder->rules && i < 1U << RULE_BITS; i++)
        free(unwinder->rules[i].frame);
    for (size_t i = 0; unwinder->tables && i < GFLOPS_ATTRIBUTE_MAX_MODULES; i++) {
        if (unwinder->tables[i].cfi)
            dwarf_cfi_end(unwinder->tables[i].cfi);
        elf_end(unwinder->tables[i].elf);
    }
    free(unwinder->rules);
    free(unwinder->tables);
    *unwinder = (gflops_unwinder){0};
}

static Elf *open_vdso(void)
{
    Elf64_Ehdr *header = (Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    return header ? elf_memory((char *)header,
                               header->e_shoff + (size_t)header->e_shnum * header->e_shentsize)
                  : NULL;
}

static void open_table(unwind_table *table, const gflops_code_module *module)
{
    table->tried = true;
    elf_version(EV_CURRENT);
    int fd = module->kind == GFLOPS_MODULE_FILE ? gflops_module_open(module) : -1;
    if (module->kind == GFLOPS_MODULE_VDSO)
        table->elf = open_vdso();
    else if (fd >= 0)
        table->elf = elf_begin(fd, ELF_C_READ, NULL);
    GElf_Phdr first;
    /* Both read all that will be needed. */
    if (table->elf && gelf_getphdr(table->elf, 0, &first))
        table->cfi = dwarf_getcfi_elf(table->elf);
    if (fd >= 0) {
        elf_cntl(table->elf, ELF_C_FDDONE);
        close(fd);
    }
}

static Dwarf_Frame *find_frame(const unwind_table *table, uint64_t offset)
{
    Dwarf_Frame *frame = NULL;
    GElf_Phdr segment;
    for (int i = 0; table->cfi && gelf_getphdr(table->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz &&
            dwarf_cfi_addrframe(table->cfi, segment.p_vaddr + offset - segment.p_offset, &frame) ==
                0)
            return frame;
    return NULL;
}

static const unwind_rule *find_rule(gflops_unwinder *unwinder, gflops_attribution *attribution,
                                    gflops_code_address place)
{
    uint64_t hash = (place.offset + ((uint64_t)place.module << 40)) * 0x9e3779b97f4a7c15;
    unwind_rule *rule = &unwinder->rules[hash >> (64 - RULE_BITS)];
    if (rule->place.module == place.module && rule->place.offset == place.offset)
        return rule;

    unwind_table *table = &unwinder->tables[place.module];
    if (!table->tried)
        open_table(table, &attribution->modules.items[place.module]);
    free(rule->frame);
    *rule = (unwind_rule){place, .frame = find_frame(table, place.offset)};
    for (int number = 0; rule->frame && number < GFLOPS_DWARF_REGISTERS; number++) {
        Dwarf_Op room[3], *operations;
        size_t count;
        if (dwarf_frame_register(rule->frame, number, room, &operations, &count) == 0 && count > 0)
            rule->saved |= UINT64_C(1) << number;
    }
    return rule;
}

static bool read_stack(const gflops_thread_state *thread, uint64_t address, uint64_t *value)
{
    uint64_t offset = address - thread->stack_start;
    if (offset >= thread->stack_length || offset + sizeof *value > thread->stack_length)
        return false;
    memcpy(value, thread->stack + offset, sizeof *value);
    return true;
}

/* A stub in the PLT has its frame by the pc, which x86 numbers after the general registers. */
static uint64_t register_of(const stack_walk *w, uint64_t number)
{
    if (number == DWARF_VECTOR_GRANULE)
        return (prctl(PR_SVE_GET_VL) & PR_SVE_VL_LEN_MASK) / sizeof(uint64_t);
    return number < GFLOPS_DWARF_REGISTERS ? w->registers[number] : w->pc;
}

/* False for an operation that pushes nothing new. */
static bool find_operand(const stack_walk *w, const Dwarf_Op *op, uint64_t *value)
{
    if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
        *value = op->atom - DW_OP_lit0;
    else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
        *value = op->number;
    else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
        *value = register_of(w, op->atom - DW_OP_breg0) + op->number;
    else if (op->atom == DW_OP_bregx || op->atom == DW_OP_regx)
        *value = register_of(w, op->number) + (op->atom == DW_OP_bregx ? op->number2 : 0);
    else if (op->atom == DW_OP_call_frame_cfa)
        *value = w->cfa;
    else
        return false;
    return true;
}

static bool combine(uint8_t atom, uint64_t *left, uint64_t right)
{
    if (atom == DW_OP_plus)
        *left += right;
    else if (atom == DW_OP_mul)
        *left *= right;
    else if (atom == DW_OP_and)
        *left &= right;
    else if (atom == DW_OP_shl)
        *left <<= right % 64;
    else if (atom == DW_OP_ge)
        *left = (int64_t)*left >= (int64_t)right;
    else
        return false;
    return true;
}

/* It knows the operations that compilers and linkers write into unwind tables. */
static bool evaluate(const stack_walk *w, const Dwarf_Op *ops, size_t count, uint64_t *result)
{
    uint64_t operands[MAX_OPERANDS + 1] = {0}, *top = operands;
    for (const Dwarf_Op *op = ops; op < ops + count; op++) {
        bool valid = top > operands;
        if (top < operands + MAX_OPERANDS && find_operand(w, op, top + 1)) {
            top++;
            continue;
        }
        if (op->atom == DW_OP_plus_uconst) {
            *top += op->number;
        } else if (op->atom == DW_OP_deref) {
            valid &= read_stack(w->thread, *top, top);
        } else if (op->atom != DW_OP_stack_value) {
            valid = top > operands + 1 && combine(op->atom, top - 1, *top);
            top--;
        }
        if (!valid)
            return false;
    }
    *result = *top;
    return top > operands;
}

typedef enum step_result {
    STEP_FAILED,
    STEP_DONE,
    STEP_UNDEFINED, /* as the return address is in a thread's first frame */
} step_result;

static step_result recover(const stack_walk *w, Dwarf_Frame *frame, int number, uint64_t *value)
{
    Dwarf_Op room[3], *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
        return STEP_FAILED;
    if (count == 0) {
        *value = register_of(w, (uint64_t)number);
        return ops ? STEP_UNDEFINED : w->is_interrupted ? STEP_DONE : STEP_FAILED;
    }
    bool is_value = ops[count - 1].atom == DW_OP_stack_value || ops[0].atom == DW_OP_regx;
    return evaluate(w, ops, count, value) && (is_value || read_stack(w->thread, *value, value))
               ? STEP_DONE
               : STEP_FAILED;
}

/* Leaves the pc at a byte of the call; or at the instruction that a signal interrupted. */
static step_result step(stack_walk *w, const unwind_rule *rule)
{
    Dwarf_Op *ops;
    size_t count;
    if (!rule->frame || dwarf_frame_cfa(rule->frame, &ops, &count) != 0 ||
        !evaluate(w, ops, count, &w->cfa))
        return STEP_FAILED;

    stack_walk caller = *w;
    bool is_signal;
    int return_register = dwarf_frame_info(rule->frame, NULL, NULL, &is_signal);
    step_result result = recover(w, rule->frame, return_register, &caller.pc);
    caller.registers[GFLOPS_DWARF_SP] = w->cfa;
    for (uint64_t left = rule->saved; left; left &= left - 1) {
        int number = __builtin_ctzll(left);
        /* One that is lost was popped already, or matters only if a later rule needs it. */
        if (recover(w, rule->frame, number, &caller.registers[number]) == STEP_FAILED)
            caller.registers[number] = w->registers[number];
    }
    if (result == STEP_DONE && caller.pc == 0)
        return STEP_UNDEFINED;
    caller.pc = (caller.pc & GFLOPS_RETURN_ADDRESS_MASK) - !is_signal;
    caller.is_interrupted = is_signal;
    *w = caller;
    return result;
}

/* On aarch64 the vDSO has no unwind entries, and is a caller only of signal handlers. */
static step_result step_over_signal(stack_walk *w)
{
    uint64_t at = w->registers[GFLOPS_DWARF_SP] + GFLOPS_SIGNAL_FRAME_REGISTERS;
    for (size_t i = 0; i < GFLOPS_DWARF_REGISTERS; i++, at += sizeof at)
        read_stack(w->thread, at, &w->registers[i]);
    w->is_interrupted = true;
    return read_stack(w->thread, at, &w->pc) ? STEP_DONE : STEP_FAILED;
}

/* Whether the stack pointer is still that of the call: if so, the caller's unwind entry and its
 * frame record agree. A record with the pc itself is the callee's. */
static bool is_frame_of_caller(const stack_walk *w, const unwind_rule *rule)
{
    stack_walk outer = *w;
    uint64_t record = w->registers[GFLOPS_DWARF_FP], fp, link;
    return step(&outer, rule) == STEP_DONE && outer.pc != w->pc &&
           read_stack(w->thread, record, &fp) && fp == outer.registers[GFLOPS_DWARF_FP] &&
           read_stack(w->thread, record + sizeof fp, &link) &&
           link == outer.registers[GFLOPS_DWARF_LINK];
}

/* For code without an unwind entry, as aarch64's PLT and vDSO are. Had it made a call, the link
 * register would point into that code itself. Returns whether the walk can go on. */
static bool follow_link(gflops_unwinder *unwinder, gflops_attribution *attribution, stack_walk *w,
                        gflops_frames *frames)
{
    w->pc = (w->registers[GFLOPS_DWARF_LINK] & GFLOPS_RETURN_ADDRESS_MASK) - 1;
    w->is_interrupted = false;
    gflops_code_address place = gflops_address_space_place(w->thread->space, w->pc, attribution);
    const unwind_rule *rule = find_rule(unwinder, attribution, place);
    if (rule->frame)
        frames->places[frames->depth++] = place;
    return is_frame_of_caller(w, rule);
}

void gflops_unwinder_walk(gflops_unwinder *unwinder, gflops_attribution *attribution,
                          const gflops_thread_state *thread, gflops_frames *frames)
{
    if (!unwinder->tables)
        unwinder->tables = calloc(GFLOPS_ATTRIBUTE_MAX_MODULES, sizeof *unwinder->tables);
    if (!unwinder->rules)
        unwinder->rules = calloc(1U << RULE_BITS, sizeof *unwinder->rules);
    stack_walk w = {thread, .pc = thread->pc, .is_interrupted = true};
    memcpy(w.registers, thread->registers, sizeof w.registers);
    while (unwinder->tables && unwinder->rules && frames->depth < GFLOPS_ATTRIBUTE_MAX_DEPTH) {
        gflops_code_address place = frames->places[frames->depth - 1];
        const unwind_rule *rule = find_rule(unwinder, attribution, place);
        if (GFLOPS_DWARF_LINK && !rule->frame && w.is_interrupted) {
            if (!follow_link(unwinder, attribution, &w, frames))
                return;
            continue;
        }
        bool is_signal = GFLOPS_SIGNAL_FRAME_REGISTERS && !rule->frame &&
                         attribution->modules.items[place.module].kind == GFLOPS_MODULE_VDSO;
        step_result result = is_signal ? step_over_signal(&w) : step(&w, rule);
        if (result != STEP_DONE) {
            frames->cut = result == STEP_FAILED;
            return;
        }
        frames->places[frames->depth++] =
            gflops_address_space_place(thread->space, w.pc, attribution);
    }
}
