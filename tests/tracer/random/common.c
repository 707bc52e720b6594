#include "tests/tracer/random/common.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

uint8_t *reserve(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(memory, MAP_FAILED);
    return memory;
}

void protect(void *start, size_t bytes, int protection)
{
    assert_int_equal(mprotect(start, bytes, protection), 0);
}

void back_with_a_file(uint8_t *code, size_t bytes)
{
    int file = memfd_create("code", MFD_CLOEXEC);
    assert_int_equal(ftruncate(file, bytes), 0);
    assert_ptr_equal(mmap(code, bytes, PROT_NONE, MAP_PRIVATE | MAP_FIXED, file, 0), code);
    close(file);
}

void fill_with_numbers(uint8_t *bytes, size_t length, uint64_t *seed)
{
    for (size_t i = 0; i < length; i += sizeof(uint32_t)) {
        uint32_t word = 0x3f800000 | (random_next(seed) & 0x807fffff);
        memcpy(bytes + i, &word, sizeof word);
    }
}

bool parts_agree(const char *name, const void *found, const void *expected, size_t bytes)
{
    if (memcmp(found, expected, bytes) == 0)
        return true;
    for (size_t at = 0;; at += sizeof(uint64_t)) {
        uint64_t one, other;
        memcpy(&one, (const uint8_t *)found + at, sizeof one);
        memcpy(&other, (const uint8_t *)expected + at, sizeof other);
        if (one != other) {
            print_error("word %zu of the %s: %#" PRIx64 ", not %#" PRIx64 "\n", at / sizeof one,
                        name, one, other);
            return false;
        }
    }
}
