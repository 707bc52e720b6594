/* Under libFuzzer, half of the changes are its own and half are ours. */
#include "tests/fuzz/harness.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    uint64_t state = seed;
    return seed % 2 ? LLVMFuzzerMutate(data, size, capacity)
                    : fuzz_mutate(data, size, capacity, &state);
}
