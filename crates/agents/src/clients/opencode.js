// Forge's hooks for opencode. `forge setup` writes this file, and replaces any edit.

import { spawnSync } from "node:child_process";

export const Forge = async ({ client, directory }) => {
  /** For each session: its parent if it is a subagent's, its brief, its last message, and whether it was sent back. */
  const sessions = new Map();

  // It waits, since a headless run ends without waiting for its plugins. A hook that fails stops nothing.
  const hook = (id, event, fields = {}) => {
    const parent = sessions.get(id)?.parent;
    const payload = { client: "opencode", hook_event_name: event, session_id: parent ?? id, agent_id: parent && id, cwd: directory, ...fields };
    try {
      const answer = JSON.parse(spawnSync("forge-mcp", ["hook"], { input: JSON.stringify(payload), timeout: 3000 }).stdout);
      if (answer.notice) client.tui.showToast({ body: { message: answer.notice, variant: "info" } }).catch(() => {});
      return answer;
    } catch {
      return {};
    }
  };

  const sessionOf = async (id) => {
    if (!sessions.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => undefined);
      const session = { parent: found?.data?.parentID };
      sessions.set(id, session);
      session.brief = hook(id, session.parent ? "SubagentStart" : "SessionStart", { source: "startup" }).context;
    }
    return sessions.get(id);
  };

  const call = ({ tool, callID }, args) => ({ tool_name: tool, tool_use_id: callID, tool_input: args });

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = await sessionOf(sessionID);
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join("\n");
      if (!typed) return;
      // `opencode run` puts quotes around its argument, which would make the words someone else's.
      const quoted = process.argv.includes("run") && /^"((?:\\"|[^"])*)"$/.exec(typed);
      const prompt = quoted ? quoted[1].replaceAll('\\"', '"') : typed;
      session.isSentBack = false;
      const text = hook(sessionID, "UserPromptSubmit", { prompt, prompt_id: message.id }).context;
      if (text) parts.push({ id: `${parts.at(-1).id}f`, sessionID, messageID: message.id, type: "text", synthetic: true, text });
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const brief = sessions.get(sessionID)?.brief;
      if (brief) system.push(brief);
    },
    "tool.execute.before": async (input, { args }) => {
      const { refusal } = hook(input.sessionID, "PreToolUse", call(input, args));
      if (refusal) throw new Error(refusal);
    },
    "tool.execute.after": async (input, output) => {
      const text = hook(input.sessionID, "PostToolUse", call(input, input.args)).context;
      // An MCP tool's result is a list of blocks.
      if (text && Array.isArray(output.content)) output.content.push({ type: "text", text });
      else if (text) output.output += `\n\n${text}`;
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      (await sessionOf(sessionID)).last = text;
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID;
      const session = sessions.get(id);
      if (!session || session.parent) return;
      if (type === "session.compacted") session.brief = hook(id, "SessionStart", { source: "compact" }).context ?? session.brief;
      // A turn that the user stopped is not sent back.
      if (type === "session.error") session.isSentBack = true;
      if (type !== "session.idle") return;
      const text = hook(id, "Stop", { last_assistant_message: session.last, stop_hook_active: session.isSentBack }).refusal;
      if (!text) return;
      session.isSentBack = true;
      await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", synthetic: true, text }] } }).catch(() => {});
    },
    dispose: async () => {
      for (const [id, { parent }] of sessions) if (!parent) hook(id, "SessionEnd");
    },
  };
};
