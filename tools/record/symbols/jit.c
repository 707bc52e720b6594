/* Counts are kept by address, and not by time. Where one address has held two functions, nothing
 * tells whose they are, so it stays unnamed; in a perf map it goes by its last name. Where it has
 * held two versions of one function, it has that name, but no lines or loops. */
#include "tools/record/symbols/jit.h"

#include "tools/record/symbols/demangle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Each tells more than the one before, and overrules it. */
typedef enum source {
    PERF_MAP,
    JITDUMP,
    OBJECT
} source;

typedef struct jit_claim {
    const gflops_generated *function;
    source source;
    bool has_other_name, has_other_code;
} jit_claim;

struct gflops_jit_claims {
    const gflops_query *query;
    jit_claim *by_question;
    gflops_generated **functions;
    size_t function_count;
    source source; /* that is being read */
};

static bool has_same_code(const gflops_generated *a, const gflops_generated *b)
{
    return a->start == b->start && a->size == b->size && a->binary.bytes && b->binary.bytes &&
           memcmp(a->binary.bytes + a->offset, b->binary.bytes + b->offset, a->size) == 0;
}

bool gflops_jit_claim(gflops_jit_claims *claims, const gflops_generated *function)
{
    const gflops_question *questions = claims->query->questions;
    size_t count = claims->query->count;
    size_t first = gflops_count_below(questions, count, sizeof *questions, function->start);
    size_t end = first;
    while (end < count && questions[end].offset - function->start < function->size)
        end++;
    if (first == end || !*function->name)
        return false;

    gflops_generated *kept = gflops_reader_allocate(1, sizeof *kept);
    *kept = *function;
    kept->name = gflops_name_of_generated(function->name);
    claims->functions =
        gflops_reader_grow(claims->functions, claims->function_count, sizeof(gflops_generated *));
    claims->functions[claims->function_count++] = kept;

    const gflops_generated *compared = NULL;
    bool is_same_code = false;
    for (jit_claim *c = claims->by_question + first; c < claims->by_question + end; c++) {
        if (!c->function || c->source != claims->source) {
            *c = (jit_claim){kept, .source = claims->source};
            continue;
        }
        if (c->function != compared)
            is_same_code = has_same_code(compared = c->function, kept);
        c->has_other_name |= strcmp(c->function->name, kept->name) != 0;
        c->has_other_code |= !is_same_code;
        c->function = kept;
    }
    return true;
}

static void send_clause(gflops_sender *sender, char *clause)
{
    gflops_send_problem(sender, clause);
    free(clause);
}

static gflops_binary read_dump(gflops_jit_claims *claims, int fd, pid_t pid, gflops_sender *sender)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || status.st_size == 0)
        return (gflops_binary){0};
    gflops_binary dump = {.size = (size_t)status.st_size};
    void *bytes = mmap(NULL, dump.size, PROT_READ, MAP_PRIVATE, fd, 0);
    dump.bytes = bytes == MAP_FAILED ? NULL : bytes;
    if (!dump.bytes || !gflops_jitdump_read(claims, dump.bytes, dump.size, pid))
        send_clause(sender, gflops_reader_format("the jitdump of process %d is damaged or cut "
                                                 "short, so names may be missing",
                                                 pid));
    return dump;
}

static void read_objects(gflops_jit_claims *claims, const gflops_jit *jit, gflops_sender *sender)
{
    bool are_whole = true;
    for (size_t i = 0; i < jit->object_count; i++)
        are_whole &= gflops_jit_object_read(claims, jit->objects[i]);
    if (!are_whole || jit->lacks_objects)
        send_clause(sender, gflops_reader_format("the objects that process %d made for debuggers "
                                                 "are %s, so names may be missing",
                                                 jit->pid, are_whole ? "too large" : "damaged"));
}

static bool are_alike(const jit_claim *a, const jit_claim *b)
{
    return a->function == b->function && a->has_other_name == b->has_other_name &&
           a->has_other_code == b->has_other_code;
}

/* Without a start, the same name is one function in every process. */
static void send_name(const char *name, size_t first, size_t end, gflops_sender *sender)
{
    for (size_t i = first; i < end; i++)
        gflops_send(sender, &(gflops_symbol_finding){GFLOPS_FOUND_FUNCTION, i, .name = name});
}

static void send_functions(const gflops_jit_claims *claims, const char *map, gflops_sender *sender)
{
    const gflops_query *query = claims->query;
    bool any_last_name = false, any_unnamed = false;
    for (size_t first = 0, end = 0; first < query->count; first = end) {
        const jit_claim *c = &claims->by_question[first];
        while (end < query->count && are_alike(c, &claims->by_question[end]))
            end++;
        any_last_name |= c->has_other_name && c->source == PERF_MAP;
        if (c->has_other_name && c->source != PERF_MAP)
            any_unnamed = true;
        else if (c->function && c->function->binary.bytes && !c->has_other_code &&
                 query->reach != GFLOPS_REACH_CODE)
            gflops_symbols_of_generated(query, c->function, first, end, sender);
        else if (c->function)
            send_name(c->function->name, first, end, sender);
    }
    if (any_last_name)
        send_clause(sender, gflops_reader_format("%s gives one address several names, and the last "
                                                 "has all of its work and time",
                                                 map));
    if (any_unnamed)
        gflops_send_problem(sender, "some addresses held one function after another, so their "
                                    "work and time have no name");
}

void gflops_symbols_of_jit(const gflops_query *query, const gflops_jit *jit,
                           struct timespec started, gflops_sender *sender)
{
    gflops_jit_claims claims = {query, gflops_reader_allocate(query->count, sizeof(jit_claim)),
                                .source = PERF_MAP};
    char map[32];
    snprintf(map, sizeof map, "/tmp/perf-%d.map", jit->pid);
    size_t bad_lines = gflops_perf_map_read(&claims, map, started);
    if (bad_lines)
        send_clause(sender, gflops_reader_format("lines of %s that are not \"START SIZE name\" "
                                                 "were left out, %zu in all",
                                                 map, bad_lines));
    claims.source = JITDUMP;
    gflops_binary dumps[GFLOPS_MAX_JITDUMPS] = {0};
    for (size_t i = 0; i < jit->dump_count; i++)
        dumps[i] = read_dump(&claims, jit->dumps[i], jit->pid, sender);
    claims.source = OBJECT;
    read_objects(&claims, jit, sender);
    send_functions(&claims, map, sender);

    for (size_t i = 0; i < jit->dump_count; i++)
        if (dumps[i].bytes)
            munmap((void *)dumps[i].bytes, dumps[i].size);
    for (size_t i = 0; i < claims.function_count; i++) {
        free((char *)claims.functions[i]->name);
        free(claims.functions[i]);
    }
    free(claims.functions);
    free(claims.by_question);
}
