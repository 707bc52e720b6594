// The loops of the selected function, each with its limit.
import { button, byId, element, fill } from "../widgets/dom.js";
import { printable, significant } from "../data/format.js";
import { shareCell } from "./source.js";
import { shorten } from "../widgets/text.js";

/** @typedef {import("../data/store.js").Store} Store */

const DEEPEST_INDENT = 6;
const FILE_WIDTH = 80;

/**
 * @param {string} key
 * @param {string | undefined} text
 */
function textCell(key, text, className = "") {
    return element("td", { "data-column": key, class: className }, text ?? "");
}

/** @param {number | undefined} value */
function figure(value, mark = "") {
    return value ? mark + significant(value) : "";
}

/** @type {{title: string, cell: (loop: Loop) => HTMLElement}[]} */
const COLUMNS = [
    { title: "% time", cell: (loop) => shareCell(loop, "time") },
    { title: "% flop", cell: (loop) => shareCell(loop, "flop", "spare") },
    { title: "% peak", cell: ({ peak }) => textCell("percent", peak, "spare") },
    { title: "Trips", cell: ({ trip_count: trips }) => textCell("trips", figure(trips), "spare") },
    {
        title: "IPC",
        cell: (loop) =>
            textCell("ipc", figure(loop.instructions_per_cycle, loop.ipc_mark), "spare"),
    },
    { title: "Width", cell: ({ width }) => textCell("width", width, "words spare") },
    { title: "Limit", cell: ({ limit }) => textCell("limit", limit, "words") },
];

/**
 * Each before those inside it, and the longest first.
 * @param {Loop[]} loops
 */
function inTreeOrder(loops) {
    /** @type {number[][]} */
    const inside = [[], ...loops.map(() => [])];
    loops.forEach(({ parent }, index) => inside[(parent ?? -1) + 1].push(index));
    /** @param {number} a @param {number} b */
    const shortestFirst = (a, b) =>
        (loops[a].time ?? 0) - (loops[b].time ?? 0) || (loops[a].flop ?? 0) - (loops[b].flop ?? 0);
    for (const siblings of inside) siblings.reverse().sort(shortestFirst);

    const ordered = [];
    const pending = inside[0].map((index) => ({ index, depth: 0 }));
    for (let next = pending.pop(); next; next = pending.pop()) {
        const { index, depth } = next;
        ordered.push({ loop: loops[index], depth });
        for (const inner of inside[index + 1]) pending.push({ index: inner, depth: depth + 1 });
    }
    return ordered;
}

/**
 * A loop in the function's own file goes by its lines alone, which then always have room.
 * @param {Store} store
 * @param {{loop: Loop, depth: number}} item
 * @param {typeof COLUMNS} columns
 */
function loopRow(store, { loop, depth }, columns) {
    const { row } = store;
    const isOwn = loop.file === row.data.file && loop.first_line > 0;
    const full = printable(loop.name);
    const colon = loop.file ? full.lastIndexOf(":") : -1;
    const file = isOwn || colon < 0 ? "" : `${shorten(full.slice(0, colon), FILE_WIDTH)}:`;
    const label = button("link", () => store.select(row, loop), file, full.slice(colon + 1));
    label.title = full;
    const head = element("th", { scope: "row" }, label);
    head.style.paddingLeft = `${6 * Math.min(depth, DEEPEST_INDENT)}px`;
    return element("tr", {}, head, ...columns.map(({ cell }) => cell(loop)));
}

/** @param {Store} store */
export function mountLoops(store) {
    store.watch(["row"], () => {
        const loops = store.row.data.loops ?? [];
        byId("loops-section").hidden = loops.length === 0;
        const columns = COLUMNS.filter(({ cell }) => loops.some((loop) => cell(loop).textContent));
        const heads = columns.map(({ title, cell }) =>
            element("th", { scope: "col", class: cell(loops[0]).className }, title),
        );
        const head = element("tr", {}, element("th", { scope: "col" }, "Loop"), ...heads);
        const rows = inTreeOrder(loops).map((item) => loopRow(store, item, columns));
        fill(byId("loops"), element("thead", {}, head), element("tbody", {}, ...rows));
    });
    store.watch(["row", "place"], () => {
        const loop = store.row.data.loops?.find((one) => one === store.place);
        const words = loop?.sentence ? `${loop.name}: ${loop.sentence}` : "";
        byId("loop-reason").textContent = printable(words);
    });
}
