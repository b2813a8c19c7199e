//! Finding ADRs and rule files by their paths.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use forge_base::{files, paths};
use forge_markup::Markup;
use forge_store::{Project, Repository};
use serde::{Deserialize, Serialize};

use super::DocumentKind;

/// Deeper files are found only if Git has them, since its index is quicker to read than a large tree.
const WALKED_DEPTH: usize = 5;
/// The shallowest folders, whose times tell that a file may have come.
const WATCHED_FOLDERS: usize = 300;
const MOST_FILES: usize = 5_000;

const RULE_FILES: [&str; 6] =
    ["AGENTS.md", "CLAUDE.md", "GEMINI.md", "copilot-instructions.md", ".cursorrules", ".windsurfrules"];
const RULE_FOLDERS: [&str; 4] = [".claude/rules/", ".cursor/rules/", ".github/instructions/", ".windsurf/rules/"];
const CLIENTS_FOLDERS: [&str; 4] = [".claude", ".cursor", ".github", ".windsurf"];
/// What these hold is another project's, or a sample.
const FOREIGN: &str = "node_modules vendor third_party third-party target dist site-packages venv testdata fixtures __fixtures__ templates";
const NOT_ADRS: &str = "readme index _index toc summary nav contributing changelog";

/// The files that were found, and what would show that there are others now.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Listing {
    pub(super) files: Vec<(String, DocumentKind)>,
    folders: Vec<(String, Option<i64>)>,
    /// The time of Git's index, if that was asked.
    index: Option<SystemTime>,
}

fn index_time(project: &Project) -> Option<SystemTime> {
    project.repository()?.index_file().metadata().ok()?.modified().ok()
}

fn stamp(root: &Path, folder: &str, now: SystemTime) -> Option<i64> {
    files::stamp(&root.join(folder).metadata().ok()?, now)
}

impl Listing {
    pub(super) fn is_current(&self, project: &Project, now: SystemTime) -> bool {
        let is_unchanged =
            |(folder, known): &(String, Option<i64>)| known.is_some() && *known == stamp(project.root(), folder, now);
        !self.folders.is_empty()
            && self.folders.iter().all(is_unchanged)
            && (self.index.is_none() || self.index == index_time(project))
    }

    pub(super) fn take(project: &Project, now: SystemTime) -> Self {
        let root = project.root();
        let git = project.repository();
        let (mut files, mut folders) = walk(root, if git.is_some() { WALKED_DEPTH } else { 2 * WALKED_DEPTH });
        folders.sort_by_key(|folder| folder.matches('/').count());
        let is_deep = folders.last().is_some_and(|folder| folder.matches('/').count() + 1 == WALKED_DEPTH);
        let index = index_time(project).filter(|_| is_deep);
        files.extend(git.filter(|_| is_deep).map(tracked).unwrap_or_default());

        // This is how adr-tools names a folder.
        let named =
            super::read_text(root, ".adr-dir").ok().flatten().and_then(|text| paths::relative(text.trim(), root));
        let files = files.into_iter().filter_map(|path| Some((kind_of(&path, named.as_deref())?, path)));
        let files: Vec<(String, DocumentKind)> = files.map(|(kind, path)| (path, kind)).take(MOST_FILES).collect();
        let parents = files.iter().filter_map(|(path, _)| Some(path.rsplit_once('/')?.0.to_owned()));
        let watched: BTreeSet<String> =
            folders.into_iter().take(WATCHED_FOLDERS).chain(parents).chain([String::new()]).collect();
        let folders = watched
            .into_iter()
            .filter(|folder| root.join(folder).is_dir())
            .map(|folder| (stamp(root, &folder, now), folder));
        Self { folders: folders.map(|(stamp, folder)| (folder, stamp)).collect(), files, index }
    }
}

fn is_entered(folder: &str) -> bool {
    (!folder.starts_with('.') || CLIENTS_FOLDERS.contains(&folder)) && FOREIGN.split(' ').all(|name| name != folder)
}

/// The files and the folders that Git does not ignore, less other repositories.
fn walk(root: &Path, depth: usize) -> (BTreeSet<String>, Vec<String>) {
    let is_wanted = |entry: &ignore::DirEntry| {
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        !is_folder || is_entered(&entry.file_name().to_string_lossy()) && !entry.path().join(".git").exists()
    };
    let mut builder = ignore::WalkBuilder::new(root);
    builder.hidden(false).git_global(false).ignore(false).max_depth(Some(depth)).filter_entry(is_wanted);
    let (mut files, mut folders) = (BTreeSet::new(), Vec::new());
    for entry in builder.build().flatten().skip(1) {
        let Some(path) = entry.path().strip_prefix(root).ok().and_then(Path::to_str) else { continue };
        match entry.file_type().is_some_and(|kind| kind.is_dir()) {
            true => folders.push(path.replace('\\', "/")),
            false => drop(files.insert(path.replace('\\', "/"))),
        }
    }
    (files, folders)
}

fn tracked(git: &Repository) -> Vec<String> {
    let listed = git.run(&["ls-files", "-z"]).unwrap_or_default();
    let is_wanted = |path: &&str| Markup::of(path).is_some() && path.rsplit('/').skip(1).all(is_entered);
    String::from_utf8_lossy(&listed).split('\0').filter(is_wanted).map(str::to_owned).collect()
}

/// The folder in which a rule file's rules apply, with its closing slash.
pub(super) fn folder_of_rules(path: &str) -> &str {
    let client = CLIENTS_FOLDERS.iter().filter_map(|folder| format!("/{path}").find(&format!("/{folder}/"))).min();
    &path[..client.unwrap_or_else(|| path.rfind('/').map_or(0, |at| at + 1))]
}

fn kind_of(path: &str, adr_folder: Option<&str>) -> Option<DocumentKind> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let within = &path[folder_of_rules(path).len()..];
    if RULE_FILES.contains(&name) {
        return (within.matches('/').count() <= 1).then_some(DocumentKind::Rules);
    }
    Markup::of(name)?;
    let stem = name.split('.').next()?.to_lowercase();
    if RULE_FOLDERS.iter().any(|folder| within.starts_with(folder)) {
        return (stem != "readme").then_some(DocumentKind::Rules);
    }
    // Each ADR may have a folder of its own.
    let is_named_by_folder = folder.rsplit('/').next().is_some_and(is_numbered);
    let is_aside = NOT_ADRS.split(' ').any(|it| it == stem) && !is_named_by_folder
        || stem.ends_with("template")
        || stem.starts_with("template");
    let is_in_folder = folder.split('/').any(holds_adrs) || adr_folder == Some(folder);
    (!is_aside && (is_in_folder || stem.starts_with("adr") && is_numbered(&stem))).then_some(DocumentKind::Adr)
}

fn holds_adrs(folder: &str) -> bool {
    let name = folder.to_lowercase().replace(['_', ' '], "-");
    let name = name.strip_suffix('s').unwrap_or(&name);
    name.split('-').any(|word| word == "adr")
        || ["decision", "decision-record", "decision-log"].iter().any(|end| name.ends_with(end))
}

/// Whether a name starts as `0007-`, `20310501-` or `ADR-7` do.
pub(super) fn is_numbered(name: &str) -> bool {
    let name = name.to_lowercase();
    name.trim_start_matches("adr").trim_start_matches(['-', '_', ' ']).starts_with(|c: char| c.is_ascii_digit())
}
