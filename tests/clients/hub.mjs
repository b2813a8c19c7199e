// The official TypeScript clients against `forge hub serve`, two at a time.
// Usage: node hub.mjs PATH-TO-FORGE

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { Client as Client2, StreamableHTTPClientTransport as Transport2 } from "@modelcontextprotocol/client";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { CreateMessageRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const forge = resolve(process.argv[2]);
const [LEGACY, MODERN] = ["2025-11-25", "2026-07-28"];
const first = { Client: Client1, Transport: Transport1, sampling: CreateMessageRequestSchema };
const second = { Client: Client2, Transport: Transport2, sampling: "sampling/createMessage" };
const kinds = [
  { ...first, name: "1.x", revision: LEGACY },
  { ...second, name: "2.x by default", revision: LEGACY },
  { ...second, name: "2.x negotiating", revision: MODERN, options: { versionNegotiation: { mode: "auto" } } },
];

/** A hub in a HOME of its own, which ends with the test. */
async function start(t, kind) {
  const home = mkdtempSync(join(tmpdir(), "forge-hub-"));
  const env = { HOME: home, FORGE_HUB_TOKEN: "sesame" };
  const clients = [];
  let server, url;

  async function listen(number) {
    server = spawn(forge, ["hub", "serve", "--json", "--bind", `127.0.0.1:${number}`], { env, cwd: home });
    url = new URL(JSON.parse((await once(server.stdout, "data"))[0]).url);
    url.hostname = "127.0.0.1";
  }
  async function kill() {
    server.kill("SIGKILL");
    await once(server, "exit");
  }
  await listen(0);
  t.after(async () => {
    await Promise.all(clients.map((client) => client.close()));
    await kill();
    rmSync(home, { recursive: true });
  });

  /** A client that registers as `name` if one is given, and offers sampling if `sample` is. */
  async function connect(name, sample) {
    const capabilities = sample ? { sampling: {} } : {};
    const client = new kind.Client({ name: "check", version: "1" }, { ...kind.options, capabilities });
    if (sample) {
      client.setRequestHandler(kind.sampling, async ({ params }) => {
        return { role: "assistant", model: "scripted", content: { type: "text", text: await sample(params) } };
      });
    }
    const transport = new kind.Transport(url, { requestInit: { headers: { Authorization: "Bearer sesame" } } });
    await client.connect(transport);
    clients.push(client);
    assert.equal(client.getNegotiatedProtocolVersion?.() ?? transport.protocolVersion, kind.revision);
    assert.equal((await client.listTools()).tools.length, 12);
    async function call(tool, args) {
      const result = await client.callTool({ name: tool, arguments: args });
      assert.ok(!result.isError, JSON.stringify(result));
      return result.content[0].text;
    }
    if (name) await call("register_workspace", { name, description: `The ${name} service`, tech_stack: ["Gleam"] });
    return Object.assign(call, { end: () => transport.terminateSession() });
  }

  function project(name, ...commands) {
    const cwd = join(home, name);
    mkdirSync(cwd);
    for (const words of [["init"], ...commands]) execFileSync(forge, words, { env, cwd, stdio: "pipe" });
  }
  return { connect, project, restart: () => kill().then(() => listen(url.port)) };
}

const question = { target: "api", question: "Which auth middleware?", from: "web" };
const port = { ...question, question: "Which port?" };
const idIn = (posted) => posted.split(" ")[2];
const asked = async (call) => JSON.parse(await call("get_task_responses", { from: "web", format: "json" })).items;

for (const kind of kinds) {
  const check = (title, run) =>
    test(`TypeScript ${kind.name}: ${title}`, { timeout: 60_000 }, async (t) => run(await start(t, kind)));

  if (kind.revision === LEGACY) {
    check("the target is sampled when a task is posted", async ({ connect }) => {
      const replies = [() => "tower-guard", () => " ", () => Promise.reject(new Error("The user said no"))];
      const requests = [];
      const api = await connect("api", (params) => replies[requests.push(params) - 1]());
      const web = await connect("web");
      const answered = await web("post_task", question);
      assert.ok(answered.endsWith("and auto-answered via sampling.\n\n**Response:** tower-guard"), answered);
      assert.equal(requests[0].messages[0].content.text, 'Question from workspace "web": Which auth middleware?');
      assert.match(requests[0].systemPrompt, /"api".*Gleam/s);
      assert.equal(requests[0].maxTokens, 1000);
      assert.match(await web("post_task", question), /Sampling returned no text content\. Task remains pending\./);
      assert.match(await web("post_task", question), /Sampling failed: .*The user said no\. Task remains pending\./);
      assert.deepEqual((await asked(web)).map((task) => task.method), ["sampled", null, null]);
      assert.match(await api("post_task", { ...question, target: "web", from: "api" }), /does not support sampling/);
      await api.end();
      assert.match(await web("post_task", question), /no active session/);
    });
  }

  check("the caller is sampled when it polls, and an earlier answer wins", async ({ connect }) => {
    const web = await connect("api");
    const ids = [await web("post_task", question), await web("post_task", port)].map(idIn);
    const api = await connect(null, async ({ messages }) => {
      if (messages[0].content.text.endsWith(port.question)) {
        await web("respond_to_task", { task_id: ids[1], response: "8081" });
      }
      return "A sample";
    });
    assert.match(await api("get_pending_tasks", { workspace: "api", sample: false }), /^📋 2 pending/);
    assert.equal(
      await api("get_pending_tasks", { workspace: "api" }),
      "All tasks handled.\n\n---\n🤖 Sampling auto-response processed 2 task(s):\n" +
        `✅ Auto-answered task ${ids[0]} from "web" via sampling.\n⚠️ Task ${ids[1]} is already completed.`,
    );
    assert.deepEqual((await asked(web)).map((task) => task.response), ["A sample", "8081"]);
  });

  check("a manual answer wakes the asker", async ({ connect }) => {
    const [api, web] = [await connect("api"), await connect("web")];
    const id = idIn(await web("post_task", question));
    const waiting = web("get_inbox", { workspace: "web", wait_seconds: 30 });
    assert.ok((await api("get_inbox", { workspace: "api" })).includes(id));
    await api("respond_to_task", { task_id: id, response: "tower-guard" });
    assert.match(await waiting, /was answered by an HTTP client \(signed "api", unverified\): "tower-guard"$/);
  });

  check("memory answers while the target is offline", async ({ connect, project }) => {
    project("api", ["add", "The auth middleware is tower-guard"], ["hub", "join"]);
    const posted = await (await connect("web"))("post_task", question);
    assert.match(posted, /Task remains pending\..*Automatic answer.*tower-guard" \(dec_\w+, \.forge\/model\//s);
    assert.ok((await (await connect())("get_pending_tasks", { workspace: "api" })).includes(idIn(posted)));
  });

  check("a restart loses nothing", async ({ connect, restart }) => {
    const [api, web] = [await connect("api"), await connect("web")];
    await web("post_note", { workspace: "api", content: "Prices are in cents" });
    await api("respond_to_task", { task_id: idIn(await web("post_task", question)), response: "tower-guard" });
    await web("post_task", question);
    const state = async (call) => [
      await call("get_workspace", { name: "api" }),
      await asked(call),
      await call("get_inbox", { workspace: "api", peek: true }),
      await call("get_inbox", { workspace: "web", peek: true }),
    ];
    const before = await state(await connect());
    assert.match(JSON.stringify(before), /cents.*completed.*pending.*cents.*tower-guard/);
    await restart();
    assert.deepEqual(await state(await connect()), before);
    if (kind.revision === LEGACY) await assert.rejects(web("list_workspaces", {}), /Session not found/);
  });
}
