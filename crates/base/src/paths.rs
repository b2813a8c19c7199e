//! Paths in one form, so that they can be compared.

use std::path::{Component, Path, PathBuf};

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

/// With links and `..` resolved, though the end of the path may not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let mut real = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match part {
            Component::ParentDir => drop(real.pop()),
            part => real.push(part),
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real_path_folds_steps_through_folders_that_do_not_exist() {
        let here = Path::new(".").canonicalize().unwrap();
        assert_eq!(real_path(Path::new("absent/../new/file")), here.join("new/file"));
        assert_eq!(Some(real_path(Path::new("..")).as_path()), here.parent());
    }
}
