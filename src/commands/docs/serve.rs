use std::path::PathBuf;

use forge_okf::DEFAULT_RESULT_CHARS;
use forge_recall::Place;
use forge_server::Toolset;

use super::{Outcome, targets};
use crate::ui::Ui;

/// Serve docs to an agent as MCP tools on stdin and stdout
///
/// The six tools are OKFy's. With several targets, each is a source named after its folder.
#[derive(clap::Args)]
pub(super) struct Args {
    /// Bundles or folders of Markdown [default: the project's attached docs]
    #[arg(value_name = "TARGET", value_hint = clap::ValueHint::DirPath)]
    targets: Vec<PathBuf>,

    /// Speak the Model Context Protocol
    #[arg(long, required = true)]
    mcp: bool,

    /// How the client connects
    #[arg(long, default_value = "stdio", value_parser = ["stdio"])]
    transport: String,

    /// The name that the server gives
    #[arg(long, default_value = "okfy")]
    name: String,

    /// The most characters in a result; at least 1000 are used
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RESULT_CHARS)]
    max_result_chars: usize,

    /// Accepted as OKFy does, where it has no effect on folders
    #[arg(long, hide = true)]
    auto_refresh: bool,
}

pub(super) fn run(args: Args, place: &Place, ui: &Ui) -> Outcome {
    let workspace = targets::workspace(&args.targets, place, ui)?.with_result_chars(args.max_result_chars);
    crate::commands::serve::start(args.name, vec![Toolset::Docs], Some(workspace), place, ui)
}
