//! What a crawl tells of the pages that it did not get.

use forge_base::Problem;
use serde::Serialize;
use url::Url;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissKind {
    /// Not wanted, or not allowed.
    Skipped,
    /// The site says that there is no such page.
    Gone,
    /// The site will not give it to this client.
    Denied,
    /// It may be there next time.
    Failed,
}

#[derive(Clone, Debug, Serialize)]
pub struct Miss {
    pub url: String,
    #[serde(skip)]
    pub kind: MissKind,
    pub reason: String,
    #[serde(skip)]
    pub hint: Option<&'static str>,
    /// The bundle has the page as an earlier crawl found it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub kept: bool,
}

impl Miss {
    pub(super) fn new(kind: MissKind, url: &Url, reason: impl Into<String>) -> Self {
        Self { url: url.to_string(), kind, reason: reason.into(), hint: None, kept: false }
    }

    pub(super) fn skipped(url: &Url, reason: impl Into<String>) -> Self {
        Self::new(MissKind::Skipped, url, reason)
    }

    pub(super) fn failed(url: &Url, reason: impl Into<String>) -> Self {
        Self::new(MissKind::Failed, url, reason)
    }

    pub(super) fn with_hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    /// The error of a crawl that this miss ends.
    pub(super) fn to_problem(&self) -> Problem {
        Problem { message: format!("cannot crawl `{}`: {}", self.url, self.reason), hint: self.hint.map(str::to_owned) }
    }

    /// The same trouble, told of the address that led to it.
    pub(super) fn about(self, url: &Url) -> Self {
        Self { url: url.to_string(), ..self }
    }
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Pages that the site gave, or said were unchanged.
    pub fetched: usize,
    /// Those of them that needed no download.
    pub not_modified: usize,
    pub skipped: Vec<Miss>,
    pub failed: Vec<Miss>,
    /// Pages of which only the start was read.
    pub cut_short: Vec<Miss>,
    /// Links were left because of `max_pages`.
    pub reached_max_pages: bool,
    pub reached_max_depth: bool,
}

impl Report {
    /// What the bundle lacks of the site, a line each.
    pub(super) fn gaps(&self) -> Vec<String> {
        let limits = [(self.reached_max_pages, "--max-pages"), (self.reached_max_depth, "--max-depth")];
        let limits = limits.into_iter().filter(|(is_reached, _)| *is_reached);
        let misses = self.failed.iter().filter(|miss| !miss.kept).chain(&self.cut_short);
        (limits.map(|(_, flag)| format!("the site has more pages than {flag} allowed")))
            .chain(misses.map(|miss| format!("{}: {}", miss.url, miss.reason)))
            .collect()
    }

    /// Why the bundle is not as new as the crawl, if some of its pages are earlier copies.
    pub(crate) fn staleness(&self) -> Option<Problem> {
        let kept: Vec<&Miss> = self.failed.iter().filter(|miss| miss.kept).collect();
        let Miss { url, reason, .. } = kept.first()?;
        let pages = forge_base::text::count(kept.len(), "page");
        Some(Problem::new(format!("earlier copies stand in for {pages}, such as `{url}`: {reason}")))
    }

    pub(super) fn add(&mut self, miss: Miss) {
        if miss.kind == MissKind::Skipped { &mut self.skipped } else { &mut self.failed }.push(miss);
    }
}
