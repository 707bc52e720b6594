#include "lib/base/options.h"

#include "lib/base/environment.h"

#include <string.h>

static const char *const variables[] = {
#define X(name) "GFLOPS_" #name,
    GFLOPS_OPTIONS(X)
#undef X
};

const char *gflops_option_text(gflops_option option)
{
    const char *value = gflops_environment_get(variables[option]);
    return value && *value ? value : NULL;
}

bool gflops_option_flag(gflops_option option)
{
    const char *value = gflops_option_text(option);
    return value && strcmp(value, "0") != 0;
}
