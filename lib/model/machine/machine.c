/* A machine's list of peaks, and the roof that follows from it. */
#include "lib/model/machine/machine.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *gflops_unit_name(gflops_unit unit)
{
    const gflops_precision_row *row = &gflops_precisions[gflops_unit_precision(unit)];
    return gflops_unit_is_matrix(unit) ? row->on_tiles : row->name;
}

gflops_unit gflops_peak_unit(const gflops_peak *peak)
{
    return gflops_unit_of(peak->precision,
                          strncmp(peak->isa, GFLOPS_ISA_MATRIX, strlen(GFLOPS_ISA_MATRIX)) == 0);
}

bool gflops_machine_has_matrix_unit(const gflops_machine *machine)
{
    return strstr(machine->isas, GFLOPS_ISA_MATRIX);
}

bool gflops_machine_is_arm(const gflops_machine *machine)
{
    return strcmp(machine->arch, "aarch64") == 0;
}

/* Peaks of one series differ only in their threads. */
bool gflops_peaks_are_one_series(const gflops_peak *a, const gflops_peak *b)
{
    return a->precision == b->precision && strcmp(a->isa, b->isa) == 0 &&
           strcmp(a->kernel, b->kernel) == 0;
}

const gflops_peak *gflops_machine_find_peak(const gflops_machine *machine, const gflops_peak *like)
{
    for (size_t i = 0; i < machine->peak_count; i++)
        if (gflops_peaks_are_one_series(&machine->peaks[i], like) &&
            machine->peaks[i].threads == like->threads)
            return &machine->peaks[i];
    return NULL;
}

int gflops_machine_set_peak(gflops_machine *machine, const gflops_peak *peak)
{
    const gflops_peak *own = gflops_machine_find_peak(machine, peak);
    if (own) {
        machine->peaks[own - machine->peaks] = *peak;
        return 0;
    }
    gflops_peak *peaks = reallocarray(machine->peaks, machine->peak_count + 1, sizeof *peaks);
    if (!peaks)
        return -ENOMEM;
    peaks[machine->peak_count++] = *peak;
    machine->peaks = peaks;
    return 0;
}

int gflops_machine_raise_peak(gflops_machine *machine, const gflops_peak *peak)
{
    const gflops_peak *own = gflops_machine_find_peak(machine, peak);
    bool beaten =
        own ? own->gflops >= peak->gflops : machine->peak_count >= GFLOPS_MACHINE_MAX_PEAKS;
    return beaten ? 0 : gflops_machine_set_peak(machine, peak);
}

void gflops_peak_set_clock(gflops_peak *peak, double ghz)
{
    if (peak->flop_per_cycle > 0 && gflops_clock_is_plausible(ghz))
        peak->gflops = peak->flop_per_cycle * ghz;
}

/* The instruction timings are stated for the clock of the peaks. */
void gflops_machine_set_clock(gflops_machine *machine, double ghz)
{
    if (!gflops_clock_is_plausible(ghz))
        return;
    double before = ghz;
    for (gflops_peak *peak = machine->peaks; peak && peak < machine->peaks + machine->peak_count;
         peak++) {
        if (peak->flop_per_cycle > 0)
            before = peak->gflops / peak->flop_per_cycle;
        gflops_peak_set_clock(peak, ghz);
    }
    for (size_t i = 0; i < machine->bandwidth_count; i++)
        gflops_bandwidth_set_clock(&machine->bandwidths[i], ghz);
    for (int timing = 0; timing < GFLOPS_TIMING_COUNT; timing++)
        machine->timings.nanoseconds[timing] *= before / ghz;
    machine->highest_clock_ghz = fmax(machine->highest_clock_ghz, ghz);
}

/* In rising order of their claim to be the roof. */
typedef enum claim {
    CLAIM_NONE,
    CLAIM_MUL_ADD,
    CLAIM_FMA,
    CLAIM_GIVEN
} claim;

static claim claim_of(const gflops_peak *peak)
{
    if (strcmp(peak->isa, GFLOPS_ISA_GIVEN) == 0)
        return CLAIM_GIVEN;
    if (strcmp(peak->kernel, "fma") == 0 || strcmp(peak->kernel, "mmla") == 0)
        return CLAIM_FMA;
    return strcmp(peak->kernel, "mul+add") == 0 ? CLAIM_MUL_ADD : CLAIM_NONE;
}

static double per_thread(const gflops_peak *peak)
{
    return peak->gflops / peak->threads;
}

/* The names may be another release's, so the widest ISA is known only by its rate, and among equals
 * by coming last. */
static const gflops_peak *find_series(const gflops_machine *machine, gflops_unit unit)
{
    const gflops_peak *best = NULL;
    claim best_claim = CLAIM_NONE;
    for (size_t i = 0; i < machine->peak_count; i++) {
        const gflops_peak *peak = &machine->peaks[i];
        claim own = claim_of(peak);
        if (peak->precision != gflops_unit_precision(unit) || peak->threads == 0 ||
            (own != CLAIM_GIVEN && gflops_peak_unit(peak) != unit))
            continue;
        if (own > best_claim ||
            (best && own == best_claim && per_thread(peak) >= per_thread(best))) {
            best = peak;
            best_claim = own;
        }
    }
    return best;
}

static unsigned cap(unsigned threads, unsigned limit)
{
    return limit && threads > limit ? limit : threads;
}

/* SMT siblings share their core's floating-point units, so only cores add to a measured rate. */
static void scale(const gflops_machine *machine, gflops_peak *peak, unsigned threads)
{
    unsigned from = cap(peak->threads, machine->physical_cores);
    unsigned to = cap(threads, machine->physical_cores);
    peak->gflops = peak->gflops * to / from;
    peak->flop_per_cycle = peak->flop_per_cycle * to / from;
}

static void interpolate(const gflops_machine *machine, gflops_peak *peak, const gflops_peak *above,
                        unsigned threads)
{
    unsigned low = cap(peak->threads, machine->physical_cores);
    unsigned high = cap(above->threads, machine->physical_cores);
    double part = low < high ? (double)(cap(threads, machine->physical_cores) - low) / (high - low)
                             : (double)(threads - peak->threads) / (above->threads - peak->threads);
    peak->gflops += part * (above->gflops - peak->gflops);
    peak->flop_per_cycle += part * (above->flop_per_cycle - peak->flop_per_cycle);
    peak->disturbed |= above->disturbed;
}

bool gflops_machine_roof(const gflops_machine *machine, gflops_peak_need need, gflops_roof *roof)
{
    const gflops_peak *series = find_series(machine, need.unit);
    return series && gflops_machine_roof_like(machine, series, need.threads, roof);
}

bool gflops_machine_roof_like(const gflops_machine *machine, const gflops_peak *like,
                              unsigned threads, gflops_roof *roof)
{
    threads = threads ? cap(threads, machine->cores) : 1;

    /* A file of the first release, once merged with a later one, brings peaks of unknown clocks. */
    bool per_cycle = false;
    for (size_t i = 0; i < machine->peak_count; i++)
        per_cycle |= gflops_peaks_are_one_series(&machine->peaks[i], like) &&
                     machine->peaks[i].flop_per_cycle > 0;

    const gflops_peak *below = NULL, *above = NULL;
    for (size_t i = 0; i < machine->peak_count; i++) {
        const gflops_peak *peak = &machine->peaks[i];
        if (!gflops_peaks_are_one_series(peak, like) || peak->threads == 0 ||
            per_cycle != (peak->flop_per_cycle > 0))
            continue;
        if (peak->threads <= threads && (!below || peak->threads > below->threads))
            below = peak;
        if (peak->threads > threads && (!above || peak->threads < above->threads))
            above = peak;
    }

    const gflops_peak *nearest = below ?: above;
    if (!nearest)
        return false;
    *roof = (gflops_roof){.peak = *nearest};
    if (nearest->threads != threads && claim_of(nearest) == CLAIM_GIVEN) {
        roof->peak.gflops = per_thread(nearest) * threads;
    } else if (nearest->threads != threads) {
        /* Flop per cycle adds up over cores. GFlops need not, since more cores get a lower clock.
         */
        roof->estimated = nearest->flop_per_cycle == 0;
        if (below && above)
            interpolate(machine, &roof->peak, above, threads);
        else
            scale(machine, &roof->peak, threads);
    }
    roof->peak.threads = threads;
    roof->disturbed = roof->peak.disturbed;
    return true;
}

bool gflops_machines_alike(const gflops_machine *a, const gflops_machine *b)
{
    return strcmp(a->cpu, b->cpu) == 0 && strcmp(a->arch, b->arch) == 0 &&
           strcmp(a->isas, b->isas) == 0;
}
