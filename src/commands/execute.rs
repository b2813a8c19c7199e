use std::time::Duration;

use forge_app::Context;
use forge_app::actions::{Action, Patience, Status, Wait};
use serde_json::json;

use super::{Outcome, actions, not_blank};
use crate::ui::{FAINT, STRONG, Ui};

const TIMEOUT: Duration = Duration::from_secs(30);

/// Run one of those actions, once
///
/// It shows the request and sends it with GITHUB_TOKEN or GH_TOKEN, to GitHub or to GITHUB_API_URL. After a failure or a
/// crash it is safe to run again: it looks for its result first.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The action's id, or the start of it
    #[arg(value_parser = not_blank)]
    id: String,

    /// Show the request, and send nothing
    #[arg(long)]
    dry_run: bool,

    #[command(flatten)]
    target: actions::Args,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let (agenda, settings) = args.target.agenda(context, ui)?;
    let mut action = agenda.find(&args.id)?;
    let request = (action.status() != Status::Completed).then(|| action.request()).transpose()?;
    if let Some(request) = &request {
        ui.say(format_args!("{STRONG}{request}{STRONG:#} {FAINT}at {}{FAINT:#}\n{}", settings.base(), fields(&action)));
    }
    let wait = |time: Duration, why| {
        let seconds = time.as_secs_f32().ceil();
        match why {
            Wait::RateLimit => ui.hint(&format!("waiting {seconds} s for GitHub's rate limit")),
            Wait::Settling => ui.hint(&format!("waiting {seconds} s for an earlier request, which may still arrive")),
            Wait::Outage | Wait::Pace => {}
        }
        std::thread::sleep(time);
    };
    let patience = Patience { timeout: TIMEOUT, wait: &wait };
    let is_sent = !args.dry_run && forge_app::actions::run(&mut action, &context.store()?, &settings, &patience)?;
    ui.report(
        || json!({"action": action.to_json(), "request": request, "sent": is_sent}),
        || match action.url() {
            Some(url) => format!("{}: {url}\n", if is_sent { "Done" } else { "Done already" }),
            None => "Nothing was sent\n".to_owned(),
        },
    );
    if let Some(url) = action.result().and_then(|result| result["cloneUrl"].as_str()).filter(|_| request.is_some()) {
        ui.hint(&format!("`git remote add origin {url}` connects the project to it"));
    }
    Ok(())
}

fn fields(action: &Action) -> String {
    let mut shown = String::new();
    for (key, value) in action.fields().as_object().into_iter().flatten() {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        // A record may have come with a repository, and must not steer the terminal.
        let lines = text.lines().map(|line| if line.is_empty() { "\n".to_owned() } else { format!("\n    {line}") });
        let text = if text.contains('\n') { lines.collect() } else { format!(" {text}") };
        shown += &format!("  {FAINT}{key}:{FAINT:#}{}\n", text.trim_end());
    }
    shown
}
