//! `package.json` and `composer.json`.

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use crate::lines::Lines;
use crate::{Ecosystem, Facts, Unparsable};

fn root(text: &str) -> Result<Object<'_>, Unparsable> {
    let parsed = parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    match parsed.map_err(|_| Unparsable("it is not valid JSON"))?.value {
        Some(Value::Object(root)) => Ok(root),
        _ => Err(Unparsable("it is not a JSON object")),
    }
}

pub(super) fn composer(text: &str, facts: &mut Facts) -> Result<(), Unparsable> {
    let root = root(text)?;
    let lines = Lines::of(text);
    for entry in ["require", "require-dev"]
        .into_iter()
        .filter_map(|list| root.get_object(list))
        .flat_map(|list| &list.properties)
    {
        if entry.name.as_str() != "php" {
            facts.depend(Ecosystem::Composer, entry.name.as_str(), Vec::new(), lines.at(entry.range.start));
        }
    }
    Ok(())
}

pub(super) fn package(text: &str, facts: &mut Facts) -> Result<(), Unparsable> {
    let root = root(text)?;
    facts.package = root.get_string("name").map(|name| name.value.to_string());
    let lines = Lines::of(text);
    let lists = ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
    for entry in lists.into_iter().filter_map(|list| root.get_object(list)).flat_map(|list| &list.properties) {
        let version = entry.value.as_string_lit().map_or("", |version| &version.value);
        if ["workspace:", "file:", "link:"].iter().any(|local| version.starts_with(local)) {
            continue;
        }
        let name = version
            .strip_prefix("npm:")
            .map_or(entry.name.as_str(), |real| real.rfind('@').filter(|at| *at > 0).map_or(real, |at| &real[..at]));
        facts.depend(Ecosystem::Npm, name, Vec::new(), lines.at(entry.range.start));
    }
    Ok(())
}
