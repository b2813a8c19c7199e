use insta::assert_snapshot;
use serde_json::json;

use crate::world::{World, column};

fn texts(world: &World, args: &[&str]) -> Vec<String> {
    column(&world.json(&[&["recall"], args].concat())["results"], "text")
}

#[test]
fn words_are_found_across_scripts_forms_and_identifiers() {
    let world = World::project();
    let cases = [
        ("订单服务使用gRPC通信", &["订单", "gRPC", "grpc", "通信方式", "单"][..]),
        ("Größe der Warteschlange", &["größe", "GRÖSSE", "grosse"]),
        ("see src/api/v2-beta.rs", &["src/api/v2-beta.rs", "v2-beta.rs"]),
        ("see src/cli/main.rs", &["main.rs"]),
        ("The importer retries failed uploads", &["retrying", "upload's", "what happens when an upload fails?"]),
        (
            "Call parseHttpHeader before max_retry_window",
            &["http header", "parse_http_header", "parsehttpheader", "maxRetryWindow"],
        ),
        ("The engine is C++", &["C++"]),
        ("The tools are C#", &["c#"]),
        ("Authentication uses passkeys", &["auth"]),
        ("データベースは毎晩バックアップ", &["バックアップ"]),
    ];
    let mut server = world.serve();
    cases.iter().for_each(|(text, _)| drop(server.note(text)));
    for (text, queries) in cases {
        for query in queries {
            assert_eq!(texts(&world, &[query]).first().map(String::as_str), Some(text), "{query}");
        }
    }
    assert_eq!(texts(&world, &["src/api/v2-beta.rs"]).len() + texts(&world, &["C++"]).len(), 2);
}

#[test]
fn no_query_is_a_syntax_error_and_none_finds_the_newest_by_default() {
    let world = World::project();
    world.note("The importer is not ready");
    let (mut server, long) = (world.serve(), "zz yy ".repeat(20_000));
    for query in [
        "\"",
        "NOT",
        "???",
        "",
        " ",
        "a AND (b",
        "title:x",
        "*",
        "NEAR(x y)",
        "'; DROP TABLE x; --",
        "\0",
        "\u{301}",
        "🌊",
        &long,
    ] {
        assert_eq!(server.call("forge_recall", json!({"query": query}))["results"], json!([]), "{query}");
    }
}

#[test]
fn a_name_is_found_first_though_most_records_have_a_part_of_it() {
    let world = World::project();
    let others = (0..300).map(|number| format!("The user of shop s{number} pays by card"));
    let wanted = ["user_quota is checked at login", "Each user has a page that shows the disk quota of the team"];
    for (at, title) in wanted.map(str::to_owned).into_iter().chain(others).enumerate() {
        world.write(&format!(".forge/model/decisions/{at}.md"), format!("---\ntype: Decision\ntitle: {title}\n---\n"));
    }
    assert_eq!(texts(&world, &["user_quota"]), wanted);
    assert_eq!(texts(&world, &["userQuota"]), wanted);
}

#[test]
fn the_index_follows_edits_and_can_be_deleted() {
    let world = World::project();
    let id = world.note("heron");
    assert_eq!(texts(&world, &["heron"]), ["heron"]);
    world.write(".forge/memory.json", world.read(".forge/memory.json").replace("heron", "egret"));
    assert_eq!((texts(&world, &["heron"]).len(), texts(&world, &["egret"]).len()), (0, 1));
    std::fs::remove_file(world.path(".forge/local/cache.db")).unwrap();
    assert_eq!(texts(&world, &["egret"]), ["egret"]);
    world.update(json!({"action": "remove_record", "id": id}));
    assert_eq!(texts(&world, &["egret"]).len(), 0);
}

#[test]
fn records_are_found_by_id_file_and_kind_with_history_last() {
    let world = World::project();
    let decision = json!({"action": "add_decision", "title": "Cache tides", "detail": "They repeat.", "relatedFiles": ["./src/tides/"]});
    let id = world.update(decision)["entityId"].as_str().unwrap().to_owned();
    world.update(json!({"action": "upsert_issue", "id": "old", "title": "Tides", "status": "resolved", "relatedFiles": ["src\\tides\\cache.rs"]}));
    world.note("Tides are drawn in src/plot.rs");

    assert_snapshot!(world.show(&["recall", "tides"]), @r"
    exit 0
    decision_ID  decision, TIME, .forge/memory.json
      Cache tides — They repeat.
      relatedFiles: ./src/tides/
      missingFiles: ./src/tides/

    note_ID  note, fact, TIME, .forge/memory.json
      Tides are drawn in src/plot.rs

    old  issue, resolved, TIME, .forge/memory.json
      Tides
      relatedFiles: src\tides\cache.rs
      missingFiles: src\tides\cache.rs
    ");
    assert_snapshot!(world.show(&["recall", "--id", &id[..12]]), @"
    exit 0
    decision_ID  decision, TIME, .forge/memory.json
      Cache tides
      They repeat.
      relatedFiles: ./src/tides/
      missingFiles: ./src/tides/
      createdAt: TIME
    ");
    assert_eq!(texts(&world, &[&id[..17]])[0], "Cache tides\nThey repeat.");
    assert_eq!(texts(&world, &["--file", "src/tides/cache.rs"]), ["Cache tides\nThey repeat.", "Tides"]);
    assert_eq!(
        texts(&world, &["--file", world.path("src/plot.rs").to_str().unwrap()]),
        ["Tides are drawn in src/plot.rs"]
    );
    assert_eq!(texts(&world, &["--file", "src/tid"]).len(), 0);
    assert_eq!(texts(&world, &["tides", "--kind", "issue"]), ["Tides"]);
}

#[test]
fn paging_reaches_every_record_and_the_end_of_a_long_one() {
    let world = World::project();
    let mut server = world.serve();
    let long: String = (0..6000).map(|number| format!("w{number}é ")).collect::<String>() + "end";
    let id = server.note(&long);
    (0..24).for_each(|number| drop(server.note(&format!("Note {number}"))));

    let mut pages = |mut arguments: serde_json::Value| {
        let mut texts = Vec::new();
        loop {
            let page = server.call("forge_recall", arguments.clone());
            texts.extend(column(&page["results"], "text"));
            let Some(offset) = page.get("nextOffset") else { return texts };
            arguments["offset"] = offset.clone();
        }
    };
    assert_eq!(pages(json!({"kinds": ["fact"]})).len(), 25);
    assert_eq!(pages(json!({"id": id})).concat().replace('…', ""), long);
}

#[test]
fn words_are_widened_through_what_is_known_of_technologies() {
    let world = World::project();
    for text in ["Orders are kept in PostgreSQL", "No Firebase", "Mail goes through Postmark"] {
        world.add(text, &[]);
    }
    for (query, expected) in [
        ("which database do we have?", "Orders are kept in PostgreSQL"),
        ("postgres", "Orders are kept in PostgreSQL"),
        ("Firestore", "No Firebase"),
    ] {
        assert_eq!(texts(&world, &[query]).first().map(String::as_str), Some(expected), "{query}");
    }
}

#[test]
fn a_rare_word_is_an_answer_and_one_common_word_is_not() {
    let world = World::project();
    let mut server = world.serve();
    (0..40).for_each(|number| drop(server.note(&format!("Harbour h{number} reports each hour"))));
    server.note("The office closes in winter");
    assert_eq!(texts(&world, &["which tyres suit a bicycle during an icy winter commute?"]).len(), 1);
    assert_eq!(texts(&world, &["which tyres suit a bicycle during an icy harbour commute?"]).len(), 0);
}

#[test]
fn a_record_whose_files_are_gone_is_flagged() {
    let world = World::project();
    world.write("src/kept.rs", "");
    world.add("Amounts are integer cents", &["--file", "src/kept.rs", "--file", "src/gone.rs"]);
    assert_eq!(world.json(&["recall", "cents"])["results"][0]["missingFiles"], json!(["src/gone.rs"]));
}

#[test]
fn an_installed_embedder_adds_what_shares_no_word_and_a_damaged_one_takes_nothing_away() {
    let world = World::project();
    world.note("zebra");
    let model = world.path("../.forge/models/all-MiniLM-L6-v2");
    assert_eq!(texts(&world, &["okapi"]).len(), 0);
    // To this model, every word that it lacks means the same.
    forge_mocks::tiny_bert::write(&model, &["heron"]);
    assert_eq!(texts(&world, &["okapi"]), ["zebra"]);
    std::fs::write(model.join("model.safetensors"), "damaged").unwrap();
    assert_eq!((texts(&world, &["okapi"]).len(), texts(&world, &["zebra"]).len()), (0, 1));
}

#[test]
fn a_version_or_an_address_matches_as_a_whole() {
    let world = World::project();
    let [staging, production, parser] =
        ["Staging is at 10.0.1.2", "Production is at 10.0.2.1.", "The parser is v4.7.9"].map(|text| world.note(text));
    let found = |query: &str| crate::world::column(&world.json(&["recall", query])["results"], "id");
    assert_eq!(
        ["10.0.1.2", "10.0.2.1:8080", "4.7", "V4.7.9"].map(found),
        [[staging], [production], [parser.clone()], [parser]]
    );
    assert!(found("4.9.7").is_empty());
}
