//! What a statement bans so plainly that code can be held against it.
//!
//! A clash only raises a question, while a ban fails a check. So a statement that qualifies itself bans nothing.

use forge_language::packages::{self, Ecosystem};
use forge_language::technology::Technology;
use forge_language::terms::stems;

use crate::sentence::Stance;
use crate::sentence::clauses::{self, Clause};
use crate::sentence::grammar;
use crate::sentence::grammar::*;
use crate::sentence::pieces::{self, Names, Piece, any};
use crate::sentence::polarity::{self, Polarity, Reading};
use crate::sentence::term::Name;

/// A statement is a sentence or two. A longer one is likely to qualify itself.
const MOST_BYTES: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub enum Banned {
    Technology(Technology),
    /// In lower case.
    Package(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ban {
    pub name: Banned,
    /// The words that limit it, as `sessions` for `not for sessions`.
    pub scope: Vec<String>,
    /// It is banned only from the job that it is known for: `no Redis as the cache`.
    pub is_for_its_job: bool,
}

pub fn read(statement: &str, stance: Stance) -> Vec<Ban> {
    if statement.len() > MOST_BYTES {
        return Vec::new();
    }
    let pieces = pieces::read(statement, Names::Any);
    let clauses = clauses::split(&pieces);
    if any(&pieces, EXCEPTION) || (1..clauses.len()).any(|at| takes_back(&clauses[at], &clauses[at - 1])) {
        return Vec::new();
    }
    let mut readings = polarity::read(&clauses, stance);
    readings.retain(|reading| reading.polarity == Polarity::RuledOut && is_unconditional(&clauses, reading.clause));
    readings.retain(|reading| !has_unknown_scope(&clauses[reading.clause]));
    // `No Redis. Keep Redis for the cache`.
    let is_spared = |reading: &Reading<'_>| {
        clauses.iter().enumerate().any(|(at, clause)| {
            clause.terms().any(|term| term.id == reading.term.id && term.name == reading.term.name)
                && !readings.iter().any(|other| other.clause == at && other.term.id == reading.term.id)
        })
    };
    // `No ORMs, because Drizzle is enough` does not count Drizzle as one.
    let named: Vec<Banned> =
        pieces.iter().filter_map(Piece::technology).flat_map(Technology::with_wholes).map(Banned::Technology).collect();
    let mut bans = Vec::new();
    for reading in readings.iter().filter(|reading| !is_spared(reading)) {
        let spell =
            |word: &Piece<'_>| if word.is_name() { word.written.to_owned() } else { word.written.to_lowercase() };
        let scope: Vec<String> = reading.scope.iter().map(spell).collect();
        match reading.term.name {
            Some(Name::Technology(technology)) => {
                let is_for_its_job = is_job_of(technology, &scope);
                let scope = if is_for_its_job { Vec::new() } else { scope };
                bans.push(Ban { name: Banned::Technology(technology), scope, is_for_its_job });
            }
            Some(Name::Category(list)) => {
                let members = members(list).filter(|name| !named.contains(name));
                bans.extend(members.map(|name| Ban { name, scope: scope.clone(), is_for_its_job: true }));
            }
            Some(Name::Package) | None if !is_surely_a_package(statement, reading.written) => {}
            Some(Name::Package) | None => {
                bans.push(Ban { name: Banned::Package(reading.written.to_lowercase()), scope, is_for_its_job: false });
            }
        }
    }
    bans
}

/// `…; tests may`, `…, but the worker keeps it`. After `we tried X`, the `but` is the verdict itself.
fn takes_back(clause: &Clause<'_>, previous: &Clause<'_>) -> bool {
    let gives_leave = clause.has(MAY) && !clause.has(DENIAL) && clause.opener & THEREFORE == 0;
    let objects = clause.opener & CONTRAST != 0 && !previous.has(WEIGHING);
    (gives_leave || objects) && !clause.has_name()
}

/// Whether the sentence of the clause `at` has no condition.
fn is_unconditional(clauses: &[Clause<'_>], at: usize) -> bool {
    let start = clauses::start_of_thought(clauses, at);
    let later = clauses[at + 1..].iter().take_while(|clause| clause.opener & BREAK == 0);
    let has_colon = clauses.iter().any(|clause| clause.opener & COLON != 0);
    let qualifies = |clause: &Clause<'_>| {
        // `Postgres only` chooses, while `Node only: no axios` gives a scope.
        let is_sole_choice =
            !has_colon && clause.has_only(ONLY | LINK) && clause.terms().any(|term| term.technology().is_some());
        clause.pieces.iter().any(Piece::is_proviso) || clause.has(ONLY) && !is_sole_choice
    };
    !clauses[start..=at].iter().chain(later).any(qualifies)
}

/// Whether a scope opens whose words are not known: `for that`, or `for limits`, whose noun is read as a cue.
fn has_unknown_scope(clause: &Clause<'_>) -> bool {
    let from_name = &clause.pieces[clause.pieces.iter().position(Piece::is_name).unwrap_or(0)..];
    let opens = |piece: &Piece<'_>| piece.has(SCOPE) && !piece.has(NEUTRAL | UPKEEP);
    let is_known = |piece: &Piece<'_>| piece.term().is_some() || piece.has(ALL | NEUTRAL);
    any(from_name, PRONOUN) || from_name.windows(2).any(|pair| opens(&pair[0]) && !is_known(&pair[1]))
}

/// Whether `scope` is the noun for what the technology mainly is.
fn is_job_of(technology: Technology, scope: &[String]) -> bool {
    let purpose = stems(&scope.join(" "));
    let mut nouns = technology.kinds().take(1).flat_map(|kind| kind.words());
    !purpose.is_empty() && nouns.any(|noun| stems(noun).ends_with(&purpose))
}

fn members(list: &str) -> impl Iterator<Item = Banned> {
    list.split(", ").filter_map(|member| match member.strip_prefix('`') {
        Some(package) => Some(Banned::Package(package.trim_end_matches('`').to_owned())),
        None => Technology::named(member).map(Banned::Technology),
    })
}

/// Rules also quote functions, flags and deeds: `unwrap`, `force-push`. A package is known, called one, or spelt as one.
fn is_surely_a_package(statement: &str, written: &str) -> bool {
    let name = written.to_lowercase();
    let (before, after) = statement.split_once(written).unwrap_or_default();
    let word = |word: Option<&str>| word.unwrap_or_default().trim_matches(|c: char| !c.is_alphabetic()).to_lowercase();
    let previous = word(before.trim_end_matches('`').split_whitespace().next_back());
    let next = word(after.trim_start_matches('`').split_whitespace().next());
    let is_known = grammar::TABLE.get(written).is_some_and(|cues| cues & PACKAGE != 0)
        || [Ecosystem::Npm, Ecosystem::Pypi, Ecosystem::Cargo]
            .iter()
            .any(|it| name.contains('-') && !packages::technologies(*it, &name).is_empty());
    let is_labelled = [&previous, &next]
        .iter()
        .any(|word| ["package", "crate", "library", "gem", "dependency"].contains(&word.as_str()));
    let has_owner = name.split_once('/').is_some_and(|(owner, _)| owner.starts_with('@') || owner.contains('.'));
    let is_taken_up = ["use", "using", "install", "add", "import", "no"].contains(&previous.as_str());
    is_known
        || is_labelled
        || has_owner
        || is_taken_up && before.ends_with('`') && written == name && name.contains('-') && !name.contains('.')
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sentence::names::categories;

    #[test]
    fn every_member_of_a_category_is_known() {
        categories().for_each(|(nouns, list)| assert_eq!(members(list).count(), list.split(',').count(), "{nouns}"));
    }
}
