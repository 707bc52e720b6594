// A row's figures with the marks that qualify them, as the report derived both.
import { legend } from "../data/data.js";
import { element, span } from "./dom.js";
import * as format from "../data/format.js";
import { pathOf, precisionsOf } from "../data/model.js";
import { roofsOf } from "../data/roofs.js";

/** @typedef {import("../data/model.js").Row} Row */
/** @typedef {{entry: Omit<Entry, "status">}} Figures */
/**
 * @typedef {{figure: Figure, title: string, noun: string, tick: (value: number) => string}} Measure
 */

const GRAVEST_FIRST = ["!", "*", "~"];

/** @type {Record<string, Measure>} */
export const MEASURES = {
    percent: {
        figure: "percent",
        title: "Percent of peak",
        noun: "% of peak",
        tick: (n) => `${format.tick(n)}%`,
    },
    rate: { figure: "rate", title: "GFlops", noun: "GFlops", tick: format.tick },
    time: { figure: "time", title: "Time", noun: "time", tick: format.seconds },
    flop: { figure: "flop", title: "Flop", noun: "flop", tick: (n) => format.scaled(n, "") },
};

/**
 * @type {Record<Figure, {
 *     value: (entry: Figures["entry"]) => Count | null,
 *     text: (value: any) => string,
 * }>}
 */
const FIGURES = {
    time: { value: (entry) => entry.seconds, text: format.seconds },
    flop: { value: (entry) => entry.flop, text: format.count },
    rate: { value: (entry) => entry.gflops, text: format.rate },
    integers: { value: (entry) => entry.integer_ops, text: format.count },
    gops: { value: (entry) => entry.integer_gops, text: format.rate },
    percent: { value: (entry) => entry.peak_percent, text: format.percent },
    peak: { value: (entry) => mainWorkOf(entry).peak, text: format.rate },
    bandwidth: { value: (entry) => entry.gbytes_per_second, text: format.rate },
    intensity: { value: (entry) => entry.flop_per_byte, text: format.significant },
};

/** @param {Figures["entry"]} entry */
export function hasIntegerWork(entry) {
    return entry.peak_integer_gops !== null || entry.without_peak.some((u) => u.startsWith("int"));
}

/**
 * Where there is room for one count, rate or peak, a row with more integer work than flop shows
 * that of its integer operations.
 * @param {Figures["entry"]} entry
 * @returns {{figure: Figure, unit: string, peak: number | null, perByte: number}}
 */
export function mainWorkOf(entry) {
    const ops = Number(entry.integer_ops);
    if (ops > Number(entry.flop) && hasIntegerWork(entry)) {
        const perByte = ops / Number(entry.bytes);
        return { figure: "gops", unit: "Gops", peak: entry.peak_integer_gops, perByte };
    }
    const perByte = Number(entry.flop_per_byte);
    return { figure: "rate", unit: "GFlops", peak: entry.peak_gflops, perByte };
}

/**
 * For a list of definitions.
 * @param {Figures} row
 * @returns {[string, HTMLElement][]}
 */
export function integerItems(row) {
    if (!hasIntegerWork(row.entry)) return [];
    return [
        ["Gops", figureNode(row, "gops")],
        ["Integer ops", figureNode(row, "integers", format.scaled(row.entry.integer_ops, "op"))],
    ];
}

/**
 * @param {Figures} row
 * @param {Figure} figure
 */
export function valueOf(row, figure) {
    return FIGURES[figure].value(row.entry);
}

/**
 * All that must be said of a row, or of some of its figures.
 * @param {{entry: Pick<Entry, "incomplete" | "caveats">, data?: {unmarked: string[]}}} row
 * @param {Figure[]} figures
 */
export function doubtsOf({ entry, data }, ...figures) {
    if (entry.incomplete.length + entry.caveats.length === 0) return [];
    const doubts = [
        ...entry.incomplete.map((key) => legend.reasons[key]),
        ...entry.caveats.map((key) => legend.caveats[key]),
    ];
    if (figures.length === 0) return doubts;
    const unmarked = (data?.unmarked ?? []).map((key) => legend.caveats[key]);
    return doubts.filter(
        (doubt) => !unmarked.includes(doubt) && figures.some((one) => doubt.figures.includes(one)),
    );
}

/**
 * The gravest one, or nothing.
 * @param {Doubt[]} doubts
 */
export function markOf(doubts) {
    return GRAVEST_FIRST.find((mark) => doubts.some((doubt) => doubt.mark === mark)) ?? "";
}

/**
 * What the marks at some figures mean, for a chart that may be seen without the page.
 * @param {Row[]} rows
 * @param {Figure[]} figures
 */
export function markKey(rows, ...figures) {
    const doubts = new Set(rows.flatMap((row) => doubtsOf(row, ...figures)));
    const texts = new Set(Array.from(doubts, ({ mark, title }) => `${mark} ${title}`));
    return Array.from(texts, (text) => ({ text }));
}

/**
 * "~6.58%"
 * @param {Row} row
 * @param {Figure} figure
 */
export function figureText(row, figure) {
    return markOf(doubtsOf(row, figure)) + FIGURES[figure].text(valueOf(row, figure));
}

/**
 * Marks that explain themselves to the pointer and to a screen reader.
 * @param {Doubt[]} doubts
 */
export function markNode(doubts) {
    if (doubts.length === 0) return null;
    const attributes = {
        class: doubts.some(({ warning }) => warning) ? "mark warning" : "mark",
        role: "img",
        "aria-label": doubts.map(({ title }) => title).join(", "),
        title: doubts.map(({ title, sentence }) => `${title}: ${sentence}.`).join("\n"),
    };
    return element("span", attributes, markOf(doubts));
}

/**
 * @param {Figures} row
 * @param {Figure} figure
 * @param {string} [text] in place of the usual form
 */
export function figureNode(row, figure, text) {
    const value = valueOf(row, figure);
    const unsampled = value === null && row.entry.sample_count !== undefined;
    const node = span(
        value === null ? "figure unknown" : "figure",
        unsampled ? null : markNode(doubtsOf(row, figure)),
        text ?? FIGURES[figure].text(value),
    );
    node.dataset.figure = figure;
    return node;
}

/**
 * The precisions that a row's percentage covers.
 * @param {Row} row
 */
function coveredPrecisions(row) {
    const names = precisionsOf(row).flatMap(({ name }) => [`${name}-tile`, name]);
    const units = row.entry.peak_units;
    return Array.from(new Set([...names.filter((name) => units.includes(name)), ...units]));
}

/**
 * "f64 × 2"
 * @param {Row} row
 */
export function peakOf(row) {
    const threads = row.entry.peak_threads;
    return threads === null ? "" : `${coveredPrecisions(row).join("+")} × ${threads}`;
}

/**
 * "avx2 fma"
 * @param {Peak} peak
 */
export function peakName({ isa, kernel }) {
    return isa === "given" ? "as given" : format.printable(`${isa} ${kernel}`);
}

/**
 * "f64 avx2 fma on 2 threads", or why there is no peak.
 * @param {Row} row
 */
export function peakSentence(row) {
    const { flop, peak_threads: threads, without_peak: missing } = row.entry;
    if (flop === null) return "nothing was counted";
    if (row.kind === "function" && row.entry.gflops === null) return "too few samples for a rate";
    const lacking = `no peak is known for ${missing.join(", ")}`;
    if (threads === null) return missing.length > 0 ? lacking : "no flop, so no peak applies";

    const named = coveredPrecisions(row).map((precision) => {
        const peak = roofsOf(row.run, { precision, threads })?.peak;
        return peak ? `${precision} ${peakName(peak)}` : precision;
    });
    const sentence = `${format.listed(named)} on ${format.counted(threads, "thread")}`;
    const matters = missing.length > 0 && !row.data.unmarked.includes("without-peak");
    return matters ? `${sentence}; ${lacking}` : sentence;
}

/**
 * A row in one sentence, for a screen reader.
 * @param {Row} row
 */
export function spoken(row) {
    const { gflops, peak_percent: percent, seconds, flop_per_byte: intensity } = row.entry;
    const parts = [
        `${format.rate(gflops)} GFlops`,
        ...(hasIntegerWork(row.entry) ? [`${format.rate(row.entry.integer_gops)} Gops`] : []),
        `${format.percent(percent)} of peak`,
        format.seconds(seconds),
        ...(intensity === null ? [] : [`${format.significant(intensity)} flop per byte`]),
        ...doubtsOf(row).map(({ title }) => title),
    ];
    return `${pathOf(row)}: ${parts.join(", ")}`;
}
