//! What does a technology's job in the project now: its manifests, images, users, settings and migrations.

use std::collections::HashSet;
use std::rc::Rc;

use forge_language::technology::{self, Technology};
use forge_language::terms;
use rusqlite::Result;

use super::query::Query;
use super::{Hit, Search, jobs};
use crate::entity::{self, Entity, Kind, Term, key};
use crate::index::File;

/// Kinds whose members stand side by side, so that naming one says nothing of the others.
const NO_RIVALS: &[&str] = &[
    "vendor",
    "language",
    "managed runtime",
    "operating system",
    "code host",
    "config format",
    "serialisation",
    "chat",
];
const HAS_SCHEMA: &[&str] = &["database", "database hosting", "orm", "migration tool"];

/// What to look for.
#[derive(Default)]
struct Wanted {
    /// What the statement names comes first, then its rivals, then the rest of the job.
    technologies: Vec<u64>,
    packages: Vec<String>,
    /// Stems in the names of settings.
    settings: Vec<String>,
    has_schema: bool,
    /// It may do the job, or some other one.
    is_guess: bool,
}

impl Wanted {
    /// With `all`, those that have the kind as a second one too.
    fn add_kind(&mut self, kind: &str, all: bool) {
        let is_member =
            |other: &Technology| other.kinds().take(if all { usize::MAX } else { 1 }).any(|own| own.name() == kind);
        self.technologies.extend(Technology::all().filter(is_member).map(key));
        self.packages.extend(jobs::packages(kind).map(str::to_owned));
        self.has_schema |= HAS_SCHEMA.contains(&kind);
    }

    fn covers(&self, entity: &Entity) -> bool {
        entity.technologies.iter().any(|key| self.technologies.contains(key))
            || !self.packages.is_empty() && entity.package_names().iter().any(|name| self.packages.contains(name))
    }

    fn terms(&self, declared: bool) -> impl Iterator<Item = Term<'_>> {
        let technologies =
            self.technologies.iter().map(move |key| if declared { Term::Declares(*key) } else { Term::Imports(*key) });
        let packages = self.packages.iter();
        technologies.chain(
            packages.map(move |name| if declared { Term::DeclaresPackage(name) } else { Term::ImportsPackage(name) }),
        )
    }

    fn tools(&self) -> impl Iterator<Item = Term<'_>> {
        self.technologies.iter().map(|key| Term::Configures(*key))
    }

    fn is_present(&self, search: &Search<'_>) -> Result<bool> {
        Ok(!search.index.having(self.terms(true).chain(self.terms(false)).chain(self.tools()))?.is_empty())
    }
}

pub(super) fn find(search: &mut Search<'_>, query: &Query) -> Result<Vec<Hit>> {
    let wanted = wanted(search, query)?;
    let mut hits = Vec::new();
    let mut add = |files: Vec<Rc<File>>, score: f64, confidence: f64, pick: &dyn Fn(&Entity) -> bool| {
        let confidence = if wanted.is_guess { confidence.min(0.6) } else { confidence };
        hits.extend(group(files, query, &wanted, pick, (score, confidence)));
    };
    let manifests = search.load(search.index.having(wanted.terms(true))?)?;
    add(manifests.clone(), 1.0, 0.95, &|entity| entity.kind == Kind::Package && wanted.covers(entity));
    add(manifests, 0.9, 0.9, &|entity| entity.kind == Kind::Image && wanted.covers(entity));
    let users = search.load(search.index.having(wanted.terms(false))?)?;
    add(users, 0.98, 0.9, &|entity| entity.kind == Kind::Import && wanted.covers(entity));
    let set_ups = search.load(search.index.having(wanted.tools())?)?;
    add(set_ups, 0.92, 0.85, &|entity| entity.kind == Kind::Tool && wanted.covers(entity));

    if wanted.has_schema {
        let migrations = search.index.having([Term::Migration])?;
        let mut schemas = search.index.having([Term::Schema])?;
        schemas.retain(|id| !migrations.contains(id));
        add(search.load(migrations)?, 0.88, 0.85, &|entity| entity.kind == Kind::File);
        add(search.load(schemas)?, 0.8, 0.8, &|entity| entity.kind == Kind::Table);
        let tables: HashSet<String> = (search.files.values().flat_map(|file| &file.entities))
            .filter(|entity| entity.kind == Kind::Table)
            .map(|entity| entity.name.to_lowercase())
            .collect();
        let mut queries = search.load(search.index.having(tables.iter().map(|table| Term::UsesTable(table)))?)?;
        queries.retain(|file| !forge_syntax::is_migration(&file.path));
        add(queries, 0.7, 0.7, &|entity| entity.kind == Kind::TableUse && tables.contains(&entity.name.to_lowercase()));
    }

    let by_name = wanted.technologies.iter().map(|key| Term::SetsUp(*key));
    let settings = search.index.having(by_name.chain(wanted.settings.iter().map(|stem| Term::VariableWord(stem))))?;
    let is_setting = |entity: &Entity| {
        // `DATABASE_URL` says where the database is, and `ICON_CACHE_DIR` nothing of the cache server.
        let is_of_job = entity.stems().next().is_some_and(|first| wanted.settings.iter().any(|stem| stem == first));
        entity.kind == Kind::Variable
            && (is_of_job || entity.technologies.iter().any(|key| wanted.technologies.contains(key)))
    };
    add(search.load(settings)?, 0.72, 0.65, &is_setting);
    Ok(hits)
}

fn wanted(search: &Search<'_>, query: &Query) -> Result<Wanted> {
    let mut wanted = Wanted::default();
    let mut technologies = query.technologies.clone();
    for name in &query.possible_names {
        let technology = Technology::named(name);
        let terms = technology
            .into_iter()
            .flat_map(|technology| [Term::Declares(key(technology)), Term::Imports(key(technology))]);
        if !search.index.having(terms.chain([Term::DeclaresPackage(name)]))?.is_empty() {
            technologies.extend(technology);
            wanted.packages.push(name.clone());
        }
    }
    wanted.technologies = technologies.iter().copied().map(key).collect();

    let mut kinds = kinds(query, &technologies);
    if kinds.is_empty() && wanted.packages.is_empty() && !query.noun_jobs.is_empty() {
        (kinds, wanted.is_guess) = (query.noun_jobs.clone(), true);
    }
    for kind in &kinds {
        [*kind].into_iter().chain(jobs::list(kind, "with")).for_each(|kind| wanted.add_kind(kind, false));
        wanted.settings.extend(jobs::list(kind, "words").into_iter().map(terms::stem));
    }
    if !kinds.is_empty() && !wanted.is_present(search)? {
        for kind in &kinds {
            [*kind].into_iter().chain(jobs::list(kind, "else")).for_each(|kind| wanted.add_kind(kind, true));
        }
        wanted.is_guess |= wanted.is_present(search)?;
    }
    Ok(wanted)
}

/// The jobs that a statement is about.
fn kinds(query: &Query, technologies: &[Technology]) -> Vec<&'static str> {
    let is_said = |kind: &technology::Kind| {
        kind.words().map(terms::stems).any(|stems| !stems.is_empty() && stems.iter().all(|stem| query.has(stem)))
    };
    let mut kinds = query.rival_jobs.clone();
    // "Redis for the queue" is not about the cache.
    kinds.extend(
        technologies.iter().filter_map(|it| it.kinds().find(is_said).or(it.kinds().next())).map(technology::Kind::name),
    );
    if technologies.is_empty() && query.words.len() <= 2 {
        kinds.extend(
            jobs::kinds()
                .filter(|kind| jobs::list(kind, "words").first().is_some_and(|word| query.has(&terms::stem(word)))),
        );
    }
    kinds.retain(|kind| !NO_RIVALS.contains(kind));
    kinds.sort_unstable();
    kinds.dedup();
    kinds
}

/// The picked entities of `files`. Each further one scores less, so that the best of every group come first.
fn group(
    files: Vec<Rc<File>>,
    query: &Query,
    wanted: &Wanted,
    pick: &dyn Fn(&Entity) -> bool,
    (score, confidence): (f64, f64),
) -> Vec<Hit> {
    let mut ranked = Vec::new();
    for file in files {
        let mut picked: Vec<usize> = (0..file.entities.len()).filter(|at| pick(&file.entities[*at])).collect();
        // The driver comes before its type definitions and the tools around it.
        picked.sort_by_key(|at| {
            let entity = &file.entities[*at];
            let place = wanted.technologies.iter().position(|key| entity.technologies.contains(key));
            (place.unwrap_or(usize::MAX), entity.name.starts_with("@types/"))
        });
        picked.truncate(
            if picked.first().is_some_and(|at| matches!(file.entities[*at].kind, Kind::Package | Kind::Image)) {
                3
            } else {
                1
            },
        );
        let stems = terms::stems(&file.path);
        let shared = stems.iter().filter(|stem| query.has(stem) || wanted.settings.contains(stem)).count();
        for (number, at) in picked.into_iter().enumerate() {
            let is_migration = forge_syntax::is_migration(&file.path) && file.entities[at].kind != Kind::File;
            let is_aside = entity::is_test(&file.path)
                || is_migration
                || file.path.starts_with('.') && file.entities[at].kind != Kind::Tool;
            ranked.push((
                (is_aside, number, std::cmp::Reverse(shared), file.path.matches('/').count(), file.path.clone()),
                file.clone(),
                at,
            ));
        }
    }
    ranked.sort_by(|a, b| a.0.cmp(&b.0));
    // The tests are just what a statement about a test runner concerns.
    let all_aside =
        ranked.first().is_some_and(|((is_aside, ..), file, at)| *is_aside && file.entities[*at].kind == Kind::Import);
    let hits = ranked.into_iter().enumerate().map(|(rank, ((is_aside, ..), file, at))| {
        let weight = if is_aside && !all_aside { 0.6 } else { 1.0 };
        Hit { file, at, score: weight * score / (1.0 + 0.15 * rank as f64), confidence: weight * confidence }
    });
    hits.collect()
}
