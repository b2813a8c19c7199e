//! Finds the names that a statement chooses or rules out. Most that are merely named are neither.

use std::ops::Range;

use forge_language::technology::{Kind, Technology};

use crate::sentence::clauses::Clause;
use crate::sentence::grammar::*;
use crate::sentence::pieces::{Piece, all, any};
use crate::sentence::scope::{self, is_end_or_scope};
use crate::sentence::term::{Name, Term};
use crate::sentence::{Stance, criticism};

/// Bounds the work of comparing two statements.
const MOST_READINGS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Polarity {
    Chosen,
    RuledOut,
    /// Enough to ask about a later choice, but not to hold code against.
    LikelyRuledOut,
}

#[derive(Debug)]
pub(crate) struct Reading<'a> {
    pub(crate) term: Term,
    pub(crate) written: &'a str,
    pub(crate) polarity: Polarity,
    /// The index of its clause.
    pub(crate) clause: usize,
    /// What it is ruled out for. Empty means the whole project.
    pub(crate) scope: Vec<Piece<'a>>,
}

/// Whether the statement is a rejection that does not say so itself, and so names what is rejected.
pub(crate) fn is_proposal(clauses: &[Clause<'_>], stance: Stance) -> bool {
    let has_own_stance = |clause: &Clause<'_>| {
        clause.has(DENIAL | INSTEAD | LEAVING | REPLACED | CHANGE | ONLY) || clause.has(OVER) && clause.has(PICK)
    };
    stance.is_rejection() && !clauses.iter().any(has_own_stance)
}

pub(crate) fn read<'a>(clauses: &[Clause<'a>], stance: Stance) -> Vec<Reading<'a>> {
    let is_proposal = is_proposal(clauses, stance);
    let mut readings = Vec::new();
    for (at, clause) in clauses.iter().enumerate().filter(|(_, clause)| clause.is_short()) {
        for list in lists(clause) {
            let polarity = match list.own_polarity(stance, at == 0, &clauses[at + 1..]) {
                // The rest of a rejection may go on with what is rejected, or name what replaces it.
                Some(Polarity::Chosen) if is_proposal && (at > 0 || !list.is_whole()) => None,
                Some(Polarity::Chosen) if is_proposal => {
                    // `We will use Postgres` may be a decision that was filed as a rejection.
                    let may_be_misfiled = clause.has(SUBJECT) && stance != Stance::Withdrawn;
                    Some(ruled_out(clauses.len() == 1 && all(list.before, LINK | MUST) && !may_be_misfiled))
                }
                Some(Polarity::RuledOut) if stance == Stance::Withdrawn => Some(Polarity::LikelyRuledOut),
                polarity => polarity,
            };
            if let Some(polarity) = polarity {
                readings.extend(list.readings(polarity, at, &[]));
            }
        }
    }
    readings.truncate(MOST_READINGS);
    let options: Vec<_> = readings.iter().map(|reading| reading.term.id).collect();
    for reading in readings.iter_mut().filter(|reading| reading.polarity != Polarity::Chosen) {
        reading.scope = scope::of_ban(clauses, reading.clause, &options);
    }
    if stance != Stance::Withdrawn && readings.iter().all(|reading| reading.polarity != Polarity::RuledOut) {
        let criticised = clauses.iter().enumerate().find_map(|(at, clause)| {
            let list = lists(clause).next().filter(|_| clause.is_short())?;
            let (scope, is_refused) = criticism::of(list.before, list.names, list.after, clauses, at)?;
            let polarity = ruled_out(is_refused || stance == Stance::Deliberate);
            (is_refused || stance.is_rejection()).then(|| list.readings(polarity, at, &scope))
        });
        readings.extend(criticised.into_iter().flatten());
    }
    readings
}

fn ruled_out(is_sure: bool) -> Polarity {
    if is_sure { Polarity::RuledOut } else { Polarity::LikelyRuledOut }
}

/// Each name, or run of names such as `Kafka, NATS or SQS`.
fn lists<'c, 'a>(clause: &'c Clause<'a>) -> impl Iterator<Item = List<'c, 'a>> {
    let pieces = &clause.pieces;
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = (next..pieces.len()).find(|at| pieces[*at].is_name())?;
        let is_category = pieces[start].term().is_some_and(|term| matches!(term.name, Some(Name::Category(_))));
        let joiner = COMMA | AND | OR | if is_category { EXAMPLE } else { 0 };
        next = start + 1;
        loop {
            let joiners = pieces[next..].iter().take_while(|piece| piece.has(joiner)).count();
            if joiners == 0 || !pieces.get(next + joiners).is_some_and(Piece::is_name) {
                return Some(List::new(clause, start..next));
            }
            next += joiners + 1;
        }
    })
}

/// A list of names and the rest of its clause.
struct List<'c, 'a> {
    clause: &'c Clause<'a>,
    before: &'c [Piece<'a>],
    names: &'c [Piece<'a>],
    after: &'c [Piece<'a>],
}

impl<'c, 'a> List<'c, 'a> {
    fn new(clause: &'c Clause<'a>, range: Range<usize>) -> Self {
        let pieces = &clause.pieces;
        Self { clause, before: &pieces[..range.start], names: &pieces[range.clone()], after: &pieces[range.end..] }
    }

    fn readings(&self, polarity: Polarity, clause: usize, scope: &[Piece<'a>]) -> Vec<Reading<'a>> {
        let names = self.names.iter().filter(|piece| piece.is_name());
        let read = |piece: &Piece<'a>| {
            Some(Reading { term: *piece.term()?, written: piece.written, polarity, clause, scope: scope.to_vec() })
        };
        names.filter_map(read).collect()
    }

    /// What the wording says, whatever kind of record it is in.
    fn own_polarity(&self, stance: Stance, is_first: bool, later: &[Clause<'_>]) -> Option<Polarity> {
        if self.follows_denial() || self.is_refused_by(later.first()) {
            Some(Polarity::RuledOut)
        } else if self.is_replaced() {
            // As a rejection, `switch from X to Y` may be what is rejected.
            Some(ruled_out(!stance.is_rejection() || self.clause.has(SUBJECT)))
        } else if let Some(verdict) = self.verdict() {
            let is_kept = verdict.has(COMPLAINT) && later.iter().any(Clause::goes_on_with_it);
            Some(ruled_out(!is_kept && !verdict.has(FAULT)))
        } else {
            self.is_chosen(is_first).then_some(Polarity::Chosen)
        }
    }

    fn kinds(&self) -> impl Iterator<Item = Kind> {
        self.names.iter().filter_map(Piece::technology).flat_map(Technology::kinds)
    }

    fn is_own_noun(&self, piece: &Piece<'_>) -> bool {
        piece.term().is_some_and(|term| self.kinds().any(|kind| term.is_noun_for(kind)))
    }

    /// Whether the technology itself is meant, and not `git stash`, `Python 2` or `Docker as root`.
    fn is_whole(&self) -> bool {
        is_end_or_scope(self.after.iter().skip_while(|piece| piece.has(WRAPPER) || self.is_own_noun(piece)))
    }

    /// `Do not use Redis`, `we dropped Redis`, `rejected: Redis`.
    fn follows_denial(&self) -> bool {
        let Some(at) = self.before.iter().rposition(|piece| !piece.has(LINK) || piece.has(DENIAL)) else {
            return false;
        };
        let (earlier, [cue, link @ ..]) = self.before.split_at(at) else { return false };
        // `The runner has no Docker` only describes, and `we may drop Redis` only allows.
        let describes = cue.has(PLAIN)
            && cue.has(NEGATION)
            && earlier.last().is_some_and(|verb| verb.has(AUXILIARY))
            && !any(link, USE | MAY | NEUTRAL)
            && !any(earlier, MUST);
        let allows = any(earlier, MAY) && !cue.has(PLAIN);
        // `Don't drop Redis` denies twice.
        let is_qualified = any(earlier, DENIAL | ABSENCE) || earlier.iter().any(Piece::is_proviso);
        cue.has(DENIAL) && !describes && !allows && !is_qualified && self.is_whole()
    }

    /// `We looked at Kafka and ruled it out`, `Kafka: no`.
    fn is_refused_by(&self, next: Option<&Clause<'_>>) -> bool {
        let is_weighed = self.clause.has(WEIGHING);
        let refuses =
            |next: &Clause<'_>| next.is_refusal() && (is_weighed || next.has(VERDICT) || next.opener & COLON != 0);
        self.after.is_empty() && all(self.before, AUXILIARY | WEIGHING) && next.is_some_and(refuses)
    }

    /// `Instead of Redis`, `replace Redis with`, `move from Redis to`, `we chose Valkey over Redis`.
    fn is_replaced(&self) -> bool {
        let Some(at) = self.before.iter().rposition(|piece| !piece.has(USE)) else { return false };
        let (earlier, [cue, ..]) = self.before.split_at(at) else { return false };
        let has_successor = self.after.first().is_some_and(|next| next.has(MEANS | USE));
        // `We use gRPC over Kafka` may well mean on top of it.
        (cue.has(INSTEAD | LEAVING) || cue.has(FROM) && any(earlier, CHANGE) || cue.has(OVER) && any(earlier, PICK))
            && !any(earlier, DENIAL | ABSENCE)
            && (self.is_whole() || has_successor)
    }

    /// The verdict in `Redis is ruled out`, `Redis must not be used` or `Redis is replaced by`.
    fn verdict(&self) -> Option<&Piece<'a>> {
        let is_lead = |piece: &Piece<'_>| piece.has(LINK | MUST | WRAPPER) && !piece.has(REPLACED | GONE | DENIAL);
        let mut at = self.after.iter().position(|piece| !is_lead(piece))?;
        if self.after[at].has(PURPOSE | PLACE) {
            // `Redis for sessions is ruled out`.
            at += self.after[at..].iter().position(|it| !is_lead(it) && !it.has(SCOPE) && it.term().is_none())?;
            if !self.after[at].has(VERDICT) {
                return None;
            }
        }
        let (cue, rest) = self.after[at..].split_first()?;
        let is_about_use = any(self.before, USE) || any(self.after, USE | MAY);
        let gives_ground = rest.first().is_some_and(|next| next.has(HINDSIGHT));
        let holds = cue.has(REPLACED)
            || cue.has(VERDICT | GONE) && (gives_ground || is_end_or_scope(rest))
            || cue.has(NEGATION) && is_about_use && is_end_or_scope(rest);
        (holds && all(self.before, LINK) && !any(rest, NEGATION)).then_some(cue)
    }

    fn is_chosen(&self, is_first: bool) -> bool {
        let lead = self.before.iter().rposition(|piece| !piece.has(ONLY | ALL));
        // `Use pnpm not npm` denies only the second.
        let is_denied_later = self.after.iter().enumerate().any(|(at, piece)| {
            piece.has(VERDICT | ABSENCE | REPLACED)
                || piece.has(NEGATION) && !self.after.get(at + 1).is_some_and(Piece::is_name)
        });
        if any(self.before, NEGATION | VERDICT | ABSENCE) || is_denied_later {
            return false;
        }
        if any(self.before, DISMISSAL) {
            // `Drop Redis for Valkey`.
            return matches!(self.before, [.., old, cue] if old.is_name() && cue.has(PURPOSE | MEANS));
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
        let names_job = self.after.iter().any(|piece| self.is_own_noun(piece) || piece.has(USE) && !piece.has(FAULT));
        next.has(PURPOSE | ONLY | ALL | INSTEAD | NEGATION) || next.has(AUXILIARY | VERB | USE | MUST) && names_job
    }
}
