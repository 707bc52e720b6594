/* What an MPI launcher, torchrun or Slurm told this process. */
#ifndef GFLOPS_BASE_SYSTEM_LAUNCHER_H
#define GFLOPS_BASE_SYSTEM_LAUNCHER_H

#include <stdbool.h>

#define GFLOPS_MAX_RANKS 1000000000

typedef struct gflops_launched {
    const char *launcher; /* such as "openmpi" or "slurm"; NULL outside a job */
    unsigned rank;
    unsigned size; /* 0 where the launcher does not say */
    char id[17];   /* hexadecimal, the same in all ranks of one job; empty where none was found */
    bool weak_id;  /* other runs may have the same id */
    bool unsure;  /* it is rank 0, or else a command in Slurm's batch script or interactive shell */
    bool spawned; /* by MPI_Comm_spawn, whose ranks count from 0 again; set even for one alone */
} gflops_launched;

/* False for a process that is not surely one of several ranks. Leaves the id empty. */
bool gflops_launcher_find(gflops_launched *launch);

/* The same with the id, and true also where it is unsure. */
bool gflops_launcher_identify(gflops_launched *launch);

/* GFLOPS_JOB, or else the batch system's id of the job. From malloc, or NULL. */
char *gflops_launcher_job_id(void);

#endif
