//! Each client's configuration.

use std::path::Path;

use forge_agents::Client;
use forge_agents::hook::HookLog;
use forge_agents::setup::{Finding, Part, Presence, Scope, Site, name_taken};
use forge_base::Problem;

use super::{Diagnosis, Subject};

pub(super) fn check(subject: &Subject<'_>) -> Vec<Diagnosis> {
    let findings = Client::ALL.map(|client| (client, subject.site.inspect(client)));
    let any_connected =
        Client::ALL.into_iter().any(|client| subject.site.is_connected(client) || subject.site.has_plugin(client));
    let mut diagnoses = Vec::new();
    for (client, findings) in &findings {
        let is_connected = subject.site.is_connected(*client);
        // Several clients read the same instructions, which matter only to one that is connected.
        let read = findings.iter().filter(|finding| finding.part != Part::Instructions || is_connected);
        diagnoses
            .extend(read.filter_map(|it| it.presence.clone().err()).map(|it| Diagnosis::failure(client.name(), it)));
        if is_connected {
            diagnoses.extend(connected(subject, *client, findings));
        } else if subject.site.has_plugin(*client) {
            diagnoses.push(Diagnosis::ok(client.name(), "MCP server and hooks from the plugin".to_owned()));
        } else if client.is_installed(&subject.site.machine) {
            let server = findings.iter().find(|finding| finding.part == Part::Server);
            let scope = server.filter(|_| subject.store.is_ok()).map_or(Scope::Project, |server| server.scope);
            let problem = Problem::new("installed, but not connected").with_hint(run_setup(*client, scope));
            // Leaving out one client is a choice; leaving out all is not.
            let diagnosis = if any_connected { Diagnosis::warning } else { Diagnosis::failure };
            diagnoses.push(diagnosis(client.name(), problem));
        }
    }
    if diagnoses.is_empty() {
        let problem = Problem::new("found no coding agent on this machine");
        diagnoses.push(Diagnosis::warning("clients", problem.with_hint("name one with `forge setup --client NAME`")));
    }
    diagnoses
}

fn connected(subject: &Subject<'_>, client: Client, findings: &[Finding]) -> Vec<Diagnosis> {
    let site = &subject.site;
    let scope = findings.iter().find(|it| it.part != Part::Instructions && it.is_there()).map(|it| it.scope);
    let mut sound = Vec::new();
    let mut diagnoses = Vec::new();
    for part in [Part::Server, Part::Hooks, Part::Instructions] {
        let of_part = || findings.iter().filter(|finding| finding.part == part);
        let finding = of_part().find(|it| it.is_there()).or_else(|| of_part().find(|it| Some(it.scope) == scope));
        let Some((finding, Ok(presence))) = finding.map(|finding| (finding, &finding.presence)) else { continue };
        match trouble(site, client, finding, presence) {
            None => sound.push(format!("{part} in `{}`", finding.path)),
            Some(problem) if part == Part::Instructions => diagnoses.push(Diagnosis::warning(client.name(), problem)),
            // Claude Desktop serves one project at a time.
            Some(problem) if part == Part::Server && *presence == Presence::Outdated => {
                diagnoses.push(Diagnosis::warning(client.name(), problem));
            }
            Some(problem) => diagnoses.push(Diagnosis::failure(client.name(), problem)),
        }
    }
    if !sound.is_empty() {
        let has_hooks = findings.iter().any(|finding| finding.part == Part::Hooks);
        diagnoses.insert(0, at_work(subject, client, has_hooks, sound.join(", ")));
    }
    if let [first, ..] = &site.withheld_variables(client)[..] {
        let problem =
            Problem::new(format!("it will not hand the server {}", site.withheld_variables(client).join(", ")));
        diagnoses.push(Diagnosis::warning(
            client.name(),
            problem.with_hint(format!(
                "name `{first}` and any others in the `forge` server's entry, as `forge setup` does in its own"
            )),
        ));
    }
    // The project's files also reach people who do not use this client.
    diagnoses.extend(
        site.obstacle(client)
            .filter(|_| client.is_installed(&site.machine))
            .map(|it| Diagnosis::warning(client.name(), it)),
    );
    diagnoses
}

/// Files prove nothing: a client can ignore them without a word.
fn at_work(subject: &Subject<'_>, client: Client, has_hooks: bool, set_up: String) -> Diagnosis {
    let log = subject.store.as_ref().ok().map(|store| HookLog::of(store.project()));
    let unseen = match log {
        Some(log) if !log.has_served(client) => "has not started the server",
        Some(log) if has_hooks && !log.has_fired(Some(client)) => "has run no hook",
        Some(_) => return Diagnosis::ok(client.name(), set_up),
        None => "has no project",
    };
    let problem = Problem::new(format!("{set_up}; it {unseen} here yet"));
    Diagnosis::warning(client.name(), problem.with_hint(client.hooks_step()))
}

fn trouble(site: &Site, client: Client, finding: &Finding, presence: &Presence) -> Option<Problem> {
    let Finding { path, part, .. } = finding;
    let message = match (presence, part) {
        (Presence::Present, _) => return None,
        (Presence::Customised(command), _) => {
            let is_there = Path::new(command).is_file() || site.machine.find_program(command).is_some();
            let problem = Problem::new(format!("`{path}` runs `{command}`, which cannot be found"));
            return (!is_there).then(|| problem.with_hint("set its `command` to `forge-mcp`"));
        }
        (Presence::NameTaken, _) => return Some(name_taken(path)),
        (Presence::Absent, _) => format!("`{path}` lacks Forge's {part}"),
        (Presence::Outdated, Part::Server) => {
            format!("`{path}` has an old entry, or one for another project or another copy of Forge")
        }
        (Presence::Outdated, Part::Hooks) => format!("`{path}` lacks some of Forge's hooks"),
        (Presence::Outdated, _) => format!("`{path}` has an old or edited form of Forge's {part}"),
    };
    Some(Problem::new(message).with_hint(run_setup(client, finding.scope)))
}

fn run_setup(client: Client, scope: Scope) -> String {
    format!("run `forge setup {}--client {}`", if scope == Scope::User { "--user " } else { "" }, client.name())
}
