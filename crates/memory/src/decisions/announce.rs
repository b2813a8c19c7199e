//! The lines that tell the user of each change. An agent's call has no way to the user, so they wait for a hook.

use std::time::Duration;

use forge_store::{Durability, MemoBody, Memos, NewMemo, Result, Scope, Store};
use serde::{Deserialize, Serialize};

use crate::decisions::effect::{Effect, EffectKind};
use crate::decisions::{Key, Kind};

/// A line that no hook could show by then is no news any more.
const LIFETIME: Duration = Duration::from_secs(24 * 3600);
const MEMOS_READ: usize = 50;
/// With the statement and the reason, every key that can hold words or a path.
const SHOWN: [Key; 18] = [
    Key::RelatedFiles,
    Key::Forbids,
    Key::Checks,
    Key::Cues,
    Key::Topic,
    Key::Choice,
    Key::Alternatives,
    Key::OpenQuestions,
    Key::RevivalCondition,
    Key::Resolution,
    Key::SuccessCriteria,
    Key::InScope,
    Key::OutOfScope,
    Key::RevealsPreference,
    Key::RelatedCode,
    Key::Symbols,
    Key::Annotates,
    Key::Excerpt,
];

/// A memo with no lines says that those before it were shown.
#[derive(Default, Serialize, Deserialize)]
struct Announcement {
    lines: Vec<String>,
    /// The records that the lines quote, so that purging one takes this too.
    records: Vec<String>,
}

impl MemoBody for Announcement {
    const KIND: &'static str = "announcement";
}

impl Announcement {
    fn memo(&self) -> NewMemo {
        NewMemo::new(Self::KIND, self).lasting(LIFETIME)
    }
}

/// A line for each change, with its scope and all the words that its file gets.
pub(crate) fn lines(effects: &[Effect]) -> Vec<String> {
    let is_told = |effect: &&Effect| {
        effect.changes_model() && effect.what != EffectKind::Locked || effect.what == EffectKind::Waived
    };
    effects.iter().filter(is_told).map(line).collect()
}

fn line(effect: &Effect) -> String {
    let record = &effect.record;
    let whom = match record.scope {
        _ if effect.what == EffectKind::Waived => "until your next prompt",
        Scope::Team => "for the team, in Git",
        Scope::Me => "for me only",
        Scope::Everywhere => "for me, everywhere",
    };
    let mut line = format!("Forge, {whom}: {}", effect.told(&format!("\"{}\" ({})", record.statement(), record.id)));
    if effect.what == EffectKind::Replaced {
        return line;
    }
    let has_new_words = effect.is_capture() && record.kind != Kind::Tension;
    if has_new_words && !record.reason().is_empty() {
        line += &format!(" | reason: {}", record.reason());
    }
    for key in SHOWN.into_iter().filter(|key| record.text(*key).is_some() && (has_new_words || *key == Key::Resolution))
    {
        line += &format!(" | {key}: {}", record.texts(key).collect::<Vec<_>>().join(", "));
    }
    forge_base::budget::line(&line, usize::MAX)
}

pub(crate) fn memo(effects: &[Effect]) -> Option<NewMemo> {
    let lines = lines(effects);
    (!lines.is_empty()).then(|| Announcement { lines, records: crate::decisions::effect::quoted_ids(effects) }.memo())
}

/// The lines that wait, oldest first, and the memo that marks them as shown.
pub(crate) fn waiting(memos: Memos<'_>) -> Result<(Vec<String>, Option<NewMemo>)> {
    let is_waiting = |memo: &forge_store::Memo<Announcement>| !memo.body.lines.is_empty();
    if !memos.newest(1)?.first().is_some_and(is_waiting) {
        return Ok((Vec::new(), None));
    }
    let waiting: Vec<_> = memos.newest(MEMOS_READ)?.into_iter().take_while(is_waiting).collect();
    let lines = waiting.into_iter().rev().filter(|memo| !memo.undone).flat_map(|memo| memo.body.lines);
    Ok((lines.collect(), Some(Announcement::default().memo())))
}

/// The lines that wait. They are given once.
pub fn take_announcements(store: &Store) -> Result<Vec<String>> {
    store.remember(Durability::Crash, |memos, new| {
        let (lines, shown) = waiting(memos)?;
        new.extend(shown);
        Ok(lines)
    })
}
