//! Opening, migrating and removing SQLite files, all of which only their owner may read.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, Result};

use crate::private;

const SIDE_FILES: [&str; 3] = ["-wal", "-shm", "-journal"];

/// Opens a database for writing, and creates it if need be. `wait` is for other processes' locks.
pub fn open(path: &Path, wait: Duration) -> Result<Connection> {
    // One that exists is not opened here: closing it would drop this process's locks on it.
    if private::options().create_new(true).open(path).is_err() && private::restrict(path) {
        for suffix in SIDE_FILES {
            private::restrict(&with_suffix(path, suffix));
        }
    }
    open_existing(path, wait)
}

/// As [`open`], but fails if there is no such file.
pub fn open_existing(path: &Path, wait: Duration) -> Result<Connection> {
    // A link that came with a repository must not choose which file is written.
    if path.is_symlink() {
        return Err(rusqlite::Error::InvalidPath(path.to_owned()));
    }
    let db = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    db.busy_timeout(wait)?;
    db.set_prepared_statement_cache_capacity(64);
    // Or else a statement with `LIMIT ?` is compiled again at each use.
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(db)
}

/// As [`open`], for what can be built again, and so is never synced.
pub fn open_cache(path: &Path, wait: Duration) -> Result<Connection> {
    let db = open(path, wait)?;
    db.execute_batch("PRAGMA synchronous = OFF")?;
    Ok(db)
}

pub fn version(db: &Connection) -> Result<u32> {
    db.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// Turns on the write-ahead log, and runs the `migrations` that the database has not had, all or none.
pub fn migrate(db: &Connection, migrations: &[&str], wait: Duration) -> Result<()> {
    // Several processes can create a database at once, and this pragma does not wait for the others.
    let started = Instant::now();
    while let Err(error) = db.pragma_update(None, "journal_mode", "WAL") {
        if error.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) || started.elapsed() > wait {
            return Err(error);
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    let transaction = rusqlite::Transaction::new_unchecked(db, rusqlite::TransactionBehavior::Immediate)?;
    for (sql, reached) in migrations.iter().zip(1u32..).skip(version(db)? as usize) {
        db.execute_batch(sql)?;
        db.pragma_update(None, "user_version", reached)?;
    }
    transaction.commit()
}

/// Deletes a database with its side files. A missing one is no error.
pub fn remove(path: &Path) -> io::Result<()> {
    for suffix in [""].into_iter().chain(SIDE_FILES) {
        match fs_err::remove_file(with_suffix(path, suffix)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

pub fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// Whether a database's own content is at fault. SQLite has no checksums, so damage also shows as a value of the wrong
/// type, a missing table or a broken constraint.
pub fn is_damage(error: &rusqlite::Error) -> bool {
    use rusqlite::ErrorCode::{ConstraintViolation, DatabaseCorrupt, NotADatabase, TypeMismatch, Unknown};
    (error.sqlite_error_code()).is_none_or(|code| {
        matches!(code, DatabaseCorrupt | NotADatabase | ConstraintViolation | TypeMismatch | Unknown)
    })
}
