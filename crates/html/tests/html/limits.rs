use forge_html::Limit;

use crate::page;

#[test]
fn what_comes_before_a_limit_is_kept() {
    let attributes: String = (0..100_000).map(|number| format!(" a{number}")).collect();
    // The parser opens these again in every paragraph.
    let formats: String =
        (0..150).map(|number| format!("<b a b c d e f g h i j k l m n o p q r s t u v={number}>")).collect();
    for (rest, limit) in [
        ("<div>".repeat(100_000), Limit::Depth),
        ("<table><tr><td>".repeat(100_000), Limit::Depth),
        ("<b><div></b>".repeat(100_000), Limit::Depth),
        (format!("<p{attributes}>"), Limit::Attributes),
        (format!("<p>{formats}{}", format!("<p>x{:40}", "").repeat(10_000)), Limit::Nodes),
    ] {
        let page = page(&format!("<p>Before</p>{rest}<p>After"));
        assert_eq!(page.cut_off, Some(limit));
        assert!(page.markdown.starts_with("Before") && !page.markdown.contains("After"));
    }
}

#[test]
fn a_small_page_cannot_grow_without_bound() {
    let page = page(&format!("<a href={}>{}", "a".repeat(4000), "<p>x</p>".repeat(10_000)));
    assert_eq!(page.cut_off, Some(Limit::Size));
    assert!(page.markdown.len() < 17 << 20);
}

#[test]
fn nesting_within_the_limit_is_converted() {
    for opening in ["<blockquote>", "<ul><li>", "<dl><dd>", "<table><td>", "<span>", "<aside>a", "<sup>"] {
        let page = page(
            &(opening.repeat(if opening.starts_with("<t") { 48 } else { 190 / opening.matches('<').count() }) + "Deep"),
        );
        assert!(page.cut_off.is_none() && page.markdown.contains("Deep"), "{opening}");
    }
}
