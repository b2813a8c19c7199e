//! Questions to a workspace, and how each ends.

use std::time::Duration;

use forge_base::secrets::redacted;
use forge_base::time;
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use crate::columns::{MAX_LABEL_BYTES, MAX_TEXT_BYTES, check_length, json_column, text_column, to_json};
use crate::error::{Error, Result};
use crate::origin::{Origin, Via};
use crate::page::{Item, Page};
use crate::status::Status;
use crate::transaction::Transaction;
use crate::workspaces::Workspace;

pub const MAX_DEADLINE: Duration = Duration::from_secs(366 * 24 * 3600);
const SHORT_ID_BYTES: usize = 8;

const SELECT: &str = "SELECT number, workspace, asker, tasks.id, name, sender, origin, question, status, response, \
                      created_at, deadline, completed_at, method, closed_by \
                      FROM tasks CROSS JOIN workspaces ON workspaces.id = workspace";

/// How an answer came about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    Manual,
    Sampled,
}

#[derive(Clone, Debug, Serialize)]
pub struct Task {
    /// Its place in the order of posting.
    #[serde(skip)]
    pub number: i64,
    #[serde(skip)]
    workspace: i64,
    #[serde(skip)]
    asker: String,
    pub id: String,
    pub target: String,
    pub from: String,
    pub origin: Origin,
    pub question: String,
    pub status: Status,
    pub response: Option<String>,
    pub created_at: String,
    pub deadline: Option<String>,
    pub completed_at: Option<String>,
    pub method: Option<Method>,
    pub closed_by: Option<Origin>,
}

impl Task {
    /// Only a random id is told from the others by its start.
    pub fn short_id(&self) -> &str {
        self.id.get(..SHORT_ID_BYTES).filter(|_| self.origin.via != Via::Import).unwrap_or(&self.id)
    }
}

impl Item for Task {
    fn bytes(&self) -> usize {
        [&self.id, &self.target, &self.from, &self.question].into_iter().chain(&self.response).map(String::len).sum()
    }
}

pub struct NewTask {
    pub target: String,
    pub question: String,
    pub from: String,
    pub origin: Origin,
    /// How long it stays open, up to [`MAX_DEADLINE`].
    pub deadline: Option<Duration>,
}

pub struct Closing<'a> {
    pub status: Status,
    /// The answer, or the reason that there is none.
    pub response: &'a str,
    pub method: Method,
    pub origin: &'a Origin,
}

impl<'a> Closing<'a> {
    pub fn new(status: Status, response: &'a str, origin: &'a Origin) -> Self {
        Self { status, response, method: Method::Manual, origin }
    }
}

fn read(row: &Row<'_>) -> rusqlite::Result<Task> {
    Ok(Task {
        number: row.get(0)?,
        workspace: row.get(1)?,
        asker: row.get(2)?,
        id: row.get(3)?,
        target: row.get(4)?,
        from: text_column(row, 5)?,
        origin: json_column(row, 6)?,
        question: text_column(row, 7)?,
        status: row.get(8)?,
        response: row.get::<_, Option<String>>(9)?.as_deref().map(redacted),
        created_at: row.get(10)?,
        deadline: row.get(11)?,
        completed_at: row.get(12)?,
        method: json_column(row, 13)?,
        closed_by: json_column(row, 14)?,
    })
}

impl Transaction<'_> {
    pub fn ask(&self, task: &NewTask) -> Result<Task> {
        check_length("question", &task.question, MAX_TEXT_BYTES)?;
        check_length("sender", &task.from, MAX_LABEL_BYTES)?;
        let workspace = self.recipient(&task.target)?;
        let id = uuid::Uuid::new_v4().to_string();
        self.add_task(workspace, &id, task, &self.now)?;
        self.touch(workspace)?;
        self.task(&id)
    }

    /// Adds a pending task, which its target has not read.
    pub(crate) fn add_task(&self, workspace: i64, id: &str, task: &NewTask, created: &str) -> Result<()> {
        let deadline =
            task.deadline.and_then(|open| self.time.checked_add(open.min(MAX_DEADLINE)).ok()).map(time::format);
        let from = redacted(&task.from);
        let asker = task.origin.sender(&from);
        self.execute(
            "INSERT INTO tasks (id, workspace, sender, asker, origin, question, status, created_at, deadline) \
             VALUES (?, ?, ?, ?, ?, ?, 'pending', ?, ?)",
            &[&id, &workspace, &from, &asker, &to_json(&task.origin), &redacted(&task.question), &created, &deadline],
        )?;
        self.mark_task_unread(&task.target, self.db.last_insert_rowid())
    }

    fn mark_task_unread(&self, recipient: &str, number: i64) -> Result<()> {
        self.execute("INSERT INTO unread (recipient, is_note, item) VALUES (?, 0, ?)", &[&recipient, &number])
    }

    /// Takes a task out of every inbox, and returns whether nobody had seen any of it there.
    pub fn mark_task_read(&self, task: &Task) -> Result<bool> {
        let sql = "DELETE FROM unread WHERE is_note = 0 AND item = ? RETURNING is_announced";
        Ok(self.rows(sql, &[&task.number], |row| row.get::<_, bool>(0))?.contains(&false))
    }

    pub fn find_task(&self, id: &str) -> Result<Option<Task>> {
        self.row(&format!("{SELECT} WHERE tasks.id = ?"), &[&id], read)
    }

    pub fn task(&self, id: &str) -> Result<Task> {
        self.find_task(id)?.ok_or_else(|| Error::NoTask(id.to_owned()))
    }

    pub(crate) fn task_numbered(&self, number: i64) -> Result<Option<Task>> {
        self.row(&format!("{SELECT} WHERE number = ?"), &[&number], read)
    }

    /// The one task whose id starts with `prefix`.
    pub fn task_by_prefix(&self, prefix: &str) -> Result<Task> {
        let sql = "SELECT id FROM tasks WHERE id >= ? ORDER BY id LIMIT 2";
        let mut ids: Vec<String> = self.rows(sql, &[&prefix], |row| row.get(0))?;
        ids.retain(|id| id.starts_with(prefix));
        match ids.as_slice() {
            [] => Err(Error::NoTask(prefix.to_owned())),
            [id, rest @ ..] if id == prefix || rest.is_empty() => self.task(id),
            _ => {
                Err(Error::other(format!("the ids of several questions start with `{prefix}`"), "give more of the id"))
            }
        }
    }

    /// Oldest first.
    pub fn pending(&self, workspace: &Workspace, offset: usize) -> Result<Page<Task>> {
        let sql = format!("{SELECT} WHERE workspace = ? AND status = 'pending' ORDER BY number");
        self.page(&sql, &[&workspace.id], offset, usize::MAX, read)
    }

    /// Each workspace that has pending tasks, with their number.
    pub fn pending_counts(&self) -> Result<Vec<(String, u32)>> {
        let sql = "SELECT name, count(*) FROM tasks CROSS JOIN workspaces ON workspaces.id = workspace \
                   WHERE status = 'pending' GROUP BY workspace ORDER BY workspace";
        self.rows(sql, &[], |row| row.try_into())
    }

    /// The newest tasks that `from` posted, ordered by target and then oldest first.
    pub fn asked(&self, from: &str, status: Option<Status>, offset: usize) -> Result<Page<Task>> {
        let sql = format!("{SELECT} WHERE sender = ?1 AND status = coalesce(?2, status) ORDER BY number DESC");
        let status = status.map(|status| status.to_string());
        let mut page = self.page(&sql, &[&redacted(from), &status], offset, usize::MAX, read)?;
        page.items.sort_by_key(|task| (task.workspace, task.number));
        Ok(page)
    }

    /// Ends a pending task, and tells the other side. The first closing wins.
    pub fn close(&self, id: &str, closing: &Closing<'_>) -> Result<Task> {
        check_length("response", closing.response, MAX_TEXT_BYTES)?;
        let task = self.task(id)?;
        if task.status != Status::Pending {
            return Err(Error::Closed { id: task.id, status: task.status });
        }
        let Closing { status, response, method, origin } = closing;
        self.execute(
            "UPDATE tasks SET status = ?, response = ?, completed_at = ?, method = ?, closed_by = ? WHERE id = ?",
            &[&status.to_string(), &redacted(response), &self.now, &to_json(method), &to_json(origin), &id],
        )?;
        if *method == Method::Manual {
            self.touch(task.workspace)?;
        }
        let was_unread = self.mark_task_read(&task)?;
        match status {
            Status::Cancelled if was_unread => {}
            Status::Cancelled => self.mark_task_unread(&task.target, task.number)?,
            _ => self.mark_task_unread(&task.asker, task.number)?,
        }
        self.task(id)
    }

    pub(crate) fn overdue(&self) -> Result<Vec<String>> {
        let sql = "SELECT id FROM tasks WHERE status = 'pending' AND deadline <= ?";
        self.rows(sql, &[&self.now], |row| row.get(0))
    }

    pub(crate) fn expire(&self) -> Result<()> {
        for id in self.overdue()? {
            self.execute("UPDATE tasks SET status = 'expired', completed_at = deadline WHERE id = ?", &[&id])?;
            let task = self.task(&id)?;
            self.mark_task_read(&task)?;
            self.mark_task_unread(&task.asker, task.number)?;
        }
        Ok(())
    }
}
