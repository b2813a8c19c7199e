//! Container images and their variables: Dockerfiles, and the YAML of Compose, Kubernetes and CI services.

use serde_saphyr::granit_parser::{Event, Parser};

use super::python;
use crate::lines::numbered;
use crate::{Ecosystem, Facts, Unparsable};

/// An image's name without its tag or digest. Of `${IMAGE:-mongo:7}` it is the default's.
pub fn image_name(reference: &str) -> Option<&str> {
    let default = reference.strip_prefix("${").and_then(|rest| rest.strip_suffix('}')?.split_once(":-"));
    let reference = default.map(|(_, image)| image).filter(|image| !image.contains('}')).unwrap_or(reference);
    // A variable may stand for the registry, or for the tag.
    let reference = match reference.split_once('/') {
        Some((registry, rest)) if registry.starts_with('$') => rest,
        _ => reference,
    };
    let reference = reference.split(['@', '$']).next()?;
    let last = reference.rfind('/').map_or(0, |at| at + 1);
    let name = &reference[..reference[last..].find(':').map_or(reference.len(), |at| last + at)];
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:".contains(c);
    (name.ends_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(is_plain)).then_some(name)
}

fn depend(reference: &str, line: u32, facts: &mut Facts) {
    facts.depend(Ecosystem::Docker, image_name(reference).unwrap_or_default(), Vec::new(), line);
}

pub(super) fn dockerfile(text: &str, facts: &mut Facts) {
    let mut stages = vec!["scratch"];
    let mut goes_on = false;
    for (number, line) in numbered(text) {
        if std::mem::replace(&mut goes_on, line.trim_end().ends_with('\\')) {
            continue;
        }
        let words: Vec<&str> = line.split_whitespace().filter(|word| !word.starts_with("--")).collect();
        match (words.first().map(|word| word.to_ascii_uppercase()).as_deref(), words.get(1..).unwrap_or_default()) {
            (Some("FROM"), [image, rest @ ..]) if rest.first().is_none_or(|word| word.eq_ignore_ascii_case("as")) => {
                if !stages.iter().any(|stage| stage.eq_ignore_ascii_case(image)) {
                    depend(image, number, facts);
                }
                stages.extend(rest.get(1));
            }
            (Some("ENV" | "ARG"), [setting, ..]) => facts.use_variable(before_value(setting), number),
            _ => {}
        }
    }
}

fn before_value(setting: &str) -> &str {
    setting.split('=').next().unwrap_or_default()
}

enum Level {
    List,
    /// With the key whose value comes next.
    Map(Option<String>),
}

pub(super) fn yaml(text: &str, facts: &mut Facts) -> Result<(), Unparsable> {
    let is_conda = text.lines().any(|line| line.starts_with("channels:"));
    let mut open: Vec<Level> = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|_| Unparsable("it is not valid YAML"))?;
        match event {
            Event::MappingStart { .. } => open.push(Level::Map(None)),
            Event::SequenceStart { .. } => open.push(Level::List),
            Event::Scalar { value, .. } => {
                scalar(&open, &value, is_conda, span.start.line() as u32, facts);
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

fn scalar(open: &[Level], value: &str, is_conda: bool, line: u32, facts: &mut Facts) {
    // `-` is an item of a list, and `?` the place of a key.
    let path: Vec<&str> = open[open.len().saturating_sub(6)..]
        .iter()
        .map(|level| match level {
            Level::List => "-",
            Level::Map(key) => key.as_deref().unwrap_or("?"),
        })
        .collect();
    match path.as_slice() {
        [.., "services" | "containers" | "initContainers" | "docker", _, "image"] | [.., "container", "image"] => {
            depend(value, line, facts);
        }
        [shared, "image"] if shared.starts_with("x-") => depend(value, line, facts),
        [.., "environment", "-" | "?"] | [.., "env", "-", "name"] => facts.use_variable(before_value(value), line),
        ["dependencies", "-"] | ["dependencies", "-", "pip", "-"] if is_conda => python::depend(value, line, facts),
        _ => {}
    }
}
