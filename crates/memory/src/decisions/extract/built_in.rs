//! The classifier's findings as proposals.

use forge_reading::classifier::{Class, Finding, Subject, Tone};
use forge_store::Scope;

use super::{Correction, Proposal, Standing};
use crate::decisions::memos::Extractor;
use crate::decisions::model::ladder::Warrant;
use crate::decisions::validate::{self, NOT_THE_USERS};
use crate::decisions::{Evidence, Key, Kind, Record};

pub(crate) fn kind(finding: &Finding) -> Kind {
    match finding.subject {
        Subject::Choice => Kind::Decision,
        Subject::Rule => Kind::Constraint,
        Subject::RuledOut => Kind::Rejection,
        Subject::OpenQuestion => Kind::Exploration,
        Subject::Goal => Kind::Goal,
    }
}

/// A record of `kind` with what a finding says of it.
pub(crate) fn record(kind: Kind, statement: &str, reason: Option<&str>, finding: &Finding) -> Record {
    let mut record = Record::new(kind, statement);
    record.set_reason(reason.unwrap_or_default());
    if kind.stance().is_some() {
        // Constraints have categories of their own.
        let fits = (kind == Kind::Constraint) == (finding.subject == Subject::Rule);
        record.add(Key::Category, [if fits { finding.category } else { "technical" }]);
    }
    if matches!(kind, Kind::Decision | Kind::Constraint) {
        let unexplained = if finding.tone == Tone::Plain { "assumed" } else { "uncertain" };
        record.add(Key::Certainty, [if record.reason().is_empty() { unexplained } else { "evidenced" }]);
    }
    match kind {
        Kind::Decision | Kind::Exploration => record.add(Key::Alternatives, &finding.options),
        Kind::Constraint => record.add(Key::Hardness, [if finding.is_soft { "soft" } else { "hard" }]),
        Kind::Rejection => {
            let conditional = if finding.revival_condition.is_some() { "conditional" } else { "categorical" };
            record.add(Key::RejectionType, [if finding.is_deferred { "deferred" } else { conditional }]);
            record.add(Key::RevivalCondition, &finding.revival_condition);
        }
        Kind::Goal | Kind::Tension => {}
    }
    record
}

/// Nobody worded it for the team, so it stays the user's own. Only a plain, clear sentence is more than a candidate.
pub(crate) fn proposal(finding: &Finding, evidence: Evidence) -> Proposal {
    let mut record = record(kind(finding), &finding.statement, finding.reason.as_deref(), finding);
    record.scope = Scope::Me;
    let warrant = Warrant::of_words(finding.tone, evidence).filter(|_| record.kind != Kind::Exploration);
    let unnamed = (finding.class == Class::Correction).then_some(Correction::Unnamed);
    let proposal = Proposal {
        quote: finding.quote.clone(),
        confidence: finding.confidence,
        correction: finding.replaces.clone().map(Correction::GivesUp).or(unnamed),
        evidence,
        ..Proposal::new(record, warrant.map_or(Standing::Leaning, Standing::Firm), Extractor::BuiltIn)
    };
    match finding.tone {
        Tone::Reported => proposal.doubted(NOT_THE_USERS),
        _ if finding.is_clear && warrant.is_some() => proposal,
        tone => proposal.doubted(validate::hedge(tone).unwrap_or("it is not clear that this is meant to last")),
    }
}
