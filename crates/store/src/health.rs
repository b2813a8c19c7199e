//! Checking the journal for damage that everyday reads would not meet.

use crate::Store;
use crate::error::{Error, Result};
use crate::journal::Operation;
use crate::session::{Access, Session};

impl Store {
    /// Fails unless the journal can be written and all its pages are sound. Returns the newest operation.
    pub fn check_journal(&self) -> Result<Option<Operation>> {
        let mut session = Session::open(self, Access::Read)?;
        let is_writable = session.require_journal()?.writable;
        let journal = session.journal.take().filter(|_| is_writable);
        let journal = journal.ok_or_else(|| Error::NoJournal(self.project.private_directory()))?;
        // Reading every page is slow, and SQLite keeps them still without the lock.
        drop(session);
        journal.check_pages()?;
        journal.newest()
    }
}
