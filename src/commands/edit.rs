use std::io::Write;
use std::process::Command;

use forge_app::guard::NewChecks;
use forge_app::records::{self, Edit, Key, Kind, Named};
use forge_app::{Context, Store};
use forge_base::Problem;

use super::add::{ScopeName, in_project};
use super::checks;
use super::{Outcome, effects, not_blank};
use crate::ui::Ui;

/// Change a record's words, kind, scope, files or checks
///
/// With no flag, the record opens in $VISUAL or $EDITOR. It keeps its id and its commitment. A candidate is recorded in
/// its new words.
#[derive(clap::Args)]
#[command(after_long_help = "\
Examples:
  forge edit con_7k2m --statement \"Python packages are installed with uv\"
  forge edit con_7k2m --scope team    # share what only you had
  forge edit con_7k2m --file src/billing --file \"*.sql\"")]
pub(crate) struct Args {
    /// Its id, the start of that, or words that only it has
    #[arg(value_parser = not_blank)]
    id: String,

    /// Its new words
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    statement: Option<String>,

    /// Its new reason; an empty one removes it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,

    /// What it is
    #[arg(long, value_enum, ignore_case = true)]
    kind: Option<KindName>,

    /// Who it is for
    #[arg(long, value_enum, ignore_case = true)]
    scope: Option<ScopeName>,

    /// A file, folder or glob that it applies to, in place of those that it had
    #[arg(long, value_name = "PATH", value_parser = not_blank, value_hint = clap::ValueHint::AnyPath)]
    file: Vec<String>,

    /// Let it apply to all files
    #[arg(long, conflicts_with = "file")]
    all_files: bool,

    /// A word or phrase that a request would hold when it matters, in place of those that it had
    #[arg(long, value_name = "WORDS", value_parser = not_blank)]
    cue: Vec<String>,
    #[command(flatten)]
    checks: checks::Flags,
    /// Take its checks away. `--check` replaces them
    #[arg(long, conflicts_with = "check")]
    no_checks: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum KindName {
    Decision,
    Constraint,
    Rejection,
    #[value(alias = "question")]
    Exploration,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let store = context.store()?;
    let edit = of_flags(&args, context, &store)?;
    let given = args.checks.given();
    let outcome = if edit.is_empty() && given.is_empty() {
        in_editor(&args.id, &store)?
    } else {
        records::edit(&store, &args.id, &edit, &given)?
    };
    let survey =
        if edit.is_empty() || !given.is_empty() { checks::survey(store.project(), &outcome) } else { Vec::new() };
    ui.warn(&outcome.warnings);
    ui.report(
        || checks::with_survey(outcome.to_json(), &survey),
        || outcome.effects.iter().map(effects::sentence).collect(),
    );
    checks::show(ui, &survey);
    effects::hint(ui, &outcome.effects);
    Ok(())
}

fn of_flags(args: &Args, context: &Context, store: &Store) -> Result<Edit, Problem> {
    let mut edit = Edit::default();
    let root = store.project().root();
    edit.scope = args.scope.map(Into::into);
    edit.kind = args.kind.map(|kind| match kind {
        KindName::Decision => Kind::Decision,
        KindName::Constraint => Kind::Constraint,
        KindName::Rejection => Kind::Rejection,
        KindName::Exploration => Kind::Exploration,
    });
    if let Some(statement) = &args.statement {
        edit.set_statement(statement)?;
    }
    if let Some(reason) = &args.reason {
        edit.set_reason(reason)?;
    }
    if args.all_files || !args.file.is_empty() {
        edit.set(Key::RelatedFiles, in_project(&args.file, context), root)?;
    }
    if args.no_checks {
        edit.set_checks(&[]);
    }
    if !args.cue.is_empty() {
        edit.set(Key::Cues, args.cue.clone(), root)?;
    }
    Ok(edit)
}

fn in_editor(hint: &str, store: &Store) -> Result<records::Outcome, Problem> {
    let (record, version) = records::find_editable(store, hint)?;
    let editor =
        ["VISUAL", "EDITOR"].into_iter().find_map(|name| std::env::var(name).ok().filter(|it| !it.trim().is_empty()));
    let editor = editor.ok_or_else(|| {
        Problem::new("no editor is set, and no flag says what to change")
            .with_hint("set EDITOR, or give `--statement`, `--reason`, `--kind`, `--scope` or `--file`")
    })?;
    let mut file = tempfile::Builder::new().prefix("forge-edit-").suffix(".md").tempfile()?;
    file.write_all(Edit::form(&record).as_bytes())?;
    let path = file.into_temp_path();

    // As Git does, so that the variable can hold arguments.
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    match cfg!(windows) {
        true => command.args(["/C", &editor]),
        false => command.args(["-c", &format!("{editor} \"$@\""), &editor]),
    };
    if !command.arg(&path).status().is_ok_and(|status| status.success()) {
        return Err(Problem::new(format!("the editor `{editor}` failed, so nothing was changed"))
            .with_hint("check VISUAL and EDITOR, or change the record with flags"));
    }
    let saved = std::fs::read(&path)?;
    let edit = Edit::of_form(&saved, &record, store.project().root()).map_err(Problem::from);
    edit.and_then(|edit| records::edit(store, Named::as_seen(&record.id, &version), &edit, &NewChecks::default()))
        .map_err(|problem| {
            let kept = path.keep().map(|path| format!("; your text is in `{}`", path.display())).unwrap_or_default();
            Problem { message: problem.message + &kept, ..problem }
        })
}
