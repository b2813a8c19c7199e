//! What the user does to records by command or on the page: adding, changing, judging and listing them.

use forge_base::Problem;
use forge_memory::decisions::{self, count_unseen_clashes};
use forge_store::Store;

use crate::guard::NewChecks;
use crate::gzoo::Origins;
use crate::{Context, Memory, related_code};

pub use forge_memory::decisions::{
    AddAs, Addition, Approver, Candidate, Closing, Commitment, Edit, Effect, EffectKind, Key, Kind, Model, Named,
    Outcome, Record, Waiting, approve, find_editable, keep, keep_one, noun, reinstate, reopen, resolve, retire, unkeep,
};
pub use forge_store::Scope;

const MOST_COMPARED_UNASKED: usize = 1_000;

pub fn add(context: &Context, mut addition: Addition<'_>, checks: &NewChecks) -> Result<Outcome, Problem> {
    let store = context.store()?;
    if !checks.is_empty() {
        let root = store.project().root();
        let files =
            addition.files.iter().map(|file| decisions::project_path(file, root)).collect::<Result<Vec<_>, _>>()?;
        addition.checks = checks.require(root, &files)?;
    }
    let may_be_a_choice = matches!(addition.kind, None | Some(AddAs::Record(Kind::Decision | Kind::Exploration)));
    let statement = addition.statement();
    let stale_index = if may_be_a_choice || related_code::identifiers(&statement).next().is_some() {
        forge_code::refresh(store.project()).1
    } else {
        None
    };
    addition.related_code = related_code::search(store.project(), || vec![statement.clone()]);
    addition.related_code.symbols = related_code::symbols(store.project(), [statement.as_str()].into_iter());
    let mut outcome = decisions::add(&store, &addition)?;
    outcome.warnings.extend(stale_index);
    Ok(outcome)
}

/// `checks`, or else those that `edit` has, are tested first.
pub fn edit<'a>(
    store: &Store,
    named: impl Into<Named<'a>>,
    edit: &Edit,
    checks: &NewChecks,
) -> Result<Outcome, Problem> {
    let named = named.into();
    Ok(decisions::edit(store, named, &tested(store, named.hint, edit, checks)?)?)
}

/// The edit of the record that `hint` names, with those checks in it.
pub fn tested(store: &Store, hint: &str, edit: &Edit, checks: &NewChecks) -> Result<Edit, Problem> {
    let mut edit = edit.clone();
    let mut checks = checks.clone();
    if let Some(own) = edit.values(Key::Checks) {
        checks.checks = own.into();
    }
    if !checks.is_empty() {
        let (old, _) = find_editable(store, hint)?;
        edit.set_checks(&checks.require(store.project().root(), &files_after(&edit, Some(&old)))?);
    }
    Ok(edit)
}

/// The files to which a record is limited once it is edited.
pub(crate) fn files_after(edit: &Edit, old: Option<&Record>) -> Vec<String> {
    let files = edit.values(Key::RelatedFiles).or(old.map(|old| old.values(Key::RelatedFiles)));
    files.iter().flatten().filter_map(|file| file.as_str()).map(str::to_owned).collect()
}

/// Every record, with the turn that each came from. With `scan`, all are first compared with each other.
pub fn list(context: &Context, scan: bool) -> Result<(Memory, Origins), Problem> {
    let store = context.store()?;
    if scan {
        decisions::scan(&store, None)?;
    }
    Ok(Memory::read_with(&store, &context.home, Origins::read)?)
}

/// Of many records that arrive at once, only the newest are compared unasked.
pub fn unseen_clashes(model: &Model) -> Option<Problem> {
    if model.all().count() > MOST_COMPARED_UNASKED {
        return None;
    }
    let pairs = match count_unseen_clashes(model) {
        0 => return None,
        1 => "1 pair".to_owned(),
        pairs => format!("{pairs} pairs"),
    };
    let problem = Problem::new(format!("{pairs} of records that clash, with no tension yet"));
    Some(problem.with_hint("`forge tensions --scan` raises them"))
}

/// What waits for the user's verdict.
pub struct Review {
    pub memory: Memory,
    candidates: Vec<Candidate>,
}

impl Review {
    pub fn read(context: &Context, store: &Store) -> Result<Self, Problem> {
        let (memory, candidates) = Memory::read_with(store, &context.home, Candidate::pending)?;
        Ok(Self { memory, candidates })
    }

    pub fn items(&self) -> Vec<Waiting<'_>> {
        waiting(&self.memory, &self.candidates)
    }
}

pub fn waiting<'a>(memory: &'a Memory, candidates: &'a [Candidate]) -> Vec<Waiting<'a>> {
    let Memory { model, upkeep, .. } = memory;
    let mut items = Waiting::all(model, candidates);
    items.extend(upkeep.in_doubt(model));
    items.extend(upkeep.duplicates(model));
    items.extend(upkeep.private(model));
    items
}
