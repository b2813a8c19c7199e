// The report and the pages that the file holds, and the addresses of views.

/**
 * @typedef {object} Concept
 * @property {string} id
 * @property {string} ref
 * @property {string} path
 * @property {string} [title]
 * @property {string} type
 * @property {string[]} tags
 * @property {string} [description]
 * @property {string} [resource]
 * @property {string} [sourceName]
 * @property {string} [trust]
 * @property {string} [status]
 * @property {boolean} [stale]
 * @property {string[]} outbound
 * @property {string[]} backlinks
 */
/** @typedef {{severity: "error" | "warning", code: string, message: string, path?: string}} Issue */
/**
 * @typedef {object} Source
 * @property {string} name
 * @property {"website" | "local"} kind
 * @property {string} seedUrl
 * @property {string} bundleDir
 * @property {"valid" | "invalid" | "unavailable"} validationStatus
 * @property {number} conceptCount
 * @property {Issue[]} validationIssues
 * @property {string[]} orphanConcepts
 * @property {string} freshnessStatus
 * @property {string | null} lastSuccessfulRefreshAt
 * @property {{message: string} | null} lastRefreshError
 */
/**
 * @typedef {object} Report
 * @property {string} title
 * @property {Source[]} sources
 * @property {{conceptCount: number, warningCount: number, brokenLinkCount: number, orphanConcepts: string[]}} readiness
 * @property {Concept[]} concepts
 * @property {{sequence: {tool: string, purpose: string, example: string}[], citationGuidance: string, suggestedQuestions: string[]}} agentPreview
 * @property {{artifacts: {label: string, body: string}[], firstPrompt: string}} [activation]
 */
/** @typedef {{at?: string, page?: string, fragment?: string, href?: string, label?: string, class?: string, title?: string, start?: number}} Traits */
/** @typedef {[keyof HTMLElementTagNameMap, Traits, ...unknown[]]} Tree A tag, its traits, then strings and further trees. */

/** @type {(id: string) => any} */
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "");

/** @type {Report} */
export const report = embedded("okfy-inspector-report");
export const conceptsByRef = new Map(report.concepts.map((concept) => [concept.ref, concept]));

/** @type {Map<string, Tree> | undefined} Most of the file, so it is parsed on first need. */
let trees;

/** @type {(concept: Concept) => Tree} */
export const treeOf = (concept) => (trees ??= new Map(embedded("inspector-pages"))).get(concept.ref) ?? ["div", {}];

/** @type {(tree: Tree) => (Tree | string)[]} */
export const childrenOf = (tree) => /** @type {(Tree | string)[]} */ (tree.slice(2));

/** @type {(concept: Concept) => string} */
export const nameOf = (concept) => concept.title ?? concept.id;

/** @type {(ref: string, fragment?: string) => string} */
export const pageAddress = (ref, fragment) => `#/page/${encodeURIComponent(ref)}${fragment ? `/${encodeURIComponent(fragment)}` : ""}`;

/**
 * Percent-decodes what can be.
 * @param {string} text
 * @returns {string}
 */
export function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
