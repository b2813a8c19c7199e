//! When each hook last ran and last failed, so that capture cannot stop unnoticed.
//!
//! Each client, moment and outcome has a file in `.forge/local/hooks/`, which one write of a fixed size overwrites. So
//! parallel hooks need no lock, and nothing grows.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::io::Write;

use forge_search::budget;
use forge_store::{Project, read_file, secrets, time};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::event::{Event, Moment};
use crate::Client;

const FOLDER: &str = "hooks";
const VERSION: u32 = 1;
const ENTRY_BYTES: usize = 1024;
/// Leaves room for every character to be escaped.
const REASON_BYTES: usize = 400;

pub struct HookLog<'a>(&'a Project);

/// What is known of one client's hook for one moment.
#[derive(Clone, Debug)]
pub struct Activity {
    /// `None` for input so broken that it named no client.
    pub client: Option<Client>,
    pub moment: Moment,
    pub last_run: Option<Timestamp>,
    pub last_failure: Option<Failure>,
}

#[derive(Clone, Debug)]
pub struct Failure {
    pub time: Timestamp,
    pub reason: String,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    client: Option<Client>,
    moment: Moment,
    time: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

impl<'a> HookLog<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self(project)
    }

    /// Notes that a hook did its work.
    pub fn ran(&self, event: &Event, now: Timestamp) {
        self.note(Some(event), now, None);
    }

    /// Notes that a hook could not. `event` is `None` if its input could not be read.
    pub fn failed(&self, event: Option<&Event>, now: Timestamp, reason: impl Display) {
        let reason = reason.to_string();
        self.note(event, now, Some(budget::line(&secrets::redacted(&reason), REASON_BYTES)));
    }

    fn note(&self, event: Option<&Event>, now: Timestamp, failure: Option<String>) {
        let (client, moment) = (event.map(|event| event.client), event.map_or(Moment::Other, Event::moment));
        // A hook has nowhere else to report to.
        let _ = self.write(&Entry { version: VERSION, client, moment, time: time::format(now), failure });
    }

    fn write(&self, entry: &Entry) -> forge_store::Result<()> {
        let folder = self.0.prepare_local_directory()?.join(FOLDER);
        let outcome = if entry.failure.is_some() { "failed" } else { "ran" };
        let file =
            folder.join(format!("{}.{}.{outcome}", entry.client.map_or("unknown", Client::name), entry.moment.name()));
        // A link that came with a repository must not choose which file is written.
        if folder.is_symlink() || file.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return Err(forge_store::Error::InTheWay(folder));
        }
        fs::create_dir_all(&folder)?;
        let mut bytes = serde_json::to_vec(entry).map_err(std::io::Error::from)?;
        bytes.resize(ENTRY_BYTES, b' ');
        Ok(fs::OpenOptions::new().create(true).truncate(false).write(true).open(file)?.write_all(&bytes)?)
    }

    /// Everything noted, by client and moment. Entries that are damaged or of another version are left out.
    pub fn read(&self) -> Vec<Activity> {
        let files = fs::read_dir(self.0.local_directory().join(FOLDER)).into_iter().flatten().flatten();
        let entries = files.filter_map(|file| serde_json::from_slice::<Entry>(&read_file(&file.path()).ok()??).ok());
        let mut activities = BTreeMap::new();
        for Entry { client, moment, time, failure, .. } in entries.filter(|entry| entry.version == VERSION) {
            let Some(time) = time::parse(&time) else { continue };
            let activity = activities.entry((client, moment)).or_insert(Activity {
                client,
                moment,
                last_run: None,
                last_failure: None,
            });
            match failure {
                Some(reason) => activity.last_failure = Some(Failure { time, reason }),
                None => activity.last_run = Some(time),
            }
        }
        activities.into_values().collect()
    }
}
