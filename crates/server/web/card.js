// One record: its words, its reason, where it came from and what it is tied to.

import { count, h } from "../../docs/web/shared/dom.js";
import { badge, capitalised, when, withCode } from "./parts.js";
import { href } from "./route.js";

/** @import {Card, Leaf} from "./types.js" */

/** @type {Record<string, string | undefined>} */
const TONES = { locked: "good", decided: "good", done: "good", leaning: "warn", candidate: "accent", blocking: "bad", significant: "bad" };
/** @type {Record<string, string | undefined>} */
const KINDS = { exploration: "open question", abandoned: "abandoned attempt" };
/** @type {Record<string, string>} */
export const SCOPES = { team: "The team, through Git", me: "Only you, in this repository", everywhere: "You, in every project" };
/** A longer title, such as a whole note, is set as prose. */
const LONGEST_HEADING = 160;
/** Entries of these kinds may share an id. */
const SHAPE_KINDS = new Set(["surface", "capability", "part"]);
/** Fields that the card shows in another form, or that mean nothing to a reader. */
const SHOWN_ELSEWHERE = new Set(
  "status changedAt relatedFiles missingFiles supersedes supersededBy dependsOn between severity title reason commitment noteKind judged scope checks cues annotates stale".split(" "),
);
/** Fields that are worth their room in a list. */
const SHOWN_IN_LISTS = new Set(
  "alternatives openQuestions successCriteria inScope outOfScope antiGoals revivalCondition resolution forbids".split(" "),
);

/**
 * @param {Card} card
 * @param {object} [options]
 * @param {boolean} [options.isWhole]
 * @param {string[]} [options.implied] Kinds and statuses that the heading above already gives.
 * @param {Leaf} [options.footer]
 * @param {(index: number) => Leaf} [options.sideFooter]
 * @returns {HTMLElement}
 */
export function recordCard(card, { isWhole = false, implied = [], footer, sideFooter } = {}) {
  const title = card.kind === "tension" ? capitalised(card.statement) : card.statement || "Scope";
  const rows = facts(card, isWhole);
  const sides = card.sides?.map((side, index) => {
    return recordCard({ ...side, relations: side.relations?.filter(({ id }) => id !== card.id) }, { footer: sideFooter?.(index) });
  });
  return h(
    "article",
    { class: `record ${card.isLive === false ? "closed" : ""} ${title.length > LONGEST_HEADING ? "wordy" : ""}` },
    h(
      "header",
      {},
      isWhole ? h("h2", {}, title) : h("h3", {}, h("a", { href: href("record", { id: card.id, group: SHAPE_KINDS.has(card.kind) ? card.kind : undefined }) }, title)),
      h("p", { class: "row muted small" }, labels(card, implied), when(card.fields.changedAt)),
    ),
    card.detail && h("p", { class: "prose muted" }, card.detail),
    sides && h("div", { class: "sides" }, sides),
    rows.length > 0 && h("dl", { class: "facts" }, rows),
    footer,
  );
}

/**
 * @param {Card} card
 * @param {string[]} implied
 */
function labels({ kind, fields, isLive, scope = /** @type {string | undefined} */ (fields.scope) }, implied) {
  const status = kind === "tension" && isLive ? String(fields.severity ?? "significant") : (fields.status ?? "active");
  const words = [String(fields.noteKind ?? kind), status, scope === "me" ? "private" : (scope ?? "team")].filter((word) => !["active", "exploring", "team", "duplicate", ...implied].includes(word));
  return words.map((word) => badge(KINDS[word] ?? word.replaceAll("_", " "), TONES[word]));
}

/**
 * @param {Card} card
 * @param {boolean} isWhole
 * @returns {HTMLElement[]}
 */
function facts({ id, reason, source, fields, quotes = [], relations = [], moreRelations, doubt, scope, checks = [], document, waits }, isWhole) {
  /** @type {Map<string, Leaf[]>} */
  const rows = new Map();
  /** @type {(label: string, value: Leaf) => void} */
  const add = (label, value) => void rows.set(label, [...(rows.get(label) ?? []), value]);

  if (reason) add("Reason", reason);
  for (const quote of quotes) add("Said", h("q", {}, quote.text));
  // What follows a candidate's doubt is advice for the agent.
  const worry = fields.status === "candidate" ? doubt?.split("; ")[0] : (doubt ?? fields.stale);
  if (typeof worry === "string" && worry) add("In doubt", h("span", {}, withCode(capitalised(worry))));
  if (document) add("Source", h("code", {}, document));
  for (const { text, words, fault } of checks) {
    add("Rules out", h("span", {}, words ? withCode(words) : [badge("not applied", "bad"), " ", ...withCode(fault ?? "")]));
    if (fault) add("Rules out", h("code", { class: "muted" }, text));
  }
  for (const other of relations.filter(({ how, isLive }) => isWhole || isLive || how !== "Tension")) {
    const link = other.id && h("a", { href: href("record", { id: other.id, group: other.kind }), class: !other.isLive && "gone" }, other.statement);
    add(other.how, link || other.statement);
  }
  if (moreRelations) add("Also tied to", count(moreRelations, "more record"));
  const files = fields.relatedFiles?.map((file) => h("span", {}, h("code", {}, file), fields.missingFiles?.includes(file) && badge("missing", "warn")));
  if (files?.length) add("Files", h("span", { class: "row files" }, files));
  // Before sharing, the user should see all that Git would get.
  if (fields.cues && (isWhole || waits === "private")) add("Cues", h("span", { class: "row files" }, fields.cues.map((cue) => badge(cue))));
  if (scope && isWhole) add("For", SCOPES[scope]);
  for (const [name, value] of Object.entries(fields)) {
    if (isWhole ? SHOWN_ELSEWHERE.has(name) : !SHOWN_IN_LISTS.has(name)) continue;
    const label = capitalised(name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));
    for (const item of [value].flat()) add(label, plain(item));
  }
  if (isWhole) add("Id", h("code", {}, id));
  if (isWhole && source && !document) add("Stored in", h("code", {}, source));
  return [...rows].flatMap(([label, values]) => [h("dt", {}, label), h("dd", {}, values.map((value) => h("div", {}, value)))]);
}

/**
 * What a record says now, for a write that came too late.
 * @param {Card | null | undefined} card Null if it is gone.
 * @returns {Leaf}
 */
export function newerText(card) {
  if (card === undefined) return false;
  if (card === null) return h("p", {}, "It has been dismissed or removed.");
  const words = [card, ...(card.sides ?? [])].map((one) => [
    h("p", {}, h("strong", {}, one.statement), " ", labels(one, [one.kind])),
    (one.reason || one.detail) && h("p", { class: "prose" }, one.reason || one.detail),
  ]);
  return h("section", { class: "newer", "aria-label": "What it says now" }, words.flat());
}

/** @param {any} value */
function plain(value) {
  if (typeof value === "string") return (/^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(value) && when(value)) || value;
  return typeof value?.title === "string" ? value.title : JSON.stringify(value);
}

/** @type {(cards: Card[], implied?: string[]) => HTMLElement} */
export const cardList = (cards, implied) => h("div", { class: "card list" }, cards.map((card) => recordCard(card, { implied })));
