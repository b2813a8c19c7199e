// The reading pane: one page, with its citation, its outline and its links.

import { fill, h } from "./shared/dom.js";
import { childrenOf, nameOf, pageAddress, treeOf } from "./data.js";
import { growingList, marked, pageLink, render, webLink } from "./markup.js";
import { textOf } from "./search.js";

/** @import { Concept, Tree } from "./data.js" */
/** @import { Query } from "./search.js" */

export class Reader {
  /** @type {Concept | undefined} */
  #concept;
  /** @type {Query | undefined} */
  #query;
  #ref = h("span", { class: "grow mono muted" });
  #article = h("article", { tabindex: -1 });

  constructor() {
    const widen = h("button", { class: "quiet widen" }, "Hide map");
    widen.addEventListener("click", () => (widen.textContent = this.element.classList.toggle("wide") ? "Show map" : "Hide map"));
    const close = h("button", { class: "quiet", onclick: () => (location.hash = "#/") }, "Close");
    this.element = h("section", { class: "reader", "aria-label": "Page", hidden: true }, h("header", {}, this.#ref, widen, close), this.#article);
  }

  /**
   * Shows a page at its fragment, else at the best match of the query.
   * @param {Concept | undefined} concept Without one, the pane closes.
   * @param {string} [fragment]
   * @param {Query} [query]
   */
  show(concept, fragment, query) {
    const article = this.#article;
    const hadFocus = article.contains(document.activeElement);
    this.element.hidden = !concept;
    const isNew = concept !== this.#concept || query !== this.#query;
    [this.#concept, this.#query] = [concept, query];
    if (!concept) return;
    if (isNew) {
      this.#ref.textContent = concept.ref;
      fill(article, pageOf(concept, query));
    }
    article.scrollTop = 0;
    if (fragment) this.#place(fragment)?.scrollIntoView();
    else if (query && !query.phrase.test(nameOf(concept))) bestMark(article, query)?.scrollIntoView({ block: "center" });
    if (hadFocus) this.focus();
  }

  get scrolled() {
    return this.#article.scrollTop;
  }

  set scrolled(top) {
    this.#article.scrollTop = top;
  }

  focus() {
    this.#article.focus({ preventScroll: true });
  }

  /** @param {string} fragment */
  #place(fragment) {
    const places = [...this.#article.querySelectorAll("[data-at]")];
    /** @type {(name: string) => Element | undefined} */
    const named = (name) => places.find((place) => place.getAttribute("data-at") === name);
    return named(fragment) ?? named(fragment.toLowerCase().replaceAll(" ", "-"));
  }
}

/**
 * The first mark of the block that has the most of a query. A heading wins a tie.
 * @param {HTMLElement} article
 * @param {Query} query
 * @returns {Element | undefined}
 */
function bestMark(article, { words, phrase }) {
  const marks = [...article.querySelectorAll(".prose mark")].map((mark) => {
    const block = mark.closest("p, li, pre, tr, h1, h2, h3, h4, h5, h6") ?? mark;
    const text = block.textContent ?? "";
    const found = words.filter((word) => text.search(word) >= 0).length;
    return { mark, score: 4 * found + 2 * Number(phrase.test(text)) + Number(block instanceof HTMLHeadingElement) };
  });
  return marks.toSorted((a, b) => b.score - a.score).at(0)?.mark;
}

/**
 * @param {Concept} concept
 * @param {Query} [query]
 * @returns {(HTMLElement | false)[]}
 */
function pageOf(concept, query) {
  const blocks = /** @type {Tree[]} */ (childrenOf(treeOf(concept)));
  const title = blocks.at(0)?.[0] === "h1" ? blocks.shift() : undefined;
  const sections = blocks.filter(([tag, { at }]) => at && ["h1", "h2", "h3"].includes(tag));
  /** @type {(section: Tree) => HTMLElement} */
  const entry = (section) => h("li", { class: section[0] }, h("a", { href: pageAddress(concept.ref, section[1].at) }, textOf(section)));
  /** @type {(heading: string, refs: string[], none: string) => HTMLElement} */
  const links = (heading, refs, none) =>
    h("section", {}, h("h2", {}, heading, " ", h("span", { class: "badge" }, refs.length)), refs.length > 0 ? growingList(refs, 12, pageLink) : h("p", { class: "muted" }, none));
  return [
    title ? render(title, concept, query) : h("h1", {}, marked(nameOf(concept), query)),
    h(
      "div",
      { class: "row" },
      h("span", { class: "badge accent" }, concept.type),
      concept.status && h("span", { class: "badge warn" }, concept.status),
      concept.stale && h("span", { class: "badge warn" }, "stale"),
      concept.trust && h("span", { class: "badge good" }, concept.trust),
      concept.tags.slice(0, 20).map((tag) => h("span", { class: "badge" }, marked(tag, query))),
    ),
    h("p", { class: "small muted" }, concept.resource ? ["Cited as ", webLink(concept.resource)] : "This page names no source to cite."),
    sections.length > 3 && h("details", { class: "outline small" }, h("summary", {}, "On this page"), h("ul", { class: "plain-list" }, sections.map(entry))),
    h("div", { class: "prose" }, blocks.length > 0 ? blocks.map((block) => render(block, concept, query)) : h("p", { class: "muted" }, "This page has no text.")),
    h(
      "nav",
      { class: "page-links small", "aria-label": "Linked pages" },
      links("Links to", concept.outbound, "No other page."),
      links("Linked from", concept.backlinks, "No page. An agent finds this one only by search."),
    ),
  ];
}
