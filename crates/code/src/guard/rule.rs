//! What a record forbids, as plain data.

use forge_base::budget::line;
use forge_language::terms::stems;
use serde::{Deserialize, Serialize};

use crate::guard::check::{Check, Kind};
use crate::guard::glob;
use crate::guard::paths;
use crate::guard::pattern::Pattern;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub record: Citation,
    pub target: Target,
    /// Whether it is one of the record's `checks`, whose findings refuse a tool call unless the user has set a mode.
    pub binds: bool,
    /// The files, folders and globs that it is limited to, if any.
    pub paths: Vec<String>,
    /// Words that a path must have, where `paths` is empty.
    pub scope: Vec<String>,
    /// For a rule of a project above, this project's folder in it, with a closing slash. A check's globs start there.
    pub folder: String,
}

/// A record as a finding cites it. Every text is one short line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Citation {
    pub record_id: String,
    pub kind: String,
    pub statement: String,
    pub reason: Option<String>,
    /// Its file, or the ADR or rule file that has its words.
    pub source: String,
    /// What it speaks of that is gone.
    pub stale: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Technology {
        name: String,
        /// Whether what is built on it counts too, as BullMQ for Redis.
        has_parts: bool,
        allowances: Vec<Allowance>,
    },
    Package(String),
    /// An entry of `forbids`.
    Pattern(Pattern),
    Check(Box<Check>),
}

/// Packages of a banned technology that the project needs for something it chose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Allowance {
    /// What is needed, and then its wholes.
    pub technologies: Vec<String>,
    /// An image of MySQL is MySQL, even where its driver serves MariaDB.
    pub covers_images: bool,
    /// The choosing record, if it contradicts the ban and nobody has settled that.
    pub disputed_by: Option<String>,
}

impl Rule {
    /// What it rules out and where, in words.
    pub fn describe(&self) -> String {
        let what = match &self.target {
            Target::Technology { name, .. } => name.clone(),
            Target::Package(name) => format!("the package `{name}`"),
            Target::Pattern(pattern) => format!("the pattern `{}`", pattern.source),
            Target::Check(check) => check.describe(),
        };
        let limit = match (&self.paths[..], &self.scope[..]) {
            ([], []) => String::new(),
            ([], scope) => format!(" in paths with the words \"{}\"", scope.join(" ")),
            (paths, _) => format!(" in {}", paths.join(", ")),
        };
        line(&(what + &limit), 1_000)
    }

    /// A rule with no limits but those of its target.
    pub fn new(record: Citation, target: Target) -> Self {
        Self { record, target, binds: false, paths: Vec::new(), scope: Vec::new(), folder: String::new() }
    }

    /// Limits it to a record's files, unless it has files of its own or is about none.
    pub fn limited_to(mut self, files: &[String]) -> Self {
        if self
            .check()
            .is_none_or(|check| check.within.is_empty() && !check.kind.names_files() && check.kind != Kind::Command)
        {
            self.paths = files.to_vec();
        }
        self
    }

    /// Whether it rules out all that `other` does, as far as their wording shows.
    pub fn implies(&self, other: &Self) -> bool {
        let includes = |all: &[String], some: &[String]| some.iter().all(|item| all.contains(item));
        // A limit is wider if it has more items, or none.
        let is_wider =
            |own: &[String], others: &[String]| own.is_empty() || !others.is_empty() && includes(own, others);
        let is_same_target = match (&self.target, &other.target) {
            (Target::Check(own), Target::Check(other)) => {
                own.kind == other.kind
                    && (if own.kind == Kind::Run {
                        includes(&other.values, &own.values)
                    } else {
                        includes(&own.values, &other.values)
                    })
                    && is_wider(&own.with, &other.with)
                    && is_wider(&own.within, &other.within)
                    && includes(&other.without, &own.without)
                    && includes(&other.needs, &own.needs)
                    && includes(&other.except, &own.except)
            }
            (
                Target::Technology { name, has_parts, .. },
                Target::Technology { name: other, has_parts: other_has, .. },
            ) => name == other && has_parts >= other_has,
            (own, other) => own == other,
        };
        is_same_target
            && self.binds >= other.binds
            && is_wider(&self.paths, &other.paths)
            && includes(&other.scope, &self.scope)
    }

    pub fn check(&self) -> Option<&Check> {
        if let Target::Check(check) = &self.target { Some(check) } else { None }
    }

    pub(super) fn check_of(&self, kind: Kind) -> Option<&Check> {
        self.check().filter(|check| check.kind == kind)
    }

    /// Whether one of a check's globs matches.
    pub(super) fn finds(&self, globs: &[String], path: &str) -> bool {
        !globs.is_empty() && {
            let path = [&self.folder, path].concat();
            globs.iter().any(|glob| glob::matches(glob, &path))
        }
    }

    /// Whether it is a check of `kind` whose values name this file.
    pub(super) fn is_about(&self, kind: Kind, path: &str) -> bool {
        self.check_of(kind).is_some_and(|check| self.finds(&check.values, path)) && self.covers(path)
    }

    /// Whether its limits allow this file.
    pub(super) fn covers(&self, path: &str) -> bool {
        let is_left_out = |check: &Check| {
            self.finds(&check.except, path) || !check.within.is_empty() && !self.finds(&check.within, path)
        };
        if self.check().is_some_and(is_left_out) {
            return false;
        }
        if !self.paths.is_empty() {
            return self.paths.iter().any(|limit| is_within(path, limit));
        }
        // A manifest's own name says nothing of its purpose.
        let telling = path.trim_end_matches("package.json").trim_end_matches("requirements.txt");
        self.scope.iter().flat_map(|word| stems(word)).all(|stem| stems(telling).contains(&stem))
    }

    /// Those of its limits that hold this file.
    pub(super) fn limits_of(&self, path: &str) -> impl Iterator<Item = &str> {
        let globs = self
            .check()
            .into_iter()
            .flat_map(|check| &check.within)
            .filter(|glob| self.finds(std::slice::from_ref(glob), path));
        globs.chain(self.paths.iter().filter(|limit| is_within(path, limit))).map(String::as_str)
    }
}

/// Whether a file is, lies in or matches one of a record's files.
pub fn is_within(path: &str, limit: &str) -> bool {
    paths::is_within(path, limit) || glob::is_glob(limit) && glob::validate(limit).is_ok() && glob::matches(limit, path)
}
