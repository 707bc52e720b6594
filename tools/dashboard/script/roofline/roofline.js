// The roofline: which roofs it shows, which rows it can place, and its controls.
import { Canvas, drawNothing, followKeys, followPointer, stepFrom } from "../widgets/chart.js";
import { byId, onInput, setOptions } from "../widgets/dom.js";
import { mainWorkOf, markKey, valueOf } from "../widgets/figures.js";
import { counted, origin } from "../data/format.js";
import { Room } from "../widgets/labels.js";
import { byTime, isListed, matches } from "../data/model.js";
import * as dotting from "./dots.js";
import * as framing from "./frame.js";
import { choiceOf, roofMark, roofsOf } from "../data/roofs.js";
import { titleOf } from "../widgets/summary.js";
import { drawTethers } from "./traffic.js";
import { showUnplaced } from "./unplaced.js";

/** @typedef {import("../data/model.js").Row} Row */
/** @typedef {import("./dots.js").Dot} Dot */
/** @typedef {import("../data/roofs.js").Roofs} Roofs */
/** @typedef {import("../data/store.js").Store} Store */

const LEAST_RADIUS = 3.5;
const TETHERED_DOTS = 14;

/**
 * What the roofs lack or leave in doubt, as items of the key.
 * @param {Roofs} roofs
 * @param {string} precision
 */
function roofRemarks({ peak, compute, memory }, precision) {
    const remarks = [];
    if (!peak) remarks.push(`No ${precision} peak is known`);
    if (memory.length === 0) remarks.push("No memory roofs are known");
    if (compute.some(({ alike }) => alike.length > 0)) remarks.push("(+n) More roofs close by");
    if ([...compute, ...memory].some(roofMark))
        remarks.push("~ Roof estimated, or measured while busy");
    return remarks;
}

class Roofline {
    /** @param {Store} store */
    constructor(store) {
        this.store = store;
        this.host = byId("roofline");
        this.choice = { precision: "f64", threads: 1 };
        /**
         * The rows that can be placed, the longest first.
         * @type {Row[]}
         */
        this.rows = [];
        /** @type {Dot[]} */
        this.dots = [];
        /** Redraws only what depends on the selection. */
        this.highlight = () => {};
        /** Redraws only what depends on the search. */
        this.search = () => {};
    }

    takeRun() {
        const { run } = this.store;
        this.rows = run.rows.filter((row) => !row.data.absence && isListed(row)).sort(byTime);
        const [{ precision, threads } = this.choice] = run.data.rooflines;
        this.choice = choiceOf(this.rows[0] ?? run.rows[0]) ?? { precision, threads };
    }

    /** Turns to the selected row's roofs, and returns whether they are others. */
    followSelection() {
        const { row } = this.store;
        const before = this.choice;
        if (row.kind !== "total" || !row.data.absence) this.choice = choiceOf(row) ?? before;
        return before.precision !== this.choice.precision || before.threads !== this.choice.threads;
    }

    showControls() {
        for (const key of /** @type {const} */ (["precision", "threads"])) {
            const values = new Set(this.store.run.data.rooflines.map((one) => `${one[key]}`));
            const options = Array.from(values, (value) => [value, value]);
            setOptions(byId(key), options, `${this.choice[key]}`);
        }
    }

    /**
     * @param {framing.Frame} frame
     * @param {Roofs} roofs
     * @param {boolean} narrow
     */
    placeDots({ x, y }, roofs, narrow) {
        const longest = this.rows[0]?.entry.seconds || 1;
        const largest = narrow || this.rows.length > 40 ? 10 : 15;
        const radius = d3.scaleSqrt().domain([0, longest]).range([0, largest]);
        return this.rows.map((row) => {
            const { precision, threads, mixed } = row.data;
            const own = !mixed && precision === roofs.precision && threads === roofs.threads;
            const { seconds } = row.entry;
            const { figure, perByte } = mainWorkOf(row.entry);
            return {
                row,
                x: x(perByte),
                y: y(Number(valueOf(row, figure))),
                radius: Math.max(LEAST_RADIUS + Number(!row.parent), radius(Number(seconds))),
                own,
                found: true,
                remark: own ? undefined : "The roofs shown are not its own.",
            };
        });
    }

    /**
     * Draws those that match the search most prominently, and returns the room that they take.
     * @param {d3.Selection} layer
     * @param {Dot[]} dots
     */
    drawDots(layer, dots) {
        for (const dot of dots) dot.found = matches(dot.row, this.store.query);
        this.dots = dots.filter(({ found }) => found).concat(dots.filter(({ found }) => !found));
        layer.selectAll("*").remove();
        dotting.drawDots(layer, this.dots);
        return this.dots.slice(0, dotting.FULL_DOTS).map(dotting.boxOf);
    }

    draw() {
        const { run } = this.store;
        const { precision, threads } = this.choice;
        const roofs = roofsOf(run, this.choice);
        this.showControls();
        if (!roofs || this.rows.length + roofs.compute.length + roofs.memory.length === 0) {
            [this.dots, this.highlight, this.search] = [[], () => {}, () => {}];
            drawNothing(this.host, "There are no roofs to draw, and nothing to place under them.");
            return;
        }

        const about = `${precision} on ${counted(threads, "thread")}`;
        const canvas = new Canvas(this.host, `Roofline of ${titleOf(run)}: ${about}`);
        const frame = framing.frameOf(canvas, roofs);
        const origins = new Set(this.rows.map(({ entry }) => origin(entry.bytes_source)));
        const integers = this.rows.some(({ entry }) => mainWorkOf(entry).figure === "gops");
        const axesEnd = framing.drawAxes(canvas, frame, Array.from(origins).join(" or "), integers);
        const lines = framing.drawRoofs(canvas, frame, roofs);
        const dots = this.placeDots(frame, roofs, canvas.narrow);
        const tethers = drawTethers(canvas.svg, dots.slice(0, TETHERED_DOTS), frame);
        const dotLayer = canvas.svg.append("g");
        let dotBoxes = this.drawDots(dotLayer, dots);

        const room = new Room(frame, dotBoxes);
        const unlabelled = [
            ...framing.labelComputeRoofs(canvas, frame, roofs).map(framing.peakLabel),
            ...framing.labelMemoryRoofs(canvas, frame, roofs, room).map(framing.bandwidthLabel),
        ];
        const left = canvas.narrow ? 0 : frame.left;
        const remarks = [
            ...markKey(this.rows, ...dotting.DOT_FIGURES),
            ...tethers,
            ...roofRemarks(roofs, precision).map((text) => ({ text })),
        ];
        const keyEnd = canvas.key([...dotting.dotKey(this.dots), ...remarks], left, axesEnd + 4);
        const listed = unlabelled.length > 0 ? ["Other roofs, from the top:", ...unlabelled] : [];
        canvas.finish(
            canvas.key(
                listed.map((text) => ({ text })),
                left,
                keyEnd,
            ),
        );

        const layer = canvas.svg.append("g");
        const labelBoxes = room.taken.slice(dotBoxes.length);
        this.highlight = () =>
            this.drawSelection(layer, frame, new Room(frame, dotBoxes.concat(labelBoxes), lines));
        this.search = () => {
            dotBoxes = this.drawDots(dotLayer, dots);
            this.highlight();
        };
        this.highlight();
    }

    /**
     * @param {d3.Selection} layer
     * @param {framing.Frame} frame
     * @param {Room} room
     */
    drawSelection(layer, frame, room) {
        const dot = this.dots.find(({ row }) => row === this.store.row);
        layer.selectAll("*").remove();
        this.host.removeAttribute("aria-activedescendant");
        if (dot) {
            const id = dotting.drawSelection(layer, dot, frame, room);
            this.host.setAttribute("aria-activedescendant", id);
        }
        const names = layer.append("g").attr("class", "names").attr("aria-hidden", true);
        dotting.nameDots(names, this.dots, dot, room);
    }

    /**
     * Selects the next dot along an axis.
     * @param {"x" | "y"} axis
     * @param {number} steps
     */
    move(axis, steps) {
        const dots = this.dots.filter(({ found }) => found).sort((a, b) => a[axis] - b[axis]);
        const dot = stepFrom(
            dots,
            dots.findIndex(({ row }) => row === this.store.row),
            steps,
        );
        if (dot) this.store.select(dot.row);
    }
}

/** @param {Store} store */
export function mountRoofline(store) {
    const chart = new Roofline(store);
    store.watch(["run", "row", "width"], (changes) => {
        if (changes.has("run")) {
            chart.takeRun();
            showUnplaced(store);
        }
        const turned = changes.has("row") && chart.followSelection();
        if (changes.size === 1 && changes.has("row") && !turned) chart.highlight();
        else chart.draw();
    });
    store.watch(["query"], () => chart.search());

    onInput("precision", (precision) => {
        chart.choice = { ...chart.choice, precision };
        chart.draw();
    });
    onInput("threads", (threads) => {
        chart.choice = { ...chart.choice, threads: Number(threads) };
        chart.draw();
    });
    followPointer(
        chart.host,
        (point) => dotting.dotAt(chart.dots, point),
        ({ row }) => store.select(row),
    );
    followKeys(chart.host, {
        ArrowLeft: () => chart.move("x", -1),
        ArrowRight: () => chart.move("x", 1),
        ArrowUp: () => chart.move("y", -1),
        ArrowDown: () => chart.move("y", 1),
    });
}
