/* Enters so many regions, makes a file "ready", and waits for the end of its input. */
#include <gflops.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static volatile double value;
    for (long i = argc > 1 ? strtol(argv[1], NULL, 10) : 1; i > 0; i--) {
        char name[32];
        snprintf(name, sizeof name, "region %ld", i);
        COUNT_OPS_BEGIN(name);
        value = GF_ADD(value, 1.0);
        COUNT_OPS_END(name);
    }
    return creat("ready", 0644) < 0 || getchar() != EOF;
}
