//! `gh api`, which can do through REST and GraphQL whatever `gh` does by name.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::options::{doubt_unlisted, follow_options};
use crate::model::{Act, Control, Effect, Push, RunKind};
use crate::shell::programs::Invocation;
use crate::shell::programs::options::{self, Args, Syntax};
use crate::shell::table::option_lists;
use crate::shell::word::Word;

const OPTIONS: Syntax = Syntax::new(option_lists::GH_API_OWN);

/// Labels go by their ids here, so only a person can tell whether one is a gate.
const MUTATIONS: &[(&str, Act)] = &[
    ("mergePullRequest", Act::Merge),
    ("enablePullRequestAutoMerge", Act::Merge),
    ("enqueuePullRequest", Act::Merge),
    ("mergeBranch", Act::Merge),
    ("addLabelsToLabelable", Act::PersonsDecision),
    ("removeLabelsFromLabelable", Act::PersonsDecision),
    ("clearLabelsFromLabelable", Act::PersonsDecision),
    ("updateLabel", Act::PersonsDecision),
    ("deleteLabel", Act::PersonsDecision),
    ("updateIssue", Act::PersonsDecision),
    ("labelIds", Act::PersonsDecision),
];

/// A request's parameters, each under the outermost name that holds it.
struct Fields(Vec<(String, Word)>);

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

    fn all(&self, name: &str) -> impl Iterator<Item = &Word> {
        self.0.iter().filter(move |(known, _)| known == name).map(|(_, value)| value)
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last().map(|value| value.text.as_str())
    }
}

pub fn describe(call: &mut Invocation, words: &[Word]) -> RunKind {
    let args = OPTIONS.read(words);
    follow_options(call, &args);
    doubt_unlisted(call, &args);
    let Some(endpoint) = args.operands.first() else { return RunKind::Opaque };
    let (path, query) = endpoint.text.split_once('?').unwrap_or((&endpoint.text, ""));
    let fields = Fields::of(call, &args, query);
    let implied = if args.has_any(&["-f", "-F", "--input"]) { "POST" } else { "GET" };
    let method =
        args.value("--method").map_or(implied.to_owned(), |method| method.text.to_uppercase());
    let path = percent_decode_str(path).decode_utf8_lossy();
    let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).collect();
    if segments.last() == Some(&"graphql") {
        let names = fields
            .all("query")
            .flat_map(|query| query.text.split(|c: char| !c.is_ascii_alphanumeric()));
        let names: Vec<_> = names.collect();
        for (_, act) in
            MUTATIONS.iter().filter(|(name, _)| names.contains(&"mutation") && names.contains(name))
        {
            call.act(*act);
        }
    } else if method == "GET" {
        let overrides_method = args
            .values("--header")
            .any(|header| !header.text.to_lowercase().starts_with("accept:"));
        return if segments.first() == Some(&"repos") && !overrides_method {
            RunKind::Inert
        } else {
            RunKind::Opaque
        };
    } else if let Some(repos) = segments.iter().position(|segment| *segment == "repos") {
        // One unresolved word may stand for both owner and name.
        let is_resource =
            |name: &&str| ["pulls", "issues", "labels", "git", "merges", "contents"].contains(name);
        let short = segments.get(repos + 1).is_some_and(|it| it.contains('$'))
            && segments.get(repos + 2).is_some_and(is_resource);
        change(
            call,
            &method,
            segments.get(repos + if short { 2 } else { 3 }..).unwrap_or_default(),
            &fields,
        );
    }
    RunKind::Opaque
}

/// A request that changes something in a repository.
fn change(call: &mut Invocation, method: &str, resource: &[&str], fields: &Fields) {
    match (method, resource) {
        (_, ["pulls", _, "merge"]) => call.act(Act::Merge),
        ("DELETE", ["issues", _, "labels", name @ ..] | ["labels", name @ ..])
            if !name.is_empty() =>
        {
            labels(call, [&Word::literal(name.join("/"))], false);
        }
        ("PATCH", ["labels", name]) if fields.get("new_name").is_some() => {
            labels(call, [&Word::literal(*name)], false);
            labels(call, fields.all("new_name"), true);
        }
        (_, ["issues"] | ["issues", _] | ["issues", _, "labels"]) => {
            labels(call, fields.all("labels").chain(fields.all("")), true);
            // Setting the whole list can take a halt label off.
            let is_edit = resource.len() == 2
                && ["body", "title", "labels"].iter().any(|it| fields.get(it).is_some());
            if is_edit || resource.len() == 3 && method != "POST" {
                call.act(Act::PersonsDecision);
            }
        }
        (_, ["git", "refs", "heads", branch @ ..]) => {
            if fields.get("force") == Some("true") {
                call.act(Act::ForcePush);
            }
            push(call, &branch.join("/"), method == "DELETE");
        }
        (_, ["merges"]) => push(call, fields.get("base").unwrap_or_default(), false),
        (_, ["contents", ..]) => match fields.get("branch") {
            Some(branch) => push(call, branch, false),
            None => call.act(Act::ProtectedPush),
        },
        _ => {}
    }
}

fn push(call: &mut Invocation, branch: &str, delete: bool) {
    let dir = call.dir.clone().unwrap_or_else(|| "/".into());
    call.shell.emit(Effect::Push(Push {
        dir,
        remote: "origin".into(),
        branch: branch.to_owned(),
        delete,
        own: false,
    }));
}

/// Each word is a list with commas between its names.
pub fn labels<'w>(call: &mut Invocation, lists: impl IntoIterator<Item = &'w Word>, added: bool) {
    for list in lists {
        if list.known().is_none() {
            call.doubt(&list.text, "is a label that cannot be resolved");
        }
        for name in list.text.split(',') {
            let name = name.trim().trim_matches('"').to_owned();
            call.shell.emit(Effect::Control(Control::Label { name, added }));
        }
    }
}
