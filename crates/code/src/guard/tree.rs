//! Holding every file of a project against the rules, as if all were new.

use std::time::{Duration, Instant};

use forge_base::Problem;
use forge_base::text::count;
use forge_store::Project;

use crate::guard::check::Kind;
use crate::guard::comparison::{Change, Comparison, Fate, Report};
use crate::guard::rule::Rule;
use crate::skip::read_text;

pub fn check_tree(project: &Project, rules: &[Rule]) -> Result<Report, Problem> {
    Ok(compare(project, rules, &files(project)?, &|| false).0)
}

/// For each rule, what it rules out, and how often the project has that already. It reads files for at most `time`.
pub fn survey(project: &Project, rules: &[Rule], time: Duration) -> Result<Vec<String>, Problem> {
    let started = Instant::now();
    let is_about_files = |rule: &Rule| rule.check_of(Kind::Command).is_none();
    let files = if rules.iter().any(is_about_files) { files(project)? } else { Vec::new() };
    let matches = |rule: &Rule| match rule.check().map(|check| check.kind) {
        Some(Kind::Command) => String::new(),
        Some(Kind::Run) => {
            format!("; it covers {}", count(files.iter().filter(|file| rule.is_due_after(file)).count(), "file"))
        }
        Some(kind @ (Kind::Edit | Kind::Change)) => {
            format!("; it covers {}", count(files.iter().filter(|file| rule.is_about(kind, file)).count(), "file"))
        }
        Some(kind @ Kind::Create) => format!(
            "; it already matches {}",
            count(files.iter().filter(|file| rule.is_about(kind, file)).count(), "file")
        ),
        _ => {
            let (report, unread) = compare(project, std::slice::from_ref(rule), &files, &|| started.elapsed() > time);
            if report.checked + unread == 0 {
                return "; it covers no file yet".to_owned();
            }
            let mut text = format!(
                "; it already matches {} in the {} that it covers",
                count(report.findings.len(), "time"),
                count(report.checked + unread, "file")
            );
            if let Some(first) = report.findings.first() {
                text += &format!(", first at {}", first.location());
            }
            let unread = unread + report.unchecked.values().filter(|cause| cause.is_failure()).count();
            if unread > 0 {
                text += &format!("; {unread} of them could not be read");
            }
            text
        }
    };
    Ok(rules.iter().map(|rule| format!("rules out {}{}", rule.describe(), matches(rule))).collect())
}

/// Also how many files were left once it was late.
fn compare(project: &Project, rules: &[Rule], files: &[String], is_late: &dyn Fn() -> bool) -> (Report, usize) {
    let mut comparison = Comparison::new(rules, project.root());
    let mut left = 0;
    for path in files {
        comparison.fate(path, Fate::Created { renamed_from: None });
        if !comparison.reads(path) {
            continue;
        }
        if is_late() {
            left += 1;
            continue;
        }
        match read_text(&project.root().join(path)) {
            Ok(after) => comparison.file(Change { path: path.clone(), after, ..Change::default() }),
            Err(cause) => comparison.skip(path, cause),
        }
    }
    (comparison.finish(), left)
}

/// The files that Git has or would take.
fn files(project: &Project) -> Result<Vec<String>, Problem> {
    let root = project.root();
    let mut files: Vec<String> = match project.repository() {
        Some(git) => {
            let listed = git.run(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
            String::from_utf8_lossy(&listed).split_terminator('\0').map(str::to_owned).collect()
        }
        None => {
            let walk = ignore::WalkBuilder::new(root).hidden(false).parents(false).require_git(false).build();
            walk.flatten().filter_map(|entry| forge_base::paths::relative(entry.path().to_str()?, root)).collect()
        }
    };
    files.sort_unstable();
    files.dedup();
    files.retain(|path| root.join(path).is_file());
    Ok(files)
}
