// History: the timeline, and one operation with the brief as it was just after it.

import { count, h } from "../../../docs/web/shared/dom.js";
import { act } from "../actions.js";
import { briefPanel } from "../brief.js";
import { capitalised, empty, pageLinks, pager } from "../parts.js";
import { href } from "../route.js";
import { operationName, timeline } from "../timeline.js";

/** @import {Brief, Leaf, Operation, Page, Parameters} from "../types.js" */
/** @typedef {{headline: string, id: string | null, fields: {field: string, before: string | null, after: string | null}[]}} Change */
/** @typedef {{operation: Operation, changes: Page<Change>, brief: Brief}} Chosen */

export const title = "History";

/** @type {(data: {chosen: Chosen | null}) => unknown} */
export const aim = ({ chosen }) => chosen?.operation.number;

/**
 * @param {{operations: Operation[], length: number, hasOlder: boolean, chosen: Chosen | null}} data
 * @param {Parameters} parameters
 * @returns {Leaf[]}
 */
export function render({ operations, length, hasOlder, chosen }, { before, operation }) {
  if (!chosen || (!before && !operation && operations.every(({ action }) => action === "init"))) {
    return [empty("No history yet", "Every change to the memory is listed here, and can be undone. Try `forge add`, or let your agent work.")];
  }
  const [newest, oldest] = [operations.at(0)?.number ?? 0, operations.at(-1)?.number ?? 0];
  // A page that starts below its bound already holds the newest operation.
  const newer = before !== undefined && newest === before - 1 && href("history", { before: before + length });
  const links = (newer || hasOlder) && pageLinks(["Newer", newer], `#${newest}–#${oldest}`, ["Older", hasOlder && href("history", { before: oldest })]);
  return [
    h(
      "div",
      { class: `columns history ${operation ? "has-choice" : ""}` },
      h("div", { class: "operations", id: `operations-${before}`, "data-pane": true }, timeline(operations, () => before, chosen.operation.number), links),
      h(
        "div",
        { class: "stack chosen" },
        h("a", { class: "back", href: href("history", { before }) }, "← All operations"),
        details(chosen),
        briefPanel(`The brief after #${chosen.operation.number}`, chosen.brief),
      ),
    ),
  ];
}

/** @param {Chosen} chosen */
function details({ operation, changes }) {
  const { number, time, state, kind, undoneBy } = operation;
  const canUndo = changes.total > 0 && state !== "dropped" && kind !== "purge" && !undoneBy;
  // Taking back a clone or a pull can remove every record.
  const isSure = () => kind !== "external" || confirm(`Take back ${count(changes.total, "change")} that came from a hand edit, a pull or a checkout?`);
  const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2 && isSure() && act({ call: "undo", arguments: { operation: number } });
  return h(
    "section",
    { class: "card stack", "aria-label": "Changes" },
    h(
      "header",
      { class: "row" },
      h("div", { class: "grow" }, h("h2", {}, `#${number} ${operationName(operation)}`), h("time", { class: "muted small", datetime: time }, new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "medium" }))),
      canUndo && h("button", { onclick }, `Undo #${number}`),
      undoneBy !== null && h("a", { href: href("history", { before: undoneBy + 1, operation: undoneBy }) }, `Undone by #${undoneBy}`),
    ),
    changes.total > 0 ? changes.items.map(change) : h("p", { class: "muted" }, "It changed no record."),
    pager(changes),
  );
}

/** @param {Change} change */
function change({ headline, id, fields }) {
  // The values of a new record replace nothing, and need no marking.
  const isNew = fields.every(({ before }) => before === null);
  const rows = fields.flatMap(({ field, before, after }) => {
    return [h("dt", {}, field || "value"), h("dd", {}, before !== null && h("del", {}, before), after !== null && (isNew ? after : h("ins", {}, after)))];
  });
  const text = capitalised(headline);
  return h("div", { class: "change" }, h("h3", {}, id ? h("a", { href: href("record", { id }) }, text) : text), h("dl", { class: "facts" }, rows));
}
