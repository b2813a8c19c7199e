//! A hit in words, with what uses it.

use forge_language::technology::Technology;
use rusqlite::Result;

use super::{Hit, Search};
use crate::entity::{self, Entity, Kind, Term};
use crate::{Match, links};

const LISTED: usize = 4;

pub(super) fn plain(hit: &Hit) -> Match {
    let entity = hit.entity();
    let path = hit.file.path.as_str();
    let of_kind =
        |kinds: &[Kind]| hit.file.entities.iter().filter(|other| kinds.contains(&other.kind)).collect::<Vec<_>>();
    let names =
        |entities: Vec<&Entity>| list(entities.iter().map(|entity| entity.name.clone()).collect(), entities.len());
    let or = |start: &str, rest: String, alone: &str| {
        if rest.is_empty() { alone.to_owned() } else { format!("{start} {rest}") }
    };
    let (entity_type, description) = match entity.kind {
        Kind::File if forge_syntax::is_migration(path) => {
            ("Pattern", or("migration of", names(of_kind(&[Kind::Table, Kind::TableUse])), "migration"))
        }
        Kind::File => {
            ("Component", or("file with", names(of_kind(&[Kind::Type, Kind::Function, Kind::Table])), "file"))
        }
        Kind::Package => ("Dependency", or("dependency for", technologies(entity), "dependency")),
        Kind::Image => ("Dependency", or("container image of", technologies(entity), "container image")),
        Kind::Import => ("Dependency", or("import for", technologies(entity), "import")),
        Kind::Tool => ("Dependency", "set up here".to_owned()),
        Kind::Function => ("Component", if entity.owner.is_some() { "method" } else { "function" }.to_owned()),
        Kind::Type => ("Component", "type".to_owned()),
        Kind::Constant => ("Component", "constant".to_owned()),
        Kind::Interface => ("Interface", "interface".to_owned()),
        Kind::Route => ("Interface", "route".to_owned()),
        Kind::Table => {
            let mut columns = of_kind(&[Kind::Column]);
            columns.retain(|column| column.owner.as_ref() == Some(&entity.name));
            ("Interface", or("table with", names(columns), "table"))
        }
        Kind::Column => ("Interface", "column".to_owned()),
        Kind::TableUse => ("Interface", "use of the table".to_owned()),
        Kind::Variable => ("Interface", "environment variable".to_owned()),
    };
    let name = match &entity.owner {
        _ if entity.kind == Kind::File => path.rsplit('/').next().unwrap_or(path).to_owned(),
        Some(owner) => format!("{owner}.{}", entity.name),
        None => entity.name.clone(),
    };
    Match {
        entity_type: entity_type.to_owned(),
        name,
        description,
        file: path.to_owned(),
        line: entity.line,
        confidence: hit.confidence,
        relationships: Vec::new(),
        is_from_cortex: false,
    }
}

/// With the other files that use the entity, or its file.
pub(super) fn linked(search: &Search<'_>, hit: &Hit) -> Result<Match> {
    let index = search.index;
    let entity = hit.entity();
    let path = &hit.file.path;
    let (relation, mut users) = match entity.kind {
        Kind::Package => {
            let by_name = index.having([Term::ImportsPackage(&entity::package_name(&entity.name))])?;
            // `psycopg2-binary` is imported by another name.
            let by_technology = entity.technologies.iter().take(1).map(|key| Term::Imports(*key));
            ("imported by", if by_name.is_empty() { index.having(by_technology)? } else { by_name })
        }
        Kind::Image => ("used by", index.having(entity.technologies.iter().map(|key| Term::Imports(*key)))?),
        Kind::Table | Kind::TableUse => ("used by", index.having([Term::UsesTable(&entity.name)])?),
        Kind::Column => ("its table is used by", index.having(entity.owner.as_deref().map(Term::UsesTable))?),
        Kind::Variable => ("also in", index.having([Term::UsesVariable(&entity.name)])?),
        _ => {
            let go_module =
                |path: &str| index.file(index.id(path).ok()??, false).ok()?.entities.into_iter().next()?.owner;
            (
                "its file is imported by",
                index.having(links::keys(path, go_module).iter().map(|key| Term::ImportsModule(key)))?,
            )
        }
    };
    let own = index.id(path)?;
    users.retain(|id| Some(*id) != own);
    // Ids follow the order in which threads finished, and paths do not.
    let mut paths = users
        .iter()
        .take(1000)
        .map(|id| Ok((search.tests.contains(id), index.path_of(*id)?)))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    let paths = list(paths.into_iter().map(|(_, path)| path).collect(), users.len());
    let relationships = (!users.is_empty()).then(|| format!("{relation} {paths}")).into_iter().collect();
    Ok(Match { relationships, ..plain(hit) })
}

fn technologies(entity: &Entity) -> String {
    let named = |key: &u64| Technology::all().find(|technology| entity::key(*technology) == *key);
    entity.technologies.iter().filter_map(named).map(Technology::name).collect::<Vec<_>>().join(", ")
}

fn list(mut items: Vec<String>, total: usize) -> String {
    items.truncate(LISTED);
    let more = if total > LISTED { format!(" and {} more", total - LISTED) } else { String::new() };
    items.join(", ") + &more
}
