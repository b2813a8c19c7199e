//! What a workspace has not read yet: questions and the ends of tasks first, then notes, each oldest first.

use serde::Serialize;

use crate::error::{Error, Result};
use crate::notes::Note;
use crate::page::{Item, Page, fill};
use crate::status::Status;
use crate::tasks::Task;
use crate::transaction::Transaction;

/// Counting stops here, so that a long backlog slows no call.
pub(crate) const UNREAD_COUNTED: usize = 100;
const PAGE_MESSAGES: u32 = 50;

#[derive(Debug, Serialize)]
pub struct Message {
    #[serde(skip)]
    row: i64,
    /// Whether it is a note, and its id or its task's number.
    #[serde(skip)]
    pub(crate) item: (bool, i64),
    #[serde(flatten)]
    pub(crate) subject: Subject,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum Subject {
    Note(Note),
    Question(Task),
    /// An answer, or another end of a task.
    Outcome(Task),
}

impl Item for Message {
    fn bytes(&self) -> usize {
        match &self.subject {
            Subject::Note(note) => note.bytes(),
            Subject::Question(task) | Subject::Outcome(task) => task.bytes(),
        }
    }
}

impl Transaction<'_> {
    /// Counts only so far; [`crate::texts::unread`] words the number.
    pub fn unread_count(&self, recipient: &str) -> Result<usize> {
        self.unread_after(recipient, 0)
    }

    fn unread_after(&self, recipient: &str, skipped: usize) -> Result<usize> {
        let sql = "SELECT 1 FROM unread WHERE recipient = ? LIMIT ? OFFSET ?";
        self.count(sql, &[&recipient, &(UNREAD_COUNTED as u32), &(skipped as u32)])
    }

    /// The first unread messages, which then count as read unless this is a peek. Whoever has asked a question has an
    /// inbox, registered or not.
    pub fn inbox(&self, recipient: &str, peek: bool) -> Result<Page<Message>> {
        let has_asked = || self.value::<bool>("SELECT EXISTS (SELECT 1 FROM tasks WHERE sender = ?)", &[&recipient]);
        if self.find_workspace(recipient)?.is_none() && !has_asked()? {
            return Err(Error::NoWorkspace(recipient.to_owned()));
        }
        let (items, _) = fill(self.unread(recipient, true)?)?;
        let left_out = self.unread_after(recipient, items.len())?;
        if !peek {
            items.iter().try_for_each(|message| self.mark_read(message))?;
        }
        Ok(Page { items, left_out })
    }

    pub(crate) fn unread(
        &self,
        recipient: &str,
        with_announced: bool,
    ) -> Result<impl Iterator<Item = Result<Message>>> {
        let sql = "SELECT id, is_note, item FROM unread WHERE recipient = ? AND (? OR NOT is_announced) \
                   ORDER BY is_note, id LIMIT ?";
        let rows: Vec<(i64, bool, i64)> =
            self.rows(sql, &[&recipient, &with_announced, &PAGE_MESSAGES], |row| row.try_into())?;
        Ok(rows.into_iter().map(|(row, is_note, item)| {
            let of_task = |task: Task| match task.status {
                Status::Pending => Subject::Question(task),
                _ => Subject::Outcome(task),
            };
            let subject =
                if is_note { self.note(item)?.map(Subject::Note) } else { self.task_numbered(item)?.map(of_task) };
            let subject = subject.ok_or_else(|| Error::Damaged("an unread message is missing".to_owned()))?;
            Ok(Message { row, item: (is_note, item), subject })
        }))
    }

    pub(crate) fn mark_read(&self, message: &Message) -> Result<()> {
        self.execute("DELETE FROM unread WHERE id = ?", &[&message.row])
    }

    pub(crate) fn mark_announced(&self, message: &Message) -> Result<()> {
        self.execute("UPDATE unread SET is_announced = 1 WHERE id = ?", &[&message.row])
    }
}
