//! One operation on the model: its changes to files and memos, gathered in memory and written together.

use std::collections::BTreeMap;
use std::path::Path;

use forge_base::code_match::Match;
use forge_base::{Problem, time};
use forge_store::{Draft, Durability, Memo, Memos, NewMemo, Project, ROOT, ReadAhead, Scope, Snapshot, Store};
use jiff::Timestamp;

use crate::decisions::code::RelatedCode;
use crate::decisions::effect::{Effect, EffectKind, Outcome};
use crate::decisions::error::{Error, Result};
use crate::decisions::extract::Proposal;
use crate::decisions::memos::{Extractor, Provenance, Said, Step, new_id};
use crate::decisions::model::documents::Documents;
use crate::decisions::model::render;
use crate::decisions::{Key, Kind, Model, Record, announce};

/// More files than this, as after a clone or an upgrade, would keep others waiting.
const PARSED_UNDER_LOCK: usize = 100;

/// The turn that a change comes from. A command has none.
#[derive(Clone, Debug, Default)]
pub(crate) struct Source {
    pub(crate) turn: Option<String>,
    pub(crate) conversation: String,
    pub(crate) index: u32,
}

impl Source {
    pub(crate) fn of(turn: &Memo<Said>) -> Self {
        Self { turn: Some(turn.key.clone()), conversation: turn.body.conversation.clone(), index: turn.body.index }
    }
}

pub(crate) struct Transaction<'a> {
    pub(crate) model: Model,
    /// As they were before this operation.
    pub(crate) memos: Memos<'a>,
    pub(crate) source: Source,
    pub(crate) effects: Vec<Effect>,
    pub(crate) warnings: Vec<Problem>,
    pub(crate) related_code: RelatedCode,
    /// What the new records bear on.
    pub(crate) code: Vec<Match>,
    pub(crate) project: &'a Project,
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) root: &'a Path,
    /// The user does not see the caller's result, so the next hook tells them of the changes.
    pub(crate) tells_user: bool,
    /// Nobody asked for this turn to be read, so what is in doubt is dropped.
    pub(crate) drops_candidates: bool,
    /// Without them, `model` and `snapshot` are empty.
    pub(crate) has_records: bool,
    draft: Option<&'a Draft<'a>>,
    /// Each changed file's path, with the record's id and the new text, or `None` if it goes.
    files: BTreeMap<String, Option<(String, String)>>,
    new_memos: Vec<NewMemo>,
}

/// Runs `change` under the lock, and writes what it did as one operation.
pub(crate) fn run<T>(
    store: &Store,
    action: &str,
    change: impl Fn(&mut Transaction<'_>) -> Result<T>,
) -> Result<(T, Outcome)> {
    run_as(store, forge_store::Kind::Write, action, change)
}

pub(crate) fn run_as<T>(
    store: &Store,
    kind: forge_store::Kind,
    action: &str,
    change: impl Fn(&mut Transaction<'_>) -> Result<T>,
) -> Result<(T, Outcome)> {
    let (value, outcome, _) = run_and_keep(store, kind, action, true, change)?;
    Ok((value, outcome))
}

/// What an operation worked on, for slow work after the lock is released.
pub struct Seen {
    /// The files before it.
    pub snapshot: Snapshot,
    /// The records after it.
    pub model: Model,
}

/// Only `with_documents` can it name an ADR or a rule of a rule file.
pub(crate) fn run_and_keep<T>(
    store: &Store,
    kind: forge_store::Kind,
    action: &str,
    with_documents: bool,
    change: impl Fn(&mut Transaction<'_>) -> Result<T>,
) -> Result<(T, Outcome, Seen)> {
    let mut value = None;
    let (outcome, seen) = write(store, kind, action, with_documents, &mut |tx| change(tx).map(|it| value = Some(it)))?;
    Ok((value.expect("a change that was written has run"), outcome, seen))
}

/// Not generic, so that the write path is compiled once and not for each operation.
type Change<'a> = &'a mut dyn FnMut(&mut Transaction<'_>) -> Result<()>;

fn write(
    store: &Store,
    kind: forge_store::Kind,
    action: &str,
    with_documents: bool,
    change: Change<'_>,
) -> Result<(Outcome, Seen)> {
    let mut at_most = PARSED_UNDER_LOCK;
    loop {
        let mut ahead = ReadAhead::start(store);
        let mut documents = with_documents.then(|| Documents::read(store));
        let (snapshot, written) = store.read_and_write(kind, action, |draft| {
            let model = Model::read_parsing(draft.snapshot(), draft.project(), ahead.take(), at_most);
            let model = match model {
                Some(model) if with_documents => {
                    Some(model.with_documents(documents.take().unwrap_or_else(|| Documents::read(store))))
                }
                model => model,
            };
            model.map(|model| apply(draft, model, change)).transpose()
        })?;
        if let Some((mut outcome, model)) = written.value {
            outcome.operation = written.operation;
            outcome.warnings.extend(written.warnings);
            return Ok((outcome, Seen { snapshot, model }));
        }
        // This fills the cache while others may write.
        Model::read(&snapshot, store.project());
        at_most = usize::MAX;
    }
}

fn apply(draft: &mut Draft<'_>, model: Model, change: Change<'_>) -> Result<(Outcome, Model)> {
    let mut tx = Transaction::new(draft.snapshot(), draft.project(), draft.memos(), Some(draft), model);
    change(&mut tx)?;
    if tx.tells_user {
        tx.new_memos.extend(announce::memo(&tx.effects));
    }
    let Transaction { model, files, new_memos, effects, warnings, code, .. } = tx;
    for (path, file) in files {
        match file {
            Some((id, text)) => draft.put(&path, &id, &text)?,
            None => draft.remove(&path)?,
        }
    }
    new_memos.into_iter().for_each(|memo| draft.remember(memo));
    Ok((Outcome { effects, code, operation: None, warnings }, model))
}

/// For a `change` that may turn out to need no record, and so none of their files. If it gives `None`, nothing is kept.
pub(crate) fn run_without_records<T>(
    store: &Store,
    change: impl FnOnce(&mut Transaction<'_>) -> Result<Option<T>>,
) -> Result<Option<T>> {
    store.remember(Durability::PowerCut, |memos, new| {
        let nothing = Snapshot::default();
        let mut tx = Transaction::new(&nothing, store.project(), memos, None, Model::default());
        tx.has_records = false;
        let value = change(&mut tx);
        if matches!(value, Ok(Some(_))) {
            *new = tx.new_memos;
        }
        Ok(value)
    })?
}

/// As [`run`], writing nothing. The records that it would make have no ids.
pub(crate) fn rehearse<T>(store: &Store, change: impl Fn(&mut Transaction<'_>) -> Result<T>) -> Result<(T, Outcome)> {
    let (_, rehearsed) = store.read_with(|snapshot, memos| {
        let mut tx = Transaction::new(snapshot, store.project(), memos, None, Model::read(snapshot, store.project()));
        Ok(change(&mut tx).map(|value| {
            for effect in tx.effects.iter_mut().filter(|effect| !snapshot.exists(&effect.record.path)) {
                effect.record.id.clear();
            }
            let warnings = [tx.warnings, snapshot.warnings()].concat();
            (value, Outcome { effects: tx.effects, code: tx.code, operation: None, warnings })
        }))
    })?;
    rehearsed
}

impl<'a> Transaction<'a> {
    fn new(
        snapshot: &'a Snapshot,
        project: &'a Project,
        memos: Memos<'a>,
        draft: Option<&'a Draft<'a>>,
        model: Model,
    ) -> Self {
        Self {
            model,
            memos,
            source: Source::default(),
            effects: Vec::new(),
            warnings: Vec::new(),
            related_code: RelatedCode::default(),
            code: Vec::new(),
            project,
            snapshot,
            root: project.root(),
            tells_user: false,
            drops_candidates: false,
            has_records: true,
            draft,
            files: BTreeMap::new(),
            new_memos: Vec::new(),
        }
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.memos.now()
    }

    /// Gives a record its id, time and file.
    pub(crate) fn create(&mut self, mut record: Record) -> Result<Record> {
        if record.id.is_empty() || self.model.get(&record.id).is_some() {
            record.id = new_id(record.kind.prefix());
        }
        record.add(Key::Created, [time::format(self.now())]);
        record.path = render::path(&record);
        self.check_writable(&record.path)?;
        self.files.insert(record.path.clone(), Some((record.id.clone(), render::render(&record))));
        self.model.put(record.clone());
        Ok(record)
    }

    /// Changes a record's file, and moves it if its scope or kind changed. Returns the record as it is stored.
    pub(crate) fn update(&mut self, record: &Record) -> Result<Record> {
        self.check_own(record)?;
        self.check_writable(&record.path)?;
        let on_disk = || {
            let (id, _) = self.snapshot.document(&record.path).list(ROOT).next()?;
            Some((id.to_owned(), self.snapshot.text(&record.path)?))
        };
        let uneditable = || Error::Uneditable(self.project.location(&record.path));
        let (id, text) = self.files.get(&record.path).cloned().unwrap_or_else(on_disk).ok_or_else(uneditable)?;
        let mut stored = record.clone();
        let changes_scope = Scope::of(&record.path) != record.scope;
        if changes_scope && record.scope == Scope::Everywhere {
            [Key::RelatedCode, Key::Symbols].into_iter().for_each(|key| stored.clear(key));
        }
        if changes_scope || self.model.get(&record.id).is_some_and(|old| old.kind != record.kind) {
            stored.path = render::path(record);
            self.check_writable(&stored.path)?;
            if self.model.all().any(|other| other.path == stored.path && other.id != record.id) {
                let instead = "that scope has a goal already; edit that one instead";
                return Err(Error::WrongKind { record: record.cited(), verb: "moved", instead });
            }
        }
        let text = render::edit(&text, &stored).ok_or_else(uneditable)?;
        let id = if stored.path == record.path { id } else { record.id.clone() };
        self.files.insert(record.path.clone(), None);
        self.files.insert(stored.path.clone(), Some((id, text)));
        self.model.put(stored.clone());
        if changes_scope && record.kind != Kind::Tension {
            self.move_tensions(&record.id)?;
        }
        Ok(stored)
    }

    /// A tension tells of both its sides, so it goes only where both do.
    fn move_tensions(&mut self, id: &str) -> Result<()> {
        for mut tension in self.model.tensions_of(id).cloned().collect::<Vec<_>>() {
            if let [Some(a), Some(b)] = self.model.sides(&tension) {
                tension.scope = a.scope.common(b.scope);
                self.update(&tension)?;
            }
        }
        Ok(())
    }

    /// Deletes a record's file, and those of its tensions.
    pub(crate) fn remove(&mut self, record: &Record) -> Result<()> {
        let gone: Vec<Record> = self.model.tensions_of(&record.id).chain([record]).cloned().collect();
        gone.iter().try_for_each(|record| self.check_writable(&record.path))?;
        for record in gone {
            self.model.remove(&record.id);
            self.files.insert(record.path, None);
        }
        Ok(())
    }

    /// Fails for a record that the model shows, but whose file it may not change.
    pub(crate) fn check_own(&self, record: &Record) -> Result<()> {
        if record.is_in_place() {
            return Err(Error::InPlace { record: record.cited(), place: record.path.clone() });
        }
        if record.is_inherited() {
            let root = self.project.owner(&record.path).0.root().display().to_string();
            return Err(Error::Inherited { record: record.cited(), root });
        }
        if record.is_noted() { Err(Error::OnShelf(record.cited())) } else { Ok(()) }
    }

    fn check_writable(&self, path: &str) -> Result<(), forge_store::Error> {
        let refusal = |fault| forge_store::Error::Unreadable { path: self.project.location(path), fault };
        self.snapshot.fault(path).cloned().map(refusal).map_or(Ok(()), Err)
    }

    pub(crate) fn report(&mut self, what: EffectKind, record: &Record, note: impl Into<String>) {
        self.effects.push(Effect { what, record: record.clone(), level: self.model.level(record), note: note.into() });
    }

    pub(crate) fn remember(&mut self, memo: NewMemo) {
        self.new_memos.push(memo);
    }

    /// Keeps a memo even if the rest of the operation fails.
    pub(crate) fn remember_now(&mut self, memo: NewMemo) -> Result<()> {
        match self.draft {
            Some(draft) => draft.remember_now(memo)?,
            None => self.remember(memo),
        }
        Ok(())
    }

    /// Notes a step in a record's life, with the words of the proposal that caused it.
    pub(crate) fn trace(&mut self, id: &str, step: Step, cause: Option<&Proposal>) {
        let provenance = Provenance {
            step,
            extractor: cause.map_or(Extractor::Command, |cause| cause.extractor),
            quote: cause.map(|cause| cause.quote.clone()).unwrap_or_default(),
            confidence: cause.map_or(1.0, |cause| cause.confidence),
            conversation: self.source.conversation.clone(),
            turn: self.source.index,
        };
        self.remember(NewMemo::new(id, &provenance).from_parent(self.source.turn.as_deref()));
    }
}
