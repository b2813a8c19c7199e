// Decisions: every record of the model, by kind and commitment.

import { h } from "../../../docs/web/shared/dom.js";
import { cardList } from "../card.js";
import { empty, figure, heading, pager } from "../parts.js";
import { href } from "../route.js";

/** @import {Card, Leaf, Page, Parameters} from "../types.js" */
/** @typedef {{name: string, total: number, records: Page<Card> | null}} Group */

/** @type {Record<string, string[]>} Each group's title, what it means, and the labels that go without saying in it. */
const GROUPS = {
  goal: ["Goal", "What the project is for", "goal", "decided"],
  tensions: ["Tensions", "Records that cannot both be followed", "tension"],
  locked: ["Locked", "Decided, and other decisions rest on them", "decision", "locked"],
  decided: ["Decided", "What you committed to", "decision", "decided"],
  leaning: ["Leaning", "Likely, but not decided", "leaning"],
  open: ["Open questions", "Still being explored", "exploration"],
  constraints: ["Constraints", "What must hold", "constraint", "decided"],
  rejections: ["Rejections", "What was ruled out", "rejection", "decided"],
  adrs: ["ADRs", "Read where they lie", "decision"],
  rules: ["Rule files", "AGENTS.md and the like, read where they lie", "constraint", "decided"],
  noted: ["Noted by the agent", "Its own choices and failed attempts, which bind nobody", "noted"],
  closed: ["No longer in force", "Replaced, retired or resolved"],
};

export const title = "Decisions";

/**
 * @param {{groups: Group[]}} data
 * @param {Parameters} parameters
 * @returns {Leaf[]}
 */
export function render({ groups }, { group: chosen }) {
  const filled = groups.filter(({ total }) => total > 0);
  if (filled.length === 0) {
    return [empty("Nothing is decided yet", 'Tell your agent what you decide, and it shows up here. Or record it yourself: `forge add "Store orders in PostgreSQL"`')];
  }
  /** @type {(group: string | undefined, label: string, total: number) => HTMLElement} */
  const link = (group, label, total) => {
    return h("a", { id: `group-${group}`, href: href("decisions", { group }), "aria-current": group === chosen }, label, h("span", { class: "muted small" }, figure(total)));
  };
  const inForce = filled.reduce((sum, { name, total }) => sum + (name === "closed" ? 0 : total), 0);
  const sections = filled.map((group) => section(group, Boolean(chosen))).filter(Boolean);
  return [
    h(
      "div",
      { class: "columns decisions" },
      h("nav", { class: "groups", id: "groups", "data-pane": true, "aria-label": "Groups" }, link(undefined, "All in force", inForce), filled.map(({ name, total }) => link(name, GROUPS[name][0], total))),
      h("div", { class: "sections" }, sections.length > 0 ? sections : empty("Nothing here", "Pick another group.")),
    ),
  ];
}

/**
 * @param {Group} group
 * @param {boolean} isAlone
 */
function section({ name, total, records }, isAlone) {
  if (!records) return null;
  const [label, meaning, ...implied] = GROUPS[name];
  const more = total > records.items.length && h("a", { class: "small", href: href("decisions", { group: name }) }, `Show all ${figure(total)}`);
  return h("section", { class: "stack", "aria-label": label }, heading(label, meaning), cardList(records.items, implied), isAlone ? pager(records) : more);
}
