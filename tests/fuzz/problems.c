/* A suite's batch file; and its first line as a problem string, and as the value of --set. */
#include "lib/runtime/suite/problem.h"
#include "tests/fuzz/harness.h"

static void nothing(void *state)
{
    (void)state;
}

static gflops_suite *make_suite(void)
{
    gflops_suite *suite = gflops_suite_new();
    gflops_suite_kernel(suite, "dot", NULL, NULL);
    gflops_suite_sizes(suite, "n", "100,1k");
    gflops_suite_variant(suite, "plain", nothing);
    gflops_suite_variant(suite, "fast", nothing);

    gflops_suite_kernel(suite, "kinds", NULL, NULL);
    gflops_suite_choices(suite, "type", "f32,f64");
    gflops_suite_shapes(suite, "shape", "4x4,2x2x2");
    gflops_suite_integers(suite, "shift", "0");
    gflops_suite_reals(suite, "scale", "1");
    gflops_suite_threads(suite, "1");
    gflops_suite_variant(suite, "only", nothing);
    return suite;
}

static bool build(gflops_run_list *run_list, gflops_selector selector)
{
    static gflops_suite *suite;
    if (!suite)
        suite = make_suite();
    gflops_cause cause = {""};
    *run_list = (gflops_run_list){0};
    bool built = gflops_run_list_build(
        run_list, suite, &(gflops_suite_arguments){.selectors = &selector, .selector_count = 1},
        &cause);
    REQUIRE(built ? run_list->case_count > 0 && run_list->case_count <= GFLOPS_MAX_CASES
                  : *cause.text);
    return built;
}

/* A case's name is a problem string for that case alone. */
static void check_name(const gflops_sweep_point *point)
{
    size_t variant = (size_t)__builtin_ctzll(point->variants);
    gflops_problem_string name, again;
    gflops_point_name(point, variant, &name);
    gflops_run_list run_list;
    REQUIRE(build(&run_list, (gflops_selector){GFLOPS_SELECTOR_PROBLEM, name.text}));
    REQUIRE(run_list.case_count == 1);
    gflops_point_name(run_list.points[0], variant, &again);
    REQUIRE(strcmp(name.text, again.text) == 0);
    gflops_run_list_free(&run_list);
}

static bool try_selector(gflops_selector selector)
{
    gflops_run_list run_list;
    bool built = build(&run_list, selector);
    for (size_t i = 0; built && i < run_list.point_count; i += 1 + run_list.point_count / 8)
        check_name(run_list.points[run_list.point_count - 1 - i]);
    gflops_run_list_free(&run_list);
    return built;
}

bool fuzz_one(const uint8_t *data, size_t size)
{
    char *line = fuzz_text(data, size);
    line[strcspn(line, "\n")] = '\0';
    try_selector((gflops_selector){GFLOPS_SELECTOR_PROBLEM, line});
    if (strchr(basename(line), '='))
        try_selector((gflops_selector){GFLOPS_SELECTOR_SET, basename(line)});
    free(line);

    fuzz_write("input", data, size);
    return try_selector((gflops_selector){GFLOPS_SELECTOR_BATCH_FILE, "input"});
}
