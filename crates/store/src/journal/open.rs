//! Opening the journal: creating it, finding this project's history, and moving it once Git appears.

use std::cell::OnceCell;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use forge_base::files::replace_private_file;
use forge_base::{private, sqlite};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, params};

use super::Journal;
use crate::error::{Error, Result};
use crate::project::{Project, Settings};
use crate::scope::Scope;

pub(crate) const FILE: &str = "journal.db";
/// Each call reads the whole write-ahead log, so a longer one is folded into the file.
const LOG_BYTES_KEPT: u64 = 512 << 10;
const TOKEN_FILE: &str = "history";

/// Each entry brings the journal from one version, counted from 0, to the next.
const MIGRATIONS: [&str; 2] = [include_str!("1.sql"), include_str!("2.sql")];
const VERSION: u32 = MIGRATIONS.len() as u32;

impl Journal {
    /// Opens the journal for writing if `locked` and the system allows, or else for reading if there is one.
    pub(crate) fn open(project: &Project, locked: bool, wait: Duration) -> Result<Option<Self>> {
        let path = project.private_directory().join(FILE);
        if locked {
            match Self::open_writable(project, &path, wait) {
                Err(error) if is_forbidden(&error) => {}
                result => return result.map(Some),
            }
        }
        // Reading a WAL database needs its side files, which a read-only directory may lack.
        Ok(["mode=ro", "immutable=1"].into_iter().find_map(|mode| Self::open_read_only(project, &path, mode).ok()))
    }

    fn open_writable(project: &Project, path: &Path, wait: Duration) -> Result<Self> {
        private::create_directory(&project.private_directory())?;
        // The user's own records follow a new repository whatever became of the earlier journal.
        let has_own_records =
            project.repository().is_some() && project.local_directory().join(Scope::Team.folder()).is_dir();
        if has_own_records && !project.has_planted_files() {
            move_records(&project.local_directory(), &project.personal_directory())?;
        }
        let mut journal = Self::connect(project, path, wait)?;
        journal.history = journal.find_or_start_history()?;
        let local = project.local_directory().join(FILE);
        if local != path && local.is_file() && !project.has_planted_files() {
            journal.absorb(&local, wait)?;
        }
        Ok(journal)
    }

    fn connect(project: &Project, path: &Path, wait: Duration) -> Result<Self> {
        if path.is_symlink() {
            return Err(Error::NoJournal(path.to_owned()));
        }
        let failed = |source| Error::Journal { path: path.to_owned(), source };
        let connection = sqlite::open(path, wait).map_err(failed)?;
        check_header(path).map_err(failed)?;
        // Folding the log into the file on every close would cost each call three more syncs.
        let log_bytes = path.with_file_name(format!("{FILE}-wal")).metadata().map_or(0, |log| log.len());
        connection
            .set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, log_bytes < LOG_BYTES_KEPT)
            .map_err(failed)?;
        let journal = Self {
            connection,
            path: path.to_owned(),
            history: 0,
            project: project.clone(),
            writable: true,
            damage: OnceCell::new(),
        };
        if journal.query(|db| db.is_readonly(rusqlite::MAIN_DB))? {
            return Err(Error::NoJournal(path.to_owned()));
        }
        journal.query(|db| db.execute_batch("PRAGMA synchronous = FULL"))?;
        match journal.query(sqlite::version)? {
            VERSION => {}
            found if found > VERSION => return Err(Error::NewerJournal { path: journal.path, found, known: VERSION }),
            _ => journal.query(|db| sqlite::migrate(db, &MIGRATIONS, wait))?,
        }
        Ok(journal)
    }

    /// One that folds the log into the file as it closes must do so before the next process gets the lock.
    pub(crate) fn may_outlive_lock(&self) -> bool {
        self.takes_writes() && self.connection.db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE) == Ok(true)
    }

    fn open_read_only(project: &Project, path: &Path, mode: &str) -> rusqlite::Result<Self> {
        let connection = connect_read_only(path, mode)?;
        connection.busy_timeout(Duration::from_millis(100))?;
        let sql = "SELECT id FROM histories, pragma_user_version WHERE folder = ? AND user_version = ?";
        let history = connection.query_row(sql, params![project.scope().1, VERSION], |row| row.get(0))?;
        Ok(Self {
            connection,
            path: path.to_owned(),
            history,
            project: project.clone(),
            writable: false,
            damage: OnceCell::new(),
        })
    }

    fn find_or_start_history(&self) -> Result<i64> {
        let project = &self.project;
        let folder = self.project.scope().1;
        let token_file = project.local_directory().join(TOKEN_FILE);
        let token =
            (!token_file.is_symlink()).then(|| std::fs::read_to_string(&token_file).ok()).flatten().unwrap_or_default();
        let sql = "SELECT id, token FROM histories WHERE folder = ?";
        let found: Option<(i64, String)> =
            self.query(|db| db.query_row(sql, [folder], |row| row.try_into()).optional())?;

        let mut moved_from = None;
        let (id, stored_token) = match found {
            Some(found) => found,
            None => self.transaction(|db| {
                let sql = "SELECT id, folder FROM histories WHERE token = ?";
                let earlier: Option<(i64, String)> = db.query_row(sql, [&token], |row| row.try_into()).optional()?;
                // If the old folder still has the token, this one is a copy.
                let moved = earlier.filter(|(_, old)| {
                    let main = project.repository().and_then(|git| git.main_checkout());
                    main.is_some_and(|top| !top.join(old).join(".forge/local").join(TOKEN_FILE).exists())
                });
                if let Some((id, old)) = moved {
                    moved_from = Some(old);
                    db.execute("UPDATE histories SET folder = ? WHERE id = ?", params![folder, id])?;
                    return Ok((id, token.clone()));
                }
                let token = uuid::Uuid::new_v4().to_string();
                db.execute("INSERT INTO histories (worktree, folder, token) VALUES ('', ?, ?)", [folder, &token])?;
                Ok((db.last_insert_rowid(), token))
            })?,
        };
        if let Some(old) = moved_from {
            move_records(&project.personal_directory_of(&old), &project.personal_directory())?;
            Settings::follow(project, &project.personal_directory_of(&old))?;
        }
        if token != stored_token {
            replace_private_file(&token_file, stored_token.as_bytes())?;
        }
        Ok(id)
    }

    /// Appends the journal that the project kept before it had a repository, then deletes that one.
    fn absorb(&self, local: &Path, wait: Duration) -> Result<()> {
        drop(Self::connect(&self.project, local, wait)?);
        self.query(|db| db.execute("ATTACH ? AS local", [local.to_string_lossy()]))?;
        self.transaction(|db| {
            let sql = "SELECT ifnull(max(number), 0), max(ifnull(max(time), -1), ifnull((SELECT max(time) FROM main.memos WHERE history = ?1), -1))
                       FROM main.operations WHERE history = ?1";
            let (offset, newest): (i64, i64) = db.query_row(sql, [self.history], |row| row.try_into())?;
            // A crash after this commit leaves the local journal behind; it must not be appended twice.
            let sql = "SELECT ifnull(max(time), -1) > ? FROM (SELECT time FROM local.operations UNION ALL SELECT time FROM local.memos)";
            if !db.query_row(sql, [newest], |row| row.get::<_, bool>(0))? {
                return Ok(());
            }
            for copy in [
                "INSERT INTO main.operations SELECT ?1, number + ?2, time, kind, action, target + ?2, state, worktree FROM local.operations",
                "INSERT INTO main.writes SELECT ?1, operation + ?2, path, before, after FROM local.writes",
                "INSERT INTO main.memos SELECT NULL, ?1, operation + ?2, time, kind, key, parent, expires, body FROM local.memos ORDER BY id",
                "INSERT INTO main.offers SELECT ?1, operation + ?2, shown FROM local.offers",
                "INSERT INTO main.changes SELECT NULL, ?1, operation + ?2, path, list, record, before, before_index, after,
                     after_index, moved, lost FROM local.changes ORDER BY id",
            ] {
                db.execute(copy, [self.history, offset])?;
            }
            // An empty hash makes the next scan compare each file with the joined history.
            db.execute("UPDATE main.seen SET hash = '', stamp = NULL WHERE history = ?", [self.history])?;
            db.execute("INSERT OR IGNORE INTO main.seen SELECT ?, path, '', NULL FROM local.seen", [self.history]).map(drop)
        })?;
        self.query(|db| db.execute_batch("DETACH local"))?;
        sqlite::remove(&local.with_file_name("cache.db"))?;
        Ok(sqlite::remove(local)?)
    }
}

/// Takes the user's own records along when their directory changes. A file that is in both places stays in both.
fn move_records(from: &Path, to: &Path) -> std::io::Result<()> {
    let walk = walkdir::WalkDir::new(from.join(Scope::Team.folder())).follow_root_links(false).contents_first(true);
    for entry in walk.into_iter().flatten() {
        let target = to.join(entry.path().strip_prefix(from).expect("a path below the walk's root"));
        if entry.file_type().is_dir() {
            let _ = std::fs::remove_dir(entry.path());
        } else if entry.file_type().is_file() && !target.exists() {
            private::create_directory(target.parent().unwrap_or(to))?;
            replace_private_file(&target, &fs_err::read(entry.path())?)?;
            fs_err::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn connect_read_only(path: &Path, mode: &str) -> rusqlite::Result<Connection> {
    let escaped: String = path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    Connection::open_with_flags(
        format!("file:{escaped}?{mode}"),
        OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
    )
}

/// The log may hold every page that a call needs, and so hide that the file itself is ruined.
///
/// SQLite does the reading, since closing the file by other means would drop this process's locks on it.
fn check_header(path: &Path) -> rusqlite::Result<()> {
    let read =
        connect_read_only(path, "immutable=1").and_then(|db| db.query_row("PRAGMA schema_version", [], |_| Ok(())));
    match read {
        Err(error) if error.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Err(error),
        _ => Ok(()),
    }
}

/// Whether the journal is out of bounds, as in a sandbox that makes `.git` read-only.
fn is_forbidden(error: &Error) -> bool {
    match error {
        Error::NoJournal(_) => true,
        Error::Io(error) => matches!(
            error.kind(),
            ErrorKind::PermissionDenied
                | ErrorKind::ReadOnlyFilesystem
                | ErrorKind::AlreadyExists
                | ErrorKind::NotADirectory
        ),
        Error::Journal { source, .. } => {
            matches!(
                source.sqlite_error_code(),
                Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied)
            )
        }
        _ => false,
    }
}
