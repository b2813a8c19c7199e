// Shape: surfaces, capabilities and parts as a graph, beside the same as a list.

import { count, fill, h } from "../../../docs/web/shared/dom.js";
import { Graph, groupColours, swatch } from "../../../docs/web/shared/graph.js";
import { badge, capitalised, empty } from "../parts.js";
import { href } from "../route.js";

/** @import {Leaf} from "../types.js" */
/** @typedef {{key: string, id: string, kind: string, name: string, purpose: string, state: string}} Entry */
/** @typedef {{summary: string, entries: Entry[], links: {from: string, to: string}[], omitted: number}} Shape */

const KINDS = { surface: "Surfaces", capability: "Capabilities", part: "Parts" };

const panel = h("aside", { class: "card stack entries", id: "entries", "data-pane": true, "aria-label": "Entries" });
/** @type {Graph | undefined} It outlives a redraw, so that it keeps its camera. */
let graph;
/** @type {Shape} */
let shape = { summary: "", entries: [], links: [], omitted: 0 };
/** @type {string | null} */
let selected = null;

export const title = "Shape";

/**
 * @param {Shape} data
 * @returns {Leaf[]}
 */
export function render(data) {
  const summary = data.summary && h("p", { class: "prose muted" }, data.summary);
  if (data.entries.length === 0) {
    return [summary, empty("No shape yet", "Ask your agent to map the project: its surfaces, its capabilities and the parts behind them. It does so with `forge_update_shape`.")];
  }
  graph ??= new Graph({ label: "Surfaces, capabilities and parts", onSelect: describe });
  const isSame = JSON.stringify(data) === JSON.stringify(shape);
  shape = data;
  if (!isSame) graph.setData(nodes(), data.links);
  describe(selected);
  return [
    summary,
    data.omitted > 0 && h("p", { class: "notice" }, `The graph leaves out ${count(data.omitted, "entry", "entries")}. The search finds them.`),
    h("div", { class: "columns shape" }, h("div", { class: "card drawing" }, graph.element), panel),
  ];
}

const nodes = () => shape.entries.map(({ key, name, kind }) => ({ id: key, label: name, group: capitalised(kind) }));

/** @param {string | null} id */
function describe(id) {
  const entry = shape.entries.find((known) => known.key === id);
  selected = entry?.key ?? null;
  if (!entry) {
    fill(panel, Object.entries(KINDS).map(([kind, label]) => list(label, (other) => other.kind === kind)));
    return;
  }
  /** @type {(from: string | null, to: string | null) => boolean} */
  const isLinked = (from, to) => shape.links.some((link) => link.from === from && link.to === to);
  fill(
    panel,
    h("button", { class: "quiet back-button", onclick: () => select(null) }, "← All entries"),
    h("h2", {}, entry.name),
    h("p", { class: "row" }, badge(entry.kind), entry.state !== "active" && badge(entry.state, "warn")),
    h("p", { class: "prose" }, entry.purpose),
    list("Depends on", (other) => isLinked(id, other.key)),
    list("Used by", (other) => isLinked(other.key, id)),
    h("a", { class: "small", href: href("record", { id: entry.id, group: entry.kind }) }, "Details and history"),
  );
}

/** @param {string | null} id */
function select(id) {
  graph?.select(id);
  describe(id);
  panel.querySelector("button")?.focus({ preventScroll: true });
}

/**
 * @param {string} label
 * @param {(entry: Entry) => boolean} holds
 */
function list(label, holds) {
  const colours = groupColours(nodes());
  const items = shape.entries.filter(holds).map(({ key, kind, name }) => {
    return h("li", {}, h("button", { class: "quiet", onclick: () => select(key) }, swatch(colours.get(capitalised(kind))), name));
  });
  return items.length > 0 && h("section", {}, h("h3", { class: "label" }, label), h("ul", { class: "plain-list" }, items));
}
