//! Telling a query that names a file from one of words.

use forge_code::Match;

/// Endings that mark even a bare name as a file. `js` is not one, since many technologies end so.
const SOURCE_ENDINGS: [&str; 12] = ["cpp", "cs", "go", "java", "jsx", "kt", "php", "py", "rb", "rs", "ts", "tsx"];

/// Routes, packages and such words as `CI/CD` have slashes too, but no file's ending.
pub(super) fn is_plain(query: &str) -> bool {
    let ending = query.rsplit_once('.').map_or("", |(_, ending)| ending);
    let is_ending = !ending.is_empty() && ending.chars().all(|c| c.is_ascii_alphabetic());
    let has_folder = query.contains(['/', '\\']) && !query.contains("://") && !query.starts_with('@');
    !query.contains(char::is_whitespace) && (is_ending && has_folder || SOURCE_ENDINGS.contains(&ending))
}

/// Whether a match is in the file that ends so, or is something of that very name, such as a dependency.
pub(super) fn names(path: &str, found: &Match) -> bool {
    let path = path.trim_start_matches("./").replace('\\', "/");
    std::path::Path::new(&found.file).ends_with(&path) || found.name.ends_with(&path)
}
