use forge_app::Context;
use forge_app::consult::Occasion;
use forge_app::records::EffectKind;
use forge_app::turn::{FrontEnd, Report, Request, Topic, TurnResult};

use super::{Outcome, code, effects, provider, text_or_stdin};
use crate::ui::{FAINT, Ui, count};

/// Keep whatever lasts in something that you said
///
/// A simple reader records a plain, clear sentence for you alone, in your own words. Whatever is hedged or in doubt
/// becomes a candidate for `forge review`. To record something for the team, use `forge add`.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Your words; `-` reads them from stdin
    text: String,

    /// The message that they answer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    previous: Option<String>,

    /// Show what would be recorded, and write nothing; no provider is called
    #[arg(long)]
    dry_run: bool,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let text = text_or_stdin(args.text)?;
    let request =
        Request { text: &text, previous: args.previous.as_deref(), from: FrontEnd::Command { dry_run: args.dry_run } };
    let Report { taken, precedents, stale_index, .. } = forge_app::turn::take(context, &store, request)?;
    ui.warn(stale_index.as_slice());
    ui.warn(&taken.outcome.warnings);
    ui.warn(context.provider.warnings());
    let mut told = taken.outcome.effects.clone();
    told.retain(|effect| {
        let is_shown = || args.dry_run || taken.notices.iter().any(|notice| notice.id == effect.record.id);
        !matches!(effect.what, EffectKind::Raised | EffectKind::Locked) || is_shown()
    });
    // The built-in result is on disk, and shows while the provider is still at work.
    ui.say(show(&taken, told.iter().map(effects::sentence).collect()).trim_end());
    precedents.iter().for_each(|line| ui.say(line));
    let readings = (!args.dry_run).then(|| provider::read_queue(context, &store, Occasion::Turn, ui)).flatten();
    ui.report(|| provider::with_readings(taken.to_json(), readings.as_ref()), String::new);
    told.splice(..0, readings.into_iter().flat_map(|readings| readings.outcome.effects));
    if args.dry_run && !told.is_empty() {
        ui.hint("this was a dry run; nothing was written");
    } else if taken.suppressed > 0 && !taken.in_flow {
        ui.hint(&format!("{} held back; `forge review` shows what is open", count(taken.suppressed, "notice")));
    } else {
        effects::hint(ui, &told);
    }
    Ok(())
}

fn show(taken: &TurnResult, sentences: String) -> String {
    let mut text =
        format!("{FAINT}Classification: {} ({}){FAINT:#}\n{sentences}", taken.class.as_str(), taken.confidence);
    if sentences.is_empty() {
        text += "Nothing to record\n";
    }
    text += &code::related(&taken.outcome.code);
    let questions = taken.notices.iter().filter(|notice| notice.topic == Topic::Promotion);
    text.extend(questions.map(|notice| format!("{}\n", notice.message)));
    text
}
