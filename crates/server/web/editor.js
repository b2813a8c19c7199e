// The dialog that rewords a record. It stands outside the view, so a redraw never loses what was typed.

import { fill, h } from "../../docs/web/shared/dom.js";
import { newerText } from "./card.js";
import { explained } from "./parts.js";

/**
 * @param {import("./types.js").Card} card
 * @param {(words: {version?: string, statement?: string, reason?: string}) => Promise<void>} save
 */
export function openEditor(card, save) {
  const statement = h("textarea", { id: "statement", rows: 2, required: true });
  const reason = h("textarea", { id: "reason", rows: 4 });
  const refusal = h("div", { class: "notice bad", role: "alert", hidden: true });
  const title = h("h2", { id: "editor-title" });
  const submit = h("button", { class: "primary" });
  /** @type {(box: HTMLTextAreaElement) => string | undefined} */
  const typed = (box) => (box.value === box.defaultValue ? undefined : box.value);
  let version = card.version;

  /**
   * Makes this the version that a save changes. What the user typed stays, and the rest follows the record.
   * @param {import("./types.js").Card} seen
   */
  const startFrom = (seen) => {
    version = seen.version;
    for (const [box, text] of /** @type {const} */ ([[statement, seen.statement], [reason, seen.reason ?? ""]])) {
      const value = typed(box) ?? text;
      box.defaultValue = text;
      box.value = value;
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
    try {
      await save({ version, statement: typed(statement), reason: typed(reason) });
      dialog.close();
    } catch (thrown) {
      const failure = /** @type {import("./api.js").Failure} */ (thrown);
      if (failure.current?.isEditable) startFrom(failure.current);
      fill(refusal, h("p", {}, explained(failure)), newerText(failure.current)).hidden = submit.disabled = false;
    }
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    // A statement is one line, so Enter can save it.
    if (event.key !== "Enter" || event.isComposing || !(event.target === statement || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    // A key that is held down must not save over the newer text that a refusal shows.
    if (!event.repeat) form.requestSubmit();
  };
  const form = h(
    "form",
    { class: "stack", onsubmit, onkeydown },
    title,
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
