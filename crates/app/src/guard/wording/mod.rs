//! What a statement plainly bans.
//!
//! `forge_clash` asks whether two statements could conflict, and passes over words that it does not know. Here every
//! word has to be accounted for: `Never store passwords in Redis` denies something of Redis, and bans nothing.

pub(crate) mod categories;
mod criticism;
mod items;

use forge_language::technology::{Technology, mentions};
use forge_language::{terms, tokenize};
use forge_reading::clash::stem;

use self::items::*;

/// A statement is a sentence or two. A longer one is likely to qualify itself.
const MOST_BYTES: usize = 1000;
const DENIAL: Cues = REFUSAL | VERDICT;
const EMPTY: Cues = USE | WEIGHING | SUBJECT | NEUTRAL;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Name {
    Technology(Technology),
    /// In lower case.
    Package(String),
    /// Its members, as `categories.txt` lists them. No [`Ban`] that leaves this module has one.
    Category(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ban {
    pub(crate) name: Name,
    /// The words that limit it, as `sessions` for `not for sessions`.
    pub(crate) scope: Vec<String>,
    /// It is banned only from the job that it is known for: `no Redis as the cache`.
    pub(crate) is_for_its_job: bool,
}

/// What the record's kind says of its statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Voice {
    /// A decision or a constraint, which means what it says.
    Plain,
    /// It may also just name what was proposed.
    Rejection,
    /// A rejection that someone wrote down as one, so that a criticism in it is no passing complaint.
    Deliberate,
    /// It was a decision, and is now what was given up.
    Withdrawn,
}

struct Clause {
    /// The cues between it and the clause before.
    opener: Cues,
    items: Vec<Item>,
}

impl Clause {
    fn has(&self, cues: Cues) -> bool {
        self.items.iter().any(|item| item.has(cues))
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        self.items.iter().flat_map(|item| if let Item::Names(names) = item { &names[..] } else { &[] }).map(|it| &it.0)
    }

    fn is_only(&self, cues: Cues) -> bool {
        self.items.iter().all(|item| item.has(cues) || item.is_names())
    }

    fn takes_back(&self) -> bool {
        let gives_leave = self.has(LEAVE) && self.opener & THEREFORE == 0 || self.opener & CONTRAST != 0;
        gives_leave && self.names().count() == 0 || self.opener & PROVISO != 0
    }

    /// It refuses, and leaves it to another clause to say what.
    fn is_verdict(&self) -> bool {
        let denials = self.items.iter().filter(|item| item.has(DENIAL)).count();
        denials == 1 && self.is_only(DENIAL | EMPTY) && self.names().count() == 0
    }

    /// `Run it in parallel`, after a complaint about it.
    fn goes_on_with_it(&self) -> bool {
        let names_another = self.names().any(|name| matches!(name, Name::Technology(_)));
        !self.has(DENIAL) && !names_another && self.items[1..].iter().any(|item| item.has(PRONOUN))
    }

    /// `Postgres only`, as opposed to `only in tests`.
    fn is_sole_choice(&self) -> bool {
        self.has(ONLY)
            && self.is_only(ONLY | USE | SUBJECT)
            && self.names().all(|it| matches!(it, Name::Technology(_)))
            && self.names().count() > 0
    }

    /// Whether `next` completes it: `Rejected: Kafka`, `We tried Kafka and dropped it`, `No Redis (in tests)`.
    fn takes(&self, next: &Self) -> bool {
        let has_bare_names = |clause: &Self| clause.names().count() > 0 && clause.is_only(EMPTY);
        next.opener & COLON != 0 && self.is_verdict() && self.has(VERDICT) && has_bare_names(next)
            || next.is_verdict()
                && has_bare_names(self)
                && (self.has(WEIGHING) || next.opener & COLON != 0 && !self.has(USE))
            || next.items[0].has(SCOPE | INSTEAD) && next.opener & (STOP | CONTRAST) == 0
    }
}

/// The stems of a text's words, to compare a scope with a path.
pub(crate) fn stems(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).flat_map(terms::of_text);
    words.map(|word| stem(&word).to_owned()).collect()
}

pub(crate) fn bans(statement: &str, voice: Voice) -> Vec<Ban> {
    if statement.len() > MOST_BYTES {
        return Vec::new();
    }
    let read = |lens| clauses(items::read(statement, lens));
    let is_deliberate = voice == Voice::Deliberate;
    let voice = if is_deliberate { Voice::Rejection } else { voice };
    let mut bans = plain_bans(&read(Lens::Plain), voice);
    if bans.is_empty() && voice != Voice::Withdrawn {
        bans = criticism::bans(&read(Lens::Criticism), is_deliberate);
    }
    let tokens = tokenize(statement);
    if categories::mentions(&tokens).is_empty() {
        return bans;
    }
    bans.retain(|ban| !matches!(&ban.name, Name::Package(name) if categories::is_noun(name)));
    // `No ORMs, because Drizzle is enough` does not count Drizzle as one.
    let named: Vec<Name> =
        mentions(&tokens).iter().flat_map(|it| it.value.with_wholes()).map(Name::Technology).collect();
    for ban in plain_bans(&read(Lens::Categories), voice) {
        match ban.name {
            Name::Category(list) => {
                let members = categories::members(list).filter(|name| !named.contains(name));
                bans.extend(members.map(|name| Ban { name, scope: ban.scope.clone(), is_for_its_job: true }));
            }
            Name::Technology(_) if bans.iter().all(|known| known.name != ban.name) && ban.scope.is_empty() => {
                bans.push(ban)
            }
            _ => {}
        }
    }
    bans
}

fn plain_bans(clauses: &[Clause], voice: Voice) -> Vec<Ban> {
    if clauses.iter().any(Clause::takes_back) {
        return Vec::new();
    }
    let is_proposal = voice != Voice::Plain && !clauses.iter().any(|it| it.has(DENIAL | INSTEAD | OVER | LEAVING));
    let (mut bans, mut spared): (Vec<Ban>, Vec<&Name>) = (Vec::new(), Vec::new());
    // `Node only: no axios` gives a scope.
    let has_colon = clauses.iter().any(|clause| clause.opener & COLON != 0);
    let has_proviso = |clause: &Clause| clause.has(PROVISO) && (has_colon || !clause.is_sole_choice());
    for (at, clause) in clauses.iter().enumerate() {
        let start = clauses[..=at].iter().rposition(|clause| clause.opener & (STOP | THEREFORE) != 0).unwrap_or(0);
        let later = clauses[at + 1..].iter().take_while(|clause| clause.opener & STOP == 0);
        let read = match voice {
            _ if clauses[start..=at].iter().chain(later).any(has_proviso) => None,
            _ if clause.has(FAULT) && clauses[at + 1..].iter().any(Clause::goes_on_with_it) => None,
            _ if is_proposal && (clauses.len() > 1 || voice == Voice::Rejection && clause.has(SUBJECT)) => None,
            _ if is_proposal => sole_names(&clause.items),
            Voice::Withdrawn => None,
            _ if clause.has(INSTEAD | OVER | LEAVING) && voice == Voice::Rejection && !clause.has(SUBJECT) => None,
            _ => refusal(&clause.items).or_else(|| replacement(&clause.items)),
        };
        let Some((names, mut scope)) = read else {
            spared.extend(clause.names());
            continue;
        };
        // `Sessions are in Postgres, not Redis` speaks of sessions throughout.
        scope.extend(clauses[start..at].iter().flat_map(|earlier| setting(&earlier.items)));
        bans.extend(names.iter().map(|(name, _)| Ban::new(name, &scope)));
    }
    bans.retain(|ban| !spared.contains(&&ban.name));
    bans
}

impl Ban {
    fn new(name: &Name, scope: &[String]) -> Self {
        let purpose: Vec<String> = scope.iter().flat_map(|word| stems(word)).collect();
        let job = if let Name::Technology(technology) = name { technology.kinds().next() } else { None };
        let is_for_its_job =
            !purpose.is_empty() && job.is_some_and(|job| job.words().any(|noun| stems(noun).ends_with(&purpose)));
        Self { name: name.clone(), scope: if is_for_its_job { Vec::new() } else { scope.to_vec() }, is_for_its_job }
    }
}

fn clauses(items: Vec<Item>) -> Vec<Clause> {
    let mut parts = vec![Clause { opener: STOP, items: Vec::new() }];
    let mut is_reason = false;
    for item in items {
        is_reason = item.has(REASON) || is_reason && !item.has(STOP | THEREFORE | CONTRAST);
        let is_break = item.has(COMMA | COLON | PAUSE | STOP | JOINER | THEREFORE | CONTRAST);
        match (&item, parts.last_mut()) {
            _ if is_reason => {}
            (Item::Cue(cues), Some(last)) if is_break && last.items.is_empty() => last.opener |= cues,
            (Item::Cue(cues), _) if is_break => parts.push(Clause { opener: *cues, items: Vec::new() }),
            (_, last) => last.into_iter().for_each(|last| last.items.push(item.clone())),
        }
    }
    let mut clauses: Vec<Clause> = Vec::new();
    for part in parts.into_iter().filter(|part| !part.items.is_empty()) {
        match clauses.last_mut() {
            Some(last) if part.opener & PROVISO == 0 && last.takes(&part) => {
                // After a colon, a bare `no` is a verdict.
                last.items
                    .extend((part.opener & COLON != 0).then_some(Item::Cue(WEIGHING)).into_iter().chain(part.items));
            }
            _ => clauses.push(part),
        }
    }
    clauses
}

/// The names that a clause bans, and the words that limit the ban.
type Reading<'a> = (&'a [(Name, String)], Vec<String>);

/// `No X`, `we will not use X for Y`, `X is ruled out`, `the Y must not use X`, `use W not X`.
fn refusal(items: &[Item]) -> Option<Reading<'_>> {
    let mut denials = items.iter().enumerate().filter(|(_, item)| item.has(DENIAL)).map(|(at, _)| at);
    // Two cancel out: `we will not drop X`.
    let at = denials.next().filter(|_| denials.next().is_none())?;
    let (before, after) = (&items[..at], &items[at + 1..]);
    if before.iter().any(|item| item.has(LEAVE)) || after.first().is_some_and(|item| item.has(DUTY)) {
        return None;
    }
    let uses = |items: &[Item]| items.iter().any(|item| item.has(USE));
    match sole_names(after) {
        Some((names, scope)) if uses(before) && !uses(after) => Some((names, [scope, setting(before)].concat())),
        Some((names, scope)) if uses(after) || words(before).is_empty() || before[0].has(SCOPE) => {
            Some((names, [scope, words(before)].concat()))
        }
        Some(_) => None,
        None if items[at].has(VERDICT) || items.iter().any(|item| item.has(USE | WEIGHING)) => {
            let (names, scope) = sole_names(before)?;
            Some((names, [scope, tail(after)?].concat()))
        }
        None => None,
    }
}

/// `W instead of X`, `instead of X`, `we chose W over X`, `replace X with W`, `switch from X to W`.
fn replacement(items: &[Item]) -> Option<Reading<'_>> {
    let at = items.iter().position(|item| item.has(INSTEAD | OVER | LEAVING))?;
    let (before, after) = (&items[..at], &items[at + 1..]);
    // `We use gRPC over Kafka` may well mean on top of it.
    let is_choice = before.iter().any(|item| item.has(CHOICE));
    if items.iter().any(|item| item.has(DENIAL)) || items[at].has(OVER) && !is_choice {
        return None;
    }
    if !items[at].has(LEAVING) {
        let (names, scope) = sole_names(after)?;
        return Some((names, [scope, setting(before)].concat()));
    }
    let toward = after.iter().position(|item| item.has(TOWARD))?;
    let (names, scope) = sole_names(&after[..toward])?;
    let successor = &after[toward + 1..];
    let purpose = successor.iter().position(|item| item.has(SCOPE)).map_or(&[][..], |at| &successor[at..]);
    Some((names, [scope, words(before), words(purpose)].concat()))
}

/// One list of names, with nothing before it that has a meaning, and nothing after it but a scope.
fn sole_names(items: &[Item]) -> Option<Reading<'_>> {
    let at = items.iter().position(|item| !item.has(EMPTY))?;
    let Item::Names(names) = &items[at] else { return None };
    // In `no Redis cache`, the noun is the scope.
    let is_its_noun = |item: &Item| match (item, &names[..]) {
        (Item::Word(word), [(name, _)]) => Ban::new(name, std::slice::from_ref(word)).is_for_its_job,
        _ => false,
    };
    let (noun, rest) = items[at + 1..].split_at(usize::from(items.get(at + 1).is_some_and(is_its_noun)));
    Some((names, [words(noun), tail(rest)?].concat()))
}

/// The scope in what follows a ban, or `None` if something else is said there.
fn tail(items: &[Item]) -> Option<Vec<String>> {
    let rest = &items[items.iter().take_while(|item| item.has(EMPTY)).count()..];
    rest.first().is_none_or(|first| first.has(SCOPE)).then(|| words(rest))
}

/// The words of a stretch that chooses something, less those that name what is chosen.
fn setting(items: &[Item]) -> Vec<String> {
    let (mut found, mut is_choice, mut is_scope) = (Vec::new(), false, false);
    for item in items {
        (is_choice, is_scope) = match item {
            _ if item.has(SCOPE) => (false, true),
            _ if item.has(USE) => (true, false),
            _ => (is_choice, is_scope),
        };
        match item {
            Item::Word(word) if !is_choice => found.push(word.clone()),
            Item::Names(names) if !is_choice && matches!(names[0].0, Name::Category(_)) => {
                found.push(names[0].1.clone())
            }
            Item::Names(_) if is_scope => found.extend(words(std::slice::from_ref(item))),
            _ => {}
        }
    }
    found
}

fn words(items: &[Item]) -> Vec<String> {
    let of = |item: &Item| match item {
        Item::Word(word) => vec![word.clone()],
        Item::Names(names) => names.iter().map(|(_, written)| written.clone()).collect(),
        Item::Cue(_) => Vec::new(),
    };
    items.iter().flat_map(of).collect()
}

#[cfg(test)]
mod tests;
