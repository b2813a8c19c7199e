// The brief, character for character, with its size.

import { h } from "../../docs/web/shared/dom.js";
import { badge, bar, figure, heading } from "./parts.js";

/**
 * @param {string} title
 * @param {import("./types.js").Brief} brief
 * @returns {HTMLElement}
 */
export function briefPanel(title, { text, bytes, budget, omitted }) {
  const leftOut = omitted.map(({ what, count }) => badge(`${what}: ${figure(count)}`, "warn"));
  return h(
    "section",
    { class: "card stack", "aria-label": title },
    heading(title, `${figure(bytes)} of ${figure(budget)} bytes`),
    bar(bytes, budget, "Share of the budget used"),
    h("p", { class: "row muted small" }, omitted.length > 0 ? ["Left out", ...leftOut] : "Exactly as an agent gets it. Nothing is left out."),
    h("pre", { class: "brief" }, text.split(/(?<=\n)/).map(line)),
  );
}

/** @param {string} text */
function line(text) {
  if (text.startsWith("#")) return h("span", { class: "section" }, text);
  // The ids at the ends of lines are for the agent, and should not compete with the words.
  const [, words, id] = /^([^]*?)( [([][a-z]+_\w+[)\]]\n)?$/.exec(text) ?? [];
  return h("span", { class: text.startsWith("- ") && "item" }, words, id && h("span", { class: "muted" }, id));
}
