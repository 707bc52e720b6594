#include "tools/commands/compare/round.h"

#include "lib/base/array.h"
#include "lib/base/clock.h"
#include "lib/base/message.h"
#include "lib/base/system/proc.h"
#include "lib/model/format/number.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define TAIL_BYTES 2048
#define TAIL_LINES 10

/* A side, during one round. */
typedef struct running_side {
    gflops_side *side;
    gflops_supervisor supervisor;
    bool ended;
    double worked;         /* seconds */
    int connection;        /* of the request that waits, or -1 */
    pid_t stopped;         /* the process that sent it, if we stopped that; else 0 */
    gflops_key benchmark;  /* that it is at */
    gflops_lookup earlier; /* the benchmarks of the round before */
    char tail[TAIL_BYTES + 1];
    size_t tail_length;
} running_side;

/* Keeps the end of it, for a message. */
static void read_output(running_side *run)
{
    char text[1 << 16];
    ssize_t length = read(run->supervisor.output, text, sizeof text);
    if (length <= 0)
        return;
    size_t added = length < TAIL_BYTES ? (size_t)length : TAIL_BYTES;
    size_t kept = run->tail_length < TAIL_BYTES - added ? run->tail_length : TAIL_BYTES - added;
    memmove(run->tail, run->tail + run->tail_length - kept, kept);
    memcpy(run->tail + kept, text + length - added, added);
    run->tail_length = kept + added;
}

/* Returns false. */
static bool complain(gflops_round_plan *round, running_side *run, const char *what)
{
    gflops_progress_clear(&round->progress);
    gflops_message_error("the %s command %s: %s", run->side->title, what, run->side->command);
    run->tail[run->tail_length] = '\0';
    char *lines[TAIL_LINES], *rest = run->tail;
    size_t count = 0;
    for (char *line; (line = strtok_r(rest, "\r\n", &rest));)
        lines[count++ % TAIL_LINES] = line;
    for (size_t i = count > TAIL_LINES ? count - TAIL_LINES : 0; i < count; i++)
        gflops_message_error("| %s", lines[i % TAIL_LINES]);
    return false;
}

static bool take_end(gflops_round_plan *round, running_side *run, gflops_command_end end)
{
    run->ended = true;
    run->side->end = end;
    char what[200];
    if (end.error)
        snprintf(what, sizeof what, "could not be run (%s)", strerror(end.error));
    else if (WIFSIGNALED(end.status))
        snprintf(what, sizeof what, "was ended by signal %d (%s)", WTERMSIG(end.status),
                 strsignal(WTERMSIG(end.status)));
    else
        snprintf(what, sizeof what, "exited with status %d", WEXITSTATUS(end.status));
    return (!end.error && end.status == 0) || complain(round, run, what);
}

static void count_thread(void *count, pid_t pid, pid_t tid)
{
    (void)pid, (void)tid;
    ++*(size_t *)count;
}

/* The idle threads of OpenMP or a BLAS spin, and would take the other side's cores. */
static void stop_other_threads(running_side *run)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    size_t threads = 0;
    if (getsockopt(run->connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid > 0)
        gflops_proc_visit_threads(peer.pid, count_thread, &threads);
    if (threads > 1 && kill(peer.pid, SIGSTOP) == 0)
        run->stopped = peer.pid;
}

static void hang_up(running_side *run)
{
    if (run->stopped)
        kill(run->stopped, SIGCONT);
    close(run->connection);
    run->connection = -1;
    run->stopped = 0;
}

static bool has(const gflops_lookup *benchmarks, gflops_key key)
{
    return gflops_lookup_find(benchmarks, key) != GFLOPS_NOT_FOUND;
}

/* False where the sender has gone. */
static bool take_request(running_side *run)
{
    gflops_turn_request request;
    if (recv(run->connection, &request, sizeof request, 0) != sizeof request) {
        hang_up(run);
        return false;
    }
    if (request.turns == 0) {
        /* Benchmarks of one name are told apart by their order. */
        for (run->benchmark = request.name; has(&run->side->seen, run->benchmark);)
            run->benchmark.low++;
        gflops_lookup_add(&run->side->seen, run->benchmark, 0);
    }
    stop_other_threads(run);
    return true;
}

/* Lets a side work until it asks for a turn, or ends. False on a failure or an interrupt. */
static bool give_turn(gflops_round_plan *round, running_side *run)
{
    if (!run->supervisor.pid) {
        int status = gflops_supervisor_start(&run->supervisor, run->side->supervised);
        if (status != 0)
            return take_end(round, run, (gflops_command_end){.error = -status});
    } else {
        send(run->connection, &round->answer, sizeof round->answer, MSG_NOSIGNAL);
        hang_up(run);
    }
    for (uint64_t last = gflops_clock_nanoseconds(); run->worked < round->most_seconds;) {
        struct pollfd events[] = {
            {round->interrupt, POLLIN, 0},
            {run->supervisor.output, POLLIN, 0},
            {run->supervisor.ended, POLLIN, 0},
            {run->connection >= 0 ? run->connection : run->side->listener, POLLIN, 0},
        };
        poll(events, LENGTH(events), (int)(1000 * (round->most_seconds - run->worked)) + 1);
        uint64_t now = gflops_clock_nanoseconds();
        run->worked += (double)(now - last) / 1e9;
        last = now;
        if (events[0].revents)
            return false;
        if (events[1].revents)
            read_output(run);
        if (events[2].revents) {
            read_output(run);
            return take_end(round, run, gflops_supervisor_finish(&run->supervisor));
        }
        if (events[3].revents && run->connection < 0) {
            run->connection = accept4(run->side->listener, NULL, NULL, SOCK_CLOEXEC);
        } else if (events[3].revents && take_request(run)) {
            run->side->startup_seconds = fmin(run->side->startup_seconds, run->worked);
            return true;
        }
    }
    char what[200];
    snprintf(what, sizeof what, "did not end within %s (a longer --time allows more)",
             gflops_number_seconds(round->most_seconds).text);
    return complain(round, run, what);
}

/* The side with the lower figure goes on. One that is at a benchmark which the other has yet to
 * reach waits for it there, so that the lists of benchmarks may differ. */
static int reason_to_wait(const running_side *run, const running_side *other)
{
    if (run->ended)
        return 3;
    if (!run->supervisor.pid)
        return -1;
    if (has(&other->side->seen, run->benchmark))
        return 0;
    return has(&other->earlier, run->benchmark) ? 2 : 1;
}

bool gflops_round_run(gflops_round_plan *round, gflops_side sides[GFLOPS_SIDE_COUNT])
{
    running_side runs[GFLOPS_SIDE_COUNT];
    for (int side = 0; side < GFLOPS_SIDE_COUNT; side++) {
        runs[side] = (running_side){&sides[side], .connection = -1, .earlier = sides[side].seen};
        sides[side].seen = (gflops_lookup){0};
    }
    bool succeeded = true;
    for (int next = round->first; succeeded && !(runs[0].ended && runs[1].ended); next = !next) {
        if (reason_to_wait(&runs[next], &runs[!next]) > reason_to_wait(&runs[!next], &runs[next]))
            next = !next;
        succeeded = give_turn(round, &runs[next]);
    }
    for (running_side *run = runs; run < runs + GFLOPS_SIDE_COUNT; run++) {
        if (run->connection >= 0)
            hang_up(run);
        if (run->supervisor.pid)
            gflops_supervisor_finish(&run->supervisor);
        gflops_lookup_free(&run->earlier);
    }
    return succeeded;
}
