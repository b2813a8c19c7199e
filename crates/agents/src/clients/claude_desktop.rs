//! Claude Desktop. It has no hooks, and neither the shell's search path nor a project directory.

use std::path::Path;

use serde_json::json;

use super::{NO_TRANSCRIPTS, PLAIN_DIALECT, Profile};
use crate::PROGRAM;
use crate::config::{JsonServer, Syntax, Target};
use crate::site::Site;

pub(super) static PROFILE: Profile = Profile {
    name: "claude-desktop",
    title: "Claude Desktop",
    mcp_name: "claude-ai",
    programs: &[],
    directory: |machine| machine.in_applications("Claude"),
    project_targets: |_, _| Vec::new(),
    user_targets,
    last_step: |_| "restart it",
    hooks_step: None,
    withholds: |_| false,
    has_plugin: |_| false,
    obstacle: |_| None,
    transcripts: NO_TRANSCRIPTS,
    dialect: PLAIN_DIALECT,
};

fn user_targets(site: &Site, directory: &Path) -> Vec<Target> {
    let program = site.machine.find_program(PROGRAM).unwrap_or_else(|| PROGRAM.into());
    let mut entry = json!({"command": program.to_string_lossy()});
    if let Some(root) = &site.root {
        entry["args"] = json!(["-C", root.to_string_lossy(), "serve"]);
    }
    let server = JsonServer { is_pinned: true, ..JsonServer::new(Syntax::STRICT, entry) };
    vec![Target::server(server, directory.join("claude_desktop_config.json"))]
}
