//! Where requests go and with which token. Only the user's environment decides that.

use forge_base::Problem;
use forge_net::ureq::http::Uri;
use forge_net::{Environment, Network, variable};

use super::error::NEW_TOKEN;

const PUBLIC_API: &str = "https://api.github.com";

#[derive(Clone)]
pub struct Settings {
    /// Without a closing slash.
    pub(crate) base: String,
    pub(crate) address: Uri,
    /// The variable's name and its value.
    token: Option<(&'static str, String)>,
    /// Who is to own a new repository.
    pub(crate) owner: Option<String>,
    pub(crate) network: Network,
}

impl Settings {
    pub fn from_environment(environment: Environment<'_>) -> Result<Self, Problem> {
        let first = |names: &[&'static str]| names.iter().find_map(|name| Some((*name, variable(environment, name)?)));
        let base = variable(environment, "GITHUB_API_URL").unwrap_or_else(|| PUBLIC_API.to_owned());
        let base = base.trim_end_matches('/').to_owned();
        // The value is left out of the message, as it can hold a password.
        let address = forge_net::base_address(&base).filter(forge_net::hides_secrets).ok_or_else(|| {
            Problem::new("`GITHUB_API_URL` is not an `https` address without a user name or a query")
                .with_hint("set it to an address such as `https://github.example.org/api/v3`, or unset it")
        })?;
        let is_githubs = address.host().is_some_and(|host| host == "api.github.com" || host.ends_with(".ghe.com"));
        let own = first(&["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"]).filter(|_| !is_githubs);
        Ok(Self {
            address,
            base,
            token: own.or(first(&["GH_TOKEN", "GITHUB_TOKEN"])),
            owner: first(&["GITHUB_OWNER", "GITHUB_USER"]).map(|(_, owner)| owner),
            network: Network::from_environment(environment),
        })
    }

    /// The API's address.
    pub fn base(&self) -> &str {
        &self.base
    }

    /// The host that this API's repositories have in a Git remote.
    pub(crate) fn git_host(&self) -> &str {
        let host = self.address.host().unwrap_or_default();
        host.strip_prefix("api.").unwrap_or(host)
    }

    pub(crate) fn token(&self) -> Result<&str, Problem> {
        match &self.token {
            None => Err(Problem::new("there is no GitHub token").with_hint(NEW_TOKEN)),
            Some((_, token)) if token.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(token),
            Some((name, _)) => {
                Err(Problem::new(format!("`{name}` holds characters that no token has")).with_hint(NEW_TOKEN))
            }
        }
    }

    /// Whether the token may follow a link or a redirect to `url`.
    pub(crate) fn is_own(&self, url: &str) -> bool {
        let origin = |address: &Uri| (address.scheme().cloned(), address.authority().cloned());
        url.parse().is_ok_and(|other| origin(&other) == origin(&self.address))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(url: &str) -> Result<Settings, Problem> {
        Settings::from_environment(&|name| (name == "GITHUB_API_URL").then(|| url.to_owned()))
    }

    #[test]
    fn tokens_come_in_the_order_of_gh() {
        for (api, chosen) in [("", "GH_TOKEN"), ("https://git.example.org/api/v3", "GH_ENTERPRISE_TOKEN")] {
            let environment = |name: &str| match name {
                "GITHUB_API_URL" => Some(api.to_owned()),
                name => name.ends_with("TOKEN").then(|| name.to_owned()),
            };
            assert_eq!(Settings::from_environment(&environment).unwrap().token().unwrap(), chosen);
        }
    }

    #[test]
    fn the_token_travels_only_encrypted_or_on_this_machine_and_stays_with_one_origin() {
        assert!(at("http://git.example.org").is_err() && at("https://me:pw@git.example.org").is_err());
        assert!(at("http://[::1]:80").is_ok());
        let settings = at("https://git.example.org/api/v3/").unwrap();
        assert!(settings.is_own("https://git.example.org/api/v3/repositories/1"));
        for other in ["http://git.example.org/", "https://git.example.org:8443/", "https://git.example.org@a.test/"] {
            assert!(!settings.is_own(other), "{other}");
        }
    }
}
