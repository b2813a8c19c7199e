//! What a command did to the model, in words.

use forge_app::records::{Commitment, Effect, EffectKind, Kind, Outcome, Scope};

use crate::ui::{STRONG, Ui};

pub(super) fn report(ui: &Ui, outcome: &Outcome) {
    ui.warn(&outcome.warnings);
    ui.report(|| outcome.to_json(), || outcome.effects.iter().map(sentence).collect());
    hint(ui, &outcome.effects);
}

pub(super) fn sentence(effect: &Effect) -> String {
    match effect.what {
        EffectKind::Raised => format!("{STRONG}{}{STRONG:#}\n", effect.sentence()),
        _ => format!("{}\n", effect.sentence()),
    }
}

/// The next step for the effect that most needs one.
pub(super) fn hint(ui: &Ui, effects: &[Effect]) {
    let first = |what: EffectKind| effects.iter().find(|effect| effect.what == what && !effect.record.id.is_empty());
    let leaning = first(EffectKind::Recorded)
        .filter(|effect| effect.level == Commitment::Leaning && effect.record.kind != Kind::Goal);
    if let Some(Effect { record, .. }) = first(EffectKind::Raised) {
        ui.hint(&format!(
            "`forge resolve {} --keep ID` keeps one side, and `--dismiss` says there is no conflict",
            record.id
        ));
    } else if let Some(Effect { record, .. }) = first(EffectKind::Held) {
        ui.hint(&format!("`forge approve {0}` records it, and `forge retire {0}` dismisses it", record.id));
    } else if let Some(Effect { record, .. }) = leaning {
        ui.hint(&format!("`forge approve {}` makes it decided", record.id));
    } else if let Some(Effect { record, .. }) =
        first(EffectKind::Recorded).filter(|effect| effect.record.scope == Scope::Me)
    {
        ui.hint(&format!("only you have it; `forge edit {} --scope team` shares it", record.id));
    }
}
