//! Lenient reading of the JSON that clients write: a field of an unexpected type counts as absent.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

/// An object whose values stay unparsed until asked for, so that a large tool result costs one scan.
#[derive(Default)]
pub(crate) struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'a> Fields<'a> {
    pub(crate) fn parse(json: &'a str) -> serde_json::Result<Self> {
        serde_json::from_str(json)
    }

    /// The JSON text of a field that is not null.
    pub(crate) fn raw(&self, key: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.get()).filter(|json| *json != "null")
    }

    /// A string that is not empty.
    pub(crate) fn text(&self, key: &str) -> Option<String> {
        string(self.raw(key)?)
    }

    pub(crate) fn is(&self, key: &str, text: &str) -> bool {
        self.text(key).is_some_and(|found| found == text)
    }

    pub(crate) fn flag(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    pub(crate) fn object(&self, key: &str) -> Self {
        self.raw(key).and_then(|json| Self::parse(json).ok()).unwrap_or_default()
    }

    fn items(&self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let items: Option<Vec<&RawValue>> = self.raw(key).and_then(|json| serde_json::from_str(json).ok());
        items.into_iter().flatten().map(RawValue::get)
    }

    pub(crate) fn objects(&self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.items(key).filter_map(|json| Self::parse(json).ok())
    }

    pub(crate) fn texts(&self, key: &str) -> impl Iterator<Item = String> + use<'a> {
        self.items(key).filter_map(string)
    }

    /// Each key that has a string, with that string.
    pub(crate) fn pairs(&self) -> Vec<(String, String)> {
        self.0.iter().filter_map(|(key, value)| Some((key.clone(), string(value.get())?))).collect()
    }

    /// The words of a message, given as a string or as a list of blocks.
    pub(crate) fn content(&self, key: &str) -> Option<String> {
        self.text(key).or_else(|| {
            let is_text = |block: &Self| block.text("type").is_some_and(|kind| kind.to_lowercase().ends_with("text"));
            let texts: Vec<String> = self.objects(key).filter(is_text).filter_map(|block| block.text("text")).collect();
            (!texts.is_empty()).then(|| texts.join("\n"))
        })
    }
}

fn string(json: &str) -> Option<String> {
    serde_json::from_str(json).ok().map(|Lossy(text)| text).filter(|text| !text.is_empty())
}

impl<'a> Deserialize<'a> for Fields<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        struct Entries;
        impl<'a> Visitor<'a> for Entries {
            type Value = Fields<'a>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<Self::Value, M::Error> {
                let mut entries = Vec::new();
                while let Some((Lossy(key), value)) = map.next_entry()? {
                    entries.push((key, value));
                }
                Ok(Fields(entries))
            }
        }
        deserializer.deserialize_map(Entries)
    }
}

/// A string that may hold half a surrogate pair, as JavaScript leaves when it cuts text.
struct Lossy(String);

impl<'a> Deserialize<'a> for Lossy {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl Visitor<'_> for Bytes {
            type Value = Lossy;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Lossy, E> {
                Ok(Lossy(String::from_utf8_lossy(bytes).into_owned()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}
