//! GitLab as a tracker and a forge: which project, address and token to use.

mod issues;
mod requests;

use std::cell::OnceCell;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::forge::Account;
use super::graphql::GraphQl;
use super::hosting::{Access, GITLAB, RepoAddress, stored_login};
use super::service::{NoRemote, NoToken, Time, if_found};
use crate::git::Layout;
use crate::http::{Client, Reply, Request, Token, encode, host_of};
use crate::os::variable;
use crate::policy::settings::ForgeKind;

/// The variables that `glab` reads a token from. The last is too general for us to read.
const TOKEN_VARIABLES: [&str; 3] = ["GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN", "OAUTH_TOKEN"];
const READ: &str = "the scope read_api, and the role Reporter";
const WRITE: &str = "the scope api, and the role Planner or Reporter";

pub struct GitLab {
    client: GraphQl,
    /// The server's address, with no `/api/v4`.
    root: String,
    /// As `group/subgroup/name`.
    project: String,
    myself: OnceCell<Account>,
}

#[derive(Deserialize)]
struct User {
    id: u64,
    username: String,
}

#[derive(Deserialize)]
struct Note {
    id: u64,
    body: String,
    author: User,
    created_at: Time,
    updated_at: Time,
    /// GitLab wrote it, to record a change.
    system: bool,
}

impl From<User> for Account {
    fn from(user: User) -> Self {
        // The names that GitLab gives to the accounts of access tokens and of services.
        let name = &user.username;
        let is_bot = name.contains("_bot")
            && (name.starts_with("project_") || name.starts_with("group_"))
            || name.starts_with("service_account_");
        Self { id: user.id.to_string(), ..Self::called(user.username, is_bot) }
    }
}

/// `https://code.test/gitlab` for `code.test/gitlab` and for its API's address.
fn root_of(address: &str) -> String {
    let scheme = if address.contains("://") { "" } else { "https://" };
    format!("{scheme}{}", address.trim_end_matches('/').trim_end_matches("/api/v4"))
}

impl GitLab {
    /// A token in a variable belongs to one server: the one that the user named, else gitlab.com. A
    /// remote alone chooses no other. `is_jobs` asks for the project of the CI job that is running.
    pub fn open(layout: &Layout, access: Access, is_jobs: bool) -> anyhow::Result<Self> {
        let no_remote = || {
            NoRemote(
                "no remote points to GitLab: add one, set `[tracker] repository`, or for your own \
                 server set GITLAB_HOST"
                    .into(),
            )
        };
        let named = (access.repository.map(str::to_owned))
            .or_else(|| variable("CI_MERGE_REQUEST_PROJECT_PATH"))
            .or_else(|| variable("CI_PROJECT_PATH"));
        let is_named = named.is_some();
        let place = RepoAddress::find(layout, ForgeKind::GitLab, named)?.ok_or_else(no_remote)?;
        let jobs_server = variable("CI_API_V4_URL").map(|url| root_of(&url));
        let users_server = variable("GITLAB_HOST").map(|host| root_of(&host));
        let chosen = access.api_url.map(root_of).or(users_server).or(jobs_server.clone());
        let root = match (access.api_url, place.host.as_deref()) {
            (None, _) if is_jobs && jobs_server.is_some() => jobs_server.clone(),
            (None, Some(GITLAB)) => Some(root_of(GITLAB)),
            (None, None) if is_named => chosen.clone().or(Some(root_of(GITLAB))),
            _ => chosen.clone(),
        };
        let root = root.ok_or_else(no_remote)?;
        let host = host_of(&root).unwrap_or_default();

        let is_tokens_server = host_of(chosen.as_deref().unwrap_or(GITLAB)).as_ref() == Some(&host);
        let variables = access.api_key_env.map_or(TOKEN_VARIABLES[..2].to_vec(), |name| vec![name]);
        let of_job = || {
            let token = Token::from_variable("CI_JOB_TOKEN")?.sent_as("JOB-TOKEN", "");
            Some(token).filter(|_| is_jobs && jobs_server.as_ref() == Some(&root))
        };
        let arguments = ["config", "get", "token", "--host", &host];
        let token = (variables.iter().find_map(|name| Token::from_variable(name)))
            .filter(|_| is_tokens_server)
            .or_else(of_job)
            .or_else(|| stored_login("glab", &arguments, &TOKEN_VARIABLES))
            .ok_or_else(|| {
                NoToken(format!(
                    "there is no GitLab token for {host}: set {}, or run `glab auth login \
                     --hostname {host}`",
                    access.variable_or(TOKEN_VARIABLES[0])
                ))
            })?;

        // A server under `https://HOST/gitlab` has that folder in its remotes too.
        let folder = root.splitn(4, '/').nth(3).map(|folder| format!("{folder}/"));
        let project = folder.and_then(|folder| place.path.strip_prefix(&folder).map(str::to_owned));
        let client = GraphQl {
            http: Client::new("GitLab", &root, Some(token))?,
            url: format!("{root}/api/graphql"),
            document: include_str!("operations.graphql"),
            optional: &[],
        };
        Ok(Self { client, root, project: project.unwrap_or(place.path), myself: OnceCell::new() })
    }

    fn url_in(&self, project: &str, rest: &str) -> String {
        format!("{}/api/v4/projects/{}{rest}", self.root, encode(project))
    }

    fn url(&self, rest: &str) -> String {
        self.url_in(&self.project, rest)
    }

    fn get<T: DeserializeOwned>(&self, url: String) -> anyhow::Result<T> {
        self.client.http.ask(&Request::get(url).needs(READ))
    }

    /// By page number: the `Link` header of a server behind a proxy may name an inner host.
    fn list<T: DeserializeOwned>(&self, request: Request) -> anyhow::Result<Vec<T>> {
        let first = request.query("per_page", 100).needs(READ);
        let next = |page: &Reply| Some(first.clone().query("page", page.header("x-next-page")?));
        self.client.http.list(&first, "", next)
    }

    /// What people wrote under the issue or merge request at `url`, oldest first.
    fn notes(&self, url: &str) -> anyhow::Result<Vec<Note>> {
        let notes: Vec<Note> =
            self.list(Request::get(format!("{url}/notes")).query("sort", "asc"))?;
        Ok(notes.into_iter().filter(|note| !note.system).collect())
    }

    fn myself(&self) -> anyhow::Result<&Account> {
        if let Some(account) = self.myself.get() {
            return Ok(account);
        }
        let user: User = self.get(format!("{}/api/v4/user", self.root))?;
        Ok(self.myself.get_or_init(|| user.into()))
    }

    /// The number of the account's role in the project; 0 for a stranger.
    fn access_level(&self, account: &Account) -> anyhow::Result<u64> {
        let member =
            if_found(self.get::<Value>(self.url(&format!("/members/all/{}", account.id))))?;
        Ok(member.and_then(|member| member["access_level"].as_u64()).unwrap_or(0))
    }

    fn description(&self) -> anyhow::Result<String> {
        Ok(format!("GitLab project {}, as {}", self.project, self.myself()?.login))
    }
}
