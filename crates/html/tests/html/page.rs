use crate::page;

#[test]
fn links_come_from_the_whole_page_in_order() {
    let page = page(
        "<base href=/v2/><nav><a href=b#x>b</a></nav><main><a href=' a '>a</a><a href=b>b</a></main><a href=mailto:a@b>m</a>\
         <noscript><a href=//other.example/n>n</a></noscript><template><a href=t>t</a></template>\
         <map><area href=../m></map><iframe src=i></iframe>",
    );
    let links: Vec<&str> =
        page.links.iter().map(|link| link.as_str().trim_start_matches("https://example.org")).collect();
    assert_eq!(links, ["/v2/b", "/v2/a", "https://other.example/n", "/m", "/v2/i"]);
    assert_eq!(crate::page("<frameset><frame src=menu.html></frameset>").links[0].path(), "/guide/menu.html");
}

#[test]
fn links_in_the_text_are_absolute_and_run_no_script() {
    let html = "<a href='a b(.html#c'>a</a> <a href=here.html#x>b</a> <a href=' JaVa\nScript:x()'>c</a> <img src='data:,x' alt=d> <img src=/e.png alt=e>";
    assert_eq!(
        page(html).markdown,
        "[a](https://example.org/guide/a%20b%28.html#c) [b](#x) c d ![e](https://example.org/e.png)"
    );
}

#[test]
fn a_refresh_in_the_head_is_read() {
    let page = page("<meta http-equiv=Refresh content=\"0; URL='next.html?a=1'\">");
    assert_eq!(page.refresh.unwrap().as_str(), "https://example.org/guide/next.html?a=1");
    assert_eq!(crate::page("<meta http-equiv=refresh content=30>").refresh, None);
}

#[test]
fn the_encoding_is_the_headers_then_the_pages_then_utf_8() {
    for (html, header, expected) in [
        ("<meta charset=koi8-r>", Some("\"ISO-8859-15\""), "ISO-8859-15"),
        ("<!-- <meta charset=koi8-r> --><META content='text/html; charset = iso-8859-15'>", None, "ISO-8859-15"),
        ("<?xml version='1.0' encoding='iso-8859-15'?>", Some("nonsense"), "ISO-8859-15"),
        ("<meta charset=iso-8859-15>", Some("utf-8"), "UTF-8"),
        ("<meta charset=utf-16>", None, "UTF-8"),
        ("é", Some("iso-8859-1"), "windows-1252"),
        ("<p>", None, "UTF-8"),
    ] {
        assert_eq!(forge_html::encoding(html.as_bytes(), header).name(), expected, "{html}");
    }
}
