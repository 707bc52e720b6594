/* turns SIDE NAME...: a benchmark for each name, whose every run adds the side's letter and the
 * name's to the file "log". "suite" is a suite, "die" and "hang" do so in their second turn or so,
 * "flop" is a loop without a benchmark, and "bytes" declares some. It fails if a run sees that it
 * takes turns. */
#include <gflops.h>

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int log_file, runs, free_descriptor;
static char mark[2];
static cpu_set_t cores;

static int find_free_descriptor(void)
{
    int found = dup(log_file);
    close(found);
    return found;
}

static void work(void *name)
{
    cpu_set_t now;
    sched_getaffinity(0, sizeof now, &now);
    if (!CPU_EQUAL(&now, &cores) || find_free_descriptor() != free_descriptor ||
        write(log_file, mark, sizeof mark) != sizeof mark)
        _exit(9);
    if (++runs == 3 && strcmp(name, "die") == 0)
        raise(SIGKILL);
    while (runs == 3 && strcmp(name, "hang") == 0)
        pause();
    usleep(100);
    GF_TALLY(add64, 10);
}

static void *set_up(gflops_case *c)
{
    (void)c;
    return "suite";
}

int main(int argc, char **argv)
{
    log_file = open("log", O_WRONLY | O_APPEND | O_CREAT, 0600);
    free_descriptor = find_free_descriptor();
    sched_getaffinity(0, sizeof cores, &cores);
    for (int i = 2; i < argc; i++) {
        mark[0] = *argv[1];
        mark[1] = *argv[i];
        runs = 0;
        if (strcmp(argv[i], "suite") == 0) {
            gflops_suite *suite = gflops_suite_new();
            gflops_suite_kernel(suite, "k", set_up, NULL);
            gflops_suite_variant(suite, "v", work);
            return gflops_suite_main(suite, 1, argv);
        }
        if (strcmp(argv[i], "flop") == 0) {
            volatile double sum = 0;
            for (int count = 0; count < 100000; count++)
                sum = sum + 1;
        } else if (strcmp(argv[i], "bytes") == 0) {
            GF_BYTES(8);
        } else if (*argv[i] == 'x') {
            GFLOPS_BENCH(work("x"));
        } else if (*argv[i] == 'y') {
            GFLOPS_BENCH(work("y"));
        } else {
            GFLOPS_BENCH(work(argv[i]));
        }
    }
    return 0;
}
