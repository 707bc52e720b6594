#include "lib/runtime/suite/problem.h"

#include "lib/base/array.h"
#include "lib/base/word.h"
#include "lib/runtime/suite/input/batch_file.h"

#include <errno.h>
#include <regex.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct pattern {
    bool given;
    regex_t compiled;
} pattern;

typedef struct run_list_builder {
    gflops_run_list *run_list;
    const gflops_suite *suite;
    const gflops_suite_arguments *request;
    pattern filter, exclude;
    void *tree;           /* of the run list's points */
    double swept;         /* cases so far, before the filter */
    bool *selector_taken; /* for each --set */
} run_list_builder;

/* A problem string, read. An axis that it leaves out has no values. */
typedef struct problem {
    const gflops_suite_family *family;
    uint64_t variants;
    bool cold;
    gflops_values values[GFLOPS_MAX_AXES];
} problem;

void gflops_point_name(const gflops_sweep_point *point, size_t variant, gflops_problem_string *name)
{
    const gflops_suite_family *family = point->family;
    char *end = name->text;
    end += sprintf(end, "%s/%s", family->name, family->variants[variant].name);
    for (size_t i = 0; i < family->axis_count; i++)
        end += sprintf(end, "/%s=%s", family->axes[i].name, point->values[i].text);
    if (point->cold)
        stpcpy(end, "/" GFLOPS_COLD_MARK);
}

static bool read_family(problem *p, const gflops_suite *suite, const char *name,
                        gflops_cause *cause)
{
    int index = gflops_suite_find_family(suite, name);
    if (index >= 0) {
        p->family = &suite->families[index];
        return true;
    }
    if (strpbrk(name, " \t="))
        return gflops_cause_set(cause, "'%.70s' is not KERNEL/VARIANT/PARAMETER=VALUES", name);
    gflops_cause_set(cause, "there is no kernel '%.70s', only", name);
    for (size_t i = 0; i < suite->family_count; i++)
        gflops_cause_list(cause, i, suite->families[i].name);
    return false;
}

static bool read_variants(problem *p, char *list, gflops_cause *cause)
{
    const gflops_suite_family *family = p->family;
    for (char *name; (name = strsep(&list, ","));) {
        name = gflops_trim(name);
        int index = gflops_family_find_variant(family, name);
        if (index < 0) {
            gflops_cause_set(cause, "%s has no variant '%.70s', only", family->name, name);
            for (size_t i = 0; i < family->variant_count; i++)
                gflops_cause_list(cause, i, family->variants[i].name);
            return false;
        }
        p->variants |= UINT64_C(1) << index;
    }
    return true;
}

static bool read_parameter(problem *p, const char *name, const char *values, gflops_cause *cause)
{
    const gflops_suite_family *family = p->family;
    int index = gflops_family_find_axis(family, name);
    if (index < 0) {
        gflops_cause_set(cause, "%s has no parameter '%.70s'%s", family->name, name,
                         family->axis_count ? ", only" : "");
        for (size_t i = 0; i < family->axis_count; i++)
            gflops_cause_list(cause, i, family->axes[i].name);
        return false;
    }
    if (p->values[index].count > 0)
        return gflops_cause_set(cause, "the parameter %s is given twice", name);
    return gflops_values_parse(&p->values[index], &family->axes[index], values, cause);
}

static bool read_part(problem *p, char *part, gflops_cause *cause)
{
    char *values = part;
    char *name = gflops_trim(strsep(&values, "="));
    if (values)
        return read_parameter(p, name, values, cause);
    if (strcmp(name, GFLOPS_COLD_MARK) != 0)
        return read_variants(p, name, cause);
    p->cold = true;
    return true;
}

static bool take_settings(run_list_builder *builder, problem *p, gflops_cause *cause)
{
    const gflops_suite_arguments *request = builder->request;
    for (size_t i = 0; i < request->selector_count; i++) {
        const char *text = request->selectors[i].text;
        if (request->selectors[i].kind != GFLOPS_SELECTOR_SET)
            continue;
        char typed[2 * GFLOPS_MAX_NAME];
        size_t length = strcspn(text, "=");
        snprintf(typed, sizeof typed, "%.*s", (int)length, text);
        const char *name = gflops_trim(typed);
        int axis = gflops_family_find_axis(p->family, name);
        if (axis < 0 || p->values[axis].count > 0)
            continue;
        builder->selector_taken[i] = true;
        if (!read_parameter(p, name, text + length + 1, cause))
            return gflops_cause_prefix(cause, "--set, for %s: ", p->family->name);
    }
    return true;
}

static int compare_points(const void *a, const void *b)
{
    const gflops_sweep_point *one = a, *other = b;
    if (one->family != other->family)
        return one->family < other->family ? -1 : 1;
    int order = one->cold - other->cold;
    for (size_t i = 0; order == 0 && i < one->family->axis_count; i++)
        order = strcmp(one->values[i].text, other->values[i].text);
    return order;
}

static bool matches(const pattern *p, const char *text)
{
    return regexec(&p->compiled, text, 0, NULL, 0) == 0;
}

static void apply_filters(run_list_builder *builder, gflops_sweep_point *point)
{
    for (size_t variant = 0; variant < point->family->variant_count; variant++) {
        if (!gflops_point_has(point, variant))
            continue;
        gflops_problem_string name;
        gflops_point_name(point, variant, &name);
        if ((builder->filter.given && !matches(&builder->filter, name.text)) ||
            (builder->exclude.given && matches(&builder->exclude, name.text)))
            point->variants &= ~(UINT64_C(1) << variant);
        else if (strlen(name.text) > builder->run_list->longest_name)
            builder->run_list->longest_name = strlen(name.text);
    }
}

/* Takes the point over. One that is there already gains its variants. False when out of memory. */
static bool add_point(run_list_builder *builder, gflops_sweep_point *point)
{
    gflops_run_list *run_list = builder->run_list;
    apply_filters(builder, point);
    uint64_t variants = point->variants;
    gflops_sweep_point **known = NULL;
    gflops_sweep_point **last =
        variants ? GFLOPS_APPEND(run_list->points, run_list->point_count) : NULL;
    if (last)
        known = tsearch(point, &builder->tree, compare_points);
    if (known && *known == point) {
        *last = point;
        return true;
    }
    run_list->point_count -= last != NULL;
    if (known)
        (*known)->variants |= variants;
    free(point);
    return known || !variants;
}

static const gflops_values *values_of(const problem *p, size_t axis)
{
    return p->values[axis].count > 0 ? &p->values[axis] : &p->family->axes[axis].declared;
}

/* The last axis varies fastest. */
static bool expand(run_list_builder *builder, problem *p, gflops_cause *cause)
{
    const gflops_suite_family *family = p->family;
    if (!take_settings(builder, p, cause))
        return false;
    uint64_t variants = p->variants ?: UINT64_MAX >> (64 - family->variant_count);
    double points = 1;
    for (size_t axis = 0; axis < family->axis_count; axis++)
        points *= (double)values_of(p, axis)->count;
    builder->swept += points * __builtin_popcountll(variants);
    if (builder->swept > GFLOPS_MAX_CASES)
        return gflops_cause_set(cause,
                                "the sweep is too large: with %s it has %.15g cases, and the limit "
                                "is %d",
                                family->name, builder->swept, GFLOPS_MAX_CASES);

    for (size_t index = 0; index < (size_t)points; index++) {
        gflops_sweep_point *point =
            malloc(sizeof *point + family->axis_count * sizeof *point->values);
        if (!point)
            return gflops_cause_set(cause, "%s", strerror(ENOMEM));
        point->family = family;
        point->variants = variants;
        point->cold = p->cold || builder->request->cold;
        for (size_t axis = family->axis_count, rest = index; axis-- > 0;) {
            const gflops_values *values = values_of(p, axis);
            point->values[axis] = values->items[rest % values->count];
            rest /= values->count;
        }
        if (!add_point(builder, point))
            return gflops_cause_set(cause, "%s", strerror(ENOMEM));
    }
    return true;
}

static bool add_problem(void *context, const char *text, gflops_cause *cause)
{
    run_list_builder *builder = context;
    char *copy = strdup(text), *rest = copy;
    if (!copy)
        return gflops_cause_set(cause, "%s", strerror(ENOMEM));

    problem p = {0};
    bool added = read_family(&p, builder->suite, gflops_trim(strsep(&rest, "/")), cause);
    if (added && p.family) {
        for (char *part; added && (part = strsep(&rest, "/"));)
            added = read_part(&p, part, cause);
        added = added && expand(builder, &p, cause);
    }
    for (size_t axis = 0; axis < GFLOPS_MAX_AXES; axis++)
        free(p.values[axis].items);
    free(copy);
    return added;
}

static bool add_selectors(run_list_builder *builder, gflops_cause *cause)
{
    const gflops_suite_arguments *request = builder->request;
    bool added = true, named = false;
    for (size_t i = 0; added && i < request->selector_count; i++) {
        const gflops_selector *selector = &request->selectors[i];
        named |= selector->kind != GFLOPS_SELECTOR_SET;
        if (selector->kind == GFLOPS_SELECTOR_PROBLEM)
            added = add_problem(builder, selector->text, cause);
        else if (selector->kind == GFLOPS_SELECTOR_BATCH_FILE)
            added = gflops_batch_file_read(selector->text, add_problem, builder, cause);
    }
    for (size_t i = 0; added && !named && i < builder->suite->family_count; i++)
        added = add_problem(builder, builder->suite->families[i].name, cause);
    return added;
}

/* An option that changed nothing is most likely a mistake. */
static bool check_effects(const run_list_builder *builder, gflops_cause *cause)
{
    const gflops_suite_arguments *request = builder->request;
    const gflops_run_list *run_list = builder->run_list;
    for (size_t i = 0; i < request->selector_count; i++)
        if (request->selectors[i].kind == GFLOPS_SELECTOR_SET && !builder->selector_taken[i])
            return gflops_cause_set(cause,
                                    "--set %.70s: no chosen kernel has that parameter, or its "
                                    "values are given already",
                                    request->selectors[i].text);
    if (run_list->point_count == 0 && !request->exclude)
        return gflops_cause_set(cause, "--filter '%.70s' matches no case; --list shows them",
                                request->filter);
    if (run_list->point_count == 0)
        return gflops_cause_set(cause, "no case is left after %s--exclude '%.70s'",
                                request->filter ? "--filter and " : "", request->exclude);

    bool found = !request->baseline;
    for (size_t i = 0; !found && i < run_list->point_count; i++) {
        int variant = gflops_family_find_variant(run_list->points[i]->family, request->baseline);
        found = variant >= 0 && gflops_point_has(run_list->points[i], (size_t)variant);
    }
    return found || gflops_cause_set(cause, "--baseline '%.70s' is the variant of no chosen case",
                                     request->baseline);
}

static bool compile(pattern *p, const char *option, const char *text, gflops_cause *cause)
{
    int error = text ? regcomp(&p->compiled, text, REG_EXTENDED | REG_NOSUB) : 0;
    p->given = text && error == 0;
    if (error == 0)
        return true;
    regerror(error, &p->compiled, cause->text, sizeof cause->text);
    return gflops_cause_prefix(cause, "%s '%.70s': ", option, text);
}

static void keep_point(void *point)
{
    (void)point;
}

bool gflops_run_list_build(gflops_run_list *run_list, const gflops_suite *suite,
                           const gflops_suite_arguments *request, gflops_cause *cause)
{
    run_list_builder builder = {run_list, suite, request,
                                .selector_taken =
                                    calloc(request->selector_count + 1, sizeof(bool))};
    if (!builder.selector_taken)
        return gflops_cause_set(cause, "%s", strerror(ENOMEM));
    bool built = compile(&builder.filter, "--filter", request->filter, cause) &&
                 compile(&builder.exclude, "--exclude", request->exclude, cause) &&
                 add_selectors(&builder, cause) && check_effects(&builder, cause);
    for (size_t i = 0; i < run_list->point_count; i++)
        run_list->case_count += (size_t)__builtin_popcountll(run_list->points[i]->variants);

    if (builder.filter.given)
        regfree(&builder.filter.compiled);
    if (builder.exclude.given)
        regfree(&builder.exclude.compiled);
    tdestroy(builder.tree, keep_point);
    free(builder.selector_taken);
    return built;
}

void gflops_run_list_free(gflops_run_list *run_list)
{
    for (size_t i = 0; i < run_list->point_count; i++)
        free(run_list->points[i]);
    free(run_list->points);
    *run_list = (gflops_run_list){0};
}
