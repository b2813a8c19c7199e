//! Documentation as Open Knowledge Format bundles: validating, importing, searching and reading them.
//!
//! A folder of plain Markdown is served too, as if it had just been imported.

pub(crate) mod bundle;
mod conformance;
pub(crate) mod contents;
pub(crate) mod convert;
pub(crate) mod fields;
pub(crate) mod files;
pub(crate) mod folder;
pub(crate) mod format;
mod gaps;
mod import;
pub(crate) mod index;
mod issue;
mod lifecycle;
mod links;
pub(crate) mod markdown;
pub(crate) mod page;
pub(crate) mod paths;
pub(crate) mod search;
pub(crate) mod site;
mod survey;
mod wikilinks;

pub(crate) use import::{Edition, Mirror};
pub use import::{Filter, Import, Imported, Output, Timestamps, WebPage, files_in_locale_order};
pub use issue::{Code, Issue, Severity};
pub use page::Card;
pub use search::{Hit, Results, Search};
pub use survey::{Stats, Summary, inspect, left_out, validate};
