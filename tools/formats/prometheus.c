/* --format prometheus: each rank apart, as its file for node_exporter has it. */
#include "lib/text/prometheus.h"

#include "tools/formats/sections/report.h"

static gflops_stamp stamp_of(const gflops_profile *profile)
{
    if (profile->snapshot.taken)
        return profile->snapshot;
    double end = (double)profile->started +
                 1e9 * (profile->whole.traced_seconds ?: gflops_profile_lifetime(profile));
    return (gflops_stamp){.taken = profile->started > 0 && end < 0x1p63 ? (int64_t)end : 0};
}

int gflops_report_prometheus(const gflops_report *report, FILE *file)
{
    gflops_report_warn(report->view);
    const gflops_bundle *ranks = &report->view->profile->parts;
    gflops_selection selection = report->selection;
    selection.chief_regions = GFLOPS_PROMETHEUS_REGIONS;
    gflops_exposition exposition = {0};
    int status = 0;
    for (size_t i = 0; status == 0 && i < ranks->count; i++) {
        const gflops_profile *profile = &ranks->parts[i].profile;
        gflops_process_label process = gflops_process_label_of(profile->pid, profile->started);
        gflops_common_labels common = {profile->job_id ?: profile->role.id ?: process.text, profile->role.host,
                                       profile->program, process.text, profile->role.rank};
        gflops_view view;
        if ((status = gflops_view_build(&view, profile, &selection)) == 0)
            gflops_exposition_add(&exposition, &common, &view, stamp_of(profile));
        gflops_view_free(&view);
    }
    status = status ?: gflops_exposition_write(file, &exposition);
    gflops_exposition_free(&exposition);
    return status;
}
