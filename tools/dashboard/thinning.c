#include "tools/dashboard/thinning.h"

#include "lib/derive/compare/comparison.h"
#include "lib/derive/whole_program_view.h"
#include "lib/model/profile/job.h"

#include <stdlib.h>

/* Percentages of the program's flop or time. */
#define LISTED_PERCENT 0.1
#define LISTED_PERCENT_OF_FEW_SAMPLES 1

#define MAX_SHARES 512

bool gflops_dashboard_lists(const gflops_view *view, const gflops_row *function)
{
    gflops_cost cost = gflops_function_cost(function->function);
    double least_time = gflops_function_has_rate(function->function)
                            ? LISTED_PERCENT
                            : LISTED_PERCENT_OF_FEW_SAMPLES;
    return gflops_view_flop_percent(view, &cost) >= LISTED_PERCENT ||
           gflops_view_time_percent(view, &cost) >= least_time;
}

bool gflops_dashboard_choose_functions(gflops_lookup *chosen, const gflops_view *view)
{
    gflops_identity *identities = gflops_pairing_identify(view, GFLOPS_LIST_FUNCTIONS);
    bool done = identities;
    for (size_t i = 0; done && i < view->function_count; i++) {
        const gflops_row *row = view->functions[i];
        if (row->metrics.flop > 0 || row->metrics.has_integer_work ||
            gflops_function_has_rate(row->function) || gflops_dashboard_lists(view, row))
            done = gflops_lookup_add(chosen, identities[row - view->function_rows].key, 0) == 0;
    }
    free(identities);
    return done;
}

bool gflops_dashboard_thin_view(gflops_view *thin, const gflops_view *full,
                                const gflops_lookup *chosen)
{
    *thin = *full;
    thin->without_parts = true;
    thin->function_count = thin->caller_count = thin->module_count = 0;
    thin->functions = calloc(full->function_count + 1, sizeof(const gflops_row *));
    gflops_identity *identities = gflops_pairing_identify(full, GFLOPS_LIST_FUNCTIONS);
    bool built = thin->functions && identities;
    for (size_t i = 0; built && i < full->function_count; i++) {
        gflops_key key = identities[full->functions[i] - full->function_rows].key;
        if (gflops_lookup_find(chosen, key) != GFLOPS_NOT_FOUND)
            thin->functions[thin->function_count++] = full->functions[i];
    }
    free(identities);
    return built;
}

static void thin_entry(gflops_entry *entry, void *context)
{
    (void)context;
    if (entry->ranks && entry->share_count > MAX_SHARES)
        entry->ranks->threads_unlisted = true;
}

void gflops_dashboard_thin_job(gflops_profile *profile)
{
    gflops_profile_each_merged(profile, thin_entry, NULL);
}
