//! What the index keeps of a file: its entities, and the terms that lead to it.

use std::collections::HashSet;

use forge_base::secrets;
use forge_language::technology::{self, Technology};
use forge_language::{hash, terms, tokenize};
use forge_syntax::{Ecosystem, Facts, SymbolKind};
use serde::{Deserialize, Serialize};

use crate::{links, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// The file itself. It comes first.
    File,
    Package,
    Image,
    Import,
    Function,
    Type,
    Interface,
    Constant,
    Route,
    Table,
    Column,
    TableUse,
    Variable,
    /// A technology that the file sets up.
    Tool,
}

impl Kind {
    /// Nearly all of a large file's entities are such, and only a search by words needs them.
    pub(crate) fn is_symbol(self) -> bool {
        matches!(self, Self::Function | Self::Type | Self::Interface | Self::Constant)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entity {
    pub kind: Kind,
    pub name: String,
    /// A method's type, a column's table, or what a manifest calls its own package.
    pub owner: Option<String>,
    pub line: u32,
    /// The stems of its name, with a space between them.
    pub words: String,
    /// By [`key`].
    pub technologies: Vec<u64>,
}

/// What a term says of the files that it leads to.
#[derive(Clone, Copy)]
pub(crate) enum Term<'a> {
    /// A name or the path has this stem.
    Word(&'a str),
    /// A name has this stem and none other that counts.
    Name(&'a str),
    /// One name has both these stems, in any order.
    Pair(&'a str, &'a str),
    Declares(u64),
    Imports(u64),
    SetsUp(u64),
    Configures(u64),
    DeclaresPackage(&'a str),
    ImportsPackage(&'a str),
    ImportsModule(&'a str),
    UsesTable(&'a str),
    UsesVariable(&'a str),
    VariableWord(&'a str),
    Migration,
    Schema,
    Test,
}

impl Term<'_> {
    /// One token for the full-text index, whatever the text holds.
    pub(crate) fn token(self) -> String {
        let (sign, value) = match self {
            Self::Word(stem) => ('w', hash(0, stem)),
            Self::Name(stem) => ('n', hash(0, stem)),
            Self::Pair(a, b) => ('p', hash(0, a).wrapping_add(hash(0, b))),
            Self::Declares(key) => ('d', key),
            Self::Imports(key) => ('i', key),
            Self::SetsUp(key) => ('s', key),
            Self::Configures(key) => ('c', key),
            Self::DeclaresPackage(name) => ('e', hash(0, name)),
            Self::ImportsPackage(name) => ('k', hash(0, name)),
            Self::ImportsModule(key) => ('m', hash(0, key)),
            Self::UsesTable(name) => ('t', hash(0, &name.to_lowercase())),
            Self::UsesVariable(name) => ('v', hash(0, name)),
            Self::VariableWord(stem) => ('u', hash(0, stem)),
            Self::Migration => ('x', 1),
            Self::Schema => ('x', 2),
            Self::Test => ('x', 3),
        };
        format!("{sign}{:x}", (value ^ value >> 32) & 0xff_ffff_ffff)
    }
}

pub(crate) fn key(technology: Technology) -> u64 {
    hash(0, technology.name())
}

impl Entity {
    fn new(kind: Kind, name: &str, line: u32) -> Self {
        let words = if kind == Kind::Import { String::new() } else { terms::stems(name).join(" ") };
        Self { kind, name: name.to_owned(), owner: None, line, words, technologies: Vec::new() }
    }

    fn of_package(kind: Kind, name: &str, listed: Vec<Technology>, line: u32) -> Self {
        // `connect-mongo-session` is in no table, but has to do with MongoDB.
        let is_store = |technology: &Technology| {
            technology.kinds().take(1).any(|kind| matches!(kind.name(), "database" | "cache" | "queue" | "search"))
        };
        let unlisted = || named_in(&short_name(name)).into_iter().filter(is_store).collect();
        let technologies: Vec<Technology> = if listed.is_empty() { unlisted() } else { listed };
        Self { technologies: technologies.into_iter().map(key).collect(), ..Self::new(kind, name, line) }
    }

    pub(crate) fn stems(&self) -> impl Iterator<Item = &str> {
        self.words.split_ascii_whitespace()
    }

    /// The stems that say what it is about.
    pub(crate) fn subject(&self) -> impl Iterator<Item = &str> {
        self.stems().filter(|stem| stem.len() > 1 && !words::is(words::Class::Plumbing, stem))
    }

    /// The names by which someone may ask for a package: whole, without its scope, group or host, and by the start of
    /// a Java name, which an artifact shares with its imports.
    pub(crate) fn package_names(&self) -> Vec<String> {
        let group = self.name.split(':').next().filter(|group| !group.contains('/')).unwrap_or_default();
        let starts = group.match_indices('.').map(|(at, _)| &group[..at]).chain([group]).take(4);
        let mut names = vec![package_name(&self.name), short_name(&self.name)];
        names.extend(starts.filter(|start| start.contains('.')).map(package_name));
        names
    }

    fn add_terms(&self, add: &mut impl FnMut(Term<'_>)) {
        match self.kind {
            Kind::Package | Kind::Image => {
                self.technologies.iter().for_each(|key| add(Term::Declares(*key)));
                self.package_names().iter().for_each(|name| add(Term::DeclaresPackage(name)));
                return;
            }
            Kind::Import => {
                self.technologies.iter().for_each(|key| add(Term::Imports(*key)));
                self.package_names().iter().for_each(|name| add(Term::ImportsPackage(name)));
                return;
            }
            Kind::Tool => return self.technologies.iter().for_each(|key| add(Term::Configures(*key))),
            Kind::Variable => {
                add(Term::UsesVariable(&self.name));
                self.technologies.iter().for_each(|key| add(Term::SetsUp(*key)));
                self.stems().for_each(|stem| add(Term::VariableWord(stem)));
            }
            Kind::TableUse => add(Term::UsesTable(&self.name)),
            Kind::Table => add(Term::Schema),
            _ => {}
        }
        let stems: Vec<&str> = self.stems().take(8).collect();
        for (at, stem) in stems.iter().enumerate() {
            add(Term::Word(stem));
            stems[..at].iter().for_each(|earlier| add(Term::Pair(earlier, stem)));
        }
        match (&self.subject().collect::<Vec<_>>()[..], &stems[..]) {
            ([only], _) | (_, [only]) => add(Term::Name(only)),
            _ => {}
        }
    }
}

pub(crate) fn package_name(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

fn short_name(name: &str) -> String {
    let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
    package_name(name.rsplit(['/', ':']).find(|part| !is_version(part)).unwrap_or(name))
}

fn named_in(name: &str) -> Vec<Technology> {
    technology::mentions(&tokenize(name)).into_iter().map(|found| found.value).collect()
}

/// Whether a file is a test, a fixture or an example, which says less about the product than its other files.
pub(crate) fn is_test(path: &str) -> bool {
    const FOLDERS: &[&str] =
        &["test", "tests", "__tests__", "__mocks__", "spec", "e2e", "fixtures", "testdata", "examples", "benches"];
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    folder.split('/').any(|part| FOLDERS.contains(&part))
        || name.starts_with("test_")
        || ["tests.rs", "tests.py", "conftest.py"].contains(&name)
        || ["_test.", ".test.", ".spec."].iter().any(|mark| name.contains(mark))
}

/// A file's entities, and its terms with a space between them.
pub(crate) fn of_file(path: &str, facts: &Facts) -> (Vec<Entity>, String) {
    let mut entities =
        vec![Entity { owner: facts.package.clone(), ..Entity::new(Kind::File, links::module_name(path), 1) }];
    for dependency in &facts.dependencies {
        let kind = if dependency.ecosystem == Ecosystem::Docker { Kind::Image } else { Kind::Package };
        entities.push(Entity::of_package(kind, &dependency.name, dependency.technologies(), dependency.line));
    }
    let mut imported = HashSet::new();
    for import in &facts.imports {
        let Some(package) = import.package() else { continue };
        // A Java import ends in a class.
        let class = package.find(char::is_uppercase).filter(|_| import.ecosystem == Ecosystem::Maven);
        let package = class.map_or(package, |at| package[..at].trim_end_matches('.'));
        let technologies = import.technologies();
        if imported.insert((package, technologies.clone())) {
            entities.push(Entity::of_package(Kind::Import, package, technologies, import.line));
        }
    }
    for symbol in &facts.symbols {
        entities.push(Entity {
            owner: symbol.owner.clone(),
            ..Entity::new(kind_of(symbol.kind), &symbol.name, symbol.line)
        });
    }
    entities.extend(facts.tables.iter().map(|table| Entity::new(Kind::TableUse, &table.name, table.line)));
    for variable in &facts.variables {
        let technologies = variable.name.split('_').filter_map(Technology::named).map(key).collect();
        entities.push(Entity { technologies, ..Entity::new(Kind::Variable, &variable.name, variable.line) });
    }
    for tool in &facts.tools {
        let technologies = Technology::named(&tool.name).into_iter().map(key).collect();
        entities.push(Entity { technologies, ..Entity::new(Kind::Tool, &tool.name, tool.line) });
    }
    // A route is text, and a webhook's may hold its key.
    entities.retain(|entity| entity.kind != Kind::Route || secrets::redact(&entity.name).is_none());

    let mut terms = HashSet::new();
    let mut add = |term: Term<'_>| _ = terms.insert(term.token());
    entities.iter().for_each(|entity| entity.add_terms(&mut add));
    facts.imports.iter().flat_map(|import| links::targets(path, import)).for_each(|key| add(Term::ImportsModule(&key)));
    if forge_syntax::is_migration(path) {
        add(Term::Migration);
    }
    if is_test(path) {
        add(Term::Test);
    }
    (entities, terms.into_iter().collect::<Vec<_>>().join(" "))
}

fn kind_of(kind: SymbolKind) -> Kind {
    match kind {
        SymbolKind::Function => Kind::Function,
        SymbolKind::Type => Kind::Type,
        SymbolKind::Interface => Kind::Interface,
        SymbolKind::Constant => Kind::Constant,
        SymbolKind::Route => Kind::Route,
        SymbolKind::Table => Kind::Table,
        SymbolKind::Column => Kind::Column,
    }
}
