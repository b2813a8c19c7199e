use forge_app::Context;
use forge_app::consult::{self, Spending};
use forge_app::trust::{
    self, Conversation, EXPECTED_ACCURACY, FULL_BUDGET, Severity, Thresholds, Trust, VERDICTS_COUNTED, Verdict,
};
use forge_base::Problem;
use forge_base::budget::line;
use serde_json::{Value, json};

use super::Outcome;
use super::provider::{show_spending, spending_json};
use crate::ui::{FAINT, STRONG, Ui, count};

/// More corrections than this share of a conversation's turns are worth a warning.
const MANY_CORRECTIONS: f32 = 0.2;

/// Show how often Forge was right lately, and how that moves its thresholds
///
/// Approving a capture counts for it; correcting, retiring or dismissing one counts against. So it goes with resolving
/// and dismissing tensions. With a provider, this also shows its calls and tokens.
#[derive(clap::Args)]
pub(crate) struct Args {}

pub(crate) fn run(Args {}: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let (trust, latest) = trust::read(&store)?;
    let spending = consult::spending(context, &store)?;
    ui.warn(&spending.warnings);
    ui.report(
        || to_json(&trust, latest.as_ref(), &spending),
        || show(&trust, latest.as_ref()) + &show_spending(&spending),
    );
    if latest
        .is_some_and(|latest| latest.turns >= 10 && latest.corrections as f32 > latest.turns as f32 * MANY_CORRECTIONS)
    {
        ui.warn(&[Problem::new("over a fifth of this conversation's turns were corrections")
            .with_hint("`forge model` shows what stands")]);
    }
    Ok(())
}

fn rounded(value: f32) -> f64 {
    (f64::from(value) * 100.0).round() / 100.0
}

fn to_json(trust: &Trust, latest: Option<&Conversation>, spending: &Spending) -> Value {
    let thresholds = Thresholds::at(trust.caution());
    json!({
        "captures": {
            "confirmed": trust.count(Verdict::CaptureConfirmed),
            "corrected": trust.count(Verdict::CaptureCorrected),
            "dismissed": trust.count(Verdict::CaptureDismissed),
            "accuracy": rounded(trust.capture_accuracy()),
            "recordThreshold": rounded(thresholds.record),
            "candidateThreshold": rounded(thresholds.notice),
        },
        "tensions": {
            "resolved": trust.count(Verdict::TensionResolved),
            "dismissed": trust.count(Verdict::TensionDismissed),
            "accuracy": rounded(trust.tension_accuracy()),
            "budget": trust.budget(),
            "priority": trust.priority(Severity::Significant),
        },
        "provider": spending_json(spending),
        "conversation": latest.map(|latest| json!({
            "id": latest.id,
            "turns": latest.turns,
            "corrections": latest.corrections,
            "inFlow": latest.is_in_flow(),
            "notices": latest.shown,
            "suppressed": latest.suppressed,
        })),
    })
}

fn show(trust: &Trust, latest: Option<&Conversation>) -> String {
    let now = Thresholds::at(trust.caution());
    let start = Thresholds::at(0.0);
    let row =
        |label: &str, now: String, start: String| format!("  {label:<28}{now:<8}{FAINT}(starts at {start}){FAINT:#}\n");
    let share = |label: &str, now: f32, start: f32| row(label, format!("{now:.2}"), format!("{start:.2}"));
    let counts = |verdicts: &[(Verdict, &str)]| {
        verdicts
            .iter()
            .map(|(verdict, word)| format!("{} {word}", trust.count(*verdict)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let captures = [
        (Verdict::CaptureConfirmed, "confirmed"),
        (Verdict::CaptureCorrected, "corrected"),
        (Verdict::CaptureDismissed, "dismissed"),
    ];
    let tensions = [(Verdict::TensionResolved, "resolved"), (Verdict::TensionDismissed, "dismissed")];
    let mut text = [
        format!("{STRONG}Captures{STRONG:#}: {}\n", counts(&captures)),
        share("Accuracy", trust.capture_accuracy(), EXPECTED_ACCURACY),
        share("Confidence to record", now.record, start.record),
        share("Confidence for a candidate", now.notice, start.notice),
        format!("{STRONG}Tensions{STRONG:#}: {}\n", counts(&tensions)),
        share("Accuracy", trust.tension_accuracy(), EXPECTED_ACCURACY),
        row("Priority of a new one", trust.priority(Severity::Significant).to_string(), "high".to_owned()),
        row("Notices a conversation", trust.budget().to_string(), FULL_BUDGET.to_string()),
        format!("{FAINT}The last {VERDICTS_COUNTED} verdicts count.{FAINT:#}\n"),
    ]
    .concat();
    let Some(latest) = latest else { return text };
    text += &format!(
        "\n{STRONG}Latest conversation{STRONG:#}: {}, {}, {} shown, {} held back{}\n",
        count(latest.turns as usize, "turn"),
        count(latest.corrections as usize, "correction"),
        count(latest.shown.len(), "notice"),
        latest.suppressed,
        if latest.is_in_flow() { ", in flow" } else { "" },
    );
    for shown in &latest.shown {
        let verdict =
            trust.verdicts.iter().find(|(id, _)| *id == shown.id).map_or("unanswered", |(_, verdict)| verdict.as_str());
        text += &format!(
            "  turn {}: [{}] {} {}, {verdict}\n",
            shown.turn,
            shown.priority,
            shown.topic,
            line(&shown.id, 80)
        );
    }
    text
}
