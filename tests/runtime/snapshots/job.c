/* A job that takes its steps from its arguments, so that a test can stop it anywhere. At "wait" it
 * prints its id and reads one byte. */
#include <gflops.h>

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char **steps;
static volatile double value = 1;

static void require(int condition)
{
    if (!condition)
        abort();
}

__attribute__((noinline)) static void add_1000(void)
{
    for (int i = 0; i < 1000; i++)
        value = GF_ADD(value, 3.0);
}

static void closed(void)
{
    COUNT_OPS_SCOPE("closed");
    add_1000();
}

static void begin(void)
{
    COUNT_OPS_BEGIN("open");
    add_1000();
}

static void end(void)
{
    COUNT_OPS_END("open");
}

/* 150 regions that no call before has had, each a little longer than those. */
static void new_regions(void)
{
    static int count, calls;
    calls++;
    for (int i = 0; i < 150; i++) {
        char name[16];
        snprintf(name, sizeof name, "r%d", count++);
        COUNT_OPS_BEGIN(name);
        add_1000();
        usleep(200 * calls);
        COUNT_OPS_END(name);
    }
}

/* 1,500 regions with one inside each, of which one takes long. */
static void many_regions(void)
{
    for (int i = 0; i < 1500; i++) {
        char name[16];
        snprintf(name, sizeof name, "r%d", i);
        COUNT_OPS_BEGIN(name);
        add_1000();
        COUNT_OPS_BEGIN("closed");
        add_1000();
        if (i == 7)
            usleep(200000);
        COUNT_OPS_END("closed");
        COUNT_OPS_END(name);
    }
}

static void announce(void)
{
    dprintf(STDOUT_FILENO, "%d\n", (int)getpid());
}

static void wait_for_byte(void)
{
    announce();
    char byte;
    require(read(STDIN_FILENO, &byte, 1) == 1);
}

static void call_for_ever(void)
{
    COUNT_OPS_SCOPE("calling");
    for (;;)
        add_1000();
}

__attribute__((noinline)) static void loop_for_ever(void)
{
    for (double x = value;; x *= 1.0 + 0x1p-52)
        __asm__ volatile("" : : "X"(x));
}

/* Waits until the profile has been replaced so many times. Each has a later time than the last. */
static void see_snapshots(int count)
{
    struct stat seen = {0}, now;
    for (; count >= 0; usleep(1000)) {
        if (stat("gflops.json", &now) != 0)
            continue;
        count -= now.st_ino != seen.st_ino || now.st_mtim.tv_nsec != seen.st_mtim.tv_nsec;
        seen = now;
    }
}

static void two_snapshots(void)
{
    see_snapshots(2);
}

static void traced(void)
{
    COUNT_OPS_SCOPE("around");
    gflops_counts counts = COUNT_OPS_AUTO(add_1000(); see_snapshots(2));
    dprintf(STDOUT_FILENO, "%llu %u\n", (unsigned long long)gflops_flop(&counts),
            counts.incomplete);
}

static void *open_many(void *unused)
{
    volatile double own = 1;
    for (int i = 0; i < 20000; i++) {
        COUNT_OPS_SCOPE("many");
        own = GF_MUL(own, 1.0);
    }
    return unused;
}

static void team(void)
{
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++)
        require(pthread_create(&threads[i], NULL, open_many, NULL) == 0);
    for (size_t i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void *take_steps(void *unused);

static void leave_main(void)
{
    pthread_t heir;
    require(pthread_create(&heir, NULL, take_steps, NULL) == 0);
    pthread_exit(NULL);
}

static void exit_now(void)
{
    exit(0);
}

static void go_on_in_thread(void)
{
    pthread_t heir;
    require(pthread_create(&heir, NULL, take_steps, NULL) == 0);
    pthread_join(heir, NULL);
}

/* The child takes the other steps. */
static void go_on_in_child(void)
{
    pid_t child = fork();
    int status;
    if (child != 0)
        exit(waitpid(child, &status, 0) == child && status == 0 ? 0 : 1);
}

static void exec_shell(void)
{
    execl("/bin/sh", "sh", "-c", "exit 7", NULL);
}

static void write_profile(void)
{
    require(gflops_profile_write("gflops.json") == 0);
}

static void change_folder(void)
{
    require(mkdir("elsewhere", 0777) == 0 && chdir("elsewhere") == 0);
}

static void limit_files(rlim_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    require(setrlimit(RLIMIT_FSIZE, &limit) == 0);
}

static void fill_disk(void)
{
    limit_files(100);
}

static void free_disk(void)
{
    limit_files(RLIM_INFINITY);
}

/* A thread that did not block it would get it, and end the process. */
static void await_signal(void)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, SIGUSR1);
    sigprocmask(SIG_BLOCK, &one, NULL);
    kill(getpid(), SIGUSR1);
    int number;
    require(sigwait(&one, &number) == 0);
}

/* glibc signals every thread for this. */
static void set_user(void)
{
    require(setuid(getuid()) == 0);
}

static void terminate_group(void)
{
    require(kill(0, SIGTERM) == 0);
}

static const struct step {
    const char *name;
    void (*take)(void);
} known_steps[] = {
    {"closed", closed},
    {"begin", begin},
    {"end", end},
    {"new-regions", new_regions},
    {"many-regions", many_regions},
    {"reset", gflops_profile_reset},
    {"wait", wait_for_byte},
    {"call-for-ever", call_for_ever},
    {"loop-for-ever", loop_for_ever},
    {"two-snapshots", two_snapshots},
    {"traced", traced},
    {"team", team},
    {"leave-main", leave_main},
    {"thread", go_on_in_thread},
    {"exit", exit_now},
    {"fork", go_on_in_child},
    {"exec", exec_shell},
    {"write", write_profile},
    {"chdir", change_folder},
    {"fill-disk", fill_disk},
    {"free-disk", free_disk},
    {"signal", await_signal},
    {"setuid", set_user},
    {"terminate", terminate_group},
};

static void *take_steps(void *unused)
{
    while (*steps) {
        const char *name = *steps++;
        size_t i = 0;
        while (strcmp(known_steps[i].name, name) != 0)
            require(++i < sizeof known_steps / sizeof *known_steps);
        known_steps[i].take();
    }
    return unused;
}

int main(int argc, char **argv)
{
    (void)argc;
    steps = argv + 1;
    take_steps(NULL);
    return 0;
}
