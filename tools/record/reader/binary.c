#include "tools/record/reader/binary.h"

#include "tools/record/reader/reader.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Compilers write every pointer of .eh_frame so: four bytes, signed, from its own address. */
#define RELATIVE_INT32 0x1b

#define DIGIT_BITS 11
#define DIGITS (1U << DIGIT_BITS)

typedef struct eh_frame_header {
    uint8_t version, pointer_encoding, count_encoding, table_encoding;
    int32_t eh_frame;
} eh_frame_header;

typedef struct eh_frame_entry {
    uint32_t length; /* of what follows; 0 ends the section */
    uint32_t common; /* 0 in an entry that only holds what others share */
    int32_t start, size;
} eh_frame_entry;

static uint64_t start_of(const void *items, size_t index, size_t size)
{
    return *(const uint64_t *)((const char *)items + index * size);
}

/* A radix sort, since a large library has a million symbols. */
void gflops_sort_by_start(void *items, size_t count, size_t size)
{
    uint64_t varying = 0;
    for (size_t i = 1; i < count; i++)
        varying |= start_of(items, i, size) ^ start_of(items, 0, size);
    char *spare = gflops_reader_allocate(count, size), *from = items, *to = spare;
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        size_t places[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            places[(start_of(from, i, size) >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < count; i++)
            memcpy(to + places[(start_of(from, i, size) >> shift) % DIGITS]++ * size,
                   from + i * size, size);
        from = to;
        to = from == spare ? items : spare;
    }
    if (count > 0 && from == spare)
        memcpy(items, spare, count * size);
    free(spare);
}

size_t gflops_count_below(const void *items, size_t count, size_t size, uint64_t start)
{
    size_t low = 0;
    for (; count > 0; count /= 2)
        low += start_of(items, low + count / 2, size) < start ? count - count / 2 : 0;
    return low;
}

int gflops_open_regular(const char *path, struct stat *status)
{
    if (stat(path, status) != 0 || !S_ISREG(status->st_mode))
        return -1;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd >= 0 && (fstat(fd, status) != 0 || !S_ISREG(status->st_mode))) {
        close(fd);
        return -1;
    }
    return fd;
}

static const Elf64_Ehdr *header_of(const gflops_binary *binary)
{
    return (const Elf64_Ehdr *)binary->bytes;
}

bool gflops_binary_is_elf(const gflops_binary *binary)
{
    const Elf64_Ehdr *header = header_of(binary);
    return binary->size >= sizeof *header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
           header->e_phentsize == sizeof(Elf64_Phdr) && header->e_phoff <= binary->size &&
           header->e_phnum * sizeof(Elf64_Phdr) <= binary->size - header->e_phoff;
}

/* Cut to what the file has. */
static Elf64_Phdr segment_at(const gflops_binary *binary, size_t index)
{
    Elf64_Phdr segment;
    memcpy(&segment, binary->bytes + header_of(binary)->e_phoff + index * sizeof segment,
           sizeof segment);
    uint64_t left = segment.p_offset < binary->size ? binary->size - segment.p_offset : 0;
    if (segment.p_filesz > left)
        segment.p_filesz = left;
    return segment;
}

bool gflops_binary_address(const gflops_binary *binary, uint64_t offset, uint64_t *address)
{
    for (size_t i = 0; i < header_of(binary)->e_phnum; i++) {
        Elf64_Phdr segment = segment_at(binary, i);
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X &&
            offset - segment.p_offset < segment.p_filesz) {
            *address = segment.p_vaddr + (offset - segment.p_offset);
            return true;
        }
    }
    return false;
}

static Elf64_Phdr segment_with(const gflops_binary *binary, uint64_t address)
{
    if (binary->is_flat)
        return (Elf64_Phdr){.p_filesz = binary->size};
    for (size_t i = 0; i < header_of(binary)->e_phnum; i++) {
        Elf64_Phdr segment = segment_at(binary, i);
        if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
            return segment;
    }
    return (Elf64_Phdr){0};
}

gflops_address_range gflops_binary_segment(const gflops_binary *binary, uint64_t address)
{
    Elf64_Phdr segment = segment_with(binary, address);
    return (gflops_address_range){segment.p_vaddr, segment.p_vaddr + segment.p_filesz};
}

const uint8_t *gflops_binary_bytes(const gflops_binary *binary, gflops_address_range range)
{
    Elf64_Phdr segment = segment_with(binary, range.start);
    if (!segment.p_filesz || range.end < range.start ||
        range.end - segment.p_vaddr > segment.p_filesz)
        return NULL;
    return binary->bytes + segment.p_offset + (range.start - segment.p_vaddr);
}

static gflops_address_range find_eh_frame(const gflops_binary *binary)
{
    for (size_t i = 0; i < header_of(binary)->e_phnum; i++) {
        Elf64_Phdr segment = segment_at(binary, i);
        eh_frame_header header;
        if (segment.p_type != PT_GNU_EH_FRAME || segment.p_filesz < sizeof header)
            continue;
        memcpy(&header, binary->bytes + segment.p_offset, sizeof header);
        uint64_t start = segment.p_vaddr + offsetof(eh_frame_header, eh_frame) + header.eh_frame;
        if (header.version == 1 && header.pointer_encoding == RELATIVE_INT32)
            return (gflops_address_range){start, gflops_binary_segment(binary, start).end};
    }
    return (gflops_address_range){0};
}

gflops_address_range *gflops_binary_unwound(const gflops_binary *binary,
                                            gflops_address_range eh_frame, size_t *count)
{
    if (eh_frame.start == eh_frame.end)
        eh_frame = find_eh_frame(binary);
    const uint8_t *bytes = gflops_binary_bytes(binary, eh_frame);
    uint64_t size = bytes ? eh_frame.end - eh_frame.start : 0;

    gflops_address_range *ranges = NULL;
    *count = 0;
    eh_frame_entry entry;
    for (uint64_t at = 0; at + sizeof entry <= size; at += sizeof entry.length + entry.length) {
        memcpy(&entry, bytes + at, sizeof entry);
        if (entry.length == 0)
            break;
        /* With pointers of eight bytes, what is read as the size is 0 or -1. */
        if (entry.common == 0 || entry.size <= 0)
            continue;
        uint64_t start = eh_frame.start + at + offsetof(eh_frame_entry, start) + entry.start;
        ranges = gflops_reader_grow(ranges, *count, sizeof *ranges);
        ranges[(*count)++] = (gflops_address_range){start, start + entry.size};
    }
    gflops_sort_by_start(ranges, *count, sizeof *ranges);
    return ranges;
}
