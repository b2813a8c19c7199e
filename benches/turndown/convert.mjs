// The baseline for a crawl: cheerio and turndown with OKFy's rules, on pages that are already on disk.
// It fetches nothing, follows no link and writes no file. It prints how many pages it converted.
// Usage: node convert.mjs FOLDER

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

import { load } from "cheerio";
import TurndownService from "turndown";

const FURNITURE = "script, style, noscript, svg, header, footer, nav, aside";
const CONTENT = ["main", "article", "[role=main]", ".markdown-body", ".docs-content", "body"];

const turndown = new TurndownService({ headingStyle: "atx", bulletListMarker: "-", codeBlockStyle: "fenced" });
turndown.keep(["table"]);

/**
 * @param {string} html
 * @returns {string}
 */
function convert(html) {
  const $ = load(html);
  $(FURNITURE).remove();
  const content = CONTENT.find((selector) => $(selector).length > 0);
  return turndown.turndown($(content).first().html() ?? "");
}

const folder = process.argv[2];
const pages = readdirSync(folder).filter((name) => name.endsWith(".html"));
console.log(pages.filter((name) => convert(readFileSync(join(folder, name), "utf8")) !== "").length);
