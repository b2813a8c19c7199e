//! The docs that a command line names.

use std::path::{Path, PathBuf};

use forge_app::Context;
use forge_base::Problem;
use forge_docs::crawl::{Serving, Sources, Website};
use forge_docs::okf::{Source, Workspace};
use forge_store::Config;

use crate::ui::Ui;

#[derive(clap::Args)]
pub(super) struct Targets {
    /// Names of sources, bundles or folders of Markdown [default: the project's attached docs]
    #[arg(value_name = "TARGET", value_hint = clap::ValueHint::DirPath)]
    pub(super) named: Vec<PathBuf>,

    /// Every registered source
    #[arg(long, conflicts_with = "named")]
    pub(super) all: bool,
}

pub(super) struct Target {
    pub(super) source: Source,
    /// Set for a registered source.
    pub(super) website: Option<Website>,
}

impl Target {
    /// The source of that name if there is one, and otherwise a folder that holds docs.
    pub(super) fn of(word: &Path, context: &Context, serving: &Serving) -> Result<Self, Problem> {
        let name = word.to_str().filter(|word| forge_docs::crawl::is_name(word));
        let registered = name.and_then(|name| Some(Sources::of(&context.home).ok()?.get(name)));
        let missing = match registered {
            Some(Ok(website)) => return Ok(Self::of_website(website, serving)),
            Some(Err(unknown)) => {
                Problem { message: format!("`{}` is neither a source nor a folder", word.display()), ..unknown.into() }
            }
            None => Problem::new(format!("`{}` is not a folder", word.display())).with_hint(
                "name a bundle or a folder of Markdown; `forge docs import` makes a bundle from other sources",
            ),
        };
        let source = Source::local(forge_store::resolve_directory(&context.directory, word).map_err(|_| missing)?);
        source.check()?;
        Ok(Self { source, website: None })
    }

    fn of_website(website: Website, serving: &Serving) -> Self {
        Self { source: website.serve(serving), website: Some(website) }
    }
}

impl Targets {
    /// What is named or, if nothing is, the docs attached to this project. There is at least one.
    pub(super) fn resolve(&self, context: &Context, serving: &Serving, ui: &Ui) -> Result<Vec<Target>, Problem> {
        if !self.named.is_empty() {
            return self.named.iter().map(|word| Target::of(word, context, serving)).collect();
        }
        let (targets, nothing): (Vec<Target>, _) = if self.all {
            let all = Sources::of(&context.home)?.all()?.into_iter();
            let nothing = Problem::new("no source is registered").with_hint("`forge docs add NAME URL` registers one");
            (all.map(|website| Target::of_website(website, serving)).collect(), nothing)
        } else {
            let reason = if attached_entries(context).is_empty() {
                "none are attached here"
            } else {
                "none of the attached ones can be used"
            };
            let nothing = Problem::new(format!("no docs are named, and {reason}"))
                .with_hint("name a source or a folder, or attach one to the project with `forge docs attach TARGET`");
            (attached(context, serving, ui)?, nothing)
        };
        if targets.is_empty() { Err(nothing) } else { Ok(targets) }
    }

    pub(super) fn workspace(&self, context: &Context, serving: &Serving, ui: &Ui) -> Result<Workspace, Problem> {
        let sources = self.resolve(context, serving, ui)?.into_iter().map(|target| target.source).collect();
        let workspace = Workspace::new(sources, context.home.forge.as_deref())?;
        if !self.all && !workspace.has_several() {
            return Ok(workspace);
        }
        let registered = Sources::of(&context.home).and_then(|sources| sources.all()).unwrap_or_default();
        Ok(workspace.as_several().with_unserved(registered.into_iter().map(|website| website.name).collect()))
    }
}

/// The folder of that name if there is one, and otherwise the bundle of such a source.
pub(super) fn folder_or_bundle(word: &Path, context: &Context) -> PathBuf {
    let folder = context.directory.join(word);
    let bundle = || Some(Sources::of(&context.home).ok()?.find(word.to_str()?)?.bundle());
    if folder.is_dir() { folder } else { bundle().unwrap_or(folder) }
}

/// What this project lists as attached, usable or not. Empty without a project.
pub(super) fn attached_entries(context: &Context) -> Vec<String> {
    context.store().map(|store| Config::read(store.project()).docs).unwrap_or_default()
}

fn attached(context: &Context, serving: &Serving, ui: &Ui) -> Result<Vec<Target>, Problem> {
    let Some(store) = context.store_if_any()? else { return Ok(Vec::new()) };
    let config = Config::read(store.project());
    ui.warn(&config.problems);
    let (workspace, warnings) = forge_app::docs::attached(store.project(), &config, &context.home, serving);
    ui.warn(&warnings);
    let website = |source: &Source| source.origin.as_ref().and(Sources::of(&context.home).ok())?.find(&source.name);
    Ok(workspace.sources().iter().map(|source| Target { website: website(source), source: source.clone() }).collect())
}
