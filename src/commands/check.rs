use forge_app::Context;
use forge_app::guard::{self, Changes, Checked, Finding, Report, Rule};
use forge_base::Problem;
use forge_base::budget::line;
use serde_json::{Value, json};

use super::{Outcome, not_blank};
use crate::ui::{FAINT, STRONG, Ui, count};

/// Find what a change adds that the records rule out
///
/// It looks for a new dependency, image or import of a rejected technology, and for a record's `--forbid` pattern. Alone,
/// it compares the working tree with HEAD. It exits with 1 if it finds any.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Check what is staged, as a pre-commit hook does
    #[arg(long, group = "subject")]
    staged: bool,

    /// Check all that was changed since the branch left REV, as CI does
    #[arg(long, group = "subject", value_name = "REV", value_parser = not_blank)]
    base: Option<String>,

    /// List what the records rule out, and check nothing
    #[arg(long, group = "subject")]
    rules: bool,

    /// Print findings as GitHub annotations [default: in GitHub Actions]
    #[arg(long)]
    github: bool,
}

pub(crate) fn run(args: Args, context: &Context, ui: &Ui) -> Outcome {
    let changes = match &args.base {
        _ if args.rules => None,
        Some(revision) => Some(Changes::Since(revision)),
        None if args.staged => Some(Changes::Staged),
        None => Some(Changes::WorkingTree),
    };
    let Checked { rules, report, folder } = guard::check(context, changes)?;
    ui.warn(&report.warnings);
    if args.rules {
        list(&rules, ui);
        return Ok(());
    }
    let Report { findings, disputed, .. } = &report;
    let annotates = args.github || std::env::var("GITHUB_ACTIONS").is_ok_and(|value| value == "true");
    ui.report(
        || json!(report),
        || {
            let shown: String = match annotates {
                true => findings.iter().chain(disputed).map(|finding| annotation(finding, &folder)).collect(),
                false => findings.iter().map(show).collect(),
            };
            shown + &summary(&report)
        },
    );
    for finding in disputed.iter().filter(|_| !annotates && !ui.is_json()) {
        ui.warn(&[Problem::new(format!("{} {}", finding.location(), finding.predicate()))]);
    }
    match findings.first() {
        Some(first) => {
            ui.fail();
            let id = &first.record.record_id;
            ui.hint(&format!(
                "if a record no longer holds, `forge add TEXT --supersedes {id}` or `forge retire {id}` ends it"
            ));
        }
        None if rules.is_empty() => ui.hint("no record names a technology or a pattern that the guard could look for"),
        None => {}
    }
    Ok(())
}

fn list(rules: &[Rule], ui: &Ui) {
    let as_json = |rule: &Rule| json!({"recordId": rule.record.record_id, "statement": rule.record.statement, "rulesOut": rule.describe()});
    let as_text = |rule: &Rule| {
        let record = &rule.record;
        format!(
            "{STRONG}{}{STRONG:#}  {FAINT}\"{}\" ({}){FAINT:#}\n",
            rule.describe(),
            record.statement,
            record.record_id
        )
    };
    ui.report(
        || json!({"rules": rules.iter().map(as_json).collect::<Value>()}),
        || if rules.is_empty() { "No rules\n".to_owned() } else { rules.iter().map(as_text).collect() },
    );
}

fn show(finding: &Finding) -> String {
    let record = &finding.record;
    let reason = record.reason.as_ref().map(|reason| format!("  {FAINT}Why:{FAINT:#} {reason}\n")).unwrap_or_default();
    format!(
        "{STRONG}{}:{STRONG:#} adds {}\n  Against the {} \"{}\" {FAINT}({}){FAINT:#}\n{reason}\n",
        line(&finding.location(), usize::MAX),
        finding.evidence,
        record.kind,
        record.statement,
        record.record_id,
    )
}

fn summary(report: &Report) -> String {
    let found =
        if report.findings.is_empty() { "No findings".to_owned() } else { count(report.findings.len(), "finding") };
    let skipped: Vec<String> =
        report.skipped.iter().map(|(cause, files)| format!("{files} {}", cause.name())).collect();
    let skipped = if skipped.is_empty() { String::new() } else { format!("; skipped {}", skipped.join(", ")) };
    format!("{found} in {} that a rule applies to{skipped}\n", count(report.checked, "changed file"))
}

/// A workflow command, whose path starts at the top of the repository.
fn annotation(finding: &Finding, folder: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C").replace(char::is_control, "");
    format!(
        "::{} file={},line={},title={}::{}\n",
        if finding.disputed_by.is_some() { "warning" } else { "error" },
        property(format!("{folder}/{}", finding.file).trim_start_matches('/')),
        finding.line,
        property(&format!("Forge: {}", line(&finding.record.statement, 100))),
        data(&format!("{} {}", finding.location(), finding.predicate())),
    )
}
