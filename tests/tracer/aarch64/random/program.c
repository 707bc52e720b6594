#include "tests/tracer/aarch64/random/program.h"

#include "tests/tracer/aarch64/random/builder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ADR_REACH (1UL << 20)
#define B_REACH (1UL << 27)
#define ADRP_REACH (1UL << 32)

enum {
    MAPPINGS = 4
};

typedef struct mapping {
    void *start;
    size_t bytes;
} mapping;

static mapping nth_mapping(const program *p, size_t n)
{
    return n == 0   ? (mapping){p->code, CODE_BYTES}
           : n == 1 ? (mapping){p->veneers, PAGE}
                    : (mapping){p->areas[n - 2], AREA_BYTES};
}

static void unmap_first(const program *p, size_t count)
{
    for (size_t n = 0; n < count; n++)
        munmap(nth_mapping(p, n).start, nth_mapping(p, n).bytes);
}

/* The areas are as far from the code as literal loads reach, or as ADRP does. The space between
 * stays free, since qemu would take long to reserve gigabytes. */
static bool reserve_around(program *p, uint8_t *code)
{
    size_t reach = p->options.far ? ADRP_REACH : ADR_REACH;
    p->code = (uint32_t *)code;
    p->veneers = (uint32_t *)(code + B_REACH - PAGE);
    p->areas[0] = code + CODE_BYTES - reach;
    p->areas[1] = code + reach - AREA_BYTES;

    for (size_t n = 0; n < MAPPINGS; n++) {
        mapping wanted = nth_mapping(p, n);
        void *found =
            mmap(wanted.start, wanted.bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        assert_ptr_not_equal(found, MAP_FAILED);
        if (found != wanted.start) {
            munmap(found, wanted.bytes);
            unmap_first(p, n);
            return false;
        }
    }
    return true;
}

program *program_create(options chosen)
{
    program *p = calloc(1, sizeof *p);
    if (!p)
        abort();
    p->options = chosen;
    p->guarded = chosen.wild_stack && has(BTI);
    p->stack = reserve(2 * STACK_BYTES);
    protect(p->stack, STACK_BYTES, PROT_READ | PROT_WRITE);

    uint8_t *code = p->stack - (uintptr_t)p->stack % PAGE;
    do {
        assert_true((uintptr_t)code > 4 * ADRP_REACH);
        code -= 3 * ADRP_REACH;
    } while (!reserve_around(p, code));
    for (size_t i = 0; i < LENGTH(p->areas); i++)
        protect(p->areas[i], AREA_FORBIDDEN, PROT_READ | PROT_WRITE);
    if (chosen.wild_stack)
        back_with_a_file(code, CODE_BYTES);
    if (chosen.writable_code)
        protect(code, CODE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC | (p->guarded ? PROT_BTI : 0));
    return p;
}

void program_destroy(program *p)
{
    unmap_first(p, MAPPINGS);
    munmap(p->stack, 2 * STACK_BYTES);
    free(p);
}

static void protect_code(const program *p, int protection)
{
    if (!p->options.writable_code)
        protect(p->code, CODE_BYTES, protection | (p->guarded ? PROT_BTI : 0));
}

void program_open(const program *p)
{
    protect_code(p, PROT_READ | PROT_WRITE | PROT_EXEC);
}

void program_close(const program *p)
{
    __builtin___clear_cache((char *)p->code, (char *)(p->code + p->length));
    protect_code(p, PROT_READ | PROT_EXEC);
}

void program_generate(program *p, uint64_t seed, void (*finish)(void))
{
    program_open(p);
    protect(p->veneers, PAGE, PROT_READ | PROT_WRITE);
    memset(p->notes, 0, p->length * sizeof *p->notes);
    p->length = p->exclusive_count = 0;
    p->seed = seed;
    builder b = {.program = p, .seed = seed * 0x9e3779b97f4a7c15};
    build_program(&b, (uintptr_t)finish);
    __builtin___clear_cache((char *)p->veneers, (char *)(p->veneers + b.veneers));
    protect(p->veneers, PAGE, PROT_READ | PROT_EXEC);
    program_close(p);
}
