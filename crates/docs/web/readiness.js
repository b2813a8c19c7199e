// Whether the docs are fit for an agent, and what is wrong with each source.

import { count, h } from "./shared/dom.js";
import { pageAddress, report } from "./data.js";
import { growingList, pageLink, webLink } from "./markup.js";

/** @import { Issue, Source } from "./data.js" */
/** @typedef {{tone: "good" | "warn" | "bad", label: string, detail: string}} Verdict */

const LOSSES = ["incomplete_copy", "missing_include", "skipped_file", "unreadable_file"];

/**
 * @param {Source} source
 * @returns {Verdict}
 */
function verdictOf({ name, kind, validationStatus, validationIssues, freshnessStatus, conceptCount }) {
  const errors = validationIssues.filter((issue) => issue.severity === "error").length;
  const update = kind === "website" ? ` Run “forge docs update ${name}”.` : "";
  if (validationStatus === "unavailable" || conceptCount === 0) return { tone: "bad", label: "Unavailable", detail: `There is no page to serve.${update}` };
  if (errors > 0) return { tone: "bad", label: "Has errors", detail: `${count(errors, "error")} to mend. The other pages are still served.` };
  if (freshnessStatus === "failed") return { tone: "warn", label: "Refresh failed", detail: `The last good copy is served.${update}` };
  if (freshnessStatus === "stale") return { tone: "warn", label: "Stale", detail: `The site may have changed since this copy was made.${update}` };
  if (freshnessStatus === "refreshing") return { tone: "warn", label: "Refreshing", detail: "A refresh was running when this file was made." };
  if (validationIssues.some(({ code }) => LOSSES.includes(code))) return { tone: "warn", label: "Incomplete", detail: "Some of the source is missing or was not understood, as the warnings say." };
  if (validationIssues.length > 0) return { tone: "warn", label: "Ready, with warnings", detail: `Every page can be searched and read, with ${count(validationIssues.length, "warning")}.` };
  return { tone: "good", label: "Ready", detail: "Every page can be searched and read." };
}

/**
 * The verdict on the worst source.
 * @returns {Verdict}
 */
export function overallVerdict() {
  const verdicts = report.sources.map(verdictOf);
  const worst = verdicts.find(({ tone }) => tone === "bad") ?? verdicts.find(({ tone }) => tone === "warn") ?? verdicts[0];
  const troubled = report.sources.filter((_, index) => verdicts[index].tone !== "good").map(({ name }) => name);
  if (verdicts.length === 1 || troubled.length === 0) return worst;
  return { tone: worst.tone, label: verdicts.every(({ label }) => label.startsWith("Ready")) ? "Ready, with warnings" : "Needs attention", detail: `See ${troubled.join(", ")} below.` };
}

/** @returns {HTMLElement} */
export function readinessView() {
  const { conceptCount, warningCount, brokenLinkCount, orphanConcepts } = report.readiness;
  const { tone, label, detail } = overallVerdict();
  const figures = {
    Pages: conceptCount,
    Links: report.concepts.reduce((sum, concept) => sum + concept.outbound.length, 0),
    Errors: report.sources.flatMap((source) => source.validationIssues).length - warningCount,
    Warnings: warningCount,
    "Broken links": brokenLinkCount,
    Orphans: orphanConcepts.length,
  };
  const figure = (/** @type {[string, number]} */ [name, number]) => h("div", { class: "card" }, h("dt", {}, name), h("dd", {}, number.toLocaleString("en")));
  return h(
    "main",
    { class: "page" },
    h("p", { class: `notice ${tone}` }, h("strong", {}, `${label}. `), detail),
    h("dl", { class: "stats" }, Object.entries(figures).map(figure)),
    report.sources.map(sourceCard),
  );
}

/**
 * @param {Source} source
 * @returns {HTMLElement}
 */
function sourceCard(source) {
  const { tone, label, detail } = verdictOf(source);
  const isWebsite = source.kind === "website";
  const refreshed = source.lastSuccessfulRefreshAt;
  /** @type {(name: string, value: HTMLElement | string | false | undefined) => HTMLElement[]} */
  const fact = (name, value) => (value ? [h("dt", {}, name), h("dd", {}, value)] : []);
  /** @type {(heading: string, size: number, open: boolean, list: HTMLElement) => HTMLElement | false} */
  const part = (heading, size, open, list) => size > 0 && h("details", { open }, h("summary", {}, heading, " ", h("span", { class: "badge" }, size.toLocaleString("en"))), list);
  return h(
    "section",
    { class: "card stack source", "aria-label": source.name },
    h("div", { class: "row" }, h("h2", {}, source.name), h("span", { class: `badge ${tone}` }, label)),
    report.sources.length > 1 && tone !== "good" && h("p", {}, detail),
    h(
      "dl",
      { class: "facts" },
      fact("Pages", source.conceptCount.toLocaleString("en")),
      fact("Site", isWebsite && webLink(source.seedUrl)),
      fact("Folder", h("span", { class: "mono" }, source.bundleDir)),
      fact("Refreshed", isWebsite && (refreshed ? new Date(refreshed).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" }) : "Never")),
      fact("Last error", source.lastRefreshError?.message),
    ),
    part("Errors and warnings", source.validationIssues.length, true, issueList(source)),
    part("Orphans, which no page links to", source.orphanConcepts.length, false, growingList(source.orphanConcepts, 60, pageLink, "columns small")),
  );
}

/**
 * @param {Source} source
 * @returns {HTMLElement}
 */
function issueList(source) {
  const own = report.concepts.filter(({ sourceName }) => sourceName === undefined || sourceName === source.name);
  // An issue with a wikilink names the note that the page was made from.
  const refs = new Map([...own.map(({ resource, ref }) => /** @type {const} */ ([resource, ref])), ...own.map(({ path, ref }) => /** @type {const} */ ([path, ref]))]);
  /** @type {(issue: Issue) => HTMLElement[]} */
  const row = ({ severity, code, message, path = "" }) => {
    const ref = refs.get(path);
    const place = ref === undefined ? h("span", { class: "mono" }, path) : h("a", { class: "mono", href: pageAddress(ref) }, path);
    return [
      h("span", { class: `badge ${severity === "error" ? "bad" : "warn"}` }, severity),
      h("div", { class: "grow" }, h("div", { class: "row" }, place, h("span", { class: "mono muted" }, code)), h("p", {}, withCode(message))),
    ];
  };
  return growingList(source.validationIssues, 20, row, "issues");
}

/** @type {(message: string) => (HTMLElement | string)[]} Messages put names between backticks. */
const withCode = (message) => message.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", {}, part) : part));
