//! The user's registered websites.

use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_base::Problem;
use forge_docs::Progress;
use forge_docs::crawl::{Access, Overview, Refresh, Registration, Sources, Status, Update};
use forge_docs::okf::{self, Summary};
use forge_net::Network;

use super::bundles::OutputFolder;
use crate::Context;

pub struct NewSource {
    pub registration: Registration,
    /// Where the bundle goes, instead of the source's folder.
    pub bundle: Option<PathBuf>,
    /// Replace a source of that name, and a folder that is not empty.
    pub force: bool,
}

pub struct UpdateOptions {
    /// Replace the bundle even if the site has lost most of its pages.
    pub force: bool,
    pub dry_run: bool,
}

pub struct Updated {
    /// The source afterwards.
    pub source: Overview,
    /// How this refresh ended.
    pub status: Status,
    /// The crawl's outcome; `None` if another process was refreshing the source.
    pub outcome: Result<Option<Update>, Problem>,
}

pub enum Checked {
    Source(Box<Overview>),
    Folder { summary: Box<Summary>, warnings: Vec<Problem> },
}

/// Registers a website and crawls it. If only the crawl fails, a new source stays registered, and one that `force`
/// would have replaced stays as it was.
pub fn add(
    context: &Context,
    new: &NewSource,
    network: Network,
    progress: &dyn Fn(Progress),
) -> Result<(Overview, Result<Update, Problem>), Problem> {
    let clock = &*context.options.clock;
    let out = new.bundle.clone().map(|path| OutputFolder { path, force: new.force, allow_unsafe: false });
    let output = out.map(|out| out.guarded(context));
    let refresh = Refresh { access: &Access::new(network), clock, progress, force: new.force, dry_run: false };
    let (website, update) = Sources::of(&context.home)?.add(&new.registration, output.as_ref(), &refresh)?;
    Ok((website.overview(clock(), Some(Duration::MAX)), update))
}

/// Refreshes a source now.
pub fn update(
    context: &Context,
    name: &str,
    UpdateOptions { force, dry_run }: UpdateOptions,
    network: Network,
    progress: &dyn Fn(Progress),
) -> Result<Updated, Problem> {
    let clock = &*context.options.clock;
    let website = Sources::of(&context.home)?.get(name)?;
    let outcome = website.refresh(&Refresh { access: &Access::new(network), clock, progress, force, dry_run });
    let source = website.overview(clock(), None);
    let status = match &outcome {
        Ok(Some(_)) if dry_run => source.status,
        Ok(Some(_)) if source.last_error.is_some() => source.status,
        Ok(Some(_)) => Status::Fresh,
        Ok(None) => Status::Refreshing,
        Err(_) => Status::Failed,
    };
    Ok(Updated { source, status, outcome })
}

/// Deletes a source with its own bundle, and says whether there was one.
pub fn remove(context: &Context, name: &str) -> Result<bool, Problem> {
    Sources::of(&context.home)?.remove(name)
}

pub fn sources(context: &Context) -> Result<Vec<Overview>, Problem> {
    let all = Sources::of(&context.home)?.all()?;
    Ok(all.iter().map(|website| website.overview((context.options.clock)(), None)).collect())
}

/// Validates a folder, or says how fresh and valid a source is. `max_age` overrides the source's own.
pub fn check(context: &Context, target: &Path, max_age: Option<Duration>) -> Result<Checked, Problem> {
    let folder = context.directory.join(target);
    let website = Sources::of(&context.home).and_then(|sources| sources.get(&target.to_string_lossy()));
    if !folder.exists() && target.components().count() <= 1 {
        return Ok(Checked::Source(Box::new(website?.check((context.options.clock)(), max_age)?)));
    }
    let mut warnings = Vec::new();
    if website.is_ok() {
        let message = format!("`{}` is both a folder here and a source; the folder is checked", target.display());
        warnings.push(Problem::new(message).with_hint("for the source, run this elsewhere, as with `-C ~`"));
    }
    Ok(Checked::Folder { summary: Box::new(okf::validate(&folder)), warnings })
}
