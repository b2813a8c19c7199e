//! The rules that the live records lay down.

use std::cell::OnceCell;
use std::path::Path;

use forge_base::budget::line;
use forge_base::secrets;
use forge_language::technology::{Technology, mentions};
use forge_language::{hash, tokenize};
use forge_memory::decisions::{Evidence, Key, Kind, Model, Record, WITHDRAWN};
use serde::{Deserialize, Serialize};

use crate::guard::finding::Citation;
use crate::guard::paths;
use crate::guard::wording::{Ban, Name, Voice, bans, categories, stems};

const STAND_INS: &str = include_str!("../../data/stand-ins.txt");
/// Changes with the tables that rules are made from.
pub(crate) const DIGEST: u64 =
    hash(hash(hash(0, STAND_INS), categories::SOURCE), include_str!("../../data/wording.txt"));

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Rules(pub(crate) Vec<Rule>);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Rule {
    pub(crate) record: Citation,
    pub(crate) target: Target,
    /// The files and folders that it is limited to, if any.
    pub(crate) places: Vec<String>,
    /// Words that a path must have, where no place is named.
    scope: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Target {
    Technology {
        name: String,
        /// Whether what is built on it counts too, as BullMQ for Redis.
        has_parts: bool,
        allowances: Vec<Allowance>,
    },
    Package(String),
    Pattern(String),
}

/// Packages of a banned technology that the project needs for something it chose.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Allowance {
    /// What is needed, and then its wholes.
    pub(crate) technologies: Vec<String>,
    /// An image of MySQL is MySQL, even where its driver serves MariaDB.
    pub(crate) covers_images: bool,
    /// The choosing record, if it contradicts the ban and nobody has settled that.
    pub(crate) disputed_by: Option<String>,
}

impl Rules {
    /// `root` tells which of a record's related files are folders.
    pub fn of(model: &Model, root: &Path) -> Self {
        let kinds = [Kind::Rejection, Kind::Constraint, Kind::Decision];
        let records: Vec<&Record> =
            kinds.into_iter().flat_map(|kind| model.live(kind)).filter(|it| it.is_firm()).collect();
        let choosers = Choosers::among(&records);
        let mut rules = Vec::new();
        for record in records.iter().copied() {
            let files = || record.texts(Key::RelatedFiles).map(paths::tidy);
            rules.extend(record.texts(Key::Forbids).map(|pattern| Rule {
                record: cite(record),
                target: Target::Pattern(pattern.to_owned()),
                places: files().collect(),
                scope: Vec::new(),
            }));
            for ban in read(record) {
                // The single files that an agent names are where a technology was met, not where its ban ends.
                let files_limit = record.evidence() == Evidence::Command || !ban.scope.is_empty();
                let places: Vec<String> = files().filter(|file| files_limit || root.join(file).is_dir()).collect();
                let target = match &ban.name {
                    Name::Category(_) => continue,
                    Name::Package(name) => Target::Package(name.clone()),
                    Name::Technology(banned) => Target::Technology {
                        name: banned.name().to_owned(),
                        has_parts: !ban.is_for_its_job,
                        allowances: choosers.allowances(model, record, *banned, &ban, places.is_empty()),
                    },
                };
                rules.push(Rule { record: cite(record), target, places, scope: ban.scope });
            }
        }
        Self(rules)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each record with what it rules out and where, in words.
    pub fn describe(&self) -> impl Iterator<Item = (&Citation, String)> {
        self.0.iter().map(|rule| {
            let what = match &rule.target {
                Target::Technology { name, .. } => name.clone(),
                Target::Package(name) => format!("the package `{name}`"),
                Target::Pattern(pattern) => format!("the pattern `{pattern}`"),
            };
            let limit = match (&rule.places[..], &rule.scope[..]) {
                ([], []) => String::new(),
                ([], scope) => format!(" in paths with the words \"{}\"", scope.join(" ")),
                (places, _) => format!(" in {}", places.join(", ")),
            };
            (&rule.record, line(&(what + &limit), 400))
        })
    }
}

impl Rule {
    /// `path_stems` are those of `path`.
    pub(crate) fn covers(&self, path: &str, path_stems: &[String]) -> bool {
        match self.places.is_empty() {
            true => self.scope.iter().flat_map(|word| stems(word)).all(|stem| path_stems.contains(&stem)),
            false => self.places.iter().any(|place| paths::is_within(path, place)),
        }
    }
}

pub(crate) fn path_stems(path: &str) -> Vec<String> {
    // A manifest's own name says nothing of its purpose.
    stems(path.trim_end_matches("package.json").trim_end_matches("requirements.txt"))
}

fn read(record: &Record) -> Vec<Ban> {
    match (record.kind, record.statement().strip_prefix(WITHDRAWN)) {
        _ if record.is_soft() => Vec::new(),
        (Kind::Rejection, Some(decision)) => bans(decision, Voice::Withdrawn),
        (Kind::Rejection, None) if matches!(record.evidence(), Evidence::Command | Evidence::File) => {
            bans(record.statement(), Voice::Deliberate)
        }
        (Kind::Rejection, None) => bans(record.statement(), Voice::Rejection),
        _ => bans(record.statement(), Voice::Plain),
    }
}

fn cite(record: &Record) -> Citation {
    let short = |text: &str, bytes| line(&secrets::redacted(text), bytes);
    Citation {
        record_id: line(&record.id, 200),
        kind: record.kind.to_string(),
        statement: short(record.statement(), 400),
        reason: Some(short(record.reason(), 400)).filter(|reason| !reason.is_empty()),
    }
}

/// A record, the technologies that it names with their wholes and, once it matters, those that it chooses.
type Chooser<'a> = (&'a Record, Vec<Technology>, OnceCell<Vec<Technology>>);

struct Choosers<'a>(Vec<Chooser<'a>>);

impl<'a> Choosers<'a> {
    fn among(records: &[&'a Record]) -> Self {
        let named = |record: &Record| {
            mentions(&tokenize(record.statement())).iter().flat_map(|it| it.value.with_wholes()).collect()
        };
        Self(records.iter().map(|record| (*record, named(record), OnceCell::new())).collect())
    }

    fn allowances(
        &self,
        model: &Model,
        banner: &Record,
        banned: Technology,
        ban: &Ban,
        is_everywhere: bool,
    ) -> Vec<Allowance> {
        let is_outright = is_everywhere && ban.scope.is_empty();
        let served: Vec<(Technology, Technology)> =
            stand_ins().filter(|(of, _)| of.with_wholes().contains(&banned)).collect();
        let is_relevant = |named: &Technology| *named == banned || served.iter().any(|(_, by)| by == named);
        let names = |technology: Technology| technology.with_wholes().iter().map(|it| it.name().to_owned()).collect();
        let mut allowances = Vec::new();
        let tensions: Vec<&Record> = model.tensions_of(&banner.id).collect();
        for (chooser, _, choices) in self.0.iter().filter(|(_, named, _)| named.iter().any(is_relevant)) {
            for &chosen in choices.get_or_init(|| chooser.read_statement().chosen()) {
                let clients = served.iter().filter(|(_, by)| *by == chosen);
                allowances.extend(clients.map(|(of, _)| Allowance {
                    technologies: names(*of),
                    covers_images: false,
                    disputed_by: None,
                }));
                let is_own = chooser.id == banner.id;
                if !chosen.with_wholes().contains(&banned) || is_own && chosen == banned {
                    continue;
                }
                let tension = tensions.iter().find(|it| it.texts(Key::Between).any(|id| id == chooser.id));
                let disputed_by = match tension.map(|tension| model.is_live(tension)) {
                    _ if is_own => None,
                    // The user has looked at both, and kept both.
                    Some(false) => None,
                    None if ban.is_for_its_job => None,
                    None if !is_outright => continue,
                    _ if chooser.changed() > banner.changed() => Some(line(&chooser.id, 200)),
                    _ => continue,
                };
                allowances.push(Allowance { technologies: names(chosen), covers_images: true, disputed_by });
            }
        }
        allowances.sort_by_key(|allowance| allowance.disputed_by.is_some());
        allowances.dedup_by(|a, b| (&a.technologies, a.covers_images) == (&b.technologies, b.covers_images));
        allowances
    }
}

/// Each technology with one that is used through its libraries.
fn stand_ins() -> impl Iterator<Item = (Technology, Technology)> {
    let rows = STAND_INS.lines().filter(|row| !row.starts_with('#')).filter_map(|row| row.split_once(':'));
    rows.flat_map(|(of, users)| users.split(',').filter_map(move |by| Technology::named(of).zip(Technology::named(by))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_stand_in_is_a_known_technology() {
        let rows = STAND_INS.lines().filter(|row| !row.starts_with('#'));
        assert_eq!(stand_ins().count(), rows.map(|row| row.split(',').count()).sum::<usize>());
    }
}
