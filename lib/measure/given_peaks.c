#include "lib/measure/given_peaks.h"

#include "lib/base/message.h"
#include "lib/base/options.h"
#include "lib/base/word.h"
#include "lib/model/job_peak.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static int find_precision(const char *name, size_t length)
{
    for (int precision = 0; precision < GFLOPS_PRECISION_COUNT; precision++)
        if (gflops_word_is_at(name, length, gflops_precisions[precision].name))
            return precision;
    return -1;
}

static const char *parse_item(gflops_given *given, const char *item, size_t length)
{
    const char *equals = memchr(item, '=', length);
    if (!equals)
        return "an item is not PRECISION=GFLOPS";
    int precision = find_precision(item, equals - item);
    if (precision < 0)
        return "a precision is unknown";
    if (given->gflops[precision] > 0)
        return "a precision is given twice";

    /* strtod alone would also take hexadecimal, "inf" and "nan". */
    const char *number = gflops_skip_blanks(equals + 1);
    char *end;
    double value = strtod(number, &end);
    if (end == number || gflops_skip_blanks(end) != item + length ||
        number + strspn(number, "0123456789.eE+-") != end)
        return "a peak is not a decimal number";
    if (value < GFLOPS_PEAK_MIN_GFLOPS || value > GFLOPS_PEAK_MAX_GFLOPS)
        return "a peak is not between 1e-9 and 1e12";
    given->gflops[precision] = value;
    return NULL;
}

const char *gflops_given_parse(gflops_given *given, const char *text)
{
    *given = (gflops_given){0};
    for (;;) {
        size_t length = strcspn(text, ",");
        const char *problem = parse_item(given, text, length);
        if (problem)
            *given = (gflops_given){0};
        if (problem || text[length] == '\0')
            return problem;
        text += length + 1;
    }
}

static void read_given(gflops_given *given)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;

    *given = (gflops_given){0};
    const char *text = gflops_option_text(GFLOPS_OPTION_PEAK);
    const char *problem = text ? gflops_given_parse(given, text) : NULL;
    if (problem && !atomic_flag_test_and_set(&warned))
        gflops_message_warn("ignoring GFLOPS_PEAK='%.100s': %s (the form is f64=48,f32=96)", text,
                            problem);
}

int gflops_machine_take_given_peaks(gflops_machine *machine)
{
    gflops_given given;
    read_given(&given);
    int status = 0;
    for (int precision = 0; status == 0 && precision < GFLOPS_PRECISION_COUNT; precision++) {
        gflops_peak peak = {.precision = precision,
                            .isa = GFLOPS_ISA_GIVEN,
                            .kernel = "fma",
                            .threads = 1,
                            .gflops = given.gflops[precision]};
        if (peak.gflops > 0)
            status = gflops_machine_set_peak(machine, &peak);
    }
    return status;
}

int gflops_profile_take_given_peaks(gflops_profile *profile)
{
    gflops_job *job = profile->job;
    int status = 0;
    if (profile->total.ranks && job->placed) {
        for (size_t i = 0; status == 0 && i < job->node_count; i++)
            status = gflops_machine_take_given_peaks(&job->nodes[i].machine);
        status = status ?: gflops_job_describe(job, &profile->machine);
    }
    return status ?: gflops_machine_take_given_peaks(&profile->machine);
}
