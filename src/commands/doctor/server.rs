//! The program that clients start.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use forge_agents::{Machine, PROGRAM};
use forge_base::Problem;
use forge_base::mcp::{Probe, probe};

use super::{Subject, Verdict};
use crate::ui::count;

const CHECK: &str = "server";
const VERSION: &str = env!("CARGO_PKG_VERSION");
/// What Codex allows a server for starting.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) fn check(subject: &Subject<'_>) -> Vec<Verdict> {
    vec![match probe_server(&subject.site.machine, &subject.context.directory) {
        Ok(probe) if probe.version == VERSION => {
            Verdict::ok(CHECK, format!("`{PROGRAM}` answers, with {}", count(probe.tools.len(), "tool")))
        }
        Ok(probe) => {
            let problem = Problem::new(format!("`{PROGRAM}` is version {}, and this is {VERSION}", probe.version));
            Verdict::warning(CHECK, problem.with_hint(put_on_path()))
        }
        Err(problem) => Verdict::failure(CHECK, problem),
    }]
}

/// Starts the program on the search path, and never a command that a configuration file names.
pub(in crate::commands) fn probe_server(machine: &Machine, directory: &Path) -> Result<Probe, Problem> {
    let failed = |message: String| Problem::new(message).with_hint(put_on_path());
    let program = machine
        .find_program(PROGRAM)
        .ok_or_else(|| failed(format!("`{PROGRAM}` is not on PATH, so no client can start it")))?;
    let mut command = Command::new(&program);
    // It is killed in a moment, and must not start on a queued turn.
    command.current_dir(directory).env("FORGE_LLM_PROVIDER", "none");
    match probe(command, PATIENCE) {
        // The older program of this name has no such tool.
        Ok(probe) if probe.tools.iter().any(|tool| tool == "forge_recall") => Ok(probe),
        Ok(_) => Err(failed(format!("`{}` is another program than this Forge", program.display()))),
        Err(problem) => Err(failed(format!("`{}` does not serve: {problem}", program.display()))),
    }
}

/// The `forge-mcp` that was installed with this program.
pub(in crate::commands) fn sibling() -> Option<PathBuf> {
    let program = std::env::current_exe().ok()?;
    Some(program.with_file_name(PROGRAM).with_extension(std::env::consts::EXE_EXTENSION)).filter(|file| file.is_file())
}

pub(in crate::commands) fn put_on_path() -> String {
    let sibling = sibling();
    if sibling.as_deref().is_some_and(forge_agents::is_one_off) {
        return "this copy lasts for one command; install it to stay, with `npm install --global`, `uv tool install` or `pipx install`".into();
    }
    match sibling.as_deref().and_then(Path::parent) {
        Some(folder) => format!("put `{}` first on PATH", folder.display()),
        None => format!("install Forge again: it comes as both `forge` and `{PROGRAM}`"),
    }
}
