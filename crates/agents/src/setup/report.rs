//! What a run did, and what it leaves to the user.

use forge_base::Problem;
use serde::Serialize;

use crate::Client;
use crate::config::Part;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub changes: Vec<Change>,
    /// The files that a removal left alone, because a commit holds Forge's entry.
    pub kept: Vec<Kept>,
    pub steps: Vec<Step>,
    /// One for each file that had to be left alone.
    pub problems: Vec<Problem>,
}

#[derive(Debug, Serialize)]
pub struct Change {
    /// Relative to the project, or to `~`.
    pub path: String,
    pub action: Action,
    pub part: Part,
    /// A second part in the same file.
    #[serde(skip)]
    pub also: Option<Part>,
    pub clients: Vec<Client>,
}

#[derive(Debug, Serialize)]
pub struct Kept {
    pub path: String,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Edit,
    Delete,
}

#[derive(Debug, Serialize)]
pub struct Step {
    pub client: Client,
    pub text: String,
}

pub fn name_taken(path: &str) -> Problem {
    Problem::new(format!("`{path}` already has a server named `forge`, which runs another program"))
        .with_hint("remove or rename that entry and run `forge setup` again")
}
