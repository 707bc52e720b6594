#include "tools/record/launch/jit_variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* The start of the program's text if it is a script, and else nothing. */
static void read_script(const gflops_program_file *program, char *text, size_t size)
{
    FILE *file = fopen(program->file, "re");
    if (file && fread(text, 2, 1, file) == 1 && memcmp(text, "#!", 2) == 0)
        text[2 + fread(text + 2, 1, size - 3, file)] = '\0';
    else
        *text = '\0';
    if (file)
        fclose(file);
}

/* A folder of that name does not count. */
static bool mentions(const char *text, const char *name)
{
    for (const char *at = text; (at = strstr(at, name)); at++)
        if (at[strcspn(at, "/ \t\n")] != '/')
            return true;
    return false;
}

static bool may_run(const gflops_program_file *program, const char *script, const char *runtime,
                    const char *extension)
{
    for (char **word = program->typed; *word; word++)
        if (mentions(*word, runtime) || mentions(*word, extension))
            return true;
    return mentions(script, runtime) || mentions(script, extension);
}

/* One who has asked for a jitdump wants it in its usual place. Past `ulimit -f`, writing ours would
 * kill the program. */
static bool may_ask_for_jitdump(void)
{
    struct rlimit size;
    return !getenv("JITDUMPDIR") && !getenv("ENABLE_JITPROFILING") &&
           !getenv("ONEDNN_JIT_PROFILE") && !getenv("DNNL_JIT_PROFILE") &&
           getrlimit(RLIMIT_FSIZE, &size) == 0 && size.rlim_cur == RLIM_INFINITY;
}

/* Any other program keeps the environment that it was given. */
void gflops_jit_variables_set(const gflops_program_file *program, const char *folder)
{
    char script[1 << 16];
    read_script(program, script, sizeof script);
    if (may_run(program, script, "julia", ".jl"))
        setenv("ENABLE_GDBLISTENER", "1", false);
    /* oneDNN prefers ONEDNN_JIT_PROFILE, so a program that sets that for itself has its way. */
    if (may_run(program, script, "python", ".py") && may_ask_for_jitdump() &&
        setenv("JITDUMPDIR", folder, false) == 0)
        setenv("DNNL_JIT_PROFILE", "4", false);
}
