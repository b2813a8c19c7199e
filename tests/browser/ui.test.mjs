// `forge ui` in a browser, against the real binary.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { newPage } from "./launch.mjs";
import { addCandidates, browser, newProject, open, waitingIn } from "./ui-open.mjs";
import { sampleProject } from "./ui-sample.mjs";
import { callTools } from "./ui-server.mjs";

const VIEWS = ["Now", "Decisions", "Review", "Activity", "History", "Shape"];
const sample = sampleProject();

test("Now shows the brief exactly, with its size, the handoff and the phases", async (t) => {
  const { page, problems } = await open(t, sample);
  const brief = sample.forge("brief");
  assert.equal(await page.locator("pre").textContent(), brief);
  await page.getByText(`${Buffer.byteLength(brief).toLocaleString("en")} of 6,000 bytes`).waitFor();
  await page.getByRole("region", { name: "Handoff" }).getByText("Label the time axis").waitFor();
  assert.equal(await page.getByRole("progressbar", { name: "Seven-day forecast" }).evaluate((bar) => bar.position), 0.5);
  assert.deepEqual(problems, []);
});

test("Decisions shows reasons, quotes, relations, files and both sides of a tension", async (t) => {
  const { page, visit } = await open(t, sample);
  await visit("Decisions");
  const text = (name) => page.getByRole("region", { name, exact: true }).textContent();
  assert.match(await text("Locked"), /ships inside the app.*Said.*We're going with SQLite.*Needed by.*FTS5 index/is);
  assert.match(await text("Decided"), /Replaces.*printed tables.*Files.*src\/predict\.rs/s);
  assert.match(await page.locator(".sides").textContent(), /Firestore.*never use Firebase/s);
  await page.getByRole("link", { name: "No longer in force" }).click();
  assert.match(await text("No longer in force"), /printed tables.*Replaced by/s);
});

test("approving a candidate writes its file, and undo takes it away", async (t) => {
  const project = newProject();
  addCandidates(project, "We will use Stripe for all payments");
  const { page, problems, visit, told } = await open(t, project);
  const model = join(project.dir, ".forge");
  const files = () => readdirSync(model, { recursive: true }).filter((name) => name.endsWith(".md"));
  await visit("Review");
  await page.getByRole("button", { name: "Approve" }).click();
  await told("Recorded a decision");
  assert.match(readFileSync(join(model, files()[0]), "utf8"), /title: We will use Stripe for all payments\ncommitment: decided/);
  await page.getByRole("heading", { name: "Nothing to review" }).waitFor();

  await page.getByRole("button", { name: "Undo" }).click();
  await told("Undid operation");
  assert.deepEqual(files(), []);
  await page.getByRole("region", { name: "Candidates" }).getByRole("link", { name: "Stripe" }).waitFor();
  assert.deepEqual(problems, []);
});

test("the keyboard dismisses, edits, resolves a tension, and undoes each in turn", async (t) => {
  const project = newProject();
  addCandidates(project, "We will use Stripe for all payments");
  project.forge("add", "Use Vue for the front end", "--leaning");
  project.forge("add", "No Firebase", "--kind", "rejection");
  project.forge("add", "Use Firestore for the chat");
  const before = waitingIn(project);
  const { page, visit, told } = await open(t, project);
  await visit("Review");

  await page.keyboard.press("n");
  await told("Dismissed the candidate");
  await page.keyboard.press("e");
  await page.getByLabel("Statement").fill("x".repeat(1001));
  await page.keyboard.press("Enter");
  await page.getByRole("alert").getByText("longer than the limit").waitFor();
  await page.getByLabel("Statement").fill("Use Svelte for the front end");
  await page.keyboard.press("Enter");
  await told("Corrected");
  await page.keyboard.press("j");
  await page.keyboard.press("2");
  await told("Closed a tension");
  assert.deepEqual(waitingIn(project), ["leaning: Use Svelte for the front end"]);
  assert.doesNotMatch(project.forge("brief"), /## Decided/);

  for (const message of [/Undid.*(resolved|changed)/, /Undid.*corrected/, /Back in review/, /Nothing to undo/]) {
    await page.keyboard.press("u");
    await told(message);
  }
  assert.deepEqual(waitingIn(project), before);
});

test("the pointer keeps a side of a tension that is not the current item", async (t) => {
  const project = newProject();
  project.forge("add", "Use Vue for the front end", "--leaning");
  project.forge("add", "No Firebase", "--kind", "rejection");
  project.forge("add", "Use Firestore for the chat");
  const { page, visit, told } = await open(t, project);
  await visit("Review");
  await page.locator(".sides article", { hasText: "Use Firestore" }).getByRole("button", { name: "Keep this one" }).click();
  await told('Replaced the rejection "No Firebase"');
  assert.deepEqual(waitingIn(project), ["leaning: Use Vue for the front end"]);
});

test("History shows the brief as it was, and undoes an operation", async (t) => {
  const project = newProject();
  project.forge("add", "Store orders in PostgreSQL");
  project.forge("add", "Send mail through Postmark");
  const { page, visit, told } = await open(t, project);
  await visit("History");
  await page.getByRole("list", { name: "Operations" }).getByRole("link", { name: "PostgreSQL" }).click();
  await page.getByRole("region", { name: "Changes" }).getByRole("link", { name: "PostgreSQL" }).waitFor();
  assert.match(await page.locator("pre").textContent(), /^(?!.*Postmark).*PostgreSQL/s);
  await page.getByRole("button", { name: "Undo #" }).click();
  await told("Undid");
  assert.match(project.forge("brief"), /^(?!.*PostgreSQL).*Postmark/s);
});

test("one box searches records, the shelf, the shape and candidates", async (t) => {
  const { page } = await open(t, sample);
  await page.keyboard.press("/");
  await page.keyboard.type("interpolated");
  await page.getByRole("link", { name: "Linear interpolation" }).waitFor();
  for (const [words, found] of [["mapbox", "Mapbox for the harbour map"], ["importer", "Table importer"], ["signed", "one signed file"]]) {
    await page.getByRole("searchbox").fill(words);
    await page.getByRole("link", { name: found }).waitFor();
  }
  await page.getByRole("link", { name: "one signed file" }).click();
  await page.getByText(".forge/model/decisions/table-updates").waitFor();
  await page.getByRole("searchbox").fill("zeppelin");
  await page.getByRole("heading", { name: "Nothing matches “zeppelin”" }).waitFor();
});

test("Shape draws every entry, and a selection shows its links", async (t) => {
  const { page, visit, problems } = await open(t, sample);
  await visit("Shape");
  await page.getByRole("option", { name: "Predict tides" }).click();
  assert.match(await page.getByRole("complementary").textContent(), /Depends on.*Harmonic engine.*Used by.*Home widget/s);
  assert.deepEqual(problems, []);
});

test("the page follows other processes, keeps an edit in progress, and says when Forge stops", async (t) => {
  const project = newProject();
  project.forge("add", "Use Vue for the front end", "--leaning");
  const { page, visit, server } = await open(t, project);
  await visit("Review");
  await page.keyboard.press("e");
  await page.getByLabel("Reason").fill("Half a thought");
  addCandidates(project, "We will use Stripe for all payments");
  await page.locator("#news").waitFor();
  assert.equal(await page.getByLabel("Reason").inputValue(), "Half a thought");
  await page.keyboard.press("Escape");
  assert.match(await page.locator("[data-cursor]").textContent(), /Vue/);

  project.write(".forge/model/decisions/by-hand.md", "---\ntype: Decision\ntitle: Written by hand\ncommitment: leaning\n---\n");
  await page.locator("#waiting", { hasText: "3" }).waitFor();
  await page.keyboard.press("g");
  await page.getByRole("link", { name: "Written by hand" }).waitFor();
  server.stop();
  await page.getByRole("alert").getByText("Forge has stopped").waitFor();
});

test("markup in a record is inert in every view", async (t) => {
  const project = newProject();
  const markup = '<img src=x onerror="alert(1)"><script>alert(2)</script><a href="javascript:alert(3)">link</a>';
  project.forge("add", `Widget ${markup}`, "--kind", "decision", "--leaning", "--reason", markup);
  callTools(project, [
    ["forge_update_shape", { action: "upsert_part", part: { name: markup, role: markup } }],
    ["forge_update", { action: "add_phase", title: markup }],
    ["forge_checkpoint", { session: { nextStep: markup } }],
  ]);
  const { page, problems, requests, visit, server } = await open(t, project);
  const isInert = async () => {
    await page.getByRole("main").getByText(markup).first().waitFor();
    assert.equal(await page.locator("main :is(img, script, a:not([href^='#/']))").count(), 0);
  };
  for (const view of VIEWS) await visit(view).then(isInert);
  await page.getByRole("searchbox").fill("widget");
  await page.getByRole("link", { name: "Widget" }).click();
  await page.locator("[data-view=record]").waitFor().then(isInert);
  assert.deepEqual(problems, []);
  assert.deepEqual(requests.filter((url) => !url.startsWith(`${server.origin}/`) || url.endsWith("/x")), []);
  await assert.rejects(page.evaluate(() => (document.body.innerHTML = "<b>x</b>")), /TrustedHTML|Sink type mismatch/);
});

test("a page of another origin is refused, even with the token", async (t) => {
  const project = newProject();
  const { id } = JSON.parse(project.forge("add", "Use Vue for the front end", "--leaning", "--json")).records[0];
  const { page, server } = await open(t, project);
  const other = createServer((_, response) => response.setHeader("content-type", "text/html").end("<p>Another site</p>")).listen(0, "127.0.0.1");
  t.after(() => other.close());
  await once(other, "listening");
  await page.goto(`http://127.0.0.1:${other.address().port}/`);

  const [url, body] = [`${server.origin}/api/approve`, JSON.stringify({ id })];
  const headers = { authorization: `Bearer ${server.url.split("=")[1]}` };
  await assert.rejects(page.evaluate((request) => fetch(request.url, request), { url, body, headers, method: "POST" }), /Failed to fetch|NetworkError/);
  // A form needs no preflight, so its request does reach the server.
  const answer = page.waitForResponse(url);
  await page.evaluate((action) => document.body.appendChild(Object.assign(document.createElement("form"), { action, method: "POST" })).submit(), url);
  assert.equal((await answer).status(), 403);
  assert.deepEqual(waitingIn(project), ["leaning: Use Vue for the front end"]);
});

test("the token leaves the address and survives a reload, and without it nothing is shown", async (t) => {
  const { page, server, requests } = await open(t, sample);
  const token = server.url.split("=")[1];
  const addresses = await page.evaluate(() => navigation.entries().map(({ url }) => url));
  assert.deepEqual([...addresses, ...requests].filter((url) => url.includes(token)), []);
  await page.reload();
  await page.getByRole("region", { name: "The brief" }).waitFor();

  const stranger = (await newPage(browser)).page;
  await stranger.goto(server.origin);
  await stranger.getByRole("heading", { name: "The token is missing" }).waitFor();
  assert.doesNotMatch(await stranger.content(), /Tide/);
  await stranger.goto(server.url);
  await stranger.getByRole("heading", { name: "Tide table" }).waitFor();
  await stranger.close();
});

test("every view fits a phone and names its controls, and an empty one says what to do", async (t) => {
  const phone = { viewport: { width: 360, height: 740 }, colorScheme: "dark" };
  const [full, blank] = [await open(t, sample, phone), await open(t, newProject(), phone)];
  for (const view of VIEWS) {
    await full.visit(view);
    assert.ok(await full.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), view);
    assert.doesNotMatch(await full.page.locator("body").ariaSnapshot(), /- (button|link|searchbox|textbox|progressbar|listbox|img)(:|$)/m, view);
  }
  for (const [view, advice] of [["Now", "forge setup"], ["Decisions", "forge add"], ["Review", "waits here"], ["Activity", "forge setup"], ["Shape", "forge_update_shape"]]) {
    await blank.visit(view);
    await blank.page.getByText(advice).waitFor();
  }
  assert.deepEqual([...full.problems, ...blank.problems], []);
});
