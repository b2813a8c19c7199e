// Turns a page's tree into elements.

import { h, isSafeLink } from "./shared/dom.js";
import { childrenOf, conceptsByRef, decoded, nameOf, pageAddress } from "./data.js";

/** @import { Concept, Tree } from "./data.js" */
/** @import { Query } from "./search.js" */

/**
 * @param {Tree} tree
 * @param {Concept} concept The page that the tree belongs to.
 * @param {Query} [query] Words to mark.
 * @returns {HTMLElement}
 */
export function render(tree, concept, query) {
  const [tag, traits] = tree;
  const children = childrenOf(tree).flatMap((node) => (typeof node === "string" ? marked(node, query) : render(node, concept, query)));
  if (traits.href) return webLink(traits.href, children);
  const attributes = {
    class: traits.class,
    title: traits.title,
    start: traits.start,
    // Not `id`, with which a page could take the name of one of the Inspector's own elements.
    "data-at": traits.at,
    "data-label": traits.label || undefined,
    href: tag === "a" && pageAddress(traits.page ?? concept.ref, decoded(traits.fragment ?? "")),
  };
  if (tag === "pre") return h("pre", attributes, h("code", {}, children));
  const element = h(tag, attributes, children);
  return tag === "table" ? h("div", { class: "scrolls" }, element) : element;
}

/**
 * Text with the words of a query marked.
 * @param {string} text
 * @param {Query} [query]
 * @returns {(HTMLElement | string)[]}
 */
export function marked(text, query) {
  return query ? text.split(query.any).map((part, index) => (index % 2 ? h("mark", {}, part) : part)) : [text];
}

/**
 * A link that opens in a new tab, or only its text if the address is not one of the web.
 * @param {string} address
 * @param {(HTMLElement | string)[]} [label]
 * @returns {HTMLElement}
 */
export function webLink(address, label = [address]) {
  if (!isSafeLink(address) || address.startsWith("#")) return h("span", {}, label);
  return h("a", { href: address, class: "external", target: "_blank", rel: "noopener noreferrer" }, label);
}

/**
 * @param {string} ref
 * @returns {HTMLElement}
 */
export function pageLink(ref) {
  const concept = conceptsByRef.get(ref);
  return h("a", { href: pageAddress(ref) }, concept ? nameOf(concept) : ref);
}

/**
 * A list that shows `step` items, and more at the press of a button.
 * @template Item
 * @param {Item[]} items
 * @param {number} step
 * @param {(item: Item) => HTMLElement | (HTMLElement | string | false | undefined)[]} content
 * @param {string} [className]
 * @returns {HTMLElement}
 */
export function growingList(items, step, content, className = "") {
  const list = h("ul", { class: `plain-list ${className}` });
  const button = h("button", { class: "quiet more", onclick: () => grow().at(0)?.querySelector("a")?.focus() });
  const grow = () => {
    const added = items.slice(list.children.length, list.children.length + step).map((item) => h("li", {}, content(item)));
    list.append(...added);
    const left = items.length - list.children.length;
    button.hidden = left === 0;
    button.textContent = left > step ? `Show ${step} more of ${left.toLocaleString("en")}` : `Show ${left} more`;
    return added;
  };
  grow();
  return h("div", {}, list, button);
}
