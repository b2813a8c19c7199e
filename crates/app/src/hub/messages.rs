//! Sending and receiving notes, questions and answers.

use std::time::{Duration, Instant};

use forge_base::Problem;
use forge_base::budget::line;
use forge_hub::{Access, Closing, Error, Hub, Message, NewNote, NewTask, Page, Queue, Status, Task, Workspace};

use super::membership::origin;
use super::memory::{self, Cited};
use crate::Context;

/// The TypeScript client gives up on a call after 60 s.
pub const MAX_WAIT: Duration = Duration::from_secs(50);
/// How often a waiter looks. A look is one indexed read, which no writer blocks.
const POLL: Duration = Duration::from_millis(20);

/// Posts to one workspace, or else to all, and returns their names.
pub fn post(context: &Context, workspace: Option<&str>, note: &NewNote<'_>) -> Result<Vec<String>, Problem> {
    let names = Hub::open(&context.home)?.transact(Access::Write, |hub| match workspace {
        Some(name) => hub.post(name, note).map(|()| vec![name.to_owned()]),
        None => hub.broadcast(note, &[]),
    })?;
    if names.is_empty() {
        return Err(Problem::new("there is no workspace to post to").with_hint("run `forge hub join` in a project"));
    }
    Ok(names)
}

pub struct Asked {
    pub task: Task,
    pub target: Workspace,
    /// As [`consult`] gives it. The task is stored even if this failed.
    pub memory: Result<Option<Vec<Cited>>, Problem>,
}

/// Leaves a question for a workspace's agent, and meanwhile answers it from that workspace's memory.
pub async fn ask(context: &Context, queue: &Queue, task: NewTask) -> Result<Asked, Error> {
    let stored = queue.run(Access::Write, move |hub| Ok((hub.ask(&task)?, hub.workspace(&task.target)?)));
    let (task, target) = stored.await?;
    Ok(Asked { memory: consult(context, &task).await, task, target })
}

/// The records that bear on a question, or `None` unless its target is a joined project that shares its memory.
pub async fn consult(context: &Context, task: &Task) -> Result<Option<Vec<Cited>>, Problem> {
    let context = context.clone();
    let Task { target, question, .. } = task.clone();
    tokio::task::spawn_blocking(move || memory::search(&context, &target, &question)).await.map_err(|_| Error::bug())?
}

/// Answers, declines or cancels the question whose id starts with `prefix`.
pub fn close(context: &Context, prefix: &str, status: Status, response: &str) -> Result<Task, Problem> {
    let origin = origin(context)?;
    let closed = Hub::open(&context.home)?.transact(Access::Write, |hub| {
        let task = hub.task_by_prefix(prefix)?;
        if task.status != Status::Pending {
            let hint = "`forge hub post` sends a follow-up note, and `forge hub list` shows the open questions";
            return Err(Error::other(
                format!("question {} is already {}", line(task.short_id(), 300), task.status),
                hint,
            ));
        }
        hub.close(&task.id, &Closing::new(status, response, &origin))
    });
    Ok(closed?)
}

/// A workspace's first unread messages, which then count as read unless this is a peek.
///
/// If there are none, it waits up to `wait` for one, or until `stop_waiting` says so.
pub async fn inbox(
    queue: &Queue,
    name: &str,
    peek: bool,
    wait: Duration,
    stop_waiting: impl Fn() -> bool,
) -> Result<Page<Message>, Error> {
    let read = |access| {
        let name = name.to_owned();
        queue.run(access, move |hub| hub.inbox(&name, access == Access::Read))
    };
    let end = Instant::now() + wait;
    loop {
        // Only a look that finds something takes the write lock.
        let mut page = read(Access::Read).await?;
        if !peek && !page.items.is_empty() {
            page = read(Access::Write).await?;
        }
        if !page.items.is_empty() || Instant::now() >= end || stop_waiting() {
            return Ok(page);
        }
        tokio::time::sleep(POLL).await;
    }
}
