/* Changing bytes at random hardly ever leaves a profile that loads, so most changes here keep to
 * the grain of the text. */
#include "tests/fuzz/harness.h"
#include "tests/support.h"

#include <ctype.h>

#define TRIES 64

typedef struct span {
    size_t start, end;
} span;

typedef struct mutation {
    uint8_t *data;
    size_t size, capacity;
    uint64_t *seed;
} mutation;

static const char *const numbers[] = {
    "0",
    "1",
    "2",
    "-1",
    "-0.0",
    "3",
    "255",
    "4096",
    "65536",
    "999999",
    "1000000",
    "1e-9",
    "1e12",
    "1e30",
    "1e-300",
    "5e-324",
    "1e308",
    "0.5",
    "null",
    "2147483648",
    "4294967295",
    "4294967296",
    "9007199254740993",
    "9223372036854775807",
    "\"18446744073709551615\"",
    "ffffffffffffffff",
};

static const char *const values[] = {
    "\"\"",
    "null",
    "true",
    "[]",
    "{}",
    "[null]",
    "{\"hex\": \"ff1b0a\"}",
    "\"\\u001b[2J\\u202e\\n\"",
    "\"</script><!--&\\\"\"",
    "\"%s%n\"",
    "\"=1+1;|`*\"",
    "\"\\u6f22\\u0301\"",
};

static const uint64_t words[] = {
    0,
    1,
    0xfff,
    0x1000,
    0x7fffffff,
    0xffffffff,
    UINT64_C(1) << 30,
    (UINT64_C(1) << 47) - 0x1000,
    INT64_MAX,
    -UINT64_C(0x1000),
    UINT64_MAX,
};

static size_t below(const mutation *m, size_t limit)
{
    return limit ? random_next(m->seed) % limit : 0;
}

static void replace(mutation *m, span old, const void *bytes, size_t length)
{
    size_t size = m->size - (old.end - old.start) + length;
    uint8_t *copy = size <= m->capacity ? malloc(length + 1) : NULL;
    if (!copy)
        return;
    memcpy(copy, bytes, length);
    memmove(m->data + old.start + length, m->data + old.end, m->size - old.end);
    memcpy(m->data + old.start, copy, length);
    m->size = size;
    free(copy);
}

static span any_bytes(const mutation *m)
{
    size_t start = below(m, m->size + 1), length = below(m, 9);
    return (span){start, start + length < m->size ? start + length : m->size};
}

static bool is_in_number(uint8_t byte)
{
    return isdigit(byte) || byte == '.';
}

static span any_number(const mutation *m)
{
    for (int i = 0; i < TRIES && m->size > 0; i++) {
        span s = {below(m, m->size), 0};
        while (s.start < m->size && !isdigit(m->data[s.start]))
            s.start++;
        while (s.start > 0 && is_in_number(m->data[s.start - 1]))
            s.start--;
        for (s.end = s.start; s.end < m->size && is_in_number(m->data[s.end]);)
            s.end++;
        if (s.start < s.end && (s.start == 0 || !isalpha(m->data[s.start - 1])))
            return s;
    }
    return any_bytes(m);
}

static span any_line(const mutation *m)
{
    span s = any_bytes(m);
    while (s.start > 0 && m->data[s.start - 1] != '\n')
        s.start--;
    for (s.end = s.start; s.end < m->size && m->data[s.end++] != '\n';)
        continue;
    return s;
}

/* Up to the comma or bracket that ends the JSON value or member which begins here. */
static span to_its_end(const mutation *m, size_t start)
{
    size_t end = start;
    bool quoted = false;
    for (int depth = 0; end < m->size; end++) {
        uint8_t byte = m->data[end];
        quoted ^= byte == '"' && (end == 0 || m->data[end - 1] != '\\');
        if (quoted)
            continue;
        depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
        if (depth < 0 || (depth == 0 && byte == ','))
            break;
    }
    return (span){start, end};
}

static span any_after(const mutation *m, uint8_t mark)
{
    size_t from = below(m, m->size);
    const uint8_t *found = memchr(m->data + from, mark, m->size - from);
    return found ? to_its_end(m, (size_t)(found - m->data) + 1) : any_bytes(m);
}

/* With the comma before it. */
static span any_item(const mutation *m)
{
    span s = any_after(m, ',');
    return (span){s.start - (s.start > 0), s.end};
}

static void put_text(mutation *m, span old, const char *const *texts, size_t count)
{
    const char *text = texts[below(m, count)];
    replace(m, old, text, strlen(text));
}

static void put_copy(mutation *m, span old, span other)
{
    replace(m, old, m->data + other.start, other.end - other.start);
}

static void repeat(mutation *m, span s)
{
    put_copy(m, (span){s.end, s.end}, s);
}

static void put_word(mutation *m)
{
    size_t width = (size_t)1 << below(m, 4), start = below(m, m->size) / width * width;
    uint64_t word = below(m, 2) ? words[below(m, LENGTH(words))] : random_next(m->seed);
    if (start + width <= m->size)
        replace(m, (span){start, start + width}, &word, width);
}

static void change_text(mutation *m)
{
    span first = any_after(m, ':'), second = any_after(m, ':');
    switch (below(m, 12)) {
    case 0:
        put_word(m);
        break;
    case 1:
        put_copy(m, first, second);
        break;
    case 2:
        put_text(m, first, values, LENGTH(values));
        break;
    case 3:
        replace(m, any_item(m), "", 0);
        break;
    case 4:
        repeat(m, any_item(m));
        break;
    case 5:
        replace(m, any_line(m), "", 0);
        break;
    case 6:
        repeat(m, any_line(m));
        break;
    case 7:
        first = any_bytes(m);
        put_copy(m, first, any_bytes(m));
        break;
    default:
        put_text(m, any_number(m), numbers, LENGTH(numbers));
    }
}

size_t fuzz_mutate(uint8_t *data, size_t size, size_t capacity, uint64_t *seed)
{
    mutation m = {data, size, capacity, seed};
    bool is_binary = memchr(data, '\0', size) != NULL;
    for (size_t changes = 1 + below(&m, 3); changes > 0; changes--) {
        if (is_binary)
            put_word(&m);
        else
            change_text(&m);
    }
    return m.size;
}
