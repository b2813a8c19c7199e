// Review: candidates, leanings and tensions, with the keys of `forge review`.

import { h } from "../../../docs/web/shared/dom.js";
import { cardWithChoices, choices } from "../actions.js";
import { empty, heading, pager } from "../parts.js";

/** @import {Card, Leaf, Page} from "../types.js" */

/** @type {[string, string, (card: Card) => boolean][]} */
const SECTIONS = [
  ["Candidates", "Heard, but in doubt. They stay out of the brief and out of Git", ({ fields }) => fields.status === "candidate"],
  ["Leanings", "In the brief as likely. Only you can make them decided", ({ fields }) => fields.status === "leaning"],
  ["Tensions", "Records that cannot both be followed", ({ kind }) => kind === "tension"],
];

/** @type {{card: Card, element: HTMLElement}[]} */
let rows = [];
/** The row that keys act on. */
let cursor = 0;

export const title = "Review";

/**
 * @param {Page<Card>} page
 * @returns {Leaf[]}
 */
export function render(page) {
  // The cursor stays with its item or, once that is answered, moves to the next one that still waits.
  const places = rows.slice(cursor).map(({ card }) => page.items.findIndex((item) => identity(item) === identity(card)));
  const place = places.find((index) => index >= 0) ?? (rows.length > 1 && cursor === rows.length - 1 ? page.items.length - 1 : 0);
  rows = page.items.map((card, index) => {
    const attributes = { id: `review-${identity(card)}`, class: "card waiting", tabindex: -1, onfocusin: () => point(index) };
    return { card, element: h("li", attributes, cardWithChoices(card, { hasKeys: true })) };
  });
  point(place);
  if (rows.length === 0) {
    return [empty("Nothing to review", "When Forge is unsure of what you said, or two records clash, it waits here for your verdict.")];
  }
  const sections = SECTIONS.map(([label, meaning, holds]) => {
    const elements = rows.filter(({ card }) => holds(card)).map(({ element }) => element);
    return elements.length > 0 && h("section", { class: "stack", "aria-label": label }, heading(label, meaning), h("ul", { class: "stack plain-list" }, elements));
  });
  const keys = h("p", { class: "keys muted small" }, h("kbd", {}, "j"), " ", h("kbd", {}, "k"), " move between items, and ", h("kbd", {}, "u"), " undoes an answer");
  return [h("div", { class: "sections" }, sections, pager(page)), keys];
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean}
 */
export function onKey({ key, repeat }) {
  if (!rows[cursor]?.element.isConnected) return false;
  const step = { j: 1, k: -1 }[key];
  const choice = choices(rows[cursor].card).find((offered) => offered.key === key);
  if (!step && !choice) return false;
  point(cursor + (step ?? 0));
  rows[cursor].element.focus({ preventScroll: true });
  rows[cursor].element.scrollIntoView({ block: "nearest" });
  // A key that is held down must not answer the whole list.
  if (!repeat) choice?.run();
  return true;
}

/** @type {(card: Card) => string} An approved candidate may come back as a leaning, under the same id. */
const identity = ({ id, fields }) => `${fields.status}-${id}`;

/** @param {number} index */
function point(index) {
  cursor = Math.max(0, Math.min(index, rows.length - 1));
  rows.forEach(({ element }, at) => element.toggleAttribute("data-cursor", at === cursor));
}
