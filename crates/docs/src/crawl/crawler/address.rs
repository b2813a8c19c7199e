//! When two addresses are the same page, and which addresses are not worth a request.

use forge_base::{Problem, budget};
use url::{Position, Url};

use crate::Result;

const MAX_BYTES: usize = 2000;
/// A path that has one segment more often than this comes from a relative link that leads ever deeper.
const MAX_REPEATS: usize = 3;
const NOT_PAGES: &str = "7z apk avi avif bmp bz2 css deb dmg doc docx eot epub exe gif gz ico iso jar jpeg jpg mov mp3 mp4 \
    msi ogg otf pdf png ppt pptx rar rpm svg tar tgz tif tiff ttf wasm wav webm webp whl woff woff2 xls xlsx xz zip zst";

/// The address that a user gave, if a crawl can start there.
pub(crate) fn start_address(text: &str) -> Result<Url> {
    let url = Url::parse(text.trim()).ok();
    if url.as_ref().is_some_and(|url| is_web(url) && has_credentials(url)) {
        let problem = Problem::new("the address holds a user name or password, which would end up in the bundle");
        return Err(problem.with_hint("for a site behind a login, save its pages and use `forge docs import`"));
    }
    url.and_then(normal).ok_or_else(|| {
        Problem::new(format!("`{}` is not an http or https address", budget::clip(text, 200)))
            .with_hint("give the whole address, such as `https://example.org/docs/`")
    })
}

/// Without the fragment, tracking parameters and doubled slashes. `None` for what no crawl follows.
pub(super) fn normal(mut url: Url) -> Option<Url> {
    if !is_web(&url) || has_credentials(&url) {
        return None;
    }
    url.set_fragment(None);
    while url.path().contains("//") {
        url.set_path(&url.path().replace("//", "/"));
    }
    if let Some(query) = url.query() {
        let is_kept = |pair: &&str| {
            let name = pair.split('=').next().unwrap_or_default().to_ascii_lowercase();
            !(name.starts_with("utm_") || name.starts_with("mc_") || matches!(&*name, "" | "fbclid" | "gclid"))
        };
        let query = query.split('&').filter(is_kept).collect::<Vec<_>>().join("&");
        url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    }
    Some(url)
}

/// The same for `/a`, `/a/` and `/a/index.html`, and however the path is percent-encoded.
pub(super) fn identity(url: &Url) -> String {
    path_identity(url) + &url[Position::AfterPath..Position::AfterQuery]
}

/// As [`identity`], without the query.
pub(super) fn path_identity(url: &Url) -> String {
    let path = url.path();
    let path = ["/index.html", "/index.htm", "/"].iter().find_map(|end| path.strip_suffix(end)).unwrap_or(path);
    format!("{}{}", &url[..Position::BeforePath], percent_encoding::percent_decode_str(path).decode_utf8_lossy())
}

/// The identities of the HTML page that a Markdown address may be the twin of.
pub(super) fn twins(url: &Url) -> Vec<String> {
    let stem = url.as_str().strip_suffix(".md").or(url.as_str().strip_suffix(".mdx")).into_iter();
    let twins = stem.flat_map(|stem| [stem.to_owned(), format!("{stem}.html")]);
    twins.filter_map(|twin| Some(identity(&Url::parse(&twin).ok()?))).collect()
}

pub(super) fn is_download(url: &Url) -> bool {
    let extension = url.path().rsplit_once('.').map_or("", |(_, extension)| extension);
    NOT_PAGES.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
}

pub(super) fn is_trap(url: &Url) -> bool {
    let mut segments: Vec<&str> = url.path().split('/').collect();
    segments.sort_unstable();
    url.as_str().len() > MAX_BYTES || segments.chunk_by(|a, b| a == b).any(|same| same.len() > MAX_REPEATS)
}

fn is_web(url: &Url) -> bool {
    matches!(url.scheme(), "http" | "https")
}

fn has_credentials(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_page_have_one_identity() {
        let identity = |text: &str| identity(&start_address(text).unwrap());
        for same in [
            "HTTP://Docs.Test:80/é/a",
            "http://docs.test//%c3%a9///a/#b",
            "http://docs.test/é/a/index.html?utm_x=1&gclid=2",
        ] {
            assert_eq!(identity(same), "http://docs.test/é/a");
        }
        assert_eq!(identity("http://docs.test/a/?mc_id=1&page=2"), "http://docs.test/a?page=2");
    }
}
