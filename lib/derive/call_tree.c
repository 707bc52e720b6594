#include "lib/derive/call_tree.h"

#include "lib/base/hash_map.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

gflops_amounts gflops_amounts_of(const gflops_cost *cost)
{
    return (gflops_amounts){gflops_tally_flop(&cost->tally), gflops_tally_integer_ops(&cost->tally),
                            cost->tally.bytes, cost->samples,
                            cost->samples > 0 ? cost->seconds : 0};
}

void gflops_amounts_add(gflops_amounts *sum, gflops_amounts part)
{
    sum->flop += part.flop;
    sum->integer_ops += part.integer_ops;
    sum->bytes += part.bytes;
    sum->samples += part.samples;
    sum->seconds += part.seconds;
}

static gflops_wide less(gflops_wide whole, gflops_wide part)
{
    return whole > part ? whole - part : 0;
}

void gflops_amounts_subtract(gflops_amounts *rest, gflops_amounts part)
{
    rest->flop = less(rest->flop, part.flop);
    rest->integer_ops = less(rest->integer_ops, part.integer_ops);
    rest->bytes = less(rest->bytes, part.bytes);
    rest->samples = less(rest->samples, part.samples);
    rest->seconds = rest->samples > 0 ? fmax(rest->seconds - part.seconds, 0) : 0;
}

gflops_wide gflops_amounts_measure(gflops_amounts amounts, gflops_measure measure)
{
    if (measure == GFLOPS_MEASURE_FLOP)
        return amounts.flop;
    return (gflops_wide)fmin(round(amounts.seconds * 1e6), 0x1p127);
}

static bool has_paths(const gflops_whole *whole, gflops_measure measure)
{
    if (measure == GFLOPS_MEASURE_FLOP)
        return whole->stacks_counted && whole->stack_count > 0;
    for (size_t i = 0; i < whole->stack_count; i++)
        if (whole->stacks[i].cost.samples > 0)
            return true;
    return false;
}

static size_t add_call(gflops_call_tree *tree, size_t parent, const gflops_function *function,
                       gflops_amounts own)
{
    tree->calls[tree->count] =
        (gflops_call){parent, function ? function->entry.name : NULL, function, own, own};
    return tree->count++;
}

static int add_rests(gflops_call_tree *tree, const gflops_whole *whole, const gflops_amounts *rests)
{
    gflops_lookup roots = {0};
    size_t root = 0;
    for (size_t i = 0; i < whole->function_count; i++) {
        if (rests[i].flop + rests[i].integer_ops == 0 && rests[i].bytes == 0 &&
            rests[i].samples == 0)
            continue;
        const gflops_function *function = &whole->functions[i];
        const char *name =
            tree->has_paths ? "[no call path]" : gflops_function_module_name(function);
        root = gflops_lookup_add(&roots, gflops_key_of(0, 0, name, NULL), tree->count);
        if (root == GFLOPS_NOT_FOUND)
            break;
        if (root == tree->count)
            tree->calls[add_call(tree, GFLOPS_NO_PARENT, NULL, (gflops_amounts){0})].name = name;
        add_call(tree, root, function, rests[i]);
    }
    gflops_lookup_free(&roots);
    return root == GFLOPS_NOT_FOUND ? -ENOMEM : 0;
}

static void sum_calls(gflops_call_tree *tree)
{
    for (size_t i = tree->count; i-- > 0;)
        if (tree->calls[i].parent != GFLOPS_NO_PARENT)
            gflops_amounts_add(&tree->calls[tree->calls[i].parent].all, tree->calls[i].all);
}

int gflops_call_tree_build(gflops_call_tree *tree, const gflops_whole *whole,
                           gflops_measure measure)
{
    *tree = (gflops_call_tree){.has_paths = has_paths(whole, measure)};
    tree->calls = calloc(whole->stack_count + 2 * whole->function_count + 1, sizeof *tree->calls);
    gflops_amounts *rests = calloc(whole->function_count + 1, sizeof *rests);
    if (!tree->calls || !rests) {
        free(rests);
        return -ENOMEM;
    }
    for (size_t i = 0; i < whole->function_count; i++) {
        gflops_cost cost = gflops_function_cost(&whole->functions[i]);
        rests[i] = gflops_amounts_of(&cost);
    }
    for (size_t i = 0; tree->has_paths && i < whole->stack_count; i++) {
        const gflops_stack *stack = &whole->stacks[i];
        gflops_amounts own = gflops_amounts_of(&stack->cost);
        add_call(tree, stack->parent, &whole->functions[stack->function], own);
        gflops_amounts_subtract(&rests[stack->function], own);
    }
    int status = add_rests(tree, whole, rests);
    free(rests);
    sum_calls(tree);
    return status;
}

int gflops_call_tree_build_script(gflops_call_tree *tree, const gflops_profile *profile)
{
    const gflops_whole *whole = &profile->whole;
    *tree = (gflops_call_tree){.has_paths = true, .owns_names = true};
    if (!(tree->calls = calloc(whole->script_frame_count + 1, sizeof *tree->calls)))
        return -ENOMEM;
    gflops_amounts rest = {.flop = gflops_tally_flop(&profile->total.sources[GFLOPS_SOURCE_TRACE])};
    char *name;
    for (size_t i = 0; i < whole->script_frame_count; i++) {
        const gflops_script_frame *frame = &whole->script_frames[i];
        if (asprintf(&name, "%s (%s:%u)", frame->name, basename(frame->file), frame->line) < 0)
            return -ENOMEM;
        gflops_amounts own = gflops_amounts_of(&frame->cost);
        tree->calls[add_call(tree, frame->parent, NULL, own)].name = name;
        gflops_amounts_subtract(&rest, own);
    }
    if (!(name = strdup("[no Python line]")))
        return -ENOMEM;
    tree->calls[add_call(tree, GFLOPS_NO_PARENT, NULL, rest)].name = name;
    sum_calls(tree);
    return 0;
}

void gflops_call_tree_free(gflops_call_tree *tree)
{
    for (size_t i = 0; tree->owns_names && i < tree->count; i++)
        free((char *)tree->calls[i].name);
    free(tree->calls);
    *tree = (gflops_call_tree){0};
}
