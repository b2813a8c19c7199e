//! A hook that runs out of time leaves a process to finish its work. Otherwise a cold cache would stay cold.

use std::process::{Command, Stdio};

use forge_app::Project;

pub(super) const FLAG: &str = "--catch-up";

/// If this fails, the next call finds the work in the spool.
pub(super) fn start(project: &Project) {
    let Ok(program) = std::env::current_exe() else { return };
    let mut command = Command::new(program);
    command.args(["hook", FLAG]).current_dir(project.root());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // A client may end the hook's whole group.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let _ = command.spawn();
}
