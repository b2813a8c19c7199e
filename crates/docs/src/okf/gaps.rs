//! What a bundle lacks of its source. Its root's index says so, and validation repeats it to whoever has the bundle.

use forge_base::budget::line;

use crate::okf::issue::{Code, Issue};
use crate::okf::markdown::{Scan, escape};
use crate::okf::paths;

const HEADING: &str = "\n## Missing from this copy\n\n";
const MOST_LISTED: usize = 100;

/// The end of the root's index.
pub(super) fn section(gaps: &[String]) -> String {
    let more = (gaps.len() > MOST_LISTED).then(|| format!("and {} more", gaps.len() - MOST_LISTED));
    let items = gaps.iter().take(MOST_LISTED).chain(&more).map(|gap| format!("* {}\n", escape(&line(gap, 400))));
    gaps.first().map(|_| HEADING.to_owned()).into_iter().chain(items).collect()
}

pub(super) fn issues(index: &str) -> Vec<Issue> {
    let items = index.split_once(HEADING).map_or(Vec::new(), |(_, list)| Scan::of(list).blocks);
    items.iter().map(|item| Issue::warning(Code::IncompleteCopy, paths::INDEX, &item.text)).collect()
}
