//! The flags with which `add` and `edit` take a record's checks.

use forge_app::Project;
use forge_app::guard::{self, NewChecks};
use forge_app::records::Outcome;
use serde_json::Value;

use crate::ui::Ui;

pub(super) const HELP: &str = "\
A check has one of these keys. Each value is a text or a list:
  command     A command that starts with these words; `with` and `without` name arguments
  edit        Files that an agent must not write by hand
  create      Files that must not be added
  change      Files that must not be changed or removed, or only together with one of `needs`
  dependency  A package; \"*\" is any new one
  import      A module, or its path in the project
  code        An ast-grep pattern
  text        Whole words in a line, or an /expression/
  run         A command that must follow an edit
`in` and `except` limit the files of all but `command`.";

#[derive(clap::Args)]
pub(super) struct Flags {
    /// What breaks it, in YAML, such as '{command: git push, with: [--force, -f]}'
    #[arg(long, value_name = "CHECK")]
    check: Vec<String>,
    /// An example that the checks must catch: a command, or '{path: a.py, content: "print(1)"}'
    #[arg(long, value_name = "EXAMPLE", requires = "check")]
    breaks: Vec<String>,
    /// An example that they must allow
    #[arg(long, value_name = "EXAMPLE", requires = "check")]
    keeps: Vec<String>,
}

impl Flags {
    pub(super) fn given(&self) -> NewChecks {
        let checks = if self.check.is_empty() { Value::Null } else { self.check.clone().into() };
        NewChecks { checks, breaks: self.breaks.clone().into(), keeps: self.keeps.clone().into() }
    }
}

/// What each check of the outcome's record rules out, and how often the project has that already.
pub(super) fn survey(project: &Project, outcome: &Outcome) -> Vec<String> {
    let record = outcome.effects.iter().find(|effect| effect.is_capture());
    record.map(|effect| guard::survey(project, &effect.record)).unwrap_or_default()
}

pub(super) fn with_survey(mut json: Value, survey: &[String]) -> Value {
    if !survey.is_empty() {
        json["checks"] = survey.into();
    }
    json
}

pub(super) fn show(ui: &Ui, survey: &[String]) {
    survey.iter().for_each(|line| ui.say(format!("  It {line}")));
}
