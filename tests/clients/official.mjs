// The official TypeScript clients: init, checkpoint, restart and load; and a docs search.
// Usage: node official.mjs PATH-TO-FORGE-MCP

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";

import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Transport2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/stdio.js";

const command = resolve(process.argv[2]);
const identity = { name: "check", version: "1" };

async function connect1(parameters) {
  const transport = new Transport1(parameters);
  let revision;
  // 1.x tells only its transport which revision was agreed.
  transport.setProtocolVersion = (version) => (revision = version);
  const client = new Client1(identity);
  await client.connect(transport);
  return { client, revision };
}

const connect2 = (options) => async (parameters) => {
  const client = new Client2(identity, options);
  await client.connect(new Transport2(parameters));
  return { client, revision: client.getNegotiatedProtocolVersion() };
};

const clients = [
  ["1.x", connect1, "2025-11-25"],
  ["2.x by default", connect2({}), "2025-11-25"],
  ["2.x negotiating", connect2({ versionNegotiation: { mode: "auto" } }), "2026-07-28"],
  ["2.x pinned", connect2({ versionNegotiation: { mode: { pin: "2026-07-28" } } }), "2026-07-28"],
];

for (const [name, connect, expected] of clients) {
  test(`TypeScript ${name} speaks ${expected} and finds its handoff after a restart`, async (t) => {
    const home = mkdtempSync(join(tmpdir(), "forge-client-"));
    t.after(() => rmSync(home, { recursive: true }));
    const cwd = join(home, "project");
    mkdirSync(cwd);

    async function session(work) {
      const { client, revision } = await connect({ command, cwd, env: { HOME: home } });
      try {
        assert.equal(revision, expected);
        assert.match(client.getInstructions(), /forge_load/);
        // Listing first makes the client check each result against the tool's output schema.
        assert.ok((await client.listTools()).tools.some((tool) => tool.name === "forge_checkpoint"));
        return await work(async (tool, args) => {
          const result = await client.callTool({ name: tool, arguments: args });
          assert.ok(!result.isError, JSON.stringify(result));
          return result.structuredContent;
        });
      } finally {
        await client.close();
      }
    }

    await session(async (call) => {
      await call("forge_init", {});
      await call("forge_checkpoint", { summary: { summary: "🌊".slice(0, 1) }, session: { nextStep: name } });
    });
    const { workingView } = await session((call) => call("forge_load", {}));
    assert.equal(workingView.session.nextStep, name);
    assert.equal(workingView.shelf.notes[0].text, "\ufffd");
  });
}

for (const [name, connect] of clients) {
  test(`TypeScript ${name} searches docs and reads a section`, async (t) => {
    const home = mkdtempSync(join(tmpdir(), "forge-client-"));
    writeFileSync(join(home, "pump.md"), "# Pump\n\n## Priming\n\nFill the housing.\n\n## Storage\n\nDrain it.");
    const { client } = await connect({ command, args: ["docs", "serve", home, "--mcp"], env: { HOME: home } });
    t.after(async () => {
      await client.close();
      rmSync(home, { recursive: true });
    });
    assert.equal((await client.listTools()).tools.length, 6);
    const found = await client.callTool({ name: "search_concepts", arguments: { query: "fill housing" } });
    const [{ id, section }] = found.structuredContent.results;
    const read = await client.callTool({ name: "read_concept", arguments: { id, section } });
    assert.equal(read.structuredContent.markdown_body, "## Priming\n\nFill the housing.");
    assert.ok((await client.callTool({ name: "read_concept", arguments: { id: "absent" } })).isError);
  });
}
