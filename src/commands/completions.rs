use clap_complete::Shell;
use forge_app::Context;

use super::Outcome;
use crate::ui::Ui;

/// Print a completion script for a shell
///
/// For bash, add `source <(forge completions bash)` to ~/.bashrc.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub(crate) fn run(args: Args, _: &Context, ui: &Ui) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::definition(), "forge", &mut script);
    ui.print(&String::from_utf8_lossy(&script));
    Ok(())
}
