/* For a build without the tracer. */
#include "lib/base/exit_status.h"
#include "lib/base/message.h"
#include "tools/record/launch/request.h"

int gflops_run_traced(const gflops_run_request *request, gflops_run_result *result)
{
    (void)request;
    (void)result;
    gflops_message_error(
        "this gflops was built without the tracer, which needs aarch64, or x86-64 and Zydis; "
        "--no-trace collects the counts of a program's macros");
    return GFLOPS_EXIT_BAD_INPUT;
}
