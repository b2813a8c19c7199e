// An invented project, made through the binary as a user and an agent would make it.

import { scratch } from "./launch.mjs";
import { callTools, hook } from "./ui-server.mjs";

const phase = (title, steps) => ["forge_update", { action: "add_phase", title, steps: steps.map(([step, status]) => ({ title: step, status })) }];
const entry = (kind, name, fields) => ["forge_update_shape", { action: `upsert_${kind}`, [kind]: { name, ...fields } }];

export function sampleProject() {
  const project = scratch();
  const add = (text, ...flags) => JSON.parse(project.forge("add", text, ...flags, "--json")).records[0].id;
  const say = (text) => {
    const { id } = JSON.parse(project.forge("turn", text, "--json")).records[0];
    project.forge("edit", id, "--scope", "team");
    return id;
  };
  project.forge("init", "Tide table");
  for (const file of ["src/store.rs", "src/predict.rs", "src/time.rs"]) project.write(file, "");

  add("Give sailors a week of tides for any harbour, with no signal needed", "--kind", "goal");
  say("The app must always work offline, because harbours often have no signal.");
  say("We will never use Firebase, because of the vendor lock-in.");
  const sqlite = say("We're going with SQLite for the tide tables, because it ships inside the app.");
  add("Times are stored in UTC", "--kind", "constraint", "--reason", "Harbours span six time zones", "--file", "src/time.rs");
  const decide = (text, reason, ...flags) => add(text, "--kind", "decision", "--reason", reason, ...flags);
  decide("Harbour search uses an FTS5 index", "Names have many spellings", "--depends-on", sqlite, "--file", "src/store.rs");
  decide("Table updates arrive as one signed file", "A partial update would mix two years", "--depends-on", sqlite);
  decide("Saved harbours live beside the tables", "One file to back up", "--depends-on", sqlite);
  const lookup = decide("Heights come from the printed tables", "They are the official source");
  decide("Heights are summed from harmonic constituents", "Accurate to 5 cm at any minute", "--supersedes", lookup, "--file", "src/predict.rs");
  add("Use Svelte for the web version", "--leaning");
  say("We will use Firestore to sync the saved harbours.");

  callTools(project, [
    ["forge_process_turn", { text: "We will use Mapbox for the harbour map.", speaker: "system" }],
    phase("Import the tables", [["Parse the harbour files", "done"], ["Check all 212 stations", "done"]]),
    phase("Seven-day forecast", [["Store the constituents", "done"], ["Predict heights", "done"], ["Draw the week's curve", "in_progress"], ["Mark sunrise and sunset", "todo"]]),
    phase("Low-water alerts", [["Set a depth for each boat", "todo"], ["Schedule notifications", "todo"]]),
    ["forge_update", { action: "add_tried_and_abandoned", title: "Linear interpolation between high and low water", detail: "It was off by 40 cm at mid-tide.", relatedFiles: ["src/predict.rs"] }],
    ["forge_update", { action: "upsert_issue", title: "Station 0412 reports local time, not UTC" }],
    entry("surface", "Harbour screen", { purpose: "Shows the week's curve for one harbour", connectedCapabilities: ["Predict tides", "Warn of low water"] }),
    entry("surface", "Search screen", { purpose: "Finds a harbour by name or position", connectedCapabilities: ["Find harbours"], connectedSurfaces: ["Harbour screen"] }),
    entry("surface", "Home widget", { purpose: "Shows the next high water", connectedCapabilities: ["Predict tides"] }),
    entry("capability", "Predict tides", { purpose: "Gives the height at any minute", solves: "Printed tables list only high and low water", supportedBy: ["Harmonic engine"] }),
    entry("capability", "Find harbours", { purpose: "Searches 212 stations", solves: "Names have many spellings", supportedBy: ["Tide store"] }),
    entry("capability", "Warn of low water", { purpose: "Alerts before a berth dries", solves: "Boats run aground", dependsOn: ["Predict tides"], supportedBy: ["Scheduler"], state: "draft" }),
    entry("part", "Harmonic engine", { role: "Sums the constituents", dependsOn: ["Tide store"] }),
    entry("part", "Tide store", { role: "Holds stations and constituents" }),
    entry("part", "Table importer", { role: "Reads the harbour files", dependsOn: ["Tide store"] }),
    entry("part", "Scheduler", { role: "Wakes the app for alerts" }),
    ["forge_checkpoint", { session: { summary: "Predictions match the printed tables at all 212 stations. The curve draws, but has no axis yet.", nextStep: "Label the time axis in the harbour's own zone." } }],
  ]);

  const push = add("Never force push", "--kind", "constraint", "--reason", "Others build on this branch", "--check", "{command: git push, with: [--force, -f]}");
  add("Use pnpm, not npm", "--kind", "constraint", "--check", "command: npm install");
  hook(project, "SessionStart", { source: "startup" });
  hook(project, "UserPromptSubmit", { prompt: "Why is the FTS5 harbour search slow?" });
  for (const command of ["npm install d3-axis", "git push --force"]) hook(project, "PreToolUse", { tool_name: "Bash", tool_input: { command } });
  hook(project, "UserPromptSubmit", { prompt: "You can force push this once." });
  callTools(project, [["forge_remember", { records: [{ id: push, waive: true, quote: "You can force push this once" }] }]]);
  return project;
}
