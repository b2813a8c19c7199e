// A verdict lands where it was aimed.

import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { FORGE } from "./launch.mjs";
import { add, addCandidates, newProject, open, waitingIn } from "./ui-open.mjs";
import { callTools, startUi } from "./ui-server.mjs";

const PARTS = ["billing", "search", "orders", "accounts", "reports", "uploads", "alerts", "exports", "tickets", "invoices"];

/** Review, with a leaning for each of the first parts. `order` is that of the rows. */
async function withLeanings(t, count, options) {
  const project = newProject();
  for (const part of PARTS.slice(0, count)) {
    project.write(`.forge/model/decisions/${part}.md`, `---\ntype: Decision\ntitle: Rewrite ${part}\ncommitment: leaning\n---\n`);
  }
  const opened = await open(t, project, options);
  await opened.visit("Review");
  return { ...opened, project, order: waitingIn(project) };
}

test("a candidate that arrives does not move what is under the pointer", async (t) => {
  const { page, project, told } = await withLeanings(t, 1);
  const box = await page.getByRole("button", { name: "Approve" }).boundingBox();
  addCandidates(project, "We will use Stripe for all payments");
  await page.getByRole("button", { name: "Show what is new" }).waitFor();
  await page.mouse.click(box.x + 5, box.y + 5);
  await told("Now decided");
  assert.deepEqual(waitingIn(project), ["candidate: We will use Stripe for all payments"]);
  await page.getByRole("button", { name: "Show what is new" }).click();
  await page.getByRole("link", { name: "Stripe" }).waitFor();
});

test("keys act only on an item in sight, also after leaving and coming back", async (t) => {
  const { page, project, order, visit, told } = await withLeanings(t, 10, { viewport: { width: 900, height: 500 } });
  for (let step = 0; step < 8; step++) await page.keyboard.press("j");
  await visit("Now");
  await visit("Review");
  await page.keyboard.press("y");
  await told("Now decided");
  assert.deepEqual(waitingIn(project), order.slice(1));

  await page.evaluate(() => scrollTo(0, 10_000));
  await page.keyboard.press("n");
  assert.equal(await page.locator("[data-outcome]").count(), 1);
  await page.keyboard.press("n");
  await told("Retired");
  assert.deepEqual(waitingIn(project), order.slice(2));
});

test("keys that are pressed during a save each answer the next item", async (t) => {
  const { page, project, order } = await withLeanings(t, 4);
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await page.route("**/api/approve", (route) => held.then(() => route.continue()));
  for (const key of "ynjn") await page.keyboard.press(key);
  release();
  await page.locator("#waiting", { hasText: "1" }).waitFor();
  assert.deepEqual(waitingIn(project), [order[2]]);
  assert.deepEqual(project.forge("brief").match(/## Decided\n- (Rewrite \w+)/)[1], order[0].replace("leaning: ", ""));
});

test("dismissing a candidate that was approved elsewhere leaves the record, in Review and on its page", async (t) => {
  for (const isOnItsPage of [false, true]) {
    const project = newProject();
    addCandidates(project, "We will use Stripe for all payments");
    add(project, "Use Vue for the front end", "--leaning");
    const { page, visit, told } = await open(t, project);
    await visit("Review");
    if (isOnItsPage) await page.getByRole("link", { name: "Stripe" }).click().then(() => page.locator("[data-view=record]").waitFor());
    project.forge("approve", "stripe");
    await page.locator("#waiting", { hasText: "1" }).waitFor();
    if (isOnItsPage) await page.getByRole("button", { name: "Dismiss" }).click().then(() => told("changed"));
    else await page.keyboard.press("n");
    await visit("Now");
    assert.match(project.forge("brief"), /## Decided\n- We will use Stripe/);
    assert.deepEqual(waitingIn(project), ["leaning: Use Vue for the front end"]);
  }
});

test("keeping the agent's side of a tension decides on it", async (t) => {
  const project = newProject();
  add(project, "No Firebase", "--kind", "rejection");
  callTools(project, [["forge_update", { action: "add_decision", title: "Use Firebase for the chat", detail: "It syncs" }]]);
  const { page, visit, told } = await open(t, project);
  await visit("Review");
  await page.getByRole("button", { name: "Decide on this one" }).click();
  await told("Recorded a decision");
  assert.match(project.forge("brief"), /## Decided\n- Use Firebase for the chat/);
});

test("an undo that fails stays the next one, and History marks what was undone", async (t) => {
  const { page, project, order, visit, told } = await withLeanings(t, 3);
  await page.keyboard.press("y");
  await page.keyboard.press("y");
  await page.locator("#waiting", { hasText: "1" }).waitFor();
  project.forge("edit", order[1].replace("leaning: ", ""), "--reason", "It is slow");
  for (let attempt = 0; attempt < 2; attempt++) {
    await page.keyboard.press("Escape");
    await page.keyboard.press("u");
    await told("Not undone");
  }
  assert.deepEqual(waitingIn(project), [order[2]]);
  await page.getByRole("button", { name: "Leave it" }).click();
  await page.keyboard.press("u");
  await told("Undid operation");
  assert.deepEqual(waitingIn(project).toSorted(), [order[0], order[2]].toSorted());
  await visit("History");
  await page.getByRole("link", { name: "undone by #" }).click();
  await page.getByRole("region", { name: "Changes" }).getByRole("link", { name: "Undone by" }).waitFor();
  assert.equal(await page.getByRole("button", { name: "Undo #" }).count(), 0);
});

test("search counts the candidates that it leaves out, and one can be dismissed and brought back on its own page", async (t) => {
  const project = newProject();
  addCandidates(project, ...PARTS.slice(0, 7).map((part) => `The walrus owns ${part}`));
  const { page, problems } = await open(t, project);
  await page.getByRole("searchbox").fill("walrus");
  await page.getByRole("link", { name: "Show all 7 candidates" }).click();
  await page.getByRole("link", { name: "billing" }).click();
  await page.getByRole("button", { name: "Dismiss" }).click();
  await page.getByRole("button", { name: "Bring back" }).click();
  await page.getByRole("button", { name: "Dismiss" }).waitFor();
  assert.deepEqual([waitingIn(project).length, problems], [7, []]);
});

test("after a restart on the same port the tab says so, and goes on once the new link is opened", async (t) => {
  const { page, project, server } = await withLeanings(t, 1);
  server.stop();
  await once(server.child, "exit");
  await page.getByRole("alert").getByText("Forge has stopped").waitFor();
  const again = await startUi(project, FORGE, new URL(server.origin).port);
  t.after(again.stop);
  await page.getByRole("alert").getByText("Forge was started again").waitFor();
  const [other] = await Promise.all([page.waitForEvent("popup"), page.evaluate((url) => void window.open(url), again.url)]);
  await other.getByRole("region", { name: "The brief" }).waitFor();
  await other.close();
  await page.getByRole("alert").waitFor({ state: "hidden" });
});

test("on a phone, a message covers nothing but the top bar", async (t) => {
  const { page, told } = await withLeanings(t, 6, { viewport: { width: 360, height: 640 } });
  await page.getByRole("button", { name: "Approve" }).first().click();
  await told("Now decided");
  const [toast, bar] = await Promise.all([".toast", ".topbar"].map((part) => page.locator(part).boundingBox()));
  assert.ok(toast.y + toast.height <= bar.y + bar.height);
});

test("many items take one verdict, and one undo", async (t) => {
  const { page, project, order, told } = await withLeanings(t, 6);
  await page.getByLabel("Select all").check();
  await page.getByRole("checkbox", { name: order[2].replace("leaning: ", "") }).uncheck();
  await page.getByRole("button", { name: "Approve (5)" }).click();
  await told("and 1 more change");
  assert.deepEqual(waitingIn(project), [order[2]]);
  await page.keyboard.press("u");
  await told("Undid");
  assert.deepEqual(waitingIn(project), order);
});

test("stale, duplicate and private records can be answered, and each answer taken back", async (t) => {
  const project = newProject();
  add(project, "Totals are rounded once", "--file", "gone.py");
  for (const [name, title] of [["a", "Every handler logs its request id"], ["b", "Every handler always logs its request id"]]) {
    project.write(`.forge/model/constraints/${name}.md`, `---\ntype: Constraint\ntitle: ${title}\ncommitment: decided\n---\n`);
  }
  add(project, "Answers are short", "--scope", "me");
  add(project, "Commits are small", "--scope", "me");
  const before = waitingIn(project);
  assert.deepEqual(before.map((item) => item.split(":")[0]), ["stale", "duplicate", "private", "private"]);
  const { page, visit } = await open(t, project);
  await visit("Review");
  for (const key of "h1yh") await page.keyboard.press(key);
  await page.getByRole("heading", { name: "Nothing to review" }).waitFor();
  assert.deepEqual(waitingIn(project), []);
  for (const key of "uuuu") await page.keyboard.press(key);
  await page.locator("#waiting", { hasText: "4" }).waitFor();
  assert.deepEqual(waitingIn(project), before);
});
