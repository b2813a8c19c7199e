//! Which technology a package, an import or a container image stands for.

use std::collections::HashMap;
use std::sync::OnceLock;

use crate::technology::Technology;

const SOURCE: &str = include_str!("../data/packages.txt");
/// Changes with the table. Anything that caches what it found there should depend on it.
pub const DIGEST: u64 = crate::hash(0, SOURCE);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ecosystem {
    Npm,
    Pypi,
    Cargo,
    Go,
    Maven,
    Docker,
    Gem,
    Composer,
    NuGet,
    Hex,
    Pub,
    Swift,
}

impl Ecosystem {
    pub const ALL: [Self; 12] = [
        Self::Npm,
        Self::Pypi,
        Self::Cargo,
        Self::Go,
        Self::Maven,
        Self::Docker,
        Self::Gem,
        Self::Composer,
        Self::NuGet,
        Self::Hex,
        Self::Pub,
        Self::Swift,
    ];

    pub fn name(self) -> &'static str {
        ["npm", "pypi", "cargo", "go", "maven", "docker", "gem", "composer", "nuget", "hex", "pub", "swift"]
            [self as usize]
    }

    /// One spelling for all that name the same package or module, with `/` between its parts.
    pub fn normalise(self, name: &str) -> String {
        let name = name.to_ascii_lowercase();
        match self {
            Self::Npm => match name.strip_prefix("@types/") {
                Some(typed) if typed.contains("__") => format!("@{}", typed.replace("__", "/")),
                typed => typed.unwrap_or(&name).to_owned(),
            },
            Self::Pypi => name.replace('_', "-").replace('.', "/"),
            Self::Cargo => name.replace('_', "-").replace("::", "/"),
            Self::Maven | Self::NuGet => name.replace(['.', ':'], "/"),
            Self::Go | Self::Docker | Self::Gem | Self::Composer | Self::Hex | Self::Pub | Self::Swift => name,
        }
    }
}

/// One ecosystem's names, each with the name of its technology.
#[derive(Default)]
struct Table {
    whole: HashMap<String, Vec<&'static str>>,
    prefixes: Vec<(String, &'static str)>,
}

/// Each is built on first use: a hook that looks at one file pays for one ecosystem.
static TABLES: [OnceLock<Table>; Ecosystem::ALL.len()] = [const { OnceLock::new() }; Ecosystem::ALL.len()];

/// Each line's technology, ecosystem and names.
fn entries() -> impl Iterator<Item = (&'static str, &'static str, &'static str)> {
    let mut technology = "";
    SOURCE.lines().filter(|line| !line.starts_with('#')).filter_map(move |line| {
        let Some(names) = line.strip_prefix("  ") else {
            technology = line;
            return None;
        };
        names.split_once(' ').map(|(ecosystem, names)| (technology, ecosystem, names))
    })
}

fn table(ecosystem: Ecosystem) -> Table {
    let mut table = Table::default();
    for (technology, _, names) in entries().filter(|entry| entry.1 == ecosystem.name()) {
        for name in names.split(' ') {
            match name.strip_suffix('*') {
                Some(prefix) => table.prefixes.push((ecosystem.normalise(prefix), technology)),
                None => table.whole.entry(ecosystem.normalise(name)).or_default().push(technology),
            }
        }
    }
    table
}

/// The technologies that a package, an import path or an image stands for.
///
/// `name` has no version or tag. A feature or an extra follows a slash, as in `sqlx/postgres`. Only listed names count:
/// one that merely holds a technology's name gives nothing.
pub fn technologies(ecosystem: Ecosystem, name: &str) -> Vec<Technology> {
    let table = TABLES[ecosystem as usize].get_or_init(|| table(ecosystem));
    let written = name;
    let name = ecosystem.normalise(name);
    let cuts = name.rmatch_indices('/').map(|(at, _)| at);
    let mut forms = vec![name.clone()];
    match ecosystem {
        // Anyone may publish an image of a program, under any registry.
        Ecosystem::Docker => forms.extend(cuts.rev().map(|at| name[at + 1..].to_owned())),
        _ => forms.extend(cuts.map(|at| name[..at].to_owned())),
    }
    if ecosystem == Ecosystem::Pypi && ["google.", "azure."].iter().any(|space| written.starts_with(space)) {
        // `google.cloud.storage` comes from `google-cloud-storage`.
        forms = forms.into_iter().flat_map(|form| [form.replace('/', "-"), form]).collect();
    }
    let mut found = Vec::new();
    for form in &forms {
        let whole = table.whole.get(form).into_iter().flatten();
        let by_prefix = table.prefixes.iter().filter(|(prefix, _)| form.starts_with(prefix)).map(|(_, name)| name);
        for technology in whole.chain(by_prefix).filter_map(|name| Technology::named(name)) {
            if !found.contains(&technology) {
                found.push(technology);
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::Ecosystem::*;
    use super::*;

    #[test]
    fn packages_imports_and_images_lead_to_their_technology() {
        for (ecosystem, name, expected) in [
            (Npm, "mysql2/promise", "MySQL"),
            (Npm, "@types/pg", "PostgreSQL"),
            (Npm, "@aws-sdk/client-s3", "Amazon S3, AWS"),
            (Npm, "firebase/firestore", "Firestore, Firebase"),
            (Pypi, "Psycopg2_Binary", "PostgreSQL"),
            (Pypi, "MySQLdb.cursors", "MySQL"),
            (Pypi, "google.cloud.storage.Client", "Google Cloud, Google Cloud Storage"),
            (Pypi, "celery/redis", "Redis, Celery"),
            (Cargo, "tokio_postgres::NoTls", "PostgreSQL"),
            (Go, "github.com/jackc/pgx/v5/pgxpool", "PostgreSQL"),
            (Maven, "org.springframework.boot:spring-boot-starter-data-redis", "Redis, Spring Boot"),
            (Maven, "com.mongodb.client.MongoClient", "MongoDB"),
            (Docker, "docker.io/bitnami/postgresql", "PostgreSQL"),
            (Docker, "mcr.microsoft.com/mssql/server", "SQL Server"),
            (Npm, "reactive", ""),
            (Pypi, "redistribute", ""),
            (Go, "github.com/onsi/ginkgo/v2", ""),
            (Go, "example.org/app/redis", ""),
            (Docker, "redis/my-app", ""),
        ] {
            let found: Vec<_> = technologies(ecosystem, name).into_iter().map(Technology::name).collect();
            assert_eq!(found.join(", "), expected, "{name}");
        }
    }

    #[test]
    fn every_entry_names_a_technology_and_an_ecosystem() {
        assert!(entries().count() > 500);
        for (technology, ecosystem, _) in entries() {
            assert_eq!(Technology::named(technology).map(Technology::name), Some(technology));
            assert!(Ecosystem::ALL.iter().any(|known| known.name() == ecosystem), "{technology}: {ecosystem}");
        }
    }
}
