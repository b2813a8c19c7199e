//! The program that clients start.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use forge_agents::{Machine, PROGRAM, is_one_off};
use forge_base::Problem;
use forge_base::mcp::{self, Probe};

use crate::Context;

/// What Codex allows a server for starting.
const START_TIMEOUT: Duration = Duration::from_secs(10);

/// The `forge-mcp` that a client would start.
pub struct Launcher {
    /// None if it is neither on PATH nor installed with this program.
    pub(crate) file: Option<PathBuf>,
    pub(crate) is_on_path: bool,
    /// How to get the right one on PATH.
    pub(crate) fix: String,
}

impl Launcher {
    pub fn find(context: &Context, machine: &Machine) -> Self {
        let beside = |program: &Path| program.with_file_name(PROGRAM).with_extension(std::env::consts::EXE_EXTENSION);
        let sibling = context.options.program.as_deref().map(beside).filter(|file| file.is_file());
        let fix = match sibling.as_deref().and_then(Path::parent) {
            Some(folder) if is_one_off(folder) => "this copy lasts for one command; install it to stay, with \
                `npm install --global`, `uv tool install` or `pipx install`"
                .to_owned(),
            Some(folder) => format!("put `{}` first on PATH", folder.display()),
            None => format!("install Forge again: it comes as both `forge` and `{PROGRAM}`"),
        };
        let on_path = machine.find_program(PROGRAM);
        Self { is_on_path: on_path.is_some(), file: on_path.or(sibling.filter(|file| !is_one_off(file))), fix }
    }

    /// Starts the program on the search path, and never a command that a configuration file names.
    pub(crate) fn probe(&self, directory: &Path) -> Result<Probe, Problem> {
        let failed = |message: String| Problem::new(message).with_hint(&self.fix);
        let Some(program) = self.file.as_ref().filter(|_| self.is_on_path) else {
            return Err(failed(format!("`{PROGRAM}` is not on PATH, so no client can start it")));
        };
        let mut command = Command::new(program);
        // It is killed in a moment, and must not start on a queued turn.
        command.current_dir(directory).env("FORGE_LLM_PROVIDER", "none");
        match mcp::probe(command, START_TIMEOUT) {
            // The older program of this name has no such tool.
            Ok(probe) if probe.tools.iter().any(|tool| tool == "forge_recall") => Ok(probe),
            Ok(_) => Err(failed(format!("`{}` is another program than this Forge", program.display()))),
            Err(problem) => Err(failed(format!("`{}` does not serve: {problem}", program.display()))),
        }
    }
}
