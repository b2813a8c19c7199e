//! Each action against the stand-in for GitHub, with a clock that waiting moves.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use forge_app::actions::{Action, Inputs, Patience, Repo, Settings, Status, Wait};
use forge_memory::decisions::{AddAs, Addition, FOLDERS, Kind, Model, Spec};
use forge_mocks::github::{GitHub, Trouble, error, invalid};
use forge_mocks::http::{Response, Server};
use forge_store::{Home, Layout, Options, Project, Store};
use jiff::Timestamp;
use serde_json::json;

static LAYOUT: Layout = Layout { files: forge_memory::shelf::FILES, folders: FOLDERS };
const ISSUE: &str = "create_issue";
const FILE: &str = "commit_file";
const REPO: &str = "create_repo";

struct Scene {
    github: GitHub,
    store: Store,
    repo: Option<Repo>,
    owner: Option<&'static str>,
    timeout: Duration,
    now: Arc<Mutex<Timestamp>>,
    waits: RefCell<Vec<(u64, Wait)>>,
    _directory: tempfile::TempDir,
}

impl Scene {
    /// A project with three decisions, an open question and a specification.
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let project = Project::create(&directory.path().canonicalize().unwrap(), &Home::default()).unwrap();
        let now = Arc::new(Mutex::new(Timestamp::from_second(2_000_000_000).unwrap()));
        let clock = Arc::clone(&now);
        let store = Store::new(
            project,
            &LAYOUT,
            Options { clock: Arc::new(move || *clock.lock().unwrap()), ..Options::default() },
        );
        let (repo, timeout, waits) = ("acme/shop".parse().ok(), Duration::from_secs(60), RefCell::default());
        let scene =
            Self { github: GitHub::start(), store, repo, owner: None, timeout, now, waits, _directory: directory };
        scene.add(Kind::Exploration, "Which queue should carry the exports?");
        scene.decide(&[
            "Orders are stored in PostgreSQL",
            "The site is built with Astro",
            "Mail goes through Postmark",
        ]);
        scene
    }

    fn add(&self, kind: Kind, text: &str) {
        forge_memory::decisions::add(
            &self.store,
            &Addition { text, kind: Some(AddAs::Record(kind)), ..Addition::default() },
        )
        .unwrap();
    }

    fn decide(&self, decisions: &[&str]) {
        decisions.iter().for_each(|text| self.add(Kind::Decision, text));
        forge_memory::decisions::draft_spec(&self.store, "Shop", &[], &[]).unwrap();
    }

    fn settings(&self) -> Settings {
        let owner = self.owner.map(|owner| ("GITHUB_OWNER", owner.to_owned()));
        let variables: Vec<_> = self.github.variables().into_iter().chain(owner).collect();
        Settings::from_environment(&|name| variables.iter().find(|it| it.0 == name).map(|it| it.1.clone())).unwrap()
    }

    fn action(&self, action_type: &str) -> Action {
        let snapshot = self.store.read().unwrap();
        let agenda = forge_app::actions::propose(&Inputs {
            store: &self.store,
            settings: &self.settings(),
            model: &Model::read(&snapshot, self.store.project()),
            spec: Spec::read(&snapshot).as_ref(),
            name: "Größe's  Shop!",
            repo: self.repo.as_ref(),
        });
        agenda.unwrap().into_iter().find(|action| action.action_type == action_type).unwrap()
    }

    fn pass(&self, seconds: u64) {
        *self.now.lock().unwrap() += Duration::from_secs(seconds);
    }

    fn run(&self, action_type: &str) -> Result<bool, String> {
        let wait = |time: Duration, why| {
            self.waits.borrow_mut().push((time.as_secs(), why));
            self.pass(time.as_secs());
        };
        let patience = Patience { timeout: self.timeout, wait: &wait };
        let done = forge_app::actions::run(&mut self.action(action_type), &self.store, &self.settings(), &patience);
        done.map_err(|error| error.to_string())
    }

    #[track_caller]
    fn fails(&self, action_type: &str, words: &str) {
        let error = self.run(action_type).unwrap_err();
        assert!(error.contains(words), "{error}");
    }

    fn refuse(&self, method: &'static str, response: Response) {
        self.github.next(method, Trouble::Refuse(response));
    }
}

#[test]
fn rate_limits_are_waited_out_as_documented() {
    let scene = Scene::new();
    let spent = error(403, "API rate limit exceeded").header("x-ratelimit-remaining", "0");
    scene.refuse("GET", spent.header("x-ratelimit-reset", "2000000040"));
    scene.refuse("POST", error(429, "Too many requests"));
    scene.refuse("POST", error(403, "You have exceeded a secondary rate limit"));
    scene.refuse("POST", error(403, "Slow down").header("retry-after", "7").header("x-ratelimit-remaining", "0"));
    assert_eq!(scene.run(ISSUE), Ok(true));
    assert_eq!(scene.waits.take(), [40, 60, 120, 7].map(|seconds| (seconds, Wait::RateLimit)));
    assert_eq!(scene.github.state().issues.len(), 1);
    assert_eq!((scene.run(FILE), scene.waits.take()), (Ok(true), vec![(1, Wait::Pace)]));
}

#[test]
fn a_long_limit_stops_every_action_until_it_ends() {
    let scene = Scene::new();
    scene.refuse("POST", error(429, "Too many requests").header("retry-after", "3000"));
    scene.fails(ISSUE, "rate limit holds until 2033-05-18T04:23:20");
    scene.fails(FILE, "rate limit holds");
    assert_eq!(scene.github.methods(), "GET POST");
    scene.pass(3000);
    assert_eq!(scene.run(ISSUE), Ok(true));
}

#[test]
fn a_refusal_names_its_cause_and_leaves_the_action_ready() {
    let scene = Scene::new();
    for (response, words) in [
        (error(401, "Bad credentials"), "set GH_TOKEN"),
        (error(403, "Protected by SAML").header("x-github-sso", "required"), "single sign-on"),
        (error(410, "This API version is no longer supported"), "upgrade Forge"),
        (error(403, "Resource not accessible").header("x-ratelimit-remaining", "9"), "give the token write access"),
        (error(404, "Not Found"), "that the token may see it"),
        (error(410, "Issues are disabled for this repo"), "turn on Issues"),
        (invalid("labels", "invalid"), "422 to POST /repos/acme/shop/issues: Validation Failed; `labels` is invalid"),
        (Response::new(400, "<html>"), "no reason given"),
    ] {
        scene.refuse("POST", response);
        scene.fails(ISSUE, words);
        assert_eq!(scene.action(ISSUE).status(), Status::Failed);
    }
    assert_eq!((scene.run(ISSUE), scene.run(ISSUE)), (Ok(true), Ok(false)));
    assert_eq!(scene.github.methods(), ["GET POST"; 9].join(" "));
}

#[test]
fn a_write_whose_answer_is_lost_is_found_and_not_repeated() {
    let mut scene = Scene::new();
    scene.github.next("PUT", Trouble::Lose(error(502, "Server Error")));
    assert_eq!(scene.run(FILE), Ok(true));
    assert_eq!(scene.action(FILE).result().unwrap()["commitSha"], format!("c{:039}", 0));

    scene.github.next("POST", Trouble::Lose(Response::silence()));
    scene.timeout = Duration::from_secs(1);
    // On a busy machine a read may time out too, which is as harmless.
    assert!((0..10).any(|_| scene.run(ISSUE).is_ok()));

    (scene.repo, scene.timeout) = (None, Duration::from_secs(60));
    scene.github.next("POST", Trouble::Lose(Response::new(201, "{}").cut_short()));
    scene.refuse("GET", error(401, "Bad credentials"));
    scene.fails(REPO, "its outcome is unknown");
    assert_eq!(scene.run(REPO), Ok(false));
    let state = scene.github.state();
    assert_eq!((state.commits.len(), state.issues.len(), state.repos.len()), (1, 1, 2));
}

#[test]
fn a_write_that_may_be_under_way_gets_time_to_show_before_another_is_sent() {
    let scene = Scene::new();
    scene.refuse("GET", error(503, "Unavailable"));
    scene.refuse("POST", error(503, "Unavailable"));
    scene.fails(ISSUE, "its outcome is unknown");
    scene.pass(5);
    assert_eq!(scene.run(ISSUE), Ok(true));
    assert_eq!(scene.waits.take(), [(1, Wait::Outage), (10, Wait::Settling)]);
    assert_eq!(scene.github.methods(), "GET GET POST GET GET GET POST");
}

#[test]
fn an_issue_from_another_clone_is_found_closed_and_on_a_later_page() {
    let scene = Scene::new();
    let body = scene.action(ISSUE).fields()["body"].as_str().unwrap().replace('\n', "\r\n");
    let issue = |number: usize| json!({"number": number, "state": "closed", "html_url": "u", "body": null});
    let mut issues: Vec<_> = (1..=230).map(issue).collect();
    (issues[3]["body"], issues[200]["body"]) = (body.as_str().into(), body.into());
    issues[200]["pull_request"] = json!({});
    scene.github.state().issues = issues;
    assert_eq!(scene.run(ISSUE), Ok(false));
    assert_eq!(scene.action(ISSUE).result().unwrap()["issueNumber"], 4);
    assert_eq!(scene.github.methods(), "GET GET GET");
}

#[test]
fn redirects_and_pages_are_followed_only_within_the_api() {
    let (mut scene, other) = (Scene::new(), Server::start(|_| Response::new(200, "[]")));
    scene.refuse("GET", Response::new(302, "").header("location", &other.url()));
    scene.fails(ISSUE, "another host");
    scene.refuse("GET", Response::new(200, "[]").header("link", &format!("<{}/2>; rel=\"next\"", other.url())));
    scene.fails(ISSUE, "another host");
    assert!(other.requests().is_empty());

    scene.repo = "acme/old-name".parse().ok();
    let moved = format!("{}/repos/acme/shop/issues", scene.github.server.url());
    scene.refuse("GET", Response::new(301, "").header("location", &moved));
    scene.refuse("POST", Response::new(307, "").header("location", &moved));
    assert_eq!((scene.run(ISSUE), scene.github.state().issues.len()), (Ok(true), 1));
}

#[test]
fn the_specification_is_committed_again_when_it_changes_even_over_a_stale_sha() {
    let scene = Scene::new();
    scene.github.next("PUT", Trouble::Overtake("came first"));
    assert_eq!((scene.run(FILE), scene.run(FILE)), (Ok(true), Ok(false)));
    let id = scene.action(FILE).id;

    scene.decide(&["Invoices are in 人民币"]);
    assert_eq!((scene.action(FILE).status(), scene.action(FILE).id), (Status::Pending, id));
    scene.refuse("PUT", error(409, "Changes must be made through a pull request"));
    scene.fails(FILE, "through a pull request");
    scene.github.next("PUT", Trouble::Overtake("came between"));
    assert_eq!(scene.run(FILE), Ok(true));
    assert_eq!(scene.github.methods(), ["GET PUT"; 5].join(" "));
    let (path, text) = scene.github.state().commits.pop().unwrap();
    assert!(path == "docs/spec.md" && text.contains("Invoices are in 人民币") && !text.contains("forge:section"));
}

#[test]
fn a_new_repository_is_private_and_then_takes_the_other_actions() {
    let mut scene = Scene::new();
    scene.fails(REPO, "`acme/shop` exists already");
    scene.repo = None;
    scene.fails(ISSUE, "no Git remote");
    scene.owner = Some("../user");
    scene.fails(REPO, "not the name of a GitHub account");
    scene.owner = Some("acme");
    scene.add(Kind::Goal, "Sell tide tables");
    assert_eq!((scene.run(REPO), scene.run(ISSUE)), (Ok(true), Ok(true)));
    let sent = json!({"name": "grosses-shop", "description": "Sell tide tables", "private": true, "auto_init": true});
    assert_eq!(scene.github.state().repos["acme/grosses-shop"], sent);
    assert_eq!(scene.action(ISSUE).url(), Some("https://github.test/acme/grosses-shop/issues/1"));
}

#[test]
fn the_longest_record_fits_an_issue() {
    let scene = Scene::new();
    let path = Model::read(&scene.store.read().unwrap(), scene.store.project()).live(Kind::Exploration)[0].path.clone();
    let long = "` ".repeat(2000);
    let items: Vec<String> = (0..30).map(|number| format!("{number} {long}")).collect();
    let (items, title) = (json!(items), "#".repeat(300));
    let text = format!(
        "---\ntype: Exploration\ntitle: '{title} {long}'\nresolutionCondition: '{long}'\n\
         openQuestions: {items}\nalternatives: {items}\n---\n{long}"
    );
    std::fs::write(scene.store.project().file(&path), text).unwrap();
    assert_eq!(scene.run(ISSUE), Ok(true));
    assert!(scene.github.state().issues[0]["body"].as_str().unwrap().contains("The record has 10 more."));
}
