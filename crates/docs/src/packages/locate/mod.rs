//! Finding where a dependency is installed, as its own tools would.

mod cargo;
mod go;
mod npm;
pub(super) mod python;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use forge_base::budget::line;
use forge_base::{Problem, files, text};
use forge_syntax::{Dependency, Ecosystem};
use walkdir::WalkDir;

use super::Packages;
use crate::Result;

const MANIFESTS: [&str; 6] = ["package.json", "pyproject.toml", "requirements.txt", "Pipfile", "Cargo.toml", "go.mod"];
/// A workspace's members are looked for this far down, and in so many folders.
const MEMBER_DEPTH: usize = 4;
const MOST_FOLDERS: usize = 5000;

/// Where package managers keep what they install outside a project.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    cargo_home: Option<PathBuf>,
    go_modules: Option<PathBuf>,
    /// The Python environments that are active.
    python: Vec<PathBuf>,
}

impl Environment {
    /// `variable` looks up an environment variable by name.
    pub fn resolve(variable: &dyn Fn(&str) -> Option<OsString>, home: Option<&Path>) -> Self {
        let path = |name: &str| variable(name).map(PathBuf::from).filter(|path| path.is_absolute());
        let go_path =
            variable("GOPATH").and_then(|paths| std::env::split_paths(&paths).find(|path| path.is_absolute()));
        Self {
            cargo_home: path("CARGO_HOME").or(home.map(|home| home.join(".cargo"))),
            go_modules: path("GOMODCACHE")
                .or(go_path.or(home.map(|home| home.join("go"))).map(|it| it.join("pkg/mod"))),
            python: ["UV_PROJECT_ENVIRONMENT", "VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(path).collect(),
        }
    }
}

pub(super) struct Installed {
    pub(super) ecosystem: Ecosystem,
    pub(super) name: String,
    pub(super) version: String,
    pub(super) root: PathBuf,
    /// The list of its files, where the root holds other packages too.
    pub(super) record: Option<PathBuf>,
    /// Tells it from a fork of the same name and version.
    pub(super) identity: String,
    /// Its files can change while its version does not, as in a workspace.
    pub(super) is_local: bool,
}

impl Installed {
    fn new(ecosystem: Ecosystem, name: &str, version: &str, root: PathBuf, identity: &str) -> Self {
        let [name, version] = [name, version].map(|text| line(text, 200).replace([':', '#'], "-"));
        let identity = format!("{} {identity}", ecosystem.name());
        Self { ecosystem, name, version, root, record: None, identity, is_local: false }
    }

    fn local(self) -> Self {
        Self { identity: self.root.display().to_string(), is_local: true, ..self }
    }

    pub(super) fn label(&self) -> String {
        format!("{}@{}", self.name, self.version)
    }
}

/// An error says that it is locked, and not downloaded.
type Finder = fn(&Environment, &Path, &str) -> Option<Result<Vec<Installed>>>;

/// At least one. The nearest folder that has any counts, and after those the workspace's members.
pub(super) fn find(packages: &Packages<'_>, given: &str) -> Result<Vec<Installed>> {
    let given = given.trim();
    let (name, version) = given.rsplit_once('@').filter(|(name, _)| !name.is_empty()).unzip();
    let name = name.unwrap_or(given);
    let is_safe = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':']);
    let mut missing = None;
    let mut in_folder = |folder: &Path| {
        let finders: [Finder; 4] = [npm::find, python::find, cargo::find, go::find];
        let found = finders.into_iter().filter_map(|find| find(packages.environment, folder, name));
        let found = found.filter_map(|found| found.map_err(|problem| missing = missing.take().or(Some(problem))).ok());
        Some(found.flatten().collect::<Vec<_>>()).filter(|found| !found.is_empty())
    };
    let active =
        || packages.environment.python.iter().find_map(|it| python::in_environment(it, name)).map(|it| vec![it]);
    let mut search = || {
        (above(packages).find_map(&mut in_folder))
            .or_else(active)
            .or_else(|| members(packages.root).find_map(|folder| in_folder(&folder)))
    };
    let found = name.split('/').all(is_safe).then(&mut search).flatten().ok_or_else(|| {
        missing.unwrap_or_else(|| {
            Problem::new(format!("`{}` is not installed in this project", line(given, 200))).with_hint(
                "check the name, and install the dependencies; Forge looks in node_modules, Python environments, Cargo.lock and go.mod",
            )
        })
    })?;
    match version
        .filter(|version| !found[0].version.trim_start_matches('v').starts_with(version.trim_start_matches('v')))
    {
        Some(_) => Err(Problem::new(format!("`{}` is installed, not `{}`", found[0].label(), line(given, 200)))
            .with_hint("leave the version out")),
        None => Ok(found),
    }
}

/// From the working directory up to the top of its repository.
fn above<'a>(packages: &Packages<'a>) -> impl Iterator<Item = &'a Path> {
    let top = packages.root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(packages.root);
    packages.directory.ancestors().take_while(move |folder| folder.starts_with(top))
}

/// The folders below `root` that have a manifest, the shallowest first.
fn members(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_entered = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_aside = name.starts_with('.') || ["node_modules", "target", "vendor", "venv"].contains(&&*name);
        entry.file_type().is_dir() && !is_aside
    };
    let walk = WalkDir::new(root).min_depth(1).max_depth(MEMBER_DEPTH).sort_by_file_name().into_iter();
    let folders = walk.filter_entry(is_entered).flatten().take(MOST_FOLDERS).map(walkdir::DirEntry::into_path);
    let mut folders: Vec<PathBuf> = folders.filter(|folder| has_manifest(folder)).collect();
    folders.sort_by_key(|folder| folder.iter().count());
    folders.into_iter()
}

pub fn has_manifest(folder: &Path) -> bool {
    MANIFESTS.iter().any(|name| folder.join(name).is_file())
}

/// Whether a manifest of the project asks for it.
pub(super) fn is_direct(packages: &Packages<'_>, name: &str) -> bool {
    let is_it = |dependency: &Dependency| super::index::key(&dependency.name) == super::index::key(name);
    let asks = |folder: &Path| {
        let facts = MANIFESTS.iter().filter_map(|name| forge_syntax::read(name, &read(&folder.join(name))?).ok());
        facts.into_iter().any(|facts| facts.dependencies.iter().any(is_it))
    };
    above(packages).any(asks) || members(packages.root).any(|folder| asks(&folder))
}

/// What people call a Go module: `chi` for `github.com/go-chi/chi/v5`. Any other name is whole.
pub(super) fn short_name(name: &str) -> &str {
    let is_major = |part: &&str| part.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let is_module = name.split_once('/').is_some_and(|(host, _)| host.contains('.') && !host.starts_with('@'));
    name.rsplit('/')
        .find(|part| !is_major(part))
        .filter(|_| is_module)
        .map_or(name, |last| last.split(".v").next().unwrap_or(last))
}

fn read(file: &Path) -> Option<String> {
    Some(text::decode(&files::read_file(file).ok()??).ok()?.text.into_owned())
}

/// In the order of their names.
fn children(folder: &Path) -> Vec<PathBuf> {
    let mut children: Vec<PathBuf> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path()).collect();
    children.sort_unstable();
    children
}

fn not_downloaded(name: &str, version: &str, command: &str) -> Problem {
    Problem::new(format!("`{}` is locked, but not downloaded", line(&format!("{name}@{version}"), 200)))
        .with_hint(format!("run `{command}`"))
}
