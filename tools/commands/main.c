#include "lib/base/files/file.h"
#include "lib/base/guest.h"
#include "lib/base/message.h"
#include "lib/measure/kernels/cpu.h"
#include "tools/commands/command.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", gflops_command_run, "profile an unmodified program"},
    {"report", gflops_command_report, "show the flop, GFlops and percent of peak in a profile"},
    {"dashboard", gflops_command_dashboard, "write profiles as a page with a roofline"},
    {"compare", gflops_command_compare, "show what changed between two profiles, and gate on it"},
    {"merge", gflops_command_merge, "make one profile of a job's ranks, or of any processes"},
    {"peak", gflops_command_peak, "measure this machine's peak GFlops"},
    {"doctor", gflops_command_doctor,
     "check each source on known kernels, and say what works here"},
    {NULL, NULL, NULL},
};

static void print_usage(FILE *file)
{
    fputs("Usage: gflops COMMAND [OPTION]... [ARGUMENT]...\n"
          "Floating-point operations, GFlops and percent of this machine's peak.\n\n"
          "Commands:\n",
          file);
    for (const struct command *command = commands; command->name; command++)
        fprintf(file, "  %-10s %s\n", command->name, command->summary);
    fputs("\n'gflops COMMAND --help' describes a command; 'gflops --version' gives the version.\n"
          "Exit status: 0 on success, 1 on a failed gate, 2 on bad usage or bad input.\n",
          file);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

static int run_command(int argc, char **argv)
{
    for (const struct command *command = commands; command->name; command++)
        if (strcmp(argv[0], command->name) == 0)
            return command->run(argc, argv);
    gflops_message_error("unknown command '%s'; see 'gflops --help'%s", argv[0],
                         strchr(argv[0], '/') || strcmp(argv[0], "--") == 0
                             ? ". To profile a program, use 'gflops run -- PROGRAM'"
                             : "");
    return GFLOPS_EXIT_BAD_INPUT;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return GFLOPS_EXIT_BAD_INPUT;
    }
    const char *name = argv[1];
    if (strcmp(name, "help") == 0 && argc > 2 && !asks_for_help(argv[2]))
        return run_command(2, (char *[]){argv[2], "--help", NULL});
    if (asks_for_help(name)) {
        print_usage(stdout);
        return GFLOPS_EXIT_OK;
    }
    if (strcmp(name, "--version") == 0) {
        puts("gflops " GFLOPS_VERSION_TEXT);
        return GFLOPS_EXIT_OK;
    }
    return run_command(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    /* The same locale and floating-point state that the library's code has inside a host. */
    GFLOPS_GUEST_SCOPE();

    /* So that the peak of tiles can be measured. A program that is started does not inherit it. */
    gflops_cpu_enable_matrix();

    int status = dispatch(argc, argv);
    errno = EIO;
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    /* A reader that has seen enough, such as head, is no failure. */
    if (gflops_file_reader_has_left(STDOUT_FILENO))
        return status;
    gflops_message_error("cannot write to standard output: %s", strerror(errno));
    return GFLOPS_EXIT_BAD_INPUT;
}
