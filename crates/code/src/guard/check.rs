//! One entry of a record's `checks`.

use forge_base::budget::line;
use forge_syntax::pattern::Grammar;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use strum::VariantNames;

use crate::guard::pattern::{MAX_BYTES, Pattern};
use crate::guard::{command, glob};

const MOST_VALUES: usize = 50;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString, VariantNames,
)]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    Command,
    Edit,
    Create,
    Change,
    Dependency,
    Import,
    Code,
    Text,
    Run,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub kind: Kind,
    /// Any of them may match.
    pub(crate) values: Vec<String>,
    pub(crate) with: Vec<String>,
    pub(crate) without: Vec<String>,
    pub(crate) needs: Vec<String>,
    /// `in`.
    pub(crate) within: Vec<String>,
    pub(crate) except: Vec<String>,
    /// The values of a `text` check.
    pub(crate) patterns: Vec<Pattern>,
}

impl Kind {
    /// Whether its values are globs of files.
    pub fn names_files(self) -> bool {
        matches!(self, Self::Edit | Self::Create | Self::Change)
    }

    fn options(self) -> &'static [&'static str] {
        match self {
            Self::Command => &["with", "without"],
            Self::Change => &["needs", "in", "except"],
            _ => &["in", "except"],
        }
    }
}

impl Check {
    /// The error says what is wrong, in a clause.
    pub fn read(given: &Value) -> Result<Self, String> {
        let one_key = || format!("a check is an object with one of the keys {}", Kind::VARIANTS.join(", "));
        let mut fields = given.as_object().ok_or_else(one_key)?.clone();
        fields.retain(|_, value| !value.is_null());
        let [kind] = fields.keys().filter_map(|key| key.parse::<Kind>().ok()).collect::<Vec<_>>()[..] else {
            return Err(one_key());
        };
        let name = kind.to_string();
        if let Some(key) = fields.keys().find(|key| **key != name && !kind.options().contains(&key.as_str())) {
            return Err(format!("`{kind}` takes no `{}`, only `{}`", line(key, 40), kind.options().join("`, `")));
        }
        let mut check = Self {
            kind,
            values: texts(&fields, &name)?,
            with: texts(&fields, "with")?,
            without: texts(&fields, "without")?,
            needs: texts(&fields, "needs")?,
            within: texts(&fields, "in")?,
            except: texts(&fields, "except")?,
            patterns: Vec::new(),
        };
        if check.values.is_empty() {
            return Err(format!("`{kind}` needs at least one value"));
        }
        let blame = |value: &str, cause: String| format!("`{}` is not valid: {cause}", line(value, 80));
        for glob in [&check.needs, &check.within, &check.except].into_iter().flatten() {
            glob::validate(glob).map_err(|cause| blame(glob, cause))?;
        }
        for value in &check.values {
            let validated = match kind {
                Kind::Command | Kind::Run => command::validate(value),
                Kind::Edit | Kind::Create | Kind::Change => glob::validate(value),
                Kind::Dependency | Kind::Import if value.contains(char::is_whitespace) => Err("give each name by itself, in a list".to_owned()),
                Kind::Dependency | Kind::Import => Ok(()),
                Kind::Code if Grammar::ALL.iter().any(|grammar| grammar.compile(value).is_some()) => Ok(()),
                Kind::Code => Err("it is not one whole expression, statement or declaration of JavaScript, TypeScript, Python, Go or Rust; `text` takes any words".to_owned()),
                Kind::Text => Pattern::new(value).map(|pattern| check.patterns.push(pattern)),
            };
            validated.map_err(|cause| blame(value, cause))?;
        }
        Ok(check)
    }

    /// As a record's file has it.
    pub fn to_json(&self) -> Value {
        let name = self.kind.to_string();
        let fields = [
            (name.as_str(), &self.values),
            ("with", &self.with),
            ("without", &self.without),
            ("needs", &self.needs),
            ("in", &self.within),
            ("except", &self.except),
        ];
        let value = |texts: &[String]| if let [only] = texts { Value::from(only.as_str()) } else { texts.into() };
        fields.into_iter().filter(|(_, texts)| !texts.is_empty()).map(|(key, texts)| (key, value(texts))).collect()
    }

    /// What it rules out, in words.
    pub(crate) fn describe(&self) -> String {
        let values = any_of(&self.values);
        let mut text = match self.kind {
            Kind::Command => format!("running {values}"),
            Kind::Edit => format!("an agent writing to {values}"),
            Kind::Create => format!("a new file that matches {values}"),
            Kind::Change => format!("changing or removing {values}"),
            Kind::Dependency if self.values == ["*"] => "any new package".to_owned(),
            Kind::Dependency => format!("the package {values}"),
            Kind::Import => format!("importing {values}"),
            Kind::Code => format!("code that matches {values}"),
            Kind::Text => format!("a line with {values}"),
            Kind::Run => format!("a commit or a turn's end without {values} after an edit"),
        };
        let options = [
            (" with ", &self.with),
            (" without ", &self.without),
            (" with no change to ", &self.needs),
            (" in ", &self.within),
            (", except in ", &self.except),
        ];
        for (words, texts) in options.into_iter().filter(|(_, texts)| !texts.is_empty()) {
            text += &format!("{words}{}", any_of(texts));
        }
        text
    }
}

pub(crate) fn any_of(texts: &[String]) -> String {
    format!("`{}`", texts.join("` or `"))
}

fn texts(fields: &Map<String, Value>, key: &str) -> Result<Vec<String>, String> {
    let items = match fields.get(key) {
        Some(Value::Array(items)) => items.as_slice(),
        single => single.map_or(&[][..], std::slice::from_ref),
    };
    if items.len() > MOST_VALUES {
        return Err(format!("`{key}` has more than the limit of {MOST_VALUES} values"));
    }
    let text = |item: &Value| match item {
        Value::String(text) if text.len() > MAX_BYTES => {
            Err(format!("a value of `{key}` is longer than the limit of 1,000 bytes"))
        }
        Value::String(text) if !text.trim().is_empty() => Ok(text.clone()),
        Value::Number(_) | Value::Bool(_) => Ok(item.to_string()),
        _ => Err(format!("`{key}` must be a text that is not blank, or a list of them")),
    };
    items.iter().map(text).collect()
}
