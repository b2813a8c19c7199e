//! Comparing files before and after a change. Only what the change adds is a finding.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;
use std::path::Path;

use forge_base::budget::line;
use forge_base::{Problem, parallel, secrets};
use forge_syntax::Format;
use serde::Serialize;

use crate::guard::finding::Finding;
use crate::guard::paths;
use crate::guard::pattern::Pattern;
use crate::guard::rule::{Rule, Target};
use crate::guard::uses::{Breach, Use};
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

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// What would be findings, if a later record did not choose the same technology.
    pub disputed: Vec<Finding>,
    /// How many files a rule applied to.
    pub checked: usize,
    /// How many of those were passed over, by cause.
    pub skipped: BTreeMap<Skip, usize>,
    #[serde(skip)]
    pub warnings: Vec<Problem>,
}

/// A place where a file breaks a rule, before or after.
struct Hit {
    rule: usize,
    file: String,
    /// The file came or went with the change, as it does when it is renamed.
    is_transient: bool,
    line: u32,
    breach: Breach,
}

pub struct Check<'a> {
    rules: &'a [Rule],
    root: &'a Path,
    /// One for each rule, made when a file first needs it.
    patterns: Vec<OnceCell<Result<Pattern, regex_lite::Error>>>,
    before: Vec<Hit>,
    after: Vec<Hit>,
    report: Report,
}

impl<'a> Check<'a> {
    pub fn new(rules: &'a [Rule], root: &'a Path) -> Self {
        let patterns = rules.iter().map(|_| OnceCell::new()).collect();
        Self { rules, root, patterns, before: Vec::new(), after: Vec::new(), report: Report::default() }
    }

    /// The rules that apply to a file, by number.
    fn rules_for(&self, path: &str) -> Vec<usize> {
        if paths::is_foreign(path) {
            return Vec::new();
        }
        let is_prose = paths::is_prose(path);
        let has_uses = matches!(Format::of(path), Some(Format::Manifest(_) | Format::Source(_)));
        let is_about_prose = |limit: &String| limit == path || matches!(paths::name(limit), "doc" | "docs");
        let applies = |rule: &Rule| match rule.target {
            Target::Pattern(_) => !is_prose || rule.paths.iter().any(is_about_prose),
            _ => has_uses,
        };
        (0..self.rules.len()).filter(|at| applies(&self.rules[*at]) && self.rules[*at].covers(path)).collect()
    }

    pub(crate) fn concerns(&self, path: &str) -> bool {
        !self.rules_for(path).is_empty()
    }

    pub(crate) fn skip(&mut self, cause: Skip) {
        self.report.checked += 1;
        *self.report.skipped.entry(cause).or_default() += 1;
    }

    pub fn file(&mut self, change: &Change) {
        self.compare(change, self.rules_for(&change.path));
    }

    /// As [`Self::file`], but reads no more than it must, since an agent is waiting.
    pub(crate) fn edit(&mut self, change: &Change) {
        let [old, new] = [&change.before, &change.after]
            .map(|text| text.iter().flat_map(|text| text.lines()).collect::<HashSet<_>>());
        let changed: Vec<&&str> = new.symmetric_difference(&old).collect();
        let signs: &[&str] = match &*paths::extension(&change.path) {
            _ if matches!(Format::of(&change.path), Some(Format::Manifest(_))) => &[""],
            "rs" => &["use ", "extern ", "::"],
            "go" => &["/"],
            _ => &["import", "require", "from"],
        };
        let may_use = changed.iter().any(|line| signs.iter().any(|sign| line.contains(sign)));
        let mut rules = self.rules_for(&change.path);
        rules.retain(|at| match self.pattern(*at) {
            Some(pattern) => changed.iter().any(|line| pattern.is_in_line(line)),
            None => may_use,
        });
        self.compare(change, rules);
    }

    /// Takes a package that a command would add to the manifest at `path`.
    pub(crate) fn install(&mut self, path: &str, added: &Use, present: &[Use]) {
        for rule in self.rules_for(path) {
            let target = &self.rules[rule].target;
            let is_there = present.iter().any(|old| old.is_same_package(added) && old.breach(target).is_some());
            if !is_there && let Some(breach) = added.breach(target) {
                self.after.push(Hit { rule, file: path.to_owned(), is_transient: false, line: 0, breach });
            }
        }
    }

    fn pattern(&self, rule: usize) -> Option<&Pattern> {
        let Target::Pattern(source) = &self.rules[rule].target else { return None };
        self.patterns[rule].get_or_init(|| Pattern::new(source)).as_ref().ok()
    }

    fn compare(&mut self, change: &Change, rules: Vec<usize>) {
        if rules.is_empty() {
            return;
        }
        let now = change.after.as_ref().or(change.before.as_ref()).and_then(|text| Skip::of(&change.path, text));
        // A file that is no longer generated is the project's own work.
        let earlier = change.before.as_ref().and_then(|text| Skip::of(&change.path, text));
        if let Some(cause) = earlier.filter(|cause| *cause != Skip::Generated).or(now) {
            return self.skip(cause);
        }
        let needs_uses = rules.iter().any(|rule| !matches!(self.rules[*rule].target, Target::Pattern(_)));
        let root = self.root;
        let uses = |text: &Option<String>| match text.as_deref().filter(|text| needs_uses && !text.trim().is_empty()) {
            Some(text) => Use::all_in(root, &change.path, text).ok(),
            None => Some(Vec::new()),
        };
        // Without the old state, all that was there already would look new.
        let (Some(before), Some(after)) = parallel::both(|| uses(&change.before), || uses(&change.after)) else {
            return self.skip(Skip::Unparsable);
        };
        self.before.extend(self.hits(change, &change.before, &before, &rules));
        self.after.extend(self.hits(change, &change.after, &after, &rules));
        self.report.checked += 1;
    }

    fn hits(&self, change: &Change, text: &Option<String>, uses: &[Use], rules: &[usize]) -> Vec<Hit> {
        let Some(text) = text.as_deref().filter(|text| !text.trim().is_empty()) else { return Vec::new() };
        let is_transient = change.before.is_none() || change.after.is_none();
        let mut hits = Vec::new();
        for &rule in rules {
            let mut found: Vec<(u32, Breach)> = Vec::new();
            for (line, breach) in uses.iter().filter_map(|it| Some((it.line, it.breach(&self.rules[rule].target)?))) {
                if found.iter().all(|(_, known)| known.key != breach.key) {
                    found.push((line, breach));
                }
            }
            let lines = self.pattern(rule).map(|pattern| pattern.lines(&change.path, text)).unwrap_or_default();
            found.extend(lines.into_iter().map(|(number, text)| {
                let evidence = format!("the line `{}`", line(&secrets::redacted(text), 160));
                (number, Breach { key: text.to_owned(), evidence, disputed_by: None })
            }));
            hits.extend(found.into_iter().map(|(line, breach)| Hit {
                rule,
                file: change.renamed_to.as_ref().unwrap_or(&change.path).clone(),
                is_transient,
                line,
                breach,
            }));
        }
        hits
    }

    pub fn finish(mut self) -> Report {
        // What stayed, what moved to another file, what was reworded in place, and what was reworded in a renamed file.
        self.cancel(|hit| Some((hit.file.clone(), hit.breach.key.clone())));
        self.cancel(|hit| Some(hit.breach.key.clone()));
        self.cancel(|hit| Some(hit.file.clone()));
        self.cancel(|hit| hit.is_transient.then(|| paths::extension(&hit.file)));

        self.after.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        let mut seen = HashSet::new();
        for Hit { rule, file, line, breach: Breach { key, evidence, disputed_by }, .. } in self.after {
            let record = self.rules[rule].record.clone();
            if seen.insert((record.record_id.clone(), file.clone(), line, key)) {
                let list = if disputed_by.is_some() { &mut self.report.disputed } else { &mut self.report.findings };
                list.push(Finding { record, file, line, evidence, disputed_by });
            }
        }
        for (rule, pattern) in self.rules.iter().zip(&self.patterns) {
            if let Some(Err(error)) = pattern.get() {
                let problem = Problem::new(format!("a pattern of {} is not valid: {error}", rule.record.record_id));
                self.report
                    .warnings
                    .push(problem.with_hint("mend `forbids` in its file; until then it is not checked"));
            }
        }
        self.report
    }

    /// Lets each old hit account for one new hit of the same rule and key.
    fn cancel<K: Hash + Eq>(&mut self, key: impl Fn(&Hit) -> Option<K>) {
        let mut old: HashMap<(usize, Option<K>), Vec<Hit>> = HashMap::new();
        self.before.drain(..).for_each(|hit| old.entry((hit.rule, key(&hit))).or_default().push(hit));
        self.after.retain(|hit| key(hit).and_then(|key| old.get_mut(&(hit.rule, Some(key)))?.pop()).is_none());
        self.before.extend(old.into_values().flatten());
    }
}
