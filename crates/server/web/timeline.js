// Operations as a timeline.

import { count, h } from "../../docs/web/shared/dom.js";
import { badge, capitalised, when } from "./parts.js";
import { href } from "./route.js";

/** @import {Operation} from "./types.js" */

/** @type {(operation: Operation) => string} */
export const operationName = ({ action, target }) => capitalised(action.replaceAll("_", " ")) + (target ? ` of #${target}` : "");

/**
 * @param {Operation[]} operations
 * @param {(operation: Operation) => number | undefined} pageOf The `before` of the page that its link opens.
 * @param {number} [chosen]
 * @returns {HTMLElement}
 */
export function timeline(operations, pageOf, chosen) {
  const items = operations.map((operation) => {
    const { number, time, kind, state, headlines, changes, undoneBy } = operation;
    const link = h(
      "a",
      { id: `operation-${number}`, href: href("history", { before: pageOf(operation), operation: number }), "aria-current": number === chosen, class: `${kind} ${undoneBy ? "undone" : ""}` },
      h(
        "span",
        { class: "row" },
        h("strong", {}, operationName(operation)),
        state !== "applied" && badge(state, "warn"),
        undoneBy !== null && badge(`undone by #${undoneBy}`),
        h("span", { class: "grow muted small" }, `#${number}`),
        h("span", { class: "muted small" }, when(time)),
      ),
      headlines.map((headline) => h("span", { class: "headline" }, capitalised(headline))),
      changes > headlines.length && h("span", { class: "headline" }, `and ${count(changes - headlines.length, "more change")}`),
    );
    return h("li", {}, link);
  });
  return h("ol", { class: "timeline plain-list", "aria-label": "Operations" }, items);
}
