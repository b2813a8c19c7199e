//! GZOO Forge's tools, resources and prompt, and the agent's `records`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{World, column};

fn claim(statement: &str, quote: &str) -> Value {
    json!({"kind": "decision", "statement": statement, "quote": quote, "commitment": "decided"})
}

#[test]
fn a_session_reads_as_gzoo_forge_s_clients_expect() {
    let world = World::empty();
    let mut server = world.serve();
    assert!(server.resource("forge://brief").starts_with("# No active Forge project"));
    assert_eq!(server.resource("forge://model"), r#"{"error":"No active project"}"#);
    assert!(server.refusal("forge_process_turn", json!({"text": "Hello"})).contains("forge_init"));
    let maybe = "Maybe we could use Firestore for the chat";
    let calls = [
        ("forge_end_session", json!({})),
        ("forge_init", json!({"projectName": "Gym"})),
        ("forge_process_turn", json!({"text": "We will never use Firebase."})),
        ("forge_process_turn", json!({"text": maybe, "records": [claim("Use Firestore for the chat", maybe)]})),
        ("forge_approve", json!({"decisionHint": "Firestore chat"})),
        (
            "forge_resolve_tension",
            json!({"tensionHint": "Firestore", "resolution": "Only the emulator", "action": "dismiss"}),
        ),
        ("forge_process_turn", json!({"text": "We will use Firebase Auth for sign-in."})),
    ];
    let said = calls.map(|(tool, arguments)| format!("> {tool}\n{}\n", server.text(tool, arguments)));
    assert_snapshot!(world.mask(&said.concat()), @r#"
    > forge_end_session
    No active session to end.
    > forge_init
    Project "Gym" initialized.
    Project ID: proj_20b8f6fd1c
    Session ID: sess_ID
    Created the project.

    # Project: Gym

    For the agent: when the user states or accepts something that should still hold next month (a rule, a correction of how you work, a choice, something ruled out), call forge_remember in that turn, with their words. With this brief, forge_load is not needed. Below is what earlier conversations recorded.

    Nothing is recorded yet.

    > forge_process_turn
    Classification: rejection (high)
    Model updates: 1
      insert → rejections
    Recorded a rejection: "We will never use Firebase" (rej_ID) [scope: me]
    The whole picture is in forge://brief.
    > forge_process_turn
    Classification: exploration (high)
    Model updates: 1
      insert → decisions
    Recorded a leaning decision: "Use Firestore for the chat" (dec_ID)
    If decided, it would clash with the rejection "We will never use Firebase" (rej_ID) [scope: me]; Firestore falls under Firebase, which is ruled out
    `records[0]`: only a leaning: the user's wording is hedged
    Related records, for `conflictsWith`, `supersedes` or `dependsOn`:
      rejection: "We will never use Firebase" (rej_ID)
    The whole picture is in forge://brief.
    > forge_approve
    Decision approved: "Use Firestore for the chat" (dec_ID) — now committed as decided.
    Tension (ten_ID): The decision "Use Firestore for the chat" clashes with the rejection "We will never use Firebase": Firestore falls under Firebase, which is ruled out
    > forge_resolve_tension
    Tension resolved: "The decision "Use Firestore for the chat" clashes with the rejection "We will never use Firebase": Firestore falls under Firebase, which is ruled out" (ten_ID) — dismissed as false positive.
    > forge_process_turn
    Classification: decision (high)
    Model updates: 2
      insert → decisions
      insert → tensions
    Recorded a decision: "We will use Firebase Auth for sign-in" (dec_ID) [scope: me]
    [HIGH] Tension (ten_ID): The decision "We will use Firebase Auth for sign-in" clashes with the rejection "We will never use Firebase": Firebase Auth falls under Firebase, which is ruled out
    CONSTRAINT CONFLICT DETECTED
    Firebase Auth falls under Firebase, which is ruled out
    Related records, for `conflictsWith`, `supersedes` or `dependsOn`:
      rejection: "We will never use Firebase" (rej_ID)
      decision: "Use Firestore for the chat" (dec_ID)
    The whole picture is in forge://brief.
    "#);
    assert_snapshot!(world.mask(&[server.resource("forge://diff"), server.resource("forge://brief")].join("\n")), @r#"
    # Turn 3 Diff

    ## Input
    > We will use Firebase Auth for sign-in.

    ## Classification
    decision (high)

    ## Changes (2)
    - **+** Recorded a decision: "We will use Firebase Auth for sign-in" (dec_ID) [scope: me]
    - **!** Tension (ten_ID): The decision "We will use Firebase Auth for sign-in" clashes with the rejection "We will never use Firebase": Firebase Auth falls under Firebase, which is ruled out

    ## Pipeline
    - Classify: decision
    - Extract: 1 proposed, 0 kept as candidates
    - Model: 1 changed
    - Propagate: 1 in tension
    - Surface: 1 shown, 0 held back

    # Project: Gym

    For the agent: when the user states or accepts something that should still hold next month (a rule, a correction of how you work, a choice, something ruled out), call forge_remember in that turn, with their words. With this brief, forge_load is not needed. Below is what earlier conversations recorded.

    ## Goal
    Not yet defined

    ## Active Tensions
    - [significant] The decision "We will use Firebase Auth for sign-in" clashes with the rejection "We will never use Firebase": Firebase Auth falls under Firebase, which is ruled out (ten_ID)

    ## Decided
    - We will use Firebase Auth for sign-in [technical] (dec_ID, scope: me)
    - Use Firestore for the chat [technical] (dec_ID)

    ## Rejections
    - We will never use Firebase (categorical) (rej_ID, scope: me)

    ## Changes Since Last Session
    - New decision: We will use Firebase Auth for sign-in (dec_ID)
    - New decision: Use Firestore for the chat (dec_ID)
    - New rejection: We will never use Firebase (rej_ID)

    ## Session
    - Previous outcome: 2 decided, 0 locked
    - Generated: TIME
    "#);

    let tensions: Value = serde_json::from_str(&server.resource("forge://tensions")).unwrap();
    assert_eq!(column(&tensions, "nodeBStatement"), ["We will never use Firebase"]);
    let closing = [
        server.text("forge_bulk_resolve_tensions", json!({"filter": "blocking", "resolution": "None"})),
        server.text("forge_bulk_resolve_tensions", json!({"filter": "all", "resolution": "Accepted"})),
        server.text("forge_end_session", json!({})),
    ];
    assert_snapshot!(world.mask(&closing.join("\n")), @r#"
    Bulk resolved 0 tension(s) matching filter "blocking". Resolution: "None".
    Bulk resolved 1 tension(s) matching filter "all". Resolution: "Accepted".
    Session sess_ID ended (explicit_close).
    Outcome: 2 decided, 0 locked
    Locked: 0, Decided: 2, Pending: 0
    "#);
    let model: Value = serde_json::from_str(&server.resource("forge://model")).unwrap();
    assert_eq!(model, world.json(&["model"]));
    assert_eq!(column(&model["tensions"], "resolution"), ["Dismissed: Only the emulator", "Accepted"]);
    assert_eq!(column(&model["decisions"], "evidence"), ["agent", "agent"]);
}

#[test]
fn resources_and_the_prompt_come_with_the_decisions_toolset() {
    let world = World::project();
    let mut server = world.serve();
    let listed = server.request("resources/list", json!({}))["result"]["resources"].take();
    assert_eq!(column(&listed, "name"), ["session-brief", "project-model", "active-tensions", "last-turn-diff"]);
    assert_eq!(server.resource("forge://diff"), "# No turns yet\n");
    assert_eq!(server.request("resources/read", json!({"uri": "forge://nothing"}))["error"]["code"], -32002);
    let prompt = server.request("prompts/get", json!({"name": "forge-workflow"}));
    assert!(prompt["result"]["messages"][0]["content"]["text"].as_str().unwrap().contains("## Goal\nNot yet defined"));
}

#[test]
fn the_validator_says_what_became_of_each_claim() {
    let world = World::project();
    let mut server = world.serve();
    let cases = [
        ("Orders go in Postgres. Maybe Redis for the cache.", "Use Redis for the cache", "Redis for the cache"),
        ("Run the tests again", "Use Kafka for events", "we will use Kafka"),
        ("Run the linter again", "Use Sentry for errors", "Run the linter again"),
        (
            "Why does this fail?\n```\n// we use Cassandra for events\n```",
            "Use Cassandra for events",
            "we use Cassandra for events",
        ),
        ("We will use Stripe for all payments.", "Payments go through Stripe", "we will use stripe for all payments"),
    ];
    let outcomes = cases.map(|(text, statement, quote)| {
        let result = server.text("forge_process_turn", json!({"text": text, "records": [claim(statement, quote)]}));
        format!("{}\n", result.lines().find(|line| line.contains(statement)).unwrap())
    });
    assert_snapshot!(world.mask(&outcomes.concat()), @r#"
    Recorded a leaning decision: "Use Redis for the cache" (dec_ID)
    Not recorded, but kept as a candidate decision: "Use Kafka for events" (dec_ID); the quote is not in anything that the user typed or picked; copy their words exactly, and not from pasted text
    Not recorded, but kept as a candidate decision: "Use Sentry for errors" (dec_ID); the statement shares too few words with the quoted turn and the message that it answers; word it closer to those, in the user's language
    Not recorded, but kept as a candidate decision: "Use Cassandra for events" (dec_ID); the quote is not in anything that the user typed or picked; copy their words exactly, and not from pasted text
    Recorded a decision: "Payments go through Stripe" (dec_ID)
    "#);
    assert_eq!(world.live("decisions").iter().filter(|decision| decision.contains("Stripe")).count(), 1);
    assert!(!world.ok(&["brief"]).contains("Kafka"));
}

#[test]
fn a_malformed_item_of_a_turn_is_named_and_the_others_are_kept() {
    let world = World::project();
    let text = "We will use Vue for the front end.";
    let items = json!([claim(&"x".repeat(2_000), text), claim("Use Vue for the front end", text)]);
    let result = world.serve().text("forge_process_turn", json!({"text": text, "records": items}));
    assert!(
        result.contains("`records[0]`: not kept: the statement is longer than the limit of 1,000 bytes"),
        "{result}"
    );
    assert_eq!(world.live("decisions"), ["decided: Use Vue for the front end"]);
}

#[test]
fn the_agent_can_name_corrections_replacements_and_conflicts() {
    let world = World::project();
    let (wrong, old) = (world.add("Invoices are numbered per year", &[]), world.add("Support is by phone", &[]));
    let rule = world.add("One person must be able to run the company", &["--kind", "constraint"]);
    let mut server = world.serve();
    let mut say = |text: &str, link: Value| {
        let mut record = claim(text, text);
        link.as_object().unwrap().iter().for_each(|(name, value)| record[name] = value.clone());
        server.text("forge_process_turn", json!({"text": text, "records": [record]}))
    };
    say("Invoices are numbered per customer", json!({"corrects": wrong}));
    let result =
        say("Support is by chat, day and night", json!({"supersedes": [old, "dec_nothing"], "conflictsWith": [rule]}));
    assert!(
        result.contains("[HIGH] Tension")
            && result.contains("left out of `supersedes`: no record's id matches \"dec_nothing\""),
        "{result}"
    );
    assert_eq!(
        world.live("decisions"),
        ["decided: Invoices are numbered per customer", "decided: Support is by chat, day and night"]
    );
}

#[test]
fn both_tool_families_see_each_record_once() {
    let world = World::project();
    world.add("No Firebase", &["--kind", "rejection", "--reason", "Lock-in"]);
    world.add("Use Vue for the front end", &[]);
    let noted = world
        .update(json!({"action": "add_decision", "title": "Use Firestore for the chat", "detail": "It is quick."}));
    assert_eq!(noted["tensions"][0]["nodeAId"], noted["entityId"]);
    assert_eq!(world.live("decisions"), ["decided: Use Vue for the front end", "leaning: Use Firestore for the chat"]);

    let load = world.call("forge_load", json!({"mode": "full"}));
    assert_eq!(
        column(&load["workingView"]["shelf"]["decisions"], "title"),
        ["Use Vue for the front end", "Use Firestore for the chat"]
    );
    assert_eq!(column(&load["workingView"]["shelf"]["rejections"], "detail"), ["Lock-in"]);
    assert_eq!(column(&load["memory"]["decisions"], "title"), ["Use Firestore for the chat"]);

    world.ok(&["resolve", "Firestore", "--keep", "No Firebase"]);
    assert!(!world.ok(&["brief"]).contains("Firestore"));
}

#[test]
fn the_agent_cannot_stretch_a_quote_over_other_records() {
    let world = World::project();
    let (leaning, rule) =
        (world.add("Redis for the session cache", &["--leaning"]), world.add("Never store card numbers", &[]));
    let mut server = world.serve();
    for (text, statement, quote, supersedes) in [
        ("We'll use Redis for the rate limiter.", "Redis for the session cache", "We'll use Redis", None),
        ("The Redis session cache tests fail.", "Redis for the session cache", "Redis session cache", Some(&leaning)),
        ("We're going with Tailwind for styling.", "Tailwind for styling", "going with Tailwind", Some(&rule)),
    ] {
        let mut record = claim(statement, quote);
        record["supersedes"] = json!(Vec::from_iter(supersedes));
        let result = server.text("forge_process_turn", json!({"text": text, "records": [record]}));
        assert!(result.contains("`records[0]`: "), "{result}");
    }
    assert_eq!(world.live("decisions"), ["leaning: Redis for the session cache", "decided: Tailwind for styling"]);
    assert!(world.ok(&["brief"]).contains("Never store card numbers"));

    let text = "We're going with Stripe for payments.";
    world.prompt("first", text);
    world.ok(&["retire", "Stripe"]);
    server.text(
        "forge_process_turn",
        json!({"text": text, "records": [claim("Payments go through Stripe", "going with Stripe")]}),
    );
    assert!(!world.ok(&["brief"]).contains("Stripe ["));
}
