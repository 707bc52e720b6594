/* Runs a harness without libFuzzer: on each seed, and then on the same changes of them every time.
 * Its arguments: the number of changed inputs, and the seeds. */
#include "tests/fuzz/harness.h"

#define ROOM_TO_GROW 4096

/* On a copy of the exact size, so that a sanitizer sees a read past its end. */
static bool run(const uint8_t *data, size_t size)
{
    uint8_t *copy = malloc(size ?: 1);
    REQUIRE(copy);
    memcpy(copy, data, size);
    bool accepted = fuzz_run(copy, size);
    free(copy);
    return accepted;
}

static bool run_seed(const char *path, uint64_t *changes)
{
    size_t size;
    char *seed = fuzz_read(path, &size);
    uint8_t *data = realloc(seed, size + ROOM_TO_GROW);
    REQUIRE(data);
    if (changes)
        size = fuzz_mutate(data, size, size + ROOM_TO_GROW, changes);
    bool accepted = run(data, size);
    free(data);
    return accepted;
}

int main(int argc, char **argv)
{
    REQUIRE(argc > 2);
    LLVMFuzzerInitialize(&argc, &argv);
    char **seeds = argv + 2;
    long seed_count = argc - 2, rounds = strtol(argv[1], NULL, 10), accepted = 0;

    /* A seed that is refused would leave the rest of the parser untried. */
    for (long i = 0; i < seed_count; i++) {
        if (!run_seed(seeds[i], NULL)) {
            fprintf(stderr, "%s is refused\n", seeds[i]);
            return EXIT_FAILURE;
        }
    }
    uint64_t changes = 1;
    for (long round = 0; round < rounds; round++)
        accepted += run_seed(seeds[round % seed_count], &changes);
    fprintf(stderr, "%ld of %ld changed inputs were accepted\n", accepted, rounds);
    return EXIT_SUCCESS;
}
