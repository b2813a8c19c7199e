//! The repository that a project's Git remote names. A remote gives an owner and a name, and never a host to call.

use std::fmt;
use std::process::{Command, Stdio};
use std::str::FromStr;

use forge_base::Problem;
use forge_store::Project;

use super::settings::Settings;

const PUBLIC_HOSTS: [&str; 3] = ["github.com", "www.github.com", "ssh.github.com"];

/// Both parts are safe in a URL's path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repo {
    pub(crate) owner: String,
    pub(crate) name: String,
}

impl FromStr for Repo {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('/').filter(|(owner, name)| is_name(owner) && is_name(name));
        let (owner, name) = parts.ok_or("it must have the form OWNER/NAME")?;
        Ok(Self { owner: owner.to_owned(), name: name.to_owned() })
    }
}

impl fmt::Display for Repo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

pub(crate) fn is_name(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    text.len() <= 100 && text.bytes().all(is_allowed) && !text.trim_matches('.').is_empty()
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Remote {
    Absent,
    /// There are remotes, but none on this host.
    Foreign(String),
    Named(Repo),
}

impl Remote {
    pub(crate) fn of(project: &Project, settings: &Settings) -> Result<Self, Problem> {
        let Some(git) = project.repository() else { return Ok(Self::Absent) };
        let listed = git.run(&["remote", "-v"])?;
        // `gh repo set-default` writes it. Git fails if there is none.
        let resolved = git.run(&["config", "--get-regexp", r"^remote\..*\.gh-resolved$"]).unwrap_or_default();
        let host = settings.git_host();
        Ok(Self::among(&String::from_utf8_lossy(&listed), &String::from_utf8_lossy(&resolved), host, &ssh_host))
    }

    /// Of the remotes on the API's host: the one that `gh` was told to use, else `origin`, else the first.
    fn among(listed: &str, resolved: &str, own_host: &str, ssh_host: &dyn Fn(&str) -> Option<String>) -> Self {
        let choice =
            |name: &str| resolved.lines().find_map(|line| line.strip_prefix(&format!("remote.{name}.gh-resolved ")));
        let mut remotes: Vec<(&str, &str)> = listed.lines().filter_map(|line| line.split_once('\t')).collect();
        remotes.sort_by_key(|(name, _)| (choice(name).is_none(), *name != "origin"));
        let hosts = if own_host == PUBLIC_HOSTS[0] { &PUBLIC_HOSTS[..] } else { &[own_host][..] };
        let is_own = |host: &str| hosts.iter().any(|own| own.eq_ignore_ascii_case(host));
        let on_own_host = |(name, url): &(&str, &str)| {
            let url = url.split(' ').next()?;
            let (host, repo) = parse(url)?;
            let is_ssh = url.starts_with("ssh://") || !url.contains("://");
            let is_there = is_own(host) || is_ssh && ssh_host(host).is_some_and(|real| is_own(&real));
            is_there.then(|| choice(name).and_then(|named| named.parse().ok()).unwrap_or(repo))
        };
        match remotes.iter().find_map(on_own_host) {
            Some(repo) => Self::Named(repo),
            None if remotes.is_empty() => Self::Absent,
            None => Self::Foreign(own_host.to_owned()),
        }
    }

    pub(crate) fn repo(&self) -> Result<&Repo, Problem> {
        match self {
            Self::Absent => Err(Problem::new("the project has no Git remote")
                .with_hint("add one with `git remote add origin URL`, or pass `--repo OWNER/NAME`")),
            Self::Foreign(host) => Err(Problem::new(format!("no Git remote names a repository on {host}"))
                .with_hint("pass `--repo OWNER/NAME`; for GitHub Enterprise, set GITHUB_API_URL")),
            Self::Named(repo) => Ok(repo),
        }
    }
}

/// The host that an alias in the user's SSH settings stands for. `ssh -G` connects nowhere.
fn ssh_host(alias: &str) -> Option<String> {
    let alias = Some(alias).filter(|alias| is_name(alias) && !alias.starts_with('-'))?;
    let settings = Command::new("ssh").args(["-G", alias]).stdin(Stdio::null()).output().ok()?.stdout;
    String::from_utf8_lossy(&settings).lines().find_map(|line| line.strip_prefix("hostname ")).map(str::to_owned)
}

/// Takes `scheme://user@host:port/path` and `user@host:path`.
fn parse(url: &str) -> Option<(&str, Repo)> {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':')?,
    };
    let host = authority.rsplit('@').next()?.split(':').next()?;
    let path = path.trim_matches('/');
    Some((host, path.strip_suffix(".git").unwrap_or(path).parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repo(listed: &str) -> Option<String> {
        chosen(listed, "", "github.com")
    }

    fn chosen(listed: &str, resolved: &str, host: &str) -> Option<String> {
        let ssh_host = |alias: &str| (alias == "work").then(|| "github.com".to_owned());
        Remote::among(listed, resolved, host, &ssh_host).repo().ok().map(Repo::to_string)
    }

    #[test]
    fn a_remote_counts_in_any_spelling_if_it_is_on_github() {
        for url in [
            "https://github.com/acme/shop.git",
            "https://me:secret@GitHub.com/acme/shop/",
            "git@github.com:acme/shop.git",
            "ssh://git@ssh.github.com:443/acme/shop",
            "git@work:acme/shop",
        ] {
            assert_eq!(repo(&format!("origin\t{url} (fetch)")).as_deref(), Some("acme/shop"), "{url}");
        }
        for url in [
            "https://github.com.a.test/acme/shop",
            "https://github.com@a.test/acme/shop",
            "https://github.com/acme/..",
            "https://github.com/acme/shop?x=1",
            "https://github.com/acme/shop/more",
            "C:/work/shop",
        ] {
            assert_eq!(repo(&format!("origin\t{url} (fetch)")), None, "{url}");
        }
    }

    #[test]
    fn only_the_apis_own_host_counts() {
        let listed = "origin\tgit@github.com:me/shop (fetch)";
        assert_eq!(chosen(listed, "", "git.example.org"), None);
        let listed = format!("{listed}\nwork\thttps://git.example.org/acme/shop (fetch)");
        assert_eq!(chosen(&listed, "", "git.example.org").as_deref(), Some("acme/shop"));
    }

    #[test]
    fn the_choice_of_gh_comes_first_and_then_origin() {
        let listed = "base\tgit@github.com:acme/shop (fetch)\norigin\tgit@github.com:me/shop (fetch)";
        assert_eq!(repo(listed).as_deref(), Some("me/shop"));
        for resolved in ["remote.base.gh-resolved base", "remote.origin.gh-resolved acme/shop"] {
            assert_eq!(chosen(listed, resolved, "github.com").as_deref(), Some("acme/shop"));
        }
    }
}
