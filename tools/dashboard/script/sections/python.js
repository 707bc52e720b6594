// Python's functions and their chief lines. The figures are the text report's.
import { byId, element, fill } from "../widgets/dom.js";
import { baseName, printable } from "../data/format.js";

const TITLES = ["Function and line", "% time", "Time", "% flop", "GFlops", "% peak", "Source"];

/** @param {PythonRow} row */
function rowOf({ file, name, line, text = "", cells }) {
    const label = printable(name ?? `${baseName(file)}:${line}`);
    return element(
        "tr",
        { class: name === undefined ? "line" : "function" },
        element("th", { scope: "row", title: printable(file) }, label),
        ...cells.map((cell) => element("td", {}, cell)),
        element("td", { class: "code" }, printable(text.trim())),
    );
}

/** @param {import("../data/store.js").Store} store */
export function mountPython(store) {
    store.watch(["run"], () => {
        if (!store.run.data.python) return;
        const { rows, sentence } = store.run.data.python;
        const heads = TITLES.map((title) => element("th", { scope: "col" }, title));
        const head = element("thead", {}, element("tr", {}, ...heads));
        fill(byId("python"), head, element("tbody", {}, ...rows.map(rowOf)));
        byId("python-about").textContent = sentence;
    });
}
