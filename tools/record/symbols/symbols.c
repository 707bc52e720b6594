#include "tools/record/symbols/body.h"
#include "tools/record/symbols/demangle.h"
#include "tools/record/symbols/executed.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* Longer functions are not searched for loops. The second limit keeps an interpreter's main loop
 * from slowing down a short run. */
#define MAX_BODY_BYTES (UINT64_C(1) << 20)
#define MAX_MINOR_BODY_BYTES 4096
/* A slow disk's, and a tenth of what libdw unpacks and parses. */
#define SLOWEST_BYTES_PER_SECOND 5e6

typedef struct study {
    const gflops_query *query;
    const gflops_binary *binary;
    gflops_sections sections;
    gflops_body *bodies;
    size_t body_count;
    gflops_source_map map;
} study;

static bool continues(const gflops_body *body, const gflops_body *next)
{
    return body->end == next->first && body->shift == next->shift &&
           body->extent.range.start == next->extent.range.start &&
           body->extent.symbol == next->extent.symbol;
}

static bool find_address(const study *s, uint64_t offset, uint64_t *address)
{
    if (!s->query->of_hotspots)
        return gflops_binary_address(s->binary, offset, address);
    *address = offset;
    return gflops_range_has(gflops_binary_segment(s->binary, offset), offset);
}

static void find_bodies(study *s)
{
    gflops_function_finder bounds = {.binary = s->binary, .sections = &s->sections};
    for (size_t i = 0; i < s->query->count; i++) {
        const gflops_question *question = &s->query->questions[i];
        uint64_t address;
        if (!find_address(s, question->offset, &address))
            continue;
        gflops_body next = {
            .binary = s->binary,
            .extent = gflops_bounds_find(&bounds, address),
            .first = i,
            .shift = address - question->offset,
        };
        if (s->body_count == 0 || !continues(&s->bodies[s->body_count - 1], &next)) {
            s->bodies = gflops_reader_grow(s->bodies, s->body_count, sizeof next);
            s->bodies[s->body_count++] = next;
        }
        s->bodies[s->body_count - 1].end = i + 1;
        s->bodies[s->body_count - 1].wants_detail |= question->wants_detail;
    }
    gflops_bounds_free(&bounds);
}

/* What follows a call of abort is other code, and going on into it would make up a loop. Returns
 * whether any call starts a parallel region. */
static bool judge_calls(const study *s, gflops_body *body)
{
    bool any_parallel = false;
    for (gflops_move *move = body->moves; move < body->moves + body->move_count; move++) {
        bool calls = move->control == GFLOPS_CONTROL_CALL;
        const gflops_symbol *callee = calls || move->control == GFLOPS_CONTROL_JUMP
                                          ? gflops_symbol_at(&s->sections, move->target)
                                          : NULL;
        if (!callee)
            continue;
        if (calls && gflops_name_never_returns(callee->name))
            move->control = GFLOPS_CONTROL_END;
        move->starts_parallel =
            strncmp(callee->name, "GOMP_parallel", strlen("GOMP_parallel")) == 0 ||
            strcmp(callee->name, "__kmpc_fork_call") == 0;
        any_parallel |= move->starts_parallel;
    }
    return any_parallel;
}

static bool is_minor(const study *s, const gflops_body *body)
{
    for (size_t i = body->first; i < body->end; i++)
        if (!s->query->questions[i].is_minor)
            return false;
    return true;
}

static void find_loops(const study *s, gflops_body *body, uint64_t max_bytes)
{
    gflops_address_range range = body->extent.range;
    if (range.end - range.start <= max_bytes)
        body->moves = gflops_decode_moves(s->binary, range, &body->move_count);
    if (!body->moves)
        return;
    bool is_parallel = judge_calls(s, body);
    body->loops = gflops_loops_find(body->moves, body->move_count);
    body->is_hot = gflops_body_is_hot(body, s->query);
    if (body->loops.count == 0 && !is_parallel && !body->is_hot) {
        free(body->moves);
        body->moves = NULL;
        body->move_count = 0;
    }
}

static void add_position(gflops_source_map *map, uint64_t address)
{
    map->positions =
        gflops_reader_grow(map->positions, map->position_count, sizeof *map->positions);
    map->positions[map->position_count++] = (gflops_position){.address = address};
}

static void add_positions(study *s, const gflops_body *body)
{
    for (size_t i = body->first; i < body->end; i++)
        add_position(&s->map, s->query->questions[i].offset + body->shift);
    for (size_t i = 0; i < body->move_count; i++)
        if (body->is_hot || body->loops.loop_of_move[i] || body->moves[i].starts_parallel)
            add_position(&s->map, body->moves[i].address);
}

static void sort_positions(gflops_source_map *map)
{
    if (!map->positions)
        return;
    gflops_sort_by_start(map->positions, map->position_count, sizeof *map->positions);
    size_t kept = 1;
    for (size_t i = 1; i < map->position_count; i++)
        if (map->positions[i].address != map->positions[kept - 1].address)
            map->positions[kept++] = map->positions[i];
    map->position_count = kept;
}

/* With debug information, a mere caller's loops decide which inlined functions are on a stack. */
static void map_source(study *s, bool has_line_table)
{
    const gflops_query *query = s->query;
    bool reads_dwarf = query->reach == GFLOPS_REACH_DEBUG && s->sections.has_dwarf &&
                       (query->is_significant || !s->sections.debug_is_packaged);
    uint64_t max_bytes =
        reads_dwarf || query->is_significant ? MAX_BODY_BYTES : MAX_MINOR_BODY_BYTES;
    for (size_t i = 0; i < s->body_count; i++) {
        if (!query->of_hotspots && (reads_dwarf || !is_minor(s, &s->bodies[i])))
            find_loops(s, &s->bodies[i], max_bytes);
        if (reads_dwarf || has_line_table)
            add_positions(s, &s->bodies[i]);
    }
    sort_positions(&s->map);
    s->map.scopes = gflops_reader_allocate(1, sizeof *s->map.scopes);
    if (reads_dwarf && s->map.positions)
        gflops_source_map_fill(&s->map, &s->sections);
}

static void free_study(study *s)
{
    for (size_t i = 0; i < s->body_count; i++) {
        free(s->bodies[i].moves);
        gflops_loops_free(&s->bodies[i].loops);
    }
    free(s->bodies);
    gflops_source_map_close(&s->map);
    free(s->map.positions);
    free(s->map.scopes);
    gflops_sections_close(&s->sections);
}

static void describe(const gflops_query *query, const gflops_binary *binary, gflops_sender *sender)
{
    if (!gflops_binary_is_elf(binary)) {
        gflops_send_problem(sender, "it is not an ELF file, so its code has no names");
        return;
    }
    study s = {.query = query, .binary = binary};
    if (query->reach <= GFLOPS_REACH_SYMBOLS)
        gflops_sections_open(&s.sections, binary, query->reach == GFLOPS_REACH_DEBUG);
    double bytes = (double)binary->size + (double)s.sections.debug_size;
    gflops_send_timeout(sender, GFLOPS_READER_TIMEOUT + bytes / SLOWEST_BYTES_PER_SECOND);

    find_bodies(&s);
    map_source(&s, false);
    gflops_send(sender, &(gflops_symbol_finding){.type = GFLOPS_FOUND_BUILD_ID,
                                                 .name = s.sections.build_id});
    for (size_t i = 0; i < s.body_count; i++)
        gflops_body_send(&s.bodies[i], query, &s.sections, &s.map, sender);

    if (s.sections.is_damaged)
        gflops_send_problem(sender, "its sections are damaged, so names may be missing");
    else if (s.map.is_damaged)
        gflops_send_problem(sender, "its debug information is damaged, so lines may be missing");
    free_study(&s);
}

void gflops_symbols_of_file(const gflops_query *query, int fd, gflops_sender *sender)
{
    struct stat status;
    void *bytes = MAP_FAILED;
    if (fstat(fd, &status) == 0)
        bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED) {
        gflops_send_problem(sender, "it could not be mapped, so its code has no names");
        return;
    }
    describe(query, &(gflops_binary){bytes, (size_t)status.st_size, fd, .path = query->path},
             sender);
    munmap(bytes, (size_t)status.st_size);
}

/* Every 64-bit process has the same one, whose section headers come last. */
void gflops_symbols_of_vdso(const gflops_query *query, gflops_sender *sender)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    describe(query, &(gflops_binary){(const uint8_t *)header, size, -1, .path = query->path},
             sender);
}

static void take_lines(gflops_source_map *map, const gflops_generated *function)
{
    size_t count;
    gflops_generated_line *lines = function->list_lines(function, &count);
    if (!lines)
        return;
    map->scopes = gflops_reader_grow(map->scopes, ++map->scope_count, sizeof *map->scopes);
    map->scopes[1] = (gflops_scope){.file = lines->file, .line = lines->line};
    for (gflops_position *p = map->positions; p < map->positions + map->position_count; p++) {
        size_t before = gflops_count_below(lines, count, sizeof *lines, p->address + 1);
        p->scope = 1;
        if (before > 0 && (p->line = lines[before - 1].line) > 0)
            p->file = lines[before - 1].file;
    }
    free(lines);
}

void gflops_symbols_of_generated(const gflops_query *query, const gflops_generated *function,
                                 size_t first, size_t end, gflops_sender *sender)
{
    study s = {query, &function->binary, .bodies = gflops_reader_allocate(1, sizeof *s.bodies)};
    s.bodies[s.body_count++] = (gflops_body){
        .binary = s.binary,
        .extent.range = {function->offset, function->offset + function->size},
        .generated_name = function->name,
        .first = first,
        .end = end,
        .shift = function->offset - function->start,
    };
    for (size_t i = first; i < end; i++)
        s.bodies->wants_detail |= query->questions[i].wants_detail;
    if (function->is_in_object && query->reach == GFLOPS_REACH_DEBUG)
        gflops_sections_open(&s.sections, s.binary, false);
    /* An object's calls are not relocated, so its symbols would misname what they lead to. */
    s.sections.symbol_count = 0;
    map_source(&s, function->list_lines);
    if (function->list_lines)
        take_lines(&s.map, function);
    gflops_body_send(s.bodies, query, &s.sections, &s.map, sender);
    free_study(&s);
}
