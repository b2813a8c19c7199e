//! What the guard tells an agent and its user.

use forge_base::budget::line;
use forge_code::guard::{Finding, Report};

const MESSAGE_BYTES: usize = 1800;
const FILES_NAMED: usize = 5;
const HOW_TO_WAIVE: &str = "If the user's latest message allows an exception, call forge_remember with the record's id, \
    waive: true and their words as the quote.";

fn sentences(findings: &[Finding], subject: impl Fn(&Finding) -> String) -> String {
    let mut text = String::new();
    for (shown, finding) in findings.iter().enumerate() {
        let sentence = format!("{} {}. Source: {}\n", subject(finding), finding.predicate(), finding.record.source);
        if shown > 0 && text.len() + sentence.len() > MESSAGE_BYTES {
            return text
                + &format!("{} more are left out; `forge check` lists what a change adds.\n", findings.len() - shown);
        }
        text += &sentence;
    }
    text
}

pub(super) fn of_call(findings: &[Finding], is_refused: bool) -> String {
    let facts = sentences(findings, |finding| match finding.line {
        0 => "This command".to_owned(),
        _ => format!("This edit of {}", finding.location()),
    });
    match is_refused {
        true => format!(
            "Forge's guard refused this call, so none of it ran.\n{facts}Keep to the rule, and do not work around it. {HOW_TO_WAIVE} If the task cannot be done without breaking it, or the check is wider than the rule, ask them."
        ),
        false => format!("Forge's guard:\n{facts}A record stands until the user supersedes or retires it."),
    }
}

pub(super) fn of_tampering(deed: &str) -> String {
    format!(
        "Forge's guard: this call {deed}, which could change the user's rules or speak for the user. That is theirs to do. \
         forge_remember records, changes, retires or waives a rule at their word."
    )
}

fn in_turn(finding: &Finding) -> String {
    if finding.line == 0 { "The turn".to_owned() } else { finding.location() }
}

pub(super) fn of_turn(findings: &[Finding]) -> String {
    let facts = sentences(findings, in_turn);
    format!(
        "Forge's guard checked what changed during this turn.\n{facts}Mend that before you stop. If you did not make the change, or cannot mend it, tell the user. {HOW_TO_WAIVE}"
    )
}

/// For the user.
pub(super) fn notice_of_turn(findings: &[Finding]) -> Option<String> {
    let first = findings.first()?;
    let more = if findings.len() > 1 { format!("; and {} more", findings.len() - 1) } else { String::new() };
    Some(format!("Forge: {} {}{more}", in_turn(first), first.predicate()))
}

/// For the user, on what a rule applied to and could not be read.
pub(super) fn not_checked(report: &Report) -> Vec<String> {
    let files = report.unchecked.iter().filter(|(_, cause)| cause.is_failure());
    let files = files.take(FILES_NAMED).map(|(file, cause)| format!("`{}` is {}", line(file, 200), cause.describe()));
    let causes = files.chain(report.warnings.iter().map(|warning| warning.message.clone()));
    causes.map(|cause| format!("Forge: not checked against your rules: {cause}")).collect()
}
