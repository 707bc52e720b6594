/* Programs that outgrow whatever room the tracer begins with, in a span if built with IN_SPAN. */
#include "machine_code.h"
#include "scenes.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef IN_SPAN
#include <gflops.h>
#endif

#define APART __attribute__((noinline))
#define FUNCTION_BYTES 8

static pthread_barrier_t barrier;
static volatile double one = 1;
static _Thread_local volatile double sink;

static long mapped_bytes(void)
{
    char line[64];
    FILE *file = fopen("/proc/self/statm", "re");
    REQUIRE(file && fgets(line, sizeof line, file));
    fclose(file);
    return number(line) * getpagesize();
}

static void lower(int resource, long limit)
{
    REQUIRE(setrlimit(resource, &(struct rlimit){limit, limit}) == 0);
}

APART static void early(void)
{
    for (int i = 0; i < 100; i++)
        sink = one - 3;
}

APART static void late(void)
{
    for (int i = 0; i < 1000; i++)
        sink = one * 3;
}

static char *generate(long count)
{
    size_t size = (size_t)(count + 1) * FUNCTION_BYTES;
    char *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(code != MAP_FAILED);
    for (long i = 0; i < count; i++)
        write_code(code + i * FUNCTION_BYTES, adding, sizeof adding);
    REQUIRE(mprotect(code, size, PROT_READ | PROT_EXEC) == 0);
    return code;
}

static void run(char *code, long count)
{
    for (long i = 0; i < count; i++)
        run_code(code + i * FUNCTION_BYTES);
}

static void *work_twice(void *unused)
{
    early();
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    late();
    return unused;
}

/* THREADS BLOCKS: so many threads work before and after so many new blocks have run. Prints the
 * address space in use. */
static void threads(char **arguments)
{
    static pthread_t all[1024];

    long count = number(arguments[0]), blocks = number(arguments[1]);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    pthread_barrier_init(&barrier, NULL, (unsigned)count + 1);
    for (long i = 0; i < count; i++)
        REQUIRE(pthread_create(&all[i], &small, work_twice, NULL) == 0);
    pthread_barrier_wait(&barrier);
    run(generate(blocks), blocks);
    printf("%ld\n", mapped_bytes());
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < count; i++)
        pthread_join(all[i], NULL);
}

/* BLOCKS: parent and child both run them again, and as many new ones. */
static void forking(char **arguments)
{
    long blocks = number(arguments[0]);
    char *code = generate(2 * blocks);
    run(code, blocks);
    pid_t child = fork();
    run(code, 2 * blocks);
    late();
    if (child == 0)
        exit(0);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

/* Forbids itself any file and all but a little more memory, and runs the rest of its arguments. */
static void confined(char **arguments)
{
    lower(RLIMIT_FSIZE, 0);
    lower(RLIMIT_AS, mapped_bytes() + (64 << 20));
    threads((char *[]){"8", "5000"});
    fflush(stdout);
    execv(arguments[0], arguments);
    REQUIRE(!arguments[0]);
}

#ifdef __x86_64__
#include <asm/prctl.h>

/* BLOCKS: takes the addresses into which this thread's counters would grow. They lie above its
 * task, which gs points at, and are the first memory there that is shared. */
static void in_the_way(char **arguments)
{
    unsigned long task, start = 0, end = 0;
    REQUIRE(syscall(SYS_arch_prctl, ARCH_GET_GS, &task) == 0);
    char *code = generate(number(arguments[0])), line[4096];
    FILE *maps = fopen("/proc/self/maps", "re");
    REQUIRE(maps);
    for (char *rest; fgets(line, sizeof line, maps);) {
        start = strtoul(line, &rest, 16);
        if (start > task && strstr(line, " rw-s ") && (!end || start == end))
            end = strtoul(rest + 1, NULL, 16);
    }
    fclose(maps);
    REQUIRE(mmap((void *)end, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
                 0) == (void *)end);
    early();
    run(code, number(arguments[0]));
    late();
}
#else
#define in_the_way NULL
#endif

int main(int argc, char **argv)
{
    static const scene scenes[] = {{"threads", threads},
                                   {"forking", forking},
                                   {"confined", confined},
                                   {"in-the-way", in_the_way},
                                   {0}};
    REQUIRE(argc > 1);
#ifdef IN_SPAN
    gflops_counts counts = COUNT_OPS_AUTO(play(scenes, argv));
    printf("%ld %ld\n", (long)(counts.add64 + counts.sub64 + counts.mul64),
           (long)counts.incomplete);
#else
    play(scenes, argv);
#endif
    return 0;
}
