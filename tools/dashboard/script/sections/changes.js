// The comparison of two sides. Its figures and verdicts are those of gflops compare.
import { comparisonOf, comparisons } from "../data/data.js";
import { byId, element, fill, onInput, span } from "../widgets/dom.js";
import { doubtsOf, markNode } from "../widgets/figures.js";
import * as format from "../data/format.js";
import { Grid } from "../widgets/grid.js";
import { isListed, latestRow, matches, pathOf } from "../data/model.js";
import { showNotes } from "../widgets/summary.js";
import { nameCells, nameWidth } from "../widgets/table.js";

/** @typedef {import("../data/store.js").Store} Store */
/** @typedef {{change: Difference, series: import("../data/model.js").Series,
 *     row: import("../data/model.js").Row}} Line */
/** @typedef {import("../widgets/grid.js").Column<Line>} Column */

/** @type {Record<string, string>} */
const TONES = { slower: "worse", failed: "worse", faster: "better", added: "", removed: "" };
// The bars end at twice, and at half, the time.
const WIDEST_RATIO = 2;

/**
 * @param {Store} store
 * @param {ComparisonData} data
 * @returns {Line[]}
 */
function linesOf({ numbered, run }, { series, comparison }) {
    const { total, regions, benchmarks, functions } = comparison;
    const changes = [total, ...regions, ...benchmarks, ...functions];
    const lines = changes.map((change, index) => {
        const own = numbered[series[index]];
        return { change, series: own, row: own.rows[run.index] ?? latestRow(own) };
    });
    return total.verdict === "not-compared" ? lines.slice(1) : lines;
}

/** @param {Line} line */
function hasChanged({ change }) {
    return change.verdict in TONES || Object.keys(change.ops).length > 0;
}

/** @param {Count} value */
function signOf(value) {
    return value < 0 ? "−" : "+";
}

/** @param {number} percent */
function signedPercent(percent) {
    const size = Math.abs(percent);
    return `${signOf(percent)}${size < 1e6 ? size.toFixed(1) : size.toExponential(1)}%`;
}

/**
 * The difference itself, where a percentage would hide it or there is none.
 * @param {Line} line
 */
function flopCell({ change }) {
    const { flop_change: difference, flop_change_percent: percent } = change;
    if (difference === null) return [];
    const mark = change.exact ? null : span("mark warning", "*");
    if (difference === 0)
        return [span("unknown", mark, Object.keys(change.ops).length > 0 ? "other mix" : "same")];
    const exact = signOf(difference) + format.count(difference < 0 ? -difference : difference);
    const text = percent !== null && Math.abs(percent) >= 0.1 ? signedPercent(percent) : exact;
    const node = span(difference > 0 ? "worse" : "better", mark, text);
    node.title = `${exact} flop`;
    return [node];
}

/**
 * A part of the bar, between two ratios of the new time to the old.
 * @param {string} className
 * @param {number[]} ratios
 */
function stretch(className, ...ratios) {
    const [from, to] = ratios
        .map((ratio) => Math.max(-1, Math.min(1, Math.log(ratio) / Math.log(WIDEST_RATIO))))
        .sort((a, b) => a - b);
    const node = span(className);
    node.style.left = `${50 + 50 * from}%`;
    node.style.width = `${50 * (to - from)}%`;
    return node;
}

/** @param {Line} line */
function timeCell({ change }) {
    const { time_change_percent: percent, noise_percent: noise } = change;
    if (percent === null) return [];
    const tone = TONES[change.verdict] ?? "unknown";
    const edge = 1 + ((percent > 0 ? 1 : -1) * (noise ?? 0)) / 100;
    const band = stretch("band", edge, 1 / edge);
    const attributes = { class: `shift ${tone}`, "aria-hidden": true };
    return [
        element("span", attributes, band, stretch("step", 1, 1 + percent / 100)),
        span(tone, signedPercent(percent)),
    ];
}

/** @param {Line} line */
function reasonsOf({ change }) {
    return Object.entries(change.why).map((parts) => parts.join(" "));
}

/** @param {Line} line */
function whyCell(line) {
    const node = span("", Object.keys(line.change.why).join(", "));
    node.title = reasonsOf(line).join("; ");
    return [node];
}

/** @param {Line} line */
function verdictCell({ change }) {
    const { verdict, test, p_value: p, noise_percent: noise } = change;
    const node = span(TONES[verdict] ?? "unknown", verdict.replace("-", " "));
    if (test) {
        const level = Number(p) < 0.001 ? "< 0.001" : `= ${Number(p).toFixed(3)}`;
        node.title = `Rank test of the ${test}: p ${level}. Noise: ${Number(noise).toFixed(1)}%.`;
    }
    return [node];
}

/**
 * @param {"old" | "new"} side
 * @param {"time" | "percent"} figure
 * @returns {Column}
 */
function sideColumn(side, figure) {
    const [key, title, text] = /** @type {const} */ ({
        time: ["seconds", "Time", format.seconds],
        percent: ["peak_percent", "% of peak", format.percent],
    })[figure];
    return {
        key: `${side}-${figure}`,
        title,
        subtitle: side,
        width: 88,
        cell({ change }) {
            const entry = change[side];
            return entry ? [span("", markNode(doubtsOf({ entry }, figure)), text(entry[key]))] : [];
        },
        order: ({ change }) => change[side]?.[key] ?? null,
    };
}

/**
 * @param {Grid<Line>} grid
 * @param {Line[]} lines
 * @param {() => boolean} inTree
 * @returns {Column[]}
 */
function columnsOf(grid, lines, inTree) {
    const { host } = grid;
    const nameCell = nameCells(grid, lines.map(({ row }) => row));
    const narrow = host.clientWidth <= 520;
    /** @type {Column} */
    const why = {
        key: "why",
        title: "Why",
        subtitle: "what else changed",
        className: "words",
        width: 170,
        cell: whyCell,
        order: (line) => reasonsOf(line).length,
    };
    return [
        {
            key: "name",
            title: "Name",
            width: nameWidth(host),
            cell: ({ row }) => nameCell(row, inTree()),
            order: ({ row }) => row.name,
        },
        {
            key: "time",
            title: narrow ? "Time" : "Change of time",
            subtitle: narrow ? "change" : "its noise in grey",
            width: narrow ? 84 : host.clientWidth > 900 ? 230 : 150,
            cell: timeCell,
            order: ({ change }) => change.time_change_percent,
        },
        {
            key: "verdict",
            title: "Verdict",
            className: "words",
            width: 108,
            cell: verdictCell,
            order: ({ change }) => change.verdict,
        },
        ...(lines.some((line) => reasonsOf(line).length > 0) ? [why] : []),
        {
            key: "flop",
            title: "Change of flop",
            width: 120,
            cell: flopCell,
            order: ({ change }) =>
                change.flop_change_percent ?? (change.flop_change ? Infinity : null),
        },
        sideColumn("old", "time"),
        sideColumn("new", "time"),
        sideColumn("old", "percent"),
        sideColumn("new", "percent"),
    ];
}

/**
 * "2 slower, 1 with more flop, 9 within noise."
 * @param {Line[]} lines
 * @param {Comparison} comparison
 */
function showCensus(lines, { in_both: inBoth, total }) {
    const changes = lines.map(({ change }) => change).filter((change) => change !== total);
    /** @param {string} verdict */
    const having = (verdict) => changes.filter((change) => change.verdict === verdict).length;
    /** @param {number} sign */
    const moving = (sign) =>
        changes.filter((change) => Math.sign(Number(change.flop_change)) === sign).length;
    /** @type {[number, string, string][]} */
    const groups = [
        [having("failed"), "with a wrong answer", "worse"],
        [having("slower"), "slower", "worse"],
        [moving(1), "with more flop", "worse"],
        [having("faster"), "faster", "better"],
        [moving(-1), "with fewer flop", "better"],
        [having("within-noise"), "within noise", ""],
        [having("disturbed"), "disturbed", ""],
        [having("not-compared"), "not compared", ""],
        [having("no-samples") + having("few-samples"), "without a rank test", ""],
        [having("added"), "added", ""],
        [having("removed"), "removed", ""],
    ];
    const parts = groups
        .filter(([count]) => count > 0)
        .flatMap(([count, text, tone]) => [" · ", span(tone, `${format.count(count)} ${text}`)]);
    const first = inBoth > 0 ? `${format.count(inBoth)} in both` : "Nothing is in both";
    fill(byId("changes-census"), span(inBoth > 0 ? "" : "worse", first), ...parts);
}

/** @param {Line | undefined} line */
function showMix(line) {
    const counters = Object.entries(line?.change.ops ?? {}).map(
        ([name, counts]) => `${name} ${format.count(counts.old)} → ${format.count(counts.new)}`,
    );
    if (line) counters.unshift(...reasonsOf(line));
    const host = byId("changes-mix");
    host.hidden = counters.length === 0;
    if (line)
        fill(host, span("quiet", `In ${pathOf(line.row)}: `), counters.join(" · "));
}

/**
 * Leaves out those that the top of the page has.
 * @param {Comparison} comparison
 * @param {ProfileReport} report
 */
function showOwnNotes({ warnings, notes, new: later }, report) {
    const above = [...report.warnings, ...report.notes];
    const forms = above.flatMap((text) => [text, `${later.name}: ${text}`]);
    /** @param {string} text */
    const isOwn = (text) => !forms.includes(text);
    const own = { warnings: warnings.filter(isOwn), notes: notes.filter(isOwn) };
    showNotes(byId("changes-notes"), own);
}

/** @param {{name: string, files: string[]}} side */
function sideName({ name, files }) {
    return format.printable(files.length > 1 ? `${name} (${files.length} runs)` : name);
}

/** @param {Store} store */
export function mountChanges(store) {
    if (comparisons.length === 0) return;
    byId("changes-section").hidden = false;
    /** @type {Grid<Line>} */
    const grid = new Grid(byId("changes"), (line) => {
        if (line.row.run === store.run) store.select(line.row);
        showMix(line);
    });
    /** @type {Line[]} */
    let lines = [];
    let all = true;
    function showTable() {
        const { query } = store;
        const shown = lines.filter(
            (line) =>
                (hasChanged(line) || (all && (query || isListed(line.row)))) &&
                matches(line.row, query),
        );
        grid.empty = query ? "Nothing matches the search." : "Nothing is known to have changed.";
        grid.show(
            columnsOf(grid, lines, () => all && !grid.sort && !query),
            shown,
        );
    }
    store.watch(["run", "query", "width"], (changes) => {
        if (changes.has("run")) {
            const own = comparisonOf(store.run.index);
            const { comparison } = own;
            lines = linesOf(store, own);
            const sides = [comparison.old, comparison.new].map(sideName);
            byId("changes-about").textContent = sides.join(" → ");
            showCensus(lines, comparison);
            showOwnNotes(comparison, store.run.data.report);
        }
        showTable();
    });
    store.watch(["row"], () => {
        const line = lines.find(({ series }) => series === store.row.series);
        grid.select(line ?? null);
        showMix(line);
    });
    onInput("changes-filter", (value) => {
        all = value === "all";
        showTable();
    });
}
