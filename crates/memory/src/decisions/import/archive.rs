//! What the journal keeps of a GZOO Forge project, for good: every row, and where each record came from.

use std::collections::HashMap;

use forge_base::budget::{clip, line};
use forge_base::time;
use forge_store::{Draft, Memo, MemoBody, Memos, NewMemo, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Rows;
use super::records::{core, safe_id, statement};
use crate::decisions::memos::{Extractor, Provenance, Step};
use crate::decisions::words::words;
use crate::decisions::{Key, Record};
use crate::gzoo::{Loose, Node, Project, State};

const DETAIL_BYTES: usize = 1_000;
const QUOTE_BYTES: usize = 4_000;

words! {
    pub enum Table {
        Events = "events",
        Turns = "turns",
        Notices = "notices",
    }
}

/// A row, with its own time. An event's key is its record's id, so that purging the record takes it too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Archived {
    pub table: Table,
    /// An event's type, `TURN` or `NOTICE`.
    pub name: String,
    /// The id and the type of the node that it concerns.
    pub node: Option<(String, String)>,
    pub detail: String,
    pub row: Value,
}

impl MemoBody for Archived {
    const KIND: &'static str = "gzoo-row";
}

impl Archived {
    /// All of them, or one record's, oldest first.
    pub fn read(memos: Memos<'_>, id: Option<&str>) -> Result<Vec<Memo<Self>>> {
        let newest = id.map_or_else(|| memos.newest(usize::MAX), |id| memos.with_key(id))?;
        Ok(newest.into_iter().rev().filter(|memo| !memo.undone).collect())
    }
}

/// A row of `sessions`, under its id.
#[derive(Debug, Serialize, Deserialize)]
pub struct Session {
    row: Value,
}

impl MemoBody for Session {
    const KIND: &'static str = "gzoo-session";
}

/// What GZOO Forge's model said of a node and its file does not, under its id.
#[derive(Debug, Serialize, Deserialize)]
pub struct Remainder {
    promotions: Vec<Value>,
}

impl MemoBody for Remainder {
    const KIND: &'static str = "gzoo-node";
}

impl Remainder {
    /// Puts it back into the record's JSON, and takes out the defaults that GZOO Forge did not have.
    pub fn restore(&self, record: &Record, json: &mut Value) {
        if let Some(Value::Array(history)) = json.get_mut("promotionHistory") {
            history.retain(|step| self.promotions.iter().all(|earlier| earlier["to"] != step["to"]));
            history.splice(..0, self.promotions.iter().cloned());
        }
        json["hardness"] = record.text(Key::Hardness).into();
        if record.reason().is_empty() {
            json["reason"] = Value::Null;
        }
    }
}

/// Finds the turn that a provenance quotes. A session's turn numbers repeat, so the words count too.
pub(super) struct TurnKeys(HashMap<[Option<String>; 3], String>);

impl TurnKeys {
    pub(super) fn of(project: &Project) -> Self {
        let entry = |turn: &Value| (["session_id", "turn_index", "text"].map(|name| turn[name].text()), turn_key(turn));
        Self(project.turns.iter().map(entry).collect())
    }

    fn behind(&self, provenance: &Value) -> Option<&str> {
        self.0.get(&["sessionId", "turnIndex", "rawTurn"].map(|name| provenance[name].text())).map(String::as_str)
    }
}

fn turn_key(turn: &Value) -> String {
    format!("turn_{}", turn["turn_id"].text().unwrap_or_default())
}

fn dated(memo: NewMemo, time: &Value) -> NewMemo {
    memo.dated(time.as_str().and_then(time::parse))
}

/// Notes the words behind each step of a node that `done` does not cover.
pub(super) fn keep_origin(
    draft: &mut Draft<'_>,
    id: &str,
    node: &Node,
    project: &Project,
    turns: &TurnKeys,
    done: Rows,
) {
    let is_goal = node.kind == "intent";
    let events = node.events.iter().map(|at| (*at, &project.events[*at]));
    let mut steps: Vec<_> =
        events.filter(|(_, event)| !is_goal || event["payload"]["field"] == "primaryGoal").collect();
    if is_goal {
        // Each goal replaced the one before.
        steps.drain(..steps.len().saturating_sub(1));
    }
    for (index, (_, event)) in steps.into_iter().enumerate().filter(|(_, (at, _))| *at >= done.events) {
        let (step, provenance) = match event["type"].as_str().unwrap_or_default() {
            _ if index == 0 => (Step::Created, &core(node)["provenance"]),
            "NODE_PROMOTED" if event["payload"]["to"] == "decided" => {
                (Step::Committed, &event["payload"]["provenance"])
            }
            "CORRECTION_APPLIED" => (Step::Corrected, &event["payload"]["provenance"]),
            "NODE_UPDATED" => (Step::Repeated, &event["payload"]["provenance"]),
            _ => continue,
        };
        let origin = Provenance {
            step,
            extractor: Extractor::Gzoo,
            quote: clip(&provenance["rawTurn"].text().unwrap_or_default(), QUOTE_BYTES).into_owned(),
            confidence: match provenance["confidence"].as_str() {
                Some("high") => 0.9,
                Some("medium") => 0.6,
                _ => 0.3,
            },
            conversation: provenance["sessionId"].text().or(event["session_id"].text()).unwrap_or_default(),
            turn: provenance["turnIndex"].as_u64().and_then(|index| index.try_into().ok()).unwrap_or_default(),
        };
        draft.remember(dated(NewMemo::new(id, &origin).from_parent(turns.behind(provenance)), &event["stored_at"]));
    }
    if node.events.last().is_some_and(|at| *at >= done.events) {
        draft.remember(NewMemo::new(id, &Remainder { promotions: node.fields["promotionHistory"].items().to_vec() }));
    }
}

/// Journals the rows that `done` does not cover, and counts them.
pub(super) fn keep_rows(
    draft: &mut Draft<'_>,
    project: &Project,
    state: &State,
    done: Rows,
    goal_id: Option<&str>,
) -> Result<Rows> {
    let mut kept = Rows::default();
    let nodes = [&state.intent].into_iter().chain(&state.nodes);
    let subjects: HashMap<usize, &Node> =
        nodes.flat_map(|node| node.events.iter().map(move |at| (*at, node))).collect();
    for (at, event) in project.events.iter().enumerate().skip(done.events) {
        let subject = subjects.get(&at).copied();
        let node = subject.map(|node| match node.kind {
            "intent" => (goal_id.unwrap_or(&project.id).to_owned(), "goal".to_owned()),
            kind => (safe_id(&node.id), kind.to_owned()),
        });
        let key = node.as_ref().map_or(&project.id, |(id, _)| id).clone();
        let name = event["type"].text().unwrap_or_default();
        let detail = detail(event, subject);
        let archived = Archived { table: Table::Events, name, node, detail, row: event.clone() };
        draft.remember(dated(NewMemo::new(&key, &archived), &event["stored_at"]));
        kept.events += 1;
    }
    let plain = |table, name: &str, row: &Value, detail: &str| {
        let detail = line(&row[detail].text().unwrap_or_default(), DETAIL_BYTES);
        Archived { table, name: name.to_owned(), node: None, detail, row: row.clone() }
    };
    for turn in project.turns.iter().skip(done.turns) {
        let memo = NewMemo::new(&turn_key(turn), &plain(Table::Turns, "TURN", turn, "text"));
        draft.remember(dated(memo, &turn["timestamp"]));
        kept.turns += 1;
    }
    for notice in project.notices.iter().skip(done.notices) {
        let memo = NewMemo::new(&project.id, &plain(Table::Notices, "NOTICE", notice, "message"));
        draft.remember(dated(memo, &notice["surfaced_at"]));
        kept.notices += 1;
    }
    for row in &project.sessions {
        let id = row["session_id"].text().unwrap_or_default();
        if draft.memos().last_with_key::<Session>(&id)?.is_none_or(|memo| memo.undone) {
            draft.remember(dated(NewMemo::new(&id, &Session { row: row.clone() }), &row["started_at"]));
            kept.sessions += 1;
        }
    }
    Ok(kept)
}

/// What an event did, in the words of its own time.
fn detail(event: &Value, subject: Option<&Node>) -> String {
    let payload = &event["payload"];
    let text = |value: &Value| value.text().unwrap_or_default();
    let kind = subject.map_or("node", |node| node.kind);
    let about = subject.and_then(statement).unwrap_or_default();
    let first_words = |node: &Value| ["statement", "topic", "name"].into_iter().find_map(|field| node[field].text());
    let detail = match event["type"].as_str().unwrap_or_default() {
        _ if !payload.is_object() => "its payload cannot be read".to_owned(),
        "PROJECT_CREATED" => format!("created the project {}", text(&payload["name"])),
        "SESSION_STARTED" => format!("started {}", text(&payload["sessionId"])),
        "SESSION_ENDED" => format!("ended {} ({})", text(&payload["sessionId"]), text(&payload["reason"])),
        "INTENT_UPDATED" => format!("set {}: {}", text(&payload["field"]), text(&payload["value"])),
        "NODE_CREATED" | "TENSION_DETECTED" => {
            format!("added {kind}: {}", first_words(&payload["node"]).unwrap_or(about))
        }
        "NODE_UPDATED" => {
            let fields: Vec<&str> =
                payload["changes"].as_object().into_iter().flatten().map(|(name, _)| &**name).collect();
            format!("changed {} of {kind}: {about}", fields.join(", "))
        }
        "NODE_PROMOTED" => format!("{} → {}: {about}", text(&payload["from"]), text(&payload["to"])),
        "CORRECTION_APPLIED" => format!("corrected {kind}: {}", text(&payload["changes"])),
        "TENSION_RESOLVED" => format!("resolved tension: {}", text(&payload["resolution"])),
        "NODE_REJECTED" => format!("rejected {kind}: {about} ({})", text(&payload["reason"])),
        "ESCALATION_TRIGGERED" => format!("escalated: {}", text(&payload["escalation"]["reason"])),
        _ => String::new(),
    };
    line(&detail, DETAIL_BYTES)
}
