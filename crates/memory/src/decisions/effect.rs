//! What a turn or a command did, record by record, and how to say it.

use forge_base::Problem;
use forge_base::code_match::Match;
use forge_reading::classifier::Class;
use forge_store::Scope;
use serde_json::{Value, json};

use crate::decisions::{Commitment, Key, Kind, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffectKind {
    Recorded,
    /// Kept as a candidate.
    Held,
    /// It was there already, and nothing changed.
    Repeated,
    /// It was there already, and gained a reason or other details.
    Extended,
    Committed,
    /// It has another statement.
    Corrected,
    /// Something else of it changed, which the note names.
    Changed,
    Replaced,
    Retired,
    /// A candidate was turned down.
    Dismissed,
    Locked,
    /// The record is a new tension.
    Raised,
    /// The record is a tension that was closed.
    Resolved,
    /// A leaning would clash with the record.
    WouldClash,
    /// Its checks are lifted for the rest of a turn.
    Waived,
    /// The user looked at it, and it stays as it is.
    Kept,
}

#[derive(Clone, Debug)]
pub struct Effect {
    pub what: EffectKind,
    pub record: Record,
    /// For a candidate, the level that it would have.
    pub level: Commitment,
    /// The cause, the earlier statement, or a tension's description.
    pub note: String,
}

impl Effect {
    pub fn changes_model(&self) -> bool {
        !matches!(
            self.what,
            EffectKind::Held
                | EffectKind::Repeated
                | EffectKind::Dismissed
                | EffectKind::WouldClash
                | EffectKind::Waived
                | EffectKind::Kept
        )
    }

    /// Whether its record is what the speaker said, as opposed to one that this touched.
    pub fn is_capture(&self) -> bool {
        use EffectKind::{Changed, Committed, Corrected, Extended, Held, Recorded, Repeated};
        matches!(self.what, Recorded | Held | Repeated | Extended | Committed | Corrected | Changed)
    }

    /// The class of a turn that did just this.
    pub fn class(&self) -> Class {
        match self.record.kind {
            _ if self.what == EffectKind::Corrected => Class::Correction,
            Kind::Goal => Class::Goal,
            _ if self.level < Commitment::Decided => Class::Exploration,
            Kind::Constraint => Class::Constraint,
            Kind::Rejection => Class::Rejection,
            _ => Class::Decision,
        }
    }

    /// Its mark in `forge://diff`.
    pub(crate) fn sign(&self) -> &'static str {
        match self.what {
            EffectKind::Recorded => "+",
            EffectKind::Held | EffectKind::WouldClash => "?",
            EffectKind::Repeated | EffectKind::Waived | EffectKind::Kept => "=",
            EffectKind::Extended | EffectKind::Changed => "~",
            EffectKind::Committed | EffectKind::Locked => "^",
            EffectKind::Corrected => "↺",
            EffectKind::Replaced | EffectKind::Retired | EffectKind::Dismissed => "x",
            EffectKind::Raised => "!",
            EffectKind::Resolved => "✓",
        }
    }

    pub fn sentence(&self) -> String {
        let scope = match self.record.scope {
            Scope::Team => String::new(),
            scope => format!(" [scope: {scope}]"),
        };
        self.told(&(self.record.cited() + &scope))
    }

    /// For the agent, where its new record became none of its own.
    pub(crate) fn remark(&self) -> Option<String> {
        match self.what {
            EffectKind::Repeated => Some("it was recorded already".to_owned()),
            EffectKind::Extended if self.record.kind == Kind::Goal => {
                Some("the project has a goal, so this was added to it; send the goal's `id` to replace it".to_owned())
            }
            _ => None,
        }
    }

    /// The sentence, with `cited` for the record.
    pub(crate) fn told(&self, cited: &str) -> String {
        let noun = noun(self.record.kind, self.level);
        let id = if self.record.id.is_empty() { String::new() } else { format!(" ({})", self.record.id) };
        let start = match self.what {
            EffectKind::Raised => return format!("Tension{id}: {}", self.note),
            EffectKind::Resolved => return format!("Closed a tension{id}: {}", self.note),
            EffectKind::Recorded if self.record.kind == Kind::Goal => format!("Recorded the goal: {cited}"),
            EffectKind::Recorded => format!("Recorded {}: {cited}", with_article(&noun)),
            EffectKind::Held => format!("Not recorded, but kept as a candidate {noun}: {cited}"),
            EffectKind::Repeated => format!("Already recorded as {}: {cited}", with_article(&noun)),
            EffectKind::Extended => format!("Added to the {noun} {cited}"),
            EffectKind::Committed => format!("Now decided: {cited}"),
            EffectKind::Corrected => format!("Corrected the {noun} to {cited}"),
            EffectKind::Changed => format!("Changed the {noun} {cited}"),
            EffectKind::Replaced if self.record.kind == Kind::Exploration => format!("Settled the {noun} {cited}"),
            EffectKind::Replaced => format!("Replaced the {noun} {cited}"),
            EffectKind::Retired => format!("Retired the {noun} {cited}"),
            EffectKind::Dismissed => format!("Dismissed the candidate {cited}"),
            EffectKind::Waived => format!("Waived the {noun} {cited}"),
            EffectKind::Kept => format!("Kept the {noun} {cited}"),
            EffectKind::Locked => format!("Locked the decision {cited}"),
            EffectKind::WouldClash => format!("If decided, it would clash with the {noun} {cited}"),
        };
        if self.note.is_empty() { start } else { format!("{start}; {}", self.note) }
    }

    fn record_json(&self) -> Value {
        let record = &self.record;
        let mut json = json!({
            "id": id(&record.id),
            "kind": record.kind,
            "statement": record.statement(),
            "commitment": self.level,
            "scope": record.scope,
            "state": if self.what == EffectKind::Held { "candidate" } else { "recorded" },
        });
        let reason = Some(record.reason()).filter(|reason| !reason.is_empty());
        for (name, value) in
            [("reason", reason), ("category", record.text(Key::Category)), ("certainty", record.text(Key::Certainty))]
        {
            value.into_iter().for_each(|value| json[name] = value.into());
        }
        json
    }

    fn tension_json(&self) -> Value {
        let mut sides = self.record.texts(Key::Between).map(id);
        json!({
            "id": id(&self.record.id),
            "description": self.note,
            "nodeAId": sides.next().filter(|_| !self.record.id.is_empty()),
            "nodeBId": sides.next(),
            "severity": self.record.severity(),
        })
    }
}

fn id(id: &str) -> Value {
    Some(id).filter(|id| !id.is_empty()).into()
}

pub(crate) fn with_article(noun: &str) -> String {
    format!("{} {noun}", if noun.starts_with('o') { "an" } else { "a" })
}

/// The ids of the records whose words the effects' sentences hold.
pub(crate) fn quoted_ids(effects: &[Effect]) -> Vec<String> {
    let ids = effects.iter().flat_map(|effect| effect.record.texts(Key::Between).chain([effect.record.id.as_str()]));
    ids.map(str::to_owned).collect()
}

/// `decision`, `leaning constraint`, `open question`.
pub fn noun(kind: Kind, level: Commitment) -> String {
    match kind {
        Kind::Exploration => "open question".to_owned(),
        _ if kind.is_rule() && level < Commitment::Decided => format!("leaning {kind}"),
        _ => kind.to_string(),
    }
}

#[derive(Clone, Debug, Default)]
pub struct Outcome {
    pub effects: Vec<Effect>,
    /// What the new decisions and open questions bear on.
    pub code: Vec<Match>,
    /// `None` if no file changed.
    pub operation: Option<u64>,
    pub warnings: Vec<Problem>,
}

impl Outcome {
    pub fn of(&self, what: EffectKind) -> impl Iterator<Item = &Effect> {
        self.effects.iter().filter(move |effect| effect.what == what)
    }

    pub fn tensions_json(&self) -> Value {
        self.of(EffectKind::Raised).map(Effect::tension_json).collect()
    }

    /// As `turn` and `add` print it. Without a class it is noise.
    pub fn to_json_with_class(&self, class: Option<Class>) -> Value {
        let mut json = self.to_json();
        let class = class.unwrap_or(Class::Noise).as_str();
        json.as_object_mut().map(|fields| fields.shift_insert(0, "class".to_owned(), class.into()));
        json
    }

    pub fn to_json(&self) -> Value {
        let records = self.effects.iter().filter(|effect| effect.is_capture());
        json!({
            "records": records.map(Effect::record_json).collect::<Value>(),
            "tensions": self.tensions_json(),
            "changes": self.effects.iter().map(Effect::sentence).collect::<Value>(),
            "code": self.code.iter().map(Match::to_json).collect::<Value>(),
            "operation": self.operation,
            "warnings": self.warnings,
        })
    }
}
