// Runs `forge ui`, and the MCP calls that fill a project for it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { FORGE } from "./launch.mjs";

/** Starts the server in a project of `scratch()`. It ends with `stop()`, or with this process. */
export async function startUi({ dir, env }, program = FORGE, port = "0") {
  const child = spawn(program, ["ui", "--no-open", "--port", port], { cwd: dir, env, stdio: ["ignore", "pipe", "ignore"] });
  const stop = () => child.kill();
  process.on("exit", stop);
  child.on("exit", () => process.off("exit", stop));
  for await (const url of createInterface(child.stdout)) return { url, origin: new URL(url).origin, stop, child };
  throw new Error("forge ui printed no link");
}

/** Makes `[tool, arguments]` calls in order, as an agent would. */
export function callTools({ dir, env }, calls) {
  const messages = [
    { id: 0, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } } },
    { method: "notifications/initialized" },
    ...calls.map(([name, args], index) => ({ id: index + 1, method: "tools/call", params: { name, arguments: args } })),
  ];
  const input = messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
  const answers = execFileSync(FORGE, ["serve"], { cwd: dir, env, input, encoding: "utf8" }).trim().split("\n");
  for (const answer of answers.slice(1)) assert.equal(JSON.parse(answer).result?.isError, false, answer);
}

/** Sends one event of a conversation, as a client would. */
export function hook({ dir, env }, event, fields = {}) {
  const input = JSON.stringify({ hook_event_name: event, session_id: "s", cwd: dir, ...fields });
  return JSON.parse(execFileSync(FORGE, ["hook"], { cwd: dir, env, input, encoding: "utf8" }));
}
