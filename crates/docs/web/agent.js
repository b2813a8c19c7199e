// How to connect an agent, and what it will do with the docs.

import { h } from "./shared/dom.js";
import { report } from "./data.js";

/** @returns {HTMLElement} */
export function agentView() {
  const { activation, agentPreview } = report;
  /** @type {(heading: string, ...content: (HTMLElement | HTMLElement[])[]) => HTMLElement} */
  const card = (heading, ...content) => h("section", { class: "card stack" }, h("h2", {}, heading), ...content);
  const steps = agentPreview.sequence.map(({ purpose, example }) => h("li", {}, h("p", {}, purpose), h("pre", {}, example)));
  const questions = agentPreview.suggestedQuestions.map((question) => h("li", {}, question));
  return h(
    "main",
    { class: "page agent" },
    activation
      ? card("Connect an agent", activation.artifacts.map(({ label, body }) => copyable(label, body)), copyable("Then give it this first prompt", activation.firstPrompt))
      : card("Connect an agent", h("p", {}, "Run ", h("code", {}, "forge docs activate"), " on the same docs, with ", h("code", {}, "--client"), ", for a configuration to paste.")),
    card("What the agent does", h("ol", { class: "stack" }, steps), h("p", { class: "muted" }, agentPreview.citationGuidance)),
    questions.length > 0 && card("Questions to try", h("ul", {}, questions)),
  );
}

/**
 * @param {string} label
 * @param {string} text
 * @returns {HTMLElement}
 */
function copyable(label, text) {
  const block = h("pre", {}, text);
  const button = h("button", { "aria-live": "polite" }, "Copy");
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      // The browser may refuse; the user can then copy by key.
      getSelection()?.selectAllChildren(block);
      button.textContent = "Selected";
    }
  });
  return h("div", {}, h("div", { class: "row" }, h("p", { class: "grow" }, label), button), block);
}
