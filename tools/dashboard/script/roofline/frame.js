// The roofline without its dots: axes, roofs and their labels.
import { drawLine, drawText } from "../widgets/chart.js";
import { peakName } from "../widgets/figures.js";
import { significant, tick } from "../data/format.js";
import { boxesAlong, spread } from "../widgets/labels.js";
import { roofMark } from "../data/roofs.js";
import { SMALL_SIZE, textWidth } from "../widgets/text.js";

/** @typedef {import("../data/roofs.js").Roofs} Roofs */
/** @typedef {import("../widgets/chart.js").Canvas} Canvas */
/** @typedef {import("../widgets/labels.js").Room} Room */
/** @typedef {import("../widgets/labels.js").Box & {x: d3.Scale, y: d3.Scale}} Frame */

const MARGIN = { top: 26, left: 42, bottom: 42 };
const LEADER = 16;
const LABEL_GAP = 14;

/** @param {Peak & {alike?: Peak[]}} peak */
export function peakLabel(peak) {
    const more = peak.alike?.length ? ` (+${peak.alike.length})` : "";
    return `${roofMark(peak)}${significant(peak.gflops)} ${peakName(peak)}${more}`;
}

/**
 * @param {Canvas} canvas
 * @param {Roofs} roofs
 * @returns {Frame}
 */
export function frameOf({ width, narrow }, { peak, compute, x: across, y: up }) {
    const labels = compute.map((one) => textWidth(peakLabel(one), SMALL_SIZE, one === peak));
    const gutter = narrow || labels.length === 0 ? 6 : LEADER + 8 + Number(d3.max(labels));
    const right = width - Math.min(gutter, width / 3);
    const bottom = MARGIN.top + Math.max(260, Math.min(420, 0.55 * width));
    const x = d3.scaleLog().domain(across).range([MARGIN.left, right]);
    const y = d3.scaleLog().domain(up).range([bottom, MARGIN.top]);
    return { left: MARGIN.left, top: MARGIN.top, right, bottom, x, y };
}

/**
 * Powers of ten, with steps between them where there is room.
 * @param {d3.Scale} scale
 * @param {number} gap the least between two ticks
 */
export function ticksOf(scale, gap) {
    const [least, most] = scale.domain();
    const decade = Math.abs(scale(10) - scale(1));
    const steps = decade > 3.4 * gap ? [1, 2, 5] : decade > 2.1 * gap ? [1, 3] : [1];
    const stride = Math.ceil(gap / decade);
    const powers = d3.range(Math.floor(Math.log10(least)), Math.log10(most), stride);
    const ticks = powers.flatMap((power) => steps.map((step) => Number(`${step}e${power}`)));
    return ticks.filter((value) => value >= least && value <= most);
}

/**
 * Returns where the axes end.
 * @param {Canvas} canvas
 * @param {Frame} frame
 * @param {string} origin of the bytes
 * @param {boolean} integers whether some dots are of integer operations
 */
export function drawAxes(canvas, { left, top, right, bottom, x, y }, origin, integers) {
    const layer = canvas.layer("axes");
    for (const value of ticksOf(x, 46)) {
        drawLine(layer, "rule", [x(value), top], [x(value), bottom]);
        if (x(value) < canvas.width - 12)
            drawText(layer, tick(value), x(value), bottom + 13, "small middle x");
    }
    for (const value of ticksOf(y, 34)) {
        drawLine(layer, "rule", [left, y(value)], [right, y(value)]);
        drawText(layer, tick(value), left - 7, y(value), "small end y");
    }
    drawLine(layer, "axis", [left, top], [left, bottom], [right, bottom]);
    drawText(layer, integers ? "GFlops or Gops" : "GFlops", 0, 8, "small");
    const work = integers ? "Flop or integer operations" : "Flop";
    const title = origin ? `${work} per ${origin} byte` : `${work} per byte`;
    drawText(layer, title, (left + right) / 2, bottom + 32, "small middle");
    return bottom + MARGIN.bottom;
}

/**
 * @param {Frame} frame
 * @param {Roof} roof
 */
function endsOf({ left, top, right, bottom }, { from, to }) {
    return [from, to].map(([x, y]) => [left + x * (right - left), top + y * (bottom - top)]);
}

/**
 * Returns boxes along the solid roofs.
 * @param {Canvas} canvas
 * @param {Frame} frame
 * @param {Roofs} roofs
 */
export function drawRoofs(canvas, frame, roofs) {
    const { right, bottom } = frame;
    const layer = canvas.layer("roofs");
    const slopes = roofs.memory.map((roof) => endsOf(frame, roof));
    if (slopes.length > 0 && roofs.compute.length > 0) {
        const [from] = slopes.reduce((best, slope) => (slope[1][0] < best[1][0] ? slope : best));
        const level = endsOf(frame, roofs.peak ?? roofs.compute[0]);
        drawLine(layer, "reach", from, ...level, [right, bottom], [from[0], bottom]);
    }
    const solid = slopes.slice();
    for (const peak of roofs.compute) {
        drawLine(layer, peak === roofs.peak ? "roof peak" : "roof other", ...endsOf(frame, peak));
        if (peak === roofs.peak) solid.push(endsOf(frame, peak));
    }
    for (const slope of slopes) drawLine(layer, "roof memory", ...slope);
    return solid.flatMap(([from, to]) => {
        const [across, down] = [to[0] - from[0], to[1] - from[1]];
        return boxesAlong(from[0], from[1], Math.atan2(down, across), Math.hypot(across, down), 3);
    });
}

/**
 * Beside the plot, each joined to its roof; on a phone only the peak, above it.
 * Returns the roofs left without a label.
 * @param {Canvas} canvas
 * @param {Frame} frame
 * @param {Roofs} roofs
 */
export function labelComputeRoofs(canvas, { top, right, bottom, y }, roofs) {
    const layer = canvas.layer("roof-labels");
    const fitting = canvas.narrow ? 0 : Math.floor((bottom - top) / LABEL_GAP);
    const others = roofs.compute
        .filter((peak) => peak !== roofs.peak)
        .slice(fitting && fitting - 1);
    const labelled = roofs.compute.filter((peak) => !others.includes(peak));
    const places = spread(
        labelled.map(({ gflops }) => y(gflops)),
        LABEL_GAP,
        top - 12,
        bottom,
    );

    labelled.forEach((peak, index) => {
        const level = y(peak.gflops);
        const className = peak === roofs.peak ? "small strong" : "small";
        const place = canvas.narrow ? 8 : places[index];
        const label = drawText(layer, peakLabel(peak), right + LEADER + 4, place, className);
        if (peak.alike.length > 0) label.append("title").text(peak.alike.map(peakLabel).join("\n"));
        if (canvas.narrow) {
            label.attr("x", right).classed("end", true);
            drawLine(layer, "leader", [right - 12, place + 8], [right - 12, level]);
        } else {
            drawLine(layer, "leader", [right + 2, level], [right + LEADER, place]);
        }
    });
    return others;
}

/** @param {Bandwidth} roof */
export function bandwidthLabel(roof) {
    return `${roof.level} ${roofMark(roof)}${significant(roof.gbytes_per_second)} GB/s`;
}

/**
 * Along each slope, clear of the dots and of the other slopes. Returns the roofs
 * left without a label.
 * @param {Canvas} canvas
 * @param {Frame} frame
 * @param {Roofs} roofs
 * @param {Room} room
 */
export function labelMemoryRoofs(canvas, frame, roofs, room) {
    const layer = canvas.layer("roof-labels");
    const { x, y } = frame;
    const angle = Math.atan2(y(10) - y(1), x(10) - x(1));
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];

    return roofs.memory.filter((roof) => {
        const text = bandwidthLabel(roof);
        const width = textWidth(text, SMALL_SIZE);
        const [from, to] = endsOf(frame, roof);
        const distances = roofs.memory.map(
            (other) => (y(roof.gbytes_per_second) - y(other.gbytes_per_second)) * cos,
        );
        /** @param {number} side */
        const space = (side) =>
            Math.min(2 * LABEL_GAP, ...distances.filter((one) => one * side > 0).map(Math.abs));
        const sides = [8, -8].filter((side) => space(side) >= LABEL_GAP - 1);
        sides.sort((a, b) => space(b) - space(a));
        const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
        const places = sides.flatMap((side) =>
            d3.range(8, length - width, 6).map((along) => {
                const at = [from[0] + along * cos + side * sin, from[1] + along * sin - side * cos];
                return { at, boxes: boxesAlong(at[0], at[1], angle, width, SMALL_SIZE) };
            }),
        );
        const place = room.claim(places);
        if (place) {
            const turn = `translate(${place.at}) rotate(${(angle * 180) / Math.PI})`;
            drawText(layer, text, 0, 0, "small ink halo").attr("transform", turn);
        }
        return !place;
    });
}
