// The shapes of the server's answers. Only `tsc` reads this file.

/** @typedef {import("../../docs/web/shared/dom.js").Leaf} Leaf */
/** @typedef {{message: string, hint?: string}} Problem */

/**
 * @typedef {object} Request
 * @property {string} call
 * @property {Record<string, unknown>} arguments
 * @property {() => void} [onDone]
 * @property {() => void} [onNoEffect] It was refused, or has been undone.
 */

/** @typedef {"visit" | "own" | "live"} Cause Why a view is drawn: the user came or asked, changed something, or another process did. */

/**
 * @typedef {object} Answer
 * @property {string} revision
 * @property {string} project
 * @property {number} waiting
 * @property {Problem[]} warnings
 * @property {unknown} view
 */

/**
 * A module of `views/`. Its name is also the call that gives its data, with the route's parameters as arguments.
 * @typedef {object} View
 * @property {string} title
 * @property {(data: any, parameters: Parameters, cause: Cause) => Leaf[]} render
 * @property {(data: any) => unknown} [aim] What its buttons act on. If another process changes that, the view holds still.
 * @property {() => boolean} [isBehind] For a view that holds still by itself, whether there is more to show.
 * @property {(event: KeyboardEvent) => boolean} [onKey] Says whether it used the key.
 */

/** @typedef {{id?: string, words?: string, group?: string, offset?: number, operation?: number, before?: number, days?: number}} Parameters */

/**
 * @template Item
 * @typedef {{items: Item[], offset: number, length: number, total: number}} Page
 */

/**
 * @typedef {object} Card
 * @property {string} id
 * @property {string} kind
 * @property {string} statement
 * @property {string} [reason]
 * @property {string} [detail] What follows the first line of a search result.
 * @property {string} [source]
 * @property {{status?: string, changedAt?: string, relatedFiles?: string[], missingFiles?: string[], cues?: string[], alternatives?: string[]} & Record<string, unknown>} fields
 * @property {boolean} [isLive] This and the rest are known only for the model's records and for candidates.
 * @property {boolean} [isEditable]
 * @property {boolean} [isRestorable]
 * @property {string | null} [scope]
 * @property {string | null} [document] The ADR or rule file that has its words.
 * @property {{text: string, words?: string, fault?: string}[]} [checks]
 * @property {string} [waits] Why it is in Review.
 * @property {string} [cause] What keeping it puts to rest.
 * @property {string} [version] What a write names, so that it is refused if the record has changed since.
 * @property {{how: string, id?: string, kind?: string, statement: string, isLive: boolean}[]} [relations]
 * @property {number} [moreRelations]
 * @property {{text: string, time: string}[]} [quotes]
 * @property {Card[]} [sides]
 * @property {string} [doubt]
 * @property {string} [becomes] The commitment that approving a candidate gives it.
 */

/** @typedef {{text: string, bytes: number, budget: number, omitted: {what: string, count: number}[]}} Brief */

/**
 * @typedef {object} Operation
 * @property {number} number
 * @property {string} time
 * @property {string} kind
 * @property {string} action
 * @property {number | null} target
 * @property {string} state
 * @property {number | null} undoneBy
 * @property {string[]} headlines The first few of its changes.
 * @property {number} changes
 */

export {};
