/* A profile, through every command that reads one. */
#include "lib/base/text.h"
#include "lib/store/load.h"
#include "lib/store/save.h"
#include "tests/fuzz/harness.h"
#include "tools/commands/command.h"

#include <ctype.h>
#include <getopt.h>
#include <jansson.h>
#include <unistd.h>

#define MAX_WORDS 12

typedef enum form {
    FORM_TEXT,
    FORM_JSON,
    FORM_PROFILE,
    FORM_PAGE,
} form;

/* Each writes to "out". */
static const struct use {
    int (*command)(int argc, char **argv);
    form form;
    const char *words;
} uses[] = {
    {gflops_command_report, FORM_TEXT, "input"},
    {gflops_command_report, FORM_TEXT, "--per-thread --call-paths --explain input"},
    {gflops_command_report, FORM_TEXT, "--sort self --top 2 --depth 2 --filter s input"},
    {gflops_command_report, FORM_JSON, "-f json --explain input"},
    {gflops_command_report, FORM_TEXT, "-f csv input"},
    {gflops_command_report, FORM_TEXT, "-f markdown --sort peak input"},
    {gflops_command_report, FORM_TEXT, "-f roofline input"},
    {gflops_command_report, FORM_TEXT, "-f badge input"},
    {gflops_command_report, FORM_TEXT, "-f prometheus input other"},
    {gflops_command_report, FORM_TEXT, "-f source input"},
    {gflops_command_report, FORM_TEXT, "-f folded-flop input"},
    {gflops_command_report, FORM_TEXT, "-f folded-time input"},
    {gflops_command_report, FORM_TEXT, "-f callgrind input"},
    {gflops_command_report, FORM_TEXT, "--per-thread input other"},
    {gflops_command_report, FORM_JSON, "-f json --times-from input other"},
    {gflops_command_report, FORM_TEXT, "--focus sum input other"},
    {gflops_command_report, FORM_JSON, "-f json --focus sum --times-from input other"},
    {gflops_command_merge, FORM_PROFILE, "--jobs all input other"},
    {gflops_command_compare, FORM_TEXT, "--max-flop-increase 0 --max-slowdown 5 other input"},
    {gflops_command_compare, FORM_JSON, "--format json input other"},
    {gflops_command_dashboard, FORM_PAGE, "other input"},
};

/* Nothing is measured, whatever machine a profile claims. */
bool __wrap_gflops_machine_is_here(const gflops_machine *machine);
bool __wrap_gflops_machine_is_here(const gflops_machine *machine)
{
    (void)machine;
    return false;
}

static bool load(gflops_profile *profile, const char *path)
{
    FILE *file = fopen(path, "r");
    REQUIRE(file);
    gflops_cause cause = {""};
    bool loaded = gflops_profile_load(profile, file, NULL, &cause);
    REQUIRE(loaded || *cause.text);
    fclose(file);
    return loaded;
}

static void check_loads(const char *path)
{
    gflops_profile profile;
    REQUIRE(load(&profile, path));
    gflops_profile_free(&profile);
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || !isalpha((unsigned char)at[-1])) &&
            !isalpha((unsigned char)at[strlen(word)]))
            return true;
    return false;
}

/* As printf writes what is not a finite number. */
static bool has_non_number(const char *text)
{
    return has_word(text, "nan") || has_word(text, "inf");
}

static void check_text(char *text, bool may_quote_non_number)
{
    REQUIRE(may_quote_non_number || !has_non_number(text));
    for (char *line; (line = strsep(&text, "\r\n\t"));)
        REQUIRE(gflops_text_is_inert(line));
}

static void check_output(form expected, bool may_quote_non_number)
{
    size_t size;
    char *text = fuzz_read("out", &size);
    REQUIRE(strlen(text) == size);
    if (expected == FORM_TEXT) {
        check_text(text, may_quote_non_number);
    } else if (expected == FORM_JSON) {
        json_t *json = json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, NULL);
        REQUIRE(json);
        json_decref(json);
    } else if (expected == FORM_PROFILE) {
        check_loads("out");
    }
    free(text);
}

static void try_use(const struct use *use, bool may_quote_non_number)
{
    char *words = strdup(use->words), *rest = words;
    char *argv[MAX_WORDS + 1] = {"command", "-o", "out"};
    int argc = 3;
    while ((argv[argc] = strsep(&rest, " ")))
        REQUIRE(++argc <= MAX_WORDS);
    unlink("out");
    optind = 0;
    use->command(argc, argv);
    if (access("out", F_OK) == 0)
        check_output(use->form, may_quote_non_number);
    free(words);
}

static bool may_name_non_number(const char *path)
{
    size_t size;
    char *text = fuzz_read(path, &size);
    bool may = strstr(text, "nan") || strstr(text, "inf");
    free(text);
    return may;
}

bool fuzz_one(const uint8_t *data, size_t size)
{
    fuzz_write("input", data, size);
    gflops_profile profile;
    if (!load(&profile, "input"))
        return false;
    REQUIRE(gflops_profile_save(&profile, "saved") == 0);
    check_loads("saved");

    /* The same work in another process, so that merging and comparing find every row twice. */
    profile.pid ^= 1;
    if (profile.role.rank > 0)
        profile.role.rank--;
    profile.total.seconds /= 2;
    REQUIRE(gflops_profile_save(&profile, "other") == 0);
    gflops_profile_free(&profile);

    bool may_quote_non_number = may_name_non_number("saved");
    for (size_t i = 0; i < LENGTH(uses); i++)
        try_use(&uses[i], may_quote_non_number);
    return true;
}
