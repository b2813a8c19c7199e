use encoding_rs::{SHIFT_JIS, WINDOWS_1251};
use forge_html::{Robots, decode};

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
fn the_head_is_read() {
    let page = page(
        "<meta http-equiv=Refresh content=\"0; URL='next.html?a=1'\"><link rel=canonical href=/c>\
         <meta name=Description content=' Two\nlines '><meta name=robots content='NOINDEX,follow'>",
    );
    assert_eq!(page.refresh.unwrap().as_str(), "https://example.org/guide/next.html?a=1");
    assert_eq!(page.canonical.unwrap().as_str(), "https://example.org/c");
    assert_eq!(page.description.unwrap(), "Two lines");
    assert_eq!(page.robots, Robots { noindex: true, nofollow: false });
    assert_eq!(crate::page("<meta http-equiv=refresh content=30>").refresh, None);
}

#[test]
fn bytes_are_decoded_by_the_best_evidence() {
    let ends = |bytes: &[u8], header, text| assert!(decode(bytes, header).ends_with(text), "{}", decode(bytes, header));
    ends(b"\xff\xfe\xe9\0", Some("koi8-r"), "é");
    ends(b"<meta charset=koi8-r>\xa4", Some("\"ISO-8859-15\""), "€");
    ends(b"<!-- <meta charset=koi8-r> --><META content='text/html; charset = iso-8859-15'>\xa4", None, "€");
    ends(b"<?xml version='1.0' encoding='iso-8859-15'?>\xa4", Some("nonsense"), "€");
    ends(b"<meta charset=iso-8859-15>\xa4", Some("utf-8"), "€");
    ends("<meta charset=utf-16>é".as_bytes(), None, "é");
    ends("é".as_bytes(), Some("iso-8859-1"), "é");
    for (encoding, text) in
        [(SHIFT_JIS, "窯の温度をゆっくり下げてください。"), (WINDOWS_1251, "Дайте печи медленно остыть.")]
    {
        ends(&encoding.encode(text).0, None, text);
    }
}
