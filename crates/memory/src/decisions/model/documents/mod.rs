//! The project's ADRs and rule files, as records. They are read where they lie, and never written.

mod adr;
mod cache;
mod find;
mod outline;
mod rules;

use std::collections::HashMap;
use std::path::Path;
use std::time::SystemTime;

use forge_base::budget::line;
use forge_base::files::{self, Fault};
use forge_base::{Problem, frontmatter, parallel, text};
use forge_markup::Markup;
use forge_store::Store;
use rusqlite::Connection;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::cache::digest;
use self::find::Listing;
use self::outline::Block;
use crate::decisions::{Key, Record, State};

const MAX_FILE_BYTES: u64 = 512 << 10;
const WORTH_A_THREAD: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DocumentKind {
    Adr,
    Rules,
}

/// What one file gave.
#[derive(Debug, Serialize, Deserialize)]
pub struct Document {
    pub path: String,
    pub kind: DocumentKind,
    pub records: Vec<Record>,
    /// What could not be understood, as a clause.
    fault: Option<String>,
    links: adr::Links,
    stamp: Option<i64>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Documents {
    /// By path.
    pub files: Vec<Document>,
    /// Changes whenever a record does.
    pub digest: u64,
    listing: Listing,
}

/// A file's parts, in whichever markup it is.
struct Parsed {
    /// Its frontmatter or attributes, with keys in lower case.
    fields: HashMap<String, Value>,
    blocks: Vec<Block>,
}

impl Documents {
    /// Looks at each file's size and times, and reads those that have changed.
    pub fn read(store: &Store) -> Self {
        let project = store.project();
        let (root, now) = (project.root(), SystemTime::now());
        let mut known = store.read_cache(|db| cache::load(db, project)).unwrap_or_default();
        let stamp = |path: &str| stamp(root, path, now);
        let is_current = |file: &Document| file.stamp.is_some() && file.stamp == stamp(&file.path);
        let is_listed = known.listing.is_current(project, now);
        if is_listed && known.files.iter().all(is_current) {
            return known;
        }
        let listing = if is_listed { std::mem::take(&mut known.listing) } else { Listing::take(project, now) };
        let mut kept: HashMap<String, Document> =
            known.files.into_iter().filter(is_current).map(|file| (file.path.clone(), file)).collect();
        let (mut files, mut changed) = (Vec::new(), Vec::new());
        for (path, kind) in &listing.files {
            match kept.remove(path) {
                Some(file) => files.push(file),
                None => changed.push((path, *kind)),
            }
        }
        files.extend(parallel::map(&changed, WORTH_A_THREAD, |(path, kind)| Document {
            stamp: stamp(path),
            ..Document::read(root, path, *kind)
        }));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let records = files.iter().filter(|file| !file.records.is_empty()).map(|file| (&file.records, &file.links));
        let digest = records.fold(0, |digest, file| {
            files::mix(digest, postcard::to_stdvec(&file).unwrap_or_default().into_iter().map(u64::from))
                .cast_unsigned()
        });
        let documents = Self { files, digest, listing };
        cache::store(project, &documents);
        documents
    }

    /// The digest that [`Self::read`] would give. While no file has changed, this decodes no record.
    pub fn current_digest(store: &Store, cache: Option<&Connection>) -> u64 {
        let (project, now) = (store.project(), SystemTime::now());
        let is_current =
            |(path, known): &(String, Option<i64>)| known.is_some() && *known == stamp(project.root(), path, now);
        match cache.and_then(|cache| cache::stamps(cache, project)) {
            Some((digest, listing, files)) if listing.is_current(project, now) && files.iter().all(is_current) => {
                digest
            }
            _ => Self::read(store).digest,
        }
    }

    /// Every record, with what one ADR says of another applied to both.
    pub fn into_records(self) -> Vec<Record> {
        let replacements = adr::replacements(&self.files);
        let mut files = self.files;
        for (new, old) in replacements {
            let id = files[old].records[0].id.clone();
            if files[old].records[0].stored_state().is_live() {
                files[old].records[0].import_state(State::Superseded);
            }
            files[new].records[0].add(Key::Supersedes, [id]);
        }
        files.into_iter().flat_map(|file| file.records).collect()
    }

    pub fn problems(&self) -> Vec<Problem> {
        let problem = |file: &Document| {
            let hint = if file.records.is_empty() {
                "it binds nobody until you mend it"
            } else {
                "it counts as proposed until it says Accepted"
            };
            Some(Problem::new(format!("`{}`: {}", line(&file.path, 300), file.fault.as_ref()?)).with_hint(hint))
        };
        self.files.iter().filter_map(problem).collect()
    }

    /// `12 ADRs, and 40 rules in 2 files`, if there are any.
    pub fn summary(&self) -> Option<String> {
        let of = |kind| self.files.iter().filter(move |file| file.kind == kind && !file.records.is_empty());
        let (adrs, rules) =
            (of(DocumentKind::Adr).count(), of(DocumentKind::Rules).map(|file| file.records.len()).sum());
        let place = match of(DocumentKind::Rules).collect::<Vec<_>>()[..] {
            [only] => format!("`{}`", line(&only.path, 100)),
            ref many => text::count(many.len(), "file"),
        };
        let parts = [(adrs, text::count(adrs, "ADR")), (rules, format!("{} in {place}", text::count(rules, "rule")))];
        let parts: Vec<String> = parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words).collect();
        (!parts.is_empty()).then(|| parts.join(" and "))
    }
}

fn stamp(root: &Path, path: &str, now: SystemTime) -> Option<i64> {
    files::stamp(&root.join(path).symlink_metadata().ok()?, now)
}

impl Document {
    fn read(root: &Path, path: &str, kind: DocumentKind) -> Self {
        let mut document = Self {
            path: path.to_owned(),
            kind,
            records: Vec::new(),
            fault: None,
            links: adr::Links::default(),
            stamp: None,
        };
        match read_text(root, path).and_then(|text| text.map(|text| Parsed::of(path, &text)).transpose()) {
            Ok(Some(parsed)) if kind == DocumentKind::Adr => adr::read(&parsed, &mut document),
            Ok(Some(parsed)) => document.records = rules::read(&parsed, path),
            Ok(None) => {}
            Err(fault) => document.fault = Some(fault.to_string()),
        }
        document
    }
}

/// `None` unless it is a regular file. A link could lead out of the project, and `CLAUDE.md` is often one to `AGENTS.md`.
pub(crate) fn read_text(root: &Path, path: &str) -> Result<Option<String>, Fault> {
    let file = root.join(path);
    match file.symlink_metadata().ok().filter(|found| found.is_file()) {
        None => Ok(None),
        Some(found) if found.len() > MAX_FILE_BYTES => {
            Err(Fault::Other("it is larger than the limit of 512 KiB".to_owned()))
        }
        Some(_) => files::read_file(&file)?.map(|bytes| Ok(text::decode(&bytes)?.text.into_owned())).transpose(),
    }
}

impl Parsed {
    fn of(path: &str, text: &str) -> Result<Self, Fault> {
        if let Some(at) = text.lines().position(|line| line.starts_with("<<<<<<< ")) {
            return Err(Fault::Conflict { line: at + 1 });
        }
        let markup = Markup::of(path).unwrap_or(Markup::Markdown);
        let (front, body) =
            frontmatter::split(text).ok().flatten().filter(|_| markup == Markup::Markdown).unwrap_or(("", text));
        let converted = markup.convert(body);
        let attributes = converted.attributes.into_iter().map(|(key, value)| (key, value.into()));
        let fields =
            fields(front).into_iter().chain(attributes).map(|(key, value)| (key.to_lowercase(), value)).collect();
        let first_line = 1 + text[..text.len() - body.len()].matches('\n').count();
        Ok(Self { fields, blocks: outline::read(&converted.markdown, first_line) })
    }

    /// A field's text, or the texts of its list.
    fn texts(&self, key: &str) -> Vec<&str> {
        let values = self
            .fields
            .get(key)
            .map_or(&[][..], |value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        values.iter().filter_map(Value::as_str).map(str::trim).filter(|text| !text.is_empty()).collect()
    }
}

/// Cursor writes `globs: *.ts`, which is not YAML, so a frontmatter that fails is read a line at a time.
fn fields(front: &str) -> Vec<(String, Value)> {
    match frontmatter::parse(front) {
        Ok(Value::Object(fields)) => fields.into_iter().collect(),
        _ => front
            .lines()
            .filter_map(|line| line.split_once(':'))
            .map(|(key, value)| (key.to_owned(), value.into()))
            .collect(),
    }
}
