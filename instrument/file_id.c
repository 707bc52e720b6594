#include "instrument/file_id.h"

#include <elf.h>
#include <string.h>

static const char digits[] = "0123456789abcdef";

static uint64_t round_up(uint64_t size, uint64_t unit)
{
    return (size + unit - 1) & -unit;
}

static void spell_bytes(gflops_file_id *id, const uint8_t *bytes, size_t size)
{
    if (2 * size >= sizeof id->text)
        return;
    for (size_t i = 0; i < size; i++) {
        id->text[2 * i] = digits[bytes[i] >> 4];
        id->text[2 * i + 1] = digits[bytes[i] & 15];
    }
}

static void find_build_id(gflops_file_id *id, const uint8_t *notes, uint64_t size, uint64_t unit)
{
    Elf64_Nhdr note;
    for (uint64_t at = 0; !*id->text && at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        uint64_t name = at + sizeof note, value = round_up(name + note.n_namesz, unit);
        if (value + note.n_descsz > size)
            return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            spell_bytes(id, notes + value, note.n_descsz);
        at = round_up(value + note.n_descsz, unit);
    }
}

gflops_file_head gflops_file_head_read(const void *bytes, size_t size)
{
    const uint8_t *start = bytes;
    gflops_file_head head = {0};
    Elf64_Ehdr header;
    Elf64_Phdr segment;
    if (size < sizeof header)
        return head;
    memcpy(&header, start, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof segment ||
        header.e_phoff > size || header.e_phnum * sizeof segment > size - header.e_phoff)
        return head;

    for (size_t i = 0; i < header.e_phnum; i++) {
        memcpy(&segment, start + header.e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_LOAD && !head.is_elf) {
            head.is_elf = true;
            head.address = segment.p_vaddr - segment.p_offset;
        }
        if (segment.p_type == PT_NOTE && segment.p_offset <= size &&
            segment.p_filesz <= size - segment.p_offset)
            find_build_id(&head.id, start + segment.p_offset, segment.p_filesz,
                          segment.p_align == 8 ? 8 : 4);
    }
    return head;
}

static char *spell_number(char *end, uint64_t number, char after)
{
    for (int shift = (63 - __builtin_clzll(number | 1)) & ~3; shift >= 0; shift -= 4)
        *end++ = digits[number >> shift & 15];
    *end++ = after;
    return end;
}

gflops_file_id gflops_file_id_of_status(const struct stat *status)
{
    gflops_file_id id = {""};
    char *end = spell_number(id.text, (uint64_t)status->st_size, '@');
    end = spell_number(end, (uint64_t)status->st_mtim.tv_sec, '.');
    spell_number(end, (uint64_t)status->st_mtim.tv_nsec, '\0');
    return id;
}
