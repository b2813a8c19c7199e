//! The changes that a caller can ask of the shelf. These types are the write tools' arguments.

use std::num::NonZeroU32;

use forge_base::arguments::{AnyText, Key, List, NewId, Text, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::shelf::kinds::{
    Domain, InterpretationConfidence, InterpretationStatus, IssueStatus, Level, MAX_KEYWORDS, MAX_RELATED_FILES,
    NoteKind, NoteScope, NoteStatus, PLAN_LISTS, Progress, ShapeState,
};

type Files = Option<List<Text, MAX_RELATED_FILES>>;
type Keywords = Option<List<Text, MAX_KEYWORDS>>;
type Texts = Option<Vec<Text>>;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Checkpoint {
    /// The milestone reached
    pub summary: Option<Milestone>,
    pub note: Option<Note>,
    #[serde(default)]
    pub completed_steps: Vec<CompletedStep>,
    pub shape: Option<Outline>,
    /// The handoff: where the work stands, and what comes next
    pub session: Option<NewHandoff>,
    #[serde(default)]
    pub close_session: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Milestone {
    pub summary: Text,
    pub detail: Option<AnyText>,
    pub related_files: Files,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CompletedStep {
    pub phase_id: Key,
    pub step_id: Key,
    #[serde(skip_serializing)]
    pub note: Option<AnyText>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    pub summary: Option<Text>,
    pub project_type: Option<Text>,
    pub confidence: Option<Level>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("needsOptional" = true))]
pub struct NewHandoff {
    pub summary: Option<Text>,
    pub next_step: Option<Text>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Update {
    #[serde(flatten)]
    pub action: Action,
    pub domain: Option<Domain>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Action {
    Memory(MemoryAction),
    Plan(PlanAction),
    Phases(PhaseAction),
}

#[derive(Serialize, Deserialize, JsonSchema, IntoStaticStr)]
#[serde(tag = "action", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum MemoryAction {
    AddNote { note: Note },
    UpdateNote(NoteEdit),
    SetNoteStatus { id: Key, status: NoteStatus },
    AddDecision(Choice),
    AddTriedAndAbandoned(Choice),
    AddInterpretation(Interpretation),
    SetInterpretationStatus(InterpretationEdit),
    AddSupersededConclusion(Conclusion),
    UpsertIssue(Issue),
    SetIssueStatus(IssueEdit),
    SetSessionContext(NewHandoff),
    UpdateRecord(Box<RecordEdit>),
    RemoveRecord { id: Key },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Note {
    pub kind: NoteKind,
    pub text: Text,
    pub keywords: Keywords,
    pub scope: Option<NoteScope>,
    pub confidence: Option<Level>,
    pub related_files: Files,
    pub status: Option<NoteStatus>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("needsOptional" = true))]
pub struct NoteEdit {
    pub id: Key,
    pub text: Option<Text>,
    pub keywords: Keywords,
    pub scope: Option<NoteScope>,
    pub confidence: Option<Level>,
    pub status: Option<NoteStatus>,
    pub related_files: Files,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Choice {
    pub title: Text,
    pub detail: Text,
    pub related_files: Files,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Interpretation {
    pub title: Text,
    pub detail: Text,
    pub status: Option<InterpretationStatus>,
    pub confidence: Option<InterpretationConfidence>,
    pub basis: Texts,
    pub supersedes: Texts,
    pub related_files: Files,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct InterpretationEdit {
    pub id: Key,
    pub status: InterpretationStatus,
    pub confidence: Option<InterpretationConfidence>,
    pub detail: Option<AnyText>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Conclusion {
    pub title: Text,
    pub old_status: Text,
    pub reason: Text,
    pub replacement: Option<Text>,
    pub related_files: Files,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Issue {
    pub id: Option<NewId>,
    pub title: Text,
    pub detail: Option<AnyText>,
    pub status: Option<IssueStatus>,
    pub transformed_into: Texts,
    /// ISO 8601
    pub next_check: Option<Time>,
    pub related_files: Files,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct IssueEdit {
    pub id: Key,
    pub status: IssueStatus,
    pub detail: Option<AnyText>,
    pub resolution_note: Option<AnyText>,
    pub transformed_into: Texts,
    pub next_check: Option<Time>,
}

/// Every field that some record lets a caller change. The record's own kind then says which apply.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecordEdit {
    #[serde(skip_serializing)]
    pub id: Key,
    pub title: Option<Text>,
    pub detail: Option<AnyText>,
    pub text: Option<Text>,
    pub kind: Option<NoteKind>,
    pub status: Option<Key>,
    pub confidence: Option<InterpretationConfidence>,
    pub keywords: Keywords,
    pub scope: Option<NoteScope>,
    pub basis: Texts,
    pub supersedes: Texts,
    pub old_status: Option<Text>,
    pub reason: Option<Text>,
    pub replacement: Option<Text>,
    pub resolution_note: Option<Text>,
    pub transformed_into: Texts,
    pub next_check: Option<Time>,
    pub related_files: Files,
    /// Optional fields to unset
    #[serde(default, skip_serializing)]
    pub clear: Vec<Text>,
}

#[derive(Deserialize, JsonSchema, IntoStaticStr)]
#[serde(tag = "action", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[strum(serialize_all = "snake_case")]
pub enum PlanAction {
    AddStackItem { value: Text },
    AddDesignStyleItem { value: Text },
    AddCoreFeature { value: Text },
    AddPlannedFeature { value: Text },
    AddArchitectureDecision(Choice),
    UpdatePlanValue { value: Key, new_value: Text, list: Option<PlanList> },
    RemovePlanValue { value: Key, list: Option<PlanList> },
}

#[derive(Deserialize, JsonSchema)]
#[schemars(extend("enum" = PLAN_LISTS))]
pub struct PlanList(pub(crate) String);

#[derive(Deserialize, JsonSchema, IntoStaticStr)]
#[serde(tag = "action", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[strum(serialize_all = "snake_case")]
pub enum PhaseAction {
    AddPhase(NewPhase),
    UpdatePhase(PhaseEdit),
    SetPhaseStatus { phase_id: Key, status: Progress },
    RemovePhase { phase_id: Key },
    AddStep(NewStep),
    UpdateStep(StepEdit),
    RemoveStep { phase_id: Key, step_id: Key },
}

/// 1 is first
#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Position(NonZeroU32);

impl Position {
    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewPhase {
    pub title: Text,
    pub phase_id: Option<NewId>,
    #[serde(default)]
    pub steps: Vec<FirstStep>,
    pub status: Option<Progress>,
    pub position: Option<Position>,
    pub related_files: Files,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FirstStep {
    pub id: Option<NewId>,
    pub title: Text,
    pub status: Option<Progress>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("needsOptional" = true))]
pub struct PhaseEdit {
    pub phase_id: Key,
    pub title: Option<Text>,
    pub status: Option<Progress>,
    pub position: Option<Position>,
    pub related_files: Files,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewStep {
    pub phase_id: Key,
    pub title: Text,
    pub step_id: Option<NewId>,
    pub status: Option<Progress>,
    pub notes: Option<AnyText>,
    pub position: Option<Position>,
    pub related_files: Files,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(extend("needsOptional" = true))]
pub struct StepEdit {
    pub phase_id: Key,
    pub step_id: Key,
    pub title: Option<Text>,
    pub status: Option<Progress>,
    pub notes: Option<AnyText>,
    pub position: Option<Position>,
    pub related_files: Files,
}

#[derive(Deserialize, JsonSchema, IntoStaticStr)]
#[serde(tag = "action", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[strum(serialize_all = "snake_case")]
pub enum ShapeAction {
    SetSummary { summary: Text },
    SetProjectType { project_type: Text },
    SetConfidence { confidence: Level },
    UpsertSurface { surface: ShapeEntry<Surface>, replace_lists: Option<bool> },
    UpsertCapability { capability: ShapeEntry<Capability>, replace_lists: Option<bool> },
    UpsertPart { part: ShapeEntry<Part>, replace_lists: Option<bool> },
    RemoveSurface { id: Key },
    RemoveCapability { id: Key },
    RemovePart { id: Key },
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShapeEntry<T> {
    pub id: Option<NewId>,
    pub name: Text,
    #[serde(flatten)]
    pub own: T,
    pub related_files: Files,
    pub state: Option<ShapeState>,
    pub confidence: Option<Level>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Surface {
    pub purpose: Text,
    pub primary_user_goal: Option<Text>,
    pub entry_conditions: Texts,
    pub key_regions: Texts,
    pub connected_capabilities: Texts,
    pub connected_surfaces: Texts,
    pub flow_notes: Texts,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Capability {
    pub purpose: Text,
    pub solves: Text,
    pub surfaced_in: Texts,
    pub supported_by: Texts,
    pub depends_on: Texts,
    pub inputs: Texts,
    pub outputs: Texts,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Part {
    pub role: Text,
    pub boundary: Option<Text>,
    pub supports: Texts,
    pub depends_on: Texts,
    pub exposes_to: Texts,
}
