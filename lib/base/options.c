#include "lib/base/options.h"

#include "lib/base/environment.h"
#include "lib/base/message.h"
#include "lib/base/word.h"

#include <stdatomic.h>

static const char *const variables[] = {
#define X(name) "GFLOPS_" #name,
    GFLOPS_OPTIONS(X)
#undef X
};

const char *gflops_option_text(gflops_option option)
{
    const char *value = gflops_environment_get(variables[option]);
    bool may_be_off = option == GFLOPS_OPTION_PEAK || option == GFLOPS_OPTION_EVENTS ||
                      option == GFLOPS_OPTION_PROMETHEUS;
    return value && *gflops_skip_blanks(value) && !(may_be_off && gflops_word_is_off(value)) ? value
                                                                                             : NULL;
}

bool gflops_option_flag(gflops_option option)
{
    static atomic_uint warned;
    const char *value = gflops_option_text(option);
    if (!value || gflops_word_is_off(value))
        return false;
    if (gflops_word_is_on(value))
        return true;
    if (!(atomic_fetch_or(&warned, 1U << option) & 1U << option))
        gflops_message_warn(
            "%s is ignored: '%.40s' is none of 1, true, yes, on, 0, false, no and off",
            variables[option], value);
    return false;
}
