// What can be done to a record, telling the result, and taking it back.

import { fill, h } from "../../docs/web/shared/dom.js";
import { call } from "./api.js";
import { newerText, recordCard } from "./card.js";
import { openEditor } from "./editor.js";
import { explained } from "./parts.js";

/** @import {Failure} from "./api.js" */
/** @import {Card, Leaf, Request} from "./types.js" */
/** @typedef {{key: string, label: string, style?: string, run: () => void}} Choice */

const SENTENCES_SHOWN = 4;
/** A terminal needs the id of a record, and this page does not. */
const CITED_ID = / \([a-z]{3}_\w{10}\)/g;
const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
/** @type {Request[]} The calls that take back what was done in this tab, the newest last. */
const undoable = [];
let isBusy = false;
let redraw = async () => {};

/** @param {() => Promise<void>} listener Runs after each change, before the next one is taken. */
export function onChange(listener) {
  redraw = listener;
}

/**
 * The verdicts that a record can get, under the keys of `forge review`.
 * @param {Card} card
 * @returns {Choice[]}
 */
export function choices(card) {
  const { id, version, fields, sides } = card;
  /** @type {(name: string, more?: object) => () => void} */
  const verdict = (name, more) => () => act({ call: name, arguments: { id, version, ...more } });
  if (sides && card.isLive) {
    return [
      ...sides.map((side, index) => ({ key: `${index + 1}`, label: "Keep this one", run: verdict("resolve", { keep: side.id }) })),
      { key: "r", label: "Keep both", run: verdict("resolve") },
      { key: "n", label: "Not a conflict", run: verdict("resolve", { dismiss: true }) },
    ];
  }
  if (!card.isEditable) return [];
  const isCandidate = fields.status === "candidate";
  const approval = isCandidate && card.becomes === "leaning" ? "Approve as a leaning" : "Approve";
  return [
    ...(isCandidate || fields.status === "leaning" ? [{ key: "y", label: approval, style: "primary", run: verdict("approve") }] : []),
    { key: "e", label: "Edit", run: () => openEditor(card, (words) => perform({ call: "edit", arguments: { id, ...words } })) },
    { key: "n", label: isCandidate ? "Dismiss" : "Retire", run: verdict("retire") },
  ];
}

/**
 * A record with a button for each of its choices.
 * @param {Card} card
 * @param {{isWhole?: boolean, hasKeys?: boolean}} options
 * @returns {HTMLElement}
 */
export function cardWithChoices(card, { isWhole, hasKeys }) {
  const buttons = choices(card).map(({ key, label, style, run }) => {
    // The second click of a double click would land on the record that moved into this place.
    const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2 && run();
    return h("button", { class: style, onclick, "aria-keyshortcuts": hasKeys && key }, label, hasKeys && keyCap(key));
  });
  const ofSides = buttons.splice(0, card.sides?.length ?? 0);
  /** @type {(some: HTMLElement[]) => Leaf} */
  const row = (some) => some.length > 0 && h("footer", { class: "row" }, some);
  return recordCard(card, { isWhole, footer: row(buttons), sideFooter: (index) => row(ofSides.slice(index, index + 1)) });
}

/** @type {(key: string) => HTMLElement} */
const keyCap = (key) => h("kbd", { "aria-hidden": true }, key);

/**
 * Makes a change, unless one is under way. A refusal is shown, not thrown.
 * @param {Request} request
 */
export function act(request) {
  if (isBusy) return;
  perform(request).catch((/** @type {Failure} */ failure) => {
    tell([h("div", {}, h("p", {}, explained(failure)), newerText(failure.current))], "bad");
    return redraw();
  });
}

export function undoLast() {
  if (isBusy) return;
  const request = undoable.pop();
  if (request) act(request);
  else tell([h("p", {}, "Nothing to undo in this tab. History can undo any operation.")]);
}

/** @param {Request} request */
async function perform(request) {
  isBusy = true;
  try {
    /** @type {{said: string[], undo: Request | null}} */
    const { said, undo } = await call(request.call, request.arguments);
    if (undo) undoable.push(undo);
    await redraw();
    const button = undo && h("button", { onclick: undoLast, "aria-keyshortcuts": "u" }, "Undo", keyCap("u"));
    tell([h("div", {}, said.slice(0, SENTENCES_SHOWN).map((sentence) => h("p", {}, sentence.replace(CITED_ID, "")))), button]);
  } finally {
    isBusy = false;
  }
}

/**
 * @param {Leaf[]} content
 * @param {string} [tone]
 */
function tell(content, tone = "") {
  const close = h("button", { class: "quiet", "aria-label": "Close this message", onclick: closeToast }, "×");
  fill(toast, h("div", { class: `toast ${tone}` }, content, close));
}

export function closeToast() {
  fill(toast);
}
