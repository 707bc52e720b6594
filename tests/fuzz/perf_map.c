/* The file in which a JIT names its code. */
#include "tests/fuzz/harness.h"
#include "tools/record/symbols/jit.h"

#include <unistd.h>

static const gflops_question questions[] = {
    {.offset = 0},
    {.offset = 0x1000},
    {.offset = 0x7f0000001010},
    {.offset = UINT64_MAX},
};

static size_t answers;

void __wrap_gflops_send(gflops_sender *sender, const gflops_symbol_finding *finding);
void __wrap_gflops_send(gflops_sender *sender, const gflops_symbol_finding *finding)
{
    (void)sender;
    REQUIRE(finding->question < LENGTH(questions) && ++answers <= LENGTH(questions));
    REQUIRE(*finding->name && strlen(finding->name) <= GFLOPS_FINDING_MAX_TEXT);
    REQUIRE(!strpbrk(finding->name, "\r\n"));
}

void __wrap_gflops_send_problem(gflops_sender *sender, const char *clause);
void __wrap_gflops_send_problem(gflops_sender *sender, const char *clause)
{
    (void)sender;
    REQUIRE(*clause);
}

bool fuzz_one(const uint8_t *data, size_t size)
{
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    fuzz_write(path, data, size);
    answers = 0;
    gflops_query query = {.questions = questions, .count = LENGTH(questions)};
    gflops_symbols_of_jit(&query, &(gflops_jit){.pid = getpid()}, (struct timespec){0}, NULL);
    unlink(path);
    return answers > 0;
}
