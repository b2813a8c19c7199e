//! Finds the technologies that a clause chooses or rules out. Most that are merely named are neither.

use std::ops::Range;

use forge_language::technology::{Kind, Technology};

use crate::clash::clauses::Clause;
use crate::clash::grammar::*;
use crate::clash::pieces::Piece;
use crate::clash::term::Term;

/// Bounds the work of comparing two statements.
const MOST_CHOICES: usize = 16;

/// What may stand between a denial and the name that it bans, as in `not be using any`.
const LINK: Cues = USE | AUXILIARY | MAY | ALL | COLON;

#[derive(Clone, Debug)]
pub(crate) struct Choice {
    pub(crate) technology: Technology,
    pub(crate) is_ruled_out: bool,
    /// What it is chosen or ruled out for. Empty means the whole project.
    pub(crate) job: Vec<Term>,
    /// Its clause says `only`, `all` or the like.
    pub(crate) is_sweeping: bool,
    /// Its clause says `may`, which leaves room for another.
    pub(crate) is_optional: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Reading {
    Chosen,
    RuledOut,
}

pub(crate) fn read(clauses: &[Clause]) -> Vec<Choice> {
    let mut choices = Vec::new();
    for (at, clause) in clauses.iter().enumerate().filter(|(_, clause)| clause.is_short()) {
        let readings: Vec<(Technology, Reading)> = lists(&clause.pieces)
            .filter_map(|range| {
                let list = List::new(&clause.pieces, range);
                let reading = list.reading(clause, at == 0, clauses.get(at + 1))?;
                Some(list.names.iter().filter_map(Piece::name).map(move |name| (name, reading)))
            })
            .flatten()
            .take(MOST_CHOICES - choices.len())
            .collect();
        for &(technology, reading) in &readings {
            let is_ruled_out = reading == Reading::RuledOut;
            // A choice of another kind is part of the job, as Linux is in `use Podman on Linux`.
            let is_option = |other: Technology| {
                readings.iter().any(|(name, _)| *name == other)
                    && (is_ruled_out || other.kinds().next() == technology.kinds().next())
            };
            choices.push(Choice {
                technology,
                is_ruled_out,
                job: clause.subject().filter(|term| !term.technology.is_some_and(is_option)).copied().collect(),
                is_sweeping: clause.has(ONLY | ALL),
                is_optional: clause.has(MAY) && !clause.has(ONLY),
            });
        }
    }
    choices
}

/// Each name, or run of names such as `Kafka, NATS or SQS`.
fn lists(pieces: &[Piece]) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = (next..pieces.len()).find(|at| pieces[*at].name().is_some())?;
        next = start + 1;
        loop {
            let joiners = pieces[next..].iter().take_while(|piece| piece.has(COMMA | AND | OR)).count();
            if joiners == 0 || pieces.get(next + joiners).and_then(Piece::name).is_none() {
                return Some(start..next);
            }
            next += joiners + 1;
        }
    })
}

/// A list of names and the rest of its clause.
struct List<'a> {
    before: &'a [Piece],
    names: &'a [Piece],
    after: &'a [Piece],
}

impl<'a> List<'a> {
    fn new(pieces: &'a [Piece], range: Range<usize>) -> Self {
        Self { before: &pieces[..range.start], names: &pieces[range.clone()], after: &pieces[range.end..] }
    }

    fn reading(&self, clause: &Clause, is_first: bool, next: Option<&Clause>) -> Option<Reading> {
        if self.follows_denial() || self.is_replaced() || self.precedes_verdict() {
            return Some(Reading::RuledOut);
        }
        // `We looked at Kafka and ruled it out.`
        let is_bare_verdict = |next: &Clause| next.has(VERDICT) && !next.has(NEGATION) && next.terms().count() == 0;
        if next.is_some_and(is_bare_verdict) && !clause.has(USE | DENIAL) {
            return self.after.is_empty().then_some(Reading::RuledOut);
        }
        if !self.is_chosen(is_first) {
            return None;
        }
        if clause.is_rejected { self.is_whole().then_some(Reading::RuledOut) } else { Some(Reading::Chosen) }
    }

    fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.names.iter().filter_map(Piece::name).flat_map(Technology::kinds)
    }

    fn is_own_noun(&self, piece: &Piece) -> bool {
        piece.term().is_some_and(|term| self.kinds().any(|kind| term.is_noun_for(kind)))
    }

    /// Whether the technology itself is meant, and not `git stash`, `Python 2` or `Docker as root`.
    fn is_whole(&self) -> bool {
        let is_noun =
            |piece: &Piece| self.is_own_noun(piece) || piece.term().is_some_and(|it| it.is_one_of(&["service"]));
        match self.after.iter().find(|piece| !is_noun(piece)) {
            Some(next) => next.has(PURPOSE | PLACE | FROM | INSTEAD | CONDITION | AND | OR | COMMA),
            None => true,
        }
    }

    /// `Do not use Redis`, `we dropped Redis`, `rejected: Redis`.
    fn follows_denial(&self) -> bool {
        let Some(at) = self.before.iter().rposition(|piece| !piece.has(LINK)) else { return false };
        let (earlier, cue) = (&self.before[..at], &self.before[at]);
        // `The runner has no Docker` only describes.
        let describes = cue.has(PLAIN)
            && cue.has(NEGATION)
            && earlier.last().is_some_and(|verb| verb.has(AUXILIARY))
            && !any(&self.before[at..], USE | MAY);
        // `Don't drop Redis` denies twice.
        cue.has(DENIAL) && !describes && !any(earlier, DENIAL | ABSENCE | CONDITION) && self.is_whole()
    }

    /// `Instead of Redis`, `replace Redis with`, `move from Redis to`.
    fn is_replaced(&self) -> bool {
        let Some(at) = self.before.iter().rposition(|piece| !piece.has(USE)) else { return false };
        let (earlier, cue) = (&self.before[..at], &self.before[at]);
        let has_successor = self.after.first().is_some_and(|next| next.has(MEANS | USE));
        (cue.has(INSTEAD | LEAVING) || cue.has(FROM) && any(earlier, CHANGE))
            && !any(earlier, DENIAL | ABSENCE)
            && (self.is_whole() || has_successor)
    }

    /// `Redis is ruled out`, `Redis must not be used`, `Redis is replaced by`.
    fn precedes_verdict(&self) -> bool {
        let Some(at) = self.after.iter().position(|piece| !piece.has(LINK | MUST) || piece.has(REPLACED)) else {
            return false;
        };
        let (cue, rest) = (&self.after[at], &self.after[at + 1..]);
        let is_about_use = any(self.before, USE) || any(self.after, USE | MAY);
        let is_unused = cue.has(NEGATION) && is_about_use && rest.iter().all(|piece| piece.has(LINK));
        self.before.iter().all(|piece| piece.has(LINK))
            && (cue.has(VERDICT | REPLACED) && !any(rest, NEGATION) || is_unused)
    }

    fn is_chosen(&self, is_first: bool) -> bool {
        let lead = self.before.iter().rposition(|piece| !piece.has(ONLY | ALL));
        // `Use pnpm not npm` denies only the second.
        let is_denied_later = self.after.iter().enumerate().any(|(at, piece)| {
            piece.has(VERDICT | ABSENCE | REPLACED)
                || piece.has(NEGATION) && self.after.get(at + 1).and_then(Piece::name).is_none()
        });
        if any(self.before, NEGATION | VERDICT | ABSENCE) || is_denied_later {
            return false;
        }
        if any(self.before, DISMISSAL) {
            // `Drop Redis for Valkey`.
            return matches!(self.before, [.., old, cue] if old.name().is_some() && cue.has(PURPOSE | MEANS));
        }
        let Some(at) = lead else { return self.is_chosen_as_subject(is_first) };
        let cue = &self.before[at];
        if any(self.before, INSTEAD) && !cue.has(USE) || self.before[..at].last().is_some_and(|it| it.has(INSTEAD)) {
            return false;
        }
        // `In Python` says where a rule applies, and `on npm` means the registry.
        let is_setting =
            at == 0 || self.kinds().any(|kind| matches!(kind.name(), "language" | "javascript package manager"));
        cue.has(USE | MEANS | AUXILIARY | VERB | COLON)
            || cue.has(PLACE) && (!is_setting || any(self.before, CHANGE | LEAVING))
            // `Expose a GraphQL endpoint`.
            || cue.term().is_some() && self.after.first().is_some_and(|next| self.is_own_noun(next))
    }

    /// `Only Redis`, `Redis for sessions` and `Redis is the cache`, but not `Redis is hard to run`.
    fn is_chosen_as_subject(&self, is_first: bool) -> bool {
        let Some(next) = self.after.iter().find(|piece| piece.quantity().is_none()) else {
            return is_first || any(self.before, ONLY);
        };
        let names_job = self.after.iter().any(|piece| self.is_own_noun(piece) || piece.has(USE));
        next.has(PURPOSE | ONLY | ALL | INSTEAD | NEGATION) || next.has(AUXILIARY | VERB | USE | MUST) && names_job
    }
}

fn any(pieces: &[Piece], cues: Cues) -> bool {
    pieces.iter().any(|piece| piece.has(cues))
}
