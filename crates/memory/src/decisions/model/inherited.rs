//! The rules that a project in a subfolder has from the projects above it.

use std::collections::HashSet;
use std::sync::Arc;

use forge_store::Project;
use globset::Glob;

use super::KeyedRecord;
use super::record::{Key, Record};

/// Keeps, of the inherited records, the firm rules that stand and apply in this folder, with their files as seen from it.
pub(super) fn narrow(entries: &mut Vec<Arc<KeyedRecord>>, project: &Project) {
    let records = || entries.iter().map(|entry| &entry.record);
    let replaced = records().filter(|record| record.is_inherited()).flat_map(|record| record.texts(Key::Supersedes));
    let own = records().filter(|record| !record.is_inherited()).map(|record| record.id.as_str());
    let mut taken: HashSet<String> = replaced.chain(own).map(str::to_owned).collect();
    entries.retain_mut(|entry| {
        let record = &entry.record;
        let is_rule = record.kind.stance().is_some() && record.is_firm() && record.state.is_live();
        !record.is_inherited()
            || is_rule
                && taken.insert(record.id.clone())
                && KeyedRecord::change(entry, |record| rebase(record, project))
    });
}

/// Returns whether the record applies here at all.
fn rebase(record: &mut Record, project: &Project) -> bool {
    let folder = project.root().strip_prefix(project.owner(&record.path).0.root()).unwrap_or(project.root());
    let folder: Vec<_> = folder.iter().map(|part| part.to_string_lossy()).collect();
    let is_general = record.text(Key::RelatedFiles).is_none();
    let files: Vec<String> = record.texts(Key::RelatedFiles).filter_map(|file| seen_from(&folder, file)).collect();
    let applies = is_general || !files.is_empty();
    let covers_all = files.iter().any(|file| matches!(file.as_str(), "" | "**"));
    record.set_list(Key::RelatedFiles, if covers_all { Vec::new() } else { files });
    [Key::RelatedCode, Key::Symbols].into_iter().for_each(|key| record.clear(key));
    applies
}

/// A file, folder or glob as it reads inside `folder`: empty if it covers that, and `None` if it lies elsewhere.
fn seen_from(folder: &[impl AsRef<str>], file: &str) -> Option<String> {
    let parts: Vec<&str> = file.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    if matches!(parts[..], [name] if name.contains('*')) {
        return Some(file.to_owned());
    }
    let mut rest = &parts[..];
    for name in folder.iter().map(AsRef::as_ref) {
        let Some((&part, after)) = rest.split_first().filter(|(part, _)| **part != "**") else { break };
        if part != name && !Glob::new(part).is_ok_and(|glob| glob.compile_matcher().is_match(name)) {
            return None;
        }
        rest = after;
    }
    Some(rest.join("/"))
}

#[cfg(test)]
mod tests {
    use super::seen_from;

    #[test]
    fn files_are_read_from_the_subfolder() {
        for (file, expected) in [
            ("apps/web/src/a.ts", Some("src/a.ts")),
            ("./apps/", Some("")),
            ("apps/*/test", Some("test")),
            ("apps/**/*.ts", Some("**/*.ts")),
            ("*.sql", Some("*.sql")),
            ("apps/webshop", None),
            ("README.md", None),
        ] {
            assert_eq!(seen_from(&["apps", "web"], file).as_deref(), expected, "{file}");
        }
    }
}
