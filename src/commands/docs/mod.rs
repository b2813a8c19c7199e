//! `forge docs`. Its JSON, its exit codes and the lines that scripts read are OKFy's.

mod activate;
mod add;
mod attach;
mod check;
mod client;
mod crawl;
mod demo;
mod doctor;
mod flags;
mod import;
mod inspect;
mod map;
mod remove;
mod search;
mod serve;
mod sources;
mod update;
mod validate;

use std::time::Duration;

use forge_app::Context;
use forge_app::docs::{Progress, Stage};
use forge_base::{Problem, budget};
use indicatif::ProgressStyle;
use serde_json::{Value, json};

use super::Outcome;
use crate::ui::{Ui, for_a_person};

/// Crawl, import, search and serve documentation
///
/// Websites, Markdown folders, Obsidian vaults and Git repositories become bundles in the Open Knowledge Format, which
/// an agent can search, read by section and cite. A plain Markdown folder can be searched, served and attached as it is.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Search(search::Args),
    /// Make a folder or a source part of this project's memory
    ///
    /// `forge serve` then offers the docs tools, and `forge recall` finds the pages. A folder must be inside the
    /// project. It may be a bundle or plain Markdown, and edits to it show without another step. Of a source, the
    /// project keeps only the name.
    Attach(attach::Args),
    /// Take attached docs out of this project's memory
    Detach(attach::Args),
    Init(doctor::InitArgs),
    Add(add::Args),
    Sources(sources::Args),
    Check(check::Args),
    Update(update::Args),
    Remove(remove::Args),
    Crawl(crawl::Args),
    Import(import::Args),
    Serve(serve::Args),
    Doctor(doctor::Args),
    Map(map::Args),
    Activate(activate::Args),
    Validate(validate::Args),
    Inspect(inspect::Args),
    Demo(demo::Args),
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let outcome = match args.command {
        Command::Search(args) => search::run(args, context, ui),
        Command::Attach(args) => attach::attach(args, context, ui),
        Command::Detach(args) => attach::detach(args, context, ui),
        Command::Init(args) => doctor::init(args, context, ui),
        Command::Add(args) => add::run(args, context, ui),
        Command::Sources(args) => sources::run(args, context, ui),
        Command::Check(args) => check::run(args, context, ui),
        Command::Update(args) => update::run(args, context, ui),
        Command::Remove(args) => remove::run(args, context, ui),
        Command::Crawl(args) => crawl::run(args, context, ui),
        Command::Import(args) => import::run(args, context, ui),
        Command::Doctor(args) => doctor::run(args, context, ui),
        Command::Map(args) => map::run(args, context, ui),
        Command::Activate(args) => activate::run(args, context, ui),
        Command::Validate(args) => validate::run(args, context, ui),
        Command::Inspect(args) => inspect::run(args, context, ui),
        Command::Demo(args) => demo::run(args, context, ui),
        // The stdout of a server carries JSON-RPC only, errors included.
        Command::Serve(args) => {
            let plain = Ui::new(false);
            return serve::run(args, context, &plain).or_else(|problem| {
                plain.error(&problem);
                ui.fail();
                Ok(())
            });
        }
    };
    outcome.or_else(|problem| {
        fail(&for_a_person(problem), ui);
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
    budget::line(text, 1000)
}

/// Runs an import or a crawl with a progress bar.
fn with_progress<T>(ui: &Ui, work: impl FnOnce(&dyn Fn(Progress)) -> T) -> T {
    let bar = ui.count_bar("", 1);
    let style = bar.style();
    let outcome = work(&|Progress { stage, done, total }| {
        if done == 0 && !bar.is_hidden() {
            if stage == Stage::Fetching {
                // Nothing is redrawn meanwhile, since Git may be asking for a password.
                bar.set_style(ProgressStyle::with_template("{msg}").expect("a valid template"));
            } else {
                bar.set_style(style.clone());
                bar.enable_steady_tick(Duration::from_millis(100));
            }
            bar.set_message(stage.to_string());
        }
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    outcome
}
