#include "lib/base/environment.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

static __thread char *const *own_copy __attribute__((tls_model("initial-exec")));

const char *gflops_environment_get(const char *name)
{
    if (!own_copy)
        return secure_getenv(name);
    size_t length = strlen(name);
    for (char *const *setting = own_copy; *setting; setting++)
        if (strncmp(*setting, name, length) == 0 && (*setting)[length] == '=')
            return *setting + length + 1;
    return NULL;
}

char **gflops_environment_copy(void)
{
    size_t count = 0, bytes = 0;
    for (bool trusted = environ && !getauxval(AT_SECURE); trusted && environ[count]; count++)
        bytes += strlen(environ[count]) + 1;
    char **copy = calloc(1, (count + 1) * sizeof *copy + bytes);
    if (!copy)
        return NULL;
    char *text = (char *)(copy + count + 1);
    for (size_t i = 0; i < count; i++) {
        copy[i] = text;
        text = stpcpy(text, environ[i]) + 1;
    }
    return copy;
}

void gflops_environment_use(char *const *copy)
{
    own_copy = copy;
}
