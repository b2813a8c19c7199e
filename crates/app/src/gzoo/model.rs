//! The model in GZOO Forge's JSON form.

use std::collections::HashMap;

use forge_base::time;
use forge_memory::decisions::{
    Conversation, DEPENDENTS_TO_LOCK, Key, Kind, Model, Provenance, Record, Remainder, Session, Spec, State, Step,
    confidence_word,
};
use forge_store::{Memo, Memos, Result};
use serde_json::{Value, json};

use super::artifact_json;
use crate::Memory;

/// What the journal adds to the files. A clone has none of it.
#[derive(Debug, Default)]
pub struct Origins {
    /// For each record, oldest first.
    steps: HashMap<String, Vec<Memo<Provenance>>>,
    conversations: Vec<String>,
    /// For the records that came from GZOO Forge.
    imported: HashMap<String, Remainder>,
    operations: u64,
}

impl Origins {
    pub fn read(memos: Memos<'_>) -> Result<Self> {
        let mut origins = Self { operations: memos.operations()?, ..Self::default() };
        for memo in memos.newest::<Provenance>(usize::MAX)?.into_iter().rev().filter(|memo| !memo.undone) {
            origins.steps.entry(memo.key.clone()).or_default().push(memo);
        }
        for memo in memos.newest::<Remainder>(usize::MAX)?.into_iter().rev().filter(|memo| !memo.undone) {
            origins.imported.insert(memo.key, memo.body);
        }
        let sessions = memos.newest::<Session>(usize::MAX)?.into_iter().rev();
        origins.conversations.extend(sessions.filter(|memo| !memo.undone).map(|memo| memo.key));
        for memo in memos.newest::<Conversation>(usize::MAX)?.into_iter().rev() {
            if !origins.conversations.contains(&memo.key) {
                origins.conversations.push(memo.key);
            }
        }
        Ok(origins)
    }

    fn steps(&self, record: &Record) -> &[Memo<Provenance>] {
        self.steps.get(&record.id).map_or(&[], Vec::as_slice)
    }

    fn provenance(&self, record: &Record) -> Value {
        let first = self.steps(record).first().map(|memo| &memo.body);
        json!({
            "sessionId": first.map_or("", |step| &step.conversation),
            "turnIndex": first.map_or(0, |step| step.turn),
            "extractedAt": record.text(Key::Created).unwrap_or_default(),
            "confidence": confidence_word(first.map_or(1.0, |step| step.confidence)),
            "rawTurn": first.map_or("", |step| &step.quote),
        })
    }

    fn promotions(&self, model: &Model, record: &Record) -> Vec<Value> {
        let entry = |[from, to, trigger]: [&str; 3], at: &str, step: Option<&Provenance>| {
            json!({
                "from": from,
                "to": to,
                "trigger": trigger,
                "wasAutomatic": to != "decided",
                "sessionId": step.map_or("", |step| &step.conversation),
                "turnIndex": step.map_or(0, |step| step.turn),
                "promotedAt": at,
            })
        };
        let step = |wanted: Step| self.steps(record).iter().find(|memo| memo.body.step == wanted);
        let narrowed = step(Step::Narrowed).map(|memo| {
            entry(["exploring", "leaning", "comparative_preference"], &time::format(memo.time), Some(&memo.body))
        });
        let committed = (record.text(Key::Committed)).map(|at| {
            entry(["leaning", "decided", "explicit_commitment"], at, step(Step::Committed).map(|memo| &memo.body))
        });
        let locked = (model.level(record) != record.commitment()).then(|| {
            let mut times: Vec<&str> =
                model.dependents(&record.id).iter().filter_map(|id| model.get(id)?.text(Key::Created)).collect();
            times.sort_unstable();
            let at = times.get(DEPENDENTS_TO_LOCK - 1).copied().max(record.text(Key::Committed));
            entry(["decided", "locked", "dependency_threshold"], at.unwrap_or_default(), None)
        });
        [narrowed, committed, locked].into_iter().flatten().collect()
    }
}

/// The id that GZOO Forge's clients see. It follows from the name, so that every clone agrees.
pub fn project_id(name: &str) -> String {
    format!("proj_{:010x}", forge_language::hash(0, name) >> 24)
}

/// `forge://model`.
pub fn model_json(memory: &Memory, origins: &Origins) -> Value {
    let model = &memory.model;
    let name = &memory.name();
    let mut json = json!({
        "id": project_id(name),
        "name": name,
        "workspaceId": "ws_default",
        "version": origins.operations,
        "intent": intent_json(model, origins),
    });
    for kind in Kind::ALL.iter().copied().filter(|kind| *kind != Kind::Goal) {
        let mut records: Vec<&Record> = model.everything().filter(|record| record.kind == kind).collect();
        records.sort_by_key(|record| record.text(Key::Created));
        json[kind.plural()] = records.into_iter().map(|record| record_json(model, record, origins)).collect();
    }
    json["artifacts"] = Spec::read(&memory.snapshot).iter().map(|spec| artifact_json(spec, model)).collect();
    json["sessionIds"] = origins.conversations.clone().into();
    json
}

fn intent_json(model: &Model, origins: &Origins) -> Value {
    let goal = model.goal();
    let scope = |key| {
        let items = goal.into_iter().flat_map(|goal| goal.texts(key).map(move |item| (goal, item)));
        let item = |(goal, item)| json!({"description": item, "commitment": "decided", "provenance": origins.provenance(goal)});
        items.map(item).collect::<Value>()
    };
    let primary = goal.filter(|goal| !goal.statement().is_empty()).map(|goal| {
        json!({
            "statement": goal.statement(),
            "successCriteria": list(goal, Key::SuccessCriteria),
            "commitment": goal.commitment(),
            "scope": goal.scope,
            "provenance": origins.provenance(goal),
        })
    });
    let anti_goals = goal.into_iter().flat_map(|goal| goal.texts(Key::AntiGoals));
    let anti_goal = |item: &str| {
        let (statement, reason) = item.split_once(" — ").unwrap_or((item, "Not stated"));
        json!({"statement": statement, "reason": reason})
    };
    json!({
        "id": goal.map(|goal| &goal.id),
        "primaryGoal": primary,
        "scope": {"inScope": scope(Key::InScope), "outOfScope": scope(Key::OutOfScope), "unknownScope": []},
        "qualityBar": null,
        "successMetrics": [],
        "antiGoals": anti_goals.map(anti_goal).collect::<Value>(),
    })
}

pub fn record_json(model: &Model, record: &Record, origins: &Origins) -> Value {
    let or = |key, default| record.text(key).unwrap_or(default);
    let reason = Some(record.reason()).filter(|reason| !reason.is_empty());
    let state = model.state(record);
    let replacement = model.replacement(&record.id);
    let own = match record.kind {
        Kind::Tension => return without_nulls(tension_json(model, record, origins)),
        Kind::Goal => {
            json!({"statement": record.statement(), "successCriteria": list(record, Key::SuccessCriteria)})
        }
        Kind::Decision => json!({
            "category": or(Key::Category, "technical"),
            "statement": record.statement(),
            "rationale": reason.unwrap_or("Not stated"),
            "alternatives": list(record, Key::Alternatives),
            "certainty": or(Key::Certainty, "assumed"),
            "promotionHistory": origins.promotions(model, record),
            "constrains": [],
            "dependsOn": list(record, Key::DependsOn),
            "enables": model.dependents(&record.id),
            "manifestsIn": [],
            "closedOptions": [],
        }),
        Kind::Constraint => json!({
            "type": or(Key::Category, "technical"),
            "statement": record.statement(),
            "reason": reason,
            "source": "stated",
            "hardness": or(Key::Hardness, "hard"),
            "certainty": or(Key::Certainty, "assumed"),
            "propagatesTo": model.dependents(&record.id),
            "isRevealed": false,
        }),
        Kind::Rejection => {
            let rejection_type = or(Key::RejectionType, if record.is_noted() { "conditional" } else { "categorical" });
            json!({
                "category": or(Key::Category, "technical"),
                "statement": record.statement(),
                "rejectionType": rejection_type,
                "reason": reason.unwrap_or("Not stated"),
                "revivalCondition": record.text(Key::RevivalCondition),
                "revealsPreference": record.text(Key::RevealsPreference),
                "contributesToValues": rejection_type == "categorical",
            })
        }
        Kind::Exploration => json!({
            "topic": record.statement(),
            "direction": record.reason(),
            "openQuestions": list(record, Key::OpenQuestions),
            "consideredOptions": list(record, Key::Alternatives),
            "resolutionCondition": record.text(Key::ResolutionCondition),
            "status": match state {
                State::Deferred => "deferred",
                State::Retired | State::Dismissed => "abandoned",
                State::Resolved | State::Superseded => "resolved",
                State::Active | State::Acknowledged => "active",
            },
            "resolvedToDecisionId": replacement.map(|decision| &decision.id),
            "resolvedAt": replacement.and_then(|decision| decision.text(Key::Created)).or(record.text(Key::Closed)),
        }),
    };
    let mut json = json!({"id": record.id});
    own.as_object().into_iter().flatten().for_each(|(name, value)| json[name] = value.clone());
    if record.kind != Kind::Exploration && !state.is_live() {
        json["status"] = if state == State::Superseded { "superseded" } else { "retired" }.into();
        json["supersededBy"] = replacement.map(|record| record.id.as_str()).into();
    }
    json["commitment"] = json!(model.level(record));
    json["evidence"] = json!(record.evidence());
    for key in [Key::Supersedes, Key::RelatedFiles, Key::Forbids, Key::Checks, Key::Cues, Key::RelatedCode] {
        json[key.as_str()] = record.text(key).map(|_| list(record, key)).into();
    }
    json["file"] = model.location(record).into();
    if let Some(source) = model.source(record) {
        json["source"] = source.into();
    }
    json["stale"] = model.stale(record).into();
    json["provenance"] = origins.provenance(record);
    origins.imported.get(&record.id).inspect(|remainder| remainder.restore(record, &mut json));
    json["scope"] = json!(record.scope);
    without_nulls(json)
}

fn tension_json(model: &Model, tension: &Record, origins: &Origins) -> Value {
    let (state, [a, b]) = (model.state(tension), model.sides(tension));
    let mut ids = tension.texts(Key::Between);
    let resolution = match (tension.stored_state(), tension.text(Key::Resolution)) {
        (State::Dismissed, text) => Some(format!("Dismissed: {}", text.unwrap_or("not a conflict"))),
        (_, None) if model.has_lapsed(tension) => Some("A side was reworded".to_owned()),
        (stored, None) if stored.is_live() && !state.is_live() => Some("One side no longer stands".to_owned()),
        (_, text) => text.map(str::to_owned),
    };
    json!({
        "id": tension.id,
        "description": model.describe(tension),
        "severity": tension.text(Key::Severity).unwrap_or(tension.severity().as_str()),
        "status": if state.is_live() { state } else { State::Resolved },
        "nodeAId": ids.next(),
        "nodeBId": ids.next(),
        "nodeAType": a.map(|side| side.kind),
        "nodeBType": b.map(|side| side.kind),
        "nodeAStatement": a.map(Record::statement),
        "nodeBStatement": b.map(Record::statement),
        "scope": tension.scope,
        "detectedAt": tension.text(Key::Created),
        "resolution": resolution,
        "resolvedAt": tension.text(Key::Closed),
        "provenance": origins.provenance(tension),
    })
}

fn list(record: &Record, key: Key) -> Value {
    record.values(key).into()
}

fn without_nulls(mut json: Value) -> Value {
    json.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    json
}
