use forge_app::gzoo::artifact_json;
use forge_app::records::Model;
use forge_app::spec::{self, Drafted, Drift, SPEC_PATH, Section, Spec};
use forge_app::{Context, Memory, Project};
use forge_base::budget::line;
use serde_json::{Value, json};

use super::{Outcome, not_blank};
use crate::ui::{FAINT, STRONG, Ui, count};

const IDS_SHOWN: usize = 5;

/// Show, draft and approve the specification
///
/// It is one Markdown file, made from the committed records. Alone, this shows it and the state of each section or, if
/// there is none yet, what a draft would say. Nothing but `draft` and `approve` writes the file.
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Write the sections that are missing or outdated, and leave the others alone
    Draft {
        /// Write these again too, even if they are approved
        #[arg(value_name = "SECTION", value_parser = not_blank)]
        again: Vec<String>,

        /// List the records, and do not ask the provider for prose
        #[arg(long)]
        plain: bool,
    },
    /// Approve sections, by id or title
    Approve {
        /// The id or title of each
        #[arg(value_name = "SECTION", required = true, value_parser = not_blank)]
        sections: Vec<String>,

        /// Approve an outdated section, whose text you have checked against its records
        #[arg(long)]
        as_is: bool,
    },
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    match args.action {
        None => show(context, ui),
        Some(Action::Draft { again, plain }) => draft(&again, plain, context, ui),
        Some(Action::Approve { sections, as_is }) => approve(&sections, as_is, context, ui),
    }
}

fn show(context: &Context, ui: &Ui) -> Outcome {
    let memory = Memory::read_shared(&context.store()?, &context.home)?;
    let model = &memory.model;
    ui.warn_briefly(&memory.warnings);
    let Some(spec) = Spec::read(&memory.snapshot) else {
        let preview = Some(Spec::preview(model, &memory.name())).filter(|preview| !preview.sections.is_empty());
        let text = preview.as_ref().map(Spec::text);
        ui.report(|| json!({"artifacts": [], "preview": text}), || text.clone().unwrap_or_default());
        ui.hint(match preview {
            Some(_) => "this is a preview; `forge artifacts draft` saves it",
            None => "there is nothing to specify yet; `forge add` records something",
        });
        return Ok(());
    };
    ui.report(
        || json!({"artifacts": [artifact_json(&spec, model)]}),
        || format!("{}\n{}", spec.text(), states(&spec, model)),
    );
    next_step(&spec, model, ui);
    Ok(())
}

fn draft(again: &[String], is_plain: bool, context: &Context, ui: &Ui) -> Outcome {
    let spinner = ui.spinner("Drafting");
    let drafted = spec::draft(context, again, is_plain);
    spinner.finish_and_clear();
    report(drafted?, ["Wrote", "The specification is up to date"], ui)
}

pub(super) fn approve(sections: &[String], as_is: bool, context: &Context, ui: &Ui) -> Outcome {
    report(spec::approve(context, sections, as_is)?, ["Approved", "It was approved already"], ui)
}

fn report((done, model): (Drafted, Model), [verb, unchanged]: [&str; 2], ui: &Ui) -> Outcome {
    ui.warn(&done.warnings);
    let json = || -> Value {
        json!({
            "artifact": artifact_json(&done.spec, &model),
            "changed": done.changed,
            "removed": done.removed,
            "operation": done.operation,
            "warnings": done.warnings,
        })
    };
    ui.report(json, || {
        let changed = (!done.changed.is_empty()).then(|| format!("{verb} {}\n", done.changed.join(", ")));
        let removed = done.removed.iter().map(|title| format!("Removed the section \"{}\"\n", line(title, 200)));
        let told: String = changed.into_iter().chain(removed).collect();
        format!("{}\n{}", if told.is_empty() { format!("{unchanged}\n") } else { told }, states(&done.spec, &model))
    });
    next_step(&done.spec, &model, ui);
    Ok(())
}

fn states(spec: &Spec, model: &Model) -> String {
    let progress = spec.progress(model);
    let width = spec.sections.iter().map(|section| section.id.chars().count()).max().unwrap_or(0);
    let row = |(section, drift): (&Section, &Drift)| {
        let state = match section.is_approved {
            _ if drift.is_outdated() => "outdated",
            true => "approved",
            false => "draft",
        };
        let causes =
            [("changed", &drift.changed), ("new", &drift.missing)].into_iter().filter(|(_, ids)| !ids.is_empty());
        let causes = causes.map(|(what, ids)| {
            let more = if ids.len() > IDS_SHOWN { ", …" } else { "" };
            format!("; {what}: {}{more}", line(&ids[..ids.len().min(IDS_SHOWN)].join(", "), 400))
        });
        let id = &section.id;
        let title = line(&section.title, 80);
        let causes = causes.collect::<String>();
        format!("  {FAINT}{id:width$}{FAINT:#}  {state:<8}  v{}  {title}{causes}\n", section.version)
    };
    let uncovered =
        (progress.uncovered > 0).then(|| format!("  No section cites {}\n", count(progress.uncovered, "record")));
    format!(
        "{STRONG}{}{STRONG:#}: {} of {} approved\n{}{}",
        Project::display(SPEC_PATH),
        progress.approved,
        count(spec.sections.len(), "section"),
        spec.sections.iter().zip(&progress.drifts).map(row).collect::<String>(),
        uncovered.unwrap_or_default(),
    )
}

fn next_step(spec: &Spec, model: &Model, ui: &Ui) {
    let progress = spec.progress(model);
    if progress.outdated > 0 || progress.uncovered > 0 {
        ui.hint("`forge artifacts draft` brings it up to date");
    } else if let Some(section) = spec.sections.iter().find(|section| !section.is_approved) {
        ui.hint(&format!("`forge approve {}` approves that section", section.id));
    }
}
