//! A GraphQL client for both services: paging, rate limits, retries, and a token that stays secret.

use std::net::IpAddr;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{env, thread};

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use ureq::http::{HeaderMap, HeaderValue, Uri};

use crate::model::text;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const PAUSES: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(3)];
/// A longer rate limit is handed to the caller: a poll sits it out, and a command says when to
/// return.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const UNSTATED_RATE_PAUSE: Duration = Duration::from_secs(60);
const MAX_REPLY_SIZE: u64 = 64 << 20;
const MAX_PAGES: usize = 500;

/// A failure that may be gone on the next try.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct TransientError {
    message: String,
    /// How long the service asked to be left alone.
    pub pause: Option<Duration>,
}

/// The service has no such thing, or hides it from this token.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotFound(String);

/// It has no `Debug`, so that it cannot slip into a message.
pub struct Token {
    pub secret: String,
    /// Where it came from, for the person who must replace it.
    pub source: String,
}

impl Token {
    pub fn from_variable(name: &str) -> Option<Self> {
        let secret = env::var(name).ok()?.trim().to_owned();
        (!secret.is_empty()).then(|| Self { secret, source: name.to_owned() })
    }
}

/// One page of a list.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<T> {
    /// GitHub puts a null where the token may not see an item.
    nodes: Vec<Option<T>>,
    page_info: PageInfo,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PageInfo {
    has_next_page: bool,
    end_cursor: Option<String>,
}

impl<T> Page<T> {
    /// The whole list, if it fits this page.
    pub fn whole(self) -> Option<Vec<T>> {
        (!self.page_info.has_next_page).then(|| self.nodes.into_iter().flatten().collect())
    }
}

pub struct Client {
    service: &'static str,
    /// The operations, with a blank line between them.
    document: &'static str,
    url: Uri,
    token: Token,
    authorization: HeaderValue,
    agent: ureq::Agent,
}

impl Client {
    /// `scheme` goes before the token in the `Authorization` header.
    pub fn new(
        service: &'static str,
        document: &'static str,
        url: &str,
        scheme: &str,
        token: Token,
    ) -> anyhow::Result<Self> {
        let url: Uri =
            url.parse().with_context(|| format!("the address of {service}'s API is no URL"))?;
        let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback =
            host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        ensure!(
            url.scheme_str() == Some("https") || is_loopback,
            "the address of {service}'s API must start with https://, or the token would travel \
             in the clear"
        );
        let mut authorization = HeaderValue::try_from([scheme, &token.secret].concat())
            .with_context(|| {
                format!("{} holds no token: set it to the token alone", token.source)
            })?;
        authorization.set_sensitive(true);
        let config = ureq::Agent::config_builder()
            .timeout_global(Some(REQUEST_TIMEOUT))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback))
            .user_agent(concat!("firegate/", env!("CARGO_PKG_VERSION")));
        Ok(Self { service, document, url, token, authorization, agent: config.build().into() })
    }

    /// Runs an operation that is safe to repeat, and reads the value at `pointer` in its data.
    pub fn ask<T: DeserializeOwned>(
        &self,
        operation: &str,
        variables: &Value,
        pointer: &str,
    ) -> anyhow::Result<T> {
        retrying(|| self.ask_once(operation, variables, pointer))
    }

    /// Every item of the list at `pointer`, which is empty if something on the way there is null.
    pub fn list<T: DeserializeOwned>(
        &self,
        operation: &str,
        mut variables: Value,
        pointer: &str,
    ) -> anyhow::Result<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let Some(page) = self.ask::<Option<Page<T>>>(operation, &variables, pointer)? else {
                return Ok(items);
            };
            items.extend(page.nodes.into_iter().flatten());
            if !page.page_info.has_next_page {
                return Ok(items);
            }
            let cursor = Value::from(page.page_info.end_cursor);
            ensure!(
                variables["after"] != cursor,
                "{} sent the same page of {operation} twice",
                self.service
            );
            variables["after"] = cursor;
        }
        Err(anyhow!("{} has more than {MAX_PAGES} pages of {operation}", self.service))
    }

    pub fn ask_once<T: DeserializeOwned>(
        &self,
        operation: &str,
        variables: &Value,
        pointer: &str,
    ) -> anyhow::Result<T> {
        let is_named = |text: &&str| text.split([' ', '(']).nth(1) == Some(operation);
        let query = self
            .document
            .split("\n\n")
            .find(is_named)
            .with_context(|| format!("no operation {operation}"))?;
        let request = self.agent.post(&self.url).header("Authorization", &self.authorization);
        let body = json!({"query": query, "operationName": operation, "variables": variables});
        let unreachable =
            |error: ureq::Error| self.passing(format!("cannot be reached ({error})"), None);
        let mut response = request.send_json(body).map_err(unreachable)?;
        let bytes = response
            .body_mut()
            .with_config()
            .limit(MAX_REPLY_SIZE)
            .read_to_vec()
            .map_err(unreachable)?;
        let mut reply = serde_json::from_slice(&bytes).unwrap_or(Value::Null);
        self.check(response.status().as_u16(), response.headers(), &reply)?;
        let value = reply["data"].pointer_mut(pointer).map(Value::take).unwrap_or_default();
        serde_json::from_value(value).map_err(|error| {
            anyhow!(
                "{} gave an odd answer to {operation}: {}",
                self.service,
                self.quote(&error.to_string())
            )
        })
    }

    /// Both services report errors under HTTP 200 too, beside partial data that must not be used.
    fn check(&self, status: u16, headers: &HeaderMap, reply: &Value) -> anyhow::Result<()> {
        let errors = reply["errors"].as_array().map_or(&[][..], Vec::as_slice);
        if status == 200 && errors.is_empty() && reply["data"].is_object() {
            return Ok(());
        }
        let messages: Vec<_> =
            errors.iter().chain([reply]).filter_map(|error| error["message"].as_str()).collect();
        let said = if messages.is_empty() {
            format!("HTTP {status}")
        } else {
            self.quote(&messages.join("; "))
        };
        let kinds = errors.iter().flat_map(|error| {
            [&error["type"], &error["extensions"]["code"], &error["extensions"]["type"]]
        });
        let signs: Vec<_> =
            kinds.filter_map(Value::as_str).chain(messages.iter().copied()).collect();
        let signs = signs.join("|").to_lowercase().replace([' ', '_'], "");
        let shows = |words: &[&str]| words.iter().any(|word| signs.contains(word));

        let pause = stated_pause(headers);
        Err(if status == 429 || shows(&["ratelimit"]) || (status == 403 && pause.is_some()) {
            let pause = pause.unwrap_or(UNSTATED_RATE_PAUSE);
            self.passing(
                format!("limits the rate of requests for {}s", pause.as_secs_f32().ceil()),
                Some(pause),
            )
        } else if status == 401 || shows(&["authenticationerror"]) {
            anyhow!(
                "{} refused the token from {} ({said}): a person replaces it",
                self.service,
                self.token.source
            )
        } else if shows(&["notfound"]) {
            NotFound(format!("{}: {said}", self.service)).into()
        } else if status >= 500
            || status == 408
            || (status == 200 && errors.is_empty())
            || shows(&[
                "internalerror",
                "internalservererror",
                "networkerror",
                "timeout",
                "somethingwentwrong",
            ])
        {
            self.passing(format!("failed ({said})"), pause)
        } else {
            anyhow!("{} refused the request: {said}", self.service)
        })
    }

    fn passing(&self, what: String, pause: Option<Duration>) -> anyhow::Error {
        TransientError {
            message: format!("{} {}: try again later", self.service, self.quote(&what)),
            pause,
        }
        .into()
    }

    /// A service's words, which may echo the request.
    fn quote(&self, words: &str) -> String {
        text::clip(&text::plain(&words.replace(&self.token.secret, "[token]")), 400).into_owned()
    }
}

/// Tries again after a passing failure, a few times.
pub fn retrying<T>(mut attempt: impl FnMut() -> anyhow::Result<T>) -> anyhow::Result<T> {
    for least in PAUSES {
        let outcome = attempt();
        let passing =
            outcome.as_ref().err().and_then(|error| error.downcast_ref::<TransientError>());
        match passing.map(|passing| passing.pause.unwrap_or_default().max(least)) {
            Some(pause) if pause <= LONGEST_PAUSE => thread::sleep(pause),
            _ => return outcome,
        }
    }
    attempt()
}

/// Sends something that must not arrive twice. A request that failed may have arrived all the same,
/// so each try first looks for it.
pub fn send_once<T>(
    find: impl Fn() -> anyhow::Result<Option<T>>,
    send: impl Fn() -> anyhow::Result<T>,
) -> anyhow::Result<T> {
    retrying(|| {
        find().map_or_else(|error| Ok(Err(error)), |found| found.map_or_else(&send, Ok).map(Ok))
    })?
}

/// `Retry-After`, or else the time until every spent budget is reset.
fn stated_pause(headers: &HeaderMap) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.trim().parse::<u64>().ok();
    // GitHub counts in seconds, and Linear in milliseconds.
    let budgets = [("", 1_000), ("requests-", 1), ("complexity-", 1), ("endpoint-requests-", 1)];
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    let spent = budgets
        .into_iter()
        .filter(|(name, _)| number(&format!("x-ratelimit-{name}remaining")) == Some(0));
    let resets = spent
        .filter_map(|(name, unit)| number(&format!("x-ratelimit-{name}reset"))?.checked_mul(unit));
    number("retry-after")
        .map(Duration::from_secs)
        .or_else(|| resets.max().map(|reset| Duration::from_millis(reset).saturating_sub(now)))
}
