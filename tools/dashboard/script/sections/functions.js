// The table of a whole program's functions.
import { legend } from "../data/data.js";
import { byId, meter, span } from "../widgets/dom.js";
import { doubtsOf, figureNode, hasIntegerWork, markNode } from "../widgets/figures.js";
import * as format from "../data/format.js";
import { Grid } from "../widgets/grid.js";
import { byShare, isListed, matches } from "../data/model.js";
import {
    byteColumns,
    CELL_SIZE,
    countWidth,
    figureColumn,
    integerColumns,
    nameCells,
    nameWidth,
} from "../widgets/table.js";
import { textWidth } from "../widgets/text.js";

/** @typedef {import("../data/model.js").Row} Row */
/** @typedef {import("../data/model.js").Run} Run */
/** @typedef {import("../widgets/grid.js").Column<Row>} Column */

/** @type {Record<string, string>} */
const TIMINGS = {
    traced: "sampled in the traced run",
    native: "sampled in a second run, without the tracer",
    untraced: "sampled without the tracer",
};

/**
 * "sampled in the traced run"
 * @param {Run} run
 */
export function timingOf(run) {
    return TIMINGS[run.data.report.run?.timing ?? ""] ?? "sampled";
}

/** @param {number} percent */
export function shareText(percent) {
    return percent < 0.05 ? "<0.1%" : `${percent.toFixed(1)}%`;
}

/**
 * "256-bit", or "scalar 60%" where there are others too.
 * @param {Entry} entry
 */
export function widthOf({ widths = {}, flop }) {
    const shares = Object.entries(widths).map(([name, own]) => ({
        title: legend.widths[name],
        percent: (100 * Number(own.flop)) / Number(flop),
    }));
    const [most] = shares.sort((a, b) => b.percent - a.percent);
    if (!most || !flop) return "";
    return most.percent < 99.5 ? `${most.title} ${most.percent.toFixed(0)}%` : most.title;
}

/**
 * A share of the whole program's flop or sampled time, with a bar if there is room.
 * @param {"flop" | "time"} figure
 * @param {number} width
 * @returns {Column}
 */
function shareColumn(figure, width) {
    /** @param {Row} row */
    const order = ({ entry }) =>
        (figure === "flop" ? entry.flop_percent : entry.time_percent) ?? null;
    return {
        key: `${figure}-share`,
        title: `% ${figure}`,
        className: width > 100 ? "gauge portion" : "",
        width,
        order,
        cell(row) {
            const percent = order(row);
            if (!percent) return [];
            const text = span("figure", markNode(doubtsOf(row, figure)), shareText(percent));
            return [width > 100 && meter(percent / 100), text];
        },
    };
}

/**
 * A function that does no arithmetic has no rate to tell of.
 * @param {Figure} figure
 * @param {string} title
 * @returns {Column}
 */
function rateColumn(figure, title) {
    /** @param {Row} row */
    const cell = (row) =>
        row.entry.flop === 0 && !hasIntegerWork(row.entry) ? [] : [figureNode(row, figure)];
    return { ...figureColumn(figure, title, 74), cell };
}

/**
 * As wide as its longest text.
 * @param {string} title
 * @param {Row[]} rows
 * @param {(row: Row) => string} text
 * @returns {Column}
 */
function wordColumn(title, rows, text) {
    const texts = Array.from(new Set([`${title} ↓`, ...rows.map(text)]));
    const width = Math.ceil(22 + Number(d3.max(texts.map((one) => textWidth(one, CELL_SIZE)))));
    const order = (/** @type {Row} */ row) => text(row) || null;
    const cell = (/** @type {Row} */ row) => [text(row)];
    return { key: title.toLowerCase(), title, width, className: "words", cell, order };
}

/**
 * @param {Row[]} rows
 * @param {Grid<Row>} grid
 * @returns {Column[]}
 */
function columnsOf(rows, grid) {
    const { clientWidth } = grid.host;
    const nameCell = nameCells(grid, rows);
    const flopWidth = countWidth(rows.map(({ entry }) => entry.flop)) - 12;
    /** @type {Column[]} */
    const columns = [
        {
            key: "name",
            title: "Function",
            width: clientWidth > 600 ? 210 : nameWidth(grid.host) + 30,
            cell: (row) => nameCell(row, false),
            order: (row) => row.name,
        },
        shareColumn("time", clientWidth > 700 ? 112 : 72),
        { ...figureColumn("time", "Time", 80), dropRank: 5 },
        { ...shareColumn("flop", 66), dropRank: 3 },
        { ...rateColumn("rate", "GFlops"), dropRank: 2 },
        ...integerColumns(rows),
        rateColumn("percent", "% peak"),
        { ...wordColumn("Width", rows, ({ entry }) => widthOf(entry)), dropRank: 4 },
        { ...wordColumn("Limit", rows, ({ data }) => data.limit ?? ""), dropRank: 1 },
        { ...figureColumn("flop", "Flop", flopWidth), dropRank: 6 },
        ...byteColumns(rows).flatMap((column) =>
            column.key === "intensity" ? [{ ...column, dropRank: 7 }] : [],
        ),
    ];
    return columns.filter(({ order }) => rows.some((row) => order?.(row) !== null));
}

/**
 * How much of the program the table covers, unless that is all of it.
 * @param {Run} run
 * @param {Row[]} rows
 */
function coverage({ data: { function_count: all }, functions }, rows) {
    if (rows.length === all) return "";
    const shares = /** @type {const} */ (["time", "flop"]).flatMap((figure) => {
        const percent = d3.sum(rows.map(({ entry }) => entry[`${figure}_percent`] ?? 0));
        return percent > 0 ? [`${shareText(percent)} of the ${figure}`] : [];
    });
    const others = functions.length > rows.length ? " The search finds all that have flop." : "";
    const of = `${format.count(rows.length)} of ${format.count(all)} functions are shown`;
    return `${of}${shares.length > 0 ? ", with " : ""}${format.listed(shares)}.${others}`;
}

/** @param {import("../data/store.js").Store} store */
export function mountFunctions(store) {
    const host = byId("functions");
    /** @type {Grid<Row>} */
    const grid = new Grid(host, (row) => store.select(row));
    store.watch(["run", "query", "width"], (changes) => {
        const { run, query } = store;
        if (run.functions.length === 0) return;
        const rows = run.functions.filter((row) => (query ? matches(row, query) : isListed(row)));
        byId("functions-about").textContent = `Each without its callees; ${timingOf(run)}`;
        byId("functions-shown").textContent = query ? "" : coverage(run, rows);
        if (changes.has("query")) host.scrollTop = 0;
        grid.empty = query ? "Nothing matches the search." : "None has 0.1% of the flop or time.";
        grid.show(columnsOf(run.functions, grid), rows.sort(byShare));
    });
    store.watch(["row"], () => grid.select(store.row));
}
