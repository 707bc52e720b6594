/* The files and other memory that code ran from. */
#ifndef GFLOPS_TOOLS_RECORD_ATTRIBUTE_MODULES_H
#define GFLOPS_TOOLS_RECORD_ATTRIBUTE_MODULES_H

#include "tools/record/attribute/attribute.h"
#include "tools/record/attribute/set.h"
#include "tools/record/symbols/jit.h"

#include <sys/stat.h>

/* Takes what there was no room to tell apart. */
#define GFLOPS_MODULE_OTHER 2
/* Takes the generated code of processes past the limit. */
#define GFLOPS_MODULE_ANY_JIT 3
#define GFLOPS_FIRST_OWN_MODULE 4

typedef enum gflops_module_kind {
    GFLOPS_MODULE_OPAQUE, /* its path is the only name that its code will have */
    GFLOPS_MODULE_FILE,
    GFLOPS_MODULE_LOST_FILE, /* which could not be opened as it was when it ran */
    GFLOPS_MODULE_VDSO,
    GFLOPS_MODULE_JIT,
} gflops_module_kind;

typedef struct gflops_code_module {
    gflops_module_kind kind;
    const char *path;
    int fd;             /* -1 where there was none to spare */
    struct stat status; /* of a file, when it was first seen */
    bool was_searched;
    uint64_t jit_descriptor; /* of a file: see jit_watch.c */
    gflops_jit jit;          /* of a JIT */
} gflops_code_module;

typedef struct gflops_modules {
    gflops_code_module *items; /* by gflops_module_id */
    uint32_t count, jit_count;
    gflops_set paths, latest;
    size_t spare_descriptors;
    gflops_set object_keys; /* of the objects that all JITs have */
    uint64_t object_bytes;
} gflops_modules;

/* False when out of memory. Free it either way. */
bool gflops_modules_init(gflops_modules *modules);
void gflops_modules_free(gflops_modules *modules);

gflops_module_id gflops_modules_get(gflops_modules *modules, const gflops_code_mapping *mapping);

/* NULL past the limit. */
gflops_jit *gflops_modules_jit(gflops_modules *modules, pid_t pid);

/* Whether an offset in it can ever be given a name. */
bool gflops_module_is_readable(const gflops_code_module *module);

/* A new descriptor of a module's file, or -1 if that is no longer as it was. */
int gflops_module_open(const gflops_code_module *module);

#endif
