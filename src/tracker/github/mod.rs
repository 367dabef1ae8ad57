//! GitHub as a tracker and a forge: which repository, address and token to use.

mod checks;
mod issues;
mod pulls;

use serde::Deserialize;
use serde_json::{Value, json};

use super::forge::Account;
use super::graphql::GraphQl;
use super::hosting::{Access, GITHUB, RepoAddress, stored_login};
use super::service::{NoRemote, NoToken};
use crate::git::Layout;
use crate::http::{Client, Token};
use crate::os::variable;
use crate::policy::settings::ForgeKind;

const CLOUD_VARIABLES: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
const SERVER_VARIABLES: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

pub struct GitHub {
    client: GraphQl,
    /// As `owner/name`.
    repository: String,
}

#[derive(Deserialize)]
struct Actor {
    #[serde(rename = "__typename")]
    kind: Option<String>,
    login: String,
}

impl From<Actor> for Account {
    /// As events spell it: an app's name ends in `[bot]`, so that no user can share it.
    fn from(Actor { kind, login }: Actor) -> Self {
        let is_bot = kind.as_deref() == Some("Bot");
        Self::called(if is_bot { format!("{login}[bot]") } else { login }, is_bot)
    }
}

impl GitHub {
    /// The token goes to github.com, or to an address that the user gave: in the environment, in a
    /// trusted config, or by logging in to it with `gh`. A remote alone chooses no host.
    pub fn open(layout: &Layout, access: Access) -> anyhow::Result<Self> {
        let no_remote = || {
            NoRemote(
                "no remote points to GitHub: add one, set `[tracker] repository` to \
                 github.com/OWNER/NAME, or for an Enterprise host set GH_HOST"
                    .into(),
            )
        };
        let named = (access.repository.map(str::to_owned))
            .or_else(|| variable("GH_REPO"))
            .or_else(|| variable("GITHUB_REPOSITORY"));
        let is_named = named.is_some();
        let place = RepoAddress::find(layout, ForgeKind::GitHub, named)?;
        let place = place.filter(|place| is_named || place.host.is_some()).ok_or_else(no_remote)?;
        let url = access.api_url.map(str::to_owned).or_else(|| variable("GITHUB_GRAPHQL_URL"));
        let chosen_host = variable("GH_HOST").map(|host| host.to_lowercase());
        let host = place.host.or(chosen_host.clone()).unwrap_or(GITHUB.into());

        let is_cloud = host == GITHUB || host.ends_with(".ghe.com");
        let is_chosen = url.is_some() || host == GITHUB || chosen_host.as_ref() == Some(&host);
        let all_variables = [SERVER_VARIABLES, CLOUD_VARIABLES].concat();
        let variables = match access.api_key_env {
            _ if !is_chosen => Vec::new(),
            Some(name) => vec![name],
            None if is_cloud => CLOUD_VARIABLES.to_vec(),
            // Actions on Enterprise Server gives the address, and a token by the usual name.
            None if url.is_some() => all_variables.clone(),
            None => SERVER_VARIABLES.to_vec(),
        };
        let token = (variables.iter().find_map(|name| Token::from_variable(name))).or_else(|| {
            stored_login("gh", &["auth", "token", "--hostname", &host], &all_variables)
        });
        let Some(token) = token else {
            let usual = if is_cloud { CLOUD_VARIABLES[0] } else { SERVER_VARIABLES[0] };
            let missing = NoToken(format!(
                "there is no GitHub token: set {}, or run `gh auth login --hostname {host}`",
                access.variable_or(usual)
            ));
            return Err(if is_chosen { missing.into() } else { no_remote().into() });
        };
        let url = url.unwrap_or_else(|| match is_cloud {
            true => format!("https://api.{host}/graphql"),
            false => format!("https://{host}/api/graphql"),
        });
        let client = GraphQl {
            http: Client::new("GitHub", &url, Some(token.sent_as("Authorization", "token ")))?,
            url,
            document: include_str!("operations.graphql"),
            // It takes `actions: read`, and only tells same-named checks of two workflows apart.
            optional: &["workflowRun"],
        };
        Ok(Self { client, repository: place.path })
    }

    /// The variables of an operation on this repository.
    fn about(&self, key: &str, value: impl Into<Value>) -> Value {
        let mut variables = self.here();
        variables[key] = value.into();
        variables
    }

    fn here(&self) -> Value {
        variables_of(&self.repository)
    }
}

fn variables_of(repository: &str) -> Value {
    let (owner, name) = repository.split_once('/').unwrap_or_default();
    json!({"owner": owner, "name": name})
}
