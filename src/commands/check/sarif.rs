//! Findings as a log of SARIF 2.1.0. Each record is one of its rules.

use std::collections::BTreeMap;

use forge_app::guard::{Checked, Citation};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::from_top;

const NOT_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(super) fn log(checked: &Checked) -> Value {
    let Checked { rules, report, loosened, .. } = checked;
    let at = |file: &str, line: u32| {
        let uri = utf8_percent_encode(&from_top(checked, file), NOT_IN_A_PATH).to_string();
        json!([{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}}])
    };
    let result = |record: &Citation, level: &str, text: String, locations: Value| json!({"ruleId": record.record_id, "level": level, "message": message(&text), "locations": locations});
    let findings = report.findings.iter().chain(&report.disputed).map(|it| {
        let level = if it.disputed_by.is_some() { "warning" } else { "error" };
        result(&it.record, level, format!("This {}", it.predicate()), at(&it.file, it.line))
    });
    let notes = loosened.iter().map(|it| result(&it.record, "note", it.sentence(), at(&it.record.source, 1)));
    let unchecked = report.unchecked.iter().map(|(file, cause)| {
        let level = if cause.is_failure() { "warning" } else { "note" };
        json!({"level": level, "message": message(&format!("Not checked: it is {}", cause.describe())), "locations": at(file, 1)})
    });
    let warnings = report.warnings.iter().map(|it| json!({"level": "warning", "message": message(&it.message)}));
    let records = rules.iter().map(|rule| &rule.record).chain(loosened.iter().map(|it| &it.record));
    let records: BTreeMap<&str, &Citation> = records.map(|record| (&*record.record_id, record)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "Forge",
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": records.into_values().map(rule).collect::<Value>(),
            }},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": unchecked.chain(warnings).collect::<Value>()}],
            "results": findings.chain(notes).collect::<Value>(),
        }],
    })
}

fn rule(record: &Citation) -> Value {
    json!({
        "id": record.record_id,
        "shortDescription": {"text": record.statement},
        "fullDescription": {"text": record.reason.as_ref().unwrap_or(&record.statement)},
        "help": {"text": format!("The {} is in {}.", record.kind, record.source)},
    })
}

/// In a message, square brackets would make a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace('[', "\\[").replace(']', "\\]")})
}
