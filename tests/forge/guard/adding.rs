//! Checks are tested before they bind.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{shell, verdict, write_rule};
use crate::world::World;

fn remember(world: &World, item: Value) -> Value {
    world.call("forge_remember", json!({"records": [item]}))["records"][0].take()
}

fn no_printing(world: &World, mut item: Value) -> Value {
    world.prompt("one", "never use print, we log");
    (item["kind"], item["statement"], item["quote"]) =
        ("constraint".into(), "Code logs and never prints".into(), "never use print".into());
    remember(world, item)
}

#[test]
fn the_result_says_how_often_a_check_matches_already() {
    let world = World::repository();
    world.write("a.py", "print(1)\nprint(2)\n");
    world.write("b.py", "log(1)\n");
    let result = no_printing(
        &world,
        json!({
            "checks": [{"code": "print($$$A)", "in": "*.py"}],
            "breaks": [{"path": "c.py", "content": "print('a witness')"}],
            "keeps": [{"path": "c.py", "before": "print(1)\n", "content": "print(1)\npprint(1)\n"}],
        }),
    );
    assert_eq!(
        result["checks"],
        json!([
            "rules out code that matches `print($$$A)` in `*.py`; it already matches 2 times in the 2 files that it covers, first at a.py:1"
        ])
    );
    let file = world.read(&world.file_of(result["id"].as_str().unwrap()));
    assert!(file.contains("checks:\n  - {code: ") && !file.contains("a witness"), "{file}");
}

#[test]
fn a_record_is_kept_without_checks_that_fail_an_example_and_can_be_mended() {
    for (examples, wanted) in [
        (json!({"breaks": [{"path": "a.py", "content": "pp(1)"}]}), "they miss `a.py` with `pp(1)`"),
        (json!({"keeps": [{"path": "a.py", "content": "# print"}]}), "they flag `a.py` with `# print`"),
        (json!({"keeps": [7]}), "an example is {command} or"),
    ] {
        let (world, mut item) = (World::repository(), examples);
        item["checks"] = json!([{"text": "print"}]);
        let result = no_printing(&world, item);
        assert!(result["commitment"] == "decided" && result["why"].as_str().unwrap().contains(wanted), "{result}");
        assert_eq!(world.json(&["check", "--rules"])["rules"], json!([]));

        remember(&world, json!({"id": result["id"], "checks": [{"code": "print($$$A)"}]}));
        assert_eq!(verdict(&shell(&world, "echo 'print(1)' > a.py")), "deny");
    }
}

#[test]
fn a_bad_check_is_refused_with_its_cause() {
    let world = World::project();
    let long = format!("text: {}", "a".repeat(1_001));
    let checks = [
        "{edit: 'src/[a'}",
        "text: /(a/",
        r"text: /(a)\1/",
        "text: '/(a{99}){99}{99}/'",
        &long,
        "code: 'if ('",
        "command: a | b",
        "{command: a, in: src}",
        "{text: a, code: b}",
        "edit: *.js",
        "text: []",
    ];
    let errors =
        checks.map(|check| world.show(&["add", "A rule", "--check", check]).lines().nth(2).unwrap().to_owned());
    assert_snapshot!(errors.join("\n"), @r"
    error: check 1: `src/[a` is not valid: unclosed character class at byte 4; missing ']' (to match a literal '[', escape it as '\[' or '[[]')
    error: check 1: `/(a/` is not valid: found open group without closing ')'
    error: check 1: `/(a)\1/` is not valid: backreferences are not supported
    error: check 1: `/(a{99}){99}{99}/` is not valid: compiled regex exceeded size limit
    error: check 1: a value of `text` is longer than the limit of 1,000 bytes
    error: check 1: `if (` is not valid: it is not one whole expression, statement or declaration of JavaScript, TypeScript, Python, Go or Rust; `text` takes any words
    error: check 1: `a | b` is not valid: give the first words of one simple command; a pipeline or list is searched for it
    error: check 1: `command` takes no `in`, only `with`, `without`
    error: check 1: a check is an object with one of the keys command, edit, create, change, dependency, import, code, text, run
    error: check 1: `edit: *.js` is not valid YAML; put a value in quotes if it starts with `*` or holds a comma or a colon
    error: check 1: `text` needs at least one value
    ");
    assert!(world.live("decisions").is_empty() && world.live("constraints").is_empty());
}

#[test]
fn a_bad_check_in_a_file_is_named_and_the_others_hold() {
    let world = World::repository();
    write_rule(&world, "mixed", "{text: '/(a/'}, {command: curl}, 7");
    assert_eq!(verdict(&shell(&world, "curl localhost")), "deny");
    let named = "a check in `.forge/model/constraints/mixed.md` is not applied";
    assert!(shell(&world, "ls")["systemMessage"].as_str().unwrap().contains(named));
    assert_eq!(shell(&world, "ls"), json!({}));
    assert!(world.show(&["check"]).matches(named).count() == 2 && world.show(&["doctor"]).contains(named));
}

#[test]
fn a_check_may_describe_a_secret_but_not_hold_one() {
    let world = World::project();
    for check in [
        r"text: '/AKIA[0-9A-Z]{16}/'",
        r#"text: '/password\s*=\s*"[^"]+"/'"#,
        "text: BEGIN RSA PRIVATE KEY",
        "{command: curl, with: --password=*}",
    ] {
        world.add(&format!("Rule {}", check.len()), &["--check", check]);
    }
    let token = ["ghp", "R4nd0mT0k3nF0rT3st1ngPurp0s3sAbCdEf12"].join("_");
    assert!(world.show(&["add", "No leak", "--check", &format!("text: {token}")]).contains("seems to hold a secret"));
    assert!(world.files_holding(&token).is_empty());
}

#[test]
fn a_person_adds_replaces_and_removes_checks() {
    let world = World::repository();
    world.write("src/a.js", "");
    let id = world.add(
        "New code is TypeScript",
        &["--check", "create: '*.js'", "--breaks", "touch a.js", "--keeps", "{path: a.ts}"],
    );
    let steps: [&[&str]; 5] = [
        &["edit", &id, "--check", "create: '*.jsx'", "--breaks", "{path: a.js}"],
        &["edit", &id, "--check", "{create: ['*.js', '*.jsx'], in: src}", "--check", "run: tsc"],
        &["check", "--rules"],
        &["edit", &id, "--no-checks"],
        &["check", "--rules"],
    ];
    assert_snapshot!(steps.map(|args| world.show(args)).join("\n"), @r#"
    exit 1
    -- stderr
    error: the checks fail: they miss `a.js`, of `breaks`
    hint: nothing was changed; `forge add --help` describes checks

    exit 0
    Changed the decision "New code is TypeScript" (dec_ID); its checks changed
      It rules out a new file that matches `*.js` or `*.jsx` in `src`; it already matches 1 file
      It rules out a commit or a turn's end without `tsc` after an edit; it covers 1 file

    exit 0
    a new file that matches `*.js` or `*.jsx` in `src`  "New code is TypeScript" (dec_ID)
    a commit or a turn's end without `tsc` after an edit  "New code is TypeScript" (dec_ID)

    exit 0
    Changed the decision "New code is TypeScript" (dec_ID); its checks changed

    exit 0
    No rules
    "#);
}
