use insta::assert_snapshot;

use super::warnings;
use crate::world::World;

#[test]
fn a_vault_becomes_a_valid_bundle_and_no_link_is_guessed() {
    let world = World::empty();
    world.write_all(&[
        (
            "in/Start.md",
            "---\naliases: Front\ntags: ['#Bees']\nowner: {name: Ada, hives: 4}\nverified: {by: 'human:ada'}\n---\n\
             Use --dry-run first. #todo\n\n[[Feed|syrup]] ![[养蜂#分蜂]] [[Feed#^ratio]] [[Feed#Gone]] [[Notes]] [[Nothing]] ![[hive.png]]\n\
             `[[Feed]]` [old](Care/Feed.md#autumn) [gone](gone.md) <a href=\"Care/Feed.md\">html</a>\n",
        ),
        ("in/Care/Feed.md", "# Feed\n\nTwo to one. ^ratio\n\n## Autumn\n\nBack to [[Front]].\n"),
        ("in/养蜂.md", "# 养蜂\n\n## 分蜂\n"),
        ("in/a/Notes.md", ""),
        ("in/b/Notes.md", ""),
        ("in/.trash/Nothing.md", ""),
    ]);
    assert_snapshot!(world.show(&["docs", "import", "in", "--out", "out", "--stable-timestamps"]), @r#"
    exit 0
    Concepts: 5 written
    Output: out
    -- stderr
    warning: Start.md: [[Feed#Gone]] names a heading or block that `Care/Feed.md` does not have
    warning: Start.md: [[Notes]] could mean `a/Notes.md` or `b/Notes.md`
    warning: Start.md: [[Nothing]] matches no note
    warning: Start.md: the link to `gone.md` leads nowhere
    warning: in all, 1 ambiguous_wikilink, 1 broken_internal_link, 1 missing_wikilink_fragment, 1 unresolved_wikilink
    hint: try it with `forge docs search QUERY out`
    "#);
    assert_snapshot!(world.read("out/start.md"), @r#"
    ---
    type: "Concept"
    title: "Start"
    description: "Use --dry-run first. #todo syrup 分蜂 ratio Gone Notes Nothing Feed old gone html"
    resource: "Start.md"
    tags:
      - "bees"
      - "todo"
      - "start"
    aliases:
      - "Front"
    timestamp: "2026-06-14T00:00:00.000Z"
    owner:
      hives: 4
      name: "Ada"
    verified:
      by: "human:ada"
    generated:
      at: "2026-06-14T00:00:00.000Z"
      by: "process:forge"
    ---
    # Start

    Use --dry-run first. #todo

    [syrup](./care/feed.md) [分蜂](./养蜂.md#分蜂) [ratio](./care/feed.md#ratio) [Gone](./care/feed.md#gone) [[Notes]] [[Nothing]] ![[hive.png]]
    `[[Feed]]` [old](./care/feed.md#autumn) [gone](gone.md) <a href="./care/feed.md">html</a>
    "#);
    assert_snapshot!(world.body("out/care/feed.md") + &world.read("out/care/index.md"), @r#"
    # Feed

    Two to one. <a id="ratio"></a>

    ## Autumn

    Back to [Front](../start.md).
    # Care

    * [Feed](feed.md) - Two to one. Back to Front.
    "#);
    assert_eq!(world.json(&["docs", "validate", "out"])["valid"], true);
}

#[test]
fn markdown_links_of_a_vault_and_of_a_site_reach_their_pages() {
    let world = World::empty();
    world.write_all(&[
        ("in/.obsidian/app.json", "{}"),
        ("in/a.md", "# A\n[1](Deep%20Note.md#Two%20Words) [2](/guide/) [3](/in/guide/setup) [4](guide/setup.html#x) [5][r]\n\n[r]: <x/Deep Note.md>"),
        ("in/x/Deep Note.md", "## Two Words"),
        ("in/guide/index.mdx", "<Card title=\"Setup\" href=\"./setup\" />"),
        ("in/guide/setup.md", ""),
    ]);
    assert_eq!(warnings(&world.import(&[])), [""; 0]);
    assert_snapshot!(world.body("out/a.md") + &world.body("out/guide/overview.md"), @r"
    # A
    [1](./x/deep-note.md#two-words) [2](./guide/overview.md) [3](./guide/setup.md) [4](./guide/setup.md#x) [5][r]

    [r]: ./x/deep-note.md
    # Guide

    [Setup](./setup.md)
    ");
}

#[test]
fn html_keeps_its_content_and_text_is_fenced() {
    let world = World::empty();
    let page = b"<meta charset=iso-8859-15><title>Site</title><nav>Menu</nav><main><h1>Prix <a href='#prix'>#</a></h1>\
        <aside>5 \xa4</aside><div class='highlight-sh'><pre><b>ls</b>  -l<br>pwd</pre></div><a href='notes.txt'>Notes</a>\
        <table><tr><th>A<tr><td>1</table><script>x()</script></main><footer>Legal</footer>";
    world.write("in/prix.html", page);
    world.write("in/notes.txt", "Fence with ``` and [[keep]] #this.\n");
    assert_eq!(warnings(&world.import(&[])), [""; 0]);
    assert_snapshot!(world.body("out/prix.md") + &world.body("out/notes.md"), @r#"
    # Prix

    > 5 €

    ```sh
    ls  -l
    pwd
    ```

    [Notes](./notes.md)

    | A |
    | --- |
    | 1 |
    # Notes

    ````text
    Fence with ``` and [[keep]] #this.
    ````
    "#);
}

#[test]
fn however_a_file_was_saved_it_gives_the_same_concept() {
    let text = "---\ntitle: Café\n---\nCrème brûlée, déjà prête.\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let concepts = [text.into(), windows.clone().into(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect()]
        .map(|bytes: Vec<u8>| {
            let world = World::empty();
            world.write("in/a.md", bytes);
            world.import(&["--stable-timestamps"]);
            world.read("out/a.md")
        });
    assert!(concepts[0].contains("title: \"Café\""));
    assert!(concepts.iter().all(|concept| *concept == concepts[0]), "{concepts:#?}");
}

#[test]
fn a_file_that_does_not_decode_is_named_with_its_line() {
    let world = World::empty();
    world.write("in/good.md", "Fine.");
    world.write("in/latin.md", b"# Menu\ncaf\xe9");
    world.write("in/latin.html", b"<p>caf\xe9");
    let shown = world.show(&["docs", "import", "in", "--out", "out"]);
    assert!(shown.contains("latin.md: skipped: line 2: the text is not UTF-8"), "{shown}");
    assert!(shown.contains("latin.html: skipped: line 1: the text is not UTF-8"), "{shown}");
}

#[test]
fn a_broken_file_is_named_and_the_rest_goes_on() {
    let world = World::empty();
    world.write("in/good.md", "Fine.");
    world.write("in/yaml.md", "---\ntitle: a: b\n---\nKept.");
    world.write("in/binary.md", b"\x89PNG\r\n\x1a\n\0\0\0\r");
    world.write("in/deep.html", "<div>".repeat(100_000));
    world.write("in/quotes.md", ">".repeat(20_000) + &"[".repeat(20_000));
    world.write("in/tags.mdx", "<A>{/*`".repeat(2000));
    std::fs::File::create(world.path("in/huge.md")).unwrap().set_len(17 << 20).unwrap();
    let report = world.import(&[]);
    assert_eq!(
        warnings(&report),
        [
            "binary.md unreadable_file",
            "deep.html unreadable_file",
            "huge.md unreadable_file",
            "yaml.md malformed_frontmatter"
        ]
    );
    assert_eq!(report["conceptCount"], 4);
    assert_eq!(world.body("out/yaml.md"), "# Yaml\n\n```yaml\ntitle: a: b\n```\n\nKept.\n");
}

#[cfg(unix)]
#[test]
fn links_are_not_followed_and_odd_names_are_kept() {
    use std::os::unix::ffi::OsStrExt;
    let world = World::empty();
    world.write_all(&[
        ("secret.md", "Outside."),
        ("in/new\nline \"q\".md", "One."),
        (&format!("in/{}.md", "é".repeat(125)), "Two."),
    ]);
    std::fs::write(world.path("in").join(std::ffi::OsStr::from_bytes(b"caf\xe9.md")), "Three.").unwrap();
    std::os::unix::fs::symlink(".", world.path("in/loop")).unwrap();
    std::os::unix::fs::symlink("../secret.md", world.path("in/link.md")).unwrap();
    assert_eq!(world.import(&[])["conceptCount"], 3);
    let report = world.json(&["docs", "validate", "out"]);
    assert_eq!(report["conceptCount"], 3);
    let skipped = ["link.md", "loop"].map(|name| format!("{name}: skipped: it is a symbolic link"));
    assert_eq!(crate::world::column(&report["issues"], "message"), skipped);
}

#[test]
fn patterns_choose_the_files() {
    let world = World::empty();
    world.write_all(&[("in/a.md", ""), ("in/api/b.mdx", ""), ("in/api/v1/c.md", ""), ("in/node_modules/d.md", "")]);
    let count = |patterns: &[&str]| world.import(&[&["--force"], patterns].concat())["conceptCount"].clone();
    assert_eq!(count(&[]), 3);
    assert_eq!(count(&["--include", "*.md"]), 1);
    assert_eq!(count(&["--include", "**/*.{md,mdx}", "--exclude", r"/v\d/"]), 2);
    assert_eq!(count(&["--subdir", "api"]), 2);
    assert_snapshot!(world.show(&["docs", "import", "in", "--out", "none", "--include", "[a"]), @r"
    exit 1
    -- stderr
    warning: the pattern `[a` matches nothing: unclosed character class; missing ']'
    error: `in` has no file to import
    hint: import reads .md, .markdown, .mdx, .rst, .adoc, .ipynb, .html and .txt files that pass `--include` and `--exclude`
    ");
    assert!(!world.path("none").exists());
}

#[test]
fn a_git_url_is_a_source_with_a_subfolder_and_a_ref() {
    let world = World::empty();
    let origin = world.at("origin");
    origin.git(&["init", "-q"]);
    origin.write_all(&[("README.md", "Top."), ("my docs/a.md", "First.")]);
    origin.commit();
    origin.git(&["tag", "v1"]);
    origin.write("my docs/a.md", "Second.");
    origin.commit();
    let url = format!("file://{}", origin.directory.display());
    let import = |more: &[&str]| world.show(&[&["docs", "import", &url, "--out", "out", "--force"], more].concat());

    assert!(import(&["--subdir", "my docs"]).contains("Concepts: 1 written"));
    assert_eq!(world.body("out/a.md"), "# A\n\nSecond.\n");
    assert!(import(&["--subdir", "my docs", "--ref", "v1"]).starts_with("exit 0"));
    assert!(import(&["--ref", "v9"]).contains("couldn't find remote ref v9"));
    assert!(import(&["--subdir", "../origin"]).contains("has no folder `../origin`"));
    assert!(import(&["--ref=--upload-pack=touch marker"]).starts_with("exit 1"));
    assert_eq!(world.body("out/a.md"), "# A\n\nFirst.\n");
}
