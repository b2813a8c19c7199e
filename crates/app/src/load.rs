//! `forge_load`: forge-mcp's view of the shelf, with the handoff first and, unless asked for in full, a budget.

use std::path::Path;

use forge_base::budget::{Claim, allot};
use forge_memory::decisions::{Key, Kind as ModelKind, Model};
use forge_memory::shelf::kinds::{ABANDONED, ARCHITECTURE, DECISION, INTERPRETATION, ISSUE, Kind, NOTE, PHASE};
use forge_memory::shelf::{FILES, Global, MEMORY, PHASES, PLAN, Record, SHAPE, Shelf, domain};
use forge_store::Result;
use serde_json::{Map, Value, json};

use crate::{Context, Memory, WorkStatus, fit, name_branch};

/// The most that either form of a compact load takes.
pub const LOAD_BYTES: usize = 10_000;
const HANDOFF_BYTES: usize = 3_500;
const EXCHANGE_BYTES: usize = 500;
const SHAPE_META_BYTES: usize = 800;
/// What one record may take once not everything fits.
const RECORD_BYTES: usize = 900;
const MORE: &str =
    "forge_recall finds what is omitted or truncated by words, id, file or kinds; mode \"full\" returns everything";

/// Some clients show the model only one of the two forms, so each is complete.
pub struct Load {
    pub structured: Value,
    pub text: Value,
}

/// Where a list of the view comes from.
#[derive(Clone, Copy)]
enum Source {
    Global(fn(&Global) -> &[String]),
    Plan(&'static str),
    Records(&'static Kind),
    /// forge-mcp has no such list, so it is left out while it is empty.
    Model(ModelKind),
}

/// The lists in order of need, with the items that each takes in a round of the budget.
const LISTS: [(&str, Source, usize); 18] = [
    ("constraints", Source::Global(|global| &global.constraints), 10),
    list_of(ModelKind::Goal),
    list_of(ModelKind::Constraint),
    list_of(ModelKind::Tension),
    ("phases", Source::Records(PHASE), 1),
    ("issues", Source::Records(ISSUE), 1),
    list_of(ModelKind::Decision),
    list_of(ModelKind::Rejection),
    ("triedAndAbandoned", Source::Records(ABANDONED), 1),
    ("architectureDecisions", Source::Records(ARCHITECTURE), 1),
    list_of(ModelKind::Exploration),
    ("stack", Source::Plan("stack"), 8),
    ("notes", Source::Records(NOTE), 1),
    ("interpretations", Source::Records(INTERPRETATION), 1),
    ("features", Source::Plan("coreFeatures"), 3),
    ("preferences", Source::Global(|global| &global.preferences), 3),
    ("plannedFeatures", Source::Plan("plannedFeatures"), 2),
    ("designStyle", Source::Plan("designStyle"), 2),
];

/// The entry of [`LISTS`] that has a kind of record.
const fn list_of(kind: ModelKind) -> (&'static str, Source, usize) {
    match kind {
        ModelKind::Goal => ("goal", Source::Model(kind), 1),
        ModelKind::Decision => ("decisions", Source::Records(DECISION), 1),
        ModelKind::Constraint => ("projectConstraints", Source::Model(kind), 4),
        ModelKind::Rejection => ("rejections", Source::Model(kind), 1),
        ModelKind::Exploration => ("explorations", Source::Model(kind), 1),
        ModelKind::Tension => ("tensions", Source::Model(kind), 1),
    }
}

pub fn load(context: &Context, full: bool) -> Result<Load> {
    let memory =
        context.store_if_any()?.map(|store| Memory::read_for_brief(&store, &context.home, None)).transpose()?;
    let own_global = if memory.is_none() { Global::read(&context.home) } else { Global::default() };
    let view = View {
        context,
        global: memory.as_ref().map_or(&own_global, |memory| &memory.global),
        memory: memory.as_ref(),
        full,
    };
    if full {
        let whole = |source| view.items(source).into_iter().map(|item| item.json(usize::MAX)).collect();
        return Ok(view.render(LISTS.map(|(_, source, _)| whole(source)).into(), Map::new()));
    }

    let items = LISTS.map(|(_, source, _)| view.items(source));
    let omitted = |lists: &[Vec<Value>]| -> Map<String, Value> {
        let counts = LISTS.iter().zip(&items).zip(lists).map(|((list, all), shown)| (list.0, all.len() - shown.len()));
        counts.filter(|(_, count)| *count > 0).map(|(name, count)| (name.to_owned(), count.into())).collect()
    };
    let nothing = vec![Vec::new(); LISTS.len()];
    let frame = view.render(nothing.clone(), omitted(&nothing));
    let room = LOAD_BYTES.saturating_sub(fit::size(&frame.structured).max(fit::size(&frame.text)));
    let select = |record_bytes: usize| {
        let claims = LISTS.iter().zip(&items).map(|((_, _, per_round), items)| {
            let sized = items.iter().map(move |item| item.json(record_bytes)).map(|json| (fit::size(&json) + 1, json));
            Claim { items: Box::new(sized.map(|(size, json)| (json, size))), overhead: 0, per_round: *per_round }
        });
        allot(room, claims.collect())
    };
    let lists =
        Some(select(usize::MAX)).filter(|lists| omitted(lists).is_empty()).unwrap_or_else(|| select(RECORD_BYTES));
    let omitted = omitted(&lists);
    Ok(view.render(lists, omitted))
}

#[derive(Clone, Copy)]
enum Item<'a> {
    Text(&'a str),
    Record(&'a Record),
    Captured(&'a Model, &'a forge_memory::decisions::Record),
}

/// A record of the model in the form of the shelf's decisions.
fn captured(model: &Model, record: &forge_memory::decisions::Record) -> Map<String, Value> {
    let mut json = Map::from_iter([
        ("id".to_owned(), record.id.as_str().into()),
        ("title".to_owned(), model.describe(record).into()),
        ("detail".to_owned(), record.reason().into()),
        ("createdAt".to_owned(), record.text(Key::Created).unwrap_or_default().into()),
        ("relatedFiles".to_owned(), record.texts(Key::RelatedFiles).collect()),
    ]);
    if record.kind != ModelKind::Tension {
        json.insert("commitment".to_owned(), model.level(record).as_str().into());
    }
    let shown = [Key::Hardness, Key::Severity, Key::OpenQuestions, Key::SuccessCriteria, Key::InScope, Key::OutOfScope];
    if record.scope != forge_store::Scope::Team {
        json.insert("scope".to_owned(), record.scope.as_str().into());
    }
    json.extend(record.stored_fields().into_iter().filter(|(name, _)| shown.iter().any(|key| key.as_str() == name)));
    json
}

impl Item<'_> {
    fn json(self, bytes: usize) -> Value {
        let record = match self {
            Self::Text(text) => return fit::text(text, bytes).into(),
            Self::Captured(model, record) => return fit::record(captured(model, record), bytes),
            Self::Record(record) => record,
        };
        let mut json = record.to_json();
        // A phase is the one record that is long by nature, and what matters in it is the steps still to do.
        let bytes = if record.kind == PHASE { bytes.saturating_mul(2) } else { bytes };
        if record.kind == PHASE && fit::size(&json.clone().into()) > bytes {
            json["steps"] = record.items("steps").iter().filter(|step| step["status"] != "done").cloned().collect();
            json.insert("truncated".to_owned(), true.into());
        }
        fit::record(json, bytes)
    }
}

struct View<'a> {
    context: &'a Context,
    global: &'a Global,
    memory: Option<&'a Memory>,
    full: bool,
}

impl<'a> View<'a> {
    /// A list's items, the most wanted first.
    fn items(&self, source: Source) -> Vec<Item<'a>> {
        let shelf: Option<&Shelf> = self.memory.map(|memory| &memory.shelf);
        let records = match (source, shelf) {
            (Source::Global(list), _) => return list(self.global).iter().map(|text| Item::Text(text)).collect(),
            (_, None) => Vec::new(),
            (Source::Model(kind), _) => return self.captured(kind).collect(),
            (Source::Plan(list), Some(shelf)) => return shelf.plan.texts(list).map(Item::Text).collect(),
            (Source::Records(kind), Some(shelf)) if self.full => shelf.records(kind).iter().collect(),
            (Source::Records(kind), Some(shelf)) if kind == PHASE => {
                let mut phases: Vec<&Record> = shelf.records(PHASE).iter().collect();
                phases.sort_by_key(|phase| {
                    ["in_progress", "todo", "done"].iter().position(|status| *status == phase.status())
                });
                phases
            }
            (Source::Records(kind), Some(shelf)) => shelf.live(&[kind]),
        };
        let is_replaced =
            |record: &Record| self.memory.is_some_and(|memory| memory.model.replacement(record.id()).is_some());
        let noted = records.into_iter().filter(|record| self.full || !is_replaced(record)).map(Item::Record);
        match source {
            Source::Records(kind) if kind == DECISION => self.captured(ModelKind::Decision).chain(noted).collect(),
            _ => noted.collect(),
        }
    }

    fn captured(&self, kind: ModelKind) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let models = self.memory.into_iter().map(|memory| &memory.model);
        models.flat_map(move |model| model.live(kind).into_iter().map(move |record| Item::Captured(model, record)))
    }

    fn render(&self, lists: Vec<Vec<Value>>, omitted: Map<String, Value>) -> Load {
        let mut global = json!({"version": 1});
        let mut shelf = json!({});
        for ((name, source, _), items) in LISTS.into_iter().zip(lists) {
            if matches!(source, Source::Model(_)) && items.is_empty() && !omitted.contains_key(name) {
                continue;
            }
            (if matches!(source, Source::Global(_)) { &mut global } else { &mut shelf })[name] = items.into();
        }
        let fitted = |json, bytes| fit::record(json, if self.full { usize::MAX } else { bytes });
        let session = self.memory.map(|memory| fitted(memory.shelf.session.to_json(), HANDOFF_BYTES));
        let meta = self.memory.and_then(|memory| match memory.shelf.shape_meta(memory.snapshot.exists(SHAPE)) {
            Value::Object(meta) => Some(fitted(meta, SHAPE_META_BYTES)),
            _ => None,
        });
        let shelf = self.memory.map(|_| shelf);

        let mut head = json!({
            "managedProject": self.memory.is_some(),
            "cwd": path(&self.context.directory),
            "projectRoot": self.memory.map(|memory| path(memory.project.root())),
            "forgeDirectory": self.memory.map(|memory| path(&memory.project.forge_directory())),
            "mode": if self.full { "full" } else { "compact" },
        });
        fit::add_warnings(&mut head, self.memory.map_or(&self.global.warnings, |memory| &memory.warnings));
        if let Some(WorkStatus { branch: Some(branch), latest, others, .. }) = self.memory.map(|memory| &memory.work) {
            head["branch"] = branch.as_str().into();
            if let Some(latest) = latest {
                head["latestHandoff"] = fitted(latest.session.clone(), HANDOFF_BYTES);
                head["latestHandoff"]["from"] = name_branch(&latest.branch).into();
            }
            if !others.is_empty() {
                head["otherBranches"] = others.clone().into();
            }
        }
        if let Some(last) = self.memory.and_then(|memory| memory.work.exchange.as_ref()) {
            let [prompt, reply] =
                [&last.prompt, &last.reply].map(|text| text.as_deref().map(|text| fit::text(text, EXCHANGE_BYTES)));
            head["automaticHandoff"] =
                json!({"at": forge_base::time::format(last.time), "lastPrompt": prompt, "lastReply": reply});
        }
        let mut structured = head.clone();
        let mut text = head;
        structured["workingView"] = self.memory.map(|_| json!({"session": session, "shelf": shelf})).into();
        structured["shapeMeta"] = meta.clone().into();
        structured["files"] = self.files();
        (text["session"], text["shelf"], text["shape"]) = (session.into(), shelf.into(), meta.into());

        let included = self.memory.filter(|_| self.full);
        text["rawStateIncluded"] = self
            .full
            .then(|| json!({"memory": included.is_some(), "plan": included.is_some(), "phases": included.is_some()}))
            .into();
        for file in [MEMORY, PLAN, PHASES] {
            let whole = included.map(|memory| memory.shelf.whole_file(&memory.snapshot, file));
            if let Some(whole) = &whole {
                text[domain(file)] = whole.clone();
            }
            structured[domain(file)] = whole.into();
        }
        for form in [&mut structured, &mut text] {
            form["global"] = global.clone();
            if !self.full && self.memory.is_some() || !omitted.is_empty() {
                (form["omitted"], form["more"]) = (omitted.clone().into(), MORE.into());
            }
        }
        Load { structured, text }
    }

    fn files(&self) -> Value {
        let entry = |file: &Path, exists: bool| json!({"path": path(file), "exists": exists, "source": if exists { "disk" } else { "default" }});
        let mut files = json!({"global": self.global.path.as_deref().map(|file| entry(file, self.global.exists))});
        for name in FILES.iter().map(|file| file.name) {
            files[domain(name)] =
                self.memory.map(|memory| entry(&memory.project.file(name), memory.snapshot.exists(name))).into();
        }
        files
    }
}

pub(crate) fn path(path: &Path) -> Value {
    path.to_string_lossy().into()
}
