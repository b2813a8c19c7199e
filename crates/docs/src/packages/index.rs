//! One version's index, which also holds its text. It is written once, and shared by all projects.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use forge_base::{Problem, private, sqlite, text};
use rusqlite::{OptionalExtension, params};

use super::contents::{self, Contents};
use super::locate::Installed;
use super::{Found, Section};
use crate::Result;
use crate::okf::bundle::remove_abandoned;
use crate::okf::index::{self, Index, Indexed, Writer};

/// Raise it whenever a package would give other sections.
const VERSION: u32 = 1;
const FILES_AHEAD: usize = 16;
const SCHEMA: &str = "
    CREATE TABLE sections (file TEXT, anchor TEXT, level INTEGER, line INTEGER, title TEXT, text TEXT);
    CREATE INDEX sections_by_place ON sections (file, anchor);
    CREATE INDEX sections_by_title ON sections (title);
    CREATE TABLE left_out (count INTEGER, first TEXT)";

pub(super) struct PackageIndex {
    pub(super) package: Installed,
    index: Index,
    file: Option<PathBuf>,
}

/// A package's name in that of its index, whichever way it is spelt. Of a Go module's, only the end counts.
pub(super) fn key(name: &str) -> String {
    super::locate::short_name(name).to_lowercase().chars().filter(char::is_ascii_alphanumeric).take(60).collect()
}

/// The key of each package that has an index.
pub(super) fn names(cache: &Path) -> HashSet<String> {
    let files = std::fs::read_dir(cache).into_iter().flatten().flatten();
    files.filter_map(|file| Some(file.file_name().to_str()?.split_once('@')?.0.to_owned())).collect()
}

/// The start of the name of any index of the package, and the whole name for its files as they are.
fn file_name(package: &Installed) -> (String, String) {
    let digest = |text: &str| blake3::hash(text.as_bytes()).to_hex()[..16].to_owned();
    let start = format!("{}@{}", key(&package.name), digest(&format!("{} {}", package.label(), package.identity)));
    let state = if package.is_local { digest(&Contents::of(package).stamps()) } else { String::new() };
    let whole = format!("{start}{state}.v{}.{VERSION}.db", index::VERSION);
    (start, whole)
}

impl PackageIndex {
    pub(super) fn existing(package: Installed, cache: &Path) -> Option<Self> {
        let file = cache.join(file_name(&package).1);
        Some(Self { index: reopen(&file)?, package, file: Some(file) })
    }

    pub(super) fn open(package: Installed, cache: Option<&Path>) -> Result<Self> {
        let (start, name) = file_name(&package);
        let kept = cache.map(|cache| (cache, cache.join(name))).and_then(|(cache, file)| {
            let index = reopen(&file).or_else(|| store(&package, cache, &start, &file).and_then(|()| reopen(&file)))?;
            Some((index, Some(file)))
        });
        let temporary = || build(&package, None).map(|index| (index, None)).map_err(|error| failure(&package, &error));
        let (index, file) = kept.map_or_else(temporary, Ok)?;
        Ok(Self { package, index, file })
    }

    pub(super) fn has_docs(&self) -> bool {
        self.index.db().query_row("SELECT 1 FROM pages LIMIT 1", [], |_| Ok(())).is_ok()
    }

    /// Says what was not read, if anything.
    pub(super) fn shortfall(&self) -> Option<Problem> {
        let read = |row: &rusqlite::Row<'_>| <(u32, String)>::try_from(row);
        let (count, first) = self.index.db().query_row("SELECT * FROM left_out", [], read).ok()?;
        let files = text::count(count as usize, "file");
        Some(Problem::new(format!("of `{}`, the search leaves out {files}, such as {first}", self.package.label())))
    }

    /// The declaration of this name. One that the name only ends in, as `pydantic.Field` does in `Field`, will do.
    pub(super) fn place_of(&self, name: &str) -> Option<String> {
        let sql = "SELECT file || '#' || anchor FROM sections WHERE title = ? AND line IS NOT NULL ORDER BY rowid";
        let mut select = self.index.db().prepare_cached(sql).ok()?;
        let ends = name.match_indices(['.', ':']).map(|(at, _)| &name[at + 1..]);
        [name].into_iter().chain(ends).find_map(|title| select.query_row([title], |row| row.get(0)).ok())
    }

    /// Its first sections, which are those of its README.
    pub(super) fn outline(&self, limit: usize) -> Result<Found> {
        let list = || -> rusqlite::Result<Vec<String>> {
            self.index.db().prepare("SELECT id FROM pages ORDER BY key")?.query_map([], |row| row.get(0))?.collect()
        };
        let places = list().map_err(|error| failure(&self.package, &error))?;
        let sections = places.iter().take(limit).filter_map(|place| self.read(place, false).transpose());
        let sections = sections.map(|section| Ok(section?.shortened(""))).collect::<Result<_>>()?;
        Ok(Found { sections, total: places.len(), warnings: Vec::new() })
    }

    /// `place` is `FILE#ANCHOR`, or a file. `with_children`, the sections below it follow.
    pub(super) fn read(&self, place: &str, with_children: bool) -> Result<Option<Section>> {
        let (file, anchor) = place.rsplit_once('#').map_or((place, None), |(file, anchor)| (file, Some(anchor)));
        let (db, label) = (self.index.db(), self.package.label());
        let read = || {
            let sql =
                "SELECT rowid, level, line, title, text FROM sections WHERE file = ?1 AND anchor = ifnull(?2, anchor)
                       ORDER BY rowid";
            let first = |row: &rusqlite::Row<'_>| <(i64, u32, Option<u32>, String, String)>::try_from(row);
            let Some((key, level, line, title, mut text)) =
                db.prepare_cached(sql)?.query_row(params![file, anchor], first).optional()?
            else {
                return Ok(None);
            };
            if with_children {
                let mut later =
                    db.prepare("SELECT level, text FROM sections WHERE file = ? AND rowid > ? ORDER BY rowid")?;
                for row in later.query_map(params![file, key], |row| <(u32, String)>::try_from(row))? {
                    match row? {
                        (own, _) if anchor.is_some() && own <= level => break,
                        (_, more) => text.extend(["\n\n", &more]),
                    }
                }
            }
            let line = line.filter(|_| anchor.is_some()).map(|line| format!(":{line}")).unwrap_or_default();
            let source = format!("{label}/{file}{line}");
            Ok(Some(Section { id: format!("{label}:{place}"), source, title, text, is_cut: false }))
        };
        read().map_err(|error| failure(&self.package, &error))
    }
}

impl Indexed for PackageIndex {
    fn ask<T>(&mut self, query: impl Fn(&mut Index) -> rusqlite::Result<T>) -> Result<T> {
        let retry = |_| {
            // The next call writes a new one.
            self.file.take().inspect(|file| drop(sqlite::remove(file)));
            build(&self.package, None)
        };
        match query(&mut self.index) {
            Ok(answer) => Ok(answer),
            Err(error) => Err(error).or_else(retry).and_then(|index| {
                self.index = index;
                query(&mut self.index)
            }),
        }
        .map_err(|error| failure(&self.package, &error))
    }
}

fn failure(package: &Installed, error: &rusqlite::Error) -> Problem {
    Problem::new(format!("cannot index `{}`: {error}", package.label())).with_hint("check that the disk has space")
}

fn reopen(file: &Path) -> Option<Index> {
    let index = file.exists().then(|| Index::open(Some(file)).ok())??;
    let is_whole = index.db().prepare("SELECT * FROM left_out").is_ok();
    is_whole.then_some(index)
}

/// Builds it aside, so that no other process sees half of it.
fn store(package: &Installed, cache: &Path, start: &str, file: &Path) -> Option<()> {
    private::create_directory(cache).ok()?;
    remove_abandoned(cache);
    let folder = tempfile::tempdir_in(cache).ok()?;
    let staged = folder.path().join("index.db");
    build(package, Some(&staged)).ok()?;
    let earlier =
        std::fs::read_dir(cache).ok()?.flatten().filter(|it| it.file_name().to_string_lossy().starts_with(start));
    earlier.for_each(|earlier| drop(std::fs::remove_file(earlier.path())));
    std::fs::rename(staged, file).ok()
}

fn build(package: &Installed, file: Option<&Path>) -> rusqlite::Result<Index> {
    let index = Index::open(file)?;
    let db = index.db().unchecked_transaction()?;
    db.execute_batch(SCHEMA)?;
    let contents = Contents::of(package);
    let mut writer = Writer::new(&db);
    let mut left_out = Vec::new();
    // Builds for several module systems, and overloads, repeat the same text.
    let mut seen = HashSet::new();
    std::thread::scope(|scope| -> rusqlite::Result<()> {
        let (sender, read) = mpsc::sync_channel(FILES_AHEAD);
        scope.spawn(move || contents.read().try_for_each(|file| sender.send(file).ok()));
        for (path, parts) in read {
            let parts = parts.unwrap_or_else(|reason| {
                left_out.push(format!("`{path}`: {reason}"));
                Vec::new()
            });
            for contents::Part { anchor, level, line, title, text, page } in parts {
                if let Some(page) = page.filter(|_| seen.insert(blake3::hash(text.as_bytes()))) {
                    writer.add(&path, None, 0, &page)?;
                }
                db.prepare_cached("INSERT INTO sections VALUES (?, ?, ?, ?, ?, ?)")?
                    .execute(params![path, anchor, level, line, title, text])?;
            }
        }
        Ok(())
    })?;
    writer.save_words()?;
    if let Some(first) = left_out.first() {
        db.execute("INSERT INTO left_out VALUES (?, ?)", params![left_out.len() as i64, first])?;
    }
    db.commit()?;
    Ok(index)
}
