//! One record, as its file holds it.

use std::path::Path;
use std::sync::LazyLock;

use forge_base::budget::line;
use forge_base::{secrets, time};
use forge_reading::bans::{self, Ban};
use forge_reading::clash::{Stance, Statement};
use forge_store::Scope;
use jiff::Timestamp;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ladder::{Commitment, Evidence, Warrant};
use super::yaml;
use crate::decisions::words::words;

/// Before a decision's statement, this makes the rejection that it became.
const WITHDRAWN: &str = "No longer: ";

words! {
    pub enum Kind {
        Goal = "goal",
        Decision = "decision",
        Constraint = "constraint",
        Rejection = "rejection",
        Exploration = "exploration",
        Tension = "tension",
    }
}

impl Kind {
    /// Those that a person or an agent can record. Forge raises tensions itself.
    pub fn stated() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|kind| *kind != Self::Tension)
    }

    /// Those that bind the project.
    pub fn rules() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|kind| kind.is_rule())
    }

    pub fn is_rule(self) -> bool {
        self.stance().is_some()
    }

    /// The start of its ids; its folder, which is also its list in `forge://model`; and its heading.
    const fn names(self) -> [&'static str; 3] {
        match self {
            Self::Goal => ["int", "intent", "Goal"],
            Self::Decision => ["dec", "decisions", "Decisions"],
            Self::Constraint => ["con", "constraints", "Constraints"],
            Self::Rejection => ["rej", "rejections", "Rejections"],
            Self::Exploration => ["exp", "explorations", "Open questions"],
            Self::Tension => ["ten", "tensions", "Tensions"],
        }
    }

    pub(crate) fn prefix(self) -> &'static str {
        self.names()[0]
    }

    pub fn plural(self) -> &'static str {
        self.names()[1]
    }

    pub fn heading(self) -> &'static str {
        self.names()[2]
    }

    /// How it binds the project, for the kinds that can clash.
    pub(crate) fn stance(self) -> Option<Stance> {
        match self {
            Self::Decision => Some(Stance::Chosen),
            Self::Constraint => Some(Stance::Required),
            Self::Rejection => Some(Stance::RuledOut),
            Self::Goal | Self::Exploration | Self::Tension => None,
        }
    }
}

words! {
    pub enum State {
        Active = "active",
        Acknowledged = "acknowledged",
        Deferred = "deferred",
        Superseded = "superseded",
        Retired = "retired",
        Resolved = "resolved",
        Dismissed = "dismissed",
    }
}

impl State {
    pub fn is_live(self) -> bool {
        self <= Self::Deferred
    }
}

words! {
    pub enum Severity {
        Informational = "informational",
        Significant = "significant",
        Blocking = "blocking",
    }
}

words! {
    /// The frontmatter's keys beyond type, id, title, commitment and state, in the order of a new file.
    pub enum Key {
        Category = "category",
        Certainty = "certainty",
        Hardness = "hardness",
        RejectionType = "rejectionType",
        RevivalCondition = "revivalCondition",
        RevealsPreference = "revealsPreference",
        ResolutionCondition = "resolutionCondition",
        Severity = "severity",
        Topic = "topic",
        Choice = "choice",
        Evidence = "evidence",
        Created = "created",
        Committed = "committed",
        Corrected = "corrected",
        Closed = "closed",
        Resolution = "resolution",
        /// A tension's digest of the two statements in which the clash was found.
        Judged = "judged",
        /// The ADR or rule file to whose words this record adds cues and checks.
        Annotates = "annotates",
        /// Those words.
        Excerpt = "excerpt",
        Between = "between",
        Alternatives = "alternatives",
        OpenQuestions = "openQuestions",
        SuccessCriteria = "successCriteria",
        InScope = "inScope",
        OutOfScope = "outOfScope",
        AntiGoals = "antiGoals",
        Supersedes = "supersedes",
        DependsOn = "dependsOn",
        RelatedFiles = "relatedFiles",
        Forbids = "forbids",
        /// Each is a YAML object on one line, which only the guard reads.
        Checks = "checks",
        Cues = "cues",
        RelatedCode = "relatedCode",
        /// Each name in the statement that the code had, as `PATH#NAME`.
        Symbols = "symbols",
    }
}

impl Key {
    pub fn is_list(self) -> bool {
        self >= Self::Between
    }

    pub(super) fn is_time(self) -> bool {
        (Self::Created..=Self::Closed).contains(&self)
    }

    /// Whether its value is a word from a fixed set, in which case does not matter.
    pub(crate) fn is_word(self) -> bool {
        self <= Self::RejectionType || matches!(self, Self::Severity | Self::Evidence)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    /// Its file's path in the store or, for one that is read in place, its source.
    pub path: String,
    pub scope: Scope,
    pub kind: Kind,
    pub(super) statement: String,
    pub(super) reason: String,
    pub(super) commitment: Commitment,
    pub(super) state: State,
    /// A list has a pair for each item.
    pub(super) fields: Vec<(Key, String)>,
    #[serde(default)]
    pub(super) is_noted: bool,
    #[serde(default)]
    pub(super) is_in_place: bool,
}

impl Record {
    /// A record with no id or file yet, on the lowest step of the ladder that its kind has.
    pub fn new(kind: Kind, statement: &str) -> Self {
        let commitment = if kind == Kind::Exploration { Commitment::Exploring } else { Commitment::Leaning };
        Self {
            id: String::new(),
            path: String::new(),
            scope: Scope::Team,
            kind,
            statement: one_line(statement),
            reason: String::new(),
            commitment,
            state: State::Active,
            fields: Vec::new(),
            is_noted: false,
            is_in_place: false,
        }
    }

    /// An ADR or a rule, whose `source` is `PATH` or `PATH:LINE`.
    pub(crate) fn in_place(kind: Kind, statement: &str, id: String, source: &str, commitment: Commitment) -> Self {
        Self { id, path: source.to_owned(), commitment, is_in_place: true, ..Self::new(kind, statement) }
    }

    pub fn statement(&self) -> &str {
        &self.statement
    }

    /// Empty if none was given.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// As stored. [`Model::level`](super::Model::level) also counts dependents.
    pub fn commitment(&self) -> Commitment {
        self.commitment
    }

    /// As stored. [`Model::state`](super::Model::state) also knows what replaced it.
    pub fn stored_state(&self) -> State {
        self.state
    }

    pub fn is_firm(&self) -> bool {
        self.commitment >= Commitment::Decided
    }

    /// Whether it is the agent's note on the shelf, which the model shows but does not own.
    pub fn is_noted(&self) -> bool {
        self.is_noted
    }

    /// Whether it is a rule of the project above, which is changed only there.
    pub fn is_inherited(&self) -> bool {
        !self.is_in_place && forge_store::Project::is_inherited(&self.path)
    }

    /// Whether it is an ADR or a rule of a rule file, which is changed only there.
    pub fn is_in_place(&self) -> bool {
        self.is_in_place
    }

    /// Whether this project's store has its file.
    pub fn is_own(&self) -> bool {
        !self.is_noted && !self.is_in_place && !self.is_inherited()
    }

    /// For one that is read in place, its file in the project.
    pub fn document(&self) -> Option<&str> {
        let is_rule = self.kind == Kind::Constraint;
        self.is_in_place.then(|| self.path.rsplit_once(':').filter(|_| is_rule).map_or(&*self.path, |(file, _)| file))
    }

    pub fn is_soft(&self) -> bool {
        self.text(Key::Hardness) == Some("soft")
    }

    pub fn severity(&self) -> Severity {
        self.text(Key::Severity).and_then(Severity::parse).unwrap_or(Severity::Significant)
    }

    /// A record that names no evidence was written by hand.
    pub fn evidence(&self) -> Evidence {
        self.text(Key::Evidence).and_then(Evidence::parse).unwrap_or(Evidence::File)
    }

    pub fn text(&self, key: Key) -> Option<&str> {
        self.texts(key).next()
    }

    pub fn texts(&self, key: Key) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(move |field| field.0 == key).map(|field| field.1.as_str())
    }

    /// The items of a list, as its file has them.
    pub fn values(&self, key: Key) -> Vec<Value> {
        self.texts(key).map(|text| if key == Key::Checks { yaml::read(text) } else { text.into() }).collect()
    }

    pub fn time(&self, key: Key) -> Option<Timestamp> {
        time::parse(self.text(key)?)
    }

    /// When it last changed, in the stored form, which sorts by time. Empty if unknown.
    pub fn changed(&self) -> &str {
        self.fields.iter().filter(|field| field.0.is_time()).map(|field| field.1.as_str()).max().unwrap_or_default()
    }

    /// The statement in quotation marks, and the id.
    pub fn cited(&self) -> String {
        let id = if self.id.is_empty() { String::new() } else { format!(" ({})", line(self.short_id(), 80)) };
        format!("\"{}\"{id}", line(&self.statement, 200))
    }

    pub fn short_id(&self) -> &str {
        crate::shelf::short_id(&self.id)
    }

    /// The rejection that stands for a decision which was given up.
    pub(crate) fn withdrawal_of(decision: &Self) -> Self {
        Self::new(Kind::Rejection, &format!("{WITHDRAWN}{}", decision.statement))
    }

    /// The statement of the decision that this record withdraws, if it does.
    pub fn withdrawn_decision(&self) -> Option<&str> {
        self.statement.strip_prefix(WITHDRAWN)
    }

    pub fn read_statement(&self) -> Statement {
        let (text, stance) = self.to_read();
        Statement::read(text, stance).with_choice(self.text(Key::Topic), self.text(Key::Choice))
    }

    /// What it bans plainly enough to hold code against.
    pub fn bans(&self) -> Vec<Ban> {
        let (text, stance) = self.to_read();
        // A rule file has too many sentences for their wording alone to fail a build.
        if self.is_soft() || self.text(Key::Annotates).is_some() { Vec::new() } else { bans::read(text, stance) }
    }

    fn to_read(&self) -> (&str, Stance) {
        let is_written_down = matches!(self.evidence(), Evidence::Command | Evidence::File);
        match (self.kind, self.withdrawn_decision()) {
            (Kind::Rejection, Some(decision)) => (decision, Stance::Withdrawn),
            (Kind::Rejection, None) if is_written_down => (&self.statement, Stance::Deliberate),
            (kind, _) => (&self.statement, kind.stance().unwrap_or(Stance::Chosen)),
        }
    }

    /// Whether this tension was raised between these two as they are worded now.
    pub(crate) fn has_judged(&self, sides: [&Self; 2]) -> bool {
        match self.text(Key::Judged) {
            Some(digest) => digest == Self::digest(sides),
            None if self.text(Key::Created).is_none() => true,
            None => sides.iter().all(|side| side.text(Key::Corrected) <= self.text(Key::Created)),
        }
    }

    /// The same in either order.
    pub(crate) fn digest(sides: [&Self; 2]) -> String {
        let [a, b] = sides.map(|side| forge_language::hash(side.kind as u64, &side.statement));
        format!("{:08x}", a.wrapping_add(b) >> 32)
    }

    pub(crate) fn set_statement(&mut self, statement: &str) {
        self.statement = one_line(statement);
    }

    /// Drops what only the old kind had. An open question becomes no more than a leaning.
    pub(crate) fn set_kind(&mut self, kind: Kind) {
        if [self.kind, kind].contains(&Kind::Exploration) {
            self.commitment = Self::new(kind, "").commitment;
        }
        if [self.kind, kind].contains(&Kind::Constraint) {
            self.clear(Key::Category);
        }
        [Key::Hardness, Key::RejectionType].into_iter().for_each(|key| self.clear(key));
        self.kind = kind;
    }

    /// Takes a commitment back to a leaning.
    pub(crate) fn lower(&mut self) {
        self.commitment = self.commitment.min(Commitment::Leaning);
        self.clear(Key::Committed);
    }

    pub fn set_reason(&mut self, reason: &str) {
        let reason = secrets::redacted(reason);
        // At the start of a line, this would make the file look like a merge conflict.
        let lines = reason.trim().lines().map(|text| text.replace("<<<<<<<", "<<<< <<<"));
        self.reason = lines.collect::<Vec<_>>().join("\n").replace(|c: char| c.is_control() && !"\n\t".contains(c), "");
    }

    pub(crate) fn close(&mut self, state: State, resolution: Option<&str>, now: Timestamp) {
        self.state = state;
        self.set(Key::Closed, time::format(now));
        self.add(Key::Resolution, resolution);
    }

    pub(crate) fn reopen(&mut self) {
        self.state = State::Active;
        [Key::Closed, Key::Resolution].into_iter().for_each(|key| self.clear(key));
    }

    pub(crate) fn import_state(&mut self, state: State) {
        self.state = state;
    }

    pub(crate) fn set(&mut self, key: Key, value: impl AsRef<str>) {
        self.clear(key);
        self.add(key, [value]);
    }

    pub(crate) fn set_list(&mut self, key: Key, values: impl IntoIterator<Item = impl AsRef<str>>) {
        self.clear(key);
        self.add(key, values);
    }

    pub(crate) fn clear(&mut self, key: Key) {
        self.fields.retain(|field| field.0 != key);
    }

    /// Adds the items that a list lacks, or the value of a key that has none.
    pub fn add(&mut self, key: Key, values: impl IntoIterator<Item = impl AsRef<str>>) {
        for value in values {
            // Spaces count in a check's patterns.
            let value = if key == Key::Checks { value.as_ref().to_owned() } else { one_line(value.as_ref()) };
            if !value.is_empty() && !self.texts(key).any(|known| !key.is_list() || known == value) {
                self.fields.insert(self.fields.partition_point(|field| field.0 <= key), (key, value));
            }
        }
    }

    /// Rewrites the paths that belong to this machine: Git must get neither the project's place nor the user's name.
    pub(crate) fn make_portable(&mut self, root: &Path) {
        let texts = self
            .fields
            .iter_mut()
            .filter(|field| !matches!(field.0, Key::Forbids | Key::Checks))
            .map(|field| &mut field.1);
        for text in
            [&mut self.statement, &mut self.reason].into_iter().chain(texts).filter(|text| text.contains(['/', '\\']))
        {
            *text = portable(text, root);
        }
    }

    /// Takes over whatever `other` knows and this record does not.
    pub(crate) fn absorb(&mut self, other: &Self) {
        if self.reason.is_empty() && !other.reason.is_empty() {
            self.reason.clone_from(&other.reason);
            self.clear(Key::Certainty);
            self.add(Key::Certainty, other.text(Key::Certainty));
        }
        let fits = |key: Key| other.kind == self.kind || key.is_list();
        let fields: Vec<_> = other.fields.iter().filter(|field| fits(field.0)).collect();
        fields.into_iter().for_each(|(key, value)| self.add(*key, [value]));
    }
}

/// Secrets go here, before the text is quoted for YAML.
fn one_line(text: &str) -> String {
    line(&secrets::redacted(text), usize::MAX)
}

fn portable(text: &str, root: &Path) -> String {
    static HOME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(^|[\s"'`(=:])(?:/home/|/Users/|[A-Za-z]:\\Users\\)[^\s/\\]+([/\\])"#).expect("a valid pattern")
    });
    let inside = format!("{}{}", root.display(), std::path::MAIN_SEPARATOR);
    // A root such as `/app` is too likely to be part of some other path.
    let text = if root.components().count() > 2 { text.replace(&inside, "") } else { text.to_owned() };
    HOME.replace_all(&text, "$1~$2").into_owned()
}

impl Record {
    pub(crate) fn commit(&mut self, warrant: Warrant) {
        self.commitment = self.commitment.max(Commitment::Decided);
        self.set(Key::Evidence, warrant.evidence().as_str());
    }

    /// Gives a record the level that it had in GZOO Forge, even `locked`.
    pub(crate) fn import_level(&mut self, level: Commitment) {
        if level >= Commitment::Decided {
            self.commit(Warrant::IMPORT);
        }
        self.commitment = level;
        self.set(Key::Evidence, Evidence::Import.as_str());
    }
}
