//! Checking the journal for damage that everyday reads would not meet.

use crate::Store;
use crate::error::{Error, Result};
use crate::journal::Operation;
use crate::session::{Access, Session};

impl Store {
    /// Fails unless the journal can be written and all its pages are sound. Returns the newest operation.
    pub fn check_journal(&self) -> Result<Option<Operation>> {
        let session = Session::open(self, Access::Read)?;
        let journal = session.require_journal()?;
        if !journal.writable {
            return Err(Error::NoJournal(self.project.private_directory()));
        }
        journal.check_pages()?;
        journal.newest()
    }
}
