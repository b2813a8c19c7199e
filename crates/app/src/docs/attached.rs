//! The docs that a project has attached.

use std::path::Path;

use forge_base::{Problem, budget};
use forge_docs::crawl::{self, Serving, Sources};
use forge_docs::library::{Library, Source};
use forge_docs::okf::{self, Issue, Search};
use forge_store::{Config, Home, Project};

use super::setup::shell_word;
use crate::Context;

pub struct Attached {
    /// As the configuration lists it.
    pub entry: String,
    pub name: String,
    pub concept_count: usize,
    pub is_new: bool,
    pub left_out: Vec<Issue>,
}

/// Makes a folder or a source part of the project's memory.
pub fn attach(context: &Context, target: &Path) -> Result<Attached, Problem> {
    let store = context.store()?;
    let project = store.project();
    let given = named(context, target, &Serving::default())?;
    let entry = if given.is_website() { Some(given.name.clone()) } else { entry_for(project, &given.folder) };
    let entry = entry.ok_or_else(|| {
        let command =
            format!("forge docs import {} --out vendor/{}", shell_word(&target.to_string_lossy()), given.name);
        Problem::new(format!("`{}` is outside the project, where a clone would not find it", target.display()))
            .with_hint(format!("bring it in with `{command}`, or serve it by itself with `forge docs serve`"))
    })?;
    let source_of = |entry: &str| source(project, entry, &context.home, &Serving::default());
    let source = source_of(&entry)?;
    let listed = Config::read(project).docs.into_iter().filter_map(|other| source_of(&other).ok());
    let (same, others): (Vec<_>, Vec<_>) = listed.partition(|other| other.folder == source.folder);

    // This builds the index, so that an agent's first search need not.
    let mut library = Library::new([others, vec![source.clone()]].concat(), context.home.forge.as_deref())?;
    let concept_count = library.search(&Search { source: Some(&source.name), ..Search::default() })?.total;
    if same.is_empty() {
        Config::set_attached(&store, &entry, true)?;
    }
    let left_out = okf::left_out(&source.folder)?;
    Ok(Attached { left_out, entry, name: source.name, concept_count, is_new: same.is_empty() })
}

/// Takes docs off the project's list, and returns their entry.
pub fn detach(context: &Context, target: &Path) -> Result<String, Problem> {
    let store = context.store()?;
    let root = store.project().root();
    let attached = Config::read(store.project()).docs;
    let folder = context.directory.join(target);
    let real = folder.canonicalize().ok();
    // The folder may be gone, and then only its spelling can match.
    let is_meant = |entry: &&String| {
        let path = root.join(entry);
        path == folder || path == root.join(target) || real.is_some() && path.canonicalize().ok() == real
    };
    // A source and a folder can share a name, and then only the exact spelling tells them apart.
    let as_typed = attached.iter().find(|entry| target.as_os_str() == entry.as_str());
    let entry = as_typed.or_else(|| attached.iter().find(is_meant)).ok_or_else(|| {
        let hint = match attached.as_slice() {
            [] => "no docs are".to_owned(),
            all => format!("these are: `{}`", all.join("`, `")),
        };
        Problem::new(format!("`{}` is not attached", target.display())).with_hint(hint)
    })?;
    Config::set_attached(&store, entry, false)?;
    Ok(entry.clone())
}

/// What this project lists as attached, usable or not. Empty without a project.
pub fn attached_entries(context: &Context) -> Vec<String> {
    context.store().map(|store| Config::read(store.project()).docs).unwrap_or_default()
}

/// As [`attached`], or `None` if there are none. Trouble with the project is left to the calls that need it.
pub fn attached_here(context: &Context, serving: &Serving) -> Option<(Library, Vec<Problem>)> {
    let store = context.store_if_any().ok()??;
    let config = Some(Config::read(store.project())).filter(|config| !config.docs.is_empty())?;
    Some(attached(store.project(), &config, &context.home, serving))
}

/// The attached docs that can be used, and a warning for each that cannot. Websites are served as `serving` says.
pub fn attached(project: &Project, config: &Config, home: &Home, serving: &Serving) -> (Library, Vec<Problem>) {
    let mut sources = Vec::<Source>::new();
    let mut warnings = Vec::new();
    for entry in &config.docs {
        match source(project, entry, home, serving) {
            Ok(source) if sources.iter().all(|known| known.name != source.name) => sources.push(source),
            Ok(source) => warnings.push(unusable(entry, &format!("another is already called `{}`", source.name))),
            Err(problem) => warnings.push(problem),
        }
    }
    (Library::new(sources, home.forge.as_deref()).expect("distinct names"), warnings)
}

/// What a user's word names: the source of that name if there is one, and otherwise a folder that holds docs.
pub(super) fn named(context: &Context, word: &Path, serving: &Serving) -> Result<Source, Problem> {
    let name = word.to_str().filter(|word| crawl::is_name(word));
    let missing = match name.and_then(|name| Some(Sources::of(&context.home).ok()?.get(name))) {
        Some(Ok(website)) => return Ok(Source::of_website(website, serving)),
        Some(Err(unknown)) => {
            Problem { message: format!("`{}` is neither a source nor a folder", word.display()), ..unknown }
        }
        None => Problem::new(format!("`{}` is not a folder", word.display()))
            .with_hint("name a bundle or a folder of Markdown; `forge docs import` makes a bundle from other sources"),
    };
    let source = Source::local(context.enter(Some(word)).map_err(|_| missing)?.directory);
    source.check()?;
    Ok(source)
}

/// The source that an entry of the configuration names. The file comes with the repository, so it cannot name a folder
/// outside it, nor a host: only a website that the user has registered.
fn source(project: &Project, entry: &str, home: &Home, serving: &Serving) -> Result<Source, Problem> {
    if let Some(website) = Sources::of(home).ok().and_then(|sources| sources.find(entry)) {
        return Ok(Source::of_website(website, serving));
    }
    let folder = project.root().join(entry);
    if !folder.is_dir() && crawl::is_name(entry) {
        let hint = format!("`forge docs add {entry} URL` registers it, and `forge docs detach` takes it off the list");
        return Err(unusable(entry, "you have no source of that name").with_hint(hint));
    }
    if !folder.is_dir() {
        return Err(unusable(entry, "there is no such folder"));
    }
    let entry = entry_for(project, &folder).ok_or_else(|| unusable(entry, "it is outside the project"))?;
    Ok(match entry.strip_prefix("./") {
        Some(path) => Source::named(path, project.root().join(path)),
        None => Source::local(project.root().to_owned()),
    })
}

/// How the configuration names a folder of the project: `.` or `./path`. `None` if it is outside, links resolved.
fn entry_for(project: &Project, folder: &Path) -> Option<String> {
    let folder = folder.canonicalize().ok()?;
    let inside = folder.strip_prefix(project.root().canonicalize().ok()?).ok()?;
    Some(inside.iter().fold(".".to_owned(), |entry, part| format!("{entry}/{}", part.to_string_lossy())))
}

fn unusable(entry: &str, reason: &str) -> Problem {
    let entry = budget::line(entry, 200);
    Problem::new(format!("the attached docs `{entry}` are left out: {reason}"))
        .with_hint("`forge docs detach` takes them off the list")
}
