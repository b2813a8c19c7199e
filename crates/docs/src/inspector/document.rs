//! The Inspector as one HTML file. Data goes in only as JSON, and the policy lets only the file's own code run.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ring::digest::{SHA256, digest};
use serde_json::{Value, json};

use super::assets::{BASE_CSS, SHARED_MODULES};
use super::inspection::Inspection;
use super::tree;

const STYLES: [&str; 2] = [BASE_CSS, include_str!("../../web/inspector.css")];
/// Each comes after those that it imports.
const MODULES: [&str; 8] = [
    include_str!("../../web/data.js"),
    include_str!("../../web/search.js"),
    include_str!("../../web/markup.js"),
    include_str!("../../web/reader.js"),
    include_str!("../../web/explore.js"),
    include_str!("../../web/readiness.js"),
    include_str!("../../web/agent.js"),
    include_str!("../../web/main.js"),
];

impl Inspection {
    /// The Inspector, which holds [`Self::report`]. The same docs give the same bytes.
    pub fn html(&self, activation: Option<Value>) -> String {
        let mut pages = Vec::new();
        for source in &self.sources {
            for concept in &source.concepts {
                let tree = tree::of(concept, &|number| source.reference_at(number));
                pages.push(json!([source.reference(&concept.card.id), tree]).to_string());
            }
        }
        assemble(&self.report(activation).to_string(), &format!("[{}]", pages.join(",")))
    }
}

/// `report` and `pages` are JSON.
fn assemble(report: &str, pages: &str) -> String {
    let style = join(STYLES.into_iter());
    let script = join(SHARED_MODULES.into_iter().map(|(_, text)| text).chain(MODULES));
    let policy = format!(
        "default-src 'none'; script-src '{}'; style-src '{}'; base-uri 'none'; form-action 'none'; \
         require-trusted-types-for 'script'",
        hash(&script),
        hash(&style),
    );
    let report = embeddable(report);
    let pages = embeddable(pages);
    format!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="referrer" content="no-referrer">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Inspector</title>
<style>{style}</style>
</head>
<body>
<noscript><p class="empty">The Inspector needs JavaScript. It loads nothing from the network.</p></noscript>
<script id="okfy-inspector-report" type="application/json">{report}</script>
<script id="inspector-pages" type="application/json">{pages}</script>
<script type="module">{script}</script>
</body>
</html>
"#
    )
}

/// Modules become one by losing their imports. Lines end in LF, since a browser hashes them so.
fn join<'a>(files: impl Iterator<Item = &'a str>) -> String {
    files.flat_map(str::lines).filter(|line| !line.starts_with("import ")).flat_map(|line| [line, "\n"]).collect()
}

fn hash(text: &str) -> String {
    format!("sha256-{}", STANDARD.encode(digest(&SHA256, text.as_bytes())))
}

/// The same JSON, with nothing in it that could end its element.
fn embeddable(json: &str) -> String {
    json.replace('<', r"\u003c").replace('>', r"\u003e").replace('&', r"\u0026")
}
