#include "lib/runtime/attribution/subtotal.h"

#include "instrument/descendants.h"

#include <sys/param.h>

#define SIGNIFICANT_SUM_RATIO 20

static gflops_wide weight_of(const gflops_subtotal *s)
{
    return s ? gflops_lanes_arithmetic(&s->traced) + gflops_work_sum(&s->work) : 0;
}

/* A pool, or a notebook, has threads that only compute a timeout now and then. Many small shares
 * that add up to something are work all the same. */
static void leave_out_bystanders(const gflops_node *node)
{
    gflops_wide most = 0, small_shares = 0;
    for (const gflops_record *record = node->records; record; record = record->next)
        most = MAX(most, weight_of(record->subtotal));
    gflops_wide least = most / GFLOPS_IDLE_THREAD_RATIO;
    for (const gflops_record *record = node->records; record; record = record->next)
        if (weight_of(record->subtotal) < least)
            small_shares += weight_of(record->subtotal);
    if (small_shares > most / SIGNIFICANT_SUM_RATIO)
        least = 0;
    for (const gflops_record *record = node->records; record; record = record->next)
        if (record->subtotal)
            record->subtotal->width =
                weight_of(record->subtotal) < least ? 0 : record->thread->width;
}

unsigned gflops_node_most_at_once(const gflops_node *node)
{
    leave_out_bystanders(node);
    unsigned most = 1;
    for (const gflops_record *a = node->records; a; a = a->next) {
        if (!a->subtotal || a->subtotal->work_until == 0)
            continue;
        unsigned beside = a->subtotal->width;
        for (const gflops_record *b = node->records; b; b = b->next)
            if (b != a && b->subtotal && b->subtotal->work_from <= a->subtotal->work_from &&
                a->subtotal->work_from < b->subtotal->work_until)
                beside += b->subtotal->width;
        if (beside > most)
            most = beside;
    }
    return most;
}
