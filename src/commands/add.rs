use forge_app::Context;
use forge_app::records::{self, AddAs, Addition, Key, Kind, Scope};
use forge_base::Problem;
use forge_base::budget::line;
use serde_json::json;

use super::checks;
use super::{Outcome, code, effects, not_blank, text_or_stdin};
use crate::ui::Ui;

/// Record a decision, constraint, rejection, open question, goal or note
///
/// It is recorded as your commitment, unless you pass --leaning. If it clashes with an earlier record, both stay and a
/// tension names the clash.
#[derive(clap::Args)]
#[command(after_long_help = format!("{}\n\n\
Examples:
  forge add \"Orders are stored in PostgreSQL\" --reason \"Refunds need transactions\"
  forge add \"No Firebase\" --kind rejection --reason \"Vendor lock-in\"
  forge add \"Amounts are integer cents\" --kind constraint --file src/billing --forbid f64
  forge add \"Never force push\" --check '{{command: git push, with: [--force, -f]}}' --breaks 'git push -f'", checks::HELP))]
pub(crate) struct Args {
    /// One statement; `-` reads it from stdin
    text: String,

    /// What it is [default: inferred from the text]
    #[arg(long, value_enum, ignore_case = true)]
    kind: Option<KindName>,

    /// Who it is for
    #[arg(long, value_enum, ignore_case = true, default_value = "team")]
    scope: ScopeName,

    /// Record it as favoured, and not yet decided
    #[arg(long)]
    leaning: bool,

    /// Why
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,

    /// The record that it replaces
    #[arg(long, value_name = "ID", value_parser = not_blank)]
    supersedes: Vec<String>,

    /// A record that it rests on; three dependents lock a decision
    #[arg(long, value_name = "ID", value_parser = not_blank)]
    depends_on: Vec<String>,

    /// A file, folder or glob that it applies to
    #[arg(long, value_name = "PATH", value_parser = not_blank, value_hint = clap::ValueHint::AnyPath)]
    file: Vec<String>,

    /// Text that code must not contain, or a regular expression between slashes
    #[arg(long, value_name = "PATTERN", value_parser = not_blank, allow_hyphen_values = true)]
    forbid: Vec<String>,
    #[command(flatten)]
    checks: checks::Flags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum KindName {
    Decision,
    Constraint,
    Rejection,
    #[value(alias = "question")]
    Exploration,
    Goal,
    Success,
    InScope,
    OutOfScope,
    Note,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(super) enum ScopeName {
    /// Whoever has the repository
    Team,
    /// You, in this project
    Me,
    /// You, in every project
    Everywhere,
}

impl From<ScopeName> for Scope {
    fn from(name: ScopeName) -> Self {
        match name {
            ScopeName::Team => Self::Team,
            ScopeName::Me => Self::Me,
            ScopeName::Everywhere => Self::Everywhere,
        }
    }
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let text = text_or_stdin(args.text.clone())?;
    let kind = match args.kind {
        None => None,
        Some(KindName::Decision) => Some(AddAs::Record(Kind::Decision)),
        Some(KindName::Constraint) => Some(AddAs::Record(Kind::Constraint)),
        Some(KindName::Rejection) => Some(AddAs::Record(Kind::Rejection)),
        Some(KindName::Exploration) => Some(AddAs::Record(Kind::Exploration)),
        Some(KindName::Goal) => Some(AddAs::Record(Kind::Goal)),
        Some(KindName::Success) => Some(AddAs::GoalItem(Key::SuccessCriteria)),
        Some(KindName::InScope) => Some(AddAs::GoalItem(Key::InScope)),
        Some(KindName::OutOfScope) => Some(AddAs::GoalItem(Key::OutOfScope)),
        Some(KindName::Note) => return note(&args, &text, context, ui),
    };
    let files = in_project(&args.file, context);
    let addition = Addition {
        text: &text,
        kind,
        scope: args.scope.into(),
        leaning: args.leaning,
        reason: args.reason.as_deref(),
        supersedes: args.supersedes.iter().map(String::as_str).collect(),
        depends_on: args.depends_on.iter().map(String::as_str).collect(),
        files: files.iter().map(String::as_str).collect(),
        forbids: args.forbid.iter().map(String::as_str).collect(),
        ..Addition::default()
    };
    let outcome = records::add(context, addition, &args.checks.given())?;
    let survey =
        if args.checks.given().is_empty() { Vec::new() } else { checks::survey(context.store()?.project(), &outcome) };
    ui.warn(&outcome.warnings);
    let missing =
        args.file.iter().filter(|file| !file.contains(['*', '?', '{']) && !context.directory.join(file).exists());
    ui.warn(&missing.map(|file| Problem::new(format!("there is no `{}` yet", line(file, 200)))).collect::<Vec<_>>());
    ui.report(
        || {
            checks::with_survey(
                outcome.to_json_with_class(outcome.effects.first().map(|effect| effect.class())),
                &survey,
            )
        },
        || outcome.effects.iter().map(effects::sentence).collect::<String>() + &code::related(&outcome.code),
    );
    checks::show(ui, &survey);
    effects::hint(ui, &outcome.effects);
    Ok(())
}

/// A path typed in a subfolder means the file there.
pub(super) fn in_project(files: &[String], context: &Context) -> Vec<String> {
    files.iter().map(|file| context.directory.join(file).to_string_lossy().into_owned()).collect()
}

fn note(args: &Args, text: &str, context: &Context, ui: &Ui) -> Outcome {
    if args.leaning
        || args.scope != ScopeName::Team
        || !(args.supersedes.is_empty()
            && args.depends_on.is_empty()
            && args.forbid.is_empty()
            && args.checks.given().is_empty())
    {
        return Err(Problem::new("a note takes only `--reason` and `--file`").with_hint("give another `--kind`"));
    }
    let note = forge_app::shelf::add_note(context, text, args.reason.as_deref(), &in_project(&args.file, context))?;
    ui.warn(&note.warnings);
    let record =
        json!({"id": note.id, "kind": "note", "statement": note.text, "commitment": null, "state": "recorded"});
    ui.report(
        || json!({"class": "noise", "records": [record], "tensions": [], "operation": note.operation}),
        || format!("Recorded a note: \"{}\" ({})\n", line(&note.text, 200), forge_app::recall::short_id(&note.id)),
    );
    Ok(())
}
