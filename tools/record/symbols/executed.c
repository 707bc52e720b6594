#include "tools/record/symbols/executed.h"

#include "lib/model/code/executed.h"
#include "tools/record/code/dataflow.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of the run's sampled time, for a function to be decoded; and for a loop to have its listing. */
#define HOT_SHARE 0.0005
#define HOT_SECONDS 0.002
#define LISTED_SHARE 0.01
#define LISTED_SECONDS 0.01
#define MAX_LISTED 2000
/* Fewer loads that follow a store may be those of a loop that starts again in the same line. */
#define LEAST_CARRIED_BYTES (16 * GFLOPS_LINE_BYTES)

typedef struct counts {
#define X(name) double name;
    GFLOPS_EXECUTED_COUNTS(X)
#undef X
} counts;

typedef struct decoding {
    const gflops_body *body;
    const gflops_move_home *homes;
    const gflops_query *query;
    const gflops_sections *sections;
    gflops_sender *sender;
    gflops_weighed_code code;
    gflops_move_flow *flows;
    gflops_carried *carried; /* by loop */
    bool *is_told;           /* by move */
} decoding;

bool gflops_body_is_hot(const gflops_body *body, const gflops_query *query)
{
    double seconds = 0, runs = 0;
    for (size_t i = body->first; query->observations && i < body->end; i++) {
        seconds += query->observations[i].seconds;
        runs += query->observations[i].block_runs;
    }
    return runs > 0 && seconds >= fmax(HOT_SECONDS, HOT_SHARE * query->run_seconds);
}

static size_t move_of(const decoding *d, size_t question)
{
    uint64_t address = d->query->questions[question].offset + d->body->shift;
    return gflops_move_at(d->code.moves, d->code.count, address);
}

static void follow_once(decoding *d, uint32_t loop, bool *is_followed)
{
    if (!is_followed[loop])
        d->carried[loop] = gflops_dataflow_follow(&d->code, loop, d->flows);
    is_followed[loop] = true;
}

static void follow_sampled_loops(decoding *d)
{
    bool *is_followed = gflops_reader_allocate(d->code.loops->count + 1, sizeof *is_followed);
    for (size_t i = 0; i < d->code.count; i++)
        if (d->code.weights[i].executions > 0 || d->homes[i].loop ||
            d->code.moves[i].takes_vector_length)
            d->flows[i].usage = gflops_usage_of(d->body->binary, &d->code.moves[i]);
    for (size_t i = 0; i < d->code.count; i++) {
        uint32_t loop = d->code.loops->loop_of_move[i];
        if (d->code.weights[i].observed.seconds > 0 && d->code.loop_weights[loop].is_known)
            follow_once(d, loop, is_followed);
    }
    /* Whether a strided access walks down a column shows in the loop around it. */
    for (size_t i = 0; i < d->code.count; i++) {
        uint32_t parent = d->code.loops->cycles[d->code.loops->loop_of_move[i]].parent;
        gflops_access_pattern pattern = d->flows[i].pattern;
        if (parent && (pattern == GFLOPS_ACCESS_STRIDED || pattern == GFLOPS_ACCESS_SHORT_STRIDE))
            follow_once(d, parent, is_followed);
    }
    free(is_followed);
}

static void add_access(counts *sum, const gflops_move_flow *flow, const gflops_move_weight *weight)
{
    double loads = flow->usage.loads * weight->executions;
    double stores = flow->usage.stores * weight->executions;
    sum->loads += loads;
    sum->stores += stores;
    sum->vector_loads += flow->usage.is_vector * loads;
    sum->vector_stores += flow->usage.is_vector * stores;
    sum->gathered_elements += flow->usage.gathered * weight->executions;
    sum->scattered_elements += flow->usage.gathered * stores;
    sum->chasing_loads += flow->chases * loads;
    if (flow->pattern == GFLOPS_ACCESS_SEQUENTIAL) {
        sum->sequential_loads += loads;
        sum->sequential_stores += stores;
        sum->recurrences += (weight->observed.carried_bytes >= LEAST_CARRIED_BYTES) * loads;
        sum->interleaved_accesses += flow->is_interleaved * (loads + stores);
    } else if (flow->pattern == GFLOPS_ACCESS_INDIRECT) {
        sum->indirect_loads += loads;
        sum->indirect_stores += stores;
        sum->nonaffine_accesses +=
            (!flow->follows_data && !flow->usage.gathered) * (loads + stores);
    } else if (flow->pattern != GFLOPS_ACCESS_FIXED) {
        sum->strided_loads += loads;
        sum->strided_stores += stores;
        sum->column_accesses += flow->is_adjacent_outside * (loads + stores);
    }
    /* These are still bytes, and only those of the bursts. With other strides than whole pages, a
     * few of an access's lines lie at the same place by chance. */
    if (2 * weight->observed.conflict_bytes > weight->observed.l2_scattered)
        *(flow->usage.stores ? &sum->conflict_stores : &sum->conflict_loads) +=
            weight->observed.conflict_bytes;
    if (flow->pattern != GFLOPS_ACCESS_SEQUENTIAL && flow->pattern != GFLOPS_ACCESS_SHORT_STRIDE) {
        sum->irregular_l2_lines += weight->observed.l2_scattered;
        sum->irregular_l3_lines += weight->observed.l3_scattered;
        sum->irregular_dram_lines += weight->observed.dram_scattered;
    }
}

/* More would tell nothing new, and each takes a search. */
#define MOST_CHOSEN 8

/* Whether a move copies an integer as no other of its loop does. Compilers repeat the stepping of a
 * counter in several paths, but only an index that a branch chooses differs between them. */
static bool chooses_integer(const decoding *d, size_t i)
{
    const gflops_usage *own = &d->flows[i].usage;
    bool copies =
        own->step == GFLOPS_INTEGER_COPY && (own->right >= 0 || own->right == GFLOPS_FROM_ADDRESS);
    /* What x86 does with lea. */
    bool offsets = (own->step == GFLOPS_INTEGER_ADD || own->step == GFLOPS_INTEGER_SUBTRACT) &&
                   own->right == GFLOPS_FROM_CONSTANT && own->left >= 0 && own->writes &&
                   !(own->writes >> own->left & 1);
    if (!(copies || offsets) || own->stores || own->is_vector)
        return false;
    for (size_t j = 0; j < d->code.count; j++) {
        const gflops_usage *other = &d->flows[j].usage;
        if (j != i && d->homes[j].loop == d->homes[i].loop && other->step == own->step &&
            other->writes == own->writes && other->right == own->right &&
            (copies || (other->left == own->left && other->constant == own->constant)) &&
            other->base == own->base && other->displacement == own->displacement)
            return false;
    }
    return true;
}

static void add_move(counts *sum, const decoding *d, size_t i)
{
    const gflops_move_weight *weight = &d->code.weights[i];
    const gflops_move_flow *flow = &d->flows[i];
    gflops_control_flow control = d->code.moves[i].control;
    sum->instructions += weight->executions;
    sum->vector_instructions += flow->usage.needs_vector_unit * weight->executions;
    double iterations = d->homes[i].loop ? d->code.loop_weights[d->homes[i].loop].iterations : 0;
    sum->unbranched_instructions += (control != GFLOPS_CONTROL_PADDING) * iterations;
    sum->unbranched_divisions += (flow->usage.divides || flow->usage.takes_root) * iterations;
    if (iterations > 0 && 2 * weight->executions <= iterations &&
        sum->chosen_integers < MOST_CHOSEN * iterations)
        sum->chosen_integers += chooses_integer(d, i) * iterations;
    sum->invariant_divisions += flow->keeps_divisor * weight->executions;
    sum->integer_divisions += flow->usage.divides_integers * weight->executions;
    sum->ordered_additions += flow->usage.ordered_additions * weight->executions;
    sum->calls += (control == GFLOPS_CONTROL_CALL) * weight->executions;
    sum->branches += (control == GFLOPS_CONTROL_BRANCH) * weight->executions;
    sum->taken_branches += weight->taken;
    sum->dependency_cycles += flow->cycles * weight->executions;
    sum->serial_cycles = fmax(sum->serial_cycles, flow->depth * weight->executions);
    if (weight->is_exit) {
        sum->mispredicted_exits += weight->mispredicted;
    } else if (control == GFLOPS_CONTROL_BRANCH) {
        sum->inner_branches += weight->executions;
        sum->mispredictions += weight->mispredicted;
        sum->resolution_cycles += weight->mispredicted * flow->depth;
    }
    add_access(sum, flow, weight);
}

static void send_instruction(const decoding *d, size_t question, size_t i, const char *listed)
{
    const gflops_move *move = &d->code.moves[i];
    char text[256];
    snprintf(text, sizeof text, "%s", listed);
    const gflops_symbol *callee =
        move->control == GFLOPS_CONTROL_CALL ? gflops_symbol_at(d->sections, move->target) : NULL;
    if (callee)
        snprintf(text + strlen(text), sizeof text - strlen(text), " <%.80s>", callee->name);
    gflops_send(d->sender, &(gflops_symbol_finding){
                               .type = GFLOPS_FOUND_INSTRUCTION,
                               .question = question,
                               .start = move->address,
                               .count = d->code.weights[i].executions,
                               .seconds = d->code.weights[i].observed.seconds,
                               .name = text,
                               .line = d->homes[i].line,
                           });
}

static bool share_home(const gflops_move_home *a, const gflops_move_home *b)
{
    return a->owner == b->owner && a->loop == b->loop;
}

static void send_listing(const decoding *d, size_t question, const gflops_move_home *home)
{
    gflops_move *moves = gflops_reader_allocate(MAX_LISTED, sizeof *moves);
    size_t count = 0;
    for (size_t i = 0; i < d->code.count && count < MAX_LISTED; i++) {
        const gflops_move_weight *weight = &d->code.weights[i];
        if (share_home(&d->homes[i], home) &&
            (home->loop || weight->executions > 0 || weight->observed.seconds > 0))
            moves[count++] = d->code.moves[i];
    }
    gflops_move_text *texts = gflops_reader_allocate(count, sizeof *texts);
    if (count > 0)
        gflops_decode_texts(d->body->binary, moves, count, texts);
    for (size_t i = 0; i < count; i++)
        send_instruction(d, question,
                         gflops_move_at(d->code.moves, d->code.count, moves[i].address),
                         texts[i].text);
    free(texts);
    free(moves);
}

static void send_home(const decoding *d, size_t question, const gflops_move_home *home)
{
    counts sum = {0};
    double seconds = 0;
    for (size_t i = 0; i < d->code.count; i++) {
        if (!share_home(&d->homes[i], home))
            continue;
        d->is_told[i] = true;
        seconds += d->code.weights[i].observed.seconds;
        add_move(&sum, d, i);
    }
    const gflops_loop_weight *loop = &d->code.loop_weights[home->loop];
    if ((home->loop || !home->owner) && loop->rough_entries <= loop->entries / 2)
        sum.entries = loop->entries;
    sum.iterations = home->loop ? loop->iterations : 0;
    sum.reductions = d->carried[home->loop].reductions * sum.iterations;
    sum.recurrences += d->carried[home->loop].recurrences * sum.iterations;

    gflops_symbol_finding finding = {.type = GFLOPS_FOUND_EXECUTED, .question = question};
#define X(name)                                           \
    finding.start = offsetof(gflops_executed, name);      \
    if (loop->is_known && (finding.count = sum.name) > 0) \
        gflops_send(d->sender, &finding);
    GFLOPS_EXECUTED_COUNTS(X)
#undef X

    if (seconds >= fmax(LISTED_SECONDS, LISTED_SHARE * d->query->run_seconds))
        send_listing(d, question, home);
}

void gflops_executed_send(const gflops_body *body, const gflops_move_home *homes,
                          const gflops_query *query, const gflops_sections *sections,
                          gflops_sender *sender)
{
    size_t count = body->move_count, loops = body->loops.count + 1;
    decoding d = {
        body,
        homes,
        query,
        sections,
        sender,
        .code = {body->moves, count, &body->loops,
                 gflops_reader_allocate(count, sizeof *d.code.weights),
                 gflops_reader_allocate(loops, sizeof *d.code.loop_weights)},
        .flows = gflops_reader_allocate(count, sizeof *d.flows),
        .carried = gflops_reader_allocate(loops, sizeof *d.carried),
        .is_told = gflops_reader_allocate(count, sizeof *d.is_told),
    };
    for (size_t question = body->first; question < body->end; question++)
        if (move_of(&d, question) < count)
            d.code.weights[move_of(&d, question)].observed = query->observations[question];
    gflops_code_weigh(&d.code);
    follow_sampled_loops(&d);
    for (size_t question = body->first; question < body->end; question++) {
        size_t move = move_of(&d, question);
        if (move < count && query->questions[question].wants_detail && !d.is_told[move])
            send_home(&d, question, &homes[move]);
    }
    free(d.code.weights);
    free(d.code.loop_weights);
    free(d.flows);
    free(d.carried);
    free(d.is_told);
}
