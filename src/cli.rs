//! The one definition of the command line, from which help and completions come.

use std::fmt::Write;
use std::path::PathBuf;

use clap::{CommandFactory, Parser};
use forge_app::Context;

use crate::commands::{self, Outcome};
use crate::ui::Ui;

/// A project's memory for coding agents
#[derive(Parser)]
#[command(name = "forge", version, arg_required_else_help = true)]
pub(crate) struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, value_hint = clap::ValueHint::DirPath, display_order = 100)]
    pub(crate) directory: Option<PathBuf>,

    /// Print one JSON object instead of text
    #[arg(long, global = true, display_order = 101)]
    pub(crate) json: bool,

    #[command(subcommand)]
    pub(crate) command: Command,
}

/// Lists the commands once, under the task that help shows them by.
macro_rules! commands {
    ($($group:literal: $($variant:ident($module:ident)),+;)+) => {
        #[derive(clap::Subcommand)]
        pub(crate) enum Command {
            $($($variant(commands::$module::Args),)+)+
        }

        impl Command {
            pub(crate) fn run(self, context: &Context, ui: &Ui) -> Outcome {
                match self {
                    $($(Self::$variant(args) => commands::$module::run(args, context, ui),)+)+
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
    "Bring in": Import(import), Embeddings(embeddings);
    "Inspect": Model(model), Artifacts(artifacts), Tensions(tensions), Events(events), Trust(trust), Memory(memory),
        Workspace(workspace);
}

/// Every command and flag. Public for the tests that generate the reference and hold the interface.
#[doc(hidden)]
pub fn definition() -> clap::Command {
    let command = Cli::command();
    let (heading, name) = (*command.get_styles().get_header(), *command.get_styles().get_literal());
    let mut list = String::new();
    let mut subcommands = command.get_subcommands().collect::<Vec<_>>().into_iter();
    for (group, count) in GROUPS {
        let _ = writeln!(list, "{heading}{group}:{heading:#}");
        for subcommand in subcommands.by_ref().take(*count) {
            let about = subcommand.get_about().cloned().unwrap_or_default();
            let _ = writeln!(list, "  {name}{:<13}{name:#}{about}", subcommand.get_name());
        }
        list.push('\n');
    }
    command.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{list}{heading}Options:{heading:#}\n{{options}}"
    ))
}
