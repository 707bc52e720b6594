/* An MPI job whose rank r does r + 1 parts of the work, in two precisions. It takes one step, waits
 * for a file "go", takes all the others, and ends when there is a file "stop". */
#include <gflops.h>

#include <mpi.h>
#include <unistd.h>

#define STEPS 20

static volatile double wide = 1;
static volatile float narrow = 1, factor = 1;

static void add(int count)
{
    COUNT_OPS_SCOPE("add");
    for (int i = 0; i < count; i++)
        wide = GF_ADD(wide, 3.0);
}

static void step(int count)
{
    COUNT_OPS_SCOPE("step");
    add(count);
    for (int i = 0; i < 2 * count; i++)
        narrow = GF_MUL(narrow, factor);
}

static void await_file(const char *name)
{
    while (access(name, F_OK) != 0)
        usleep(10000);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    step(1);
    await_file("go");
    for (int i = 0; i < STEPS; i++)
        step(1000000 * (rank + 1));
    await_file("stop");
    return MPI_Finalize();
}
