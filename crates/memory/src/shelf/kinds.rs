//! The kinds of record on the shelf, with their fields in stored order.

use forge_base::schema::Shape::{self, AnyText, NewId, Text, Time};
use forge_base::schema::{Field, MAX_ITEMS};

use crate::shelf::{MEMORY, PHASES, PLAN, SHAPE};

#[derive(Debug)]
pub struct Kind {
    /// What results and filters call it.
    pub name: &'static str,
    pub file: &'static str,
    pub list: &'static str,
    pub id_prefix: &'static str,
    pub fields: &'static [Field],
    /// The field that names a record, and the fields that say more.
    pub title: &'static str,
    pub details: &'static [&'static str],
    /// A status or state in which a record is history.
    pub closed: &'static [&'static str],
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

pub const MAX_RELATED_FILES: usize = 10;

pub(crate) const LEVEL: Shape = Shape::choice(&["low", "medium", "high"]);
pub(crate) const PROGRESS: Shape = Shape::choice(&["todo", "in_progress", "done"]);
pub(crate) const NOTE_STATUS: Shape = Shape::choice(&["active", "retired"]);
pub(crate) const ISSUE_STATUS: Shape = Shape::choice(&["open", "narrowed", "transformed", "resolved", "dormant"]);
pub(crate) const READING_STATUS: Shape = Shape::choice(&["tentative", "working", "leading", "superseded"]);
pub(crate) const READING_CONFIDENCE: Shape = Shape::choice(&["low", "medium", "medium_high", "high"]);

pub const NOTE_KINDS: &[&str] = &[
    "fact",
    "milestone",
    "concern",
    "ambiguity",
    "interpretation",
    "superseded_read",
    "reference",
    "snippet",
    "revision_focus",
    "preference",
    "dislike",
    "work_style",
];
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

pub(crate) const TITLE: Field = Field::required("title", Text);
pub(crate) const DETAIL: Field = Field::required("detail", Text);
pub(crate) const FILES: Field = Field::optional("relatedFiles", Shape::list(&Text, MAX_RELATED_FILES));
pub(crate) const NOTE_KIND: Field =
    Field::required("kind", Shape::Choice { words: NOTE_KINDS, aliases: NOTE_KIND_ALIASES });
pub(crate) const KEYWORDS: Field = Field::optional("keywords", Shape::list(&Text, 8));
pub(crate) const SCOPE: Field =
    Field::optional("scope", Shape::choice(&["project", "feature", "session"])).or("project");
pub(crate) const CONFIDENCE: Field = Field::optional("confidence", LEVEL).or("medium");
const ID: Field = Field::required("id", NewId);
const CREATED: Field = Field::optional("createdAt", Time);
const UPDATED: Field = Field::optional("updatedAt", Time);
const STATE: Field = Field::optional("state", Shape::choice(&["active", "draft", "deprecated"])).or("active");
const LAST_UPDATED: Field = Field::optional("lastUpdated", Time);

pub(crate) const fn texts(name: &'static str) -> Field {
    Field::optional(name, Shape::TEXTS)
}

/// A note as a caller gives it.
pub(crate) const NOTE_INPUT: Shape = Shape::Object(&[
    NOTE_KIND,
    Field::required("text", Text),
    KEYWORDS,
    SCOPE,
    CONFIDENCE,
    FILES,
    Field::optional("status", NOTE_STATUS),
]);

pub const NOTE: &Kind = &Kind {
    name: "note",
    file: MEMORY,
    list: "notes",
    id_prefix: "note",
    fields: &[
        ID,
        NOTE_KIND,
        Field::required("text", Text),
        KEYWORDS,
        SCOPE,
        CONFIDENCE,
        Field::optional("source", Shape::choice(&["checkpoint", "update", "migration"])).or("update"),
        CREATED,
        UPDATED,
        FILES,
        Field::optional("status", NOTE_STATUS).or("active"),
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
        Field::optional("status", READING_STATUS).or("working"),
        Field::optional("confidence", READING_CONFIDENCE).or("medium"),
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
        Field::required("oldStatus", Text),
        Field::optional("newStatus", Shape::choice(&["superseded"])).or("superseded"),
        Field::required("reason", Text),
        Field::optional("replacement", Text),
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
        Field::optional("status", ISSUE_STATUS).or("open"),
        Field::optional("detail", AnyText),
        Field::optional("resolution", AnyText),
        Field::optional("resolutionNote", AnyText),
        texts("transformedInto"),
        CREATED,
        Field::optional("resolvedAt", Time),
        UPDATED,
        Field::optional("lastReassessedAt", Time),
        Field::optional("nextCheck", Time),
        FILES,
    ],
    title: "title",
    details: &["detail", "resolution", "resolutionNote"],
    closed: &["resolved", "transformed"],
};

pub(crate) const STEP_FIELDS: &[Field] =
    &[ID, TITLE, Field::optional("status", PROGRESS).or("todo"), Field::optional("notes", AnyText), FILES];

pub const PHASE: &Kind = &Kind {
    name: "phase",
    file: PHASES,
    list: "phases",
    id_prefix: "phase",
    fields: &[
        ID,
        TITLE,
        Field::optional("status", PROGRESS).or("todo"),
        FILES,
        Field::optional("steps", Shape::list(&Shape::Object(STEP_FIELDS), MAX_ITEMS)),
    ],
    title: "title",
    details: &[],
    closed: &["done"],
};

/// A kind of shape entry, and the same fields as a caller gives them: without `lastUpdated`, and `id` optional.
macro_rules! shape_kind {
    ($kind:ident, $input:ident, $name:literal, $list:literal, details: $details:expr, $($field:expr),+ $(,)?) => {
        pub const $kind: &Kind = &Kind {
            name: $name,
            file: SHAPE,
            list: $list,
            id_prefix: $name,
            fields: &[ID, Field::required("name", Text), $($field,)+ FILES, STATE, CONFIDENCE, LAST_UPDATED],
            title: "name",
            details: $details,
            closed: &["deprecated"],
        };
        pub(crate) const $input: Shape = Shape::Object(
            &[Field::optional("id", NewId), Field::required("name", Text), $($field,)+ FILES, STATE, CONFIDENCE],
        );
    };
}

shape_kind!(
    SURFACE, SURFACE_INPUT, "surface", "surfaces",
    details: &["purpose", "primaryUserGoal", "entryConditions", "keyRegions", "flowNotes"],
    Field::required("purpose", Text),
    Field::optional("primaryUserGoal", Text),
    texts("entryConditions"),
    texts("keyRegions"),
    texts("connectedCapabilities"),
    texts("connectedSurfaces"),
    texts("flowNotes"),
);

shape_kind!(
    CAPABILITY, CAPABILITY_INPUT, "capability", "capabilities",
    details: &["purpose", "solves", "inputs", "outputs"],
    Field::required("purpose", Text),
    Field::required("solves", Text),
    texts("surfacedIn"),
    texts("supportedBy"),
    texts("dependsOn"),
    texts("inputs"),
    texts("outputs"),
);

shape_kind!(
    PART, PART_INPUT, "part", "parts",
    details: &["role", "boundary"],
    Field::required("role", Text),
    Field::optional("boundary", Text),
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
    Field::optional("summary", AnyText),
    Field::optional("nextStep", AnyText),
    UPDATED,
    Field::optional("previousUpdatedAt", Time),
    Field::optional("closedAt", Time),
];

/// The fields of `shape.json` that describe the project as a whole.
pub(crate) const OUTLINE_FIELDS: &[Field] = &[
    Field::optional("project_type", Text).or("unknown"),
    Field::optional("summary", AnyText).or(""),
    Field::optional("updated_at", Time),
    Field::optional("confidence", LEVEL).or("low"),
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
