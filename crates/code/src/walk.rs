//! The files of a project that the index reads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use forge_base::files::stamp;
use forge_store::Project;
use forge_syntax::Format;
use ignore::{DirEntry, WalkBuilder, WalkState};

/// Other people's code and build output, even where no ignore file names them.
const FOREIGN: &[&str] = &["node_modules", "bower_components", "vendor", "site-packages", "__pycache__", "dist"];
const HIDDEN_BUT_READ: &[&str] = &[".github", ".circleci", ".devcontainer"];

pub(crate) struct Listed {
    /// Relative to the project, with `/`.
    pub path: String,
    pub bytes: u64,
    /// `None` if it changed too recently to be told by its times.
    pub stamp: Option<i64>,
}

/// The files of a known format that Git would not ignore, and whether that is all of them. Links are not followed.
pub(crate) fn list(project: &Project, threads: usize, is_late: &(dyn Fn() -> bool + Sync)) -> (Vec<Listed>, bool) {
    let root = project.root();
    let has_git = project.repository().is_some();
    let now = SystemTime::now();
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false)
        .parents(has_git)
        .require_git(has_git)
        .git_exclude(has_git)
        .current_dir(root)
        .filter_entry(is_entered);

    let files = Mutex::new(Vec::new());
    let is_whole = AtomicBool::new(true);
    let listed = |entry: &DirEntry| {
        let path = entry.path().strip_prefix(root).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
        Format::of(&path).filter(|_| entry.file_type().is_some_and(|kind| kind.is_file()))?;
        let metadata = entry.metadata().ok()?;
        Some(Listed { path, bytes: metadata.len(), stamp: stamp(&metadata, now) })
    };
    let visit = |entry: Result<DirEntry, ignore::Error>| {
        if is_late() {
            is_whole.store(false, Ordering::Relaxed);
            return WalkState::Quit;
        }
        if let Some(file) = entry.ok().as_ref().and_then(listed) {
            files.lock().expect("no panic while it is held").push(file);
        }
        WalkState::Continue
    };
    if threads > 1 {
        walk.threads(threads).build_parallel().run(|| Box::new(visit));
    } else {
        walk.build().map(visit).find(|state| *state == WalkState::Quit);
    }
    (files.into_inner().expect("no panic while it is held"), is_whole.into_inner())
}

fn is_entered(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_str().unwrap_or_default();
    match name {
        _ if entry.depth() == 0 || !entry.file_type().is_some_and(|kind| kind.is_dir()) => true,
        "target" => !entry.path().join("CACHEDIR.TAG").exists(),
        "venv" | "env" => !entry.path().join("pyvenv.cfg").exists(),
        _ if name.starts_with('.') => HIDDEN_BUT_READ.contains(&name),
        _ => !FOREIGN.contains(&name),
    }
}
