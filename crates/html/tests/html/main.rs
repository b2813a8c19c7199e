mod blocks;
mod code;
mod content;
mod limits;
mod page;
mod text;

use forge_html::Page;
use url::Url;

fn page(html: &str) -> Page {
    forge_html::convert(html, Some(&Url::parse("https://example.org/guide/here.html").unwrap()))
}

/// Each case is some HTML and its Markdown.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let wrong = cases.iter().map(|(html, wanted)| (html, wanted, forge_html::convert(html, None).markdown));
    let report: Vec<String> = (wrong.filter(|(_, wanted, got)| got != **wanted))
        .map(|(html, wanted, got)| format!("{html}\nwanted {wanted:?}\ngot    {got:?}"))
        .collect();
    assert!(report.is_empty(), "{}", report.join("\n\n"));
}
