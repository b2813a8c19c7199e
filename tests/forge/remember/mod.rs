//! `forge_remember`: what the validator lets through, and what the agent and the user are told.

mod changes;
mod reader;
mod scopes;
mod tensions;
mod words;

use serde_json::{Value, json};

use crate::world::{Server, World, column};

/// A conversation in a client whose hooks run.
struct Talk {
    world: World,
    server: Server,
}

impl Talk {
    fn new() -> Self {
        let world = World::repository();
        world.hook("a", "SessionStart", json!({"source": "startup"}));
        Self { server: world.serve(), world }
    }

    fn say(&self, text: &str) -> Value {
        self.world.prompt("a", text)
    }

    fn reply(&self, text: &str) -> Value {
        self.world.hook("a", "Stop", json!({"last_assistant_message": text}))
    }

    #[track_caller]
    fn remember(&mut self, item: Value) -> Value {
        self.server.call("forge_remember", json!({"records": [item]}))["records"][0].take()
    }

    /// The user says a rule, and the agent records it in their words. Returns its id.
    #[track_caller]
    fn rule(&mut self, words: &str, mut more: Value) -> String {
        self.say(words);
        more["kind"] = "constraint".into();
        more["statement"] = words.into();
        more["quote"] = words.into();
        let result = self.remember(more);
        assert_eq!(outcome(&result), "recorded decided", "{result}");
        result["id"].as_str().unwrap().to_owned()
    }

    /// What the user is shown after the agent's call.
    fn notice(&self) -> String {
        let answer = self.world.hook("a", "PostToolUse", json!({"tool_name": "mcp__forge__forge_remember"}));
        self.world.mask(answer["systemMessage"].as_str().unwrap_or_default())
    }
}

fn item(kind: &str, statement: &str, quote: &str) -> Value {
    json!({"kind": kind, "statement": statement, "quote": quote})
}

fn outcome(result: &Value) -> String {
    format!("{} {}", result["state"].as_str().unwrap(), result["commitment"].as_str().unwrap_or("nothing"))
}

fn why(result: &Value) -> &str {
    result["why"].as_str().unwrap_or_default()
}

fn context(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default()
}

fn brief(world: &World) -> String {
    context(&world.hook("next", "SessionStart", json!({"source": "startup"}))).to_owned()
}

#[test]
fn a_sloppy_correction_is_known_in_the_next_conversation() {
    let mut talk = Talk::new();
    talk.reply("I installed the packages with pip.");
    assert!(context(&talk.say("no, we use uv here, stop using pip")).contains("forge_remember"));
    let mut rule = item("constraint", "Packages are installed with uv, not pip", "we use uv here, stop using pip");
    rule["reason"] = "The lock file is uv's".into();
    rule["cues"] = json!(["install", "add a dependency"]);
    let result = talk.remember(rule);
    assert_eq!((outcome(&result).as_str(), &result["scope"], why(&result)), ("recorded decided", &json!("team"), ""));
    insta::assert_snapshot!(talk.notice(), @r#"Forge, for the team, in Git: Recorded a constraint: "Packages are installed with uv, not pip" (con_ID) | reason: The lock file is uv's | cues: install, add a dependency"#);
    assert_eq!(talk.notice(), "");

    // The built-in reader's record of the same words is gone.
    assert_eq!(talk.world.live("decisions"), [""; 0]);
    assert!(brief(&talk.world).contains("## Constraints\n- Packages are installed with uv, not pip"));
    assert!(talk.world.ok(&["recall", "add a dependency"]).contains("installed with uv"));
    talk.world.write("pyproject.toml", "[project]\ndependencies = [\"uv\"]\n");
    talk.world.ok(&["check"]);
}

#[test]
fn orders_complaints_requests_and_a_yes_commit_and_hedges_do_not() {
    let proposal = "I suggest that thumbnails are rendered by a background worker. Shall I?";
    for (previous, said, statement, expected) in [
        ("", "get the emojis out of the log lines", "Log lines have no emojis", "recorded decided"),
        ("", "why do you keep adding trailing summaries?!", "Add no trailing summaries", "recorded decided"),
        (
            "",
            "could you please put fixtures in their own folder?",
            "Fixtures have their own folder",
            "recorded decided",
        ),
        ("", "les migrations sont toujours réversibles", "Toute migration est réversible", "recorded decided"),
        (proposal, "yep", "Thumbnails are rendered by a background worker", "recorded decided"),
        ("", "maybe we should shard the ledger table", "The ledger table is sharded", "recorded leaning"),
        (
            proposal,
            "the footer overlaps the cookie banner on small phones",
            "Invoices are immutable",
            "candidate decided",
        ),
    ] {
        let mut talk = Talk::new();
        talk.reply(previous);
        talk.say(said);
        let result = talk.remember(item("constraint", statement, said));
        assert_eq!(outcome(&result), expected, "{said}: {result}");
        assert_eq!(why(&result).is_empty(), expected == "recorded decided", "{result}");
    }
}

#[test]
fn a_bad_item_sinks_no_other_and_says_what_would_mend_it() {
    let mut talk = Talk::new();
    let said = "dates are always stored in UTC";
    talk.say(said);
    let good = json!({"kind": "constraint", "statement": "Dates are stored in UTC", "quote": said, "category": "purple", "note": 1});
    let items = json!([
        {"kind": "constraint", "statement": "Dates are stored in UTC"},
        "a text",
        {"kind": "rule", "statement": "Dates are stored in UTC", "quote": said},
        {"kind": "constraint", "statement": "Dates are stored in UTC", "quote": said, "scope": "mine"},
        {"kind": "constraint", "statement": "Dates are stored in UTC", "quote": said, "relatedFiles": ["../x"]},
        {"id": "con_nothing", "retire": true, "quote": said},
        good,
        item("constraint", "Times are local", "times are local"),
    ]);
    let result = talk.server.call("forge_remember", json!({"records": items}));
    let lines: Vec<String> =
        result["records"].as_array().unwrap().iter().map(|it| format!("{}: {}", outcome(it), why(it))).collect();
    insta::assert_snapshot!(lines.join("\n"), @r#"
    candidate nothing: not kept: `quote` is missing: a new record needs kind, statement and quote, and a change `id`
    candidate nothing: not kept: an item must be an object with `kind`, `statement` and `quote`
    candidate nothing: not kept: `kind` must be one of decision, constraint, rejection, exploration, goal
    candidate nothing: not kept: `scope` must be one of team, me, everywhere
    candidate nothing: not kept: `../x` is outside the project; name a file or folder inside it
    candidate nothing: not kept: no record's id matches "con_nothing"; `forge model` lists the records
    recorded decided: left out: `category` must be one of technical, product, market, business, operational, brand, financial, timeline, aesthetic, ethical, regulatory, strategic
    candidate decided: only a candidate: the quote is not in anything that the user typed or picked; copy their words exactly, and not from pasted text
    "#);
    assert_eq!(result["warnings"], json!(["ignored, as unknown here: `records[6].note`"]));
    assert_eq!(talk.world.live("constraints"), ["decided: Dates are stored in UTC"]);
}

#[test]
fn the_result_offers_the_nearest_records_and_a_second_call_names_the_one_replaced() {
    let mut talk = Talk::new();
    let old = talk.world.add("Receipts are mailed every night", &["--kind", "decision"]);
    for n in 0..8 {
        talk.world.add(&format!("Module m{n} has an owner"), &[]);
    }
    let said = "send each receipt right after the payment instead";
    talk.say(said);
    let result = talk.server.call(
        "forge_remember",
        json!({"records": [item("decision", "A receipt is sent right after its payment", said)]}),
    );
    let related = column(&result["related"], "id");
    assert_eq!((related.len(), &related[0]), (5, &old));
    let linked = talk.remember(json!({"id": result["records"][0]["id"], "supersedes": [old], "quote": said}));
    assert_eq!(why(&linked), "");
    assert!(!talk.world.live("decisions").concat().contains("every night"));
}

#[test]
fn a_second_goal_adds_to_the_first() {
    let mut talk = Talk::new();
    for goal in ["The app helps anglers plan around the tide", "The app also warns of storms"] {
        talk.say(&goal.to_lowercase());
        assert_eq!(outcome(&talk.remember(item("goal", goal, goal))), "recorded decided");
    }
    assert!(
        brief(&talk.world)
            .contains("The app helps anglers plan around the tide\n- In scope: The app also warns of storms")
    );
}

#[test]
fn every_way_in_tells_the_agent_of_the_one_tool() {
    let world = World::repository();
    let mut server = Server::start(world.command(env!("CARGO_BIN_EXE_forge")).arg("serve"));
    let instructions = server.initialise("2025-06-18")["instructions"].as_str().unwrap().to_owned();
    assert!(instructions.lines().next().unwrap().contains("forge_remember"));
    let list = server.request("tools/list", json!({}))["result"].take();
    assert!(list.to_string().len() <= 20_000);
    let loaded = list["tools"].as_array().unwrap().iter().filter(|tool| tool["_meta"]["anthropic/alwaysLoad"] == true);
    assert_eq!(loaded.map(|tool| &tool["name"]).collect::<Vec<_>>(), ["forge_remember"]);

    world.ok(&["setup", "--client", "codex"]);
    let block = world.read("AGENTS.md");
    assert!(block.contains("call `forge_remember`"));
    assert!(brief(&world).lines().nth(3).unwrap().contains("call forge_remember"));
    let load = list["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == "forge_load").unwrap();
    for text in [&instructions, &block, load["description"].as_str().unwrap()] {
        assert!(text.contains("brief is already in the conversation"), "{text}");
    }
}

#[test]
fn an_argument_that_a_tool_does_not_know_is_named() {
    let world = World::project();
    let mut server = world.serve();
    for (tool, arguments, name) in [
        ("forge_checkpoint", json!({"summary": {"summary": "Done"}, "nextStep": "Ship"}), "`nextStep`"),
        ("forge_checkpoint", json!({"session": {"summary": "Done", "next": "Ship"}}), "`session.next`"),
        (
            "forge_update",
            json!({"action": "add_decision", "title": "Tabs", "detail": "d", "nextStep": "x"}),
            "`nextStep`",
        ),
        ("forge_query_memory", json!({"query": "tabs", "limit": 3}), "`limit`"),
    ] {
        let text = server.text(tool, arguments);
        assert!(text.contains(&format!("ignored, as unknown here: {name}")), "{text}");
    }
}
