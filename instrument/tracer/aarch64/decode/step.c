#include "instrument/tracer/block/step.h"

#include "instrument/tracer/aarch64/decode/decode.h"
#include "instrument/tracer/base/program.h"

unsigned gflops_arch_vector_bytes;

/* dc zva and dc gzva clear a block whose size depends on the CPU. The decoder takes it as 64. */
static unsigned bytes_of(const gflops_a64_instruction *in)
{
    const uint32_t dc = 0xd50b7400;
    if ((in->encoding.word & 0xffffff00) != dc)
        return in->access.moved.read + in->access.moved.written;
    uint64_t id;
    __asm__("mrs %0, dczid_el0" : "=r"(id));
    return 4U << (id & 15);
}

/* A copy or fill of memory takes three instructions. The first has its whole size in a register. */
static void describe_range(gflops_step *step)
{
    uint32_t word = step->arch.word;
    bool fills = gflops_a64_field(word, 22, 2) == 3;
    if ((word & 0xfb200c00) != 0x19000400 || gflops_a64_field(word, fills ? 14 : 22, 2) != 0)
        return;
    step->bytes_vary = step->repeats = true;
    step->memory_bytes = fills ? 1 : 2;
    step->reach = GFLOPS_REACH_UNSEEN;
    step->arch.predicate = (uint8_t)gflops_a64_field(word, 5, 5);
}

void gflops_backend_decode_step(gflops_step *step, uintptr_t pc, uint8_t *copy,
                                const gflops_mapping *source)
{
    *step = (gflops_step){.pc = pc, .bytes = copy, .length = GFLOPS_ARCH_INSTRUCTION_BYTES};
    if (pc % GFLOPS_ARCH_INSTRUCTION_BYTES != 0 || pc >= source->end) {
        step->form = GFLOPS_FORM_FOREIGN;
        return;
    }
    /* In one load, since another thread may be replacing it. */
    uint32_t word = __atomic_load_n((const uint32_t *)pc, __ATOMIC_RELAXED);
    __builtin_memcpy(copy, &word, sizeof word);

    gflops_a64_instruction in;
    gflops_a64_decode(&in, word, pc, gflops_arch_vector_bytes);
    step->form = in.form;
    step->target = in.target;
    step->loads_sp = in.loads_sp;
    step->ends_code = in.ends_code;
    step->computes = in.computes;
    step->effect = in.effect;
    step->arch = in.encoding;
    if (in.access.pattern == GFLOPS_A64_NO_ACCESS || !gflops_counts_bytes())
        return;
    if (in.access.pattern == GFLOPS_A64_UNKNOWN) {
        describe_range(step);
        return;
    }
    step->bytes_vary = in.access.element_bytes > 0;
    step->memory_bytes = (uint16_t)(in.access.element_bytes ?: bytes_of(&in));
    step->reach = gflops_a64_reach(&in);
}
