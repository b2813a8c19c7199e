use forge_app::Context;
use forge_app::records::{self, Key, Kind, Model, Record, Scope};
use forge_base::budget::line;

use super::Outcome;
use crate::ui::{FAINT, STRONG, Ui, count};

/// List the goal and every decision, constraint, rejection, open question and tension
///
/// Unlike the brief, this has no budget. The shelf's decisions and abandoned attempts are listed as noted.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Include superseded, retired and resolved records, as --json always does
    #[arg(long)]
    all: bool,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let (memory, origins) = records::list(context, false)?;
    let model = &memory.model;
    ui.warn(&memory.warnings);
    ui.report(|| forge_app::gzoo::model_json(&memory, &origins), || show(model, args.all));
    match model.everything().filter(|record| !model.is_live(record)).count() {
        _ if model.everything().next().is_none() => ui.hint("nothing is recorded yet; `forge add` records something"),
        closed @ 1.. if !args.all => ui.hint(&format!("`--all` shows {} more", count(closed, "closed record"))),
        _ => {}
    }
    Ok(())
}

fn show(model: &Model, all: bool) -> String {
    let sections = Kind::ALL.iter().filter_map(|kind| {
        let mut records: Vec<&Record> =
            model.everything().filter(|record| record.kind == *kind && (all || model.is_live(record))).collect();
        records.sort_by_key(|record| record.text(Key::Created));
        let lines: String = records.into_iter().map(|record| item(model, record)).collect();
        (!lines.is_empty()).then(|| format!("{STRONG}{}{STRONG:#}\n{lines}", kind.heading()))
    });
    sections.collect::<Vec<_>>().join("\n")
}

fn item(model: &Model, record: &Record) -> String {
    let status = match model.state(record) {
        state if !state.is_live() => state.as_str(),
        _ if record.is_noted() => "noted",
        _ if record.kind == Kind::Tension => record.severity().as_str(),
        _ => model.level(record).as_str(),
    };
    let scope = (record.scope != Scope::Team).then(|| format!("scope: {}", record.scope));
    let marks = [scope, model.source(record).map(str::to_owned), model.stale(record)];
    let marks: String = marks.into_iter().flatten().map(|mark| format!(" [{}]", line(&mark, 300))).collect();
    let mut text = format!(
        "  {FAINT}{}{FAINT:#}  {status:<11} {}{FAINT}{marks}{FAINT:#}\n",
        line(record.short_id(), 80),
        line(&model.describe(record), 1_000)
    );
    let lists = [
        (Key::SuccessCriteria, "Success: "),
        (Key::InScope, "In scope: "),
        (Key::OutOfScope, "Out of scope: "),
        (Key::AntiGoals, "Not a goal: "),
        (Key::OpenQuestions, "Open: "),
    ];
    let listed = lists.into_iter().flat_map(|(key, label)| record.texts(key).map(move |item| (label, item)));
    for (label, detail) in [("", record.reason())].into_iter().chain(listed).filter(|(_, detail)| !detail.is_empty()) {
        text += &format!("{:30}{FAINT}{label}{}{FAINT:#}\n", "", line(detail, 300));
    }
    text
}
