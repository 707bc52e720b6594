#include "instrument/tracer/base/kernel.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <time.h>

#define CHUNK_BYTES (512UL << 10)
#define SPINS 200
#define WAITS_BEFORE_STARVING 3

size_t gflops_page_size;
uintptr_t gflops_address_end;
gflops_mutex gflops_tracer_mutex;
atomic_uint gflops_mutex_sleepers, gflops_mutex_starving;
atomic_bool gflops_mutex_may_sleep = true;

bool (*_Atomic gflops_kernel_filter)(long number, const long arguments[6]);
bool gflops_arch_ticks_fault;

static char *reserve;
static size_t reserve_size;
static atomic_size_t reserve_used;

/* This is ordinary code, and may call libc. A libc that a static program has loaded may not know.
 */
__attribute__((constructor)) static void find_sizes(void)
{
    gflops_page_size = getauxval(AT_PAGESZ) ?: GFLOPS_ARCH_MAX_PAGE;
    uintptr_t on_stack = getauxval(AT_RANDOM) ?: (uintptr_t)__builtin_frame_address(0);
    gflops_address_end = UINT64_C(1) << (64 - __builtin_clzl(on_stack));
}

long gflops_kernel_call(long number, const long arguments[6])
{
    bool (*allows)(long, const long[6]) = gflops_kernel_filter;
    return !allows || allows(number, arguments) ? gflops_arch_syscall(number, arguments) : -EPERM;
}

void *gflops_kernel_map(size_t size)
{
    long address = GFLOPS_SYSCALL(mmap, 0, size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!gflops_kernel_failed(address))
        return (void *)address;
    size_t used = atomic_fetch_add(&reserve_used, gflops_page_up(size));
    return reserve && used + size <= reserve_size ? reserve + used : NULL;
}

void gflops_kernel_reserve(size_t size)
{
    if (reserve)
        return;
    reserve_size = size;
    reserve_used = 0;
    reserve = gflops_kernel_map(size);
}

void gflops_kernel_unmap(void *memory, size_t size)
{
    GFLOPS_SYSCALL(munmap, memory, size);
}

/* The kernel reads a mask before it rejects the rest. */
static long try_reading(uintptr_t page)
{
    return GFLOPS_SYSCALL(rt_sigprocmask, -1, page ?: 1, NULL, sizeof(uint64_t));
}

/* Where a sandbox or an emulator refuses the call, a read-only address is the host's own crash. */
static bool copy(long number, void *own, void *host, size_t size)
{
    struct iovec local = {own, size}, remote = {host, size};
    long tid = GFLOPS_SYSCALL(gettid);
    long done = tid < 0 ? tid
                        : gflops_kernel_call(
                              number, (const long[6]){tid, (long)&local, 1, (long)&remote, 1, 0});
    if (done != -ENOSYS && done != -EPERM)
        return done == (long)size;
    for (uintptr_t page = gflops_min_page_down((uintptr_t)host); page < (uintptr_t)host + size;
         page += GFLOPS_MIN_PAGE)
        if (try_reading(page) == -EFAULT)
            return false;
    if (number == SYS_process_vm_readv)
        memcpy(own, host, size);
    else
        memcpy(host, own, size);
    return true;
}

bool gflops_kernel_read(void *to, uintptr_t from, size_t size)
{
    return copy(SYS_process_vm_readv, to, (void *)from, size);
}

bool gflops_kernel_write(uintptr_t to, const void *from, size_t size)
{
    return copy(SYS_process_vm_writev, (void *)from, (void *)to, size);
}

bool gflops_kernel_can_read(uintptr_t page)
{
    return try_reading(page) == -EINVAL;
}

uint64_t gflops_kernel_clock(clockid_t clock)
{
    struct timespec now = {0};
    GFLOPS_SYSCALL(clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

long gflops_kernel_read_file(const char *path, char *text, size_t size)
{
    long fd = GFLOPS_SYSCALL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = fd < 0 ? fd : GFLOPS_SYSCALL(read, fd, text, size - 1);
    if (fd >= 0)
        GFLOPS_SYSCALL(close, fd);
    text[length < 0 ? 0 : length] = '\0';
    return length;
}

/* fstat would wait for a file server. */
bool gflops_kernel_is_regular_file(long fd, struct statx *status)
{
    return GFLOPS_SYSCALL(statx, fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC,
                          STATX_TYPE | STATX_MODE | STATX_INO | STATX_SIZE, status) == 0 &&
           S_ISREG(status->stx_mode);
}

uint64_t gflops_parse_number(const char **text, unsigned base)
{
    uint64_t number = 0;
    for (;; ++*text) {
        char c = **text;
        if (c >= '0' && c <= '9')
            number = number * base + (unsigned)(c - '0');
        else if (base == 16 && c >= 'a' && c <= 'f')
            number = number * base + (unsigned)(c - 'a' + 10);
        else if (base != 16 || c != 'x')
            return number;
    }
}

bool gflops_text_begins(const char *text, const char *prefix)
{
    while (*prefix && *text == *prefix)
        text++, prefix++;
    return *prefix == '\0';
}

char *gflops_append_text(char *end, const char *text)
{
    while ((*end = *text++))
        end++;
    return end;
}

char *gflops_append_number(char *end, uint64_t number)
{
    char digits[21] = {0}, *first = digits + sizeof digits - 1;
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    return gflops_append_text(end, first);
}

enum {
    FREE,
    HELD,
    WANTED
};

bool gflops_mutex_try(gflops_mutex *mutex)
{
    int expected = FREE;
    return atomic_compare_exchange_strong(&mutex->word, &expected, HELD);
}

void gflops_mutex_lock(gflops_mutex *mutex)
{
    for (int spin = 0; spin < SPINS; spin++) {
        if (gflops_mutex_try(mutex))
            return;
        gflops_arch_relax();
    }
    unsigned waits = 0;
    while (atomic_exchange(&mutex->word, WANTED) != FREE) {
        if (++waits == WAITS_BEFORE_STARVING)
            gflops_mutex_starving++;
        if (!gflops_mutex_may_sleep) {
            GFLOPS_SYSCALL(sched_yield);
            continue;
        }
        gflops_mutex_sleepers++;
        if (gflops_mutex_may_sleep)
            GFLOPS_SYSCALL(futex, &mutex->word, FUTEX_WAIT_PRIVATE, WANTED);
        gflops_mutex_sleepers--;
    }
    if (waits >= WAITS_BEFORE_STARVING)
        gflops_mutex_starving--;
}

/* A thread that makes its system calls under the mutex is preempted only while it has that. So a
 * waiter on the same core would never find it free, unless the holder gave way. */
void gflops_mutex_unlock(gflops_mutex *mutex)
{
    if (atomic_exchange(&mutex->word, FREE) != WANTED)
        return;
    GFLOPS_SYSCALL(futex, &mutex->word, FUTEX_WAKE_PRIVATE, 1);
    if (gflops_mutex_starving > 0)
        GFLOPS_SYSCALL(sched_yield);
}

struct gflops_chunk {
    struct gflops_chunk *older;
};

void *gflops_arena_take(gflops_arena *arena, size_t size)
{
    size = (size + sizeof(void *) - 1) & -sizeof(void *);
    if ((size_t)(arena->end - arena->next) < size) {
        struct gflops_chunk *chunk = gflops_kernel_map(CHUNK_BYTES);
        if (!chunk)
            return NULL;
        /* One call is far cheaper than a fault for each page. */
        if (arena->chunks)
            GFLOPS_SYSCALL(madvise, chunk, CHUNK_BYTES, MADV_POPULATE_WRITE);
        chunk->older = arena->chunks;
        arena->chunks = chunk;
        arena->next = (char *)(chunk + 1);
        arena->end = (char *)chunk + CHUNK_BYTES;
        arena->size += CHUNK_BYTES;
    }
    arena->next += size;
    return arena->next - size;
}

void gflops_arena_free(gflops_arena *arena)
{
    for (struct gflops_chunk *chunk = arena->chunks, *older; chunk; chunk = older) {
        older = chunk->older;
        gflops_kernel_unmap(chunk, CHUNK_BYTES);
    }
    *arena = (gflops_arena){0};
}
