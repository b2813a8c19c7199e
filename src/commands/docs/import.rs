use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use forge_app::Context;
use forge_base::Problem;
use forge_docs::okf::{Error, Filter, Import, Input, Issue, Output, Progress, Remote, Timestamps};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::{Value, json};

use super::{Outcome, flags, plain, report, shell_word};
use crate::ui::Ui;

/// Of each kind. `--json` has them all.
const SHOWN_WARNINGS: usize = 10;

/// Make a bundle from files, an Obsidian vault or a Git repository
///
/// Reads Markdown, MDX, HTML and text. Wikilinks become Markdown links; one that is missing or ambiguous is left as
/// typed, with a warning. The same source gives the same bundle, which is built beside `--out` and then swapped in.
#[derive(clap::Args)]
pub(super) struct Args {
    /// A file, a folder or a Git URL
    #[arg(value_hint = clap::ValueHint::AnyPath)]
    source: PathBuf,

    /// The folder to write the bundle to
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out: PathBuf,

    /// Replace that folder if it is not empty
    #[arg(long)]
    force: bool,

    /// Take only this folder of the source
    #[arg(long, value_name = "PATH")]
    subdir: Option<String>,

    /// The branch, tag or commit of a Git source
    #[arg(long = "ref", value_name = "REV")]
    revision: Option<String>,

    /// Take only paths that match this glob or /regex/
    #[arg(long, value_name = "PATTERN")]
    include: Vec<String>,

    /// Leave out paths that match this glob or /regex/
    #[arg(long, value_name = "PATTERN")]
    exclude: Vec<String>,

    /// The bundle's title [default: the source's name]
    #[arg(long, value_name = "NAME", visible_alias = "title")]
    source_name: Option<String>,

    /// Give every concept the same fixed timestamp
    #[arg(long)]
    stable_timestamps: bool,

    /// With --force, replace even a folder that holds the source, the project or your home
    #[arg(long)]
    dangerously_allow_unsafe_output: bool,
}

pub(super) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let filter = Filter::new(&args.include, &args.exclude);
    ui.warn(&filter.faults().map(Problem::new).collect::<Vec<_>>());
    let import = Import {
        input: input(&args, context)?,
        subfolder: args.subdir,
        filter,
        title: args.source_name,
        timestamps: if args.stable_timestamps { Timestamps::Fixed } else { Timestamps::OfChange },
        output: Output {
            allow_unsafe: args.dangerously_allow_unsafe_output,
            ..flags::output(args.out.clone(), args.force, context)
        },
    };
    let imported = {
        let bar = if ui.is_json() { ProgressBar::hidden() } else { ProgressBar::no_length() };
        let bar = bar.with_finish(ProgressFinish::AndClear);
        import.run(&|progress| draw(&bar, progress)).map_err(explain)?
    };

    if !ui.is_json() {
        warn(&imported.warnings, ui);
    }
    let out = args.out.to_string_lossy();
    let unchanged = match imported.unchanged_count {
        0 => String::new(),
        count => format!("Unchanged: {count}\n"),
    };
    report(
        ui,
        || {
            let warnings: Value = imported.warnings.iter().map(diagnostic).collect();
            json!({
                "conceptCount": imported.concept_count,
                "unchangedCount": imported.unchanged_count,
                "outDir": out,
                "warnings": warnings,
            })
        },
        || format!("Concepts: {} written\n{unchanged}Output: {}\n", imported.concept_count, plain(&out)),
    );
    ui.hint(&format!("try it with `forge docs search QUERY {}`", shell_word(&out)));
    Ok(())
}

/// A web address is taken for a Git repository, though it may be a page.
fn explain(error: Error) -> Problem {
    let is_web = matches!(&error, Error::Git { url, .. } if url.starts_with("http") && !url.ends_with(".git"));
    let problem = Problem::from(error);
    let hint = problem.hint.as_ref().filter(|_| is_web);
    let hint = hint.map(|hint| format!("for a website, use `forge docs add NAME URL`; for a repository, {hint}"));
    Problem { hint: hint.or(problem.hint), ..problem }
}

fn input(args: &Args, context: &Context) -> Result<Input, Problem> {
    let path = context.directory.join(&args.source);
    match args.source.to_str().and_then(|url| Remote::new(url, args.revision.clone())).filter(|_| !path.exists()) {
        Some(remote) => Ok(Input::Git(remote)),
        None if args.revision.is_some() => {
            Err(Problem::new("`--ref` needs a Git URL")
                .with_hint("for a repository on this machine, use `file:///path`"))
        }
        None => Ok(Input::Path(path)),
    }
}

fn draw(bar: &ProgressBar, progress: Progress) {
    let style =
        |template: &str| ProgressStyle::with_template(template).expect("a valid template").progress_chars("=> ");
    let (stage, done, total) = match progress {
        Progress::Fetching => {
            // Nothing is redrawn meanwhile, since Git may be asking for a password.
            bar.set_style(style("Fetching with Git"));
            return bar.tick();
        }
        Progress::Reading { done, total } => ("Reading", done, total),
        Progress::Writing { done, total } => ("Writing", done, total),
    };
    if done == 0 && !bar.is_hidden() {
        bar.set_style(style(&format!("{stage} [{{bar:30}}] {{pos}}/{{len}}")));
        bar.set_length(total as u64);
        bar.enable_steady_tick(Duration::from_millis(100));
    }
    bar.set_position(done as u64);
}

fn warn(warnings: &[Issue], ui: &Ui) {
    let mut counts = BTreeMap::new();
    for issue in warnings {
        let count = counts.entry(issue.code).or_insert(0);
        *count += 1;
        // Links can fail by the thousand. A file that was lost or misread is always named.
        if *count <= SHOWN_WARNINGS || issue.raw_target.is_none() {
            ui.warn(&[Problem::new(format!("{}: {}", issue.path.as_deref().unwrap_or_default(), issue.message))]);
        }
    }
    if !counts.is_empty() {
        let by_code: Vec<String> = counts.iter().map(|(code, count)| format!("{count} {code}")).collect();
        let is_cut = counts.values().any(|count| *count > SHOWN_WARNINGS);
        let hint = is_cut.then(|| "`--json` lists every warning".to_owned());
        ui.warn(&[Problem { message: format!("in all, {}", by_code.join(", ")), hint }]);
    }
}

/// An import's warning names a source, where a validation's names a file of the bundle.
fn diagnostic(issue: &Issue) -> Value {
    let Value::Object(fields) = json!(issue) else { unreachable!("an issue is an object") };
    fields.into_iter().map(|(key, value)| (if key == "path" { "sourcePath".to_owned() } else { key }, value)).collect()
}
