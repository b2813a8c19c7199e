//! Making a bundle from files or a website, and checking one.

use std::path::{Path, PathBuf};

use forge_base::Problem;
use forge_docs::Progress;
use forge_docs::crawl::{Access, Crawl, Crawled, Settings, Sources};
use forge_docs::okf::{self, Import, Imported, Output, Summary, Timestamps};
use forge_net::Network;

use crate::Context;

/// An `--out`.
pub struct OutputFolder {
    pub path: PathBuf,
    /// Replace the folder if it is not empty.
    pub force: bool,
    /// Replace it even if it holds the input, the project or the user's home.
    pub allow_unsafe: bool,
}

impl OutputFolder {
    /// With the places that `force` must not replace.
    pub(super) fn guarded(&self, context: &Context) -> Output {
        let memory = context.store_if_any().ok().flatten().map(|store| store.project().forge_directory());
        let places = [
            ("the home directory", context.home.user.clone()),
            ("Forge's own folder", context.home.forge.clone()),
            ("the folder of documentation sources", context.home.okfy.clone()),
            ("the list of documentation sources", context.home.okfy.as_ref().map(|home| home.join("sources"))),
            ("the project's memory", memory.clone()),
            ("the project's records", memory.map(|folder| folder.join("model"))),
        ];
        Output {
            folder: self.path.clone(),
            working_directory: context.directory.clone(),
            force: self.force,
            allow_unsafe: self.allow_unsafe,
            protected: places.into_iter().filter_map(|(name, path)| Some((name, path?))).collect(),
        }
    }
}

/// One crawl of a site that is not registered.
pub struct Crawling {
    pub url: String,
    pub settings: Settings,
    /// Instead of the address.
    pub title: Option<String>,
    pub timestamps: Timestamps,
    /// Without it, nothing is written.
    pub out: Option<OutputFolder>,
}

pub fn import(
    context: &Context,
    import: &Import,
    out: &OutputFolder,
    progress: &dyn Fn(Progress),
) -> Result<Imported, Problem> {
    import.run(&out.guarded(context), progress)
}

pub fn crawl(
    context: &Context,
    job: &Crawling,
    network: Network,
    progress: &dyn Fn(Progress),
) -> Result<Crawled, Problem> {
    let crawl = Crawl { url: &job.url, settings: &job.settings, access: &Access::new(network) };
    let Some(out) = &job.out else { return crawl.run(progress) };
    let now = (job.timestamps == Timestamps::OfChange).then(|| (context.options.clock)());
    crawl.write(&out.guarded(context), job.title.as_ref().unwrap_or(&job.url), now, progress)
}

pub fn validate(context: &Context, target: &Path) -> Summary {
    okf::validate(&folder_or_bundle(context, target))
}

pub fn inspect(context: &Context, target: &Path) -> Result<Summary, Problem> {
    okf::inspect(&folder_or_bundle(context, target))
}

/// The folder of that name if there is one, and otherwise the bundle of such a source.
fn folder_or_bundle(context: &Context, word: &Path) -> PathBuf {
    let folder = context.directory.join(word);
    let bundle = || Some(Sources::of(&context.home).ok()?.find(word.to_str()?)?.bundle());
    if folder.is_dir() { folder } else { bundle().unwrap_or(folder) }
}
