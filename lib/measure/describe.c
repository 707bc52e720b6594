/* What this machine is, and the fingerprint that its peaks are cached under. */
#include "lib/base/system/sysfile.h"
#include "lib/base/system/topology.h"
#include "lib/measure/kernels/cpu.h"
#include "lib/measure/this_machine.h"
#include "lib/model/machine/machine.h"

#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Raise it when a kernel's rate changes, so that older rates are measured again. */
#define KERNEL_REVISION 1

/* A hypervisor can put any bytes in a name, and vendors pad theirs with blanks. */
static void copy_words(char *to, size_t size, const char *from)
{
    size_t length = 0;
    for (; *from && length + 1 < size; from++) {
        if (*from > ' ' && *from <= '~')
            to[length++] = *from;
        else if (length > 0 && to[length - 1] != ' ')
            to[length++] = ' ';
    }
    if (length > 0 && to[length - 1] == ' ')
        length--;
    to[length] = '\0';
}

static bool is_first_of_isa(const gflops_kernel *kernel)
{
    const gflops_kernel *first = gflops_kernel_next(NULL);
    while (strcmp(first->isa, kernel->isa) != 0)
        first = gflops_kernel_next(first);
    return first == kernel;
}

/* Those of integer kernels would make a machine differ from itself in older profiles. */
static void list_isas(char *list, size_t size)
{
    for (const gflops_kernel *kernel = NULL; (kernel = gflops_kernel_next(kernel));) {
        size_t length = strlen(list);
        if (is_first_of_isa(kernel) && !gflops_precision_is_integer(kernel->precision))
            snprintf(list + length, size - length, "%s%s", length ? " " : "", kernel->isa);
    }
}

/* It leaves out the host name, so that a cluster's like nodes share their peaks, and the affinity,
 * so that a job's ranks are on one machine. */
static void take_fingerprint(gflops_machine *machine, uint64_t signature)
{
    char facts[512];
    snprintf(facts, sizeof facts, "%d\n%s\n%s\n%" PRIx64 "\n%s\n%ld\n%lld", KERNEL_REVISION,
             machine->arch, machine->cpu, signature, machine->isas, sysconf(_SC_NPROCESSORS_CONF),
             gflops_sysfile_number("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq"));
    XXH128_hash_t hash = XXH3_128bits(facts, strlen(facts));
    snprintf(machine->fingerprint, sizeof machine->fingerprint, "%016" PRIx64 "%016" PRIx64,
             (uint64_t)hash.high64, (uint64_t)hash.low64);
}

void gflops_machine_describe(gflops_machine *machine)
{
    *machine = (gflops_machine){0};
    struct utsname system;
    if (uname(&system) == 0)
        copy_words(machine->arch, sizeof machine->arch, system.machine);
    gflops_cpu_identity cpu;
    gflops_cpu_identify(&cpu);
    copy_words(machine->cpu, sizeof machine->cpu, cpu.name);
    list_isas(machine->isas, sizeof machine->isas);
    take_fingerprint(machine, cpu.signature);

    gflops_topology topology;
    if (gflops_topology_load_own(&topology) != 0)
        return;
    machine->cores = topology.max_threads;
    machine->physical_cores =
        topology.physical_cores < machine->cores ? topology.physical_cores : machine->cores;
    gflops_topology_free(&topology);
}

bool gflops_machine_is_here(const gflops_machine *machine)
{
    gflops_machine here;
    gflops_machine_describe(&here);
    return strcmp(here.fingerprint, machine->fingerprint) == 0;
}
