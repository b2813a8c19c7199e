//! `source.json` and `state.json`, key for key as OKFy has them.

use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use forge_base::files::{Fault, read_file, replace_file};
use forge_base::{Problem, text, time};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Result;
use crate::crawl::settings::{Policy, Settings};
use crate::okf::{Summary, files_in_locale_order};

pub(super) const MANIFEST: &str = "source.json";
pub(super) const STATE: &str = "state.json";
pub(super) const BUNDLE: &str = "bundle";
pub(super) const KIND: &str = "website";
const SCHEMA_VERSION: u64 = 1;
/// The release of OKFy whose layout this is.
const OKFY_VERSION: &str = "0.3.4";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    schema_version: u64,
    okfy_version: String,
    name: String,
    kind: String,
    pub(super) created_at: String,
    updated_at: String,
    source: Seed,
    pub crawl: Settings,
    pub refresh: Policy,
    pub(super) bundle: BundleLocation,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Seed {
    seed_url: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct BundleLocation {
    pub(super) dir: PathBuf,
}

impl Manifest {
    pub(super) fn new(
        name: &str,
        seed: &str,
        crawl: Settings,
        refresh: Policy,
        bundle: PathBuf,
        now: Timestamp,
    ) -> Self {
        Self {
            schema_version: SCHEMA_VERSION,
            okfy_version: OKFY_VERSION.to_owned(),
            name: name.to_owned(),
            kind: KIND.to_owned(),
            created_at: time::format(now),
            updated_at: time::format(now),
            source: Seed { seed_url: seed.to_owned() },
            crawl,
            refresh,
            bundle: BundleLocation { dir: bundle },
        }
    }

    pub fn seed_url(&self) -> &str {
        &self.source.seed_url
    }

    /// The age at which the source is stale, unless `given` overrides it.
    pub(super) fn max_age(&self, given: Option<Duration>) -> Duration {
        given.unwrap_or(Duration::from_secs(self.refresh.max_age_seconds))
    }

    pub(super) fn check(&self, folder_name: &str) -> Result<(), &'static str> {
        let steps = || self.bundle.dir.components().filter(|step| *step != Component::CurDir);
        let is_inside = steps().count() > 0 && steps().all(|step| matches!(step, Component::Normal(_)));
        if self.name != folder_name {
            Err("its `name` is not the name of its folder")
        } else if self.kind != KIND {
            Err("its `kind` is not `website`")
        } else if !self.bundle.dir.is_absolute() && !is_inside {
            Err("`bundle.dir` must be absolute, or inside the source's folder")
        } else {
            Ok(())
        }
    }
}

/// The worst first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    Failed,
    #[default]
    Missing,
    Refreshing,
    Stale,
    Fresh,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct State {
    schema_version: u64,
    /// For other readers. Forge works the status out each time.
    pub(super) status: Status,
    pub(super) last_checked_at: Option<String>,
    pub(super) last_refresh_started_at: Option<String>,
    pub(super) last_refresh_completed_at: Option<String>,
    pub(super) last_successful_refresh_at: Option<String>,
    pub(super) next_refresh_allowed_at: Option<String>,
    /// For other readers too: a crash leaves it set, so Forge asks the lock.
    pub(super) refresh_in_progress: bool,
    pub(super) last_error: Option<Failure>,
    pub(super) bundle: Option<Figures>,
    #[serde(flatten)]
    others: Map<String, Value>,
}

impl State {
    pub(super) fn save(mut self, folder: &Path) -> Result<()> {
        self.schema_version = SCHEMA_VERSION;
        write(&folder.join(STATE), &self)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Figures {
    pub(super) concept_count: usize,
    pub(super) warning_count: usize,
    pub(super) valid: bool,
    pub(super) content_hash: String,
}

impl Figures {
    pub(super) fn of(bundle: &Path, summary: &Summary) -> Result<Self> {
        let mut hash = ring::digest::Context::new(&ring::digest::SHA256);
        for path in files_in_locale_order(bundle)? {
            let bytes = fs_err::read(bundle.join(&path))?;
            hash.update(format!("{}:{path}\0{}:", path.encode_utf16().count(), bytes.len()).as_bytes());
            hash.update(&bytes);
            hash.update(b"\0");
        }
        let digits: String = hash.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        Ok(Self {
            concept_count: summary.stats.concept_count,
            warning_count: summary.stats.warning_count,
            valid: summary.is_valid(),
            content_hash: format!("sha256:{digits}"),
        })
    }
}

/// A `lastError`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failure {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub occurred_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

impl From<&Problem> for Failure {
    fn from(problem: &Problem) -> Self {
        Self { message: problem.message.clone(), hint: problem.hint.clone(), ..Self::default() }
    }
}

/// `None` if there is no such file.
pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Fault> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Versioned {
        schema_version: u64,
    }
    let malformed = |error: serde_json::Error| Fault::Other(error.to_string());
    let Some(bytes) = read_file(path)? else { return Ok(None) };
    let text = text::decode(&bytes)?.text;
    match serde_json::from_str::<Versioned>(&text).map_err(malformed)?.schema_version {
        SCHEMA_VERSION => serde_json::from_str(&text).map_err(malformed),
        found => Err(Fault::Version { found: found.to_string(), known: SCHEMA_VERSION }),
    }
}

pub(super) fn unreadable(path: &Path, fault: Fault) -> Problem {
    let hint = match fault {
        Fault::Version { .. } => "upgrade Forge",
        _ => "mend the file, or replace the source with `forge docs add --force`",
    };
    Problem::new(format!("cannot read `{}`: {fault}", path.display())).with_hint(hint)
}

/// As [`read`], for a file that a refresh can make anew: a damaged one counts as absent, but a newer one is refused.
pub(super) fn read_or_default<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    match read(path) {
        Err(fault @ Fault::Version { .. }) => Err(unreadable(path, fault)),
        other => Ok(other.ok().flatten().unwrap_or_default()),
    }
}

pub(super) fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).map_err(std::io::Error::other)? + "\n";
    Ok(replace_file(path, text.as_bytes())?)
}
