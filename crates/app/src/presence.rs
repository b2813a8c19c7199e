//! Which conversations are at work in a repository, in any client and worktree, and what each has just changed.
//!
//! It lies in the cache that the worktrees share, and holds no prompt. Trouble with it fails nothing.

use forge_agents::hook::{Event, Kind, ToolCall};
use forge_base::budget::line;
use forge_code::guard::{self, Place};
use forge_store::Store;
use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension, Result, params};
use serde::Serialize;

use crate::Context;

/// Not every client says when a conversation ends. One that has been silent for this long counts as over.
const LIVE: SignedDuration = SignedDuration::from_mins(20);
/// Most hooks only read.
const RENEWED_AFTER: SignedDuration = SignedDuration::from_secs(30);
const FILES_NAMED: usize = 3;
const TABLES: &str = "
    CREATE TABLE IF NOT EXISTS present (conversation TEXT PRIMARY KEY, client TEXT, branch TEXT, worktree TEXT, seen INTEGER);
    CREATE TABLE IF NOT EXISTS changed (file TEXT, conversation TEXT, time INTEGER, PRIMARY KEY (file, conversation));
    CREATE TABLE IF NOT EXISTS warned (conversation TEXT, file TEXT, other TEXT, PRIMARY KEY (conversation, file, other));
    CREATE TABLE IF NOT EXISTS asked (question BLOB PRIMARY KEY, conversation TEXT)";

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Active {
    pub client: String,
    pub branch: Option<String>,
    /// Whether it works in this very checkout.
    pub is_here: bool,
}

impl Active {
    fn read(store: &Store, row: &rusqlite::Row<'_>) -> Result<Self> {
        let is_here = row.get::<_, String>(2)? == store.project().scope().0;
        Ok(Self { client: row.get(0)?, branch: row.get(1)?, is_here })
    }
}

impl std::fmt::Display for Active {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let branch = self.branch.as_ref().map(|branch| format!(" on branch {}", line(branch, 80))).unwrap_or_default();
        write!(f, "{}{branch}, in {}", self.client, if self.is_here { "this checkout" } else { "another worktree" })
    }
}

pub(crate) struct Presence<'a> {
    store: &'a Store,
    db: Connection,
    now: Timestamp,
}

impl<'a> Presence<'a> {
    pub(crate) fn new(store: &'a Store, db: Connection) -> Self {
        Self { store, db, now: store.now() }
    }

    fn since(&self, span: SignedDuration) -> i64 {
        (self.now - span).as_second()
    }

    /// Notes what an event shows. Returns a warning if its tool changes what another conversation just has.
    pub(crate) fn follow(&self, context: &Context, event: &Event) -> Result<Option<String>> {
        let own = &event.conversation;
        let files = match &event.kind {
            Kind::SessionEnd => {
                return self.db.execute("DELETE FROM present WHERE conversation = ?", [own]).map(|_| None);
            }
            Kind::BeforeTool(call) | Kind::AfterTool(call) => self.written(context, call),
            Kind::Prompt(_) | Kind::TurnEnd(_) => Vec::new(),
            _ => return Ok(None),
        };
        if !matches!(event.kind, Kind::BeforeTool(_)) {
            self.renew(event)?;
        }
        let warning = if event.carries_context() { self.warning(own, &files)? } else { None };
        if let Kind::AfterTool(call) = &event.kind {
            for file in &files {
                self.db.execute(
                    "INSERT OR REPLACE INTO changed VALUES (?, ?, ?)",
                    params![file, own, self.now.as_second()],
                )?;
            }
            for question in questions(call) {
                self.db.execute("INSERT OR REPLACE INTO asked VALUES (?, ?)", params![digest(&question), own])?;
            }
        }
        Ok(warning)
    }

    /// Whether another conversation asked this of the hub, and is still there to get the answer.
    pub(crate) fn is_anothers(&self, question: &str, own: &str) -> bool {
        let sql = "SELECT 1 FROM asked JOIN present USING (conversation) WHERE question = ? AND conversation != ? AND seen > ?";
        self.db.query_row(sql, params![digest(question), own, self.since(LIVE)], |_| Ok(())).is_ok()
    }

    /// From the top of the repository, so that they are the same in every worktree.
    fn written(&self, context: &Context, call: &ToolCall) -> Vec<String> {
        let project = self.store.project();
        let root = project.repository().map_or(project.root(), |git| git.top());
        let place = Place { root, directory: &context.directory, home: context.home.user.as_deref() };
        guard::ToolCall::read(&call.name, &call.input, place).map(|call| call.written(root)).unwrap_or_default()
    }

    fn renew(&self, event: &Event) -> Result<()> {
        let project = self.store.project();
        let branch = project.repository().and_then(|git| git.branch());
        let sql = "SELECT 1 FROM present WHERE conversation = ? AND branch IS ? AND seen > ?";
        if self.db.query_row(sql, params![event.conversation, branch, self.since(RENEWED_AFTER)], |_| Ok(())).is_ok() {
            return Ok(());
        }
        self.db.execute_batch(TABLES)?;
        let db = self.db.unchecked_transaction()?;
        let row =
            params![event.conversation, event.client.to_string(), branch, project.scope().0, self.now.as_second()];
        db.execute("INSERT OR REPLACE INTO present VALUES (?, ?, ?, ?, ?)", row)?;
        db.execute("DELETE FROM present WHERE seen <= ?", [self.since(LIVE)])?;
        for table in ["changed", "warned", "asked"] {
            db.execute(
                &format!("DELETE FROM {table} WHERE conversation NOT IN (SELECT conversation FROM present)"),
                [],
            )?;
        }
        db.commit()
    }

    fn warning(&self, own: &str, files: &[String]) -> Result<Option<String>> {
        let sql = "SELECT client, branch, worktree, conversation FROM changed JOIN present USING (conversation)
                   WHERE file = ?1 AND conversation != ?2 AND time > ?3
                   AND conversation NOT IN (SELECT other FROM warned WHERE warned.conversation = ?2 AND warned.file = ?1)";
        let mut lines = Vec::new();
        for file in files {
            let read = |row: &rusqlite::Row<'_>| Ok((Active::read(self.store, row)?, row.get::<_, String>(3)?));
            let Some((other, id)) = self.db.query_row(sql, params![file, own, self.since(LIVE)], read).optional()?
            else {
                continue;
            };
            // Of two deliveries of one event, only one gets to say it.
            if self.db.execute("INSERT OR IGNORE INTO warned VALUES (?, ?, ?)", [own, file, &id])? > 0 {
                let risk =
                    if other.is_here { "read it again, and keep that work" } else { "the two changes may conflict" };
                lines.push(format!(
                    "Forge: another conversation ({other}) has just changed `{}`; {risk}.",
                    line(file, 200)
                ));
            }
            if lines.len() == FILES_NAMED {
                break;
            }
        }
        Ok(lines.first().map(|_| lines.join("\n")))
    }
}

/// What a call may have asked of the hub: `post_task`'s question, or any word of a `forge hub ask`.
fn questions(call: &ToolCall) -> Vec<String> {
    match (call.input["question"].as_str(), call.input["command"].as_str()) {
        (Some(question), _) if call.name.ends_with("post_task") => vec![question.to_owned()],
        (_, Some(command)) if command.contains(" hub ask ") => shlex::split(command).unwrap_or_default(),
        _ => Vec::new(),
    }
}

fn digest(question: &str) -> [u8; 32] {
    blake3::hash(forge_base::secrets::redacted(question).trim().as_bytes()).into()
}

/// The conversations that are at work in the repository.
pub fn active(store: &Store) -> Vec<Active> {
    others(store, "")
}

/// The live conversations but `own`, the latest first.
pub(crate) fn others(store: &Store, own: &str) -> Vec<Active> {
    let sql = "SELECT client, branch, worktree FROM present WHERE conversation != ? AND seen > ? ORDER BY seen DESC";
    let since = (store.now() - LIVE).as_second();
    let list = |db: &Connection| -> Result<Vec<Active>> {
        db.prepare(sql)?.query_map(params![own, since], |row| Active::read(store, row))?.collect()
    };
    store.read_cache(|db| Some(list(db).unwrap_or_default())).unwrap_or_default()
}
