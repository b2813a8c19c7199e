//! The one list of commands, from which help and completions come.
//!
//! Each has a module with its arguments, and a `run` that calls `forge_app` and prints.

pub(crate) mod actions;
pub(crate) mod add;
pub(crate) mod adopt;
pub(crate) mod approve;
pub(crate) mod artifacts;
pub(crate) mod brief;
mod changes;
pub(crate) mod check;
mod checks;
pub(crate) mod code;
pub(crate) mod completions;
pub(crate) mod demo;
pub(crate) mod docs;
pub(crate) mod doctor;
pub(crate) mod edit;
mod effects;
pub(crate) mod embeddings;
pub(crate) mod events;
pub(crate) mod execute;
pub(crate) mod hook;
pub(crate) mod hub;
pub(crate) mod import;
pub(crate) mod init;
pub(crate) mod log;
pub(crate) mod man;
pub(crate) mod memory;
pub(crate) mod merge;
pub(crate) mod model;
mod provider;
pub(crate) mod purge;
pub(crate) mod recall;
pub(crate) mod resolve;
pub(crate) mod restore;
pub(crate) mod retire;
pub(crate) mod review;
pub(crate) mod serve;
pub(crate) mod setup;
pub(crate) mod stats;
pub(crate) mod status;
pub(crate) mod tensions;
pub(crate) mod trust;
pub(crate) mod turn;
pub(crate) mod ui;
pub(crate) mod undo;
pub(crate) mod why;
pub(crate) mod workspace;

use std::fmt::Write;
use std::io::Read;
use std::path::PathBuf;

use clap::{CommandFactory, Parser};
use forge_agents::Machine;
use forge_app::Context;
use forge_app::docs::Network;
use forge_base::{Problem, text};

use crate::ui::Ui;

pub(crate) type Outcome = Result<(), Problem>;

const MAX_STDIN_BYTES: u64 = 1 << 20;

fn machine(context: &Context) -> Machine {
    Machine::new(context.home.user.as_deref(), |name| std::env::var_os(name))
}

/// The text of an argument, or of stdin if it is `-`.
fn text_or_stdin(argument: String) -> Result<String, Problem> {
    if argument != "-" {
        return Ok(argument);
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_STDIN_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_STDIN_BYTES {
        return Err(Problem::new("the text on stdin is longer than the limit of 1 MiB")
            .with_hint("send only the part that matters"));
    }
    Ok(text::decode_lossy(&bytes).trim_end_matches('\n').to_owned())
}

/// Refuses an empty or blank argument, which would match everything or nothing.
fn not_blank(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() { Err("it must not be blank") } else { Ok(text.to_owned()) }
}

/// The proxies and trusted roots that the environment names.
fn network() -> Network {
    Network::from_environment(&|name| std::env::var(name).ok())
}

/// A project's memory for coding agents
#[derive(Parser)]
#[command(name = "forge", version)]
pub(crate) struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, value_hint = clap::ValueHint::DirPath, display_order = 100)]
    pub(crate) directory: Option<PathBuf>,

    /// Print one JSON object instead of text
    #[arg(long, global = true, display_order = 101)]
    pub(crate) json: bool,

    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

/// Lists the commands once, under the task that help shows them by.
macro_rules! commands {
    ($($group:literal: $($variant:ident($module:ident)),+;)+) => {
        #[derive(clap::Subcommand)]
        pub(crate) enum Command {
            $($($variant($module::Args),)+)+
        }

        impl Command {
            pub(crate) fn run(self, context: &Context, ui: &Ui) -> Outcome {
                match self {
                    $($(Self::$variant(args) => $module::run(args, context, ui),)+)+
                }
            }
        }

        /// Each task with the number of commands under it.
        const GROUPS: &[(&str, usize)] = &[$(($group, [$(stringify!($variant)),+].len()),)+];
    };
}

commands! {
    "Read": Brief(brief), Recall(recall), Why(why), Code(code), Log(log), Ui(ui);
    "Record": Add(add), Edit(edit), Turn(turn), Review(review), Approve(approve), Retire(retire), Resolve(resolve);
    "Start": Demo(demo), Init(init), Setup(setup), Doctor(doctor), Serve(serve), Hook(hook), Completions(completions), Man(man);
    "Act": Check(check), Actions(actions), Execute(execute);
    "Docs": Docs(docs);
    "Hub": Hub(hub);
    "Mend": Undo(undo), Restore(restore), Merge(merge), Purge(purge);
    "Bring in": Adopt(adopt), Import(import), Embeddings(embeddings);
    "Inspect": Stats(stats), Model(model), Artifacts(artifacts), Tensions(tensions), Events(events), Trust(trust),
        Memory(memory),
        Workspace(workspace);
}

/// What `--help` shows, in the order in which a newcomer needs them.
const EVERYDAY: [&str; 12] =
    ["demo", "setup", "doctor", "brief", "recall", "why", "add", "edit", "review", "check", "ui", "undo"];

/// Every command and flag. Public for the tests that generate the reference and hold the interface.
#[doc(hidden)]
pub fn definition() -> clap::Command {
    let command = Cli::command();
    let everyday = EVERYDAY.iter().filter_map(|name| command.find_subcommand(name));
    let list = section(&command, "Everyday commands", everyday);
    with_list(
        command,
        &format!("{list}`forge help all` lists the rest, and `forge` alone says how a project stands.\n\n"),
    )
}

/// For `forge help all`.
pub(crate) fn whole_help() -> clap::Command {
    let command = Cli::command();
    let mut subcommands = command.get_subcommands();
    let list: String =
        GROUPS.iter().map(|(group, count)| section(&command, group, subcommands.by_ref().take(*count))).collect();
    drop(subcommands);
    with_list(command, &list)
}

fn section<'a>(command: &clap::Command, title: &str, subcommands: impl Iterator<Item = &'a clap::Command>) -> String {
    let (heading, name) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let mut list = format!("{heading}{title}:{heading:#}\n");
    for subcommand in subcommands {
        let about = subcommand.get_about().cloned().unwrap_or_default();
        let _ = writeln!(list, "  {name}{:<13}{name:#}{about}", subcommand.get_name());
    }
    list + "\n"
}

fn with_list(command: clap::Command, list: &str) -> clap::Command {
    let heading = *command.get_styles().get_header();
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{heading}Options:{heading:#}\n{{options}}"
    ))
}
