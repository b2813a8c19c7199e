// The list of pages with its search and filters, beside the map and the reading pane.

import { count, fill, h } from "./shared/dom.js";
import { Graph, groupColours, swatch } from "./shared/graph.js";
import { conceptsByRef, nameOf, pageAddress, report } from "./data.js";
import { growingList, marked } from "./markup.js";
import { Reader } from "./reader.js";
import { excerptOf, parseQuery, search } from "./search.js";

/** @import { Concept } from "./data.js" */
/** @import { Query } from "./search.js" */

const TYPING_PAUSE_MS = 120;

export class Explorer {
  /** @type {Concept | undefined} */
  #open;
  /** @type {Query | undefined} */
  #query;
  #typed = "";
  /** @type {Map<number, number>} How far the reader was scrolled when each entry of the browser's history was left. */
  #scrolled = new Map();
  #entry = 0;
  #nodes = report.concepts.map((concept) => ({ id: concept.ref, label: nameOf(concept), group: groupOf(concept) }));
  #colours = groupColours(this.#nodes);
  #byName = sortedByName(report.concepts);
  #field = h("input", { type: "search", placeholder: "Search titles and text", "aria-label": "Search", "aria-keyshortcuts": "/" });
  #source = choice("Source", report.concepts.map((concept) => concept.sourceName ?? ""));
  #type = choice("Type", report.concepts.map((concept) => concept.type));
  #tally = h("p", { class: "small muted", role: "status" });
  #results = h("nav", { class: "results", "aria-label": "Pages" });
  #reader = new Reader();
  #graph = new Graph({ label: "Concept map", onSelect: (ref) => (location.hash = ref === null ? "#/" : pageAddress(ref)) });

  constructor() {
    const controls = h("div", { class: "controls stack", role: "search" }, this.#field, h("div", { class: "row" }, this.#source, this.#type), this.#tally);
    const map = h("div", { class: "map" }, this.#graph.element);
    this.element = h("main", { class: "explorer" }, controls, this.#results, map, this.#reader.element);
    let pause = 0;
    controls.addEventListener("input", () => {
      clearTimeout(pause);
      pause = setTimeout(() => this.#update(), TYPING_PAUSE_MS);
    });
    this.#field.addEventListener("keydown", (event) => {
      if (event.isComposing || (event.key !== "Enter" && event.key !== "ArrowDown")) return;
      event.preventDefault();
      clearTimeout(pause);
      this.#update();
      this.#results.querySelector("a")?.[event.key === "Enter" ? "click" : "focus"]();
    });
    this.#results.addEventListener("keydown", (event) => this.#step(event));
    [this.#field.value, this.#source.value, this.#type.value] = history.state?.choices ?? ["", "", ""];
    this.#update();
    // The list is painted before a large map is laid out.
    requestAnimationFrame(() => setTimeout(() => this.#drawMap()));
  }

  /**
   * @param {Concept | undefined} concept
   * @param {string} [fragment]
   */
  open(concept, fragment) {
    const before = this.#results.querySelector("a[aria-current]");
    const hadFocus = this.#reader.element.contains(document.activeElement);
    this.#open = concept;
    const left = this.#entry;
    this.#remember();
    this.#reader.show(concept, fragment, this.#query);
    const scrolled = this.#entry === left ? undefined : this.#scrolled.get(this.#entry);
    if (scrolled !== undefined) this.#reader.scrolled = scrolled;
    this.#graph.select(concept?.ref ?? null);
    // A search has framed its hits alone.
    if (concept && this.#query) this.#graph.fit();
    this.#markOpen()?.scrollIntoView({ block: "nearest" });
    // On a phone the page takes the place of the list, and the focus has to follow.
    if (concept && !this.#results.offsetParent) this.#reader.focus();
    else if (!concept && hadFocus && before instanceof HTMLElement) before.focus();
  }

  /** Call it before the view changes. */
  leave() {
    this.#scrolled.set(this.#entry, this.#reader.scrolled);
  }

  /** Keeps the search and the filters with this entry of the history, which outlives a reload. */
  #remember() {
    this.#entry = history.state?.entry ?? Math.random();
    history.replaceState({ entry: this.#entry, choices: [this.#field.value, this.#source.value, this.#type.value] }, "");
  }

  focusSearch() {
    if (!this.#field.offsetParent) {
      addEventListener("hashchange", () => this.#field.focus(), { once: true });
      location.hash = "#/";
    }
    this.#field.focus();
    this.#field.select();
  }

  #drawMap() {
    this.#graph.setData(this.#nodes, report.concepts.flatMap(({ ref, outbound }) => outbound.map((to) => ({ from: ref, to }))));
    this.#graph.select(this.#open?.ref ?? null);
  }

  #update() {
    this.#remember();
    if (this.#field.value !== this.#typed) {
      this.#typed = this.#field.value;
      this.#query = parseQuery(this.#typed);
      this.#reader.show(this.#open, undefined, this.#query);
    }
    const query = this.#query;
    const [source, type] = [this.#source.value, this.#type.value];
    const chosen = this.#byName.filter((concept) => (!source || concept.sourceName === source) && (!type || concept.type === type));
    const found = query ? search(chosen, query) : chosen;
    const all = count(this.#byName.length, "page");
    this.#tally.textContent = query || source || type ? `${found.length.toLocaleString("en")} of ${all}` : all;
    const nothing = h("div", { class: "empty" }, h("h2", {}, "No page matches"), h("p", {}, "Try fewer words, or clear a filter."));
    fill(this.#results, found.length > 0 ? growingList(found, 100, (concept) => this.#result(concept, query)) : nothing);
    this.#results.scrollTop = 0;
    this.#markOpen();
    const kept = new Set(found);
    this.#graph.filter((node) => kept.has(/** @type {Concept} */ (conceptsByRef.get(node.id))));
    this.#graph.fit();
  }

  /**
   * @param {Concept} concept
   * @param {Query} [query]
   */
  #result(concept, query) {
    return h(
      "a",
      { href: pageAddress(concept.ref), "data-ref": concept.ref },
      swatch(this.#colours.get(groupOf(concept))),
      h("strong", {}, marked(nameOf(concept), query)),
      h("span", { class: "small muted" }, query ? marked(excerptOf(concept, query), query) : (concept.description ?? concept.ref)),
    );
  }

  /** Marks the open page in the list, and returns its link. */
  #markOpen() {
    this.#results.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const link = [...this.#results.querySelectorAll("a")].find((result) => result.dataset.ref === this.#open?.ref);
    link?.setAttribute("aria-current", "page");
    return link;
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    const stops = [this.#field, ...this.#results.querySelectorAll(/** @type {"a"} */ ("a, button"))];
    stops[stops.findIndex((stop) => stop === event.target) + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
  }
}

/**
 * What colours the map: the source if there are several, and otherwise the type.
 * @param {Concept} concept
 * @returns {string}
 */
function groupOf(concept) {
  return report.sources.length > 1 ? (concept.sourceName ?? "") : concept.type;
}

/**
 * Numbers count up, and signs at the start of a title are passed over.
 * @param {Concept[]} concepts
 * @returns {Concept[]}
 */
function sortedByName(concepts) {
  const { compare } = new Intl.Collator("en", { numeric: true });
  /** @type {(concept: Concept) => string} */
  const key = (concept) => nameOf(concept).replace(/^[^\p{L}\p{N}]+/u, "");
  return concepts.toSorted((a, b) => compare(key(a), key(b)));
}

/**
 * A filter over the distinct `values`, hidden if there is only one.
 * @param {string} label
 * @param {string[]} values
 * @returns {HTMLSelectElement}
 */
function choice(label, values) {
  const options = [...new Set(values)].toSorted().map((value) => h("option", { value }, value));
  const any = h("option", { value: "" }, `All ${label.toLowerCase()}s`);
  return h("select", { class: "grow", "aria-label": label, hidden: options.length < 2 }, any, options);
}
