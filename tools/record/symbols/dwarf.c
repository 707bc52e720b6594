/* Walks each unit that covers some of the addresses, once. That needs no .debug_aranges, which
 * clang does not write. */
#include "lib/model/format/producer.h"
#include "tools/record/reader/reader.h"
#include "tools/record/symbols/debug_file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fnmatch.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define MAX_NESTING 512

typedef struct gflops_dwarf {
    Dwarf *handle;
    void *paths; /* a tree of known_path */
    char **compilers;
    size_t compiler_count;
} gflops_dwarf;

typedef struct known_path {
    const char *given, *folder; /* compared by address */
    char *path;
} known_path;

typedef struct unit_walk {
    gflops_source_map *map;
    uint64_t lowest_code;
    const char *folder; /* that the unit was compiled in */
    const char *compiler;
    bool is_fortran, is_julia;
} unit_walk;

/* Goes through the positions that an entry covers. */
typedef struct cover {
    Dwarf_Die *die;
    ptrdiff_t offset;
    Dwarf_Addr base, end;
    size_t next;
} cover;

static gflops_position *next_covered(const unit_walk *w, cover *c)
{
    gflops_position *positions = w->map->positions;
    size_t count = w->map->position_count;
    while (c->next == count || positions[c->next].address >= c->end) {
        Dwarf_Addr start;
        c->offset = dwarf_ranges(c->die, c->offset, &c->base, &start, &c->end);
        if (c->offset <= 0)
            return NULL;
        /* Code that the linker dropped keeps its entries, at about address 0. */
        c->next = start < w->lowest_code
                      ? count
                      : gflops_count_below(positions, count, sizeof *positions, start);
    }
    return &positions[c->next++];
}

static int compare_paths(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(known_path, path));
}

static void free_path(void *known)
{
    free(((known_path *)known)->path);
    free(known);
}

/* Builds that map their folder to "." have it in the file's name already. */
static char *join_path(const char *folder, const char *given)
{
    bool is_whole =
        *given == '/' || !folder || (*folder != '/' && strncmp(given, folder, strlen(folder)) == 0);
    char *path =
        is_whole ? gflops_reader_format("%s", given) : gflops_reader_format("%s/%s", folder, given);
    char *real = *path == '/' && strstr(path, "./") ? realpath(path, NULL) : NULL;
    if (real)
        free(path);
    return real ?: path;
}

static const char *full_path(const unit_walk *w, const char *given)
{
    if (!given)
        return NULL;
    known_path key = {given, w->folder, NULL};
    known_path **found = tfind(&key, &w->map->dwarf->paths, compare_paths);
    if (found)
        return (*found)->path;

    known_path *known = gflops_reader_allocate(1, sizeof *known);
    *known = (known_path){given, w->folder, join_path(w->folder, given)};
    tsearch(known, &w->map->dwarf->paths, compare_paths);
    return known->path;
}

static const char *text_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static unsigned number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0 ? number : 0;
}

/* dwarf_decl_file takes number 0 for no file, but from DWARF 5 on it is the unit's own. */
static const char *file_of(const unit_walk *w, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (number == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return full_path(w, dwarf_filesrc(files, number, NULL, NULL));
}

static uint64_t origin_of(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (!dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin))
        origin = *die;
    return (uintptr_t)origin.addr;
}

static uint64_t start_of(Dwarf_Die *die)
{
    Dwarf_Addr base, start = 0, end;
    dwarf_ranges(die, 0, &base, &start, &end);
    return start;
}

/* Julia does not say where an inlined function is from. That is where it makes its calls, or else
 * where its first instruction is. */
static const char *home_of(const unit_walk *w, Dwarf_Die *die)
{
    const char *file = file_of(w, die, DW_AT_decl_file);
    Dwarf_Die other;
    if (file || !w->is_julia)
        return file;
    if (dwarf_child(die, &other) == 0)
        return file_of(w, &other, DW_AT_call_file);
    Dwarf_Line *line =
        dwarf_diecu(die, &other, NULL, NULL) ? dwarf_getsrc_die(&other, start_of(die)) : NULL;
    return line ? full_path(w, dwarf_linesrc(line, NULL, NULL)) : NULL;
}

static uint32_t add_scope(const unit_walk *w, Dwarf_Die *die, uint32_t outer)
{
    gflops_source_map *map = w->map;
    map->scopes = gflops_reader_grow(map->scopes, ++map->scope_count, sizeof *map->scopes);
    map->scopes[map->scope_count] = (gflops_scope){
        .outer = outer,
        .origin = origin_of(die),
        .start = start_of(die),
        .name = text_of(die, DW_AT_name),
        .linkage_name = text_of(die, DW_AT_linkage_name) ?: text_of(die, DW_AT_MIPS_linkage_name),
        .file = home_of(w, die),
        .line = number_of(die, DW_AT_decl_line),
        .call_file = file_of(w, die, DW_AT_call_file),
        .call_line = number_of(die, DW_AT_call_line),
        .compiler = w->compiler,
        .is_fortran = w->is_fortran,
    };
    /* Julia ends the name of an inlined function with a semicolon. */
    if (w->is_julia && outer)
        map->scopes[map->scope_count].name = map->scopes[map->scope_count].linkage_name;
    return map->scope_count;
}

/* DW_AT_artificial would not do: gcc gives it to lambdas too, and with -flto to no intrinsic. */
static bool is_intrinsic(const unit_walk *w, Dwarf_Die *die)
{
    const char *file = file_of(w, die, DW_AT_decl_file);
    return file && (fnmatch("*/include/*intrin.h", file, 0) == 0 ||
                    fnmatch("*/include/arm_neon.h", file, 0) == 0);
}

/* The files of Julia's Base, which has even + and the loops, are named without a folder. */
static bool is_julia_base(const char *file)
{
    return file && fnmatch("[!/]*.jl", file, 0) == 0;
}

/* A macro's code is part of the function that uses it, and may have the user's own inside. */
static bool is_julia_builtin(const unit_walk *w, Dwarf_Die *die)
{
    return w->is_julia && (is_julia_base(home_of(w, die)) ||
                           strcmp(text_of(die, DW_AT_name) ?: "", "macro expansion;") == 0);
}

/* The work of _mm256_fmadd_pd belongs to the line that calls it, as does that of Julia's Base. */
static void give_to_caller(const unit_walk *w, Dwarf_Die *die)
{
    cover c = {.die = die};
    for (gflops_position *position; (position = next_covered(w, &c));) {
        if (w->is_julia && position->file && !is_julia_base(position->file))
            continue;
        position->line = number_of(die, DW_AT_call_line);
        position->file = position->line ? file_of(w, die, DW_AT_call_file) : NULL;
    }
}

/* Returns 0 if it covers nothing. */
static uint32_t enter_scope(const unit_walk *w, Dwarf_Die *die, uint32_t outer)
{
    uint32_t scope = 0;
    cover c = {.die = die};
    for (gflops_position *position; (position = next_covered(w, &c));) {
        if (!scope)
            scope = add_scope(w, die, outer);
        position->scope = scope;
    }
    return scope;
}

/* A function's entry may hold others that lie outside it: lambdas, OpenMP's bodies, and Fortran's
 * contained procedures. */
static void walk_children(const unit_walk *w, Dwarf_Die *parent, uint32_t scope, unsigned nesting)
{
    Dwarf_Die die;
    int status = nesting < MAX_NESTING ? dwarf_child(parent, &die) : -1;
    for (; status == 0; status = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram) {
            walk_children(w, &die, enter_scope(w, &die, 0), nesting + 1);
        } else if (tag != DW_TAG_inlined_subroutine) {
            walk_children(w, &die, scope, nesting + 1);
        } else if (scope && is_intrinsic(w, &die)) {
            give_to_caller(w, &die);
        } else if (scope && is_julia_builtin(w, &die)) {
            walk_children(w, &die, scope, nesting + 1);
            give_to_caller(w, &die);
        } else if (scope) {
            walk_children(w, &die, enter_scope(w, &die, scope), nesting + 1);
        }
    }
    w->map->is_damaged |= status < 0;
}

/* Returns whether the unit covers anything. */
static bool read_lines(unit_walk *w, Dwarf_Die *unit)
{
    bool covers = false;
    cover c = {.die = unit};
    for (gflops_position *position; (position = next_covered(w, &c));) {
        if (!covers)
            w->folder = text_of(unit, DW_AT_comp_dir);
        covers = true;
        Dwarf_Line *line = dwarf_getsrc_die(unit, position->address);
        int number;
        if (line && dwarf_lineno(line, &number) == 0 && number > 0) {
            position->file = full_path(w, dwarf_linesrc(line, NULL, NULL));
            position->line = (unsigned)number;
        }
    }
    return covers;
}

static bool is_fortran(int language)
{
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
           language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 ||
           language == DW_LANG_Fortran08;
}

static const char *compiler_of(gflops_dwarf *dwarf, Dwarf_Die *unit)
{
    const char *producer = text_of(unit, DW_AT_producer);
    if (!producer)
        return NULL;
    dwarf->compilers =
        gflops_reader_grow(dwarf->compilers, dwarf->compiler_count, sizeof *dwarf->compilers);
    char *compiler = gflops_reader_format("%s", producer);
    gflops_producer_shorten(compiler);
    return dwarf->compilers[dwarf->compiler_count++] = compiler;
}

static void read_unit(unit_walk *w, Dwarf_CU *handle, uint8_t type, Dwarf_Die *unit)
{
    if (!read_lines(w, unit))
        return;
    /* With -gsplit-dwarf the entries are in a .dwo file, which may be gone. */
    Dwarf_Die split;
    if (type == DW_UT_skeleton) {
        if (dwarf_cu_info(handle, NULL, NULL, NULL, &split, NULL, NULL, NULL) != 0 || !split.addr)
            return;
        unit = &split;
    }
    w->compiler = compiler_of(w->map->dwarf, unit);
    w->is_fortran = is_fortran(dwarf_srclang(unit));
    w->is_julia = dwarf_srclang(unit) == DW_LANG_Julia;
    walk_children(w, unit, 0, 0);
}

void gflops_source_map_fill(gflops_source_map *map, const gflops_sections *sections)
{
    Elf *elf = sections->debug_elf ?: sections->elf;
    map->dwarf = gflops_reader_allocate(1, sizeof *map->dwarf);
    map->dwarf->handle = dwarf_begin_elf(elf, DWARF_C_READ, NULL);

    unit_walk w = {.map = map, .lowest_code = UINT64_MAX};
    for (size_t i = 0; i < sections->code_count; i++)
        if (sections->code[i].start < w.lowest_code)
            w.lowest_code = sections->code[i].start;

    Dwarf_CU *handle = NULL;
    Dwarf_Die unit;
    uint8_t type;
    int status;
    while ((status = dwarf_get_units(map->dwarf->handle, handle, &handle, NULL, &type, &unit,
                                     NULL)) == 0)
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            read_unit(&w, handle, type, &unit);
    map->is_damaged |= status < 0;
}

void gflops_source_map_close(gflops_source_map *map)
{
    if (!map->dwarf)
        return;
    tdestroy(map->dwarf->paths, free_path);
    for (size_t i = 0; i < map->dwarf->compiler_count; i++)
        free(map->dwarf->compilers[i]);
    free(map->dwarf->compilers);
    dwarf_end(map->dwarf->handle);
    free(map->dwarf);
}
