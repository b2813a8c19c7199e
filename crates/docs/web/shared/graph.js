// A graph to pan, zoom and select in. A canvas draws dots and lines; the labels that fit are real text above it.

import { fill, h } from "./dom.js";
import { bounds, layOut } from "./layout.js";

/** @typedef {{id: string, label: string, group: string}} GraphNode */
/** @typedef {{x: number, y: number, width: number}} Box Where a label is. */
/** @typedef {{from: string, to: string}} GraphEdge */
/**
 * A node as drawn. `home` is its place in the layout; `x`, `y` and `radius` are pixels.
 * @typedef {object} Dot
 * @property {GraphNode} node
 * @property {{x: number, y: number}} home
 * @property {Set<Dot>} neighbours
 * @property {boolean} matches
 * @property {number} x
 * @property {number} y
 * @property {number} radius
 * @property {{element: HTMLElement, width: number}} [label]
 */

const COLOURS = 8;
/** More lines than this would only be a fog. A node under the pointer still shows all of its own. */
const MAX_LINES = 12_000;
const LABEL_HEIGHT = 18;
const LABEL_CHARACTERS = 34;
/** Up to this many nodes, every label is tried and every line has an arrow. */
const SMALL_GRAPH = 60;
/** @type {Record<string, [number, number] | undefined>} */
const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const GRAPH_KEYS =
  "Arrow keys move between nodes, and Page Up and Page Down go through all of them. Enter selects and Escape clears. " +
  "Shift with an arrow key pans, plus and minus zoom, and 0 fits.";

/** Append `element` to a parent that has a height, then call `setData`. */
export class Graph {
  /** @type {Map<string, Dot>} The best linked first, which is the order in which they get labels. */
  #dots = new Map();
  /** @type {[Dot, Dot][]} Those of hubs last. */
  #lines = [];
  /** @type {Map<string, number>} */
  #colours = new Map();
  /** @type {Dot | undefined} */
  #selected;
  /** @type {Dot | undefined} The dot under the pointer or the keyboard's cursor. */
  #active;
  /** @type {(node: GraphNode) => boolean} */
  #keep = () => true;
  /** @type {Map<number, {x: number, y: number}>} */
  #pointers = new Map();
  /** The layout's point at the centre of the view, and the magnification of the whole graph's fit. */
  #camera = { x: 0, y: 0, zoom: 1 };
  #extent = { width: 0, height: 0 };
  #dragged = 0;
  #drawPending = false;
  #onSelect;
  #canvas = h("canvas", { "aria-hidden": true });
  #pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  #labels = h("div");
  #legend = h("ul", { class: "graph-legend plain-list", "aria-label": "Legend" });
  #view;

  /**
   * @param {object} options
   * @param {string} options.label The name that a screen reader gives the graph.
   * @param {(id: string | null) => void} options.onSelect Hears the user's choices; `null` is a cleared selection.
   */
  constructor({ label, onSelect }) {
    this.#onSelect = onSelect;
    this.#view = h(
      "div",
      { class: "graph-view", role: "listbox", tabindex: 0, "aria-label": label, "aria-description": GRAPH_KEYS },
      this.#canvas,
      this.#labels,
    );
    /** @type {(text: string, name: string, onclick: () => void) => HTMLElement} */
    const button = (text, name, onclick) => h("button", { class: "quiet", "aria-label": name, title: name, onclick }, text);
    this.element = h(
      "div",
      { class: "graph" },
      this.#view,
      h(
        "div",
        { class: "graph-bar" },
        this.#legend,
        button("−", "Zoom out", () => this.#zoom(1 / 1.5, this.#selected)),
        button("+", "Zoom in", () => this.#zoom(1.5, this.#selected)),
        button("Fit", "Fit to view", () => this.fit()),
      ),
    );
    this.#listen();
  }

  /**
   * Shows a graph, keeping the selection and the filter. Edges with an unknown end are left out.
   * @param {GraphNode[]} nodes
   * @param {GraphEdge[]} edges
   */
  setData(nodes, edges) {
    const numbers = new Map(nodes.map((node, index) => [node.id, index]));
    /** @type {[number, number][]} */
    const links = [];
    for (const edge of edges) {
      const [from, to] = [numbers.get(edge.from), numbers.get(edge.to)];
      if (from !== undefined && to !== undefined && from !== to) links.push([from, to]);
    }
    /** @type {Dot[]} */
    const dots = layOut(nodes.length, links).map((home, index) => {
      return { node: nodes[index], home, neighbours: new Set(), matches: true, x: 0, y: 0, radius: 0 };
    });
    this.#lines = links.map(([from, to]) => [dots[from], dots[to]]);
    for (const [from, to] of this.#lines) {
      from.neighbours.add(to);
      to.neighbours.add(from);
    }
    this.#lines.sort((a, b) => crowding(a) - crowding(b));
    dots.sort((a, b) => b.neighbours.size - a.neighbours.size);
    this.#dots = new Map(dots.map((dot) => [dot.node.id, dot]));
    this.#extent = bounds(dots.map((dot) => dot.home));
    this.#selected = this.#selected && this.#dots.get(this.#selected.node.id);
    this.#active = undefined;
    this.#colours = groupColours(nodes);
    const named = [...this.#colours].filter(([, colour]) => colour < COLOURS - 1);
    if (named.length < this.#colours.size) named.push(["Other", COLOURS - 1]);
    fill(this.#legend, named.map(([group, colour]) => h("li", {}, swatch(colour), group)));
    this.filter(this.#keep);
    this.fit();
  }

  /**
   * Selects a node and brings it into view, without calling `onSelect`.
   * @param {string | null} id
   */
  select(id) {
    this.#selected = id === null ? undefined : this.#dots.get(id);
    if (this.#selected) this.#reveal(this.#selected);
    this.#redraw();
  }

  /**
   * Fades the nodes that `keep` refuses, and takes them out of reach, but for the selected one's neighbours. No node moves.
   * @param {((node: GraphNode) => boolean) | null} keep
   */
  filter(keep) {
    this.#keep = keep ?? (() => true);
    for (const dot of this.#dots.values()) dot.matches = this.#keep(dot.node);
    if (!this.#active?.matches) this.#active = undefined;
    this.#redraw();
  }

  /** Frames the nodes in reach, or all if none is. */
  fit() {
    const matching = this.#inReach();
    const framed = matching.length > 0 ? matching : [...this.#dots.values()];
    if (framed.length > 0) {
      const { left, top, width, height } = bounds(framed.map((dot) => dot.home));
      const zoom = Math.min((this.#extent.width + 1) / (width + 1), (this.#extent.height + 1) / (height + 1));
      this.#camera = { x: left + width / 2, y: top + height / 2, zoom: Math.min(zoom, Math.sqrt(this.#dots.size) / 4 + 1) };
    }
    this.#redraw();
  }

  #inReach() {
    return [...this.#dots.values()].filter((dot) => this.#isInReach(dot));
  }

  /** @param {Dot} dot */
  #isInReach(dot) {
    return dot.matches || dot === this.#selected || Boolean(this.#selected?.neighbours.has(dot));
  }

  /** Pixels for each unit of the layout. The axes may differ a little, so that a graph fills a wide or a tall view. */
  #scale() {
    const { clientWidth, clientHeight } = this.#view;
    const margin = this.#dots.size <= SMALL_GRAPH ? Math.min(200, clientWidth / 3) : 48;
    const x = Math.min(5, Math.max(clientWidth - margin, 1) / (this.#extent.width + 1));
    const y = Math.min(5, Math.max(clientHeight - Math.min(margin, 96), 1) / (this.#extent.height + 1));
    return { x: Math.min(x, y * 1.8) * this.#camera.zoom, y: Math.min(y, x * 1.8) * this.#camera.zoom };
  }

  /**
   * @param {number} dx
   * @param {number} dy
   */
  #pan(dx, dy) {
    const scale = this.#scale();
    this.#camera.x -= dx / scale.x;
    this.#camera.y -= dy / scale.y;
    this.#redraw();
  }

  /**
   * @param {number} factor
   * @param {{x: number, y: number}} [fixed] The pixel that stays in place; else the centre.
   */
  #zoom(factor, fixed) {
    const dx = fixed ? fixed.x - this.#view.clientWidth / 2 : 0;
    const dy = fixed ? fixed.y - this.#view.clientHeight / 2 : 0;
    this.#pan(-dx, -dy);
    this.#camera.zoom = Math.max(0.5, Math.min(60, this.#camera.zoom * factor));
    this.#pan(dx, dy);
  }

  /** @param {Dot} dot */
  #reveal(dot) {
    if (this.#view.clientWidth === 0) return;
    this.#project();
    if (!inView(dot, this.#view.clientWidth, this.#view.clientHeight, 12)) Object.assign(this.#camera, dot.home);
  }

  #listen() {
    const view = this.#view;
    /** @type {(event: MouseEvent) => {x: number, y: number}} */
    const place = (event) => {
      const { left, top } = view.getBoundingClientRect();
      return { x: event.clientX - left, y: event.clientY - top };
    };
    view.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      if (this.#pointers.size === 0) this.#dragged = 0;
      this.#pointers.set(event.pointerId, place(event));
      view.setPointerCapture(event.pointerId);
    });
    view.addEventListener("pointermove", (event) => this.#move(event.pointerId, place(event)));
    view.addEventListener("pointerup", (event) => {
      if (this.#pointers.delete(event.pointerId) && this.#dragged < 6) this.#choose(this.#dotAt(place(event)));
    });
    view.addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    view.addEventListener("pointerleave", () => this.#activate(undefined));
    view.addEventListener("blur", () => this.#activate(undefined));
    view.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
        // A pinch on a touchpad arrives as small steps with the control key.
        this.#zoom(Math.exp(-Math.max(-200, Math.min(200, pixels * (event.ctrlKey ? 5 : 1))) / 400), place(event));
      },
      { passive: false },
    );
    view.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !this.#press(event)) return;
      event.preventDefault();
      event.stopPropagation();
    });
    new ResizeObserver(() => {
      if (this.#selected) this.#reveal(this.#selected);
      this.#draw();
    }).observe(view);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#redraw());
  }

  /**
   * Hovers, drags or pinches.
   * @param {number} pointer
   * @param {{x: number, y: number}} now
   */
  #move(pointer, now) {
    const before = this.#pointers.get(pointer);
    if (!before) {
      this.#activate(this.#dotAt(now));
      return;
    }
    this.#pointers.set(pointer, now);
    this.#dragged += distance(before, now);
    const other = [...this.#pointers.values()].find((point) => point !== now);
    if (other) this.#zoom((distance(now, other) + 1) / (distance(before, other) + 1), other);
    else this.#pan(now.x - before.x, now.y - before.y);
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the key means anything here.
   */
  #press({ key, shiftKey }) {
    const direction = ARROW_KEYS[key];
    const from = this.#active ?? this.#selected;
    if (direction && shiftKey) this.#pan(-80 * direction[0], -80 * direction[1]);
    else if (direction || key === "PageDown" || key === "PageUp") {
      const dots = this.#inReach();
      this.#project();
      let next = dots.at(0);
      if (from && direction) next = nearestTowards(from, direction, dots) ?? from;
      else if (from) next = dots.at((dots.indexOf(from) + (key === "PageDown" ? 1 : -1)) % dots.length);
      if (next) this.#reveal(next);
      this.#activate(next);
    } else if ((key === "Enter" || key === " ") && from) this.#choose(from);
    else if (key === "Escape" && this.#selected) this.#choose(undefined);
    else if (key === "+" || key === "=") this.#zoom(1.5, from);
    else if (key === "-") this.#zoom(1 / 1.5, from);
    else if (key === "0") this.fit();
    else return false;
    return true;
  }

  /** @param {Dot | undefined} dot */
  #choose(dot) {
    if (!dot && !this.#selected) return;
    this.#selected = dot;
    this.#redraw();
    this.#onSelect(dot?.node.id ?? null);
  }

  /** @param {Dot | undefined} dot */
  #activate(dot) {
    if (dot === this.#active) return;
    this.#active = dot;
    this.#view.classList.toggle("pointing", Boolean(dot));
    this.#redraw();
  }

  /**
   * The dot whose label is at a pixel, else the nearest within a finger's width.
   * @param {{x: number, y: number}} point
   * @returns {Dot | undefined}
   */
  #dotAt(point) {
    const { left, top } = this.#view.getBoundingClientRect();
    const under = document.elementFromPoint(left + point.x, top + point.y);
    let nearest;
    let reach = 10;
    for (const dot of this.#dots.values()) {
      if (dot.label?.element === under) return dot;
      const gap = distance(dot, point) - dot.radius;
      if (gap < reach && this.#isInReach(dot)) [nearest, reach] = [dot, gap];
    }
    return nearest;
  }

  #redraw() {
    if (this.#drawPending) return;
    this.#drawPending = true;
    requestAnimationFrame(() => {
      this.#drawPending = false;
      this.#draw();
    });
  }

  #project() {
    const scale = this.#scale();
    const [middleX, middleY] = [this.#view.clientWidth / 2, this.#view.clientHeight / 2];
    const unit = Math.max(1.3, Math.min(6, 3.4 * Math.sqrt(Math.min(scale.x, scale.y))));
    for (const dot of this.#dots.values()) {
      dot.x = middleX + (dot.home.x - this.#camera.x) * scale.x;
      dot.y = middleY + (dot.home.y - this.#camera.y) * scale.y;
      dot.radius = unit * Math.min(3, 0.8 + Math.sqrt(dot.neighbours.size) / 5);
    }
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#view;
    if (width === 0) return;
    this.#project();
    this.#canvas.width = width * devicePixelRatio;
    this.#canvas.height = height * devicePixelRatio;
    const pen = this.#pen;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(this.#view);
    /** @type {(name: string) => string} */
    const token = (name) => style.getPropertyValue(`--${name}`);
    const small = this.#dots.size <= SMALL_GRAPH;
    const selected = this.#selected;
    /** @type {(dot: Dot) => boolean} */
    const near = (dot) => dot === selected || dot === this.#active || Boolean(selected?.neighbours.has(dot));

    const lines = this.#lines.filter(([from, to]) => from.matches && to.matches).slice(0, MAX_LINES);
    const opacity = Math.max(0.05, Math.min(0.3, (5 * Math.sqrt(this.#camera.zoom)) / Math.sqrt(lines.length + 1)));
    drawLines(pen, lines, token("graph-line"), selected && !small ? opacity / 3 : opacity, small);
    for (const dot of new Set([selected, this.#active])) {
      if (!dot) continue;
      const own = this.#lines.filter(([from, to]) => from === dot || to === dot);
      drawLines(pen, own, token("accent"), 0.8, dot.neighbours.size <= SMALL_GRAPH);
    }

    const visible = [...this.#dots.values()].filter((dot) => inView(dot, width, height, -dot.radius));
    const palette = Array.from({ length: COLOURS }, (_, colour) => token(`group-${colour}`));
    pen.strokeStyle = token("surface");
    for (const dot of visible.toReversed()) {
      if (!this.#isInReach(dot)) pen.globalAlpha = 0.12;
      else pen.globalAlpha = selected && !near(dot) ? 0.4 : 1;
      pen.fillStyle = palette[this.#colours.get(dot.node.group) ?? 0];
      circle(pen, dot, dot.radius);
      pen.stroke();
      pen.fill();
    }
    Object.assign(pen, { globalAlpha: 1, lineWidth: 2, strokeStyle: token("accent") });
    for (const dot of [selected, this.#active]) {
      if (!dot) continue;
      circle(pen, dot, dot.radius + 3);
      pen.stroke();
    }

    const matching = visible.filter((dot) => dot.matches);
    const wanted = [...visible.filter((dot) => dot === selected), ...visible.filter((dot) => selected?.neighbours.has(dot))];
    if (!selected || small || this.#camera.zoom > 2 || matching.length <= SMALL_GRAPH) wanted.push(...matching.slice(0, 400));
    pen.font = `12px ${token("font")}`;
    this.#placeLabels([...new Set(wanted)], width, height, small ? Infinity : (width * height) / 20_000);
  }

  /**
   * Labels dots in order of preference, leaving out a label that would cover another.
   * @param {Dot[]} dots
   * @param {number} width
   * @param {number} height
   * @param {number} most
   */
  #placeLabels(dots, width, height, most) {
    /** @type {Map<Dot, Box>} */
    const placed = new Map();
    // In a crowd, labels keep apart so that the dots show between them.
    const space = dots.length > SMALL_GRAPH ? 20 : 2;
    /** @type {(dot: Dot) => Box[]} Around the dot, the side with fewer lines first. */
    const places = (dot) => {
      const size = this.#labelOf(dot).width;
      const gap = dot.radius + 5;
      const centred = Math.max(2, Math.min(width - size - 2, dot.x - size / 2));
      const [below, above] = [dot.y + gap, dot.y - gap - LABEL_HEIGHT].map((y) => ({ x: centred, y, width: size }));
      const linesGoDown = [...dot.neighbours].filter((other) => other.y > dot.y).length > dot.neighbours.size / 2;
      return [
        ...(linesGoDown ? [above, below] : [below, above]),
        { x: dot.x + gap, y: dot.y - LABEL_HEIGHT / 2, width: size },
        { x: dot.x - gap - size, y: dot.y - LABEL_HEIGHT / 2, width: size },
      ].filter(({ x, y }) => x >= 0 && y >= 0 && x + size <= width && y + LABEL_HEIGHT <= height);
    };
    for (const dot of dots) {
      if (placed.size >= most) break;
      const free = places(dot).filter((box) => {
        for (const [owner, other] of placed) {
          const overlaps = box.x < other.x + other.width + space && other.x < box.x + box.width + space;
          if (overlaps && Math.abs(box.y - other.y) < LABEL_HEIGHT + space) return false;
          if (covers(box, owner, owner.radius + space / 2)) return false;
        }
        return true;
      });
      const clear = dots.length <= SMALL_GRAPH ? free.find((box) => !dots.some((other) => covers(box, other, other.radius))) : undefined;
      if (free.length > 0) placed.set(dot, clear ?? free[0]);
    }
    // The active dot comes last and may cover others, so that hovering moves no label.
    const extra = this.#active && !placed.has(this.#active) && places(this.#active).at(0);
    if (this.#active && extra) placed.set(this.#active, extra);

    const elements = [...placed].map(([dot, { x, y }]) => {
      const { element } = this.#labelOf(dot);
      element.style.transform = `translate(${Math.round(x)}px, ${Math.round(y)}px)`;
      element.classList.toggle("active", dot === this.#active);
      element.setAttribute("aria-selected", String(dot === this.#selected));
      return element;
    });
    fill(this.#labels, elements);
    if (this.#active) this.#view.setAttribute("aria-activedescendant", this.#labelOf(this.#active).element.id);
    else this.#view.removeAttribute("aria-activedescendant");
  }

  /** @param {Dot} dot */
  #labelOf(dot) {
    if (!dot.label) {
      const { label } = dot.node;
      const characters = [...label.replace(/\s+/g, " ")];
      const cut = characters.length > LABEL_CHARACTERS;
      const text = cut ? `${characters.slice(0, LABEL_CHARACTERS - 1).join("").trimEnd()}…` : characters.join("");
      const attributes = { class: "graph-label", role: "option", id: `graph-node-${labelsMade++}`, "aria-label": label, title: cut && label };
      dot.label = { element: h("span", attributes, text), width: this.#pen.measureText(text).width + 8 };
    }
    return dot.label;
  }
}

let labelsMade = 0;

/**
 * The colour that a graph gives each group: the largest groups get their own, and the rest share the last.
 * @param {{group: string}[]} nodes
 * @returns {Map<string, number>}
 */
export function groupColours(nodes) {
  /** @type {Map<string, number>} */
  const sizes = new Map();
  for (const { group } of nodes) sizes.set(group, (sizes.get(group) ?? 0) + 1);
  return new Map([...sizes].toSorted((a, b) => b[1] - a[1]).map(([group], rank) => [group, Math.min(rank, COLOURS - 1)]));
}

/**
 * A dot in one of the colours of `groupColours`.
 * @param {number | undefined} colour
 * @returns {HTMLElement}
 */
export function swatch(colour) {
  return h("span", { class: `dot group-${colour ?? COLOURS - 1}` });
}

/** @type {(a: {x: number, y: number}, b: {x: number, y: number}) => number} */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(dot: Dot, width: number, height: number, margin: number) => boolean} */
const inView = ({ x, y }, width, height, margin) => x >= margin && y >= margin && x <= width - margin && y <= height - margin;

/** @type {(label: Box, dot: Dot, margin: number) => boolean} */
const covers = ({ x, y, width }, dot, margin) =>
  dot.x > x - margin && dot.x < x + width + margin && dot.y > y - margin && dot.y < y + LABEL_HEIGHT + margin;

/** @type {(line: [Dot, Dot]) => number} */
const crowding = ([from, to]) => Math.max(from.neighbours.size, to.neighbours.size);

/**
 * The nearest dot in a direction, where a step aside counts double.
 * @param {Dot} from
 * @param {[number, number]} direction
 * @param {Dot[]} dots
 * @returns {Dot | undefined}
 */
function nearestTowards(from, [dx, dy], dots) {
  let nearest;
  let least = Infinity;
  for (const dot of dots) {
    const ahead = (dot.x - from.x) * dx + (dot.y - from.y) * dy;
    const cost = ahead + 2 * Math.abs((dot.x - from.x) * dy - (dot.y - from.y) * dx);
    if (ahead > 0 && cost < least) [nearest, least] = [dot, cost];
  }
  return nearest;
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {{x: number, y: number}} centre
 * @param {number} radius
 */
function circle(pen, { x, y }, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {[Dot, Dot][]} lines
 * @param {string} colour
 * @param {number} opacity The lines of hubs get less.
 * @param {boolean} arrows
 */
function drawLines(pen, lines, colour, opacity, arrows) {
  pen.strokeStyle = colour;
  // One path for all lines would be filled as a single shape, which is far slower once they cross.
  for (const line of lines) {
    const [from, to] = line;
    pen.globalAlpha = opacity * Math.min(1, Math.sqrt(30 / crowding(line)));
    pen.beginPath();
    pen.moveTo(from.x, from.y);
    pen.lineTo(to.x, to.y);
    if (arrows) {
      const angle = Math.atan2(from.y - to.y, from.x - to.x);
      const tip = { x: to.x + (to.radius + 2) * Math.cos(angle), y: to.y + (to.radius + 2) * Math.sin(angle) };
      for (const side of [angle - 0.45, angle + 0.45]) {
        pen.moveTo(tip.x, tip.y);
        pen.lineTo(tip.x + 7 * Math.cos(side), tip.y + 7 * Math.sin(side));
      }
    }
    pen.stroke();
  }
}
