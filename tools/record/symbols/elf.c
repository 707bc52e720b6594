#include "tools/record/code/decode.h"
#include "tools/record/reader/reader.h"
#include "tools/record/symbols/debug_file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct stub {
    uint64_t pointer; /* that it jumps through */
    gflops_address_range range;
} stub;

typedef struct stubs {
    stub *items;
    size_t count;
} stubs;

static void add_symbol(gflops_sections *sections, gflops_symbol symbol)
{
    sections->symbols =
        gflops_reader_grow(sections->symbols, sections->symbol_count, sizeof symbol);
    sections->symbols[sections->symbol_count++] = symbol;
}

static bool is_in_code(const gflops_sections *sections, gflops_address_range range)
{
    for (size_t i = 0; i < sections->code_count; i++)
        if (gflops_range_has(sections->code[i], range.start))
            return range.end >= range.start && range.end <= sections->code[i].end;
    return false;
}

static gflops_address_range range_of(const GElf_Shdr *header)
{
    return (gflops_address_range){header->sh_addr, header->sh_addr + header->sh_size};
}

static void read_layout(gflops_sections *sections)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(sections->elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        sections->code =
            gflops_reader_grow(sections->code, sections->code_count, sizeof *sections->code);
        sections->code[sections->code_count++] = range_of(&header);
    }
    if (gelf_getshdr(gflops_debug_section(sections->elf, ".eh_frame"), &header))
        sections->eh_frame = range_of(&header);
}

/* An indirect function's symbol is on the code that picks a variant, not on what the name does. */
static bool may_name_code(const GElf_Sym *symbol)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    return (type == STT_FUNC || type == STT_NOTYPE) && symbol->st_shndx != SHN_UNDEF &&
           symbol->st_shndx != SHN_ABS;
}

static void read_table(gflops_sections *sections, Elf *elf, Elf_Scn *section, size_t names)
{
    Elf_Data *data = elf_getdata(section, NULL);
    sections->is_damaged |= !data;
    uint32_t unit = 1;
    GElf_Sym entry;
    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        unit += GELF_ST_TYPE(entry.st_info) == STT_FILE;
        gflops_address_range range = {entry.st_value, entry.st_value + entry.st_size};
        if (!may_name_code(&entry) || !is_in_code(sections, range))
            continue;
        const char *name = elf_strptr(elf, names, entry.st_name);
        sections->is_damaged |= !name;
        /* Arm marks code and data with $x and $d. */
        if (!name || *name == '\0' || *name == '$')
            continue;
        bool is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL;
        bool is_bare = GELF_ST_TYPE(entry.st_info) == STT_NOTYPE && entry.st_size == 0;
        add_symbol(sections, (gflops_symbol){
                                 .range = range,
                                 .name = name,
                                 .unit = is_local ? unit : 0,
                                 .is_label = is_local && is_bare,
                             });
    }
}

static bool read_tables(gflops_sections *sections, Elf *elf, GElf_Word type)
{
    size_t before = sections->symbol_count;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == type)
            read_table(sections, elf, section, header.sh_link);
    return sections->symbol_count > before;
}

/* A stub lasts from the jump before its own to the next stub. Its size varies with the linker's
 * options, and on aarch64 the section's header does not tell it. */
static void list_stubs(stubs *list, const gflops_binary *binary, Elf_Scn *section)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return;
    size_t count;
    gflops_move *moves = gflops_decode_moves(binary, range_of(&header), &count);
    size_t earlier = list->count;
    uint64_t start = 0;
    for (size_t i = 0; i < count; i++) {
        if (!start && moves[i].control != GFLOPS_CONTROL_PADDING)
            start = moves[i].address;
        if (moves[i].control == GFLOPS_CONTROL_END && moves[i].pointer) {
            if (list->count > earlier)
                list->items[list->count - 1].range.end = start;
            list->items = gflops_reader_grow(list->items, list->count, sizeof *list->items);
            list->items[list->count++] = (stub){moves[i].pointer, {start, range_of(&header).end}};
        }
        if (!gflops_move_goes_on(&moves[i]))
            start = 0;
    }
    free(moves);
}

/* A stub has the name of the symbol whose address the loader writes to its pointer. */
static void name_stubs(gflops_sections *sections, const stubs *list, Elf_Scn *section)
{
    GElf_Shdr header, table_header;
    if (!gelf_getshdr(section, &header))
        return;
    Elf_Scn *table = elf_getscn(sections->elf, header.sh_link);
    Elf_Data *relocations = elf_getdata(section, NULL), *symbols = elf_getdata(table, NULL);
    if (!relocations || !symbols || !gelf_getshdr(table, &table_header))
        return;

    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        int index = (int)GELF_R_SYM(relocation.r_info);
        size_t at =
            index ? gflops_count_below(list->items, list->count, sizeof(stub), relocation.r_offset)
                  : list->count;
        const stub *found = &list->items[at];
        GElf_Sym symbol;
        if (at == list->count || found->pointer != relocation.r_offset ||
            !gelf_getsym(symbols, index, &symbol))
            continue;
        const char *name = elf_strptr(sections->elf, table_header.sh_link, symbol.st_name);
        if (name && *name)
            add_symbol(sections,
                       (gflops_symbol){.range = found->range, .name = name, .is_stub = true});
    }
}

static void read_stubs(gflops_sections *sections, const gflops_binary *binary)
{
    stubs list = {0};
    list_stubs(&list, binary, gflops_debug_section(sections->elf, ".plt"));
    list_stubs(&list, binary, gflops_debug_section(sections->elf, ".plt.sec"));
    list_stubs(&list, binary, gflops_debug_section(sections->elf, ".plt.got"));
    if (!list.items)
        return;
    gflops_sort_by_start(list.items, list.count, sizeof *list.items);
    name_stubs(sections, &list, gflops_debug_section(sections->elf, ".rela.plt"));
    name_stubs(sections, &list, gflops_debug_section(sections->elf, ".rela.dyn"));
    free(list.items);
}

/* Of aliases, the one that a caller would write: malloc before __libc_malloc, sin before sinf64. */
static bool is_better_name(const gflops_symbol *a, const gflops_symbol *b)
{
    size_t left[] = {a->is_label, a->range.end == a->range.start, a->unit != 0,
                     strspn(a->name, "_"), strcspn(a->name, "@")};
    size_t right[] = {b->is_label, b->range.end == b->range.start, b->unit != 0,
                      strspn(b->name, "_"), strcspn(b->name, "@")};
    for (size_t i = 0; i < sizeof left / sizeof *left; i++)
        if (left[i] != right[i])
            return left[i] < right[i];
    return strcmp(a->name, b->name) < 0;
}

static void sort_symbols(gflops_sections *sections)
{
    gflops_symbol *symbols = sections->symbols;
    if (!symbols)
        return;
    gflops_sort_by_start(symbols, sections->symbol_count, sizeof *symbols);

    size_t kept = 0;
    for (size_t i = 0; i < sections->symbol_count; i++) {
        if (kept == 0 || symbols[kept - 1].range.start != symbols[i].range.start)
            symbols[kept++] = symbols[i];
        else if (is_better_name(&symbols[i], &symbols[kept - 1]))
            symbols[kept - 1] = symbols[i];
    }
    sections->symbol_count = kept;

    uint64_t reach = 0;
    for (size_t i = 0; i < kept; i++) {
        if (!symbols[i].is_label && symbols[i].range.end > reach)
            reach = symbols[i].range.end;
        symbols[i].reach = reach;
    }
}

static void hash_symbols(gflops_sections *sections)
{
    for (size_t i = sections->symbol_count; i-- > 0;) {
        gflops_symbol *bucket = gflops_symbol_bucket(sections, sections->symbols[i].name);
        sections->symbols[i].next_in_bucket = bucket->first_in_bucket;
        bucket->first_in_bucket = (uint32_t)i + 1;
    }
}

static void open_elf(gflops_sections *sections, const gflops_binary *binary)
{
    elf_version(EV_CURRENT);
    if (binary->fd >= 0) {
        sections->elf = elf_begin(binary->fd, ELF_C_READ_MMAP, NULL);
        return;
    }
    /* libelf may write to the memory that it is given. */
    sections->elf_memory = gflops_reader_allocate(binary->size, 1);
    memcpy(sections->elf_memory, binary->bytes, binary->size);
    sections->elf = elf_memory(sections->elf_memory, binary->size);
}

void gflops_sections_open(gflops_sections *sections, const gflops_binary *binary,
                          bool with_debug_file)
{
    *sections = (gflops_sections){0};
    open_elf(sections, binary);
    if (sections->elf)
        read_layout(sections);
    if (sections->code_count == 0) {
        sections->is_damaged = ((const Elf64_Ehdr *)binary->bytes)->e_shoff != 0;
        return;
    }

    gflops_debug_identify(sections);
    if (with_debug_file && !gflops_debug_has_dwarf(sections->elf))
        gflops_debug_find(sections, binary->path);
    sections->has_dwarf = gflops_debug_has_dwarf(sections->debug_elf ?: sections->elf);
    sections->has_locals = read_tables(sections, sections->debug_elf, SHT_SYMTAB) ||
                           read_tables(sections, sections->elf, SHT_SYMTAB);
    if (!sections->has_locals)
        read_tables(sections, sections->elf, SHT_DYNSYM);
    read_stubs(sections, binary);
    sort_symbols(sections);
    hash_symbols(sections);
}

void gflops_sections_close(gflops_sections *sections)
{
    if (sections->debug_elf) {
        elf_end(sections->debug_elf);
        close(sections->debug_fd);
    }
    elf_end(sections->elf);
    free(sections->elf_memory);
    free(sections->symbols);
    free(sections->code);
}
