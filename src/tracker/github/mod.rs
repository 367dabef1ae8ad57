//! GitHub: which repository and token to use, then its issues, pull requests and checks.

mod checks;
mod issues;
mod proposal;
mod pulls;

use std::env;
use std::process::{Command, Stdio};

use anyhow::{Context, bail};
pub use checks::{Checks, CiState};
pub use pulls::{PullRequest, PullState};
use serde::Deserialize;
use serde_json::{Value, json};

use super::graphql::{Client, Token};
use crate::git::{Layout, RemoteUrl};
use crate::policy::Policy;
use crate::policy::settings::TrackerKind;

const PUBLIC_HOST: &str = "github.com";
const CLOUD_VARIABLES: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
const SERVER_VARIABLES: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

pub struct GitHub {
    client: Client,
    owner: String,
    name: String,
}

/// Whether the repository can be reached on GitHub.
pub enum Connection {
    Ready(Box<GitHub>),
    /// No remote points to a GitHub that the user has chosen.
    NoRemote,
    /// The words name the repair.
    NoToken(String),
}

#[derive(Debug, Clone, Deserialize)]
struct Actor {
    login: String,
}

#[derive(Debug, PartialEq)]
struct RepoAddress {
    host: Option<String>,
    owner: String,
    name: String,
}

impl Connection {
    /// The token goes to github.com, or to an address that the user gave: in the environment, in a
    /// trusted config, or by logging in to it with `gh`. A remote alone chooses no host.
    pub fn open(layout: &Layout, policy: &Policy) -> anyhow::Result<Self> {
        let settings = &policy.settings.tracker;
        let mut url = None;
        let mut variable_name = None;
        if settings.kind != TrackerKind::Linear {
            policy.require_trusted("tracker")?;
            url = settings.api_url.clone();
            variable_name = settings.api_key_env.as_deref();
        }
        let url = url.or_else(|| variable("GITHUB_GRAPHQL_URL"));
        let Some(place) = RepoAddress::of(layout, settings.repository.clone())? else {
            return Ok(Self::NoRemote);
        };
        let chosen_host = variable("GH_HOST").map(|host| host.to_lowercase());
        let host = place.host.or(chosen_host.clone()).unwrap_or(PUBLIC_HOST.into());

        let is_cloud = host == PUBLIC_HOST || host.ends_with(".ghe.com");
        let is_chosen = url.is_some() || host == PUBLIC_HOST || chosen_host.as_ref() == Some(&host);
        let variables = match variable_name {
            _ if !is_chosen => Vec::new(),
            Some(name) => vec![name],
            None if is_cloud => CLOUD_VARIABLES.to_vec(),
            // Actions on Enterprise Server gives the address, and a token by the usual name.
            None if url.is_some() => [SERVER_VARIABLES, CLOUD_VARIABLES].concat(),
            None => SERVER_VARIABLES.to_vec(),
        };
        let Some(token) = variables
            .iter()
            .find_map(|name| Token::from_variable(name))
            .or_else(|| stored_login(&host))
        else {
            let repair = |name| {
                format!(
                    "there is no GitHub token: set {name}, or run `gh auth login --hostname \
                     {host}`"
                )
            };
            return Ok(variables.first().map(repair).map_or(Self::NoRemote, Self::NoToken));
        };
        let url = url.unwrap_or_else(|| {
            if is_cloud {
                format!("https://api.{host}/graphql")
            } else {
                format!("https://{host}/api/graphql")
            }
        });
        let client =
            Client::new("GitHub", include_str!("operations.graphql"), &url, "token ", token)?;
        Ok(Self::Ready(Box::new(GitHub { client, owner: place.owner, name: place.name })))
    }

    pub fn required(self) -> anyhow::Result<GitHub> {
        match self {
            Self::Ready(github) => Ok(*github),
            Self::NoRemote => bail!(
                "no remote points to GitHub: add one, set `[tracker] repository`, or for an \
                 Enterprise host set GH_HOST"
            ),
            Self::NoToken(repair) => bail!(repair),
        }
    }
}

impl GitHub {
    /// `owner/name`.
    pub fn repository(&self) -> String {
        format!("{}/{}", self.owner, self.name)
    }

    /// The variables of an operation on this repository.
    fn about(&self, key: &str, value: impl Into<Value>) -> Value {
        let mut variables = self.here();
        variables[key] = value.into();
        variables
    }

    fn here(&self) -> Value {
        json!({"owner": self.owner, "name": self.name})
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// With a token in its environment `gh` would print that one for any host, so it is shown none.
fn stored_login(host: &str) -> Option<Token> {
    let mut gh = Command::new("gh");
    gh.args(["auth", "token", "--hostname", host]).stdin(Stdio::null());
    for name in [CLOUD_VARIABLES, SERVER_VARIABLES].concat() {
        gh.env_remove(name);
    }
    let output = gh.output().ok().filter(|output| output.status.success())?;
    let secret = String::from_utf8(output.stdout).ok()?.trim().to_owned();
    (!secret.is_empty()).then(|| Token { secret, source: "`gh auth login`".into() })
}

impl RepoAddress {
    fn of(layout: &Layout, configured: Option<String>) -> anyhow::Result<Option<Self>> {
        let remote = layout.remote_url()?.and_then(|url| Self::from_url(&url));
        let Some(named) =
            configured.or_else(|| variable("GH_REPO")).or_else(|| variable("GITHUB_REPOSITORY"))
        else {
            return Ok(remote);
        };
        let place = Self::from_path(&named)
            .with_context(|| format!("{named:?} is no repository: write owner/name"))?;
        Ok(Some(Self { host: place.host.or(remote.and_then(|remote| remote.host)), ..place }))
    }

    /// `https://HOST/owner/name.git`, `ssh://git@HOST:22/owner/name` or `git@HOST:owner/name`.
    fn from_url(url: &str) -> Option<Self> {
        let RemoteUrl { host, path } = RemoteUrl::parse(url)?;
        Self::from_path(&format!("{host}/{path}"))
    }

    /// `[HOST/]owner/name`.
    fn from_path(path: &str) -> Option<Self> {
        let path = path.trim_end_matches('/');
        let parts: Vec<_> = path.strip_suffix(".git").unwrap_or(path).split('/').collect();
        let is_name = |part: &&str| {
            !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        let (host, owner, name) = match parts[..] {
            _ if !parts.iter().all(is_name) => return None,
            [owner, name] => (None, owner, name),
            [host, owner, name] => (Some(host.to_lowercase()), owner, name),
            _ => return None,
        };
        // `github.com-work` is the usual alias in an SSH config for a second account.
        let is_public = |host: &str| {
            matches!(host, "ssh.github.com" | "www.github.com") || host.starts_with("github.com-")
        };
        let host = host.map(|host| if is_public(&host) { PUBLIC_HOST.into() } else { host });
        Some(Self { host, owner: owner.to_owned(), name: name.to_owned() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_of_remote_names_its_repository() {
        for url in [
            "https://github.com/acme/library.git",
            "https://user:secret@GitHub.com/acme/library/",
            "git@github.com:acme/library.git",
            "git@github.com-work:acme/library",
            "ssh://git@ssh.github.com:443/acme/library.git",
        ] {
            let place = RepoAddress {
                host: Some(PUBLIC_HOST.into()),
                owner: "acme".into(),
                name: "library".into(),
            };
            assert_eq!(RepoAddress::from_url(url), Some(place), "{url}");
        }
        for url in [
            "/srv/acme/library.git",
            "../a:b/c",
            "file:///acme/library",
            "https://host.test/group/sub/name",
        ] {
            assert_eq!(RepoAddress::from_url(url), None, "{url}");
        }
    }
}
