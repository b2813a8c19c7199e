// The page never writes over a change that it has not shown.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, newPage, scratch } from "./launch.mjs";
import { startUi } from "./ui-server.mjs";

const browser = await launch();
after(() => browser.close());

/** The Review view of a project with one leaning. It does not follow changes, as in the second between two looks. */
async function open(t) {
  const project = scratch();
  project.forge("init", "Shop");
  const { id } = JSON.parse(project.forge("add", "Use Vue for the front end", "--leaning", "--reason", "We know it", "--json")).records[0];
  const [server, { page }] = [await startUi(project), await newPage(browser)];
  t.after(() => page.close().finally(server.stop));
  await page.route("**/api/revision", (route) => route.fulfill({ json: {} }));
  await page.goto(server.url);
  await page.getByRole("link", { name: /^Review/ }).click();
  await page.getByRole("button", { name: "Edit" }).waitFor();
  return { project, page, id, newer: page.getByRole("region", { name: "What it says now" }) };
}

test("a stale edit is refused, keeps what was typed, and takes the newer text of the other field", async (t) => {
  const { project, page, id, newer } = await open(t);
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Statement").fill("Use Svelte for the front end");
  project.forge("edit", id, "--statement", "Use Elm for the front end", "--reason", "It has no exceptions");
  await page.keyboard.press("Enter");
  assert.match(await newer.textContent(), /Use Elm.*It has no exceptions/);
  assert.equal(await page.getByLabel("Statement").inputValue(), "Use Svelte for the front end");
  assert.equal(await page.getByLabel("Reason").inputValue(), "It has no exceptions");
  assert.match(project.forge("model"), /Use Elm/);

  await page.getByRole("button", { name: "Save" }).click();
  await page.locator("#toast").getByText("Corrected").waitFor();
  assert.match(project.forge("recall", "--id", id), /Use Svelte.*It has no exceptions/s);
});

test("the typed text outlives a record that was retired meanwhile", async (t) => {
  const { project, page, id, newer } = await open(t);
  await page.getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Reason").fill("It is small");
  project.forge("retire", id);
  await page.getByRole("button", { name: "Save" }).click();
  await newer.getByText("retired").waitFor();
  assert.equal(await page.getByLabel("Reason").inputValue(), "It is small");
});

test("an approval of words that have changed is refused, and the next one holds", async (t) => {
  const { project, page, id, newer } = await open(t);
  project.forge("edit", id, "--statement", "Use Elm for the front end");
  await page.getByRole("button", { name: "Approve" }).click();
  await newer.getByText("Use Elm").waitFor();
  assert.doesNotMatch(project.forge("brief"), /## Decided/);
  await page.getByRole("link", { name: "Use Elm" }).waitFor();
  await page.getByRole("button", { name: "Approve" }).click();
  await page.getByRole("heading", { name: "Nothing to review" }).waitFor();
});
