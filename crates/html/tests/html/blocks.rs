use crate::check;

#[test]
fn lists_nest_and_hold_blocks() {
    check(&[
        ("<ul><li><p>a</p><ol><li>b<li>c</ol><li>d<li></ul>", "- a\n  1. b\n  2. c\n- d"),
        ("<ol start=9><li>a<pre>x\n\n y</pre><li>b</ol>", "9. a\n\n   ```\n   x\n\n    y\n   ```\n\n10. b"),
        ("<ul><li>a</li><ul><li>b</ul></ul>", "- a\n  - b"),
        ("<ul><li><input type=checkbox checked> a</ul>", "- [x] a"),
        ("<blockquote><p>a<blockquote>b</blockquote></blockquote>", "> a\n>\n> > b"),
        (
            "<dl><dt>-n<dt>--dry-run<dd>a<dt><code>b</code><dd>c</dl>",
            "- **-n**  \n  **--dry-run**\n\n  a\n\n- `b`\n\n  c",
        ),
        ("<dl><dt class=sig><b>f</b>(<em>*args</em>)<dd>a</dl>", "- `f(*args)`\n\n  a"),
        ("<details><summary>Why?</summary>So.</details>", "**Why?**\n\nSo."),
    ]);
}

#[test]
fn admonitions_are_quotes_with_their_label() {
    check(&[
        ("<div class='admonition note'><p class=admonition-title>Hinweis<p>a</div>", "> **Hinweis**\n>\n> a"),
        ("<div class=warning><h3 class=title>Hot surface</h3>a</div>", "> **Warning: Hot surface**\n>\n> a"),
        ("<div class='alert alert--danger'>a</div>", "> **Danger**\n>\n> a"),
        ("<aside class=aside--tip><p class=aside__title aria-hidden=true>Tipp</p>a</aside>", "> **Tipp**\n>\n> a"),
        ("<p class=note><b>Note:</b> a</p>", "> **Note:** a"),
        ("<dl class='section note'><dt>Note<dd>a</dl>", "> **Note**\n>\n> a"),
        (
            "<div class='admonitionblock tip'><table><tr><td class=icon><div class=title>Tip</div><td>a</table></div>",
            "> **Tip**\n>\n> a",
        ),
        ("<div class='release-notes text-warning'>a</div>", "a"),
    ]);
}

#[test]
fn tables_are_grids_where_a_grid_can_hold_them() {
    check(&[
        (
            "<table><caption>T</caption><tr><th>A<th>B<tr><td><code>a|b</code><td><p>c<ul><li><p>d<li>e</ul></table>",
            "**T**\n\n| A | B |\n| --- | --- |\n| `a\\|b` | c<br>- d<br>- e |",
        ),
        (
            "<table><tr><th>A<th colspan=2>B<tr><td rowspan=2>a<td>b<td>c<tr><td>d<td>e</table>",
            "| A | B |  |\n| --- | --- | --- |\n| a | b | c |\n| a | d | e |",
        ),
        ("<table><tr><td>a<td><td>b<tr><td>c<td><td>d</table>", "|  |  |\n| --- | --- |\n| a | b |\n| c | d |"),
        (
            "<table><tr><th>In<th>Out:<tr><td><pre>a\nb</pre><td>c<tr><td>d<td>e</table>",
            "- **In:**\n\n  ```\n  a\n  b\n  ```\n\n  **Out:** c\n\n- **In:** d\n\n  **Out:** e",
        ),
        ("<table><tr><td><h2>A</h2><p>a<td>b</table>", "# A\n\na\n\nb"),
    ]);
}

#[test]
fn ids_survive_unless_the_heading_has_that_anchor_anyway() {
    check(&[
        (
            "<h1>T</h1><section id=set-up><h2>Set up<a class=headerlink href=#set-up>¶</a></h2></section>",
            "# T\n\n## Set up",
        ),
        (
            "<h1>T</h1><a name=old></a><h2 id=s2><a href=#s2>Set up</a></h2>",
            "# T\n\n## Set up<a id=\"old\"></a><a id=\"s2\"></a>",
        ),
        ("<h1>T</h1><h2>A</h2><h2>A<a id=a href=#a>#</a></h2>", "# T\n\n## A\n\n## A<a id=\"a\"></a>"),
        ("<p>One <span id='\"x'></span>sentence.", "One sentence.<a id=\"&quot;x\"></a>"),
        ("<h1>T</h1><section id=m>New<h2>A</h2></section>", "# T\n\nNew\n\n## A<a id=\"m\"></a>"),
        ("<pre id=x>a</pre>", "<a id=\"x\"></a>\n\n```\na\n```"),
    ]);
}

#[test]
fn a_table_is_known_by_its_shape() {
    let grid = "| Cone | Heat |\n| --- | --- |\n| [`fire(a, b)`](a) | Hot |";
    let cells = "<div><code><a href=a>fire</a>(a,\n b)</code></div><div><div>Hot</div></div>";
    let flat = format!("<div><div class=table-header>Cone</div><div class=table-header>Heat</div>{cells}</div>");
    let with_roles = format!(
        "<div role=table><div role=row><div role=columnheader>Cone</div><div role=columnheader>Heat</div></div>\
         <div role=row>{cells}</div></div>"
    );
    check(&[
        (&flat, grid),
        (&with_roles, grid),
        ("<div><div class=th>A</div><div class=th>B</div><p>c<p>d<p>e</div>", "A\n\nB\n\nc\n\nd\n\ne"),
        ("<table><col><col><tr><td><p>cone<td><p>Its number</table>", "|  |  |\n| --- | --- |\n| cone | Its number |"),
        (
            "<table><tr><td class=src>Hot a<td>New<tr><td colspan=2><details><p>One<p>Two</details></table>",
            "`Hot a`\n\nNew\n\nOne\n\nTwo",
        ),
    ]);
}

#[test]
fn markup_that_only_lays_out_leaves_no_trace() {
    check(&[
        ("<blockquote><pre>a</pre></blockquote>", "```\na\n```"),
        ("<ul><li><pre>class A</pre><div>Its use.</div></ul>", "```\nclass A\n```\n\nIts use."),
        ("<div class=info-box><dl><dt>File<dd>a.rb</dl></div>", "- **File**\n\n  a.rb"),
        ("<h1>A</h1><p>B<section><span>1.2</span><h2>fire</h2></section>", "# A\n\nB\n\n## fire\n\n1.2"),
        ("<p>A</p><div id=footnotes><hr></div>", "A"),
    ]);
}

#[test]
fn what_a_style_sheet_draws_is_written() {
    check(&[
        ("<h1>Kiln<span class=sep></span>fire</h1>", "# Kiln fire"),
        ("<ul><li><i class='fa fa-check-square-o'></i> a<li><i class='fa fa-square-o'></i> b</ul>", "- [x] a\n- [ ] b"),
        ("<html lang=en><div class=danger><p class=title>Hot<p>Wait.</div>", "> **Danger: Hot**\n>\n> Wait."),
        ("<html lang=de><div class=danger><p class=title>Gefahr<p>Halt.</div>", "> **Gefahr**\n>\n> Halt."),
    ]);
}
