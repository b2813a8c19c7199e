//! The part of GitHub's REST API that actions use. It refuses whatever departs from the documented forms.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::http::{Request, Response, Server};

pub const TOKEN: &str = "stand-in-token";
/// The token's account. It is a member of the organisation `acme`, which has the repository `acme/shop`.
pub const LOGIN: &str = "tester";

/// What happens to one request instead of the usual.
pub enum Trouble {
    /// It has no effect, and gets this answer.
    Refuse(Response),
    /// It has its effect, but gets this answer.
    Lose(Response),
    /// Someone else writes this text to the same file just before.
    Overtake(&'static str),
}

#[derive(Default)]
pub struct State {
    /// By full name, with the body that made each.
    pub repos: BTreeMap<String, Value>,
    /// Oldest first, pull requests among them.
    pub issues: Vec<Value>,
    /// Each path and text that was committed, oldest first.
    pub commits: Vec<(String, String)>,
    troubles: VecDeque<(&'static str, Trouble)>,
}

pub struct GitHub {
    pub server: Server,
    state: Arc<Mutex<State>>,
}

impl GitHub {
    pub fn start() -> Self {
        let repos = [("acme/shop".to_owned(), json!({}))].into();
        let state = Arc::new(Mutex::new(State { repos, ..State::default() }));
        let served = Arc::clone(&state);
        Self { server: Server::start(move |request| served.lock().unwrap().serve(request)), state }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// Queues trouble for the next request with this method.
    pub fn next(&self, method: &'static str, trouble: Trouble) {
        self.state().troubles.push_back((method, trouble));
    }

    pub fn variables(&self) -> [(&'static str, String); 2] {
        [("GITHUB_API_URL", self.server.url()), ("GITHUB_TOKEN", TOKEN.to_owned())]
    }

    /// The methods of the requests so far, with spaces between them.
    pub fn methods(&self) -> String {
        self.server.requests().into_iter().map(|request| request.method).collect::<Vec<_>>().join(" ")
    }
}

pub fn error(status: u16, message: &str) -> Response {
    answer(status, &json!({"message": message, "status": status.to_string()}))
}

/// A 422 about one field.
pub fn invalid(field: &str, code: &str) -> Response {
    answer(422, &json!({"message": "Validation Failed", "errors": [{"field": field, "code": code}]}))
}

fn answer(status: u16, body: &Value) -> Response {
    Response::new(status, body.to_string()).header("content-type", "application/json; charset=utf-8")
}

/// Whether a field's value has the documented form.
type Form = fn(&Value) -> bool;

/// The refusal of a body that lacks one of the first `required` fields, or has a wrong or unknown one.
fn malformed(body: &Value, required: usize, forms: &[(&str, Form)]) -> Option<Response> {
    let Some(fields) = body.as_object() else { return Some(error(400, "Problems parsing JSON")) };
    let missing = forms[..required].iter().find(|(name, _)| !fields.contains_key(*name));
    let wrong = fields.iter().find(|(name, value)| !forms.iter().any(|(known, fits)| known == name && fits(value)));
    missing.map(|(name, _)| invalid(name, "missing_field")).or(wrong.map(|(name, _)| invalid(name, "invalid")))
}

fn is_text(value: &Value, characters: std::ops::RangeInclusive<usize>) -> bool {
    value.as_str().is_some_and(|text| characters.contains(&text.chars().count()))
}

impl State {
    fn serve(&mut self, request: &Request) -> Response {
        let is_next = self.troubles.front().is_some_and(|(method, _)| *method == request.method);
        match is_next.then(|| self.troubles.pop_front().unwrap().1) {
            None => self.route(request),
            Some(Trouble::Refuse(response)) => response,
            Some(Trouble::Lose(response)) => {
                self.route(request);
                response
            }
            Some(Trouble::Overtake(text)) => {
                self.commits.push((request.path.split_once("/contents/").unwrap().1.to_owned(), text.to_owned()));
                self.route(request)
            }
        }
    }

    fn route(&mut self, request: &Request) -> Response {
        let has = |name, value: &str| request.header(name) == Some(value);
        if request.header("user-agent").is_none() {
            return error(403, "A User-Agent header is required");
        } else if !has("authorization", &format!("Bearer {TOKEN}")) {
            return error(401, "Bad credentials");
        } else if !has("x-github-api-version", "2022-11-28") || !has("accept", "application/vnd.github+json") {
            return error(400, "Unsupported version or media type");
        } else if (request.method == "GET") == has("content-type", "application/json") {
            return error(400, "Only a write has a body, which is JSON");
        }
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let query: BTreeMap<&str, &str> = query.split('&').filter_map(|pair| pair.split_once('=')).collect();
        match (&*request.method, &path[1..].split('/').collect::<Vec<_>>()[..]) {
            ("GET", ["user"]) => answer(200, &json!({"login": LOGIN})),
            ("POST", ["user", "repos"]) => self.create_repo(LOGIN, request.json()),
            ("POST", ["orgs", "acme", "repos"]) => self.create_repo("acme", request.json()),
            (method, ["repos", owner, name, rest @ ..]) if self.repos.contains_key(&format!("{owner}/{name}")) => {
                let repo = format!("{owner}/{name}");
                match (method, rest) {
                    ("GET", []) => answer(200, &repository(&repo)),
                    ("GET", ["issues"]) => self.list_issues(request, path, query),
                    ("POST", ["issues"]) => self.create_issue(&repo, request.json()),
                    ("GET", ["contents", file @ ..]) => {
                        self.file(&repo, &file.join("/")).map_or(error(404, "Not Found"), |file| answer(200, &file))
                    }
                    ("PUT", ["contents", file @ ..]) => self.put_file(&repo, &file.join("/"), &request.json()),
                    ("GET", ["commits"]) => {
                        answer(200, &self.last_commit(query["path"]).map(commit).into_iter().collect())
                    }
                    _ => error(404, "Not Found"),
                }
            }
            _ => error(404, "Not Found"),
        }
    }

    fn create_repo(&mut self, owner: &str, body: Value) -> Response {
        let forms: [(&str, Form); 4] = [
            ("name", |name| is_text(name, 1..=100)),
            ("description", |text| is_text(text, 0..=350) && !text.as_str().unwrap().contains(char::is_control)),
            ("private", Value::is_boolean),
            ("auto_init", Value::is_boolean),
        ];
        malformed(&body, 1, &forms).unwrap_or_else(|| {
            let repo = format!("{owner}/{}", body["name"].as_str().unwrap());
            if self.repos.contains_key(&repo) {
                return invalid("name", "already_exists");
            }
            self.repos.insert(repo.clone(), body);
            answer(201, &repository(&repo))
        })
    }

    fn create_issue(&mut self, repo: &str, mut body: Value) -> Response {
        let forms: [(&str, Form); 3] = [
            ("title", |title| is_text(title, 1..=256)),
            ("body", |body| is_text(body, 0..=65_536)),
            ("labels", |labels| labels.as_array().is_some_and(|all| all.iter().all(|label| is_text(label, 1..=50)))),
        ];
        malformed(&body, 1, &forms).unwrap_or_else(|| {
            let number = self.issues.len() + 1;
            (body["number"], body["state"]) = (number.into(), "open".into());
            body["html_url"] = format!("https://github.test/{repo}/issues/{number}").into();
            self.issues.push(body.clone());
            answer(201, &body)
        })
    }

    fn list_issues(&self, request: &Request, path: &str, mut query: BTreeMap<&str, &str>) -> Response {
        let is_known = |(key, value): (&&str, &&str)| match *key {
            "state" => ["open", "closed", "all"].contains(value),
            "since" => value.replace(|c: char| c.is_ascii_digit(), "0") == "0000-00-00T00:00:00Z",
            "per_page" | "page" => value.parse::<usize>().is_ok_and(|number| number > 0),
            _ => matches!((*key, *value), ("sort", "created") | ("direction", "desc")),
        };
        if let Some((key, _)) = query.iter().find(|pair| !is_known(*pair)) {
            return invalid(key, "invalid");
        }
        let size = query.get("per_page").map_or(30, |size| size.parse::<usize>().unwrap().min(100));
        let page = query.remove("page").map_or(1, |page| page.parse::<usize>().unwrap());
        let state = query.get("state").copied().unwrap_or("open");
        let listed: Vec<&Value> =
            self.issues.iter().rev().filter(|issue| state == "all" || issue["state"] == state).collect();
        let query: String = query.iter().map(|(key, value)| format!("{key}={value}&")).collect();
        let host = request.header("host").unwrap();
        let link = |page: usize, relation| format!("<http://{host}{path}?{query}page={page}>; rel=\"{relation}\"");
        let links =
            [(page > 1).then(|| link(page - 1, "prev")), (page * size < listed.len()).then(|| link(page + 1, "next"))];
        answer(200, &listed.into_iter().skip((page - 1) * size).take(size).cloned().collect())
            .header("link", &links.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }

    fn last_commit(&self, path: &str) -> Option<usize> {
        self.commits.iter().rposition(|(committed, _)| committed == path)
    }

    fn file(&self, repo: &str, path: &str) -> Option<Value> {
        let at = self.last_commit(path)?;
        let encoded = STANDARD.encode(&self.commits[at].1);
        let lines: String = encoded.as_bytes().chunks(60).map(|line| format!("{}\n", line.escape_ascii())).collect();
        let url = format!("https://github.test/{repo}/blob/main/{path}");
        Some(
            json!({"type": "file", "encoding": "base64", "content": lines, "sha": format!("b{at:039}"), "html_url": url}),
        )
    }

    fn put_file(&mut self, repo: &str, path: &str, body: &Value) -> Response {
        let forms: [(&str, Form); 3] = [
            ("message", Value::is_string),
            ("content", |content| content.as_str().is_some_and(|content| STANDARD.decode(content).is_ok())),
            ("sha", Value::is_string),
        ];
        malformed(body, 2, &forms).unwrap_or_else(|| {
            let status = match (self.file(repo, path), body["sha"].as_str()) {
                (None, _) => 201,
                (Some(_), None) => return error(422, "Invalid request.\n\n\"sha\" wasn't supplied."),
                (Some(file), Some(sha)) if file["sha"] != sha => {
                    return error(409, &format!("{path} does not match {sha}"));
                }
                (Some(_), Some(_)) => 200,
            };
            let text = String::from_utf8(STANDARD.decode(body["content"].as_str().unwrap()).unwrap()).unwrap();
            self.commits.push((path.to_owned(), text));
            answer(status, &json!({"content": self.file(repo, path), "commit": commit(self.commits.len() - 1)}))
        })
    }
}

fn commit(at: usize) -> Value {
    json!({"sha": format!("c{at:039}")})
}

fn repository(full_name: &str) -> Value {
    let url = format!("https://github.test/{full_name}");
    json!({"full_name": full_name, "clone_url": format!("{url}.git"), "html_url": url})
}
