/* All that the tracer has of an operating system. It is entered from inside malloc and the dynamic
 * loader, with the host's vector registers live, so it makes its own system calls and uses nothing
 * of libc's. Calls return a negative errno value on failure. */
#ifndef GFLOPS_TRACER_BASE_KERNEL_H
#define GFLOPS_TRACER_BASE_KERNEL_H

#include "arch.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/types.h>

/* These two are known before any of the tracer runs. */
extern size_t gflops_page_size;
/* Of all that the kernel maps of its own accord: a power of 2, just above the main stack. */
extern uintptr_t gflops_address_end;

/* No page is smaller, so an aligned range of this size is either all mapped or not at all. */
#define GFLOPS_MIN_PAGE 4096UL

/* A call of the tracer's own, as against one that it makes for the host. Fails with EPERM, and is
 * not made, if there is a filter that forbids it. */
long gflops_kernel_call(long number, const long arguments[6]);
extern bool (*_Atomic gflops_kernel_filter)(long number, const long arguments[6]);

#define GFLOPS_SYSCALL(...) GFLOPS_SYSCALL_(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define GFLOPS_SYSCALL_(name, a, b, c, d, e, f, ...)                                           \
    gflops_kernel_call(SYS_##name, (const long[6]){(long)(a), (long)(b), (long)(c), (long)(d), \
                                                   (long)(e), (long)(f)})

static inline bool gflops_kernel_failed(long result)
{
    return (unsigned long)result > -4096UL;
}

static inline uintptr_t gflops_untagged(uintptr_t pointer)
{
    return pointer & ~GFLOPS_ARCH_TAG_BITS;
}

static inline uintptr_t gflops_page_down(uintptr_t address)
{
    return address & -gflops_page_size;
}

static inline uintptr_t gflops_page_up(uintptr_t address)
{
    return gflops_page_down(address + gflops_page_size - 1);
}

static inline uintptr_t gflops_min_page_down(uintptr_t address)
{
    return address & -GFLOPS_MIN_PAGE;
}

static inline uintptr_t gflops_min_page_up(uintptr_t address)
{
    return gflops_min_page_down(address + GFLOPS_MIN_PAGE - 1);
}

/* Zeroed memory that costs nothing until it is touched; NULL when there is none. */
void *gflops_kernel_map(size_t size);
void gflops_kernel_unmap(void *memory, size_t size);
/* Sets memory aside, once, for when the kernel gives no more. */
void gflops_kernel_reserve(size_t size);

/* Copies from and to addresses that the host gave, and that may be bad. */
bool gflops_kernel_read(void *to, uintptr_t from, size_t size);
bool gflops_kernel_write(uintptr_t to, const void *from, size_t size);
bool gflops_kernel_can_read(uintptr_t page);

/* In nanoseconds; 0 if there is no such clock. */
uint64_t gflops_kernel_clock(clockid_t clock);

/* Reads the start of a file, and ends it with a null byte. */
long gflops_kernel_read_file(const char *path, char *text, size_t size);

/* Gives its mode, size, device and inode too. */
bool gflops_kernel_is_regular_file(long fd, struct statx *status);

/* Reads a number in base 10 or 16, and moves on to the character after it. */
uint64_t gflops_parse_number(const char **text, unsigned base);

bool gflops_text_begins(const char *text, const char *prefix);

/* These append, and return the null byte that they end with. */
char *gflops_append_text(char *end, const char *text);
char *gflops_append_number(char *end, uint64_t number);

typedef struct gflops_mutex {
    atomic_int word;
} gflops_mutex;

bool gflops_mutex_try(gflops_mutex *mutex);
void gflops_mutex_lock(gflops_mutex *mutex);
void gflops_mutex_unlock(gflops_mutex *mutex);

/* Threads that sleep on any mutex, or are about to. One that is not counted when the flag is
 * cleared will not sleep. */
extern atomic_uint gflops_mutex_sleepers;
extern atomic_bool gflops_mutex_may_sleep;
/* Threads that have waited for one several times in vain. */
extern atomic_uint gflops_mutex_starving;

/* Guards the translated code, the slots, the list of tasks and the signal actions. */
extern gflops_mutex gflops_tracer_mutex;

/* Memory that is given out in order, and back all at once. */
typedef struct gflops_arena {
    struct gflops_chunk *chunks;
    char *next, *end;
    size_t size;
} gflops_arena;

/* Zeroed; NULL when there is none. At most 256 KiB at a time. */
void *gflops_arena_take(gflops_arena *arena, size_t size);
void gflops_arena_free(gflops_arena *arena);

#endif
