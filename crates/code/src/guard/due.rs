//! `run` checks: the commands that edits have made due in one conversation.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::guard::check::{Check, Kind, any_of};
use crate::guard::finding::{Finding, quoted};
use crate::guard::paths;
use crate::guard::rule::Rule;
use crate::guard::tool::ToolCall;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Due {
    /// For each check, by its key, the last file that was edited since its command ran.
    edited: BTreeMap<String, String>,
    /// The checks whose files this turn has edited, or whose command it has run.
    of_this_turn: BTreeSet<String>,
}

impl Rule {
    /// Whether it is a `run` check that an edit of this file makes due.
    pub(super) fn is_due_after(&self, path: &str) -> bool {
        self.check_of(Kind::Run).is_some() && !paths::is_internal(path) && self.covers(path)
    }
}

/// Each `run` check, with a key that stays while its record's other parts change.
fn run_checks(rules: &[Rule]) -> impl Iterator<Item = (&Rule, &Check, String)> {
    rules.iter().filter_map(|rule| {
        let check = rule.check_of(Kind::Run)?;
        Some((rule, check, format!("{} {}", rule.record.record_id, check.to_json())))
    })
}

fn finding(rule: &Rule, check: &Check, action: &'static str, file: &str) -> Finding {
    Finding::new(
        rule,
        file,
        0,
        action,
        format!(
            "without {} having run since {} changed",
            any_of(&check.values),
            if file.is_empty() { "a file".to_owned() } else { quoted(file) }
        ),
    )
}

impl Due {
    /// As after an edit of every file.
    pub fn all(rules: &[Rule]) -> Self {
        Self { edited: run_checks(rules).map(|(_, _, key)| (key, String::new())).collect(), ..Self::default() }
    }

    pub fn begin_turn(&mut self) {
        self.of_this_turn.clear();
    }

    /// Goes through a call. The findings are for a commit that comes too early.
    pub fn follow(&mut self, rules: &[Rule], call: &ToolCall, root: &Path) -> Vec<Finding> {
        let commit = ["git commit".to_owned()];
        let no_run = ["--help", "--dry-run", "--version"].map(str::to_owned);
        let mut findings = Vec::new();
        let checks: Vec<_> = run_checks(rules).collect();
        for step in call.steps.iter().filter(|_| !checks.is_empty()) {
            let files: Vec<String> = step.files(root).collect();
            let commits = step.runs(&commit, &[], &no_run);
            for (rule, check, key) in &checks {
                // What the command writes itself, such as its log, is no new edit.
                if step.runs(&check.values, &[], &no_run) {
                    self.edited.remove(key);
                } else if let Some(file) = files.iter().find(|file| rule.is_due_after(file)) {
                    self.edited.insert(key.clone(), file.clone());
                } else if let Some(file) = self.edited.get(key).filter(|_| commits) {
                    findings.push(finding(rule, check, "commits", file));
                    self.edited.remove(key);
                } else {
                    continue;
                }
                self.of_this_turn.insert(key.clone());
            }
        }
        findings
    }

    /// What this turn has made due. It `changed` these files, by whatever means.
    pub fn at_end(&self, rules: &[Rule], changed: &[String]) -> Vec<Finding> {
        let due = run_checks(rules).filter_map(|(rule, check, key)| {
            let file = match self.of_this_turn.contains(&key) {
                true => self.edited.get(&key),
                false => changed.iter().find(|file| rule.is_due_after(file)),
            };
            Some(finding(rule, check, "ends", file?))
        });
        due.collect()
    }
}
