//! One call of the page: its arguments, and its answer or refusal.

use forge_app::Context;
use forge_base::Problem;
use forge_memory::decisions::{Kind, Named};
use forge_store::{Scope, Store};
use serde::Deserialize;
use serde_json::Value;

pub(crate) type Answer = Result<Value, Refusal>;

pub(crate) struct Refusal {
    pub(crate) problem: Problem,
    /// For a write that came too late: the record's card as it is now, or null if it is gone.
    pub(crate) current: Option<Box<Value>>,
}

impl<E: Into<Problem>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self { problem: error.into(), current: None }
    }
}

pub(crate) struct Call<'a> {
    pub(crate) context: &'a Context,
    pub(crate) store: Store,
    pub(crate) arguments: Arguments,
}

/// Each call takes the few of these that it needs.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Arguments {
    id: String,
    version: String,
    pub(crate) words: String,
    pub(crate) group: Option<String>,
    pub(crate) offset: usize,
    pub(crate) operation: Option<u64>,
    pub(crate) before: Option<u64>,
    pub(crate) statement: Option<String>,
    pub(crate) reason: Option<String>,
    pub(crate) kind: Option<Kind>,
    pub(crate) scope: Option<Scope>,
    pub(crate) files: Option<Vec<String>>,
    pub(crate) cues: Option<Vec<String>>,
    pub(crate) alternatives: Option<Vec<String>>,
    /// Each in YAML.
    pub(crate) checks: Option<Vec<String>>,
    pub(crate) example: Value,
    pub(crate) keep: Option<String>,
    pub(crate) kept_version: String,
    /// Why a record that is kept was in doubt.
    pub(crate) cause: String,
    pub(crate) dismiss: bool,
    pub(crate) days: Option<u16>,
    /// The browser's time zone.
    pub(crate) zone: String,
}

impl Arguments {
    /// A blank id is the start of every id.
    pub(crate) fn id(&self) -> Result<&str, Problem> {
        if self.id.trim().is_empty() { Err(Problem::new("`id` is missing")) } else { Ok(&self.id) }
    }

    /// The record as the page showed it.
    pub(crate) fn seen(&self) -> Result<Named<'_>, Problem> {
        let id = self.id()?;
        if self.version.is_empty() {
            Err(Problem::new("`version` is missing"))
        } else {
            Ok(Named::as_seen(id, &self.version))
        }
    }
}
