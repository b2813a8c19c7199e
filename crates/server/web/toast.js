// The one message that tells what a change did.

import { fill, h } from "../../docs/web/shared/dom.js";

const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));

/**
 * @param {import("./types.js").Leaf[]} content
 * @param {string} [tone]
 */
export function tell(content, tone = "") {
  const close = h("button", { class: "quiet", "aria-label": "Close this message", onclick: closeToast }, "×");
  fill(toast, h("div", { class: `toast ${tone}` }, content, close));
}

export function closeToast() {
  fill(toast);
}
