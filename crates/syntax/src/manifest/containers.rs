//! Container images, and Dockerfiles.

use crate::lines::numbered;
use crate::{Ecosystem, Facts};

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

pub(super) fn depend(reference: &str, line: u32, facts: &mut Facts) {
    facts.depend(Ecosystem::Docker, image_name(reference).unwrap_or_default(), Vec::new(), line);
}

pub(super) fn dockerfile(text: &str, facts: &mut Facts) {
    let mut stages = vec!["scratch"];
    let mut defaults: Vec<(&str, &str)> = Vec::new();
    let mut goes_on = false;
    for (number, line) in numbered(text) {
        if std::mem::replace(&mut goes_on, line.trim_end().ends_with('\\')) {
            continue;
        }
        let words: Vec<&str> = line.split_whitespace().filter(|word| !word.starts_with("--")).collect();
        match (words.first().map(|word| word.to_ascii_uppercase()).as_deref(), words.get(1..).unwrap_or_default()) {
            (Some("FROM"), [image, rest @ ..]) if rest.first().is_none_or(|word| word.eq_ignore_ascii_case("as")) => {
                let variable = image.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
                let default = defaults.iter().rfind(|(name, _)| Some(*name) == variable);
                let image = default.map_or(*image, |(_, value)| value.trim_matches(['"', '\'']));
                if !stages.iter().any(|stage| stage.eq_ignore_ascii_case(image)) {
                    depend(image, number, facts);
                }
                stages.extend(rest.get(1));
            }
            (Some("ENV" | "ARG"), [setting, ..]) => {
                facts.use_variable(before_value(setting), number);
                defaults.extend(setting.split_once('='));
            }
            _ => {}
        }
    }
}

pub(super) fn before_value(setting: &str) -> &str {
    setting.split('=').next().unwrap_or_default()
}
