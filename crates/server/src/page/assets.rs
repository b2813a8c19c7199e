//! The page's files. Their addresses mirror `crates/`, so that an import means the same to a browser and to `tsc`.

use forge_docs::inspector::{BASE_CSS, SHARED_MODULES};

macro_rules! files {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("../../web/", $name)))),+] };
}

const OWN: &[(&str, &str)] = files![
    "actions.js",
    "api.js",
    "brief.js",
    "card.js",
    "chart.js",
    "choices.js",
    "editor.js",
    "icon.svg",
    "main.js",
    "parts.js",
    "route.js",
    "style.css",
    "timeline.js",
    "toast.js",
    "trial.js",
    "views/activity.js",
    "views/decisions.js",
    "views/history.js",
    "views/now.js",
    "views/record.js",
    "views/review.js",
    "views/search.js",
    "views/shape.js",
];

/// The media type and the text of the file at `path`.
pub(crate) fn find(path: &str) -> Option<(&'static str, &'static str)> {
    let among = |folder: &str, files: &[(&str, &'static str)]| {
        files.iter().find(|(name, _)| Some(*name) == path.strip_prefix(folder)).map(|(_, text)| *text)
    };
    let text = match path {
        "/" => include_str!("../../web/index.html"),
        "/docs/web/shared/base.css" => BASE_CSS,
        _ => among("/server/web/", OWN).or_else(|| among("/docs/web/shared/", &SHARED_MODULES))?,
    };
    let media_type = match path.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    Some((media_type, text))
}
