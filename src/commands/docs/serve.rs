use std::time::Duration;

use forge_app::Context;
use forge_app::docs::{self, DEFAULT_RESULT_CHARS, Mode, Serving};
use forge_base::Problem;
use forge_server::mcp::{Config, Toolset};

use super::Outcome;
use super::flags::{self, Targets};
use crate::commands::network;
use crate::commands::serve::serve;
use crate::ui::Ui;

/// Serve docs to an agent as MCP tools on stdin and stdout
///
/// The six tools are OKFy's. With several targets, results say which source they come from.
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    targets: Targets,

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

    /// Refresh a stale source when a tool is called
    #[arg(long)]
    auto_refresh: bool,

    /// How to refresh, instead of each source's own mode
    #[arg(long, value_name = "MODE", value_parser = flags::mode())]
    refresh_mode: Option<Mode>,

    /// When a source is stale, instead of its own maximum age
    #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
    max_age: Option<Duration>,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    if !args.auto_refresh && args.refresh_mode.is_some_and(|mode| mode != Mode::Off) {
        ui.warn(&[Problem::new("`--refresh-mode` has no effect without `--auto-refresh`")]);
    }
    let serving = Serving { network: args.auto_refresh.then(network), mode: args.refresh_mode, max_age: args.max_age };
    let (library, warnings) = docs::open(context, &args.targets.into(), &serving)?;
    ui.warn(&warnings);
    let library = library.with_result_chars(args.max_result_chars);
    let config = Config {
        name: args.name,
        context: context.clone(),
        toolsets: vec![Toolset::Docs],
        hub_name: None,
        machine: None,
    };
    serve(config, Some(library), ui)
}
