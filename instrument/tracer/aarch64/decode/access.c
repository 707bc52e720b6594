/* Where a load or store goes, and how many bytes it moves. */
#include "instrument/tracer/aarch64/decode/row.h"

#define LINE_BYTES 64
/* Such an access often lies in two lines. */
#define WIDE_BYTES 32
#define TAG_GRANULE 16

/* The two bits that choose among the forms with an offset. */
enum {
    POST_INDEXED = 1,
    PRE_INDEXED = 3,
};

static int8_t index_of(uint32_t word)
{
    unsigned number = gflops_a64_field(word, 16, 5);
    return (int8_t)(number == 31 ? GFLOPS_A64_NO_REGISTER : (int)number);
}

static void set_offset(gflops_a64_access *access, int32_t offset, unsigned indexing)
{
    access->address.displacement = indexing == POST_INDEXED ? 0 : offset;
    access->writes_back = indexing == POST_INDEXED || indexing == PRE_INDEXED;
    access->increment = (int16_t)(access->writes_back ? offset : 0);
}

static void set_index(gflops_a64_access *access, uint32_t word, unsigned shift)
{
    access->address.index = index_of(word);
    access->address.scale = (uint8_t)(1U << shift);
}

static void extend_index(gflops_a64_access *access, uint32_t word, unsigned size)
{
    set_index(access, word, gflops_a64_field(word, 12, 1) ? size : 0);
    access->address.index_width = gflops_a64_field(word, 13, 1)   ? GFLOPS_INDEX_64
                                  : gflops_a64_field(word, 15, 1) ? GFLOPS_INDEX_SIGNED_32
                                                                  : GFLOPS_INDEX_UNSIGNED_32;
}

/* The first register of a list is known, and the others follow it. */
static void extend_list(gflops_a64_instruction *in, const gflops_a64_row *row, unsigned count)
{
    uint32_t list = gflops_a64_list(gflops_a64_field(in->encoding.word, 0, 5), count);
    char letter = gflops_a64_letter(row, 0);
    in->vectors.reads |= letter == 'v' || letter == 'U' ? list : 0;
    in->vectors.writes |= letter == 'V' || letter == 'U' ? list : 0;
}

/* casp and the accesses of 64 bytes also name only the first of their registers. */
static void extend_general_list(gflops_encoding *encoding, const gflops_a64_row *row, unsigned low)
{
    unsigned first = gflops_a64_field(encoding->word, low, 5);
    uint32_t list = gflops_a64_list(first, 1U + row->memory.more) & ~(1U << GFLOPS_SP);
    char letter = gflops_a64_letter(row, low + 1);
    encoding->reads |= letter == 'x' || letter == 'Y' ? list : 0;
    /* The status of st64bv, at bit 16, is one register. */
    encoding->writes |= (letter == 'X' && low == 0) || letter == 'Y' ? list : 0;
}

/* These return the bytes that are accessed, or 0 for an unallocated encoding. */

static unsigned neon_structures(gflops_a64_instruction *in, const gflops_a64_row *row)
{
    /* ld4, ld1 of 4 registers, ld3, ld1 of 3 and of 1, ld2, ld1 of 2. */
    static const uint8_t registers[16] = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
    uint32_t word = in->encoding.word;
    unsigned opcode = gflops_a64_field(word, 12, 4), bytes = 8U << gflops_a64_field(word, 30, 1);
    bool interleaves = opcode % 4 == 0;
    extend_list(in, row, registers[opcode]);
    return interleaves && bytes == 8 && gflops_a64_field(word, 10, 2) == 3
               ? 0
               : registers[opcode] * bytes;
}

static unsigned neon_structure(gflops_a64_instruction *in, const gflops_a64_row *row)
{
    /* An element's bytes, by bits 15 and 14 and by bits 12 to 10. The last row is ld1r's. */
    static const uint8_t bytes[4][8] = {
        {1, 1, 1, 1, 1, 1, 1, 1}, {2, 0, 2, 0, 2, 0, 2, 0}, {4, 8, 0, 0, 4}, {1, 2, 4, 8}};
    uint32_t word = in->encoding.word;
    unsigned count = 1 + 2 * gflops_a64_field(word, 13, 1) + gflops_a64_field(word, 21, 1);
    extend_list(in, row, count);
    return count * bytes[gflops_a64_field(word, 14, 2)][gflops_a64_field(word, 10, 3)];
}

static unsigned neon_access(gflops_a64_instruction *in, const gflops_a64_row *row)
{
    unsigned bytes = row->memory.mode == GFLOPS_A64_AT_STRUCTURES ? neon_structures(in, row)
                                                                  : neon_structure(in, row);
    if (gflops_a64_field(in->encoding.word, 23, 1)) {
        in->access.increment_register = index_of(in->encoding.word);
        set_offset(&in->access, in->access.increment_register < 0 ? (int32_t)bytes : 0,
                   POST_INDEXED);
    }
    return bytes;
}

/* Where the upper half of SVE's type exceeds the lower, both are inverted: it extends a sign. */
static void sve_sizes(const gflops_a64_row *row, uint32_t word, unsigned *size, unsigned *element)
{
    unsigned type = (unsigned)gflops_a64_lettered(row, word, 't');
    unsigned inverted = type >> 2 > (type & 3) ? 3 : 0;
    *size += type >> 2 ^ inverted;
    *element = row->memory.element + ((type & 3) ^ inverted) +
               (unsigned)gflops_a64_lettered(row, word, 'e');
}

static unsigned sve_access(gflops_a64_instruction *in, const gflops_a64_row *row, unsigned size,
                           unsigned vector_bytes)
{
    gflops_a64_access *access = &in->access;
    uint32_t word = in->encoding.word;
    unsigned element, bytes, count = 1 + (unsigned)gflops_a64_lettered(row, word, 'n');
    sve_sizes(row, word, &size, &element);
    if (gflops_a64_letter(row, 21) == 'n')
        element = size;

    if (row->memory.mode == GFLOPS_A64_AT_SCALED) {
        access->address.displacement = gflops_a64_lettered(row, word, 'u') << size;
        return 1U << size;
    } else if (row->memory.mode == GFLOPS_A64_AT_REPLICATED) {
        bytes = 16U << gflops_a64_field(word, 21, 1);
    } else if (row->memory.mode == GFLOPS_A64_AT_SPILL) {
        bytes = gflops_a64_field(word, 14, 1) ? vector_bytes : vector_bytes / 8;
    } else {
        access->element_bytes = (uint16_t)(count << size);
        in->encoding.predicate = (uint8_t)gflops_a64_field(word, 10, 3);
        in->encoding.element_size = (uint8_t)element;
        bytes = size > element ? 0 : access->element_bytes * (vector_bytes >> element);
        extend_list(in, row, count);
    }

    if (row->memory.mode == GFLOPS_A64_AT_GATHER)
        access->pattern = GFLOPS_A64_GATHER;
    else if (gflops_a64_letter(row, 16) == 'i')
        access->address.displacement = gflops_a64_lettered(row, word, 'i') * (int32_t)bytes;
    else
        set_index(access, word, size);
    return bytes;
}

static unsigned scalar_access(gflops_a64_instruction *in, const gflops_a64_row *row, unsigned size)
{
    gflops_a64_access *access = &in->access;
    uint32_t word = in->encoding.word;
    switch (row->memory.mode) {
    case GFLOPS_A64_AT_BASE:
        if (row->memory.more && gflops_a64_letter(row, 0) == '0') {
            extend_general_list(&in->encoding, row, 0);
            extend_general_list(&in->encoding, row, 16);
        }
        break;
    case GFLOPS_A64_AT_SCALED:
        access->address.displacement = (int32_t)gflops_a64_field(word, 10, 12) << size;
        break;
    case GFLOPS_A64_AT_UNSCALED:
    case GFLOPS_A64_AT_GRANULE:
        set_offset(access,
                   gflops_a64_signed_field(word, 12, 9) *
                       (row->memory.mode == GFLOPS_A64_AT_GRANULE ? TAG_GRANULE : 1),
                   gflops_a64_field(word, 10, 2));
        break;
    case GFLOPS_A64_AT_PAIR:
        /* stgp stores two words, at a granule's address. */
        set_offset(access,
                   gflops_a64_signed_field(word, 15, 7) * (1 << (size + row->memory.element)),
                   gflops_a64_field(word, 23, 2));
        break;
    case GFLOPS_A64_AT_AUTHENTICATED:
        set_offset(access, gflops_a64_lettered(row, word, 'i') * 8,
                   gflops_a64_field(word, 11, 1) ? PRE_INDEXED : 0);
        break;
    case GFLOPS_A64_AT_REGISTER:
        extend_index(access, word, size);
        break;
    default:
        access->pattern =
            row->memory.mode == GFLOPS_A64_AT_LITERAL ? GFLOPS_A64_LITERAL : GFLOPS_A64_UNKNOWN;
        break;
    }
    return (1U + row->memory.more) << size;
}

bool gflops_a64_decode_access(gflops_a64_instruction *in, const gflops_a64_row *row,
                              unsigned vector_bytes)
{
    gflops_a64_access *access = &in->access;
    uint32_t word = in->encoding.word;
    unsigned mode = row->memory.mode;
    unsigned size = row->memory.size + (unsigned)gflops_a64_lettered(row, word, 'z');
    access->pattern = GFLOPS_A64_CONTIGUOUS;
    access->address.scale = 1;
    if (gflops_a64_letter(row, 5) == 's')
        access->address.base = (int8_t)gflops_a64_field(word, 5, 5);
    else if (mode == GFLOPS_A64_AT_BASE) /* dc zva */
        access->address.base = index_of(word << 16);

    unsigned bytes = in->is_sve ? sve_access(in, row, size, vector_bytes)
                     : mode == GFLOPS_A64_AT_STRUCTURES || mode == GFLOPS_A64_AT_STRUCTURE
                         ? neon_access(in, row)
                         : scalar_access(in, row, size);
    access->moved.read = row->memory.loads ? bytes : 0;
    access->moved.written = row->memory.stores ? bytes : 0;
    access->address.bytes = (uint16_t)bytes;
    access->address.stores = row->memory.stores;
    if (!row->memory.loads && !row->memory.stores)
        access->pattern = GFLOPS_A64_NO_ACCESS;
    if (access->writes_back)
        in->encoding.writes |= 1U << gflops_a64_field(word, 5, 5);
    return bytes > 0;
}

/* Non-temporal stores are only hints here, and go through the caches of the model. */
gflops_reach gflops_a64_reach(const gflops_a64_instruction *instruction)
{
    const gflops_a64_access *access = &instruction->access;
    const gflops_address *address = &access->address;
    unsigned role = instruction->encoding.role;
    bool in_frame = (address->base == GFLOPS_SP || address->base == GFLOPS_FRAME_POINTER) &&
                    address->index == GFLOPS_A64_NO_REGISTER;
    if (access->pattern == GFLOPS_A64_GATHER || access->pattern == GFLOPS_A64_UNKNOWN)
        return GFLOPS_REACH_UNSEEN;
    if (access->pattern != GFLOPS_A64_CONTIGUOUS || in_frame)
        return GFLOPS_REACH_NEAR;
    if (role == GFLOPS_ROLE_LOAD_EXCLUSIVE || role == GFLOPS_ROLE_STORE_EXCLUSIVE ||
        address->bytes - 1 > (GFLOPS_ARCH_STEP_ADDRESSES - 1) * LINE_BYTES)
        return GFLOPS_REACH_UNSEEN;
    return GFLOPS_REACH_PROBED;
}

size_t gflops_a64_addresses(const gflops_a64_instruction *instruction,
                            gflops_address addresses[GFLOPS_ARCH_STEP_ADDRESSES])
{
    if (gflops_a64_reach(instruction) != GFLOPS_REACH_PROBED)
        return 0;
    const gflops_address *first = &instruction->access.address;
    int32_t last = first->bytes >= WIDE_BYTES ? first->bytes - 1 : 0;
    size_t count = 0;
    for (int32_t offset = 0; offset < last + LINE_BYTES; offset += LINE_BYTES) {
        addresses[count] = *first;
        addresses[count++].displacement += offset < last ? offset : last;
    }
    return count;
}
