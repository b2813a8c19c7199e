use std::fmt::Write;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{Server, World, column};

fn bundles() -> World {
    let world = World::empty();
    world.write_all(&[
        ("Bees/index.md", "# Bees"),
        (
            "Bees/feed.md",
            "---\ntype: Guide\ntitle: Feeding\ntags: [care]\nresource: https://example.org/feed\nstatus: draft\n\
             stale_after: 2001-01-01T00:00:00Z\nverified: {by: 'human:ada'}\n---\n# Feeding\n\n## Autumn\n\nThick syrup, by the [hive](hive.md).\n\n## Spring\n\nThin.",
        ),
        ("Bees/hive.md", "---\ntype: Part\n---\nSee [frames](/frames.md)."),
        ("Bees/frames.md", "---\ntype: Part\ntitle: a: b\n---\nWax."),
        ("cows/feed.md", "# Hay\n\nNo syrup."),
        ("secret.md", "---\ntype: Secret\n---\nOutside."),
    ]);
    world
}

fn text(server: &mut Server, tool: &str, arguments: Value) -> String {
    server.result(tool, arguments)["content"][0]["text"].as_str().unwrap().to_owned()
}

#[test]
fn one_bundle_answers_in_okfys_shapes() {
    let world = bundles();
    let mut server = world.serve_docs(&["Bees"]);
    let tools = server.request("tools/list", json!({}))["result"]["tools"].take();
    assert_eq!(
        column(&tools, "name"),
        ["search_concepts", "read_concept", "get_neighbors", "list_types", "list_tags", "bundle_summary"]
    );
    let mut hits = server.call("search_concepts", json!({"query": "syrup", "unknown": 1}))["results"].take();
    assert!(hits[0]["score"].take().as_f64().unwrap() > 0.0);
    assert_snapshot!(hits, @r#"[{"id":"feed","title":"Feeding","type":"Guide","tags":["care"],"resource":"https://example.org/feed","heading":"Autumn","section":"autumn","snippet":"Thick syrup, by the hive.","score":null,"trust":"human-reviewed","status":"draft","stale":true}]"#);
    assert_snapshot!(text(&mut server, "read_concept", json!({"id": "feed.md", "section": "Autumn"})), @r###"
    {
      "frontmatter": {
        "type": "Guide",
        "title": "Feeding",
        "tags": [
          "care"
        ],
        "resource": "https://example.org/feed",
        "status": "draft",
        "stale_after": "2001-01-01T00:00:00Z",
        "verified": {
          "by": "human:ada"
        }
      },
      "markdown_body": "## Autumn\n\nThick syrup, by the [hive](hive.md).",
      "outbound_links": [
        "hive"
      ],
      "backlinks": [],
      "source_resource": "https://example.org/feed",
      "trust": "human-reviewed",
      "status": "draft",
      "stale": true,
      "section": "autumn"
    }
    "###);
    assert_snapshot!(server.call("get_neighbors", json!({"id": "feed", "depth": 2})), @r#"{"root":"feed","concepts":[{"id":"feed","title":"Feeding","type":"Guide","resource":"https://example.org/feed"},{"id":"hive","type":"Part"},{"id":"frames","type":"Unknown"}],"edges":[{"from":"feed","to":"hive","direction":"outbound","relationship_text":"Markdown link"},{"from":"hive","to":"frames","direction":"outbound","relationship_text":"Markdown link"},{"from":"feed","to":"hive","direction":"backlink","relationship_text":"Backlink"}]}"#);
    assert_eq!(server.call("list_types", json!({})), json!({"Guide": 1, "Part": 1, "Unknown": 1}));
    assert_eq!(server.call("list_tags", json!({})), json!({"care": 1}));
    assert_snapshot!(server.call("bundle_summary", json!({})), @r#"{"title":"Bees","conceptCount":3,"reservedFileCount":1,"warningCount":0,"typeDistribution":{"Guide":1,"Part":1,"Unknown":1},"tagDistribution":{"care":1},"linkCount":2,"brokenLinks":0,"orphanConcepts":["feed"],"topLinkedConcepts":[{"id":"frames","count":1},{"id":"hive","count":1},{"id":"feed","title":"Feeding","count":0}],"sourceDomains":{"example.org":1},"validationStatus":"invalid","errorCount":1,"validationIssues":[{"severity":"error","code":"malformed_frontmatter","message":"line 3: the frontmatter is not valid YAML: mapping values are not allowed in this context","path":"frames.md"}]}"#);
}

#[test]
fn errors_are_results_with_a_code() {
    let world = bundles();
    let mut server = world.serve_docs(&["Bees"]);
    assert_snapshot!(server.docs_error("search_concepts", json!({"limit": 51})), @r#"{"code":"invalid_arguments","message":"`query` is missing: it must be a string; `limit` must be a whole number from 1 to 50","issues":[{"code":"invalid_value","path":["query"],"message":"`query` is missing: it must be a string"},{"code":"invalid_value","path":["limit"],"message":"`limit` must be a whole number from 1 to 50"}]}"#);
    assert_snapshot!(server.docs_error("read_concept", json!({"id": "guides/feeding"})), @r#"{"code":"unknown_concept","message":"there is no concept `guides/feeding`","hint":"the closest are `feed`","id":"guides/feeding"}"#);
    assert_snapshot!(server.docs_error("read_concept", json!({"id": "feed#winter"})), @r###"{"code":"unknown_section","message":"`feed` has no section `winter`","hint":"give a `section` of the outline, or none","id":"feed","section":"winter","outline":[{"heading":"# Feeding","section":"feeding","chars":76},{"heading":"## Autumn","section":"autumn","chars":47},{"heading":"## Spring","section":"spring","chars":16}]}"###);
    assert_eq!(server.docs_error("write_concept", json!({}))["code"], "unknown_tool");
    std::fs::remove_dir_all(world.path("Bees")).unwrap();
    assert_eq!(server.docs_error("list_tags", json!({}))["code"], "bundle_unavailable");
}

#[test]
fn no_id_reads_outside_its_bundle() {
    let world = bundles();
    #[cfg(unix)]
    std::os::unix::fs::symlink("../secret.md", world.path("Bees/link.md")).unwrap();
    let mut server = world.serve_docs(&["Bees"]);
    for id in
        ["../secret", "..\\secret.md", "%2e%2e/secret", world.path("secret.md").to_str().unwrap(), "link", "index"]
    {
        assert_eq!(server.docs_error("read_concept", json!({"id": id}))["code"], "unknown_concept", "{id}");
    }
}

#[test]
fn several_sources_are_told_apart_and_one_may_fail() {
    let world = bundles();
    let mut server = world.serve_docs(&["Bees", "./cows"]);
    let mut refs = column(&server.call("search_concepts", json!({"query": "syrup"}))["results"], "ref");
    refs.sort();
    assert_eq!(refs, ["bees:feed", "cows:feed"]);
    let ambiguous = server.docs_error("read_concept", json!({"id": "feed"}));
    assert_eq!(
        (ambiguous["code"].as_str(), column(&ambiguous["candidates"], "ref")),
        (Some("ambiguous_concept"), refs)
    );
    for arguments in [json!({"id": "cows:feed"}), json!({"id": "feed", "source": "cows"})] {
        assert_eq!(server.call("read_concept", arguments)["markdown_body"], "# Hay\n\nNo syrup.");
    }
    assert_snapshot!(world.mask(&server.call("get_neighbors", json!({"id": "frames"})).to_string()), @r#"{"sourceName":"bees","sourceKind":"local","seedUrl":"file://~/project/Bees","ref":"bees:frames","root":"frames","concepts":[{"sourceName":"bees","ref":"bees:frames","id":"frames","type":"Unknown"},{"sourceName":"bees","ref":"bees:hive","id":"hive","type":"Part"}],"edges":[{"from":"hive","to":"frames","direction":"backlink","relationship_text":"Backlink","sourceName":"bees"}]}"#);
    assert_eq!(server.docs_error("list_types", json!({"source": "goats"}))["code"], "unknown_source");

    std::fs::remove_dir_all(world.path("Bees")).unwrap();
    assert_eq!(server.find("syrup"), ["feed"]);
    let summary = server.call("bundle_summary", json!({}));
    assert_eq!(
        (&summary["usableSourceCount"], column(&summary["sources"], "validationStatus")),
        (&json!(1), vec!["unavailable".to_owned(), "valid".to_owned()])
    );
    world.write("other/cows/a.md", "");
    assert!(world.show(&["docs", "serve", "cows", "other/cows", "--mcp"]).contains("both be served as `cows`"));
}

#[test]
fn a_long_page_can_be_read_to_its_end_or_by_section() {
    let world = World::empty();
    let mut body = "# Long".to_owned();
    for part in 0..60 {
        let _ = write!(body, "\n\n## Part {part}\n\n{}end{part}", "\"Größe\" 🎉 ".repeat(40));
    }
    let _ = write!(body, "\n\n## Last\n\n{}needle", "Hay and straw.\n\n".repeat(1000));
    world.write("b/long.md", format!("---\ntype: Note\nresource: long.html\nblob: {}\n---\n{body}", "x".repeat(5000)));
    let mut server = world.serve_docs(&["b", "--max-result-chars", "4000"]);

    let (mut read, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let text = text(&mut server, "read_concept", json!({"id": "long", "offset": offset}));
        let part: Value = serde_json::from_str(&text).unwrap();
        assert!(text.encode_utf16().count() <= 4000);
        assert_eq!((&part["source_resource"], part["outline"].is_array()), (&json!("long.html"), offset == 0));
        read += part["markdown_body"].as_str().unwrap();
        offset = part["next_offset"].clone();
    }
    assert_eq!(read, body);
    let section = server.call("read_concept", json!({"id": "long#part-59"}));
    assert!(section["markdown_body"].as_str().unwrap().ends_with("end59"));
    assert_eq!(server.call("read_concept", json!({"id": "long", "max_chars": 4}))["markdown_body"], "# Lo");

    let hit = server.call("search_concepts", json!({"query": "needle"}))["results"][0].take();
    let found =
        server.call("read_concept", json!({"id": hit["id"], "section": hit["section"], "offset": hit["offset"]}));
    assert!(found["markdown_body"].as_str().unwrap().ends_with("needle"));
}

#[test]
fn long_lists_stay_within_the_limit_and_can_be_read_on() {
    let world = World::empty();
    world.write("b/hub.md", "---\ntype: Hub\n---\n");
    for number in 0..120 {
        world.write(
            &format!("b/spoke-{number}.md"),
            format!("---\ntype: Spoke\ntags: [a-long-tag-{number}]\n---\nA wheel. [Hub](hub.md) [x](gone.md)"),
        );
    }
    let mut server = world.serve_docs(&["b", "--max-result-chars", "1500"]);
    let mut call = |tool: &str, arguments: Value| {
        let text = text(&mut server, tool, arguments);
        assert!(text.len() <= 1500, "{text}");
        serde_json::from_str::<Value>(&text).unwrap()
    };
    assert!(call("bundle_summary", json!({}))["omitted"]["tagDistribution"].as_u64().unwrap() > 100);
    assert!(call("read_concept", json!({"id": "hub"}))["omitted"]["backlinks"].as_u64().unwrap() > 100);
    let hits = call("search_concepts", json!({"query": "wheel", "limit": 50}));
    let hits = hits.as_array().unwrap();
    assert!(hits.last().unwrap()["more"].as_str().unwrap().ends_with(&format!("offset {}", hits.len())));

    let (mut tags, mut edges) = (serde_json::Map::new(), 0);
    while tags.is_empty() || tags.shift_remove("...truncated").is_some() {
        tags.append(call("list_tags", json!({"offset": tags.len()})).as_object_mut().unwrap());
    }
    loop {
        let part = call("get_neighbors", json!({"id": "hub", "offset": edges}));
        edges += part["edges"].as_array().unwrap().len();
        if part["next_offset"].is_null() {
            break;
        }
    }
    assert_eq!((tags.len(), edges), (120, 120));
}
