//! The formats that manuals are in, and what is said of those that are not read.

use insta::assert_snapshot;
use serde_json::json;

use crate::world::{World, column};

fn found(world: &World, query: &str) -> Vec<String> {
    column(&world.json(&["docs", "search", query, "in"])["results"], "title")
}

#[test]
fn every_format_is_imported_and_served_with_its_links() {
    let world = World::empty();
    let cells = json!([
        {"cell_type": "markdown", "source": ["# Plots\n", "A gauge's [care](care.markdown)."]},
        {"cell_type": "code", "source": "plot()", "outputs": [{"text": ["done\n"]}, {"data": {"image/png": "AAAA"}}]},
    ]);
    world.write_all(&[
        ("in/conf.py", "import os\nsource_suffix = {'.txt': 'restructuredtext'}\n"),
        ("in/level.txt", "Levelling\n=========\n\nA gauge needs :doc:`logs </ref/logs>`::\n\n    level --now\n"),
        ("in/ref/logs.rst", "Logs\n====\n\nOf the gauge.\n\n.. literalinclude:: ../conf.py\n   :language: python\n"),
        ("in/power.adoc", "= Power\n\nNOTE: The gauge has a cell.\n"),
        ("in/care.markdown", "import Tabs from '@theme/Tabs';\n\n<Tabs>\n    Rinse the gauge.\n</Tabs>\n"),
        (
            "in/site/_index.md",
            "+++\nweight = 5\n[taxonomies]\ntags = ['sea']\n+++\nA gauge's [plots](@/plots.ipynb).\n",
        ),
        ("in/plots.ipynb", &json!({"cells": cells, "metadata": {"language_info": {"name": "python"}}}).to_string()),
        ("in/manual.pdf", "%PDF"),
        ("in/logo.png", "PNG"),
    ]);
    assert_eq!(found(&world, "gauge").len(), 6);
    assert_snapshot!(world.show(&["docs", "import", "in", "--out", "out"]), @r"
    exit 0
    Concepts: 6 written
    Left out: 1 .pdf, 1 .png, 1 .py
    Output: out
    -- stderr
    warning: manual.pdf: skipped: Forge does not read this format
    warning: in all, 1 skipped_file
    hint: try it with `forge docs search QUERY out`
    ");
    let pages = ["level", "ref/logs", "power", "care", "site/_index", "plots"];
    assert_snapshot!(pages.map(|page| world.body(&format!("out/{page}.md"))).join("\n"), @r"
    # Levelling

    A gauge needs [logs](./ref/logs.md):

    ```
    level --now
    ```

    # Logs

    Of the gauge.

    ```py
    import os
    source_suffix = {'.txt': 'restructuredtext'}
    ```

    # Power

    > **Note**
    >
    > The gauge has a cell.

    # Care

    Rinse the gauge.

    # Site

    A gauge's [plots](../plots.md).

    # Plots
    A gauge's [care](./care.md).

    ```python
    plot()
    ```

    ```text
    done
    ```
    ");
    assert!(world.read("out/site/_index.md").contains("tags:\n  - \"sea\""));
}

#[test]
fn a_snippet_is_included_from_the_site_and_from_nowhere_else() {
    let world = World::empty();
    world.write_all(&[
        ("../outside.md", "Leaked."),
        (".env", "Leaked."),
        ("mkdocs.yml", ""),
        ("code/run.py", "a = 1\n# --8<-- [start:go]\nwalrus()\n# --8<-- [end:go]\n"),
        ("in/loop.md", "--8<-- \"loop.md\""),
        (
            "in/run.md",
            "# Run\n\n=== \"Python\"\n\n    ```py\n    --8<-- \"code/run.py:go\"\n    ```\n\n--8<-- \".env\"\n\n--8<-- \"../outside.md\"",
        ),
    ]);
    let warnings = world.import(&[])["warnings"].clone();
    assert_eq!(column(&warnings, "rawTarget"), ["loop.md", "../outside.md", ".env"]);
    assert!(world.body("out/run.md").starts_with("# Run\n\n**Python**\n\n```py\nwalrus()\n```\n\n--8<-- \".env\""));
    assert_eq!(found(&world, "walrus"), ["Run"]);
    world.write("code/run.py", "# --8<-- [start:go]\npelican()\n");
    assert_eq!(found(&world, "pelican"), ["Run"]);
}

#[test]
fn a_sites_own_type_key_makes_no_bundle_and_attach_names_what_is_left_out() {
    let world = World::project();
    let page = |text: &str| format!("---\ntype: docs\n---\n{text}");
    world.write_all(&[("in/a.md", &page("A gauge.")), ("in/b/index.md", &page("A gauge.")), ("in/c.docx", "")]);
    let attached = world.json(&["docs", "attach", "in"]);
    assert_eq!((&attached["conceptCount"], column(&attached["warnings"], "path")), (&2.into(), vec!["c.docx".into()]));
}

#[test]
fn a_bundle_remembers_what_its_import_lost_and_finds_absent_headings() {
    let world = World::empty();
    world.write_all(&[
        ("in/a.md", "---\ntitle: a: b\n---\n[Here](b.md#set--up), [own](b.md#own), [gone](b.md#gone)."),
        (
            "in/b.md",
            "---\npeople: ['[[a]]']\n---\n# Installing with pip\n\nSend a request.\n\n## Set up\n\n## More { #own }",
        ),
    ]);
    world.import(&[]);
    assert_snapshot!(world.show(&["docs", "validate", "out"]), @r"
    exit 0
    OKF bundle valid
    Concepts: 2
    WARNING missing_link_fragment a.md: the link to `./b.md#gone` names a heading that `b.md` does not have
    WARNING incomplete_copy index.md: a.md: line 2: the frontmatter is not valid YAML: mapping values are not allowed in this context; it is kept as text
    ");
    let page = world.read("out/b.md");
    assert!(
        page.contains("type: \"Concept\"") && !page.contains("\"with\"") && page.ends_with("- people: [a](./a.md)\n")
    );
}

#[test]
fn the_inspector_replaces_no_page_and_calls_no_invalid_bundle_ready() {
    let world = World::empty();
    world.write_all(&[
        ("in/faq.md", "---\ntype: Guide\n---\nAsk."),
        ("in/bad.md", "No type."),
        ("in/own.html", "Mine."),
    ]);
    for file in ["in/faq.md", "in/new.md", "in/own.html"] {
        assert!(world.show(&["docs", "map", "in", "--out", file]).contains("would be a page of `in`"));
    }
    assert!(world.read("in/faq.md").ends_with("Ask."));
    (0..2).for_each(|_| drop(world.ok(&["docs", "map", "in", "--out", "in/map.html"])));
    assert_eq!(world.json(&["docs", "activate", "in", "--out", "packet"])["status"], "invalid");
}
