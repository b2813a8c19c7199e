//! Recording, changing and looking back, at the command line.

use insta::assert_snapshot;
use serde_json::json;

use crate::world::{World, column};

fn turns(world: &World, texts: &[&str]) -> String {
    texts.iter().map(|text| format!("> {text}\n{}", world.mask(&world.ok(&["turn", text])))).collect()
}

#[test]
fn a_conversation_becomes_a_brief() {
    let world = World::project();
    world.add("Climbers book a slot in under a minute", &["--kind", "goal"]);
    world.add("Native apps", &["--kind", "out-of-scope"]);
    let said = [
        "We will use PostgreSQL for the bookings, because refunds need transactions.",
        "Run the tests again and fix whatever fails",
        "We will never use Firebase.",
        "I think we should probably use Redis for the cache",
        "Every page must load in under 200 ms.",
        "We will use Firestore for the chat.",
    ];
    assert_snapshot!(turns(&world, &said), @r#"
    > We will use PostgreSQL for the bookings, because refunds need transactions.
    Classification: decision (high)
    Recorded a decision: "We will use PostgreSQL for the bookings" (dec_ID) [scope: me]
    > Run the tests again and fix whatever fails
    Classification: noise (high)
    Nothing to record
    > We will never use Firebase.
    Classification: rejection (high)
    Recorded a rejection: "We will never use Firebase" (rej_ID) [scope: me]
    > I think we should probably use Redis for the cache
    Classification: exploration (high)
    Not recorded, but kept as a candidate leaning decision: "I think we should probably use Redis for the cache" (dec_ID) [scope: me]; the user's wording is hedged
    > Every page must load in under 200 ms.
    Classification: constraint (high)
    Recorded a constraint: "Every page must load in under 200 ms" (con_ID) [scope: me]
    > We will use Firestore for the chat.
    Classification: decision (high)
    Recorded a decision: "We will use Firestore for the chat" (dec_ID) [scope: me]
    Tension (ten_ID): The decision "We will use Firestore for the chat" clashes with the rejection "We will never use Firebase": Firestore falls under Firebase, which is ruled out
    "#);
    assert_snapshot!(world.show(&["brief"]), @r#"
    exit 0
    # Project: project

    For the agent: when the user states or accepts something that should still hold next month (a rule, a correction of how you work, a choice, something ruled out), call forge_remember in that turn, with their words. With this brief, forge_load is not needed. Below is what earlier conversations recorded.

    Waiting for the user in `forge review`: 1 candidate.

    ## Goal
    Climbers book a slot in under a minute
    - Out of scope: Native apps

    ## Constraints
    - Every page must load in under 200 ms (con_ID, scope: me)

    ## Active Tensions
    - [significant] The decision "We will use Firestore for the chat" clashes with the rejection "We will never use Firebase": Firestore falls under Firebase, which is ruled out (ten_ID)

    ## Decided
    - We will use Firestore for the chat [technical] (dec_ID, scope: me)
    - We will use PostgreSQL for the bookings [technical] — refunds need transactions (dec_ID, scope: me)

    ## Rejections
    - We will never use Firebase (categorical) (rej_ID, scope: me)
    "#);
    assert_snapshot!(world.show(&["model"]), @r#"
    exit 0
    Goal
      int_ID  decided     Climbers book a slot in under a minute
                                  Out of scope: Native apps

    Decisions
      dec_ID  decided     We will use PostgreSQL for the bookings [scope: me]
                                  refunds need transactions
      dec_ID  decided     We will use Firestore for the chat [scope: me]

    Constraints
      con_ID  decided     Every page must load in under 200 ms [scope: me]

    Rejections
      rej_ID  decided     We will never use Firebase [scope: me]

    Tensions
      ten_ID  significant The decision "We will use Firestore for the chat" clashes with the rejection "We will never use Firebase": Firestore falls under Firebase, which is ruled out [scope: me]
    "#);
}

#[test]
fn a_dry_run_writes_nothing_and_gives_no_ids() {
    let world = World::repository();
    let rejection = world.add("No Firebase", &["--kind", "rejection"]);
    world.commit();
    let result = world.json(&["turn", "We will use Firestore for the chat.", "--dry-run"]);
    assert_eq!((&result["records"][0]["id"], &result["records"][0]["state"]), (&json!(null), &json!("recorded")));
    assert_eq!(
        (&result["tensions"][0]["nodeAId"], &result["tensions"][0]["nodeBId"]),
        (&json!(null), &json!(rejection))
    );
    assert_eq!(world.git(&["status", "--porcelain"]), "");
    assert!(world.files_holding("for the chat").is_empty());
}

#[test]
fn repeats_merge_and_only_plain_words_raise_a_leaning() {
    let world = World::project();
    let hedge = "I think we should probably use MongoDB for the catalogue";
    let item = json!({"kind": "decision", "statement": "Use MongoDB for the catalogue", "quote": hedge});
    let mut server = world.serve();
    let asks = [(); 4].map(|()| {
        let result = server.text("forge_process_turn", json!({"text": hedge, "records": [item]}));
        result.contains("has come up 3 times, and is still only a leaning")
    });
    assert_eq!(asks, [false, false, true, false]);
    assert_eq!(world.live("decisions"), ["leaning: Use MongoDB for the catalogue"]);
    world.ok(&["turn", "Final decision: we use MongoDB for the catalogue."]);
    server.text("forge_process_turn", json!({"text": hedge, "records": [item]}));
    assert_eq!(world.live("decisions"), ["decided: Use MongoDB for the catalogue"]);
    let history = &world.json(&["model"])["decisions"][0]["promotionHistory"];
    assert_eq!(
        (column(history, "trigger"), &history[0]["wasAutomatic"]),
        (vec!["explicit_commitment".to_owned()], &json!(false))
    );
}

#[test]
fn a_reply_gives_no_statement_of_the_assistants() {
    let world = World::project();
    let previous = "For the whole project I suggest Tailwind for styling. Shall we standardise on it?";
    assert_eq!(world.json(&["turn", "yes, go with that", "--previous", previous])["records"], json!([]));
}

#[test]
fn a_change_of_mind_replaces_the_decision_and_rules_the_old_choice_out() {
    let world = World::project();
    let old = world.add("Use MongoDB for the catalogue", &[]);
    world.add("Use MongoDB for the audit trail", &[]);
    let new = "We are switching the catalogue from MongoDB to PostgreSQL, because we need joins.";
    assert_snapshot!(world.show(&["add", new, "--kind", "decision", "--supersedes", &old]), @r#"
    exit 0
    Recorded a decision: "We are switching the catalogue from MongoDB to PostgreSQL" (dec_ID)
    Replaced the decision "Use MongoDB for the catalogue" (dec_ID)
    Recorded a rejection: "No longer: Use MongoDB for the catalogue" (rej_ID)
    "#);
    assert_eq!(world.live("decisions").len(), 2);
    assert_snapshot!(world.show(&["why", &old[..9]]), @"
    exit 0
    dec_ID  decision, superseded, TIME, .forge/model/decisions/use-mongodb-for-the-catalogue-dec_ID.md
      Use MongoDB for the catalogue
      supersededBy: dec_ID
      category: technical
      certainty: assumed
      evidence: command
      created: TIME

    Relations
      Replaced by: We are switching the catalogue from MongoDB to PostgreSQL (decision, dec_ID)

    History
      2   TIME  add: added decision: Use MongoDB for the catalogue
    ");
    let found = world.json(&["recall", "MongoDB catalogue", "--kind", "decision"]);
    assert!(
        found["results"].as_array().unwrap().iter().any(|found| found["id"] == old && found["status"] == "superseded")
    );
    assert!(world.ok(&["brief"]).contains("in place of: Use MongoDB for the catalogue"));
    assert!(world.ok(&["brief", "--at", "3"]).contains("- Use MongoDB for the catalogue [technical]"));

    let back = world.json(&["add", "Store the catalogue in MongoDB"]);
    assert!(column(&back["tensions"], "nodeBId").iter().any(|id| id.starts_with("rej_")), "{back}");
}

#[test]
fn a_corrected_number_is_mended_in_place() {
    let world = World::project();
    let id = world.add("Uploads must be at most 10 MB", &["--kind", "constraint"]);
    let said = "Correction: the limit is 25 MB, not 10 MB.";
    assert_eq!(world.json(&["turn", said])["records"][0]["state"], "candidate");
    let item =
        json!({"kind": "constraint", "statement": "Uploads must be at most 25 MB", "quote": said, "corrects": id});
    world.serve().text("forge_process_turn", json!({"text": said, "records": [item]}));
    assert_eq!(world.live("constraints"), ["decided: Uploads must be at most 25 MB"]);
    assert_eq!(world.json(&["model"])["constraints"][0]["id"], id);
    assert_snapshot!(world.show(&["events"]), @"
    exit 0
    TIME  NODE_CREATED        added constraint: Uploads must be at most 10 MB [con_ID]
    TIME  CORRECTION_APPLIED  corrected constraint: Uploads must be at most 25 MB [con_ID]
    ");
    assert!(world.ok(&["brief"]).contains("## Recent Corrections\n- Uploads must be at most 25 MB"));
    world.ok(&["undo"]);
    assert_eq!(world.live("constraints"), ["decided: Uploads must be at most 10 MB"]);
}

#[test]
fn rejections_narrow_an_open_question_and_a_choice_settles_it() {
    let world = World::project();
    world.add("Go, Rust or Elixir for the worker?", &["--kind", "exploration"]);
    world.add("Redis or Memcached for the cache?", &["--kind", "exploration"]);
    for rejected in ["No Django", "No Elixir"] {
        world.add(rejected, &["--kind", "rejection"]);
        assert_eq!(world.live("decisions"), [""; 0]);
    }
    world.add("No Rust", &["--kind", "rejection"]);
    assert_eq!(world.live("decisions"), ["leaning: Go for the worker"]);

    world.add("Use Redis for the job queue", &[]);
    assert_eq!(column(&world.json(&["model"])["explorations"], "status"), ["resolved", "active"]);
    let choice = world.add("Use Memcached for the cache", &[]);
    assert_eq!(world.json(&["model"])["explorations"][1]["resolvedToDecisionId"], choice);
}

#[test]
fn three_dependents_lock_a_decision_and_never_a_leaning() {
    let world = World::project();
    let (firm, leaning) = (world.add("Use PostgreSQL for orders", &[]), world.add("Use Vue", &["--leaning"]));
    let depend = |text: &str| world.mask(&world.ok(&["add", text, "--depends-on", &firm, "--depends-on", &leaning]));
    let said = [
        "Nightly dumps go to cold storage",
        "Reports read from a replica",
        "Each tenant has a schema",
        "Ids are sequences",
    ];
    assert_snapshot!(said.map(depend).concat(), @r#"
    Recorded a decision: "Nightly dumps go to cold storage" (dec_ID)
    Recorded a decision: "Reports read from a replica" (dec_ID)
    Recorded a constraint: "Each tenant has a schema" (con_ID)
    Locked the decision "Use PostgreSQL for orders" (dec_ID); con_ID, dec_ID, dec_ID depend on it
    Recorded a decision: "Ids are sequences" (dec_ID)
    "#);
    assert_eq!(world.live("decisions")[..2], ["locked: Use PostgreSQL for orders", "leaning: Use Vue"]);
    assert!(!world.read(&world.file_of(&firm)).contains("locked"));
    assert_eq!(world.json(&["add", "Use MongoDB for orders"])["tensions"][0]["severity"], "blocking");
}

#[test]
fn a_clash_is_found_in_both_directions_and_closes_with_either_side() {
    let world = World::project();
    let decision = world.add("Use Firestore for the chat", &[]);
    let added = world.json(&["add", "No Firebase", "--kind", "rejection"]);
    assert_eq!(added["tensions"][0]["nodeBId"], decision);
    assert_snapshot!(world.show(&["tensions"]), @r#"
    exit 0
    ten_ID  active, significant
      Firestore falls under Firebase, which is ruled out
      - rejection "No Firebase" (rej_ID)
      - decision "Use Firestore for the chat" (dec_ID)
    -- stderr
    hint: `forge resolve ID` closes one, and `forge review` goes through them
    "#);
    assert_eq!(world.json(&["add", "No Firebase", "--kind", "rejection"])["tensions"], json!([]));

    world.ok(&["retire", &decision, "--reason", "The chat is cut"]);
    assert_eq!(column(&world.json(&["tensions"])["tensions"], "status"), ["resolved"]);
    world.ok(&["undo"]);
    world.ok(&["resolve", "Firestore", "--keep", "No Firebase"]);
    assert_eq!((world.live("decisions").len(), world.live("rejections").len()), (0, 1));
}

#[test]
fn an_unclear_hint_or_id_changes_nothing() {
    let world = World::repository();
    for text in ["Use Redis for the cache", "Use Redis for the job queue"] {
        world.add(text, &["--leaning"]);
    }
    world.commit();
    let said: [&[&str]; 7] = [
        &["approve", "Redis"],
        &["approve", "Stripe for payments"],
        &["retire", "dec_"],
        &["resolve", "Redis"],
        &["add", "Use Kafka", "--supersedes", "dec_nothing"],
        &["add", "No floats", "--forbid", "/(f32/"],
        &["add", "No floats", "--file", "../elsewhere"],
    ];
    let shown = said.map(|args| world.show(args)).concat().replace("the job queue", "X").replace("the cache", "X");
    assert_snapshot!(shown, @r#"
    exit 1
    -- stderr
    error: "Redis" matches more than one, so nothing was changed: "Use Redis for X" (dec_ID), "Use Redis for X" (dec_ID)
    hint: give one of these ids
    exit 1
    -- stderr
    error: no leaning or candidate matches "Stripe for payments"
    hint: the newest are "Use Redis for X" (dec_ID), "Use Redis for X" (dec_ID)
    exit 1
    -- stderr
    error: "dec_" matches more than one, so nothing was changed: "Use Redis for X" (dec_ID), "Use Redis for X" (dec_ID)
    hint: give one of these ids
    exit 1
    -- stderr
    error: no open tension matches "Redis"
    hint: `forge model` lists the records
    exit 1
    -- stderr
    error: no record's id matches "dec_nothing"
    hint: `forge model` lists the records
    exit 1
    -- stderr
    error: `/(f32/` is not a regular expression: found open group without closing ')'
    hint: mend it, or leave out the slashes to forbid the text as it stands
    exit 1
    -- stderr
    error: `~/project/../elsewhere` is outside the project
    hint: name a file or folder inside it
    "#);
    assert_eq!(world.git(&["status", "--porcelain"]), "");
}

#[test]
fn an_empty_binary_or_huge_turn_is_refused() {
    let world = World::project();
    let binary: Vec<u8> = (0..4096u32).map(|at| (at.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    for command in ["turn", "add"] {
        for (input, cause) in [(b" \n".to_vec(), "empty"), (binary.clone(), "binary"), (vec![b'a'; 10 << 20], "1 MiB")]
        {
            let output = world.forge_with_input(&[command, "-"], &input);
            assert_eq!(output.status.code(), Some(1));
            assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{command}: {cause}");
        }
    }
    assert_eq!(world.json(&["trust"])["conversation"], json!(null));
}

#[test]
fn review_takes_a_key_for_each_item() {
    let world = World::project();
    world
        .serve()
        .text("forge_process_turn", json!({"text": "We will use Stripe for all payments.", "speaker": "system"}));
    world.add("Use Vue for the front end", &["--leaning"]);
    world.add("No Firebase", &["--kind", "rejection"]);
    world.add("Use Firestore for the chat", &[]);
    assert_snapshot!(world.show(&["review"]), @r#"
    exit 0
    1/3 candidate decision, TIME, dec_ID
      We will use Stripe for all payments
      Said: We will use Stripe for all payments.
      In doubt: these are not the user's own words

    2/3 leaning decision, TIME, dec_ID
      Use Vue for the front end

    3/3 significant tension, TIME, ten_ID
      Firestore falls under Firebase, which is ruled out
      1 decision "Use Firestore for the chat" (dec_ID)
      2 rejection "No Firebase" (rej_ID)
    -- stderr
    hint: run this in a terminal to answer, or use `forge approve`, `edit`, `retire` and `resolve`
    "#);
    assert_eq!(column(&world.json(&["review"])["items"], "state"), ["candidate", "leaning", "open"]);

    assert!(world.forge_with_input(&["review"], b"y\ns\n?2\n").status.success());
    assert_eq!(
        world.live("decisions"),
        ["decided: We will use Stripe for all payments", "leaning: Use Vue for the front end"]
    );
    assert_eq!(column(&world.json(&["review"])["items"], "state"), ["leaning", "private"]);
}

#[test]
fn the_brief_keeps_its_budget_and_its_priorities_at_any_size() {
    let world = World::project();
    for (kind, folder) in [("Decision", "decisions"), ("Rejection", "rejections"), ("Exploration", "explorations")] {
        for number in 0..200 {
            let text = format!(
                "---\ntype: {kind}\ntitle: Part {number} {}\n---\n{}\n",
                "word ".repeat(90),
                "why ".repeat(500)
            );
            world.write(&format!(".forge/model/{folder}/{folder}-{number}.md"), text);
        }
    }
    world.add("Never store card numbers", &["--kind", "constraint"]);
    world.add("Climbers book a slot in under a minute", &["--kind", "goal"]);
    for budget in [600, 6_000, 9_000] {
        let brief = world.ok(&["brief", "--budget", &budget.to_string()]);
        assert!(brief.len() <= budget && brief.contains("card numbers") && brief.contains("Climbers"), "{brief}");
        assert!(brief.to_lowercase().contains("left out"));
    }
    let mut server = world.serve();
    assert!(server.resource("forge://brief").len() <= 6_000);
    assert!(server.call("forge_load", json!({})).to_string().len() <= 10_000);
}

#[test]
fn a_short_plain_yes_takes_up_a_leaning_and_nothing_less_does() {
    let after = |text: &str, previous: &str| {
        let world = World::project();
        world.add("Redis for the session cache", &["--leaning"]);
        world.ok(&["turn", text, "--previous", previous]);
        world.live("decisions").contains(&"decided: Redis for the session cache".to_owned())
    };
    for (text, previous, expected) in [
        ("Let's go with Redis.", "Done.", true),
        ("Yes, Redis.", "Done.", true),
        ("yes", "Is Redis settled for the session cache?", true),
        ("ok", "I noted Redis as a leaning. Shall I run the tests?", false),
        ("yes, do that", "Should I benchmark Redis for the session cache before you decide?", false),
        ("yes, go with that", "I advise against Redis for the session cache. Use Memcached instead?", false),
        ("We'll use Redis for the rate limiter.", "Done.", false),
        ("Translate into German: We're going with Redis for the session cache.", "Done.", false),
    ] {
        assert_eq!(after(text, previous), expected, "{text} after {previous}");
    }
}

#[test]
fn changing_one_s_mind_back_leaves_one_decision_and_no_tension() {
    let world = World::project();
    let first = world.add("We use PostgreSQL for orders", &[]);
    let second = world.add("We use MongoDB for orders", &["--supersedes", &first]);
    world.add("We use PostgreSQL for orders", &["--supersedes", &second]);
    assert_eq!(world.live("decisions").len(), 1);
    assert_eq!(world.live("rejections"), ["decided: No longer: We use MongoDB for orders"]);
    assert_eq!(world.json(&["tensions"])["tensions"], json!([]));
}

#[test]
fn a_reason_is_kept_to_the_end_of_its_sentence() {
    let world = World::project();
    let turn = world
        .json(&["turn", "We're going with Fly for hosting because Heroku, which we used before, got too expensive."]);
    assert_eq!(turn["records"][0]["reason"], "Heroku, which we used before, got too expensive");
}

#[test]
fn why_prefers_the_record_that_has_the_very_words() {
    let world = World::project();
    let rejection =
        world.add("We will not use MongoDB", &["--reason", "We need joins across the orders and their refunds"]);
    world.add("We will use MongoDB", &["--kind", "decision"]);
    assert!(world.ok(&["why", "will NOT use mongodb"]).starts_with(&rejection));
}

#[test]
fn the_readers_change_of_mind_replaces_a_record_for_the_user_alone() {
    let world = World::repository();
    world.add("Use MongoDB for the catalogue", &[]);
    world.commit();
    assert_snapshot!(turns(&world, &["We are switching the catalogue from MongoDB to PostgreSQL."]), @r#"
    > We are switching the catalogue from MongoDB to PostgreSQL.
    Classification: correction (high)
    Recorded a decision: "We are switching the catalogue from MongoDB to PostgreSQL" (dec_ID) [scope: me]
    Replaced the decision "Use MongoDB for the catalogue" (dec_ID); the team still has it
    "#);
    assert_eq!(world.git(&["status", "--porcelain"]), "");
}
