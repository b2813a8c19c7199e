// What the browser tests share: a browser, and the binary in a scratch folder with an empty home.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

/** The binary under test: `FORGE`, else the debug build. */
export const FORGE = resolve(process.env.FORGE ?? fileURLToPath(new URL("../../target/debug/forge", import.meta.url)));

/** Starts the Firefox at `FIREFOX`, else `CHROMIUM`, else the first Chromium or Chrome on PATH. */
export function launch() {
  // This channel drives a stock Firefox, over WebDriver BiDi.
  if (process.env.FIREFOX) return firefox.launch({ channel: "moz-firefox", executablePath: process.env.FIREFOX });
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert.ok(executablePath, "no Chromium on PATH: install it, or set CHROMIUM to its path");
  const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
  return chromium.launch({ executablePath, args });
}

/**
 * A page in a context of its own; `options` are Playwright's, such as `colorScheme` and `viewport`.
 * `problems` collects script errors and policy violations, and `requests` every address asked for.
 */
export async function newPage(browser, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 850 }, ...options });
  page.setDefaultTimeout(Number(process.env.BROWSER_TIMEOUT ?? 30_000));
  const problems = [];
  const requests = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("dialog", (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  page.on("request", (request) => requests.push(request.url()));
  return { page, problems, requests };
}

/** An empty project folder `dir` and home, removed on exit. `forge(...args)` runs there and returns stdout. */
export function scratch() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "forge-browser-")));
  process.on("exit", () => rmSync(root, { recursive: true, force: true }));
  const dir = join(root, "project");
  const env = { PATH: process.env.PATH, HOME: join(root, "home") };
  mkdirSync(dir);
  mkdirSync(env.HOME);
  return {
    dir,
    env,
    forge: (...args) => execFileSync(FORGE, args, { cwd: dir, env, encoding: "utf8", stdio: "pipe", maxBuffer: Infinity }),
    write(path, text) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), text);
    },
  };
}
