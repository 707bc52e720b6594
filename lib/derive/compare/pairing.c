/* Finds the same entry in every run: by its parent or the name of its module, the bytes of its
 * name, and its place among those that share both. */
#include "lib/derive/compare/comparison.h"

#include "lib/base/array.h"
#include "lib/derive/calls/short_name.h"
#include "lib/derive/whole_program_view.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct pairing {
    const gflops_runs *sides;
    gflops_changes *changes;
    gflops_lookup places; /* of the changes, by their keys */
} pairing;

static int compare_offsets(const void *a, const void *b, void *context)
{
    const gflops_row *rows = context;
    const gflops_function *first = rows[*(const size_t *)a].function;
    const gflops_function *second = rows[*(const size_t *)b].function;
    if (first->offset != second->offset)
        return first->offset < second->offset ? -1 : 1;
    return strcmp(first->module, second->module);
}

/* A file has its functions in any order, while a linker keeps those of one name in the same. The
 * caller frees the indices. NULL when out of memory. */
static size_t *order_rows(const gflops_row *rows, size_t count)
{
    size_t *order = calloc(count + 1, sizeof *order);
    for (size_t i = 0; order && i < count; i++)
        order[i] = i;
    if (order && count > 0 && rows->function)
        qsort_r(order, count, sizeof *order, compare_offsets, (void *)rows);
    return order;
}

static bool has_module(const gflops_view *view, const char *name)
{
    for (size_t i = 0; i < view->module_count; i++)
        if (strcmp(gflops_function_module_name(view->modules[i].first), name) == 0)
            return true;
    return view->module_count == 0;
}

static bool is_in_all_runs(const gflops_runs *sides, const char *module)
{
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++)
        for (size_t i = 0; i < sides[side].count; i++)
            if (!has_module(&sides[side].items[i].view, module))
                return false;
    return true;
}

static bool is_library(const char *module)
{
    return *module == '[' || fnmatch("*.so", module, 0) == 0 || fnmatch("*.so.*", module, 0) == 0;
}

/* A view has its modules by flop and then by time, so a shell or a tool comes after the program. */
void gflops_pairing_find_renamed(const gflops_runs sides[GFLOPS_SIDE_COUNT])
{
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        for (size_t run = 0; run < sides[side].count; run++) {
            gflops_view *view = &sides[side].items[run].view;
            for (size_t i = 0; !view->renamed && i < view->module_count; i++) {
                const char *name = gflops_function_module_name(view->modules[i].first);
                if (!is_library(name) && !is_in_all_runs(sides, name))
                    view->renamed = name;
            }
        }
    }
}

static gflops_identity identity_of(const gflops_view *view, const gflops_row *row, int list,
                                   const gflops_identity *earlier)
{
    gflops_key parent = row->depth > 1 ? earlier[row->entry->parent].key : (gflops_key){list, 0};
    gflops_identity own = {
        .name = list == GFLOPS_LIST_TOTAL ? "total" : row->entry->name,
        .module = row->function ? gflops_function_module_name(row->function) : NULL,
    };
    bool renamed = own.module && view->renamed && strcmp(own.module, view->renamed) == 0;
    own.key = gflops_key_of(parent.low, parent.high, own.name, renamed ? "/" : own.module);
    return own;
}

gflops_identity *gflops_pairing_identify(const gflops_view *view, int list)
{
    size_t count;
    const gflops_row *rows = gflops_entry_kinds[list].rows(view, &count);
    gflops_identity *identities = calloc(count + 1, sizeof *identities);
    size_t *order = order_rows(rows, count), *uses = calloc(count + 1, sizeof *uses);
    gflops_lookup firsts = {0};
    bool found = identities && order && uses;
    for (size_t at = 0; found && at < count; at++) {
        const gflops_row *row = &rows[order[at]];
        if (row->function && !gflops_function_has_cost(row->function))
            continue;
        gflops_identity own = identity_of(view, row, list, identities);
        size_t first = gflops_lookup_add(&firsts, own.key, at);
        found = first != GFLOPS_NOT_FOUND;
        own.occurrence = found ? uses[first]++ : 0;
        own.key = gflops_key_of(own.key.low + own.occurrence, own.key.high, NULL, NULL);
        identities[order[at]] = own;
    }
    gflops_lookup_free(&firsts);
    free(uses);
    free(order);
    if (!found)
        free(identities);
    return found ? identities : NULL;
}

/* The change that a row belongs to. NULL when out of memory. */
static gflops_change *find_or_add(pairing *pairs, const gflops_row *row, const gflops_identity *own,
                                  const gflops_identity *all)
{
    gflops_changes *changes = pairs->changes;
    size_t place = gflops_lookup_add(&pairs->places, own->key, changes->count);
    if (place != changes->count)
        return place == GFLOPS_NOT_FOUND ? NULL : &changes->items[place];

    gflops_change *change = GFLOPS_APPEND(changes->items, changes->count);
    if (!change)
        return NULL;
    *change = (gflops_change){own->key,    own->name,        row->short_name ?: own->name,
                              own->module, GFLOPS_NO_PARENT, .occurrence = own->occurrence};
    if (row->depth > 1) {
        change->parent = gflops_lookup_find(&pairs->places, all[row->entry->parent].key);
        change->depth = row->depth - 1;
    }
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        change->sides[side].rows = calloc(pairs->sides[side].count, sizeof(const gflops_row *));
        if (!change->sides[side].rows)
            return NULL;
    }
    return change;
}

static bool add_run(pairing *pairs, int list, int side, size_t index)
{
    const gflops_view *view = &pairs->sides[side].items[index].view;
    size_t count;
    const gflops_row *rows = gflops_entry_kinds[list].rows(view, &count);
    gflops_identity *identities = gflops_pairing_identify(view, list);
    bool added = identities;
    for (size_t i = 0; added && i < count; i++) {
        if (!identities[i].name)
            continue;
        gflops_change *change = find_or_add(pairs, &rows[i], &identities[i], identities);
        added = change;
        if (change)
            change->sides[side].rows[index] = &rows[i];
    }
    free(identities);
    return added;
}

/* The row of a function that only this side has, and whose file is known; else NULL. */
static const gflops_row *lone_row(const pairing *pairs, const gflops_change *change, int side)
{
    const gflops_row *found[GFLOPS_SIDE_COUNT] = {0};
    for (int each = 0; each < GFLOPS_SIDE_COUNT; each++)
        for (size_t run = 0; run < pairs->sides[each].count; run++)
            found[each] = found[each] ?: change->sides[each].rows[run];
    return !found[!side] && found[side] && found[side]->function->file ? found[side] : NULL;
}

static gflops_key key_in_source(const gflops_row *row)
{
    char name[256];
    gflops_name_strip(name, sizeof name, row->entry->name);
    const char *scope = strrchr(name, ':');
    return gflops_key_of(0, 0, scope ? scope + 1 : name, basename(row->function->file));
}

/* Where a static C++ function is inlined, its name has no scope or parameters. So one that only the
 * old side has may be one that only the new side has. The change that is emptied has no rows. */
static void join_inlined(pairing *pairs)
{
    gflops_change *items = pairs->changes->items;
    gflops_lookup added = {0};
    for (size_t i = 0; i < pairs->changes->count; i++) {
        const gflops_row *new = lone_row(pairs, &items[i], GFLOPS_NEW);
        const gflops_row *old = lone_row(pairs, &items[i], GFLOPS_OLD);
        if (new)
            gflops_lookup_add(&added, key_in_source(new), i);
        size_t twin = old ? gflops_lookup_find(&added, key_in_source(old)) : GFLOPS_NOT_FOUND;
        if (twin == GFLOPS_NOT_FOUND || !lone_row(pairs, &items[twin], GFLOPS_NEW) ||
            !strchr(items[i].name, '(') == !strchr(items[twin].name, '('))
            continue;
        const gflops_row **none = items[twin].sides[GFLOPS_OLD].rows;
        items[twin].sides[GFLOPS_OLD].rows = items[i].sides[GFLOPS_OLD].rows;
        items[i].sides[GFLOPS_OLD].rows = none;
    }
    gflops_lookup_free(&added);
}

typedef struct subtree {
    size_t size, place;
    size_t next; /* the place of its next child */
} subtree;

/* Parents come before their children, so one pass back gives sizes, and one forward places. */
static bool put_in_tree_order(gflops_changes *changes)
{
    size_t count = changes->count;
    subtree *trees = calloc(count + 1, sizeof *trees);
    gflops_change *ordered = calloc(count + 1, sizeof *ordered);
    if (!trees || !ordered) {
        free(trees);
        free(ordered);
        return false;
    }
    for (size_t i = count; i-- > 0;) {
        trees[i].size++;
        if (changes->items[i].parent != GFLOPS_NO_PARENT)
            trees[changes->items[i].parent].size += trees[i].size;
    }
    for (size_t i = 0; i < count; i++) {
        gflops_change change = changes->items[i];
        bool outermost = change.parent == GFLOPS_NO_PARENT;
        subtree *parent = &trees[outermost ? count : change.parent];
        trees[i].place = parent->next;
        trees[i].next = trees[i].place + 1;
        parent->next += trees[i].size;
        if (!outermost)
            change.parent = parent->place;
        ordered[trees[i].place] = change;
    }
    free(trees);
    free(changes->items);
    changes->items = ordered;
    return true;
}

int gflops_comparison_pair(gflops_comparison *comparison, int list)
{
    pairing pairs = {.sides = comparison->sides, .changes = &comparison->lists[list]};
    bool paired = true;
    for (int side = GFLOPS_NEW; side >= GFLOPS_OLD; side--)
        for (size_t i = 0; paired && i < pairs.sides[side].count; i++)
            paired = add_run(&pairs, list, side, i);
    gflops_lookup_free(&pairs.places);
    if (paired && list == GFLOPS_LIST_FUNCTIONS)
        join_inlined(&pairs);
    return paired && put_in_tree_order(pairs.changes) ? 0 : -ENOMEM;
}
