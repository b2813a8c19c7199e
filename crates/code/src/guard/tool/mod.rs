//! An agent's tool call, as the change that it is about to make.

mod edit;
mod install;
mod shell;

use std::path::{Component, Path, PathBuf};

use forge_syntax::Ecosystem;
use serde_json::Value;

use self::edit::{Edit, text};
use self::install::Install;
use crate::guard::check::{Change, Check, Report};
use crate::guard::rule::Rule;
use crate::guard::uses::Use;
use crate::skip::read_text;

/// Only the clients' own tools: one from an MCP server may have the same arguments and another meaning.
const SHELLS: &str = "Bash PowerShell Shell shell run_shell_command run_in_terminal";
const EDITORS: &str =
    "Write Edit MultiEdit write_file replace create_file replace_string_in_file multi_replace_string_in_file";

#[derive(Debug)]
pub struct ToolCall {
    directory: PathBuf,
    installs: Vec<Install>,
    edits: Vec<Edit>,
}

impl ToolCall {
    /// `None` for a call that installs and edits nothing, which is told without touching a file.
    pub fn read(tool: &str, input: &Value, directory: &Path) -> Option<Self> {
        let is_among = |tools: &str| tools.split(' ').any(|name| name == tool);
        let directory = directory.join(text(input, &["working_directory", "workdir", "dir_path"]).unwrap_or_default());
        let command = text(input, &["command", "input", "patch"]).unwrap_or_default();
        let (installs, edits) = match tool {
            "apply_patch" => (Vec::new(), Edit::all_in_patch(command)),
            _ if is_among(SHELLS) && command.starts_with("apply_patch") => (Vec::new(), Edit::all_in_patch(command)),
            _ if is_among(SHELLS) => (install::installs(command, &directory), Vec::new()),
            _ if is_among(EDITORS) => (Vec::new(), Edit::all_in(input)),
            _ => return None,
        };
        (!installs.is_empty() || !edits.is_empty()).then_some(Self { directory, installs, edits })
    }

    pub fn check(&self, rules: &[Rule], root: &Path) -> Report {
        let mut check = Check::new(rules, root);
        for edit in &self.edits {
            let Some(path) = inside(root, &self.directory.join(&edit.file)).filter(|path| check.concerns(path)) else {
                continue;
            };
            if let Ok((before, after)) = read_text(&root.join(&path)).map(|present| edit.apply(present)) {
                check.edit(&Change { path, before, after, renamed_to: None });
            }
        }
        for Install { directory, dependency } in &self.installs {
            let names = manifests(dependency.ecosystem);
            let Some(path) = inside(root, &directory.join(names[0])).filter(|path| check.concerns(path)) else {
                continue;
            };
            // A package that the project has already is being updated or installed again, which adds nothing.
            let files =
                Path::new(&path).ancestors().skip(1).flat_map(|folder| names.iter().map(move |name| (folder, name)));
            let read = |(folder, name): (&Path, &&str)| {
                Use::all_in(root, name, &read_text(&root.join(folder).join(name)).ok()??).ok()
            };
            check.install(&path, &Use::from(dependency), &files.filter_map(read).flatten().collect::<Vec<_>>());
        }
        check.finish()
    }
}

fn manifests(ecosystem: Ecosystem) -> &'static [&'static str] {
    match ecosystem {
        Ecosystem::Pypi => &["pyproject.toml", "requirements.txt", "requirements-dev.txt", "Pipfile"],
        Ecosystem::Cargo => &["Cargo.toml"],
        Ecosystem::Go => &["go.mod"],
        _ => &["package.json"],
    }
}

/// The path of `file` within the project, if it is there. It need not exist yet.
fn inside(root: &Path, file: &Path) -> Option<String> {
    // A client may name the project by another way to it, as `/tmp` for `/private/tmp`.
    let (known, real) = file.ancestors().skip(1).find_map(|folder| Some((folder, folder.canonicalize().ok()?)))?;
    let file = real.join(file.strip_prefix(known).ok()?);
    let parts = file.strip_prefix(root.canonicalize().ok()?).ok()?.components();
    let names = parts.map(|part| if let Component::Normal(name) = part { name.to_str() } else { None });
    Some(names.collect::<Option<Vec<_>>>()?.join("/"))
}
