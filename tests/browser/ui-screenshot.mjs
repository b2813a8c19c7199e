// Writes docs/ui.png. Run it after a change to the page's looks: `node tests/browser/ui-screenshot.mjs`.

import { fileURLToPath } from "node:url";
import { launch, newPage } from "./launch.mjs";
import { sampleProject } from "./ui-sample.mjs";
import { startUi } from "./ui-server.mjs";

const [server, browser] = await Promise.all([startUi(sampleProject()), launch()]);
const { page } = await newPage(browser, { viewport: { width: 1200, height: 800 } });
await page.goto(server.url);
await page.getByRole("link", { name: "Activity" }).click();
await page.getByRole("region", { name: "One by one" }).waitFor();
await page.screenshot({ path: fileURLToPath(new URL("../../docs/ui.png", import.meta.url)) });
await browser.close();
server.stop();
