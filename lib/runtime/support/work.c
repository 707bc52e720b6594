#include "lib/runtime/support/work.h"

#include "lib/base/memory.h"

#include <gflops/counts.h>

#include <string.h>

#define BLOCK_BYTES (GFLOPS_BLOCK_WORDS * sizeof(uint64_t))
_Static_assert(GFLOPS_WORDS <= UINT8_MAX + 1, "a cursor names a word in one byte");

uint64_t gflops_work_sum(const gflops_work *work)
{
    uint64_t sum = 0;
    for (unsigned word = 0; word < GFLOPS_WORDS; word++)
        sum += gflops_words(work)[word];
    return sum;
}

GFLOPS_READS_RUNNING_THREAD void gflops_work_read(gflops_work *copy, const gflops_work *running)
{
    const volatile gflops_work *source = running;
    for (size_t i = 0; i < GFLOPS_COUNTER_COUNT; i++)
        copy->ops[i] = source->ops[i];
    copy->bytes = source->bytes;
}

void gflops_work_add(gflops_work *work, const gflops_work *more)
{
    for (size_t i = 0; i < GFLOPS_COUNTER_COUNT; i++)
        work->ops[i] += more->ops[i];
    work->bytes += more->bytes;
}

void gflops_work_subtract(gflops_work *work, const gflops_work *less)
{
    for (size_t i = 0; i < GFLOPS_COUNTER_COUNT; i++)
        work->ops[i] -= less->ops[i];
    work->bytes -= less->bytes;
}

static bool add_saturating(uint64_t *total, uint64_t more)
{
    if (!__builtin_add_overflow(*total, more, total))
        return true;
    *total = UINT64_MAX;
    return false;
}

bool gflops_work_accumulate(gflops_work *work, const gflops_work *more)
{
    bool exact = add_saturating(&work->bytes, more->bytes);
    for (size_t i = 0; i < GFLOPS_COUNTER_COUNT; i++)
        exact &= add_saturating(&work->ops[i], more->ops[i]);
    return exact;
}

void gflops_cursor_learn(gflops_cursor *cursor, const gflops_work *work)
{
    for (unsigned word = 0; word < GFLOPS_WORDS; word++)
        if (gflops_words(work)[word] != 0 && !memchr(cursor->used, (int)word, cursor->used_count))
            cursor->used[cursor->used_count++] = (uint8_t)word;
}

uint32_t gflops_account_add(gflops_account *account, unsigned word, uint64_t count)
{
    uint64_t **block = &account->blocks[word / GFLOPS_BLOCK_WORDS];
    if (!*block && !(*block = gflops_allocate_aligned(BLOCK_BYTES)))
        return GFLOPS_INCOMPLETE_LIMIT;
    return add_saturating(&(*block)[word % GFLOPS_BLOCK_WORDS], count) ? 0
                                                                       : GFLOPS_INCOMPLETE_OVERFLOW;
}

uint32_t gflops_cursor_advance(gflops_cursor *cursor, const gflops_work *now,
                               gflops_account *account)
{
    uint32_t lost = 0;
    gflops_cursor_learn(cursor, now);
    for (unsigned word = 0; word < GFLOPS_WORDS; word++) {
        uint64_t distance = gflops_words(now)[word] - gflops_words(&cursor->work)[word];
        if (distance == 0)
            continue;
        lost |= gflops_account_add(account, word, distance);
        gflops_words(&cursor->work)[word] += distance;
    }
    cursor->sum = gflops_work_sum(&cursor->work);
    return lost;
}

bool gflops_account_read(const gflops_account *account, gflops_work *work)
{
    bool exact = true;
    for (unsigned first = 0; first < GFLOPS_WORDS; first += GFLOPS_BLOCK_WORDS) {
        const uint64_t *block = account->blocks[first / GFLOPS_BLOCK_WORDS];
        for (unsigned i = 0; block && i < GFLOPS_BLOCK_WORDS && first + i < GFLOPS_WORDS; i++)
            exact &= add_saturating(&gflops_words(work)[first + i], block[i]);
    }
    return exact;
}

void gflops_account_clear(gflops_account *account)
{
    for (size_t i = 0; i < GFLOPS_BLOCKS; i++)
        if (account->blocks[i])
            memset(account->blocks[i], 0, BLOCK_BYTES);
    account->traced.length = account->hotspots.length = 0;
}

void gflops_account_move(gflops_account *from, gflops_account *to)
{
    for (size_t i = 0; i < GFLOPS_BLOCKS; i++) {
        if (!to->blocks[i]) {
            to->blocks[i] = from->blocks[i];
            from->blocks[i] = NULL;
        }
        for (size_t word = 0; from->blocks[i] && word < GFLOPS_BLOCK_WORDS; word++)
            add_saturating(&to->blocks[i][word], from->blocks[i][word]);
    }
    if (to->traced.length == 0) {
        gflops_lanes empty = to->traced;
        to->traced = from->traced;
        from->traced = empty;
    }
    gflops_lanes_merge(&to->traced, &from->traced);
    gflops_top_k_merge(&to->hotspots, &from->hotspots);
    gflops_account_clear(from);
}
