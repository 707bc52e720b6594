#include "tools/record/reader/reader.h"

#include "lib/base/array.h"
#include "lib/base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_PATIENCE 1800.0
#define MAX_WORKERS 4
/* So much may be found ahead of the job that we are listening to. */
#define PIPE_BYTES (1 << 20)

typedef enum message_type {
    FINDING,
    PATIENCE,
    JOB_DONE
} message_type;

/* The two texts follow it, without their ends. */
typedef struct message {
    message_type type;
    uint32_t name_length, file_length;
    double timeout;
    gflops_symbol_finding finding;
} message;

struct gflops_sender {
    FILE *pipe;
};

/* A child that takes every so many jobs, from one on. */
typedef struct worker {
    size_t job, stride;
    unsigned attempt;
    pid_t pid; /* 0 while there is none */
    int fd;
    FILE *pipe;
    double timeout;
} worker;

static void *or_exit(void *memory)
{
    if (!memory)
        _exit(EXIT_FAILURE);
    return memory;
}

void *gflops_reader_allocate(size_t count, size_t size)
{
    return or_exit(calloc(count ? count : 1, size));
}

void *gflops_reader_grow(void *items, size_t count, size_t size)
{
    return or_exit(gflops_array_grow(items, count, size));
}

char *gflops_reader_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_exit(length < 0 ? NULL : text);
}

static uint32_t length_of(const char *text)
{
    return text ? (uint32_t)strnlen(text, GFLOPS_FINDING_MAX_TEXT) : 0;
}

void gflops_send(gflops_sender *sender, const gflops_symbol_finding *finding)
{
    message m = {
        .type = FINDING,
        .name_length = length_of(finding->name),
        .file_length = length_of(finding->file),
        .finding = *finding,
    };
    fwrite(&m, sizeof m, 1, sender->pipe);
    if (finding->name)
        fwrite(finding->name, 1, m.name_length, sender->pipe);
    if (finding->file)
        fwrite(finding->file, 1, m.file_length, sender->pipe);
}

void gflops_send_problem(gflops_sender *sender, const char *clause)
{
    gflops_send(sender, &(gflops_symbol_finding){.type = GFLOPS_FOUND_TROUBLE, .name = clause});
}

static void send_now(gflops_sender *sender, message m)
{
    fwrite(&m, sizeof m, 1, sender->pipe);
    if (fflush(sender->pipe) != 0)
        _exit(EXIT_FAILURE);
}

void gflops_send_timeout(gflops_sender *sender, double seconds)
{
    send_now(sender, (message){.type = PATIENCE, .timeout = seconds});
}

/* It dies without a word or a core file, before its parent if memory runs out, and with it
 * otherwise. None of the parent's handlers run: a fault that is blocked is fatal. */
static void become_expendable(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    signal(SIGABRT, SIG_DFL);

    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
    prctl(PR_SET_PDEATHSIG, (long)SIGKILL);
    prctl(PR_SET_DUMPABLE, 0L);
    int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere >= 0)
        dup2(nowhere, STDERR_FILENO);
}

static _Noreturn void read_jobs(const gflops_symbol_reader *reading, worker at, int fd)
{
    /* The command may have been started with its standard descriptors closed. */
    gflops_sender sender = {or_exit(fdopen(fcntl(fd, F_DUPFD, STDERR_FILENO + 1), "w"))};
    become_expendable();
    for (; at.job < reading->job_count; at.job += at.stride, at.attempt = 0) {
        reading->read(reading->context, at.job, at.attempt, &sender);
        send_now(&sender, (message){.type = JOB_DONE});
    }
    _exit(EXIT_SUCCESS);
}

static ssize_t read_patiently(void *cookie, char *buffer, size_t size)
{
    const worker *from = cookie;
    double deadline = 1e-9 * (double)gflops_clock_nanoseconds() + from->timeout;
    for (;;) {
        double left = deadline - 1e-9 * (double)gflops_clock_nanoseconds();
        struct pollfd watched = {.fd = from->fd, .events = POLLIN};
        int ready = poll(&watched, 1, left > 0 ? (int)(1e3 * left) : 0);
        if (ready > 0)
            return read(from->fd, buffer, size);
        if (ready == 0 || errno != EINTR)
            return -1;
    }
}

static bool read_text(FILE *pipe, uint32_t length, char *buffer, const char **text)
{
    if (length > GFLOPS_FINDING_MAX_TEXT || fread(buffer, 1, length, pipe) != length)
        return false;
    buffer[length] = '\0';
    *text = *buffer ? buffer : NULL;
    return true;
}

/* Until the worker's job is done. False if it fails. */
static bool listen_to(const gflops_symbol_reader *reading, worker *w)
{
    char name[GFLOPS_FINDING_MAX_TEXT + 1], file[GFLOPS_FINDING_MAX_TEXT + 1];
    message m;
    w->timeout = GFLOPS_READER_TIMEOUT;
    while (fread(&m, sizeof m, 1, w->pipe) == 1) {
        if (m.type == JOB_DONE)
            return true;
        if (m.type == PATIENCE)
            w->timeout = m.timeout < MAX_PATIENCE ? m.timeout : MAX_PATIENCE;
        else if (m.type == FINDING && read_text(w->pipe, m.name_length, name, &m.finding.name) &&
                 read_text(w->pipe, m.file_length, file, &m.finding.file))
            reading->take(reading->context, w->job, &m.finding);
        else
            break;
    }
    return false;
}

static int start(const gflops_symbol_reader *reading, worker *w)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -errno;
    fcntl(ends[0], F_SETPIPE_SZ, PIPE_BYTES);
    w->fd = ends[0];
    w->pipe = fopencookie(w, "r", (cookie_io_functions_t){.read = read_patiently});
    pid_t child = w->pipe ? fork() : -1;
    int status = child < 0 ? -errno : 0;
    if (child == 0) {
        close(ends[0]);
        read_jobs(reading, *w, ends[1]);
    }
    close(ends[1]);
    if (child > 0) {
        w->pid = child;
        return 0;
    }
    if (w->pipe)
        fclose(w->pipe);
    close(ends[0]);
    return status;
}

static void stop(const gflops_symbol_reader *reading, worker *w)
{
    if (!w->pid)
        return;
    /* Let it end by itself: a `gflops run` around us would take a kill for lost work. */
    if (w->job >= reading->job_count)
        fgetc(w->pipe);
    if (waitpid(w->pid, NULL, WNOHANG) == 0) {
        kill(w->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(w->pid, NULL, 0));
    }
    fclose(w->pipe);
    close(w->fd);
    w->pid = 0;
}

static int finish_job(const gflops_symbol_reader *reading, worker *w)
{
    for (; w->attempt < reading->attempt_count; w->attempt++) {
        int status = w->pid ? 0 : start(reading, w);
        if (status < 0)
            return status;
        if (listen_to(reading, w))
            break;
        stop(reading, w);
        reading->forget(reading->context, w->job, w->attempt);
    }
    w->job += w->stride;
    w->attempt = 0;
    return 0;
}

/* The findings are taken in the order of the jobs, whoever is done first. */
int gflops_reader_run(const gflops_symbol_reader *reading)
{
    cpu_set_t cpus;
    bool has_one_cpu = sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) == 1;
    size_t count = MIN(reading->job_count, has_one_cpu ? 1 : MAX_WORKERS);
    worker workers[MAX_WORKERS];
    for (size_t i = 0; i < count; i++) {
        workers[i] = (worker){.job = i, .stride = count};
        start(reading, &workers[i]);
    }
    int status = 0;
    for (size_t job = 0; job < reading->job_count && status == 0; job++)
        status = finish_job(reading, &workers[job % count]);
    for (size_t i = 0; i < count; i++)
        stop(reading, &workers[i]);
    return status;
}
