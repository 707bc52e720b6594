// Starts the page: each view watches the store, and draws into its own part of page.html.
import { mountBalance } from "./balance.js";
import { mountChanges } from "./changes.js";
import { readRuns } from "./data.js";
import { mountDetail } from "./detail.js";
import { byId } from "./dom.js";
import { mountExports } from "./export.js";
import { mountFlame } from "./flame.js";
import { mountFunctions } from "./functions.js";
import { mountIcicle } from "./icicle.js";
import { mountInside } from "./inside.js";
import { mountMachine } from "./machine.js";
import { mountMix } from "./mix.js";
import { buildModel } from "./model.js";
import { mountProcesses } from "./processes.js";
import { mountRanks } from "./ranks.js";
import { mountRoofline } from "./roofline.js";
import { mountRuns } from "./runs.js";
import { mountSections } from "./sections.js";
import { Store } from "./store.js";
import { mountSummary } from "./summary.js";
import { mountSweep } from "./sweep.js";
import { mountTable } from "./table.js";
import { mountTheme } from "./theme.js";
import { mountTimeline } from "./timeline.js";
import { mountWaterfall } from "./waterfall.js";

const VIEWS = [
    mountSections,
    mountSummary,
    mountChanges,
    mountSweep,
    mountRuns,
    mountTimeline,
    mountFunctions,
    mountInside,
    mountFlame,
    mountTable,
    mountRanks,
    mountRoofline,
    mountDetail,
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
    for (const part of document.querySelectorAll("main details")) part.setAttribute("open", "");
});
