#include "instrument/tracer/x86_64/decode/memo.h"

#define BEGINNING_BITS 12
#define BEGINNING_BYTES 4
/* Instructions that are kept by their address are at least about this far apart. */
#define LEAST_LENGTH 4
#define ADDRESSES 16384

/* What comes before this in a step depends on where its instruction is. */
#define KEPT_FROM offsetof(gflops_step, length)

typedef struct kept_step {
    char bytes[sizeof(gflops_step) - KEPT_FROM];
} kept_step;

/* The host's code runs between translations, and leaves little of these in the cache. So the keys
 * lie together, and have the length, which is all that the next instruction must wait for. */
static struct beginning {
    uint32_t bytes;
    uint8_t form; /* see form_of; 0 where there is none */
    uint8_t length;
} beginnings[1 << BEGINNING_BITS];
static _Alignas(64) kept_step by_beginning[1 << BEGINNING_BITS];

static struct placed_entry {
    uint8_t bytes[16];
    uint8_t form;
    kept_step step;
} by_address[ADDRESSES];

/* By the first two bytes, the length of the last beginning that had them. */
static uint8_t key_lengths[1 << 16];

static uint8_t form_of(unsigned key_length, bool counts_bytes)
{
    return (uint8_t)(2 * key_length + counts_bytes);
}

static uint32_t first_bytes(const uint8_t *bytes, unsigned length)
{
    uint32_t first;
    __builtin_memcpy(&first, bytes, sizeof first);
    return first & UINT32_MAX >> 8 * (BEGINNING_BYTES - length);
}

static size_t place_of(uint32_t bytes)
{
    return bytes * 0x9e3779b97f4a7c15 >> (64 - BEGINNING_BITS);
}

static struct placed_entry *entry_at(uintptr_t pc)
{
    return &by_address[pc / LEAST_LENGTH % ADDRESSES];
}

static uint8_t *key_length_for(const uint8_t *bytes)
{
    return &key_lengths[bytes[0] << 8 | bytes[1]];
}

bool gflops_memo_recall(gflops_step *step, bool counts_bytes)
{
    unsigned likeliest = *key_length_for(step->bytes);
    for (unsigned i = 0; likeliest && i < BEGINNING_BYTES; i++) {
        unsigned length = (likeliest - 1 + i) % BEGINNING_BYTES + 1;
        uint32_t bytes = first_bytes(step->bytes, length);
        const struct beginning *known = &beginnings[place_of(bytes)];
        if (known->bytes == bytes && known->form == form_of(length, counts_bytes)) {
            __builtin_memcpy((char *)step + KEPT_FROM, &by_beginning[place_of(bytes)],
                             sizeof(kept_step));
            step->length = known->length;
            return true;
        }
    }
    const struct placed_entry *placed = entry_at(step->pc);
    if (placed->form != form_of(1, counts_bytes) ||
        !gflops_arch_same_bytes(placed->bytes, step->bytes))
        return false;
    __builtin_memcpy((char *)step + KEPT_FROM, &placed->step, sizeof(kept_step));
    return true;
}

/* What some instructions compute depends on their immediate, and 3DNow! has its opcode there. */
void gflops_memo_keep(const gflops_step *step, const ZydisDecodedInstruction *in, bool counts_bytes)
{
    unsigned length = in->raw.disp.size     ? in->raw.disp.offset
                      : in->raw.imm[0].size ? in->raw.imm[0].offset
                                            : in->length;
    bool is_common = length <= BEGINNING_BYTES && in->opcode_map <= ZYDIS_OPCODE_MAP_0F &&
                     in->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    struct placed_entry *placed = entry_at(step->pc);
    kept_step *to = &placed->step;
    if (is_common) {
        uint32_t bytes = first_bytes(step->bytes, length);
        *key_length_for(step->bytes) = (uint8_t)length;
        beginnings[place_of(bytes)] =
            (struct beginning){bytes, form_of(length, counts_bytes), step->length};
        to = &by_beginning[place_of(bytes)];
    } else {
        __builtin_memcpy(placed->bytes, step->bytes, sizeof placed->bytes);
        placed->form = form_of(1, counts_bytes);
    }
    __builtin_memcpy(to, (const char *)step + KEPT_FROM, sizeof *to);
}
