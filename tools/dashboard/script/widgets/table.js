// The table of one run's regions and benchmarks.
import { byId, element, meter, span } from "./dom.js";
import { figureNode, figureText, hasIntegerWork, peakOf, valueOf } from "./figures.js";
import { baseName, count, origin, printable } from "../data/format.js";
import { Grid } from "./grid.js";
import { contextOf, matches, pathOf } from "../data/model.js";
import { shortenApart, SMALL_SIZE, textWidth } from "./text.js";

/** @typedef {import("../data/model.js").Row} Row */
/** @typedef {import("./grid.js").Column<Row>} Column */

export const CELL_SIZE = 13;
const DEEPEST_INDENT = 8;
const UNTIMED = ["failed", "skipped"];
const PADDING = 22;
const NARROW_NAMES = 190;
// The padding of a cell, and room for marks.
const CELL_EXTRA = 40;

/**
 * A word beside a name, and its class.
 * @param {Row} row
 */
function tagOf({ kind, data: { runtime }, entry: { status, caveats, kernel } }) {
    if (runtime) return [runtime, "tag"];
    if (status === "failed") return [status, "tag worse"];
    if (status === "skipped") return [status, "tag"];
    if (caveats.includes("unstable")) return ["unstable", "tag worse"];
    return kind === "benchmark" && !kernel ? ["benchmark", "tag"] : null;
}

/**
 * Where a suite's name goes on to its parameters, or -1.
 * @param {Row} row
 */
function parametersAt({ name, entry: { parameters } }) {
    return parameters?.length ? name.indexOf(`${printable(parameters[0].name)}=`) : -1;
}

/**
 * The cells for some rows' names, shortened to a table's first column but still told apart. A name
 * is indented as in the tree, or else has the regions around it. A suite's parameters get a line of
 * their own where the name does not fit.
 * @param {{nameWidth: number}} grid which has been shown by the time that a cell is wanted
 * @param {Row[]} rows
 * @returns {(row: Row, inTree: boolean) => import("./dom.js").Child[]}
 */
export function nameCells(grid, rows) {
    const isNarrow = () => grid.nameWidth < NARROW_NAMES;
    /** @param {Row} row */
    const indentOf = ({ depth }) => (depth > DEEPEST_INDENT ? 0 : depth * (isNarrow() ? 8 : 14));
    /** @param {Row} row */
    function roomOf(row) {
        const [tag] = (!isNarrow() && tagOf(row)) || [];
        return grid.nameWidth - PADDING - indentOf(row) - (tag ? textWidth(tag) + PADDING : 0);
    }
    /** @param {Row} row */
    const breakOf = (row) =>
        parametersAt(row) > 0 && textWidth(row.name, CELL_SIZE) > roomOf(row)
            ? parametersAt(row)
            : row.name.length;
    /** @type {Map<Row, string[]> | undefined} */
    let lines;
    function shortenLines() {
        const breaks = rows.map(breakOf);
        const roomAt = (/** @type {number} */ at) => roomOf(rows[at]);
        const firsts = rows.map(({ name }, at) => name.slice(0, breaks[at]));
        const seconds = rows.map(({ name }, at) => name.slice(breaks[at]));
        const above = shortenApart(firsts, roomAt, CELL_SIZE);
        const below = shortenApart(seconds, roomAt, SMALL_SIZE);
        return new Map(rows.map((row, at) => [row, [above[at], below[at]]]));
    }

    return (row, inTree) => {
        lines = lines ?? shortenLines();
        const [first, second] = lines.get(row) ?? [];
        const name = span(`name ${row.kind}`, first, second && element("small", {}, second));
        name.title = row.kind === "function" ? printable(row.entry.name) : pathOf(row);
        if (first + second !== row.name) name.setAttribute("aria-label", row.name);
        const [tag, className] = tagOf(row) ?? [];
        if (tag) {
            // Where a tag would crowd out the name, the name takes its colour.
            name.classList.toggle("worse", isNarrow() && className.includes("worse"));
            return [name, !isNarrow() && span(className, tag)];
        }
        const context = row.kind === "function" ? whereOf(row) : contextOf(row);
        if (row.kind === "function" || !inTree || row.depth > DEEPEST_INDENT) {
            const text = row.kind === "function" ? context : `in ${context}`;
            const spare = roomOf(row) - textWidth(first, CELL_SIZE);
            const fits = row.kind !== "function" || textWidth(text) + PADDING / 2 < spare;
            return [name, context && fits && span("context", text)];
        }
        name.style.marginLeft = `${indentOf(row)}px`;
        return [name, context && span("unseen", ` in ${context}`)];
    };
}

/**
 * "cg.c:3", or a function's module where it has no lines.
 * @param {Row} row
 */
export function whereOf({ name, module, data: { file, line } }) {
    if (file) return printable(baseName(file)) + (line ? `:${line}` : "");
    return name.startsWith(module) ? "" : module;
}

/** @param {HTMLElement} host */
export function nameWidth(host) {
    return Math.min(NARROW_NAMES, Math.round(0.42 * host.clientWidth));
}

/**
 * Room for every digit of the largest count.
 * @param {(Count | null)[]} values
 */
export function countWidth(values) {
    /** @type {Count} */
    let largest = 0;
    for (const value of values) if (value !== null && value > largest) largest = value;
    return CELL_EXTRA + Math.ceil(textWidth(count(largest).replace(/\d/g, "0"), CELL_SIZE));
}

/**
 * Room for the precisions of the total, which has those of every region.
 * @param {Row} total
 */
function peakWidth(total) {
    const text = `${peakOf(total)} ${figureText(total, "peak")}`;
    return Math.max(168, CELL_EXTRA + Math.ceil(textWidth(text, CELL_SIZE)));
}

/**
 * @param {Figure} key
 * @param {string} title
 * @param {number} width
 * @returns {Column}
 */
export function figureColumn(key, title, width) {
    const cell = (/** @type {Row} */ row) => [figureNode(row, key)];
    return { key, title, width, cell, order: (row) => valueOf(row, key) };
}

/**
 * @param {Row[]} rows
 * @returns {Column[]}
 */
export function integerColumns(rows) {
    if (!rows.some(({ entry }) => hasIntegerWork(entry))) return [];
    const width = countWidth(rows.map(({ entry }) => entry.integer_ops));
    return [
        figureColumn("gops", "Gops", 84),
        { ...figureColumn("integers", "Integer ops", Math.max(width, 104)), dropRank: 2 },
    ];
}

/**
 * @param {Row[]} rows
 * @returns {Column[]}
 */
export function byteColumns(rows) {
    const origins = new Set(rows.map(({ entry }) => origin(entry.bytes_source)));
    const subtitle = Array.from(origins).filter(Boolean).join(", ");
    if (!subtitle) return [];
    return [
        { ...figureColumn("bandwidth", "GB/s", 84), subtitle, dropRank: 6 },
        { ...figureColumn("intensity", "Flop/byte", 92), subtitle, dropRank: 5 },
    ];
}

/**
 * @param {Row[]} rows
 * @param {Grid<Row>} grid
 * @param {() => boolean} inTree
 * @returns {Column[]}
 */
function columnsOf(rows, grid, inTree) {
    const { host } = grid;
    const nameCell = nameCells(grid, rows);
    const gaugeWidth = host.clientWidth > 1100 ? 190 : host.clientWidth > 520 ? 124 : 96;
    return [
        {
            key: "name",
            title: "Name",
            width: nameWidth(host),
            cell: (row) => nameCell(row, inTree()),
            order: (row) => row.name,
        },
        {
            ...figureColumn("percent", "% of peak", gaugeWidth),
            className: "gauge",
            cell: (row) => [
                row.entry.peak_percent !== null && meter(row.entry.peak_percent / 100),
                UNTIMED.includes(row.entry.status ?? "")
                    ? span("figure", row.entry.status ?? "")
                    : figureNode(row, "percent"),
            ],
        },
        figureColumn("rate", "GFlops", rows[0].entry.ranks ? 108 : 84),
        ...integerColumns(rows),
        {
            ...figureColumn("peak", "Peak", peakWidth(rows[0])),
            subtitle: "precision × threads",
            dropRank: 7,
            cell: (row) => [span("context", peakOf(row)), figureNode(row, "peak")],
        },
        { ...figureColumn("time", "Time", 88), dropRank: 1 },
        {
            ...figureColumn("flop", "Flop", countWidth(rows.map(({ entry }) => entry.flop))),
            dropRank: 2,
        },
        ...byteColumns(rows),
        {
            key: "calls",
            title: "Calls",
            dropRank: 4,
            width: Math.max(68, countWidth(rows.map(({ entry }) => entry.calls)) - 16),
            cell: ({ entry }) => [count(entry.calls)],
            order: ({ entry }) => entry.calls,
        },
    ];
}

/** @param {import("../data/store.js").Store} store */
export function mountTable(store) {
    const host = byId("table");
    /** @type {Grid<Row>} */
    const grid = new Grid(host, (row) => store.select(row));
    const inTree = () => !grid.sort && !store.query;

    /** @type {Column[]} */
    let columns = [];
    store.watch(["run", "query", "width"], (changes) => {
        const rows = store.run.rows.filter(({ kind }) => kind !== "function");
        const shown = rows.filter((row) => matches(row, store.query));
        if (changes.has("query")) host.scrollTop = 0;
        if (changes.has("run") || changes.has("width")) columns = columnsOf(rows, grid, inTree);
        grid.show(columns, shown);
        const { regions, benchmarks } = store.run.data.report;
        const title = regions.length === 0 && benchmarks.length > 0 ? "Benchmarks" : "Regions";
        byId("table-title").textContent = title;
        byId("no-regions").hidden = rows.length > 1;
    });
    store.watch(["row"], () => grid.select(store.row));
}
