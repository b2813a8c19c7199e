//! A command line as the steps that it takes, each in its directory.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use forge_syntax::shell::{Command, Shell};

use super::{Place, Step, ToolCall, install, writes};
use crate::guard::command::{Invocation, forms, inner_script};

/// How deep `sh -c` may nest.
const MOST_LEVELS: usize = 4;

impl ToolCall {
    pub fn of_script(shell: Shell, text: &str, place: Place<'_>) -> Self {
        let mut call = Self::default();
        call.add_script(shell, text, Some(place.directory), place, MOST_LEVELS);
        call
    }

    /// `start` is `None` where the directory is not known.
    fn add_script(&mut self, shell: Shell, text: &str, start: Option<&Path>, place: Place<'_>, levels: usize) {
        let script = shell.parse(text);
        if script.has_errors || levels == 0 {
            self.unread.get_or_insert_default().push_str(text);
        }
        // Where each subshell has moved to.
        let mut directories = HashMap::from([(Vec::new(), start.map(Path::to_owned))]);
        for command in script.commands.into_iter().filter(|_| levels > 0) {
            let nearest =
                (0..=command.subshells.len()).rev().find_map(|depth| directories.get(&command.subshells[..depth]));
            let directory = nearest.cloned().flatten();
            let locate = |word: &str| locate(word, directory.as_deref(), place);
            let step = step(&command, &locate);
            let inner = step.forms.iter().find_map(|form| inner_script(form, command.input.as_deref()));
            if let Some(form) =
                step.forms.first().filter(|form| ["cd", "pushd", "popd", "set-location"].contains(&form.name()))
            {
                let target = form.arguments().subcommand().filter(|target| *target != "-");
                directories.insert(command.subshells.clone(), target.and_then(locate));
            }
            self.steps.push(step);
            if let Some((shell, text)) = inner {
                self.add_script(shell, &text, directory.as_deref(), place, levels - 1);
            }
        }
    }
}

fn step(command: &Command, locate: &dyn Fn(&str) -> Option<PathBuf>) -> Step {
    let operators = command.redirects.iter().map(|redirect| redirect.operator.clone());
    let context = command.variables.iter().cloned().chain(operators).collect();
    let forms = Invocation::new(&command.words, context).map(forms).unwrap_or_default();
    let is_pager =
        |form: &&Invocation| "bat cat get-content head less nl sed tail".split(' ').any(|name| name == form.name());
    Step {
        reads: forms.iter().filter(is_pager).flat_map(|form| &form.arguments).filter_map(|word| locate(word)).collect(),
        shown: command.words.join(" "),
        input: command.input.clone(),
        installs: forms.iter().flat_map(|form| install::added(form, locate)).collect(),
        edits: writes::of(command, &forms, locate),
        forms,
    }
}

/// The path that a word names, unless that depends on what is not known.
fn locate(word: &str, directory: Option<&Path>, place: Place<'_>) -> Option<PathBuf> {
    let word = word.replace('\\', "/");
    let (first, rest) = word.split_once('/').unwrap_or((&word, ""));
    let (base, rest) = match first {
        "~" | "$HOME" | "${HOME}" => (place.home?, rest),
        "$PWD" | "${PWD}" | "$(pwd)" => (directory?, rest),
        "$CLAUDE_PROJECT_DIR" | "${CLAUDE_PROJECT_DIR}" | "$(git rev-parse --show-toplevel)" => (place.root, rest),
        _ if first.starts_with(['$', '~', '`']) || word.is_empty() => return None,
        _ if Path::new(&word).is_absolute() => return Some(word.into()),
        _ => (directory?, word.as_str()),
    };
    Some(base.join(rest))
}
