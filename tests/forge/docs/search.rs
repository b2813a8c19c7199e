use std::fs;

use insta::assert_snapshot;
use serde_json::json;

use crate::world::{World, column};

fn manual() -> World {
    let world = World::empty();
    world.write_all(&[
        ("in/disk.md", "# Disks\n\nIntroduction.\n\n## Durability\n\nEach write calls `fsync` before it is acknowledged.\n\n## Size\n\nSmall."),
        ("in/limits.md", "# Limits\n\nSet `max_retry_count`, then watch `toolListChanged`.\n\n## WHERE\n\nFilters rows."),
        ("in/retries.md", "# Counting\n\nThe max of each retry is a count. Retry, count, max."),
        ("in/login.md", "---\naliases: [Signin]\n---\n# Authentication\n\nTokens expire after a timeout."),
        ("in/安装.md", "# 安装\n\n先接通电源，再设置波特率。"),
    ]);
    world.import(&[]);
    world
}

#[test]
fn words_are_found_however_they_are_written() {
    let world = manual();
    let mut server = world.serve_docs(&["out"]);
    for (query, first) in [
        ("fsync", "disk"),
        ("When are writes acknowledged?", "disk"),
        ("maxRetryCount", "limits"),
        ("max-retry-count", "limits"),
        ("list changed", "limits"),
        ("where", "limits"),
        ("signin", "login"),
        ("authen", "login"),
        ("authentcation", "login"),
        ("uathentication", "login"),
        ("电源", "安装"),
        ("怎么设置波特率", "安装"),
    ] {
        assert_eq!(server.find(query).first().map(String::as_str), Some(first), "{query}");
    }
    assert_eq!(server.find("kubernetes"), [""; 0]);
    assert_eq!(server.find(" "), ["disk", "limits", "login", "retries", "安装"]);
}

#[test]
fn no_query_is_a_syntax_error() {
    let world = manual();
    let mut server = world.serve_docs(&["out"]);
    for noise in [
        "\"",
        "AND OR NOT (",
        "NEAR(a b)",
        "terms:* ^",
        "'; DROP TABLE pages; --",
        "\0\u{301}🎉",
        "C++ #",
        &"x-".repeat(5000),
    ] {
        assert_eq!(server.find(&format!("fsync {noise}"))[0], "disk", "{noise}");
        assert!(!server.find(noise).contains(&"disk".to_owned()), "{noise}");
    }
}

#[test]
fn the_command_names_the_heading_and_the_correction() {
    let world = manual();
    assert_snapshot!(world.show(&["docs", "search", "fsnyc", "out"]), @r#"
    exit 0
    Disks › Durability
      disk#durability  disk.md
      Each write calls fsync before it is acknowledged.
    -- stderr
    hint: no page has `fsnyc`; searched for `fsync`
    "#);
    assert_snapshot!(world.show(&["docs", "search", "two", "words"]), @r#"
    exit 1
    -- stderr
    error: `words` is neither a source nor a folder
    hint: if it is part of the query, put the query in quotes
    "#);
}

#[test]
fn filters_apply_before_the_best_are_chosen() {
    let world = World::empty();
    (0..150).for_each(|number| world.write(&format!("b/{number}.md"), "---\ntype: Common\n---\n# Valve\nValve valve."));
    world.write("b/rare.md", "---\ntype: Rare\ntags: [brass]\n---\nA long page that mentions a valve only once.");
    let mut server = world.serve_docs(&["b"]);
    for filter in [json!({"query": "valve", "type": "Rare"}), json!({"query": "valve", "tags": ["iron", "brass"]})] {
        assert_eq!(column(&server.call("search_concepts", filter)["results"], "id"), ["rare"]);
    }
}

#[test]
fn an_index_that_followed_edits_ranks_as_a_new_one_does() {
    let world = World::empty();
    let write = |name: &str, text: &str| world.write(&format!("docs/{name}.md"), format!("# Page\n{text}"));
    ["c", "d", "e"].iter().for_each(|name| write(name, "pump valve"));
    let mut server = world.serve_docs(&["docs"]);
    assert_eq!(server.find("pump"), ["c", "d", "e"]);
    write("a", "pump valve");
    write("d", "seal valve");
    fs::remove_file(world.path("docs/e.md")).unwrap();
    assert_eq!(
        (server.find("pump"), server.find("seal")),
        (vec!["a".to_owned(), "c".to_owned()], vec!["d".to_owned()])
    );

    let search = || world.json(&["docs", "search", "pump valve seal", "docs"]);
    let followed = search();
    fs::remove_dir_all(world.home.join(".forge/cache")).unwrap();
    assert_eq!(search(), followed);
    write("f", "gasket");
    assert_eq!(server.find("gasket"), ["f"]);
    assert_eq!(fs::read_dir(world.path("docs")).unwrap().count(), 4);
}

#[test]
fn a_damaged_or_unusable_cache_changes_no_result() {
    let world = manual();
    let search = || world.json(&["docs", "search", "retry timeout", "out"]);
    let expected = search();
    let index = fs::read_dir(world.home.join(".forge/cache/docs")).unwrap().next().unwrap().unwrap().path();
    let whole = fs::read(&index).unwrap();
    for damaged in [
        b"not a database".to_vec(),
        whole[..whole.len() / 2].to_vec(),
        [&whole[..8192], &vec![7; whole.len() - 8192]].concat(),
    ] {
        fs::write(&index, damaged).unwrap();
        assert_eq!(search(), expected);
    }
    fs::remove_dir_all(world.home.join(".forge")).unwrap();
    world.write("../.forge", "a file in the way");
    assert_eq!(search(), expected);
}

#[test]
fn processes_that_start_together_share_one_index() {
    let world = manual();
    let search = || world.json(&["docs", "search", "retry timeout", "out"]);
    let results: Vec<_> =
        std::thread::scope(|scope| [(); 6].map(|()| scope.spawn(search)).map(|thread| thread.join().unwrap()).into());
    assert!(results.iter().all(|result| *result == search()));
}

#[test]
fn a_running_server_sees_a_new_import() {
    let world = manual();
    let mut server = world.serve_docs(&["out"]);
    assert_eq!(server.find("gasket"), [""; 0]);
    world.write("in/new.md", "A gasket for [[disk]].");
    world.import(&["--force"]);
    assert_eq!(server.find("gasket"), ["new"]);
    assert_eq!(server.call("read_concept", json!({"id": "disk"}))["backlinks"], json!(["new"]));
}

#[test]
fn an_edit_in_a_large_folder_is_found_in_the_background() {
    let world = World::empty();
    (0..1001).for_each(|number| world.write(&format!("docs/all/{number}.md"), ""));
    let mut server = world.serve_docs(&["docs"]);
    assert_eq!(server.find("gasket"), [""; 0]);
    world.write("docs/all/7.md", "A gasket.");
    let found = (0..1200).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        server.find("gasket").pop()
    });
    assert_eq!(found.as_deref(), Some("all/7"));
}

#[test]
fn common_words_of_a_large_folder_follow_edits_too() {
    let world = World::empty();
    let write =
        |number: usize, text: &str| world.write(&format!("docs/{number}.md"), format!("## Part\n{text}\n").repeat(5));
    (0..600).for_each(|number| write(number, "valve"));
    let search = || world.json(&["docs", "search", "valve", "docs"]);
    assert_eq!(search()["total"], 600);
    write(0, "pump");
    write(600, "valve valve");
    fs::remove_file(world.path("docs/1.md")).unwrap();
    let followed = search();
    assert_eq!((&followed["total"], &followed["results"][0]["id"]), (&json!(599), &json!("600")));
    fs::remove_dir_all(world.home.join(".forge/cache")).unwrap();
    assert_eq!(search(), followed);
}
