// Review: all that waits for a verdict.
//
// Once drawn, no row moves or changes its words unasked. An answered one stays in its place, so that a click or a key
// always lands on what the user saw.

import { count, fill, h } from "../../../docs/web/shared/dom.js";
import { act } from "../actions.js";
import { cardWithChoices, choices, edit } from "../choices.js";
import { empty, filters, heading, pager } from "../parts.js";

/** @import {Choice} from "../choices.js" */
/** @import {Card, Cause, Leaf, Page, Parameters} from "../types.js" */
/** @typedef {Page<Card> & {states: {name: string, total: number}[]}} Waiting */
/**
 * @typedef {object} Row
 * @property {Card} card
 * @property {HTMLElement} element
 * @property {HTMLInputElement} tick
 * @property {string} [outcome] How it was settled, if it was.
 * @property {boolean} [isSaving]
 * @property {boolean} [takesNewer] The user's own doing has made its card old.
 */

/** @type {Record<string, [string, string]>} */
const SECTIONS = {
  candidate: ["Candidates", "Heard, but in doubt. They stay out of the brief and out of Git"],
  leaning: ["Leanings", "In the brief as likely. Only you can make them decided"],
  open: ["Tensions", "Records that cannot both be followed"],
  stale: ["Stale", "They speak of something that is gone"],
  waived: ["Often waived", "Their checks may be too wide"],
  duplicate: ["Duplicates", "Keeping one gives it the other's cues and checks"],
  private: ["Private", "Only you have them"],
};
const ELSEWHERE = "Settled";

/** @type {Row[]} */
let rows = [];
/** @type {Row | undefined} The one that keys act on. */
let cursor;
/** @type {Card[]} */
let newest = [];
/** @type {Leaf[]} */
let content = [];
const bulk = h("div", { class: "row bulk", role: "toolbar", "aria-label": "Selected items" });

export const title = "Review";

/** @type {(card: Card) => string} A record can wait for two reasons. */
const identity = ({ id, waits }) => `${waits}-${id}`;
/** @type {(card: Card) => string} */
const versions = (card) => [card, ...(card.sides ?? [])].map(({ version }) => version).join();
const openRows = () => rows.filter(({ outcome }) => !outcome);

export function isBehind() {
  return newest.some((card) => !rows.some((row) => identity(row.card) === identity(card) && (row.isSaving || (!row.outcome && versions(row.card) === versions(card)))));
}

/**
 * @param {Waiting} page
 * @param {Parameters} _
 * @param {Cause} cause
 * @returns {Leaf[]}
 */
export function render(page, _, cause) {
  newest = page.items;
  if (cause === "visit" || rows.length === 0) layOut(page);
  else rows.forEach((row) => follow(row, page));
  offerBulk();
  if (page.total > 0 || rows.some(({ isSaving }) => isSaving)) return content;
  rows = [];
  return [page.states.length > 0 && content[0], empty("Nothing to review", "When Forge is unsure of what you said, two records clash or one goes stale, it waits here for your verdict.")];
}

/** @param {Waiting} page */
function layOut(page) {
  rows = page.items.map(newRow);
  point(rows[0]);
  const sections = Object.entries(SECTIONS).map(([state, [label, meaning]]) => {
    const elements = rows.filter(({ card }) => card.waits === state).map(({ element }) => element);
    return elements.length > 0 && h("section", { class: "stack", "aria-label": label }, heading(label, meaning), h("ul", { class: "stack plain-list" }, elements));
  });
  /** @type {[string, string, number][]} */
  const states = page.states.map(({ name, total }) => [name, SECTIONS[name][0], total]);
  const keys = [["j", " "], ["k", " move, "], ["x", " selects, and "], ["u", " undoes an answer"]].flatMap(([key, text]) => [h("kbd", {}, key), text]);
  content = [filters("Kinds of item", "group", [[undefined, "All"], ...states]), bulk, h("div", { class: "sections" }, sections, pager(page)), h("p", { class: "keys muted small" }, keys)];
}

/** @param {Card} card */
function newRow(card) {
  const tick = h("input", { type: "checkbox", "aria-label": `Select: ${card.statement}`, onchange: offerBulk });
  /** @type {Row} */
  const row = { card, tick, element: h("li", { id: `review-${identity(card)}`, class: "card waiting", tabindex: -1, onfocusin: () => row.outcome ?? point(row) }) };
  drawRow(row);
  return row;
}

/** @param {Row} row */
function drawRow(row) {
  fill(row.element, row.tick, cardWithChoices(row.card, { hasKeys: true, choose: (choice) => answer([[row, choice]]) }));
  settle(row, row.outcome);
}

/**
 * Brings a row into line with what waits now, as far as that is safe.
 * @param {Row} row
 * @param {Waiting} page
 */
function follow(row, page) {
  const card = page.items.find((item) => identity(item) === identity(row.card));
  if (row.isSaving) return;
  if (card && row.takesNewer) {
    Object.assign(row, { card, takesNewer: false });
    drawRow(row);
  } else if (!card && !row.outcome && (page.total <= page.length || row.takesNewer)) {
    // The cursor stays, so that a key that was meant for this row does nothing.
    settle(row, ELSEWHERE);
  }
}

/** @type {(row: Row, outcome?: string) => void} */
function settle(row, outcome) {
  row.outcome = outcome;
  if (outcome) row.tick.checked = false;
  if (outcome) row.element.dataset.outcome = outcome;
  else delete row.element.dataset.outcome;
  for (const control of row.element.querySelectorAll("button, input")) control.toggleAttribute("disabled", Boolean(outcome));
}

/**
 * Marks the rows and moves on at once, while the saving follows.
 * @param {[Row, Choice][]} verdicts
 */
function answer(verdicts) {
  const requests = verdicts.flatMap(([row, { request, label }]) => {
    if (!request) return edit(row.card, () => (row.takesNewer = true)) ?? [];
    row.isSaving = true;
    if (row.element.contains(document.activeElement)) row.element.focus({ preventScroll: true });
    settle(row, `✓ ${label}`);
    const onNoEffect = () => {
      // An undo also leads back to its row. A refusal must not: later keys are meant for later rows.
      if (!row.isSaving && rows.includes(row)) reveal(row);
      Object.assign(row, { isSaving: false, takesNewer: true });
      settle(row);
    };
    return { ...request, onDone: () => (row.isSaving = false), onNoEffect };
  });
  if (requests.length === 0) return;
  if (cursor?.outcome) point(rows.slice(rows.indexOf(cursor)).find(({ outcome }) => !outcome) ?? cursor);
  offerBulk();
  void act(...requests);
}

/** Offers the verdicts that all the selected rows can get. */
function offerBulk() {
  const [open, hadFocus] = [openRows(), bulk.contains(document.activeElement)];
  const chosen = open.filter(({ tick }) => tick.checked);
  /** @type {HTMLInputElement} */
  const all = h("input", { type: "checkbox", id: "select-all", checked: chosen.length > 0 && chosen.length === open.length, onchange: () => select(open, all.checked) });
  /** @type {(row: Row) => Choice[]} */
  const wholesale = ({ card }) => choices(card).slice(card.sides?.length ?? 0).filter(({ request }) => request);
  /** @type {(choice: Choice) => string} */
  const name = ({ label }) => label.replace(" as a leaning", "");
  const buttons = (chosen.length > 0 ? wholesale(chosen[0]) : []).map((first) => {
    /** @type {[Row, Choice][]} */
    const verdicts = chosen.flatMap((row) => wholesale(row).filter((choice) => name(choice) === name(first)).map((choice) => /** @type {[Row, Choice]} */ ([row, choice])));
    return verdicts.length === chosen.length && h("button", { onclick: () => answer(verdicts) }, `${name(first)} (${chosen.length})`);
  });
  const advice = chosen.length > 0 && !buttons.some(Boolean) && h("span", { class: "muted small" }, `No verdict fits all ${count(chosen.length, "item")}`);
  fill(bulk, h("label", { class: "row small" }, all, "Select all"), buttons, advice);
  if (hadFocus) all.focus({ preventScroll: true });
}

/** @type {(some: Row[], isChosen: boolean) => void} */
function select(some, isChosen) {
  for (const { tick } of some) tick.checked = isChosen;
  offerBulk();
}

/**
 * @param {KeyboardEvent} event
 * @returns {boolean}
 */
export function onKey({ key, repeat }) {
  const row = cursor;
  if (!row?.element.isConnected) return false;
  const at = rows.indexOf(row);
  const ahead = { j: rows.slice(at + 1), k: rows.slice(0, at).toReversed() }[key];
  const choice = choices(row.card).find((offered) => offered.key === key);
  if (!ahead && !choice && key !== "x") return false;
  // A key that is held down must not answer the whole list, and none answers what is out of sight.
  if (!ahead && !repeat && !row.outcome && isInSight(row)) {
    if (choice) answer([[row, choice]]);
    else select([row], !row.tick.checked);
  }
  reveal(ahead?.find(({ outcome }) => !outcome) ?? cursor ?? row);
  return true;
}

/** @param {Row} row */
function isInSight({ element }) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > bulk.getBoundingClientRect().bottom + 40 && top < innerHeight - 40;
}

/** @param {Row} row */
function reveal(row) {
  point(row);
  if (!document.querySelector("dialog[open]")) row.element.focus({ preventScroll: true });
  row.element.scrollIntoView({ block: "nearest" });
}

/** @param {Row | undefined} row */
function point(row) {
  cursor = row;
  for (const other of rows) other.element.toggleAttribute("data-cursor", other === row);
}
