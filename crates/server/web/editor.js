// The dialog that changes a record. It stands outside the view, so a redraw never loses what was typed.

import { fill, h } from "../../docs/web/shared/dom.js";
import { newerText, SCOPES } from "./card.js";
import { explained } from "./parts.js";
import { trialBox } from "./trial.js";

/** @import {Card} from "./types.js" */
/** @typedef {{label: string, box: HTMLTextAreaElement | HTMLSelectElement, of: (card: Card) => string | string[], advice?: string}} Field */

const KINDS = { decision: "Decision", constraint: "Constraint", rejection: "Rejection", exploration: "Open question" };

/** @type {(options: Record<string, string>) => HTMLSelectElement} */
const select = (options) => h("select", {}, Object.entries(options).map(([value, label]) => h("option", { value }, label)));
/** @type {(placeholder: string) => HTMLTextAreaElement} */
const list = (placeholder) => h("textarea", { rows: 2, placeholder, spellcheck: "false" });
/** @type {(text: string) => string[]} */
const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

/** @type {(card: Card) => Record<string, Field>} By the name of each one's argument. */
const fieldsOf = ({ kind }) => ({
  statement: { label: "Statement", box: h("textarea", { rows: 2, required: true }), of: (card) => card.statement },
  reason: { label: "Reason", box: h("textarea", { rows: 3 }), of: (card) => card.reason ?? "" },
  kind: { label: "Kind", box: select(kind === "goal" ? { goal: "Goal" } : KINDS), of: (card) => card.kind },
  scope: { label: "Scope", box: select(SCOPES), of: (card) => card.scope ?? "team" },
  files: { label: "Files", box: list("All files"), of: (card) => card.fields.relatedFiles ?? [], advice: "A path or glob on each line" },
  cues: { label: "Cues", box: list(""), of: (card) => card.fields.cues ?? [], advice: "Words that bring it up, one on each line" },
  alternatives: { label: "Alternatives", box: list(""), of: (card) => card.fields.alternatives ?? [], advice: "One on each line" },
  checks: { label: "Checks", box: list("{command: git push, with: [--force, -f]}"), of: (card) => card.checks?.map(({ text }) => text) ?? [], advice: "One on each line, in YAML" },
});

/**
 * @param {Card} card
 * @param {(changes: Record<string, unknown>) => Promise<void>} save
 */
export function openEditor(card, save) {
  const fields = fieldsOf(card);
  const refusal = h("div", { class: "notice bad", role: "alert", hidden: true });
  const title = h("h2", { id: "editor-title" });
  const submit = h("button", { class: "primary" });
  const trial = trialBox("edited", () => ({ checks: lines(fields.checks.box.value), files: lines(fields.files.box.value) }));
  /** @type {Map<Field, string>} What each box would hold if the user had not touched it. */
  const untouched = new Map();
  /** @type {(field: Field) => boolean} */
  const isTyped = (field) => untouched.has(field) && untouched.get(field) !== field.box.value;
  let version = card.version;

  /**
   * Makes this the version that a save changes. What the user typed stays, and the rest follows the record.
   * @param {Card} seen
   */
  const startFrom = (seen) => {
    version = seen.version;
    for (const field of Object.values(fields)) {
      const text = [field.of(seen)].flat().join("\n");
      if (!isTyped(field)) field.box.value = text;
      untouched.set(field, text);
    }
    const isCandidate = seen.fields.status === "candidate";
    fill(title, isCandidate ? "Edit the candidate" : "Edit the record");
    fill(submit, isCandidate ? "Save and approve" : "Save");
  };
  startFrom(card);

  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (submit.disabled) return;
    submit.disabled = true;
    const typed = Object.entries(fields).filter(([, field]) => isTyped(field));
    const changes = typed.map(([name, { box, of }]) => [name, Array.isArray(of(card)) ? lines(box.value) : box.value]);
    try {
      await save({ version, ...Object.fromEntries(changes) });
      dialog.close();
    } catch (thrown) {
      const failure = /** @type {import("./api.js").Failure} */ (thrown);
      if (failure.current?.isEditable) startFrom(failure.current);
      fill(refusal, h("p", {}, explained(failure)), newerText(failure.current)).hidden = submit.disabled = false;
      refusal.scrollIntoView({ block: "center" });
    }
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    // A statement is one line, so Enter can save it. A trial's path must not.
    const saves = event.target === fields.statement.box || event.ctrlKey || event.metaKey;
    if (saves || event.target instanceof HTMLInputElement) event.preventDefault();
    // A key that is held down must not save over the newer text that a refusal shows.
    if (saves && !event.repeat) form.requestSubmit();
  };
  const boxes = Object.entries(fields).map(([name, { label, box, advice }]) => {
    box.id = name;
    return h("div", { class: `field ${name}-field` }, h("div", { class: "heading" }, h("label", { for: name }, label), advice && h("span", { class: "muted small" }, advice)), box);
  });
  for (const { box } of [fields.checks, fields.files]) box.addEventListener("input", trial.run);
  const form = h(
    "form",
    { class: "stack", onsubmit, onkeydown },
    title,
    h("div", { class: "fields" }, boxes),
    trial.element,
    refusal,
    h("footer", { class: "row" }, submit, h("button", { type: "button", onclick: () => dialog.close() }, "Cancel")),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { class: "card", "aria-labelledby": "editor-title", onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  const statement = /** @type {HTMLTextAreaElement} */ (fields.statement.box);
  statement.setSelectionRange(statement.value.length, statement.value.length);
}
