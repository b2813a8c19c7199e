//! When each hook last ran and last failed, so that capture cannot stop unnoticed.
//!
//! Each client, moment and outcome has a file beside the journal, which one write of a fixed size overwrites. So
//! parallel hooks need no lock, and nothing grows.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::io::Write;
use std::path::Path;

use forge_base::files::{read_file, replace_private_file};
use forge_base::{budget, private, secrets, time};
use forge_store::Project;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::event::Event;
use crate::Client;
use crate::dialect::Moment;

const FOLDER: &str = "hooks";
const SERVER: &str = "server";
const UNKNOWN: &str = "unknown-event";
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
struct Note {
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
        match event.moment() {
            Moment::Other => self.mark(UNKNOWN, &budget::line(&secrets::redacted(&event.name), 80)),
            _ => self.note(Some(event), now, None),
        }
    }

    /// The name of the last event that Forge did not know.
    pub fn unknown_event(&self) -> Option<String> {
        self.marked(UNKNOWN)
    }

    /// Notes that a client has started the server, and asked for its tools.
    pub fn served(&self, client: Client) {
        if !self.has_served(client) {
            self.mark(&format!("{SERVER}.{}", client.name()), "");
        }
    }

    pub fn has_served(&self, client: Client) -> bool {
        self.marked(&format!("{SERVER}.{}", client.name())).is_some()
    }

    fn mark(&self, name: &str, text: &str) {
        let Ok(folder) = self.0.prepare_personal_directory().map(|directory| directory.join(FOLDER)) else { return };
        if !folder.is_symlink() && !folder.join(name).is_symlink() {
            let _ = private::create_directory(&folder)
                .and_then(|()| replace_private_file(&folder.join(name), text.as_bytes()));
        }
    }

    fn marked(&self, name: &str) -> Option<String> {
        let file = self.files().find(|file| file.file_name() == name)?;
        Some(budget::line(&String::from_utf8_lossy(&read_file(&file.path()).ok()??), 80))
    }

    /// Notes that a hook could not. `event` is `None` if its input could not be read.
    pub fn failed(&self, event: Option<&Event>, now: Timestamp, reason: impl Display) {
        let reason = reason.to_string();
        self.note(event, now, Some(budget::line(&secrets::redacted(&reason), REASON_BYTES)));
    }

    fn note(&self, event: Option<&Event>, now: Timestamp, failure: Option<String>) {
        let client = event.map(|event| event.client);
        let moment = event.map_or(Moment::Other, Event::moment);
        // A hook has nowhere else to report to.
        let entry = Note { version: VERSION, client, moment, time: time::format(now), failure };
        let _ = (self.0.prepare_personal_directory().and_then(|directory| Self::write(&directory, &entry)))
            .or_else(|_| Self::write(&self.0.prepare_local_directory()?, &entry));
    }

    /// The second is for a repository that came after the project, or that a sandbox keeps hooks from writing to.
    fn files(&self) -> impl Iterator<Item = fs::DirEntry> {
        let mut folders = vec![self.0.local_directory().join(FOLDER), self.0.personal_directory().join(FOLDER)];
        folders.dedup();
        folders
            .into_iter()
            .filter(|folder| !folder.is_symlink())
            .flat_map(fs::read_dir)
            .flatten()
            .flatten()
            .filter(|file| !file.path().is_symlink())
    }

    /// The files of a client, or with `None` of any that is known.
    fn files_of(&self, client: Option<Client>) -> impl Iterator<Item = fs::DirEntry> {
        self.files().filter(move |file| {
            let name = file.file_name();
            let owner = name.to_str().and_then(|name| name.split('.').next());
            Client::ALL
                .into_iter()
                .any(|known| owner == Some(known.name()) && client.is_none_or(|client| client == known))
        })
    }

    /// Whether a hook of this client has ever fired here. A client that Forge does not know could be any of them.
    pub fn has_fired(&self, client: Option<Client>) -> bool {
        self.files_of(client).next().is_some()
    }

    /// For a client that was disconnected.
    pub fn forget(&self, client: Client) -> forge_store::Result<()> {
        Ok(self.files_of(Some(client)).try_for_each(|file| fs_err::remove_file(file.path()))?)
    }

    fn write(directory: &Path, entry: &Note) -> forge_store::Result<()> {
        let folder = directory.join(FOLDER);
        let outcome = if entry.failure.is_some() { "failed" } else { "ran" };
        let file =
            folder.join(format!("{}.{}.{outcome}", entry.client.map_or("unknown", Client::name), entry.moment.name()));
        // A link that came with a repository must not choose which file is written.
        if folder.is_symlink() || file.symlink_metadata().is_ok_and(|found| !found.is_file()) {
            return Err(forge_store::Error::InTheWay(folder));
        }
        private::create_directory(&folder)?;
        let mut bytes = serde_json::to_vec(entry).map_err(std::io::Error::from)?;
        bytes.resize(ENTRY_BYTES, b' ');
        Ok(private::options().create(true).truncate(false).open(file)?.write_all(&bytes)?)
    }

    /// Everything noted, by client and moment. Entries that are damaged or of another version are left out.
    pub fn read(&self) -> Vec<Activity> {
        let entries =
            self.files().filter_map(|file| serde_json::from_slice::<Note>(&read_file(&file.path()).ok()??).ok());
        let mut activities = BTreeMap::new();
        for Note { client, moment, time, failure, .. } in entries.filter(|entry| entry.version == VERSION) {
            let Some(time) = time::parse(&time) else { continue };
            let activity = activities.entry((client, moment)).or_insert(Activity {
                client,
                moment,
                last_run: None,
                last_failure: None,
            });
            match failure {
                Some(_) if activity.last_failure.as_ref().is_some_and(|later| later.time > time) => {}
                Some(reason) => activity.last_failure = Some(Failure { time, reason }),
                None => activity.last_run = activity.last_run.max(Some(time)),
            }
        }
        activities.into_values().collect()
    }
}
