#include "lib/base/system/launcher.h"

#include "lib/base/array.h"
#include "lib/base/environment.h"
#include "lib/base/system/ancestors.h"
#include "lib/base/system/sysfile.h"
#include "lib/base/word.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    TORCHRUN,
    OPEN_MPI,
    PMI,
    SLURM,
    PMIX,
};

/* How much an id tells. */
typedef enum strength {
    NO_ID,
    WEAK_ID, /* several runs may have it, such as those of one batch job */
    UNIQUE_ID,
} strength;

static uint64_t mix(uint64_t hash, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

/* Returns whether the variable is set. */
static bool mix_variable(uint64_t *hash, const char *variable)
{
    const char *value = getenv(variable);
    *hash = mix(*hash, value ?: "");
    return value != NULL;
}

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    char *end = NULL;
    long number = text ? strtol(text, &end, 10) : -1;
    return end != text && *end == '\0' && number <= GFLOPS_MAX_RANKS ? number : -1;
}

static strength identify_slurm(uint64_t *hash)
{
    bool has_job = mix_variable(hash, "SLURM_JOB_ID");
    bool has_step = mix_variable(hash, "SLURM_STEP_ID");
    mix_variable(hash, "SLURM_RESTART_COUNT");
    return has_job && has_step ? UNIQUE_ID : has_job || has_step ? WEAK_ID : NO_ID;
}

/* Open MPI 4's numbers for a job have 16 bits of their own; the last variable is random. */
static strength identify_open_mpi(uint64_t *hash)
{
    bool known = mix_variable(hash, "PMIX_NAMESPACE");
    known |= mix_variable(hash, "OMPI_MCA_ess_base_jobid");
    known |= mix_variable(hash, "OMPI_MCA_orte_precondition_transports");
    return known ? UNIQUE_ID : NO_ID;
}

static strength identify_pmix(uint64_t *hash)
{
    bool known = mix_variable(hash, "PMIX_NAMESPACE");
    known |= mix_variable(hash, "PALS_APID");
    return known ? UNIQUE_ID : NO_ID;
}

/* MPICH's Hydra names its job in no variable. The proxy that starts the ranks of a node has among
 * its arguments the address of mpiexec, with a port that is new for each job, and the number of the
 * group, which is new for each spawn. */
static bool mix_proxy_arguments(pid_t pid, void *hash)
{
    FILE *file = gflops_sysfile_open("/proc/%d/cmdline", (int)pid);
    if (!file)
        return false;
    char *word = NULL;
    size_t size = 0;
    bool is_proxy = getdelim(&word, &size, '\0', file) > 0 && strstr(basename(word), "pmi_proxy");
    bool is_next = false, found = false;
    while (is_proxy && getdelim(&word, &size, '\0', file) > 0) {
        if (is_next)
            *(uint64_t *)hash = mix(*(uint64_t *)hash, word);
        found |= is_next;
        is_next = strcmp(word, "--control-port") == 0 || strcmp(word, "--pgid") == 0;
    }
    free(word);
    fclose(file);
    return found;
}

/* Hydra's ranks inherit the other variables from whatever started their proxy, which differs from
 * node to node. Slurm's PMI_JOBID lacks the step on a Cray, and anywhere the count of restarts. */
static strength identify_pmi(uint64_t *hash)
{
    if (mix_variable(hash, "I_MPI_HYDRA_UUID") ||
        gflops_ancestors_any(getppid(), mix_proxy_arguments, hash))
        return UNIQUE_ID;
    bool unique = mix_variable(hash, "PALS_APID");
    unique |= mix_variable(hash, "FLUX_JOB_ID");
    if (!mix_variable(hash, "PMI_JOBID"))
        return unique ? UNIQUE_ID : NO_ID;
    return identify_slurm(hash) != WEAK_ID || unique ? UNIQUE_ID : WEAK_ID;
}

/* Users fix the run's id and the port. The folder of the error files, FOLDER/RANK/error.json, is
 * new for each run and each restart, but also for each node. */
static strength identify_torchrun(uint64_t *hash)
{
    mix_variable(hash, "TORCHELASTIC_RUN_ID");
    mix_variable(hash, "MASTER_ADDR");
    mix_variable(hash, "MASTER_PORT");
    identify_slurm(hash);
    const char *path = getenv("TORCHELASTIC_ERROR_FILE") ?: "";
    const char *end = memrchr(path, '/', (size_t)((strrchr(path, '/') ?: path) - path));
    if (!end || number_in("GROUP_WORLD_SIZE") != 1)
        return WEAK_ID;
    *hash = XXH3_64bits_withSeed(path, (size_t)(end - path), *hash);
    return UNIQUE_ID;
}

static const struct launcher {
    const char *name;
    /* Mixes in what differs from job to job, and not from rank to rank. */
    strength (*identify)(uint64_t *hash);
    const char *spawned; /* is set in the ranks that MPI_Comm_spawn started */
} launchers[] = {
    [TORCHRUN] = {"torchrun", .identify = identify_torchrun},
    [OPEN_MPI] = {"openmpi", identify_open_mpi, "OMPI_PARENT_PORT"},
    [PMI] = {"pmi", identify_pmi, "PMI_SPAWNED"},
    [SLURM] = {"slurm", .identify = identify_slurm},
    [PMIX] = {"pmix", .identify = identify_pmix},
};

/* The innermost first: srun starts mpirun's daemons or torchrun, and their ranks inherit its
 * variables. The later rows are for a rank that was passed only some of its variables, as into a
 * container. */
static const struct launcher_sign {
    int launcher;
    bool in_batch_script; /* which Slurm gives these variables too, as if it were rank 0 */
    const char *rank, *size;
    const char *beside; /* must be set too, where the rank's variable has other uses */
} signs[] = {
    {TORCHRUN, .rank = "RANK", .size = "WORLD_SIZE", .beside = "TORCHELASTIC_RUN_ID"},
    {OPEN_MPI, .rank = "OMPI_COMM_WORLD_RANK", .size = "OMPI_COMM_WORLD_SIZE"},
    {PMI, .rank = "PMI_RANK", .size = "PMI_SIZE"},
    {PMI, .rank = "PMI_ID", .beside = "PMI_PORT"},
    {SLURM, .rank = "SLURM_PROCID", .size = "SLURM_STEP_NUM_TASKS"},
    {PMIX, .rank = "PMIX_RANK"},
    {OPEN_MPI, .rank = "OMPI_COMM_WORLD_RANK"},
    {PMI, .rank = "PMI_RANK"},
    {SLURM, .rank = "SLURM_PROCID", .size = "SLURM_NTASKS", .in_batch_script = true},
    {SLURM, .rank = "SLURM_PROCID", .in_batch_script = true},
};

/* Under srun --pty, task 0 is mostly a shell, whose commands inherit its rank, also in the
 * variables of Slurm's PMI. The steps that are started from there inherit SLURM_PTY_PORT, but their
 * tasks have no terminal. */
static bool may_be_typed(int launcher)
{
    bool is_hydra = getenv("MPI_LOCALRANKID") || getenv("I_MPI_HYDRA_UUID");
    if (!getenv("SLURM_PTY_PORT") || !(launcher == SLURM || (launcher == PMI && !is_hydra)))
        return false;
    long task = number_in("SLURM_TASK_PID");
    return task != getpid() && gflops_ancestor_terminal((pid_t)task) != 0;
}

static const struct launcher *find(gflops_launched *launch)
{
    *launch = (gflops_launched){0};
    for (const struct launcher_sign *sign = signs; sign < signs + LENGTH(signs); sign++) {
        const struct launcher *launcher = &launchers[sign->launcher];
        long rank = number_in(sign->rank), size = sign->size ? number_in(sign->size) : 0;
        if (rank < 0 || (sign->size && size < 1) || (sign->beside && !getenv(sign->beside)))
            continue;
        const char *spawned = launcher->spawned ? getenv(launcher->spawned) : NULL;
        launch->spawned = spawned && strcmp(spawned, "0") != 0;
        if (size == 1)
            return NULL;
        launch->launcher = launcher->name;
        launch->rank = (unsigned)rank;
        launch->size = rank < size ? (unsigned)size : 0;
        launch->unsure = rank == 0 && ((sign->in_batch_script && number_in("SLURM_STEP_ID") < 0) ||
                                       may_be_typed(sign->launcher));
        return launcher;
    }
    return NULL;
}

bool gflops_launcher_find(gflops_launched *launch)
{
    return find(launch) && !launch->unsure;
}

/* A hash, since Open MPI's variable is a key that guards the job's traffic. */
bool gflops_launcher_identify(gflops_launched *launch)
{
    const struct launcher *own = find(launch);
    if (!own)
        return false;
    /* Some launchers give spawned ranks the id of their parents. */
    uint64_t hash = mix(launch->spawned, own->name);
    strength found = own->identify(&hash);
    /* One launcher may give the rank, and another, which started it, the job. That one may start
     * it again under the same id. */
    static const int outer[] = {OPEN_MPI, SLURM};
    for (size_t i = 0; found == NO_ID && i < LENGTH(outer); i++)
        found = launchers[outer[i]].identify(&hash) == NO_ID ? NO_ID : WEAK_ID;
    if (found != NO_ID)
        snprintf(launch->id, sizeof launch->id, "%016" PRIx64, hash);
    launch->weak_id = found == WEAK_ID;
    return true;
}

char *gflops_launcher_job_id(void)
{
    static const char *const variables[] = {"GFLOPS_JOB", "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID"};
    for (size_t i = 0; i < LENGTH(variables); i++) {
        const char *name = gflops_skip_blanks(gflops_environment_get(variables[i]) ?: "");
        char *copy = *name ? strdup(name) : NULL;
        if (copy)
            return gflops_trim(copy);
    }
    return NULL;
}
