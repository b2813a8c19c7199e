//! The names in a `.env` file.

use crate::Facts;
use crate::lines::numbered;

pub(crate) fn read(text: &str, facts: &mut Facts) {
    // The lines of a long value can look like assignments.
    let mut value_ends_with: Option<&str> = None;
    for (number, line) in numbered(text) {
        if let Some(end) = value_ends_with {
            value_ends_with = (!line.contains(end)).then_some(end);
            continue;
        }
        let Some((name, value)) = line.split_once('=').filter(|_| !line.trim_start().starts_with('#')) else {
            continue;
        };
        facts.use_variable(name.trim().trim_start_matches("export ").trim(), number);
        let value = value.trim();
        let is_open =
            |quote: &&str| value.strip_prefix(*quote).is_some_and(|rest| !rest.replace("\\\"", "").contains(*quote));
        let is_open_key = value.contains("-----BEGIN") && !value.contains("-----END");
        value_ends_with = ["\"", "'", "`"].into_iter().find(is_open).or(is_open_key.then_some("-----END"));
    }
}
