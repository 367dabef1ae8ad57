//! A client that is bound to one origin: nothing that a reply says can send it anywhere else.

use std::fs;
use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::{self, HeaderMap, HeaderValue, Method, Uri};
use ureq::tls::{PemItem, RootCerts, TlsConfig};

use super::failure::{Forbidden, NotFound, TransientError, messages, stated_pause};
use super::retry::retrying;
use super::token::Token;
use crate::model::text;
use crate::os;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const UNSTATED_RATE_PAUSE: Duration = Duration::from_secs(60);
const MAX_REPLY_SIZE: u64 = 64 << 20;
const MAX_PAGES: usize = 500;
const MAX_REDIRECTS: usize = 5;
const MAX_QUOTE: usize = 400;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub struct Client {
    service: &'static str,
    /// The scheme, the host and the port.
    origin: String,
    token: Option<Token>,
    /// What no message may show, each with the word that stands in for it.
    secrets: Vec<(String, &'static str)>,
    agent: ureq::Agent,
}

#[derive(Clone)]
pub struct Request {
    method: Method,
    url: String,
    headers: Vec<(&'static str, String)>,
    body: Option<String>,
    /// The permission that it takes, for the message if that is lacking.
    needs: &'static str,
}

pub struct Reply {
    pub status: u16,
    headers: HeaderMap,
    /// Null if there is none, or if it is not JSON.
    pub body: Value,
}

/// `text` as one part of a path or a query.
pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// The host of an address that may lack its scheme, in lower case.
pub fn host_of(address: &str) -> Option<String> {
    let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
    Some(rest.split('/').next()?.parse::<Uri>().ok()?.host()?.to_lowercase())
}

/// `None` for an address with a user name in it, which could disguise the host.
fn origin_of(url: &str) -> Option<String> {
    let url: Uri = url.parse().ok()?;
    let scheme = url.scheme_str()?;
    let authority = url.authority().filter(|authority| !authority.as_str().contains('@'))?;
    let port = authority.port_u16().unwrap_or(if scheme == "https" { 443 } else { 80 });
    Some(format!("{scheme}://{}:{port}", authority.host().to_lowercase()))
}

/// The certificates in `SSL_CERT_FILE`, for a server with a private authority, else the usual ones.
fn roots() -> anyhow::Result<RootCerts> {
    let Some(file) = os::variable("SSL_CERT_FILE") else { return Ok(RootCerts::WebPki) };
    let pem = fs::read(&file).with_context(|| format!("cannot read SSL_CERT_FILE, {file}"))?;
    Ok(RootCerts::from(ureq::tls::parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    })))
}

impl Request {
    pub fn get(url: impl Into<String>) -> Self {
        Self { method: Method::GET, url: url.into(), headers: Vec::new(), body: None, needs: "" }
    }

    pub fn post(url: impl Into<String>, json: impl ToString) -> Self {
        let request = Self { method: Method::POST, body: Some(json.to_string()), ..Self::get(url) };
        request.header("Content-Type", "application/json")
    }

    pub fn put(url: impl Into<String>, json: impl ToString) -> Self {
        Self { method: Method::PUT, ..Self::post(url, json) }
    }

    pub fn query(mut self, name: &str, value: impl ToString) -> Self {
        let joint = if self.url.contains('?') { '&' } else { '?' };
        self.url += &format!("{joint}{name}={}", encode(&value.to_string()));
        self
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        self.headers.push((name, value.to_string()));
        self
    }

    pub fn needs(self, permission: &'static str) -> Self {
        Self { needs: permission, ..self }
    }

    /// The same request at an address that a reply gave.
    pub fn at(&self, url: &str) -> Self {
        Self { url: url.to_owned(), ..self.clone() }
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().filter(|value| !value.is_empty())
    }
}

impl Client {
    /// A client for the origin of `url`. `service` is what messages call it.
    pub fn new(service: &'static str, url: &str, token: Option<Token>) -> anyhow::Result<Self> {
        let origin = origin_of(url).with_context(|| {
            format!("the address of {service} is no URL: write it as https://HOST/PATH")
        })?;
        let host = host_of(url).unwrap_or_default();
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
        let is_loopback = host == "localhost" || address.is_ok_and(|address| address.is_loopback());
        let is_encrypted = origin.starts_with("https:");
        ensure!(
            is_encrypted || is_loopback,
            "the address of {service} must start with https://, or its secret would travel in the \
             clear"
        );
        if let Some(token) = &token {
            ensure!(
                HeaderValue::try_from(token.header_value()).is_ok(),
                "{} holds no token: set it to the token alone",
                token.source
            );
        }
        let roots = if is_encrypted { roots()? } else { RootCerts::WebPki };
        let config = ureq::Agent::config_builder()
            .timeout_global(Some(REQUEST_TIMEOUT))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback))
            .tls_config(TlsConfig::builder().root_certs(roots).build())
            .accept("application/json")
            .user_agent(concat!("firegate/", env!("CARGO_PKG_VERSION")));
        let secrets = token.iter().flat_map(Token::spellings).map(|it| (it, "[token]")).collect();
        Ok(Self { service, origin, token, secrets, agent: config.build().into() })
    }

    /// The same, with `secret` kept out of every message.
    pub fn hiding(mut self, secret: &str) -> Self {
        self.secrets.push((secret.to_owned(), "[hidden]"));
        self
    }

    /// Sends a request that is safe to repeat, and reads its answer.
    pub fn ask<T: DeserializeOwned>(&self, request: &Request) -> anyhow::Result<T> {
        retrying(|| self.ask_once(request))
    }

    pub fn ask_once<T: DeserializeOwned>(&self, request: &Request) -> anyhow::Result<T> {
        self.read(self.json(request)?.body)
    }

    /// Every item of a list. `items` points at them in the body of a page, and `next` makes the
    /// request for the page after it.
    pub fn list<T: DeserializeOwned>(
        &self,
        first: &Request,
        items: &str,
        next: impl Fn(&Reply) -> Option<Request>,
    ) -> anyhow::Result<Vec<T>> {
        self.pages(first.clone(), |request| {
            let mut reply = self.json(request)?;
            let following = next(&reply);
            let page = reply.body.pointer_mut(items).map(Value::take).unwrap_or_default();
            Ok((self.read(page)?, following))
        })
    }

    /// Reads pages until `fetch`, which is retried, names no further one.
    pub fn pages<T>(
        &self,
        mut request: Request,
        fetch: impl Fn(&Request) -> anyhow::Result<(Vec<T>, Option<Request>)>,
    ) -> anyhow::Result<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..MAX_PAGES {
            let (page, next) = retrying(|| fetch(&request))?;
            items.extend(page);
            let Some(next) = next else { return Ok(items) };
            ensure!(
                next.url != request.url || next.body != request.body,
                "{} sent the same page twice",
                self.service
            );
            request = next;
        }
        bail!("{} has a list of more than {MAX_PAGES} pages", self.service)
    }

    pub fn read<T: DeserializeOwned>(&self, value: Value) -> anyhow::Result<T> {
        serde_json::from_value(value).map_err(|error| {
            anyhow!("{} gave an odd answer: {}", self.service, self.quote(&error.to_string()))
        })
    }

    /// A proxy in trouble answers 200 with nothing, or with a page of HTML. That is no empty list.
    fn json(&self, request: &Request) -> anyhow::Result<Reply> {
        let reply = self.send(request)?;
        if reply.body.is_null() && reply.status != 204 {
            return Err(self.transient("gave an empty answer", None));
        }
        Ok(reply)
    }

    /// Sends the request once, and fails unless its status is one of success.
    pub fn send(&self, request: &Request) -> anyhow::Result<Reply> {
        let reply = self.exchange(request)?;
        // Jira serves a token that it does not accept as it would a stranger: with empty lists.
        let login = reply.header("x-seraph-loginreason").unwrap_or_default();
        match reply.status {
            _ if login.contains("FAILED") || login.contains("DENIED") => {
                Err(self.failure(401, request, &reply))
            }
            200..300 => Ok(reply),
            status => Err(self.failure(status, request, &reply)),
        }
    }

    /// Sends the request once, and returns the reply whatever its status.
    pub fn exchange(&self, request: &Request) -> anyhow::Result<Reply> {
        let mut reply = self.transmit(request)?;
        for _ in 0..MAX_REDIRECTS {
            let is_moved = (300..400).contains(&reply.status) && request.method == Method::GET;
            let Some(place) = reply.header("location").filter(|_| is_moved) else { break };
            let origin = if place.starts_with('/') { self.origin.as_str() } else { "" };
            reply = self.transmit(&request.at(&[origin, place].concat()))?;
        }
        Ok(reply)
    }

    fn transmit(&self, request: &Request) -> anyhow::Result<Reply> {
        ensure!(
            origin_of(&request.url).as_ref() == Some(&self.origin),
            "{} points away from {}, and its token goes nowhere else: a person checks the address",
            self.service,
            self.origin
        );
        let mut head = http::Request::builder().method(&request.method).uri(&request.url);
        let token = self.token.iter().map(|token| (token.header, token.header_value()));
        for (name, value) in request.headers.iter().cloned().chain(token) {
            head = head.header(name, value);
        }
        let run = || -> Result<Reply, ureq::Error> {
            let response = match &request.body {
                Some(body) => self.agent.run(head.body(body.as_str())?),
                None => self.agent.run(head.body(())?),
            };
            let (parts, mut body) = response?.into_parts();
            let bytes = body.with_config().limit(MAX_REPLY_SIZE).read_to_vec()?;
            let body = serde_json::from_slice(&bytes).unwrap_or_default();
            Ok(Reply { status: parts.status.as_u16(), headers: parts.headers, body })
        };
        run().map_err(|error| match error.to_string() {
            // Waiting does not mend this one.
            cause if cause.contains("invalid peer certificate") => anyhow!(
                "{} is not trusted ({}): check its address, or set SSL_CERT_FILE to the \
                 certificate of its authority",
                self.service,
                self.quote(&cause)
            ),
            cause => self.transient(&format!("cannot be reached ({cause})"), None),
        })
    }

    /// The error for a reply that means `status`. GraphQL reports failures under other statuses.
    pub fn failure(&self, status: u16, request: &Request, reply: &Reply) -> anyhow::Error {
        let service = self.service;
        let said = Some(self.quote(&messages(&reply.body).join("; ")))
            .filter(|said| !said.is_empty())
            .unwrap_or_else(|| format!("HTTP {}", reply.status));
        let pause = stated_pause(&reply.headers);
        let is_limited = status == 429 || (status == 403 && pause.is_some());
        match (status, &self.token) {
            _ if is_limited => {
                let pause = pause.unwrap_or(UNSTATED_RATE_PAUSE);
                let seconds = pause.as_secs_f32().ceil();
                self.transient(&format!("limits the rate of requests for {seconds}s"), Some(pause))
            }
            (408 | 500.., _) => self.transient(&format!("failed ({said})"), pause),
            (401, Some(Token { source, .. })) => {
                anyhow!("{service} refused the token from {source} ({said}): a person replaces it")
            }
            (403, Some(Token { source, .. })) => {
                let needs = Some(request.needs).filter(|needs| !needs.is_empty());
                Forbidden(format!(
                    "{service} does not let the token from {source} do this ({said}): it needs {}",
                    needs.unwrap_or("more permissions")
                ))
                .into()
            }
            (404, _) => NotFound(format!("{service}: {said}")).into(),
            (300..=399, _) => anyhow!("{service} has moved ({said}): a person mends its address"),
            _ => anyhow!("{service} refused the request: {said}"),
        }
    }

    pub fn transient(&self, what: &str, pause: Option<Duration>) -> anyhow::Error {
        let message = format!("{} {}: try again later", self.service, self.quote(what));
        TransientError { message, pause }.into()
    }

    /// A service's words, which may echo the request.
    fn quote(&self, words: &str) -> String {
        let hide =
            |words: String, (secret, stand_in): &(String, &str)| words.replace(secret, stand_in);
        let words = self.secrets.iter().fold(words.to_owned(), hide);
        text::clip(&text::plain(&words), MAX_QUOTE).into_owned()
    }
}
