use std::io::IsTerminal;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use forge_recall::Place;
use forge_server::{Config, Toolset};
use forge_store::Problem;

use super::Outcome;
use crate::ui::Ui;

/// Serve the MCP tools on stdin and stdout
///
/// An agent's client starts this; `forge-mcp` with no arguments does the same.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The groups of tools to offer [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = toolset())]
    toolsets: Vec<Toolset>,
}

fn toolset() -> impl TypedValueParser<Value = Toolset> {
    PossibleValuesParser::new(Toolset::ALL.map(Toolset::name))
        .map(|word| Toolset::ALL.into_iter().find(|toolset| toolset.name() == word).expect("a listed value"))
}

pub(crate) fn run(args: Args, place: &Place, ui: &Ui) -> Outcome {
    if std::io::stdin().is_terminal() {
        ui.hint(
            "this is an MCP server, waiting for a client on stdin; Ctrl-C stops it, and `--help` lists the commands",
        );
    }
    let config = Config {
        directory: place.directory.clone(),
        home: place.home.clone(),
        program: place.options.program.clone(),
        provider: place.provider.clone(),
        toolsets: if args.toolsets.is_empty() { Toolset::ALL.to_vec() } else { args.toolsets },
    };
    forge_server::serve_stdio(config).map_err(|error| Problem::new(format!("the server stopped: {error}")))
}
