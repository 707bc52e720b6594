// The top of the page: which run this is, its answer, and what its reader must know.
import { legend } from "../data/data.js";
import {
    button, byId, definitions, element, fill, meter, onInput, setOptions, span,
} from "./dom.js";
import { figureNode, hasIntegerWork, mainWorkOf, peakSentence } from "./figures.js";
import * as format from "../data/format.js";
import { byTime, pathOf } from "../data/model.js";
import { LABEL_SIZE, shorten } from "./text.js";

/** @typedef {import("../data/model.js").Row} Row */
/** @typedef {import("../data/model.js").Run} Run */
/** @typedef {import("../data/store.js").Store} Store */
/** @typedef {import("./dom.js").Child} Child */

const NOTES_IN_VIEW = 6;
const COMMAND_WIDTH = 360;
// The lines of the text report that the tiles do not stand for.
const FURTHER_LINES = ["Limits", "Memory", "Ranks"];

/** @param {Run} run */
export function titleOf(run) {
    const program = run.data.report.program;
    return format.printable(legend.title ?? (program ? format.baseName(program) : run.label));
}

/** @param {Run} run */
function showHeading(run) {
    const { machine, processes, job, run: whole } = run.data.report;
    const facts = [
        whole?.command &&
            shorten(format.printable(whole.command), COMMAND_WIDTH, LABEL_SIZE, false),
        machine.cpu && format.printable(machine.cpu),
        machine.cores && format.counted(machine.cores, "core"),
        job ? format.counted(job.per_rank.length, "rank") : null,
        !job && processes > 1 && `${format.count(processes)} processes`,
        whole?.timing === "traced" &&
            whole.translation_seconds &&
            `tracer overhead ${format.seconds(whole.translation_seconds)}`,
        run.started !== null && `${format.moment(run.started)} UTC`,
        run.label,
    ];
    document.title = `${titleOf(run)} · gflops`;
    byId("title").textContent = titleOf(run);
    byId("origin").textContent = facts.filter(Boolean).join(" · ");
}

/**
 * @param {string} label
 * @param {Child[]} value
 * @param {Child[]} remark
 */
function tile(label, value, ...remark) {
    return element(
        "div",
        { class: "tile" },
        element("dt", {}, label),
        element("dd", { class: "value" }, ...value),
        element("dd", { class: "remark" }, ...remark),
    );
}

/**
 * A figure with its unit set smaller.
 * @param {Row} row
 * @param {Figure} figure
 * @param {string} text "356 ms"
 */
function withUnit(row, figure, text) {
    const [number, unit] = text.split(" ");
    return [figureNode(row, figure, number), unit ? span("unit", ` ${unit}`) : null];
}

/** @param {Row} subject the total; or of a program of benchmarks, the fastest */
function showAnswer(subject) {
    const { entry, run } = subject;
    const work = run.data.headline.Work;
    const instructions = hasIntegerWork(entry) ? work : work?.split(": ")[1];
    const which = run.data.report.benchmarks.length > 1 ? "in the fastest: " : "in ";
    const scope = entry.ranks ? "whole job" : "whole process";
    const main = mainWorkOf(entry);
    const peak = main.peak === null ? [] : ["of ", figureNode(subject, "peak"), ` ${main.unit}: `];
    const unit = ` GB/s ${format.origin(entry.bytes_source)}`;
    const traffic = [figureNode(subject, "bandwidth"), unit];
    const otherwise = entry.gbytes_per_second === null ? [scope] : traffic;
    const gauge = entry.peak_percent === null ? null : meter(entry.peak_percent / 100);
    fill(
        byId("answer"),
        tile(
            "Rate",
            [figureNode(subject, main.figure), span("unit", ` ${main.unit}`)],
            ...(subject.kind === "benchmark" ? [which + subject.name] : otherwise),
        ),
        tile("Of peak", [figureNode(subject, "percent"), gauge], ...peak, peakSentence(subject)),
        tile(
            "Work",
            main.figure === "gops"
                ? withUnit(subject, "integers", format.scaled(entry.integer_ops, "op"))
                : withUnit(subject, "flop", format.scaled(entry.flop, "flop")),
            instructions ?? (entry.source ? `source: ${entry.source}` : "not counted"),
        ),
        tile(
            subject.kind === "benchmark" ? "Time of a run" : "Wall time",
            withUnit(subject, "time", format.seconds(entry.seconds)),
            format.counted(entry.threads, "thread"),
        ),
    );
}

/**
 * Where the threads' time went, and what limits it.
 * @param {Run} run
 */
function showThreadTime({ data: { time_shares: shares, headline } }) {
    const bar = element("div", { class: "parts", "aria-hidden": true });
    const list = element("ul", {});
    for (const { key, percent, text } of shares) {
        bar.appendChild(span(`part-${key}`)).style.flexGrow = `${percent}`;
        list.append(element("li", {}, span(`swatch part-${key}`), text));
    }
    const lines = definitions([
        shares.length > 0 ? ["Time", list] : null,
        ...FURTHER_LINES.map((label) =>
            headline[label] ? /** @type {[string, Child]} */ ([label, headline[label]]) : null,
        ),
    ]);
    byId("thread-time").hidden = !lines.hasChildNodes();
    fill(byId("thread-time"), shares.length > 0 && bar, lines);
}

/**
 * Names the innermost region that took the longest.
 * @param {Store} store
 */
function showLongest(store) {
    const leaves = store.run.rows.filter((row) => row.kind === "region" && !row.children.length);
    const [row] = leaves.sort(byTime);
    const sentence = byId("longest");
    sentence.hidden = !row || !row.entry.seconds || row.entry.gflops === null;
    if (sentence.hidden) return;
    const ofPeak = [", ", figureNode(row, "percent"), " of its peak"];
    fill(
        sentence,
        "Of the innermost regions, ",
        button("link", () => store.select(row), pathOf(row)),
        " takes the longest: ",
        figureNode(row, "time"),
        " at ",
        figureNode(row, mainWorkOf(row.entry).figure),
        ` ${mainWorkOf(row.entry).unit}`,
        ...(row.entry.peak_percent === null ? [] : ofPeak),
        ".",
    );
}

/**
 * "Failed: gemm n=64: wrong at 3", as the text report has it; empty for a row that has its times.
 * @param {Row} row
 */
export function failureOf({ name, entry: { status, message } }) {
    if (status !== "failed" && status !== "skipped") return "";
    const why = message ? `: ${format.printable(message)}` : "";
    return `${status === "failed" ? "Failed" : "Skipped"}: ${name}${why}`;
}

/**
 * @param {string} text
 * @param {boolean} warning
 */
function noteItem(text, warning) {
    const doubts = [...Object.values(legend.reasons), ...Object.values(legend.caveats)];
    // A comparison puts the name of a side in front.
    const about = doubts.find(({ title }) => `: ${text}`.includes(`: ${title} in `));
    const mark = span(warning ? "mark warning" : "mark", about?.mark ?? (warning ? "!" : "·"));
    const kind = span("unseen", warning ? "Warning: " : "Note: ");
    return element("li", {}, mark, span("", kind, format.printable(text)));
}

/**
 * @param {HTMLElement} host
 * @param {{warnings: string[], notes: string[]}} about
 */
export function showNotes(host, { warnings, notes }) {
    const items = [
        ...warnings.map((text) => noteItem(text, true)),
        ...notes.map((text) => noteItem(text, false)),
    ];
    const [first, rest] = [element("ul", {}), element("ul", {})];
    items.forEach((item, index) => (index < NOTES_IN_VIEW ? first : rest).append(item));
    const more = element("summary", {}, `${format.count(rest.childElementCount)} more`);
    host.hidden = items.length === 0;
    host.classList.toggle("warning", warnings.length > 0);
    fill(host, first, rest.hasChildNodes() && element("details", {}, more, rest));
}

/** @param {Store} store */
export function mountSummary(store) {
    byId("generator").textContent = legend.generator;
    byId("run-control").hidden = store.runs.length < 2;
    onInput("run", (value) => store.showRun(store.runs[Number(value)]));
    store.watch(["run"], () => {
        const { run, runs } = store;
        setOptions(
            byId("run"),
            runs.map(({ index, label }) => [`${index}`, label]),
            `${run.index}`,
        );
        showHeading(run);
        showAnswer(run.rows[run.data.subject]);
        showLongest(store);
        showThreadTime(run);
        const { warnings, notes } = run.data.report;
        const failures = run.rows.filter(({ entry }) => entry.status === "failed").map(failureOf);
        if (run.data.failure) failures.unshift(run.data.failure);
        showNotes(byId("notes"), { warnings: [...failures, ...warnings], notes: [] });
        showNotes(byId("remarks"), { warnings: [], notes });
    });
}
