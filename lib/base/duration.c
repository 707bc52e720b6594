#include "lib/base/duration.h"

#include "lib/base/message.h"
#include "lib/base/options.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

bool gflops_duration_parse(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds, parts;
    } units[] = {{"", 1, 1},   {"s", 1, 1},    {"ms", 1, 1e3}, {"us", 1, 1e6},
                 {"m", 60, 1}, {"min", 60, 1}, {"h", 3600, 1}};
    char *unit;
    double number = strtod(text, &unit);
    for (size_t i = 0; unit > text && i < sizeof units / sizeof *units; i++) {
        *seconds = number * units[i].seconds / units[i].parts;
        if (strcmp(unit, units[i].name) == 0)
            return *seconds >= 0 && *seconds <= GFLOPS_MAX_DURATION_SECONDS;
    }
    return false;
}

double gflops_duration_of_wait(void)
{
    static atomic_bool warned;
    const char *text = gflops_option_text(GFLOPS_OPTION_WAIT);
    double seconds = 0;
    if (!text || gflops_duration_parse(text, &seconds))
        return seconds;
    if (!atomic_exchange(&warned, true))
        gflops_message_warn("GFLOPS_WAIT is ignored: '%.40s' is no duration from 0 to %ds", text,
                            GFLOPS_MAX_DURATION_SECONDS);
    return 0;
}
