//! Bitbucket Cloud as a forge.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::forge::{Account, Check, Checks, Forge, PullRequest, PullState, Remark};
use super::hosting::{Access, BITBUCKET, RepoAddress};
use super::service::{NoRemote, NoToken, Time, if_found};
use crate::git::Layout;
use crate::http::{Client, Request, Token, encode};
use crate::os::variable;
use crate::policy::settings::ForgeKind;

const API_URL: &str = "https://api.bitbucket.org/2.0";
const TOKEN_VARIABLE: &str = "BITBUCKET_TOKEN";
/// The most that a list of pull requests takes. Other lists take 100.
const PAGE_SIZE: u32 = 50;

const READ_PULLS: &str = "the scope read:pullrequest:bitbucket";
const READ_REPOSITORY: &str = "the scope read:repository:bitbucket";
const READ_USER: &str = "the scope read:user:bitbucket, which only a person's API token has";
const ADMINISTER: &str = "to administer the repository";

pub struct Bitbucket {
    http: Client,
    url: String,
    /// As `workspace/name`.
    repository: String,
}

#[derive(Deserialize)]
struct User {
    r#type: String,
    uuid: String,
    account_id: Option<String>,
    display_name: Option<String>,
}

#[derive(Deserialize)]
struct Pull {
    id: u64,
    title: String,
    state: String,
    #[serde(default)]
    draft: bool,
    #[serde(default)]
    summary: Value,
    links: Value,
    source: Value,
    created_on: Time,
    author: Option<User>,
    closed_by: Option<User>,
}

#[derive(Deserialize)]
struct Status {
    key: String,
    name: Option<String>,
    state: String,
    url: Option<String>,
}

#[derive(Deserialize)]
struct Comment {
    content: Value,
    user: Option<User>,
    #[serde(default)]
    deleted: bool,
    /// It belongs to a review that has not been sent.
    #[serde(default)]
    pending: bool,
}

impl From<User> for Account {
    /// Anyone can take another's nickname, so a config names an account by its id.
    fn from(user: User) -> Self {
        let login = user.account_id.unwrap_or_else(|| user.uuid.clone());
        let name = user.display_name.unwrap_or_else(|| login.clone());
        Self { id: user.uuid, name, login, is_bot: user.r#type != "user" }
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

impl From<Pull> for PullRequest {
    fn from(pull: Pull) -> Self {
        let state = match pull.state.as_str() {
            "MERGED" => PullState::Merged,
            "DECLINED" | "SUPERSEDED" => PullState::Closed,
            _ => PullState::Open,
        };
        Self {
            number: pull.id,
            title: pull.title,
            body: text(&pull.summary["raw"]),
            url: text(&pull.links["html"]["href"]),
            state,
            is_draft: pull.draft,
            branch: text(&pull.source["branch"]["name"]),
            head: text(&pull.source["commit"]["hash"]),
            head_repository: pull.source["repository"]["full_name"].as_str().map(str::to_owned),
            labels: Vec::new(),
            opened_at: pull.created_on.0,
            author: pull.author.map(Account::from),
            merged_by: pull.closed_by.filter(|_| state == PullState::Merged).map(Account::from),
            is_conflicting: false,
        }
    }
}

impl Bitbucket {
    /// A person's API token goes with their address in `BITBUCKET_EMAIL`; an access token goes
    /// alone.
    pub fn open(layout: &Layout, access: Access) -> anyhow::Result<Self> {
        let named =
            access.repository.map(str::to_owned).or_else(|| variable("BITBUCKET_REPO_FULL_NAME"));
        let is_named = named.is_some();
        let place = RepoAddress::find(layout, ForgeKind::Bitbucket, named)?
            .filter(|place| is_named || place.host.as_deref() == Some(BITBUCKET))
            .ok_or_else(|| {
                NoRemote("no remote points to bitbucket.org: set `[forge] repository`".into())
            })?;
        let token = Token::from_variable(access.api_key_env.unwrap_or(TOKEN_VARIABLE));
        let token = token.ok_or_else(|| {
            NoToken(format!(
                "there is no Bitbucket token: set {}, and for an API token BITBUCKET_EMAIL too",
                access.variable_or(TOKEN_VARIABLE)
            ))
        })?;
        let url = access.api_url.unwrap_or(API_URL).trim_end_matches('/').to_owned();
        let token = token.of_user(variable("BITBUCKET_EMAIL"));
        Ok(Self { http: Client::new("Bitbucket", &url, Some(token))?, url, repository: place.path })
    }

    fn pulls(&self, rest: &str) -> Request {
        let url = format!("{}/repositories/{}/pullrequests{rest}", self.url, self.repository);
        Request::get(url).needs(READ_PULLS)
    }

    fn list<T: DeserializeOwned>(&self, request: Request) -> anyhow::Result<Vec<T>> {
        let first = request.query("pagelen", PAGE_SIZE);
        self.http.list(&first, "/values", |page| Some(first.at(page.body["next"].as_str()?)))
    }

    fn myself(&self) -> anyhow::Result<Account> {
        let request = Request::get(format!("{}/user", self.url)).needs(READ_USER);
        self.http.ask::<User>(&request).map(Account::from)
    }
}

impl Forge for Bitbucket {
    fn repository(&self) -> &str {
        &self.repository
    }

    fn pull_request(&self, number: u64) -> anyhow::Result<PullRequest> {
        self.http.ask::<Pull>(&self.pulls(&format!("/{number}"))).map(PullRequest::from)
    }

    fn open_pull_requests(&self) -> anyhow::Result<Vec<PullRequest>> {
        let pulls: Vec<Pull> = self.list(self.pulls("").query("state", "OPEN"))?;
        Ok(pulls.into_iter().map(PullRequest::from).collect())
    }

    fn own_id(&self) -> anyhow::Result<String> {
        Ok(self.myself()?.id)
    }

    /// A commit has one status for each key, which a new run replaces.
    fn checks(&self, pull: &PullRequest) -> anyhow::Result<Checks> {
        let repository = pull.head_repository.as_ref().unwrap_or(&self.repository);
        let commit = encode(&pull.head);
        let url = format!("{}/repositories/{repository}/commit/{commit}/statuses", self.url);
        let mut checks = Checks::default();
        for status in self.list::<Status>(Request::get(url).needs(READ_REPOSITORY))? {
            let name = status.name.filter(|name| !name.is_empty()).unwrap_or(status.key);
            checks.add(Check { name, result: status.state, url: status.url });
        }
        Ok(checks)
    }

    fn has_conflicts(&self, pull: &PullRequest) -> anyhow::Result<bool> {
        let request = self.pulls(&format!("/{}/conflicts", pull.number)).needs(READ_REPOSITORY);
        let page: Value = if_found(self.http.ask(&request))?.unwrap_or_default();
        Ok(page["values"].as_array().is_some_and(|files| !files.is_empty()))
    }

    fn remarks(&self, number: u64) -> anyhow::Result<Vec<Remark>> {
        let comments: Vec<Comment> = self.list(self.pulls(&format!("/{number}/comments")))?;
        let shown = comments.into_iter().filter(|comment| !comment.deleted && !comment.pending);
        let remark = |comment: Comment| {
            Some(Remark { author: comment.user?.into(), body: text(&comment.content["raw"]) })
        };
        Ok(shown.filter_map(remark).collect())
    }

    fn is_writer(&self, account: &Account) -> anyhow::Result<bool> {
        let (workspace, name) = self.repository.split_once('/').unwrap_or_default();
        let url = format!("{}/workspaces/{workspace}/permissions/repositories/{name}", self.url);
        let request = Request::get(url).query("q", r#"permission>"read""#).needs(ADMINISTER);
        Ok(self.list::<Value>(request)?.iter().any(|grant| {
            grant["user"]["uuid"] == account.id.as_str() && grant["permission"] != "read"
        }))
    }

    fn check_access(&self) -> anyhow::Result<String> {
        let url = format!("{}/repositories/{}", self.url, self.repository);
        self.http.ask::<Value>(&Request::get(url).needs(READ_REPOSITORY))?;
        self.http.ask::<Value>(&self.pulls(""))?;
        let Account { name, login, .. } = self.myself()?;
        Ok(format!("Bitbucket repository {}, as {name} ({login})", self.repository))
    }
}
