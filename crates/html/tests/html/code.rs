use crate::check;

const TWO_LINES: &str = "```\nif a:\n\n    b <1>\n```";

#[test]
fn every_way_of_marking_lines_gives_the_same_code() {
    let pages = [
        "<pre>\nif a:\n\n    b &lt;1&gt;\n</pre>",
        "<pre>if a:\r\n\r\n    b &lt;1&gt;</pre>",
        "<pre><b>if</b> a:<br><br>&nbsp;&nbsp;&nbsp;&nbsp;b &lt;1&gt;<button>Copy</button></pre>",
        "<pre><code><span class=line>if a:</span>\n<span class=line></span>\n<span class=line>    b &lt;1&gt;</span></code></pre>",
        "<pre><code><span class=line>if a:</span><span class=line></span><span class=line>    b &lt;1&gt;</span></code></pre>",
        "<pre><div class=token-line>if a:<br></div><div class=token-line><br></div><div class=token-line>    b &lt;1&gt;<br></div></pre>",
        "<pre><div class=ec-line><div>if a:</div></div><div class=ec-line><div>\n</div></div><div class=ec-line><div>    b &lt;1&gt;</div></div></pre>",
        "<div class=fragment><div class=line>if a:</div>\n<div class=line> </div>\n<div class=line>    b &lt;1&gt;</div>\n<div class=ttc>Tip</div></div>",
        "<p><code>\n if a:<br>\n <br>\n &nbsp; &nbsp; b\n &lt;1&gt;\n</code></p>",
        "<div><code>if a:\n\n    b &lt;1&gt;</code></div>",
        "<pre><span class=boring>setup\n</span>if <span class=x>a<span class=twoslash-popup-container>int</span></span>:\n\n    b &lt;1&gt;</pre>",
    ];
    check(&pages.map(|html| (html, TWO_LINES)));
}

#[test]
fn line_numbers_are_dropped_and_numbers_in_code_are_not() {
    check(&[
        ("<table><tr><td class=linenos><pre>1\n2\n3</pre><td><pre>if a:\n\n    b &lt;1&gt;</pre></table>", TWO_LINES),
        ("<table><tr><td><pre>7\n8\n9</pre><td><pre>if a:\n\n    b &lt;1&gt;</pre></table>", TWO_LINES),
        (
            "<pre><span class=ln>1</span>if a:\n<span class=ln>2</span>\n<span class=ln>3</span>    b &lt;1&gt;</pre>",
            TWO_LINES,
        ),
        ("<pre class=line-numbers><code>42</code></pre>", "```\n42\n```"),
    ]);
}

#[test]
fn the_language_comes_from_the_block_or_its_wrappers() {
    check(&[
        ("<div class=highlight-YAML><div class=highlight><pre>a</pre></div></div>", "```yaml\na\n```"),
        ("<div class=highlight-default><pre>a</pre></div>", "```\na\n```"),
        ("<pre data-language=c++>a</pre>", "```c++\na\n```"),
        ("<pre class='sourceCode nix'>a</pre>", "```nix\na\n```"),
        ("<pre class='rust example'>a</pre>", "```rust\na\n```"),
        (
            "<div class=language-ts><button class=copy></button><span class=lang>ts</span><pre>a</pre></div>",
            "```ts\na\n```",
        ),
        ("<div class=lang-en><pre lang=en>a</pre></div>", "```\na\n```"),
        (
            "<pre><code class=language-mjs>a</code><code class=language-cjs>b</code></pre>",
            "```mjs\na\n```\n\n```cjs\nb\n```",
        ),
        ("<pre class='language-a`b'>```\nx</pre>", "````a\n```\nx\n````"),
    ]);
}

#[test]
fn each_tab_is_kept_under_its_label() {
    let pages = [
        "<div><ul role=tablist><li role=tab>One<li role=tab>Two</ul><div><div role=tabpanel>a</div><div role=tabpanel hidden>b</div></div></div>",
        "<div class=tabbed-set><div class=tabbed-labels><label for=x>One</label><label for=y>Two</label></div><div><div>a</div><div>b</div></div></div>",
        "<div class=tab-set><input type=radio><label for=x>One</label><div>a</div><input type=radio><label for=y>Two</label><div>b</div></div>",
        "<div><div><div role=tablist><button>One</button><button>Two</button></div></div><div>a</div><div class=hidden>b</div></div>",
    ];
    check(&pages.map(|html| (html, "**One**\n\na\n\n**Two**\n\nb")));
}

#[test]
fn names_from_the_code_do_not_make_it_furniture() {
    check(&[
        ("<pre>a\n<div class=cookie_jar>def jar():\n    pass</div></pre>", "```\na\ndef jar():\n    pass\n```"),
        (
            "<pre>a.<span class='id id_skip_all'>skip_all</span><span class=copy>Copy</span></pre>",
            "```\na.skip_all\n```",
        ),
    ]);
}

#[test]
fn the_language_is_taken_from_other_names_when_none_is_stated() {
    check(&[
        ("<div class='example example-lua'><pre>a</pre></div>", "```lua\na\n```"),
        ("<div class=c-decl><pre>a</pre></div>", "```c\na\n```"),
        ("<pre><span class=ruby-keyword>end</span></pre>", "```ruby\nend\n```"),
        ("<div class='example-wrap js-copy'><pre><span class=c-red>a</span></pre></div>", "```\na\n```"),
    ]);
}
