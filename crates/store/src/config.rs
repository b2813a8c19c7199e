//! The project's optional `config.toml`.

use toml_edit::DocumentMut;

use crate::error::{Error, Problem, Result};
use crate::layout::Fault;
use crate::lock::Lock;
use crate::project::Project;
use crate::staging::replace_file;
use crate::{Store, secrets, text};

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
}

/// What the pre-tool hook does about a finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GuardMode {
    Off,
    #[default]
    Inform,
    Ask,
    Deny,
}

impl Config {
    pub fn read(project: &Project) -> Result<Self> {
        let (document, _) = parse(project)?;
        let name = document.get("name").and_then(|name| name.as_str()).filter(|name| !name.trim().is_empty());
        // Anything but a plain yes keeps the project to itself.
        let is_private = document.get("cross_project").is_some_and(|value| value.as_bool() != Some(true));
        Ok(Self {
            name: name.map(str::to_owned),
            brief_budget: number(&document, "budget", "brief")?,
            is_private,
            docs: texts(&document, "docs", "attached")?,
            guard: guard_mode(&document)?,
        })
    }

    /// A warning for each key that nothing reads. They are no error, since a newer Forge may know them.
    pub fn unknown_keys(project: &Project) -> Result<Vec<Problem>> {
        let (document, _) = parse(project)?;
        let keys = document.iter().flat_map(|(name, item)| match item.as_table_like() {
            Some(table) => table.iter().map(|(key, _)| format!("{name}.{key}")).collect(),
            // Short for its `mode`.
            None if name == "guard" => Vec::new(),
            None => vec![name.to_owned()],
        });
        Ok(keys.filter(|key| !KEYS.contains(&key.as_str())).map(|key| unknown_key(&key)).collect())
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
        let _lock = Lock::acquire(&store.project.local_directory(), &store.options)?;
        edit(&store.project, |document| {
            let table = document.entry("docs").or_insert(toml_edit::table()).as_table_like_mut();
            let list = table.and_then(|table| {
                table.entry("attached").or_insert(toml_edit::value(toml_edit::Array::new())).as_array_mut()
            });
            let list = list.ok_or_else(|| not_texts("docs", "attached"))?;
            list.retain(|known| known.as_str() != Some(entry));
            list.extend(is_attached.then_some(entry));
            Ok(())
        })
    }
}

fn unknown_key(key: &str) -> Problem {
    let shown = |key: &str| match key.split_once('.') {
        Some((table, key)) => format!("`{key}` under `[{table}]`"),
        None => format!("`{key}` at the top"),
    };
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

fn texts(document: &DocumentMut, table: &str, key: &str) -> Result<Vec<String>> {
    let Some(item) = document.get(table).and_then(|table| table.get(key)) else { return Ok(Vec::new()) };
    let texts = item.as_array().and_then(|list| list.iter().map(|text| text.as_str().map(str::to_owned)).collect());
    texts.ok_or_else(|| not_texts(table, key))
}

fn guard_mode(document: &DocumentMut) -> Result<GuardMode> {
    let Some(item) = document.get("guard") else { return Ok(GuardMode::default()) };
    let mode = if item.is_table_like() { item.get("mode") } else { Some(item) };
    match mode.map_or(Some("inform"), |mode| mode.as_str()).map(|mode| mode.trim().to_ascii_lowercase()).as_deref() {
        Some("off") => Ok(GuardMode::Off),
        Some("inform") => Ok(GuardMode::Inform),
        Some("ask") => Ok(GuardMode::Ask),
        Some("deny") => Ok(GuardMode::Deny),
        _ => {
            let fault = Fault::Other("`mode` under `[guard]` must be `inform`, `ask`, `deny` or `off`".to_owned());
            Err(Error::Unreadable { path: Project::display(FILE), fault })
        }
    }
}

fn not_texts(table: &str, key: &str) -> Error {
    let fault = Fault::Other(format!("`{key}` under `[{table}]` must be a list of strings"));
    Error::Unreadable { path: Project::display(FILE), fault }
}

fn parse(project: &Project) -> Result<(DocumentMut, bool)> {
    let unreadable = |fault| Error::Unreadable { path: Project::display(FILE), fault };
    let text::Text { text, crlf, guessed } =
        text::decode(project.read_file(FILE).map_err(unreadable)?.unwrap_or_default());
    guessed.map_or(Ok(()), |fault| Err(unreadable(fault)))?;
    let document: DocumentMut = text.parse().map_err(|error: toml_edit::TomlError| {
        let line = text::line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
        unreadable(Fault::Syntax { line, reason: error.message().replace('\n', "; ") })
    })?;
    match document.get("version").and_then(|version| version.as_integer()) {
        Some(found) if found > VERSION.cast_signed() => {
            Err(unreadable(Fault::Version { found: found.to_string(), known: VERSION }))
        }
        _ => Ok((document, crlf)),
    }
}

fn number(document: &DocumentMut, table: &str, key: &str) -> Result<Option<usize>> {
    let Some(item) = document.get(table).and_then(|table| table.get(key)) else { return Ok(None) };
    let number =
        item.as_integer().and_then(|number| number.try_into().ok()).or_else(|| item.as_str()?.trim().parse().ok());
    let fault = || Fault::Other(format!("`{key}` under `[{table}]` must be a whole number"));
    number.map(Some).ok_or_else(|| Error::Unreadable { path: Project::display(FILE), fault: fault() })
}
