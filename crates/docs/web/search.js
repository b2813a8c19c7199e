// Finds the pages that hold every word of a query.

import { childrenOf, nameOf, treeOf } from "./data.js";

/** @import { Concept, Tree } from "./data.js" */
/** @typedef {{words: RegExp[], phrase: RegExp, any: RegExp}} Query */

const MAX_WORDS = 12;
const INLINE_TAGS = new Set(["a", "code", "del", "em", "span", "strong", "sup"]);

/** @type {Map<Concept, {text: string, headings: string}>} */
const texts = new Map();

/** The start of a word, or of a part of one such as `maxAge`. */
const WORD_START = String.raw`(?:(?<![\p{L}\p{N}])|(?<=\p{Ll})(?=\p{Lu}))`;
const GAP = String.raw`[\s_.\-]*`;
/** These scripts have no spaces, and a sign needs none. */
const STARTS_ANYWHERE = /^(?:[^\p{L}\p{N}]|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}])/u;

/**
 * Words match where a word starts, in any case. Words in double quotes match together.
 * @param {string} text
 * @returns {Query | undefined}
 */
export function parseQuery(text) {
  const terms = (text.normalize().match(/"[^"]*"|[^\s"]+/g) ?? []).map((term) => term.replaceAll('"', "").trim());
  const patterns = terms.filter(Boolean).slice(0, MAX_WORDS).map(patternOf);
  if (patterns.length === 0) return undefined;
  return {
    words: patterns.map((pattern) => new RegExp(pattern, "gu")),
    phrase: new RegExp(patterns.join(GAP), "u"),
    any: new RegExp(`(${patterns.toSorted((a, b) => b.length - a.length).join("|")})`, "u"),
  };
}

/**
 * It spells out both cases, since the flag `i` would hide where a part starts.
 * @param {string} term
 * @returns {string}
 */
function patternOf(term) {
  const escaped = term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const anyCase = escaped.replace(/\p{L}/gu, (letter) => `(?:${[...new Set([letter, letter.toLowerCase(), letter.toUpperCase()])].join("|")})`);
  return (STARTS_ANYWHERE.test(term) ? "" : WORD_START) + anyCase.replace(/\s+/g, "\\s+");
}

/**
 * The concepts that match, best first: by title, then headings and tags, then how dense the words are in the text.
 * @param {Concept[]} concepts
 * @param {Query} query
 * @returns {Concept[]}
 */
export function search(concepts, query) {
  const scored = concepts.map((concept) => ({ concept, score: scoreOf(concept, query) }));
  return scored.filter(({ score }) => score > 0).toSorted((a, b) => b.score - a.score).map(({ concept }) => concept);
}

/**
 * @param {Concept} concept
 * @param {Query} query
 * @returns {number} 0 if a word is missing.
 */
function scoreOf(concept, { words, phrase }) {
  const { text, headings } = textsOf(concept);
  const name = nameOf(concept);
  const about = [concept.ref, ...concept.tags, concept.description, headings].join("\n");
  let score = 0;
  for (const word of words) {
    const times = text.match(word)?.length ?? 0;
    const density = times / (times + 0.5 + text.length / 8000);
    const gain = (name.search(word) >= 0 ? 4 : 0) + (about.search(word) >= 0 ? 1 : 0) + 2 * density;
    if (gain === 0) return 0;
    score += gain;
  }
  const shareOfName = (phrase.exec(name)?.[0].length ?? 0) / name.length;
  return score + 6 * (shareOfName || 0) + (words.length > 1 && phrase.test(text) ? 2 : 0);
}

/**
 * The text around the best match, or else the description.
 * @param {Concept} concept
 * @param {Query} query
 * @returns {string}
 */
export function excerptOf(concept, query) {
  const whole = textsOf(concept).text.trimStart();
  const text = whole.startsWith(nameOf(concept)) ? whole.slice(nameOf(concept).length) : whole;
  const match = query.phrase.exec(text) ?? query.any.exec(text);
  if (!match) return concept.description ?? "";
  const start = Math.max(0, match.index - 30);
  const before = text.slice(start, match.index);
  return `${start > 0 ? `…${before.replace(/^\S*\s/, "")}` : before}${text.slice(match.index, match.index + 160)}`;
}

/** @param {Concept} concept */
function textsOf(concept) {
  let known = texts.get(concept);
  if (!known) {
    const tree = treeOf(concept);
    const headings = childrenOf(tree).filter((node) => typeof node !== "string" && /^h\d$/.test(node[0]));
    known = { text: textOf(tree).normalize(), headings: headings.map(textOf).join("") };
    texts.set(concept, known);
  }
  return known;
}

/**
 * @param {Tree | string} node
 * @returns {string}
 */
export function textOf(node) {
  if (typeof node === "string") return node;
  const text = childrenOf(node).map(textOf).join("");
  return INLINE_TAGS.has(node[0]) ? text : `\n${text}\n`;
}
