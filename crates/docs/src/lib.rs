//! Documentation: the format, import, crawl, search and the Inspector.

pub mod crawl;
pub mod inspector;
pub mod okf;
