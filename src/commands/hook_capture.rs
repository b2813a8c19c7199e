use forge_agents::hook::HookLog;
use forge_app::turn::{Delivery, FrontEnd, Request};
use forge_recall::Place;
use forge_store::{Problem, Store};

use super::{Outcome, text_or_stdin};
use crate::ui::Ui;

/// That plugin passes no session id, so its prompts make one conversation until there is a long pause.
const CONVERSATION: &str = "hook-capture";

/// Take a prompt from GZOO Forge's Claude Code plugin
///
/// Like `forge turn`, but it prints nothing, always exits with 0, and only queues the turn for a provider.
/// `forge doctor` shows its failures. `forge setup` installs hooks that do more.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The prompt [default: stdin]
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    text: Vec<String>,
}

pub(crate) fn run(args: Args, place: &Place, _: &Ui) -> Outcome {
    // Before the import, GZOO Forge's own database shows that the user chose this folder.
    let may_act =
        |store: &Store| store.project().allows_hooks(&place.home) || store.project().file(forge_gzoo::FILE).is_file();
    if let Some(store) = place.store_if_any().ok().flatten().filter(may_act)
        && let Err(problem) = capture(args, &store, place)
    {
        HookLog::of(store.project()).failed(None, store.now(), problem);
    }
    Ok(())
}

fn capture(args: Args, store: &Store, place: &Place) -> Result<(), Problem> {
    let text = text_or_stdin(if args.text.is_empty() { "-".to_owned() } else { args.text.join(" ") })?;
    let Some(text) = forge_agents::user_words(&text) else { return Ok(()) };
    let delivery = Delivery { conversation: CONVERSATION, key: None, carries_context: false, carries_notice: false };
    forge_app::turn::take(place, store, Request { text: &text, previous: None, from: FrontEnd::Hook(delivery) })
        .map(drop)
}
