//! Manifests that are programs, read by the usual form of their entries: Ruby's, Elixir's and Swift's.

use crate::lines::{Lines, numbered, quoted, without_comments};
use crate::{Ecosystem, Facts};

pub(super) fn gemfile(text: &str, facts: &mut Facts) {
    for (number, line) in numbered(text).filter(|(_, line)| !line.trim_start().starts_with('#')) {
        let call = line.split(['"', '\'']).next().unwrap_or_default().trim().trim_end_matches('(');
        if call == "gem" || call.contains(".add_") && call.ends_with("dependency") {
            facts.depend(Ecosystem::Gem, quoted(line).next().unwrap_or_default(), Vec::new(), number);
        }
    }
}

/// An entry is `{:name, "version"}` or `{:name, github: …}`.
pub(super) fn mix(text: &str, facts: &mut Facts) {
    for (number, line) in numbered(text) {
        let code = line.split('#').next().unwrap_or_default();
        for (name, rest) in code.split("{:").skip(1).filter_map(|entry| entry.split_once(',')) {
            let rest = rest.trim_start();
            let is_version = rest
                .strip_prefix('"')
                .is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit() || "~<>=".contains(c)));
            if is_version || rest.is_empty() || rest.starts_with("git") {
                facts.depend(Ecosystem::Hex, name, Vec::new(), number);
            }
        }
    }
}

pub(super) fn swift(text: &str, facts: &mut Facts) {
    let code = without_comments(text);
    let lines = Lines::of(&code);
    let mut offset = 0;
    for entry in code.split_inclusive(".package(") {
        let arguments = entry.split(')').next().filter(|_| offset > 0).unwrap_or_default();
        let address = ["url:", "id:"].iter().find_map(|label| quoted(arguments.split_once(label)?.1).next());
        facts.depend(Ecosystem::Swift, &address.map(swift_package).unwrap_or_default(), Vec::new(), lines.at(offset));
        offset += entry.len();
    }
}

/// `owner/name`, from a repository's address or a registry's `owner.name`.
pub fn swift_package(address: &str) -> String {
    let mut parts = address.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']);
    match (parts.next().unwrap_or_default(), parts.next()) {
        // The part before may be a host, with a password.
        (name, Some(owner)) if owner.contains('@') => name.to_owned(),
        (name, Some(owner)) => format!("{owner}/{name}"),
        (id, None) => id.replacen('.', "/", 1),
    }
}
