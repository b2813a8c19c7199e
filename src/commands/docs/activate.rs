use std::path::PathBuf;

use forge_app::Context;
use forge_app::docs::{self, Activation, OutputFolder, Packet};
use serde_json::json;

use super::client::{self, ClientFlag};
use super::flags::Targets;
use super::{Outcome, plain, report};
use crate::ui::Ui;

/// Write a folder with the Inspector, a client's setup, and proof that the docs answer
///
/// The proof holds real calls of the tools: a search, a read of the best hit, and its links. No file of the client
/// is changed, and nothing is fetched.
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    targets: Targets,

    #[command(flatten)]
    client: ClientFlag,

    /// The folder to write
    #[arg(long, value_name = "DIR", default_value = "okfy-activation", value_hint = clap::ValueHint::DirPath)]
    out: PathBuf,

    /// What to search for [default: the first concept's title]
    #[arg(long, value_name = "TEXT")]
    task: Option<String>,

    /// Replace the folder if it is not empty
    #[arg(long)]
    force: bool,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let folder = context.directory.join(&args.out).display().to_string();
    let activation = Activation {
        targets: args.targets.into(),
        client: args.client.client(),
        launcher: client::launcher(context),
        task: args.task,
        out: OutputFolder { path: args.out, force: args.force, allow_unsafe: false },
    };
    let Packet { setup, files, status, proof, warnings } = docs::activate(context, &activation)?;
    ui.warn(&warnings);
    let json = || {
        json!({
            "status": status,
            "outDir": folder,
            "client": setup.client,
            "command": setup.command,
            "firstPrompt": setup.first_prompt,
            "files": files,
            "proof": proof,
        })
    };
    report(ui, json, || {
        let files: String = files.iter().map(|file| format!("  {}\n", file.file_name)).collect();
        format!("Output: {}\n{files}Proof: {}\n{}", plain(&folder), plain(&proof.outcome()), client::show(&setup))
    });
    Ok(())
}
