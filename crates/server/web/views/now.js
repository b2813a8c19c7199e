// Now: the brief as the agent gets it, the handoff, and the phases.

import { count, h } from "../../../docs/web/shared/dom.js";
import { briefPanel } from "../brief.js";
import { badge, bar, figure, heading, pager, when, withCode } from "../parts.js";
import { href } from "../route.js";

/** @import {Brief, Leaf, Page} from "../types.js" */
/** @typedef {{title: string, status: string, done: number, steps: Page<{title: string, status: string}>}} Phase */
/**
 * @typedef {object} Now
 * @property {{records: number, checked: number, refusals: number, waiting: number}} glance
 * @property {Brief} brief
 * @property {{summary: string, nextStep: string, time: string}} handoff
 * @property {string | null} branch
 * @property {{from: string, summary: string, nextStep: string} | null} latestHandoff
 * @property {string[]} otherBranches
 * @property {{prompt: string | null, reply: string | null, time: string} | null} lastExchange
 * @property {Page<Phase>} phases
 */

/** @type {Record<string, string | undefined>} */
const STATUS = { todo: "To do", in_progress: "In progress", done: "Done" };

export const title = "Now";

/** @type {(now: Now) => Leaf[]} */
export const render = (now) => [
  glance(now.glance),
  h("div", { class: "columns now" }, h("div", { class: "stack" }, handoff(now), progress(now.phases)), briefPanel("The brief", now.brief)),
];

/** @param {Now["glance"]} counts */
function glance({ records, checked, refusals, waiting }) {
  /** @type {(to: string, label: string, number: number, note: string, tone?: string | false) => HTMLElement} */
  const tile = (to, label, number, note, tone) => {
    return h("a", { class: `card tile ${tone || ""}`, href: to }, h("span", { class: "label" }, label), h("strong", {}, figure(number)), h("span", { class: "muted small" }, note));
  };
  return h(
    "section",
    { class: "glance", "aria-label": "At a glance" },
    tile(href("decisions"), "Agents know", records, `${records === 1 ? "record" : "records"}, ${figure(checked)} with checks`),
    tile(href("activity", { group: "refusal", days: 7 }), "Prevented", refusals, "in the last 7 days"),
    tile(href("review"), "Needs you", waiting, "to review", waiting > 0 && "accent"),
  );
}

/** @param {Now} now */
function handoff({ handoff: { summary, nextStep, time }, branch, latestHandoff, otherBranches, lastExchange }) {
  const parts = [
    latestHandoff && h("p", { class: "muted" }, withCode(`No handoff on this branch yet; the latest is from ${latestHandoff.from}.`)),
    part("Where it stands there", latestHandoff?.summary),
    part("Next step there", latestHandoff?.nextStep),
    part("Where it stands", summary),
    part("Next step", nextStep, "next"),
    part("Last prompt, with no checkpoint since", lastExchange?.prompt),
    part("Last reply", lastExchange?.reply),
  ].filter(Boolean);
  const advice = "No handoff yet. Connect your agent with `forge setup`, and it notes here where the work stands before it stops.";
  return h(
    "section",
    { class: "card stack", "aria-label": "Handoff" },
    heading("Handoff", when(lastExchange?.time ?? time)),
    branch && h("p", { class: "muted small" }, `Branch: ${branch}`),
    parts.length > 0 ? parts : h("p", { class: "muted" }, withCode(advice)),
    otherBranches.length > 0 &&
      h("div", {}, h("h3", { class: "label" }, "Other branches"), otherBranches.map((line) => h("p", { class: "small" }, withCode(line)))),
  );
}

/** @type {(label: string, text: string | null | undefined, style?: string) => Leaf} */
const part = (label, text, style) => text?.trim() && h("div", { class: style }, h("h3", { class: "label" }, label), h("p", { class: "prose" }, text));

/** @param {Page<Phase>} phases */
function progress(phases) {
  return h(
    "section",
    { class: "card stack", "aria-label": "Progress" },
    heading("Progress", phases.total > 0 && count(phases.total, "phase")),
    phases.total > 0 ? phases.items.map(phase) : h("p", { class: "muted" }, "No phases yet. Ask your agent to plan the work in phases and steps."),
    pager(phases),
  );
}

/** @param {Phase} phase */
function phase({ title: name, status, done, steps }) {
  const items = steps.items.map((step) => {
    return h("li", {}, h("span", { class: "mark", "data-status": step.status, role: "img", "aria-label": STATUS[step.status] ?? STATUS.todo }), step.title);
  });
  const rest = steps.total - items.length;
  return h(
    "details",
    { id: `phase-${status}-${name}`, class: "phase", "data-status": status, open: status === "in_progress" },
    h(
      "summary",
      {},
      h("span", { class: "row" }, h("strong", { class: "grow" }, name), steps.total > 0 ? h("span", { class: "muted small" }, `${done} of ${steps.total}`) : badge(STATUS[status] ?? status)),
      bar(steps.total > 0 ? done : Number(status === "done"), steps.total || 1, `Steps done in ${name}`),
    ),
    h("ul", { class: "plain-list" }, items, rest > 0 && h("li", { class: "muted" }, `and ${count(rest, "more step")}`), steps.total === 0 && h("li", { class: "muted" }, "No steps")),
  );
}
