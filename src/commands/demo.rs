use forge_app::Context;
use forge_app::demo::{self, Played, Step};
use forge_base::budget::line;
use serde_json::json;

use super::Outcome;
use crate::ui::{FAINT, STRONG, Ui};

/// Watch a correction in one conversation become known in the next
///
/// In a temporary Git repository, this plays two conversations through the real hooks and a real MCP client. In the
/// first, the user corrects the agent, which records that with a check and saves its work. The second, in a clone,
/// starts knowing it all, and the check stops a command. The agent's calls are scripted; every answer is Forge's own.
/// Your own projects and settings are not touched.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Keep the temporary repository, to look around in
    #[arg(long)]
    keep: bool,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let variables = std::env::vars_os().map(|(name, _)| name).collect();
    let Played { calls, brief, refusal, check, folder } =
        demo::play(context, variables, args.keep, &|step| ui.say(show(step)))?;
    ui.report(|| json!({"calls": calls, "brief": brief, "refusal": refusal, "check": check}), || check.clone());
    if args.keep {
        ui.hint(&format!("the two repositories are in `{}`", folder.display()));
    }
    Ok(())
}

fn show(step: Step<'_>) -> String {
    let heading = |text, process| format!("{STRONG}{text}{STRONG:#} {FAINT}(forge serve, process {process}){FAINT:#}");
    match step {
        Step::First { process } => heading("1. In one conversation, you correct the agent", process),
        Step::Second { process } => {
            format!("\n{}", heading("2. The next conversation, in a teammate's clone, starts with this brief", process))
        }
        Step::Guard => format!("\n{STRONG}3. That agent reaches for pip, and the check stops it{STRONG:#}"),
        Step::Check => format!("\n{STRONG}4. Someone adds Firebase anyway, and `forge check` objects{STRONG:#}\n"),
        Step::Agent(text) => format!("   Agent: {text}"),
        Step::User(text) => format!("   {STRONG}You: {text}{STRONG:#}"),
        Step::Call(call, time) => format!("   {call} {FAINT}({:.1} ms){FAINT:#}", time.as_secs_f64() * 1000.0),
        Step::Answer(text) => format!("     → {}", line(text, 300)),
        Step::Brief(brief) => {
            brief.lines().map(|row| format!("\n   {row}").trim_end_matches(' ').to_owned()).collect::<String>() + "\n"
        }
    }
}
