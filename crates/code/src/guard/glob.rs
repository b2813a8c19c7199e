//! Globs of files, and wildcards in words.

use fast_glob::glob_match;

/// Each choice in braces is tried, so their product bounds the work.
const MOST_CHOICES: usize = 256;

pub fn is_glob(text: &str) -> bool {
    text.contains(['*', '?', '{'])
}

pub(crate) fn validate(glob: &str) -> Result<(), String> {
    let choices = glob.split('{').skip(1).map(|group| group.matches(',').count() + 1);
    match glob {
        _ if glob.starts_with('!') => Err("a glob cannot start with `!`; use `except`".to_owned()),
        _ if glob.split('/').any(|part| part == "..") => Err("a glob cannot leave the project".to_owned()),
        _ if choices.fold(1, usize::saturating_mul) > MOST_CHOICES => {
            Err(format!("its braces give more than the limit of {MOST_CHOICES} choices"))
        }
        _ => fast_glob::validate(glob).map_err(|error| error.to_string()),
    }
}

/// A glob without a slash matches at any depth, and a folder covers all below it.
pub(crate) fn matches(glob: &str, path: &str) -> bool {
    let glob = glob.trim_end_matches('/');
    let from_root = glob.strip_prefix("./").or(glob.strip_prefix('/')).or(glob.contains('/').then_some(glob));
    // A name such as `[id]` also stands for itself.
    let is_match = |glob: &str, text: &str| glob == text || glob_match(glob, text);
    match from_root {
        Some(glob) => path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]).any(|path| is_match(glob, path)),
        None => matches!(glob, "" | ".") || path.split('/').any(|part| is_match(glob, part)),
    }
}

/// Whether it says no more of a file than its extension.
pub(crate) fn is_general(glob: &str) -> bool {
    let glob = glob.trim_start_matches("./").trim_start_matches("**/");
    matches!(glob, "" | "." | "*" | "**") || glob.strip_prefix("*.").is_some_and(|extension| !extension.contains('.'))
}

/// `*` stands for any text, slashes too.
pub(crate) fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
