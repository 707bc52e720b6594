// One figure of each region over the runs.
import {
    Canvas,
    drawLine,
    drawNothing,
    drawText,
    followKeys,
    followPointer,
    nearestTo,
    stepFrom,
} from "../widgets/chart.js";
import { byId } from "../widgets/dom.js";
import { doubtsOf, figureText, spoken, valueOf } from "../widgets/figures.js";
import * as format from "../data/format.js";
import { spread } from "../widgets/labels.js";
import { byTime, latestRow, matches, namesAmong } from "../data/model.js";
import { titleOf } from "../widgets/summary.js";
import { shortenApart, SMALL_SIZE, textWidth } from "../widgets/text.js";

/** @typedef {import("../data/model.js").Row} Row */
/** @typedef {import("../data/model.js").Run} Run */
/** @typedef {import("../data/model.js").Series} Series */
/** @typedef {import("../data/store.js").Store} Store */
/** @typedef {import("../widgets/figures.js").Measure} Measure */
/** @typedef {{row: Row, x: number, y: number, remark: string}} Point */

const MOST_LINES = 10;
const MOST_MARKERS = 40;
const TOP = 26;
const HEIGHT = 240;
const LABEL_GAP = 15;

/**
 * The day, or the time where all are of one day; a file's name where those tell nothing.
 * @param {Run[]} runs
 * @returns {string[]}
 */
function runLabels(runs) {
    if (runs.some(({ started }) => started === null)) return runs.map(({ label }) => label);
    const moments = runs.map(({ started }) => format.moment(Number(started)));
    const oneDay = new Set(moments.map((moment) => moment.slice(0, 10))).size === 1;
    const forms = oneDay
        ? [[11, 19]]
        : [
              [0, 10],
              [5, 16],
          ];
    const labels = forms.map(([from, to]) => moments.map((moment) => moment.slice(from, to)));
    return (
        labels.find((set) => new Set(set).size === runs.length) ?? runs.map(({ label }) => label)
    );
}

/**
 * A line through the known values, with a gap at each other.
 * @param {(number | null)[]} values
 * @param {d3.Scale} x
 * @param {d3.Scale} y
 */
export function pathThrough(values, x, y) {
    /** @type {d3.Line<number | null>} */
    const line = d3.line();
    line.defined((value) => value !== null);
    return line.x((_, index) => x(index)).y((value) => y(Number(value)))(values) ?? "";
}

/**
 * @param {Series} series
 * @param {Run[]} runs
 * @param {Figure} figure
 */
export function valuesOf(series, runs, figure) {
    return runs.map(({ index }) => {
        const row = series.rows[index];
        const value = row ? valueOf(row, figure) : null;
        return value === null ? null : Number(value);
    });
}

export class Trend {
    /**
     * @param {Store} store
     * @param {Measure} measure
     */
    constructor(store, measure) {
        this.store = store;
        this.measure = measure;
        this.host = byId("trend");
        this.labels = runLabels(store.runs);
        this.longestFirst = store.series.slice().sort((a, b) => byTime(latestRow(a), latestRow(b)));
        /** @type {Series[]} */
        this.lines = [];
        /** @type {Point[]} */
        this.points = [];
        this.listen();
    }

    listen() {
        const { store } = this;
        /** @param {number} steps */
        const moveRun = (steps) => () =>
            store.showRun(stepFrom(store.runs, store.run.index, steps) ?? store.run);
        /** @param {number} steps */
        const moveLine = (steps) => () => {
            const points = this.points.filter(({ row }) => row.run === store.run);
            points.sort((a, b) => a.y - b.y);
            const point = stepFrom(
                points,
                points.findIndex(({ row }) => row === store.row),
                steps,
            );
            if (point) store.select(point.row);
        };
        followKeys(this.host, {
            ArrowLeft: moveRun(-1),
            ArrowRight: moveRun(1),
            ArrowUp: moveLine(-1),
            ArrowDown: moveLine(1),
        });
        followPointer(
            this.host,
            (point) => nearestTo(point, this.points),
            ({ row }) => store.select(row),
        );
    }

    /** The longest that match the search and have the figure, and the selected one on top.
     * Returns whether that leaves some out. */
    chooseLines() {
        const { row, runs, query } = this.store;
        /** @param {Series} series */
        const drawable = (series) =>
            valuesOf(series, runs, this.measure.figure).some((value) => value !== null);
        const lines = [];
        for (const series of this.longestFirst) {
            if (matches(latestRow(series), query) && drawable(series)) lines.push(series);
            if (lines.length > MOST_LINES) break;
        }
        this.lines = lines.slice(0, MOST_LINES).filter((series) => series !== row.series);
        if (drawable(row.series)) this.lines.push(row.series);
        return lines.length > MOST_LINES;
    }

    /**
     * @param {Canvas} canvas
     * @param {d3.Scale} x
     * @param {d3.Scale} y
     */
    drawAxes(canvas, x, y) {
        const layer = canvas.layer("axes");
        const [left, right] = x.range();
        drawText(layer, this.measure.title, 0, 8, "small");
        for (const value of y.ticks(5)) {
            drawLine(layer, value ? "rule" : "axis", [left - 8, y(value)], [right + 8, y(value)]);
            drawText(layer, this.measure.tick(value), left - 14, y(value), "small end");
        }
        const shown = x(this.store.run.index);
        drawLine(layer, "guide", [shown, TOP], [shown, TOP + HEIGHT]);

        const texts = shortenApart(this.labels, () => 120, SMALL_SIZE);
        let free = Infinity;
        for (let index = this.labels.length - 1; index >= 0; index--) {
            const text = texts[index];
            const half = textWidth(text, SMALL_SIZE) / 2;
            const middle = Math.min(x(index), canvas.width - half);
            if (x(index) + half + 24 > free && index < this.labels.length - 1) continue;
            if (middle < half) break;
            drawLine(layer, "axis", [x(index), TOP + HEIGHT], [x(index), TOP + HEIGHT + 4]);
            drawText(layer, text, middle, TOP + HEIGHT + 15, "small middle");
            free = middle - half;
        }
    }

    /**
     * @param {Canvas} canvas
     * @param {Series} series
     * @param {d3.Scale} x
     * @param {d3.Scale} y
     */
    drawSeries(canvas, series, x, y) {
        const { runs, row: selected } = this.store;
        const values = valuesOf(series, runs, this.measure.figure);
        const group = canvas.svg.append("g").attr("class", "series");
        group.classed("chosen", series === selected.series);
        const line = group.append("path").attr("class", "line").attr("aria-hidden", true);
        line.attr("d", pathThrough(values, x, y));
        values.forEach((value, index) => {
            const row = series.rows[index];
            if (!row || value === null) return;
            const point = { row, x: x(index), y: y(value), remark: row.run.label };
            this.points.push(point);
            const doubtful = doubtsOf(row, this.measure.figure).length > 0;
            if (runs.length > MOST_MARKERS && row !== selected && !doubtful) return;
            const marker = group.append("circle").classed("doubtful", doubtful);
            marker
                .attr("cx", point.x)
                .attr("cy", point.y)
                .attr("r", row === selected ? 5 : 3);
            marker.attr("role", "option").attr("aria-selected", row === selected);
            marker.attr("aria-label", `${row.run.label}, ${spoken(row)}`);
            if (row !== selected) return;
            marker.attr("id", `trend-${index}-${row.index}`);
            this.host.setAttribute("aria-activedescendant", `trend-${index}-${row.index}`);
        });
    }

    /**
     * Each line's name and last value, beside its end.
     * @param {Canvas} canvas
     * @param {number} right
     */
    nameLines(canvas, right) {
        const ends = new Map(this.points.map((point) => [point.row.series, point]));
        const points = Array.from(ends.values()).sort((a, b) => a.y - b.y);
        const places = spread(
            points.map(({ y }) => y),
            LABEL_GAP,
            TOP - 8,
            TOP + HEIGHT - 4,
        );
        const nameOf = namesAmong(points.map(({ row }) => row));
        const values = points.map(({ row }) =>
            canvas.narrow ? "" : ` ${figureText(row, this.measure.figure)}`,
        );
        const names = shortenApart(
            points.map(({ row }) => nameOf(row)),
            (index) => canvas.width - right - 26 - textWidth(values[index], undefined, true),
            undefined,
            true,
        );
        const layer = canvas.layer("names");
        points.forEach(({ row, x, y }, index) => {
            const chosen = row.series === this.store.row.series;
            const text = names[index] + values[index];
            const gap = x < right ? "leader broken" : "leader";
            drawLine(layer, gap, [x + 7, y], [right + 9, y], [right + 21, places[index]]);
            drawText(layer, text, right + 25, places[index], chosen ? "strong" : "");
        });
    }

    draw() {
        const { runs, run } = this.store;
        const { figure, title, tick } = this.measure;
        const partial = this.chooseLines();
        this.points = [];
        if (this.lines.length === 0) {
            drawNothing(this.host, `${title} is not known for any run.`);
            return;
        }
        const canvas = new Canvas(this.host, `${title} of ${titleOf(run)} over the runs`);
        const most = d3.max(this.lines.flatMap((series) => valuesOf(series, runs, figure))) || 1;
        const y = d3
            .scaleLinear()
            .domain([0, most])
            .range([TOP + HEIGHT, TOP])
            .nice(5);
        const left = 16 + Number(d3.max(y.ticks(5).map((one) => textWidth(tick(one), SMALL_SIZE))));
        const right = canvas.width - (canvas.narrow ? 96 : Math.min(230, canvas.width / 3));
        const x = d3
            .scaleLinear()
            .domain([0, runs.length - 1])
            .range([left, right]);
        this.drawAxes(canvas, x, y);
        for (const series of this.lines) this.drawSeries(canvas, series, x, y);
        this.nameLines(canvas, right);

        /** @type {import("../widgets/chart.js").KeyItem[]} */
        const key = partial
            ? [{ text: `The ${MOST_LINES} longest; search or select for others` }]
            : [];
        if (this.host.querySelector(".doubtful")) {
            /** @param {d3.Selection} swatch */
            const draw = (swatch) =>
                swatch
                    .attr("class", "series")
                    .append("circle")
                    .attr("class", "doubtful")
                    .attr("r", 3);
            key.push({ text: "Incomplete or estimated", draw });
        }
        canvas.finish(canvas.key(key, canvas.narrow ? 0 : left - 8, TOP + HEIGHT + 28));
    }
}
