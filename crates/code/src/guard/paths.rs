//! Which files are the project's own work. Paths are relative to the project, with `/` between their parts.

pub(crate) fn is_within(path: &str, folder: &str) -> bool {
    matches!(folder, "" | ".") || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub(crate) fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// In lower case; the whole name if it has none.
pub(crate) fn extension(path: &str) -> String {
    name(path).rsplit('.').next().unwrap_or_default().to_ascii_lowercase()
}

/// Forge's records, others' code, and lock files, which list what dependencies depend on.
pub(crate) fn is_foreign(path: &str) -> bool {
    const FOLDERS: [&str; 8] =
        [".forge", ".git", "node_modules", "vendor", "third_party", "site-packages", ".venv", ".yarn"];
    let name = name(path);
    path.split('/').any(|part| FOLDERS.contains(&part))
        || [".lock", ".lockb", "-lock.json", "-lock.yaml", "-shrinkwrap.json", ".lockfile"]
            .iter()
            .any(|end| name.ends_with(end))
        || name == "go.sum"
}

pub(crate) fn is_prose(path: &str) -> bool {
    let kinds = ["md", "mdx", "markdown", "mdc", "rst", "adoc", "txt", "readme", "license", "changelog"];
    kinds.contains(&&*extension(path)) && forge_syntax::Format::of(path).is_none() && name(path) != "CMakeLists.txt"
}
