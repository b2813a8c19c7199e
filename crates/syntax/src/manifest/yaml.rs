//! Manifests in YAML: those of Compose, Kubernetes, CI services, Conda and Dart.

use serde_saphyr::granit_parser::{Event, Parser};

use super::containers::{self, before_value};
use super::python;
use crate::{Ecosystem, Facts, Unparsable};

pub(super) fn services(text: &str, facts: &mut Facts) -> Result<(), Unparsable> {
    // Other files list `dependencies` too, but beside keys that an environment does not have.
    let is_condas =
        |line: &str| ["name:", "dependencies:", "variables:", "prefix:"].iter().any(|key| line.starts_with(key));
    let mut keys = text.lines().filter(|line| line.starts_with(char::is_alphabetic));
    let is_conda = keys.clone().any(|line| line.starts_with("channels:")) || keys.all(is_condas);
    scalars(text, |path, value, line| match path {
        [.., "services" | "containers" | "initContainers" | "docker", _, "image"]
        | [.., "container", "image"]
        | ["jobs", _, "container"] => {
            containers::depend(value, line, facts);
        }
        // GitLab's, at the top or in a job.
        ["services", "-"] | [_, "services", "-"] | ["services", "-", "name"] | [_, "services", "-", "name"] => {
            containers::depend(value, line, facts);
        }
        [shared, "image"] if shared.starts_with("x-") => containers::depend(value, line, facts),
        [.., "environment", "-" | "?"] | [.., "env", "-", "name"] => facts.use_variable(before_value(value), line),
        ["dependencies", "-"] | ["dependencies", "-", "pip", "-"] if is_conda => {
            python::depend(python::conda_requirement(value), line, facts);
        }
        _ => {}
    })
}

pub(super) fn pubspec(text: &str, facts: &mut Facts) -> Result<(), Unparsable> {
    scalars(text, |path, value, line| {
        if matches!(path, ["dependencies" | "dev_dependencies", "?"]) {
            facts.depend(Ecosystem::Pub, value, Vec::new(), line);
        }
    })
}

enum Level {
    List,
    /// With the key whose value comes next.
    Map(Option<String>),
}

/// Gives each scalar with its line and the last keys that lead to it. `-` is an item of a list, and `?` the place of a key.
fn scalars(text: &str, mut visit: impl FnMut(&[&str], &str, u32)) -> Result<(), Unparsable> {
    let mut open: Vec<Level> = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|_| Unparsable("it is not valid YAML"))?;
        match event {
            Event::MappingStart { .. } => open.push(Level::Map(None)),
            Event::SequenceStart { .. } => open.push(Level::List),
            Event::Scalar { value, .. } => {
                let path = open[open.len().saturating_sub(6)..].iter().map(|level| match level {
                    Level::List => "-",
                    Level::Map(key) => key.as_deref().unwrap_or("?"),
                });
                visit(&path.collect::<Vec<_>>(), &value, span.start.line() as u32);
                advance(&mut open, &value);
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                open.pop();
                advance(&mut open, "");
            }
            Event::Alias { .. } => advance(&mut open, ""),
            _ => {}
        }
    }
    Ok(())
}

/// Moves a map on from a key to its value, or from a value to the next key.
fn advance(open: &mut [Level], text: &str) {
    if let Some(Level::Map(key)) = open.last_mut() {
        *key = key.is_none().then(|| text.to_owned());
    }
}
