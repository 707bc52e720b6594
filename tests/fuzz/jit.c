/* A jitdump, or an object from GDB's JIT interface: each input is tried as both. libdw is left out,
 * since its crashes are the reader's to survive. */
#include "tools/record/symbols/jit.h"
#include "tests/fuzz/harness.h"

#include <fcntl.h>
#include <unistd.h>

#define QUESTIONS 64

static size_t answers;

void __wrap_gflops_send(gflops_sender *sender, const gflops_symbol_finding *finding);
void __wrap_gflops_send(gflops_sender *sender, const gflops_symbol_finding *finding)
{
    (void)sender;
    REQUIRE(finding->question < QUESTIONS);
    REQUIRE(!finding->file || strlen(finding->file) < SIZE_MAX / 2);
    if (finding->type == GFLOPS_FOUND_FUNCTION)
        REQUIRE(*finding->name && ++answers <= QUESTIONS);
}

void __wrap_gflops_send_problem(gflops_sender *sender, const char *clause);
void __wrap_gflops_send_problem(gflops_sender *sender, const char *clause)
{
    (void)sender;
    REQUIRE(*clause);
}

bool fuzz_one(const uint8_t *data, size_t size)
{
    gflops_question questions[QUESTIONS];
    for (size_t i = 0; i < QUESTIONS; i++)
        questions[i] =
            (gflops_question){i + 1 < QUESTIONS ? 4 * i : UINT64_MAX, .wants_detail = true};
    gflops_query query = {questions, QUESTIONS, .reach = GFLOPS_REACH_SYMBOLS};

    fuzz_write("input.dump", data, size);
    gflops_jit_object object = {malloc(size ?: 1), size};
    gflops_jit jit = {-1, {open("input.dump", O_RDONLY)}, 1, &object, .object_count = 1};
    REQUIRE(object.bytes && jit.dumps[0] >= 0);
    memcpy(object.bytes, data, size);
    answers = 0;
    gflops_symbols_of_jit(&query, &jit, (struct timespec){0}, NULL);
    close(jit.dumps[0]);
    free(object.bytes);
    return answers > 0;
}
