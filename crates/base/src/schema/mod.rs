//! Field tables. One table checks a tool's arguments, reads a stored record, and gives the JSON Schema that a model
//! sees, so the three cannot drift apart.

mod arguments;
mod json_schema;
mod stored;

pub use arguments::{Arguments, Invalid};
pub use json_schema::json_schema;
pub use stored::Stored;

/// The longest text that an argument may hold, in bytes.
pub const MAX_TEXT_BYTES: usize = 256 << 10;
/// The longest id, in bytes.
pub const MAX_ID_BYTES: usize = 200;
/// The longest list, where a field sets no lower limit.
pub const MAX_ITEMS: usize = 1000;

#[derive(Clone, Copy, Debug)]
pub enum Shape {
    /// Text that is not blank.
    Text,
    /// Text that may be empty. As an argument, an empty one counts as not given.
    AnyText,
    /// A name that finds something, and so is taken exactly as given.
    Key,
    /// Any string, a blank one too, that is only looked for and so is taken exactly as given.
    Verbatim,
    /// An id that a record will be stored under.
    NewId,
    Time,
    Flag,
    Integer {
        min: u64,
        max: u64,
    },
    /// One of these words, or of their aliases. Case, hyphens and spaces do not matter.
    Choice {
        words: &'static [&'static str],
        aliases: &'static [(&'static str, &'static str)],
    },
    List {
        item: &'static Shape,
        min: usize,
        max: usize,
    },
    Object(&'static [Field]),
}

impl Shape {
    pub const TEXTS: Self = Self::list(&Self::Text, MAX_ITEMS);

    pub const fn choice(words: &'static [&'static str]) -> Self {
        Self::Choice { words, aliases: &[] }
    }

    pub const fn list(item: &'static Self, max: usize) -> Self {
        Self::List { item, min: 0, max }
    }

    /// What a value of this shape must be, to complete "must be …".
    fn description(&self) -> String {
        match self {
            Self::Text | Self::Key | Self::NewId => "a string that is not blank".to_owned(),
            Self::AnyText | Self::Verbatim => "a string".to_owned(),
            Self::Time => "an ISO 8601 date or time, such as 2031-05-01T09:00:00Z".to_owned(),
            Self::Flag => "true or false".to_owned(),
            Self::Integer { min, max } => format!("a whole number from {min} to {max}"),
            Self::Choice { words, .. } => format!("one of {}", words.join(", ")),
            Self::List { item, min: 0, max } => format!("a list of at most {max} items, each {}", item.description()),
            Self::List { item, min, max } => format!("a list of {min} to {max} items, each {}", item.description()),
            Self::Object(fields) => {
                let names =
                    fields.iter().map(|field| format!("{}{}", field.name, if field.required { "" } else { "?" }));
                format!("an object {{{}}}", names.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    pub required: bool,
    /// What a stored record has when the field is unset. A list's default is always the empty list.
    pub default: Option<&'static str>,
    /// For a model. Most names need none, and the tool list has a budget.
    pub help: &'static str,
}

impl Field {
    pub const fn required(name: &'static str, shape: Shape) -> Self {
        Self { name, shape, required: true, default: None, help: "" }
    }

    pub const fn optional(name: &'static str, shape: Shape) -> Self {
        Self { required: false, ..Self::required(name, shape) }
    }

    pub const fn or(self, default: &'static str) -> Self {
        Self { required: false, default: Some(default), ..self }
    }

    pub const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }
}

fn choose(words: &[&'static str], aliases: &[(&str, &'static str)], given: &str) -> Option<&'static str> {
    let parts = given.split(|c: char| c.is_whitespace() || c == '-').filter(|part| !part.is_empty());
    let word = parts.collect::<Vec<_>>().join("_");
    let alias = || aliases.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(&word)).map(|(_, word)| word);
    words.iter().find(|known| known.eq_ignore_ascii_case(&word)).or_else(alias).copied()
}
