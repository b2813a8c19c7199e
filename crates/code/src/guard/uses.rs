//! The packages that a file depends on or imports, and whether a rule bans one.

use std::path::Path;

use forge_language::technology::Technology;
use forge_syntax::{Dependency, Ecosystem, Import, Unparsable};

use crate::guard::paths;
use crate::guard::rule::{Allowance, Target};

pub(crate) struct Use {
    ecosystem: Ecosystem,
    name: String,
    is_import: bool,
    technologies: Vec<Technology>,
    pub(crate) line: u32,
}

/// How a use breaks a rule.
pub(crate) struct Breach {
    /// Equal for two uses of which the second is nothing new.
    pub(crate) key: String,
    pub(crate) evidence: String,
    pub(crate) disputed_by: Option<String>,
}

impl From<&Dependency> for Use {
    fn from(dependency: &Dependency) -> Self {
        let Dependency { ecosystem, name, line, .. } = dependency.clone();
        Self { ecosystem, name, is_import: false, technologies: dependency.technologies(), line }
    }
}

impl Use {
    pub(crate) fn all_in(root: &Path, path: &str, text: &str) -> Result<Vec<Self>, Unparsable> {
        let facts = forge_syntax::read(path, text)?;
        let imported = |import: &Import| {
            let name = import
                .package()
                .filter(|name| import.ecosystem != Ecosystem::Pypi || !is_own_module(root, path, name))?;
            let Import { ecosystem, line, .. } = *import;
            Some(Self { ecosystem, name: name.to_owned(), is_import: true, technologies: import.technologies(), line })
        };
        Ok(facts.dependencies.iter().map(Self::from).chain(facts.imports.iter().filter_map(imported)).collect())
    }

    pub(crate) fn is_same_package(&self, other: &Self) -> bool {
        self.ecosystem == other.ecosystem
            && self.ecosystem.normalise(&self.name) == other.ecosystem.normalise(&other.name)
    }

    pub(crate) fn breach(&self, target: &Target) -> Option<Breach> {
        let (label, allowance) = match target {
            Target::Pattern(_) => return None,
            Target::Package(name) => self.is_named(name).then_some((String::new(), None))?,
            Target::Technology { name, has_parts, allowances } => {
                let is_banned = |it: &Technology| it.name() == name;
                let own = self.technologies.iter().find(|it| is_banned(it));
                let part = || self.technologies.iter().find(|it| *has_parts && it.with_wholes().iter().any(is_banned));
                let label = match own {
                    Some(_) => format!(" ({name})"),
                    None => format!(" ({}, which means {name})", part()?.name()),
                };
                (label, allowances.iter().find(|allowance| self.is_allowed(allowance, name)))
            }
        };
        if allowance.is_some_and(|allowance| allowance.disputed_by.is_none()) {
            return None;
        }
        let what = match self.ecosystem {
            _ if self.is_import => "an import of",
            Ecosystem::Docker => "the image",
            _ => "the dependency",
        };
        Some(Breach {
            key: if self.is_import { String::new() } else { self.ecosystem.normalise(&self.name) },
            evidence: format!("{what} `{}`{label}", self.name),
            disputed_by: allowance.and_then(|allowance| allowance.disputed_by.clone()),
        })
    }

    fn is_allowed(&self, allowance: &Allowance, banned: &str) -> bool {
        let wholes =
            |technology: &Technology| technology.with_wholes().into_iter().map(Technology::name).collect::<Vec<_>>();
        // Choosing AWS allows each of its services, and choosing S3 allows that and the SDK that they share.
        let is_needed = |technology: &Technology| {
            allowance.technologies.iter().any(|name| name == technology.name())
                || wholes(technology).contains(&&*allowance.technologies[0])
        };
        (allowance.covers_images || self.ecosystem != Ecosystem::Docker)
            && self.technologies.iter().filter(|it| wholes(it).contains(&banned)).all(is_needed)
    }

    /// Go modules, Maven artifacts and images also go by the last part of their name, and npm's packages by their scope.
    fn is_named(&self, banned: &str) -> bool {
        let own = self.ecosystem.normalise(&self.name);
        let banned = self.ecosystem.normalise(banned);
        let is_version = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
        let has_short_name = match self.ecosystem {
            Ecosystem::Go | Ecosystem::Maven | Ecosystem::Docker => !self.is_import,
            Ecosystem::Npm | Ecosystem::Pypi | Ecosystem::Cargo => false,
        };
        paths::is_within(own.trim_start_matches('@'), banned.trim_start_matches('@'))
            || has_short_name && own.rsplit('/').find(|part| !is_version(part)) == Some(&banned)
    }
}

/// Python's `import kafka` may mean a module of the project.
fn is_own_module(root: &Path, path: &str, name: &str) -> bool {
    let file = root.join(path);
    // Inside a package, a neighbour needs its full name or a dot.
    let beside = file.parent().filter(|folder| !folder.join("__init__.py").exists());
    let modules = |folder: &Path| [folder.join(format!("{name}.py")), folder.join(name).join("__init__.py")];
    [root, &root.join("src")]
        .into_iter()
        .chain(beside)
        .flat_map(modules)
        .any(|module| module != file && module.is_file())
}
