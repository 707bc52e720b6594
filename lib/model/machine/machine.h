/* A machine and its measured peaks. Callers inside a host hold a gflops_guest. */
#ifndef GFLOPS_MODEL_MACHINE_MACHINE_H
#define GFLOPS_MODEL_MACHINE_MACHINE_H

#include "lib/model/fields/record.h"
#include "lib/model/machine/instruction_timing.h"
#include "lib/model/machine/unit.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GFLOPS_ISA_GIVEN "given"
#define GFLOPS_ISA_MATRIX "amx"

/* What a report says of a roof that its profile lacks. */
#define GFLOPS_HOW_TO_ADD_ROOFS "run 'gflops peak --add-to PROFILE' on the profile's machine"

/* Bounds on what is read from files and settings, far beyond any machine. */
#define GFLOPS_MACHINE_MAX_PEAKS 4096
#define GFLOPS_MACHINE_MAX_THREADS 1000000
#define GFLOPS_MACHINE_MAX_BYTES (UINT64_C(1) << 52)
#define GFLOPS_PEAK_MIN_GFLOPS 1e-9
#define GFLOPS_PEAK_MAX_GFLOPS 1e12

/* Names are text so that a profile from another machine or release reads the same here. The rates
 * of an integer precision are of integer operations. */
typedef struct gflops_peak {
    gflops_precision precision;
    char isa[24];    /* "avx2"; "given" for a figure from GFLOPS_PEAK */
    char kernel[16]; /* "add", "mul+add", "fma", "fma+add" or "mmla" */
    unsigned threads;
    double gflops;         /* of all those threads together */
    bool disturbed;        /* measured while the machine was busy: the true peak may be higher */
    double flop_per_cycle; /* of them together; 0 where it is unknown */
} gflops_peak;

typedef enum gflops_level {
    GFLOPS_LEVEL_L1,
    GFLOPS_LEVEL_L2,
    GFLOPS_LEVEL_L3,
    GFLOPS_LEVEL_DRAM,
    GFLOPS_LEVEL_COUNT
} gflops_level;

/* "L1", "L2", "L3" or "DRAM". */
extern const char *const gflops_level_names[GFLOPS_LEVEL_COUNT];
const char *gflops_level_name(gflops_level level);

/* The bytes that the fastest kernel loads and stores in a second, with its data in one level. */
typedef struct gflops_bandwidth {
    gflops_level level;
    unsigned threads;
    double gbytes_per_second;   /* of all those threads together, in 10^9 bytes */
    char kernel[16];            /* such as "load" or "add"; empty when unknown */
    uint64_t working_set_bytes; /* of all those threads together; 0 when unknown */
    bool disturbed;             /* measured while the machine was busy: it may be higher */
    double bytes_per_cycle;     /* of them together; 0 unless the level is each core's own */
    double read_share;          /* of that rate, what loads alone can reach; 0 when unknown */
} gflops_bandwidth;

/* One of the CPU's data caches. */
typedef struct gflops_cpu_cache {
    gflops_level level;
    uint64_t bytes; /* of one such cache */
    unsigned cores; /* that share it; 0 when unknown */
} gflops_cpu_cache;

/* All zeros is a valid, unknown machine. */
typedef struct gflops_machine {
    char fingerprint[33]; /* hexadecimal */
    char cpu[128];
    char arch[16];
    char isas[160]; /* those that gflops has kernels for, separated by spaces */
    unsigned cores; /* that this process may use at once, after affinity and cgroup limits */
    gflops_peak *peaks;
    size_t peak_count;
    unsigned physical_cores;      /* among those cores, SMT siblings counted once; 0 when unknown */
    gflops_bandwidth *bandwidths; /* at most one for a level and a number of threads */
    size_t bandwidth_count;
    gflops_cpu_cache caches[GFLOPS_LEVEL_DRAM]; /* at most one for a level */
    size_t cache_count;
    gflops_timings timings;
    double highest_clock_ghz; /* that was ever seen there; 0 when unknown */
} gflops_machine;

/* Far beyond any core, or an emulator's, either way. 0, for unknown, is not. */
static inline bool gflops_clock_is_plausible(double ghz)
{
    return ghz >= 1e-4 && ghz <= 1e3;
}

/* Each restates for another clock the rates that follow it. An unknown clock leaves them alone. */
void gflops_peak_set_clock(gflops_peak *peak, double ghz);
void gflops_bandwidth_set_clock(gflops_bandwidth *bandwidth, double ghz);
void gflops_machine_set_clock(gflops_machine *machine, double ghz);

typedef struct gflops_peak_need {
    gflops_unit unit;
    unsigned threads; /* capped at the machine's cores by whoever takes a need */
} gflops_peak_need;

gflops_unit gflops_peak_unit(const gflops_peak *peak);

bool gflops_machine_has_matrix_unit(const gflops_machine *machine);
bool gflops_machine_is_arm(const gflops_machine *machine);

typedef struct gflops_roof {
    gflops_peak peak;
    bool estimated; /* scaled from the GFlops of another number of threads */
    bool disturbed; /* measured while the machine was busy: the true peak may be higher */
} gflops_roof;

/* The peak that work is held against: the unit's widest FMA rate, or mul+add where there is no FMA.
 * A given peak is that of both units of its precision. Uses only the stored peaks. False when the
 * unit has none. */
bool gflops_machine_roof(const gflops_machine *machine, gflops_peak_need need, gflops_roof *roof);

/* The same for the stored peaks of one precision, ISA and kernel, whichever those are. */
bool gflops_machine_roof_like(const gflops_machine *machine, const gflops_peak *like,
                              unsigned threads, gflops_roof *roof);

typedef struct gflops_memory_roof {
    gflops_bandwidth bandwidth;
    bool estimated; /* from other numbers of threads */
} gflops_memory_roof;

/* The roof of a level for these threads, capped at the machine's cores. Uses only the stored
 * bandwidths. False when the level has none; and for L3 and DRAM, which cores share, outside the
 * numbers of threads that were measured. */
bool gflops_machine_memory_roof(const gflops_machine *machine, gflops_level level, unsigned threads,
                                gflops_memory_roof *roof);

extern const gflops_schema gflops_machine_schema;

/* Whether they are of one precision, ISA and kernel, on whatever threads. */
bool gflops_peaks_are_one_series(const gflops_peak *a, const gflops_peak *b);

/* Adds a peak, or replaces the one of the same precision, ISA, kernel and threads. Returns 0 or
 * -ENOMEM. */
int gflops_machine_set_peak(gflops_machine *machine, const gflops_peak *peak);

/* The one of the same precision, ISA, kernel and threads, or NULL. */
const gflops_peak *gflops_machine_find_peak(const gflops_machine *machine, const gflops_peak *like);

/* Sets a peak unless the machine has a higher one: of two measurements the higher is the truer,
 * since noise only slows. Returns 0 or -ENOMEM. */
int gflops_machine_raise_peak(gflops_machine *machine, const gflops_peak *peak);

/* Adds a bandwidth, in order of level and threads, or replaces the one of the same. Returns 0 or
 * -ENOMEM. */
int gflops_machine_set_bandwidth(gflops_machine *machine, const gflops_bandwidth *bandwidth);

/* Adds a cache, or replaces the one of the same level, which is not DRAM. */
void gflops_machine_set_cache(gflops_machine *machine, const gflops_cpu_cache *cache);

/* Takes in the caches and bandwidths that the machine lacks, and those bandwidths that are higher
 * than its own. Returns 0 or -ENOMEM. */
int gflops_machine_merge_memory(gflops_machine *machine, const gflops_machine *other);

/* Returns 0 or -ENOMEM. */
int gflops_machine_copy(gflops_machine *copy, const gflops_machine *machine);
void gflops_machine_free(gflops_machine *machine);

/* Whether the peaks of one hold for the other. */
bool gflops_machines_alike(const gflops_machine *a, const gflops_machine *b);

#endif
