// The roofline's dots, their names and the mark of the selection.
import { drawLine, drawText } from "../widgets/chart.js";
import { doubtsOf, figureText, mainWorkOf, markOf, peakOf, spoken } from "../widgets/figures.js";
import { boxAround } from "../widgets/labels.js";
import { namesAmong } from "../data/model.js";
import { shortenApart, textWidth } from "../widgets/text.js";

/** @typedef {import("../data/model.js").Row} Row */
/** @typedef {import("./frame.js").Frame} Frame */
/** @typedef {import("../widgets/labels.js").Room} Room */

/**
 * @typedef {object} Dot
 * @property {Row} row
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {boolean} own whether the roofs shown are the row's
 * @property {boolean} found whether it matches the search
 * @property {string} [remark]
 */

// The shorter rows beyond these are specks in one path, which keeps thousands quick to draw.
export const FULL_DOTS = 150;
/** @type {Figure[]} */
export const DOT_FIGURES = ["rate", "percent", "intensity"];
const NAMED_DOTS = 14;
const NAMES_IN_LABEL = 3;
const LABEL_WIDTH = 150;
const LABEL_HEIGHT = 14;
const REACH = 12;

// Where a label is tried, as steps to the right and down from its dot.
const DIRECTIONS = [
    [1, 0],
    [-1, 0],
    [0, -1],
    [0, 1],
    [1, -1],
    [1, 1],
    [-1, -1],
    [-1, 1],
];
const DISTANCES = [3, 16, 32];

/** @param {Row} row */
function shapeOf({ kind, children }) {
    if (kind === "benchmark") return "benchmark";
    return kind === "total" || children.length > 0 ? "outer" : "inner";
}

/**
 * @param {string} shape
 * @param {number} radius
 */
function outline(shape, radius) {
    const type = shape === "benchmark" ? d3.symbolDiamond : d3.symbolCircle;
    return d3
        .symbol()
        .type(type)
        .size(Math.PI * radius ** 2)();
}

/** @param {Dot} dot */
function doubtMarks({ row }) {
    return markOf(doubtsOf(row, ...DOT_FIGURES));
}

/** @param {Dot} dot */
function isDoubtful({ row }) {
    return doubtsOf(row, "rate", "intensity").some(({ warning }) => warning);
}

/** @param {Dot} dot */
export function boxOf({ x, y, radius }) {
    return boxAround(x, y, 2 * radius, 2 * radius);
}

/**
 * @param {d3.Selection} parent
 * @param {Dot} dot
 */
function drawDot(parent, dot) {
    const shape = shapeOf(dot.row);
    return parent
        .append("path")
        .attr("class", `dot ${shape}`)
        .classed("foreign", !dot.own)
        .classed("doubtful", isDoubtful(dot))
        .classed("unmatched", !dot.found)
        .attr("d", outline(shape, dot.radius))
        .attr("transform", `translate(${dot.x},${dot.y})`)
        .attr("role", "option")
        .attr("aria-label", dot.remark ? `${spoken(dot.row)}. ${dot.remark}` : spoken(dot.row));
}

/**
 * @param {d3.Selection} parent
 * @param {Dot[]} dots the most prominent first
 */
export function drawDots(parent, dots) {
    const specks = parent.append("g").attr("class", "specks").attr("aria-hidden", true);
    for (const own of [false, true]) {
        const rest = dots.slice(FULL_DOTS).filter((dot) => (dot.own && dot.found) === own);
        const cells = new Set(rest.map(({ x, y }) => `M${x & ~1},${y & ~1}h2`));
        const path = specks.append("path").attr("d", Array.from(cells).join(""));
        path.attr("class", own ? "speck" : "speck foreign");
    }
    const layer = parent.append("g");
    const full = dots.slice(0, FULL_DOTS);
    for (const dot of full.sort((a, b) => Number(a.own) - Number(b.own) || b.radius - a.radius))
        drawDot(layer, dot).attr("data-row", dot.row.index).attr("aria-selected", false);
}

/**
 * @param {d3.Selection} layer
 * @param {Dot} dot
 * @param {string} text
 * @param {Room} room
 * @param {boolean} selected
 */
function nameDot(layer, dot, text, room, selected) {
    const width = textWidth(text, undefined, selected);
    const places = DISTANCES.flatMap((distance) =>
        DIRECTIONS.map(([right, down]) => {
            const step = 1 / Math.hypot(right, down);
            /** @param {number} reach */
            const at = (reach) => [dot.x + right * step * reach, dot.y + down * step * reach];
            const edge = dot.radius + (selected ? 4 : 1);
            const [nearX, nearY] = at(edge + distance + (right && down ? 0.3 * dot.radius : 0));
            const [x, y] = [nearX + (right * width) / 2, nearY + (down * LABEL_HEIGHT) / 2];
            const leader = distance > DISTANCES[0] ? [at(edge), [nearX, nearY]] : null;
            // Space at the far end, so that the label does not seem to be the next dot's.
            const box = boxAround(x + right * 4, y, width + 10, LABEL_HEIGHT);
            return { x, y, leader, boxes: [box] };
        }),
    );
    const place = room.claim(places);
    if (!place) return;
    if (place.leader) drawLine(layer, "leader", ...place.leader);
    const tone = selected ? "strong" : dot.own ? "ink" : "";
    drawText(layer, text, place.x, place.y, `middle halo ${tone}`);
}

/**
 * Groups the dots that look like one, as a region and its only child do.
 * @param {Dot[]} dots
 * @param {Dot | undefined} apart
 */
function coinciding(dots, apart) {
    /** @type {Dot[][]} */
    const groups = [];
    for (const dot of dots) {
        const group = groups.find(
            ([first, ...rest]) =>
                first !== apart &&
                first.own === dot.own &&
                rest.length + 1 < NAMES_IN_LABEL &&
                Math.hypot(first.x - dot.x, first.y - dot.y, first.radius - dot.radius) < 3,
        );
        if (group) group.push(dot);
        else groups.push([dot]);
    }
    return groups;
}

/**
 * Names the selected dot, then as many others as have room: innermost regions first.
 * @param {d3.Selection} layer
 * @param {Dot[]} dots
 * @param {Dot | undefined} selected
 * @param {Room} room
 */
export function nameDots(layer, dots, selected, room) {
    const outer = (/** @type {Dot} */ dot) => Number(shapeOf(dot.row) === "outer");
    const others = dots.slice(0, FULL_DOTS).filter((dot) => dot !== selected && dot.found);
    others.sort((a, b) => Number(b.own) - Number(a.own) || outer(a) - outer(b));
    const named = [...(selected ? [selected] : []), ...others.slice(0, NAMED_DOTS)];
    const nameOf = namesAmong(named.map(({ row }) => row));
    const labels = shortenApart(
        named.map(({ row }) => nameOf(row)),
        () => LABEL_WIDTH,
    );
    if (selected) room.taken.push(boxOf({ ...selected, radius: selected.radius + 3 }));
    for (const group of coinciding(named, selected)) {
        const names = group.map((dot) => doubtMarks(dot) + labels[named.indexOf(dot)]);
        nameDot(layer, group[0], names.join(", "), room, group[0] === selected);
    }
}

/**
 * A ring with guides to the axes, and the row's own peak where that is not the roof shown. Returns
 * the ring's id.
 * @param {d3.Selection} layer
 * @param {Dot} dot
 * @param {Frame} frame
 * @param {Room} room
 */
export function drawSelection(layer, dot, { left, right, top, bottom, y }, room) {
    const guides = layer.append("g").attr("aria-hidden", true);
    drawLine(guides, "guide", [left, dot.y], [dot.x - dot.radius - 3, dot.y]);
    drawLine(guides, "guide", [dot.x, bottom], [dot.x, dot.y + dot.radius + 3]);

    const level = y(Number(mainWorkOf(dot.row.entry).peak));
    if (!dot.own && level >= top && level <= bottom) {
        const text = `its peak: ${figureText(dot.row, "peak")}, ${peakOf(dot.row)}`;
        const width = textWidth(text);
        const places = [-9, 9].flatMap((side) =>
            d3.range(right - width / 2 - 4, left, -20).map((x) => {
                return { x, side, boxes: [boxAround(x, level + side, width, LABEL_HEIGHT)] };
            }),
        );
        const place = room.claim(places);
        drawLine(guides, "guide own-peak", [left, level], [right, level]);
        if (place) drawText(guides, text, place.x, level + place.side, "middle halo ink");
    }
    const id = `roofline-${dot.row.index}`;
    const ring = drawDot(layer, { ...dot, radius: dot.radius + 3 }).attr("class", "ring");
    ring.attr("id", id).attr("aria-selected", true);
    return id;
}

/**
 * The smallest dot under a point, or else the nearest within reach.
 * @param {Dot[]} dots
 * @param {import("../widgets/chart.js").Point} point
 */
export function dotAt(dots, { x, y }) {
    let nearest;
    let least = Infinity;
    for (const dot of dots) {
        const distance = Math.hypot(dot.x - x, dot.y - y);
        const score = distance <= dot.radius ? dot.radius + distance - 100 : distance - dot.radius;
        if (score < REACH && score < least) [nearest, least] = [dot, score];
    }
    return nearest;
}

/**
 * What the kinds of dot in use mean.
 * @param {Dot[]} dots
 */
export function dotKey(dots) {
    const functions = dots.some(({ row }) => row.kind === "function");
    /** @type {[string, string, (dot: Dot) => boolean][]} */
    const kinds = [
        [
            `${functions ? "Function or region" : "Region"}, sized by time`,
            "inner",
            (dot) => shapeOf(dot.row) === "inner",
        ],
        ["With those inside it", "outer", (dot) => shapeOf(dot.row) === "outer"],
        ["Benchmark", "benchmark", (dot) => shapeOf(dot.row) === "benchmark"],
        ["Has other roofs", "inner foreign", (dot) => !dot.own],
        ["Position in doubt", "outer doubtful", isDoubtful],
    ];
    return kinds
        .filter(([, , applies]) => dots.some(applies))
        .map(([text, shape]) => ({
            text,
            draw: (/** @type {d3.Selection} */ swatch) =>
                swatch.append("path").attr("class", `dot ${shape}`).attr("d", outline(shape, 4.5)),
        }));
}
