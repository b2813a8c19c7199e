//! Registering a website, and replacing its bundle with one that is no worse.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use forge_base::files::replace_file;
use forge_base::lock::Lock;
use forge_base::{Problem, time};
use fs_err as fs;
use jiff::Timestamp;
use serde::Serialize;

use super::files::{self, Failure, Figures, Manifest, State};
use super::{Sources, Status, Website};
use crate::crawl::crawler::{Access, Crawl, Ledger, PreviousCrawl, Report, start_address};
use crate::crawl::settings::{Policy, Settings};
use crate::okf::{self, Mirror, Output, WebPage};
use crate::{Progress, Result};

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

pub struct Registration {
    pub name: String,
    pub url: String,
    pub settings: Settings,
    pub policy: Policy,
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
    /// Registers a website and crawls it, into `output` or else the source's folder. The inner error is the crawl's.
    ///
    /// A new source stays registered even so. One that `force` would have replaced stays as it was.
    pub fn add(
        &self,
        new: &Registration,
        output: Option<&Output>,
        refresh: &Refresh<'_>,
    ) -> Result<(Website, Result<Update>)> {
        let website = self.website(&new.name)?;
        let url = start_address(&new.url)?;
        website.refuse_existing(refresh.force)?;
        let bundle = match output {
            Some(output) => Mirror::at(output)?.folder().to_owned(),
            None => PathBuf::from(files::BUNDLE),
        };
        let mut manifest =
            Manifest::new(&new.name, url.as_str(), new.settings.clone(), new.policy, bundle, (refresh.clock)());
        fs::create_dir_all(&website.folder)?;
        let lock = website.lock()?;
        website.refuse_existing(refresh.force)?;
        let update = if website.is_registered() {
            website.replace(&lock, &mut manifest, refresh)
        } else {
            files::write(&website.folder.join(files::MANIFEST), &manifest)?;
            website.refresh_locked(&lock, &manifest, refresh)
        };
        Ok((website, update))
    }
}

impl Website {
    /// Crawls the site again; `None` if another process is doing so. A failure leaves the bundle as it was, and is
    /// noted in the state.
    pub fn refresh(&self, refresh: &Refresh<'_>) -> Result<Option<Update>> {
        if refresh.dry_run {
            return Ok(Some(self.crawl(&self.manifest()?, refresh)?.0));
        }
        let Some(lock) = self.try_lock()? else { return Ok(None) };
        self.refresh_locked(&lock, &self.manifest()?, refresh).map(Some)
    }

    pub(super) fn refresh_locked(&self, _: &Lock, manifest: &Manifest, refresh: &Refresh<'_>) -> Result<Update> {
        let started = (refresh.clock)();
        let mut state: State = files::read_or_default(&self.folder.join(files::STATE))?;
        state.status = Status::Refreshing;
        state.refresh_in_progress = true;
        state.last_refresh_started_at = Some(time::format(started));
        state.clone().save(&self.folder)?;
        let outcome = self.crawl(manifest, refresh);
        self.conclude(state, manifest, started, (refresh.clock)(), outcome)
    }

    fn is_registered(&self) -> bool {
        self.folder.join(files::MANIFEST).exists()
    }

    fn refuse_existing(&self, force: bool) -> Result<()> {
        if force || !self.is_registered() {
            return Ok(());
        }
        let hint = match self.bundle().is_dir() {
            true => format!("`--force` replaces it, and `forge docs update {}` refreshes it", self.name),
            // `update` would only repeat the crawl that failed.
            false => "it has no pages; add `--force` to replace it".to_owned(),
        };
        Err(Problem::new(format!("there is already a source `{}`", self.name)).with_hint(hint))
    }

    /// Writes the new manifest only once its bundle is in place.
    fn replace(&self, _: &Lock, manifest: &mut Manifest, refresh: &Refresh<'_>) -> Result<Update> {
        let started = (refresh.clock)();
        let old_bundle = self.bundle();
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
        state.last_refresh_started_at = Some(time::format(started));
        state.last_refresh_completed_at = ended.clone();
        state.last_checked_at = ended.clone();
        state.refresh_in_progress = false;
        let trouble =
            outcome.as_ref().map_or_else(|problem| Some(problem.clone()), |(update, _)| update.report.staleness());
        if let Ok((_, figures)) = &outcome {
            state.bundle = figures.clone();
        }
        match &trouble {
            None => {
                state.status = Status::Fresh;
                state.last_successful_refresh_at = ended;
                state.last_error = None;
            }
            Some(problem) => {
                state.status = Status::Failed;
                state.last_error = Some(Failure {
                    source_name: Some(self.name.clone()),
                    seed_url: Some(manifest.seed_url().to_owned()),
                    occurred_at: ended,
                    ..problem.into()
                });
            }
        }
        let saved = state.save(&self.folder);
        outcome.and_then(|(update, _)| saved.map(|()| update))
    }

    /// The figures are those of the installed bundle, so a dry run has none.
    fn crawl(&self, manifest: &Manifest, refresh: &Refresh<'_>) -> Result<(Update, Option<Figures>)> {
        let name = &self.name;
        let output = self.output(manifest);
        let mirror = Mirror::at(&output)?;
        let stored = mirror.pages();
        if stored.is_empty() && manifest.bundle.dir.is_absolute() && !mirror.is_empty() && !refresh.force {
            let message = format!("`{}` holds files that are not the bundle of `{name}`", output.folder.display());
            return Err(Problem::new(message).with_hint(format!("`forge docs update {name} --force` replaces them")));
        }
        let mut before: BTreeMap<String, String> =
            stored.iter().map(|(page, digest)| (page.url().to_string(), digest.clone())).collect();
        let old_concept_count = stored.len();
        let mut earlier = PreviousCrawl::new(files::read_or_default(&self.folder.join(LEDGER))?, stored);
        earlier.is_overruled = refresh.force;

        let crawl = Crawl { url: manifest.seed_url(), settings: &manifest.crawl, access: refresh.access };
        let mut crawled = crawl.run_after(&earlier, refresh.progress)?;
        drop(earlier);
        let old = old_concept_count.min(manifest.crawl.max_pages.get());
        let new = crawled.pages.len();
        if 2 * new < old && !refresh.force {
            let problem =
                Problem::new(format!("the site now gives only {new} of {old} pages, so the old bundle is kept"));
            return Err(problem.with_hint(format!("if the site did shrink, run `forge docs update {name} --force`")));
        }

        let edition = crawled.edition(&mirror, &self.name, Some((refresh.clock)()));
        let pages: Vec<String> = crawled.pages.iter().map(WebPage::url).map(ToString::to_string).collect();
        let mut changes = Changes::default();
        for (url, digest) in pages.iter().zip(&edition.digests) {
            match before.remove(url) {
                None => changes.added.push(url.clone()),
                Some(old) if old != *digest => changes.changed.push(url.clone()),
                Some(_) => {}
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
        let path = self.folder.join(LEDGER);
        let bytes = serde_json::to_vec(ledger).map_err(std::io::Error::other)?;
        if std::fs::read(&path).is_ok_and(|saved| saved == bytes) { Ok(()) } else { Ok(replace_file(&path, &bytes)?) }
    }
}

fn approve(bundle: &Path) -> Result<Figures> {
    let summary = okf::validate(bundle);
    match summary.first_error() {
        Some(error) => Err(Problem::new(format!("the new bundle is not valid, so it was not installed: {error}"))),
        None => Figures::of(bundle, &summary),
    }
}
