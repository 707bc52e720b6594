// The call paths as a flame graph that hangs like the icicle. A frame is as wide as its time or
// flop with all that it called, and has the colour of its function's own percent of peak, or
// of its change where runs are compared.
import {
    boxItem,
    Canvas,
    drawNothing,
    drawText,
    followHits,
    followKeys,
    stepFrom,
} from "../widgets/chart.js";
import { announce, byId, definitions, element, onInput } from "../widgets/dom.js";
import { figureNode } from "../widgets/figures.js";
import * as format from "../data/format.js";
import { CHANGE_KEY, changesOf } from "./flame_change.js";
import { shareText, timingOf } from "./functions.js";
import { drawOutline, drawScale, heatClass, titleOfCell } from "./icicle.js";
import { Layout } from "./icicle_layout.js";
import { matches } from "../data/model.js";
import { titleOf } from "../widgets/summary.js";
import { LABEL_SIZE, shortenApart, textWidth } from "../widgets/text.js";
import { showCard } from "../widgets/tooltip.js";

/** @typedef {import("../data/model.js").Row} Row */
/** @typedef {import("./icicle_layout.js").Cell<Frame>} Cell */
/** @typedef {import("../data/store.js").Store} Store */
/**
 * @typedef {object} Frame
 * @property {string} name printable
 * @property {Row | null} row of its function, if that has figures of its own
 * @property {number} size
 * @property {number} own
 * @property {Count} [samples]
 * @property {boolean} [rough] whether those are few
 * @property {import("./flame_change.js").Change} [change]
 * @property {Frame | null} parent
 * @property {Frame[]} children
 */

const LEVEL_HEIGHT = 22;
const USUAL_LEVELS = 20;
const MOST_LEVELS = 128;
const TOWER_SHARE = 0.1;
const PADDING = 6;

/**
 * Returns the frame of the whole.
 * @param {import("../data/model.js").Run} run
 * @param {Flame} flame
 * @param {import("./flame_change.js").Change[] | null} [changes]
 */
function treeOf(run, { size, frames }, changes) {
    /** @type {Frame[]} */
    const made = [{ name: "all", row: null, size, own: 0, parent: null, children: [] }];
    for (const frame of frames) {
        const parent = made[(frame.parent ?? -1) + 1];
        const row = frame.function === undefined ? null : run.functions[frame.function];
        const name = row?.name ?? (format.printable(frame.name ?? "") || "(empty name)");
        made.push({ ...frame, name, row, parent, children: [] });
        parent.children.push(made[made.length - 1]);
    }
    if (changes) made.forEach((frame, index) => (frame.change = changes[index]));
    return made[0];
}

/**
 * The largest frame from one down that passes a test.
 * @param {Frame} top
 * @param {(frame: Frame) => boolean} passes
 */
function largestUnder(top, passes) {
    let largest;
    for (const pending = [top]; pending.length > 0; ) {
        const frame = /** @type {Frame} */ (pending.pop());
        if (passes(frame) && frame.size > (largest?.size ?? 0)) largest = frame;
        for (const child of frame.children) pending.push(child);
    }
    return largest;
}

/**
 * The frame of another tree on the same path; or else the largest of that name, as where one tree
 * is by call path and the other by module; or else the nearest caller.
 * @param {Frame} frame
 * @param {Frame} top of the other tree
 */
function twinOf(frame, top) {
    const path = [];
    for (let at = frame; at.parent; at = at.parent) path.push(at.name);
    let twin = top;
    for (const name of path.reverse()) {
        const next = twin.children.find((child) => child.name === name);
        if (!next) return largestUnder(top, (one) => one.name === frame.name) ?? twin;
        twin = next;
    }
    return twin;
}

/**
 * An interpreter's start-up is a narrow tower of a hundred frames, which would fill the page.
 * @param {Cell[]} cells
 */
function withoutTowers(cells) {
    const wide = cells.filter(({ width }) => width >= TOWER_SHARE * cells[0].width);
    const levels = Math.max(USUAL_LEVELS, wide[wide.length - 1].level + 3);
    return cells.filter(({ level }) => level < levels);
}

class FlameGraph {
    /** @param {Store} store */
    constructor(store) {
        this.store = store;
        this.host = byId("flame");
        /** @type {"time" | "flop"} */
        this.measure = "time";
        this.wantsChange = true;
        this.prefersPython = true;
        /** @type {Layout<Frame>} */
        this.layout = new Layout(({ size }) => size, MOST_LEVELS, "frames");
        this.top = this.root = this.current = treeOf(store.run, this.flame());
        /** What the reader zoomed to, perhaps in another tree than the one shown. */
        this.zoomed = this.top;
        /** @type {Cell[]} */
        this.cells = [];
        /** @type {d3.Selection | null} */
        this.ring = null;
    }

    showsPython() {
        return this.prefersPython && this.store.run.data.flames.python !== undefined;
    }

    flame() {
        const { flames } = this.store.run.data;
        return ((this.prefersPython && flames.python) || flames)[this.measure];
    }

    /** Keeps the zoom and the cursor as far as the new tree has their frames. */
    takeTree() {
        const changes = this.showsPython() ? undefined : changesOf(this.store, this.measure);
        this.top = treeOf(this.store.run, this.flame(), changes);
        byId("flame-colour").hidden = !this.top.change;
        this.root = twinOf(this.zoomed, this.top);
        this.current = twinOf(this.current, this.top);
        this.layout.sorted.clear();
        if (this.current.row || this.current === this.top) this.followSelection();
    }

    /** Puts the cursor on the selected function, within the zoom if it is there. */
    followSelection() {
        const { row } = this.store;
        if (this.current.row === row) return;
        const isOwn = (/** @type {Frame} */ frame) => frame.row === row;
        this.current = largestUnder(this.root, isOwn) ?? largestUnder(this.top, isOwn) ?? this.top;
    }

    /**
     * @param {Frame} frame
     * @param {"size" | "own"} key
     */
    sizeText(frame, key) {
        const size = frame[key];
        const share = shareText((100 * size) / this.top.size);
        return `${frame.rough ? "~" : ""}${this.amountText(size)} · ${share}`;
    }

    /** @param {number} size */
    amountText(size) {
        return this.measure === "time" ? format.seconds(size) : format.scaled(size, "flop");
    }

    /** @param {import("./flame_change.js").Change} change */
    changeText(change) {
        const sizes = [change.old, change.new];
        const text = sizes.map((size) => (size ? this.amountText(size) : "none")).join(" → ");
        return change.moved ? `${text} on all paths` : text;
    }

    about() {
        const { run } = this.store;
        if (this.showsPython())
            return `${this.measure === "time" ? "Time" : "Flop"} by line, with the native work`;
        const by = this.flame().has_paths ? "call path" : "module";
        if (this.measure === "time") return `Time by ${by}, summed over threads, ${timingOf(run)}`;
        const hint = by === "module" ? "; gflops run --call-paths counts it by call path" : "";
        return `Flop by ${by}${hint}`;
    }

    /**
     * @param {d3.Selection} layer
     * @param {Cell} cell
     * @param {number} index
     * @param {string} name as much of it as fits
     */
    drawCell(layer, cell, index, name) {
        const { row: frame, x, width, level, several } = cell;
        const change = this.wantsChange && !several ? frame.change : null;
        const percent = several ? null : (frame.row?.entry.peak_percent ?? null);
        const heat = change?.tone ?? heatClass(percent);
        const title = titleOfCell(cell);
        const own = several ? "" : this.sizeText(frame, "size");
        const size = change ? this.changeText(change) : own;
        const group = layer.append("g").attr("class", `cell ${heat}`).attr("id", `flame-${index}`);
        group.attr("role", "option").attr("aria-selected", false);
        group.attr("aria-label", size ? `${title}: ${size}` : title);
        drawOutline(group, cell, "", LEVEL_HEIGHT);

        const room = width - 2 * PADDING;
        const y = (level + 0.5) * LEVEL_HEIGHT - 1;
        if (!name || room < 2 * LABEL_SIZE) return;
        drawText(group, name, x + PADDING, y);
        if (size && textWidth(name) + textWidth(size) + 3 * PADDING < room)
            drawText(group, size, x + room + PADDING / 2, y, "end");
    }

    draw() {
        /** @type {HTMLButtonElement} */ (byId("flame-unzoom")).disabled = this.root === this.top;
        byId("flame-about").textContent = this.about();
        if (this.top.children.length === 0) {
            [this.cells, this.ring] = [[], null];
            const lack = this.measure === "time" ? "samples of time" : "flop by function";
            drawNothing(this.host, `This run has no ${lack}.`);
            return;
        }
        const canvas = new Canvas(this.host, `${titleOf(this.store.run)}: ${this.about()}`);
        const laid = this.layout.cellsOf(this.root, canvas.width);
        const cells = withoutTowers(laid.cells);
        this.cells = cells;
        const layer = canvas.svg.append("g");
        const names = shortenApart(cells.map(titleOfCell), (at) => cells[at].width - 2 * PADDING);
        cells.forEach((cell, index) => this.drawCell(layer, cell, index, names[index]));
        this.ring = canvas.layer("selection");

        const changed = this.wantsChange && this.top.change;
        /** @type {import("../widgets/chart.js").KeyItem[]} */
        const key = changed
            ? [...CHANGE_KEY, { text: "Widths are of the chosen run" }]
            : [
                  { text: "The colour is of the function's own work, on all its paths" },
                  boxItem("No rate of its own, or several frames", "heat-none"),
              ];
        if (this.showsPython()) key.length = 0;
        if (!changed && cells.some(({ row }) => row.rough)) key.push({ text: "~ Few samples" });
        if (laid.cut || cells.length < laid.cells.length)
            key.push({ text: "Zoom in for deeper levels" });
        const levels = cells[cells.length - 1].level + 1;
        const bottom = levels * LEVEL_HEIGHT + 14;
        const unscaled = changed || this.showsPython();
        canvas.finish(canvas.key(key, 0, unscaled ? bottom : drawScale(canvas, bottom)));
        this.highlight();
    }

    /** Rings every frame of the selected function, and dims those that the search does not find. */
    highlight() {
        const { row, query } = this.store;
        this.ring?.selectAll("*").remove();
        this.host.removeAttribute("aria-activedescendant");
        this.cells.forEach((cell, index) => {
            const { row: frame, several } = cell;
            const node = byId(`flame-${index}`);
            const current = !several && frame === this.current;
            const named = frame.row
                ? matches(frame.row, query)
                : frame.name.toLowerCase().includes(query);
            const found = query === "" || (!several && named);
            node.classList.toggle("unmatched", !found);
            node.setAttribute("aria-selected", String(current));
            if (current) this.host.setAttribute("aria-activedescendant", node.id);
            const ringed = frame.row ? frame.row === row : current && frame !== this.top;
            if (this.ring && ringed && !several) drawOutline(this.ring, cell, "ring", LEVEL_HEIGHT);
        });
    }

    /** @param {Frame} root */
    zoom(root) {
        this.root = this.zoomed = root;
        this.draw();
        announce(`Zoomed to ${root.name}`);
    }

    /** @param {Frame | null | undefined} frame */
    choose(frame) {
        if (!frame) return;
        this.current = frame;
        if (frame.row || frame === this.top) this.store.select(frame.row ?? this.store.run.rows[0]);
        if (this.cells.some((cell) => cell.row === frame && !cell.several)) this.highlight();
        else this.zoom(frame);
    }

    /** @param {number} steps */
    moveAlong(steps) {
        const { parent } = this.current;
        const siblings = parent ? this.layout.childrenOf(parent) : [];
        this.choose(stepFrom(siblings, siblings.indexOf(this.current), steps));
    }

    /**
     * @param {MouseEvent} event
     * @param {Cell} cell
     */
    describe(event, { row: frame, remark }) {
        const { row, samples, change } = frame;
        showCard(
            event,
            element("p", { class: "quiet" }, row ? row.module : ""),
            element("strong", {}, frame.name),
            definitions([
                ["With callees", this.sizeText(frame, "size")],
                change ? ["Old → new", this.changeText(change)] : null,
                frame.own > 0 ? ["Itself, here", this.sizeText(frame, "own")] : null,
                samples === undefined ? null : ["Samples", format.count(samples)],
                row && ["Own GFlops", figureNode(row, "rate")],
                row && ["Own % of peak", figureNode(row, "percent")],
            ]),
            remark ? element("p", { class: "quiet" }, remark) : null,
        );
    }
}

/** @param {Store} store */
export function mountFlame(store) {
    const chart = new FlameGraph(store);
    if (store.run.data.flames.time.size === 0) {
        chart.measure = "flop";
        byId("flame-measure").querySelector("[value=flop]")?.setAttribute("checked", "");
    }
    store.watch(["run", "width"], (changes) => {
        if (changes.has("run")) chart.takeTree();
        chart.draw();
    });
    store.watch(["row", "query"], (changes) => {
        if (changes.has("row")) chart.followSelection();
        chart.highlight();
    });
    onInput("flame-measure", (measure) => {
        chart.measure = measure === "flop" ? "flop" : "time";
        chart.takeTree();
        chart.draw();
    });
    onInput("flame-colour", (colour) => {
        chart.wantsChange = colour === "change";
        chart.draw();
    });
    onInput("flame-code", (code) => {
        chart.prefersPython = code === "python";
        chart.takeTree();
        chart.draw();
    });
    byId("flame-unzoom").addEventListener("click", () => {
        chart.zoom(chart.top);
        chart.host.focus();
    });
    followHits(
        chart.host,
        ({ x, y }) =>
            chart.cells.find(
                (cell) =>
                    cell.level === Math.floor(y / LEVEL_HEIGHT) &&
                    x >= cell.x &&
                    x < cell.x + cell.width,
            ),
        (event, cell) => chart.describe(event, cell),
        ({ row: frame }) => {
            const again = frame === chart.root;
            if (!again && frame.children.length > 0) chart.zoom(frame);
            chart.choose(frame);
            if (again) chart.zoom(chart.top);
        },
    );
    followKeys(chart.host, {
        ArrowUp: () => chart.choose(chart.current.parent),
        ArrowDown: () => chart.choose(chart.layout.childrenOf(chart.current)[0]),
        ArrowLeft: () => chart.moveAlong(-1),
        ArrowRight: () => chart.moveAlong(1),
        Enter: () => chart.zoom(chart.current),
        Escape: () => chart.zoom(chart.top),
    });
}
