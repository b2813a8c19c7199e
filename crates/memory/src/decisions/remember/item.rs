//! One item of `records`, as an agent or a provider sends it: a new record, or a change to one.

use std::path::Path;

use forge_base::Problem;
use forge_base::budget::line;
use forge_base::schema::{Arguments, Field, Shape};
use forge_store::Scope;
use serde_json::{Map, Value};

use crate::decisions::edit::{Edit, MAX_CUES};
use crate::decisions::{Commitment, Key, Kind};

pub const MAX_ITEMS: usize = 20;
const MAX_QUOTE_BYTES: usize = 8_000;

const TEXTS: Shape = Shape::list(&Shape::Text, 20);
const IDS: Shape = Shape::list(&Shape::Key, 20);
const SCOPE: Shape = Shape::Choice { words: Scope::WORDS, aliases: &[("private", "me"), ("global", "everywhere")] };
const CATEGORIES: &[&str] = &[
    "technical",
    "product",
    "market",
    "business",
    "operational",
    "brand",
    "financial",
    "timeline",
    "aesthetic",
    "ethical",
    "regulatory",
    "strategic",
];

pub const ITEM_FIELDS: &[Field] = &[
    Field::optional("kind", Shape::choice(&["decision", "constraint", "rejection", "exploration", "goal"]))
        .help("constraint: a rule. rejection: ruled out. exploration: an open question. goal: of the whole product"),
    Field::optional("statement", Shape::Text).help("One sentence that stands alone, in the user's language"),
    Field::optional("quote", Shape::Text).help("The user's own words for it, copied exactly; for a menu, the pick"),
    Field::optional("reason", Shape::AnyText).help("Only if the user gave or accepted one"),
    Field::optional("scope", SCOPE)
        .help("team (default) goes into Git. me: this user's own preference here. everywhere: in all their projects"),
    Field::optional("commitment", Shape::choice(&["exploring", "leaning", "decided"]))
        .help("leaning if the user hedged"),
    Field::optional("relatedFiles", TEXTS).help("Files, folders or globs to which it is limited"),
    Field::optional("cues", Shape::list(&Shape::Text, MAX_CUES))
        .help("Words that a later request would hold when this matters"),
    Field::optional("id", Shape::AnyText).help("A record to change: the given fields replace its own"),
    Field::optional("retire", Shape::Flag).help("With id: it no longer holds"),
    Field::optional("supersedes", IDS).help("Ids of records that the user gave up for it"),
    Field::optional("conflictsWith", IDS),
    Field::optional("dependsOn", IDS),
    Field::optional("corrects", Shape::AnyText).help("As id, for the words alone"),
    Field::optional("forbids", TEXTS).help("Text or /regex/ that code must not contain"),
    Field::optional("topic", Shape::AnyText).help("The slot it fills, such as: orders database"),
    Field::optional("choice", Shape::AnyText).help("What fills it"),
    Field::optional("alternatives", TEXTS),
    Field::optional("openQuestions", TEXTS),
    Field::optional("category", Shape::choice(CATEGORIES)),
    Field::optional("certainty", Shape::choice(&["assumed", "uncertain", "evidenced", "validated"])),
    Field::optional("hardness", Shape::choice(&["hard", "soft"])).help("soft: a preference that may give way"),
    Field::optional("rejectionType", Shape::choice(&["categorical", "conditional", "deferred"])),
];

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
    pub(crate) commitment: Option<Commitment>,
    pub(crate) retires: bool,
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
    /// Reads anything. What does not fit [`ITEM_FIELDS`] is told in the item's result. `root` is the project's.
    pub fn read(given: &Value, root: &Path) -> Self {
        let mut item = Self::default();
        let Some(given) = given.as_object() else {
            item.fault = Some("an item must be an object with `kind`, `statement` and `quote`".to_owned());
            return item;
        };
        for field in ITEM_FIELDS {
            let Err(problem) = item.take(field, given, root) else { continue };
            if Key::parse(field.name).is_some_and(|key| DISPENSABLE.contains(&key)) {
                item.left_out.push(format!("left out: {problem}"));
            } else {
                item.fault.get_or_insert_with(|| problem.to_string());
            }
        }
        let has = [item.edit.kind.is_some(), item.edit.statement.is_some(), item.quote.is_some()];
        let missing = REQUIRED_FIELDS.iter().zip(has).find(|(_, has)| !has);
        if let (None, Some((name, _))) = (&item.id, missing) {
            let fault = format!("`{name}` is missing: a new record needs kind, statement and quote, and a change `id`");
            item.fault.get_or_insert(fault);
        }
        if item.retires && item.id.is_none() {
            item.fault = Some("`retire` needs the `id` of the record that no longer holds".to_owned());
        }
        item
    }

    fn take(&mut self, field: &Field, given: &Map<String, Value>, root: &Path) -> Result<(), Problem> {
        let (name, checked) = (field.name, Arguments::check(std::slice::from_ref(field), given)?);
        if !checked.has(name) {
            return Ok(());
        }
        self.held_secret |= checked.redacted();
        let text = checked.text(name).unwrap_or_default();
        match name {
            "id" => self.id = Some(text.to_owned()),
            "quote" if text.len() > MAX_QUOTE_BYTES => {
                return Err(Problem::new(
                    "`quote` is longer than the limit of 8,000 bytes; quote the sentences that matter",
                ));
            }
            "quote" => self.quote = Some(text.to_owned()),
            "corrects" => self.corrects = Some(text.to_owned()),
            "retire" => self.retires = checked.flag(name),
            "commitment" => self.commitment = Commitment::parse(text),
            "conflictsWith" => self.conflicts_with = checked.texts(name).into_iter().map(str::to_owned).collect(),
            "kind" => self.edit.kind = Kind::parse(text),
            "scope" => self.edit.scope = Scope::parse(text),
            "statement" => self.edit.set_statement(text)?,
            "reason" => self.edit.set_reason(text)?,
            _ => {
                let key = Key::parse(name).expect("every other field is a key of a record");
                self.edit.set(key, if key.is_list() { checked.texts(name) } else { vec![text] }, root)?;
            }
        }
        Ok(())
    }

    /// With a sentence on why it cannot hold together with the records that it conflicts with.
    pub fn with_clash(self, sentence: &str) -> Self {
        Self { clash: Some(line(sentence, 300)).filter(|sentence| !sentence.is_empty()), ..self }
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
