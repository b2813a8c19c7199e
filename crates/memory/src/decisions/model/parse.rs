//! Reading a record's Markdown file.

use forge_base::budget::line;
use forge_base::files::Fault;
use forge_base::{frontmatter, time};
use forge_store::Scope;
use serde_json::{Map, Value};

use super::ladder::Commitment;
use super::record::{Key, Kind, Record, State};
use super::status::Status;

/// A file without this key has format 1.
const FORMAT_KEY: &str = "forgeFormat";
const FORMAT: u64 = 1;
const MAX_FRONTMATTER_BYTES: usize = 256 << 10;

/// The id under which the store journals a file, or why it cannot be read.
pub(super) fn identify(path: &str, text: &str) -> Result<String, Fault> {
    Ok(parse(path, text)?.map_or_else(|| stem(path).to_owned(), |record| record.id))
}

/// `None` for a document of a type that is not a record, which a bundle may also hold.
pub(crate) fn parse(path: &str, text: &str) -> Result<Option<Record>, Fault> {
    let (yaml, body) = split(text)?;
    let front = Frontmatter::parse(yaml)?;
    if let Some(found) = front.text(FORMAT_KEY)?.filter(|found| !found.parse().is_ok_and(|n: u64| n <= FORMAT)) {
        return Err(Fault::Version { found: line(&found, 20), known: FORMAT });
    }
    let kind = front.text("type")?.ok_or_else(|| Fault::Other("its frontmatter has no `type`".to_owned()))?;
    let Some(kind) = Kind::parse(&kind) else {
        let folder = Kind::ALL.iter().find(|known| path.split('/').nth(1) == Some(known.plural()));
        return folder.map_or(Ok(None), |_| Err(not_one_of("type", Kind::WORDS)));
    };

    let mut reason = body.trim();
    let statement = match front.text("title")? {
        Some(title) => title,
        None if kind == Kind::Goal && reason.is_empty() => String::new(),
        None if reason.is_empty() => return Err(Fault::Other("it has no `title`".to_owned())),
        None => {
            let (first, rest) = reason.split_once('\n').unwrap_or((reason, ""));
            reason = rest.trim();
            line(first.trim_start_matches('#'), usize::MAX)
        }
    };
    // `status` is OKF's key and an ADR's, which other tools may set. A rejection's says what it is.
    let written = front
        .text("status")?
        .filter(|text| kind != Kind::Tension && (kind != Kind::Rejection || Status::read(text) != Status::Rejected));
    let status = written.as_deref().map_or(Status::Accepted, Status::read);
    // Whoever writes a file by hand means it, unless they say otherwise.
    let unsaid = match kind {
        Kind::Exploration => Commitment::Exploring,
        _ if status.was_decided() => Commitment::Decided,
        _ => Commitment::Leaning,
    };
    let commitment = match front.word("commitment", Commitment::parse, Commitment::WORDS)? {
        Some(stated) => stated,
        // A slip in a leaning's file must not make it decided.
        None if unsaid == Commitment::Decided && kind != Kind::Tension && front.lost_commitment() => {
            return Err(not_one_of("commitment", Commitment::WORDS));
        }
        None => unsaid,
    };
    let stated =
        front.word("state", State::parse, State::WORDS)?.or(front.text("status")?.and_then(|s| State::parse(&s)));
    let state = stated.unwrap_or(status.state());

    let mut fields = Vec::new();
    for &key in Key::ALL {
        let values = if key.is_list() { front.list(key)? } else { Vec::from_iter(front.text(key.as_str())?) };
        for value in values {
            fields.push((key, normalise(key, value)?));
        }
    }
    let id = front.text("id")?.unwrap_or_else(|| stem(path).to_owned());
    Ok(Some(Record {
        id,
        path: path.to_owned(),
        scope: Scope::of(path),
        kind,
        statement,
        reason: reason.to_owned(),
        commitment,
        state,
        fields,
        is_noted: false,
        is_in_place: false,
    }))
}

fn normalise(key: Key, value: String) -> Result<String, Fault> {
    if key.is_time() {
        let bad = || Fault::Other(format!("`{key}` must be a time such as 2031-05-01T09:00:00Z"));
        return time::parse(&value).map(time::format).ok_or_else(bad);
    }
    Ok(if key.is_word() { value.to_lowercase() } else { value })
}

/// One value of a frontmatter, for a document that is not a record.
pub(crate) fn head_field(yaml: &str, key: &str) -> Option<String> {
    Frontmatter::parse(yaml).ok()?.text(key).ok()?
}

pub(crate) fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The frontmatter's lines and the body.
pub(crate) fn split(text: &str) -> Result<(&str, &str), Fault> {
    let missing = || Fault::Syntax { line: 1, reason: "it must start with `---` and the frontmatter".to_owned() };
    frontmatter::split(text.trim_start())?.ok_or_else(missing)
}

/// People write `title: Cache: Redis` and `title: Fix #2`, which YAML refuses or cuts short.
fn with_title_quoted(yaml: &str) -> String {
    let quoted = |line: &str| {
        let (key, title) = line.split_once(':').filter(|(key, _)| key.eq_ignore_ascii_case("title"))?;
        let title = title.trim();
        let has_hash = title.split(" #").skip(1).any(|rest| !rest.starts_with(' '));
        (title.starts_with(char::is_alphanumeric) && (title.contains(": ") || has_hash))
            .then(|| format!("{key}: {}\n", super::yaml::scalar(title, false)))
    };
    yaml.split_inclusive('\n').map(|line| quoted(line).unwrap_or_else(|| line.to_owned())).collect()
}

/// A key as it is compared: without case, hyphens or underscores.
pub(super) fn fold(key: &str) -> String {
    key.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase()).collect()
}

pub(crate) struct Frontmatter(Map<String, Value>);

impl Frontmatter {
    pub(crate) fn parse(yaml: &str) -> Result<Self, Fault> {
        if yaml.len() > MAX_FRONTMATTER_BYTES {
            return Err(Fault::Other("its frontmatter is larger than the limit of 256 KiB".to_owned()));
        }
        match frontmatter::parse(&with_title_quoted(yaml))? {
            Value::Object(fields) => Ok(Self(fields.into_iter().map(|(key, value)| (fold(&key), value)).collect())),
            _ => Err(Fault::Syntax { line: 2, reason: "the frontmatter must be `key: value` lines".to_owned() }),
        }
    }

    /// Whether the key is empty or misspelt, or is gone from a file that Forge wrote.
    fn lost_commitment(&self) -> bool {
        let is_its_key =
            |key: &String| key.starts_with("com") && key.ends_with("ent") && key != "comment" && key != "component";
        self.0.keys().any(is_its_key) || self.0.contains_key("evidence") && self.0.contains_key("created")
    }

    /// A key that is none of these.
    pub(crate) fn key_beyond<'a>(&self, known: impl Iterator<Item = &'a str> + Clone) -> Option<&str> {
        self.0.keys().map(String::as_str).find(|key| known.clone().all(|known| fold(known) != *key))
    }

    pub(crate) fn text(&self, key: &str) -> Result<Option<String>, Fault> {
        let mut texts = self.texts(key)?;
        match texts.len() {
            0 | 1 => Ok(texts.pop()),
            _ => Err(Fault::Other(format!("`{key}` must be one value, not a list"))),
        }
    }

    /// One value where a list belongs is a list of one.
    fn items(&self, key: &str) -> &[Value] {
        match self.0.get(&fold(key)) {
            Some(Value::Array(items)) => items,
            single => single.map_or(&[], std::slice::from_ref),
        }
    }

    /// A check may be anything here, so that a bad one costs neither the record nor its other checks.
    pub(crate) fn list(&self, key: Key) -> Result<Vec<String>, Fault> {
        match key {
            Key::Checks => {
                Ok(self.items(key.as_str()).iter().filter(|item| !item.is_null()).map(super::yaml::flow).collect())
            }
            _ => self.texts(key.as_str()),
        }
    }

    fn texts(&self, key: &str) -> Result<Vec<String>, Fault> {
        let text = |item: &Value| match item {
            Value::Null => Ok(String::new()),
            Value::String(text) => Ok(line(text, usize::MAX)),
            Value::Bool(_) | Value::Number(_) => Ok(item.to_string()),
            _ => Err(Fault::Other(format!("`{key}` must be text; put it in double quotes if it has a colon"))),
        };
        self.items(key).iter().map(text).filter(|text| text.as_deref() != Ok("")).collect()
    }

    pub(crate) fn word<T>(&self, key: &str, parse: fn(&str) -> Option<T>, words: &[&str]) -> Result<Option<T>, Fault> {
        self.text(key)?.map(|word| parse(&word).ok_or_else(|| not_one_of(key, words))).transpose()
    }
}

fn not_one_of(key: &str, words: &[&str]) -> Fault {
    Fault::Other(format!("`{key}` must be one of {}", words.join(", ")))
}

#[test]
fn a_number_with_leading_zeros_stays_as_written() {
    let record = parse(".forge/model/decisions/a.md", "---\ntype: decision\nid: 007\ntitle: Use Redis\n---\n");
    assert_eq!(record.unwrap().unwrap().id, "007");
}
