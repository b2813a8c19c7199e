//! Finds the page that a Markdown link leads to.

use std::collections::{HashMap, HashSet};

use crate::okf::paths;

/// What sites put after a link's path to find its file.
const SITE_ENDINGS: &[&str] = &[
    "",
    ".md",
    ".mdx",
    ".html",
    ".htm",
    "/index.md",
    "/index.mdx",
    "/index.html",
    "/README.md",
    "/_index.md",
    ".markdown",
    ".rst",
    ".adoc",
    "/index.rst",
];

pub(crate) enum LinkTarget {
    Page(usize),
    /// Another site, the same page, or a file or folder that is not a page.
    Elsewhere,
    Nowhere,
}

pub(crate) struct LinkResolver {
    numbers: HashMap<String, usize>,
    entries: HashSet<String>,
    /// Set for a site's sources, whose links are written for the built site: the folder's own name.
    site_folder: Option<String>,
}

impl LinkResolver {
    /// `pages` are numbered in order. `entries` holds every file and folder, page or not.
    pub(crate) fn new<'a>(
        pages: impl Iterator<Item = &'a str>,
        entries: HashSet<String>,
        site_folder: Option<String>,
    ) -> Self {
        Self { numbers: pages.map(paths::composed).zip(0..).collect(), entries, site_folder }
    }

    pub(crate) fn follow(&self, from: &str, target: &str) -> LinkTarget {
        let Some(written) = paths::of_link(target) else { return LinkTarget::Elsewhere };
        let folder = paths::split(from).0;
        let decoded = paths::percent_decoded(written);
        let mut readings = vec![paths::join(folder, &decoded), paths::join(folder, written)];
        if let Some(name) = &self.site_folder {
            // A site serves the folder `docs` under `/docs/`.
            let below = decoded.strip_prefix('/').and_then(|path| path.strip_prefix(name.as_str()));
            readings.push(below.filter(|path| path.starts_with('/')).and_then(|path| paths::join("", path)));
            // Zola's links start from the root so.
            readings.push(decoded.strip_prefix("@/").and_then(|path| paths::join("", path)));
        }
        let readings: Vec<String> = readings.iter().flatten().map(|path| paths::composed(path)).collect();
        match readings.iter().find_map(|path| self.page_at(path)) {
            Some(page) => LinkTarget::Page(page),
            None if readings.iter().any(|path| self.entries.contains(path)) => LinkTarget::Elsewhere,
            // Sources may link to the rest of their repository. A bundle has to stand alone.
            None if readings.is_empty() && self.site_folder.is_some() => LinkTarget::Elsewhere,
            None => LinkTarget::Nowhere,
        }
    }

    fn page_at(&self, path: &str) -> Option<usize> {
        let with = |stem: &str, endings: &[&str]| {
            endings
                .iter()
                .find_map(|ending| self.numbers.get(format!("{stem}{ending}").trim_start_matches('/')).copied())
        };
        match self.site_folder {
            Some(_) => with(path, SITE_ENDINGS).or_else(|| {
                // Sphinx names a page without its extension, which the conversion takes to be `.rst`.
                let stem = path.strip_suffix(".html").or(path.strip_suffix(".rst"))?;
                with(stem, &[".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc", ".ipynb"])
            }),
            None => with(path, &["", ".md"]),
        }
    }
}
