//! Ids as people type them: whole, or just their start.

use crate::Problem;
use crate::budget::line;

/// The items with exactly this id or, if there is none, those whose id starts so.
pub fn matching<T>(items: impl IntoIterator<Item = T>, prefix: &str, id: impl Fn(&T) -> &str) -> Vec<T> {
    let mut found: Vec<T> = items.into_iter().filter(|item| id(item).starts_with(prefix)).collect();
    if found.iter().any(|item| id(item) == prefix) {
        found.retain(|item| id(item) == prefix);
    }
    found
}

/// As [`matching`], and fails if the start fits several ids.
pub fn unique<T>(items: impl IntoIterator<Item = T>, prefix: &str, id: impl Fn(&T) -> &str) -> Result<Vec<T>, Problem> {
    let found = matching(items, prefix, &id);
    if found.iter().all(|item| id(item) == id(&found[0])) {
        return Ok(found);
    }
    let some: Vec<String> = found.iter().take(2).map(|item| format!("`{}`", line(id(item), 200))).collect();
    let problem = Problem::new(format!("{} ids start with `{}`", found.len(), line(prefix, 200)));
    Err(problem.with_hint(format!("give more of it, such as {}", some.join(" or "))))
}
