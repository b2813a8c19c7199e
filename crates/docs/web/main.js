// The frame of the Inspector. The address's fragment chooses the view, so Back and bookmarks work.

import { h } from "./shared/dom.js";
import { agentView } from "./agent.js";
import { conceptsByRef, decoded, nameOf, report } from "./data.js";
import { Explorer } from "./explore.js";
import { overallVerdict, readinessView } from "./readiness.js";

const explorer = new Explorer();
const views = [
  { name: "", label: "Explore", element: explorer.element },
  { name: "readiness", label: "Readiness", element: readinessView() },
  { name: "agent", label: "Agent", element: agentView() },
].map((view) => ({ ...view, tab: h("a", { href: `#/${view.name}` }, view.label) }));

function route() {
  const [, name, ref, fragment] = location.hash.split("/").map(decoded);
  const concept = name === "page" ? conceptsByRef.get(ref) : undefined;
  const shown = views.find((view) => view.name === name) ?? views[report.concepts.length > 0 ? 0 : 1];
  explorer.leave();
  for (const view of views) {
    view.element.hidden = view !== shown;
    if (view === shown) view.tab.setAttribute("aria-current", "page");
    else view.tab.removeAttribute("aria-current");
  }
  explorer.open(concept, fragment);
  document.title = `${concept ? nameOf(concept) : "Inspector"} · ${report.title}`;
}

const verdict = overallVerdict();
document.body.append(
  h(
    "header",
    { class: "topbar" },
    h("h1", { title: report.title }, report.title),
    h("nav", { class: "tabs", "aria-label": "Views" }, views.map(({ tab }) => tab)),
    h("a", { class: `badge ${verdict.tone}`, href: "#/readiness" }, verdict.label),
  ),
  ...views.map(({ element }) => element),
);
route();

addEventListener("hashchange", route);
// A link to the present address changes nothing by itself, though the reader may have scrolled away.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.getAttribute("href") === location.hash) route();
});
addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape" && location.hash.startsWith("#/page/")) location.hash = "#/";
  if (event.key === "/") {
    event.preventDefault();
    explorer.focusSearch();
  }
});
