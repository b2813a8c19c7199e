//! A record as a text for the user's editor, and the edit that the saved text makes.

use std::path::Path;

use forge_base::files::Fault;
use forge_store::Scope;

use super::Edit;
use crate::decisions::error::{Error, Result};
use crate::decisions::model::parse::{Frontmatter, split};
use crate::decisions::model::render::list;
use crate::decisions::model::yaml::scalar;
use crate::decisions::{Key, Kind, Record};

const LISTS: [Key; 4] = [Key::RelatedFiles, Key::Cues, Key::Forbids, Key::Checks];

impl Edit {
    pub fn form(record: &Record) -> String {
        let lists: String = LISTS.into_iter().map(|key| list(key, record)).collect();
        format!(
            "---\ntitle: {}\n# decision, constraint, rejection or exploration\nkind: {}\n\
             # team goes into Git; me and everywhere do not\nscope: {}\n{lists}\
             # The reason goes below the next line.\n---\n{}\n",
            scalar(record.statement(), false),
            record.kind,
            record.scope,
            record.reason(),
        )
    }

    /// Holds only what differs from `shown`, so that a change made meanwhile to another part stays.
    pub fn of_form(saved: &[u8], shown: &Record, root: &Path) -> Result<Self> {
        let text = forge_base::text::decode(saved).map_err(Error::Form)?.text;
        let (yaml, reason) = split(&text).map_err(Error::Form)?;
        let front = Frontmatter::parse(yaml).map_err(Error::Form)?;
        let known = ["title", "kind", "scope"].into_iter().chain(LISTS.map(Key::as_str));
        if let Some(key) = front.key_beyond(known.clone()) {
            let known = known.collect::<Vec<_>>().join(", ");
            return Err(Error::Form(Fault::Other(format!("`{key}` is not one of {known}"))));
        }
        let kinds: Vec<&str> = Kind::stated().map(Kind::as_str).collect();
        let mut edit = Self {
            kind: front.word("kind", Kind::parse, &kinds).map_err(Error::Form)?.filter(|kind| *kind != shown.kind),
            scope: front
                .word("scope", Scope::parse, Scope::WORDS)
                .map_err(Error::Form)?
                .filter(|it| *it != shown.scope),
            ..Self::default()
        };
        let statement = front.text("title").map_err(Error::Form)?.unwrap_or_default();
        if statement != shown.statement() {
            edit.set_statement(&statement)?;
        }
        if reason.trim() != shown.reason() {
            edit.set_reason(reason)?;
        }
        for key in LISTS {
            let values = front.list(key).map_err(Error::Form)?;
            if !shown.texts(key).eq(&values) {
                edit.set(key, values, root)?;
            }
        }
        Ok(edit)
    }
}
