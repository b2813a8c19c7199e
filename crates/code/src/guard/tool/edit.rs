//! What an agent's editing tools would make of a file.

use std::path::PathBuf;

use serde_json::Value;

#[derive(Debug)]
pub(super) struct Edit {
    /// As the tool call has it.
    pub(super) file: PathBuf,
    pub(super) steps: Vec<Step>,
}

#[derive(Debug)]
pub(super) enum Step {
    Write(String),
    Replace { old: String, new: String, is_everywhere: bool },
    Delete,
}

/// The first of `keys` that holds text. Clients spell the same argument differently.
pub(super) fn text<'a>(input: &'a Value, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| input[key].as_str())
}

impl Edit {
    /// From the arguments of a tool that writes a file or replaces text in it, once or several times.
    pub(super) fn all_in(input: &Value) -> Vec<Self> {
        let file_of = |input| text(input, &["file_path", "filePath", "path"]);
        let listed = ["edits", "replacements"].iter().find_map(|key| input[key].as_array());
        let mut edits: Vec<Self> = Vec::new();
        for part in listed.map_or(std::slice::from_ref(input), Vec::as_slice) {
            let Some((file, step)) = file_of(part).or(file_of(input)).zip(Step::of(part)) else { continue };
            match edits.iter_mut().find(|edit| edit.file.as_os_str() == file) {
                Some(edit) => edit.steps.push(step),
                None => edits.push(Self { file: file.into(), steps: vec![step] }),
            }
        }
        edits
    }

    /// From a patch in the form of Codex's `apply_patch`.
    pub(super) fn all_in_patch(patch: &str) -> Vec<Self> {
        let mut edits: Vec<Self> = Vec::new();
        let hunk = || Step::Replace { old: String::new(), new: String::new(), is_everywhere: false };
        for line in patch.lines().take_while(|line| line.trim_end() != "*** End Patch") {
            let header = line.strip_prefix("*** ").and_then(|header| header.split_once(" File: "));
            match (header, edits.last_mut()) {
                (Some((verb, file)), _) => {
                    let step = match verb {
                        "Add" => Step::Write(String::new()),
                        "Delete" => Step::Delete,
                        _ => hunk(),
                    };
                    edits.push(Self { file: file.trim().into(), steps: vec![step] });
                }
                (None, Some(edit)) if line.starts_with("@@") => edit.steps.push(hunk()),
                (None, Some(edit)) if !line.starts_with("***") => {
                    edit.steps.last_mut().into_iter().for_each(|step| step.extend(line))
                }
                _ => {}
            }
        }
        edits
    }

    /// The text before and after. If the steps do not fit the file, their own texts stand for it.
    pub(super) fn apply(&self, present: Option<String>) -> (Option<String>, Option<String>) {
        let applied = self.steps.iter().try_fold(present.clone(), |text, step| match (step, text) {
            (Step::Write(new), _) => Some(Some(new.clone())),
            (Step::Delete, _) => Some(None),
            (Step::Replace { old, new, .. }, text) if old.is_empty() => Some(Some(text.unwrap_or_default() + new)),
            (Step::Replace { old, new, is_everywhere }, Some(text)) => {
                // The last line of a hunk ends in a line break, which that of a file may lack.
                let text = if text.contains(old) { text } else { text + "\n" };
                text.contains(old).then(|| Some(text.replacen(old, new, if *is_everywhere { usize::MAX } else { 1 })))
            }
            (Step::Replace { .. }, None) => None,
        });
        if let Some(after) = applied {
            return (present, after);
        }
        let replaced = self.steps.iter().filter_map(|step| match step {
            Step::Replace { old, new, .. } => Some((format!("{old}\n"), format!("{new}\n"))),
            _ => None,
        });
        let (old, new): (String, String) = replaced.unzip();
        (Some(old), Some(new))
    }
}

impl Step {
    fn of(input: &Value) -> Option<Self> {
        let get = |keys: &[&str]| text(input, keys).map(|text| text.replace("\r\n", "\n"));
        let replaced = get(&["old_string", "oldString"]).zip(get(&["new_string", "newString"]));
        let is_everywhere = input["replace_all"] == true;
        replaced
            .map(|(old, new)| Self::Replace { old, new, is_everywhere })
            .or_else(|| get(&["content", "contents"]).map(Self::Write))
    }

    /// Takes the next line of a patch.
    fn extend(&mut self, line: &str) {
        let (sign, text) = line.split_at_checked(1).unwrap_or((" ", line));
        let (old, new) = match self {
            Self::Write(new) => (None, Some(new)),
            Self::Replace { old, new, .. } => (Some(old), Some(new)),
            Self::Delete => (None, None),
        };
        old.filter(|_| sign != "+")
            .into_iter()
            .chain(new.filter(|_| sign != "-"))
            .for_each(|side| side.extend([text, "\n"]));
    }
}
