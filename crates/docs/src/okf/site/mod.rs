//! A folder of sources as its generator sees it: which format each file has, and what it includes.

mod includes;

use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;

use crate::okf::files::{self, Listing};
use crate::okf::format::Format;
use crate::okf::issue::Issue;
use crate::okf::paths;

/// With one of these beside it, a folder is a site's, whose pages may include the files around it.
const GENERATORS: [&str; 4] = ["mkdocs.yml", "mkdocs.yaml", "zensical.toml", "book.toml"];
const SPHINX: &str = "conf.py";

/// The default includes nothing.
#[derive(Clone, Default)]
pub(crate) struct Site {
    /// A real path.
    root: PathBuf,
    /// The folder that includes may not leave.
    reach: PathBuf,
    /// The folders, each with its closing slash, in which Sphinx reads `.txt` as reStructuredText.
    rst_folders: Vec<String>,
}

/// A page's file, decoded, and with what it includes.
pub(crate) struct SourceText {
    pub(crate) format: Format,
    pub(crate) text: String,
    pub(crate) warnings: Vec<Issue>,
    /// It can change while its own file does not.
    pub(crate) has_includes: bool,
}

impl SourceText {
    pub(crate) fn new(format: Format, text: String) -> Self {
        Self { format, text, warnings: Vec::new(), has_includes: false }
    }
}

impl Site {
    /// `root` may be one file.
    pub(crate) fn of(root: &Path, listing: &Listing) -> Self {
        let root = forge_base::paths::real_path(root);
        let root = if root.is_file() { forge_base::files::parent(&root).to_owned() } else { root };
        let is_sites = |parent: &&Path| {
            GENERATORS.iter().any(|name| parent.join(name).is_file())
                || root.join(SPHINX).is_file() && !root.join(".git").exists()
        };
        let reads_txt = |file: &&files::File| {
            let settings = || String::from_utf8_lossy(&files::read(&file.location).unwrap_or_default()).into_owned();
            paths::split(&file.path).1 == SPHINX
                && settings().split_once("\nsource_suffix").is_some_and(|(_, rest)| {
                    rest.split(['}', ']', '#']).next().is_some_and(|value| value.contains(".txt"))
                })
        };
        let folders = listing.files.iter().filter(reads_txt).map(|file| file.path.trim_end_matches(SPHINX).to_owned());
        Self { reach: root.parent().filter(is_sites).unwrap_or(&root).to_owned(), rst_folders: folders.collect(), root }
    }

    /// The same, but nothing outside it is included.
    pub(crate) fn confined(self) -> Self {
        Self { reach: self.root.clone(), ..self }
    }

    pub(crate) fn format(&self, path: &str) -> Option<Format> {
        let is_rst = || {
            self.rst_folders.iter().any(|folder| path.starts_with(folder))
                && !paths::split(path).1.starts_with("requirements")
        };
        Format::of(path).map(|format| if format == Format::Text && is_rst() { Format::Rst } else { format })
    }

    /// The error says why the file cannot be used at all.
    pub(crate) fn read(&self, path: &str, location: &Path) -> Result<SourceText, String> {
        let (format, bytes) = (self.format(path).unwrap_or(Format::Markdown), files::read(location)?);
        let encoding = if format == Format::Html { forge_html::encoding(&bytes, None) } else { UTF_8 };
        Ok(includes::expand(self, path, SourceText::new(format, files::decode(&bytes, encoding)?)))
    }
}
