// What can be done to a record.

import { h } from "../../docs/web/shared/dom.js";
import { act, save } from "./actions.js";
import { recordCard } from "./card.js";
import { openEditor } from "./editor.js";
import { keyCap } from "./parts.js";

/** @import {Card, Leaf, Request} from "./types.js" */
/** @typedef {{key: string, label: string, isPrimary?: boolean, request?: Request}} Choice Without a request, it opens the editor. */

/**
 * The verdicts that a record can get, under the keys of `forge review`. Those on a side come first.
 * @param {Card} card
 * @returns {Choice[]}
 */
export function choices(card) {
  const { id, version, fields, sides, waits, cause } = card;
  /** @type {(call: string, more?: object) => Request} */
  const verdict = (call, more) => ({ call, arguments: { id, version, ...more } });
  if (sides && waits === "duplicate") {
    /** @type {(kept: Card, other: Card) => Request} */
    const keepOne = (kept, other) => verdict("keep-one", { id: other.id, version: other.version, keep: kept.id, keptVersion: kept.version });
    return [
      ...sides.map((side, at) => ({ key: `${at + 1}`, label: "Keep this one", request: keepOne(side, sides[1 - at]) })),
      { key: "h", label: "Keep both", request: verdict("keep", { cause }) },
    ];
  }
  if (sides && card.isLive) {
    /** @type {(side: Card) => string} */
    const label = (side) => (side.fields.status === "noted" ? "Decide on this one" : "Keep this one");
    return [
      ...sides.map((side, at) => ({ key: `${at + 1}`, label: label(side), request: verdict("resolve", { keep: side.id }) })),
      { key: "r", label: "Keep both", request: verdict("resolve") },
      { key: "n", label: "Not a conflict", request: verdict("resolve", { dismiss: true }) },
    ];
  }
  if (card.isRestorable) return [{ key: "y", label: "Restore", isPrimary: true, request: verdict("restore") }];
  if (card.becomes && !card.isLive) return [{ key: "y", label: "Bring back", isPrimary: true, request: verdict("reopen") }];
  if (!card.isEditable) return [];
  const isCandidate = fields.status === "candidate";
  const rest = [{ key: "e", label: "Edit" }, { key: "n", label: isCandidate ? "Dismiss" : "Retire", request: verdict("retire") }];
  if (waits === "private") {
    const share = { key: "y", label: "Share with the team", isPrimary: true, request: verdict("edit", { scope: "team" }) };
    return [share, { key: "h", label: "Keep private", request: verdict("keep", { cause }) }, ...rest];
  }
  if (waits === "stale" || waits === "waived") return [{ key: "h", label: "It still holds", isPrimary: true, request: verdict("keep", { cause }) }, ...rest];
  if (!isCandidate && fields.status !== "leaning") return rest;
  const label = isCandidate && card.becomes === "leaning" ? "Approve as a leaning" : "Approve";
  return [{ key: "y", label, isPrimary: true, request: verdict("approve") }, ...rest];
}

/** @type {(card: Card, onDone?: () => void) => void} */
export const edit = (card, onDone) => openEditor(card, (changes) => save({ call: "edit", arguments: { id: card.id, ...changes }, onDone }));

/**
 * A record with a button for each of its choices.
 * @param {Card} card
 * @param {{isWhole?: boolean, hasKeys?: boolean, choose?: (choice: Choice) => void}} options
 * @returns {HTMLElement}
 */
export function cardWithChoices(card, { isWhole, hasKeys, choose = ({ request }) => (request ? act(request) : edit(card)) }) {
  const buttons = choices(card).map((choice) => {
    // The second click of a double click could land on the button that took this one's place.
    const onclick = (/** @type {MouseEvent} */ event) => event.detail < 2 && choose(choice);
    return h("button", { class: choice.isPrimary && "primary", onclick, "aria-keyshortcuts": hasKeys && choice.key }, choice.label, hasKeys && keyCap(choice.key));
  });
  const ofSides = buttons.splice(0, card.sides?.length ?? 0);
  /** @type {(some: HTMLElement[]) => Leaf} */
  const row = (some) => some.length > 0 && h("footer", { class: "row" }, some);
  return recordCard(card, { isWhole, footer: row(buttons), sideFooter: (index) => row(ofSides.slice(index, index + 1)) });
}
