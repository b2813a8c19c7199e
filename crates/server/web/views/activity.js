// Activity: what Forge did for the agents, and who is at work.

import { count, h } from "../../../docs/web/shared/dom.js";
import { dailyChart } from "../chart.js";
import { badge, capitalised, figure, filters, heading, pager, when, withCode } from "../parts.js";
import { href } from "../route.js";

/** @import {Leaf, Page} from "../types.js" */
/** @typedef {{kind: string, time: string, occasion: string, records: {id: string, statement: string | null}[], more: number}} Event */
/** @typedef {{id: string, statement: string, reminders: number, refusals: number, waivers: number}} Busy */
/**
 * @typedef {object} Activity
 * @property {{days: Record<string, Record<string, number>>, contextBytes: number, records: Busy[]}} stats
 * @property {Page<Event>} events
 * @property {{from: string, summary: string, nextStep: string, time: string}[]} handoffs
 * @property {{client: string, branch: string | null, isHere: boolean}[]} active
 */

const SERIES = [["refusals", "Refusals", "bad"], ["waivers", "Waivers", "warn"], ["reminders", "Reminders", "accent"], ["recorded", "New records", "good"], ["briefs", "Briefs", ""]];
/** @type {Record<string, [string, string]>} */
const EVENTS = { refusal: ["stopped", "bad"], waiver: ["waived", "warn"], reminder: ["reminded", "accent"] };

export const title = "Activity";

/** @type {(activity: Activity) => Leaf[]} */
export const render = ({ stats, events, handoffs, active }) => [
  h("div", { class: "columns activity" }, h("div", { class: "stack" }, figures(stats), list(events)), h("div", { class: "stack" }, conversations(active), branches(handoffs), busiest(stats.records))),
];

/** @type {(label: string, note: Leaf, ...content: (Leaf | Leaf[])[]) => HTMLElement} */
const panel = (label, note, ...content) => h("section", { class: "card stack", "aria-label": label }, heading(label, note), ...content);
/** @type {(text: string) => HTMLElement} */
const nothing = (text) => h("p", { class: "muted" }, withCode(text));
/** @type {(record: {id: string, statement: string | null}) => Leaf} */
const link = ({ id, statement }) => (statement === null ? h("span", { class: "muted" }, "A page of docs, or a record that is gone") : h("a", { href: href("record", { id }) }, statement));

/** @param {Activity["stats"]} stats */
function figures({ days, contextBytes }) {
  const series = SERIES.map(([key, label, tone]) => ({ label, tone, values: Object.values(days).map((counts) => counts[key]) }));
  return panel(
    "By day",
    filters("Span", "days", [[7, "7 days"], [undefined, "30 days"], [90, "90 days"]]),
    dailyChart(Object.keys(days), series),
    h("p", { class: "muted small" }, `Hooks gave agents ${figure(contextBytes)} bytes of context in this time.`),
  );
}

/** @param {Page<Event>} events */
function list(events) {
  const items = events.items.map(({ kind, time, occasion, records, more }) => {
    return h(
      "li",
      {},
      h("p", { class: "row" }, badge(...EVENTS[kind]), h("span", { class: "grow" }, withCode(capitalised(occasion || "at a prompt"))), h("span", { class: "muted small" }, when(time))),
      records.map((record) => h("p", {}, link(record))),
      more > 0 && h("p", { class: "muted" }, `and ${count(more, "more record")}`),
    );
  });
  return panel(
    "One by one",
    filters("Kinds of event", "group", [[undefined, "All"], ["refusal", "Refusals"], ["waiver", "Waivers"], ["reminder", "Reminders"]]),
    items.length > 0 ? h("ul", { class: "plain-list entries-list" }, items) : nothing("Nothing in this time. After `forge setup`, each reminder, refusal and waiver is listed here."),
    pager(events),
  );
}

/** @param {Activity["active"]} active */
function conversations(active) {
  const keys = active.map((one) => JSON.stringify(one));
  const items = [...new Set(keys)].map((key) => {
    const [{ client, branch, isHere }, alike] = [active[keys.indexOf(key)], keys.filter((other) => other === key).length];
    const place = `${count(alike, "conversation")} in ${isHere ? "this checkout" : "another worktree"}`;
    return h("li", {}, h("p", {}, h("strong", {}, client), branch && [" on ", h("code", {}, branch)]), h("p", { class: "muted small" }, place));
  });
  return panel("At work now", null, items.length > 0 ? h("ul", { class: "plain-list entries-list" }, items) : nothing("No conversation in the last 20 minutes."));
}

/** @param {Activity["handoffs"]} handoffs */
function branches(handoffs) {
  const items = handoffs.map(({ from, summary, nextStep, time }) => {
    return h(
      "li",
      {},
      h("p", { class: "row" }, h("strong", { class: "grow" }, withCode(capitalised(from))), h("span", { class: "muted small" }, when(time))),
      summary && h("p", { class: "prose" }, summary),
      nextStep && h("p", { class: "prose" }, h("span", { class: "muted" }, "Next: "), nextStep),
    );
  });
  return panel("Handoffs", null, items.length > 0 ? h("ul", { class: "plain-list entries-list" }, items) : nothing("No agent has left one yet."));
}

/** @param {Busy[]} records */
function busiest(records) {
  const items = records.map((record) => {
    /** @type {[number, string][]} */
    const counts = [[record.refusals, "refusal"], [record.waivers, "waiver"], [record.reminders, "reminder"]];
    return h("li", {}, h("p", {}, link(record)), h("p", { class: "muted small" }, counts.filter(([number]) => number > 0).map((pair) => count(...pair)).join(", ")));
  });
  return items.length > 0 && panel("Busiest records", null, h("ul", { class: "plain-list entries-list" }, items));
}
