use crate::{check, page};

const TEXT: &str =
    "The kiln heats by a schedule, holds its peak for a while, and then cools down as slowly as it is told to.";

#[test]
fn furniture_is_dropped_with_and_without_a_main_part() {
    let body = format!("<h1>Firing</h1><p>{TEXT}</p>");
    let links = "<a href=a>One</a> <a href=b>Two</a> <a href=c>Three</a>";
    let pages = [
        format!("<header>Site</header><main><nav>{links}</nav>{body}<footer>Edit</footer></main><p>Legal"),
        format!("<div role=main><div class=md-sidebar>{links}</div><article>{body}</article><div>Helpful?</div></div>"),
        format!("<header><h1><a href=/>Site</a></h1></header>{body}<div id=footer>Legal</div>"),
        format!("<div class=navheader><table><tr><th>Part 1<td><a href=a>Back</a></table></div><div>{body}</div>"),
        format!("<div>Take our survey</div><div id=content>{body}</div><div>Built with love</div>"),
        format!("<p>Next: <a rel=next href=a>Glazing</a></p><hr>{body}<hr><p>Up: <a accesskey=u href=b>Top</a>"),
        format!("<table><tr><td>{links}<td>{body}<td>{links}</table>"),
        format!("<div class=page-with-sidebar><div class=nav-wrapper><p>{links}</p>{body}</div></div>"),
        format!(
            "<main><h1 id=firing>Firing</h1><div class=toc><a href=here.html#firing>Firing</a></div><p>{TEXT}</main>"
        ),
        format!(
            "{body}<p hidden>a<p style='DISPLAY: none'>b<p class=sr-only>c<div role=tooltip>d</div><noscript>e</noscript>"
        ),
        format!("<div hidden id=S:0><main>{body}</main></div>"),
    ];
    let wanted = format!("# Firing\n\n{TEXT}");
    check(&pages.iter().map(|html| (html.as_str(), wanted.as_str())).collect::<Vec<_>>());
}

#[test]
fn a_page_that_is_only_a_menu_has_links_and_no_text() {
    let menu = page("<body class=sidebar-frame><ol><li><a href=a.html>One</a></ol>");
    assert_eq!((menu.markdown.as_str(), menu.links.len()), ("", 1));
}

#[test]
fn content_that_looks_like_furniture_is_kept() {
    check(&[
        ("<article><header><h1>A</h1><p>Lead</header><aside>Note</aside></article>", "# A\n\nLead\n\n> Note"),
        ("<header><h1>A</h1></header><p>b", "# A\n\nb"),
        ("<h1>A</h1><div id=search><h2>Search</h2><p>b</div>", "# A\n\n## Search\n\nb"),
        ("<h1>A</h1><div class=toc><a href=b.html>B</a></div>", "# A\n\n[B](b.html)"),
        ("<h1>A</h1><h2>See also</h2><ul><li><a href=b.html>B</a></ul>", "# A\n\n## See also\n\n- [B](b.html)"),
        ("<h1>A</h1><p class='hidden md:block'>b<h2><button>Why?</button></h2>", "# A\n\nb\n\n## Why?"),
        (
            "<article><h2>A</h2><p>Longer one</article><article><h2>B</h2><p>b</article>",
            "## A\n\nLonger one\n\n## B\n\nb",
        ),
        (&format!("<h1>A</h1><div class=sidebar><p>{TEXT}</div>"), &format!("# A\n\n{TEXT}")),
    ]);
}

#[test]
fn the_title_comes_first_and_alone_has_the_first_level() {
    check(&[
        ("<title>Site: Start</title><div class=title>Start</div><h1>A</h1><h2>B</h2>", "# Start\n\n## A\n\n### B"),
        ("<title>2.1 Start</title><h3>2.1 Start</h3><h3>A</h3>", "# 2.1 Start\n\n### A"),
        ("<main><span>Guides</span><h1>Start</h1></main>", "# Start\n\nGuides"),
    ]);
    assert_eq!(page("<title>Site</title><h1>Start <a href=#s>¶</a></h1>").title.unwrap(), "Start");
    assert_eq!(page("<title> Only\nthis </title><p>a").title.unwrap(), "Only this");
}

#[test]
fn only_an_empty_shell_needs_scripts() {
    assert!(
        page("<noscript>Enable JavaScript.</noscript><div id=root>Loading…</div><script src=a.js></script>")
            .needs_scripts
    );
    assert!(page("<nav><a href=a>One</a></nav><main></main><script src=a.js></script>").needs_scripts);
    assert!(!page("<h1>Soon</h1><script src=a.js></script>").needs_scripts);
    assert!(!page("<div id=root></div>").needs_scripts);
}

#[test]
fn names_of_symbols_and_links_in_sentences_are_content() {
    check(&[
        ("<p>A<div id=Kiln.share><p>Lends it.</div>", "A\n\nLends it.<a id=\"Kiln.share\"></a>"),
        ("<p>A<div id=method-search><span>search</span></div>", "A\n\nsearch<a id=\"method-search\"></a>"),
        ("<p>A<div class=api-signature id=menu-1><span>menu</span>()</div>", "A\n\n`menu()`<a id=\"menu-1\"></a>"),
        ("<p>A<aside><p>Cones are <a href=a>PYROMETRIC</a>.</aside>", "A\n\n> Cones are [PYROMETRIC](a)."),
        ("<div><h1>Kiln</h1><p class=tagline>Fires pots</div>", "# Kiln\n\nFires pots"),
        (
            "<main><div class=sub-title>In <a href=a>studio.tools</a></div><h1>Kiln</h1></main>",
            "# Kiln\n\n**In [studio.tools](a)**",
        ),
        (
            "<p>A<table class=related><tr><th>See<tr><td><ul><li><a href=a>Glazes</a></ul></table>",
            "A\n\n| See |\n| --- |\n| - [Glazes](a) |",
        ),
    ]);
}

#[test]
fn bars_without_a_name_are_dropped() {
    let body = format!("<h1>Firing</h1><p>{TEXT}</p>");
    let chapters = "<div>Chapter: <a href=a>1</a> <a href=b>2</a> <a href=c>3</a></div>";
    let pages = [
        format!("{chapters}{body}{chapters}<hr><p class=foot>Made by a tool"),
        format!("{body}<div><a href=a>[Contents]</a> <a href=b>[Next Chapter]</a></div>"),
        format!("{body}<table><td>[<a href=a title='Next part'> &gt;&gt; </a>]<td>[<a href=b>Index</a>]</table>"),
        format!("{body}<p>Read in: <a href=a rel=alternate hreflang=fr>fr</a>"),
        format!("{body}<p><font size=-1>Made by a tool</font></p><font size=-1>Version 2</font>"),
    ];
    let wanted = format!("# Firing\n\n{TEXT}");
    check(&pages.iter().map(|html| (html.as_str(), wanted.as_str())).collect::<Vec<_>>());
    check(&[
        ("<p><a href=a>Next</a>, <a href=b>&gt;&gt;</a>", "[Next](a), [>>](b)"),
        ("<p>See the <a href=a>Next chapter</a>", "See the [Next chapter](a)"),
        ("<h1>A</h1><h2>Topics</h2><ul class=toc><li><a href=#b>B</a></ul><h2 id=b>B</h2>", "# A\n\n## B"),
    ]);
}

#[test]
fn links_that_only_operate_the_page_are_dropped() {
    check(&[
        ("<h2>Vents <small><a href=# class=list_toggle>fold</a></small></h2>", "# Vents"),
        ("<p>Kiln <a href=#>show all</a> <a href=# class=tooltip>ⓘ</a> <span class=click-hint>Click</span>", "Kiln"),
        ("<p>Kiln <a href=# class=tooltip>cone</a> <a href=#>show</a>", "Kiln cone show"),
        ("<p><span>1.2</span> · <a class=srclink href=a>source</a>", "1.2"),
        ("<p>Kiln<div><a href=#start><img alt=Top src=up.gif></a></div><p><a href=#>Back to top</a>", "Kiln"),
        (
            "<table><caption><span class=tab>All</span><span class=tab><a href=javascript:f()>Some</a></span></caption>\
             <tr><th>A<tr><td>b</table>",
            "| A |\n| --- |\n| b |",
        ),
    ]);
}

#[test]
fn a_manual_page_is_not_named_after_its_first_section() {
    let page = page(
        "<title>Kiln</title><ul><li><a href=#usage>USAGE</a></ul><h1>NAME</h1><p>Kiln - fires pots<h1 id=usage>USAGE</h1><p>Wait.",
    );
    assert_eq!(page.title.as_deref(), Some("Kiln"));
    assert_eq!(page.markdown, "## NAME\n\nKiln - fires pots\n\n## USAGE\n\nWait.");
}
