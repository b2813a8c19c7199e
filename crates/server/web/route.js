// Addresses within the page: `#/VIEW?NAME=VALUE`.

/** @import {Parameters} from "./types.js" */

/**
 * @param {string} view
 * @param {Parameters} [parameters]
 * @returns {string}
 */
export function href(view, parameters = {}) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return `#/${view}${query && `?${query}`}`;
}

/** @returns {{name: string, parameters: Parameters}} */
export function route() {
  const [name, ...rest] = location.hash.slice("#/".length).split("?");
  const query = new URLSearchParams(rest.join("?"));
  const [id, words, group] = ["id", "words", "group"].map((key) => query.get(key) ?? undefined);
  const [offset, operation, before, days] = ["offset", "operation", "before", "days"].map((key) => {
    return /^\d{1,15}$/.test(query.get(key) ?? "") ? Number(query.get(key)) : undefined;
  });
  return { name, parameters: { id, words, group, offset, operation, before, days } };
}
