#include "lib/base/launcher.h"

#include "lib/base/ancestors.h"
#include "lib/base/array.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The innermost first: mpirun starts its daemons with srun, whose variables the ranks inherit.
 * Slurm sets SLURM_PROCID in a plain batch script too, but not the size of a step. */
static const struct launcher {
    const char *name;
    const char *rank, *size;
    const char *identity[3]; /* variables that differ from job to job, and not from rank to rank */
    bool has_proxy;
} launchers[] = {
    /* Open MPI 4's namespace has 16 bits of its own; the other variable is random. */
    {"openmpi", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     .identity = {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    {"pmi", "PMI_RANK", "PMI_SIZE", .identity = {"PMI_JOBID"}, .has_proxy = true},
    {"slurm", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS",
     .identity = {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}},
    {"pmix", "PMIX_RANK", .identity = {"PMIX_NAMESPACE"}},
};

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : -1;
    return end != text && *end == '\0' && number <= GFLOPS_MAX_RANKS ? number : -1;
}

static const struct launcher *find(gflops_launched *launch)
{
    *launch = (gflops_launched){0};
    for (const struct launcher *row = launchers; row < launchers + LENGTH(launchers); row++) {
        long rank = number_in(row->rank), size = row->size ? number_in(row->size) : 0;
        if (rank < 0 || (row->size && size < 1))
            continue;
        if (size == 1)
            return NULL;
        *launch = (gflops_launched){row->name, (unsigned)rank, .size = rank < size ? size : 0};
        return row;
    }
    return NULL;
}

bool gflops_launcher_find(gflops_launched *launch)
{
    return find(launch) != NULL;
}

static uint64_t mix(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

/* MPICH's Hydra names its job in no variable. The proxy that starts the ranks of a node has the
 * address of mpiexec among its arguments, with a port that is new for each job. */
static bool mix_control_port(pid_t pid, void *hash)
{
    FILE *file = gflops_ancestor_open(pid, "cmdline");
    if (!file)
        return false;
    char *word = NULL;
    size_t size = 0;
    bool is_proxy = getdelim(&word, &size, '\0', file) > 0 && strstr(basename(word), "pmi_proxy");
    bool is_next = false, found = false;
    while (is_proxy && !found && getdelim(&word, &size, '\0', file) > 0) {
        found = is_next;
        is_next = strcmp(word, "--control-port") == 0;
    }
    if (found)
        *(uint64_t *)hash = mix(*(uint64_t *)hash, word);
    free(word);
    fclose(file);
    return found;
}

/* A hash, since Open MPI's variable is a key that guards the job's traffic. */
bool gflops_launcher_identify(gflops_launched *launch)
{
    const struct launcher *row = find(launch);
    if (!row)
        return false;
    uint64_t hash = mix(0, row->name);
    bool known = row->has_proxy && gflops_ancestors_any(getppid(), mix_control_port, &hash);
    for (size_t i = 0; i < LENGTH(row->identity) && row->identity[i]; i++) {
        const char *value = getenv(row->identity[i]);
        known |= value != NULL;
        hash = mix(hash, value ?: "");
    }
    if (known)
        snprintf(launch->id, sizeof launch->id, "%016" PRIx64, hash);
    return true;
}
