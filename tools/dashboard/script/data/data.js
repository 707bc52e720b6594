// Reads the JSON that the command put into the page.

// JSON.parse rounds integers past 2^53. In a string a quote follows a backslash, never a letter or
// digit, so this matches only the values of keys.
const LONG_INTEGER = /(\w": )(-?\d{16,})(?=[,}\s])/g;
const WRAPPER = "bigint";

/**
 * Replaces each wrapped integer inside a parsed value.
 * @param {any} value
 */
function unwrap(value) {
    for (const key in value) {
        const item = value[key];
        if (item === null || typeof item !== "object") continue;
        if (WRAPPER in item) value[key] = BigInt(item[WRAPPER]);
        else unwrap(item);
    }
    return value;
}

/** @param {Element} script */
function parse(script) {
    const text = script.textContent ?? "";
    return unwrap(JSON.parse(text.replace(LONG_INTEGER, `$1{"${WRAPPER}": "$2"}`)));
}

/** @param {string} kind */
function readAll(kind) {
    return Array.from(document.querySelectorAll(`script[data-kind="${kind}"]`), parse);
}

/** @type {Legend} */
export const legend = readAll("legend")[0];

/** @returns {RunData[]} */
export function readRuns() {
    return readAll("run");
}

/**
 * One of the sides that the user chose, or else one for each run after the first.
 * @type {ComparisonData[]}
 */
export const comparisons = readAll("comparison");

/**
 * The first run has none before it, and shows the way to the second.
 * @param {number} index of a run
 */
export function comparisonOf(index) {
    return comparisons[Math.min(Math.max(index - 1, 0), comparisons.length - 1)];
}
