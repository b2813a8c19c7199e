//! GZOO Forge's nodes as records.

use std::collections::BTreeMap;

use forge_base::Problem;
use serde_json::Value;

use crate::decisions::model::render;
use crate::decisions::{Commitment, Key, Kind, Record, State};
use crate::gzoo::{Loose, Node, Project, State as Replayed};

/// What GZOO Forge's extractor wrote where no reason was given.
const NO_REASON: &str = "Not stated";
const NO_STATEMENT: &str = "(GZOO Forge stored no text for this)";
const MAX_ID_BYTES: usize = 60;

/// The fields that go into a key as they are.
const COPIED: &[(Kind, &str, Key)] = &[
    (Kind::Decision, "category", Key::Category),
    (Kind::Decision, "certainty", Key::Certainty),
    (Kind::Decision, "alternatives", Key::Alternatives),
    (Kind::Constraint, "type", Key::Category),
    (Kind::Constraint, "certainty", Key::Certainty),
    (Kind::Constraint, "hardness", Key::Hardness),
    (Kind::Rejection, "category", Key::Category),
    (Kind::Rejection, "rejectionType", Key::RejectionType),
    (Kind::Rejection, "revivalCondition", Key::RevivalCondition),
    (Kind::Rejection, "revealsPreference", Key::RevealsPreference),
    (Kind::Exploration, "openQuestions", Key::OpenQuestions),
    (Kind::Exploration, "consideredOptions", Key::Alternatives),
    (Kind::Exploration, "resolutionCondition", Key::ResolutionCondition),
    (Kind::Tension, "severity", Key::Severity),
    (Kind::Goal, "successMetrics", Key::SuccessCriteria),
    (Kind::Goal, "qualityBar", Key::SuccessCriteria),
    (Kind::Goal, "inScope", Key::InScope),
    (Kind::Goal, "outOfScope", Key::OutOfScope),
    (Kind::Goal, "unknownScope", Key::OpenQuestions),
    (Kind::Goal, "antiGoals", Key::AntiGoals),
];

pub(super) struct Converted<'a> {
    pub(super) record: Record,
    pub(super) node: &'a Node,
    /// What the user should look at.
    pub(super) oddities: Vec<Problem>,
}

/// By the node's id, which is empty for the goal.
pub(super) type Records<'a> = BTreeMap<&'a str, Converted<'a>>;

pub(super) fn convert<'a>(state: &'a Replayed, project: &Project) -> Records<'a> {
    let nodes = [&state.intent].into_iter().filter(|intent| !intent.events.is_empty()).chain(&state.nodes);
    let mut records: Records<'a> =
        nodes.filter_map(|node| Some((node.id.as_str(), convert_node(node, project)?))).collect();
    for node in &state.nodes {
        match node.kind {
            "exploration" => link_answer(&mut records, node),
            "tension" => link_sides(&mut records, node),
            _ => {}
        }
    }
    records
}

/// The id itself, unless it could not be part of a file's name.
pub(super) fn safe_id(id: &str) -> String {
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    match id.len() <= MAX_ID_BYTES && id.chars().all(is_safe) {
        true => id.to_owned(),
        false => format!("gzoo_{:010x}", forge_language::hash(0, id) >> 24),
    }
}

/// The fields that hold a node's statement, level and provenance.
pub(super) fn core(node: &Node) -> &Value {
    if node.kind == "intent" { &node.fields["primaryGoal"] } else { &node.fields }
}

pub(super) fn statement(node: &Node) -> Option<String> {
    // A correction put `statement` beside a question's old `topic`.
    ["statement", "topic", "name", "description"].into_iter().find_map(|field| core(node)[field].text())
}

fn convert_node<'a>(node: &'a Node, project: &Project) -> Option<Converted<'a>> {
    let kind = if node.kind == "intent" { Kind::Goal } else { Kind::parse(node.kind)? };
    let fields = &node.fields;
    let statement = statement(node);
    let mut record = Record::new(kind, statement.as_deref().unwrap_or_default());
    let lacks_statement = record.statement().is_empty() && kind != Kind::Goal;
    if lacks_statement {
        record.set_statement(NO_STATEMENT);
    }
    record.id = match kind {
        Kind::Goal => safe_id(&format!("int_{}", project.id.trim_start_matches("proj_"))),
        _ => safe_id(&node.id),
    };
    record.path = render::path(&record);
    record.set_reason(&reason(kind, fields).unwrap_or_default());
    record.add(Key::SuccessCriteria, fields["primaryGoal"]["successCriteria"].texts());
    for (_, field, key) in COPIED.iter().filter(|copied| copied.0 == kind) {
        let values = if key.is_list() { fields[field].texts() } else { Vec::from_iter(fields[field].text()) };
        record.add(*key, values.into_iter().map(|value| if key.is_word() { value.to_lowercase() } else { value }));
    }
    record.add(Key::DependsOn, fields["dependsOn"].texts().iter().map(|id| safe_id(id)));

    let stored_level = core(node)["commitment"].as_str().and_then(Commitment::parse);
    record.import_level(match kind {
        Kind::Goal | Kind::Decision => stored_level.unwrap_or(Commitment::Leaning),
        Kind::Exploration => Commitment::Exploring,
        Kind::Constraint | Kind::Rejection | Kind::Tension => Commitment::Decided,
    });
    add_times(&mut record, node, &project.events);
    add_state(&mut record, node, &project.events);

    let id = &record.id;
    let cited = record.cited();
    let mut oddities = Vec::new();
    if lacks_statement {
        let hint = format!("`forge why {id}` shows what was said; put a title in its file, or retire it");
        oddities.push(Problem::new(format!("the {kind} `{id}` has no text")).with_hint(hint));
    }
    if kind == Kind::Decision && node.rejected.is_none() {
        oddities.extend(match stored_level {
            None => Some(
                Problem::new(format!("{cited} has no known level, so it is a leaning"))
                    .with_hint(format!("`forge approve {id}` makes it decided")),
            ),
            Some(level) => node.is_level_unexplained.then(|| {
                Problem::new(format!("{cited} is {level}, as GZOO Forge showed it, but its model set that level"))
                    .with_hint(format!("if it is wrong, change `commitment` in its file, or run `forge retire {id}`"))
            }),
        });
    }
    Some(Converted { record, node, oddities })
}

fn reason(kind: Kind, fields: &Value) -> Option<String> {
    match kind {
        // An elaboration was appended to the placeholder.
        Kind::Decision => fields["rationale"]
            .text()
            .filter(|text| text != NO_REASON)
            .map(|text| text.trim_start_matches(&format!("{NO_REASON}; ")).to_owned()),
        Kind::Exploration => fields["direction"].text(),
        Kind::Constraint | Kind::Rejection => fields["reason"].text(),
        Kind::Goal | Kind::Tension => None,
    }
}

fn add_times(record: &mut Record, node: &Node, events: &[Value]) {
    let own = || node.events.iter().map(|at| &events[*at]);
    let first = own().next().and_then(|event| event["stored_at"].time());
    record.add(Key::Created, core(node)["provenance"]["extractedAt"].time().or(first));
    let promotions = node.fields["promotionHistory"].items();
    let decided = promotions.iter().rfind(|step| step["to"] == "decided" && record.is_firm());
    record.add(Key::Committed, decided.and_then(|step| step["promotedAt"].time()));
    let corrected = own().rfind(|event| event["type"] == "CORRECTION_APPLIED");
    record.add(Key::Corrected, corrected.and_then(|event| event["stored_at"].time()));
}

fn add_state(record: &mut Record, node: &Node, events: &[Value]) {
    let fields = &node.fields;
    let rejection = node.rejected.map(|at| &events[at]);
    let resolution = rejection.map_or(&fields["resolution"], |event| &event["payload"]["reason"]).text();
    let dismissal = resolution.as_deref().and_then(|text| text.strip_prefix("Dismissed: "));
    let state = match (record.kind, fields["status"].as_str().unwrap_or_default()) {
        (Kind::Decision, _) if rejection.is_some() => State::Retired,
        (Kind::Exploration, "abandoned") => State::Retired,
        (Kind::Exploration, "deferred") => State::Deferred,
        (Kind::Tension, "acknowledged") => State::Acknowledged,
        (Kind::Tension, "resolved") if dismissal.is_some() => State::Dismissed,
        (Kind::Exploration | Kind::Tension, "resolved") => State::Resolved,
        _ => return,
    };
    record.import_state(state);
    if !state.is_live() {
        let closing = rejection.or(node.events.last().map(|at| &events[*at]));
        let closed = fields["resolvedAt"].time().or(closing.and_then(|event| event["stored_at"].time()));
        record.add(Key::Closed, closed);
        record.add(Key::Resolution, dismissal.filter(|_| state == State::Dismissed).or(resolution.as_deref()));
    }
}

fn link_answer(records: &mut Records<'_>, question: &Node) {
    let answer = question.fields["resolvedToDecisionId"].as_str().filter(|_| question.fields["status"] == "resolved");
    if let Some(Converted { record, .. }) = answer.and_then(|id| records.get_mut(id)) {
        record.add(Key::Supersedes, [safe_id(&question.id)]);
    }
}

/// A tension that was open stays open for the user to close, so it names only the sides that still stand.
fn link_sides(records: &mut Records<'_>, node: &Node) {
    let stands = |id: &str| records.get(id).is_some_and(|side| side.record.stored_state().is_live());
    let sides = ["nodeAId", "nodeBId"].into_iter().filter_map(|field| node.fields[field].text());
    let (kept, fallen): (Vec<_>, Vec<_>) = sides.partition(|side| !stands(&node.id) || stands(side));
    let Some(Converted { record, .. }) = records.get_mut(node.id.as_str()) else { return };
    record.add(Key::Between, kept.iter().map(|id| safe_id(id)));
    if !fallen.is_empty() {
        record.set_reason(&format!("It also named {}, which no longer stood.", fallen.join(" and ")));
    }
}
