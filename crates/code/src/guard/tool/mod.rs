//! An agent's tool call, as the commands that it runs and the changes that it makes.

mod edit;
mod install;
mod script;
mod tampering;
mod writes;

use std::path::{Path, PathBuf};

use forge_base::Problem;
use forge_base::paths::{real_path, relative};
use forge_store::{Project, Repository};
use forge_syntax::shell::Shell;
use serde_json::Value;

use self::edit::{Edit, text};
use self::install::{Install, manifests};
use crate::guard::check::Kind;
use crate::guard::command::Invocation;
use crate::guard::comparison::{Change, Comparison, Fate, Report};
use crate::guard::finding::{Finding, quoted};
use crate::guard::glob::is_glob;
use crate::guard::rule::Rule;
use crate::guard::uses::Use;
use crate::skip::read_text;

/// Only the clients' own tools: one from an MCP server may have the same arguments and another meaning.
const SHELLS: &str = "Bash bash Shell shell run_shell_command run_in_terminal";
const EDITORS: &str = "Write Edit MultiEdit NotebookEdit write_file replace create_file replace_string_in_file \
    multi_replace_string_in_file insert_edit_into_file write edit multiedit";

const READERS: &str = "Read read ReadFile read_file view";

/// Where a call is made.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub root: &'a Path,
    pub directory: &'a Path,
    /// What `~` stands for.
    pub home: Option<&'a Path>,
}

#[derive(Debug, Default)]
pub struct ToolCall {
    pub(super) steps: Vec<Step>,
    /// A script that could be read only in part.
    unread: Option<String>,
}

/// One simple command, or the work of an editing tool.
#[derive(Debug, Default)]
pub(super) struct Step {
    /// The command as it is written, and what else it amounts to.
    pub(super) forms: Vec<Invocation>,
    shown: String,
    input: Option<String>,
    installs: Vec<Install>,
    /// What a pager or the like is given, files or not.
    reads: Vec<PathBuf>,
    edits: Vec<Edit>,
}

/// What the files are taken to be.
#[derive(Clone, Copy)]
pub(super) enum Files<'a> {
    OnDisk(Option<&'a Repository>),
    /// For an example: all are empty, or none exists.
    Assumed {
        exist: bool,
    },
}

impl ToolCall {
    /// `None` for a tool that neither runs nor edits anything.
    pub fn read(tool: &str, input: &Value, place: Place<'_>) -> Option<Self> {
        let is_among = |tools: &str| tools.split_whitespace().any(|name| name == tool);
        let directory =
            place.directory.join(text(input, &["working_directory", "workdir", "dir_path"]).unwrap_or_default());
        let place = Place { directory: &directory, ..place };
        let command = text(input, &["command", "input", "patch", "patchText"]).or(input.as_str()).unwrap_or_default();
        let mut edits = match tool {
            "apply_patch" => Edit::all_in_patch(command),
            "PowerShell" | "powershell" => return Some(Self::of_script(Shell::PowerShell, command, place)),
            _ if is_among(SHELLS) && command.starts_with("apply_patch\n") => Edit::all_in_patch(command),
            _ if is_among(SHELLS) => return Some(Self::of_script(Shell::Posix, command, place)),
            _ if is_among(EDITORS) && command.starts_with("*** Begin Patch") => Edit::all_in_patch(command),
            _ if is_among(EDITORS) => Edit::all_in(input),
            _ => return None,
        };
        edits.iter_mut().for_each(|edit| edit.file = directory.join(&edit.file));
        Some(Self { steps: vec![Step { edits, ..Step::default() }], unread: None })
    }

    /// The project's files that a call which has run plainly read or wrote.
    pub fn opened(tool: &str, input: &Value, place: Place<'_>) -> Vec<String> {
        let read = text(input, &["file_path", "filePath", "path", "absolute_path"])
            .filter(|_| READERS.split(' ').any(|name| name == tool));
        let steps = Self::read(tool, input, place).map(|call| call.steps).unwrap_or_default();
        let in_steps =
            steps.into_iter().flat_map(|step| step.edits.into_iter().map(|edit| edit.file).chain(step.reads));
        let files = read.map(|path| place.directory.join(path)).into_iter().chain(in_steps);
        files.filter(|file| file.is_file()).filter_map(|file| inside(place.root, &file)).collect()
    }

    /// The project's files that it is seen to write or remove.
    pub fn written(&self, root: &Path) -> Vec<String> {
        self.steps.iter().flat_map(|step| step.files(root)).collect()
    }

    pub fn runs_commands(&self) -> bool {
        self.steps.iter().any(|step| !step.forms.is_empty())
    }

    /// All but `run` and `needs`, which look at more than one call.
    pub fn check(&self, rules: &[Rule], project: &Project) -> Report {
        self.check_files(rules, project.root(), Files::OnDisk(project.repository()))
    }

    pub(super) fn check_files(&self, rules: &[Rule], root: &Path, files: Files<'_>) -> Report {
        let mut comparison = match files {
            Files::OnDisk(_) => Comparison::of_one_call(rules, root),
            Files::Assumed { .. } => Comparison::new(rules, root),
        };
        for step in &self.steps {
            step.edits.iter().for_each(|edit| compare_edit(&mut comparison, edit, root, files));
            step.installs.iter().for_each(|install| compare_install(&mut comparison, install, root, files));
        }
        let mut report = comparison.finish();
        let mut of_commands: Vec<Finding> = Vec::new();
        for rule in rules {
            let Some(check) = rule.check_of(Kind::Command) else { continue };
            let step = self.steps.iter().find(|step| step.runs(&check.values, &check.with, &check.without));
            let is_cited = of_commands.iter().any(|known| known.record == rule.record && known.binds >= rule.binds);
            if let Some(step) = step.filter(|_| !is_cited) {
                of_commands.push(Finding::new(rule, "", 0, "runs", quoted(&step.shown)));
            }
            let is_named =
                |text: &&String| check.values.iter().filter_map(|it| it.split(' ').next()).any(|it| text.contains(it));
            if step.is_none() && report.warnings.is_empty() && self.unread.as_ref().filter(is_named).is_some() {
                report.warnings.push(Problem::new("a part of the command could not be parsed"));
            }
        }
        report.findings.splice(..0, of_commands);
        report
    }
}

impl Step {
    pub(super) fn runs(&self, patterns: &[String], with: &[String], without: &[String]) -> bool {
        self.forms.iter().any(|form| patterns.iter().any(|pattern| form.matches(pattern, with, without)))
    }

    /// The project's files that it is seen to write or remove.
    pub(super) fn files(&self, root: &Path) -> impl Iterator<Item = String> {
        self.edits.iter().filter_map(|edit| inside(root, &edit.file))
    }
}

fn compare_edit(comparison: &mut Comparison<'_>, edit: &Edit, root: &Path, files: Files<'_>) {
    let Some(mut path) = inside(root, &edit.file) else { return };
    let file = root.join(&path);
    let exists = match files {
        // The shell will expand a glob to files that are there.
        Files::OnDisk(_) => file.symlink_metadata().is_ok() || !edit.has_content() && is_glob(&path),
        Files::Assumed { exist } => exist,
    };
    if edit.removes() && file.is_dir() {
        path += "/*";
    }
    // A file that is new to Git is still being written, as `forge check` has it too.
    let is_new = || matches!(files, Files::OnDisk(Some(git)) if git.is_new(&path));
    match exists {
        true if comparison.freezes(&path) && is_new() => {}
        true => comparison.fate(&path, if edit.removes() { Fate::Removed } else { Fate::Changed }),
        false if edit.removes() => {}
        false => comparison.fate(&path, Fate::Created { renamed_from: None }),
    }
    if !edit.removes() {
        comparison.written(&path);
    }
    if (edit.has_content() || edit.removes()) && comparison.reads(&path) {
        let present = if let Files::Assumed { exist } = files { Ok(exist.then(String::new)) } else { read_text(&file) };
        match present.map(|present| edit.apply(present)) {
            Ok((before, after)) => comparison.file(Change { path, before, after, renamed_to: None }),
            Err(_) if edit.removes() => {}
            Err(cause) => comparison.skip(&path, cause),
        }
    }
}

fn compare_install(comparison: &mut Comparison<'_>, install: &Install, root: &Path, files: Files<'_>) {
    let names = manifests(install.dependency.ecosystem);
    let Some(path) = inside(root, &install.directory.join(names[0])).filter(|path| comparison.reads(path)) else {
        return;
    };
    // A package that the project has already is being updated or installed again, which adds nothing.
    let folders = Path::new(&path).ancestors().skip(1).filter(|_| matches!(files, Files::OnDisk(_)));
    let manifests: Vec<PathBuf> = folders.flat_map(|folder| names.iter().map(|name| folder.join(name))).collect();
    let read = |file: &PathBuf| Use::all_in(root, &file.to_string_lossy(), &read_text(&root.join(file)).ok()??).ok();
    let present: Vec<Use> = manifests.iter().filter_map(read).flatten().collect();
    comparison.install(&path, &Use::from(&install.dependency), &present);
}

/// The path of `file` within the project, if it is there. It need not exist yet.
fn inside(root: &Path, file: &Path) -> Option<String> {
    // A client may name the project by another way to it, as `/tmp` for `/private/tmp`.
    let file = real_path(file);
    let root = real_path(root);
    let path = relative(file.to_str()?, &root).filter(|path| path != ".")?;
    // A worktree or another repository below the project has rules of its own.
    let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != root);
    (!folders.any(|folder| folder.join(".git").exists())).then_some(path)
}
