//! The repository that a project's Git remote names. A remote gives an owner and a name, and never a host to call.

use std::fmt;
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
        let listed = project.repository().map(|git| git.run(&["remote", "-v"])).transpose()?.unwrap_or_default();
        Ok(Self::among(&String::from_utf8_lossy(&listed), settings.git_host()))
    }

    /// `origin` if it is on GitHub, else the first that is.
    fn among(listed: &str, own_host: &str) -> Self {
        let mut remotes: Vec<(&str, &str)> = listed.lines().filter_map(|line| line.split_once('\t')).collect();
        remotes.sort_by_key(|(name, _)| *name != "origin");
        let is_github = |host: &str| PUBLIC_HOSTS.iter().chain([&own_host]).any(|it| it.eq_ignore_ascii_case(host));
        let mut named = remotes.iter().filter_map(|(_, url)| parse(url.split(' ').next()?));
        match named.find(|(host, _)| is_github(host)) {
            Some((_, repo)) => Self::Named(repo),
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
        Remote::among(listed, "git.example.org").repo().ok().map(Repo::to_string)
    }

    #[test]
    fn a_remote_counts_in_any_spelling_if_it_is_on_github() {
        for url in [
            "https://github.com/acme/shop.git",
            "https://me:secret@GitHub.com/acme/shop/",
            "git@github.com:acme/shop.git",
            "ssh://git@ssh.github.com:443/acme/shop",
            "git@git.example.org:acme/shop",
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
    fn origin_comes_first() {
        let listed = "base\tgit@github.com:acme/shop (fetch)\norigin\tgit@github.com:me/shop (fetch)";
        assert_eq!(repo(listed).as_deref(), Some("me/shop"));
    }
}
