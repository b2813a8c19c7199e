//! `forge actions` and `forge execute`, against the stand-in for GitHub.

use std::process::Stdio;

use forge_mocks::github::{GitHub, TOKEN, Trouble, error};
use forge_mocks::http::{Response, Server};
use insta::assert_snapshot;

use crate::world::{FORGE, World, column};

/// A repository with a remote and one tension, and the id of that tension's action.
fn with_tension(github: &GitHub) -> (World, String) {
    let world = World::repository().with(github.variables());
    world.git(&["remote", "add", "origin", "https://127.0.0.1/acme/shop.git"]);
    world.add("We will not use MongoDB", &["--kind", "rejection", "--reason", "Ask @dba about #12 <b>first</b>"]);
    world.add("We will use MongoDB for the catalogue", &["--kind", "decision"]);
    let id = column(&world.json(&["actions"])["actions"], "id").remove(0);
    (world, id)
}

#[test]
fn an_action_is_shown_then_sent_once_even_from_another_clone() {
    let github = GitHub::start();
    let (world, id) = with_tension(&github);
    let show = |args: &[&str]| world.show(args).replace(&id, "ACTION").replace(&github.server.url(), "API");
    assert_snapshot!(show(&["actions"]), @r#"
    exit 0
    ACTION  pending, create_issue
      Open the issue [Tension] "We will use MongoDB for the catalogue" or "We will not use MongoDB"
      A significant tension is open
    -- stderr
    hint: `forge execute ID` runs one; with `--dry-run` it only shows the request
    "#);
    assert!(show(&["execute", &id, "--dry-run"]).ends_with("Nothing was sent\n"));
    assert_eq!(github.methods(), "");

    assert_snapshot!(show(&["execute", &id[..8]]), @r#"
    exit 0
    POST /repos/acme/shop/issues at API
      title: [Tension] "We will use MongoDB for the catalogue" or "We will not use MongoDB"
      labels: ["forge-tension","significant"]
      body:
        **Severity:** significant
        **Status:** active

        MongoDB is ruled out

        ### The decision `dec_ID`

        We will use MongoDB for the catalogue

        ### The rejection `rej_ID`

        We will not use MongoDB

        **Why:** Ask `@dba` about `#12` \<b\>first\</b\>

        ---
        From the Forge record `ten_ID`

        <!-- forge:action ACTION -->

    Done: https://github.test/acme/shop/issues/1
    "#);
    assert_eq!(world.ok(&["execute", &id]), "Done already: https://github.test/acme/shop/issues/1\n");
    assert_eq!(github.methods(), "GET POST");
    assert!(world.files_holding(TOKEN).is_empty());

    world.commit();
    world.git(&["clone", "-q", ".", "../clone"]);
    let clone = world.at("../clone");
    assert_eq!(clone.json(&["execute", &id, "--repo", "acme/shop"])["sent"], false);
    assert_eq!(github.state().issues.len(), 1);

    let tension = column(&world.json(&["tensions"])["tensions"], "id").remove(0);
    world.ok(&["resolve", &tension]);
    assert_eq!(world.json(&["actions"])["actions"][0]["result"]["issueNumber"], 1);
}

#[test]
fn neither_a_kill_after_sending_nor_parallel_runs_make_a_duplicate() {
    let github = GitHub::start();
    let (world, id) = with_tension(&github);
    let start = |id: &str| world.command(FORGE).args(["execute", id]).stdout(Stdio::null()).spawn().unwrap();
    github.next("POST", Trouble::Lose(Response::silence()));
    let mut killed = start(&id);
    while github.state().issues.is_empty() {
        assert!(killed.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    killed.kill().unwrap();
    killed.wait().unwrap();
    assert_eq!(column(&world.json(&["actions"])["actions"], "status"), ["executing"]);
    assert_eq!(world.json(&["execute", &id])["action"]["status"], "completed");

    world.add("Which queue should carry the exports?", &["--kind", "question"]);
    let id = column(&world.json(&["actions"])["actions"], "id").remove(0);
    assert!([(); 3].map(|()| start(&id)).iter_mut().all(|child| child.wait().unwrap().success()));
    assert_eq!(github.methods(), "GET POST GET GET POST");
}

#[test]
fn bad_input_names_its_cause_and_a_remote_chooses_no_host() {
    let (github, elsewhere) = (GitHub::start(), Server::start(|_| error(404, "Not Found")));
    let (world, id) = with_tension(&github);
    let refusal =
        |world: &World, id: &str| world.show(&["execute", id]).split_once("-- stderr\n").unwrap().1.to_owned();
    github.next("POST", Trouble::Refuse(error(410, "Issues are disabled for this repo")));
    let mut refusals = vec![
        refusal(&world, "act_none"),
        refusal(&world.with([("GITHUB_TOKEN", " ")]), &id),
        refusal(&world.with([("GITHUB_TOKEN", "two\nlines")]), &id),
        refusal(&world.with([("GITHUB_API_URL", github.server.url().replace("//", "//me:secret@"))]), &id),
        refusal(&world, &id),
    ];
    world.git(&[
        "remote",
        "set-url",
        "origin",
        &format!("{}/acme/shop", elsewhere.url().replace("127.0.0.1", "localhost")),
    ]);
    refusals.push(refusal(&world, &id));
    assert_snapshot!(refusals.concat(), @r"
    error: no action has the id `act_none`
    hint: `forge actions` lists them
    error: there is no GitHub token
    hint: set GH_TOKEN or GITHUB_TOKEN to a valid token, such as the one from `gh auth token`, and run this again
    error: `GITHUB_TOKEN` holds characters that no token has
    hint: set GH_TOKEN or GITHUB_TOKEN to a valid token, such as the one from `gh auth token`, and run this again
    error: `GITHUB_API_URL` is not an `https` address without a user name or a query
    hint: set it to an address such as `https://github.example.org/api/v3`, or unset it
    error: GitHub answered 410 to POST /repos/acme/shop/issues: Issues are disabled for this repo
    hint: turn on Issues in the repository's settings, and run this again
    error: no Git remote names a repository on 127.0.0.1
    hint: pass `--repo OWNER/NAME`; for GitHub Enterprise, set GITHUB_API_URL
    ");

    world.git(&["remote", "set-url", "origin", "https://github.com/acme/shop"]);
    let world = world.with([("GITHUB_TOKEN", ""), ("GH_TOKEN", TOKEN)]);
    assert!(refusal(&world, &id).contains("no Git remote names a repository"));
    assert_eq!(world.json(&["execute", &id, "--repo", "acme/shop"])["sent"], true);
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_repository_and_the_specification_are_proposed_from_firm_records_only() {
    let github = GitHub::start();
    let world = World::repository().with(github.variables());
    world.add("Orders are stored in PostgreSQL", &["--kind", "decision"]);
    world.add("The site is built with Astro", &["--kind", "decision"]);
    let leaning = world.add("Mail goes through Postmark", &["--kind", "decision", "--leaning"]);
    world.update(serde_json::json!({"action": "add_decision", "title": "Orders are stored in MySQL", "detail": "It is installed"}));
    assert_eq!(world.ok(&["actions"]), "No actions\n");

    world.ok(&["approve", &leaning]);
    world.ok(&["artifacts", "draft"]);
    let actions = &world.json(&["actions"])["actions"];
    assert_eq!(column(actions, "actionType"), ["create_repo", "commit_file"]);
    column(actions, "id").iter().for_each(|id| drop(world.ok(&["execute", id])));
    let state = github.state();
    assert_eq!(state.repos["tester/project"]["auto_init"], false);
    assert!(state.commits[0].1.contains("Postmark"));
}
