use std::io::IsTerminal;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use forge_app::Context;
use forge_app::docs::Library;
use forge_base::Problem;
use forge_server::mcp::{Config, Toolset};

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
    let is_offered = |toolset: &Toolset| args.toolsets.is_empty() || args.toolsets.contains(toolset);
    let docs = is_offered(&Toolset::Docs).then(|| attached_docs(context, ui)).flatten();
    if docs.is_none() && args.toolsets.contains(&Toolset::Docs) {
        let problem = Problem::new("the `docs` toolset has nothing to serve: no docs are attached here");
        return Err(problem.with_hint("attach a folder or a source with `forge docs attach TARGET`"));
    }
    let member =
        is_offered(&Toolset::Hub).then(|| forge_app::hub::member(context).map_err(|problem| ui.warn(&[problem])));
    let workspace = member.and_then(Result::unwrap_or_default).map(|member| member.name);
    let toolsets = Toolset::ALL.into_iter().filter(is_offered).filter(|toolset| match toolset {
        Toolset::Docs => docs.is_some(),
        Toolset::Hub => workspace.is_some() || !args.toolsets.is_empty(),
        _ => true,
    });
    let config = config("forge".to_owned(), toolsets.collect(), context);
    let searches = config.toolsets.contains(&Toolset::Decisions) || config.toolsets.contains(&Toolset::Recall);
    let _keeper = searches.then(|| forge_app::code_index::Keeper::start(context));
    serve(Config { workspace, ..config }, docs, ui)
}

/// A project or a configuration that cannot be read is reported by the calls that need it.
fn attached_docs(context: &Context, ui: &Ui) -> Option<Library> {
    let store = context.store_if_any().ok()??;
    let config = Some(forge_store::Config::read(store.project())).filter(|config| !config.docs.is_empty())?;
    let serving = forge_app::docs::Serving { network: Some(super::docs::network()), ..Default::default() };
    let (workspace, warnings) = forge_app::docs::attached(store.project(), &config, &context.home, &serving);
    ui.warn(&warnings);
    Some(workspace)
}

pub(super) fn start(
    name: String,
    toolsets: Vec<Toolset>,
    docs: Option<Library>,
    context: &Context,
    ui: &Ui,
) -> Outcome {
    serve(config(name, toolsets, context), docs, ui)
}

fn serve(config: Config, docs: Option<Library>, ui: &Ui) -> Outcome {
    if std::io::stdin().is_terminal() {
        ui.hint(
            "this is an MCP server, waiting for a client on stdin; Ctrl-C stops it, and `--help` lists the commands",
        );
    }
    forge_server::mcp::serve_stdio(config, docs).map_err(|error| Problem::new(format!("the server stopped: {error}")))
}

pub(super) fn config(name: String, toolsets: Vec<Toolset>, context: &Context) -> Config {
    Config {
        name,
        directory: context.directory.clone(),
        home: context.home.clone(),
        program: context.options.program.clone(),
        provider: context.provider.clone(),
        code: context.code.clone(),
        toolsets,
        workspace: None,
    }
}
