mod github;
mod sarif;
mod text;

use forge_agents::hook::Gate;
use forge_app::Context;
use forge_app::guard::{self, Checked, Rule, Subject};
use forge_base::Problem;
use serde_json::{Value, json};

use super::{Outcome, not_blank};
use crate::ui::Ui;

/// Find what a change does that the records rule out
///
/// It applies the records' checks, their `--forbid` patterns, and the bans that their words make sure. Alone, it compares
/// the working tree with HEAD. It exits with 1 if it finds anything.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Check what is staged, as a pre-commit hook does
    #[arg(long, group = "subject")]
    staged: bool,

    /// Check all that was changed since the branch left REV, by REV's rules too, as CI does
    #[arg(long, group = "subject", value_name = "REV", value_parser = not_blank)]
    base: Option<String>,

    /// Check every file, as if it were new
    #[arg(long, group = "subject")]
    all: bool,

    /// List what the records rule out, and check nothing
    #[arg(long, group = "subject")]
    rules: bool,

    /// Say what would happen if an agent ran this command. Nothing is run
    #[arg(long = "try", group = "subject", value_name = "COMMAND", value_parser = not_blank, allow_hyphen_values = true)]
    command: Option<String>,

    /// Print findings as GitHub annotations [default: in GitHub Actions]
    #[arg(long)]
    github: bool,

    /// Print findings as SARIF 2.1.0, for code scanning
    #[arg(long, conflicts_with_all = ["github", "rules", "command"])]
    sarif: bool,
}

impl Args {
    fn subject(&self) -> Subject<'_> {
        match &self.base {
            Some(revision) => Subject::Since(revision),
            None if self.rules => Subject::Nothing,
            None if self.all => Subject::Tree,
            None if self.staged => Subject::Staged,
            None => Subject::WorkingTree,
        }
    }
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    if let Some(command) = &args.command {
        return try_command(command, context, ui);
    }
    let checked = guard::check(context, args.subject())?;
    let Checked { rules, report, loosened, .. } = &checked;
    ui.warn(&report.warnings);
    if args.rules {
        let as_json = |rule: &Rule| json!({"recordId": rule.record.record_id, "statement": rule.record.statement, "rulesOut": rule.describe()});
        ui.report(|| json!({"rules": rules.iter().map(as_json).collect::<Value>()}), || text::rules(rules));
        return Ok(());
    }
    let as_json = || {
        let mut json = json!(report);
        json["loosened"] = json!(loosened);
        json
    };
    let summary = text::summary(report, if args.all { "file" } else { "changed file" });
    if args.sarif {
        ui.print(&format!("{:#}\n", sarif::log(&checked)));
    } else if args.github || std::env::var("GITHUB_ACTIONS").is_ok_and(|value| value == "true") {
        ui.report(as_json, || github::annotations(&checked) + &summary);
    } else {
        ui.report(as_json, || text::report(&checked, args.all) + &summary);
        for finding in report.disputed.iter().filter(|_| !ui.is_json()) {
            ui.warn(&[Problem::new(format!("{} {}", finding.location(), finding.predicate()))]);
        }
    }
    match report.findings.first() {
        Some(first) => {
            ui.fail();
            let id = &first.record.record_id;
            ui.hint(&format!(
                "if a record no longer holds, `forge add TEXT --supersedes {id}` or `forge retire {id}` ends it; `forge edit {id} --check` narrows it"
            ));
        }
        None if rules.is_empty() => ui.hint("no record has a check yet; `forge add --help` describes them"),
        None => {}
    }
    Ok(())
}

fn try_command(command: &str, context: &Context, ui: &Ui) -> Outcome {
    let trial = guard::try_command(context, command)?;
    let is_found = !trial.findings.is_empty() || trial.tampering.is_some();
    let (outcome, words) = match trial.gate {
        Some(Gate::Deny) => ("deny", "It would be refused"),
        Some(Gate::Ask) => ("ask", "It would be put to you, or refused where the client cannot ask"),
        None if is_found => ("inform", "It would run, and the agent would be told"),
        None => ("allow", "It would run"),
    };
    ui.warn(&trial.warnings);
    ui.report(
        || json!({"outcome": outcome, "findings": trial.findings, "tampering": trial.tampering, "ifDue": trial.if_due}),
        || text::trial(&trial, words),
    );
    if is_found {
        ui.fail();
    }
    Ok(())
}

/// A path from the top of the repository, as GitHub wants it.
fn from_top(checked: &Checked, file: &str) -> String {
    format!("{}/{file}", checked.folder).trim_start_matches('/').to_owned()
}
