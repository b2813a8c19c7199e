//! Python's requirements, and the files that list them by line.

use crate::lines::numbered;
use crate::{Ecosystem, Facts};

/// The name and the extras of a requirement such as `celery[redis]>=5`. An option, a path or an address has none.
pub fn requirement(text: &str) -> Option<(&str, Vec<String>)> {
    let text = text.trim();
    let (name, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).unwrap_or(text.len()));
    let rest = rest.trim_start();
    let goes_on =
        rest.is_empty() || rest.starts_with(['[', '<', '>', '=', '!', '~', ';', '@', '(', '#', '\\', ',', '-']);
    let extras = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')).map_or("", |(extras, _)| extras);
    let extras = extras.split(',').map(str::trim).filter(|extra| !extra.is_empty()).map(str::to_owned).collect();
    (goes_on && name.starts_with(|c: char| c.is_ascii_alphanumeric())).then_some((name, extras))
}

/// Without the channel of `conda-forge::numpy`.
pub fn conda_requirement(text: &str) -> &str {
    text.split_once("::").map_or(text, |(_, requirement)| requirement)
}

pub(crate) fn depend(text: &str, line: u32, facts: &mut Facts) {
    if let Some((name, extras)) = requirement(text) {
        facts.depend(Ecosystem::Pypi, name, extras, line);
    }
}

pub(super) fn requirements(text: &str, facts: &mut Facts) {
    for (number, line) in numbered(text).filter(|(_, line)| !line.trim_start().starts_with('#')) {
        depend(line.split_once("#egg=").and_then(|(_, egg)| egg.split('&').next()).unwrap_or(line), number, facts);
    }
}

pub(super) fn setup_cfg(text: &str, facts: &mut Facts) {
    let mut section = "";
    let mut is_list = false;
    for (number, mut line) in numbered(text) {
        if line.starts_with('[') {
            (section, is_list) = (line.trim(), false);
        } else if let Some((key, value)) = line.split_once('=').filter(|_| line.starts_with(char::is_alphabetic)) {
            is_list =
                section == "[options.extras_require]" || matches!(key.trim(), "install_requires" | "tests_require");
            line = value;
        }
        if is_list {
            depend(line, number, facts);
        }
    }
}
