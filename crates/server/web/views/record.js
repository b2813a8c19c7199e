// One record of any kind, whole, with its history.

import { h } from "../../../docs/web/shared/dom.js";
import { cardWithChoices } from "../actions.js";
import { empty, heading } from "../parts.js";
import { timeline } from "../timeline.js";

/** @import {Card, Leaf, Operation} from "../types.js" */

export const title = "Record";

/**
 * @param {{card: Card | null, operations: Operation[]}} data
 * @returns {Leaf[]}
 */
export function render({ card, operations }) {
  return [
    card ? h("div", { class: "card whole" }, cardWithChoices(card, { isWhole: true })) : empty("This record is gone", "Undo the operation that removed it to bring it back."),
    operations.length > 0 && h("section", { class: "stack" }, heading("History"), timeline(operations, ({ number }) => number + 1)),
  ];
}
