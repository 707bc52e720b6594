/* An ELF object from GDB's JIT interface. LLVM's are as its code generator wrote them, except that
 * each section's header has the address where it was loaded: the debug information is not
 * relocated. That is done here, as if each section lay at its offset in the object, so that a loop
 * has the same bounds in every process. Other objects give names alone. */
#include "tools/record/symbols/jit.h"

#include <string.h>

typedef struct object {
    uint8_t *bytes;
    size_t size;
    const Elf64_Ehdr *header;
    Elf64_Shdr *sections;
} object;

/* NULL unless the section and its bytes are in the object. */
static const Elf64_Shdr *section_at(const object *o, size_t index)
{
    const Elf64_Shdr *s = index < o->header->e_shnum ? &o->sections[index] : NULL;
    bool is_inside = s && s->sh_offset <= o->size && s->sh_size <= o->size - s->sh_offset;
    return is_inside && s->sh_type != SHT_NOBITS ? s : NULL;
}

static bool item_at(const object *o, const Elf64_Shdr *table, size_t index, void *item, size_t size)
{
    if (!table || index >= table->sh_size / size)
        return false;
    memcpy(item, o->bytes + table->sh_offset + index * size, size);
    return true;
}

/* The bytes that a relocation fills with an address or an offset; 0 for any other. */
static size_t width_of(unsigned machine, unsigned type)
{
    if (machine == EM_AARCH64)
        return type == R_AARCH64_ABS64 ? 8 : type == R_AARCH64_ABS32 ? 4 : 0;
    return type == R_X86_64_64 ? 8 : type == R_X86_64_32 ? 4 : 0;
}

static void relocate(const object *o, Elf64_Shdr relocations)
{
    const Elf64_Shdr *found = section_at(o, relocations.sh_info);
    if (!found || found->sh_flags & SHF_ALLOC)
        return;
    /* These are copies, since in a damaged object a relocation could write to a header. */
    const Elf64_Shdr target = *found;
    Elf64_Rela entry;
    Elf64_Sym symbol;
    for (size_t i = 0; item_at(o, &relocations, i, &entry, sizeof entry); i++) {
        size_t width = width_of(o->header->e_machine, ELF64_R_TYPE(entry.r_info));
        if (entry.r_offset > target.sh_size || width > target.sh_size - entry.r_offset ||
            !item_at(o, section_at(o, relocations.sh_link), ELF64_R_SYM(entry.r_info), &symbol,
                     sizeof symbol))
            continue;
        const Elf64_Shdr *home = section_at(o, symbol.st_shndx);
        uint64_t value = symbol.st_value + (uint64_t)entry.r_addend +
                         (home && home->sh_flags & SHF_ALLOC ? home->sh_offset : 0);
        /* The count of headers must stay as it was checked. */
        if (target.sh_offset >= sizeof(Elf64_Ehdr))
            memcpy(o->bytes + target.sh_offset + entry.r_offset, &value, width);
    }
}

static void lay_out(const object *o)
{
    for (size_t i = 0; i < o->header->e_shnum; i++) {
        o->sections[i].sh_addr = o->sections[i].sh_flags & SHF_ALLOC ? o->sections[i].sh_offset : 0;
        if (o->sections[i].sh_type == SHT_RELA && section_at(o, i))
            relocate(o, o->sections[i]);
    }
}

static const char *name_at(const object *o, const Elf64_Shdr *names, size_t offset)
{
    if (!names || offset >= names->sh_size)
        return NULL;
    const char *name = (const char *)o->bytes + names->sh_offset + offset;
    return memchr(name, '\0', names->sh_size - offset) ? name : NULL;
}

static bool claim_functions(gflops_jit_claims *claims, const object *o, const Elf64_Shdr *table,
                            bool *any_claimed)
{
    Elf64_Sym symbol;
    for (size_t i = 0; item_at(o, table, i, &symbol, sizeof symbol); i++) {
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
            symbol.st_shndx >= o->header->e_shnum)
            continue;
        bool is_relative = o->header->e_type == ET_REL;
        gflops_generated function = {
            .name = name_at(o, section_at(o, table->sh_link), symbol.st_name),
            .start = symbol.st_value + (is_relative ? o->sections[symbol.st_shndx].sh_addr : 0),
            .size = symbol.st_size,
        };
        if (!function.name)
            return false;
        const Elf64_Shdr *code = is_relative ? section_at(o, symbol.st_shndx) : NULL;
        if (code && symbol.st_value <= code->sh_size &&
            symbol.st_size <= code->sh_size - symbol.st_value) {
            function.binary = (gflops_binary){o->bytes, o->size, -1, .is_flat = true};
            function.offset = code->sh_offset + symbol.st_value;
            function.is_in_object = true;
        }
        *any_claimed |= gflops_jit_claim(claims, &function);
    }
    return table != NULL;
}

bool gflops_jit_object_read(gflops_jit_claims *claims, gflops_jit_object given)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)given.bytes;
    if (given.size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_shentsize != sizeof(Elf64_Shdr) ||
        header->e_shoff < sizeof *header || header->e_shoff > given.size ||
        header->e_shoff % _Alignof(Elf64_Shdr) != 0 ||
        header->e_shnum * sizeof(Elf64_Shdr) > given.size - header->e_shoff)
        return false;

    object o = {given.bytes, given.size, header, (Elf64_Shdr *)(given.bytes + header->e_shoff)};
    bool is_whole = true, any_claimed = false;
    for (size_t i = 0; i < header->e_shnum; i++)
        if (o.sections[i].sh_type == SHT_SYMTAB)
            is_whole &= claim_functions(claims, &o, section_at(&o, i), &any_claimed);
    if (any_claimed)
        lay_out(&o);
    return is_whole;
}
