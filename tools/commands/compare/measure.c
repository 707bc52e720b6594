#include "tools/commands/compare/measure.h"

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "tools/commands/compare/round.h"
#include "tools/commands/input/runs.h"
#include "tools/record/launch/profile_folder.h"
#include "tools/record/launch/program.h"

#include <glob.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#define DEFAULT_BUDGET_SECONDS 30
/* A time gate gets so many times the rounds of a first interval. */
#define GATE_ROUNDS_FACTOR 3
/* A run may take so many times the budget. */
#define PATIENCE_FACTOR 10
#define LEAST_PATIENCE_SECONDS 30
/* For a benchmark in one round. More rounds tell more than longer ones, unless starting is slow. */
#define LEAST_BENCHMARK_SECONDS 0.008
#define MOST_BENCHMARK_SECONDS 0.1
#define SHELL "/bin/sh"

/* The folder leaves room in a socket's address for the names inside it. */
#define FOLDER_SIZE 80
#define PATH_SIZE 100

typedef struct measurement {
    const char *folder;
    struct side_files {
        char profiles[PATH_SIZE], turns[PATH_SIZE];
        const char *argv[10];
        char *script; /* from malloc */
    } files[GFLOPS_SIDE_COUNT];
    gflops_side sides[GFLOPS_SIDE_COUNT];
    gflops_round_plan round;
    bool counts_flop; /* this round is under gflops run */
} measurement;

/* Whether the shell would only start one program. It can then become that program, whose time
 * waiting for a core is otherwise lost to us. */
static bool is_one_program(const char *command)
{
    command += strspn(command, " \t");
    int length = (int)strcspn(command, " \t");
    if (strpbrk(command, ";&|(`\n") || (int)strcspn(command, "=<>#") < length)
        return false;
    char *name = strndup(command, length), *path = name ? gflops_program_path(name) : NULL;
    bool found = path || memchr(command, '/', length);
    free(name);
    free(path);
    return found;
}

/* The two sides' settings are equally long, since their length moves the stack. */
static bool open_side(measurement *all, int index, const char *command, bool execs)
{
    struct side_files *files = &all->files[index];
    const char *title = index == GFLOPS_OLD ? "old" : "new";
    char *script;
    if (asprintf(&script, "%s%s", execs ? "exec " : "", command) < 0)
        return gflops_message_out_of_memory();
    *files = (struct side_files){.argv = {SHELL, "-c", script}, .script = script};
    snprintf(files->profiles, PATH_SIZE, "%s/%s-%%p.json", all->folder, title);
    snprintf(files->turns, PATH_SIZE, "%s/%s", all->folder, title);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, files->turns, PATH_SIZE);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    all->sides[index] = (gflops_side){title,
                                      command,
                                      {files->argv, files->profiles, files->turns, true},
                                      NAN,
                                      .listener = listener};
    if (listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return true;
    gflops_message_error("cannot listen at %s: %s", files->turns, strerror(errno));
    return false;
}

/* Reads and removes the profiles that a side's processes wrote. Without any it has only a time. */
static bool take_run(const measurement *all, int index, gflops_runs *runs)
{
    const gflops_side *side = &all->sides[index];
    gflops_runs_free(runs);
    gflops_compared_run *run = calloc(1, sizeof *run);
    if (!run)
        return gflops_message_out_of_memory();
    *runs = (gflops_runs){side->command, run, 1};
    char pattern[PATH_SIZE];
    snprintf(pattern, sizeof pattern, "%s/%s-*.json", all->folder, side->title);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    gflops_files files = {(const char *const *)found.gl_pathv, found.gl_pathc};
    bool read =
        files.count == 0 || gflops_input_read(&run->profile, files, (gflops_files){0}, NULL);
    for (size_t i = 0; i < files.count; i++)
        unlink(files.paths[i]);
    globfree(&found);
    if (read && side->seen.count > 0 && run->profile.benchmark_count == 0) {
        gflops_message_error("the %s command ran benchmarks, but left no profile at the GFLOPS_OUT "
                             "that it was given: %s",
                             side->title, side->command);
        return false;
    }
    run->profile.total.seconds = side->end.seconds;
    /* The times that are shown are of the other rounds. */
    gflops_profile *profile = &run->profile;
    profile->total.seconds_traced &= !all->counts_flop;
    for (size_t i = 0; i < profile->region_count; i++)
        profile->regions[i].seconds_traced &= !all->counts_flop;
    run->label = strdup(side->command);
    return read && ((run->label &&
                     gflops_view_build(&run->view, &run->profile, &(gflops_selection){0}) == 0) ||
                    gflops_message_out_of_memory());
}

static bool run_round(measurement *all, gflops_runs runs[GFLOPS_SIDE_COUNT])
{
    all->round.answer.cpu = sched_getcpu();
    if (!gflops_round_run(&all->round, all->sides))
        return false;
    gflops_command_end *old = &all->sides[GFLOPS_OLD].end, *new = &all->sides[GFLOPS_NEW].end;
    if (!isnan(old->queued_seconds + new->queued_seconds)) {
        old->seconds -= old->queued_seconds;
        new->seconds -= new->queued_seconds;
    }
    return take_run(all, GFLOPS_OLD, &runs[GFLOPS_OLD]) &&
           take_run(all, GFLOPS_NEW, &runs[GFLOPS_NEW]);
}

/* Each side is first once in two pairs, in an order that no periodic load can follow. */
static void plan_round(measurement *all, size_t number)
{
    gflops_round_plan *round = &all->round;
    const gflops_side *side = &all->sides[GFLOPS_OLD];
    round->first = number % 2 ? !round->first
                              : (int)(gflops_key_of(gflops_clock_nanoseconds(), 0, 0, 0).low & 1);
    double startup = side->seen.count > 0 ? side->startup_seconds / (double)side->seen.count : 0;
    round->answer.microseconds =
        (uint32_t)(1e6 * fmin(fmax(startup, LEAST_BENCHMARK_SECONDS), MOST_BENCHMARK_SECONDS));
    round->answer.counts = number == 0;
    for (int index = 0; index < GFLOPS_SIDE_COUNT; index++)
        all->sides[index].supervised.keeps_stdout = number == 0;
}

/* A program that is linked with an earlier release takes no turns. The other must then be timed as
 * that one is, from the first round on. */
static bool run_first_round(measurement *all, gflops_runs *sides, gflops_pairs *pairs)
{
    plan_round(all, 0);
    if (!run_round(all, sides))
        return false;
    bool any_took_turns = false;
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        bool took_turns = all->sides[side].seen.count > 0;
        pairs->unaligned |= !took_turns && sides[side].items->profile.benchmark_count > 0;
        any_took_turns |= took_turns;
    }
    for (int side = 0; pairs->unaligned && side < GFLOPS_SIDE_COUNT; side++)
        all->sides[side].supervised.turns = "";
    return !(pairs->unaligned && any_took_turns) || run_round(all, sides);
}

/* The default budget is stretched for a slow program. That must not depend on which side of the
 * limit a time is, or the rounds would go on until a doubtful one passed. */
static bool wants_round(const gflops_comparison *comparison, const gflops_gates *gates,
                        double budget, double seconds)
{
    const gflops_pairs *pairs = comparison->pairs;
    if (pairs->rounds == GFLOPS_COMPARE_MAX_RUNS || gflops_gates_are_decided(gates, comparison))
        return false;
    if (budget > 0)
        return seconds < budget;
    size_t factor = gates->items[GFLOPS_GATE_TIME].set ? GATE_ROUNDS_FACTOR : 1;
    bool enough = gflops_pairs_rank(pairs, pairs->rounds / factor) > 0;
    return seconds < DEFAULT_BUDGET_SECONDS * (enough ? 1 : PATIENCE_FACTOR);
}

static bool run_rounds(measurement *all, double budget, const gflops_gates *gates,
                       gflops_runs *sides, gflops_pairs *pairs)
{
    uint64_t start = gflops_clock_nanoseconds();
    gflops_runs latest[GFLOPS_SIDE_COUNT] = {0};
    bool ran = run_first_round(all, sides, pairs);
    for (const gflops_runs *runs = sides; ran; runs = latest) {
        gflops_comparison comparison = {0};
        ran =
            gflops_pairs_add(pairs, runs) == 0 &&
            gflops_comparison_build(&comparison, sides[GFLOPS_OLD], sides[GFLOPS_NEW], pairs) == 0;
        if (!ran)
            gflops_message_out_of_memory();
        double seconds = (double)(gflops_clock_nanoseconds() - start) / 1e9;
        bool goes_on = ran && wants_round(&comparison, gates, budget, seconds);
        gflops_comparison_free(&comparison);
        if (!goes_on)
            break;
        if (gflops_progress_due(&all->round.progress))
            gflops_progress_show(&all->round.progress, "round %zu, after %.0f s", pairs->rounds + 1,
                                 seconds);
        plan_round(all, pairs->rounds);
        ran = run_round(all, latest);
    }
    gflops_progress_clear(&all->round.progress);
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        gflops_runs_free(&latest[side]);
    return ran;
}

static bool counts_itself(const gflops_compared_run *run)
{
    return run->profile.benchmark_count > 0 || run->view.total.metrics.flop > 0;
}

/* One more round, under gflops run, and not timed. */
static bool count_flop(measurement *all, gflops_runs *sides)
{
    all->counts_flop = true;
    all->round.most_seconds *= PATIENCE_FACTOR;
    for (int index = 0; index < GFLOPS_SIDE_COUNT; index++) {
        struct side_files *files = &all->files[index];
        const char *argv[LENGTH(files->argv)] = {"/proc/self/exe", "run", "-q", "-o",
                                                 files->profiles,  SHELL, "-c", sides[index].label};
        memcpy((void *)files->argv, (void *)argv, sizeof argv);
        /* A profile from the program's own library would have the same work again. */
        all->sides[index].supervised.profiles = all->sides[index].supervised.turns = "";
    }
    return run_round(all, sides);
}

bool gflops_compare_measure(char *const commands[GFLOPS_SIDE_COUNT], double budget,
                            const gflops_gates *gates, gflops_runs sides[GFLOPS_SIDE_COUNT],
                            gflops_pairs *pairs)
{
    /* They stay pending until all is cleaned up. */
    static const int stop_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < LENGTH(stop_signals); i++) {
        struct sigaction action;
        if (sigaction(stop_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, stop_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &signals, &before);

    gflops_profile_folder folder;
    measurement all = {folder.path, .sides = {{.listener = -1}, {.listener = -1}}};
    all.round = (gflops_round_plan){
        .most_seconds =
            fmax(PATIENCE_FACTOR * (budget ?: DEFAULT_BUDGET_SECONDS), LEAST_PATIENCE_SECONDS),
        .interrupt = signalfd(-1, &signals, SFD_CLOEXEC),
        .progress = gflops_progress_start(),
    };
    bool execs = is_one_program(commands[GFLOPS_OLD]) && is_one_program(commands[GFLOPS_NEW]);
    bool has_folder = gflops_profile_folder_make(&folder, FOLDER_SIZE);
    bool measured = has_folder && open_side(&all, GFLOPS_OLD, commands[GFLOPS_OLD], execs) &&
                    open_side(&all, GFLOPS_NEW, commands[GFLOPS_NEW], execs) &&
                    run_rounds(&all, budget, gates, sides, pairs);
    if (measured && gates->items[GFLOPS_GATE_FLOP].set &&
        !(counts_itself(sides[GFLOPS_OLD].items) && counts_itself(sides[GFLOPS_NEW].items)))
        measured = count_flop(&all, sides);

    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        close(all.sides[side].listener);
        free(all.files[side].script);
        gflops_lookup_free(&all.sides[side].seen);
    }
    if (has_folder)
        gflops_profile_folder_remove(&folder);
    close(all.round.interrupt);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return measured;
}
