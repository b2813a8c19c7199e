// For benches/forge/ui.rs: prints the median milliseconds until each view of this folder's project is painted.

import assert from "node:assert/strict";
import { launch, newPage } from "./launch.mjs";
import { startUi } from "./ui-server.mjs";

const ROUNDS = 5;
const browser = await launch();
const times = {};

for (let round = 0; round < ROUNDS; round++) {
  // A new context has nothing cached.
  const { page, problems } = await newPage(browser);
  const time = async (name, action) => {
    const start = performance.now();
    await action();
    (times[name] ??= []).push(performance.now() - start);
  };
  const painted = async (selector) => {
    await page.waitForFunction((wanted) => document.querySelector(wanted), selector);
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  };
  let server;
  await time("first", async () => {
    server = await startUi({ dir: process.cwd(), env: process.env }, process.argv[2]);
    await page.goto(server.url, { waitUntil: "commit" });
    await painted(".brief .item");
  });
  for (const [view, query, content] of [["decisions", "", ".record"], ["review", "", ".card"], ["activity", "", ".chart"], ["shape", "", ".card"], ["record", "?id=dec_0000000003", ".whole"], ["now", "", ".brief .item"], ["history", "", ".brief .item"], ["search", "?words=billing", ".record"]]) {
    await time(view, async () => {
      await page.goto(`${server.origin}/#/${view}${query}`);
      await painted(`[data-view=${view}] ${content}`);
    });
  }
  await time("revision", () => page.evaluate(async () => (await import("/server/web/api.js")).call("revision")));
  assert.deepEqual(problems, []);
  await page.close();
  server.stop();
}
await browser.close();
console.log(JSON.stringify(Object.fromEntries(Object.entries(times).map(([name, all]) => [name, all.toSorted((a, b) => a - b)[ROUNDS >> 1]]))));
