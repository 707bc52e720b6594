#include "instrument/tracer/cache/simulator.h"

#include "instrument/tracer/base/program.h"
#include "instrument/tracer/cache/hierarchy.h"
#include "instrument/tracer/cache/predictor.h"
#include "instrument/tracer/cache/sites.h"
#include "instrument/tracer/core/reading.h"

#define LAST (GFLOPS_CACHE_LEVELS - 1)
#define RUNS_PER_PLACING 256
/* The source and the destination of a string instruction take turns in such pieces. */
#define PIECE_BYTES 1024
/* So many blocks are followed, and then none for so many records: about a tenth of a burst. */
#define FOLLOWED_BLOCKS 3000
#define UNFOLLOWED_RECORDS 20000
/* A prefetcher is taken to foresee a miss in or beside one of so many pages that missed lately. */
#define STREAMS 61
#define PAGE_LINES 64
#define RECENT_SITES 256
#define RECENT_LINES 61
/* With the GFLOPS_LRU_ bits: a miss that it did not foresee. */
#define SCATTERED (1 << 3)

typedef struct gflops_simulator {
    unsigned era;
    uint32_t runs;
    gflops_shared_cache *l3;
    bool is_starting; /* L1 warms up in microseconds, in which nothing is counted */
    gflops_model own[LAST];
    uint64_t pages[STREAMS];
    uint64_t last_lines[RECENT_SITES][2];
    struct recent_access {
        const gflops_site *site;
        uint64_t address, time;
    } loads[RECENT_SITES], stores[RECENT_LINES]; /* the last of a site; to a line */
    uint64_t time;                               /* in accesses */
    gflops_site *block;                          /* the last that was followed */
    gflops_predictor predictor;
} gflops_simulator;

static unsigned weight_in(const gflops_model *model)
{
    uint32_t warmth = gflops_model_warmth(model, GFLOPS_FULL_WEIGHT);
    return warmth * warmth * warmth / GFLOPS_FULL_WEIGHT / GFLOPS_FULL_WEIGHT ?: 1;
}

static bool is_foreseen(gflops_simulator *simulator, uint64_t line)
{
    uint64_t page = line / PAGE_LINES;
    bool found = false;
    for (uint64_t near = page - 1; near != page + 2; near++)
        found |= simulator->pages[near % STREAMS] == near;
    simulator->pages[page % STREAMS] = page;
    return found;
}

/* The models are fully associative. But a real L1 has one set for each line of a page, which holds
 * about a dozen; and three sampled lines in a row stand for far more. */
static bool conflicts(gflops_simulator *simulator, const gflops_site *site, uint64_t line)
{
    uint64_t *last = simulator->last_lines[(size_t)(site - gflops_sites->sites) % RECENT_SITES];
    bool found = ((line ^ last[0]) | (line ^ last[1])) % PAGE_LINES == 0 && line != last[0] &&
                 line != last[1] && last[0] != last[1];
    last[1] = last[0];
    last[0] = line;
    return found;
}

/* Whether a load walks through a line behind a store that comes later in its loop, as in
 * a[i] = a[i - k] + x. The code alone does not show that where k is a variable. */
static bool follows_store(gflops_simulator *simulator, const gflops_site *site, uint64_t address)
{
    uint64_t line = address / GFLOPS_LINE_BYTES;
    struct recent_access now = {site, address, ++simulator->time};
    struct recent_access *store = &simulator->stores[line % RECENT_LINES];
    if (site->stores) {
        *store = now;
        return false;
    }
    struct recent_access *last =
        &simulator->loads[(size_t)(site - gflops_sites->sites) % RECENT_SITES];
    bool found = last->site == site && last->address / GFLOPS_LINE_BYTES == line &&
                 store->address / GFLOPS_LINE_BYTES == line && store->time > last->time &&
                 store->site->address > site->address &&
                 (address > last->address ? store->address >= address
                                          : address < last->address && store->address <= address);
    *last = now;
    return found;
}

/* Both the argument and the result are GFLOPS_LRU_ bits: what arrives here, and at the next level.
 */
static inline __attribute__((always_inline)) unsigned
pass(gflops_task *task, gflops_site *site, unsigned level, uint64_t line, unsigned arriving)
{
    gflops_simulator *simulator = task->journal.simulator;
    gflops_model *model = level == LAST ? &simulator->l3->model : &simulator->own[level];
    bool weighs = level > 0 && task->journal.burst.number;
    if (level == LAST)
        gflops_mutex_lock(&simulator->l3->mutex);
    unsigned weight = weighs ? weight_in(model) : 1;
    unsigned caused = gflops_model_touch(model, line, arriving & GFLOPS_LRU_DIRTIED);
    if (level == LAST)
        gflops_mutex_unlock(&simulator->l3->mutex);

    const unsigned both = GFLOPS_LRU_FETCHED | GFLOPS_LRU_DIRTIED;
    if (simulator->is_starting)
        return caused & both;
    unsigned arrivals = weight * ((arriving & both) == both ? 2 : 1);
    unsigned scattered = arriving & SCATTERED;
    if (level == 0 && caused & GFLOPS_LRU_FETCHED && gflops_program &&
        !is_foreseen(simulator, line))
        scattered = SCATTERED;
    if (level == 0 && gflops_program && conflicts(simulator, site, line))
        gflops_site_count(task, site, 0, GFLOPS_LINE_CONFLICTS, model->shift, 1);
    if (scattered && caused & GFLOPS_LRU_FETCHED)
        gflops_site_count(task, site, level, GFLOPS_LINE_SCATTERED, model->shift, weight);
    if (weighs)
        gflops_site_count(task, site, level, GFLOPS_LINE_ARRIVED, model->shift, arrivals);
    if (caused & GFLOPS_MODEL_GUESSED)
        gflops_site_count(task, site, level, GFLOPS_LINE_GUESSED, model->shift, arrivals);
    if (caused & GFLOPS_LRU_FETCHED)
        gflops_site_count(task, site, level, GFLOPS_LINE_FETCHED, model->shift, weight);
    if (caused & GFLOPS_LRU_DIRTIED)
        gflops_site_count(task, site, level, GFLOPS_LINE_DIRTIED, model->shift, weight);
    return (caused & both) | (caused & GFLOPS_LRU_FETCHED ? scattered : 0);
}

static void touch(gflops_task *task, gflops_site *site, uint64_t line, bool stores)
{
    gflops_simulator *simulator = task->journal.simulator;
    simulator->is_starting = gflops_model_is_starting(&simulator->own[0]);
    uint32_t hash = gflops_arch_hash_line(line);
    unsigned caused = GFLOPS_LRU_FETCHED | (stores ? GFLOPS_LRU_DIRTIED : 0);
    caused = gflops_model_sees(&simulator->own[0], hash) ? pass(task, site, 0, line, caused) : 0;
    if (caused && gflops_model_sees(&simulator->own[1], hash))
        caused = pass(task, site, 1, line, caused);
    if (caused && gflops_model_sees(&simulator->l3->model, hash))
        pass(task, site, LAST, line, caused);
}

static void touch_range(gflops_task *task, gflops_site *site, uintptr_t address, uint64_t size,
                        bool stores)
{
    for (uint64_t line = address / GFLOPS_LINE_BYTES;
         line <= (address + size - 1) / GFLOPS_LINE_BYTES; line++)
        if (task->journal.is_sampled[(uint8_t)gflops_arch_hash_line(line)])
            touch(task, site, line, stores);
}

/* It is taken to go upwards. */
static void take_string(gflops_task *task, gflops_site *site, const uint64_t *record)
{
    uint64_t source = record[1], destination = record[2], size = record[3] * site->element_bytes;
    for (uint64_t done = 0; done < size; done += PIECE_BYTES) {
        uint64_t piece = size - done < PIECE_BYTES ? size - done : PIECE_BYTES;
        if (site->loads)
            touch_range(task, site, source + done, piece, false);
        if (site->stores)
            touch_range(task, site, destination + done, piece, true);
    }
}

/* A block tells where the one before it went. Nothing counts while the history is still that of the
 * last time that blocks were followed. */
static void take_block(gflops_task *task, gflops_site *next)
{
    gflops_simulator *simulator = task->journal.simulator;
    gflops_site *site = task->journal.records++ > 0 ? simulator->block : NULL;
    simulator->block = next;
    if (!site)
        return;
    bool taken = site->block.is_conditional && next->address != site->address + site->block.length;
    bool predicted =
        !site->block.is_conditional ||
        gflops_predictor_learn(&simulator->predictor, site->address + site->block.last, taken);
    if (task->journal.records <= GFLOPS_PREDICTOR_HISTORY)
        return;
    gflops_site_count_block(task, site, GFLOPS_BLOCK_SEEN);
    if (taken)
        gflops_site_count_block(task, site, GFLOPS_BLOCK_TAKEN);
    if (!predicted)
        gflops_site_count_block(task, site, GFLOPS_BLOCK_MISPREDICTED);
}

/* Returns the record's length in words. */
static size_t take_record(gflops_task *task, gflops_site *site, const uint64_t *record)
{
    if (site->block.length) {
        take_block(task, site);
        return 1;
    }
    task->journal.records += !task->journal.follows_blocks;
    if (site->element_bytes) {
        take_string(task, site, record);
        return GFLOPS_STRING_RECORD_WORDS;
    }
    if (gflops_program && follows_store(task->journal.simulator, site, record[1]))
        gflops_site_count(task, site, 0, GFLOPS_LINE_CARRIED, 0, 1);
    touch(task, site, record[1] / GFLOPS_LINE_BYTES, site->stores);
    return GFLOPS_RECORD_WORDS;
}

static void enter_burst(gflops_simulator *simulator, const gflops_burst *burst)
{
    for (unsigned level = 0; level < LAST; level++)
        gflops_model_enter_burst(&simulator->own[level], burst->number);
    gflops_mutex_lock(&simulator->l3->mutex);
    gflops_model_enter_burst(&simulator->l3->model, burst->number);
    gflops_mutex_unlock(&simulator->l3->mutex);
}

static bool prepare(gflops_journal *journal)
{
    if (!journal->simulator && !(journal->simulator = gflops_kernel_map(sizeof(gflops_simulator))))
        return false;
    gflops_simulator *simulator = journal->simulator;
    if (!journal->has_models || simulator->era != gflops_cache_era) {
        for (unsigned level = 0; level < LAST; level++)
            gflops_hierarchy_reset(&simulator->own[level], level);
        simulator->runs = 0;
        simulator->era = gflops_cache_era;
        journal->has_models = true;
    }
    if (simulator->runs % RUNS_PER_PLACING == 0 && !(simulator->l3 = gflops_hierarchy_l3()))
        return false;
    simulator->runs++;
    if (journal->burst.number)
        enter_burst(simulator, &journal->burst);
    return true;
}

void gflops_simulator_run(gflops_task *task, bool at_call)
{
    gflops_journal *journal = &task->journal;
    uint64_t began = gflops_arch_ticks();
    const uint64_t *record = journal->words, *end = record + gflops_journal_length(journal);
    journal->position = GFLOPS_JOURNAL_START;
    if (!prepare(journal)) {
        gflops_reading_note_undercount(GFLOPS_UNDERCOUNT_LIMIT);
        return;
    }
    gflops_site *site;
    do {
        site = &gflops_sites->sites[(uint32_t)record[0]];
        record += take_record(task, site, record);
    } while (record < end);
    if (journal->records > (journal->follows_blocks ? FOLLOWED_BLOCKS : UNFOLLOWED_RECORDS))
        gflops_journal_follow_blocks(journal, !journal->follows_blocks);

    uint64_t ticks = gflops_arch_ticks() - began;
    gflops_site_count_cost(
        task, site, at_call ? GFLOPS_METRIC_probe_cycles : GFLOPS_METRIC_simulator_cycles, ticks);
    task->unread = true;
}
