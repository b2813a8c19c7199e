// What the tests of the page share: one browser for each file, and a project's page in it.

import { after } from "node:test";
import { launch, newPage, scratch } from "./launch.mjs";
import { callTools, startUi } from "./ui-server.mjs";

export const browser = await launch();
after(() => browser.close());

// Each scratch project removes itself on exit.
process.setMaxListeners(50);

/** Returns the new record's id. */
export const add = (project, ...args) => JSON.parse(project.forge("add", ...args, "--json")).records[0].id;

export function newProject() {
  const project = scratch();
  project.forge("init", "Shop");
  return project;
}

/** What the user did not say becomes a candidate. */
export function addCandidates(project, ...statements) {
  const records = statements.map((statement) => ({ kind: "decision", statement, quote: "words that nobody said" }));
  callTools(project, [["forge_process_turn", { text: "An agent's idea", speaker: "system", records }]]);
}

export const waitingIn = (project) => JSON.parse(project.forge("review", "--json")).items.map(({ state, statement }) => `${state}: ${statement}`);

/** Opens the printed link. `visit` clicks a tab, and `told` waits for a message. */
export async function open(t, project, options) {
  const server = await startUi(project);
  const opened = await newPage(browser, options);
  const { page } = opened;
  t.after(() => page.close().finally(server.stop));
  await page.goto(server.url);
  await page.getByRole("region", { name: "The brief" }).waitFor();
  const visit = async (name) => {
    await page.getByRole("navigation", { name: "Views" }).getByRole("link", { name }).click();
    await page.locator(`[data-view=${name.toLowerCase()}]`).waitFor();
  };
  return { ...opened, server, visit, told: (text) => page.locator("#toast").getByText(text).first().waitFor() };
}
