//! A bundle that is the copy of a website: reading its pages back, and writing the next edition.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use forge_base::text;
use jiff::Timestamp;
use url::Url;

use super::output::Output;
use super::staging::{self, Staging};
use super::{Timestamps, WebPage, indexes, names};
use crate::Result;
use crate::okf::files::Listing;
use crate::okf::{conformance, fields, paths};

pub(crate) struct Mirror<'a> {
    output: &'a Output,
    target: PathBuf,
}

/// Every file of a bundle, before any is written.
pub(crate) struct Edition<'a> {
    output: &'a Output,
    /// Each path with its text, compressed: a site's copy is held in memory once already.
    files: Vec<(String, Vec<u8>)>,
    /// For each page, in the order in which they were given, the digest of its file.
    pub(crate) digests: Vec<String>,
    is_current: bool,
}

impl<'a> Mirror<'a> {
    /// Refuses a folder that may not be written, and clears up after a run that was killed.
    pub(crate) fn at(output: &'a Output) -> Result<Self> {
        let target = output.check(None)?;
        Staging::recover(&target)?;
        Ok(Self { output, target })
    }

    /// The real path of the bundle.
    pub(crate) fn folder(&self) -> &Path {
        &self.target
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.target.read_dir().into_iter().flatten().next().is_none()
    }

    /// The concepts that came from the web, whichever tool wrote them, each with the digest of its file.
    pub(crate) fn pages(&self) -> Vec<(WebPage, String)> {
        let mut addresses = HashMap::new();
        let mut concepts = Vec::new();
        for path in self.paths().into_iter().filter(|path| path.ends_with(".md") && !paths::is_reserved(path)) {
            let Some(file) = staging::current(&self.target, &path) else { continue };
            let digest = digest(&file);
            let text = text::decode_lossy(file.as_bytes());
            let (fields, body) = conformance::read_concept(&path, &text, &mut Vec::new());
            let url = fields::text(&fields, "resource").and_then(|resource| Url::parse(resource).ok());
            let is_concept = fields::text(&fields, "type").is_some();
            if let Some(url) = url.filter(|url| is_concept && matches!(url.scheme(), "http" | "https")) {
                addresses.insert(path.clone(), url);
                concepts.push((path, fields, body.to_owned(), digest));
            }
        }
        let pages = concepts.into_iter();
        pages.map(|(path, fields, body, digest)| (WebPage::stored(&path, fields, &body, &addresses), digest)).collect()
    }

    /// Names the pages and links them up. `find` says which of them an address leads to.
    ///
    /// A page that differs from its file gets the time `now`; without one, all get the fixed timestamp.
    pub(crate) fn edition(
        &self,
        title: &str,
        pages: &[WebPage],
        find: &dyn Fn(&Url) -> Option<usize>,
        gaps: &[String],
        now: Option<Timestamp>,
    ) -> Edition<'a> {
        let paths = name(pages);
        let timestamps = if now.is_some() { Timestamps::OfChange } else { Timestamps::Fixed };
        let changed = timestamps.format(now);
        let mut edition = Edition { output: self.output, files: Vec::new(), digests: Vec::new(), is_current: true };
        for (page, path) in pages.iter().zip(&paths) {
            let body = page.body(path, |url| Some(paths[find(url)?].as_str()));
            let before = staging::current(&self.target, path);
            let render = |timestamp: &str| format!("{}{body}\n", page.frontmatter(timestamp));
            let text = timestamps.stamp(before.as_deref(), &changed, &render);
            edition.is_current &= before.as_ref() == Some(&text);
            edition.digests.push(digest(&text));
            edition.files.push((path.clone(), deflate(&text)));
        }
        for (path, text) in indexes::render(title, &paths, pages.iter().map(WebPage::entry), gaps) {
            edition.is_current &= staging::current(&self.target, &path).as_ref() == Some(&text);
            edition.files.push((path, deflate(&text)));
        }
        edition.is_current &= self.paths().len() == edition.files.len();
        edition
    }

    fn paths(&self) -> Vec<String> {
        files_in_locale_order(&self.target).unwrap_or_default()
    }
}

impl Edition<'_> {
    /// Builds the bundle beside its place, and swaps it in if `approve` accepts that folder.
    ///
    /// A bundle that already has these files is shown to `approve`, and not touched.
    pub(crate) fn write<T>(&self, approve: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        // A crawl takes long enough for the folder to have changed.
        let target = self.output.check(None)?;
        if self.is_current {
            return approve(&target);
        }
        let staging = Staging::beside(&target)?;
        for (path, packed) in &self.files {
            let text = std::io::read_to_string(DeflateDecoder::new(&packed[..]))?;
            staging.write(path, &text, staging::current(&target, path).as_deref())?;
        }
        let approval = approve(&staging.folder())?;
        staging.swap()?;
        Ok(approval)
    }
}

/// The path of every file of a bundle, in the order in which OKFy hashes them.
pub fn files_in_locale_order(bundle: &Path) -> Result<Vec<String>> {
    let mut paths: Vec<String> = Listing::of(bundle, |_| false)?.files.into_iter().map(|file| file.path).collect();
    paths.sort_by_cached_key(|path| names::order(path));
    Ok(paths)
}

/// A path for each page. Collisions are settled by address, so the order of the crawl does not matter.
fn name(pages: &[WebPage]) -> Vec<String> {
    let mut order: Vec<usize> = (0..pages.len()).collect();
    order.sort_by_cached_key(|number| names::order(pages[*number].url().as_str()));
    let sources: Vec<String> = order.iter().map(|number| pages[*number].source()).collect();
    let mut named: Vec<(usize, String)> =
        order.into_iter().zip(names::assign(sources.iter().map(String::as_str))).collect();
    named.sort_unstable();
    named.into_iter().map(|(_, path)| path).collect()
}

fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()
}

fn deflate(text: &str) -> Vec<u8> {
    let mut packed = Vec::new();
    DeflateEncoder::new(text.as_bytes(), Compression::fast()).read_to_end(&mut packed).expect("it is all in memory");
    packed
}
