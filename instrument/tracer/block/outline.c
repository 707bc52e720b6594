#include "instrument/tracer/block/outline.h"

#include "instrument/tracer/block/operands.h"

static void add_step(gflops_block_outline *outline, const gflops_step *step)
{
    outline->length++;
    outline->end = gflops_step_end(step);
    outline->has_arithmetic |= gflops_step_has_arithmetic(step);
    outline->is_closed = step->form != GFLOPS_FORM_PLAIN || step->ends_code;
    outline->ends_in_call =
        step->form == GFLOPS_FORM_CALL || step->form == GFLOPS_FORM_INDIRECT_CALL;
    bool branches = step->form == GFLOPS_FORM_BRANCH || step->form == GFLOPS_FORM_SHORT_BRANCH;
    if (branches || step->form == GFLOPS_FORM_JUMP)
        outline->taken = step->target;
    if (branches)
        outline->fallen = outline->end;
}

void gflops_backend_extend_outline(gflops_block_outline *outline, const gflops_mapping *source)
{
    gflops_step step;
    uint8_t copy[GFLOPS_STEP_COPY_BYTES];
    gflops_backend_decode_step(&step, outline->end, copy, source);
    add_step(outline, &step);
}

size_t gflops_backend_describe_flows(gflops_flow flows[GFLOPS_ARCH_STEP_FLOWS], uintptr_t *pc,
                                     const gflops_mapping *source)
{
    gflops_step step;
    uint8_t copy[GFLOPS_STEP_COPY_BYTES];
    gflops_backend_decode_step(&step, *pc, copy, source);
    *pc = gflops_step_end(&step);
    const gflops_operand_summary *operands = gflops_operands_of(&step);
    for (size_t i = 0; i < operands->flow_count; i++)
        flows[i] = operands->flows[i];
    return operands->flow_count;
}

const gflops_loop_body *gflops_loop_body_of_steps(const gflops_step *steps, size_t count,
                                                  const gflops_mapping *source)
{
    gflops_block_outline outline = {.start = steps->pc};
    for (size_t i = 0; i < count; i++)
        add_step(&outline, &steps[i]);
    return gflops_loop_body_find(&outline, source);
}
