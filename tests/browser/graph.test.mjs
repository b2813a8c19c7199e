// The shared graph alone, under a strict content security policy.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { launch, newPage } from "./launch.mjs";

const browser = await launch();
after(() => browser.close());

const SMALL = {
  nodes: ["Checkout", "Orders", "Refunds", "<b>Ledger</b>", "Alone"].map((label, index) => ({ id: `n${index}`, label, group: index < 2 ? "Surface" : "Part" })),
  edges: [["n0", "n1"], ["n1", "n2"], ["n1", "n3"], ["n2", "n3"], ["n2", "missing"], ["n2", "n2"]].map(([from, to]) => ({ from, to })),
};

/** Opens a page that holds only a graph, as `graph`; `chosen` lists what `onSelect` heard. */
async function open(data) {
  const { page, problems } = await newPage(browser);
  await page.route("**/*", (route) => {
    const name = new URL(route.request().url()).pathname.slice(1);
    if (name) return route.fulfill({ body: readFileSync(new URL(`../../crates/docs/web/shared/${name}`, import.meta.url)), contentType: name.endsWith(".js") ? "text/javascript" : "text/css" });
    const headers = { "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; require-trusted-types-for 'script'" };
    return route.fulfill({ headers, contentType: "text/html", body: '<!doctype html><link rel="icon" href="data:,"><link rel="stylesheet" href="base.css">' });
  });
  await page.goto("http://localhost/");
  await page.evaluate(async ({ nodes, edges }) => {
    const { Graph } = await import("/graph.js");
    window.chosen = [];
    window.graph = new Graph({ label: "Shape", onSelect: (id) => window.chosen.push(id) });
    document.body.style.height = "100vh";
    document.body.append(window.graph.element);
    window.graph.setData(nodes, edges);
  }, data);
  const labels = async () => {
    await page.evaluate(() => new Promise(requestAnimationFrame));
    return page.getByRole("option").evaluateAll((all) => all.map((label) => ({ text: label.textContent, ...label.getBoundingClientRect().toJSON() })));
  };
  return { page, problems, labels };
}

test("a small graph labels every node, as text, in the same places each time", async () => {
  const { labels, problems } = await open(SMALL);
  const shown = await labels();
  assert.deepEqual(shown.map(({ text }) => text).toSorted(), SMALL.nodes.map(({ label }) => label).toSorted());
  assert.deepEqual(await (await open(SMALL)).labels(), shown);
  assert.deepEqual(problems, []);
});

test("the pointer selects, pans and zooms, and Fit goes back", async () => {
  const { page, labels } = await open(SMALL);
  const start = await labels();
  await page.getByRole("option", { name: "Refunds" }).click();
  await page.mouse.click(5, 5);
  await page.mouse.down();
  await page.mouse.move(45, 15);
  await page.mouse.up();
  assert.deepEqual(await page.evaluate(() => window.chosen), ["n2", null]);
  assert.equal((await labels())[0].x, start[0].x + 40);
  await page.getByRole("button", { name: "Zoom out" }).click();
  const [first, second] = await labels();
  assert.ok(Math.hypot(first.x - second.x, first.y - second.y) < Math.hypot(start[0].x - start[1].x, start[0].y - start[1].y));
  await page.getByRole("button", { name: "Fit" }).click();
  assert.deepEqual(await labels(), start);
});

test("a ring of four is drawn without a twist", async () => {
  const edges = [["n0", "n1"], ["n1", "n3"], ["n3", "n2"], ["n2", "n0"]].map(([from, to]) => ({ from, to }));
  const [a, b, c, d] = await (await open({ nodes: SMALL.nodes.slice(0, 4), edges })).labels();
  const side = (label) => (d.x - a.x) * (label.y - a.y) - (d.y - a.y) * (label.x - a.x);
  assert.ok(side(b) * side(c) < 0);
});

test("the keyboard reaches every node that passes the filter", async () => {
  const { page } = await open(SMALL);
  await page.evaluate(() => window.graph.filter((node) => node.group === "Part"));
  await page.keyboard.press("Tab");
  for (const key of ["ArrowDown", "Enter", "PageDown", "Enter", "PageDown", "Enter", "Escape"]) await page.keyboard.press(key);
  assert.deepEqual(await page.evaluate(() => window.chosen), ["n2", "n3", "n4", null]);
});

test("a graph of 1,500 nodes shows labels that do not overlap, and brings a selection into view", async () => {
  const nodes = Array.from({ length: 1500 }, (_, index) => ({ id: `${index}`, label: `Node ${index}`, group: `Group ${index % 12}` }));
  const { page, labels } = await open({ nodes, edges: nodes.map(({ id }) => ({ from: id, to: `${Math.floor(id / 12)}` })) });
  const shown = await labels();
  assert.ok(shown.length > 20 && shown.length < 100, `${shown.length} labels`);
  for (const a of shown) assert.equal(shown.filter((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom).length, 1);
  for (let step = 0; step < 6; step++) await page.getByRole("button", { name: "Zoom in" }).click();
  await page.evaluate(() => window.graph.select("1499"));
  assert.equal(await page.getByRole("option", { selected: true }).textContent(), "Node 1499");
  assert.equal(await page.getByRole("listitem").last().textContent(), "Other");
});

test("an empty graph and a single node draw without errors", async () => {
  for (const size of [0, 1]) {
    const { labels, problems } = await open({ nodes: SMALL.nodes.slice(0, size), edges: [] });
    assert.equal((await labels()).length, size);
    assert.deepEqual(problems, []);
  }
});
