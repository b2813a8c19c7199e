// Builds elements. Strings become text nodes, so nothing that passes through here is parsed as HTML.

/** @typedef {Node | string | number | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} Attributes */

/**
 * An element. A function under `onclick` and the like becomes a listener. `true` sets an empty
 * attribute (or "true", for `aria-*`); `false`, `null` and `undefined` set none.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name === "href" && !isSafeLink(String(value))) continue;
    else element.setAttribute(name, value === true && !name.startsWith("aria-") ? "" : String(value));
  }
  return fill(element, ...children);
}

/**
 * Replaces the children of `parent`, leaving out `false`, `null` and `undefined`.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {...Child} children
 * @returns {Parent}
 */
export function fill(parent, ...children) {
  const content = document.createDocumentFragment();
  for (const child of children.flat()) {
    if (child === false || child === null || child === undefined) continue;
    content.append(typeof child === "number" ? String(child) : child);
  }
  parent.replaceChildren(content);
  return parent;
}

/**
 * Whether following `address` only moves within the page, opens a web page or starts a mail.
 * @param {string} address
 * @returns {boolean}
 */
export function isSafeLink(address) {
  return /^(#|https?:\/\/|mailto:)/i.test(address);
}

/**
 * A number with its noun: "1 page", "1,204 pages".
 * @param {number} number
 * @param {string} noun
 * @param {string} [plural]
 * @returns {string}
 */
export function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}
