//! The kinds of record on the shelf, with their fields in stored order.

use strum::VariantNames;

use crate::shelf::fields::Type::{self, AnyText, Text, Time};
use crate::shelf::fields::{Field, choice, optional, required, texts};
use crate::shelf::{MEMORY, PHASES, PLAN, SHAPE};

#[derive(Debug)]
pub struct Kind {
    /// What results and filters call it.
    pub name: &'static str,
    pub file: &'static str,
    pub list: &'static str,
    pub id_prefix: &'static str,
    pub(crate) fields: &'static [Field],
    /// The field that names a record, and the fields that say more.
    pub title: &'static str,
    pub details: &'static [&'static str],
    /// A status or state in which a record is history.
    pub closed: &'static [&'static str],
}

impl Kind {
    /// What a sentence calls it.
    pub(crate) fn noun(&self) -> &'static str {
        match self.name {
            "abandoned" => "abandoned attempt",
            "architecture" => "architecture decision",
            "conclusion" => "superseded conclusion",
            name => name,
        }
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub const MAX_RELATED_FILES: usize = 10;
pub const MAX_KEYWORDS: usize = 8;

forge_base::choices! {
    pub enum Domain { Memory, Plan, Phases }
    pub enum Level { Low, Medium, High }
    pub enum Progress { Todo, InProgress, Done }
    pub enum IssueStatus { Open, Narrowed, Transformed, Resolved, Dormant }
    pub enum InterpretationStatus { Tentative, Working, Leading, Superseded }
    pub enum InterpretationConfidence { Low, Medium, MediumHigh, High }
    pub enum ShapeState { Active, Draft, Deprecated }
    pub enum NoteScope { Project, Feature, Session }
    pub enum NoteStatus { Active, Retired }
    #[schemars(extend("aliases" = NOTE_KIND_ALIASES))]
    pub enum NoteKind {
        Fact, Milestone, Concern, Ambiguity, Interpretation, SupersededRead, Reference, Snippet, RevisionFocus,
        Preference, Dislike, WorkStyle,
    }
}

pub const NOTE_KINDS: &[&str] = NoteKind::VARIANTS;
#[rustfmt::skip]
const NOTE_KIND_ALIASES: &[(&str, &str)] = &[
    ("status", "fact"), ("state", "fact"), ("update", "fact"), ("finding", "fact"), ("observation", "fact"),
    ("progress", "milestone"),
    ("risk", "concern"), ("warning", "concern"), ("blocker", "concern"), ("issue", "concern"),
    ("question", "ambiguity"), ("unknown", "ambiguity"),
    ("hypothesis", "interpretation"), ("theory", "interpretation"), ("read", "interpretation"),
    ("superseded", "superseded_read"),
    ("ref", "reference"), ("link", "reference"), ("doc", "reference"),
    ("example", "snippet"),
    ("revisit", "revision_focus"), ("follow_up", "revision_focus"),
    ("preferred", "preference"), ("avoid", "dislike"), ("workstyle", "work_style"),
];

const ID: Field = required("id", Text);
const TITLE: Field = required("title", Text);
const NAME: Field = required("name", Text);
const DETAIL: Field = required("detail", Text);
const FILES: Field = optional("relatedFiles", Type::Texts(Some(MAX_RELATED_FILES)));
const CONFIDENCE: Field = choice("confidence", Level::VARIANTS, "medium");
const PROGRESS: Field = choice("status", Progress::VARIANTS, "todo");
const STATE: Field = choice("state", ShapeState::VARIANTS, "active");
const CREATED: Field = optional("createdAt", Time);
const UPDATED: Field = optional("updatedAt", Time);
const LAST_UPDATED: Field = optional("lastUpdated", Time);

pub const NOTE: &Kind = &Kind {
    name: "note",
    file: MEMORY,
    list: "notes",
    id_prefix: "note",
    fields: &[
        ID,
        required("kind", Type::Choice(NOTE_KINDS, NOTE_KIND_ALIASES)),
        required("text", Text),
        optional("keywords", Type::Texts(Some(MAX_KEYWORDS))),
        choice("scope", NoteScope::VARIANTS, "project"),
        CONFIDENCE,
        choice("source", &["checkpoint", "update", "migration"], "update"),
        CREATED,
        UPDATED,
        FILES,
        choice("status", NoteStatus::VARIANTS, "active"),
    ],
    title: "text",
    details: &[],
    closed: &["retired"],
};

pub const DECISION: &Kind = &Kind {
    name: "decision",
    file: MEMORY,
    list: "decisions",
    id_prefix: "decision",
    fields: &[ID, TITLE, DETAIL, CREATED, UPDATED, FILES],
    title: "title",
    details: &["detail"],
    closed: &[],
};

pub const ABANDONED: &Kind = &Kind { name: "abandoned", list: "triedAndAbandoned", id_prefix: "tried", ..*DECISION };

pub const ARCHITECTURE: &Kind =
    &Kind { name: "architecture", file: PLAN, list: "architectureDecisions", id_prefix: "arch", ..*DECISION };

/// Only legacy stores have these.
pub const SUGGESTION: &Kind =
    &Kind { name: "suggestion", file: PLAN, list: "acceptedSuggestions", id_prefix: "suggestion", ..*DECISION };

pub const INTERPRETATION: &Kind = &Kind {
    name: "interpretation",
    file: MEMORY,
    list: "interpretations",
    id_prefix: "interp",
    fields: &[
        ID,
        TITLE,
        choice("status", InterpretationStatus::VARIANTS, "working"),
        choice("confidence", InterpretationConfidence::VARIANTS, "medium"),
        DETAIL,
        texts("basis"),
        texts("supersedes"),
        CREATED,
        UPDATED,
        FILES,
    ],
    title: "title",
    details: &["detail", "basis"],
    closed: &["superseded"],
};

pub const CONCLUSION: &Kind = &Kind {
    name: "conclusion",
    file: MEMORY,
    list: "supersededConclusions",
    id_prefix: "sup",
    fields: &[
        ID,
        TITLE,
        required("oldStatus", Text),
        choice("newStatus", &["superseded"], "superseded"),
        required("reason", Text),
        optional("replacement", Text),
        CREATED,
        UPDATED,
        FILES,
    ],
    title: "title",
    details: &["reason"],
    closed: &["superseded"],
};

pub const ISSUE: &Kind = &Kind {
    name: "issue",
    file: MEMORY,
    list: "issues",
    id_prefix: "issue",
    fields: &[
        ID,
        TITLE,
        choice("status", IssueStatus::VARIANTS, "open"),
        optional("detail", AnyText),
        optional("resolution", AnyText),
        optional("resolutionNote", AnyText),
        texts("transformedInto"),
        CREATED,
        optional("resolvedAt", Time),
        UPDATED,
        optional("lastReassessedAt", Time),
        optional("nextCheck", Time),
        FILES,
    ],
    title: "title",
    details: &["detail", "resolution", "resolutionNote"],
    closed: &["resolved", "transformed"],
};

pub(crate) const STEP_FIELDS: &[Field] = &[ID, TITLE, PROGRESS, optional("notes", AnyText), FILES];

pub const PHASE: &Kind = &Kind {
    name: "phase",
    file: PHASES,
    list: "phases",
    id_prefix: "phase",
    fields: &[ID, TITLE, PROGRESS, FILES, optional("steps", Type::Objects(STEP_FIELDS))],
    title: "title",
    details: &[],
    closed: &["done"],
};

/// A kind of shape entry, with its own fields between those that all have.
macro_rules! shape_kind {
    ($kind:ident, $name:literal, $list:literal, details: $details:expr, $($field:expr),+ $(,)?) => {
        pub const $kind: &Kind = &Kind {
            name: $name,
            file: SHAPE,
            list: $list,
            id_prefix: $name,
            fields: &[ID, NAME, $($field,)+ FILES, STATE, CONFIDENCE, LAST_UPDATED],
            title: "name",
            details: $details,
            closed: &["deprecated"],
        };
    };
}

shape_kind!(
    SURFACE, "surface", "surfaces",
    details: &["purpose", "primaryUserGoal", "entryConditions", "keyRegions", "flowNotes"],
    required("purpose", Text),
    optional("primaryUserGoal", Text),
    texts("entryConditions"),
    texts("keyRegions"),
    texts("connectedCapabilities"),
    texts("connectedSurfaces"),
    texts("flowNotes"),
);

shape_kind!(
    CAPABILITY, "capability", "capabilities",
    details: &["purpose", "solves", "inputs", "outputs"],
    required("purpose", Text),
    required("solves", Text),
    texts("surfacedIn"),
    texts("supportedBy"),
    texts("dependsOn"),
    texts("inputs"),
    texts("outputs"),
);

shape_kind!(
    PART, "part", "parts",
    details: &["role", "boundary"],
    required("role", Text),
    optional("boundary", Text),
    texts("supports"),
    texts("dependsOn"),
    texts("exposesTo"),
);

pub const SHAPE_KINDS: [&Kind; 3] = [SURFACE, CAPABILITY, PART];

pub const ALL: [&Kind; 12] = [
    DECISION,
    ABANDONED,
    INTERPRETATION,
    CONCLUSION,
    NOTE,
    ISSUE,
    ARCHITECTURE,
    SUGGESTION,
    PHASE,
    SURFACE,
    CAPABILITY,
    PART,
];

pub(crate) const SESSION_FIELDS: &[Field] = &[
    optional("summary", AnyText),
    optional("nextStep", AnyText),
    UPDATED,
    optional("previousUpdatedAt", Time),
    optional("closedAt", Time),
];

pub const PLAN_LISTS: [&str; 4] = ["stack", "designStyle", "coreFeatures", "plannedFeatures"];
pub(crate) const PLAN_FIELDS: &[Field] =
    &[texts("stack"), texts("designStyle"), texts("coreFeatures"), texts("plannedFeatures")];

/// The fields of `shape.json` that describe the project as a whole.
pub(crate) const OUTLINE_FIELDS: &[Field] = &[
    Field { default: Some("unknown"), ..optional("project_type", Text) },
    Field { default: Some(""), ..optional("summary", AnyText) },
    optional("updated_at", Time),
    choice("confidence", Level::VARIANTS, "low"),
];

/// A file's top-level keys in stored order, each with the JSON that a new file has for it.
pub(crate) fn top_level(file: &str) -> &'static [(&'static str, Option<&'static str>)] {
    const LIST: Option<&str> = Some("[]");
    const VERSION: (&str, Option<&str>) = ("version", Some("1"));
    match file {
        MEMORY => &[
            VERSION,
            ("decisions", LIST),
            ("triedAndAbandoned", LIST),
            ("interpretations", LIST),
            ("supersededConclusions", LIST),
            ("notes", LIST),
            ("issues", LIST),
            ("session", Some("{}")),
        ],
        PLAN => &[
            VERSION,
            ("stack", LIST),
            ("designStyle", LIST),
            ("coreFeatures", LIST),
            ("plannedFeatures", LIST),
            ("architectureDecisions", LIST),
        ],
        PHASES => &[VERSION, ("phases", LIST)],
        SHAPE => &[
            ("shape_version", Some("1")),
            ("project_type", Some("\"unknown\"")),
            ("summary", Some("\"\"")),
            ("surfaces", LIST),
            ("capabilities", LIST),
            ("parts", LIST),
            ("updated_at", None),
            ("confidence", Some("\"low\"")),
        ],
        _ => &[],
    }
}
