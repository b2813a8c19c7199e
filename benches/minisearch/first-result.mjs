// The baseline for docs search: MiniSearch with OKFy's settings, which indexes a bundle at every start.
// It speaks no MCP and parses no YAML, so it is quicker than a real server would be.
// Usage: node first-result.mjs BUNDLE QUERY

import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

import MiniSearch from "minisearch";

const [bundle, query] = process.argv.slice(2);
const boost = { title: 4, aliases: 3, tags: 3, type: 2, description: 2, body: 1 };

function concept(id) {
  const text = readFileSync(join(bundle, id), "utf8");
  const end = text.indexOf("\n---\n");
  const field = (key) => text.slice(0, end).match(new RegExp(`^${key}:(.*(?:\\n .*)*)`, "m"))?.[1] ?? "";
  return { id, ...Object.fromEntries(Object.keys(boost).map((key) => [key, field(key)])), body: text.slice(end + 5) };
}

const files = readdirSync(bundle, { recursive: true }).filter((id) => id.endsWith(".md") && basename(id) !== "index.md");
const index = new MiniSearch({ fields: Object.keys(boost), searchOptions: { boost, fuzzy: 0.2, prefix: true } });
index.addAll(files.map(concept));

const all = index.search(query, { combineWith: "AND" });
const hits = all.length > 0 ? all : index.search(query);
console.log(JSON.stringify({ result: hits.slice(0, 10).map((hit) => hit.id) }));

// Stays, as a server would, so that its CPU time can be read.
process.stdin.resume();
