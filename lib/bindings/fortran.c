/* The procedures of the Fortran module. It has interfaces only, so there is no Fortran object to
 * link, no need of a Fortran runtime here, and one library serves every compiler. */
#include "instrument/counters.h"
#include "lib/base/guest.h"
#include "lib/base/message.h"
#include "lib/runtime/output/results.h"
#include "lib/runtime/process/thread_lifecycle.h"

#include <gflops/binding.h>

/* The module numbers a counter by its place in gflops_counts, which no release changes. */
#define ROOM_FOR_PRECISIONS \
    ((offsetof(gflops_counts, sub16) - offsetof(gflops_counts, add16)) / sizeof(uint64_t))
#define ROW_OF_PRODUCTS                                                                     \
    ((offsetof(gflops_counts, fmai8) - offsetof(gflops_counts, add16)) / sizeof(uint64_t) / \
     ROOM_FOR_PRECISIONS)

extern void _gfortran_flush_i4(const int32_t *unit) __attribute__((weak));

static const gflops_site_ site = {.file = "Fortran"};

/* Fortran's text as a C string, without the blanks that pad it. */
typedef struct string {
    char *text; /* NULL for an absent argument */
    char room[128];
} string;

/* Without memory for long text, it is cut. */
static void string_fill(string *s, const gflops_f_text_ *text)
{
    gflops_binding_start();
    s->text = NULL;
    if (!text)
        return;
    size_t length = text->length;
    while (length > 0 && text->start[length - 1] == ' ')
        length--;
    if (length >= sizeof s->room && !(s->text = gflops_allocate(length + 1))) {
        gflops_refusals |= GFLOPS_INCOMPLETE_LIMIT;
        length = sizeof s->room - 1;
    }
    if (!s->text)
        s->text = s->room;
    if (length > 0)
        memcpy(s->text, text->start, length);
    s->text[length] = '\0';
}

static void string_free(string *s)
{
    if (s->text != s->room)
        free(s->text);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a name being declared */
#define STRING(variable, text)                             \
    string variable __attribute__((cleanup(string_free))); \
    string_fill(&variable, text)
/* NOLINTEND(bugprone-macro-parentheses) */

void gflops_f_begin(const gflops_f_text_ *name)
{
    STRING(trimmed, name);
    gflops_region_begin(trimmed.text, &site);
}

void gflops_f_end(const gflops_f_text_ *name)
{
    STRING(trimmed, name);
    gflops_region_end(trimmed.text);
}

void gflops_f_auto_begin(const gflops_f_text_ *name)
{
    STRING(trimmed, name);
    gflops_trace_start(trimmed.text, &site);
}

void gflops_f_auto_end(const gflops_f_text_ *name, gflops_counts *counts)
{
    STRING(trimmed, name);
    gflops_trace_stop(trimmed.text, counts);
}

static void refuse(const char *warning)
{
    if (gflops_enter()) {
        gflops_results_warn(warning);
        gflops_leave();
    }
}

static bool is_count(int64_t n)
{
    if (n < 0)
        refuse("a negative number given to gflops_tally or gflops_bytes was left out; if it "
               "overflowed, compute it in integer(int64)");
    return n >= 0;
}

void gflops_f_tally64(int32_t counter, int64_t n)
{
    size_t operation = (uint32_t)counter / ROOM_FOR_PRECISIONS;
    size_t precision = (uint32_t)counter % ROOM_FOR_PRECISIONS;
    bool is_known = operation < GFLOPS_OPERATION_COUNT && precision < GFLOPS_FULL_PRECISION_COUNT;
    if (operation == ROW_OF_PRODUCTS) {
        operation = GFLOPS_OP_fma;
        precision += GFLOPS_FULL_PRECISION_COUNT;
        is_known = precision < GFLOPS_PRECISION_COUNT;
    }
    if (!is_known) {
        refuse("a call of gflops_tally was left out: its first argument must be a counter, such as "
               "gflops_fma64");
        return;
    }
    if (!is_count(n))
        return;
    gflops_tls_block.work.ops[gflops_counter_of(operation, precision)] += (uint64_t)n;
    if (precision != GFLOPS_PRECISION_f32 && precision != GFLOPS_PRECISION_f64)
        gflops_tls_block.rare += (uint64_t)n;
}

void gflops_f_tally32(int32_t counter, int32_t n)
{
    gflops_f_tally64(counter, n);
}

void gflops_f_bytes64(int64_t n)
{
    if (is_count(n))
        gflops_tls_block.work.bytes += (uint64_t)n;
}

void gflops_f_bytes32(int32_t n)
{
    gflops_f_bytes64(n);
}

void gflops_f_keep(void *variable)
{
    (void)variable;
}

/* Fortran and C each have a buffer for standard output. */
void gflops_f_counts_print(const gflops_counts *counts)
{
    GFLOPS_GUEST_SCOPE();
    if (_gfortran_flush_i4)
        _gfortran_flush_i4(NULL);
    gflops_counts_print(stdout, counts);
    fflush(stdout);
}

void gflops_f_region_get(const gflops_f_text_ *name, gflops_region *region, int *status)
{
    STRING(trimmed, name);
    int result = gflops_region_get(trimmed.text, region);
    if (status)
        *status = result;
    else if (result == -ENOENT)
        gflops_message_warn("gflops_region_get: there is no region \"%s\"", trimmed.text);
}

void gflops_f_profile_write(const gflops_f_text_ *path, int *status)
{
    STRING(trimmed, path);
    int result = gflops_profile_write(trimmed.text);
    if (status)
        *status = result;
}
