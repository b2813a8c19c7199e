//! The rules that the live records lay down.

use std::cell::OnceCell;
use std::path::Path;

use forge_base::budget::line;
use forge_base::secrets;
use forge_code::guard::{Allowance, Citation, Rule, Target};
use forge_language::technology::{self, Technology, mentions};
use forge_language::{hash, tokenize};
use forge_memory::decisions::{Evidence, Key, Kind, Model, Record};
use forge_reading::bans::{Ban, Banned};

const STAND_INS: &str = include_str!("../../data/stand-ins.txt");
/// Changes with what rules are made from, besides the records.
pub(super) const DIGEST: u64 = hash(technology::DIGEST ^ forge_reading::clash::VERSION as u64, STAND_INS);

/// `root` tells which of a record's related files are folders.
pub fn rules_of(model: &Model, root: &Path) -> Vec<Rule> {
    let kinds = [Kind::Rejection, Kind::Constraint, Kind::Decision];
    let records: Vec<&Record> = kinds.into_iter().flat_map(|kind| model.live(kind)).filter(|it| it.is_firm()).collect();
    let choosers = Choosers::among(&records);
    let mut rules = Vec::new();
    for record in records.iter().copied() {
        let files = || record.texts(Key::RelatedFiles).map(tidy);
        rules.extend(record.texts(Key::Forbids).map(|pattern| Rule {
            record: cite(record),
            target: Target::Pattern(pattern.to_owned()),
            paths: files().collect(),
            scope: Vec::new(),
        }));
        for ban in record.bans() {
            // The single files that an agent names are where a technology was met, not where its ban ends.
            let files_limit = record.evidence() == Evidence::Command || !ban.scope.is_empty();
            let paths: Vec<String> = files().filter(|file| files_limit || root.join(file).is_dir()).collect();
            let target = match &ban.name {
                Banned::Package(name) => Target::Package(name.clone()),
                Banned::Technology(banned) => Target::Technology {
                    name: banned.name().to_owned(),
                    has_parts: !ban.is_for_its_job,
                    allowances: choosers.allowances(model, record, *banned, &ban, paths.is_empty()),
                },
            };
            rules.push(Rule { record: cite(record), target, paths, scope: ban.scope });
        }
    }
    rules
}

/// A path as a record may have it by hand.
fn tidy(path: &str) -> String {
    let path = path.replace('\\', "/");
    path.trim_end_matches("/**").trim_start_matches("./").trim_end_matches('/').to_owned()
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
