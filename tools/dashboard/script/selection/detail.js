// All the figures of the selected row, and what is in doubt about them.
import { byId, definitions, element, fill, meter, span } from "../widgets/dom.js";
import {
    doubtsOf,
    figureNode,
    hasIntegerWork,
    integerItems,
    mainWorkOf,
    markNode,
    peakSentence,
} from "../widgets/figures.js";
import * as format from "../data/format.js";
import { widthOf } from "../sections/functions.js";
import { hardwareDoubts, hardwareItems } from "./hardware.js";
import { contextOf } from "../data/model.js";
import { bandwidthOf, roofMark } from "../data/roofs.js";
import { failureOf } from "../widgets/summary.js";
import { whereOf } from "../widgets/table.js";
import { trafficItems } from "../roofline/traffic.js";

/** @typedef {import("../data/model.js").Row} Row */
/** @typedef {[string, ...import("../widgets/dom.js").Child[]] | null} Item */

const SITES_SHOWN = 3;

/** @param {Row} row */
function kindOf(row) {
    if (row.kind === "total") return row.entry.ranks ? "The whole job" : "The whole process";
    if (row.kind === "benchmark")
        return failureOf(row) ? "Benchmark" : "Benchmark, for its fastest run";
    const where = row.data.file ? `${whereOf(row)} in` : "In";
    if (row.kind === "function") return `${where} ${row.module}, without its callees`;
    return contextOf(row) ? `Region in ${contextOf(row)}` : "Region";
}

/**
 * @param {Row} row
 * @returns {Item[]}
 */
function countItems(row) {
    const { source, sources, self_flop: own } = row.entry;
    const others = Object.entries(sources).filter(([name, { ops }]) => name !== source && ops);
    return [
        [source ? `Flop, by ${source}` : "Flop", figureNode(row, "flop")],
        ...others.map(
            ([name, { flop }]) => /** @type {Item} */ ([`Flop, by ${name}`, format.count(flop)]),
        ),
        row.children.length > 0 ? ["Self flop", format.count(own)] : null,
    ];
}

/**
 * @param {Row} row
 * @returns {Item[]}
 */
function byteItems(row) {
    const { flop, bytes, bytes_source: origin } = row.entry;
    const absence = flop === null || row.kind === "function" ? "not counted" : "none declared";
    if (bytes === null) return [["Bytes", span("unknown", absence)]];
    return [
        [`Bytes, ${format.origin(origin)}`, format.count(bytes)],
        ["GB/s", figureNode(row, "bandwidth")],
        ["Flop per byte", figureNode(row, "intensity")],
        row.entry.traffic?.binding ? null : roofItem(row),
    ];
}

/**
 * The lowest memory roof that is above a row's dot and under its peak.
 * @param {Row} row
 * @returns {Item}
 */
function roofItem(row) {
    const { gflops, peak_gflops: peak, attainable_gflops: attainable } = row.entry;
    const above = Object.entries(attainable).filter(
        ([, rate]) => rate >= Number(gflops) && rate < Number(peak),
    );
    if (gflops === null || hasIntegerWork(row.entry) || above.length === 0) return null;
    const [[level, rate]] = above.sort((a, b) => a[1] - b[1]);
    const roof = bandwidthOf(row, level);
    const marks = [markNode(doubtsOf(row, "intensity")), roof ? roofMark(roof) : null];
    return [`Roof above: ${level}`, ...marks, `${format.rate(rate)} GFlops`];
}

/**
 * @param {Row} row
 * @returns {Item[]}
 */
function functionItems({ name, entry }) {
    const full = format.printable(entry.name);
    return [
        widthOf(entry) ? ["Width", widthOf(entry)] : null,
        ["Samples", format.count(entry.sample_count ?? null)],
        entry.threads > 0 ? ["Threads", format.count(entry.threads)] : null,
        entry.offset ? ["Address", `0x${entry.offset.toString(16)}`] : null,
        full === name ? null : ["Full name", full],
    ];
}

/**
 * @param {Row} row
 * @returns {Item[]}
 */
function callItems({ kind, entry }) {
    const sites = new Set(entry.callers.flatMap(({ site }) => (site ? [site] : [])));
    const shown = Array.from(sites, (site) => format.printable(format.baseName(site))).slice(
        0,
        SITES_SHOWN,
    );
    if (sites.size > SITES_SHOWN) shown.push("…");
    return [
        [kind === "benchmark" ? "Timed runs" : "Calls", format.count(entry.calls)],
        ["Threads", format.count(entry.threads)],
        entry.allocs === undefined ? null : ["Allocations per run", format.rate(entry.allocs)],
        sites.size > 0 ? ["At", shown.join(", ")] : null,
    ];
}

/** @param {Doubt} doubt */
function doubtItem(doubt) {
    return element("li", {}, markNode([doubt]), span("", `${doubt.title}: ${doubt.sentence}.`));
}

/**
 * The chief figures, or why a benchmark has none.
 * @param {Row} row
 */
function answerOf(row) {
    if (failureOf(row)) {
        const tone = row.entry.status === "failed" ? "caution worse" : "caution";
        return [element("p", { class: tone }, failureOf(row))];
    }
    const { flop, peak_percent: percent } = row.entry;
    const { peak, unit } = mainWorkOf(row.entry);
    const works = flop !== 0 || hasIntegerWork(row.entry);
    const ofPeak = peak === null ? [] : ["Peak ", figureNode(row, "peak"), ` ${unit}: `];
    return [
        definitions([
            works ? ["Of peak", figureNode(row, "percent")] : null,
            flop === 0 ? null : ["GFlops", figureNode(row, "rate")],
            ...integerItems(row),
            ["Time", figureNode(row, "time")],
            ["Work", figureNode(row, "flop", format.scaled(flop, "flop"))],
        ]),
        percent !== null && meter(percent / 100),
        works && element("p", { class: "remark" }, ...ofPeak, peakSentence(row)),
    ];
}

/** @param {import("../data/store.js").Store} store */
export function mountDetail(store) {
    store.watch(["row"], () => {
        const { row } = store;
        byId("selection").scrollTop = 0;
        byId("detail-title").textContent = row.name;
        byId("detail-kind").textContent = kindOf(row);
        fill(byId("detail-answer"), ...answerOf(row));
        byId("detail").hidden = failureOf(row) !== "";
        fill(
            byId("detail"),
            element(
                "ul",
                { class: "doubts" },
                ...doubtsOf(row).map(doubtItem),
                ...hardwareDoubts(row.entry),
            ),
            definitions([
                ...countItems(row),
                ...byteItems(row),
                ...trafficItems(row),
                ...hardwareItems(row.entry),
                ...(row.kind === "function" ? functionItems(row) : callItems(row)),
            ]),
        );
    });
}
