//! The activation packet: the Inspector, the setup as a page to follow, and the proof.

use std::path::Path;

use forge_html::fenced;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::inspector::inspection::Inspection;
use crate::inspector::launch::Setup;
use crate::inspector::proof;
use crate::okf::{ToolError, Workspace};

pub const INSPECTOR_FILE: &str = "okfy-inspector.html";
const SETUP_FILE: &str = "okfy-setup.md";
const PROOF_FILE: &str = "okfy-proof.json";

pub struct Packet {
    /// Each file's name and text.
    pub files: [(&'static str, String); 3],
    /// What `forge docs activate --json` prints.
    pub manifest: Value,
    /// What the proof found, in a sentence.
    pub outcome: String,
}

impl Packet {
    /// `folder` is where the caller will write the files.
    pub fn new(
        mut inspection: Inspection,
        workspace: &mut Workspace,
        setup: &Setup,
        task: Option<&str>,
        folder: &Path,
        now: Timestamp,
    ) -> Result<Self, ToolError> {
        let proof = proof::of(workspace, &inspection.report, task, now)?;
        let listed = [("Inspector", INSPECTOR_FILE), ("Setup", SETUP_FILE), ("Proof", PROOF_FILE)].map(
            |(label, name)| json!({"label": label, "fileName": name, "path": folder.join(name).to_string_lossy()}),
        );
        inspection.report["activation"] = json!(setup);
        inspection.report["activation"]["files"] = json!(listed);

        let (search, read) = (&proof["search"], &proof["read"]["result"]);
        let (query, cited) = (&search["input"]["query"], &read["citation"]["sourceResource"]);
        let outcome = match (&read["ref"], cited) {
            (Value::Null, _) => format!("A search for {query} found nothing."),
            (best, Value::Null) => format!("A search for {query} led to {best}, which names no source."),
            (best, _) => format!("A search for {query} led to {best}, which cites {cited}."),
        };
        let manifest = json!({
            "status": "ready",
            "outDir": folder.to_string_lossy(),
            "client": setup.client,
            "command": setup.command,
            "firstPrompt": setup.first_prompt,
            "files": listed,
            "proof": {
                "query": query, "searchResultCount": search["results"].as_array().map_or(0, Vec::len),
                "readRef": read["ref"], "citation": cited,
            },
        });
        let files = [
            (INSPECTOR_FILE, inspection.html()),
            (SETUP_FILE, instructions(setup, &outcome)),
            (PROOF_FILE, format!("{proof:#}\n")),
        ];
        Ok(Self { files, manifest, outcome })
    }
}

fn instructions(setup: &Setup, outcome: &str) -> String {
    let launch = setup.command.assignments("") + &setup.command.display;
    let artifacts = setup
        .artifacts
        .iter()
        .map(|artifact| format!("{}:\n\n{}", artifact.label, fenced(artifact.format, &artifact.body)));
    format!(
        "# Set up {}\n\n## Connect the client\n\n{}\n\nThe client then starts the server with:\n\n{}\n\n\
         ## First prompt\n\n{}\n\n## Proof\n\n{}\n\n\
         [{PROOF_FILE}]({PROOF_FILE}) has the calls and their results. \
         [{INSPECTOR_FILE}]({INSPECTOR_FILE}) shows every page that the agent can read.\n",
        setup.server_name,
        artifacts.collect::<Vec<_>>().join("\n\n"),
        fenced("shell", &launch),
        fenced("text", &setup.first_prompt),
        fenced("text", outcome),
    )
}
