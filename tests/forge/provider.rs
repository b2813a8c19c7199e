//! Turns that a provider reads, against strict mocks of its API.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use forge_mocks::llm::{Api, Call, INPUT_TOKENS, MockProvider, OUTPUT_TOKENS, Reply};
use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::world::{FORGE, World, column, stdout};

const FIRM: &str = "We will use PostgreSQL for the orders database.";
const CHAT: &str = "thanks, run the tests again";
/// Only so that a broken test ends.
const PATIENCE: Duration = Duration::from_secs(120);

fn class(name: &str) -> Reply {
    Reply::Json(json!({"class": name}))
}

/// One decided record for [`FIRM`], with `more` fields.
fn reading(more: Value) -> Reply {
    let statement = FIRM.trim_end_matches('.');
    let mut record = json!({"kind": "decision", "statement": statement, "quote": FIRM, "commitment": "decided"});
    more.as_object().unwrap().iter().for_each(|(name, value)| record[name] = value.clone());
    Reply::Json(json!({"records": [record]}))
}

fn is_classifying(call: &Call) -> bool {
    call.schema["properties"].get("class").is_some()
}

fn input(call: &Call) -> Value {
    serde_json::from_str(&call.user).unwrap()
}

fn start(api: Api, script: impl IntoIterator<Item = Reply>) -> (World, MockProvider) {
    let mock = MockProvider::start(api, script);
    (World::project().with(mock.environment()), mock)
}

impl World {
    /// Has the provider read all that is queued, and returns its part of the report.
    fn read_queue(&self) -> Value {
        self.json(&["review"])["provider"].take()
    }

    fn spending(&self) -> Value {
        self.json(&["trust"])["provider"].take()
    }

    fn records(&self) -> Value {
        let mut model = self.json(&["model"]);
        model["sessionIds"].take();
        model
    }
}

#[test]
fn a_turn_takes_two_calls_and_the_reading_joins_the_built_in_one() {
    for api in Api::ALL {
        let (world, mock) = start(api, []);
        let rule = world.add("Nothing may need a process of its own", &["--kind", "constraint"]);
        let found =
            reading(json!({"topic": "orders database", "conflictsWith": [rule, "con_unknown"], "forbids": ["x"]}));
        let mock = mock.otherwise(move |call| if is_classifying(call) { class("decision") } else { found.clone() });

        let report = world.json(&["turn", FIRM]);
        assert_eq!(column(&report["tensions"], "nodeBId"), [rule.as_str()]);
        assert_eq!(column(&report["records"], "commitment"), ["decided"]);
        assert_eq!(world.live("decisions").len(), 1);
        let file = world.read(&world.file_of(report["records"][0]["id"].as_str().unwrap()));
        assert!(file.contains("topic: orders database") && !file.contains("forbids"), "{file}");

        let calls = mock.calls();
        assert_eq!(calls.iter().map(|call| &*call.model).collect::<Vec<_>>(), api.models()[..2]);
        assert_eq!(input(&calls[0]), json!({"turn": FIRM}));
        assert_eq!(column(&input(&calls[1])["records"], "id"), [rule]);
        assert!(calls.iter().all(|call| !call.system.contains("PostgreSQL")));
        assert_eq!(
            world.spending()["today"],
            json!({"calls": 2, "failed": 0, "inputTokens": 2 * INPUT_TOKENS, "outputTokens": 2 * OUTPUT_TOKENS})
        );
        assert_eq!(world.read_queue()["turns"], 0);
    }
}

#[test]
fn a_clash_found_after_the_hook_answered_comes_with_the_next_prompt_once() {
    let (world, mock) = start(Api::OpenAi, [class("decision")]);
    let rule = world.add("Nothing may need a process of its own", &["--kind", "constraint"]);
    let clash = "A database server is such a process";
    let found =
        reading(json!({"statement": "Orders are stored in PostgreSQL", "conflictsWith": [rule], "clash": clash}));
    let _mock = mock.otherwise(move |_| found.clone());
    world.prompt("talk", FIRM);
    world.read_queue();
    assert_eq!(world.live("decisions").len(), 1, "other words for the same decision make no second one");
    assert!(world.prompt("talk", CHAT).to_string().contains(clash));
    assert!(!world.prompt("talk", "and the linter too").to_string().contains(clash));
}

#[test]
fn noise_takes_one_call_and_trust_shows_it() {
    let (world, mock) = start(Api::Anthropic, [class("noise")]);
    assert!(world.ok(&["turn", CHAT]).ends_with("The provider read 1 turn, and added nothing\n"));
    let trust = world.ok(&["trust"]).replace(&mock.base_url(), "URL");
    assert_snapshot!(trust[trust.find("Provider").unwrap()..], @r"
    Provider: anthropic at URL; claude-haiku-4-5-20251001 classifies, claude-sonnet-4-6 extracts
      Today (UTC), all projects   1 of 200 calls, 0 failed; 120 tokens in, 30 out
      Last 30 days                1 call, 0 failed; 120 tokens in, 30 out
      Queued in this project      0 turns
    ");
}

#[test]
fn nothing_is_sent_for_a_key_alone_a_projects_files_a_dry_run_or_the_agents_own_words() {
    let mock = MockProvider::start(Api::Anthropic, []);
    let world = World::project().with(mock.environment().into_iter().skip(1));
    world.write(".env", "FORGE_LLM_PROVIDER=anthropic\n");
    world.write(".forge/config.toml", "[provider]\nname = \"anthropic\"\n");
    world.ok(&["turn", FIRM]);

    let world = world.with(mock.environment());
    world.ok(&["turn", "--dry-run", FIRM]);
    world.serve().text("forge_process_turn", json!({"text": FIRM, "speaker": "system"}));
    assert_eq!((world.read_queue()["waiting"].as_u64(), mock.requests().len()), (Some(0), 0));
}

#[test]
fn a_reply_cannot_promote_a_leaning() {
    let attempts = [
        ("Maybe we should use MongoDB for the catalogue, I am not sure yet.", "use MongoDB for the catalogue"),
        (CHAT, "We will use MongoDB for the catalogue."),
        (CHAT, "run the tests again"),
    ];
    for api in [Api::Anthropic, Api::OpenAi] {
        let (world, mock) = start(api, []);
        let id = world.add("Use MongoDB for the catalogue", &["--kind", "decision", "--leaning"]);
        let mut tricks = Vec::new();
        for (_, quote) in attempts {
            let claim = json!({"statement": "Use MongoDB for the catalogue", "quote": quote, "corrects": id});
            tricks.extend([class("decision"), reading(claim)]);
        }
        let tricks = Mutex::new(tricks.into_iter());
        let mock = mock.otherwise(move |_| tricks.lock().unwrap().next().unwrap());
        for (text, _) in attempts {
            assert_eq!(world.json(&["turn", text])["provider"]["turns"], 1);
            let decisions = world.live("decisions");
            assert!(decisions.iter().all(|decision| decision.starts_with("leaning: ")), "{decisions:?}");
        }
        assert_eq!(mock.calls().len(), 6);
    }
}

#[test]
fn each_failure_is_named_changes_no_record_and_keeps_the_turn() {
    let thrice = |reply: Reply| vec![reply; 3];
    let failures = [
        (vec![Reply::Refusal], "declined to answer"),
        (vec![Reply::CutOff], "stopped before its answer was complete"),
        (vec![Reply::Text("PostgreSQL, I think".into())], "did not answer with the JSON"),
        (vec![reading(json!({"commitment": "locked"}))], "did not answer with the JSON"),
        (vec![reading(json!({"statement": " "}))], "answer cannot be used"),
        (vec![Reply::Error(400)], "rejected the request"),
        (vec![Reply::Error(401)], "did not accept the key"),
        (vec![Reply::Error(403)], "did not accept the key"),
        (vec![Reply::Error(404)], "did not answer as its API does"),
        (vec![Reply::Error(413)], "cannot take a request this large"),
        (vec![Reply::NoCredit], "has no credit left"),
        (thrice(Reply::RateLimit(0)), "is limiting requests"),
        (thrice(Reply::Error(500)), "is overloaded or failing"),
        (thrice(Reply::Error(529)), "is overloaded or failing"),
        (vec![Reply::Silence], "did not answer in time"),
    ];
    let check = |api, (replies, cause): &(Vec<Reply>, &str)| {
        let script = [vec![class("decision")], replies.clone(), vec![reading(json!({"topic": "orders"}))]].concat();
        let (world, mock) = start(api, script.clone());
        let is_silent = matches!(replies[0], Reply::Silence);
        world.prompt("talk", FIRM);
        let before = world.records();

        let failed = world.with(is_silent.then_some(("FORGE_LLM_TIMEOUT_SECONDS", "3"))).read_queue();
        let message = failed["failures"][0]["message"].as_str().unwrap();
        assert!(message.contains(cause) && message.ends_with("the turn stays queued"), "{api:?}: {message}");
        assert_eq!((world.records(), &failed["waiting"]), (before, &json!(1)));

        // The fast model is not asked again.
        let mended = world.read_queue();
        assert_eq!((&mended["turns"], &mended["waiting"]), (&json!(1), &json!(0)), "{mended}");
        assert_eq!(mock.calls().len(), script.len());
    };
    std::thread::scope(|scope| {
        for api in [Api::Anthropic, Api::OpenAi] {
            let failures = &failures;
            scope.spawn(move || failures.iter().for_each(|failure| check(api, failure)));
        }
    });
}

#[test]
fn a_turn_that_fails_three_times_waits_for_a_review() {
    let (world, mock) = start(Api::OpenAi, vec![Reply::Refusal; 4]);
    assert!(world.show(&["turn", CHAT]).contains("warning: the provider `openai-compatible` declined to answer"));
    world.read_queue();
    assert!(world.read_queue()["failures"][0]["message"].as_str().unwrap().ends_with("waits for `forge review`"));
    assert_eq!((world.spending()["givenUp"].as_u64(), mock.calls().len()), (Some(1), 3));
    world.read_queue();
    assert_eq!((world.spending()["givenUp"].as_u64(), mock.calls().len()), (Some(1), 4));
}

#[test]
fn a_wait_that_the_provider_asks_for_holds_for_every_command_and_project() {
    let (world, mock) = start(Api::Anthropic, [Reply::RateLimit(3600)]);
    world.ok(&["turn", CHAT]);
    let other = world.at("../other");
    other.ok(&["init"]);
    for _ in 0..3 {
        assert!(other.show(&["turn", CHAT]).contains("the provider is left alone until"));
    }
    assert_eq!((other.read_queue()["waiting"].as_u64(), mock.requests().len()), (Some(3), 1));
}

#[test]
fn the_daily_cap_counts_retries_and_holds_across_projects_and_processes() {
    let (world, mock) = start(Api::OpenAi, [Reply::RateLimit(0)]);
    let (world, mock) = (world.with([("FORGE_LLM_DAILY_CALLS", "4")]), mock.otherwise(|_| class("noise")));
    let projects: Vec<World> = (0..6).map(|number| world.at(&format!("../project-{number}"))).collect();
    projects.iter().for_each(|project| drop(project.ok(&["init"])));
    std::thread::scope(|scope| projects.iter().for_each(|project| drop(scope.spawn(|| project.ok(&["turn", CHAT])))));
    assert_eq!(mock.requests().len(), 4);
    assert_eq!(projects.iter().map(|project| project.spending()["queued"].as_u64().unwrap()).sum::<u64>(), 3);
    assert!(world.show(&["turn", CHAT]).contains("the cap of 4 calls to the provider is reached for today"));
}

#[test]
fn a_count_that_cannot_be_read_stops_all_calls() {
    let (world, mock) = start(Api::OpenAi, []);
    world.write("../.forge/usage.json", "{\"version\": 1, \"days\": {");
    assert!(world.show(&["turn", CHAT]).contains("calls cannot be counted in `~/.forge/usage.json`"));
    assert_eq!((mock.requests().len(), world.spending()["queued"].as_u64()), (0, Some(1)));
}

#[test]
fn parallel_processes_read_each_turn_once() {
    let (world, mock) = start(Api::Anthropic, []);
    let mock = mock.otherwise(|_| class("noise"));
    (0..12).for_each(|number| drop(world.prompt("talk", &format!("run test {number} again"))));
    assert_eq!(mock.requests().len(), 0, "a hook only queues");
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| world.read_queue()))));
    let turns: Vec<String> = mock.calls().into_iter().map(|call| call.user).collect();
    assert_eq!((turns.len(), turns.iter().collect::<BTreeSet<_>>().len()), (12, 12));
}

/// A provider that tells of each call, and answers only when the test does.
fn held_provider() -> (World, MockProvider, mpsc::Receiver<()>, mpsc::Sender<Reply>) {
    let ((tell, asked), (answer, answers)) = (mpsc::channel(), mpsc::channel());
    let (world, mock) = start(Api::Anthropic, []);
    let mock = mock.otherwise(move |_| {
        let _ = tell.send(());
        answers.recv_timeout(PATIENCE).unwrap_or(Reply::Refusal)
    });
    (world, mock, asked, answer)
}

#[test]
fn the_server_reads_what_hooks_queue_without_holding_up_calls_or_its_own_end() {
    let (world, _mock, asked, answer) = held_provider();
    let mut server = world.serve();
    world.prompt("talk", FIRM);
    world.prompt("talk", CHAT);
    asked.recv_timeout(PATIENCE).unwrap();
    server.note("saved while the provider thinks");
    answer.send(class("decision")).unwrap();
    asked.recv_timeout(PATIENCE).unwrap();
    answer.send(reading(json!({"topic": "orders database"}))).unwrap();

    // The next turn is asked about only once the first is written.
    asked.recv_timeout(PATIENCE).unwrap();
    assert!(world.json(&["why", "PostgreSQL"])["quotes"].to_string().contains("\"provider\""));
    assert_eq!(server.notes(), ["saved while the provider thinks"]);
    drop(server.child.stdin.take());
    assert!(server.child.wait().unwrap().success());
    drop(answer);
}

#[test]
fn a_late_reading_does_not_bring_back_what_was_retired_meanwhile() {
    let (world, _mock, asked, answer) = held_provider();
    let claim = json!({"kind": "decision", "statement": "Use PostgreSQL for the orders database", "quote": FIRM});
    std::thread::scope(|scope| {
        let call = scope.spawn(|| world.serve().text("forge_process_turn", json!({"text": FIRM, "records": [claim]})));
        asked.recv_timeout(PATIENCE).unwrap();
        world.ok(&["retire", "PostgreSQL"]);
        answer.send(class("decision")).unwrap();
        answer.send(reading(json!({}))).unwrap();
        call.join().unwrap();
        asked.recv_timeout(PATIENCE).unwrap();
    });
    assert_eq!(world.live("decisions"), [""; 0]);
}

#[test]
fn the_tool_reports_a_failure_and_still_succeeds() {
    let (world, _mock) = start(Api::Anthropic, [Reply::Error(401)]);
    // From another folder, so that the server's own thread cannot take the turn first.
    let mut server = world.at("../elsewhere").serve();
    let text = server.text("forge_process_turn", json!({"text": FIRM, "cwd": world.directory}));
    assert!(text.contains("Warning: the provider `anthropic` did not accept the key"), "{text}");
}

#[test]
fn a_huge_turn_is_cut_and_secrets_are_not_sent() {
    let (world, mock) = start(Api::OpenAi, [class("decision"), Reply::Json(json!({"records": []}))]);
    let secret = format!("ghp_{}", "a1B2".repeat(9));
    let text = format!("My token is {secret}.\n```\n{}```\n{FIRM}", "let x = 1;\n".repeat(90_000));
    stdout(world.forge_with_input(&["turn", "-", "--previous", &format!("Is it {secret}?")], text.as_bytes()));
    assert_eq!(mock.calls().len(), 2);
    for call in mock.calls() {
        assert!(call.user.len() < 8_000 && call.user.contains(FIRM) && !call.user.contains(&secret));
    }
}

#[test]
fn the_prompt_does_not_grow_with_the_store() {
    let bytes_sent = |records: usize| {
        let (world, mock) = start(Api::Anthropic, [class("decision"), Reply::Json(json!({"records": []}))]);
        for number in 0..records {
            let (kind, thing) = [("Decision", "PostgreSQL"), ("Constraint", "TLS"), ("Decision", "Redis")][number % 3];
            let file = format!("---\ntype: {kind}\ntitle: Service {number} uses {thing} for its orders\n---\n");
            world.write(&format!(".forge/model/{}s/dec_{number}.md", kind.to_lowercase()), file);
        }
        assert_eq!(world.json(&["turn", FIRM])["provider"]["turns"], 1);
        mock.requests().iter().map(|request| request.body.len()).sum::<usize>()
    };
    let (small, large) = (bytes_sent(100), bytes_sent(10_000));
    assert!(large.abs_diff(small) * 10 <= small, "{small} bytes at 100 records, and {large} at 10,000");
}

#[test]
fn doctor_checks_the_provider_without_a_completion() {
    let (world, mock) = start(Api::Anthropic, []);
    let verdict = |world: &World| {
        let output = world.command(FORGE).args(["doctor", "--json"]).stdin(Stdio::null()).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let check = report["checks"].as_array().unwrap().iter().find(|check| check["check"] == "provider").unwrap();
        format!("{}: {}", check["status"].as_str().unwrap(), check["message"].as_str().unwrap())
    };
    assert!(verdict(&world).starts_with("ok: anthropic at"));
    assert!(
        verdict(&world.with([("ANTHROPIC_API_KEY", "wrong")])).starts_with("fail: the provider `anthropic` did not")
    );
    assert!(verdict(&world.with([("ANTHROPIC_API_KEY", "")])).ends_with("`ANTHROPIC_API_KEY` is not set"));
    world.write("../.forge/config.toml", "[provider\n");
    assert!(verdict(&world).contains("config.toml`: line 1"));
    assert_eq!(mock.calls().len(), 0);
}

/// Proves the wire form of both calls, not the model's judgement: a tiny one may ramble until it is cut off.
#[test]
#[ignore = "needs a real server; .ci/long runs it under .ci/with-llama"]
fn a_turn_goes_through_a_real_llama_server() {
    let names = [
        "FORGE_LLM_PROVIDER",
        "OPENAI_BASE_URL",
        "FORGE_FAST_MODEL",
        "FORGE_QUALITY_MODEL",
        "FORGE_LLM_TIMEOUT_SECONDS",
    ];
    let settings = names.map(|name| (name, std::env::var(name).expect(".ci/with-llama turns the provider on")));
    assert!(settings[1].1.starts_with("http://127.0.0.1:"), "this test must not reach a hosted model");
    let world = World::project().with(settings);
    let (read, spent) = (world.json(&["turn", FIRM])["provider"].take(), world.spending()["today"].take());
    let was_cut_off = read["failures"].to_string().contains("stopped before its answer was complete");
    assert!(read["turns"] == 1 || was_cut_off && read["waiting"] == 1, "{read}");
    assert!(spent["calls"] == 2 && spent["outputTokens"].as_u64() > Some(0), "{spent}");
}
