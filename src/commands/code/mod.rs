//! `forge code`, and what other commands need of the index.

mod keeper;
mod path;

use forge_app::Context;
use forge_base::Problem;
use forge_base::budget::line;
use forge_code::{Cortex, Effort, Index, Match, Skip, Summary, Wait};
use forge_store::Store;
use serde_json::{Map, Value, json};

use super::{Outcome, text_or_stdin};
use crate::ui::{FAINT, STRONG, Ui, count};

pub(super) use self::keeper::Keeper;

const SKIPPED_SHOWN: usize = 20;

/// Find the code that a statement or a few words bear on
///
/// A technology finds what does its job now: manifests, images, the files that import it, and for a database the
/// migrations. Other words find symbols, tables and environment variables. A file's path gives its outline.
#[derive(clap::Args)]
#[command(after_long_help = "\
Examples:
  forge code \"let's switch to PostgreSQL\"
  forge code invoice total
  forge code src/db/pool.ts")]
pub(crate) struct Args {
    /// A statement, words or a path; `-` reads them from stdin
    #[arg(required_unless_present_any = ["update", "rebuild"])]
    query: Vec<String>,

    /// The most matches to show
    #[arg(long, short = 'n', value_name = "N", default_value = "20")]
    limit: std::num::NonZeroUsize,

    /// Only bring the index up to date, and say what it holds and skips
    #[arg(long, conflicts_with = "query")]
    update: bool,

    /// Build the index again from nothing
    #[arg(long)]
    rebuild: bool,

    /// Do not ask Cortex, which takes seconds to start
    #[arg(long)]
    no_cortex: bool,
}

pub(super) fn cortex(context: &Context) -> Cortex {
    Cortex::new(std::env::var_os("PATH"), context.home.user.clone())
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let (store, query) = (context.store()?, text_or_stdin(args.query.join(" "))?);
    let root = store.project().root();
    if args.query.is_empty() {
        let (_, summary) = update(&store, args.rebuild, ui)?;
        ui.report(|| json!({"index": summary_json(&summary)}), || describe(&summary));
        return Ok(());
    }
    if query.trim().is_empty() {
        return Err(Problem::new("the query is blank").with_hint("give a statement, a few words or a file's path"));
    }
    // A path typed in a subfolder means the file there.
    let file = context.directory.join(query.trim()).canonicalize().ok().filter(|path| path.is_file());
    let file =
        file.and_then(|file| Some(file.strip_prefix(root.canonicalize().ok()?).ok()?.to_str()?.replace('\\', "/")));
    let is_path = file.is_some() || path::is_plain(query.trim());
    let cortex = if args.no_cortex || is_path { Cortex::default() } else { cortex(context) };
    let query = file.unwrap_or(query);

    let search = |from_scratch| {
        let (index, summary) = update(&store, from_scratch, ui)?;
        let found = index.map(|index| index.search(&query, args.limit.get())).transpose()?;
        Ok::<_, Problem>((found.unwrap_or_default(), summary))
    };
    // Damage may show only when that part of the index is read.
    let ((mut matches, mut total), summary) = search(args.rebuild).or_else(|_| search(true))?;
    // The index takes a path that it lacks for words, and so answers with other files.
    if is_path && !matches.iter().any(|found| path::names(query.trim(), found)) {
        if [root, &context.directory].iter().all(|folder| !folder.join(query.trim()).exists()) {
            let problem = Problem::new(format!("there is no file `{}`", line(&query, 300)));
            return Err(problem.with_hint("give a path from here or from the project's root, or words to search for"));
        }
        (matches, total) = (Vec::new(), 0);
    }
    let waiting = cortex.program().map(|_| ui.spinner("Asking Cortex"));
    let joined = cortex.search(root, &query, Wait::ForStart);
    waiting.inspect(|spinner| spinner.finish_and_clear());
    let (mut joined, warnings) =
        joined.map_or_else(|problem| (Vec::new(), vec![problem]), |joined| (joined, Vec::new()));
    total += joined.len();
    joined.truncate((args.limit.get() / 2).max(args.limit.get() - matches.len()));
    matches.truncate(args.limit.get() - joined.len());
    matches.extend(joined);

    ui.warn(&warnings);
    let matches_json = || matches.iter().map(Match::to_json).collect::<Value>();
    ui.report(
        || json!({"matches": matches_json(), "total": total, "index": summary_json(&summary), "warnings": warnings}),
        || matches.iter().map(|found| show(found, "")).collect(),
    );
    match total - matches.len() {
        _ if total == 0 => ui.hint(&format!("nothing matches in {}", count(summary.files, "indexed file"))),
        0 => {}
        rest => ui.hint(&format!("{rest} more; `--limit {total}` shows all")),
    }
    if !summary.skipped.is_empty() && (summary.changed > 0 || total == 0) {
        ui.hint(&format!("{}; `forge code --update` lists them", skipped(&summary)));
    }
    Ok(())
}

fn update(store: &Store, from_scratch: bool, ui: &Ui) -> Result<(Option<Index>, Summary), Problem> {
    let bar = std::cell::OnceCell::new();
    let progress = |done: usize, total: usize| {
        if total > 200 {
            bar.get_or_init(|| ui.count_bar("Indexing", total as u64)).set_position(done as u64);
        }
    };
    let updated = Index::update(store.project(), Effort { deadline: None, from_scratch, progress: &progress });
    bar.get().inspect(|bar| bar.finish_and_clear());
    updated
}

/// For a command that is about to record something.
pub(super) fn refresh(store: &Store, ui: &Ui) {
    ui.warn(forge_code::refresh(store.project()).1.as_slice());
}

/// The code that a command's new records bear on.
pub(super) fn related(matches: &[Match]) -> String {
    let heading = if matches.is_empty() { "" } else { "Related code:\n" };
    heading.to_owned() + &matches.iter().map(|found| show(found, "  ")).collect::<String>()
}

fn show(found: &Match, indent: &str) -> String {
    let links = found.relationships.iter().map(|link| format!("{indent}    {FAINT}{}{FAINT:#}\n", line(link, 400)));
    format!("{indent}{STRONG}{}{STRONG:#}  {}\n{}", found.place(), found.summary(), links.collect::<String>())
}

fn counts(summary: &Summary) -> [(&'static str, usize); 5] {
    Skip::ALL.map(|reason| (reason.name(), summary.skipped.iter().filter(|(_, skip)| *skip == reason).count()))
}

fn skipped(summary: &Summary) -> String {
    let reasons =
        counts(summary).into_iter().filter(|(_, count)| *count > 0).map(|(name, count)| format!("{count} {name}"));
    format!("{} skipped: {}", count(summary.skipped.len(), "file"), reasons.collect::<Vec<_>>().join(", "))
}

fn summary_json(summary: &Summary) -> Value {
    let skipped = Map::from_iter(counts(summary).map(|(name, count)| (name.to_owned(), count.into())));
    json!({"files": summary.files, "lines": summary.lines, "changed": summary.changed, "skipped": skipped})
}

fn describe(summary: &Summary) -> String {
    let (files, lines) = (count(summary.files, "file"), count(summary.lines as usize, "line"));
    let mut text = format!("The index holds {files} with {lines}; {} changed\n", summary.changed);
    if !summary.skipped.is_empty() {
        text += &format!("{}\n", skipped(summary));
    }
    // What could be mended comes first.
    let mut listed: Vec<_> = summary.skipped.iter().collect();
    listed.sort_by_key(|(_, skip)| std::cmp::Reverse(*skip));
    text.extend(
        listed.iter().take(SKIPPED_SHOWN).map(|(path, skip)| format!("  {:<11}{}\n", skip.name(), line(path, 300))),
    );
    if listed.len() > SKIPPED_SHOWN {
        text += &format!("  and {} more\n", listed.len() - SKIPPED_SHOWN);
    }
    text
}
