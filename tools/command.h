/* The subcommands of gflops. Each takes its own name as argv[0] and returns the exit status. */
#ifndef GFLOPS_TOOLS_COMMAND_H
#define GFLOPS_TOOLS_COMMAND_H

enum {
    GFLOPS_EXIT_OK = 0,
    GFLOPS_EXIT_GATE = 1,
    GFLOPS_EXIT_BAD_INPUT = 2,
};

int gflops_command_compare(int argc, char **argv);
int gflops_command_dashboard(int argc, char **argv);
int gflops_command_doctor(int argc, char **argv);
int gflops_command_merge(int argc, char **argv);
int gflops_command_peak(int argc, char **argv);
int gflops_command_report(int argc, char **argv);
int gflops_command_run(int argc, char **argv);

#endif
