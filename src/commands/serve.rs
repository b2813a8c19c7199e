use std::io::IsTerminal;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use forge_app::code_index::Keeper;
use forge_app::docs::{self, Library, Serving};
use forge_app::{Context, hub};
use forge_base::Problem;
use forge_server::mcp::{Config, Toolset, serve_stdio};

use super::Outcome;
use crate::ui::Ui;

/// Serve the MCP tools on stdin and stdout
///
/// An agent's client starts this; `forge-mcp` with no arguments does the same.
#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// The groups of tools to offer [default: all; `docs` if some are attached, `hub` if the project has joined]
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = toolset())]
    toolsets: Vec<Toolset>,
}

fn toolset() -> impl TypedValueParser<Value = Toolset> {
    PossibleValuesParser::new(Toolset::ALL.map(Toolset::name))
        .map(|word| Toolset::ALL.into_iter().find(|toolset| toolset.name() == word).expect("a listed value"))
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let is_wanted = |toolset| args.toolsets.is_empty() || args.toolsets.contains(&toolset);
    let mut library = None;
    if is_wanted(Toolset::Docs) {
        let serving = Serving { network: Some(super::network()), ..Serving::default() };
        if let Some((attached, warnings)) = docs::attached_here(context, &serving) {
            ui.warn(&warnings);
            library = Some(attached);
        } else if !args.toolsets.is_empty() {
            let problem = Problem::new("the `docs` toolset has nothing to serve: no docs are attached here");
            return Err(problem.with_hint("attach a folder or a source with `forge docs attach TARGET`"));
        }
    }
    let mut hub_name = None;
    if is_wanted(Toolset::Hub) {
        match hub::member(context) {
            Ok(member) => hub_name = member.map(|member| member.name),
            Err(problem) => ui.warn(&[problem]),
        }
    }
    let toolsets = Toolset::ALL.into_iter().filter(|toolset| match toolset {
        Toolset::Docs => library.is_some(),
        Toolset::Hub => hub_name.is_some() || args.toolsets.contains(toolset),
        _ => is_wanted(*toolset),
    });
    let config = Config {
        name: "forge".to_owned(),
        context: context.resident(),
        toolsets: toolsets.collect(),
        hub_name,
        machine: Some(super::machine),
    };
    let searches_code = is_wanted(Toolset::Decisions) || is_wanted(Toolset::Recall);
    let _keeper = searches_code.then(|| Keeper::start(context));
    serve(config, library, ui)
}

pub(super) fn serve(config: Config, docs: Option<Library>, ui: &Ui) -> Outcome {
    if std::io::stdin().is_terminal() {
        ui.hint(
            "this is an MCP server, waiting for a client on stdin; Ctrl-C stops it, and `--help` lists the commands",
        );
    }
    serve_stdio(config, docs).map_err(|error| Problem::new(format!("the server stopped: {error}")))
}
