//! What an agent's editing tools would make of a file.

use std::path::PathBuf;

use serde_json::Value;

#[derive(Debug)]
pub(super) struct Edit {
    pub(super) file: PathBuf,
    pub(super) actions: Vec<Action>,
}

#[derive(Clone, Debug)]
pub(super) enum Action {
    Write(String),
    Replace {
        old: String,
        new: String,
        is_everywhere: bool,
    },
    Delete,
    /// A write whose text is not known.
    Unknown,
}

/// The first of `keys` that holds text. Clients spell the same argument differently.
pub(super) fn text<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| input[key].as_str())
}

impl Edit {
    pub(super) fn new(file: &str, action: Action) -> Self {
        Self { file: file.into(), actions: vec![action] }
    }

    pub(super) fn removes(&self) -> bool {
        matches!(self.actions.last(), Some(Action::Delete))
    }

    /// Whether it says what the file will hold.
    pub(super) fn has_content(&self) -> bool {
        self.actions.iter().all(|action| matches!(action, Action::Write(_) | Action::Replace { .. }))
    }

    /// From the arguments of a tool that writes a file or replaces text in it, once or several times.
    pub(super) fn all_in(input: &Value) -> Vec<Self> {
        let file_of = |input| text(input, &["file_path", "filePath", "path", "notebook_path"]);
        let listed = ["edits", "replacements"].iter().find_map(|key| input[key].as_array());
        let mut edits: Vec<Self> = Vec::new();
        for part in listed.map_or(std::slice::from_ref(input), Vec::as_slice) {
            let Some(file) = file_of(part).or(file_of(input)) else { continue };
            let action = Action::of(part).unwrap_or(Action::Unknown);
            match edits.iter_mut().find(|edit| edit.file.as_os_str() == file) {
                Some(edit) => edit.actions.push(action),
                None => edits.push(Self::new(file, action)),
            }
        }
        edits
    }

    /// From a patch in the form of Codex's `apply_patch`.
    pub(super) fn all_in_patch(patch: &str) -> Vec<Self> {
        let mut edits: Vec<Self> = Vec::new();
        let hunk = || Action::Replace { old: String::new(), new: String::new(), is_everywhere: false };
        for line in patch.lines().take_while(|line| line.trim_end() != "*** End Patch") {
            if let Some(to) = line.strip_prefix("*** Move to: ") {
                let moved = edits
                    .pop()
                    .map(|edit| [Self { actions: vec![Action::Delete], ..edit }, Self::new(to.trim(), hunk())]);
                edits.extend(moved.into_iter().flatten());
                continue;
            }
            let header = line.strip_prefix("*** ").and_then(|header| header.split_once(" File: "));
            match (header, edits.last_mut()) {
                (Some((verb, file)), _) => {
                    let action = match verb {
                        "Add" => Action::Write(String::new()),
                        "Delete" => Action::Delete,
                        _ => hunk(),
                    };
                    edits.push(Self::new(file.trim(), action));
                }
                (None, Some(edit)) if line.starts_with("@@") => edit.actions.push(hunk()),
                (None, Some(edit)) if !line.starts_with("***") => {
                    edit.actions.last_mut().into_iter().for_each(|action| action.extend(line))
                }
                _ => {}
            }
        }
        edits
    }

    /// The text before and after. If the actions do not fit the file, their own texts stand for it.
    pub(super) fn apply(&self, present: Option<String>) -> (Option<String>, Option<String>) {
        let applied = self.actions.iter().try_fold(present.clone(), |text, action| match (action, text) {
            (Action::Write(new), _) => Some(Some(new.clone())),
            (Action::Delete, _) => Some(None),
            (Action::Replace { old, new, .. }, text) if old.is_empty() => Some(Some(text.unwrap_or_default() + new)),
            (Action::Replace { old, new, is_everywhere }, Some(text)) => {
                // The last line of a hunk ends in a line break, which that of a file may lack.
                let text = if text.contains(old) { text } else { text + "\n" };
                text.contains(old).then(|| Some(text.replacen(old, new, if *is_everywhere { usize::MAX } else { 1 })))
            }
            (Action::Replace { .. }, None) | (Action::Unknown, _) => None,
        });
        if let Some(after) = applied {
            return (present, after);
        }
        let replaced = self.actions.iter().filter_map(|action| match action {
            Action::Replace { old, new, .. } => Some((format!("{old}\n"), format!("{new}\n"))),
            _ => None,
        });
        let (old, new): (String, String) = replaced.unzip();
        (Some(old), Some(new))
    }
}

impl Action {
    fn of(input: &Value) -> Option<Self> {
        let get = |keys: &[&str]| text(input, keys).map(|text| text.replace("\r\n", "\n"));
        // A notebook's cell, or the code that VS Code is to work in, is taken as lines that are added.
        let cell = || Some((String::new(), get(&["new_source", "code"])? + "\n"));
        let replaced = get(&["old_string", "oldString", "old_str"])
            .zip(get(&["new_string", "newString", "new_str"]))
            .or_else(cell);
        let is_everywhere = ["replace_all", "replaceAll", "allow_multiple"].iter().any(|key| input[key] == true);
        replaced
            .map(|(old, new)| Self::Replace { old, new, is_everywhere })
            .or_else(|| get(&["content", "contents", "file_text"]).map(Self::Write))
    }

    /// Takes the next line of a patch.
    fn extend(&mut self, line: &str) {
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
        let (old, new) = match self {
            Self::Write(new) => (None, Some(new)),
            Self::Replace { old, new, .. } => (Some(old), Some(new)),
            Self::Delete | Self::Unknown => (None, None),
        };
        old.filter(|_| sign != "+")
            .into_iter()
            .chain(new.filter(|_| sign != "-"))
            .for_each(|side| side.extend([text, "\n"]));
    }
}
