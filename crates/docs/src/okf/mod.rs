//! Documentation as Open Knowledge Format bundles: validating, importing, searching and reading them.
//!
//! A folder of plain Markdown is served too, as if it had just been imported.

mod bundle;
mod conformance;
mod contents;
mod convert;
mod error;
mod files;
mod folder;
mod frontmatter;
mod import;
mod index;
mod issue;
mod lifecycle;
mod links;
mod markdown;
mod page;
mod paths;
mod search;
mod survey;
mod wikilinks;
mod workspace;

pub use contents::{Concept, Contents};
pub use error::{Error, Result};
pub use import::{
    Content, Edition, Filter, Import, Imported, Input, Mirror, Output, Progress, Remote, Timestamps, WebPage,
    files_in_locale_order,
};
pub use issue::{Code, Issue, Severity};
pub use lifecycle::{Lifecycle, Trust};
pub use page::Card;
pub use search::{Hit, Results, Search};
pub use survey::{Linked, Stats, Summary, inspect, validate};
pub use workspace::{DEFAULT_RESULT_CHARS, Freshness, Origin, Part, Read, Source, ToolError, Wait, Workspace};
