//! Calls by which an agent could change the user's rules without the user.

use std::path::{Path, PathBuf};

use forge_base::paths::real_path;

use super::edit::Edit;
use super::{Step, ToolCall};
use crate::guard::command::Invocation;
use crate::guard::finding::quoted;
use crate::skip::read_text;

/// Forge's commands that speak for the user, or that would let another program do so.
const USERS_COMMANDS: &str = "add approve edit hook import purge resolve restore retire review serve turn ui undo";
const INTERPRETERS: &str = "awk bun deno node perl php py python ruby";
/// What a project's `.forge/` holds of rules and of the guard's state.
const GUARDED: [&str; 3] = ["model", "config.toml", "local"];
const HOOK_FILES: [&str; 3] = ["settings.json", "settings.local.json", "hooks.json"];

impl ToolCall {
    /// What it does of that kind, as a phrase. `private` are the folders that hold the user's own records.
    pub fn tampering(&self, private: &[PathBuf]) -> Option<String> {
        let is_guarded = |edit: &&Edit| is_guarded(&edit.file, private) || turns_hooks_off(edit);
        self.steps.iter().find_map(|step| {
            if step.forms.iter().any(|form| speaks_for_the_user(form) || may_rewrite_rules(form, step)) {
                return Some(format!("runs {}", quoted(&step.shown)));
            }
            Some(format!("changes {}", quoted(&step.edits.iter().find(is_guarded)?.file.to_string_lossy())))
        })
    }
}

fn is_guarded(file: &Path, private: &[PathBuf]) -> bool {
    let file = real_path(file);
    let mut below = file.iter().skip_while(|part| *part != ".forge");
    let is_in_forge =
        below.next().is_some() && below.next().is_none_or(|part| part == "*" || GUARDED.iter().any(|it| part == *it));
    is_in_forge || private.iter().any(|folder| file.starts_with(real_path(folder)))
}

fn turns_hooks_off(edit: &Edit) -> bool {
    if !HOOK_FILES.iter().any(|name| edit.file.ends_with(name)) {
        return false;
    }
    let present = read_text(&edit.file).ok().flatten();
    let (before, after) = if edit.has_content() { edit.apply(present) } else { (present, None) };
    let [before, after] = [before, after].map(|text| text.unwrap_or_default().split_whitespace().collect::<String>());
    let falls = |sign: &str| after.matches(sign).count() < before.matches(sign).count();
    falls("forge-mcphook")
        || falls("\"forge@forge\":true")
        || after.contains("\"disableAllHooks\":true") && !before.contains("\"disableAllHooks\":true")
}

fn speaks_for_the_user(form: &Invocation) -> bool {
    if !matches!(form.program.as_str(), "forge" | "forge-mcp") {
        return false;
    }
    let arguments = form.arguments();
    let follows_directory = |at: usize| at > 0 && form.arguments[at - 1] == "-C";
    let is_harmless =
        ["--help", "-h", "--version", "-V", "--dry-run", "--kind=note"].iter().any(|flag| arguments.has(flag));
    let subcommand = arguments.words().find(|(at, _)| !follows_directory(*at)).map(|(_, word)| word);
    !is_harmless
        && match subcommand {
            None => form.program == "forge-mcp",
            Some("setup") => arguments.has("--remove"),
            Some(name) => USERS_COMMANDS.split(' ').any(|known| known == name),
        }
}

/// Whether a program whose writes cannot be told is given the records' folder or the settings.
fn may_rewrite_rules(form: &Invocation, step: &Step) -> bool {
    let arguments = form.arguments();
    let may_write = match form.name() {
        "git" => matches!(arguments.subcommand(), Some("checkout" | "restore" | "clean")) && !arguments.has("--staged"),
        "find" => {
            arguments.has("-delete") || step.forms.iter().any(|inner| matches!(inner.name(), "rm" | "sed" | "mv"))
        }
        name => INTERPRETERS.split(' ').any(|known| known == name),
    };
    let names_them = |text: &String| {
        let text = text.trim_end_matches('/');
        text.ends_with(".forge")
            || [".forge/model", ".forge/config.toml", ".git/forge"].iter().any(|path| text.contains(path))
    };
    may_write && form.arguments.iter().chain(&step.input).any(names_them)
}
