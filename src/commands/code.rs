//! `forge code`, and what other commands need of the index.

use std::cell::OnceCell;

use forge_app::Context;
use forge_app::code_index::{self, Match, Matches, Progress, Search, Skip, Summary};
use forge_base::budget::line;
use serde_json::{Map, Value, json};

use super::{Outcome, text_or_stdin};
use crate::ui::{FAINT, STRONG, Ui, count};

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

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    if args.query.is_empty() {
        let summary = with_progress(ui, |progress| code_index::update(context, args.rebuild, progress))?;
        ui.report(|| json!({"index": summary_json(&summary)}), || describe(&summary));
        return Ok(());
    }
    let query = text_or_stdin(args.query.join(" "))?;
    let search = Search { query: &query, limit: args.limit.get(), rebuild: args.rebuild, asks_cortex: !args.no_cortex };
    let Matches { matches, total, index: summary, warnings } =
        with_progress(ui, |progress| code_index::search(context, &search, progress))?;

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

fn with_progress<T>(ui: &Ui, work: impl FnOnce(&dyn Fn(Progress)) -> T) -> T {
    let bar = OnceCell::new();
    let spinner = OnceCell::new();
    let done = work(&|progress| match progress {
        Progress::Indexing { total: ..=200, .. } => {}
        Progress::Indexing { done, total } => {
            bar.get_or_init(|| ui.count_bar("Indexing", total as u64)).set_position(done as u64);
        }
        Progress::AskingCortex => {
            bar.get().inspect(|bar| bar.finish_and_clear());
            spinner.get_or_init(|| ui.spinner("Asking Cortex"));
        }
    });
    bar.get().into_iter().chain(spinner.get()).for_each(|bar| bar.finish_and_clear());
    done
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
    let files = count(summary.files, "file");
    let lines = count(summary.lines as usize, "line");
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
