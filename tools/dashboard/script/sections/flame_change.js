// The colours of a differential flame graph: how each call path changed between the two sides of
// the comparison. A side with several runs gives their mean. Where inlining gave a function
// other callers, it is compared over all its paths.
import { comparisonOf } from "../data/data.js";
import { boxItem } from "../widgets/chart.js";

/** @typedef {import("../data/model.js").Run} Run */
/** @typedef {{size: number, samples: number}} Sum */
/** @typedef {{old: number, new: number, tone: string, moved: boolean}} Change */
/** @typedef {{measure: "time" | "flop", runs: Run[], numbers: Map<string, number>}} Sides */

const STEPS = [1.25, 2];
const NONE = { size: 0, samples: 0 };

export const CHANGE_KEY = [
    boxItem("Half or less", "fell-2"),
    boxItem("−20%", "fell-1"),
    boxItem("Less", "fell-0"),
    boxItem("No change is known", "heat-none"),
    boxItem("More", "rose-0"),
    boxItem("+25%", "rose-1"),
    boxItem("Double or more", "rose-2"),
];

/**
 * What a frame's function is known by in all the runs. A build that inlines a function may have it
 * without its parameters, and a short name may have the program's name after it.
 * @param {Run} run
 * @param {Flame["frames"][0]} frame
 * @param {Run[]} runs
 */
function functionOf(run, frame, runs) {
    const row = frame.function === undefined ? null : run.functions[frame.function];
    if (row && runs.every(({ index }) => row.series.rows[index])) return `${row.data.series}`;
    const name = row?.name ?? frame.name ?? "";
    return name === run.data.renamed ? "program" : `/${name.replace(/ ?\(.*/, "")}`;
}

/**
 * For the whole and then each frame, the numbers of its call path and of its function.
 * @param {Run} run
 * @param {Sides} sides
 */
function placesOf(run, { measure, runs, numbers }) {
    /** @param {string} key */
    const numberOf = (key) => numbers.get(key) ?? numbers.set(key, numbers.size + 1).size;
    const places = [{ path: 0, own: 0, parent: 0, recursive: true }];
    for (const frame of run.data.flames[measure].frames) {
        const [parent, own] = [(frame.parent ?? -1) + 1, numberOf(functionOf(run, frame, runs))];
        let above = parent;
        while (above > 0 && places[above].own !== own) above = places[above].parent;
        const path = numberOf(`${places[parent].path} ${own}`);
        places.push({ path, own, parent, recursive: above > 0 });
    }
    return places;
}

/**
 * The sums of one side, by those numbers.
 * @param {Run[]} runs
 * @param {Sides} sides
 */
function pool(runs, sides) {
    /** @type {Sum[]} */
    const sums = [];
    for (const run of runs) {
        const flame = run.data.flames[sides.measure];
        const outermost = flame.frames.filter(({ parent }) => parent === undefined);
        const all = d3.sum(outermost.map(({ samples }) => Number(samples ?? 0)));
        const frames = [{ size: flame.size, samples: all }, ...flame.frames];
        placesOf(run, sides).forEach(({ path, own, recursive }, at) => {
            for (const number of recursive ? [path] : [path, own]) {
                const { size, samples } = sums[number] ?? NONE;
                sums[number] = {
                    size: size + frames[at].size / runs.length,
                    samples: samples + Number(frames[at].samples ?? 0),
                };
            }
        });
    }
    return sums;
}

/**
 * @param {Sum} old
 * @param {Sum} now
 * @param {ComparisonData["noise"] | null} noise Null for exact counts.
 */
function toneOf(old, now, noise) {
    const factor = Math.max(old.size, now.size) / Math.min(old.size, now.size);
    const variance = 1 / Math.max(old.samples, 1) + 1 / Math.max(now.samples, 1);
    const known = noise
        ? factor > Math.max(1 + noise.drift, Math.exp(noise.standard_errors * Math.sqrt(variance)))
        : factor > 1.001;
    if (!known || (noise && Math.max(old.samples, now.samples) < noise.least_samples))
        return "heat-none";
    const step = STEPS.filter((least) => factor >= least).length;
    return `${now.size > old.size ? "rose" : "fell"}-${step}`;
}

/**
 * The change of the whole, and then of each frame of the chosen run. Null where a side has no flame
 * graph like that run's.
 * @param {import("../data/store.js").Store} store
 * @param {"time" | "flop"} measure
 * @returns {Change[] | null}
 */
export function changesOf({ runs, run }, measure) {
    const compared = comparisonOf(run.index);
    if (!compared) return null;
    const { comparison } = compared;
    const noise = measure === "time" ? compared.noise : null;
    const flame = run.data.flames[measure];
    const both = [comparison.old, comparison.new].map(({ files }) =>
        runs.filter(({ data: { file, flames } }) => {
            const { size, has_paths: hasPaths } = flames[measure];
            return files.includes(file) && size > 0 && hasPaths === flame.has_paths;
        }),
    );
    if (both.some((side) => side.length === 0)) return null;
    const sides = { measure, runs: both.flat(), numbers: new Map() };
    const sums = both.map((side) => pool(side, sides));
    return placesOf(run, sides).map(({ path, own }) => {
        const moved = sums.some((side) => !side[path]) && sums.every((side) => side[own]);
        const [old, now] = sums.map((side) => side[moved ? own : path] ?? NONE);
        return { old: old.size, new: now.size, tone: toneOf(old, now, noise), moved };
    });
}
