//! The state that a project's events add up to.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::gzoo::Loose;

const NODE_TYPES: [&str; 6] = ["decision", "constraint", "rejection", "exploration", "tension", "artifact"];

#[derive(Clone, Debug)]
pub struct Node {
    pub id: String,
    /// `decision`, `constraint`, `rejection`, `exploration`, `tension`, `artifact` or `intent`.
    pub kind: &'static str,
    /// An object.
    pub fields: Value,
    /// The places in the log of the events that made and changed it.
    pub events: Vec<usize>,
    /// The place of the event that rejected it. GZOO Forge no longer showed such a decision.
    pub rejected: Option<usize>,
    /// Whether its level was last changed by an update of the field, with no promotion.
    pub is_level_unexplained: bool,
}

#[derive(Debug)]
pub struct State {
    /// The goal and the scope. It has no events if neither was ever set.
    pub intent: Node,
    /// Oldest first.
    pub nodes: Vec<Node>,
    /// The places of the events that could not be understood.
    pub unread: Vec<usize>,
    places: HashMap<String, usize>,
}

impl Node {
    fn new(id: String, kind: &'static str, fields: Value) -> Self {
        Self { id, kind, fields, events: Vec::new(), rejected: None, is_level_unexplained: false }
    }

    fn merge(&mut self, changes: &Value) {
        let level = self.fields["commitment"].clone();
        changes.as_object().into_iter().flatten().for_each(|(name, value)| self.fields[name] = value.clone());
        self.is_level_unexplained |= self.kind == "decision" && self.fields["commitment"] != level;
    }
}

impl State {
    pub fn replay(events: &[Value]) -> Self {
        let intent = Node::new(String::new(), "intent", json!({}));
        let mut state = Self { intent, nodes: Vec::new(), unread: Vec::new(), places: HashMap::new() };
        for (at, event) in events.iter().enumerate() {
            if !event["payload"].is_object() || state.apply(at, event).is_none() {
                state.unread.push(at);
            }
        }
        state
    }

    pub fn node(&self, id: &str) -> Option<&Node> {
        self.places.get(id).map(|at| &self.nodes[*at])
    }

    /// `None` if the event makes no sense. One whose target is missing is ignored, as it was by GZOO Forge.
    fn apply(&mut self, at: usize, event: &Value) -> Option<()> {
        let payload = &event["payload"];
        match event["type"].as_str()? {
            "PROJECT_CREATED" | "SESSION_STARTED" | "SESSION_ENDED" | "ESCALATION_TRIGGERED" => {}
            "INTENT_UPDATED" => self.set_intent(at, payload["field"].as_str()?, &payload["value"]),
            "NODE_CREATED" => self.insert(at, payload["nodeType"].as_str()?, &payload["node"])?,
            "TENSION_DETECTED" => self.insert(at, "tension", &payload["tension"])?,
            "NODE_UPDATED" => self.change(at, payload, "nodeId", |node| node.merge(&payload["changes"])),
            "CORRECTION_APPLIED" => self.change(at, payload, "targetNodeId", |node| node.merge(&payload["changes"])),
            "NODE_PROMOTED" => self.change(at, payload, "nodeId", |node| promote(node, event)),
            "TENSION_RESOLVED" => self.change(at, payload, "tensionId", |node| {
                let resolution = &payload["resolution"];
                let time = &event["stored_at"];
                node.merge(&json!({"status": "resolved", "resolution": resolution, "resolvedAt": time}));
            }),
            "NODE_REJECTED" => self.change(at, payload, "nodeId", |node| match node.kind {
                "decision" => node.rejected = Some(at),
                "exploration" => (node.rejected, node.fields["status"]) = (Some(at), "abandoned".into()),
                _ => {}
            }),
            _ => return None,
        }
        Some(())
    }

    /// The scope's lists become fields of the intent itself.
    fn set_intent(&mut self, at: usize, field: &str, value: &Value) {
        if field == "scope" {
            for list in ["inScope", "outOfScope", "unknownScope"] {
                self.intent.fields[list] = value[list].clone();
            }
        } else {
            self.intent.fields[field.trim_start_matches("scope.")] = value.clone();
        }
        self.intent.events.push(at);
    }

    fn insert(&mut self, at: usize, kind: &str, fields: &Value) -> Option<()> {
        let id = fields["id"].text()?;
        let kind = NODE_TYPES.into_iter().find(|known| *known == kind)?;
        let node = Node { events: vec![at], ..Node::new(id.clone(), kind, fields.clone()) };
        match *self.places.entry(id).or_insert(self.nodes.len()) {
            place if place < self.nodes.len() => self.nodes[place] = node,
            _ => self.nodes.push(node),
        }
        Some(())
    }

    fn change(&mut self, at: usize, payload: &Value, id_field: &str, change: impl FnOnce(&mut Node)) {
        let Some(place) = payload[id_field].as_str().and_then(|id| self.places.get(id)) else { return };
        let node = &mut self.nodes[*place];
        let is_removed = node.kind == "decision" && node.rejected.is_some();
        if !is_removed && payload["nodeType"].as_str().is_none_or(|kind| kind == node.kind) {
            change(node);
            node.events.push(at);
        }
    }
}

fn promote(node: &mut Node, event: &Value) {
    if node.kind != "decision" {
        return;
    }
    let payload = &event["payload"];
    let mut history = node.fields["promotionHistory"].items().to_vec();
    history.push(json!({
        "from": payload["from"],
        "to": payload["to"],
        "trigger": payload["trigger"],
        "wasAutomatic": payload["wasAutomatic"],
        "sessionId": event["session_id"],
        "turnIndex": event["turn_index"],
        "promotedAt": event["stored_at"],
    }));
    node.merge(&json!({"commitment": payload["to"], "promotionHistory": history}));
    node.is_level_unexplained = false;
}
