//! The project's optional `config.toml`.

mod settings;

use forge_base::files::{Fault, replace_file};
use forge_base::{Problem, secrets, text};
use toml_edit::{DocumentMut, Value};

use crate::Store;
use crate::error::{Error, Result};
use crate::project::Project;

pub use self::settings::{Setting, Settings};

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
    pub guard: GuardMode,
    /// Whether `guard` is `Deny` only because the setting cannot be read.
    pub is_guard_assumed: bool,
    /// One for each bad setting.
    pub problems: Vec<Problem>,
    unknown: Vec<String>,
}

/// What the pre-tool hook does about a finding, from the mildest to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum GuardMode {
    Off,
    #[default]
    Inform,
    Ask,
    Deny,
}

impl GuardMode {
    fn parse(text: &str) -> Option<Self> {
        let modes = [("off", Self::Off), ("inform", Self::Inform), ("ask", Self::Ask), ("deny", Self::Deny)];
        modes.into_iter().find(|(name, _)| text.trim().eq_ignore_ascii_case(name)).map(|(_, mode)| mode)
    }
}

impl Config {
    /// A bad setting has its default, unless that could be looser than what was meant: then it has its strictest value.
    pub fn read(project: &Project) -> Self {
        match project.read_file(FILE).and_then(|bytes| Settings::parse(bytes.unwrap_or_default())) {
            Ok(settings) => Self::of(settings),
            Err(fault) => {
                let problem = Problem::from(unreadable(fault))
                    .with_hint("until you mend it, the guard denies, and other projects do not search this one");
                let problems = vec![problem];
                Self { is_private: true, guard: GuardMode::Deny, is_guard_assumed: true, problems, ..Self::default() }
            }
        }
    }

    fn of(Settings { all, fault }: Settings) -> Self {
        let (mut config, mut guard, mut unparsed) = (Self::default(), None, Vec::new());
        for Setting { key, value } in &all {
            // A broken line may have been the head of their table.
            let is_astray = |last: &str| fault.is_some() && key.rsplit('.').next() == Some(last);
            let key = match key.as_str() {
                _ if key == "guard" || is_astray("mode") => "guard.mode",
                _ if key.starts_with("cross_project.") || is_astray("cross_project") => "cross_project",
                key => key,
            };
            let Err((expected, meanwhile)) = config.set(key, value.as_ref(), &mut guard) else { continue };
            let (key, file) = (shown(key), Project::display(FILE));
            match value {
                Some(_) => config.problems.push(
                    Problem::new(format!("{key} must be {expected}, in `{file}`"))
                        .with_hint(format!("until you mend it, {meanwhile}")),
                ),
                None => unparsed.push(format!("{key} cannot be read, so {meanwhile}; ")),
            }
        }
        config.guard = guard.unwrap_or_default();
        config.problems.extend(fault.map(|fault| {
            let hint = format!("{}the other settings hold, but Forge will not write to the file", unparsed.concat());
            Problem::from(unreadable(fault)).with_hint(hint)
        }));
        config
    }

    /// Fails with what the value must be, and what holds meanwhile. Of two values for a safeguard, the stricter counts.
    fn set(
        &mut self,
        key: &str,
        value: Option<&Value>,
        guard: &mut Option<GuardMode>,
    ) -> Result<(), (&'static str, &'static str)> {
        let text = value.and_then(Value::as_str);
        match key {
            "version" => self.problems.extend(newer(value).map(|fault| unreadable(fault).into())),
            "name" => {
                let name = text.ok_or(("a string", "the folder's name is used"))?;
                self.name = Some(name.to_owned()).filter(|name| !name.trim().is_empty());
            }
            "cross_project" => {
                let is_shared = value.and_then(Value::as_bool);
                self.is_private |= is_shared != Some(true);
                is_shared.ok_or(("`true` or `false`", "other projects do not search this one"))?;
            }
            "budget.brief" => {
                let number = value.and_then(Value::as_integer).and_then(|number| number.try_into().ok());
                let number = number.or_else(|| text?.trim().parse().ok());
                self.brief_budget = Some(number.ok_or(("a whole number", "the default is used"))?);
            }
            "docs.attached" => {
                let list = value.and_then(Value::as_array);
                self.docs = list.into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect();
                let whole = list.filter(|list| list.len() == self.docs.len());
                whole.ok_or(("a list of strings", "anything else in it is left out"))?;
            }
            "guard.mode" => {
                let mode = text.and_then(GuardMode::parse);
                *guard = (*guard).max(mode.or(Some(GuardMode::Deny)));
                self.is_guard_assumed |= mode.is_none();
                mode.ok_or(("`inform`, `ask`, `deny` or `off`", "the guard denies"))?;
            }
            _ => self.unknown.extend(value.map(|_| key.to_owned())),
        }
        Ok(())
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
            list.extend(is_attached.then_some(entry));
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
    let document = settings::parse(&text).map_err(unreadable)?;
    match newer(document.get("version").and_then(|version| version.as_value())) {
        Some(fault) => Err(unreadable(fault)),
        None => Ok((document, crlf)),
    }
}

fn newer(version: Option<&Value>) -> Option<Fault> {
    let found = version?.as_integer().filter(|found| *found > VERSION.cast_signed())?;
    Some(Fault::Version { found: found.to_string(), known: VERSION })
}

fn unreadable(fault: Fault) -> Error {
    Error::Unreadable { path: Project::display(FILE), fault }
}
