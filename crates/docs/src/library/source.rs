//! One folder of a library, and where it comes from.

use std::path::PathBuf;
use std::sync::Arc;

use forge_base::Problem;
use serde::Serialize;
use url::Url;

use crate::Result;
use crate::crawl::{Failure, Freshness, ServedWebsite, Serving, Status, Website};
use crate::okf::files;
use crate::okf::folder::name_of;

/// A bundle, or a folder of plain Markdown.
#[derive(Clone)]
pub struct Source {
    pub name: String,
    pub folder: PathBuf,
    pub(super) website: Option<Arc<ServedWebsite>>,
}

/// How a result names a source.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Origin {
    pub(crate) source_name: String,
    /// `website` or `local`.
    pub(crate) source_kind: &'static str,
    /// Where a website's crawl starts, or a folder's `file:` address.
    pub(crate) seed_url: String,
}

impl Source {
    /// Named after its folder, which must be an absolute path.
    pub fn local(folder: PathBuf) -> Self {
        Self::named(&name_of(&folder), folder)
    }

    /// Named after `label`, in lower case and with hyphens for its signs.
    pub fn named(label: &str, folder: PathBuf) -> Self {
        let name = label.to_lowercase();
        let words =
            name.split(|c: char| !c.is_alphanumeric() && !matches!(c, '.' | '_' | '-')).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("-").trim_matches(['.', '_', '-']).to_owned();
        Self { name: if name.is_empty() { "bundle".to_owned() } else { name }, folder, website: None }
    }

    pub fn of_website(website: Website, serving: &Serving) -> Self {
        Self {
            name: website.name.clone(),
            folder: website.bundle(),
            website: Some(Arc::new(ServedWebsite::new(website, serving.clone()))),
        }
    }

    pub fn is_website(&self) -> bool {
        self.website.is_some()
    }

    /// Refuses a folder that has nothing to serve.
    pub fn check(&self) -> Result<()> {
        if files::holds_pages(&self.folder)? {
            return Ok(());
        }
        let problem = Problem::new(format!("`{}` holds no Markdown page", self.folder.display()));
        Err(problem.with_hint("`forge docs import` makes a bundle from HTML and text files"))
    }

    /// How a concept is named among several sources.
    pub fn reference(&self, id: &str) -> String {
        format!("{}:{id}", self.name)
    }

    pub(crate) fn origin(&self) -> Origin {
        let seed_url = match &self.website {
            Some(served) => served.website.manifest().ok().map(|manifest| manifest.seed_url().to_owned()),
            None => Url::from_file_path(&self.folder).ok().map(String::from),
        };
        let source_kind = if self.is_website() { "website" } else { "local" };
        Origin { source_name: self.name.clone(), source_kind, seed_url: seed_url.unwrap_or_default() }
    }

    /// `failure` is why the folder cannot be read, if it cannot.
    pub(crate) fn freshness(&self, failure: Option<&Problem>) -> Freshness {
        let mut freshness = match &self.website {
            Some(served) => served.freshness(),
            // A folder is never fetched, so it has no refresh to report.
            None if failure.is_none() => Freshness { freshness_status: Status::Fresh, ..Freshness::default() },
            None => Freshness { freshness_status: Status::Failed, ..Freshness::default() },
        };
        if let Some(Problem { message, .. }) = failure {
            freshness.last_refresh_error.get_or_insert(Failure { message: message.clone(), ..Failure::default() });
        }
        freshness
    }
}
