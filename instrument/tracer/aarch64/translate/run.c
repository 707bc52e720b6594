#include "instrument/tracer/aarch64/translate/run.h"

#include "instrument/tracer/aarch64/decode/decode.h"
#include "instrument/tracer/aarch64/translate/borrow.h"
#include "instrument/tracer/block/soft_float.h"
#include "instrument/tracer/core/slots.h"
#include "instrument/tracer/linux/restartable.h"

/* What follows a conditional branch is translated before it is known to run. More branches mean
 * fewer jumps in hot code, and more time spent on cold code. */
#define MAX_BRANCHES 8
/* So that most fragments fit at the first attempt. */
#define MAX_PROBED_STEPS 192
/* How far ahead a loop's branch may skip, in bytes. */
#define MAX_SKIP 512
#define MAX_ARM_STEPS 32

/* The architecture promises progress only to a store-exclusive within 128 bytes of its load. One
 * that fails may be followed by another load, and a branch back to it. */
#define STEPS_AFTER_LOAD 32
#define STEPS_AFTER_STORE 8
#define MAX_EXCLUSIVE_STEPS 64

typedef struct search {
    gflops_run *run;
    const gflops_mapping *source;
    uintptr_t pc, until;
    size_t loop_length;
} search;

/* By adrp, add and str. The store begins a fragment of its own, so it is known by what lies before
 * it, and not by earlier steps. */
static bool begins_restartable_sequence(const gflops_step *store, const gflops_mapping *source)
{
    const uint32_t *at = (const uint32_t *)store->pc, reg = store->arch.word & 31;
    if ((store->arch.word & 0xfec00000) != 0xf8000000 || (uintptr_t)(at - 2) < source->start ||
        (at[-2] & 0x9f00001f) != (0x90000000 | reg) ||
        (at[-1] & 0xffc003ff) != (0x91000000 | reg << 5 | reg))
        return false;
    gflops_a64_instruction page;
    gflops_a64_decode(&page, at[-2], (uintptr_t)(at - 2), 0);
    return gflops_restartable_sequence_begins(gflops_step_end(store),
                                              page.target + gflops_a64_field(at[-1], 10, 12));
}

static gflops_step *next_step(search *s)
{
    size_t offset = s->run->count * GFLOPS_ARCH_INSTRUCTION_BYTES;
    if (s->pc + offset >= s->until)
        return NULL;
    gflops_step *step = &s->run->steps[s->run->count++];
    gflops_backend_decode_step(step, s->pc + offset, s->run->source + offset, s->source);
    if (begins_restartable_sequence(step, s->source))
        step->form = GFLOPS_FORM_FOREIGN;
    return step;
}

static size_t target_index(const search *s, const gflops_step *step)
{
    return gflops_step_branches_directly(step) ? (step->target - s->pc) / step->length : SIZE_MAX;
}

/* Calls and the like are ways out of such a sequence, since its store may lie beyond them. A later
 * load with a store of its own begins another, or there would be too few registers to count in. */
static void find_exclusive_end(search *s)
{
    size_t window = 0, retries_until = s->run->count, before_load = 0, length_before_load = 0;
    s->until = s->source->end;
    for (const gflops_step *step = &s->run->steps[s->run->count - 1]; step; step = next_step(s)) {
        size_t count = s->run->count;
        bool loads = step->arch.role == GFLOPS_ROLE_LOAD_EXCLUSIVE;
        bool stores = step->arch.role == GFLOPS_ROLE_STORE_EXCLUSIVE;
        if (stores && before_load) {
            s->run->count = before_load;
            s->loop_length = length_before_load;
            return;
        }
        if ((loads && (count > retries_until || count > MAX_EXCLUSIVE_STEPS)) ||
            count > 2 * (size_t)MAX_EXCLUSIVE_STEPS) {
            s->run->count--;
            return;
        }
        if (loads && !before_load) {
            before_load = count - 1;
            length_before_load = s->loop_length;
        }
        if (stores)
            retries_until = count + STEPS_AFTER_STORE;
        if (loads || (stores && retries_until > window))
            window = loads ? count + STEPS_AFTER_LOAD : retries_until;
        size_t target = target_index(s, step);
        if (loads || stores || target < s->loop_length)
            s->loop_length = count;
        if (target < length_before_load)
            before_load = 0;

        uint32_t word;
        uintptr_t next = gflops_step_end(step);
        if (count >= window ||
            (next % GFLOPS_MIN_PAGE == 0 && !gflops_kernel_read(&word, next, sizeof word)))
            return;
    }
}

/* The loop ends with the last branch to the start that comes before any call. A jump does not end
 * the search if an earlier branch leads past it. */
static bool find_loop_end(search *s, size_t most)
{
    size_t branches = 0, probed_steps = 0;
    bool may_loop = !gflops_slots_are_short();
    uintptr_t furthest = 0;
    for (const gflops_step *step; (step = next_step(s));) {
        size_t count = s->run->count;
        uint8_t role = step->arch.role;
        if (role == GFLOPS_ROLE_LOAD_EXCLUSIVE && count > 1) {
            s->run->count--;
            return false;
        }
        if (role == GFLOPS_ROLE_LOAD_EXCLUSIVE ||
            (role == GFLOPS_ROLE_STORE_EXCLUSIVE && count <= STEPS_AFTER_LOAD))
            return true;

        bool is_direct = gflops_step_branches_directly(step);
        may_loop &= is_direct || step->form == GFLOPS_FORM_PLAIN;
        if (may_loop && is_direct && step->target == s->pc)
            s->loop_length = count;
        if (step->form == GFLOPS_FORM_BRANCH && step->target > furthest &&
            step->target < step->pc + MAX_SKIP)
            furthest = step->target;
        /* Changed code is noticed at the loop's head, so no inner loop may go on for ever. */
        may_loop &= !s->source->is_mutable || !is_direct || step->target <= s->pc ||
                    step->target > step->pc;

        /* A page that may never run may not be readable either, as past the end of a file. */
        if (step->form != GFLOPS_FORM_PLAIN && branches++ == 0 &&
            gflops_min_page_up(step->pc + 1) < s->until)
            s->until = gflops_min_page_up(step->pc + 1);
        probed_steps += s->run->probed && step->reach == GFLOPS_REACH_PROBED;
        bool is_long = branches > MAX_BRANCHES || probed_steps > MAX_PROBED_STEPS || count >= most;
        if ((is_long && (role != GFLOPS_ROLE_PREFIX || count > 2)) ||
            (role == GFLOPS_ROLE_BARRIER && s->source->is_mutable) ||
            !(gflops_step_goes_on(step) || (may_loop && furthest > step->pc)))
            break;
    }
    return false;
}

/* The first step from this one on that the loop branches to. */
static size_t next_way_out(const search *s, size_t from)
{
    size_t nearest = SIZE_MAX;
    for (size_t i = 0; i < s->loop_length; i++) {
        size_t target = target_index(s, &s->run->steps[i]);
        if (target >= from && target < nearest &&
            target - i < MAX_SKIP / GFLOPS_ARCH_INSTRUCTION_BYTES)
            nearest = target;
    }
    return nearest;
}

/* Just past the branch by which the code from this step goes back into the loop; 0 if none does. */
static size_t end_of_arm(search *s, size_t first, size_t most)
{
    size_t end = 0;
    for (size_t i = first; i < first + MAX_ARM_STEPS && i < most; i++) {
        while (s->run->count <= i)
            if (!next_step(s))
                return end;
        const gflops_step *step = &s->run->steps[i];
        if (target_index(s, step) < s->loop_length)
            end = i + 1;
        if (step->form > GFLOPS_FORM_BRANCH || step->arch.role == GFLOPS_ROLE_LOAD_EXCLUSIVE)
            break;
    }
    return end;
}

/* Compilers put an unlikely arm of a loop's branch after the function's return. What lies between
 * becomes steps that only lead out of the loop. */
static void add_arms(search *s, size_t most)
{
    size_t count = s->run->count;
    for (size_t first = s->loop_length; (first = next_way_out(s, first)) < most; first++) {
        size_t end = end_of_arm(s, first, most);
        if (!end)
            continue;
        for (gflops_step *step = s->run->steps + s->loop_length; step < s->run->steps + first;
             step++)
            *step = (gflops_step){step->pc, .bytes = step->bytes, .length = step->length,
                                  .form = GFLOPS_FORM_FOREIGN};
        count = s->loop_length = end;
        first = end - 1;
    }
    s->run->count = count;
}

static gflops_loop_steps describe_loop(const gflops_run *run, size_t length, bool is_exclusive)
{
    gflops_loop_steps loop = {run->steps + length, .is_exclusive = is_exclusive};
    for (const gflops_step *step = run->steps; step < loop.end; step++) {
        loop.named |= gflops_step_registers(step);
        loop.written |= step->arch.writes;
        loop.predicates_written |= step->arch.predicates_written;
    }
    /* One for the task and one to count in. */
    gflops_register_set spare = GFLOPS_BORROWABLE & ~loop.named;
    return spare & (spare - 1) ? loop : (gflops_loop_steps){.end = run->steps};
}

/* What must run natively has a fragment to itself, since that is dropped. */
static void trim(gflops_run *run, size_t loop_length)
{
    size_t count = loop_length ?: 1;
    while (count < run->count && gflops_step_goes_on(&run->steps[count - 1]) &&
           run->steps[count].form != GFLOPS_FORM_FOREIGN)
        count++;
    size_t whole = count;
    while (whole > 0 && run->steps[whole - 1].arch.role == GFLOPS_ROLE_PREFIX)
        whole--;
    run->count = whole ?: count;
}

const gflops_step *gflops_loop_target(const gflops_run *run, const gflops_loop_steps *loop,
                                      const gflops_step *step)
{
    size_t index = (step->target - run->steps->pc) / GFLOPS_ARCH_INSTRUCTION_BYTES;
    if (step >= loop->end || !gflops_step_branches_directly(step) ||
        index >= (size_t)(loop->end - run->steps))
        return NULL;
    return index > 0 && run->steps[index - 1].arch.role == GFLOPS_ROLE_PREFIX ? NULL
                                                                              : &run->steps[index];
}

/* When slots are short, a step that counts begins a block. */
static void mark_targets(gflops_run *run, const gflops_loop_steps *loop)
{
    bool are_short = gflops_slots_are_short();
    for (size_t i = 0; i < run->count; i++) {
        gflops_step *step = &run->steps[i];
        const gflops_step *target = gflops_loop_target(run, loop, step);
        if (target)
            run->steps[target - run->steps].is_target = true;
        if (step == loop->end)
            step->is_target = true;
        if (are_short && gflops_step_counts(step))
            step[i > 0 && step[-1].arch.role == GFLOPS_ROLE_PREFIX ? -1 : 0].is_target = true;
        if (loop->is_exclusive && step < loop->end && step->reach == GFLOPS_REACH_PROBED)
            step->reach = GFLOPS_REACH_UNSEEN;
    }
}

gflops_loop_steps gflops_run_decode(gflops_run *run, uintptr_t pc, const gflops_mapping *source,
                                    size_t most)
{
    search s = {run, source, pc,
                .until = source->end - pc < GFLOPS_MIN_PAGE ? source->end : pc + GFLOPS_MIN_PAGE};
    run->count = 0;
    bool is_exclusive = find_loop_end(&s, most);
    if (is_exclusive)
        find_exclusive_end(&s);
    else if (s.loop_length && !source->is_mutable)
        add_arms(&s, most);
    gflops_loop_steps loop = describe_loop(run, s.loop_length, is_exclusive);
    trim(run, (size_t)(loop.end - run->steps));
    mark_targets(run, &loop);
    gflops_find_soft_float(run, source);
    return loop;
}
