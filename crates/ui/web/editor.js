// The dialog that rewords a record. It stands outside the view, so a redraw never loses what was typed.

import { fill, h } from "../../inspector/web/shared/dom.js";
import { explained } from "./parts.js";

/**
 * @param {import("./types.js").Card} card
 * @param {(words: {statement: string, reason: string}) => Promise<void>} save
 */
export function openEditor(card, save) {
  const isCandidate = card.fields.status === "candidate";
  const statement = h("textarea", { id: "statement", rows: 2, required: true }, card.statement);
  const reason = h("textarea", { id: "reason", rows: 4 }, card.reason);
  const refusal = h("p", { class: "notice bad", role: "alert", hidden: true });
  const submit = h("button", { class: "primary" }, isCandidate ? "Save and approve" : "Save");

  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (submit.disabled) return;
    submit.disabled = true;
    try {
      await save({ statement: statement.value, reason: reason.value });
      dialog.close();
    } catch (problem) {
      fill(refusal, explained(/** @type {Error} */ (problem))).hidden = submit.disabled = false;
    }
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    // A statement is one line, so Enter can save it.
    if (event.key !== "Enter" || event.isComposing || !(event.target === statement || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  };
  const form = h(
    "form",
    { class: "stack", onsubmit, onkeydown },
    h("h2", { id: "editor-title" }, isCandidate ? "Edit the candidate" : "Edit the record"),
    h("div", { class: "field" }, h("label", { for: "statement" }, "Statement"), statement),
    h("div", { class: "field" }, h("label", { for: "reason" }, "Reason"), reason),
    refusal,
    h("footer", { class: "row" }, submit, h("button", { type: "button", onclick: () => dialog.close() }, "Cancel")),
  );
  /** @type {HTMLDialogElement} */
  const dialog = h("dialog", { class: "card", "aria-labelledby": "editor-title", onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  statement.setSelectionRange(statement.value.length, statement.value.length);
}
