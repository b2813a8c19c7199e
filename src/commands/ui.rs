use forge_app::Context;
use forge_base::Problem;
use forge_server::page::{self, Links};
use serde_json::json;

use super::Outcome;
use crate::ui::Ui;

/// See and mend the memory in a browser
///
/// This serves a page on 127.0.0.1 until Ctrl-C. The link that it prints holds a token: whoever has it on this machine
/// can read and change the project's memory.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only print the link
    #[arg(long)]
    no_open: bool,

    /// The port to listen on [default: any free one]
    #[arg(long, value_name = "PORT")]
    port: Option<u16>,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    context.store()?;
    page::serve(context, args.port.unwrap_or(0), |Links { lasting, single_use }| {
        ui.report(|| json!({"url": lasting}), || format!("{lasting}\n"));
        ui.hint("the page works until you stop this with Ctrl-C");
        if !args.no_open {
            let ui = Ui::new(ui.is_json());
            // Some launchers return only when the browser closes.
            std::thread::spawn(move || {
                if open::that(single_use).is_err() {
                    ui.warn(&[Problem::new("cannot start a browser").with_hint("open the link yourself")]);
                }
            });
        }
    })
}
