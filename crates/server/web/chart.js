// Counts by day, as one row of bars for each series.

import { h } from "../../docs/web/shared/dom.js";
import { figure } from "./parts.js";

/** @type {(day: string) => string} */
const dayName = (day) => new Date(`${day}T12:00`).toLocaleDateString("en", { month: "short", day: "numeric" });

/**
 * Each row has a scale of its own, since refusals are few beside reminders.
 * @param {string[]} days
 * @param {{label: string, tone: string, values: number[]}[]} series
 * @returns {HTMLElement}
 */
export function dailyChart(days, series) {
  const rows = series.map(({ label, tone, values }) => {
    const [most, total] = [Math.max(...values), values.reduce((sum, value) => sum + value, 0)];
    const bars = values.map((value, at) => {
      const bar = h("span", { title: `${dayName(days[at])}: ${figure(value)}`, class: value === 0 && "none" });
      bar.style.setProperty("--share", String(most && value / most));
      return bar;
    });
    const summary = most > 0 ? `${label} by day, at most ${figure(most)}, on ${dayName(days[values.indexOf(most)])}` : `No ${label.toLowerCase()}`;
    return h("div", { class: "series" }, h("p", {}, h("strong", {}, figure(total)), " ", h("span", { class: "muted small" }, label)), h("div", { class: `bars ${tone}`, role: "img", "aria-label": summary }, bars));
  });
  const ends = [days[0], days[days.length - 1]].map((day) => h("span", {}, dayName(day)));
  return h("div", { class: "chart" }, rows, h("div", { class: "series" }, h("span"), h("p", { class: "axis muted small" }, ends)));
}
