// Which cards a run has, and the search, which stands over the first of its tables.
import { announce, byId, onInput } from "./widgets/dom.js";
import { count } from "./data/format.js";
import { grids } from "./widgets/grid.js";
import { isListed, matches } from "./data/model.js";

/** @param {import("./data/model.js").Run} run */
function showCards({ functions, rows, data: { report, heat, advice, flames, python } }) {
    const whole = functions.length > 0;
    const processes = report.per_process ?? [];
    /** @type {Record<string, boolean>} */
    const needs = {
        advice: advice.length > 0 || (whole && report.advice_note !== null),
        python: python !== undefined,
        functions: whole,
        table: !whole || rows.length > 1 + functions.length,
        regions: report.regions.some(({ seconds, flop }) => seconds || flop),
        ranks: heat.length > 0,
        roofline: rows.some((row) => !row.data.absence && isListed(row)),
        flame: flames.time.size > 0 || flames.flop.size > 0,
        timeline: (report.timeline ?? []).filter(({ gflops }) => gflops !== null).length > 1,
        processes: processes.length > 1 || processes.some(({ untraced }) => untraced !== null),
    };
    for (const card of document.querySelectorAll("[data-needs]"))
        card.toggleAttribute("hidden", !needs[card.getAttribute("data-needs") ?? ""]);
    byId("evidence").classList.toggle("with-source", whole);
    const heading = byId(whole ? "functions-heading" : "table-heading");
    if (!heading.contains(byId("finder"))) heading.append(byId("finder"));
}

/**
 * Comes before the views, which need their cards' widths.
 * @param {import("./data/store.js").Store} store
 */
export function mountSections(store) {
    store.watch(["run"], () => showCards(store.run));
    store.watch(["run", "query"], (changes) => {
        const { rows } = store.run;
        const matching = rows.filter((row) => matches(row, store.query));
        const found = `${count(matching.length)} of ${count(rows.length)} match`;
        byId("found").textContent = store.query ? found : "";
        if (changes.has("query") && store.query) announce(found);
    });

    const search = byId("search");
    onInput("search", (text) => store.search(text));
    search.addEventListener("keydown", ({ key }) => {
        if (key !== "Enter") return;
        const shown = Array.from(document.querySelectorAll("#tables .card:not([hidden]) .grid"));
        const first = shown.map((host) => grids.get(host)).find((grid) => grid?.items.length);
        first?.choose(first.items[0]);
    });
    document.addEventListener("keydown", (event) => {
        if (event.key !== "/" || event.target === search) return;
        event.preventDefault();
        search.focus();
    });
}
