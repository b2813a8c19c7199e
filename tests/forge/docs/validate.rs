use insta::assert_snapshot;

use crate::world::{World, column};

#[test]
fn a_projects_model_is_a_valid_bundle() {
    let world = World::project();
    world.ok(&["add", "Orders are stored in PostgreSQL", "--reason", "Refunds need transactions"]);
    world.ok(&["add", "Never log: card numbers, \"CVV\" or #pins", "--kind", "constraint"]);
    world.ok(&["add", "Sell tide tables", "--kind", "goal"]);
    let report = world.json(&["docs", "validate", ".forge/model"]);
    assert_eq!((&report["valid"], &report["conceptCount"]), (&true.into(), &3.into()));
    assert!(column(&report["issues"], "code").iter().all(|code| code == "missing_folder_index"), "{report}");
    assert_eq!(column(&world.json(&["docs", "search", "refunds", ".forge/model"])["results"], "type"), ["Decision"]);
}

#[test]
fn each_fault_is_reported_and_the_rest_is_still_checked() {
    let world = World::empty();
    world.write_all(&[
        ("b/index.md", "---\nokf_version: 0.2\n---\n# Index"),
        ("b/log.md", "---\ntype: Log\n---\n# Log\n## 2026-01-05\n## Monday\n```\n## In code\n```"),
        ("b/5..6.md", "---\ntype: Note\ntimestamp: 2026-01-05T10:00:00Z\n---\n[a](index.md) [b](sub/) [c](/sub/deep.md#x) [d](gone.md) [e](./gone.md#y)"),
        ("b/bare.md", "No frontmatter. [[Nowhere]]"),
        ("b/yaml.md", "---\ntype: Note\ntitle: a: b\n---\n"),
        ("b/sub/deep.md", "---\ntype: 3\ntags: one\nverified: [ada]\nstale_after: soon\n---\n[out](../../outside.md)"),
        ("outside.md", ""),
    ]);
    assert_snapshot!(world.show(&["docs", "validate", "b"]), @r"
    exit 1
    OKF bundle invalid
    Concepts: 4
    ERROR missing_frontmatter bare.md: a concept must start with `---` and frontmatter
    ERROR invalid_log_date log.md: `## Monday` must start with YYYY-MM-DD
    ERROR missing_type sub/deep.md: `type` must be a string that is not blank
    ERROR malformed_frontmatter yaml.md: line 3: the frontmatter is not valid YAML: mapping values are not allowed in this context
    WARNING broken_internal_link 5..6.md: the link to `./gone.md` leads nowhere
    WARNING missing_link_fragment 5..6.md: the link to `/sub/deep.md#x` names a heading that `sub/deep.md` does not have
    WARNING unresolved_wikilink bare.md: [[Nowhere]] matches no note
    WARNING bad_field_shape index.md: `okf_version` should be a quoted string
    WARNING reserved_log_frontmatter log.md: a log needs no frontmatter
    WARNING missing_folder_index sub: the folder has concepts and no `index.md`
    WARNING bad_field_shape sub/deep.md: `tags` should be a list of strings
    WARNING bad_field_shape sub/deep.md: `verified` should be a list of mappings with `by`
    WARNING bad_field_shape sub/deep.md: `stale_after` should be an ISO 8601 time
    WARNING broken_internal_link sub/deep.md: the link to `../../outside.md` leads nowhere
    ");
    assert_snapshot!(world.show(&["docs", "inspect", "b"]), @r"
    exit 0
    Title: b
    Concepts: 4
    Links: 1
    Broken links: 2
    Orphans: 3
    Warnings: 10
    Types: Unknown (3), Note (1)
    Tags: one (1)
    Most linked: sub/deep (1)
    -- stderr
    hint: the bundle has errors, which `forge docs validate` lists
    ");
    assert_snapshot!(world.show(&["docs", "validate", "absent", "--json"]), @r#"
    exit 1
    {
      "valid": false,
      "issues": [
        {
          "severity": "error",
          "code": "bundle_unreadable",
          "message": "cannot read `~/project/absent`: No such file or directory (os error 2)"
        }
      ],
      "conceptCount": 0,
      "reservedFileCount": 0,
      "warningCount": 0
    }
    "#);
}
