/* Decodes the words on standard input, the first of which is at address 0, and writes for each the
 * numbers that test_decoder.py names. Usage: decode_words VECTOR_BYTES */
#include "instrument/tracer/aarch64/decode/decode.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    unsigned vector_bytes = (unsigned)strtoul(argv[1], NULL, 10);
    uint32_t word;
    for (uintptr_t pc = 0; fread(&word, sizeof word, 1, stdin) == 1; pc += sizeof word) {
        gflops_a64_instruction in;
        gflops_a64_decode(&in, word, pc, vector_bytes);
        gflops_address probes[GFLOPS_ARCH_STEP_ADDRESSES];
        size_t probe_count = gflops_a64_addresses(&in, probes);
        const gflops_a64_access *access = &in.access;
        gflops_kind kind = in.effect.terms->kind;
        const gflops_counter_row *counter = &gflops_counters[gflops_kind_counter(kind)];
        /* clang-format off */
        const int64_t numbers[] = {
            in.form, in.encoding.role, (int64_t)in.target, in.loads_sp, in.ends_code,
            in.encoding.reads, in.encoding.writes, in.encoding.predicates_written,
            in.encoding.predicate, in.encoding.element_size,
            in.vectors.reads, in.vectors.writes, in.vectors.addend, in.vectors.copied_bytes,
            in.computes, counter->operation, counter->precision, gflops_kind_width(kind),
            in.effect.terms->count, in.effect.lanes, in.effect.scaling,
            access->pattern, access->moved.read, access->moved.written, access->element_bytes,
            access->address.base, access->address.index, access->address.scale,
            access->address.index_width, access->address.displacement,
            access->increment, access->increment_register,
            gflops_a64_reach(&in), (int64_t)probe_count,
            probe_count ? probes[probe_count - 1].displacement : 0,
        };
        /* clang-format on */
        fwrite(numbers, sizeof numbers, 1, stdout);
    }
    return fflush(stdout) != 0;
}
