//! Comparing files before and after a change. Only what the change adds is a finding.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use forge_base::Problem;
use forge_syntax::Format;
use serde::Serialize;

use crate::guard::check::{Kind, any_of};
use crate::guard::content::{Hit, Reader};
use crate::guard::finding::Finding;
use crate::guard::paths;
use crate::guard::rule::Rule;
use crate::guard::uses::Use;
use crate::skip::Skip;

/// One file. Its texts have LF line endings, and are `None` where it does not exist.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub path: String,
    pub before: Option<String>,
    pub after: Option<String>,
    /// Where a file that is gone went.
    pub renamed_to: Option<String>,
}

/// What a change does to a file, whatever that holds.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fate<'a> {
    Created { renamed_from: Option<&'a str> },
    Changed,
    Removed,
}

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// What would be findings, if a later record did not choose the same technology.
    pub disputed: Vec<Finding>,
    /// How many files a rule applied to.
    pub checked: usize,
    /// How many of those were passed over, by cause.
    pub skipped: BTreeMap<Skip, usize>,
    /// Which those were.
    pub unchecked: BTreeMap<String, Skip>,
    #[serde(skip)]
    pub warnings: Vec<Problem>,
}

/// A place where a file breaks a rule, before or after.
struct Site {
    hit: Hit,
    file: String,
    /// The file came or went with the change, as it does when it is renamed.
    is_transient: bool,
}

/// A file as it was, which is read only if the change breaks one of its rules somewhere.
struct Earlier {
    change: Change,
    rules: Vec<usize>,
    is_transient: bool,
}

pub struct Comparison<'a> {
    rules: &'a [Rule],
    reader: Reader<'a>,
    /// An agent is waiting, and this is only one step of its work.
    is_one_call: bool,
    earlier: Vec<Earlier>,
    after: Vec<Site>,
    /// Those that stand unless a file that their rule `needs` has changed too.
    of_files: Vec<(usize, Finding)>,
    changed: Vec<String>,
    checked: BTreeSet<String>,
    report: Report,
}

impl<'a> Comparison<'a> {
    pub fn new(rules: &'a [Rule], root: &'a Path) -> Self {
        Self {
            rules,
            reader: Reader::new(rules, root),
            is_one_call: false,
            earlier: Vec::new(),
            after: Vec::new(),
            of_files: Vec::new(),
            changed: Vec::new(),
            checked: BTreeSet::new(),
            report: Report::default(),
        }
    }

    pub(super) fn of_one_call(rules: &'a [Rule], root: &'a Path) -> Self {
        Self { is_one_call: true, ..Self::new(rules, root) }
    }

    /// The indexes of the rules that look into a file.
    fn rules_for(&self, path: &str) -> Vec<usize> {
        let format = Format::of(path);
        (0..self.rules.len()).filter(|at| !paths::is_internal(path) && self.rules[*at].reads(path, format)).collect()
    }

    pub(super) fn reads(&self, path: &str) -> bool {
        !self.rules_for(path).is_empty()
    }

    /// Whether it matters to a rule that this file has changed at all.
    pub(super) fn watches(&self, path: &str) -> bool {
        self.rules.iter().any(|rule| {
            let is_needed = rule.check().is_some_and(|check| rule.finds(&check.needs, path));
            is_needed || rule.is_about(Kind::Change, path) || rule.is_due_after(path)
        })
    }

    /// Whether any change to this file is a finding.
    pub(super) fn freezes(&self, path: &str) -> bool {
        self.rules
            .iter()
            .any(|rule| rule.is_about(Kind::Change, path) && rule.check().is_some_and(|it| it.needs.is_empty()))
    }

    pub(super) fn skip(&mut self, path: &str, cause: Skip) {
        self.checked.insert(path.to_owned());
        self.report.unchecked.insert(path.to_owned(), cause);
    }

    /// Notes a file that differs, for what `needs` it.
    pub(super) fn differs(&mut self, path: &str) {
        self.changed.push(path.to_owned());
    }

    /// Notes that the agent itself writes to a file.
    pub(super) fn written(&mut self, path: &str) {
        for (at, rule) in self.rules.iter().enumerate().filter(|(_, rule)| rule.is_about(Kind::Edit, path)) {
            self.add_file(
                at,
                Finding::new(rule, path, 1, "writes", "a file that is not to be edited by hand".to_owned()),
            );
        }
    }

    pub(super) fn fate(&mut self, path: &str, fate: Fate<'_>) {
        self.differs(path);
        for (at, rule) in self.rules.iter().enumerate() {
            let Some(check) = rule.check() else { continue };
            let (kind, action) = match fate {
                Fate::Created { renamed_from: Some(old) } if rule.is_about(Kind::Create, old) => continue,
                Fate::Created { .. } => (Kind::Create, "creates"),
                Fate::Changed => (Kind::Change, "changes"),
                Fate::Removed => (Kind::Change, "removes"),
            };
            if !rule.is_about(kind, path) || self.is_one_call && !check.needs.is_empty() {
                continue;
            }
            let evidence = match &check.needs[..] {
                [] => format!("a file that matches {}", any_of(&check.values)),
                needs => format!("a file that matches {}, with no change to {}", any_of(&check.values), any_of(needs)),
            };
            self.add_file(at, Finding::new(rule, path, 1, action, evidence));
        }
    }

    fn add_file(&mut self, rule: usize, finding: Finding) {
        if !paths::is_internal(&finding.file) {
            self.checked.insert(finding.file.clone());
            self.of_files.push((rule, finding));
        }
    }

    /// Takes a package that a command would add to the manifest at `path`.
    pub(super) fn install(&mut self, path: &str, added: &Use, present: &[Use]) {
        for rule in self.rules_for(path) {
            let target = &self.rules[rule].target;
            let is_there = present.iter().any(|old| old.is_same_package(added) && old.breach(target).is_some());
            if !is_there && let Some(breach) = added.breach(target) {
                self.after.push(Site {
                    hit: Hit { rule, line: 0, breach },
                    file: path.to_owned(),
                    is_transient: false,
                });
            }
        }
    }

    /// Takes what a file holds.
    pub fn file(&mut self, mut change: Change) {
        let path = change.path.clone();
        let mut rules = self.rules_for(&path);
        if rules.is_empty() {
            return;
        }
        self.checked.insert(path.clone());
        let now = change.after.as_ref().or(change.before.as_ref()).and_then(|text| Skip::of(&path, text));
        // A file that is no longer generated is the project's own work.
        let earlier = change.before.as_ref().and_then(|text| Skip::of(&path, text));
        if let Some(cause) = earlier.filter(|cause| *cause != Skip::Generated).or(now) {
            let all = rules.len();
            rules.retain(|at| cause == Skip::Generated && self.rules[*at].names(&path));
            if rules.len() < all && change.after.is_some() {
                self.skip(&path, cause);
            }
        }
        let is_transient = change.before.is_none() || change.after.is_none();
        if let Some(text) = change.after.take() {
            let wanted = self.may_break(&rules, &path, change.before.as_deref().unwrap_or_default(), &text);
            if wanted.iter().any(|at| self.rules[*at].is_in_doubt(&path, &text)) {
                self.skip(&path, Skip::Unsupported);
            }
            match self.reader.hits(&path, &text, &wanted) {
                Ok(hits) => {
                    self.after.extend(hits.into_iter().map(|hit| Site { hit, file: path.clone(), is_transient }))
                }
                Err(_) => return self.skip(&path, Skip::Unparsable),
            }
        }
        self.earlier.push(Earlier { change, rules, is_transient });
    }

    /// Those of `rules` that the lines of one tool call give cause to look for. A whole change is read in full.
    fn may_break(&self, rules: &[usize], path: &str, before: &str, after: &str) -> Vec<usize> {
        if !self.is_one_call {
            return rules.to_vec();
        }
        let mut balance: HashMap<&str, i32> = HashMap::new();
        before.lines().for_each(|line| *balance.entry(line).or_default() -= 1);
        after.lines().for_each(|line| *balance.entry(line).or_default() += 1);
        let changed: Vec<&str> = balance.into_iter().filter(|(_, count)| *count != 0).map(|(line, _)| line).collect();
        let joined = changed.join("\n");
        let is_manifest = matches!(Format::of(path), Some(Format::Manifest(_)));
        let may_use = is_manifest || changed.iter().any(|line| may_import(path, line));
        let may_break = |rule: &Rule| match rule.patterns() {
            [] => may_use || !rule.reads_uses(),
            patterns => {
                patterns.iter().any(|it| it.may_be_in(&joined) && changed.iter().any(|line| it.is_in_line(line)))
            }
        };
        rules.iter().copied().filter(|at| may_break(&self.rules[*at])).collect()
    }

    /// Where the files broke the rules that they break now.
    fn earlier_sites(&mut self) -> Vec<Site> {
        let broken: HashSet<usize> = self.after.iter().map(|site| site.hit.rule).collect();
        let mut sites = Vec::new();
        for Earlier { change, mut rules, is_transient } in std::mem::take(&mut self.earlier) {
            rules.retain(|rule| broken.contains(rule));
            let file = change.renamed_to.as_ref().unwrap_or(&change.path);
            match self.reader.hits(&change.path, change.before.as_deref().unwrap_or_default(), &rules) {
                Ok(hits) => sites.extend(hits.into_iter().map(|hit| Site { hit, file: file.clone(), is_transient })),
                // Without the old state, all that was there already would look new.
                Err(_) => {
                    self.after.retain(|site| site.file != *file);
                    self.skip(file, Skip::Unparsable);
                }
            }
        }
        sites
    }

    pub fn finish(mut self) -> Report {
        let rules = self.rules;
        let mut before = self.earlier_sites();
        let after = &mut self.after;
        // What stayed, what moved to another file, what was reworded in place, and what was reworded in a renamed file.
        cancel(&mut before, after, |site| Some((site.file.clone(), site.hit.breach.key.clone())));
        cancel(&mut before, after, |site| Some(site.hit.breach.key.clone()));
        before.retain(|site| !(rules[site.hit.rule].binds && rules[site.hit.rule].reads_uses()));
        cancel(&mut before, after, |site| Some(site.file.clone()));
        before.retain(|site| !rules[site.hit.rule].binds);
        cancel(&mut before, after, |site| site.is_transient.then(|| paths::extension(&site.file)));

        let is_met = |rule: &Rule| {
            rule.check().is_some_and(|check| self.changed.iter().any(|path| rule.finds(&check.needs, path)))
        };
        let met: Vec<bool> = rules.iter().map(is_met).collect();
        let mut findings: Vec<Finding> =
            self.of_files.into_iter().filter(|(rule, _)| !met[*rule]).map(|(_, it)| it).collect();
        findings.extend(self.after.into_iter().map(|Site { hit, file, .. }| Finding {
            disputed_by: hit.breach.disputed_by,
            ..Finding::new(&rules[hit.rule], &file, hit.line, "adds", hit.breach.evidence)
        }));
        findings.sort_by(|a, b| (&a.file, a.line, !a.binds).cmp(&(&b.file, b.line, !b.binds)));
        // Several rules of one record may find the same place. A manifest may have all its packages on one line.
        let mut seen = HashSet::new();
        let name = |finding: &Finding| {
            finding.evidence.strip_prefix("the dependency ").and_then(|rest| rest.split(' ').next()).map(str::to_owned)
        };
        findings.retain(|it| seen.insert((it.record.record_id.clone(), it.file.clone(), it.line, name(it))));

        let mut report = self.report;
        (report.disputed, report.findings) = findings.into_iter().partition(|finding| finding.disputed_by.is_some());
        report.checked = self.checked.len();
        report.unchecked.values().for_each(|cause| *report.skipped.entry(*cause).or_default() += 1);
        report
    }
}

/// Whether a line may be an import, or a part of one.
fn may_import(path: &str, line: &str) -> bool {
    let signs: &[&str] = match &*paths::extension(path) {
        "rs" => &["use ", "extern ", "::"],
        "go" => &["\""],
        _ => &["import", "require", "from"],
    };
    let is_bare_name = |c: char| c.is_alphanumeric() || c.is_whitespace() || "_,.'\"@/-".contains(c);
    signs.iter().any(|sign| line.contains(sign)) || !line.trim().is_empty() && line.chars().all(is_bare_name)
}

/// Lets each old site account for one new site of the same rule and key.
fn cancel<K: Hash + Eq>(before: &mut Vec<Site>, after: &mut Vec<Site>, key: impl Fn(&Site) -> Option<K>) {
    let mut old: HashMap<(usize, Option<K>), Vec<Site>> = HashMap::new();
    before.drain(..).for_each(|site| old.entry((site.hit.rule, key(&site))).or_default().push(site));
    after.retain(|site| key(site).and_then(|key| old.get_mut(&(site.hit.rule, Some(key)))?.pop()).is_none());
    before.extend(old.into_values().flatten());
}
