//! Paths as Git may get them.

use std::path::{Component, Path};

/// `file` relative to `root`, with `/` between its parts, or `.` for the root itself. `None` if it lies outside.
pub fn relative(file: &str, root: &Path) -> Option<String> {
    let path = root.join(file.replace('\\', "/"));
    let mut parts = Vec::new();
    for component in path.strip_prefix(root).ok()?.components() {
        match component {
            Component::ParentDir => drop(parts.pop()?),
            Component::Normal(name) => parts.push(name.to_string_lossy()),
            _ => {}
        }
    }
    Some(if parts.is_empty() { ".".to_owned() } else { parts.join("/") })
}
