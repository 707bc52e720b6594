#include "tools/record/attribute/own_code.h"
#include "tools/record/symbols/symbols.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From here on, a module is worth unpacking the system's debug information for. */
#define SIGNIFICANT_OPERATIONS 1e6
#define SIGNIFICANT_SECONDS 0.25

/* A call that leads to so much of the time is worth knowing the loop of. */
#define SIGNIFICANT_CALL_SHARE 0.001

#define MAX_WARNINGS 10

/* A module that has sites. */
typedef struct module_job {
    const gflops_code_module *module;
    gflops_named_site *sites;
    size_t site_count;
    uint32_t path; /* a text: that of the first module with the same build id */
    double operations, seconds;
} module_job;

typedef struct build {
    uint32_t id, path; /* texts */
} build;

typedef struct definition {
    uint32_t module, name, file, line;

    uint32_t function;
} definition;

typedef struct naming {
    const gflops_attribution *attribution;
    gflops_names *names;
    gflops_profile *profile;
    module_job *jobs;
    size_t job_count;
    gflops_set builds, definitions;
    size_t warning_count;
    bool out_of_memory;
} naming;

static uint32_t get(naming *n, gflops_set *set, const void *item)
{
    uint32_t number = gflops_set_get(set, item, GFLOPS_SET_MAX);
    n->out_of_memory |= !number;
    return number;
}

static uint32_t get_text(naming *n, const char *text)
{
    uint32_t number = gflops_texts_get(&n->names->texts, text);
    n->out_of_memory |= text && !number;
    return number;
}

static void warn(naming *n, const module_job *j, const char *trouble)
{
    if (n->warning_count++ < MAX_WARNINGS)
        n->out_of_memory |=
            gflops_profile_warn(n->profile, "%s: %s.", j->module->path, trouble) < 0;
}

static int compare_paths(const void *left, const void *right, void *attribution)
{
    const gflops_path_node *a = gflops_attribution_node(attribution, *(const uint32_t *)left);
    const gflops_path_node *b = gflops_attribution_node(attribution, *(const uint32_t *)right);
    if (a->module != b->module)
        return a->module < b->module ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool list_sites(gflops_names *names, const gflops_attribution *attribution)
{
    uint32_t count = attribution->paths.count;
    gflops_call_path *order = calloc(count, sizeof *order);
    names->sites = calloc(count, sizeof *names->sites);
    names->site_of_path = calloc(count + 1, sizeof *names->site_of_path);
    names->inclusive_seconds = calloc(count + 1, sizeof *names->inclusive_seconds);
    if (!order || !names->sites || !names->site_of_path || !names->inclusive_seconds) {
        free(order);
        return false;
    }
    for (uint32_t i = 0; i < count; i++)
        order[i] = i + 1;
    qsort_r(order, count, sizeof *order, compare_paths, (void *)attribution);

    for (uint32_t i = 0; i < count; i++) {
        const gflops_path_node *node = gflops_attribution_node(attribution, order[i]);
        if (i == 0 || compare_paths(&order[i - 1], &order[i], (void *)attribution) != 0)
            names->sites[names->site_count++] =
                (gflops_named_site){.offset = node->offset, .module = node->module};
        names->site_of_path[order[i]] = (uint32_t)names->site_count - 1;
    }
    free(order);
    return true;
}

/* While jobs are still indexed by module. */
static void weigh_jobs(naming *n)
{
    const gflops_attribution *attribution = n->attribution;
    double *inclusive = n->names->inclusive_seconds;
    for (gflops_call_path path = attribution->paths.count; path > 0; path--) {
        const gflops_path_node *node = gflops_attribution_node(attribution, path);
        inclusive[node->outer] += inclusive[path] += node->seconds;
    }
    for (gflops_call_path path = 1; path <= attribution->paths.count; path++) {
        const gflops_path_node *node = gflops_attribution_node(attribution, path);
        gflops_named_site *site = &n->names->sites[n->names->site_of_path[path]];
        site->is_major |= node->samples > 0 ||
                          inclusive[path] > SIGNIFICANT_CALL_SHARE * inclusive[GFLOPS_NO_CALLS];
        site->is_busy = site->is_major;
        n->jobs[node->module].seconds += node->seconds;
    }
    for (uint32_t i = 0; i < attribution->count_count; i++) {
        const gflops_path_count *count = &attribution->counts[i];
        gflops_named_site *site = &n->names->sites[n->names->site_of_path[count->path]];
        site->is_busy |= count->kind < GFLOPS_KIND_FIRST_FLOW;
        site->is_major |= gflops_kind_is_lanes(count->kind);
        if (gflops_kind_is_lanes(count->kind))
            n->jobs[site->module].operations += (double)count->count;
    }
}

static bool list_jobs(naming *n)
{
    const gflops_modules *modules = &n->attribution->modules;
    n->jobs = calloc(modules->count, sizeof *n->jobs);
    if (!n->jobs)
        return false;
    for (size_t i = 0; i < n->names->site_count; i++) {
        module_job *j = &n->jobs[n->names->sites[i].module];
        if (j->site_count++ == 0)
            j->sites = &n->names->sites[i];
    }
    weigh_jobs(n);

    for (gflops_module_id id = 0; id < modules->count; id++) {
        module_job j = n->jobs[id];
        if (j.site_count == 0)
            continue;
        j.module = &modules->items[id];
        j.path = get_text(n, j.module->path);
        n->jobs[n->job_count++] = j;
    }
    return !n->out_of_memory;
}

/* In the reader's process, as is the next. Samples in the kernel are not those of its callers. */
static gflops_address_counts *observe(const naming *n, const module_job *j)
{
    const gflops_attribution *attribution = n->attribution;
    gflops_address_counts *all = gflops_reader_allocate(j->site_count, sizeof *all);
    size_t first = (size_t)(j->sites - n->names->sites);
    for (gflops_call_path path = 1; path <= attribution->paths.count; path++)
        if (n->names->site_of_path[path] - first < j->site_count)
            all[n->names->site_of_path[path] - first].seconds +=
                gflops_attribution_node(attribution, path)->seconds;
    for (uint32_t i = 0; i < attribution->count_count; i++) {
        const gflops_path_count *count = &attribution->counts[i];
        size_t site = n->names->site_of_path[count->path] - first;
#define X(name)                                                                             \
    if (count->kind == gflops_kind_of_metric(GFLOPS_METRIC_##name) && site < j->site_count) \
        all[site].name += (double)count->count;
        GFLOPS_FLOW_METRICS(X)
#undef X
    }
    return all;
}

static void read_job(void *context, size_t index, unsigned attempt, gflops_sender *sender)
{
    const naming *n = context;
    const module_job *j = &n->jobs[index];
    if (!gflops_module_is_readable(j->module))
        return;

    gflops_question *questions = gflops_reader_allocate(j->site_count, sizeof *questions);
    for (size_t i = 0; i < j->site_count; i++)
        questions[i] =
            (gflops_question){j->sites[i].offset, j->sites[i].is_busy, !j->sites[i].is_major};
    gflops_address_counts *observations = j->seconds > 0 ? observe(n, j) : NULL;
    gflops_query query = {
        .questions = questions,
        .count = j->site_count,
        .observations = observations,
        .run_seconds = n->names->inclusive_seconds[GFLOPS_NO_CALLS],
        .path = j->module->path,
        .reach = attempt,
        .is_significant =
            j->operations >= SIGNIFICANT_OPERATIONS || j->seconds >= SIGNIFICANT_SECONDS,
    };

    if (j->module->kind == GFLOPS_MODULE_JIT) {
        gflops_symbols_of_jit(&query, &j->module->jit, n->attribution->started, sender);
    } else if (j->module->kind == GFLOPS_MODULE_VDSO) {
        gflops_symbols_of_vdso(&query, sender);
    } else {
        int fd = gflops_module_open(j->module);
        if (fd < 0) {
            gflops_send_problem(sender, "it has changed since it ran, so its code has no names");
        } else {
            gflops_symbols_of_file(&query, fd, sender);
            close(fd);
        }
    }
    free(observations);
    free(questions);
}

static uint32_t get_name(naming *n, const module_job *j, const gflops_symbol_finding *finding)
{
    if (finding->name)
        return get_text(n, finding->name);
    char name[NAME_MAX + 32];
    snprintf(name, sizeof name, "%.*s+0x%" PRIx64, NAME_MAX,
             basename(gflops_texts_item(&n->names->texts, j->path)), finding->start);
    return get_text(n, name);
}

static uint32_t get_function(naming *n, const module_job *j, const gflops_symbol_finding *finding)
{
    gflops_named_function model = {
        .offset = finding->start,
        .module = j->path,
        .name = get_name(n, j, finding),
        .file = get_text(n, finding->file),
        .line = finding->file ? finding->line : 0,
    };
    uint32_t number = get(n, &n->names->functions, &model);
    if (!number)
        return 0;

    gflops_named_function *function = gflops_set_item(&n->names->functions, number);
    if (!function->original && model.file) {
        definition first = {model.module, model.name, model.file, model.line, number};
        uint32_t known = get(n, &n->definitions, &first);
        if (known)
            function->original = ((definition *)gflops_set_item(&n->definitions, known))->function;
    }
    if (!function->original)
        function->original = number;
    return function->original;
}

static void enter_function(naming *n, gflops_named_site *site, uint32_t function)
{
    if (function == site->function)
        return;
    site->frame = get(n, &n->names->frames, &(gflops_named_frame){site->frame, function});
    site->function = function;
}

static void take_build_id(naming *n, module_job *j, const char *id)
{
    uint32_t number = get(n, &n->builds, &(build){get_text(n, id), j->path});
    if (number)
        j->path = ((build *)gflops_set_item(&n->builds, number))->path;
}

static void take_detail(naming *n, gflops_named_site *site, const gflops_symbol_finding *finding)
{
    uint32_t file = get_text(n, finding->file);
    if (finding->type == GFLOPS_FOUND_COMPILER) {
        gflops_named_function *function = gflops_set_item(&n->names->functions, site->function);
        if (!function->compiler)
            function->compiler = get_text(n, finding->name);
    } else if (finding->type == GFLOPS_FOUND_LINE && file) {
        gflops_named_line line = {site->function, file, finding->line, get_text(n, finding->name)};
        site->line = get(n, &n->names->lines, &line);
    } else if (finding->type == GFLOPS_FOUND_LOOP && finding->start < finding->end) {
        gflops_named_loop loop = {
            .start = finding->start,
            .end = finding->end,
            .function = site->function,
            .parent = site->loop,
            .file = file,
            .first_line = finding->line,
            .last_line = finding->last_line,
        };
        site->loop = get(n, &n->names->loops, &loop);
    }
}

static void copy_answers(gflops_named_site *to, const gflops_named_site *from)
{
    to->frame = from->frame;
    to->function = from->function;
    to->line = from->line;
    to->loop = from->loop;
}

static void take_finding(void *context, size_t index, const gflops_symbol_finding *finding)
{
    naming *n = context;
    module_job *j = &n->jobs[index];
    if (n->out_of_memory || finding->question >= j->site_count)
        return;

    gflops_named_site *site = &j->sites[finding->question];
    if (finding->type == GFLOPS_FOUND_TROUBLE && finding->name)
        warn(n, j, finding->name);
    else if (finding->type == GFLOPS_FOUND_BUILD_ID && finding->name)
        take_build_id(n, j, finding->name);
    else if (finding->type == GFLOPS_FOUND_SAME && site > j->sites)
        copy_answers(site, site - 1);
    else if (finding->type == GFLOPS_FOUND_FUNCTION && !site->line && !site->loop)
        enter_function(n, site, get_function(n, j, finding));
    else if (finding->type >= GFLOPS_FOUND_EXECUTED && site->function)
        n->out_of_memory |= !gflops_site_take_code(site, finding);
    else if (site->function)
        take_detail(n, site, finding);
}

static void forget_job(void *context, size_t index, unsigned attempt)
{
    static const char *const losses[GFLOPS_REACH_COUNT] = {
        [GFLOPS_REACH_DEBUG] = "its debug information could not be read, so it has no lines",
        [GFLOPS_REACH_SYMBOLS] = "its symbols could not be read",
        [GFLOPS_REACH_CODE] = "its code could not be read, so its functions are not told apart",
    };
    naming *n = context;
    module_job *j = &n->jobs[index];
    for (gflops_named_site *site = j->sites; site < j->sites + j->site_count; site++) {
        site->frame = site->function = site->line = site->loop = 0;
        gflops_site_forget_code(site);
    }
    warn(n, j, losses[attempt]);
}

/* Without bounds, what is left of a module is one function. */
static void name_the_rest(naming *n, const module_job *j)
{
    if (j->module->kind == GFLOPS_MODULE_LOST_FILE)
        warn(n, j, "it was gone, changed or unreadable when looked for, so its code has no names");

    const char *path = gflops_texts_item(&n->names->texts, j->path);
    char name[NAME_MAX + 3];
    snprintf(name, sizeof name, *path == '/' ? "[%.*s]" : "%.*s", NAME_MAX, basename(path));
    for (gflops_named_site *site = j->sites; site < j->sites + j->site_count; site++)
        if (!site->function)
            enter_function(n, site, get_function(n, j, &(gflops_symbol_finding){.name = name}));
}

static void name_jobs(naming *n)
{
    gflops_symbol_reader reading = {
        .job_count = n->job_count,
        .attempt_count = GFLOPS_REACH_COUNT,
        .context = n,
        .read = read_job,
        .take = take_finding,
        .forget = forget_job,
    };
    int status = gflops_reader_run(&reading);
    if (status < 0)
        n->out_of_memory |=
            gflops_profile_warn(n->profile,
                                "Some code has no names: no process could be started "
                                "to read them (%s).",
                                strerror(-status)) < 0;

    for (size_t i = 0; i < n->job_count && !n->out_of_memory; i++)
        name_the_rest(n, &n->jobs[i]);
    if (n->warning_count > MAX_WARNINGS)
        n->out_of_memory |= gflops_profile_warn(n->profile, "Names were lost in %zu more cases.",
                                                n->warning_count - MAX_WARNINGS) < 0;
}

int gflops_names_find(gflops_names *names, const gflops_attribution *attribution,
                      gflops_profile *profile)
{
    *names = (gflops_names){
        .texts = gflops_texts_new(),
        .functions = GFLOPS_SET_OF(gflops_named_function, name),
        .frames = GFLOPS_SET_OF(gflops_named_frame, function),
        .lines = GFLOPS_SET_OF(gflops_named_line, inlined),
        .loops = GFLOPS_SET_OF(gflops_named_loop, parent),
    };
    naming n = {
        .attribution = attribution,
        .names = names,
        .profile = profile,
        .builds = GFLOPS_SET_OF(build, id),
        .definitions = GFLOPS_SET_OF(definition, line),
    };
    if (list_sites(names, attribution) && list_jobs(&n))
        name_jobs(&n);
    else
        n.out_of_memory = true;

    free(n.jobs);
    gflops_set_free(&n.builds);
    gflops_set_free(&n.definitions);
    return n.out_of_memory ? -ENOMEM : 0;
}

void gflops_names_free(gflops_names *names)
{
    for (size_t i = 0; i < names->site_count; i++)
        gflops_site_forget_code(&names->sites[i]);
    free(names->sites);
    free(names->inclusive_seconds);
    free(names->site_of_path);
    gflops_texts_free(&names->texts);
    gflops_set_free(&names->functions);
    gflops_set_free(&names->frames);
    gflops_set_free(&names->lines);
    gflops_set_free(&names->loops);
}
