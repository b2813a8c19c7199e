//! Finding a project's transcripts among all of the user's.

use std::path::{Path, PathBuf};

use super::Transcript;
use super::line::Line;
use super::lines::Lines;
use super::roots::Roots;
use crate::{Client, Machine};

/// The transcripts that may hold turns of the project at `root`, with each conversation before its forks.
pub fn find(root: &Path, machine: &Machine) -> Vec<Transcript> {
    let roots = Roots::of(root);
    let claude = machine.directory(Client::ClaudeCode).map(|directory| of_claude_code(&directory, &roots));
    let codex = machine.directory(Client::Codex).map(|directory| of_codex(&directory, &roots));
    claude.into_iter().chain(codex).flatten().collect()
}

fn of_claude_code(directory: &Path, roots: &Roots) -> Vec<Transcript> {
    let folders = children(&directory.join("projects")).into_iter().filter(|folder| roots.may_own(&name(folder)));
    // Subagents write in folders further down.
    let mut files: Vec<PathBuf> =
        folders.flat_map(|folder| children(&folder)).filter(|file| name(file).ends_with(".jsonl")).collect();
    files.sort_by_cached_key(|file| {
        (file.metadata().and_then(|found| found.created().or(found.modified())).ok(), file.clone())
    });
    transcripts(Client::ClaudeCode, files)
}

fn of_codex(directory: &Path, roots: &Roots) -> Vec<Transcript> {
    let (mut level, mut files) = (vec![directory.join("sessions"), directory.join("archived_sessions")], Vec::new());
    // Year, month, day and file.
    for _ in 0..4 {
        let (folders, others): (_, Vec<_>) = level.iter().flat_map(|it| children(it)).partition(|path| path.is_dir());
        files.extend(others.into_iter().filter(|file| conversation_file(file).ends_with(".jsonl")));
        level = folders;
    }
    // A name starts with its time. While a file is being compressed it exists in both forms.
    files.sort_by_cached_key(|file| name(file));
    files.dedup_by_key(|file| conversation_file(file));
    files.retain(|file| match first_line(file) {
        Some(Line::Session(session)) => !session.is_subagent && session.cwd.is_some_and(|cwd| roots.hold(&cwd)),
        // Reading it will tell of a change of format, which passing it over would hide.
        other => other.is_some(),
    });
    transcripts(Client::Codex, files)
}

fn first_line(file: &Path) -> Option<Line> {
    let mut lines = Lines::open(Some(file).filter(|file| file.is_file())?).ok()?;
    loop {
        let bytes = lines.next().ok()??;
        if !bytes.trim_ascii().is_empty() {
            return Some(Line::read(Client::Codex, bytes));
        }
    }
}

fn transcripts(client: Client, files: Vec<PathBuf>) -> Vec<Transcript> {
    let size = |path: &Path| path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
    files.into_iter().filter_map(|path| Some(Transcript { client, bytes: size(&path)?, path })).collect()
}

fn children(directory: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn conversation_file(path: &Path) -> String {
    name(path).trim_end_matches(".zst").to_owned()
}
