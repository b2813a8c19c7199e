//! What a file can be found to say. Lines count from 1.

use std::collections::HashSet;
use std::hash::Hash;

use forge_language::packages::{self, Ecosystem};
use forge_language::technology::Technology;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// What a manifest calls its own package or module.
    pub package: Option<String>,
    pub dependencies: Vec<Dependency>,
    pub imports: Vec<Import>,
    pub symbols: Vec<Symbol>,
    /// The tables that it reads, writes or alters.
    pub tables: Vec<Named>,
    /// The environment variables that it reads or sets.
    pub variables: Vec<Named>,
    /// The technologies that it sets up, as `vite.config.ts` does Vite, each by its main name.
    pub tools: Vec<Named>,
}

/// A package or container image that a manifest asks for directly.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    pub ecosystem: Ecosystem,
    /// The real name, not an alias: `group:artifact` for Maven, and an image's without its tag.
    pub name: String,
    /// Cargo's features or Python's extras.
    pub features: Vec<String>,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    pub ecosystem: Ecosystem,
    /// As the language writes it: `mysql2/promise`, `./db`, `sqlx::PgPool`. `from a.b import c` gives `a.b.c`.
    pub module: String,
    /// Its form shows that it is a part of the same project.
    pub is_local: bool,
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub kind: SymbolKind,
    pub name: String,
    /// The type of a method, or the table of a column.
    pub owner: Option<String>,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SymbolKind {
    Function,
    Type,
    Interface,
    Constant,
    Route,
    Table,
    Column,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Named {
    pub name: String,
    pub line: u32,
}

/// The file is not what its name says. The reason never quotes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unparsable(pub &'static str);

impl std::fmt::Display for Unparsable {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.0)
    }
}

impl std::error::Error for Unparsable {}

impl Dependency {
    /// What depending on it means using. [`Technology::with_wholes`] gives what those are part of.
    pub fn technologies(&self) -> Vec<Technology> {
        let with_features = self.features.iter().map(|feature| format!("{}/{feature}", self.name));
        let mut found: Vec<_> = std::iter::once(self.name.clone())
            .chain(with_features)
            .flat_map(|name| packages::technologies(self.ecosystem, &name))
            .collect();
        keep_first(&mut found, |technology| *technology);
        found
    }
}

impl Import {
    /// What importing it means using.
    pub fn technologies(&self) -> Vec<Technology> {
        if self.is_local { Vec::new() } else { packages::technologies(self.ecosystem, &self.module) }
    }

    /// The outside package that it names, as far as its form shows: `mysql2`, `@scope/name`, `sqlx`. Go and Java do not
    /// show where a package's name ends, so theirs is whole.
    pub fn package(&self) -> Option<&str> {
        let module = self.module.as_str();
        let end = match self.ecosystem {
            _ if self.is_local => return None,
            Ecosystem::Npm => module.match_indices('/').nth(usize::from(module.starts_with('@'))).map(|(at, _)| at),
            Ecosystem::Pypi | Ecosystem::Cargo => module.find(['.', ':']),
            _ => None,
        };
        Some(&module[..end.unwrap_or(module.len())])
    }
}

impl Facts {
    pub(crate) fn depend(&mut self, ecosystem: Ecosystem, name: &str, features: Vec<String>, line: u32) {
        if is_name(name) {
            self.dependencies.push(Dependency { ecosystem, name: name.to_owned(), features, line });
        }
    }

    pub(crate) fn import(&mut self, ecosystem: Ecosystem, module: &str, is_local: bool, line: u32) {
        if is_name(module) {
            self.imports.push(Import { ecosystem, module: module.to_owned(), is_local, line });
        }
    }

    pub(crate) fn define(&mut self, kind: SymbolKind, name: &str, owner: Option<&str>, line: u32) {
        if is_name(name) && name != "_" {
            let owner = owner.filter(|owner| is_name(owner)).map(str::to_owned);
            self.symbols.push(Symbol { kind, name: name.to_owned(), owner, line });
        }
    }

    pub(crate) fn set_up(&mut self, technology: &str, line: u32) {
        self.tools.extend(Technology::named(technology).map(|it| Named { name: it.name().to_owned(), line }));
    }

    pub(crate) fn use_table(&mut self, name: &str, line: u32) {
        if is_name(name) {
            self.tables.push(Named { name: name.to_owned(), line });
        }
    }

    /// Takes only the customary upper-case names, which a piece of a secret rarely is.
    pub(crate) fn use_variable(&mut self, name: &str, line: u32) {
        let is_plain = |byte: u8| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_';
        if name.len() <= 80 && name.starts_with(|c: char| c.is_ascii_uppercase()) && name.bytes().all(is_plain) {
            self.variables.push(Named { name: name.to_owned(), line });
        }
    }

    pub(crate) fn drop_repeats(&mut self) {
        keep_first(&mut self.imports, |import| import.module.clone());
        keep_first(&mut self.symbols, |symbol| (symbol.kind, symbol.name.clone(), symbol.owner.clone()));
        keep_first(&mut self.tools, |tool| tool.name.clone());
        keep_first(&mut self.tables, |table| table.name.to_lowercase());
        keep_first(&mut self.variables, |variable| variable.name.clone());
    }
}

/// An address is no name: it may hold a password.
fn is_name(name: &str) -> bool {
    (1..=200).contains(&name.len())
        && !name.contains(|c: char| c.is_whitespace() || c.is_control())
        && !name.contains("://")
}

fn keep_first<T, K: Hash + Eq>(items: &mut Vec<T>, key: impl Fn(&T) -> K) {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(key(item)));
}
