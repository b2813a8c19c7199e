//! Documentation. Each module builds on those before it: [`okf`] is the format, with import and search; [`crawl`] copies
//! websites; [`library`] answers the docs tools over several folders; [`inspector`] shows a person what they answer;
//! [`packages`] searches what installed dependencies ship.

pub mod crawl;
pub mod inspector;
pub mod library;
pub mod okf;
pub mod packages;

/// Trouble with one file or page is no error, but an [`okf::Issue`] or a [`crawl::Miss`].
type Result<T, E = forge_base::Problem> = std::result::Result<T, E>;

/// How far an import or a crawl has got.
#[derive(Clone, Copy)]
pub struct Progress {
    pub stage: Stage,
    pub done: usize,
    /// In a crawl, it grows as links are found.
    pub total: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Stage {
    #[strum(to_string = "Fetching with Git")]
    Fetching,
    Crawling,
    Reading,
    Writing,
}
