/* The terminal keeps its screen, its cursor and its modes, and no signal comes in the middle of a
 * frame, so there is nothing to restore however this ends. */
#include "tools/commands/watch.h"

#include "lib/base/message.h"
#include "lib/model/snapshot.h"
#include "lib/text/page.h"
#include "tools/commands/watch_files.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_SCREEN "\033[H\033[J"
#define USUAL_ROWS 24

/* Of more files than this, only the snapshots that are longest in coming are named. */
#define MAX_NAMED 4

typedef struct text {
    char *bytes;
    size_t size;
} text;

typedef struct follower {
    const gflops_following *following;
    gflops_watcher watcher;
    /* On a terminal: the last report, and whether making it failed. */
    text report;
    bool failed;
    /* Elsewhere: the state when it was last told. */
    const char *awaited;
    size_t overdue;
} follower;

bool gflops_follow_parse_interval(const char *value, void *target)
{
    double *seconds = target;
    *seconds = GFLOPS_FOLLOW_SECONDS;
    if (!value || (gflops_snapshot_parse_interval(value, seconds) && *seconds > 0))
        return true;
    gflops_message_error("--watch takes a duration " GFLOPS_SNAPSHOT_INTERVALS ", not '%s'", value);
    return false;
}

static bool is_overdue(const gflops_followed *file)
{
    return file->snapshot.taken && gflops_stamp_is_overdue(file->snapshot);
}

static size_t count_overdue(const gflops_watcher *watcher)
{
    size_t count = 0;
    for (size_t i = 0; i < watcher->count; i++)
        count += is_overdue(&watcher->files[i]);
    return count;
}

static void print_file(const gflops_followed *file, gflops_page *page)
{
    if (!file->snapshot.taken) {
        gflops_page_item(page, GFLOPS_TONE_FAINT, "", "%s: %s.", file->path,
                         file->unreadable ? "cannot be read" : "final");
        return;
    }
    bool overdue = is_overdue(file);
    gflops_page_item(page, overdue ? GFLOPS_TONE_WARNING : GFLOPS_TONE_PLAIN, "",
                     "%s: snapshot, %.0f s old%s.", file->path,
                     fmax(gflops_stamp_age(file->snapshot), 0),
                     overdue ? "; its program may have been killed" : "");
}

static int by_age(const void *a, const void *b)
{
    int64_t first = ((const gflops_followed *)a)->snapshot.taken;
    int64_t second = ((const gflops_followed *)b)->snapshot.taken;
    return (first > second) - (first < second);
}

static void print_oldest(const gflops_watcher *watcher, gflops_page *page)
{
    gflops_followed *snapshots = calloc(watcher->count, sizeof *snapshots);
    if (!snapshots)
        return;
    size_t count = 0;
    for (size_t i = 0; i < watcher->count; i++)
        if (watcher->files[i].snapshot.taken)
            snapshots[count++] = watcher->files[i];
    qsort(snapshots, count, sizeof *snapshots, by_age);

    gflops_page_item(page, GFLOPS_TONE_PLAIN, "", "Snapshots: %zu of %zu files%s", count,
                     watcher->count, count > MAX_NAMED ? ". The oldest:" : ".");
    for (size_t i = 0; i < count && i < MAX_NAMED; i++)
        print_file(&snapshots[i], page);
    free(snapshots);
}

static void print_state(const gflops_watcher *watcher, FILE *out, int fd)
{
    gflops_page page = gflops_page_text(out, fd);
    if (watcher->awaited)
        gflops_page_item(&page, GFLOPS_TONE_PLAIN, "", "Waiting for %s.", watcher->awaited);
    if (watcher->missing_ranks > 0)
        gflops_page_item(&page, GFLOPS_TONE_PLAIN, "", "Waiting for %zu more of the job's ranks.",
                         watcher->missing_ranks);
    if (watcher->count > MAX_NAMED)
        print_oldest(watcher, &page);
    else
        for (size_t i = 0; i < watcher->count; i++)
            print_file(&watcher->files[i], &page);
}

static bool report_to(const follower *f, FILE *out)
{
    const char **paths = calloc(f->watcher.count, sizeof *paths);
    if (!paths)
        return gflops_message_out_of_memory();
    for (size_t i = 0; i < f->watcher.count; i++)
        paths[i] = f->watcher.files[i].path;
    bool reported =
        f->following->report(f->following->context, (gflops_files){paths, f->watcher.count}, out);
    free(paths);
    return reported;
}

static bool has_new_snapshots(const gflops_watcher *watcher)
{
    for (size_t i = 0; i < watcher->count; i++)
        if (watcher->files[i].unreadable)
            return false;
    return watcher->changed && watcher->count > 0;
}

static void append_state(const follower *f)
{
    FILE *out = f->following->is_text ? stdout : stderr;
    print_state(&f->watcher, out, fileno(out));
    if (f->following->is_text)
        putchar('\n');
    fflush(out);
}

/* A report that fails, as when a filter matches nothing yet, may succeed with the next snapshot. */
static void append(follower *f)
{
    size_t overdue = count_overdue(&f->watcher);
    bool is_new = has_new_snapshots(&f->watcher);
    if (is_new || overdue > f->overdue || f->watcher.awaited != f->awaited)
        append_state(f);
    if (is_new && report_to(f, stdout) && f->following->is_text)
        putchar('\n');
    fflush(stdout);
    f->overdue = overdue;
    f->awaited = f->watcher.awaited;
}

static bool renew_report(follower *f)
{
    free(f->report.bytes);
    f->report = (text){0};
    FILE *out = open_memstream(&f->report.bytes, &f->report.size);
    bool reported = out && report_to(f, out);
    return out && fclose(out) == 0 && reported;
}

/* What scrolled off the top would be lost, and that is where the state and the regions are. */
static void print_screenful(const char *frame)
{
    struct winsize size = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    int rows = size.ws_row ?: USUAL_ROWS;
    const char *end = frame;
    for (int row = 2; row < rows && strchr(end, '\n'); row++)
        end = strchr(end, '\n') + 1;

    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    printf(CLEAR_SCREEN "%.*s%s", (int)(end - frame), frame, *end ? "…\n" : "");
    fflush(stdout);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

/* The cause of a failure stays on the screen until the files change. */
static void redraw(follower *f)
{
    if (has_new_snapshots(&f->watcher))
        f->failed = !renew_report(f);
    text frame;
    FILE *out = f->failed ? NULL : open_memstream(&frame.bytes, &frame.size);
    if (!out)
        return;
    print_state(&f->watcher, out, STDOUT_FILENO);
    if (f->report.size > 0)
        fprintf(out, "\n%s", f->report.bytes);
    if (fclose(out) == 0)
        print_screenful(frame.bytes);
    free(frame.bytes);
}

static bool can_redraw(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

/* False as soon as nobody reads the output. */
static bool wait_for_next_look(double seconds)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    return poll(&output, 1, (int)ceil(1e3 * seconds)) <= 0 && !ferror(stdout);
}

/* getopt takes an optional value only after '='. This would wait for a file named "30s". */
static bool has_stray_interval(gflops_files names)
{
    double seconds;
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.paths[i];
        if (gflops_snapshot_parse_interval(name, &seconds) && access(name, F_OK) != 0) {
            gflops_message_error("there is no file '%s'; for an interval, write --watch=%s", name,
                                 name);
            return true;
        }
    }
    return false;
}

bool gflops_follow(const gflops_following *following)
{
    if (has_stray_interval(following->names))
        return false;
    follower f = {.following = following};
    bool redraws = following->is_text && can_redraw(), has_shown = false, succeeded;
    while ((succeeded = gflops_watcher_poll(&f.watcher, following->names))) {
        if (gflops_watcher_is_over(&f.watcher)) {
            if (has_shown && redraws)
                fputs(CLEAR_SCREEN, stdout);
            else if (has_shown)
                append_state(&f);
            fflush(stdout);
            succeeded = report_to(&f, stdout);
            break;
        }
        if (redraws)
            redraw(&f);
        else
            append(&f);
        has_shown = true;
        if (!wait_for_next_look(following->interval))
            break;
    }
    free(f.report.bytes);
    gflops_watcher_free(&f.watcher);
    return succeeded;
}
