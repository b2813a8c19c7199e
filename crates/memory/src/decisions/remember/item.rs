//! One item of `records`, as an agent or a provider sends it: a new record, or a change to one.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use forge_base::Problem;
use forge_base::arguments::{self, AnyText, Checked, List, Schema, Text};
use forge_base::budget::line;
use forge_store::Scope;
use schemars::JsonSchema;
use schemars::SchemaGenerator;
use serde::Deserialize;
use serde_json::Value;

use crate::decisions::edit::{Edit, MAX_CUES};
use crate::decisions::{Commitment, Key, Kind};

pub const MAX_ITEMS: usize = 20;
const MAX_QUOTE_BYTES: usize = 8_000;

type Texts = Option<List<Text, 20>>;
type Ids = Option<List<arguments::Key, 20>>;

forge_base::choices! {
    pub enum Certainty { Assumed, Uncertain, Evidenced, Validated }
    pub enum Hardness { Hard, Soft }
    pub enum RejectionType { Categorical, Conditional, Deferred }
    pub enum Category {
        Technical, Product, Market, Business, Operational, Brand, Financial, Timeline, Aesthetic, Ethical, Regulatory,
        Strategic,
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ItemFields {
    /// constraint: a rule. rejection: ruled out. exploration: an open question. goal: of the whole product
    #[schemars(with = "Option<String>", extend("enum" = ["decision", "constraint", "rejection", "exploration", "goal"]))]
    pub kind: Option<Kind>,
    /// One sentence that stands alone, in the user's language
    pub statement: Option<Text>,
    /// The user's words for it, copied exactly; for a menu, the pick
    pub quote: Option<Text>,
    /// Only if the user gave one
    pub reason: Option<AnyText>,
    /// team (default) goes into Git. me: this user's taste here. everywhere: in all their projects
    #[schemars(with = "Option<String>", extend("enum" = ["team", "me", "everywhere"]))]
    #[schemars(extend("aliases" = [["private", "me"], ["global", "everywhere"]]))]
    pub scope: Option<Scope>,
    /// leaning if the user hedged
    #[schemars(with = "Option<String>", extend("enum" = ["exploring", "leaning", "decided"]))]
    pub commitment: Option<Commitment>,
    /// Files, folders or globs that limit it
    pub related_files: Texts,
    /// Words of a later request to which it matters
    pub cues: Option<List<Text, MAX_CUES>>,
    #[schemars(with = "Option<Vec<Object>>")]
    pub checks: Option<Value>,
    /// What the checks must catch: {command} or {path, content, before?}
    #[schemars(with = "Option<Vec<Object>>")]
    pub breaks: Option<Value>,
    /// Look-alikes that they must allow
    #[schemars(with = "Option<Vec<Object>>")]
    pub keeps: Option<Value>,
    /// The rule file or ADR that holds the quote
    pub source: Option<AnyText>,
    /// A record to change: the given fields replace its own
    pub id: Option<AnyText>,
    /// With id: it no longer holds
    #[serde(default)]
    pub retire: bool,
    /// With id: the user allows an exception this turn
    #[serde(default)]
    pub waive: bool,
    /// Ids that the user gave up for it
    pub supersedes: Ids,
    pub conflicts_with: Ids,
    pub depends_on: Ids,
    /// As id, for the words alone
    pub corrects: Option<AnyText>,
    /// Prefer checks
    pub forbids: Texts,
    /// The slot it fills: orders database
    pub topic: Option<AnyText>,
    /// What fills it
    pub choice: Option<AnyText>,
    pub alternatives: Texts,
    pub open_questions: Texts,
    pub category: Option<Category>,
    pub certainty: Option<Certainty>,
    /// soft: a preference that may give way
    pub hardness: Option<Hardness>,
    pub rejection_type: Option<RejectionType>,
}

/// Any JSON object.
struct Object;

impl JsonSchema for Object {
    fn schema_name() -> Cow<'static, str> {
        "Object".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "object"})
    }
}

/// The fields that only the guard can read. The caller has it test them, and then calls [`Item::set_checks`].
const GUARDS_FIELDS: [&str; 3] = ["checks", "breaks", "keeps"];

/// What a new record needs.
pub const REQUIRED_FIELDS: [&str; 3] = ["kind", "statement", "quote"];
/// Without one of these the record is still true. Without any other it could say more, or reach further, than was meant.
const DISPENSABLE: [Key; 9] = [
    Key::Cues,
    Key::Topic,
    Key::Choice,
    Key::Alternatives,
    Key::OpenQuestions,
    Key::Category,
    Key::Certainty,
    Key::RejectionType,
    Key::DependsOn,
];

#[derive(Clone, Debug, Default)]
pub struct Item {
    pub(crate) id: Option<String>,
    pub(crate) edit: Edit,
    pub(crate) quote: Option<String>,
    /// The file that holds the quote, in place of a turn.
    pub(crate) source: Option<String>,
    pub(crate) commitment: Option<Commitment>,
    pub(crate) retires: bool,
    pub(crate) waives: bool,
    pub(crate) corrects: Option<String>,
    pub(crate) conflicts_with: Vec<String>,
    /// Why it cannot hold together with those.
    pub(crate) clash: Option<String>,
    pub(crate) held_secret: bool,
    /// Its quote is known to be someone else's.
    pub(crate) is_hearsay: bool,
    /// What is wrong with it, so that nothing of it is kept.
    pub(crate) fault: Option<String>,
    /// The fields that were left out, each with its cause.
    pub(crate) left_out: Vec<String>,
}

impl Item {
    /// Reads anything. What does not fit [`ItemFields`] is told in the item's result. `root` is the project's.
    pub fn read(given: &Value, root: &Path) -> Self {
        let mut item = Self::default();
        let Some(given) = given.as_object() else {
            item.fault = Some("an item must be an object with `kind`, `statement` and `quote`".to_owned());
            return item;
        };
        let mut given = given.clone();
        given.retain(|name, _| !GUARDS_FIELDS.contains(&name.as_str()));
        let mut checked = Schema::of::<ItemFields>().check(&given);
        for fault in std::mem::take(&mut checked.faults) {
            item.refuse(Key::parse(&fault.field), fault.message);
        }
        if let Err(problem) = item.take(&checked, root) {
            item.refuse(None, problem);
        }
        let is_annotation = item.source.is_some();
        let has = [
            is_annotation || item.edit.kind.is_some(),
            is_annotation || item.edit.statement.is_some(),
            item.quote.is_some(),
        ];
        let missing = REQUIRED_FIELDS.iter().zip(has).find(|(_, has)| !has);
        if let (None, Some((name, _))) = (&item.id, missing) {
            let fault = format!("`{name}` is missing: a new record needs kind, statement and quote, and a change `id`");
            item.fault.get_or_insert(fault);
        }
        if (item.retires || item.waives) && item.id.is_none() {
            item.fault =
                Some(format!("`{}` needs the `id` of the record", if item.retires { "retire" } else { "waive" }));
        }
        item
    }

    fn take(&mut self, checked: &Checked, root: &Path) -> Result<(), Problem> {
        let fields: ItemFields = checked.parse()?;
        self.held_secret = checked.redacted;
        self.id = fields.id.as_deref().map(str::to_owned);
        self.corrects = fields.corrects.as_deref().map(str::to_owned);
        self.source = fields.source.as_deref().map(str::to_owned);
        self.retires = fields.retire;
        self.waives = fields.waive;
        self.commitment = fields.commitment;
        self.conflicts_with = fields.conflicts_with.iter().flat_map(|ids| &ids.0).map(|id| id.to_string()).collect();
        self.edit.kind = fields.kind;
        self.edit.scope = fields.scope;
        if let Some(statement) = &fields.statement {
            self.edit.set_statement(statement)?;
        }
        if fields.quote.as_ref().is_some_and(|quote| quote.len() > MAX_QUOTE_BYTES) {
            return Err(Problem::new(
                "`quote` is longer than the limit of 8,000 bytes; quote the sentences that matter",
            ));
        }
        self.quote = fields.quote.as_deref().map(str::to_owned);
        if let Some(reason) = &fields.reason {
            self.edit.set_reason(reason)?;
        }
        // Every other field is a key of the record, under the same name.
        for (name, value) in &checked.values {
            let Some(key) = Key::parse(name) else { continue };
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            if let Err(error) = self.edit.set(key, values.iter().filter_map(Value::as_str).collect(), root) {
                self.refuse(Some(key), Problem::from(error));
            }
        }
        Ok(())
    }

    fn refuse(&mut self, key: Option<Key>, cause: impl Display) {
        if key.is_some_and(|key| DISPENSABLE.contains(&key)) {
            self.left_out.push(format!("left out: {cause}"));
        } else {
            self.fault.get_or_insert_with(|| cause.to_string());
        }
    }

    /// With a sentence on why it cannot hold together with the records that it conflicts with.
    pub fn with_clash(self, sentence: &str) -> Self {
        Self { clash: Some(line(sentence, 300)).filter(|sentence| !sentence.is_empty()), ..self }
    }

    /// The record that it changes, or the start of its id.
    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    /// Its cues and checks alone.
    pub(super) fn only_additions(&self) -> Self {
        let fields =
            self.edit.fields.iter().filter(|(key, _)| matches!(key, Key::Cues | Key::Checks)).cloned().collect();
        Self { edit: Edit { fields, ..Edit::default() }, left_out: self.left_out.clone(), ..Self::default() }
    }

    pub fn edit(&self) -> &Edit {
        &self.edit
    }

    /// `faults` say why others are left out.
    pub fn set_checks(&mut self, checks: &[Value], faults: Vec<String>) {
        // An empty list clears a record's checks, which a failed one must not.
        if !checks.is_empty() || faults.is_empty() {
            self.edit.set_checks(checks);
        }
        self.left_out.extend(faults);
    }

    pub fn quote(&self) -> Option<&str> {
        self.quote.as_deref()
    }

    pub fn fault(&self) -> Option<&str> {
        self.fault.as_deref()
    }

    /// Says that its quote came from another workspace, and not from the user.
    pub fn mark_as_hearsay(&mut self) {
        self.is_hearsay = true;
    }
}
