// Search: records of every kind, attached docs, and candidates.

import { count, h } from "../../../inspector/web/shared/dom.js";
import { cardList } from "../card.js";
import { empty, heading, pager } from "../parts.js";

/** @import {Card, Leaf, Page, Parameters} from "../types.js" */

export const title = "Search";

/**
 * @param {{candidates: Card[], results: Page<Card>}} data
 * @param {Parameters} parameters
 * @returns {Leaf[]}
 */
export function render({ candidates, results }, { words = "" }) {
  if (candidates.length + results.total === 0) {
    return [empty(`Nothing matches “${words}”`, "Try fewer or other words, a file's path, or a record's id.")];
  }
  const found = results.total > 0 && h("section", { class: "stack", "aria-label": "Results" }, heading(`${count(results.total, "result")} for “${words}”`, "Best first"), cardList(results.items), pager(results));
  const held = candidates.length > 0 && h("section", { class: "stack", "aria-label": "Candidates" }, heading("Candidates", "Not recorded until you approve them"), cardList(candidates));
  return [h("div", { class: "sections" }, found, held)];
}
