// Starts the page: each view watches the store, and draws into its own part of page.html.
import { mountAddress } from "./data/address.js";
import { mountAdvice } from "./sections/advice.js";
import { mountBalance } from "./selection/balance.js";
import { mountChanges } from "./sections/changes.js";
import { readRuns } from "./data/data.js";
import { mountDetail } from "./selection/detail.js";
import { byId } from "./widgets/dom.js";
import { mountExports } from "./widgets/export.js";
import { mountFlame } from "./sections/flame.js";
import { mountFunctions } from "./sections/functions.js";
import { mountIcicle } from "./sections/icicle.js";
import { mountLoops } from "./selection/loops.js";
import { mountMachine } from "./sections/machine.js";
import { mountMix } from "./selection/mix.js";
import { buildModel } from "./data/model.js";
import { mountProcesses } from "./sections/processes.js";
import { mountPython } from "./sections/python.js";
import { mountRanks } from "./sections/ranks.js";
import { mountRoofline } from "./roofline/roofline.js";
import { mountRuns } from "./sections/runs.js";
import { mountSections } from "./sections.js";
import { mountSource } from "./selection/source.js";
import { Store } from "./data/store.js";
import { mountSummary } from "./widgets/summary.js";
import { mountSweep } from "./roofline/sweep.js";
import { mountTable } from "./widgets/table.js";
import { mountTheme } from "./widgets/theme.js";
import { mountTimeline } from "./sections/timeline.js";
import { mountWaterfall } from "./selection/waterfall.js";

const VIEWS = [
    mountAddress,
    mountSections,
    mountSummary,
    mountPython,
    mountAdvice,
    mountChanges,
    mountSweep,
    mountRuns,
    mountTimeline,
    mountFunctions,
    mountFlame,
    mountTable,
    mountRanks,
    mountRoofline,
    mountDetail,
    mountLoops,
    mountSource,
    mountWaterfall,
    mountIcicle,
    mountMix,
    mountBalance,
    mountProcesses,
    mountMachine,
];

/**
 * @param {Store} store
 * @param {HTMLElement} page
 */
function followWidth(store, page) {
    let width = page.clientWidth;
    function check() {
        if (page.clientWidth === width) return;
        width = page.clientWidth;
        store.notify("width");
    }
    window.addEventListener("resize", check);
}

mountTheme();
const store = new Store(buildModel(readRuns()));
const page = byId("page");
page.hidden = false;
for (const mount of VIEWS) mount(store);
mountExports();
followWidth(store, page);
window.addEventListener("beforeprint", () => {
    for (const part of document.querySelectorAll("#advice > details, .notes details"))
        part.setAttribute("open", "");
});
