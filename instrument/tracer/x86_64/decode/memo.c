#include "instrument/tracer/x86_64/decode/memo.h"

#define BEGINNING_BITS 12
#define BEGINNING_BYTES 4
/* Instructions that are kept by their address are at least about this far apart. */
#define LEAST_LENGTH 4
#define ADDRESSES 16384

/* What comes before this in a step depends on where its instruction is. */
#define KEPT_FROM offsetof(gflops_step, length)

typedef struct kept_step {
    uint64_t key;
    char kept[sizeof(gflops_step) - KEPT_FROM];
} kept_step;

static _Alignas(64) kept_step by_beginning[1 << BEGINNING_BITS];

static struct placed_entry {
    uint8_t bytes[16];
    kept_step entry;
} by_address[ADDRESSES];

/* By the first two bytes, the length of the last beginning that had them. */
static uint8_t key_lengths[1 << 16];

/* Never 0. */
static uint64_t key_of(const uint8_t *bytes, unsigned length, bool counts_bytes)
{
    uint32_t first;
    __builtin_memcpy(&first, bytes, sizeof first);
    return (first & ((UINT64_C(1) << 8 * length) - 1)) | (uint64_t)length << 32 |
           (uint64_t)counts_bytes << 40;
}

static kept_step *entry_for(uint64_t key)
{
    return &by_beginning[key * 0x9e3779b97f4a7c15 >> (64 - BEGINNING_BITS)];
}

static struct placed_entry *entry_at(uintptr_t pc)
{
    return &by_address[pc / LEAST_LENGTH % ADDRESSES];
}

static uint8_t *key_length_for(const uint8_t *bytes)
{
    return &key_lengths[bytes[0] << 8 | bytes[1]];
}

static bool take(gflops_step *step, const kept_step *from, uint64_t key)
{
    if (from->key == key)
        __builtin_memcpy((char *)step + KEPT_FROM, from->kept, sizeof from->kept);
    return from->key == key;
}

bool gflops_memo_recall(gflops_step *step, bool counts_bytes)
{
    unsigned likeliest = *key_length_for(step->bytes);
    for (unsigned i = 0; likeliest && i < BEGINNING_BYTES; i++) {
        uint64_t key = key_of(step->bytes, (likeliest - 1 + i) % BEGINNING_BYTES + 1, counts_bytes);
        if (take(step, entry_for(key), key))
            return true;
    }
    const struct placed_entry *placed = entry_at(step->pc);
    return gflops_arch_same_bytes(placed->bytes, step->bytes) &&
           take(step, &placed->entry, key_of(step->bytes, 1, counts_bytes));
}

/* What some instructions compute depends on their immediate, and 3DNow! has its opcode there. */
void gflops_memo_keep(const gflops_step *step, const ZydisDecodedInstruction *in, bool counts_bytes)
{
    unsigned length = in->raw.disp.size     ? in->raw.disp.offset
                      : in->raw.imm[0].size ? in->raw.imm[0].offset
                                            : in->length;
    bool is_common = length <= BEGINNING_BYTES && in->opcode_map <= ZYDIS_OPCODE_MAP_0F &&
                     in->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    uint64_t key = key_of(step->bytes, is_common ? length : 1, counts_bytes);
    kept_step *to = is_common ? entry_for(key) : &entry_at(step->pc)->entry;
    if (is_common)
        *key_length_for(step->bytes) = (uint8_t)length;
    else
        __builtin_memcpy(entry_at(step->pc)->bytes, step->bytes, sizeof by_address->bytes);
    to->key = key;
    __builtin_memcpy(to->kept, (const char *)step + KEPT_FROM, sizeof to->kept);
}
