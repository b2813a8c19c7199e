//! Changing, rewording and retiring: by the agent at the user's word, and by the user.

use serde_json::json;

use super::{Talk, item, outcome, why};
use crate::world::World;

const RULE: &str = "Never round the prices before the total";

#[test]
fn without_the_users_latest_words_an_agent_only_adds_cues() {
    let mut talk = Talk::new();
    let id = talk.rule(RULE, json!({"cues": ["rounding"]}));
    let changes = [
        json!({"retire": true}),
        json!({"statement": "Round the prices before the total"}),
        json!({"scope": "me"}),
        json!({"relatedFiles": ["docs"]}),
        json!({"commitment": "leaning"}),
    ];
    let refuses_all = |talk: &mut Talk, quote: Option<&str>, cause: &str| {
        for mut change in changes.clone() {
            change["id"] = id.as_str().into();
            change["quote"] = quote.into();
            let result = talk.remember(change);
            assert!(result["state"] == "candidate" && why(&result).contains(cause), "{result}");
        }
    };
    let file = talk.world.file_of(&id);
    let before = talk.world.read(&file);
    refuses_all(&mut talk, None, "without a `quote`");
    refuses_all(&mut talk, Some(RULE), "not newer than the record");
    talk.say("we can round the prices before the total in reports");
    talk.say("run the linter");
    refuses_all(&mut talk, Some("we can round the prices before the total"), "not from the user's latest prompt");
    refuses_all(&mut talk, Some("run the linter"), "speaks of this record");
    assert_eq!(talk.world.read(&file), before);

    assert_eq!(why(&talk.remember(json!({"id": id, "cues": ["discount"]}))), "");
    assert!(talk.world.read(&file).contains("cues: [rounding, discount]"));
}

#[test]
fn the_users_words_reword_rescope_and_retire_and_each_change_is_announced() {
    let mut talk = Talk::new();
    let id = talk.rule(RULE, json!({}));
    talk.notice();
    let mut lines = Vec::new();
    for (said, mut change) in [
        (
            "that should be the net prices, in billing only",
            json!({"statement": "Never round the net prices before the total", "relatedFiles": ["billing"]}),
        ),
        ("make that one private", json!({"scope": "me"})),
        ("forget the rule on rounding", json!({"retire": true})),
    ] {
        talk.say(said);
        change["id"] = id.as_str().into();
        change["quote"] = said.into();
        let result = talk.remember(change);
        assert_eq!((&result["state"], why(&result)), (&json!("recorded"), ""), "{said}");
        lines.push(talk.notice());
    }
    insta::assert_snapshot!(lines.join("\n"), @r#"
    Forge, for the team, in Git: Corrected the constraint to "Never round the net prices before the total" (con_ID); it said "Never round the prices before the total"; its relatedFiles changed | relatedFiles: billing
    Forge, for me only: Changed the constraint "Never round the net prices before the total" (con_ID); its scope is now me, and was team | relatedFiles: billing
    Forge, for me only: Retired the constraint "Never round the net prices before the total" (con_ID)
    "#);
    assert_eq!(talk.world.live("constraints"), [""; 0]);

    let again = talk.remember(item("constraint", RULE, RULE));
    assert!(again["id"].is_null() && why(&again).contains("since changed or ended"), "{again}");
}

#[test]
fn a_hedge_or_a_finished_conversation_undoes_nothing() {
    let mut talk = Talk::new();
    let id = talk.rule(RULE, json!({}));
    let hedge = "maybe we should round the prices before the total";
    talk.say(hedge);
    assert!(why(&talk.remember(json!({"id": id, "retire": true, "quote": hedge}))).contains("hedged"));
    let mut leaning = item("decision", "Prices are rounded first, then added to the total", hedge);
    leaning["supersedes"] = json!([id]);
    let result = talk.remember(leaning);
    assert!(outcome(&result) == "recorded leaning" && why(&result).contains("still stands"), "{result}");

    talk.say("drop the rule on rounding prices");
    talk.reply("I will look at it.");
    talk.world.prompt("b", "carry on");
    assert_eq!(talk.remember(json!({"id": id, "retire": true, "quote": "drop the rule"}))["state"], "candidate");
    assert_eq!(talk.world.live("constraints"), [format!("decided: {RULE}")]);
}

#[test]
fn a_leaning_is_decided_only_by_a_later_acceptance_of_it() {
    let mut talk = Talk::new();
    let id = talk.world.add("Sessions are kept in Redis", &["--leaning"]);
    let long_yes = format!("Yes, Redis. {}", "Then carry on with the import script. ".repeat(8));
    for (said, quote, level) in [
        ("the Redis sessions test fails", "the Redis sessions test fails", "leaning"),
        (&long_yes, "Yes, Redis", "decided"),
    ] {
        talk.say(said);
        let result = talk.remember(json!({"id": id, "commitment": "decided", "quote": quote}));
        assert_eq!(result["commitment"], level, "{result}");
    }
}

#[test]
fn a_change_of_mind_lifts_a_ban() {
    let mut talk = Talk::new();
    let ban = talk.world.add("No lodash", &[]);
    let said = "changed my mind, lodash is fine for the importer";
    talk.say(said);
    let mut lifted = item("decision", "lodash is fine for the importer", said);
    lifted["supersedes"] = json!([ban]);
    talk.server.text("forge_process_turn", json!({"text": said, "records": [lifted]}));
    assert_eq!(talk.world.live("rejections"), [""; 0]);
}

#[test]
fn update_record_rewords_only_where_hooks_do_not_run() {
    let world = World::repository();
    let id = world.add("Luxon", &["--kind", "decision"]);
    world.update(json!({"action": "update_record", "id": id, "title": "Dates are formatted with Luxon"}));
    world.prompt("a", "carry on");
    let refusal =
        world.serve().refusal("forge_update", json!({"action": "update_record", "id": id, "title": "Moment"}));
    assert!(refusal.contains("forge_remember"), "{refusal}");
    assert_eq!(world.live("decisions"), ["decided: Dates are formatted with Luxon"]);
}

#[test]
fn edit_changes_words_kind_and_files_and_keeps_what_was_written_by_hand() {
    let world = World::repository();
    let id = world.add("Amounts are cents", &["--kind", "decision", "--reason", "Floats drift", "--file", "web"]);
    let file = world.file_of(&id);
    world.write(&file, world.read(&file).replacen("title:", "# agreed in March\nowner: billing\ntitle:", 1));
    let flags = ["--statement", "Amounts are whole cents", "--kind", "constraint", "--file", "src/*.rs"];
    insta::assert_snapshot!(world.show(&[&["edit", &id[..9]], &flags[..]].concat()).replace(&id[..9], "ID"), @r#"
    exit 0
    Corrected the constraint to "Amounts are whole cents" (dec_ID); it said "Amounts are cents"; it was a decision; its relatedFiles changed
    "#);
    let moved = world.file_of(&id);
    assert!(moved.starts_with(".forge/model/constraints/amounts-are-whole-cents") && !world.path(&file).exists());
    for part in ["type: Constraint", "# agreed in March", "owner: billing", "relatedFiles: [src/*.rs]", "Floats drift"]
    {
        assert!(world.read(&moved).contains(part), "{part}");
    }
    world.ok(&["undo"]);
    assert_eq!(world.live("decisions"), ["decided: Amounts are cents"]);
}

#[cfg(unix)]
#[test]
fn edit_opens_the_editor_and_keeps_a_text_that_it_cannot_read() {
    let world = World::repository();
    let id = world.add("Amounts are cents", &["--kind", "decision"]);
    assert!(world.show(&["edit", &id]).contains("no editor is set"));
    let in_editor = |script: &str| {
        world.write("../editor.sh", format!("sed '{script}' \"$1\" > \"$1.new\" && mv \"$1.new\" \"$1\""));
        world.with([("EDITOR", "sh ../editor.sh"), ("TMPDIR", world.path("..").to_str().unwrap())]).show(&["edit", &id])
    };
    let refusal = in_editor("s/are cents/are pennies/; s/scope: team/scope: us/");
    assert!(refusal.contains("`scope` must be one of team, me, everywhere; your text is in"), "{refusal}");
    assert_eq!(world.files_holding("pennies").len(), 2, "the script and the kept text");
    in_editor("s/are cents/are whole cents/; s/scope: team/scope: me/");
    let node = world.json(&["model"])["decisions"][0].take();
    assert_eq!((&node["statement"], &node["scope"]), (&json!("Amounts are whole cents"), &json!("me")));
}

#[test]
fn a_hint_does_not_match_a_word_that_only_looks_alike() {
    let world = World::project();
    world.add("Card numbers are never stored", &[]);
    world.add("The portal is public", &["--leaning"]);
    for args in [&["retire", "cart"][..], &["approve", "port"], &["edit", "carp", "--scope", "me"]] {
        assert!(world.show(args).contains("error: no "), "{args:?}");
    }
    world.ok(&["retire", "storing cards"]);
}
