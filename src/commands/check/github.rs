//! Findings as the workflow commands of GitHub Actions.

use forge_app::guard::Checked;
use forge_base::budget::line;

use super::from_top;

pub(super) fn annotations(checked: &Checked) -> String {
    let Checked { report, loosened, .. } = checked;
    let mut text = String::new();
    for finding in report.findings.iter().chain(&report.disputed) {
        let level = if finding.disputed_by.is_some() { "warning" } else { "error" };
        let message = format!("{} {}", finding.location(), finding.predicate());
        text +=
            &annotation(level, &from_top(checked, &finding.file), finding.line, &finding.record.statement, &message);
    }
    for it in loosened {
        text += &annotation("warning", &from_top(checked, &it.record.source), 1, "a rule changed", &it.sentence());
    }
    for (file, cause) in report.unchecked.iter().filter(|(_, cause)| cause.is_failure()) {
        text += &annotation(
            "warning",
            &from_top(checked, file),
            1,
            "not checked",
            &format!("{file} is {}", cause.describe()),
        );
    }
    text
}

fn annotation(level: &str, file: &str, at: u32, title: &str, message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C").replace(char::is_control, "");
    let title = property(&format!("Forge: {}", line(title, 100)));
    format!("::{level} file={},line={at},title={title}::{}\n", property(file), data(message))
}
