// What to fix first. The words are the text report's.
import { button, byId, element, fill, span, withFlags } from "../widgets/dom.js";
import { count, printable, seconds } from "../data/format.js";

/** @typedef {import("../data/store.js").Store} Store */

const ITEMS_IN_VIEW = 3;

/**
 * Leads to a site's function and line, where the page has them.
 * @param {Store} store
 * @param {AdviceSite} site
 * @param {string} text
 */
function siteLink(store, site, text) {
    if (site.function === null) return span("", printable(text));
    const row = store.run.functions[site.function];
    function show() {
        const { file, line } = site;
        store.select(row, file && line ? { file, first_line: line, last_line: line } : null);
        byId("detail-title").scrollIntoView({ block: "start" });
    }
    return button("link", show, printable(text));
}

/**
 * @param {Store} store
 * @param {AdviceSite[]} sites
 */
function siteList(store, sites) {
    const items = sites.map((site) => {
        const change = ` ${seconds(site.seconds)} → ${seconds(site.seconds_after)}`;
        return element("li", {}, siteLink(store, site, site.where ?? ""), span("quiet", change));
    });
    const summary = element("summary", {}, `The ${count(sites.length)} that gain most`);
    return element("details", {}, summary, element("ul", {}, ...items));
}

/**
 * @param {Store} store
 * @param {Advice} advice
 */
function item(store, { title, gain, where, action, sites }) {
    const placed = sites.filter((site) => site.where);
    return element(
        "li",
        {},
        element("p", {}, element("strong", {}, title), " ", span("gain", gain)),
        where && element("p", { class: "where" }, siteLink(store, sites[0], where)),
        element("p", { class: "action" }, ...withFlags(printable(action))),
        placed.length > 1 && siteList(store, placed),
    );
}

/** @param {Store} store */
export function mountAdvice(store) {
    store.watch(["run"], () => {
        const { advice, report } = store.run.data;
        const items = advice.map((one) => item(store, one));
        const rest = items.splice(ITEMS_IN_VIEW);
        const more = element("summary", {}, `${count(rest.length)} more`);
        fill(
            byId("advice"),
            report.advice_note && element("p", { class: "preface" }, printable(report.advice_note)),
            items.length > 0 && element("ol", {}, ...items),
            rest.length > 0 &&
                element("details", {}, more, element("ol", { start: ITEMS_IN_VIEW + 1 }, ...rest)),
            report.advice_caution && element("p", { class: "preface" }, report.advice_caution),
        );
    });
}
