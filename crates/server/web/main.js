// The frame: routing, the search box, the keyboard, and following other processes.

import { fill, h } from "../../docs/web/shared/dom.js";
import { isBusy, onChange, undoLast } from "./actions.js";
import { call, enter, Failure } from "./api.js";
import { capitalised, empty, explained, figure, refreshTimes } from "./parts.js";
import { href, route } from "./route.js";
import { closeToast } from "./toast.js";
import * as now from "./views/now.js";

/** @import {Answer, Cause, View} from "./types.js" */

/** @type {Record<string, () => Promise<View>>} Only the first view is loaded at once, so that it comes sooner. */
const VIEWS = {
  now: async () => now,
  decisions: () => import("./views/decisions.js"),
  review: () => import("./views/review.js"),
  activity: () => import("./views/activity.js"),
  history: () => import("./views/history.js"),
  shape: () => import("./views/shape.js"),
  search: () => import("./views/search.js"),
  record: () => import("./views/record.js"),
};
const POLL_MILLISECONDS = 1000;
/** A large project is looked at less often, so that watching it takes a twentieth of the time at most. */
const REST_PER_POLL = 20;
const TYPING_MILLISECONDS = 200;
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

const [main, project, tabs, waiting, connection, news] = ["main", "project", "tabs", "waiting", "connection", "news"].map((id) => {
  return /** @type {HTMLElement} */ (document.getElementById(id));
});
const searchBox = /** @type {HTMLInputElement} */ (document.getElementById("search"));

/** What is on the screen: its address, the store's revision, its data as text, and what its buttons act on. */
let shown = { address: "none", revision: "", data: "", aim: /** @type {unknown} */ (undefined) };
let newestLoad = 0;
let loadsUnderWay = 0;
/** @type {View["onKey"]} */
let onKey;
/** @type {HTMLElement[]} */
let notices = [];

const current = () => (Object.hasOwn(VIEWS, route().name) ? route() : { name: "now", parameters: {} });

/** @param {Cause} reason */
async function load(reason) {
  const [{ name, parameters }, address, number] = [current(), location.hash, ++newestLoad];
  main.ariaBusy = String(address !== shown.address);
  loadsUnderWay++;
  const { revision, ...answer } = /** @type {Answer & {failure?: Failure}} */ (await call(name, { ...parameters, zone }).catch((failure) => ({ failure })));
  loadsUnderWay--;
  /** @type {View} */
  const view = answer.failure ? now : await VIEWS[name]();
  if (number !== newestLoad) return;
  main.ariaBusy = "false";

  const before = shown;
  if (answer.failure && isCutOff(answer.failure) && address === before.address) return showConnection(answer.failure);
  const cause = address === before.address ? reason : "visit";
  const aim = answer.failure ? undefined : view.aim?.(answer.view);
  showConnection();
  if (!answer.failure) fill(waiting, figure(answer.waiting)).hidden = answer.waiting === 0;
  if (cause === "live" && aim !== before.aim && before.aim !== undefined) {
    shown.revision = revision ?? before.revision;
    news.hidden = false;
    return;
  }
  shown = { address, revision: revision ?? before.revision, data: JSON.stringify(answer), aim };
  if (cause === "live" && shown.data === before.data) return;
  news.hidden = true;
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
  const warnings = answer.warnings.map((warning) => h("p", { class: "notice warn" }, explained(warning)));
  // A warning that came or went would move all below it.
  if (cause === "visit" || !(view.aim ?? view.isBehind)) notices = warnings;
  draw([...notices, ...view.render(answer.view, parameters, cause)], cause !== "visit");
  news.hidden = !view.isBehind?.();
}

/**
 * Replaces the view, and keeps the reader's place: the focus, what is unfolded, and the position of each pane that scrolls.
 * @param {import("./types.js").Leaf[]} content
 * @param {boolean} isSameAddress
 */
function draw(content, isSameAddress) {
  // Taking the same elements out and in again would end a click that is under way.
  const elements = content.filter(Boolean);
  if (isSameAddress && elements.length === main.children.length && elements.every((element, at) => element === main.children[at])) return;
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
  if (connection.title === (failure?.message ?? "")) return;
  connection.title = failure?.message ?? "";
  fill(connection, failure && explained(failure)).hidden = !failure;
}

async function follow() {
  const start = performance.now();
  if (!document.hidden && loadsUnderWay === 0 && !isBusy()) {
    refreshTimes();
    const answer = await call("revision").catch((/** @type {Failure} */ failure) => failure);
    // Before the first view, the failure is all that the page shows.
    showConnection(answer instanceof Failure && shown.revision ? answer : undefined);
    if (answer.revision && answer.revision !== shown.revision && loadsUnderWay === 0 && !isBusy()) {
      shown.revision = answer.revision;
      void load("live");
    }
  }
  setTimeout(follow, Math.min(Math.max(POLL_MILLISECONDS, REST_PER_POLL * (performance.now() - start)), 5 * POLL_MILLISECONDS));
}

async function navigate() {
  await enter();
  closeToast();
  if (document.activeElement !== searchBox) searchBox.value = route().parameters.words ?? "";
  await load("visit");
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
  const isTyping = /** @type {Element} */ (event.target).matches("textarea, input:not([type=checkbox])") || document.querySelector("dialog[open]");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    searchBox.focus();
    searchBox.select();
  } else if (event.key === "u" && !event.repeat) void undoLast();
  else if (event.key === "g" && !news.hidden) news.click();
  else if (event.key === "Escape") closeToast();
  // Until a view has arrived, its keys would act on what it showed last time.
  else if (shown.address !== location.hash || !onKey?.(event)) return;
  event.preventDefault();
});
addEventListener("hashchange", navigate);
news.addEventListener("click", () => load("visit"));
onChange(() => load("own"));

await navigate();
setTimeout(follow, POLL_MILLISECONDS);
