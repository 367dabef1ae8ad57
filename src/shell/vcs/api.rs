//! `gh api` and `glab api`, which can do through REST and GraphQL whatever the tools do by name.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::options::{doubt_unlisted, follow_options};
use crate::model::{Act, RunKind};
use crate::shell::command::Stream;
use crate::shell::programs::Invocation;
use crate::shell::programs::options::{self, Args, Syntax};
use crate::shell::table::{lists, option_lists};
use crate::shell::word::Word;

const OPTIONS: Syntax = Syntax::new(option_lists::GH_API_OWN);

/// A request's parameters. Nested ones go by their outer name: `labels[]=a` is `labels`.
pub struct Fields(Vec<(String, Word)>);

impl Fields {
    fn of(call: &mut Invocation, args: &Args, query: &str) -> Self {
        let mut fields = Self(Vec::new());
        for (name, value) in query.split('&').filter_map(|pair| pair.split_once('=')) {
            fields.add(name, Word::literal(percent_decode_str(value).decode_utf8_lossy()));
        }
        for option in args.options.iter().filter(|option| option.is("-f") || option.is("-F")) {
            let Some(field) = option.value() else { continue };
            let name = options::certain(field).split('=').next().unwrap_or_default();
            let mut value = options::tail(field, name.len() + 1);
            if option.is("-F") && value.text.starts_with('@') {
                let file = options::tail(&value, 1);
                call.read(&file);
                value = call
                    .text_of(call.content(&file))
                    .map_or(Word::unknown(value.text), Word::literal);
            }
            fields.add(name, value);
        }
        let body = args.value("--input").and_then(|file| call.text_of(call.content(file)));
        match body.and_then(|body| serde_json::from_str::<Value>(&body).ok()) {
            Some(Value::Object(members)) => {
                members.iter().for_each(|(name, value)| fields.add_json(name, value))
            }
            Some(list) => fields.add_json("labels", &list),
            None => {}
        }
        fields
    }

    fn add(&mut self, name: &str, value: Word) {
        self.0.push((name.split('[').next().unwrap_or_default().to_owned(), value));
    }

    fn add_json(&mut self, name: &str, value: &Value) {
        match value {
            Value::Array(items) if !items.is_empty() => {
                items.iter().for_each(|item| self.add_json(name, item))
            }
            Value::Object(members) => {
                members.values().for_each(|member| self.add_json(name, member))
            }
            Value::String(text) => self.add(name, Word::literal(text)),
            other => self.add(name, Word::literal(other.to_string())),
        }
    }

    pub fn all(&self, name: &str) -> impl Iterator<Item = &Word> {
        self.0.iter().filter(move |(known, _)| known == name).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last().map(|value| value.text.as_str())
    }
}

/// Whether a request deletes or exposes a repository, or takes away what guards it. `resource` is
/// its path below the repository.
pub fn is_admin(method: &str, resource: &[&str], fields: &Fields) -> bool {
    let is_guard = |name: &&str| lists::FORGE_GUARDS.holds(name);
    match (method, resource) {
        (_, ["contents" | "issues" | "labels", ..] | ["git", "refs", "heads", ..]) => false,
        ("DELETE", []) | (_, ["transfer" | "archive"]) => true,
        ("DELETE", _) => resource.iter().any(is_guard),
        (_, []) => {
            fields.get("private") == Some("false")
                || fields.get("archived") == Some("true")
                || fields.get("visibility").is_some_and(|it| it != "private")
        }
        (_, ["branches", .., "protection"] | ["rulesets" | "protected_branches", _]) => true,
        _ => false,
    }
}

/// Hands `change` a request that a plain HTTP client sends to `path`, with `bodies` as its data.
pub fn plain_request(
    call: &mut Invocation,
    method: &str,
    path: &str,
    bodies: &[&Word],
    change: Change,
) {
    let (path, query) = path.split_once('?').unwrap_or((path, ""));
    let mut fields = Fields::of(call, &Args::default(), query);
    for body in bodies {
        match serde_json::from_str::<Value>(&body.text) {
            Ok(Value::Object(members)) => {
                members.iter().for_each(|(name, value)| fields.add_json(name, value))
            }
            _ => fields.0.extend(Fields::of(call, &Args::default(), &body.text).0),
        }
    }
    let names = names_in(path);
    let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
    if names.last() == Some(&"graphql") {
        graphql(call, &fields);
    } else {
        change(call, method, &names, &fields);
    }
}

/// GitLab's `group%2Fproject` is one name, so a path is split before it is decoded.
fn names_in(path: &str) -> Vec<Cow<'_, str>> {
    let names = path.split('/').filter(|name| !name.is_empty());
    names.map(|name| percent_decode_str(name).decode_utf8_lossy()).collect()
}

/// Emits what a REST request that is no `GET` does, given its method and its path's names.
type Change = fn(&mut Invocation, &str, &[&str], &Fields);

pub fn describe(call: &mut Invocation, words: &[Word], change: Change) -> RunKind {
    call.output = Stream::Download;
    let args = OPTIONS.read(words);
    follow_options(call, &args);
    doubt_unlisted(call, &args);
    let Some(endpoint) = args.operands.first() else { return RunKind::Opaque };
    let (path, query) = endpoint.text.split_once('?').unwrap_or((&endpoint.text, ""));
    let fields = Fields::of(call, &args, query);
    let implied = if args.has_any(&["-f", "-F", "--input"]) { "POST" } else { "GET" };
    let method =
        args.value("--method").map_or(implied.to_owned(), |method| method.text.to_uppercase());
    let decoded = names_in(path);
    let segments: Vec<&str> = decoded.iter().map(AsRef::as_ref).collect();
    let only_reads = if segments.last() == Some(&"graphql") {
        graphql(call, &fields)
    } else if method == "GET" {
        // GitLab answers with the values of CI variables.
        !segments.contains(&"variables")
    } else {
        change(call, &method, &segments, &fields);
        false
    };
    // A header can override the method, and a full URL the host.
    let is_plain = |header: &Word| lists::API_HEADERS.holds(&header.text.to_lowercase());
    let is_routine = only_reads && args.values("--header").all(is_plain) && !path.contains("//");
    if is_routine { RunKind::Inert } else { RunKind::Opaque }
}

/// Emits what the request's mutations do, and says whether it is known to have none.
fn graphql(call: &mut Invocation, fields: &Fields) -> bool {
    let queries: Vec<_> = fields.all("query").collect();
    let names: Vec<_> = queries
        .iter()
        .flat_map(|query| query.text.split(|c: char| !c.is_ascii_alphanumeric()))
        .collect();
    if !names.contains(&"mutation") {
        return !queries.is_empty()
            && queries.iter().all(|query| query.known().is_some())
            && !names.contains(&"ciVariables");
    }
    for (mutations, act) in [
        (lists::MERGING_MUTATIONS, Act::Merge),
        (lists::PERSONS_MUTATIONS, Act::PersonsDecision),
        (lists::ADMIN_MUTATIONS, Act::ForgeAdmin),
    ] {
        if names.iter().any(|name| mutations.holds(name)) {
            call.act(act);
        }
    }
    false
}
