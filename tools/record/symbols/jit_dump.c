/* A jitdump, as Linux's tools/perf/Documentation/jitdump-specification.txt has it: a header, and
 * then records in the order of events. Nothing in it is aligned. */
#include "tools/record/symbols/jit.h"

#include <stdlib.h>
#include <string.h>

#define MAGIC 0x4A695444

enum {
    CODE_LOAD,
    CODE_MOVE,
    DEBUG_INFO
};

typedef struct file_header {
    uint32_t magic, version, size, machine, padding, pid;
    uint64_t time, flags;
} file_header;

typedef struct record_header {
    uint32_t type, size;
    uint64_t time;
} record_header;

typedef struct bytes_left {
    const uint8_t *at;
    size_t size;
} bytes_left;

typedef struct load {
    uint64_t index; /* by which a move names it */
    gflops_generated function;
} load;

typedef struct dump {
    gflops_jit_claims *claims;
    uint32_t pid, first_pid;
    load *loads;
    size_t load_count;
    gflops_generated next; /* the start and lines that came ahead of a load */
} dump;

static bool take(bytes_left *left, void *item, size_t size)
{
    if (left->size < size)
        return false;
    memcpy(item, left->at, size);
    *left = (bytes_left){left->at + size, left->size - size};
    return true;
}

/* NULL if it has no end. */
static const char *take_text(bytes_left *left)
{
    const char *text = (const char *)left->at;
    size_t size = strnlen(text, left->size) + 1;
    if (size > left->size)
        return NULL;
    *left = (bytes_left){left->at + size, left->size - size};
    return text;
}

/* A forked child writes on in its parent's file, and has its parent's code too. */
static void claim_if_own(const dump *d, uint32_t pid, const gflops_generated *function)
{
    if (pid == d->pid || pid == d->first_pid)
        gflops_jit_claim(d->claims, function);
}

static bool read_load(dump *d, bytes_left left)
{
    struct {
        uint32_t pid, tid;
        uint64_t address, start, size, index;
    } told;
    const char *name = take(&left, &told, sizeof told) ? take_text(&left) : NULL;
    if (!name || told.size > left.size)
        return false;
    gflops_generated function = d->next.start == told.start ? d->next : (gflops_generated){0};
    function.name = name;
    function.start = told.start;
    function.size = told.size;
    function.binary = (gflops_binary){left.at, told.size, -1, .is_flat = true};
    d->next = (gflops_generated){0};
    d->loads = gflops_reader_grow(d->loads, d->load_count, sizeof *d->loads);
    d->loads[d->load_count++] = (load){told.index, function};
    claim_if_own(d, told.pid, &function);
    return true;
}

static bool read_move(const dump *d, bytes_left left)
{
    struct {
        uint32_t pid, tid;
        uint64_t address, old_start, start, size, index;
    } told;
    if (!take(&left, &told, sizeof told))
        return false;
    size_t i = gflops_count_below(d->loads, d->load_count, sizeof *d->loads, told.index);
    if (i >= d->load_count || d->loads[i].index != told.index)
        return true;
    gflops_generated function = d->loads[i].function;
    function.start = told.start;
    claim_if_own(d, told.pid, &function);
    return true;
}

/* LLVM and V8 add to each address the size of an ELF header, which perf used to need. Otherwise
 * the first line is at the start of the code. A file "\xff" is that of the line before. */
static gflops_generated_line *list_lines(const gflops_generated *function, size_t *count)
{
    bytes_left left = {function->line_table, function->line_table_size};
    struct {
        uint64_t start, count;
    } table = {0};
    struct {
        uint64_t address;
        uint32_t line, column;
    } entry;
    take(&left, &table, sizeof table);
    gflops_generated_line *lines = NULL;
    for (*count = 0; *count < table.count && take(&left, &entry, sizeof entry); ++*count) {
        const char *file = take_text(&left);
        if (!file)
            break;
        if (*count == 0 && entry.address - table.start >= sizeof(Elf64_Ehdr))
            table.start += sizeof(Elf64_Ehdr);
        if (*count > 0 && strcmp(file, "\xff") == 0)
            file = lines[*count - 1].file;
        lines = gflops_reader_grow(lines, *count, sizeof *lines);
        lines[*count] = (gflops_generated_line){entry.address - table.start, file, entry.line};
    }
    return lines;
}

static bool read_record(dump *d, uint32_t type, bytes_left left)
{
    if (type == DEBUG_INFO) {
        d->next = (gflops_generated){
            .list_lines = list_lines, .line_table = left.at, .line_table_size = left.size};
        return take(&left, &d->next.start, sizeof d->next.start);
    }
    return type == CODE_LOAD ? read_load(d, left) : type != CODE_MOVE || read_move(d, left);
}

bool gflops_jitdump_read(gflops_jit_claims *claims, const uint8_t *bytes, size_t size, pid_t pid)
{
    file_header header;
    if (!take(&(bytes_left){bytes, size}, &header, sizeof header) || header.magic != MAGIC ||
        header.size < sizeof header || header.size > size)
        return false;

    dump d = {claims, (uint32_t)pid, .first_pid = header.pid};
    size_t at = header.size;
    for (record_header record; at < size; at += record.size) {
        bytes_left left = {bytes + at, size - at};
        if (!take(&left, &record, sizeof record) || record.size < sizeof record ||
            record.size > size - at ||
            !read_record(&d, record.type, (bytes_left){left.at, record.size - sizeof record}))
            break;
    }
    free(d.loads);
    return at == size;
}
