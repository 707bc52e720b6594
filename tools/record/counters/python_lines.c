/* A slot's total is known, and so is the part that the tracer has given to frames. The rest was
 * done in gaps, and is split here by what windows predicted (instrument/tracer/python/gaps.h). The
 * program may have written anything into the records. */
#include "tools/record/counters/python_lines.h"

#include "lib/model/fields/record.h"
#include "lib/model/profile/code_owner.h"
#include "tools/record/counters/shared_files.h"
#include "tools/record/sampler/timer_samples.h"

#include <math.h>
#include <sys/param.h>

/* A library's frame with less of the process's flop and time is counted with its caller. */
#define LEAST_SHARE 0.001

#define NO_LINES "Python's own lines are not shown: "
static const char *const warnings[GFLOPS_PYTHON_SUPPORT_COUNT] = {
    [GFLOPS_PYTHON_TOO_OLD] = NO_LINES "this Python is older than 3.10.",
    [GFLOPS_PYTHON_UNKNOWN_VERSION] = NO_LINES "this Python is newer than 3.14, or a preview.",
    [GFLOPS_PYTHON_FREE_THREADED] = NO_LINES "this Python is a free-threaded build.",
    [GFLOPS_PYTHON_PYPY] = NO_LINES "this is PyPy, and only CPython's frames can be read.",
    [GFLOPS_PYTHON_UNREADABLE] = NO_LINES "this build of Python has frames that cannot be read.",
    [GFLOPS_PYTHON_OUT_OF_ROOM] = "Python's calls were too many to keep, so its lines lack some "
                                  "time, and some of their flop may be another line's.",
};

typedef struct slot_sum {
    double exact, estimated, predicted;
} slot_sum;

/* One for each record. */
typedef struct frame_sum {
    char *name, *file; /* of code */
    uint32_t kept;     /* the frame that its cost is counted with, or 0 */
    bool is_needed;
    double flop, seconds; /* with the frames under it */
    double estimated_flop, flop_error;
    gflops_lanes lanes;
    size_t index; /* in the profile */
} frame_sum;

typedef struct frame_count {
    uint32_t frame, kind;

    double count;
} frame_count;

typedef struct splitting {
    const gflops_image_reader *reader;
    gflops_python_record *records;
    uint32_t count;
    slot_sum *slots;
    frame_sum *frames;
    gflops_set counts;
    bool out_of_memory;
} splitting;

static bool is_a(const splitting *s, uint32_t number, gflops_python_record_kind kind)
{
    return number > 0 && number < s->count && s->records[number].kind == kind;
}

/* Returns the number of the next record. */
static uint32_t check_code(splitting *s, uint32_t number)
{
    gflops_python_record *record = &s->records[number];
    uint32_t length = MIN(record->code.text_records, s->count - number - 1);
    char *text = (char *)(record + 1), *end = text + length * sizeof *record;
    char *file = memchr(text, '\0', (size_t)(end - text));
    if (file && memchr(file + 1, '\0', (size_t)(end - file - 1)))
        s->frames[number] = (frame_sum){strdup(text), .file = strdup(file + 1)};
    if (!s->frames[number].name || !s->frames[number].file)
        record->kind = 0;
    memset(text, 0, (size_t)(end - text));
    return number + 1 + length;
}

/* Records that name what is not there lose their kind. */
static void check_records(splitting *s)
{
    for (uint32_t i = 1; i < s->count;
         i = is_a(s, i, GFLOPS_RECORD_CODE) ? check_code(s, i) : i + 1) {
        gflops_python_record *record = &s->records[i];
        const gflops_frame_record *frame = &record->frame;
        const gflops_work_record *work = &record->work;
        if (record->kind == GFLOPS_RECORD_FRAME &&
            (frame->code >= i || !is_a(s, frame->code, GFLOPS_RECORD_CODE) || frame->caller >= i ||
             (frame->caller && !is_a(s, frame->caller, GFLOPS_RECORD_FRAME))))
            record->kind = 0;
        if (record->kind == GFLOPS_RECORD_WORK &&
            (work->slot >= s->reader->slot_count || work->frame >= i ||
             (work->frame && !is_a(s, work->frame, GFLOPS_RECORD_FRAME))))
            record->kind = 0;
    }
}

static slot_sum sum_of(const gflops_work_record *work)
{
    return (slot_sum){(double)work->exact + (double)work->recent, (double)work->estimated,
                      (double)work->predicted};
}

/* Its share of the slot's rest, by the best evidence that there is. */
static double share_of_rest(slot_sum own, slot_sum all)
{
    if (all.predicted > 0)
        return own.predicted / all.predicted;
    if (all.estimated > 0)
        return own.estimated / all.estimated;
    return all.exact > 0 ? own.exact / all.exact : 0;
}

/* Two standard errors, from the scatter of the windows; and one window's worth, for another frame
 * that all have missed. The excesses are half of the absolute deviations, whose mean is 0.8 of the
 * standard one. */
static double error_of(const gflops_work_record *work, double estimated)
{
    double windows = fmax(work->windows, 1);
    return 2 * (2 * fabs((double)work->excess) / 0.8) / sqrt(windows) + fabs(estimated) / windows;
}

static void add_work(splitting *s, const gflops_work_record *work)
{
    gflops_slot_work slot = gflops_image_slot(s->reader, work->slot);
    slot_sum own = sum_of(work), all = s->slots[work->slot];
    double rest = slot.counter - all.exact - all.estimated;
    double estimated = own.estimated + rest * share_of_rest(own, all);
    frame_sum *frame = &s->frames[work->frame];
    frame->flop += (own.exact + estimated) * slot.flop;
    frame->estimated_flop += fabs(estimated * slot.flop);
    frame->flop_error += error_of(work, estimated) * fabs(slot.flop);
    for (uint32_t i = 0; i < slot.item_count; i++) {
        const gflops_item *item = &slot.items[i];
        if (!gflops_kind_is_lanes(item->kind))
            continue;
        uint32_t number = gflops_set_get(
            &s->counts, &(frame_count){work->frame, .kind = item->kind}, GFLOPS_SET_MAX);
        s->out_of_memory |= !number;
        if (number)
            ((frame_count *)gflops_set_item(&s->counts, number))->count +=
                (own.exact + estimated) * item->count / slot.divisor;
    }
}

static uint64_t nearest_count(double count)
{
    return (uint64_t)fmin(fmax(round(count), 0), 0x1p63);
}

static void split_work(splitting *s)
{
    for (uint32_t i = 1; i < s->count; i++) {
        if (!is_a(s, i, GFLOPS_RECORD_WORK))
            continue;
        slot_sum own = sum_of(&s->records[i].work), *all = &s->slots[s->records[i].work.slot];
        *all = (slot_sum){all->exact + own.exact, all->estimated + own.estimated,
                          all->predicted + own.predicted};
    }
    for (uint32_t i = 1; i < s->count; i++)
        if (is_a(s, i, GFLOPS_RECORD_WORK))
            add_work(s, &s->records[i].work);
    for (uint32_t i = 1; i <= s->counts.count; i++) {
        const frame_count *sum = gflops_set_item(&s->counts, i);
        s->out_of_memory |= gflops_lanes_add(&s->frames[sum->frame].lanes, (gflops_kind)sum->kind,
                                             nearest_count(sum->count)) != 0;
    }
}

/* A sleep is a line's time only where it is a wait for workers. */
static gflops_cost time_of(const splitting *s, gflops_set *times, uint32_t number)
{
    uint32_t found = times->count ? gflops_set_get(times, &number, 0) : 0;
    if (!found)
        return (gflops_cost){0};
    const gflops_python_time *time = gflops_set_item(times, found);
    uint64_t samples = time->awake + (s->records[number].frame.has_workers ? time->asleep : 0);
    return (gflops_cost){.samples = samples, .seconds = (double)samples * time->period};
}

/* As in Python's tracebacks, the frames that carry out an import are left out. */
static void choose_frames(splitting *s, gflops_set *times)
{
    const frame_sum *all = &s->frames[0];
    for (uint32_t i = s->count; --i > 0;) {
        if (!is_a(s, i, GFLOPS_RECORD_FRAME))
            continue;
        frame_sum *frame = &s->frames[i], *caller = &s->frames[s->records[i].frame.caller];
        frame->seconds += time_of(s, times, i).seconds;
        frame->is_needed |=
            !gflops_script_file_is_library(s->frames[s->records[i].frame.code].file) &&
            (frame->lanes.length > 0 || frame->flop > 0 || frame->seconds > 0);
        caller->flop += frame->flop;
        caller->seconds += frame->seconds;
        caller->is_needed |= frame->is_needed;
    }
    for (uint32_t i = 1; i < s->count; i++) {
        if (!is_a(s, i, GFLOPS_RECORD_FRAME))
            continue;
        frame_sum *frame = &s->frames[i];
        uint32_t caller = s->frames[s->records[i].frame.caller].kept;
        double least = caller ? LEAST_SHARE : 0;
        bool matters = frame->is_needed || frame->flop > least * all->flop ||
                       frame->seconds > least * all->seconds;
        bool imports =
            caller && strstr(s->frames[s->records[i].frame.code].file, "<frozen importlib");
        frame->kept = matters && !imports ? i : caller;
    }
}

static bool add_frame(splitting *s, uint32_t number, gflops_whole *whole)
{
    const gflops_frame_record *record = &s->records[number].frame;
    uint32_t caller = s->frames[record->caller].kept;
    s->frames[number].index = whole->script_frame_count;
    gflops_script_frame *frame = GFLOPS_APPEND(whole->script_frames, whole->script_frame_count);
    if (!frame)
        return false;
    *frame = (gflops_script_frame){
        .parent = caller ? s->frames[caller].index : GFLOPS_NO_PARENT,
        .name = strdup(s->frames[record->code].name),
        .file = strdup(s->frames[record->code].file),
        .first_line = s->records[record->code].code.first_line,
        .line = record->line,
    };
    if (frame->name && frame->file)
        return true;
    free(frame->name);
    free(frame->file);
    whole->script_frame_count--;
    return false;
}

static bool add_frames(splitting *s, gflops_set *times, gflops_profile *profile)
{
    gflops_whole *whole = &profile->whole;
    uint32_t *incomplete = &profile->total.incomplete;
    bool good = true;
    for (uint32_t i = 1; good && i < s->count; i++) {
        const frame_sum *frame = &s->frames[i];
        if (!frame->kept)
            continue;
        gflops_cost cost = time_of(s, times, i);
        cost.threads = MAX(s->records[i].frame.threads, 1);
        cost.estimated_flop = nearest_count(frame->estimated_flop);
        cost.flop_error = nearest_count(frame->flop_error);
        good = (frame->kept != i || add_frame(s, i, whole)) &&
               gflops_tally_set_lanes(&cost.tally, &frame->lanes, incomplete) == 0 &&
               gflops_cost_add(&whole->script_frames[s->frames[frame->kept].index].cost, &cost,
                               incomplete) == 0;
        gflops_tally_free(&cost.tally);
    }
    return good && gflops_record_join(&gflops_whole_schema, whole, incomplete) == 0;
}

static int warn_once(gflops_profile *profile, uint32_t support)
{
    const char *warning = support < LENGTH(warnings) ? warnings[support] : NULL;
    for (size_t i = 0; warning && i < profile->warning_count; i++)
        if (strcmp(profile->warnings[i], warning) == 0)
            return 0;
    return warning ? gflops_profile_warn(profile, "%s", warning) : 0;
}

int gflops_python_lines_add(const gflops_image_reader *reader, gflops_set *times,
                            gflops_profile *profile)
{
    const gflops_shared_python *python = &reader->image->python;
    splitting s = {reader, .count = python->count, .counts = GFLOPS_SET_OF(frame_count, kind)};
    int status = warn_once(profile, python->support);
    if (status != 0 || s.count == 0 || s.count > GFLOPS_MAX_PYTHON_RECORDS)
        return status;

    s.records = calloc(s.count, sizeof *s.records);
    s.frames = calloc(s.count, sizeof *s.frames);
    s.slots = calloc(reader->slot_count + 1, sizeof *s.slots);
    s.out_of_memory = !s.records || !s.frames || !s.slots;
    if (!s.out_of_memory && gflops_shared_files_read(reader->shared_counters, &python->records, 0,
                                                     s.count * sizeof *s.records, s.records)) {
        check_records(&s);
        split_work(&s);
        choose_frames(&s, times);
        s.out_of_memory |= !add_frames(&s, times, profile);
    }
    for (uint32_t i = 0; s.frames && i < s.count; i++) {
        free(s.frames[i].name);
        free(s.frames[i].file);
        gflops_lanes_free(&s.frames[i].lanes);
    }
    free(s.records);
    free(s.frames);
    free(s.slots);
    gflops_set_free(&s.counts);
    return s.out_of_memory ? -ENOMEM : 0;
}
