//! Reading the JSON that clients write, in which a field of an unexpected type counts as absent.

use forge_base::json::{self, Object, Raw};

#[derive(Default)]
pub(crate) struct Fields(Object);

impl Fields {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Object::parse(text).or_else(|| Object::parse(&json::repair_surrogates(text))).map(Self)
    }

    /// The JSON text of a field that is not null.
    pub(crate) fn raw(&self, key: &str) -> Option<&str> {
        self.0.raw(key).filter(|json| *json != "null")
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    /// A string that is not empty. `a.b` is the field `b` of the object `a`, and `a.0` the first item of the list `a`.
    pub(crate) fn text(&self, path: &str) -> Option<String> {
        match path.split_once('.') {
            None => string(self.raw(path)?),
            Some((list, "0")) => string(self.items(list).first()?),
            Some((object, rest)) => self.object(object).text(rest),
        }
    }

    pub(crate) fn is(&self, key: &str, text: &str) -> bool {
        self.text(key).is_some_and(|found| found == text)
    }

    pub(crate) fn flag(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    pub(crate) fn object(&self, key: &str) -> Self {
        self.raw(key).and_then(Self::parse).unwrap_or_default()
    }

    pub(crate) fn objects(&self, key: &str) -> impl Iterator<Item = Self> + use<> {
        self.items(key).into_iter().filter_map(|item| Self::parse(&item))
    }

    pub(crate) fn texts(&self, key: &str) -> Vec<String> {
        self.items(key).iter().filter_map(|item| string(item)).collect()
    }

    fn items(&self, key: &str) -> Vec<Raw> {
        self.raw(key).and_then(json::items).unwrap_or_default()
    }

    /// Each key that has a string, with that string.
    pub(crate) fn pairs(&self) -> Vec<(String, String)> {
        self.0.keys().filter_map(|key| Some((key.to_owned(), string(self.raw(key)?)?))).collect()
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

fn string(raw: &str) -> Option<String> {
    raw.starts_with('"').then(|| json::parse::<String>(raw))?.filter(|text| !text.is_empty())
}
