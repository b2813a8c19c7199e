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

/// Forge's and Git's own files, to which no rule applies.
pub(crate) fn is_internal(path: &str) -> bool {
    path.split('/').any(|part| matches!(part, ".forge" | ".git"))
}

/// Others' code, and lock files, which list what dependencies depend on.
pub(crate) fn is_foreign(path: &str) -> bool {
    const FOLDERS: [&str; 6] = ["node_modules", "vendor", "third_party", "site-packages", ".venv", ".yarn"];
    const LOCKS: [&str; 6] = [".lock", ".lockb", "-lock.json", "-lock.yaml", "-shrinkwrap.json", ".lockfile"];
    let name = name(path);
    path.split('/').any(|part| FOLDERS.contains(&part))
        || LOCKS.iter().any(|end| name.ends_with(end))
        || name == "go.sum"
}

/// Whether it is source code, in a language that Forge reads or not.
pub(crate) fn is_code(path: &str) -> bool {
    const UNREAD: &str = "c cc clj cpp cs dart erl ex exs fs h hpp hs jl kts lua m ml mm php pl r rb scala swift zig";
    let extension = extension(path);
    matches!(forge_syntax::Format::of(path), Some(forge_syntax::Format::Source(_)))
        || UNREAD.split(' ').any(|it| it == extension)
}

pub(crate) fn is_prose(path: &str) -> bool {
    let kinds = ["md", "mdx", "markdown", "mdc", "rst", "adoc", "txt", "readme", "license", "changelog"];
    kinds.contains(&&*extension(path)) && forge_syntax::Format::of(path).is_none() && name(path) != "CMakeLists.txt"
}
