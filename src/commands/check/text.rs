//! What `forge check` shows a person.

use forge_app::guard::{Checked, Finding, Report, Rule, Trial};
use forge_base::budget::line;

use crate::ui::{FAINT, STRONG, count};

pub(super) fn rules(rules: &[Rule]) -> String {
    let row = |rule: &Rule| {
        let record = &rule.record;
        format!(
            "{STRONG}{}{STRONG:#}  {FAINT}\"{}\" ({}){FAINT:#}\n",
            rule.describe(),
            record.statement,
            record.record_id
        )
    };
    if rules.is_empty() { "No rules\n".to_owned() } else { rules.iter().map(row).collect() }
}

/// Of a whole tree, binary and generated files are only counted.
pub(super) fn report(checked: &Checked, is_tree: bool) -> String {
    let Checked { report, loosened, .. } = checked;
    let mut text: String = report.findings.iter().map(finding).collect();
    text.extend(loosened.iter().map(|it| format!("{STRONG}Rule changed:{STRONG:#} {}\n", it.sentence())));
    for (file, cause) in report.unchecked.iter().filter(|(_, cause)| !is_tree || cause.is_failure()) {
        text += &format!("{STRONG}Not checked:{STRONG:#} {} is {}\n", line(file, usize::MAX), cause.describe());
    }
    text
}

fn finding(finding: &Finding) -> String {
    let record = &finding.record;
    let subject = if finding.line == 0 { "The command".to_owned() } else { finding.location() + ":" };
    let reason = record.reason.as_ref().map(|reason| format!("  {FAINT}Why:{FAINT:#} {reason}\n")).unwrap_or_default();
    format!(
        "{STRONG}{subject}{STRONG:#} {} {}\n  Against the {} \"{}\" {FAINT}({}){FAINT:#}\n{reason}\n",
        finding.action, finding.evidence, record.kind, record.statement, record.record_id,
    )
}

pub(super) fn summary(report: &Report, files: &str) -> String {
    let found =
        if report.findings.is_empty() { "No findings".to_owned() } else { count(report.findings.len(), "finding") };
    let skipped: Vec<String> =
        report.skipped.iter().map(|(cause, files)| format!("{files} {}", cause.name())).collect();
    let skipped = if skipped.is_empty() { String::new() } else { format!("; skipped {}", skipped.join(", ")) };
    format!("{found} in {} that a rule applies to{skipped}\n", count(report.checked, files))
}

pub(super) fn trial(trial: &Trial, outcome: &str) -> String {
    let mut text: String = trial.findings.iter().map(finding).collect();
    if let Some(deed) = &trial.tampering {
        text += &format!("{STRONG}The command{STRONG:#} {deed}, which could change your rules\n\n");
    }
    text += &format!("{outcome}\n");
    if !trial.if_due.is_empty() {
        text += "\nAfter an edit, it would also meet this:\n";
        text.extend(trial.if_due.iter().map(finding));
    }
    text
}
