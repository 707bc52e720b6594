/* Makes many mappings of code and runs each once, in a span if it is built with IN_SPAN; or, given
 * a third argument, in one for each. Prints the bytes that the process has read, and the span's
 * divisions and marks. */
#include "machine_code.h"
#include "scenes.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef IN_SPAN
#include <gflops.h>
#endif

#define PAGE sysconf(_SC_PAGESIZE)
#define RW (PROT_READ | PROT_WRITE)
#define RX (PROT_READ | PROT_EXEC)

#ifdef IN_SPAN
static bool has_span_for_each;
static long divisions, marks;

static void add_up(gflops_counts counts)
{
    divisions += (long)counts.div64;
    marks |= (long)counts.incomplete;
}
#define RUN(call) (has_span_for_each ? add_up(COUNT_OPS_AUTO(call)) : (void)(call))
#else
#define RUN(call) (void)(call)
#endif

static void run_at(char *page, size_t offset)
{
    REQUIRE(mprotect(page, PAGE, RW) == 0);
    write_code(page + offset, dividing, sizeof dividing);
    REQUIRE(mprotect(page, PAGE, RX) == 0);
    RUN(run_code(page + offset));
}

static char *map(size_t size, int protection)
{
    char *memory = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    return memory;
}

/* Each has a page of code and one of data. */
static void modules(char **arguments)
{
    for (long i = number(arguments[0]); i > 0; i--)
        run_at(map(2 * PAGE, RW), 0);
}

/* Upwards in one reservation, with the code at the very end of its page. */
static void reserved(char **arguments)
{
    long count = number(arguments[0]);
    char *memory = map(2 * PAGE * count, PROT_NONE);
    for (long i = 0; i < count; i++)
        run_at(memory + 2 * PAGE * i, PAGE - sizeof dividing);
}

/* Loads 0.so, 1.so and so on, and may close every other one. */
static void load(long count, bool closes)
{
    for (long i = count; i-- > 0;) {
        char path[32];
        snprintf(path, sizeof path, "./%ld.so", i);
        void *library = dlopen(path, RTLD_NOW);
        REQUIRE(library);
        void (*divide)(long) = (void (*)(long))dlsym(library, "divide");
        RUN(divide(1));
        REQUIRE(i % 2 || !closes || dlclose(library) == 0);
    }
}

static void libraries(char **arguments)
{
    load(number(arguments[0]), false);
}

static void plugins(char **arguments)
{
    load(number(arguments[0]), true);
}

/* -1 where the kernel keeps no such count. */
static long bytes_read(void)
{
    char line[64];
    FILE *file = fopen("/proc/self/io", "re");
    bool known = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    return known ? number(line + sizeof "rchar:") : -1;
}

int main(int argc, char **argv)
{
    static const scene scenes[] = {{"modules", modules},
                                   {"reserved", reserved},
                                   {"libraries", libraries},
                                   {"plugins", plugins},
                                   {0}};
    REQUIRE(argc >= 3);
#ifdef IN_SPAN
    has_span_for_each = argc > 3;
    if (has_span_for_each)
        play(scenes, argv);
    else
        add_up(COUNT_OPS_AUTO(play(scenes, argv)));
    printf("%ld %ld %ld\n", bytes_read(), divisions, marks);
#else
    play(scenes, argv);
    printf("%ld\n", bytes_read());
#endif
    return 0;
}
