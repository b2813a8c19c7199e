// Small pieces that several views use.

import { h } from "../../docs/web/shared/dom.js";
import { href, route } from "./route.js";

/** @import {Leaf, Page, Problem} from "./types.js" */

const RELATIVE = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

/** @type {(text: string) => string} */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(number: number) => string} */
export const figure = (number) => number.toLocaleString("en");

/** @type {(text: string | number, tone?: string) => HTMLElement} */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** @type {(key: string) => HTMLElement} */
export const keyCap = (key) => h("kbd", { "aria-hidden": true }, key);

/**
 * Forge's own words, with what is in backticks set as code.
 * @param {string} text
 * @returns {Leaf[]}
 */
export function withCode(text) {
  return text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/** @type {(problem: Problem) => Leaf[]} */
export const explained = ({ message, hint }) => withCode(`${capitalised(message)}.${hint ? ` ${capitalised(hint)}.` : ""}`);

/**
 * An empty state.
 * @param {string} heading
 * @param {string} advice
 * @returns {HTMLElement}
 */
export function empty(heading, advice) {
  return h("div", { class: "empty card" }, h("h2", {}, heading), h("p", {}, withCode(advice)));
}

/**
 * A section's heading, with a note at its right.
 * @param {string} title
 * @param {...Leaf} note
 * @returns {HTMLElement}
 */
export function heading(title, ...note) {
  return h("header", { class: "heading" }, h("h2", {}, title), h("span", { class: "muted small" }, note));
}

/**
 * A time: relative within a week, else a date.
 * @param {string | undefined} text
 * @returns {Leaf}
 */
export function when(text) {
  const date = new Date(text ?? "");
  if (Number.isNaN(date.getTime())) return null;
  return h("time", { datetime: text, title: date.toLocaleString(), class: "relative" }, ago(date));
}

/** Keeps the times true on a page that stays open. */
export function refreshTimes() {
  for (const time of document.querySelectorAll("time.relative")) {
    const text = ago(new Date(time.getAttribute("datetime") ?? ""));
    if (time.textContent !== text) time.textContent = text;
  }
}

/** @param {Date} date */
function ago(date) {
  const minutes = Math.floor((Date.now() - date.getTime()) / 60_000);
  if (minutes < -1 || minutes >= 7 * 24 * 60) return date.toLocaleDateString("en", { dateStyle: "medium" });
  if (minutes < 1) return "just now";
  if (minutes < 60) return RELATIVE.format(-minutes, "minute");
  return minutes < 24 * 60 ? RELATIVE.format(-Math.floor(minutes / 60), "hour") : RELATIVE.format(-Math.floor(minutes / 1440), "day");
}

/**
 * @param {number} value
 * @param {number} max
 * @param {string} label
 * @returns {HTMLElement}
 */
export function bar(value, max, label) {
  return h("progress", { value, max, "aria-label": label });
}

/**
 * Links that each set one parameter of this view, and go to its first page.
 * @param {string} label
 * @param {"group" | "days"} name
 * @param {[string | number | undefined, string, number?][]} options A value, its label and perhaps a count.
 * @returns {HTMLElement}
 */
export function filters(label, name, options) {
  const { name: view, parameters } = route();
  const links = options.map(([value, text, total]) => {
    const attributes = { id: `${name}-${value}`, href: href(view, { ...parameters, offset: 0, [name]: value }), "aria-current": parameters[name] === value };
    return h("a", attributes, text, total !== undefined && h("span", { class: "muted small" }, figure(total)));
  });
  return h("nav", { class: "filters", "aria-label": label }, links);
}

/**
 * Links to the pages before and after, if there are any.
 * @param {Page<unknown>} page
 * @returns {Leaf}
 */
export function pager({ items, offset, length, total }) {
  if (offset === 0 && total <= length) return null;
  const { name, parameters } = route();
  /** @type {(to: number) => string} */
  const at = (to) => href(name, { ...parameters, offset: Math.max(to, 0) });
  return pageLinks(
    ["Previous", offset > 0 && at(offset - length)],
    `${figure(offset + 1)}–${figure(offset + items.length)} of ${figure(total)}`,
    ["Next", offset + length < total && at(offset + length)],
  );
}

/**
 * @param {[string, string | false]} back A label and an address, if there is such a page.
 * @param {string} position
 * @param {[string, string | false]} forward
 * @returns {HTMLElement}
 */
export function pageLinks(back, position, forward) {
  const [first, last] = [back, forward].map(([label, to]) => (to ? h("a", { href: to }, label) : h("span", { class: "spent" }, label)));
  return h("nav", { class: "pager small", "aria-label": "Pages" }, first, h("span", { class: "muted" }, position), last);
}
