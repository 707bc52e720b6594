/* The host's code never runs with a descriptor of ours open, or with its affinity changed: a thread
 * is bound to the common core only while it waits, and so wakes up there. */
#include "lib/runtime/benchmark/turns.h"

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/base/guest.h"
#include "lib/base/options.h"
#include "lib/base/system/cpu_list.h"
#include "lib/runtime/process/seccomp.h"

#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define TURNS_PER_BENCHMARK 16
#define BATCHES_PER_TURN 5
/* The first batch of a turn finds the other program's data in the caches. */
#define LEAST_BATCHES_PER_TURN 4
#define WARM_UP_SHARE 0.25
#define PATIENCE_FACTOR 10

static bool may_connect(void)
{
    static const long calls[] = {SYS_socket, SYS_connect, SYS_sendto, SYS_recvfrom};
    for (size_t i = 0; gflops_host_filters && i < LENGTH(calls); i++)
        if (gflops_seccomp_judge(gflops_host_filters, calls[i], (const long[6]){AF_UNIX}) ==
            GFLOPS_VERDICT_FATAL)
            return false;
    return !gflops_guest_confined;
}

static bool ask(const char *path, const gflops_turn_request *request, gflops_turn_answer *answer)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return false;
    bool answered =
        TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, sizeof address)) == 0 &&
        TEMP_FAILURE_RETRY(send(fd, request, sizeof *request, MSG_NOSIGNAL)) > 0 &&
        TEMP_FAILURE_RETRY(recv(fd, answer, sizeof *answer, 0)) == sizeof *answer;
    close(fd);
    return answered;
}

/* Only to a core that the thread may use, which it gets back in own. */
static bool bind_to(int cpu, gflops_cpu_set *own)
{
    gflops_cpu_set one = {0};
    if (cpu < 0 || sched_getaffinity(0, sizeof own->parts, own->parts) != 0 ||
        !gflops_cpu_set_has(own, cpu))
        return false;
    CPU_SET_S(cpu, sizeof one.parts, one.parts);
    return sched_setaffinity(0, sizeof one.parts, one.parts) == 0;
}

void gflops_turns_wait(gflops_turns *turns)
{
    GFLOPS_GUEST_SCOPE();
    const char *path = gflops_option_text(GFLOPS_OPTION_TURNS);
    turns->taken = path && may_connect();
    if (!turns->taken)
        return;
    gflops_cpu_set own;
    gflops_turn_answer answer;
    bool bound = turns->request.turns > 0 && bind_to(turns->cpu, &own);
    turns->taken = ask(path, &turns->request, &answer);
    if (bound)
        sched_setaffinity(0, sizeof own.parts, own.parts);
    if (!turns->taken)
        return;
    turns->request.turns++;
    turns->cpu = answer.cpu;
    turns->time_only = !answer.counts;
    turns->budget = 1000 * (uint64_t)answer.microseconds;
    turns->batches = 0;
    turns->start = gflops_clock_nanoseconds();
}

gflops_turns gflops_turns_begin(gflops_key name)
{
    gflops_turns turns = {.request.name = name};
    gflops_turns_wait(&turns);
    return turns;
}

gflops_plan gflops_turns_plan(const gflops_turns *turns, gflops_plan plan)
{
    if (!turns->taken)
        return plan;
    double seconds = (double)turns->budget / 1e9;
    /* Cold runs are timed one by one, and not warmed up. */
    if (plan.batch_seconds > 0) {
        plan.batch_seconds = seconds / (TURNS_PER_BENCHMARK * BATCHES_PER_TURN);
        plan.warm_up_seconds = WARM_UP_SHARE * seconds;
    }
    plan.sampling_seconds = seconds;
    plan.patience_seconds = PATIENCE_FACTOR * seconds;
    plan.wait_seconds = 0;
    return plan;
}

bool gflops_turns_end_batch(gflops_turns *turns)
{
    if (!turns->taken)
        return false;
    bool warm = ++turns->batches >= LEAST_BATCHES_PER_TURN;
    return gflops_clock_nanoseconds() - turns->start >=
           turns->budget / (warm ? TURNS_PER_BENCHMARK : 1);
}
