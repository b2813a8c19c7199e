// The frame: routing, the search box, the keyboard, and following other processes.

import { fill, h } from "../../docs/web/shared/dom.js";
import { closeToast, onChange, undoLast } from "./actions.js";
import { call, enter, Failure } from "./api.js";
import { capitalised, empty, explained, figure, refreshTimes } from "./parts.js";
import { href, route } from "./route.js";
import * as now from "./views/now.js";

/** @import {Answer, View} from "./types.js" */

/** @type {Record<string, () => Promise<View>>} Only the first view is loaded at once, so that it comes sooner. */
const VIEWS = {
  now: async () => now,
  decisions: () => import("./views/decisions.js"),
  review: () => import("./views/review.js"),
  history: () => import("./views/history.js"),
  shape: () => import("./views/shape.js"),
  search: () => import("./views/search.js"),
  record: () => import("./views/record.js"),
};
const POLL_MILLISECONDS = 1000;
/** A large project is looked at less often, so that watching it takes a twentieth of the time at most. */
const REST_PER_POLL = 20;
const TYPING_MILLISECONDS = 200;

const [main, project, tabs, waiting, connection] = ["main", "project", "tabs", "waiting", "connection"].map((id) => {
  return /** @type {HTMLElement} */ (document.getElementById(id));
});
const searchBox = /** @type {HTMLInputElement} */ (document.getElementById("search"));

/** What is on the screen: its address, the store's revision, and its data as text. */
let shown = { address: "none", revision: "", data: "" };
let newestLoad = 0;
let loadsUnderWay = 0;
/** @type {View["onKey"]} */
let onKey;

const current = () => (Object.hasOwn(VIEWS, route().name) ? route() : { name: "now", parameters: {} });

async function load() {
  const [{ name, parameters }, address, number] = [current(), location.hash, ++newestLoad];
  main.ariaBusy = String(address !== shown.address);
  loadsUnderWay++;
  const { revision, ...answer } = /** @type {Answer & {failure?: Failure}} */ (await call(name, parameters).catch((failure) => ({ failure })));
  loadsUnderWay--;
  /** @type {View} */
  const view = answer.failure ? now : await VIEWS[name]();
  if (number !== newestLoad) return;
  main.ariaBusy = "false";

  const before = shown;
  if (answer.failure && isCutOff(answer.failure) && address === before.address) return showConnection(answer.failure);
  shown = { address, revision: revision ?? before.revision, data: JSON.stringify(answer) };
  if (address === before.address && shown.data === before.data) return;
  showConnection();
  for (const tab of tabs.querySelectorAll("a")) tab.ariaCurrent = tab.hash === href(name) ? "page" : null;
  main.dataset.view = name;
  onKey = view.onKey;
  if (answer.failure) {
    const { message, hint } = answer.failure;
    fill(main, empty(capitalised(message.replaceAll("`", "")), hint ? `${capitalised(hint)}.` : ""));
    return;
  }
  document.title = `${view.title} · ${answer.project} · Forge`;
  fill(project, answer.project);
  fill(waiting, figure(answer.waiting)).hidden = answer.waiting === 0;
  const warnings = answer.warnings.map((warning) => h("p", { class: "notice warn" }, explained(warning)));
  draw([...warnings, ...view.render(answer.view, parameters)], address === before.address);
}

/**
 * Replaces the view, and keeps the reader's place: the focus, what is unfolded, and the position of each pane that scrolls.
 * @param {import("./types.js").Leaf[]} content
 * @param {boolean} isSameAddress
 */
function draw(content, isSameAddress) {
  const focused = main.contains(document.activeElement) ? document.activeElement : null;
  const panes = [...main.querySelectorAll("[data-pane]")].map((pane) => ({ id: pane.id, top: pane.scrollTop }));
  const folds = new Map([...main.querySelectorAll("details")].map(({ id, open }) => [id, open]));
  fill(main, content);
  for (const fold of main.querySelectorAll("details")) fold.open = folds.get(fold.id) ?? fold.open;
  for (const { id, top } of panes) document.getElementById(id)?.scrollTo({ top });
  if (!isSameAddress) {
    main.querySelector("[data-pane] [aria-current]")?.scrollIntoView({ block: "nearest" });
    scrollTo({ top: 0 });
  }
  if (!focused) return;
  const twin = focused.isConnected ? focused : document.getElementById(focused.id);
  /** @type {HTMLElement} */ (twin ?? main.querySelector("[data-cursor]") ?? main).focus({ preventScroll: true });
}

/** @type {(failure: Failure) => boolean} */
const isCutOff = ({ status }) => status === 0 || status === 401;

/** @param {Failure} [failure] */
function showConnection(failure) {
  if (connection.hidden === !failure) return;
  fill(connection, failure && explained(failure)).hidden = !failure;
}

async function follow() {
  const start = performance.now();
  if (!document.hidden && loadsUnderWay === 0) {
    refreshTimes();
    const answer = await call("revision").catch((/** @type {Failure} */ failure) => failure);
    // Before the first view, the failure is all that the page shows.
    showConnection(answer instanceof Failure && shown.revision ? answer : undefined);
    if (answer.revision && answer.revision !== shown.revision && loadsUnderWay === 0) {
      shown.revision = answer.revision;
      void load();
    }
  }
  setTimeout(follow, Math.min(Math.max(POLL_MILLISECONDS, REST_PER_POLL * (performance.now() - start)), 5 * POLL_MILLISECONDS));
}

async function navigate() {
  await enter();
  closeToast();
  if (document.activeElement !== searchBox) searchBox.value = route().parameters.words ?? "";
  await load();
}

let typing = 0;
/** The view that clearing the search goes back to. */
let searchedFrom = href("now");

function runSearch() {
  clearTimeout(typing);
  const [words, isSearching] = [searchBox.value.trim(), current().name === "search"];
  if (isSearching) {
    location.replace(words ? href("search", { words }) : searchedFrom);
  } else if (words) {
    searchedFrom = location.hash || href("now");
    location.assign(href("search", { words }));
  }
}

searchBox.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(runSearch, TYPING_MILLISECONDS);
});
searchBox.addEventListener("keydown", ({ key }) => {
  if (key === "Enter") runSearch();
  if (key === "ArrowDown") main.querySelector("a")?.focus();
  if (key === "Escape" && !searchBox.value) main.focus();
});

addEventListener("keydown", (event) => {
  const isTyping = event.target instanceof HTMLInputElement || document.querySelector("dialog[open]");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    searchBox.focus();
    searchBox.select();
  } else if (event.key === "u" && !event.repeat) undoLast();
  else if (event.key === "Escape") closeToast();
  // Until a view has arrived, its keys would act on what it showed last time.
  else if (shown.address !== location.hash || !onKey?.(event)) return;
  event.preventDefault();
});
addEventListener("hashchange", navigate);
onChange(load);

await navigate();
setTimeout(follow, POLL_MILLISECONDS);
