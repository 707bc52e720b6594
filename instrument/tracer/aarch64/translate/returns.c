#include "instrument/tracer/aarch64/translate/returns.h"

#include "instrument/tracer/aarch64/cpu/switch.h"
#include "instrument/tracer/aarch64/decode/decode.h"
#include "instrument/tracer/aarch64/translate/borrow.h"
#include "instrument/tracer/aarch64/translate/link.h"
#include "instrument/tracer/aarch64/translate/shadow.h"
#include "instrument/tracer/base/program.h"
#include "instrument/tracer/core/backend.h"

#define IN_LOOKUP (GFLOPS_FIX_TARGET | GFLOPS_FIX_X16_X17)
#define ALL_BUT_X16_X17 (~(3U << X16))

/* In br, blr and ret. */
#define AUTHENTICATES (1U << 11)
#define BY_KEY_B (1U << 10)
#define HAS_MODIFIER (1U << 24)

static const gflops_point in_lookup = {.fixes = IN_LOOKUP, .base = GFLOPS_TASK_REGISTER};

static bool is_in_task(unsigned reg)
{
    return reg == X16 || reg == X17 || reg == GFLOPS_TASK_REGISTER;
}

static void load_from_task(gflops_emitter *e, unsigned to, unsigned reg)
{
    gflops_emit_on_task(e, A64_LDR, to,
                        GFLOPS_IN_TASK(cpu.registers.general) + reg * (uint32_t)sizeof(uint64_t),
                        to);
}

/* Into x16. */
static void load_target(gflops_emitter *e, const gflops_step *step)
{
    uint32_t word = step->arch.word;
    bool is_signed_return = step->form == GFLOPS_FORM_RETURN && word & AUTHENTICATES;
    unsigned target = is_signed_return ? GFLOPS_LINK_REGISTER : word >> 5 & 31,
             modifier = word & 31;
    bool were_spilled = e->state.fixes & GFLOPS_FIX_X16_X17;
    gflops_borrow_give_back(e, ALL_BUT_X16_X17);
    gflops_borrow_pair(e, X16);
    if (target == GFLOPS_TASK_REGISTER || (were_spilled && is_in_task(target)))
        load_from_task(e, X16, target);
    else if (target != X16)
        gflops_emit(e, a64_mov(X16, target));
    if (!(word & AUTHENTICATES))
        return;

    bool is_zero = !is_signed_return && !(word & HAS_MODIFIER);
    if (is_zero)
        gflops_emit_constant(e, X17, 0);
    else if (is_in_task(modifier))
        load_from_task(e, X17, modifier);
    gflops_emit(e, a64_authenticate(X16, is_zero || is_in_task(modifier) ? X17 : modifier,
                                    word & BY_KEY_B));
}

void gflops_returns_spare_landing(gflops_emitter *e)
{
    e->state = in_lookup;
    gflops_emit_lookup(e);
}

static void emit_other_target(gflops_emitter *e, const gflops_cold_path *path)
{
    (void)path;
    gflops_emit_lookup(e);
}

static void emit_callee_path(gflops_emitter *e, const gflops_cold_path *path)
{
    uintptr_t return_address = e->origin + e->state.link;
    uint32_t index = return_address / GFLOPS_ARCH_INSTRUCTION_BYTES % GFLOPS_LANDINGS;
    gflops_emit(e, a64_access(A64_STR, GFLOPS_LINK_REGISTER, GFLOPS_TASK_REGISTER,
                              gflops_task_landings_offset(e->probed) +
                                  index * (uint32_t)sizeof(uintptr_t)));
    gflops_emit(e, gflops_emit_literal(e, GFLOPS_LINK_REGISTER, return_address));
    gflops_emit_fix(e, 0, GFLOPS_FIX_LINK);
    if (e->state.fixes & GFLOPS_FIX_TARGET)
        gflops_emit_lookup(e);
    else
        gflops_emit_exit(e, GFLOPS_EXIT_BRANCH, path->argument);
}

static void emit_landing(gflops_emitter *e, uintptr_t return_address)
{
    e->state = in_lookup;
    gflops_emit_fix(e, GFLOPS_FIX_LANDING, 0);
    gflops_emit(e, gflops_emit_literal(e, X17, return_address));
    e->state = in_lookup;
    gflops_emit(e, a64_operate(A64_EOR, X17, X17, X16));
    gflops_emit_cold_path(e, (gflops_cold_path){emit_other_target, .state = in_lookup});
    gflops_emit(e, A64_CBNZ | X17);
    gflops_emit_fix(e, 0, GFLOPS_FIX_TARGET);
    gflops_emit_set_pc(e, return_address);
}

/* No return has the landing itself for its target. */
void gflops_backend_close_landings(const gflops_fragment *fragment)
{
    for (size_t i = 0; i < fragment->point_count; i++) {
        uint8_t *landing = fragment->start + fragment->points[i].code;
        if (!(fragment->points[i].fixes & GFLOPS_FIX_LANDING))
            continue;
        uint32_t *load = (uint32_t *)landing,
                 *literal = load + gflops_a64_signed_field(*load, 5, 19);
        __atomic_store_n((uintptr_t *)literal, (uintptr_t)landing, __ATOMIC_RELEASE);
    }
}

void gflops_returns_call(gflops_emitter *e, const gflops_step *call)
{
    if (gflops_follows_calls())
        gflops_shadow_call(e, call->pc);
    gflops_point called = in_lookup;
    if (call->form == GFLOPS_FORM_INDIRECT_CALL) {
        load_target(e, call);
    } else {
        gflops_borrow_give_back(e, GFLOPS_ALL_REGISTERS);
        called = gflops_emit_taken(e, call->target);
        called.fixes = 0;
    }
    called.fixes |= GFLOPS_FIX_LINK;
    called.link = (uint16_t)(gflops_step_end(call) - e->origin);
    gflops_emit_cold_path(e, (gflops_cold_path){emit_callee_path, call->target, .state = called});
    gflops_emit(e, A64_BL);
    emit_landing(e, gflops_step_end(call));
}

void gflops_returns_return(gflops_emitter *e, const gflops_step *step)
{
    if (gflops_follows_calls())
        gflops_shadow_return(e);
    load_target(e, step);
    e->state = in_lookup;
    gflops_emit(e, a64_ubfx(X17, X16, 2, __builtin_ctz(GFLOPS_LANDINGS)));
    gflops_emit(e, a64_add_extended(X17, GFLOPS_TASK_REGISTER, X17, A64_UXTX, 3));
    gflops_emit(e, a64_access(A64_LDR, X17, X17, gflops_task_landings_offset(e->probed)));
    gflops_emit(e, a64_ret(X17));
}

/* See gflops_work_marks. */
static void test_work_marks(gflops_emitter *e)
{
    if (!gflops_python_module || e->module != gflops_python_module)
        return;
    gflops_borrow_pair(e, X16);
    gflops_emit_on_task(e, A64_LDRH, X16, GFLOPS_IN_TASK(marks), X16);
    gflops_emit_exit_if(e, A64_CBZ | X16, GFLOPS_EXIT_BYTECODE, 0);
}

void gflops_returns_jump(gflops_emitter *e, const gflops_step *jump, bool is_stack_jump)
{
    test_work_marks(e);
    load_target(e, jump);
    e->state = in_lookup;
    if (is_stack_jump) {
        gflops_emit(e, gflops_emit_literal(e, X17, (uintptr_t)gflops_aarch64_stack_jump));
        gflops_emit(e, a64_br(X17));
    } else {
        gflops_emit_lookup(e);
    }
}
