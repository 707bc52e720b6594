#include "instrument/tracer/core/call_paths/path_tree.h"

#include "instrument/tracer/base/kernel.h"

#define MAX_DEPTH 1024
/* Past this, recursion saves paths whether asked to or not. */
#define DEPTH_FOR_RECURSION 768
/* Past this many paths, the order in which a function calls itself from several places is lost. */
#define PATHS_FOR_ORDER 16384

gflops_path_tree *gflops_path_tree_renew(gflops_path_tree **place)
{
    gflops_path_tree *tree =
        *place ?: gflops_sparse_new(sizeof *tree, offsetof(gflops_path_tree, paths));
    if (!(*place = tree))
        return NULL;
    if (tree->count > 0)
        memset(tree->buckets, 0, sizeof tree->buckets);
    tree->count = 0;
    return GFLOPS_GROW(tree->paths, tree->extent, 1) ? tree : NULL;
}

static bool is_same_call(const gflops_path *a, const gflops_path *b)
{
    return a->site == b->site && a->module == b->module;
}

/* Whether the calls from outer's callee up to the new one are also those that led to outer. */
static bool repeats(gflops_path_tree *tree, const gflops_path *call, const gflops_path *outer)
{
    for (const gflops_path *late = call, *early = outer; late != outer;
         late = &tree->paths[late->caller], early = &tree->paths[early->caller])
        if (early == tree->paths || !is_same_call(late, early))
            return false;
    return true;
}

/* The path that a recursive call comes back to without losing a caller, or 0. A function that calls
 * itself from several places would have a path for nearly every call. It is known by their common
 * target, but so is a dispatcher that ends in a jump, and so the first such paths are kept apart.
 */
static uint32_t find_repetition(gflops_path_tree *tree, const gflops_path *call)
{
    bool calls_itself = call->callee != 0;
    uint32_t in_other_order = 0;
    for (uint32_t number = call->caller; number; number = tree->paths[number].caller) {
        const gflops_path *outer = &tree->paths[number];
        calls_itself &= outer->callee == call->callee;
        if (!calls_itself && 2 * outer->depth < call->depth)
            break;
        if (is_same_call(call, outer) && repeats(tree, call, outer))
            return number;
        if (is_same_call(call, outer) && calls_itself)
            in_other_order = number;
    }
    if (tree->count_for_order == PATHS_FOR_ORDER)
        return in_other_order;
    tree->count_for_order += in_other_order != 0;
    return 0;
}

static uint32_t *bucket_of(gflops_path_tree *tree, const gflops_path *call)
{
    uint64_t hash = (call->site + ((uint64_t)call->caller << 20)) * 0x9e3779b97f4a7c15;
    return &tree->buckets[(uint32_t)(hash >> 32) % GFLOPS_PATH_BUCKETS];
}

/* A bucket has its newest path first, and a path is newer than its caller. */
static uint32_t find(gflops_path_tree *tree, const gflops_path *call)
{
    for (uint32_t number = *bucket_of(tree, call); number > call->caller;) {
        const gflops_path *known = &tree->paths[number];
        if (is_same_call(known, call) && known->caller == call->caller &&
            known->is_cut == call->is_cut)
            return number;
        number = known->same_bucket;
    }
    return 0;
}

/* Returns 0 if there is no room. */
static uint32_t add(gflops_path_tree *tree, const gflops_path *call)
{
    if (call->depth > MAX_DEPTH || !GFLOPS_GROW(tree->paths, tree->extent, tree->count + 2))
        return 0;
    gflops_path *added = &tree->paths[++tree->count];
    *added = *call;
    added->copied_in = 0;
    added->same_bucket = *bucket_of(tree, call);
    return *bucket_of(tree, call) = tree->count;
}

/* The path of the call's last visit, marked as cut; or 0. */
static uint32_t cut_back(gflops_path_tree *tree, const gflops_path *call)
{
    uint32_t number = call->caller;
    while (number && !is_same_call(call, &tree->paths[number]))
        number = tree->paths[number].caller;
    gflops_path cut = tree->paths[number];
    cut.is_cut = true;
    return number ? find(tree, &cut) ?: add(tree, &cut) : 0;
}

uint32_t gflops_path_tree_extend(gflops_path_tree *tree, gflops_path call, bool saves_paths)
{
    call.depth = tree->paths[call.caller].depth + 1;
    call.is_cut = tree->paths[call.caller].is_cut;
    uint32_t number = find(tree, &call);
    if (number)
        return number;

    call.callee = (uint32_t)gflops_backend_callee(call.site);
    number = find_repetition(tree, &call);
    if (!number && (saves_paths || call.depth > DEPTH_FOR_RECURSION))
        number = cut_back(tree, &call);
    return number ?: add(tree, &call);
}

uint32_t gflops_path_tree_copy(gflops_path_tree *to, gflops_path_tree *from, uint32_t number,
                               uint32_t round)
{
    uint32_t missing[MAX_DEPTH], count = 0;
    for (; number && from->paths[number].copied_in != round; number = from->paths[number].caller)
        missing[count++] = number;
    uint32_t copy = number ? from->paths[number].copy : 0;
    while (count-- > 0) {
        gflops_path *original = &from->paths[missing[count]], call = *original;
        call.caller = copy;
        if (!(copy = find(to, &call) ?: add(to, &call)))
            return 0;
        original->copy = copy;
        original->copied_in = round;
    }
    return copy;
}
