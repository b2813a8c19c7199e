//! The rules that the live records lay down.

use std::cell::LazyCell;
use std::cell::OnceCell;
use std::path::Path;
use std::time::SystemTime;

use forge_base::budget::line;
use forge_base::secrets;
use forge_base::{Problem, files};
use forge_code::guard::{Allowance, Citation, Finding, Rule, Target};
use forge_code::guard::{Check, Pattern, is_glob};
use forge_language::technology::{self, Technology, mentions};
use forge_language::{hash, tokenize};
use forge_memory::decisions::documents::Documents;
use forge_memory::decisions::{Evidence, Key, Kind, Model, Record};
use forge_reading::bans::{Ban, Banned};
use forge_store::Project;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::hook_cache::Cache;

const STAND_INS: &str = include_str!("../../data/stand-ins.txt");
/// Changes with what rules are made from, besides the records.
const DIGEST: u64 = hash(technology::DIGEST ^ forge_reading::clash::VERSION as u64, STAND_INS);

/// With these, a package manager does nothing.
const ASKING: [&str; 4] = ["--version", "-v", "-V", "--help"];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Rules {
    pub all: Vec<Rule>,
    /// One for each check or pattern that is not valid.
    pub problems: Vec<String>,
    /// For each record that has rules, its id, its file and that file's stamp.
    pub(super) stamps: Vec<(String, String, Option<i64>)>,
}

pub(super) fn warning(problem: &str) -> Problem {
    Problem::new(problem).with_hint("mend it there, or with `forge edit`; the other checks still hold")
}

impl Rules {
    pub(crate) fn cached(cache: &Cache<'_>) -> Result<Self, Problem> {
        cache.derived(
            "rules",
            |files| files.records ^ DIGEST,
            |store| {
                let (project, snapshot) = (store.project(), store.read()?);
                let model = Model::read(&snapshot, project);
                let has_annotations = model.all().any(|record| record.text(Key::Annotates).is_some());
                let model = if has_annotations { model.with_documents(Documents::read(store)) } else { model };
                let mut rules = Self::of(&model, project);
                let records = rules
                    .all
                    .chunk_by(|a, b| a.record == b.record)
                    .filter_map(|own| model.get(&own[0].record.record_id));
                // The rules of an ADR or a rule file also depend on that file.
                let stamp = |it: &Record| snapshot.stamp(&it.path).filter(|_| it.text(Key::Annotates).is_none());
                rules.stamps = records.map(|record| (record.id.clone(), record.path.clone(), stamp(record))).collect();
                Ok(rules)
            },
        )
    }

    /// Whether the file of a finding's record may have been edited in place since these were made.
    pub(super) fn may_be_outdated(&self, project: &Project, findings: &[Finding]) -> bool {
        let cited =
            self.stamps.iter().filter(|(id, ..)| findings.iter().any(|finding| finding.record.record_id == *id));
        let stamp = |path: &str| files::stamp(&project.file(path).symlink_metadata().ok()?, SystemTime::now());
        cited.into_iter().any(|(_, path, known)| known.is_none() || *known != stamp(path))
    }

    pub fn of(model: &Model, project: &Project) -> Self {
        let records: Vec<&Record> = Kind::rules().flat_map(|kind| model.live(kind)).filter(|it| it.is_firm()).collect();
        let choosers = Choosers::among(&records);
        let mut rules = Self::default();
        for record in records.iter().copied() {
            let citation = LazyCell::new(|| cite(model, record));
            let files = files(record);
            let checks = record.values(Key::Checks).into_iter().map(|check| of_check(&check, &files));
            let patterns = record.texts(Key::Forbids).map(|source| {
                let pattern =
                    Pattern::new(source).map_err(|cause| format!("`{}` is not valid: {cause}", line(source, 80)))?;
                Ok(Rule::new(Citation::default(), Target::Pattern(pattern)).limited_to(&files))
            });
            for rule in checks.chain(patterns) {
                match rule {
                    Ok(rule) => {
                        rules.all.push(Rule { record: citation.clone(), folder: folder(project, record), ..rule })
                    }
                    Err(cause) => {
                        rules.problems.push(format!("a check in `{}` is not applied: {cause}", citation.source))
                    }
                }
            }
            for ban in record.bans() {
                // The single files that an agent names are where a technology was met, not where its ban ends.
                let files_limit = record.evidence() == Evidence::Command || !ban.scope.is_empty();
                let is_limit = |file: &&String| files_limit || is_glob(file) || project.root().join(file).is_dir();
                let paths: Vec<String> = files.iter().filter(is_limit).cloned().collect();
                let target = match &ban.name {
                    Banned::Package(name) => Target::Package(name.clone()),
                    Banned::Technology(banned) => {
                        let allowances = choosers.allowances(model, record, *banned, &ban, paths.is_empty());
                        if paths.is_empty() && ban.scope.is_empty() && allowances.is_empty() {
                            rules.all.extend(command_of(*banned).map(|command| Rule::new(citation.clone(), command)));
                        }
                        Target::Technology {
                            name: banned.name().to_owned(),
                            has_parts: !ban.is_for_its_job,
                            allowances,
                        }
                    }
                };
                rules.all.push(Rule { paths, scope: ban.scope, ..Rule::new(citation.clone(), target) });
            }
        }
        rules
    }
}

/// The rule of one of a record's checks, as yet without a citation.
pub(super) fn of_check(check: &Value, files: &[String]) -> Result<Rule, String> {
    let rule = Rule::new(Citation::default(), Target::Check(Check::read(check)?.into()));
    Ok(Rule { binds: true, ..rule.limited_to(files) })
}

pub(super) fn files(record: &Record) -> Vec<String> {
    record.texts(Key::RelatedFiles).map(tidy).collect()
}

/// A banned package manager bans its command.
fn command_of(banned: Technology) -> Option<Target> {
    banned.kinds().find(|kind| kind.name().ends_with("package manager"))?;
    let check = Check::read(&json!({"command": banned.name().to_lowercase(), "without": ASKING}));
    Some(Target::Check(check.ok()?.into()))
}

/// See [`Rule::folder`].
fn folder(project: &Project, record: &Record) -> String {
    let below = project.root().strip_prefix(project.owner(&record.path).0.root()).unwrap_or(Path::new(""));
    below.iter().map(|part| format!("{}/", part.to_string_lossy())).collect()
}

/// A path as a record may have it by hand.
fn tidy(path: &str) -> String {
    let path = path.replace('\\', "/");
    // Without its end, a folder's glob would match at any depth.
    let path = path.strip_suffix("/**").filter(|folder| !is_glob(folder)).unwrap_or(&path);
    path.trim_start_matches("./").trim_end_matches('/').to_owned()
}

fn cite(model: &Model, record: &Record) -> Citation {
    let short = |text: &str, bytes| line(&secrets::redacted(text), bytes);
    Citation {
        record_id: line(&record.id, 200),
        kind: record.kind.to_string(),
        statement: short(record.statement(), 400),
        reason: Some(short(record.reason(), 400)).filter(|reason| !reason.is_empty()),
        source: line(&model.source(record).map_or_else(|| model.location(record), str::to_owned), 300),
        stale: model.stale(record),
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
