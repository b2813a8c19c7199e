//! What a statement plainly bans.
//!
//! `forge_clash` asks whether two statements could conflict, and passes over words that it does not know. Here every
//! word has to be accounted for: `Never store passwords in Redis` denies something of Redis, and bans nothing.

mod items;

use forge_clash::stem;
use forge_language::technology::Technology;
use forge_search::terms;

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

    /// Whether `next` completes it: `Rejected: Kafka`, `We tried Kafka and dropped it`, `No Redis (in tests)`.
    fn takes(&self, next: &Self) -> bool {
        let is_verdict =
            |clause: &Self| clause.has(DENIAL) && clause.is_only(DENIAL | EMPTY) && clause.names().count() == 0;
        let has_bare_names = |clause: &Self| clause.names().count() > 0 && clause.is_only(EMPTY);
        next.opener & COLON != 0 && is_verdict(self) && self.has(VERDICT) && has_bare_names(next)
            || is_verdict(next)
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
    let clauses = if statement.len() <= MOST_BYTES { clauses(items::read(statement)) } else { Vec::new() };
    if clauses.iter().any(Clause::takes_back) {
        return Vec::new();
    }
    let is_proposal = voice != Voice::Plain && !clauses.iter().any(|it| it.has(DENIAL | INSTEAD | OVER | LEAVING));
    let (mut bans, mut spared): (Vec<Ban>, Vec<&Name>) = (Vec::new(), Vec::new());
    for (at, clause) in clauses.iter().enumerate() {
        let start = clauses[..=at].iter().rposition(|clause| clause.opener & (STOP | THEREFORE) != 0).unwrap_or(0);
        let later = clauses[at + 1..].iter().take_while(|clause| clause.opener & STOP == 0);
        let read = match voice {
            _ if clauses[start..=at].iter().chain(later).any(|clause| clause.has(PROVISO)) => None,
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
mod tests {
    use super::*;

    #[track_caller]
    fn check(voice: Voice, cases: &[(&str, &str)]) {
        let show = |ban: Ban| {
            let name = match ban.name {
                Name::Technology(technology) => technology.name().to_owned(),
                Name::Package(name) => format!("`{name}`"),
            };
            [vec![name], ban.scope].concat().join(" ")
        };
        let read = |statement| bans(statement, voice).into_iter().map(show).collect::<Vec<_>>().join(", ");
        let wrong =
            cases.iter().map(|(statement, wanted)| (statement, wanted, read(statement))).filter(|it| *it.1 != it.2);
        assert_eq!(wrong.collect::<Vec<_>>(), []);
    }

    #[test]
    fn a_plain_ban_is_read_with_its_scope() {
        check(
            Voice::Plain,
            &[
                ("No Go", "Go"),
                ("Avoid Redis/Memcached", "Redis, Memcached"),
                ("Rejected: Kafka", "Kafka"),
                ("We looked at Kafka but decided against it", "Kafka"),
                ("MongoDB must not be used", "MongoDB"),
                ("No Redis cache", "Redis"),
                ("No Redis as a queue", "Redis queue"),
                ("No Redis (in tests)", "Redis tests"),
                ("In tests, never use Redis", "Redis tests"),
                ("The worker must not import Django", "Django worker"),
                ("We need joins, so no MongoDB", "MongoDB"),
                ("Use Postgres not Mongo", "MongoDB"),
                ("Instead of Jest, use Vitest", "Jest"),
                ("Use Postgres instead of Redis for sessions", "Redis sessions"),
                ("Replace Redis with Postgres for sessions", "Redis sessions"),
                ("Avoid Mongo and use Postgres", "MongoDB"),
                ("No Kafka and no RabbitMQ", "Kafka, RabbitMQ"),
                ("Never add @acme/legacy-ui or the request package", "`@acme/legacy-ui`, `request`"),
                ("Postgres statt MySQL", "MySQL"),
                ("Kafka: no", "Kafka"),
                ("snowflake is definitely out for us", "Snowflake"),
                ("No Redis, because we can cache in memory and only need one store", "Redis"),
                ("No MongoDB; Postgres can do it", "MongoDB"),
                ("No Kafka. We only have one consumer", "Kafka"),
            ],
        );
    }

    #[test]
    fn what_only_denies_something_of_a_technology_bans_nothing() {
        let statements = [
            "No, use Redis",
            "Redis is not banned",
            "Redis is not optional",
            "Redis is out of memory",
            "Don't remove Redis",
            "We do not want to drop Redis",
            "We don't have to use Redis",
            "Don't replace Jest with Vitest",
            "Don't use Redis and Kafka together",
            "Don't use Redis too much",
            "Never import Redis directly",
            "Never write to Redis",
            "No Redis Cluster",
            "No second Redis",
            "No self-hosted Redis",
            "No Redis?",
            "No Redis, but the worker keeps it",
            "No Redis; tests may",
            "No Redis. Keep Redis for the cache",
            "Not only Redis",
            "No Redis because of the cost, except for Celery",
            "No Redis, but in tests",
            "If it can be helped, no Redis",
            "We may drop Redis",
            "Try out Redis",
            "No ORMs",
            "Never stop Redis",
            "Don't forget Redis",
            "We use gRPC over Kafka",
            "Nothing runs without Docker",
            "Kafka is not Redis",
            "Redis has no password",
            "Tests never skip Redis",
            "Redis stays, because we can't use Valkey",
        ];
        check(Voice::Plain, &statements.map(|statement| (statement, "")));
    }

    #[test]
    fn a_rejection_may_name_just_the_proposal() {
        let cases = [
            ("Using MongoDB", "MongoDB"),
            ("We will use Postgres", ""),
            ("Switch from Jest to Vitest", ""),
            ("Vitest instead of Jest", ""),
            ("We use Vitest instead of Jest", "Jest"),
        ];
        check(Voice::Rejection, &cases);
        check(
            Voice::Withdrawn,
            &[("We will use MongoDB", "MongoDB"), ("Vitest instead of Jest", ""), ("No Redis", "")],
        );
    }
}
