#include "instrument/tracer/python/table.h"

#include "instrument/tracer/base/kernel.h"

#define BUCKET_BITS 16

gflops_python_record *gflops_python_records;

static gflops_shared_python *shared;
static uint32_t count;
static struct {
    gflops_extent bucket_extent, record_extent;
    GFLOPS_SPARSE uint32_t buckets[1 << BUCKET_BITS];
    GFLOPS_SPARSE gflops_python_record records[GFLOPS_MAX_PYTHON_RECORDS];
} * table;

bool gflops_python_table_start(gflops_shared_python *to)
{
    if (!table && !(table = gflops_sparse_new(sizeof *table, GFLOPS_ARCH_MAX_PAGE)))
        return false;
    gflops_sparse_empty(table->buckets, &table->bucket_extent);
    gflops_sparse_empty(table->records, &table->record_extent);
    gflops_python_records = table->records;
    table->record_extent.pieces = &to->records;
    shared = to;
    count = 1;
    return GFLOPS_GROW(table->buckets, table->bucket_extent, 1 << BUCKET_BITS) &&
           GFLOPS_GROW(table->records, table->record_extent, count);
}

/* Records are told apart by this alone. */
static uint64_t key_of(gflops_python_record_kind kind, uint64_t first, uint64_t second)
{
    uint64_t key = (first + kind) * 0x9e3779b97f4a7c15;
    key = (key ^ key >> 32 ^ second) * 0xbf58476d1ce4e5b9;
    return (key ^ key >> 29) << 2 | kind;
}

static uint32_t *bucket_of(uint64_t key)
{
    return &table->buckets[key >> (64 - BUCKET_BITS)];
}

static uint32_t find(uint64_t key)
{
    uint32_t number = *bucket_of(key);
    while (number && table->records[number].key != key)
        number = table->records[number].same_bucket;
    return number;
}

static uint32_t add(gflops_python_record record, const char *text, size_t length)
{
    uint32_t number = count, next = count + 1 + (length + sizeof record - 1) / sizeof record;
    if (!GFLOPS_GROW(table->records, table->record_extent, next)) {
        shared->support = GFLOPS_PYTHON_OUT_OF_ROOM;
        return 0;
    }
    record.kind = record.key & 3;
    record.same_bucket = *bucket_of(record.key);
    if (text) {
        record.code.text_records = next - number - 1;
        memcpy(&table->records[number + 1], text, length);
    }
    table->records[number] = record;
    *bucket_of(record.key) = number;
    shared->count = count = next;
    return number;
}

static uint32_t get_code(const gflops_cpython_frame *frame)
{
    static char text[2 * GFLOPS_CPYTHON_TEXT_BYTES];
    gflops_python_record record = {key_of(GFLOPS_RECORD_CODE, frame->identity, 0),
                                   .code.first_line = gflops_cpython_first_line(frame->code)};
    return find(record.key) ?: add(record, text, gflops_cpython_names(frame->code, text));
}

uint32_t gflops_python_frame_get(const gflops_cpython_frame *frames, int depth)
{
    uint32_t number = 0;
    for (const gflops_cpython_frame *frame = frames + depth; frame-- > frames;) {
        uint32_t caller = number, code;
        uint64_t key = key_of(GFLOPS_RECORD_FRAME, frame->identity,
                              (uint64_t)caller << 32 | (uint32_t)frame->instruction);
        if (!(number = find(key)) && (code = get_code(frame)))
            number = add((gflops_python_record){key, .frame = {.caller = caller,
                                                               .code = code,
                                                               .line = gflops_cpython_line(frame)}},
                         NULL, 0);
        if (!number)
            break;
    }
    return number;
}

uint32_t gflops_python_work_get(unsigned thread, uint32_t frame, uint32_t slot)
{
    uint64_t key = key_of(GFLOPS_RECORD_WORK, (uint64_t)frame << 32 | slot, thread);
    return find(key)
               ?: add((gflops_python_record){key, .work = {.frame = frame, .slot = slot}}, NULL, 0);
}
