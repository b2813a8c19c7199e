//! The technologies that a file sets up without depending on a package: by its name, or in its settings.

use std::collections::HashMap;
use std::sync::LazyLock;

use forge_language::technology::Technology;

use crate::Facts;
use crate::lines::{numbered, quoted};

pub(crate) const SOURCE: &str = include_str!("../data/tools.txt");

/// Each sign with the name of its technology.
static SIGNS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let rows = SOURCE.lines().filter(|row| !row.starts_with('#')).filter_map(|row| row.split_once(": "));
    rows.flat_map(|(name, signs)| signs.split(' ').map(move |sign| (sign, name))).collect()
});

/// The technology that a file belongs to by its name.
pub(crate) fn of_path(path: &str) -> Option<&'static str> {
    let path = path.to_ascii_lowercase();
    let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
    let endings = name.match_indices('.').map(|(at, _)| format!("*{}", &name[at..]));
    let in_folder = [".yml", ".yaml"].iter().any(|ending| name.ends_with(ending)).then(|| folder.to_owned());
    let listed = [name.to_owned()].into_iter().chain(endings).chain(in_folder).find_map(|sign| SIGNS.get(&*sign));
    listed.copied().or_else(|| {
        let tool = match name.strip_prefix('.') {
            Some(hidden) => hidden.split('.').next()?.strip_suffix("rc")?,
            None => name.split_once(".config.").or(name.split_once(".conf."))?.0.split('.').next()?,
        };
        Technology::named(tool).map(Technology::name)
    })
}

/// Terraform's resources, and the databases of JDBC addresses.
pub(crate) fn settings(text: &str, facts: &mut Facts) {
    for (number, line) in numbered(text).filter(|(_, line)| !line.trim_start().starts_with(['#', '!', '/'])) {
        if line.starts_with("resource ") || line.starts_with("provider ") {
            let kind = format!("@{}_", quoted(line).next().unwrap_or_default());
            let names = kind.match_indices('_').filter_map(|(at, _)| SIGNS.get(&kind[..at]));
            names.for_each(|name| facts.set_up(name, number));
        } else if let Some((_, address)) = line.split_once("jdbc:") {
            database(address.split(':').next().unwrap_or_default(), number, facts);
        }
    }
}

/// Notes a database by the name that drivers give it.
pub(crate) fn database(name: &str, line: u32, facts: &mut Facts) {
    facts.set_up(if name == "oracle" { "Oracle Database" } else { name }, line);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_sign_has_a_technology() {
        SIGNS.values().for_each(|name| assert_eq!(Technology::named(name).map(Technology::name), Some(*name)));
    }
}
