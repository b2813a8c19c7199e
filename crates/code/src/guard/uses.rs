//! The packages that a file depends on or imports, and whether a rule bans one.

use std::path::Path;

use forge_base::paths::relative;
use forge_language::technology::Technology;
use forge_syntax::{Dependency, Ecosystem, Import, Unparsable};

use crate::guard::check::Kind;
use crate::guard::finding::quoted;
use crate::guard::glob::wildcard;
use crate::guard::paths;
use crate::guard::rule::{Allowance, Target};

pub(crate) struct Use {
    ecosystem: Ecosystem,
    /// The package. Empty for an import of the project's own code.
    name: String,
    is_import: bool,
    /// Each way to name what an import imports, the written one first.
    specifiers: Vec<String>,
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
        Self {
            ecosystem,
            name,
            is_import: false,
            specifiers: Vec::new(),
            technologies: dependency.technologies(),
            line,
        }
    }
}

impl Use {
    pub(crate) fn all_in(root: &Path, path: &str, text: &str) -> Result<Vec<Self>, Unparsable> {
        let facts = forge_syntax::read(path, text)?;
        let lines: Vec<&str> = text.lines().collect();
        let imported = |import: &Import| {
            let Import { ecosystem, line, .. } = *import;
            let name = import.package().filter(|name| ecosystem != Ecosystem::Pypi || !is_own_module(root, path, name));
            let technologies = if name.is_some() { import.technologies() } else { Vec::new() };
            let specifiers = specifiers(import, path, lines.get(line as usize - 1).copied().unwrap_or_default());
            Self {
                ecosystem,
                name: name.unwrap_or_default().to_owned(),
                is_import: true,
                specifiers,
                technologies,
                line,
            }
        };
        Ok(facts.dependencies.iter().map(Self::from).chain(facts.imports.iter().map(imported)).collect())
    }

    pub(crate) fn is_same_package(&self, other: &Self) -> bool {
        self.ecosystem == other.ecosystem
            && self.ecosystem.normalise(&self.name) == other.ecosystem.normalise(&other.name)
    }

    pub(crate) fn breach(&self, target: &Target) -> Option<Breach> {
        let (label, allowance) = match target {
            Target::Check(check) if check.kind == Kind::Import => return self.import_among(&check.values),
            _ if self.name.is_empty() => return None,
            Target::Pattern(_) => return None,
            Target::Check(check) => {
                let is_meant = check.kind == Kind::Dependency && check.values.iter().any(|name| self.is_package(name));
                is_meant.then_some((String::new(), None))?
            }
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
            key: match target {
                _ if !self.is_import => self.ecosystem.normalise(&self.name),
                Target::Check(_) => format!("import {}", self.name),
                _ => String::new(),
            },
            evidence: format!("{what} `{}`{label}", self.name),
            disputed_by: allowance.and_then(|allowance| allowance.disputed_by.clone()),
        })
    }

    fn import_among(&self, patterns: &[String]) -> Option<Breach> {
        let is_named = |specifier: &&String| patterns.iter().any(|pattern| wildcard(pattern, specifier));
        // The shortest, so that one more name from the same module is nothing new.
        let specifier = self.specifiers.iter().filter(is_named).min_by_key(|specifier| specifier.len())?;
        Some(Breach {
            key: specifier.clone(),
            evidence: format!("an import of {}", quoted(&self.specifiers[0])),
            disputed_by: None,
        })
    }

    /// For a `dependency` check. An image is no package, and only a manifest tells whether a package is new.
    fn is_package(&self, pattern: &str) -> bool {
        let own = self.ecosystem.normalise(&self.name);
        let wanted = self.ecosystem.normalise(pattern);
        match self.ecosystem {
            Ecosystem::Docker => false,
            _ if pattern == "*" => !self.is_import,
            _ if wildcard(&wanted, &own) => true,
            Ecosystem::Go | Ecosystem::Maven if wanted.contains('/') => paths::is_within(&own, &wanted),
            Ecosystem::Go | Ecosystem::Maven | Ecosystem::Composer | Ecosystem::Swift => {
                !self.is_import && short_name(&own) == Some(&wanted)
            }
            _ => false,
        }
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
        let has_short_name =
            !self.is_import && matches!(self.ecosystem, Ecosystem::Go | Ecosystem::Maven | Ecosystem::Docker);
        paths::is_within(own.trim_start_matches('@'), banned.trim_start_matches('@'))
            || has_short_name && short_name(&own) == Some(&banned)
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

/// The last part of a name that is not a version.
fn short_name(name: &str) -> Option<&str> {
    name.rsplit('/').find(|part| part.strip_prefix('v').is_none_or(|number| number.parse::<u8>().is_err()))
}

/// The module as it is written, the one that a name is taken from, and the path in the project of a relative one.
fn specifiers(import: &Import, path: &str, line: &str) -> Vec<String> {
    let module = import.module.as_str();
    let separator = match import.ecosystem {
        Ecosystem::Cargo => Some("::"),
        Ecosystem::Maven => Some("."),
        Ecosystem::Pypi if line.trim_start().starts_with("from") => Some("."),
        _ => None,
    };
    let source = separator.and_then(|separator| module.rsplit_once(separator)).map(|(source, _)| source);
    let mut all: Vec<String> =
        [module].into_iter().chain(source.filter(|it| !it.is_empty())).map(str::to_owned).collect();
    let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
    for written in all.clone().iter().filter(|written| written.starts_with('.')) {
        let name = written.trim_start_matches('.');
        let from_here = match import.ecosystem {
            Ecosystem::Pypi => "../".repeat(written.len() - name.len() - 1) + &name.replace('.', "/"),
            _ => written.clone(),
        };
        let Some(in_project) = relative(&format!("{folder}/{from_here}"), Path::new("")) else { continue };
        let bare = [".js", ".mjs", ".jsx", ".ts", ".tsx"].iter().find_map(|ending| in_project.strip_suffix(ending));
        all.extend(bare.map(str::to_owned));
        if import.ecosystem == Ecosystem::Pypi {
            all.push(in_project.replace('/', "."));
        }
        all.push(in_project);
    }
    all
}
