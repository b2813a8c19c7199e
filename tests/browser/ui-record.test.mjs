// All of a record, what Forge did with it, and the shape.

import assert from "node:assert/strict";
import { test } from "node:test";
import { add, newProject, open } from "./ui-open.mjs";
import { sampleProject } from "./ui-sample.mjs";
import { hook } from "./ui-server.mjs";

async function openRecord(t, project, id) {
  const opened = await open(t, project);
  await opened.page.goto(`${opened.server.origin}/#/record?id=${id}`);
  await opened.page.locator("[data-view=record]").waitFor();
  return opened;
}

test("every field is edited, and a check is tried before it is saved", async (t) => {
  const project = newProject();
  const { page, told } = await openRecord(t, project, add(project, "History stays as it is"));
  await page.getByRole("button", { name: "Edit" }).click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Kind").selectOption("constraint");
  await dialog.getByLabel("Scope").selectOption("me");
  for (const [label, text] of [["Files", "*.py"], ["Cues", "rebase\nforce push"], ["Alternatives", "Squashing"], ["Checks", "{comand: git push}"]]) {
    await dialog.getByLabel(label, { exact: true }).fill(text);
  }
  await dialog.getByRole("button", { name: "Save" }).click();
  await dialog.getByRole("alert").getByText("one of the keys").waitFor();
  await dialog.getByLabel("Checks").fill("{command: git push, with: [--force, -f]}\ncode: print($$$A)");
  await dialog.getByLabel("Try a command").fill("git push -f origin");
  await dialog.getByText("Caught").waitFor();
  await dialog.getByLabel("Try a command").fill("git push origin");
  await dialog.getByText("Allowed").waitFor();
  await dialog.getByRole("button", { name: "Save" }).click();
  await told("Changed the constraint");
  assert.match(await page.locator(".whole").textContent(), /private.*git push.*\*\.py.*rebase.*force push.*Only you.*Squashing/s);
  assert.match(JSON.stringify(hook(project, "PreToolUse", { tool_name: "Bash", tool_input: { command: "git push -f" } })), /deny/);

  await page.getByLabel("Try a command").fill("print(1)");
  for (const [path, verdict] of [["a.py", "Caught"], ["a.js", "Allowed"]]) {
    await page.getByLabel("The snippet's file").fill(path);
    await page.getByText(verdict).waitFor();
  }
});

test("a retired record is restored from its own page", async (t) => {
  const project = newProject();
  const id = add(project, "Store orders in PostgreSQL");
  project.forge("retire", id, "--reason", "A slip");
  project.forge("add", "Send mail through Postmark");
  const { page, told } = await openRecord(t, project, id);
  await page.getByRole("button", { name: "Restore" }).click();
  await told("in force again");
  assert.match(project.forge("brief"), /## Decided.*PostgreSQL/s);
});

test("ADRs and rules show their source, and offer no edit", async (t) => {
  const project = newProject();
  project.write("docs/adr/0001-use-kafka.md", "# 1. Use Kafka\n\n## Status\n\nAccepted\n\n## Decision\n\nEvents go through Kafka.\n");
  project.write("AGENTS.md", "# Rules\n\n- Never commit generated files.\n");
  const { page, visit } = await open(t, project);
  await visit("Decisions");
  assert.match(await page.getByRole("region", { name: "ADRs" }).textContent(), /Use Kafka.*docs\/adr\/0001-use-kafka\.md/s);
  await page.getByRole("region", { name: "Rule files" }).getByRole("link").click();
  await page.locator(".whole").getByText("AGENTS.md:3").waitFor();
  assert.equal(await page.getByRole("main").getByRole("button").count(), 0);
});

test("Activity has the figures of `forge stats`, what was stopped, the handoffs and who is at work", async (t) => {
  const project = sampleProject();
  const { page } = await open(t, project);
  await page.getByRole("link", { name: "Prevented" }).click();
  const events = page.getByRole("region", { name: "One by one" });
  await events.getByText("git push --force").waitFor();
  const { refusals, waivers, reminders, recorded } = JSON.parse(project.forge("stats", "--json"));
  assert.deepEqual((await page.locator(".series strong").allTextContents()).slice(0, 4).map(Number), [refusals, waivers, reminders, recorded]);
  assert.ok(refusals > 0 && waivers > 0 && reminders > 0);
  await page.getByRole("region", { name: "At work now" }).getByText("Claude Code").waitFor();
  await page.getByRole("region", { name: "Handoffs" }).getByText("Label the time axis").waitFor();
  await events.getByRole("link", { name: "Waivers" }).click();
  await events.getByText("You said").waitFor();
  await events.getByRole("link", { name: "Never force push" }).click();
  await page.getByRole("region", { name: "Try its checks" }).waitFor();
});

test("Shape keeps both arrows of a pair, tells namesakes apart, and a part's page has what it depends on", async (t) => {
  const project = newProject();
  const shape = {
    shape_version: 1,
    surfaces: [{ id: "search", name: "Search", purpose: "The screen" }],
    capabilities: [{ id: "find", name: "Find", purpose: "Finding", solves: "Losing", surfacedIn: ["Search"] }],
    parts: [
      { id: "search", name: "Search", role: "The engine", dependsOn: ["Index", "libicu"] },
      { id: "index", name: "Index", role: "The terms", dependsOn: ["Search"] },
    ],
  };
  project.write(".forge/shape.json", JSON.stringify(shape));
  const { page, visit } = await open(t, project);
  await visit("Shape");
  const panel = page.getByRole("complementary");
  await panel.getByRole("button", { name: "Find" }).click();
  await panel.getByRole("button", { name: "Search" }).click();
  await panel.getByText("The screen").waitFor();
  await panel.getByRole("button", { name: "All entries" }).click();
  await panel.getByRole("button", { name: "Index" }).click();
  assert.match(await panel.textContent(), /Depends on.*Search.*Used by.*Search/s);
  await panel.getByRole("button", { name: "Search" }).first().click();
  await panel.getByRole("link", { name: "Details" }).click();
  assert.match(await page.locator(".whole").textContent(), /The engine.*Depends on.*Index.*libicu.*Used by.*Index/s);
});
