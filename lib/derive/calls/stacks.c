#include "lib/derive/calls/stacks.h"

#include "lib/model/profile/code_owner.h"
#include "lib/model/profile/job.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NONE GFLOPS_NO_PARENT

/* Sampled time may pass the wall time by this much before it is taken for one more thread. */
#define SAMPLING_SLACK 0.15
/* Starting and ending a process, which no sample sees, may take this part of a run. */
#define UNPLACED_SLACK 0.1

/* How a stack has gone so far. One that has reached the program's code stays there. */
typedef enum stack_state {
    IN_THREAD_START,
    IN_POOL,
    IN_PROGRAM,
} stack_state;

typedef struct stack_links {
    size_t first_child, next_sibling;
    stack_state state;
    bool in_mpi, is_call_by_leader;
    double tree_seconds; /* at a root: of its stacks, but for workers' */
} stack_links;

/* A leader is a thread that ran the function under its real callers. */
typedef struct function_calls {
    gflops_code_owner owner;
    unsigned depth; /* how often it is on the stack being walked */
    bool has_leader;
    gflops_stack_sum by_workers, by_leaders;
    size_t leader_calls, common_caller;
    gflops_stack_sum given;
    size_t calls_served;
    double samples, seconds[2]; /* of its own code; the time by other_thread, without workers' */
} function_calls;

typedef struct stack_study {
    const gflops_profile *profile;
    const gflops_stack *stacks;
    size_t count;
    gflops_stack_node *nodes;
    stack_links *links;
    function_calls *functions;
} stack_study;

static gflops_wide part_of(gflops_wide flop, double share)
{
    return share >= 1 ? flop : (gflops_wide)round((double)flop * share);
}

void gflops_stack_sum_add(gflops_stack_sum *sum, gflops_stack_sum part, double flop_share,
                          double time_share)
{
    sum->flop += part_of(part.flop, flop_share);
    sum->integer_ops += part_of(part.integer_ops, flop_share);
    sum->samples += part.samples * time_share;
    sum->thread_seconds += part.thread_seconds * time_share;
    sum->seconds += part.seconds * time_share;
    sum->other_seconds += part.other_seconds * time_share;
}

static function_calls *calls_at(const stack_study *s, size_t stack)
{
    return &s->functions[s->stacks[stack].function];
}

/* Pools are OpenMP's, OpenBLAS's and those of a stripped library. What the unwinder did not get
 * through is taken for one as well. */
static stack_state state_after(stack_state outer, const gflops_function *function,
                               gflops_code_owner owner)
{
    if (outer == IN_PROGRAM || owner == GFLOPS_OWNER_SYSTEM)
        return outer;
    const char *name = function->entry.name;
    bool is_pool = owner == GFLOPS_OWNER_OPENMP || (strstr(name, ".so") && strstr(name, "+0x")) ||
                   strcmp(name, "[unknown]") == 0 || strcmp(name, "blas_thread_server") == 0;
    return is_pool ? IN_POOL : IN_PROGRAM;
}

static void trace_stacks(stack_study *s)
{
    for (size_t i = 0; i < s->count; i++) {
        size_t parent = s->stacks[i].parent;
        const gflops_function *function = &s->profile->whole.functions[s->stacks[i].function];
        function_calls *calls = calls_at(s, i);
        stack_links outer = parent == NONE ? (stack_links){0} : s->links[parent];
        gflops_stack_node *node = &s->nodes[i];
        bool is_body =
            parent != NONE && gflops_code_is_openmp_body(calls_at(s, parent)->owner, calls->owner,
                                                         function->entry.name);
        s->links[i] =
            (stack_links){NONE, parent == NONE ? NONE : outer.first_child,
                          is_body ? IN_PROGRAM : state_after(outer.state, function, calls->owner),
                          .in_mpi = outer.in_mpi || calls->owner == GFLOPS_OWNER_MPI};
        node->root = parent == NONE ? i : s->nodes[parent].root;
        node->task = parent == NONE ? NONE : s->nodes[parent].task;
        node->other_thread = s->links[node->root].state != IN_PROGRAM;
        node->is_internal = parent == NONE || outer.in_mpi || calls->owner == GFLOPS_OWNER_SYSTEM ||
                            calls->owner == GFLOPS_OWNER_OPENMP ||
                            strstr(function->module, "/ld-linux");
        if (parent != NONE)
            s->links[parent].first_child = i;
        if (s->links[i].state == IN_PROGRAM && outer.state == IN_POOL)
            node->task = i;
        s->links[i].is_call_by_leader =
            parent != NONE && node->task == NONE && s->links[i].state == IN_PROGRAM;
        calls->has_leader |= s->links[i].is_call_by_leader;
        calls->samples += (double)s->stacks[i].cost.samples;
    }
    for (size_t i = 0; i < s->count; i++)
        if (s->nodes[i].task != NONE && !calls_at(s, s->nodes[i].task)->has_leader)
            s->nodes[i].task = NONE;
}

static void find_outermost(stack_study *s, size_t root)
{
    for (size_t at = root; at != NONE;) {
        s->nodes[at].outermost = calls_at(s, at)->depth++ == 0;
        size_t next = s->links[at].first_child;
        for (; next == NONE && at != NONE; at = s->stacks[at].parent) {
            calls_at(s, at)->depth--;
            next = s->links[at].next_sibling;
        }
        at = next;
    }
}

/* Other threads also sleep while they have nothing to do. */
static double seconds_at(const stack_study *s, size_t index)
{
    const gflops_stack *stack = &s->stacks[index];
    return stack->cost.seconds + (s->nodes[index].other_thread ? 0 : stack->asleep_seconds);
}

static void find_own_sums(stack_study *s)
{
    const gflops_whole *whole = &s->profile->whole;
    for (size_t i = 0; i < s->count; i++) {
        const gflops_cost *cost = &s->stacks[i].cost;
        gflops_cost all = gflops_function_cost(&whole->functions[s->stacks[i].function]);
        gflops_stack_node *node = &s->nodes[i];
        node->own =
            (gflops_stack_sum){.samples = (double)cost->samples, .thread_seconds = cost->seconds};
        double samples = fmax(fmax(calls_at(s, i)->samples, (double)all.samples), 1);
        const gflops_tally *tally = whole->stacks_counted ? &cost->tally : &all.tally;
        double share = whole->stacks_counted ? 1 : node->own.samples / samples;
        node->own.flop = part_of(gflops_tally_flop(tally), share);
        node->own.integer_ops = part_of(gflops_tally_integer_ops(tally), share);
        if (node->task == NONE) {
            s->links[node->root].tree_seconds += seconds_at(s, i);
            calls_at(s, i)->seconds[node->other_thread] += cost->seconds;
        }
    }
}

/* A stack's time is summed over the threads and ranks that had it. Their number follows from the
 * time of all stacks with that root, or from how many threads the function saw at once. */
static void find_wall_times(stack_study *s)
{
    const gflops_profile *profile = s->profile;
    double main_seconds = 0;
    for (size_t i = 0; i < s->count; i++)
        main_seconds += s->nodes[i].other_thread ? 0 : s->links[i].tree_seconds;
    for (size_t i = 0; i < s->count; i++) {
        gflops_stack_node *node = &s->nodes[i];
        const gflops_function *function = &profile->whole.functions[s->stacks[i].function];
        double tree = s->links[node->root].tree_seconds;
        double threads = fmax(ceil(tree / profile->total.seconds - SAMPLING_SLACK), 1);
        if (profile->job && !node->other_thread)
            threads = fmax(threads, round((double)profile->job->rank_count * tree / main_seconds));
        if (function->entry.seconds > 0)
            threads = fmax(threads,
                           calls_at(s, i)->seconds[node->other_thread] / function->entry.seconds);
        double seconds = node->task == NONE ? seconds_at(s, i) / threads : 0;
        *(node->other_thread ? &node->own.other_seconds : &node->own.seconds) = seconds;
    }
}

static void sum_up(stack_study *s)
{
    for (size_t i = s->count; i-- > 0;) {
        gflops_stack_sum_add(&s->nodes[i].all, s->nodes[i].own, 1, 1);
        if (s->stacks[i].parent != NONE)
            gflops_stack_sum_add(&s->nodes[s->stacks[i].parent].all, s->nodes[i].all, 1, 1);
    }
}

/* NONE for stacks with different roots. */
static size_t common_caller(const stack_study *s, size_t a, size_t b)
{
    while (a != b && a != NONE && b != NONE) {
        if (a > b)
            a = s->stacks[a].parent;
        else
            b = s->stacks[b].parent;
    }
    return a == b ? a : NONE;
}

static bool leads_workers(const stack_study *s, size_t stack)
{
    const gflops_stack_sum *workers = &calls_at(s, stack)->by_workers;
    return s->links[stack].is_call_by_leader && s->nodes[stack].outermost &&
           (gflops_stack_sum_arithmetic(workers) > 0 || workers->samples > 0);
}

static void share_out_workers(stack_study *s)
{
    for (size_t i = 0; i < s->count; i++)
        if (s->nodes[i].task == i)
            gflops_stack_sum_add(&calls_at(s, i)->by_workers, s->nodes[i].all, 1, 1);
    for (size_t i = 0; i < s->count; i++) {
        function_calls *calls = calls_at(s, i);
        if (!leads_workers(s, i))
            continue;
        gflops_stack_sum_add(&calls->by_leaders, s->nodes[i].all, 1, 1);
        calls->common_caller =
            calls->leader_calls++ ? common_caller(s, calls->common_caller, i) : i;
    }
    for (size_t i = 0; i < s->count; i++) {
        function_calls *calls = calls_at(s, i);
        gflops_stack_node *node = &s->nodes[i];
        if (!leads_workers(s, i))
            continue;
        double by_flop = gflops_stack_sum_arithmetic(&node->all) /
                         gflops_stack_sum_arithmetic(&calls->by_leaders);
        double by_time = node->all.samples / calls->by_leaders.samples;
        double evenly = 1 / (double)calls->leader_calls;
        node->flop_share = !isnan(by_flop) ? by_flop : !isnan(by_time) ? by_time : evenly;
        node->time_share = !isnan(by_time) ? by_time : node->flop_share;
    }
}

static void add_workers(stack_study *s, size_t stack)
{
    function_calls *calls = calls_at(s, stack);
    gflops_stack_sum share = {0};
    gflops_stack_sum_add(&share, calls->by_workers, s->nodes[stack].flop_share,
                         s->nodes[stack].time_share);
    /* The last takes the rest, so that a caller of them all has the exact count. */
    bool is_last = ++calls->calls_served == calls->leader_calls;
    gflops_wide rest = calls->by_workers.flop - calls->given.flop;
    share.flop = is_last ? rest : MIN(share.flop, rest);
    rest = calls->by_workers.integer_ops - calls->given.integer_ops;
    share.integer_ops = is_last ? rest : MIN(share.integer_ops, rest);
    gflops_stack_sum_add(&calls->given, share, 1, 1);

    bool guessed = calls->common_caller != stack;
    for (size_t at = s->stacks[stack].parent; at != NONE; at = s->stacks[at].parent) {
        guessed &= at != calls->common_caller;
        s->nodes[at].guessed |= gflops_stack_sum_arithmetic(&calls->by_workers) > 0 && guessed;
        gflops_stack_sum_add(&s->nodes[at].all, share, 1, 1);
    }
}

gflops_stack_node *gflops_stack_nodes_of(const gflops_profile *profile)
{
    const gflops_whole *whole = &profile->whole;
    stack_study s = {profile,
                     whole->stacks,
                     whole->stack_count,
                     calloc(whole->stack_count + 1, sizeof *s.nodes),
                     calloc(whole->stack_count + 1, sizeof *s.links),
                     calloc(whole->function_count + 1, sizeof *s.functions)};
    if (s.nodes && s.links && s.functions) {
        for (size_t i = 0; i < whole->function_count; i++)
            s.functions[i].owner =
                gflops_code_owner_of(whole->functions[i].module, whole->functions[i].entry.name);
        trace_stacks(&s);
        for (size_t i = 0; i < s.count; i++)
            if (s.stacks[i].parent == NONE)
                find_outermost(&s, i);
        find_own_sums(&s);
        find_wall_times(&s);
        sum_up(&s);
        share_out_workers(&s);
        for (size_t i = 0; i < s.count; i++)
            if (leads_workers(&s, i))
                add_workers(&s, i);
    } else {
        free(s.nodes);
        s.nodes = NULL;
    }
    free(s.links);
    free(s.functions);
    return s.nodes;
}

double gflops_stacks_unplaced_seconds(const gflops_profile *profile, const gflops_stack_node *nodes)
{
    double rest = profile->total.seconds;
    for (size_t i = 0; i < profile->whole.stack_count; i++)
        rest -= nodes[i].own.seconds;
    return rest > UNPLACED_SLACK * profile->total.seconds ? rest : 0;
}

/* Where sleep has no stacks, a leader that waits for its workers adds too little. */
double gflops_stack_sum_seconds(const gflops_profile *profile, gflops_stack_sum sum, double longest,
                                unsigned threads)
{
    double seconds =
        fmax(fmax(sum.seconds, sum.other_seconds), sum.thread_seconds / MAX(threads, 1));
    return sum.samples > 0 ? fmax(fmin(seconds, profile->total.seconds), longest) : NAN;
}

gflops_inclusive *gflops_inclusive_of(const gflops_profile *profile)
{
    const gflops_whole *whole = &profile->whole;
    gflops_stack_node *nodes = gflops_stack_nodes_of(profile);
    gflops_inclusive *all = nodes ? calloc(whole->function_count + 1, sizeof *all) : NULL;
    gflops_stack_sum *placed = all ? calloc(whole->function_count + 1, sizeof *placed) : NULL;
    for (size_t i = 0; placed && i < whole->stack_count; i++) {
        gflops_inclusive *inclusive = &all[whole->stacks[i].function];
        gflops_stack_sum_add(&placed[whole->stacks[i].function], nodes[i].own, 1, 1);
        inclusive->is_internal =
            nodes[i].is_internal && (inclusive->is_internal || !inclusive->on_stacks);
        inclusive->on_stacks = true;
        inclusive->estimated |= nodes[i].guessed;
        if (nodes[i].outermost)
            gflops_stack_sum_add(&inclusive->sum, nodes[i].all, 1, 1);
    }
    unsigned threads = profile->total.threads_at_once;
    for (size_t i = 0; i < whole->function_count; i++)
        threads = MAX(threads, whole->functions[i].entry.threads_at_once);

    bool lacks_time =
        placed && !profile->focus && gflops_stacks_unplaced_seconds(profile, nodes) > 0;
    /* A function's own figures count whole, even where its stacks lack some of them. */
    for (size_t i = 0; placed && i < whole->function_count; i++) {
        gflops_cost own = gflops_function_cost(&whole->functions[i]);
        gflops_stack_sum *sum = &all[i].sum;
        sum->flop = sum->flop - MIN(placed[i].flop, sum->flop) + gflops_tally_flop(&own.tally);
        sum->integer_ops +=
            gflops_tally_integer_ops(&own.tally) - MIN(placed[i].integer_ops, sum->integer_ops);
        sum->samples += fmax((double)own.samples - placed[i].samples, 0);
        sum->thread_seconds += fmax(own.seconds - placed[i].thread_seconds, 0);
        sum->seconds =
            gflops_stack_sum_seconds(profile, *sum, whole->functions[i].entry.seconds, threads);
        all[i].time_estimated = lacks_time || profile->total.seconds_estimated ||
                                sum->samples < GFLOPS_SAMPLES_FOR_TRUST;
        all[i].estimated |=
            !whole->stacks_counted || profile->total.sources[GFLOPS_SOURCE_TRACE].estimated;
    }
    if (!placed) {
        free(all);
        all = NULL;
    }
    free(placed);
    free(nodes);
    return all;
}
