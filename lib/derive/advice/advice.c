/* Gathers the cures that are offered for a row, makes one item of each, and ranks those. */
#include "lib/derive/advice/cures.h"

#include "lib/base/array.h"
#include "lib/model/format/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A smaller share of the time is lost in the noise of measuring it. */
#define LEAST_SHARE_SAVED 0.02
/* Samples of several threads can add up to a little more than the wall time. */
#define MOST_SHARE_SAVED 0.99
/* Of the time, in code that was built for narrow vectors. */
#define SIGNIFICANT_NARROW_SHARE 0.25
/* A smaller gain is not the answer to a row's limit. */
#define SIGNIFICANT_SPEEDUP 1.05
/* Of thread time. In a shorter run, too few loops have samples to say that none can gain. */
#define SHORTEST_RUN_SECONDS 0.1

static double saved_at(const gflops_advice_site *site)
{
    return site->seconds - site->seconds_after;
}

void gflops_adviser_offer(gflops_adviser *adviser, gflops_offer offer)
{
    if (!(saved_at(&offer.site) > 0 && offer.site.seconds_after >= 0 &&
          isfinite(offer.site.seconds)))
        return;
    gflops_offer *offers = gflops_array_grow(adviser->offers, adviser->offer_count, sizeof offer);
    if (!offers)
        return;
    adviser->offers = offers;
    offers[adviser->offer_count++] = offer;
}

static int compare_offers(const void *left, const void *right)
{
    const gflops_offer *a = left, *b = right;
    double difference = saved_at(&b->site) - saved_at(&a->site);
    return ((difference > 0) - (difference < 0)) ?: (int)a->cure - (int)b->cure
                                                 ?: (int)(a->site.place.line > b->site.place.line) -
                                                        (a->site.place.line < b->site.place.line);
}

static bool are_same(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

/* A cure that rebuilds a file also gains what the plain flags do for its other loops. */
static double saved_by_rebuilding(const gflops_adviser *adviser, const gflops_advice *item)
{
    double saved = 0;
    for (size_t i = 0; i < adviser->offer_count; i++) {
        const gflops_offer *offer = &adviser->offers[i];
        bool is_rebuilt = false;
        for (size_t j = 0; offer->cure == GFLOPS_CURE_build && j < item->site_count; j++) {
            const gflops_source_location *place = &item->sites[j].place;
            is_rebuilt |= are_same(place->file, offer->site.place.file);
            if (place->module == offer->site.place.module &&
                place->offset == offer->site.place.offset) {
                is_rebuilt = false;
                break;
            }
        }
        saved += is_rebuilt ? saved_at(&offer->site) : 0;
    }
    return saved;
}

/* The offers are sorted, best first. */
static gflops_advice item_of(const gflops_adviser *adviser, gflops_cure cure)
{
    gflops_advice item = {0};
    gflops_offer all = {0};
    for (size_t i = 0; i < adviser->offer_count; i++) {
        const gflops_offer *offer = &adviser->offers[i];
        if (offer->cure != cure)
            continue;
        if (item.all_site_count++ == 0)
            all = *offer;
        if (item.site_count < GFLOPS_MAX_ADVICE_SITES)
            item.sites[item.site_count++] = offer->site;
        item.seconds_saved += saved_at(&offer->site);
        all.may_overlap |= offer->may_overlap;
        all.seeks_extreme |= offer->seeks_extreme;
        all.flags = gflops_build_flags_join(all.flags, offer->flags);
    }
    if (item.site_count == 0)
        return item;
    if (cure != GFLOPS_CURE_build && (all.flags.optimize || all.flags.native))
        item.seconds_saved += saved_by_rebuilding(adviser, &item);
    double seconds = adviser->explanation->row->entry->seconds;
    item.seconds_saved = fmin(item.seconds_saved, MOST_SHARE_SAVED * seconds);
    item.speedup = seconds / (seconds - item.seconds_saved);
    item.limit = gflops_factors[all.limit].limit;
    item.at_most = all.at_most;
    item.widens = all.flags.native || cure == GFLOPS_CURE_blas;
    gflops_advice_word(&item, &all, adviser->explanation->profile);
    return item;
}

static void insert(gflops_advice_list *list, const gflops_advice *item)
{
    size_t at = list->count;
    if (at < GFLOPS_MAX_ADVICE)
        list->count++;
    for (; at > 0 && list->items[at - 1].seconds_saved < item->seconds_saved; at--)
        if (at < GFLOPS_MAX_ADVICE)
            list->items[at] = list->items[at - 1];
    if (at < GFLOPS_MAX_ADVICE)
        list->items[at] = *item;
}

static gflops_advice_list rank_cures(const gflops_explanation *explanation)
{
    gflops_advice_list list = {0};
    gflops_adviser adviser = {.explanation = explanation};
    double seconds = explanation->row->entry->seconds;
    if (!(seconds > 0))
        return list;
    gflops_advise_on_loops(&adviser);
    gflops_advise_on_thread_time(&adviser);
    if (adviser.offers)
        qsort(adviser.offers, adviser.offer_count, sizeof *adviser.offers, compare_offers);
    for (gflops_cure cure = 0; adviser.offers && cure < GFLOPS_CURE_COUNT; cure++) {
        gflops_advice item = item_of(&adviser, cure);
        if (item.seconds_saved >= LEAST_SHARE_SAVED * seconds)
            insert(&list, &item);
    }
    free(adviser.offers);
    bool gains = false;
    for (size_t i = 0; i < list.count; i++)
        gains |= list.items[i].widens;
    if (adviser.narrow_seconds >= SIGNIFICANT_NARROW_SHARE * seconds)
        list.preface = gflops_advice_preface(&adviser.narrow, explanation->machine, gains);
    return list;
}

static bool is_too_short(const gflops_entry *entry)
{
    double seconds = 0;
    for (gflops_time_part part = 0; entry->thread_time && part < GFLOPS_TIME_PART_COUNT; part++)
        if (part != GFLOPS_TIME_waiting_for_core && entry->thread_time->seconds[part] > 0)
            seconds += entry->thread_time->seconds[part];
    return entry->thread_time && seconds < SHORTEST_RUN_SECONDS;
}

static gflops_sentence explain_no_advice(const gflops_explanation *explanation)
{
    if (explanation->limit == GFLOPS_NO_LIMIT)
        return gflops_sentence_of("Nothing worth changing: it runs near the peak.");
    if (explanation->diagnosis == GFLOPS_DIAGNOSIS_NOT_TRACED)
        return gflops_sentence_of(
            "Advice needs the instructions: trace the program with gflops run.");
    if (is_too_short(explanation->row->entry))
        return gflops_sentence_of("No advice. The run is too short to sample: give it more work.");
    gflops_sentence hint = gflops_advice_hint(explanation);
    if (!gflops_explanation_has_factors(explanation) && explanation->seconds == 0)
        return gflops_sentence_of("No advice. %s%s%s",
                                  gflops_explanation_sentence(explanation).text,
                                  *hint.text ? " " : "", hint.text);
    return gflops_sentence_of("Nothing worth changing: no cure is predicted to save %.0f%% of the "
                              "time.%s%s",
                              100 * LEAST_SHARE_SAVED, *hint.text ? " Without a promise: " : "",
                              hint.text);
}

#define TIME_EACH "Time each change: a compiler can also make a loop slower."

gflops_advice_list gflops_advise(const gflops_profile *profile, const gflops_row *row)
{
    gflops_explanation explanation = gflops_explain(profile, row);
    gflops_advice_list list = rank_cures(&explanation);
    if (list.count == 0)
        list.otherwise = explain_no_advice(&explanation);
    for (size_t i = 0; i < list.count; i++)
        if (!list.items[i].at_most)
            list.caution = gflops_machine_is_arm(&profile->machine)
                               ? "Gains are estimates, from a model that was fitted on x86-64 and "
                                 "never tested on Arm. " TIME_EACH
                               : "Gains are estimates, often off by a factor of 1.5. " TIME_EACH;
    return list;
}

gflops_sentence gflops_explanation_advice(const gflops_explanation *explanation)
{
    gflops_advice_list list = rank_cures(explanation);
    gflops_sentence hint = gflops_advice_hint(explanation);
    if (list.count == 0 || (list.items->speedup < SIGNIFICANT_SPEEDUP && *hint.text))
        return hint;
    return gflops_sentence_of(
        "%s That %s%s.", list.items->action.text, gflops_advice_gain(list.items).text,
        gflops_machine_is_arm(explanation->machine) ? ", by a model not tested on Arm" : "");
}

gflops_sentence gflops_advice_gain(const gflops_advice *advice)
{
    return gflops_sentence_of("saves %s%s (%.*f×)", advice->at_most ? "up to " : "about ",
                              gflops_number_seconds(advice->seconds_saved).text,
                              advice->speedup < 1.995 ? 2 : 1, advice->speedup);
}

char *gflops_advice_where(const gflops_advice *advice)
{
    char *first = gflops_source_location_text(&advice->sites[0].place), *text;
    size_t more = advice->all_site_count - 1;
    if (!first || more == 0)
        return first;
    int length = asprintf(&text, "%s, and %zu more", first, more);
    free(first);
    return length < 0 ? NULL : text;
}
