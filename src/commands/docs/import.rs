use std::collections::BTreeMap;
use std::path::PathBuf;

use forge_app::Context;
use forge_app::docs::{self, Import, Issue, OutputFolder, shell_word};
use forge_base::Problem;
use serde_json::{Value, json};

use super::{Outcome, flags, plain, report, with_progress};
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
    let import = Import {
        input: args.source,
        revision: args.revision,
        subfolder: args.subdir,
        filter: flags::filter(&args.include, &args.exclude, ui),
        title: args.source_name,
        timestamps: flags::timestamps(args.stable_timestamps),
    };
    let out = OutputFolder { path: args.out, force: args.force, allow_unsafe: args.dangerously_allow_unsafe_output };
    let imported = with_progress(ui, |progress| docs::import(context, &import, &out, progress))?;
    if !ui.is_json() {
        warn(&imported.warnings, ui);
    }
    let out = out.path.to_string_lossy();
    let unchanged = match imported.unchanged_count {
        0 => String::new(),
        count => format!("Unchanged: {count}\n"),
    };
    let by_extension = |(extension, count): (&String, &usize)| match extension.as_str() {
        "" => format!("{count} without an extension"),
        _ => format!("{count} .{}", plain(extension)),
    };
    let left_out = match imported.left_out.iter().map(by_extension).collect::<Vec<_>>().join(", ") {
        counts if counts.is_empty() => counts,
        counts => format!("Left out: {counts}\n"),
    };
    report(
        ui,
        || {
            let warnings: Value = imported.warnings.iter().map(diagnostic).collect();
            json!({
                "conceptCount": imported.concept_count,
                "unchangedCount": imported.unchanged_count,
                "leftOut": imported.left_out, "outDir": out,
                "warnings": warnings,
            })
        },
        || format!("Concepts: {} written\n{unchanged}{left_out}Output: {}\n", imported.concept_count, plain(&out)),
    );
    ui.hint(&format!("try it with `forge docs search QUERY {}`", shell_word(&out)));
    Ok(())
}

pub(super) fn warn(warnings: &[Issue], ui: &Ui) {
    let mut counts = BTreeMap::new();
    for issue in warnings {
        let count = counts.entry(issue.code).or_insert(0);
        *count += 1;
        // Links can fail by the thousand. A file that was lost or misread is always named.
        if *count <= SHOWN_WARNINGS || issue.raw_target.is_none() {
            ui.warn(&[Problem::new(issue.to_string())]);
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
