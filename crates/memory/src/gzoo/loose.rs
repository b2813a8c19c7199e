//! GZOO Forge stored its models' output unchecked, so any field may be missing, null or of another type.

use forge_base::time;
use serde_json::Value;

pub trait Loose {
    /// `None` if there are no words in it. The parts of a list or an object are joined.
    fn text(&self) -> Option<String>;

    /// One value where a list belongs is a list of one.
    fn items(&self) -> &[Value];

    fn texts(&self) -> Vec<String> {
        self.items().iter().filter_map(Loose::text).collect()
    }

    /// In Forge's stored form.
    fn time(&self) -> Option<String> {
        time::parse(&self.text()?).map(time::format)
    }
}

impl Loose for Value {
    fn text(&self) -> Option<String> {
        let text = match self {
            Self::Null => return None,
            Self::String(text) => text.trim().to_owned(),
            Self::Bool(_) | Self::Number(_) => self.to_string(),
            Self::Array(_) => self.texts().join("; "),
            Self::Object(fields) => {
                // Provenance holds the user's raw words, which must not end up in a file.
                let own = fields.iter().filter(|(name, _)| !["provenance", "commitment"].contains(&name.as_str()));
                own.filter_map(|(_, value)| value.text()).collect::<Vec<_>>().join(" — ")
            }
        };
        Some(text).filter(|text| !text.is_empty())
    }

    fn items(&self) -> &[Value] {
        match self {
            Self::Null => &[],
            Self::Array(items) => items,
            single => std::slice::from_ref(single),
        }
    }
}
