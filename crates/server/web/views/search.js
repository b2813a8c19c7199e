// Search: records of every kind, attached docs, and candidates.

import { count, fill, h } from "../../../docs/web/shared/dom.js";
import { cardList } from "../card.js";
import { empty, heading, pager } from "../parts.js";
import { href } from "../route.js";

/** @import {Card, Leaf, Page, Parameters} from "../types.js" */

export const title = "Search";

/**
 * @param {{candidates: Page<Card>, results: Page<Card>}} data
 * @param {Parameters} parameters
 * @returns {Leaf[]}
 */
export function render({ candidates, results }, { words = "", group }) {
  if (candidates.total + results.total === 0) {
    return [empty(`Nothing matches “${words}”`, "Try fewer or other words, a file's path, or a record's id.")];
  }
  const found = !group && results.total > 0 && h("section", { class: "stack", "aria-label": "Results" }, heading(`${count(results.total, "result")} for “${words}”`, "Best first"), cardList(results.items), pager(results));
  const rest = candidates.total > candidates.items.length && h("a", { class: "small", href: href("search", { words, group: "candidates" }) }, `Show all ${count(candidates.total, "candidate")}`);
  const held = candidates.total > 0 && h("section", { class: "stack", "aria-label": "Candidates" }, heading("Candidates", "Not recorded until you approve them"), cardList(candidates.items), group ? pager(candidates) : rest);
  const sections = h("div", { class: "sections" }, found, held);
  highlight(sections, words);
  return [sections];
}

/**
 * Marks the words of the query where a result has them as typed. A match by stem or by meaning stays unmarked.
 * @param {HTMLElement} results
 * @param {string} query
 */
function highlight(results, query) {
  const words = query.match(/[\p{L}\p{N}]{3,}/gu);
  if (!words) return;
  const pattern = new RegExp(`(${words.join("|")})`, "iu");
  for (const element of results.querySelectorAll("h3 a, .prose, q, code")) {
    fill(element, element.textContent.split(pattern).map((part, index) => (index % 2 ? h("mark", {}, part) : part)));
  }
}
