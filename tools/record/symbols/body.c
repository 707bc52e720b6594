/* Which function does inlined code belong to? A kernel that was inlined into main is still the
 * user's kernel, while an inlined operator+ has no rate worth telling. So an inlined function
 * stands on its own if it has a loop or a parallel region, even in what is inlined into it, and is
 * not from the system's headers; any other is a line of its caller. A scope that stands on its own
 * is called an owner here. */
#include "tools/record/symbols/demangle.h"
#include "tools/record/symbols/executed.h"

#include <stdlib.h>
#include <string.h>

typedef struct loop_source {
    uint32_t scope; /* that the loop is written in */
    const char *file;
    unsigned first_line, last_line;
} loop_source;

typedef struct telling {
    const gflops_body *body;
    const gflops_source_map *map;
    gflops_sender *sender;
    loop_source *sources; /* by loop, and then those of parallel regions */
    size_t source_count;
    char *name; /* from the symbol, or NULL */
    uint64_t start;
} telling;

static const gflops_position *position_at(const telling *t, uint64_t address)
{
    static const gflops_position without_line;
    const gflops_source_map *map = t->map;
    if (map->position_count == 0)
        return &without_line;
    return &map->positions[gflops_count_below(map->positions, map->position_count,
                                              sizeof *map->positions, address)];
}

static uint32_t common_scope(const telling *t, uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a > b)
            a = t->map->scopes[a].outer;
        else
            b = t->map->scopes[b].outer;
    }
    return a;
}

/* The position as a line of a scope around it. It has no file if it lies outside that. */
static gflops_position seen_from(const telling *t, uint32_t scope, uint64_t address)
{
    gflops_position position = *position_at(t, address);
    while (position.scope > scope) {
        const gflops_scope *inner = &t->map->scopes[position.scope];
        position = (gflops_position){address, inner->outer, inner->call_file, inner->call_line};
    }
    if (position.scope != scope || position.line == 0)
        position.file = NULL;
    return position;
}

static bool is_same_file(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* Glue often has the line of a declaration, or of the function's opening brace. */
static void widen(const telling *t, loop_source *source, uint64_t address, bool is_glue)
{
    gflops_position position = seen_from(t, source->scope, address);
    if (!position.file)
        return;
    if (!is_same_file(position.file, source->file)) {
        if (!source->file || is_same_file(position.file, t->map->scopes[source->scope].file))
            *source = (loop_source){source->scope, position.file, position.line, position.line};
        return;
    }
    if (position.line < source->first_line && !is_glue)
        source->first_line = position.line;
    if (position.line > source->last_line)
        source->last_line = position.line;
}

static size_t first_move_from(const gflops_body *body, uint64_t address)
{
    return gflops_count_below(body->moves, body->move_count, sizeof *body->moves, address);
}

static bool has_most_of(const telling *t, uint32_t scope, uint32_t loop)
{
    const gflops_body *body = t->body;
    gflops_address_range range = body->loops.cycles[loop].range;
    size_t inside = 0, all = 0, end = first_move_from(body, range.end);
    for (size_t i = first_move_from(body, range.start); i < end; i++) {
        if (!gflops_loop_has(&body->loops, loop, i))
            continue;
        all++;
        inside += common_scope(t, scope, position_at(t, body->moves[i].address)->scope) == scope;
    }
    return 2 * inside > all;
}

/* A loop's branches are its own, whatever is inlined into it. But gcc may put them into the scope
 * of the size() that they compare with, which has little of the loop. */
static uint32_t scope_of_loop(const telling *t, uint32_t loop)
{
    const gflops_cycle *cycle = &t->body->loops.cycles[loop];
    uint32_t scope =
        common_scope(t, position_at(t, cycle->latch)->scope, position_at(t, cycle->exit)->scope);
    while (t->map->scopes[scope].outer && !has_most_of(t, scope, loop))
        scope = t->map->scopes[scope].outer;
    return scope;
}

static void find_sources(telling *t)
{
    const gflops_body *body = t->body;
    const gflops_loops *loops = &body->loops;
    size_t room = loops->count + 1;
    for (size_t i = 0; i < body->move_count; i++)
        room += body->moves[i].starts_parallel;
    t->sources = gflops_reader_allocate(room, sizeof *t->sources);
    for (uint32_t loop = 1; loop <= loops->count; loop++) {
        t->sources[loop].scope = scope_of_loop(t, loop);
        widen(t, &t->sources[loop], loops->cycles[loop].exit, false);
    }
    for (size_t i = 0; body->wants_detail && i < body->move_count; i++)
        for (uint32_t loop = loops->loop_of_move[i]; loop; loop = loops->cycles[loop].parent)
            widen(t, &t->sources[loop], body->moves[i].address, body->moves[i].is_glue);

    t->source_count = loops->count;
    for (const gflops_move *move = body->moves; move && move < body->moves + body->move_count;
         move++)
        if (move->starts_parallel)
            t->sources[++t->source_count].scope = position_at(t, move->address)->scope;
}

static bool is_system_header(const char *file)
{
    return strncmp(file, "/usr/", strlen("/usr/")) == 0 && strstr(file, "/include/");
}

/* The innermost line that the user can change; the position itself where there is none. */
static gflops_position own_position(const telling *t, const gflops_position *position)
{
    for (uint32_t scope = position->scope; scope; scope = t->map->scopes[scope].outer) {
        gflops_position seen = seen_from(t, scope, position->address);
        if (seen.file && !is_system_header(seen.file) && !strstr(seen.file, "/include/gflops/"))
            return seen;
    }
    return *position;
}

/* A copy whose loop was unrolled goes with the other copies. */
static bool is_owner(const telling *t, const gflops_scope *scope)
{
    if (!scope->name || !scope->file || is_system_header(scope->file))
        return false;
    for (size_t loop = 1; loop <= t->source_count; loop++)
        for (uint32_t at = t->sources[loop].scope; at; at = t->map->scopes[at].outer)
            if (t->map->scopes[at].origin == scope->origin)
                return true;
    return false;
}

/* 0 for the function itself. */
static uint32_t owner_of(const telling *t, uint32_t scope)
{
    for (; t->map->scopes[scope].outer; scope = t->map->scopes[scope].outer)
        if (is_owner(t, &t->map->scopes[scope]))
            return scope;
    return 0;
}

static char *name_of_scope(const gflops_scope *scope)
{
    const char *linkage = scope->linkage_name;
    char *name = linkage && *linkage ? gflops_name_demangle(linkage) : NULL;
    if (name && (!scope->name || strcmp(name, linkage) != 0))
        return name;
    free(name);
    return scope->name ? gflops_reader_format("%s", scope->name) : NULL;
}

/* Outside modules, only the debug information can tell that daxpy_ is Fortran's daxpy. */
static void send_outermost(const telling *t, size_t question, uint32_t inner)
{
    const gflops_scope *scope = &t->map->scopes[inner];
    while (scope->outer)
        scope = &t->map->scopes[scope->outer];
    bool is_decorated = scope->is_fortran && t->name && !strstr(t->name, "::");
    /* Generated code has no lasting address. Its line tells functions of one name apart. */
    uint64_t start = t->body->generated_name ? scope->line : t->start;
    char *own_name = !t->name || is_decorated ? name_of_scope(scope) : NULL;
    gflops_send(t->sender, &(gflops_symbol_finding){
                               .type = GFLOPS_FOUND_FUNCTION,
                               .question = question,
                               .start = start,
                               .name = own_name ?: t->name,
                               .file = scope->file,
                               .line = scope->line,
                           });
    free(own_name);
}

static void send_owners(const telling *t, size_t question, uint32_t owner)
{
    if (!owner)
        return;
    const gflops_scope *scope = &t->map->scopes[owner];
    send_owners(t, question, owner_of(t, scope->outer));
    char *name = name_of_scope(scope);
    gflops_send(t->sender, &(gflops_symbol_finding){
                               .type = GFLOPS_FOUND_FUNCTION,
                               .question = question,
                               .start = scope->start,
                               .name = name,
                               .file = scope->file,
                               .line = scope->line,
                           });
    free(name);
}

static void send_line(const telling *t, size_t question, const gflops_position *position,
                      uint32_t owner)
{
    const gflops_scope *scope = &t->map->scopes[position->scope];
    char *inlined = scope->outer && position->scope != owner ? name_of_scope(scope) : NULL;
    gflops_send(t->sender, &(gflops_symbol_finding){
                               .type = GFLOPS_FOUND_LINE,
                               .question = question,
                               .name = inlined,
                               .file = position->file,
                               .line = position->line,
                           });
    free(inlined);
}

static void send_loops(const telling *t, size_t question, uint32_t loop, uint32_t owner)
{
    if (!loop)
        return;
    const gflops_cycle *cycle = &t->body->loops.cycles[loop];
    const loop_source *source = &t->sources[loop];
    send_loops(t, question, cycle->parent, owner);
    if (owner_of(t, source->scope) != owner)
        return;
    gflops_send(t->sender, &(gflops_symbol_finding){
                               .type = GFLOPS_FOUND_LOOP,
                               .question = question,
                               .start = cycle->range.start,
                               .end = cycle->range.end,
                               .file = source->file,
                               .line = source->first_line,
                               .last_line = source->last_line,
                           });
}

static uint32_t loop_at(const gflops_body *body, uint64_t address)
{
    size_t count = first_move_from(body, address + 1);
    return count ? body->loops.loop_of_move[count - 1] : 0;
}

/* The array is by scope, and has each owner plus one. */
static uint32_t cached_owner_of(const telling *t, uint32_t scope, uint32_t *owners)
{
    owners[scope] = owners[scope] ?: owner_of(t, scope) + 1;
    return owners[scope] - 1;
}

static gflops_move_home home_of(const telling *t, size_t move, uint32_t *owners)
{
    const gflops_loops *loops = &t->body->loops;
    uint64_t address = t->body->moves[move].address;
    uint32_t scope = position_at(t, address)->scope, loop = loops->loop_of_move[move];
    uint32_t owner = cached_owner_of(t, scope, owners);
    while (loop && cached_owner_of(t, t->sources[loop].scope, owners) != owner)
        loop = loops->cycles[loop].parent;
    while (scope != owner && t->map->scopes[scope].outer)
        scope = t->map->scopes[scope].outer;
    gflops_position seen = seen_from(t, loop ? t->sources[loop].scope : scope, address);
    const char *file = loop ? t->sources[loop].file : t->map->scopes[scope].file;
    return (gflops_move_home){owner, loop, is_same_file(seen.file, file) ? seen.line : 0};
}

static void send_executed(const telling *t, const gflops_query *query,
                          const gflops_sections *sections)
{
    gflops_move_home *homes = gflops_reader_allocate(t->body->move_count, sizeof *homes);
    uint32_t *owners = gflops_reader_allocate(t->map->scope_count + 1, sizeof *owners);
    for (size_t i = 0; i < t->body->move_count; i++)
        homes[i] = home_of(t, i, owners);
    gflops_executed_send(t->body, homes, query, sections, t->sender);
    free(owners);
    free(homes);
}

static void name_by_symbol(telling *t, const gflops_sections *sections, const gflops_symbol *symbol)
{
    t->start = gflops_symbol_whole(sections, symbol)->range.start;
    char *name = gflops_name_demangle(symbol->name);
    t->name = gflops_reader_format("%s%s", name, symbol->is_stub ? "@plt" : "");
    free(name);
}

static bool has_same_answers(const telling *t, const gflops_question *a, const gflops_question *b)
{
    uint64_t here = a->offset + t->body->shift, there = b->offset + t->body->shift;
    const gflops_position *p = position_at(t, here), *q = position_at(t, there);
    return a->wants_detail == b->wants_detail && p->scope == q->scope && p->file == q->file &&
           p->line == q->line && loop_at(t->body, here) == loop_at(t->body, there);
}

void gflops_body_send(const gflops_body *body, const gflops_query *query,
                      const gflops_sections *sections, const gflops_source_map *map,
                      gflops_sender *sender)
{
    telling t = {.body = body, .map = map, .sender = sender, .start = body->extent.range.start};
    if (body->extent.symbol)
        name_by_symbol(&t, sections, body->extent.symbol);
    else if (body->generated_name)
        t.name = gflops_reader_format("%s", body->generated_name);
    find_sources(&t);

    for (size_t i = body->first; i < body->end; i++) {
        const gflops_question *question = &query->questions[i];
        if (i > body->first && !query->of_hotspots &&
            has_same_answers(&t, question, question - 1)) {
            gflops_send(sender, &(gflops_symbol_finding){GFLOPS_FOUND_SAME, .question = i});
            continue;
        }
        const gflops_position *position = position_at(&t, question->offset + body->shift);
        uint32_t owner = owner_of(&t, position->scope);
        send_outermost(&t, i, position->scope);
        send_owners(&t, i, owner);
        if (!question->wants_detail)
            continue;
        gflops_send(sender,
                    &(gflops_symbol_finding){.type = GFLOPS_FOUND_COMPILER,
                                             .question = i,
                                             .name = map->scopes[position->scope].compiler});
        gflops_position line = query->of_hotspots ? own_position(&t, position) : *position;
        if (line.file)
            send_line(&t, i, &line, owner);
        send_loops(&t, i, loop_at(body, question->offset + body->shift), owner);
    }
    if (body->is_hot)
        send_executed(&t, query, sections);
    free(t.sources);
    free(t.name);
}
