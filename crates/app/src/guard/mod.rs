//! The guard: holds changes and tool calls against the rules that the project's records lay down.

mod checks;
mod message;
mod review;
mod rules;
mod tool;
mod turn;

use forge_base::{Problem, budget};
use forge_code::guard::{self as engine, Changes, Fork};

use crate::{Context, Memory};

pub use forge_code::guard::{Citation, Finding, Report, Rule};

pub use self::checks::{NewChecks, Tried, in_words, survey, try_example};
pub use self::review::Loosened;
pub use self::rules::Rules;
pub use self::tool::{Trial, try_command};
pub(crate) use self::tool::{after_tool, before_tool};
pub(crate) use self::turn::{begin_turn, end_turn};

/// What to hold against the rules.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// Only the rules are wanted.
    Nothing,
    WorkingTree,
    Staged,
    /// All since the branch left this revision, whose rules apply too.
    Since(&'a str),
    /// Every file, as if it were new.
    Tree,
}

pub struct Checked {
    pub rules: Vec<Rule>,
    /// Its warnings include those about the records.
    pub report: Report,
    pub loosened: Vec<Loosened>,
    /// The project's folder within its repository.
    pub folder: String,
}

pub fn check(context: &Context, subject: Subject<'_>) -> Result<Checked, Problem> {
    let store = context.store()?;
    let memory = Memory::read(&store, &context.home)?;
    let project = &memory.project;
    let Rules { all: mut rules, problems, .. } = Rules::of(&memory.model, project);
    let mut loosened = Vec::new();
    let mut report = match subject {
        Subject::Nothing => Report::default(),
        Subject::WorkingTree => engine::check_changes(project, &rules, Changes::WorkingTree)?,
        Subject::Staged => engine::check_changes(project, &rules, Changes::Staged)?,
        Subject::Tree => engine::check_tree(project, &rules)?,
        Subject::Since(revision) => {
            let fork = Fork::from(project, revision)?;
            loosened = review::join_base(&store, &memory, &fork, &mut rules)?;
            engine::check_changes(project, &rules, Changes::Since(&fork))?
        }
    };
    let warnings = budget::warnings(&memory.warnings).into_iter().map(Problem::new);
    report.warnings.splice(..0, warnings.chain(problems.iter().map(|problem| rules::warning(problem))));
    Ok(Checked { rules, report, loosened, folder: project.repository().map_or("", |git| git.folder()).to_owned() })
}
