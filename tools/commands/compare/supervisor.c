#include "tools/commands/compare/supervisor.h"

#include "lib/base/clock.h"
#include "lib/base/system/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* For a launcher to end its ranks and remove its files. */
#define GRACE_NANOSECONDS 2000000000
#define LEAST_OWN_SHARE 0.98

/* The descriptors may be 0 to 2 themselves, where those were closed. */
static int spawn(pid_t *pid, gflops_supervised command, int output)
{
    int null = fcntl(open("/dev/null", O_RDWR | O_CLOEXEC), F_DUPFD_CLOEXEC, 3);
    output = fcntl(output, F_DUPFD_CLOEXEC, 3);
    dup2(null, STDIN_FILENO);
    dup2(command.keeps_stdout ? output : null, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    posix_spawnattr_t attributes;
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    return posix_spawn(pid, command.argv[0], NULL, &attributes, (char **)command.argv, environ);
}

static void kill_child(void *any, pid_t parent, pid_t child)
{
    (void)parent;
    *(bool *)any |= kill(child, SIGKILL) == 0;
}

/* Orphans become our children, those that left the group too. */
static void kill_descendants(pid_t group)
{
    kill(-group, SIGKILL);
    for (bool any = true; any;) {
        any = false;
        gflops_proc_visit_children(getpid(), kill_child, &any);
        if (any)
            wait(NULL);
    }
}

static void terminate(pid_t group)
{
    kill(-group, SIGTERM);
    kill(-group, SIGCONT);
    uint64_t end = gflops_clock_nanoseconds() + GRACE_NANOSECONDS;
    for (pid_t found;
         (found = waitpid(-1, NULL, WNOHANG)) >= 0 && gflops_clock_nanoseconds() < end;)
        if (found == 0)
            usleep(10000);
}

/* Reaps orphans, and leaves the command to be looked at. */
static bool has_ended(pid_t pid)
{
    siginfo_t child = {0};
    while (waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid &&
           child.si_pid != pid)
        waitpid(child.si_pid, NULL, 0);
    return child.si_pid == pid;
}

/* The work of orphans counts too, since the command may have waited for its core because of them.
 */
static void reap(pid_t pid, gflops_command_end *end)
{
    char text[96], *rest;
    gflops_proc_read(pid, pid, "schedstat", text, sizeof text);
    double own = strtod(text, &rest) / 1e9, queued = strtod(rest, NULL) / 1e9;
    waitpid(pid, &end->status, 0);
    kill_descendants(pid);
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    timeradd(&usage.ru_utime, &usage.ru_stime, &usage.ru_utime);
    double all = (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec / 1e6;
    end->queued_seconds = own > LEAST_OWN_SHARE * all && queued < end->seconds ? queued : NAN;
}

/* SIGCHLD and SIGTERM are blocked. */
static gflops_command_end supervise(gflops_supervised command, int output, const sigset_t *signals)
{
    setenv("GFLOPS_OUT", command.profiles, true);
    setenv("GFLOPS_TURNS", command.turns, true);
    /* Each of a thousand rounds would leave a file there, as a job of its own. */
    unsetenv("GFLOPS_PROMETHEUS");
    pid_t pid;
    uint64_t start = gflops_clock_nanoseconds();
    gflops_command_end end = {.error = spawn(&pid, command, output)};
    if (end.error)
        return end;
    bool ended = false;
    while (!ended && sigwaitinfo(signals, NULL) != SIGTERM)
        ended = has_ended(pid);
    end.seconds = (double)(gflops_clock_nanoseconds() - start) / 1e9;
    if (ended) {
        reap(pid, &end);
    } else {
        end.error = ECANCELED;
        terminate(pid);
        kill_descendants(pid);
    }
    return end;
}

int gflops_supervisor_start(gflops_supervisor *supervisor, gflops_supervised command)
{
    int output[2], ended[2] = {-1, -1};
    if (pipe2(output, O_CLOEXEC) != 0)
        return -errno;
    sigset_t signals, before;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &signals, &before);
    /* Where it is ignored, there is no status to wait for. */
    signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), pid = pipe2(ended, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) {
        int result = fcntl(ended[1], F_DUPFD_CLOEXEC, 3);
        setsid();
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        if (getppid() != parent)
            _exit(1);
        gflops_command_end end = supervise(command, output[1], &signals);
        _exit(write(result, &end, sizeof end) != sizeof end);
    }
    int status = pid < 0 ? -errno : 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(output[1]);
    close(ended[1]);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    *supervisor = (gflops_supervisor){pid < 0 ? 0 : pid, output[0], ended[0]};
    if (pid < 0)
        gflops_supervisor_finish(supervisor);
    return status;
}

gflops_command_end gflops_supervisor_finish(gflops_supervisor *supervisor)
{
    gflops_command_end end = {0};
    if (supervisor->pid) {
        kill(supervisor->pid, SIGTERM);
        if (read(supervisor->ended, &end, sizeof end) != sizeof end)
            end.error = ECHILD;
        waitpid(supervisor->pid, NULL, 0);
    }
    close(supervisor->output);
    close(supervisor->ended);
    *supervisor = (gflops_supervisor){0, -1, -1};
    return end;
}
