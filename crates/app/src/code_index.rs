//! Updating the code index and searching it.

mod keeper;

use std::path::Path;

use forge_base::Problem;
use forge_base::budget::line;
use forge_code::{Effort, Index, Wait};
pub use forge_code::{Match, Skip, Summary};
use forge_store::Project;

pub use self::keeper::Keeper;
use crate::Context;

/// Endings that mark even a bare name as a file. `js` is not one, since many technologies end so.
const SOURCE_ENDINGS: [&str; 12] = ["cpp", "cs", "go", "java", "jsx", "kt", "php", "py", "rb", "rs", "ts", "tsx"];

#[derive(Clone, Copy)]
pub enum Progress {
    Indexing { done: usize, total: usize },
    AskingCortex,
}

pub struct Search<'a> {
    /// A statement, words or a file's path.
    pub query: &'a str,
    pub limit: usize,
    pub rebuild: bool,
    pub asks_cortex: bool,
}

pub struct Matches {
    pub matches: Vec<Match>,
    /// How many there are without the limit.
    pub total: usize,
    pub index: Summary,
    pub warnings: Vec<Problem>,
}

pub fn update(context: &Context, rebuild: bool, progress: &dyn Fn(Progress)) -> Result<Summary, Problem> {
    Ok(updated_index(context.store()?.project(), rebuild, progress)?.1)
}

pub fn search(context: &Context, search: &Search<'_>, progress: &dyn Fn(Progress)) -> Result<Matches, Problem> {
    let store = context.store()?;
    let root = store.project().root();
    let typed = search.query.trim();
    if typed.is_empty() {
        return Err(Problem::new("the query is blank").with_hint("give a statement, a few words or a file's path"));
    }
    let file = project_file(&context.directory.join(typed), root);
    let is_path = file.is_some() || looks_like_path(typed);
    let query = file.as_deref().unwrap_or(typed);

    let in_index = |rebuild| {
        let (index, summary) = updated_index(store.project(), rebuild, progress)?;
        let (matches, total) = index.map(|index| index.search(query, search.limit)).transpose()?.unwrap_or_default();
        Ok::<_, Problem>(Matches { matches, total, index: summary, warnings: Vec::new() })
    };
    // Damage may show only when that part of the index is read.
    let mut found = in_index(search.rebuild).or_else(|_| in_index(true))?;

    // The index takes a path that it lacks for words, and so answers with other files.
    if is_path && !found.matches.iter().any(|found| is_named(found, query)) {
        if !root.join(query).exists() && !context.directory.join(query).exists() {
            return Err(Problem::new(format!("there is no file `{}`", line(query, 300)))
                .with_hint("give a path from here or from the project's root, or words to search for"));
        }
        found.matches.clear();
        found.total = 0;
    }
    if search.asks_cortex && !is_path && context.code.cortex.program().is_some() {
        progress(Progress::AskingCortex);
        match context.code.cortex.search(root, query, Wait::ForStart) {
            Ok(more) => found.join(more, search.limit),
            Err(problem) => found.warnings.push(problem),
        }
    }
    Ok(found)
}

impl Matches {
    /// Cortex gets up to half of the places, and any that are free.
    fn join(&mut self, mut more: Vec<Match>, limit: usize) {
        self.total += more.len();
        more.truncate((limit / 2).max(limit - self.matches.len()));
        self.matches.truncate(limit - more.len());
        self.matches.extend(more);
    }
}

fn updated_index(
    project: &Project,
    from_scratch: bool,
    progress: &dyn Fn(Progress),
) -> Result<(Option<Index>, Summary), Problem> {
    let progress = |done, total| progress(Progress::Indexing { done, total });
    Index::update(project, Effort { deadline: None, from_scratch, progress: &progress })
}

/// The path from `root`, if it is a file there.
fn project_file(path: &Path, root: &Path) -> Option<String> {
    let file = path.canonicalize().ok().filter(|file| file.is_file())?;
    Some(file.strip_prefix(root.canonicalize().ok()?).ok()?.to_str()?.replace('\\', "/"))
}

/// Routes, packages and such words as `CI/CD` have slashes too, but no file's ending.
fn looks_like_path(query: &str) -> bool {
    let ending = query.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_ending = !ending.is_empty() && ending.chars().all(|c| c.is_ascii_alphabetic());
    let has_folder = query.contains(['/', '\\']) && !query.contains("://") && !query.starts_with('@');
    !query.contains(char::is_whitespace) && (is_ending && has_folder || SOURCE_ENDINGS.contains(&ending))
}

/// Whether a match is in the file that ends so, or is something of that very name, such as a dependency.
fn is_named(found: &Match, path: &str) -> bool {
    let path = path.trim_start_matches("./").replace('\\', "/");
    Path::new(&found.file).ends_with(&path) || found.name.ends_with(&path)
}
