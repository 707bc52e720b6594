// The card that follows the pointer over a chart.
import { byId, definitions, element, fill } from "./dom.js";
import { doubtsOf, figureNode, integerItems, markNode, peakOf } from "./figures.js";
import { origin, scaled } from "../data/format.js";
import { contextOf } from "../data/model.js";

const OFFSET = 14;

export function hideTooltip() {
    byId("tooltip").hidden = true;
}

/**
 * @param {MouseEvent} event
 * @param {import("../data/model.js").Row} row
 * @param {string} [remark]
 */
export function showTooltip(event, row, remark) {
    const { flop, bytes, bytes_source: source } = row.entry;
    showCard(
        event,
        element("p", { class: "quiet" }, contextOf(row)),
        element("strong", {}, row.name),
        definitions([
            ["% of peak", figureNode(row, "percent")],
            ["GFlops", figureNode(row, "rate")],
            ...integerItems(row),
            [`Peak ${peakOf(row)}`, figureNode(row, "peak")],
            ["Time", figureNode(row, "time")],
            ["Work", figureNode(row, "flop", scaled(flop, "flop"))],
            bytes === null ? null : [`Flop/byte, ${origin(source)}`, figureNode(row, "intensity")],
        ]),
        ...doubtsOf(row).map((doubt) => element("p", {}, markNode([doubt]), " ", doubt.title)),
        remark ? element("p", { class: "quiet" }, remark) : null,
    );
}

/**
 * @param {MouseEvent} event
 * @param {import("./dom.js").Child[]} children
 */
export function showCard(event, ...children) {
    const card = byId("tooltip");
    fill(card, ...children);
    card.hidden = false;

    const { clientWidth, clientHeight } = document.documentElement;
    /**
     * @param {number} pointer
     * @param {number} size
     * @param {number} room
     */
    const beside = (pointer, size, room) =>
        Math.max(0, pointer + OFFSET + size <= room ? pointer + OFFSET : pointer - OFFSET - size);
    card.style.left = `${beside(event.clientX, card.offsetWidth, clientWidth)}px`;
    card.style.top = `${beside(event.clientY, card.offsetHeight, clientHeight)}px`;
}
