use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use pulldown_cmark::{Event, Options, Parser};

use crate::check;

#[test]
fn only_what_would_be_read_as_markdown_is_escaped() {
    check(&[
        (
            "max_rate, a[0], *.txt, 2 &lt; 3, R&amp;D, C:\\dir, $5 and $6, #1, ~/x",
            "max_rate, a[0], *.txt, 2 < 3, R&D, C:\\dir, $5 and $6, #1, ~/x",
        ),
        ("__init__ *a* &lt;b&gt; [c](d) [[e]] &amp;lt;", "\\_\\_init\\_\\_ \\*a\\* \\<b> [c]\\(d) \\[[e]] \\&lt;"),
        ("<p>1. a<p># b<p>- c<br>---", "1\\. a\n\n\\# b\n\n\\- c  \n\\---"),
    ]);
}

#[test]
fn marks_hug_their_text() {
    check(&[
        ("a<b> b <a href=u>c</a> </b><i></i>d", "a **b [c](u)** d"),
        ("<code><span>a</span> <b>`b`</b></code> <code><a href=u>C</a></code>", "`` a `b` `` [`C`](u)"),
        ("<var>n</var>th 2<sup>31</sup> x<sub>i+1</sub> 1<sup>st</sup>", "nth 2^31 x_(i+1) 1st"),
        ("<h1>T</h1><a href=u><h2>Card</h2><p>Text</p></a>", "# T\n\n## [Card](u)\n\n[Text](u)"),
    ]);
}

#[test]
fn formulas_become_tex() {
    check(&[
        (
            "<span class=katex><math><mi>x</mi><annotation encoding=application/x-tex>x_1</annotation></math><span aria-hidden=true>x1</span></span>",
            "$x_1$",
        ),
        (
            "<math display=block><mfrac><mn>1</mn><msup><mi>n</mi><mn>2</mn></msup></mfrac></math>",
            "$$\\frac{1}{n^{2}}$$",
        ),
        ("<div class=math>\\[a % why\n- b\\]</div>", "$$a - b$$"),
        ("a <script type=math/tex>b&c</script>", "a $b&c$"),
        ("<script src=MathJax.js></script>a \\( b_1 * c_2 \\) d", "a $b_1 * c_2$ d"),
        ("<img class=formulaInl alt='$ a^2 $' src=f.png>", "$a^2$"),
    ]);
}

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "<b>", "</b>", "<i>", "</i>", "<s>", "</s>", "<code>", "</code>", "<a href=u>", "</a>", "<br>", "<p>", "<h2>", "</h2>",
    "<blockquote>", "<ul><li>", "</ul>", " ", " ", "a", "é", "1", ".", "*", "_", "`", "~", "$", "[", "]", "(", ")", "!", "#",
    "-", "+", "=", "|", ":", "\\", "&lt;", "&gt;", "&amp;", "amp;",
];

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_reader_of_the_markdown_sees_the_text_of_the_page(
        pieces in prop::collection::vec(prop::sample::select(PIECES), 0..16),
        opening in prop::sample::select(&["<p>", "<table><tr><th>x<th>x<tr><td>x<td>"][..]),
    ) {
        let pieces: Vec<&str> = pieces.into_iter().filter(|it| opening == "<p>" || !["<h2>", "<ul><li>"].contains(it)).collect();
        let markdown = forge_html::convert(&format!("<h1>x</h1>{opening}{}", pieces.concat()), None).markdown;
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_MATH | Options::ENABLE_TASKLISTS;
        let seen: String = Parser::new_ext(&markdown, options)
            .filter_map(|event| match event {
                Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                _ => None,
            })
            .collect();
        let written: String = pieces.iter().filter(|piece| !piece.starts_with('<')).copied().collect();
        let written = written.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&");
        prop_assert_eq!(seen.replace([' ', '\n', 'x'], ""), written.replace(' ', ""), "{}", markdown);
    }
}
