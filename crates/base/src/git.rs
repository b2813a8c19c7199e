//! Running Git.

use std::path::Path;
use std::process::{Command, Stdio};

/// Git in `directory`, with no input.
pub fn command(directory: &Path) -> Command {
    let mut command = Command::new("git");
    // A committed folder can pose as a bare repository, whose configuration would name programs to run.
    command.args(["-c", "safe.bareRepository=explicit"]).current_dir(directory).stdin(Stdio::null());
    command
}

/// Its output, or else the reason that it gave for failing.
pub fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    let output = command.output().map_err(|error| format!("cannot run `git`: {error}"))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let reason = stderr.lines().find(|line| !line.starts_with("warning:") && !line.trim().is_empty());
    Err(reason.unwrap_or("no reason given").to_owned())
}
