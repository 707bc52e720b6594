/* With probes, the tracer counts the bytes that the oracle does in random programs, also if a
 * signal interrupts them.
 *
 *     test_bytes [PROGRAMS [FIRST-SEED]]
 *
 * The code around a program moves bytes too, but always as many as around an empty one. */
#include "tests/tracer/random/handlers.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

enum {
    RUNS = 16,
    HANDLER_BYTES = 8,
};

static uint64_t programs = 4, first_seed = 1;

volatile unsigned interruptions;
void count_interruption(int number);
__asm__(".text\n"
        "count_interruption:\n"
        "adrp x0, interruptions\n"
        "ldr w1, [x0, :lo12:interruptions]\n"
        "add w1, w1, 1\n"
        "str w1, [x0, :lo12:interruptions]\n"
        "ret");

static void set_alarm(long microseconds)
{
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
}

/* What the tracer counts beyond the oracle. */
static int64_t bytes_around(program *p, uint64_t seed)
{
    static state start, end;
    static tally native, retried, traced;
    program_generate(p, seed, switch_back);
    state_randomize(&start, p);
    oracle_run(&start, &native, &end);
    interruptions = 0;

    int64_t span = span_begin(true);
    for (int i = 0; i < RUNS; i++) {
        if (!order_interruption(true))
            set_alarm(1 + random_next(&seed) % (8 << i / 2));
        run(p, &start, &end);
    }
    order_interruption(false);
    set_alarm(0);
    assert_int_equal(span_end(span, &traced), 0);

    retried = (tally){0};
    add_retries(p, &retried);
    return (int64_t)(traced.of[GFLOPS_KIND_BYTES] - RUNS * native.of[GFLOPS_KIND_BYTES] -
                     retried.of[GFLOPS_KIND_BYTES] - HANDLER_BYTES * interruptions);
}

static void bytes(void **unused)
{
    (void)unused;
    static const gflops_caches caches = {.bytes = {32 << 10, 1 << 20, 8 << 20}};
    span_caches = &caches;
    need_tracer();
    unsigned failures = 0, all_interruptions = 0;
    uint64_t seed = first_seed;
    for (unsigned layout = 0; layout < 8; layout++) {
        program *p = program_create(
            (options){.far = layout & 1, .writable_code = layout & 2, .wild_stack = layout & 4});
        handlers_install(p);
        struct sigaction action = {.sa_handler = count_interruption, .sa_flags = SA_ONSTACK};
        sigaction(SIGALRM, &action, NULL);
        sigaction(SIGUSR1, &action, NULL);
        bytes_around(p, 0); /* binds the symbols */
        int64_t expected = bytes_around(p, 0);
        assert_true(expected > RUNS * (int64_t)sizeof(state));
        for (uint64_t i = 0; i < programs; i++, seed++) {
            int64_t excess = bytes_around(p, seed) - expected;
            if (excess)
                print_error("seed %" PRIu64 " in layout %u: %+" PRId64 " bytes in %d runs\n", seed,
                            layout, excess, RUNS);
            failures += excess != 0;
            all_interruptions += interruptions;
        }
        handlers_remove();
        program_destroy(p);
    }
    assert_int_equal(failures, 0);
    assert_true(all_interruptions > 0);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        programs = strtoull(argv[1], NULL, 0);
    if (argc > 2)
        first_seed = strtoull(argv[2], NULL, 0);
    const struct CMUnitTest tests[] = {cmocka_unit_test(bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
