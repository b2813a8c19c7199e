//! Writes a database as GZOO Forge does.

use std::cell::Cell;

use rusqlite::{Connection, params};
use serde_json::{Value, json};

use crate::world::World;

const SCHEMA: &str = "
    PRAGMA journal_mode = WAL;
    CREATE TABLE events (event_id TEXT PRIMARY KEY, project_id TEXT NOT NULL, session_id TEXT NOT NULL,
        turn_index INTEGER NOT NULL, type TEXT NOT NULL, payload TEXT NOT NULL, stored_at TEXT NOT NULL);
    CREATE TABLE turns (turn_id TEXT PRIMARY KEY, session_id TEXT NOT NULL, project_id TEXT NOT NULL,
        turn_index INTEGER NOT NULL, speaker TEXT NOT NULL, text TEXT NOT NULL, timestamp TEXT NOT NULL,
        classification TEXT, extraction_result TEXT);
    CREATE TABLE sessions (session_id TEXT PRIMARY KEY, project_id TEXT NOT NULL, started_at TEXT NOT NULL,
        ended_at TEXT, end_reason TEXT, turn_count INTEGER DEFAULT 0);";
/// Every row has this time, so only the order of insertion tells them apart.
pub(super) const THEN: &str = "2019-03-04T05:06:07.089Z";

/// While it lives, its latest rows are in the WAL alone.
pub(crate) struct GzooStore {
    pub(super) db: Connection,
    project: String,
    rows: Cell<u32>,
}

impl GzooStore {
    pub(crate) fn create(world: &World) -> Self {
        let state = json!({"projectId": "proj_Bakery", "sessionId": "sess_A", "dbPath": "/gone/.forge/forge.db"});
        world.write(".forge/state.json", state.to_string());
        let db = Connection::open(world.path(".forge/forge.db")).unwrap();
        db.execute_batch(SCHEMA).unwrap();
        db.execute("INSERT INTO sessions VALUES ('sess_Idle', 'proj_Bakery', ?, NULL, NULL, 0)", [THEN]).unwrap();
        db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE); PRAGMA wal_autocheckpoint = 0").unwrap();
        let mut store = Self { db, project: String::new(), rows: Cell::new(0) };
        store.start_project("Bakery");
        store
    }

    pub(crate) fn start_project(&mut self, name: &str) {
        self.project = format!("proj_{}", name.replace(' ', ""));
        self.row("", 0, "PROJECT_CREATED", &json!({"projectId": self.project, "name": name}).to_string());
    }

    /// Ids that sort against the order of insertion.
    fn next_id(&self) -> String {
        format!("row{}", 999_999 - self.rows.replace(self.rows.get() + 1))
    }

    pub(super) fn row(&self, session: &str, turn: i64, kind: &str, payload: &str) {
        let values = params![self.next_id(), self.project, session, turn, kind, payload, THEN];
        self.db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", values).unwrap();
    }

    pub(super) fn event(&self, kind: &str, payload: Value) {
        self.row("sess_A", 1, kind, &payload.to_string());
    }

    /// Stores a turn, and returns the provenance of what comes from it.
    pub(super) fn turn(&self, text: &str) -> Value {
        let values = params![self.next_id(), self.project, text, THEN];
        self.db.execute("INSERT INTO turns VALUES (?, 'sess_A', ?, 1, 'user', ?, ?, NULL, NULL)", values).unwrap();
        json!({"sessionId": "sess_A", "turnIndex": 1, "extractedAt": THEN, "confidence": "medium", "rawTurn": text})
    }

    pub(super) fn node(&self, kind: &str, id: &str, mut fields: Value) {
        (fields["id"], fields["provenance"]) = (id.into(), self.turn(&format!("raw words behind {id}")));
        self.event("NODE_CREATED", json!({"nodeType": kind, "node": fields}));
    }

    pub(crate) fn decision(&self, id: &str, statement: &str, level: &str) {
        self.node("decision", id, json!({"statement": statement, "commitment": level, "rationale": "Not stated"}));
    }

    pub(super) fn update(&self, kind: &str, id: &str, changes: Value) {
        self.event("NODE_UPDATED", json!({"nodeId": id, "nodeType": kind, "changes": changes}));
    }
}
