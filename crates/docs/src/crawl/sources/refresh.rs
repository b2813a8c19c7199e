//! Registering a website, and replacing its bundle with one that is no worse.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_base::files::replace_file;
use forge_base::time;
use fs_err as fs;
use jiff::Timestamp;
use serde::Serialize;

use super::files::{self, Failure, Figures, Manifest, State};
use super::{Lock, Sources, Status, Website};
use crate::crawl::crawler::{Access, Crawl, Earlier, Ledger, Progress, Report, start_address};
use crate::crawl::error::{Error, Result};
use crate::crawl::settings::{Policy, Settings};
use crate::okf::{Mirror, Output, WebPage};

/// Forge's own file beside OKFy's: what makes the next crawl's requests conditional.
const LEDGER: &str = "forge-pages.json";
/// Any longer would put the next refresh past the end of the calendar.
const MAX_INTERVAL_SECONDS: u64 = 1000 * 365 * 24 * 60 * 60;

#[derive(Clone, Copy)]
pub struct Refresh<'a> {
    pub access: &'a Access,
    pub clock: &'a dyn Fn() -> Timestamp,
    pub progress: &'a dyn Fn(Progress),
    /// Replace what is there: a source of the same name, a far larger bundle, or other files in the bundle's folder.
    pub force: bool,
    /// Crawl and compare, but write nothing.
    pub dry_run: bool,
}

impl<'a> Refresh<'a> {
    pub fn new(access: &'a Access, clock: &'a dyn Fn() -> Timestamp, progress: &'a dyn Fn(Progress)) -> Self {
        Self { access, clock, progress, force: false, dry_run: false }
    }
}

pub struct Registration<'a> {
    pub name: &'a str,
    pub url: &'a str,
    pub settings: Settings,
    pub policy: Policy,
    /// Where the bundle goes, instead of the source's folder.
    pub output: Option<Output>,
}

pub struct Update {
    pub report: Report,
    pub changes: Changes,
    pub old_concept_count: usize,
    /// The address of each page of the new bundle, in the order of the crawl.
    pub pages: Vec<String>,
}

/// The addresses of the pages whose files differ.
#[derive(Debug, Default, Serialize)]
pub struct Changes {
    pub added: Vec<String>,
    pub changed: Vec<String>,
    pub removed: Vec<String>,
}

impl Sources {
    /// Registers a website and crawls it. The inner error is that of the crawl.
    ///
    /// A new source stays registered even so. One that `force` would have replaced stays as it was.
    pub fn add(&self, new: Registration<'_>, refresh: &Refresh<'_>) -> Result<(Website, Result<Update>)> {
        let (website, url) = (self.place_for(new.name)?, start_address(new.url)?);
        let is_registered = || website.folder.join(files::MANIFEST).exists();
        let refuse_existing =
            || if is_registered() && !refresh.force { Err(Error::Exists(website.name.clone())) } else { Ok(()) };
        refuse_existing()?;
        let bundle = match &new.output {
            Some(output) => Mirror::at(output)?.folder().to_owned(),
            None => PathBuf::from(files::BUNDLE),
        };
        let mut manifest = Manifest::new(new.name, url.as_str(), new.settings, new.policy, bundle, (refresh.clock)());
        fs::create_dir_all(&website.folder)?;
        let lock = Lock::acquire(&website)?;
        refuse_existing()?;
        let update = if is_registered() {
            website.replace(&lock, &mut manifest, refresh)
        } else {
            files::write(&website.folder.join(files::MANIFEST), &manifest)?;
            website.refresh_locked(&lock, &manifest, refresh)
        };
        Ok((website, update))
    }
}

impl Website {
    /// Crawls the site again. A failure leaves the bundle as it was, and is noted in the state.
    pub fn refresh(&self, refresh: &Refresh<'_>) -> Result<Update> {
        if refresh.dry_run {
            return Ok(self.crawl(&self.manifest()?, refresh)?.0);
        }
        self.refresh_locked(&Lock::acquire(self)?, &self.manifest()?, refresh)
    }

    pub(super) fn refresh_locked(&self, _: &Lock, manifest: &Manifest, refresh: &Refresh<'_>) -> Result<Update> {
        let (path, started) = (self.folder.join(files::STATE), (refresh.clock)());
        let mut state: State = files::read_or_default(&path)?;
        (state.status, state.refresh_in_progress) = (Status::Refreshing, true);
        state.last_refresh_started_at = Some(time::format(started));
        files::write(&path, &state)?;
        let outcome = self.clear_leftovers(manifest).and_then(|()| self.crawl(manifest, refresh));
        self.conclude(state, manifest, started, (refresh.clock)(), outcome)
    }

    /// Writes the new manifest only once its bundle is in place.
    fn replace(&self, _: &Lock, manifest: &mut Manifest, refresh: &Refresh<'_>) -> Result<Update> {
        let (started, old_bundle) = ((refresh.clock)(), self.bundle());
        let outcome = self.crawl(manifest, refresh)?;
        if let Ok(old) = self.manifest() {
            manifest.created_at = old.created_at;
        }
        files::write(&self.folder.join(files::MANIFEST), manifest)?;
        let real = |path: &Path| path.canonicalize().ok();
        let is_in_use = real(&old_bundle).is_none_or(|old| real(&self.bundle()).is_none_or(|new| new.starts_with(old)));
        if old_bundle == self.folder.join(files::BUNDLE) && !is_in_use {
            fs::remove_dir_all(old_bundle)?;
        }
        self.conclude(State::default(), manifest, started, (refresh.clock)(), Ok(outcome))
    }

    fn conclude(
        &self,
        mut state: State,
        manifest: &Manifest,
        started: Timestamp,
        now: Timestamp,
        outcome: Result<(Update, Option<Figures>)>,
    ) -> Result<Update> {
        let interval = Duration::from_secs(manifest.refresh.min_interval_seconds.min(MAX_INTERVAL_SECONDS));
        let ended = Some(time::format(now));
        state.next_refresh_allowed_at = started.checked_add(interval).ok().map(time::format);
        (state.last_refresh_started_at, state.refresh_in_progress) = (Some(time::format(started)), false);
        (state.last_checked_at, state.last_refresh_completed_at) = (ended.clone(), ended.clone());
        match &outcome {
            Ok((_, figures)) => {
                (state.last_successful_refresh_at, state.last_error, state.bundle) = (ended, None, figures.clone());
            }
            Err(error) => {
                let (source_name, seed_url) = (Some(self.name.clone()), Some(manifest.seed_url().to_owned()));
                state.last_error = Some(Failure { source_name, seed_url, occurred_at: ended, ..Failure::of(error) });
            }
        }
        state.status = if outcome.is_ok() { Status::Fresh } else { Status::Failed };
        let saved = files::write(&self.folder.join(files::STATE), &state);
        outcome.and_then(|(update, _)| saved.map(|()| update))
    }

    /// The figures are those of the installed bundle, so a dry run has none.
    fn crawl(&self, manifest: &Manifest, refresh: &Refresh<'_>) -> Result<(Update, Option<Figures>)> {
        let output = self.output(manifest);
        let mirror = Mirror::at(&output)?;
        let stored = mirror.pages();
        if stored.is_empty() && manifest.bundle.dir.is_absolute() && !mirror.is_empty() && !refresh.force {
            return Err(Error::Occupied { name: self.name.clone(), folder: output.folder.clone() });
        }
        let mut before: BTreeMap<String, String> =
            stored.iter().map(|(page, digest)| (page.url().to_string(), digest.clone())).collect();
        let old_concept_count = stored.len();
        let earlier = Earlier::new(files::read_or_default(&self.folder.join(LEDGER))?, stored);

        let crawl = Crawl { url: manifest.seed_url(), settings: &manifest.crawl, access: refresh.access };
        let mut crawled = crawl.run_after(&earlier, refresh.progress)?;
        drop(earlier);
        let (old, new) = (old_concept_count.min(manifest.crawl.max_pages.get()), crawled.pages.len());
        if 2 * new < old && !refresh.force {
            return Err(Error::Shrunk { name: self.name.clone(), old, new });
        }

        let edition = crawled.edition(&mirror, &self.name, Some((refresh.clock)()));
        let pages: Vec<String> = crawled.pages.iter().map(WebPage::url).map(ToString::to_string).collect();
        let mut changes = Changes::default();
        for (url, digest) in pages.iter().zip(&edition.digests) {
            match before.remove(url) {
                None => changes.added.push(url.clone()),
                Some(old) => changes.changed.extend((old != *digest).then(|| url.clone())),
            }
        }
        changes.removed = before.into_keys().collect();

        let mut figures = None;
        if !refresh.dry_run {
            figures = Some(edition.write(approve)?);
            crawled.ledger.note_files(pages.iter().zip(&edition.digests));
            self.save(&crawled.ledger)?;
        }
        Ok((Update { report: crawled.report, changes, old_concept_count, pages }, figures))
    }

    fn output(&self, manifest: &Manifest) -> Output {
        let places = [
            ("the source's own folder", Some(self.folder.clone())),
            ("the home directory", self.home.user.clone()),
            ("Forge's own folder", self.home.forge.clone()),
        ];
        Output {
            folder: self.bundle_by(Some(manifest)),
            working_directory: self.folder.clone(),
            force: true,
            allow_unsafe: false,
            protected: places.into_iter().filter_map(|(name, path)| Some((name, path?))).collect(),
        }
    }

    fn save(&self, ledger: &Ledger) -> Result<()> {
        let (path, bytes) = (self.folder.join(LEDGER), serde_json::to_vec(ledger).map_err(std::io::Error::other)?);
        if std::fs::read(&path).is_ok_and(|saved| saved == bytes) { Ok(()) } else { Ok(replace_file(&path, &bytes)?) }
    }

    /// After OKFy was killed during a refresh: puts its backup back if the bundle is gone, and removes the rest.
    fn clear_leftovers(&self, manifest: &Manifest) -> Result<()> {
        let bundle = self.bundle_by(Some(manifest));
        for path in fs::read_dir(&self.folder)?.flatten().map(|entry| entry.path()).filter(|path| *path != bundle) {
            let is = |prefix: &str| {
                path.is_dir() && path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix))
            };
            if is("bundle.backup-") && !bundle.exists() {
                fs::rename(&path, &bundle)?;
            } else if is("bundle.backup-") || is("bundle.tmp-") {
                fs::remove_dir_all(&path)?;
            }
        }
        Ok(())
    }
}

fn approve(bundle: &Path) -> Result<Figures> {
    let summary = crate::okf::validate(bundle);
    match summary.issues.first().filter(|_| !summary.is_valid()) {
        Some(issue) => Err(Error::Invalid(format!("{}: {}", issue.path.as_deref().unwrap_or("."), issue.message))),
        None => Figures::of(bundle, &summary),
    }
}
