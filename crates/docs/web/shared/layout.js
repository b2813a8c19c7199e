// Places a graph's nodes by simulating forces. Nothing is random: equal input gives equal places.

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {vx: number, vy: number, degree: number}} Body */
/** @typedef {Point & {mass: number, size: number, parts: Cell[]}} Cell */

const LINK_LENGTH = 30;
const HUB_DEGREE = 60;
const REPULSION = 60;
/** Nodes and links together. */
const UNTANGLED_UP_TO = 120;
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/**
 * A place for each of `size` nodes, with linked nodes near each other.
 * @param {number} size
 * @param {[number, number][]} links Pairs of node numbers.
 * @returns {Point[]}
 */
export function layOut(size, links) {
  let best = settle(size, links, 0);
  if (size + links.length > UNTANGLED_UP_TO) return best;
  // A small graph can settle with a twist that the eye sees at once, so it gets further starts.
  for (let start = 1; start < 8 && crossings(best, links) > 0; start++) {
    const other = settle(size, links, start);
    if (crossings(other, links) < crossings(best, links)) best = other;
  }
  return best;
}

/**
 * @param {Point[]} points
 * @param {[number, number][]} links
 * @returns {number}
 */
function crossings(points, links) {
  /** @type {(a: Point, b: Point, c: Point) => number} */
  const side = (a, b, c) => (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  /** @type {(line: Point[], ends: Point[]) => boolean} */
  const separates = ([a, b], [c, d]) => side(a, b, c) * side(a, b, d) < 0;
  const lines = links.map(([from, to]) => [points[from], points[to]]);
  return lines.flatMap((line) => lines.filter((other) => separates(line, other) && separates(other, line))).length / 2;
}

/**
 * Runs the simulation from a spiral. Each `start` has the nodes in another order around it.
 * @param {number} size
 * @param {[number, number][]} links
 * @param {number} start
 * @returns {Point[]}
 */
function settle(size, links, start) {
  const bodies = Array.from({ length: size }, (_, index) => {
    const [radius, angle] = [10 * Math.sqrt(index + 0.5), index * GOLDEN_ANGLE + index * index * start];
    return { x: radius * Math.cos(angle), y: radius * Math.sin(angle), vx: 0, vy: 0, degree: 0 };
  });
  for (const index of links.flat()) bodies[index].degree++;

  // In a small graph, the pull to the centre has to be stronger to keep unlinked parts close.
  const gravity = size < 100 ? 0.14 : 0.04;
  // Large graphs get fewer steps, which keeps the wait about level.
  const steps = Math.max(30, Math.min(300, Math.round(250_000 / (size + links.length / 20))));
  for (let step = 0; step < steps && size > 1; step++) {
    const heat = 0.005 ** (step / steps);
    for (const [from, to] of links) attract(bodies[from], bodies[to], heat);
    const all = divide(bodies);
    for (const body of bodies) {
      repel(body, all, heat);
      body.vx = (body.vx - body.x * gravity * heat) * 0.6;
      body.vy = (body.vy - body.y * gravity * heat) * 0.6;
      body.x += body.vx;
      body.y += body.vy;
    }
  }
  return bodies.map(({ x, y }) => ({ x, y }));
}

/**
 * Pulls two linked bodies together. The links of busy nodes and of indexes are weak, or they would pull the graph into a ball.
 * @param {Body} a
 * @param {Body} b
 * @param {number} heat
 */
function attract(a, b, heat) {
  const dx = b.x + b.vx - a.x - a.vx;
  const dy = b.y + b.vy - a.y - a.vy;
  const distance = Math.sqrt(dx * dx + dy * dy) || 1;
  const strength = Math.min(1, HUB_DEGREE / Math.max(a.degree, b.degree)) / Math.min(a.degree, b.degree);
  const pull = ((distance - LINK_LENGTH) / distance) * heat * strength;
  const share = a.degree / (a.degree + b.degree);
  b.vx -= dx * pull * share;
  b.vy -= dy * pull * share;
  a.vx += dx * pull * (1 - share);
  a.vy += dy * pull * (1 - share);
}

/**
 * A quadtree of the points, whose cells know their centre of mass.
 * @param {Point[]} points
 * @returns {Cell}
 */
function divide(points) {
  const { left, top, width, height } = bounds(points);
  const cell = { x: 0, y: 0, mass: points.length, size: Math.max(width, height), parts: /** @type {Cell[]} */ ([]) };
  /** @type {Point[][]} */
  const quarters = [[], [], [], []];
  for (const point of points) {
    cell.x += point.x / points.length;
    cell.y += point.y / points.length;
    quarters[(point.x > left + width / 2 ? 1 : 0) + (point.y > top + height / 2 ? 2 : 0)].push(point);
  }
  if (cell.size > 0.001) cell.parts = quarters.filter((quarter) => quarter.length > 0).map(divide);
  return cell;
}

/**
 * Pushes a body away from a cell, which counts as one mass when it is far enough (Barnes-Hut).
 * @param {Body} body
 * @param {Cell} cell
 * @param {number} heat
 */
function repel(body, cell, heat) {
  const dx = body.x - cell.x;
  const dy = body.y - cell.y;
  const squared = dx * dx + dy * dy;
  if (cell.parts.length > 0 && cell.size * cell.size > squared) {
    for (const part of cell.parts) repel(body, part, heat);
    return;
  }
  const push = (REPULSION * cell.mass * heat) / Math.max(squared, 1);
  body.vx += dx * push;
  body.vy += dy * push;
}

/**
 * The smallest rectangle around at least one point.
 * @param {Point[]} points
 * @returns {{left: number, top: number, width: number, height: number}}
 */
export function bounds(points) {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const { x, y } of points) {
    left = Math.min(left, x);
    right = Math.max(right, x);
    top = Math.min(top, y);
    bottom = Math.max(bottom, y);
  }
  return { left, top, width: right - left, height: bottom - top };
}
