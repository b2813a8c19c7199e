//! The modules of a `go.mod`: from the module cache, a vendor folder or a replacement.

use std::path::Path;

use forge_syntax::Ecosystem;

use super::{Environment, Installed, not_downloaded, read, short_name};
use crate::Result;

/// The words of each line of one directive, whether it stands alone or in a block.
fn directive<'a>(text: &'a str, name: &str) -> Vec<Vec<&'a str>> {
    let mut block = None;
    let mut found = Vec::new();
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or_default();
        match &code.split_whitespace().map(|word| word.trim_matches('"')).collect::<Vec<_>>()[..] {
            [first, "("] => block = Some(*first),
            [")"] => block = None,
            words if block == Some(name) => found.push(words.to_vec()),
            [first, words @ ..] if block.is_none() && *first == name => found.push(words.to_vec()),
            _ => {}
        }
    }
    found
}

/// By its path, that of one of its packages, or the end of its path.
pub(super) fn find(environment: &Environment, folder: &Path, wanted: &str) -> Option<Result<Vec<Installed>>> {
    let text = read(&folder.join("go.mod"))?;
    let required = directive(&text, "require");
    let modules = || required.iter().filter_map(|words| Some((*words.first()?, *words.get(1)?)));
    let holds = |(module, _): &(&str, &str)| format!("{wanted}/").starts_with(&format!("{module}/"));
    let is_called = |(module, _): &(&str, &str)| short_name(module).eq_ignore_ascii_case(wanted);
    let (name, locked) = modules().filter(holds).max_by_key(|(module, _)| module.len()).or(modules().find(is_called))?;
    let replacements = directive(&text, "replace");
    let replacement = replacements.iter().find_map(|words| match words[..] {
        [old, "=>", ref new @ ..] if old == name => Some(new),
        [old, version, "=>", ref new @ ..] if old == name && version == locked => Some(new),
        _ => None,
    });
    let (module, version) = match replacement {
        Some([module, version]) => (*module, *version),
        _ => (name, locked),
    };
    let own = match replacement {
        Some([path]) => Some(folder.join(path)).filter(|root| root.join("go.mod").is_file()),
        _ => Some(folder.join("vendor").join(name)).filter(|root| root.is_dir()),
    };
    // The cache writes a capital as `!` and its lower case.
    let escape = |c: char| c.is_ascii_uppercase().then_some('!').into_iter().chain([c.to_ascii_lowercase()]);
    let escaped: String = format!("{module}@{version}").chars().flat_map(escape).collect();
    let cached = environment.go_modules.as_ref().map(|cache| cache.join(escaped)).filter(|root| root.is_dir());
    let is_safe = [name, module, version].iter().all(|path| path.split('/').all(|part| !matches!(part, "" | "..")));
    let installed = |root| Installed::new(Ecosystem::Go, name, version, root, module);
    let package = own.map(|root| installed(root).local()).or(cached.map(installed)).filter(|_| is_safe);
    Some(package.map(|package| vec![package]).ok_or_else(|| not_downloaded(name, version, "go mod download")))
}
