//! Bringing the index up to date: only files whose stamp and then whose content differ are parsed, on all cores.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use forge_base::lock::Lock;
use forge_base::{Problem, sqlite};
use forge_store::Project;
use forge_syntax::Format;

use crate::entity;
use crate::index::{self, Content, Index, Known};
use crate::skip::{Skip, read_text};
use crate::walk::{self, Listed};

/// A syntax tree takes some 50 times the bytes of its text, so only two threads take files of more than this.
const LARGE_FILE_BYTES: u64 = 64 << 10;
/// A reader sees an update in steps of this many files, and a killed one loses no more.
const FILES_PER_COMMIT: usize = 500;
/// Threads cost more than they save on fewer files.
const WORTH_THREADS: usize = 300;
/// How long a command that is about something else spends on the index.
const ASIDE: Duration = Duration::from_secs(1);
/// The index of a worktree that is gone is deleted after this.
const UNUSED_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The files in the index, and their lines.
    pub files: usize,
    pub lines: u64,
    /// How many files this update read anew or removed.
    pub changed: usize,
    /// By path.
    pub skipped: Vec<(String, Skip)>,
    /// The time ran out, or another process is at it.
    pub is_partial: bool,
}

#[derive(Clone, Copy)]
pub struct Effort<'a> {
    /// When to stop, and leave the rest to the next update.
    pub deadline: Option<Instant>,
    pub from_scratch: bool,
    /// Told how many files are done, of how many.
    pub progress: &'a dyn Fn(usize, usize),
}

impl Default for Effort<'_> {
    fn default() -> Self {
        Self { deadline: None, from_scratch: false, progress: &|_, _| {} }
    }
}

/// Updates the index for about a second at most, before work that only draws on it. The warning says what it lacks.
pub fn refresh(project: &Project) -> (Option<Index>, Option<Problem>) {
    match Index::update(project, Effort { deadline: Some(Instant::now() + ASIDE), ..Effort::default() }) {
        Ok((index, summary)) => {
            let partial = Problem::new("the code index is not complete yet, so related code may be missing");
            (index, summary.is_partial.then(|| partial.with_hint("`forge code --update` finishes it")))
        }
        Err(problem) => (None, Some(problem)),
    }
}

impl Index {
    /// A project without code gets no index. Where nothing can be written, the index is made in memory.
    pub fn update(project: &Project, effort: Effort<'_>) -> Result<(Option<Self>, Summary), Problem> {
        match update(project, effort) {
            Err(error) if sqlite::is_damage(&error) => update(project, Effort { from_scratch: true, ..effort }),
            updated => updated,
        }
        .map_err(index::unusable)
    }
}

fn update(project: &Project, effort: Effort<'_>) -> rusqlite::Result<(Option<Index>, Summary)> {
    let deadline = effort.deadline;
    let is_late = move || deadline.is_some_and(|deadline| Instant::now() > deadline);
    let path = index::path(project);
    let mut listing = None;
    if !path.exists() {
        let (files, is_whole) = listing.insert(walk::list(project, 1, &is_late));
        if files.is_empty() {
            return Ok((None, Summary { is_partial: !*is_whole, ..Summary::default() }));
        }
    }
    let lock = match lock(project, &path, &is_late) {
        Ok(None) => return Ok((Index::open(project), Summary { is_partial: true, ..Summary::default() })),
        lock => lock.ok(),
    };
    let index = match Index::open(project).filter(|_| lock.is_some() && !effort.from_scratch) {
        Some(index) => index,
        None if lock.is_some() => {
            remove_unused(project);
            Index::create(Some(&path))?
        }
        None => Index::create(None)?,
    };
    let mut known = index.known()?;
    let threads = if known.len() < WORTH_THREADS { 1 } else { cores() };
    let (files, is_whole) = listing.unwrap_or_else(|| walk::list(project, threads, &is_late));

    let present: HashSet<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let gone: Vec<_> = known.extract_if(|path, _| is_whole && !present.contains(path.as_str())).collect();
    let last = |file: &Listed| known.get(&file.path).copied();
    let mut stale: Vec<_> = files.iter().map(|file| (file, last(file))).collect();
    stale.retain(|(file, last)| file.stamp.is_none() || last.is_none_or(|last| last.stamp != file.stamp));
    // Manifests and schemas say most, so an update that is cut short has them.
    stale.sort_by_cached_key(|(file, _)| (matches!(Format::of(&file.path), Some(Format::Source(_))), &file.path));

    let mut done = 0;
    let mut changed = gone.len();
    if !gone.is_empty() || !stale.is_empty() {
        index.begin()?;
        gone.iter().try_for_each(|(path, _)| index.forget(path))?;
        read_all(project.root(), &stale, &is_late, &mut |file, reading| {
            match reading {
                Reading::Same => index.restamp(&file.path, file.stamp)?,
                Reading::New(state, content) => {
                    index.put(&file.path, state, content.as_ref())?;
                    known.insert(file.path.clone(), state);
                    changed += 1;
                }
            }
            done += 1;
            (effort.progress)(done, stale.len());
            if done % FILES_PER_COMMIT == 0 { index.commit().and_then(|()| index.begin()) } else { Ok(()) }
        })?;
        index.commit()?;
    }
    Ok((Some(index), Summary { changed, is_partial: !is_whole || done < stale.len(), ..summarise(known) }))
}

fn summarise(known: HashMap<String, Known>) -> Summary {
    let mut summary = Summary::default();
    for (path, file) in known {
        summary.lines += u64::from(file.lines);
        match file.skip {
            Some(skip) => summary.skipped.push((path, skip)),
            None => summary.files += 1,
        }
    }
    summary.skipped.sort();
    summary
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Keeps two processes from doing the same work. `None` if another is still at it.
fn lock(project: &Project, index: &Path, is_late: &dyn Fn() -> bool) -> io::Result<Option<Lock>> {
    let path = index.with_extension("lock");
    project.prepare_code_directory().map_err(|error| io::Error::other(error.to_string()))?;
    if path.is_symlink() {
        fs::remove_file(&path)?;
    }
    let lock = Lock::acquire(&path, Duration::MAX, is_late)?;
    // The file's time dates the index's last use.
    let _ = fs::File::options().write(true).open(path).and_then(|file| file.set_modified(SystemTime::now()));
    Ok(lock)
}

fn remove_unused(project: &Project) {
    for path in fs::read_dir(project.code_directory()).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let age = path.metadata().and_then(|file| file.modified()).ok().and_then(|time| time.elapsed().ok());
        if path.extension().is_some_and(|extension| extension == "lock") && age.is_some_and(|age| age > UNUSED_FOR) {
            let _ = sqlite::remove(&path.with_extension("db"));
            let _ = fs::remove_file(path);
        }
    }
}

enum Reading {
    Same,
    New(Known, Option<Content>),
}

type Stale<'a> = (&'a Listed, Option<Known>);

/// Reads files on all cores, and hands each to `keep` on this thread.
fn read_all(
    root: &Path,
    files: &[Stale<'_>],
    is_late: &(dyn Fn() -> bool + Sync),
    keep: &mut dyn FnMut(&Listed, Reading) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    let (large, small): (Vec<&Stale<'_>>, Vec<_>) = files.iter().partition(|(file, _)| file.bytes > LARGE_FILE_BYTES);
    let queues = [(small, AtomicUsize::new(0)), (large, AtomicUsize::new(0))];
    std::thread::scope(|scope| {
        let (sender, readings) = mpsc::sync_channel(64);
        for number in 0..cores().min(files.len()) {
            let sender = sender.clone();
            let queues = &queues[..if number < 2 { 2 } else { 1 }];
            scope.spawn(move || {
                let next = || queues.iter().find_map(|(files, taken)| files.get(taken.fetch_add(1, Ordering::Relaxed)));
                while let Some((file, last)) = next().filter(|_| !is_late()) {
                    if sender.send((*file, read(root, file, *last))).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);
        readings.into_iter().try_for_each(|(file, reading)| keep(file, reading))
    })
}

fn read(root: &Path, file: &Listed, last: Option<Known>) -> Reading {
    let skipped = |hash, skip| Reading::New(Known { stamp: file.stamp, hash, lines: 0, skip: Some(skip) }, None);
    let text = match read_text(&root.join(&file.path)) {
        Ok(text) => text.unwrap_or_default(),
        Err(skip) if last.is_some_and(|last| last.skip == Some(skip)) => return Reading::Same,
        Err(skip) => return skipped(0, skip),
    };
    let hash = i64::from_le_bytes(*blake3::hash(text.as_bytes()).as_bytes().first_chunk().expect("32 bytes"));
    if last.is_some_and(|last| last.hash == hash) {
        return Reading::Same;
    }
    let facts = match Skip::of(&file.path, &text) {
        Some(skip) => Err(skip),
        None => forge_syntax::read(&file.path, &text).map_err(|_| Skip::Unparsable),
    };
    match facts.map(|facts| entity::of_file(&file.path, &facts)) {
        Ok((entities, terms)) => {
            let state = Known { stamp: file.stamp, hash, lines: text.lines().count() as u32, skip: None };
            Reading::New(state, Some(Content::new(entities, terms)))
        }
        Err(skip) => skipped(hash, skip),
    }
}
