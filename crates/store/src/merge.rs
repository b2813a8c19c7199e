//! A three-way merge of records: by id, then by field.

use std::collections::{BTreeSet, HashMap};

use forge_base::json::{self, Object, Raw};
use forge_base::time;
use jiff::Timestamp;

use crate::document::{self, Change, Document, ROOT, Records, id_of};

/// What a merge needs to know about the records' meaning.
#[derive(Debug, Default)]
pub struct Rules {
    /// Keys that say when an object was last changed. The later side wins a clash, and these never clash.
    pub time_keys: &'static [&'static str],
    /// Top-level fields that are never mixed: the later one simply wins.
    pub whole_fields: &'static [&'static str],
    /// Values in rising order, such as stages of work. Between two of these, the higher wins.
    pub ranks: &'static [&'static str],
}

/// An edit that lost to the other side's edit of the same value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LostEdit {
    /// The keys and ids that lead to the value.
    pub place: Vec<String>,
    pub kept: Raw,
    pub lost: Raw,
}

#[derive(Debug)]
pub struct Merged {
    pub document: Document,
    pub lost: Vec<LostEdit>,
}

/// Joins two descendants of `base`. An edit beats a delete, and no edit is dropped without a [`LostEdit`].
pub fn documents(base: &Document, ours: &Document, theirs: &Document, rules: &Rules) -> Merged {
    let none = Records::new();
    let mut merger = Merger { rules, place: Vec::new(), lost: Vec::new(), by_time: true };
    let mut document = Document::default();
    for name in ours.list_names().chain(theirs.list_names()).collect::<BTreeSet<_>>() {
        let [base, ours, theirs] = [base, ours, theirs].map(|side| side.lists.get(name).unwrap_or(&none));
        merger.place = if name == ROOT { Vec::new() } else { vec![name.to_owned()] };
        let ours_win = name != ROOT || merger.time(ours) >= merger.time(theirs);
        document.lists.insert(name.to_owned(), merger.keyed(base, ours, theirs, ours_win));
    }
    document.tidy();
    Merged { document, lost: merger.lost }
}

/// A record as a restore leaves it. Only the fields that `change` touched are set, and no item of a list is removed.
///
/// With `back`, they go to what they were before the change unless they were edited since; else to what it wrote.
pub(crate) fn restored(change: &Change, present: Option<&str>, back: bool, rules: &Rules) -> Option<Raw> {
    let place = [&change.list, &change.id].into_iter().filter(|part| *part != ROOT).cloned().collect();
    let mut merger = Merger { rules, place, lost: Vec::new(), by_time: back };
    let (base, wanted) = if back { (change.after(), change.before()) } else { (change.before(), change.after()) };
    let merged = match (present, wanted) {
        (Some(_), Some(_)) => merger.value(base, present, wanted, back)?,
        _ => present.or(wanted).or(base)?.into(),
    };
    Some([present, change.before()].into_iter().flatten().fold(merged, with_items_of))
}

/// Adds to a record's lists the items with an id, such as steps, that only `other` has.
fn with_items_of(record: Raw, other: &str) -> Raw {
    let (Some(Object(mut fields)), Some(Object(others))) = (Object::parse(&record), Object::parse(other)) else {
        return record;
    };
    let mut changed = false;
    for (key, list) in &others {
        let items = |raw: &Raw| json::items(raw).map(document::keyed);
        let (Some(own), Some(mut theirs)) = (fields.get(key).and_then(items), items(list)) else { continue };
        theirs.retain(|key, _| key == id_of(key));
        if theirs.keys().any(|key| !own.contains_key(key)) {
            let order = merged_order(&own, &own, &theirs);
            fields[key] = json::array(order.into_iter().filter_map(|key| own.get(key).or(theirs.get(key))));
            changed = true;
        }
    }
    if changed { Object(fields).to_raw() } else { record }
}

/// The two sides of a text with conflict markers and, if the markers hold it, the base.
pub fn sides_of_conflict(text: &str) -> (Option<String>, String, String) {
    let mut base = String::new();
    let mut ours = String::new();
    let mut theirs = String::new();
    let mut into = [true; 3];
    let mut has_base = false;
    for line in text.split_inclusive('\n') {
        match line.get(..7) {
            Some("<<<<<<<") => into = [false, true, false],
            Some("|||||||") => (into, has_base) = ([true, false, false], true),
            Some("=======") => into = [false, false, true],
            Some(">>>>>>>") => into = [true; 3],
            _ => [&mut base, &mut ours, &mut theirs]
                .into_iter()
                .zip(into)
                .filter(|side| side.1)
                .for_each(|side| side.0.push_str(line)),
        }
    }
    (has_base.then_some(base), ours, theirs)
}

struct Merger<'a> {
    rules: &'a Rules,
    place: Vec<String>,
    lost: Vec<LostEdit>,
    /// Whether the side changed later wins a clash, rather than the side named.
    by_time: bool,
}

impl Merger<'_> {
    fn keyed(&mut self, base: &Records, ours: &Records, theirs: &Records, ours_win: bool) -> Records {
        let mut merged = Records::new();
        for key in merged_order(base, ours, theirs) {
            let [base, ours, theirs] = [base, ours, theirs].map(|side| side.get(key).map(|body| &**body));
            self.place.push(id_of(key).to_owned());
            merged.extend(self.value(base, ours, theirs, ours_win).map(|body| (key.to_owned(), body)));
            self.place.pop();
        }
        merged
    }

    fn value(&mut self, base: Option<&str>, ours: Option<&str>, theirs: Option<&str>, ours_win: bool) -> Option<Raw> {
        if json::same_if_any(base, theirs) || json::same_if_any(ours, theirs) {
            return ours.map(Raw::from);
        }
        if json::same_if_any(base, ours) {
            return theirs.map(Raw::from);
        }
        let (Some(ours), Some(theirs)) = (ours, theirs) else { return ours.or(theirs).map(Raw::from) };

        if let (Some(Object(our_fields)), Some(Object(their_fields))) = (Object::parse(ours), Object::parse(theirs)) {
            let (our_time, their_time) = (self.time(&our_fields), self.time(&their_fields));
            let ours_win = if our_time == their_time || !self.by_time { ours_win } else { our_time > their_time };
            if matches!(self.place.as_slice(), [field] if self.rules.whole_fields.contains(&field.as_str())) {
                return Some(if ours_win { ours } else { theirs }.into());
            }
            let base = base.and_then(Object::parse).unwrap_or_default();
            return Some(Object(self.keyed(&base.0, &our_fields, &their_fields, ours_win)).to_raw());
        }
        let items = |raw: &str| json::items(raw).map(document::keyed);
        if let (Some(ours), Some(theirs)) = (items(ours), items(theirs)) {
            return Some(json::array(
                self.keyed(&base.and_then(items).unwrap_or_default(), &ours, &theirs, ours_win).values(),
            ));
        }
        Some(self.clash(ours, theirs, ours_win))
    }

    fn clash(&mut self, ours: &str, theirs: &str, ours_win: bool) -> Raw {
        if self.place.last().is_some_and(|key| self.rules.time_keys.contains(&key.as_str())) {
            return if read_time(ours) >= read_time(theirs) { ours } else { theirs }.into();
        }
        let rank = |raw: &str| self.rules.ranks.iter().position(|rank| raw.trim_matches('"') == *rank);
        let ours_win = rank(ours).zip(rank(theirs)).map_or(ours_win, |(ours, theirs)| ours >= theirs);
        let (kept, lost) = if ours_win { (ours, theirs) } else { (theirs, ours) };
        self.lost.push(LostEdit { place: self.place.clone(), kept: kept.into(), lost: lost.into() });
        kept.into()
    }

    fn time(&self, fields: &Records) -> Option<Timestamp> {
        self.rules.time_keys.iter().filter_map(|key| read_time(fields.get(*key)?)).max()
    }
}

fn read_time(raw: &str) -> Option<Timestamp> {
    time::parse(raw.trim_matches('"'))
}

/// Our keys in our order, with each of theirs before its successor. If only they reordered, their order leads.
fn merged_order<'a>(base: &Records, ours: &'a Records, theirs: &'a Records) -> Vec<&'a str> {
    let reordered = |side: &Records| !side.keys().filter_map(|key| base.get_index_of(key)).is_sorted();
    let (lead, other) = if reordered(theirs) && !reordered(ours) { (theirs, ours) } else { (ours, theirs) };
    let mut before: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut waiting = Vec::new();
    for key in other.keys() {
        if !lead.contains_key(key) {
            waiting.push(key.as_str());
        } else if !waiting.is_empty() {
            before.insert(key, std::mem::take(&mut waiting));
        }
    }
    let led =
        lead.keys().flat_map(|key| before.remove(key.as_str()).unwrap_or_default().into_iter().chain([key.as_str()]));
    led.chain(waiting).collect()
}
