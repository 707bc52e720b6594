// The machine of the run shown, and every roof that its profile carries.
import { legend } from "../data/data.js";
import { byId, definitions, element, fill } from "../widgets/dom.js";
import { peakName } from "../widgets/figures.js";
import * as format from "../data/format.js";
import { roofMark } from "../data/roofs.js";

/** @typedef {{name: string, threads: number, text: string}} Reading */

/**
 * A line for each name and a column for each number of threads.
 * @param {string} title
 * @param {Reading[]} readings
 */
function byThreads(title, readings) {
    if (readings.length === 0) return null;
    const counts = Array.from(new Set(readings.map(({ threads }) => threads)));
    counts.sort((a, b) => a - b);
    const lines = Array.from(new Set(readings.map(({ name }) => name)), (name) => {
        const own = readings.filter((reading) => reading.name === name);
        const cells = counts.map((count) => own.find(({ threads }) => threads === count));
        return element(
            "tr",
            {},
            element("th", { scope: "row" }, name),
            ...cells.map((cell) => element("td", {}, cell ? cell.text : format.UNKNOWN)),
        );
    });
    const titles = [title, ...counts.map((count) => format.counted(count, "thread"))];
    const head = element("tr", {}, ...titles.map((text) => element("th", { scope: "col" }, text)));
    return element("table", {}, element("thead", {}, head), element("tbody", {}, ...lines));
}

/**
 * @param {RooflineData[]} rooflines
 * @param {boolean} reference
 */
function peakTable(rooflines, reference) {
    const peaks = rooflines.flatMap(({ precision, threads, compute }) =>
        compute
            .filter((peak) => peak.reference === reference)
            .map((peak) => ({ ...peak, precision, threads })),
    );
    /** @param {{precision: string}} peak */
    const rank = (peak) => legend.precisions.indexOf(peak.precision);
    /** @param {{precision: string}} peak */
    const unitOf = (peak) => (peak.precision.startsWith("int") ? " Gops" : "");
    const sorted = peaks.sort((a, b) => rank(b) - rank(a) || b.gflops - a.gflops);
    const readings = sorted.map((peak) => ({
        name: `${peak.precision} ${peakName(peak)}`,
        threads: peak.threads,
        text: roofMark(peak) + format.rate(peak.gflops) + unitOf(peak),
    }));
    return byThreads("GFlops", readings);
}

/** @param {RooflineData[]} rooflines */
function bandwidthTable(rooflines) {
    const readings = rooflines.flatMap(({ threads, memory }) =>
        memory.map((roof) => ({
            name: roof.level,
            threads,
            text: roofMark(roof) + format.rate(roof.gbytes_per_second),
        })),
    );
    return byThreads("GB/s", readings);
}

/** @param {Machine} machine */
function description({ cpu, arch, isas, cores, physical_cores: physical, caches = [] }) {
    /** @param {string | null} text */
    const known = (text) => (text ? format.printable(text) : format.UNKNOWN);
    const siblings = physical && physical !== cores ? `, ${physical} physical` : "";
    const cacheItems = caches.map((cache) => {
        const sharing = cache.cores ? ` for ${format.counted(cache.cores, "core")}` : "";
        /** @type {[string, string]} */
        const item = [`${cache.level} cache`, format.capacity(cache.bytes) + sharing];
        return item;
    });
    return definitions([
        ["CPU", known(cpu)],
        ["Architecture", known(arch)],
        ["Instruction sets", known(isas)],
        ["Cores allowed", format.count(cores) + siblings],
        ...cacheItems,
    ]);
}

/** @param {import("../data/store.js").Store} store */
export function mountMachine(store) {
    store.watch(["run"], () => {
        const { report, rooflines } = store.run.data;
        const others = peakTable(rooflines, false);
        const summary = element("summary", {}, "The other compute roofs");
        const doubtful = rooflines.some((one) => [...one.compute, ...one.memory].some(roofMark));
        const remark = "~ Scaled from another number of threads, or measured on a busy machine.";
        fill(
            byId("machine"),
            description(report.machine),
            element(
                "div",
                {},
                peakTable(rooflines, true) ?? element("p", { class: "quiet" }, "No peak is known."),
                others && element("details", {}, summary, others),
            ),
            element(
                "div",
                {},
                bandwidthTable(rooflines) ??
                    element("p", { class: "quiet" }, "No bandwidth is known."),
            ),
            doubtful && element("p", { class: "quiet footnote" }, remark),
        );
    });
}
