#include "tools/commands/doctor/subprocess.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_SECONDS 60
#define OWN_PREFIX "gflops: "

/* GFLOPS_TRACER stays, since it chooses the part that the user's programs get. */
static bool is_setting(const char *variable)
{
    return strncmp(variable, "GFLOPS_", strlen("GFLOPS_")) == 0 &&
           strncmp(variable, "GFLOPS_TRACER=", strlen("GFLOPS_TRACER=")) != 0;
}

static void become(const char *const *argv, int output, int errors)
{
    char **kept = environ;
    for (char **variable = environ; *variable; variable++)
        if (!is_setting(*variable))
            *kept++ = *variable;
    *kept = NULL;
    setenv("GFLOPS_QUIET", "1", true);
    /* Nothing here needs a peak, so none is measured. */
    setenv("GFLOPS_PEAK", "f16=1,bf16=1,f32=1,f64=1,f80=1", true);

    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    alarm(PATIENCE_SECONDS);
    execv(argv[0], (char **)argv);
    dprintf(STDERR_FILENO, "%s: %s\n", argv[0], strerror(errno));
    _exit(1);
}

static void read_text(int fd, char *text, size_t size)
{
    ssize_t length = pread(fd, text, size - 1, 0);
    text[length > 0 ? length : 0] = '\0';
}

static void read_complaint(gflops_subprocess *subprocess, int errors, int status)
{
    char *text = subprocess->complaint;
    read_text(errors, text, sizeof subprocess->complaint);
    size_t length = strcspn(text, "\n");
    text[length - (length > 0 && text[length - 1] == '.')] = '\0';
    if (strncmp(text, OWN_PREFIX, strlen(OWN_PREFIX)) == 0)
        memmove(text, text + strlen(OWN_PREFIX), strlen(text) - strlen(OWN_PREFIX) + 1);

    subprocess->timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    if (subprocess->timed_out)
        snprintf(text, sizeof subprocess->complaint, "it did not end in %d s", PATIENCE_SECONDS);
    else if (WIFSIGNALED(status))
        snprintf(text, sizeof subprocess->complaint, "it was ended by signal %d (%s)",
                 WTERMSIG(status), strsignal(WTERMSIG(status)));
    else if (status != 0 && !*text)
        snprintf(text, sizeof subprocess->complaint, "it exited with %d", WEXITSTATUS(status));
}

bool gflops_subprocess_run(gflops_subprocess *subprocess, const char *const *argv)
{
    /* Where it is ignored, there is no status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    int output = memfd_create("output", MFD_CLOEXEC), errors = memfd_create("errors", MFD_CLOEXEC);
    pid_t pid = output >= 0 && errors >= 0 ? fork() : -1;
    if (pid == 0)
        become(argv, output, errors);

    int status = -1;
    subprocess->timed_out = false;
    if (pid > 0 && waitpid(pid, &status, 0) == pid) {
        read_text(output, subprocess->output, sizeof subprocess->output);
        read_complaint(subprocess, errors, status);
    } else {
        snprintf(subprocess->complaint, sizeof subprocess->complaint, "%s", strerror(errno));
    }
    if (output >= 0)
        close(output);
    if (errors >= 0)
        close(errors);
    return status == 0;
}
