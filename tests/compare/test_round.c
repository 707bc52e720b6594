/* The limit on a command that hangs, which the command line cannot make shorter than 30 s. */
#include "tests/support.h"
#include "tools/commands/compare/round.h"

#include <errno.h>
#include <sys/wait.h>

static void a_command_that_hangs_is_ended(void **state)
{
    (void)state;
    const char *argv[] = {"/bin/sh", "-c", "sleep 1000", NULL};
    gflops_side side = {"old", argv[2], {argv, "", "", false}, .listener = -1};
    gflops_round_plan round = {.most_seconds = 0.05, .interrupt = -1};
    assert_false(gflops_round_run(&round, (gflops_side[]){side, side}));
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1);
    assert_int_equal(errno, ECHILD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_command_that_hangs_is_ended)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
