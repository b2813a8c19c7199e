//! A file as ordered lists of records, and the changes that lead from one such state to another.

use std::collections::{BTreeMap, HashSet};

use forge_base::json::{self, Raw, Rewrite};
use forge_base::secrets;
use indexmap::IndexMap;

/// The list that holds a JSON file's top-level fields, or the one record of a record file.
pub const ROOT: &str = "";

/// Stands in the root list for a field whose items are a list of their own.
pub(crate) const LIST: &str = "[]";

/// Starts the made-up part of a key, for an item that has no id or repeats one.
const UNNAMED: char = '\u{1f}';

pub(crate) type Records = IndexMap<String, Raw>;

/// One file's records. An empty document is a file that does not exist.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub(crate) lists: BTreeMap<String, Records>,
}

/// A record's content and its place in its list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Version {
    pub index: usize,
    pub body: Raw,
}

/// One record added, edited, moved or removed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub path: String,
    pub list: String,
    pub id: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
    /// The record changed places with others. An index alone can shift without that.
    pub moved: bool,
}

impl Change {
    pub fn before(&self) -> Option<&str> {
        self.before.as_ref().map(|version| &*version.body)
    }

    pub fn after(&self) -> Option<&str> {
        self.after.as_ref().map(|version| &*version.body)
    }

    pub fn is_only_a_move(&self) -> bool {
        json::same_if_any(self.before(), self.after())
    }

    /// Whether this only adds or drops a file's scaffolding: an empty list or object, or a number.
    pub fn is_structural(&self) -> bool {
        let bare = |body: &str| [LIST, "{}", "null"].contains(&body) || body.parse::<f64>().is_ok();
        self.list == ROOT && self.before().is_none_or(bare) && self.after().is_none_or(bare)
    }

    /// Rewrites both versions, and the id where it comes from them. Returns whether anything changed.
    pub(crate) fn rewrite(&mut self, rewrite: Rewrite<'_>) -> bool {
        let mut changed = false;
        for version in [&mut self.before, &mut self.after].into_iter().flatten() {
            if let Some(body) = json::rewrite_strings(&version.body, rewrite) {
                if self.list != ROOT {
                    self.id = key_in(&Records::new(), &body);
                }
                version.body = body;
                changed = true;
            }
        }
        changed
    }
}

impl Document {
    pub fn is_empty(&self) -> bool {
        self.lists.values().all(Records::is_empty)
    }

    pub fn get(&self, list: &str, id: &str) -> Option<&str> {
        self.lists.get(list)?.get(id).map(|body| &**body)
    }

    pub fn position(&self, list: &str, id: &str) -> Option<usize> {
        self.lists.get(list)?.get_index_of(id)
    }

    /// The keys and bodies of one list, in order.
    pub fn list<'a>(&'a self, list: &str) -> impl DoubleEndedIterator<Item = (&'a str, &'a str)> + use<'a> {
        self.lists.get(list).into_iter().flatten().map(|(id, body)| (id.as_str(), &**body))
    }

    /// The names of the lists, the root's included.
    pub fn list_names(&self) -> impl Iterator<Item = &str> {
        self.lists.keys().map(String::as_str)
    }

    /// A top-level field as the file holds it, a list with its items.
    pub fn field(&self, key: &str) -> Option<Raw> {
        match (self.get(ROOT, key)?, self.lists.get(key)) {
            (LIST, Some(items)) if key != ROOT => Some(json::array(items.values())),
            (body, _) => Some(body.into()),
        }
    }

    /// Appends an item to a list.
    pub fn push(&mut self, list: &str, body: Raw) {
        let records = self.lists.entry(list.to_owned()).or_default();
        records.insert(key_in(records, &body), body);
    }

    /// Replaces a record where it stands, or else appends it.
    pub fn set(&mut self, list: &str, id: &str, body: Raw) {
        self.set_at(list, id, self.position(list, id).unwrap_or(usize::MAX), body);
    }

    /// Replaces or adds a record, and puts it at `index` or else last. An item's key follows its body.
    pub fn set_at(&mut self, list: &str, id: &str, index: usize, body: Raw) {
        let records = self.lists.entry(list.to_owned()).or_default();
        records.shift_remove(id);
        let key = if list == ROOT { id.to_owned() } else { key_in(records, &body) };
        records.shift_insert(index.min(records.len()), key, body);
    }

    pub fn remove(&mut self, list: &str, id: &str) -> Option<Raw> {
        self.lists.get_mut(list)?.shift_remove(id)
    }

    /// Makes the document equal to what its own file would parse to.
    pub fn tidy(&mut self) {
        let mut root = self.lists.remove(ROOT).unwrap_or_default();
        self.lists.retain(|_, records| !records.is_empty());
        for (name, records) in &mut self.lists {
            root.insert(name.clone(), LIST.into());
            if records.keys().any(|key| key.contains(UNNAMED)) {
                *records = keyed(std::mem::take(records).into_values());
            }
        }
        self.lists.insert(ROOT.to_owned(), root);
    }

    /// The changes that turn this document into `new`.
    pub(crate) fn diff(&self, new: &Self, path: &str) -> Vec<Change> {
        let none = Records::new();
        let names = self.lists.keys().chain(new.lists.keys().filter(|name| !self.lists.contains_key(*name)));
        let mut changes = Vec::new();
        for list in names {
            let (old, new) = (self.lists.get(list).unwrap_or(&none), new.lists.get(list).unwrap_or(&none));
            let version = |records: &Records, id: &str| {
                records.get_full(id).map(|(index, _, body)| Version { index, body: body.clone() })
            };
            changes.extend(changed_ids(old, new).into_iter().map(|(id, moved)| Change {
                path: path.to_owned(),
                list: list.clone(),
                id: id.to_owned(),
                before: version(old, id),
                after: version(new, id),
                moved,
            }));
        }
        changes
    }

    /// Applies one operation's changes, in the order that [`Self::diff`] gave them.
    pub(crate) fn apply(&mut self, changes: &[Change]) {
        for changes in changes.chunk_by(|a, b| a.list == b.list) {
            let records = self.lists.entry(changes[0].list.clone()).or_default();
            // Most operations append or edit in place, and should not cost a pass over the list.
            let in_place = changes.iter().all(|change| match (records.get_index_of(&change.id), &change.after) {
                (Some(index), Some(after)) => index == after.index,
                (None, Some(after)) => after.index >= records.len(),
                (_, None) => false,
            });
            if !in_place {
                let leaving: HashSet<&str> = changes.iter().map(|change| change.id.as_str()).collect();
                records.retain(|id, _| !leaving.contains(id.as_str()));
            }
            for change in changes {
                if let Some(after) = &change.after {
                    let index = records.get_index_of(&change.id).unwrap_or(after.index.min(records.len()));
                    records.shift_insert(index, change.id.clone(), after.body.clone());
                }
            }
        }
    }
}

/// Keys a list's items.
pub(crate) fn keyed(items: impl IntoIterator<Item = Raw>) -> Records {
    let items = items.into_iter();
    let mut records = Records::with_capacity(items.size_hint().0);
    for body in items {
        records.insert(key_in(&records, &body), body);
    }
    records
}

/// A key that is free in `records`: the item's id if possible, or else one made from its content.
fn key_in(records: &Records, body: &str) -> String {
    let id = match json::identity(body) {
        Some(id) if !records.contains_key(&*id) => return id.into_owned(),
        id => id.unwrap_or_default(),
    };
    let key = format!("{id}{UNNAMED}{}", &blake3::hash(json::minify(body).as_bytes()).to_hex()[..12]);
    if !records.contains_key(&key) {
        return key;
    }
    let numbered = (records.len()..).map(|number| format!("{key}-{number}"));
    numbered.take(records.len() + 1).find(|key| !records.contains_key(key)).expect("more candidates than keys")
}

/// The id that a key stands for.
pub fn id_of(key: &str) -> &str {
    key.split(UNNAMED).next().unwrap_or(key)
}

/// Removed ids, then added, edited and moved ones in their new order, each with whether it moved.
fn changed_ids<'a>(old: &'a Records, new: &'a Records) -> Vec<(&'a str, bool)> {
    // Nearly all are where they were, and comparing is quicker than hashing.
    let old_index = |(at, id): (usize, &String)| match old.get_index(at) {
        Some((same, _)) if same == id => Some(at),
        _ => old.get_index_of(id),
    };
    let old_indexes: Vec<Option<usize>> = new.keys().enumerate().map(old_index).collect();
    let common: Vec<usize> = old_indexes.iter().flatten().copied().collect();
    let mut ids = Vec::new();
    if common.len() < old.len() {
        ids.extend(old.keys().filter(|id| !new.contains_key(*id)).map(|id| (id.as_str(), false)));
    }
    let moved = out_of_order(&common);
    for ((id, body), old_index) in new.iter().zip(old_indexes) {
        if old_index.is_none_or(|index| moved.contains(&index) || !json::same(&old[index], body)) {
            ids.push((id, old_index.is_some_and(|index| moved.contains(&index))));
        }
    }
    ids
}

/// The fewest numbers to take out for the rest to ascend.
fn out_of_order(numbers: &[usize]) -> HashSet<usize> {
    if numbers.is_sorted() {
        return HashSet::new();
    }
    // Patience sorting: `tails[n]` ends the best ascending run of length n + 1.
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = vec![None; numbers.len()];
    for (at, number) in numbers.iter().enumerate() {
        let length = tails.partition_point(|&tail| numbers[tail] < *number);
        previous[at] = length.checked_sub(1).map(|shorter| tails[shorter]);
        match tails.get_mut(length) {
            Some(tail) => *tail = at,
            None => tails.push(at),
        }
    }
    let mut rest: HashSet<usize> = numbers.iter().copied().collect();
    for at in std::iter::successors(tails.last().copied(), |&at| previous[at]) {
        rest.remove(&numbers[at]);
    }
    rest
}

pub(crate) fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].to_owned()
}

/// The changes from `old` to `new`, after taking secrets out of those records of `new` that differ.
pub(crate) fn redacted_diff(old: &Document, new: &mut Document, path: &str) -> Vec<Change> {
    new.tidy();
    let changes = old.diff(new, path);
    let mut redacted = false;
    for change in &changes {
        if let Some(body) = change.after().and_then(|body| json::rewrite_strings(body, &secrets::redact_field)) {
            new.set(&change.list, &change.id, body);
            redacted = true;
        }
    }
    if !redacted {
        return changes;
    }
    new.tidy();
    old.diff(new, path)
}

/// Whether a file's record is the version that the journal holds, which never has secrets.
pub(crate) fn is_version(present: Option<&str>, journaled: Option<&str>) -> bool {
    json::same_if_any(present, journaled)
        || present
            .and_then(|body| json::rewrite_strings(body, &secrets::redact_field))
            .is_some_and(|redacted| json::same_if_any(Some(&redacted), journaled))
}
