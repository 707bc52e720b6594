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

enum {
    OPEN_MPI,
    PMI,
    SLURM,
    PMIX,
};

static const struct launcher {
    const char *name, *rank;
    const char *identity[3]; /* variables that differ from job to job, and not from rank to rank */
} launchers[] = {
    /* Open MPI 4's numbers for a job have 16 bits of their own; the last variable is random. */
    [OPEN_MPI] = {"openmpi",
                  "OMPI_COMM_WORLD_RANK",
                  {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid",
                   "OMPI_MCA_orte_precondition_transports"}},
    [PMI] = {"pmi", "PMI_RANK", {"PMI_JOBID"}},
    [SLURM] = {"slurm", "SLURM_PROCID", {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}},
    [PMIX] = {"pmix", "PMIX_RANK", {"PMIX_NAMESPACE"}},
};

/* The innermost first: mpirun starts its daemons with srun, whose variables the ranks inherit. The
 * later rows are for a rank that was passed only some of its variables, as into a container. */
static const struct sign {
    int launcher;
    bool in_batch_script; /* which Slurm gives these variables too, as if it were rank 0 */
    const char *size;
} signs[] = {
    {OPEN_MPI, .size = "OMPI_COMM_WORLD_SIZE"},
    {PMI, .size = "PMI_SIZE"},
    {SLURM, .size = "SLURM_STEP_NUM_TASKS"},
    {.launcher = PMIX},
    {.launcher = OPEN_MPI},
    {.launcher = PMI},
    {SLURM, .size = "SLURM_NTASKS", .in_batch_script = true},
    {SLURM, .in_batch_script = true},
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
    for (const struct sign *sign = signs; sign < signs + LENGTH(signs); sign++) {
        const struct launcher *launcher = &launchers[sign->launcher];
        long rank = number_in(launcher->rank), size = sign->size ? number_in(sign->size) : 0;
        if (rank < 0 || (sign->size && size < 1))
            continue;
        if (size == 1)
            return NULL;
        *launch = (gflops_launched){launcher->name, (unsigned)rank, .size = rank < size ? size : 0};
        launch->unsure = sign->in_batch_script && rank == 0 && number_in("SLURM_STEP_ID") < 0;
        return launcher;
    }
    return NULL;
}

bool gflops_launcher_find(gflops_launched *launch)
{
    return find(launch) && !launch->unsure;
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

static bool mix_identity(const struct launcher *launcher, uint64_t *hash)
{
    bool known = false;
    for (size_t i = 0; i < LENGTH(launcher->identity) && launcher->identity[i]; i++) {
        const char *value = getenv(launcher->identity[i]);
        known |= value != NULL;
        *hash = mix(*hash, value ?: "");
    }
    return known;
}

/* A hash, since Open MPI's variable is a key that guards the job's traffic. */
bool gflops_launcher_identify(gflops_launched *launch)
{
    const struct launcher *own = find(launch);
    if (!own)
        return false;
    uint64_t hash = mix(0, own->name);
    bool known = own == &launchers[PMI] && gflops_ancestors_any(getppid(), mix_control_port, &hash);
    known |= mix_identity(own, &hash);
    /* One launcher may give the rank, and another, which started it, the job. */
    for (size_t i = 0; !known && i < LENGTH(launchers); i++)
        known = mix_identity(&launchers[i], &hash);
    if (known)
        snprintf(launch->id, sizeof launch->id, "%016" PRIx64, hash);
    return true;
}
