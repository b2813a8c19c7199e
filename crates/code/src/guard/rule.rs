//! What a record forbids, as plain data.

use forge_base::budget::line;
use forge_language::terms::stems;
use serde::{Deserialize, Serialize};

use crate::guard::paths;

#[derive(Debug, Serialize, Deserialize)]
pub struct Rule {
    pub record: Citation,
    pub target: Target,
    /// The files and folders that it is limited to, if any.
    pub paths: Vec<String>,
    /// Words that a path must have, where `paths` is empty.
    pub scope: Vec<String>,
}

/// A record as a finding cites it. Every text is one short line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Citation {
    pub record_id: String,
    pub kind: String,
    pub statement: String,
    pub reason: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Target {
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
            Target::Pattern(pattern) => format!("the pattern `{pattern}`"),
        };
        let limit = match (&self.paths[..], &self.scope[..]) {
            ([], []) => String::new(),
            ([], scope) => format!(" in paths with the words \"{}\"", scope.join(" ")),
            (paths, _) => format!(" in {}", paths.join(", ")),
        };
        line(&(what + &limit), 400)
    }

    pub(super) fn covers(&self, path: &str) -> bool {
        if !self.paths.is_empty() {
            return self.paths.iter().any(|limit| paths::is_within(path, limit));
        }
        // A manifest's own name says nothing of its purpose.
        let telling = path.trim_end_matches("package.json").trim_end_matches("requirements.txt");
        self.scope.iter().flat_map(|word| stems(word)).all(|stem| stems(telling).contains(&stem))
    }
}
