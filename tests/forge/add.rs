//! How `forge add` reads its text and its flags.

use insta::assert_snapshot;
use serde_json::json;

use crate::world::World;

#[test]
fn add_takes_no_question_or_contrast_for_a_refusal_or_a_commitment() {
    let world = World::project();
    let kind = |text: &str| world.json(&["add", text])["records"][0]["kind"].as_str().unwrap().to_owned();
    for text in ["Should we use Redis?", "Is Kafka worth it?"] {
        assert_eq!(kind(text), "exploration", "{text}");
    }
    for text in ["We use tabs not spaces", "Use pnpm, not npm", "Don't forget to run the migrations"] {
        assert_ne!(kind(text), "rejection", "{text}");
    }
    for text in ["We chose not to use Svelte", "We will not use Heroku"] {
        assert_eq!(kind(text), "rejection", "{text}");
    }
    world.add("Don't upgrade React", &[]);
    assert_eq!(world.json(&["add", "Use React for the frontend"])["tensions"], json!([]));
    assert!(world.show(&["add", "Maybe use Varnish for caching"]).contains("add it with `--leaning`"));
}

#[test]
fn add_replaces_a_reason_takes_words_for_an_id_and_notices_a_missing_path() {
    let world = World::project();
    world.add("Orders are stored in PostgreSQL", &["--reason", "Habit"]);
    let shown = [
        world.show(&["add", "Orders are stored in PostgreSQL", "--reason", "Transactions"]),
        world.show(&["add", "Orders are stored in MySQL", "--supersedes", "postgresql", "--file", "srcc"]),
    ];
    assert_snapshot!(shown.concat(), @r#"
    exit 0
    Added to the decision "Orders are stored in PostgreSQL" (dec_ID); its reason was "Habit"
    exit 0
    Recorded a decision: "Orders are stored in MySQL" (dec_ID)
    Replaced the decision "Orders are stored in PostgreSQL" (dec_ID)
    Recorded a rejection: "No longer: Orders are stored in PostgreSQL" (rej_ID)
    -- stderr
    warning: there is no `srcc` yet
    "#);
    assert!(!world.ok(&["workspace"]).contains("Another choice"));
}
