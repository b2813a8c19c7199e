// Making changes, one after the other, telling the result, and taking it back.

import { count, h } from "../../docs/web/shared/dom.js";
import { call } from "./api.js";
import { newerText } from "./card.js";
import { explained, keyCap } from "./parts.js";
import { tell } from "./toast.js";

/** @import {Failure} from "./api.js" */
/** @import {Leaf, Request} from "./types.js" */

const SENTENCES_SHOWN = 4;
/** A terminal needs the id of a record, and this page does not. */
const CITED_ID = / \([a-z]{3}_\w{10}\)/g;
/** @type {Request[][]} For each change made in this tab, the calls that take it back. The newest are last. */
const undoable = [];
/** @type {Promise<unknown>} */
let queue = Promise.resolve();
let queued = 0;
let redraw = async () => {};

/** @param {() => Promise<void>} listener Runs whenever the changes that were asked for are made. */
export function onChange(listener) {
  redraw = listener;
}

export const isBusy = () => queued > 0;

/**
 * Runs `work` after all that was asked for earlier, so that no key is lost during a save.
 * @template Result
 * @param {() => Promise<Result>} work
 * @returns {Promise<Result>}
 */
function inTurn(work) {
  queued++;
  const done = queue.then(work).finally(() => (--queued === 0 ? redraw() : undefined));
  queue = done.catch(() => {});
  return done;
}

/**
 * Sends each request, whatever becomes of the others. One `u` takes all of them back.
 * @param {Request[]} requests
 */
async function send(requests) {
  /** @type {{said: string[], undos: Request[], failures: Failure[]}} */
  const { said, undos, failures } = { said: [], undos: [], failures: [] };
  for (const request of requests) {
    try {
      const answer = await call(request.call, request.arguments);
      said.push(...answer.said);
      if (answer.undo) undos.push({ ...answer.undo, onDone: request.onNoEffect });
      request.onDone?.();
    } catch (failure) {
      failures.push(/** @type {Failure} */ (failure));
      request.onNoEffect?.();
    }
  }
  if (undos.length > 0) undoable.push(undos);
  return { said, failures, canUndo: undos.length > 0 };
}

/** @param {{said: string[], canUndo: boolean}} result */
function tellDone({ said, canUndo }) {
  const lines = said.slice(0, SENTENCES_SHOWN).map((sentence) => sentence.replace(CITED_ID, ""));
  if (said.length > SENTENCES_SHOWN) lines.push(`and ${count(said.length - SENTENCES_SHOWN, "more change")}`);
  tell([h("div", {}, lines.map((line) => h("p", {}, line))), canUndo && undoButton()]);
}

const undoButton = () => h("button", { onclick: undoLast, "aria-keyshortcuts": "u" }, "Undo", keyCap("u"));

/** @type {(failure: Failure, before: Leaf, button: Leaf) => void} */
const tellRefusal = (failure, before, button) => tell([h("div", {}, before, h("p", {}, explained(failure)), newerText(failure.current)), button], "bad");

/** A refusal stays on the screen while the changes that were queued behind it succeed. */
let isRefusalFresh = false;

/**
 * Makes changes. A refusal is shown, not thrown.
 * @param {...Request} requests
 */
export async function act(...requests) {
  if (!isBusy()) isRefusalFresh = false;
  const result = await inTurn(() => send(requests));
  const [failure] = result.failures;
  const share = requests.length > 1 && h("p", {}, `${result.failures.length} of ${requests.length} were not saved.`);
  if (failure) tellRefusal(failure, share, result.canUndo && undoButton());
  else if (!isRefusalFresh) tellDone(result);
  isRefusalFresh ||= Boolean(failure);
}

/**
 * Makes one change, and throws its refusal.
 * @param {Request} request
 */
export async function save(request) {
  const result = await inTurn(() => send([request]));
  if (result.failures.length > 0) throw result.failures[0];
  tellDone(result);
}

/** What cannot be taken back stays the next to be, so that a second `u` never reaches past it by mistake. */
export async function undoLast() {
  const result = await inTurn(async () => {
    const undos = undoable.at(-1);
    /** @type {string[]} */
    const said = [];
    for (const request of undos?.toReversed() ?? []) {
      const { said: more, failures: [failure] } = await send([request]);
      if (failure) return { said, failure, undos };
      said.push(...more);
      undos?.pop();
    }
    undoable.pop();
    return { said, undos };
  });
  const { said, failure, undos } = result;
  const skip = () => {
    undos?.pop();
    if (undos?.length === 0 && undoable.includes(undos)) undoable.splice(undoable.indexOf(undos), 1);
    tell([h("p", {}, "That change stays."), undoable.length > 0 && undoButton()]);
  };
  if (failure) tellRefusal(failure, h("p", {}, "Not undone."), h("button", { onclick: skip }, "Leave it"));
  else tellDone({ said: undos ? said : ["Nothing to undo in this tab. History can undo any operation."], canUndo: false });
}
