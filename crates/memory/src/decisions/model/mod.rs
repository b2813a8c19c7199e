//! The project's records, and what follows from them: what is replaced, what is locked, which tensions still stand.

pub mod documents;
mod in_place;
mod inherited;
pub(crate) mod ladder;
pub(crate) mod merge;
mod noted;
pub(crate) mod parse;
pub(crate) mod record;
pub(crate) mod render;
pub(crate) mod stale;
pub(crate) mod status;
pub(crate) mod tally;
pub(crate) mod yaml;

use std::collections::HashMap;
use std::sync::Arc;

use forge_base::budget::line;
use forge_base::files::{mix, mix_bytes};
use forge_base::{Problem, parallel};
use forge_language::technology;
use forge_store::{Project, ReadAhead, RecordFolder, Scope, Snapshot, Store};
use serde::{Deserialize, Serialize};

use self::ladder::{Commitment, DEPENDENTS_TO_LOCK, Evidence};
use self::record::{Key, Kind, Record, State};

pub(crate) const MAX_STATEMENT_BYTES: usize = 1_000;

/// The model's part of the store's layout.
pub const FOLDERS: &[RecordFolder] = &[folder(Scope::Team), folder(Scope::Me), folder(Scope::Everywhere)];

const fn folder(scope: Scope) -> RecordFolder {
    RecordFolder {
        name: scope.folder(),
        extension: "md",
        ignored: &["index.md", "log.md", "README.md"],
        identify: parse::identify,
    }
}

/// Raised whenever parsing or [`KeyedRecord`] changes.
const CACHE_VERSION: u64 = 10;
const WORTH_A_THREAD: usize = 500;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct KeyedRecord {
    pub(crate) record: Record,
    /// Records that clash or repeat each other have one in common. The shelf's records have none.
    pub(crate) keys: Vec<u32>,
    digest: u64,
    /// The first bytes of its id. Most ids differ in those, which spares a sort from following each pointer.
    order: u128,
    /// It names another record. Few do, and only they need a look when the model changes.
    has_links: bool,
}

impl KeyedRecord {
    pub(crate) fn of(record: Record) -> Self {
        let keys = record.kind.stance().map(|_| record.read_statement().keys()).unwrap_or_default();
        Self::with_keys(record, keys)
    }

    fn with_keys(record: Record, keys: Vec<u32>) -> Self {
        let links = [Key::Supersedes, Key::DependsOn, Key::Between, Key::Annotates];
        let has_links = record.kind == Kind::Tension || links.into_iter().any(|key| record.text(key).is_some());
        let order = record.id.bytes().chain([0; 16]).take(16).fold(0, |start, byte| start << 8 | u128::from(byte));
        Self { digest: digest(&record), order, has_links, record, keys }
    }

    /// Changes the record of an entry that others may share.
    fn change<T>(entry: &mut Arc<Self>, change: impl FnOnce(&mut Record) -> T) -> T {
        let mut record = entry.record.clone();
        let result = change(&mut record);
        *entry = Arc::new(Self::with_keys(record, entry.keys.clone()));
        result
    }
}

fn digest(record: &Record) -> u64 {
    mix_bytes(0, &postcard::to_stdvec(record).unwrap_or_default())
}

#[derive(Debug, Default)]
pub struct Model {
    /// Sorted by id.
    entries: Vec<Arc<KeyedRecord>>,
    replaced_by: HashMap<String, String>,
    dependents: HashMap<String, Vec<String>>,
    /// For each open tension of which a side was reworded, the clash that is left, if any.
    rejudged: HashMap<String, Option<String>>,
    in_place: in_place::InPlace,
    project: Option<Project>,
    /// A digest of what was changed since the files were read, or 0.
    pub changes: u64,
    pub warnings: Vec<Problem>,
}

impl Model {
    pub fn read(snapshot: &Snapshot, project: &Project) -> Self {
        Self::read_parsing(snapshot, project, None, usize::MAX).unwrap_or_default()
    }

    /// Starts to load the parsed records, for a caller that is about to look at the files.
    pub fn prepare(store: &Store) -> impl FnOnce(&Snapshot) -> Self {
        let ahead = ReadAhead::start(store);
        move |snapshot| Self::read_parsing(snapshot, store.project(), ahead, usize::MAX).unwrap_or_default()
    }

    /// `None` if that would take parsing more files than `at_most`.
    pub(crate) fn read_parsing(
        snapshot: &Snapshot,
        project: &Project,
        ahead: Option<ReadAhead<KeyedRecord>>,
        at_most: usize,
    ) -> Option<Self> {
        let versions = CACHE_VERSION << 32 | u64::from(forge_reading::clash::VERSION);
        let version = forge_language::hash(versions ^ technology::DIGEST, env!("CARGO_PKG_VERSION"));
        let read = |path: &str| parse::parse(path, &snapshot.text(path)?).ok()?.map(KeyedRecord::of);
        let mut entries = snapshot.derived(project, version, read, |entry| &entry.record.id, ahead, at_most)?;
        entries.extend(noted::read(snapshot).map(|record| Arc::new(KeyedRecord::with_keys(record, Vec::new()))));
        entries.sort_by_cached_key(|entry| entry.order);
        for alike in entries.chunk_by_mut(|a, b| a.order == b.order) {
            alike.sort_by(|a, b| a.record.id.cmp(&b.record.id));
        }
        if project.above().is_some() {
            inherited::narrow(&mut entries, project);
        }
        let mut model = Self::default();
        model.entries = entries;
        model.project = Some(project.clone());
        model.rename_copies(project);
        model.link();
        Some(model)
    }

    /// A few records of a larger model, which know nothing of the others.
    pub fn of_records(project: &Project, records: impl Iterator<Item = Record>) -> Self {
        let mut model = Self::default();
        model.entries = records.map(|record| Arc::new(KeyedRecord::with_keys(record, Vec::new()))).collect();
        model.entries.sort_by(|a, b| a.record.id.cmp(&b.record.id));
        model.project = Some(project.clone());
        model
    }

    /// Only what the team has: all that may reach Git, GitHub, the hub or another project.
    pub fn into_shared(mut self) -> Self {
        self.entries.retain(|entry| entry.record.scope == Scope::Team);
        self.link();
        self
    }

    /// Where a record's file lies, for a message.
    pub fn location(&self, record: &Record) -> String {
        if record.is_in_place() {
            return record.path.clone();
        }
        self.project.as_ref().map_or_else(|| Project::display(&record.path), |project| project.location(&record.path))
    }

    /// A file that was copied as a template still has the first one's id. It goes by its name until it gets its own.
    fn rename_copies(&mut self, project: &Project) {
        let is_same = |a: &Arc<KeyedRecord>, b: &Arc<KeyedRecord>| a.order == b.order && a.record.id == b.record.id;
        for same in self.entries.chunk_by_mut(is_same).filter(|same| same.len() > 1) {
            let id = same[0].record.id.clone();
            same.sort_by_key(|entry| !parse::stem(&entry.record.path).ends_with(&id.to_ascii_lowercase()));
            for entry in same[1..].iter_mut().filter(|entry| !entry.record.is_noted()) {
                let record = &entry.record;
                let message = format!("`{}` repeats the id `{}`", project.location(&record.path), line(&id, 80));
                self.warnings
                    .push(Problem::new(message).with_hint("give it an id of its own, or remove its `id` line"));
                KeyedRecord::change(entry, |record| record.id = parse::stem(&record.path).to_owned());
            }
        }
        if !self.warnings.is_empty() {
            self.entries.sort_by(|a, b| a.record.id.cmp(&b.record.id));
        }
    }

    /// The records that name another.
    pub(crate) fn linking(&self) -> impl Iterator<Item = &Record> {
        self.entries.iter().filter(|entry| entry.has_links).map(|entry| &entry.record)
    }

    fn link(&mut self) {
        let mut replaced_by = HashMap::new();
        let mut dependents = HashMap::<String, Vec<String>>::new();
        let linking: Vec<&Record> = self.linking().collect();
        for record in self.in_place.replacing().chain(linking.iter().copied()) {
            let replaced = record.texts(Key::Supersedes).filter(|id| *id != record.id);
            replaced_by.extend(replaced.map(|id| (id.to_owned(), record.id.clone())));
        }
        let stands = |record: &&Record| record.state.is_live() && !replaced_by.contains_key(&record.id);
        for record in linking.into_iter().filter(|record| matches!(record.kind, Kind::Decision | Kind::Constraint)) {
            for id in record.texts(Key::DependsOn).filter(|id| *id != record.id && stands(&record)) {
                dependents.entry(id.to_owned()).or_default().push(record.id.clone());
            }
        }
        self.replaced_by = replaced_by;
        self.dependents = dependents;

        let open = self.linking().filter(|record| record.kind == Kind::Tension && record.state.is_live());
        let rejudge = |tension: &Record| {
            let [new, old] = self.sides(tension);
            let (new, old) = new.zip(old).filter(|(new, old)| !tension.has_judged([new, old]))?;
            let clash = new.read_statement().clash(&old.read_statement());
            Some((tension.id.clone(), clash.map(|clash| clash.explanation)))
        };
        self.rejudged = open.filter_map(rejudge).collect();
    }

    /// Whether a tension has lapsed because a side was reworded.
    pub fn has_lapsed(&self, tension: &Record) -> bool {
        self.rejudged.get(&tension.id).is_some_and(Option::is_none)
    }

    /// Adds a record, or replaces the one with its id.
    pub(crate) fn put(&mut self, record: Record) {
        let (place, entry) = (self.position(&record.id), Arc::new(KeyedRecord::of(record)));
        self.changes = mix_bytes(self.changes, &entry.digest.to_le_bytes());
        match place {
            Ok(at) => self.entries[at] = entry,
            Err(at) => self.entries.insert(at, entry),
        }
        self.link();
    }

    pub(crate) fn remove(&mut self, id: &str) {
        self.changes = mix_bytes(self.changes, id.as_bytes());
        self.entries.retain(|entry| entry.record.id != id);
        self.link();
    }

    fn position(&self, id: &str) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| entry.record.id.as_str().cmp(id))
    }

    pub fn get(&self, id: &str) -> Option<&Record> {
        self.position(id).ok().map(|at| &self.entries[at].record).or_else(|| self.in_place.get(id))
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = &KeyedRecord> {
        self.entries.iter().map(|entry| &**entry)
    }

    /// [`Self::everything`], each with a digest of it and of all that the model makes of it.
    pub fn digests(&self) -> impl Iterator<Item = (&Record, u64)> {
        let own = self.entries().map(|entry| (&entry.record, entry.digest, entry.has_links));
        let all = own.chain(self.in_place().map(|record| (record, digest(record), false)));
        all.map(|(record, own, has_links)| {
            let replacement = self.replaced_by.get(&record.id).map_or(0, |id| mix_bytes(1, id.as_bytes()));
            let standing = [self.state(record) as u64, self.level(record) as u64, replacement];
            let quoted = has_links.then(|| {
                let others = self.sides(record).into_iter().chain([self.origin(record)]).flatten();
                others.map(digest).chain([self.has_lost_its_words(record).into()])
            });
            (record, mix(own, standing.into_iter().chain(quoted.into_iter().flatten())).cast_unsigned())
        })
    }

    /// The ids of the ADRs and rules that a record replaces, among others that name no record of the store.
    pub fn replaced_elsewhere(&self) -> Vec<String> {
        let mut ids: Vec<String> = self.replaced_by.keys().filter(|id| self.position(id).is_err()).cloned().collect();
        ids.sort();
        ids
    }

    /// Every record in a file of the store, closed ones and the shelf's decisions and abandoned attempts too.
    pub fn all(&self) -> impl Iterator<Item = &Record> {
        self.entries.iter().map(|entry| &entry.record)
    }

    /// The model's own live records of a kind, the last changed first.
    pub fn live(&self, kind: Kind) -> Vec<&Record> {
        let mut live: Vec<(&str, &Record)> = (self.all())
            .filter(|record| record.kind == kind && !record.is_noted() && self.is_live(record))
            .map(|record| (record.changed(), record))
            .collect();
        live.sort_by(|a, b| b.0.cmp(a.0));
        live.into_iter().map(|(_, record)| record).collect()
    }

    /// The team's goal or, without one, the user's own.
    pub fn goal(&self) -> Option<&Record> {
        self.live(Kind::Goal).into_iter().min_by_key(|goal| goal.scope != Scope::Team)
    }

    pub fn is_live(&self, record: &Record) -> bool {
        self.state(record).is_live()
    }

    /// As [`Self::is_live`], but quicker for a pass over all.
    pub(crate) fn stands(&self, entry: &KeyedRecord) -> bool {
        match entry.has_links {
            true => self.is_live(&entry.record),
            false => entry.record.state.is_live() && !self.replaced_by.contains_key(&entry.record.id),
        }
    }

    pub fn state(&self, record: &Record) -> State {
        let both_sides_stand = || {
            let stands = |side: &Record| side.kind != Kind::Tension && self.is_live(side);
            // An imported tension may name fewer than two.
            let named = if record.evidence() == Evidence::Import { record.texts(Key::Between).count() } else { 2 };
            self.sides(record).into_iter().take(named).all(|side| side.is_some_and(stands))
        };
        match record.kind {
            _ if !record.state.is_live() => record.state,
            Kind::Tension if !both_sides_stand() || self.has_lapsed(record) => State::Resolved,
            Kind::Exploration if self.replaced_by.contains_key(&record.id) => State::Resolved,
            _ if self.replaced_by.contains_key(&record.id) => State::Superseded,
            _ => self.origin(record).map_or(record.state, |origin| self.state(origin)),
        }
    }

    pub fn can_reinstate(&self, record: &Record) -> bool {
        record.state == State::Retired && record.is_own() && !self.replaced_by.contains_key(&record.id)
    }

    pub fn level(&self, record: &Record) -> Commitment {
        let is_depended_on = || self.dependents(&record.id).len() >= DEPENDENTS_TO_LOCK;
        match record.commitment {
            Commitment::Decided if record.kind == Kind::Decision && is_depended_on() => Commitment::Locked,
            stored => stored,
        }
    }

    pub fn replacement(&self, id: &str) -> Option<&Record> {
        self.get(self.replaced_by.get(id)?)
    }

    /// The ids of the live decisions and constraints that depend on a record.
    pub fn dependents(&self, id: &str) -> &[String] {
        self.dependents.get(id).map_or(&[], Vec::as_slice)
    }

    /// A tension's newcomer, and the record that it clashes with.
    pub fn sides(&self, tension: &Record) -> [Option<&Record>; 2] {
        let mut sides = tension.texts(Key::Between).map(|id| self.get(id));
        [sides.next().flatten(), sides.next().flatten()]
    }

    /// Every tension that names a record, closed ones too.
    pub fn tensions_of<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Record> {
        self.linking()
            .filter(move |record| record.kind == Kind::Tension && record.texts(Key::Between).any(|side| side == id))
    }

    /// A record's statement or, for a tension, both sides and the clash.
    pub fn describe(&self, record: &Record) -> String {
        match self.sides(record) {
            [Some(new), Some(old)] => {
                let side = |side: &Record| format!("the {} \"{}\"", side.kind, line(side.statement(), 160));
                let clash = self.rejudged.get(&record.id).and_then(Option::as_deref).unwrap_or(record.statement());
                format!("T{} clashes with {}: {clash}", &side(new)[1..], side(old))
            }
            _ => record.statement().to_owned(),
        }
    }
}

/// Freeing 10,000 records takes a fifth of a hook's time, so another thread does it.
impl Drop for Model {
    fn drop(&mut self) {
        if self.entries.len() >= WORTH_A_THREAD {
            parallel::drop_aside(std::mem::take(&mut self.entries));
        }
    }
}

pub fn is_model_path(path: &str) -> bool {
    path.split_once('/').is_some_and(|(top, _)| FOLDERS.iter().any(|folder| folder.name == top))
}
