//! `forge docs`. Its JSON, its exit codes and the lines that scripts read are OKFy's.

mod attach;
mod demo;
mod import;
mod inspect;
mod search;
mod serve;
mod targets;
mod validate;

use forge_recall::Place;
use forge_store::Problem;
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::Ui;

/// Import, search and serve documentation
///
/// Markdown folders, Obsidian vaults and Git repositories become bundles in the Open Knowledge Format, which an agent
/// can search, read by section and cite. A plain Markdown folder can be searched, served and attached as it is.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Search(search::Args),
    /// Make a folder's docs part of this project's memory
    ///
    /// `forge serve` then offers the docs tools, and `forge recall` finds the pages. The folder must be inside the
    /// project. It may be a bundle or plain Markdown, and edits to it show without another step.
    Attach(attach::Args),
    /// Take attached docs out of this project's memory
    Detach(attach::Args),
    Import(import::Args),
    Serve(serve::Args),
    Validate(validate::Args),
    Inspect(inspect::Args),
    Demo(demo::Args),
}

pub(crate) fn run(args: Args, place: &Place, ui: &Ui) -> Outcome {
    let outcome = match args.command {
        Command::Search(args) => search::run(args, place, ui),
        Command::Attach(args) => attach::attach(args, place, ui),
        Command::Detach(args) => attach::detach(args, place, ui),
        Command::Import(args) => import::run(args, place, ui),
        Command::Validate(args) => validate::run(args, place, ui),
        Command::Inspect(args) => inspect::run(args, place, ui),
        Command::Demo(args) => demo::run(args, place, ui),
        // The stdout of a server carries JSON-RPC only, errors included.
        Command::Serve(args) => {
            let plain = Ui::new(false);
            return serve::run(args, place, &plain).or_else(|problem| {
                plain.error(&problem);
                ui.fail();
                Ok(())
            });
        }
    };
    outcome.or_else(|problem| {
        fail(&problem, ui);
        Ok(())
    })
}

pub(crate) fn fail(problem: &Problem, ui: &Ui) {
    if ui.is_json() {
        report(ui, || json!({"status": "failed", "error": problem}), String::new)
    } else {
        ui.error(problem)
    }
    ui.fail();
}

/// As [`Ui::report`], with indented JSON.
fn report(ui: &Ui, json: impl FnOnce() -> Value, text: impl FnOnce() -> String) {
    ui.print(&if ui.is_json() { format!("{:#}\n", json()) } else { text() });
}

/// Text from a file or its name, as one line that cannot steer a terminal.
fn plain(text: &str) -> String {
    forge_search::budget::line(text, 1000)
}

/// One word of a command that the user is told to run.
fn shell_word(word: &str) -> String {
    let is_safe = word.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c));
    if is_safe { word.to_owned() } else { format!("'{}'", plain(word).replace('\'', r"'\''")) }
}
