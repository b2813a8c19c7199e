// A box that holds a command or a snippet against checks. Nothing is run or saved.

import { fill, h } from "../../docs/web/shared/dom.js";
import { call } from "./api.js";
import { explained, withCode } from "./parts.js";

const TYPING_MILLISECONDS = 250;

/**
 * @param {string} id Makes its fields' ids unique.
 * @param {() => {checks: string[], files: string[]}} current
 * @returns {{element: HTMLElement, run: () => void}}
 */
export function trialBox(id, current) {
  const attributes = { class: "mono", spellcheck: "false", autocapitalize: "off", oninput: run };
  const path = h("input", { id: `${id}-path`, placeholder: "src/main.rs", ...attributes });
  const text = h("textarea", { id: `${id}-text`, rows: 2, placeholder: "git push --force", ...attributes });
  const result = h("div", { class: "notice", role: "status", hidden: true });
  let [typing, newest] = [0, 0];

  function run() {
    clearTimeout(typing);
    const number = ++newest;
    // An old answer must not stand beside new text.
    result.hidden = true;
    if (!text.value.trim() && !path.value.trim()) return;
    typing = setTimeout(async () => {
      const example = path.value.trim() ? { path: path.value.trim(), content: text.value } : { command: text.value };
      const [tone, lines] = await judge({ ...current(), example });
      if (number !== newest) return;
      result.className = `notice ${tone}`;
      fill(result, lines.map((line) => h("p", {}, line))).hidden = false;
    }, TYPING_MILLISECONDS);
  }

  const element = h(
    "div",
    { class: "stack trial" },
    h("div", { class: "field" }, h("label", { for: text.id }, "Try a command or a snippet"), text),
    h("div", { class: "field" }, h("label", { for: path.id }, "The snippet's file"), path),
    result,
  );
  return { element, run };
}

/**
 * @param {{checks: string[], files: string[], example: object}} trial
 * @returns {Promise<[string, import("./types.js").Leaf[][]]>} A tone, and lines.
 */
async function judge(trial) {
  if (trial.checks.length === 0) return ["warn", [["There is no check to try it against."]]];
  try {
    /** @type {{broken: string[], isUnchecked: boolean}} */
    const { broken, isUnchecked } = await call("try", trial);
    if (broken.length > 0) return ["bad", broken.map((words) => withCode(`Caught by the check against ${words}.`))];
    if (isUnchecked) return ["warn", [withCode("Not checked: `code` and `import` do not parse this language. A `text` check would read it.")]];
    return ["good", [["command" in trial.example ? "Allowed, as a command. For a snippet, name its file." : "Allowed."]]];
  } catch (failure) {
    return ["warn", [explained(/** @type {import("./api.js").Failure} */ (failure))]];
  }
}
