use insta::assert_snapshot;
use serde_json::json;

use crate::world::{World, column};

fn tool_names(world: &World) -> Vec<String> {
    column(&world.serve().request("tools/list", json!({}))["result"]["tools"], "name")
}

fn with_docs() -> World {
    let world = World::repository();
    world.write_all(&[
        ("docs/index.md", "# Handbook\n\nStart with [[Deploy]]."),
        (
            "docs/ops/Deploy.md",
            "# Deploying\n\n## Rollback\n\nRevert the tag, then redeploy. See [the source](../../src/main.rs).",
        ),
    ]);
    world
}

#[test]
fn an_attached_folder_is_served_and_recalled_without_an_import() {
    let world = with_docs();
    assert!(!tool_names(&world).contains(&"search_concepts".to_owned()));
    assert_snapshot!(world.at("docs").show(&["docs", "attach", "."]), @r#"
    exit 0
    Attached `./docs`: 2 pages
    -- stderr
    hint: `forge recall` and `forge docs search` find them now; `forge serve` offers the docs tools from its next start
    hint: `forge docs detach ./docs` reverses this; `forge undo` does not
    "#);
    assert!(world.ok(&["docs", "attach", "docs/"]).starts_with("Already"));
    assert_snapshot!(world.read(".forge/config.toml"), @r#"
    version = 1

    [docs]
    attached = ["./docs"]
    "#);
    world.note("A rollback took an hour in March");
    world.commit();

    let mut server = world.serve();
    assert_eq!(server.find("rollback"), ["ops/Deploy"]);
    assert_eq!(server.call("read_concept", json!({"id": "index"}))["outbound_links"], json!(["ops/Deploy"]));
    assert_eq!(server.call("bundle_summary", json!({}))["validationIssues"], json!([]));
    let results = server.call("forge_recall", json!({"query": "rollback"}))["results"].take();
    assert_eq!(column(&results, "kind"), ["note", "doc"]);
    assert_snapshot!(results[1], @r#"{"id":"docs:ops/Deploy#rollback","kind":"doc","text":"Deploying › Rollback\nRevert the tag, then redeploy. See the source.","source":"docs/ops/Deploy.md#rollback"}"#);
    let whole = server.call("forge_recall", json!({"id": results[1]["id"]}));
    assert!(whole["results"][0]["text"].as_str().unwrap().starts_with("## Rollback"));
    let kinds = |arguments: &[&str]| column(&world.json(&[&["recall"], arguments].concat())["results"], "kind");
    assert_eq!(kinds(&["rollback", "--kind", "doc"]), ["doc"]);
    assert_eq!(kinds(&["rollback", "--kind", "note"]), ["note"]);
    assert_eq!(kinds(&["which tag do invoices from suppliers get"]), [""; 0]);
    assert_eq!(world.git(&["status", "--porcelain"]), "");

    world.write("docs/new.md", "Canary releases.");
    assert_eq!((server.find("canary"), kinds(&["canary"])), (vec!["new".to_owned()], vec!["doc".to_owned()]));
    assert_eq!(world.json(&["docs", "search", "canary"])["total"], 1);
    std::fs::remove_dir_all(world.path("docs")).unwrap();
    assert!(world.show(&["recall", "rollback"]).contains("the attached docs `./docs` are left out"));
    world.ok(&["docs", "detach", "docs"]);
    assert!(!tool_names(&world).contains(&"search_concepts".to_owned()));
}

#[test]
fn a_repository_cannot_attach_a_folder_outside_itself() {
    let world = with_docs();
    world.write("../private/diary.md", "# Diary\n\nHoneycomb.");
    assert_snapshot!(world.show(&["docs", "attach", "../private"]), @r#"
    exit 1
    -- stderr
    error: `../private` is outside the project, where a clone would not find it
    hint: bring it in with `forge docs import ../private --out vendor/private`, or serve it by itself with `forge docs serve`
    "#);
    #[cfg(unix)]
    std::os::unix::fs::symlink("../private", world.path("link")).unwrap();
    let outside = json!(["../private", "./link", world.home.join("private")]);
    world.write(".forge/config.toml", format!("[docs]\nattached = {outside}\n"));
    assert_eq!(world.json(&["recall", "honeycomb"])["results"], json!([]));
    assert_eq!(
        world.serve().docs_error("search_concepts", json!({"query": "honeycomb"}))["code"],
        "bundle_unavailable"
    );
}

#[test]
fn folders_of_the_same_name_can_both_be_attached() {
    let world = with_docs();
    world.write("api/docs/errors.md", "# Errors\n\nA rollback returns 409.");
    world.ok(&["docs", "attach", "docs"]);
    world.ok(&["docs", "attach", "api/docs"]);
    let mut refs = column(&world.call("search_concepts", json!({"query": "rollback"}))["results"], "ref");
    refs.sort();
    assert_eq!(refs, ["api-docs:errors", "docs:ops/Deploy"]);
}

#[test]
fn attached_docs_are_shown_and_missed_when_they_move() {
    let world = with_docs();
    assert!(!world.ok(&["brief"]).contains("Attached"));
    world.ok(&["docs", "attach", "docs"]);
    assert_eq!(world.ok(&["docs", "sources"]), "Attached to this project: `./docs`\n");
    assert!(
        world.ok(&["brief"]).ends_with("\n\nAttached docs: ./docs. search_concepts or forge_recall searches them.\n")
    );
    assert!(world.show(&["doctor"]).contains("`docs` is attached, from `~/project/docs`"));
    (0..9).for_each(|number| drop(world.note(&format!("A fact that takes room, number {number}"))));
    assert!(world.ok(&["brief", "--budget", "200"]).len() <= 200);

    std::fs::rename(world.path("docs"), world.path("docs2")).unwrap();
    assert!(world.show(&["doctor"]).contains("the attached docs `./docs` are left out: there is no such folder"));
    assert!(world.show(&["docs", "search", "rollback"]).contains("none of the attached ones can be used"));
    assert!(world.show(&["docs", "detach", "docs"]).contains("`forge docs attach docs` reverses this"));
}
