//! Which addresses belong to a crawl.

use url::Url;

use crate::crawl::settings::Settings;
use crate::okf::Filter;

pub(super) struct Scope {
    /// Where the start page turned out to be.
    start: Url,
    same_origin: bool,
    same_path: bool,
    /// The start path, without a final slash.
    folder: String,
    filter: Filter,
}

impl Scope {
    pub(super) fn new(given: &Url, landed: &Url, settings: &Settings) -> Self {
        let typed = folder_of(given);
        Self {
            start: landed.clone(),
            same_origin: settings.same_origin,
            same_path: settings.same_path,
            folder: if is_below(landed, typed) { typed } else { folder_of(landed) }.to_owned(),
            filter: Filter::new(&settings.include, &settings.exclude),
        }
    }

    pub(super) fn contains(&self, url: &Url) -> bool {
        (!self.same_origin || self.is_on_origin(url))
            && (!self.same_path || self.is_near(url))
            && self.filter.accepts(url.as_str())
    }

    pub(super) fn is_on_origin(&self, url: &Url) -> bool {
        is_same_origin(url, &self.start)
    }

    /// Whether it is under the start path.
    pub(super) fn is_near(&self, url: &Url) -> bool {
        self.is_on_origin(url) && is_below(url, &self.folder)
    }

    /// Where a file of this name would be: under the start path, beside the start page, or in a folder above.
    pub(super) fn locations_of(&self, name: &str) -> Vec<Url> {
        let above = self.folder.rmatch_indices('/').map(|(at, _)| format!("{}/{name}", &self.folder[..at]));
        let paths = [format!("{}/{name}", self.folder), format!("./{name}")]
            .into_iter()
            .chain(above)
            .chain([format!("/{name}")]);
        let mut places: Vec<Url> = paths.filter_map(|path| self.start.join(&path).ok()).collect();
        places.dedup();
        places
    }
}

/// Whether the start page may move the crawl there: to HTTPS, or to a name above or below its own, such as `www`.
pub(super) fn is_same_site(from: &Url, to: &Url) -> bool {
    let is_within = |inner: &Url, outer: &Url| {
        let names = inner.domain().zip(outer.domain().map(|name| name.strip_prefix("www.").unwrap_or(name)));
        names.is_some_and(|(inner, outer)| inner == outer || inner.ends_with(&format!(".{outer}")))
    };
    let is_related = from.host() == to.host() || is_within(from, to) || is_within(to, from);
    is_related && from.port() == to.port() && (from.scheme() == to.scheme() || to.scheme() == "https")
}

fn is_same_origin(a: &Url, b: &Url) -> bool {
    (a.scheme(), a.host(), a.port()) == (b.scheme(), b.host(), b.port())
}

/// A last segment is a folder too, unless it has the extension of a page.
fn folder_of(url: &Url) -> &str {
    let (folder, name) = url.path().rsplit_once('/').unwrap_or_default();
    let is_file =
        name.rsplit_once('.').is_some_and(|(_, end)| ["html", "htm", "md", "mdx", "txt", "php", "aspx"].contains(&end));
    if name.is_empty() || is_file { folder } else { url.path() }
}

fn is_below(url: &Url, folder: &str) -> bool {
    url.path().strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_start_may_move_within_its_site() {
        for (to, expected) in [
            ("https://www.tides.test/", true),
            ("https://tides.test/", true),
            ("https://docs.tides.test/", true),
            ("http://www.tides.test/", false),
            ("https://www.tides.test:8443/", false),
            ("https://othertides.test/", false),
        ] {
            assert_eq!(
                is_same_site(&"https://www.tides.test/a".parse().unwrap(), &to.parse().unwrap()),
                expected,
                "{to}"
            );
        }
    }
}
