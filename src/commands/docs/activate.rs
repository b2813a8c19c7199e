use std::path::PathBuf;

use forge_app::Context;
use forge_base::Problem;
use forge_docs::crawl::{Serving, Sources};
use forge_docs::inspector::{Inspection, Packet, Served};

use super::client::{self, ClientFlag, Launcher};
use super::targets::Targets;
use super::{Outcome, flags, map, plain, report};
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
    let mut workspace = args.targets.workspace(context, &Serving::default(), ui)?;
    let folder = context.directory.join(&args.out);
    let output = flags::output(args.out, args.force, context);
    let mut docs: Vec<PathBuf> = workspace.sources().iter().map(|source| source.folder.clone()).collect();
    docs.extend(Sources::of(&context.home).iter().flat_map(Sources::all).flatten().map(|website| website.folder));
    if let Some(overlapped) = output.overlapping(&docs) {
        let message = format!("`{}` overlaps the docs in `{}`", folder.display(), overlapped.display());
        return Err(Problem::new(message).with_hint("give `--out` a folder outside them"));
    }

    let served: Vec<Served> = workspace.sources().iter().map(Served::from).collect();
    let setup = args.client.setup((!args.targets.all).then_some(&served), &Launcher::find(context), context);
    let (task, now) = (args.task.as_deref().map(str::trim).filter(|task| !task.is_empty()), (context.options.clock)());
    let inspection = Inspection::of(&workspace, now);
    map::warn_of_faults(&inspection.report, ui);
    let packet = Packet::new(inspection, &mut workspace, &setup, task, &folder, now)?;
    output.write_files(&packet.files)?;

    let text = || {
        let files: String = packet.files.iter().map(|(name, _)| format!("  {name}\n")).collect();
        let (folder, outcome) = (plain(&folder.to_string_lossy()), plain(&packet.outcome));
        format!("Output: {folder}\n{files}Proof: {outcome}\n{}", client::show(&setup))
    };
    report(ui, || packet.manifest.clone(), text);
    Ok(())
}
