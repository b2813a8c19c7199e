//! What a column may hold, and reading it back.

use forge_base::secrets;
use rusqlite::Row;
use rusqlite::types::Type;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

pub(crate) const MAX_TEXT_BYTES: usize = 256 << 10;
/// For a name or a tag.
pub(crate) const MAX_LABEL_BYTES: usize = 500;

pub(crate) fn check_length(what: &str, text: &str, limit: usize) -> Result<()> {
    if text.len() > limit {
        let message = format!("the {what} has {} bytes, and the limit is {limit}", text.len());
        return Err(Error::other(message, "nothing was stored; send a shorter one"));
    }
    Ok(())
}

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data")
}

/// NULL reads as `null`.
pub(crate) fn json_column<T: DeserializeOwned>(row: &Row<'_>, index: usize) -> rusqlite::Result<T> {
    serde_json::from_str(row.get_ref(index)?.as_str().unwrap_or("null"))
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(index, Type::Text, error.into()))
}

/// An earlier Forge, which knew fewer forms, may have stored a secret in it.
pub(crate) fn text_column(row: &Row<'_>, index: usize) -> rusqlite::Result<String> {
    row.get(index).map(|text: String| secrets::redact(&text).unwrap_or(text))
}
