// GFlops over the time of a whole program.
import { Canvas, drawLine, drawNothing, drawText, followHits } from "../widgets/chart.js";
import { byId, definitions, element } from "../widgets/dom.js";
import { figureText, hasIntegerWork, mainWorkOf, peakOf } from "../widgets/figures.js";
import * as format from "../data/format.js";
import { titleOf } from "../widgets/summary.js";
import { showCard } from "../widgets/tooltip.js";

/** @typedef {import("../data/model.js").Run} Run */

const TOP = 22;
const HEIGHT = 130;
const LEFT = 40;
// A peak further above the highest step is named, and not drawn: it would flatten the steps.
const FURTHEST_PEAK = 4;

/**
 * @param {Canvas} canvas
 * @param {d3.Scale} x
 * @param {d3.Scale} y
 * @param {string} rateUnit
 */
function drawAxes(canvas, x, y, rateUnit) {
    const layer = canvas.layer("axes");
    const [left, right] = x.range();
    drawText(layer, rateUnit, 0, 6, "small");
    for (const value of y.ticks(4)) {
        drawLine(layer, value === 0 ? "axis" : "rule", [left, y(value)], [right, y(value)]);
        drawText(layer, format.tick(value), left - 8, y(value), "small end");
    }
    const [unit, factor] = x.domain()[1] < 1 ? ["ms", 1000] : ["s", 1];
    for (const value of x.ticks(canvas.narrow ? 4 : 10)) {
        const text = `${format.tick(value * factor)} ${unit}`;
        drawText(layer, text, x(value), y(0) + 14, "small middle");
    }
}

/**
 * Returns the scale of time.
 * @param {HTMLElement} host
 * @param {Run} run
 * @param {Step[]} steps
 */
function draw(host, run, steps) {
    const total = run.rows[0];
    const { unit, peak } = mainWorkOf(total.entry);
    /** @param {Step} step */
    const rateOf = (step) => Number(unit === "Gops" ? step.integer_gops ?? 0 : step.gflops);
    const canvas = new Canvas(host, `${unit} of ${titleOf(run)} over the traced run`);
    const highest = d3.max(steps.map(rateOf)) || 1;
    const drawn = peak !== null && peak <= FURTHEST_PEAK * highest;
    const end = steps[steps.length - 1].end;
    const x = d3
        .scaleLinear()
        .domain([0, end])
        .range([LEFT, canvas.width - 20]);
    const y = d3.scaleLinear().domain([0, Math.max(highest, drawn ? peak : 0)]);
    y.range([TOP + HEIGHT, TOP]).nice(4);
    drawAxes(canvas, x, y, unit);

    const corners = steps.flatMap((step) => [
        [x(step.start), y(rateOf(step))],
        [x(step.end), y(rateOf(step))],
    ]);
    const layer = canvas.layer("steps");
    drawLine(layer, "area", [x(steps[0].start), y(0)], ...corners, [x(end), y(0)]);
    drawLine(layer, "crest", ...corners);
    if (peak !== null) {
        const text = `Peak ${figureText(total, "peak")}, ${peakOf(total)}`;
        if (drawn) drawLine(layer, "roof other", [x(0), y(peak)], [x(end), y(peak)]);
        drawText(
            layer,
            drawn ? text : `↑ ${text}`,
            x(end),
            drawn ? y(peak) - 9 : 6,
            "small end halo",
        );
    }
    canvas.finish(TOP + HEIGHT + 24);
    const most = format.rate(d3.max(steps.map(rateOf)) ?? null);
    host.setAttribute("aria-label", `${unit} over ${format.seconds(end)}: at most ${most}`);
    return x;
}

/** @param {import("../data/store.js").Store} store */
export function mountTimeline(store) {
    const host = byId("timeline");
    /** @type {Step[]} */
    let steps = [];
    let x = d3.scaleLinear();
    store.watch(["run", "width"], () => {
        steps = (store.run.data.report.timeline ?? []).filter(({ gflops }) => gflops !== null);
        if (steps.length > 0) x = draw(host, store.run, steps);
        else drawNothing(host, "This run has no timeline.");
    });
    followHits(
        host,
        (point) => steps.find(({ start, end }) => x(start) <= point.x && point.x < x(end)),
        (event, { start, end, flop, gflops, integer_gops: gops }) =>
            showCard(
                event,
                element("strong", {}, `${format.seconds(start)} to ${format.seconds(end)}`),
                definitions([
                    ["GFlops", format.rate(gflops)],
                    gops && hasIntegerWork(store.run.rows[0].entry)
                        ? ["Gops", format.rate(gops)]
                        : null,
                    ["Work", format.scaled(flop, "flop")],
                ]),
            ),
    );
}
