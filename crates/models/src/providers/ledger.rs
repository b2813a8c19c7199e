//! What the user's providers were asked, across all projects and processes, in `~/.forge/usage.json`.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::Path;

use forge_base::files::{read_file, replace_private_file};
use forge_base::lock::Lock;
use forge_base::{Problem, private, text};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

const FILE: &str = "usage.json";
const LOCK: &str = "usage.lock";
const VERSION: u64 = 1;
pub const DAYS_KEPT: i64 = 30;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ledger {
    version: u64,
    /// By the date in UTC.
    #[serde(default)]
    days: BTreeMap<String, Spent>,
    /// The last call's failure, if it failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trouble: Option<Trouble>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spent {
    /// Requests, so a retry counts too.
    pub calls: u64,
    pub failed: u64,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trouble {
    pub message: String,
    #[serde(with = "stored_time")]
    pub time: Timestamp,
    /// The provider's base URL. Another one is not affected.
    pub address: String,
    /// The end of the rest that it is given.
    #[serde(with = "stored_time")]
    pub until: Timestamp,
    /// The end of the wait that it asked for itself.
    #[serde(with = "stored_time")]
    pub asked_until: Timestamp,
    /// Whether it may pass by itself, as opposed to a wrong key or model.
    pub is_temporary: bool,
    /// How many calls in a row have failed.
    pub streak: u32,
}

fn date(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}

fn first_day_kept(now: Timestamp) -> String {
    date(now - SignedDuration::from_hours(24 * (DAYS_KEPT - 1)))
}

fn unusable(home: &Path, reason: impl Display) -> Problem {
    let path = home.join(FILE);
    Problem::new(format!("no call is made, because calls cannot be counted in `{}`: {reason}", path.display()))
        .with_hint("make that file writable, or delete it to start the count afresh")
}

impl Ledger {
    /// Needs no lock, since the file is only ever replaced whole.
    pub(crate) fn read(home: &Path) -> Result<Self, Problem> {
        let Some(bytes) = read_file(&home.join(FILE)).map_err(|fault| unusable(home, fault))? else {
            return Ok(Self { version: VERSION, ..Self::default() });
        };
        match serde_json::from_str::<Self>(&text::decode_lossy(&bytes)) {
            Ok(ledger) if ledger.version > VERSION => Err(unusable(home, "a newer Forge wrote it")),
            parsed => parsed.map_err(|error| unusable(home, error)),
        }
    }

    /// Changes the file under a lock, which is held for no longer than that.
    pub(crate) fn update(
        home: &Path,
        now: Timestamp,
        change: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<(), Problem> {
        let unwritable = |error: std::io::Error| unusable(home, error);
        private::create_directory(home).map_err(unwritable)?;
        let _lock = Lock::wait(&home.join(LOCK)).map_err(unwritable)?;
        let mut ledger = Self::read(home)?;
        change(&mut ledger)?;
        ledger.days = ledger.days.split_off(&first_day_kept(now));
        let text = serde_json::to_string_pretty(&ledger).map_err(|error| unwritable(error.into()))? + "\n";
        replace_private_file(&home.join(FILE), text.as_bytes()).map_err(unwritable)
    }

    pub fn today(&self, now: Timestamp) -> Spent {
        self.days.get(&date(now)).copied().unwrap_or_default()
    }

    pub(crate) fn today_mut(&mut self, now: Timestamp) -> &mut Spent {
        self.days.entry(date(now)).or_default()
    }

    /// The sum over the last [`DAYS_KEPT`] days.
    pub fn lately(&self, now: Timestamp) -> Spent {
        let mut sum = Spent::default();
        self.days.range(first_day_kept(now)..).for_each(|(_, day)| sum.add(*day));
        sum
    }
}

impl Spent {
    pub(crate) fn add(&mut self, more: Self) {
        self.calls = self.calls.saturating_add(more.calls);
        self.failed = self.failed.saturating_add(more.failed);
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
    }
}

mod stored_time {
    use forge_base::time;
    use jiff::Timestamp;
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub(super) fn serialize<S: Serializer>(value: &Timestamp, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&time::format(*value))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Timestamp, D::Error> {
        time::parse(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("not a time"))
    }
}
