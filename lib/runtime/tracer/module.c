#include "lib/runtime/tracer/module.h"

#include "lib/base/guest.h"
#include "lib/base/options.h"
#include "lib/base/system/imports.h"
#include "lib/base/system/loader.h"
#include "lib/base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>
#include <unistd.h>

#define MODULE_PATH "gflops/libgflops-trace.so"

extern void __tsan_init(void) __attribute__((weak));

static const gflops_tracer *_Atomic tracer;
static const char *_Atomic failure;
static bool resident;
static __thread unsigned pauses __attribute__((tls_model("initial-exec")));
static __thread gflops_resumption resumption __attribute__((tls_model("initial-exec")));

static bool is_named(const char *path, const char *start)
{
    return strncmp(basename(path), start, strlen(start)) == 0;
}

static int is_valgrind(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    return is_named(module->dlpi_name, "vgpreload_core");
}

static const char *find_obstacle(void)
{
    if (!GFLOPS_TRACER_SUITS_CPU)
        return "it knows only x86-64 and aarch64 processors";
    if (dl_iterate_phdr(is_valgrind, NULL))
        return "the program runs under valgrind, which translates its code already";
    if (__tsan_init)
        return "the program is built with ThreadSanitizer, which delays the signals that it needs";
    if (!gflops_imports_resolve("dl_iterate_phdr"))
        return "the program is linked statically, and cannot load it";
    if (!GFLOPS_TRACER_BUILT)
        return "gflops was built without it, for want of Zydis";
    return NULL;
}

/* The caller frees it. NULL if the module is not there. */
static char *find_in(const char *folder, size_t length)
{
    char *path;
    if (asprintf(&path, "%.*s/" MODULE_PATH, (int)length, folder) < 0)
        return NULL;
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static char *find_beside_library(const struct link_map *own)
{
    if (!is_named(own->l_name, "libgflops.so"))
        return NULL;
    /* The loader's name for it may be relative to a folder that the program has left. */
    char *folder = malloc(PATH_MAX), *path = NULL;
    if (folder && dlinfo((void *)own, RTLD_DI_ORIGIN, folder) == 0)
        path = find_in(folder, strlen(folder));
    free(folder);
    return path;
}

/* A static copy of the library looks where the loader would look for a shared one. */
static char *find_on_search_path(const struct link_map *own)
{
    Dl_serinfo size;
    if (dlinfo((void *)own, RTLD_DI_SERINFOSIZE, &size) != 0)
        return NULL;
    Dl_serinfo *search = malloc(size.dls_size);
    if (!search)
        return NULL;
    search->dls_size = size.dls_size;
    search->dls_cnt = size.dls_cnt;
    char *path = NULL;
    if (dlinfo((void *)own, RTLD_DI_SERINFO, search) == 0)
        for (const Dl_serpath *at = search->dls_serpath;
             !path && at < search->dls_serpath + search->dls_cnt; at++)
            path = find_in(at->dls_name, strlen(at->dls_name));
    free(search);
    return path;
}

/* Where it is nowhere, the place that it was to be installed in. */
static char *find_module(void)
{
    const char *given = gflops_option_text(GFLOPS_OPTION_TRACER);
    if (given)
        return strdup(given);
    const struct link_map *own = gflops_module_of((void *)find_module);
    char *path = own ? find_beside_library(own) ?: find_on_search_path(own) : NULL;
    return path ?: strdup(GFLOPS_LIBRARY_FOLDER "/" MODULE_PATH);
}

static const char *explain(const char *what, const char *detail)
{
    char *printable = gflops_text_printable(detail), *text;
    bool made = printable && asprintf(&text, "%s (%s)", what, printable) >= 0;
    free(printable);
    return made ? text : what;
}

static const char *open_module(const char *path)
{
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    const gflops_tracer *entry = module ? dlsym(module, GFLOPS_TRACER_SYMBOL) : NULL;
    if (!entry)
        return explain("its module could not be loaded", dlerror() ?: path);
    if (entry->version != GFLOPS_TRACER_VERSION)
        return explain("its module is of another release of gflops", path);
    tracer = entry;
    return NULL;
}

/* Threads may do this side by side: one that waited for another might hold the loader's lock. */
static void load(void)
{
    GFLOPS_GUEST_SCOPE();
    if (!gflops_loader_enter_despite_fork()) {
        failure = "the process was forked while another thread was in the dynamic loader";
        return;
    }
    const char *cause = find_obstacle();
    if (!cause) {
        char *path = find_module();
        cause = path ? open_module(path) : gflops_tracer_refusal(-ENOMEM);
        free(path);
    }
    failure = cause;
    gflops_loader_leave();
}

const char *gflops_tracer_load(void)
{
    if (!tracer && !failure)
        load();
    return tracer ? NULL : failure;
}

void gflops_tracer_adopt(void)
{
    int saved_errno = errno;
    const gflops_tracer *found = (const gflops_tracer *)getauxval(GFLOPS_AT_TRACER);
    errno = saved_errno;
    resident = found && found->version == GFLOPS_TRACER_VERSION;
    if (resident)
        tracer = found;
    else if (found)
        failure = "the program runs under the 'gflops run' of another release";
}

bool gflops_tracer_is_resident(void)
{
    return resident;
}

const char *gflops_tracer_announce_profile(void)
{
    static char path[PATH_MAX + 32];
    return resident && gflops_tracer_ask(GFLOPS_REQUEST_PATH, (uintptr_t)path) == 0 ? path : NULL;
}

const char *gflops_tracer_refusal(int64_t status)
{
    switch (-status) {
    case ENOTSUP:
        return "the program uses the GS register or a hardware shadow stack";
    case ELIBBAD:
        return "libZydis is not the version that gflops was built with";
    case EPERM:
        return "the program has confined itself with a seccomp filter that forbids its calls";
    case ENOENT:
        return "/proc is not mounted";
    case EACCES:
        return "the system lets no memory be made executable";
    case ENOMEM:
        return "memory ran out";
    default:
        return "the system refused a call that it needs";
    }
}

int64_t gflops_tracer_ask(gflops_request request, uintptr_t argument)
{
    const gflops_tracer *loaded = tracer;
    return loaded ? loaded->request(request, argument) : -ENOSYS;
}

void gflops_tracer_pause(pid_t tid)
{
    if (pauses++ == 0)
        gflops_tracer_ask(GFLOPS_REQUEST_PAUSE, (uintptr_t)tid);
}

void gflops_tracer_resume(pid_t tid)
{
    resumption.tid = tid;
    if (--pauses == 0)
        gflops_tracer_ask(GFLOPS_REQUEST_RESUME, (uintptr_t)&resumption);
}

void gflops_tracer_note_region(uint64_t key, bool leads)
{
    resumption.region = key;
    resumption.leads = leads;
}

void gflops_tracer_publish_region(pid_t tid)
{
    resumption.tid = tid;
    if (pauses == 0)
        gflops_tracer_ask(GFLOPS_REQUEST_RESUME, (uintptr_t)&resumption);
}

static bool is_off;

static void read_switch(void)
{
    const char *choice = gflops_option_text(GFLOPS_OPTION_TRACER);
    is_off = choice && strcasecmp(choice, "none") == 0 && !gflops_tracer_is_resident();
}

bool gflops_trace_is_off(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_switch);
    return is_off;
}
