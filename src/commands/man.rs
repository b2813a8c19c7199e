use std::path::PathBuf;

use forge_app::Context;
use forge_base::Problem;
use serde_json::json;

use super::Outcome;
use crate::ui::Ui;

/// Write a man page for each command into a folder
///
/// `man forge` finds them in ~/.local/share/man/man1, if ~/.local/bin is on PATH.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder, which is created if it is missing
    #[arg(value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let folder = context.directory.join(args.folder);
    std::fs::create_dir_all(&folder).and_then(|()| clap_mangen::generate_to(super::definition(), &folder)).map_err(
        |error| {
            Problem::new(format!("cannot write into `{}`: {error}", folder.display()))
                .with_hint("name a folder that you can write in")
        },
    )?;
    ui.report(
        || json!({"folder": folder.to_string_lossy()}),
        || format!("Wrote the man pages into `{}`\n", folder.display()),
    );
    Ok(())
}
