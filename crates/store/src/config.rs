//! The project's optional `config.toml`.

use forge_base::files::{Fault, replace_file};
use forge_base::toml::{self, Setting, SettingsFile};
use forge_base::{Problem, secrets, text};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use toml_edit::DocumentMut;

use crate::Store;
use crate::error::{Error, Result};
use crate::project::Project;

const FILE: &str = "config.toml";
const VERSION: u64 = 1;
const KEYS: [&str; 6] = ["version", "name", "cross_project", "budget.brief", "docs.attached", "guard.mode"];

#[derive(Clone, Debug, Default)]
pub struct Config {
    pub name: Option<String>,
    /// `brief` under `[budget]`, in bytes.
    pub brief_budget: Option<usize>,
    /// `cross_project = false`: other projects' searches pass this one over.
    pub is_private: bool,
    /// `attached` under `[docs]`.
    pub docs: Vec<String>,
    /// `mode` under `[guard]`.
    pub guard: Option<GuardMode>,
    /// Whether `guard` is `Deny` only because the setting cannot be read.
    pub is_guard_assumed: bool,
    /// One for each bad setting.
    pub problems: Vec<Problem>,
    unknown: Vec<String>,
}

/// What the pre-tool hook does about a finding, from the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, strum::EnumString)]
#[serde(try_from = "String")]
#[strum(ascii_case_insensitive)]
pub enum GuardMode {
    Off,
    Inform,
    Ask,
    Deny,
}

impl TryFrom<String> for GuardMode {
    type Error = strum::ParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.trim().parse()
    }
}

/// The file as it is written.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Written {
    version: Setting<i64>,
    name: Setting<String>,
    cross_project: Setting<bool>,
    #[serde(rename = "budget.brief")]
    brief: Setting<usize>,
    /// The items are as settings are: a bad one costs no other.
    #[serde(rename = "docs.attached")]
    attached: Setting<Setting<String>>,
    #[serde(rename = "guard.mode")]
    mode: Setting<GuardMode>,
    #[serde(flatten)]
    unknown: IndexMap<String, Vec<Value>>,
}

impl Written {
    /// Each bad setting's key, what its value must be, and what holds meanwhile.
    fn bad_settings(&self) -> impl Iterator<Item = (String, &'static str, &'static str)> + use<> {
        let is_list_bad = self.attached.is_bad || self.attached.values.iter().any(|list| list.is_bad);
        let all = [
            (self.name.is_bad, "name", "a string", "the folder's name is used"),
            (self.cross_project.is_bad, "cross_project", "`true` or `false`", "other projects do not search this one"),
            (self.brief.is_bad, "budget.brief", "a whole number", "the default is used"),
            (is_list_bad, "docs.attached", "a list of strings", "anything else in it is left out"),
            (self.mode.is_bad, "guard.mode", "`inform`, `ask`, `deny` or `off`", "the guard denies"),
        ];
        all.into_iter().filter(|it| it.0).map(|(_, key, expected, meanwhile)| (shown(key), expected, meanwhile))
    }
}

impl Config {
    /// A bad setting has its default, unless that could be looser than what was meant: then it has its strictest value.
    pub fn read(project: &Project) -> Self {
        match project.read_file(FILE).and_then(|bytes| SettingsFile::parse(&bytes.unwrap_or_default())) {
            Ok(file) => Self::of(file),
            Err(fault) => {
                let problem = Problem::from(unreadable(fault))
                    .with_hint("until you mend it, the guard denies, and other projects do not search this one");
                let problems = vec![problem];
                Self {
                    is_private: true,
                    guard: Some(GuardMode::Deny),
                    is_guard_assumed: true,
                    problems,
                    ..Self::default()
                }
            }
        }
    }

    fn of(mut file: SettingsFile) -> Self {
        for (key, _) in &mut file.settings {
            // A broken line may have been the head of their table.
            let is_stray = |last: &str| file.fault.is_some() && key.rsplit('.').next() == Some(last);
            if key == "guard" || is_stray("mode") {
                *key = "guard.mode".to_owned();
            } else if key.starts_with("cross_project.") || is_stray("cross_project") {
                *key = "cross_project".to_owned();
            }
        }
        let written: Written = file.read("");
        let newer = newer(written.version.values.last().copied());
        let mut problems = Vec::from_iter(newer.map(|fault| Problem::from(unreadable(fault))));
        if let Some(fault) = file.fault {
            let lost =
                written.bad_settings().map(|(key, _, meanwhile)| format!("{key} cannot be read, so {meanwhile}; "));
            let hint = lost.collect::<String>() + "the other settings hold, but Forge will not write to the file";
            problems.push(Problem::from(unreadable(fault)).with_hint(hint));
        } else {
            problems.extend(written.bad_settings().map(|(key, expected, meanwhile)| {
                Problem::new(format!("{key} must be {expected}, in `{}`", Project::display(FILE)))
                    .with_hint(format!("until you mend it, {meanwhile}"))
            }));
        }
        let Written { name, cross_project, brief, attached, mode, mut unknown, .. } = written;
        unknown.retain(|_, values| !values.iter().all(Value::is_null));
        Self {
            name: name.last().filter(|name| !name.trim().is_empty()),
            brief_budget: brief.last(),
            // Of two values for a safeguard, the stricter counts.
            is_private: cross_project.is_bad || cross_project.values.contains(&false),
            guard: if mode.is_bad { Some(GuardMode::Deny) } else { mode.values.into_iter().max() },
            is_guard_assumed: mode.is_bad,
            docs: attached.last().unwrap_or_default().values,
            problems,
            unknown: unknown.into_keys().collect(),
        }
    }

    /// A warning for each key that nothing reads. They are no error, since a newer Forge may know them.
    pub fn unknown_keys(&self) -> impl Iterator<Item = Problem> {
        self.unknown.iter().map(|key| unknown_key(key))
    }

    /// Sets the project's name, and keeps the rest of the file as it is.
    pub fn set_name(project: &Project, name: &str) -> Result<()> {
        edit(project, |document| {
            document["name"] = toml_edit::value(secrets::redacted(name));
            Ok(())
        })
    }

    /// Adds an entry to the attached docs or takes it out, and keeps the rest of the file as it is.
    pub fn set_attached(store: &Store, entry: &str, is_attached: bool) -> Result<()> {
        let _lock = store.options.lock_project(&store.project)?;
        edit(&store.project, |document| {
            let table = document.entry("docs").or_insert(toml_edit::table()).as_table_like_mut();
            let list = table.and_then(|table| {
                table.entry("attached").or_insert(toml_edit::value(toml_edit::Array::new())).as_array_mut()
            });
            let list =
                list.ok_or_else(|| unreadable(Fault::Other(format!("{} must be a list", shown("docs.attached")))))?;
            list.retain(|known| known.as_str() != Some(entry));
            if is_attached {
                list.push(entry);
            }
            Ok(())
        })
    }
}

fn shown(key: &str) -> String {
    match key.split_once('.') {
        Some((table, key)) => format!("`{key}` under `[{table}]`"),
        None => format!("`{key}` at the top"),
    }
}

fn unknown_key(key: &str) -> Problem {
    // The last part counts most, so that a key under the wrong table finds its own.
    let last = key.rsplit('.').next().unwrap_or(key);
    let distance = |known: &&str| {
        let of_last = known.split('.').map(|part| strsim::osa_distance(last, part)).min().unwrap_or_default();
        2 * of_last + strsim::osa_distance(key, known)
    };
    let hint = match key.starts_with("provider") {
        true => "a project cannot choose a provider; set it in `~/.forge/config.toml`".to_owned(),
        false => {
            format!("the nearest known key is {}", shown(KEYS.into_iter().min_by_key(distance).unwrap_or_default()))
        }
    };
    Problem::new(format!("{} of `{}` is unknown, and has no effect", shown(key), Project::display(FILE)))
        .with_hint(hint)
}

fn edit(project: &Project, change: impl FnOnce(&mut DocumentMut) -> Result<()>) -> Result<()> {
    let (mut document, crlf) = parse(project)?;
    document.entry("version").or_insert(toml_edit::value(VERSION.cast_signed()));
    change(&mut document)?;
    let text = document.to_string();
    // Replacing a link would copy the file that it leads to into Git.
    let file = project.file(FILE);
    Ok(replace_file(
        &file.canonicalize().unwrap_or(file),
        if crlf { text.replace('\n', "\r\n") } else { text }.as_bytes(),
    )?)
}

/// The whole file, for a write, which must not drop what it cannot read.
fn parse(project: &Project) -> Result<(DocumentMut, bool)> {
    let bytes = project.read_file(FILE).map_err(unreadable)?.unwrap_or_default();
    let text::Text { text, crlf } = text::decode(&bytes).map_err(unreadable)?;
    let document = toml::parse(&text).map_err(unreadable)?;
    match newer(document.get("version").and_then(|version| version.as_integer())) {
        Some(fault) => Err(unreadable(fault)),
        None => Ok((document, crlf)),
    }
}

fn newer(version: Option<i64>) -> Option<Fault> {
    let found = version.filter(|found| *found > VERSION.cast_signed())?;
    Some(Fault::Version { found: found.to_string(), known: VERSION })
}

fn unreadable(fault: Fault) -> Error {
    Error::Unreadable { path: Project::display(FILE), fault }
}
