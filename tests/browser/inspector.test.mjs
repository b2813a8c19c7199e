// The Inspector, as `forge docs map` and `forge docs activate` write it, opened from a file.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch, newPage, scratch } from "./launch.mjs";

const MARKUP = '</script><img src="http://localhost/pixel" onerror="alert(1)">';
const project = scratch();
project.write(
  "notes/Gauge.md",
  `---\ntype: Guide\n---\n# Gauge\n\nFirst [[Pump#Priming|prime the pump]], not [[Lost]].\n\n| Key | Seconds |\n| - | -: |\n| \`sample_interval\` | ${"60".repeat(60)} |\n\n\`\`\`sh\ngauge  --read <port>\n\`\`\``,
);
project.write("notes/Pump.md", `---\ntype: Reference\n---\n# Pump\n\n${"Filler text.\n\n".repeat(80)}## Priming\n\nFill the impeller housing (C++ only).\n\n${"More filler.\n\n".repeat(80)}`);
project.write(
  "notes/Odd 100%.md",
  `---\ntype: Guide\ntitle: '${MARKUP}'\n---\n${MARKUP}\n\n<script>alert(2)</script>\n\nText <b onclick="alert(3)">bold</b> [run](javascript:alert(4)) [site](https://example.org/) ![chart](http://localhost/chart.png)`,
);
project.forge("docs", "import", "notes", "--out", "manual");
project.write("extra/安装 #1.md", "# 安装\n\n先把测量井固定在桩上。");
project.forge("docs", "map", "manual", "extra");

const browser = await launch();
after(() => browser.close());

async function open(file = "okfy-inspector.html", options = {}) {
  const { page, problems, requests } = await newPage(browser, options);
  await page.goto(pathToFileURL(join(project.dir, file)).href);
  const list = page.getByRole("navigation", { name: "Pages", exact: true });
  const reader = page.getByRole("region", { name: "Page", exact: true });
  const tally = (text) => page.getByRole("status").getByText(text, { exact: true }).waitFor();
  return { page, problems, requests, list, reader, tally };
}

const isInView = (locator) => locator.evaluate((element) => element.getBoundingClientRect().top > 0 && element.getBoundingClientRect().bottom < innerHeight);

test("a page opens from the map, and its links move within the Inspector", async () => {
  const { page, reader, problems } = await open();
  await page.getByRole("option", { name: "Gauge" }).click();
  assert.equal(await reader.getByRole("cell").first().textContent(), "sample_interval");
  assert.equal(await reader.locator("pre").textContent(), "gauge  --read <port>\n");
  await reader.getByRole("link", { name: "prime the pump" }).click();
  assert.ok(await isInView(reader.getByRole("heading", { name: "Priming" })));
  await page.getByRole("listbox").getByRole("option", { name: "Pump", selected: true }).waitFor();
  await page.reload();
  assert.ok(await isInView(reader.getByRole("heading", { name: "Priming" })));
  await page.goBack();
  await reader.getByRole("heading", { name: "Gauge" }).waitFor();
  await page.keyboard.press("Escape");
  await reader.waitFor({ state: "hidden" });
  assert.deepEqual(problems, []);
});

test("search finds a page by its text, and the filters narrow the list and the map", async () => {
  const { page, list, reader, tally } = await open();
  await page.keyboard.press("/");
  await page.keyboard.type("IMPELLER (c++");
  await page.keyboard.press("Enter");
  await tally("1 of 4 pages");
  assert.deepEqual(await list.locator("mark").allTextContents(), ["impeller", "(C++"]);
  assert.ok(await isInView(reader.locator("mark").first()));
  await page.getByRole("searchbox").fill("测量井");
  await list.getByRole("link", { name: "安装" }).click();
  await reader.getByRole("heading", { name: "安装" }).waitFor();
  await page.getByRole("searchbox").fill('"housing impeller"');
  await list.getByText("No page matches").waitFor();
  await page.getByRole("searchbox").fill("");
  await page.getByLabel("Source", { exact: true }).selectOption("manual");
  await tally("3 of 4 pages");
  await page.getByLabel("Type").selectOption("Reference");
  await tally("1 of 4 pages");
  await page.getByRole("listbox").getByRole("option", { name: "Gauge" }).waitFor({ state: "detached" });
});

test("markup in a page stays text, and nothing is loaded", async () => {
  const { page, list, reader, problems, requests } = await open();
  await list.getByRole("link", { name: "pixel" }).click();
  await reader.getByText("<script>alert(2)</script>").waitFor();
  assert.equal(await reader.getByRole("heading", { level: 1 }).textContent(), MARKUP);
  await reader.getByText("run", { exact: true }).click();
  await reader.getByText("bold").click();
  assert.deepEqual(await reader.locator(".prose a").evaluateAll((links) => links.map((link) => link.href)), ["https://example.org/"]);
  assert.equal(await page.locator("img, b, main script").count(), 0);
  assert.deepEqual(problems, []);
  assert.deepEqual(requests.filter((address) => !address.startsWith("file:")), []);
});

test("the policy refuses code and styles that are not the file's own", async () => {
  const { page, problems } = await open();
  await assert.rejects(page.evaluate(() => (document.body.innerHTML = "<p>")), /TrustedHTML|Sink type mismatch/);
  const display = await page.evaluate(() => {
    document.head.append(Object.assign(document.createElement("style"), { textContent: "body { display: none }" }));
    return getComputedStyle(document.body).display;
  });
  assert.equal(display, "flex");
  assert.match(problems.join(), /style-src/);
});

test("readiness lists each warning with a link to its page", async () => {
  const { page, reader } = await open();
  await page.getByRole("link", { name: "Ready, with warnings" }).click();
  const issue = page.getByRole("region", { name: "manual" }).getByRole("listitem").filter({ hasText: "[[Lost]] matches no note" });
  await issue.getByRole("link").click();
  await reader.getByRole("heading", { name: "Gauge" }).waitFor();
});

test("a packet's Inspector offers the configuration to copy", async () => {
  project.forge("docs", "activate", "manual", "--client", "codex");
  const { page } = await open("okfy-activation/okfy-inspector.html", { permissions: ["clipboard-read", "clipboard-write"] });
  await page.getByRole("link", { name: "Agent", exact: true }).click();
  await page.getByRole("button", { name: "Copy" }).first().click();
  await page.getByRole("button", { name: "Copied" }).waitFor();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^\[mcp_servers\.manual_okf\]\n/);
});

test("on a phone, in the dark, a page takes the screen and no view scrolls sideways", async () => {
  const { page, list, reader } = await open(undefined, { viewport: { width: 360, height: 700 }, colorScheme: "dark", hasTouch: true });
  const width = () => page.evaluate(() => document.documentElement.scrollWidth);
  await list.getByRole("link", { name: /^Gauge/ }).tap();
  await list.waitFor({ state: "hidden" });
  assert.equal(await reader.getByRole("article").evaluate((article) => article.scrollWidth), 360);
  for (const name of ["Readiness", "Agent", "Explore"]) {
    await page.getByRole("link", { name, exact: true }).tap();
    await page.locator("[aria-current]", { hasText: name }).waitFor();
    assert.equal(await width(), 360, name);
  }
  assert.equal(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), "rgb(19, 20, 23)");
});

test("of 1,200 pages the list shows some, and search and the map reach any", async () => {
  for (let number = 0; number < 1200; number++) {
    project.write(`large/p${number}.md`, `# Page ${number}\n\nToken x${number}y. [Up](p${Math.floor(number / 15)}.md), [next](p${(number + 1) % 1200}.md).`);
  }
  project.forge("docs", "map", "large", "--out", "large.html");
  const { page, list, reader, tally, problems } = await open("large.html");
  await tally("1,200 pages");
  await list.getByRole("button", { name: "Show 100 more" }).click();
  assert.equal(await list.getByRole("link").count(), 200);
  await page.getByRole("searchbox").fill("x1187y");
  await page.getByRole("option", { name: "Page 1187" }).click();
  await reader.getByText("Token x1187y.").waitFor();
  assert.deepEqual(problems, []);
});

const filler = "Text about mypackage and its session.\n\n".repeat(60);
project.write("site/faq.md", `# Questions\n\n!!! warning "Hot"\n\n    Mind the [cable](cable.md#ends).\n\n=== "Linux"\n\n    \`\`\`sh\n    gauge\n    \`\`\`\n\n${filler}See [the settings](api/settings.md).\n\n${filler}`);
project.write("site/api/settings.md", `# Settings\n\n${filler}## SESSION_COOKIE_AGE\n\nTwo weeks. See [the cable](../cable.md).\n\n${filler}`);
project.write("site/cable.md", "---\ntitle: a: b\n---\n# Installing with a cable\n\nSend a request.");
project.forge("docs", "import", "site", "--out", "imported");
project.forge("docs", "map", "imported", "--out", "site.html");

test("notes and tabs are rendered, and Back returns to where the reader was", async () => {
  const { page, reader, list, problems } = await open("site.html");
  await list.getByRole("link", { name: "Questions" }).click();
  assert.equal((await reader.locator("blockquote").textContent()).trim(), "HotMind the cable.");
  assert.equal(await reader.locator("pre").textContent(), "gauge\n");
  await page.getByRole("searchbox").fill("mypackage");
  await reader.locator("mark").first().waitFor();
  const link = reader.getByRole("link", { name: "the settings" });
  await link.click();
  await reader.getByRole("heading", { name: "Settings", exact: true }).waitFor();
  await page.goBack();
  await link.waitFor();
  assert.ok(await isInView(link));
  assert.deepEqual(problems, []);
});

test("a hit opens at its best match, and a reload keeps the search and the filter", async () => {
  const { page, reader, list, tally } = await open("site.html");
  await page.getByRole("searchbox").fill("session cookie age");
  await page.getByRole("combobox", { name: "Type" }).selectOption("API Reference");
  await tally("1 of 3 pages");
  await list.getByRole("link").click();
  for (const _ of ["opened", "reloaded"]) {
    assert.ok(await isInView(reader.getByRole("heading", { name: "SESSION_COOKIE_AGE" })));
    assert.equal(await reader.locator("mark").getByText("age", { exact: true }).count(), 0);
    await page.reload();
  }
  assert.equal(await page.getByRole("searchbox").inputValue(), "session cookie age");
  assert.equal(await page.getByRole("combobox", { name: "Type" }).inputValue(), "API Reference");
});

test("at 1,024 px a found page stays on the map through zooming, and its neighbours can be chosen", async () => {
  const { page, reader, list, tally } = await open("site.html", { viewport: { width: 1024, height: 768 } });
  await page.getByRole("searchbox").fill("weeks");
  await tally("1 of 3 pages");
  await list.getByRole("link").click();
  await page.getByRole("listbox").getByRole("option", { name: "Questions" }).click();
  await reader.getByRole("heading", { name: "Questions" }).waitFor();
  for (let step = 0; step < 8; step++) await page.getByRole("button", { name: "Zoom in" }).click();
  assert.ok(await page.getByRole("listbox").getByRole("option", { name: "Questions", selected: true }).isVisible());
});

test("readiness names what the import lost and links to absent headings, and guesses do not mislead", async () => {
  const { page, reader, list } = await open("site.html");
  await list.getByRole("link", { name: "Installing" }).click();
  assert.deepEqual(await reader.locator(".row .badge").allTextContents(), ["Concept", "cable", "installing"]);
  await page.getByRole("link", { name: "Incomplete" }).click();
  await page.getByText("cable.md: line 2: the frontmatter is not valid YAML").waitFor();
  await page.getByText("missing_link_fragment").waitFor();
});
