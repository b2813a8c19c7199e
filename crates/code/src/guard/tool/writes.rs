//! The files that a simple command plainly writes or removes. What a script or a generator writes is not known.

use std::path::{Path, PathBuf};

use forge_syntax::shell::Command;

use super::edit::{Action, Edit};
use crate::guard::command::Invocation;

pub(super) fn of(command: &Command, forms: &[Invocation], locate: &dyn Fn(&str) -> Option<PathBuf>) -> Vec<Edit> {
    let mut edits = Vec::new();
    for redirect in &command.redirects {
        let appends = match redirect.operator.as_str() {
            ">" | ">|" | "&>" => false,
            ">>" | "&>>" => true,
            _ => continue,
        };
        let text = output(command, forms).filter(|_| !redirect.target.starts_with("/dev/"));
        edits.push(Edit::new(&redirect.target, put(text, appends)));
    }
    edits.extend(forms.iter().flat_map(|form| by_program(form, command.input.as_deref(), locate)));
    let located = |edit: Edit| Some(Edit { file: locate(edit.file.to_str()?)?, ..edit });
    edits.into_iter().filter_map(located).collect()
}

/// What a command prints, where it is there to be read.
fn output(command: &Command, forms: &[Invocation]) -> Option<String> {
    let form = forms.first()?;
    match form.name() {
        "cat" if form.arguments.is_empty() => command.input.clone(),
        "echo" if !form.arguments.first()?.starts_with('-') => Some(form.arguments.join(" ") + "\n"),
        _ => None,
    }
}

fn put(text: Option<String>, appends: bool) -> Action {
    match text {
        None => Action::Unknown,
        Some(new) if appends => Action::Replace { old: String::new(), new, is_everywhere: false },
        Some(text) => Action::Write(text),
    }
}

fn by_program(form: &Invocation, input: Option<&str>, locate: &dyn Fn(&str) -> Option<PathBuf>) -> Vec<Edit> {
    let arguments = form.arguments();
    let words: Vec<&str> = arguments.words().map(|(_, word)| word).collect();
    let each = |files: &[&str], action: Action| files.iter().map(|file| Edit::new(file, action.clone())).collect();
    match (form.name(), &words[..]) {
        ("apply_patch", _) => Edit::all_in_patch(input.or(words.first().copied()).unwrap_or_default()),
        ("tee", files) => each(files, put(input.map(str::to_owned), arguments.has("-a") || arguments.has("--append"))),
        ("touch" | "sponge", files) => each(files, Action::Unknown),
        ("truncate", [.., file]) => each(&[file], Action::Unknown),
        ("dd", _) => {
            words.iter().filter_map(|word| Some(Edit::new(word.strip_prefix("of=")?, Action::Unknown))).collect()
        }
        ("sed" | "gsed" | "perl" | "ruby", _) => each(&edited_in_place(form), Action::Unknown),
        ("git", ["rm", ..]) if arguments.has("--cached") => Vec::new(),
        ("rm" | "unlink" | "del" | "remove-item", files) | ("git", ["rm", files @ ..]) => each(files, Action::Delete),
        ("cp" | "ln" | "copy-item", [sources @ .., target]) => {
            each(&as_strs(&targets(sources, target, locate)), Action::Unknown)
        }
        ("mv" | "move-item", [sources @ .., target]) | ("git", ["mv", sources @ .., target]) => {
            let gone: Vec<Edit> = each(sources, Action::Delete);
            gone.into_iter()
                .chain(targets(sources, target, locate).iter().map(|file| Edit::new(file, Action::Unknown)))
                .collect()
        }
        ("set-content" | "add-content" | "clear-content" | "out-file" | "new-item", [first, ..]) => {
            let is_path = |pair: &&[String]| {
                ["-Path", "-FilePath", "-LiteralPath"].iter().any(|it| it.eq_ignore_ascii_case(&pair[0]))
            };
            each(&[form.arguments.windows(2).find(is_path).map_or(first, |pair| &pair[1])], Action::Unknown)
        }
        _ => Vec::new(),
    }
}

fn as_strs(texts: &[String]) -> Vec<&str> {
    texts.iter().map(String::as_str).collect()
}

/// Where a copy or a move puts its sources.
fn targets(sources: &[&str], target: &str, locate: &dyn Fn(&str) -> Option<PathBuf>) -> Vec<String> {
    let is_folder = target.ends_with('/') || sources.len() > 1 || locate(target).is_some_and(|path| path.is_dir());
    let place = |source: &&str| match Path::new(source).file_name() {
        Some(name) if is_folder => format!("{target}/{}", name.to_string_lossy()),
        _ => target.to_owned(),
    };
    sources.iter().map(place).collect()
}

/// The files of `sed -i` and `perl -i`.
fn edited_in_place(form: &Invocation) -> Vec<&str> {
    let is_short = |word: &str| word.starts_with('-') && !word.starts_with("--");
    let is_in_place = |word: &String| {
        let letters = word.split('.').next().unwrap_or_default();
        word.starts_with("--in-place") || is_short(word) && letters.contains('i') && !letters.contains(['M', 'I'])
    };
    if !form.arguments.iter().any(is_in_place) {
        return Vec::new();
    }
    let mut files = Vec::new();
    let mut has_script = false;
    // On macOS an empty word follows `-i`.
    let mut words = form.arguments.iter().map(String::as_str).filter(|word| !word.is_empty());
    while let Some(word) = words.next() {
        if is_short(word) && word.ends_with(['e', 'f']) || word == "--expression" {
            has_script = words.next().is_some();
        } else if word.starts_with("--expression=") {
            has_script = true;
        } else if !word.starts_with('-') {
            files.push(word);
        }
    }
    files.into_iter().skip(usize::from(!has_script)).collect()
}
