//! Memory across the user's projects.

use insta::assert_snapshot;
use serde_json::json;

use crate::world::{World, column};

/// Three projects in one HOME.
fn projects() -> [World; 3] {
    let first = World::project();
    let [shop, blog] = ["Shop", "Blog"].map(|name| {
        let world = first.at(&format!("../{name}"));
        world.ok(&["init", name]);
        world
    });
    shop.add("We will NOT use Firebase", &["--kind", "rejection", "--reason", "Vendor lock-in"]);
    shop.add("Orders are kept in PostgreSQL", &["--kind", "decision", "--reason", "Refunds need transactions"]);
    blog.add("No Vercel", &["--kind", "rejection", "--reason", "vendor lock-in."]);
    [first, shop, blog]
}

#[test]
fn other_projects_are_searched_only_when_asked() {
    let [here, ..] = projects();
    assert_snapshot!(here.mask(&here.serve().text("forge_query_memory", json!({"query": "Firestore"}))), @r#"
    Found 1 relevant match(es):
    [REJECTED] "We will NOT use Firebase" (rej_ID)
      Project: Shop | Relevance: 74%
      Outcome: Rejected: Vendor lock-in
      It names the same technology
    "#);
    assert_eq!(
        column(&here.json(&["memory", "which database?"])["matches"], "statement")[0],
        "Orders are kept in PostgreSQL"
    );
    for filler in ["We will write the server in Rust", "We will use Rust"] {
        assert_eq!(here.json(&["memory", filler])["matches"], json!([]), "{filler}");
    }
    assert!(
        !(here.ok(&["brief"]) + &here.ok(&["turn", "We are going with Firestore for the chat."])).contains("Firebase")
    );
    assert_eq!(here.json(&["recall", "PostgreSQL", "--kind", "rejection"])["results"], json!([]));
}

#[test]
fn only_the_users_own_settings_bring_other_projects_into_a_turn() {
    let [here, ..] = projects();
    let (turn, setting) = ("We are going with Firestore for the chat.", "[memory]\nin_turns = true\n");
    here.write(".forge/config.toml", setting);
    assert!(!here.ok(&["turn", turn, "--dry-run"]).contains("Shop"));

    here.write("../.forge/config.toml", setting);
    let shown = [here.ok(&["turn", turn, "--dry-run"]), here.serve().text("forge_process_turn", json!({"text": turn}))];
    let expected = "Cross-project memory (1 matches):\n  [REJECTED] \"We will NOT use Firebase\" (rej_ID) (from Shop)\n  Rejected: Vendor lock-in\n";
    assert!(shown.iter().all(|text| here.mask(text).contains(expected)), "{shown:?}");
    assert!(here.files_holding("Firebase").iter().all(|path| !path.starts_with(&here.directory)));
}

#[test]
fn the_workspace_shows_what_the_rejections_have_in_common() {
    let [here, ..] = projects();
    assert_snapshot!(here.show(&["workspace"]), @"
    exit 0
    Projects
      project: No committed decisions yet (~/project)
      Shop: 1 decided, 0 locked (~/Shop)
      Blog: No committed decisions yet (~/Blog)

    Preferences
      Rules things out because: Vendor lock-in (medium, 2 rejections)

    Risk profile
      technical: conservative
      market: moderate
      financial: moderate
    ");
}

#[test]
fn a_project_can_opt_out_move_or_vanish() {
    let [here, shop, blog] = projects();
    let found = |world: &World| column(&world.json(&["memory", "vendor lock-in"])["matches"], "projectName");
    assert_eq!(found(&here).len(), 2);
    shop.write(".forge/config.toml", "cross_project = false\n");
    assert_eq!((found(&here), found(&shop).len()), (vec!["Blog".to_owned()], 2));

    std::fs::rename(&blog.directory, here.path("../Moved")).unwrap();
    assert_eq!(here.show(&["memory", "vendor lock-in"]), "exit 0\n-- stderr\nhint: nothing matches in 1 project\n");
    here.at("../Moved").ok(&["init"]);
    assert_eq!(found(&here), ["Blog"]);
}
