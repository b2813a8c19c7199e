// One record of any kind, whole, with its history.

import { h } from "../../../docs/web/shared/dom.js";
import { cardWithChoices } from "../choices.js";
import { empty, heading, withCode } from "../parts.js";
import { timeline } from "../timeline.js";
import { trialBox } from "../trial.js";

/** @import {Card, Cause, Leaf, Operation, Parameters} from "../types.js" */
/** @typedef {{card: Card | null, operations: Operation[]}} Whole */

export const title = "Record";

/** @type {(data: Whole) => unknown} */
export const aim = ({ card }) => card?.version;

/** @type {Card | null} */
let shown = null;
const newTrial = () => trialBox("saved", () => ({ checks: shown?.checks?.filter(({ words }) => words).map(({ text }) => text) ?? [], files: shown?.fields.relatedFiles ?? [] }));
/** It outlives a redraw, so that it keeps its text. */
let trial = newTrial();

/**
 * @param {Whole} data
 * @param {Parameters} _
 * @param {Cause} cause
 * @returns {Leaf[]}
 */
export function render({ card, operations }, _, cause) {
  if (card?.id !== shown?.id) trial = newTrial();
  shown = card;
  if (cause !== "live") trial.run();
  const advice = "Forge reads this where it lies. Change it in that file; `forge adopt` has your agent give it cues and checks.";
  return [
    card ? h("div", { class: "card whole" }, cardWithChoices(card, { isWhole: true })) : empty("This record is gone", "Undo the operation that removed it to bring it back."),
    card?.document && !card.isEditable && card.isLive && h("p", { class: "muted small" }, withCode(advice)),
    Boolean(card?.checks?.length) && h("section", { class: "card", "aria-label": "Try its checks" }, trial.element),
    operations.length > 0 && h("section", { class: "stack" }, heading("History"), timeline(operations, ({ number }) => number + 1)),
  ];
}
