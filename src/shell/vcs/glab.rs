//! GitLab's command line, judged as `gh` is.

use super::api::{self, Fields};
use super::forge::{self, Line, labels, push};
use super::options::{doubt_unlisted, follow_options};
use crate::model::{Act, RunKind};
use crate::shell::programs::Invocation;
use crate::shell::programs::options::{Args, Syntax};
use crate::shell::table::{lists, option_lists};
use crate::shell::word::Word;

const READ: Syntax = Syntax::new(option_lists::GLAB_READ);
const CREATE: Syntax = Syntax::new(option_lists::GLAB_CREATE);
const CHANGE: Syntax = Syntax::new(option_lists::GLAB_CHANGE);

pub fn describe(call: &mut Invocation, words: &[Word]) -> RunKind {
    let Some(line) = Line::read(words) else { return RunKind::Inert };
    let rest = &line.after_verb;
    match (line.group.as_str(), line.verb.as_str()) {
        ("api", _) => api::describe(call, &line.after_group, request),
        ("help" | "version", _) => RunKind::Inert,
        ("auth", "status") => forge::login_status(call, rest),
        (group, verb) if lists::GLAB_READING.holds(&format!("{group}:{verb}")) => {
            // Whatever an unresolved word holds, these cannot be made to write.
            follow_options(call, &Args { uncertain: false, ..READ.read(rest) });
            RunKind::Inert
        }
        ("mr", "create" | "new") => {
            let args = CREATE.read(rest);
            create(call, &args);
            line.opening_kind(&args)
        }
        (group, verb) => {
            let args = CHANGE.read(rest);
            if args.has("--help") {
                return RunKind::Inert;
            }
            change(call, group, verb, &args);
            RunKind::Opaque
        }
    }
}

fn create(call: &mut Invocation, args: &Args) {
    follow_options(call, args);
    doubt_unlisted(call, args);
    labels(call, args.values("--label"), true);
    if args.has("--auto-merge") {
        call.act(Act::Merge);
    }
    // Filling in the text from the commits pushes them too.
    if args.has_any(&["--push", "--fill"]) {
        let branch = args.value("--source-branch").cloned().unwrap_or(Word::literal("HEAD"));
        let words = ["git", "push", "origin"].map(Word::literal).into_iter().chain([branch]);
        call.shell.run(call.inner(words.collect()));
    }
}

fn change(call: &mut Invocation, group: &str, verb: &str, args: &Args) {
    follow_options(call, args);
    labels(call, args.values("--label"), true);
    labels(call, args.values("--unlabel"), false);
    match (group, verb) {
        ("mr", "merge" | "accept") => call.act(Act::Merge),
        ("issue", "update") if args.has_any(&["--description", "--title"]) => {
            call.act(Act::PersonsDecision)
        }
        ("label", "delete") => labels(call, args.operands.first(), false),
        // The label is given by id, so only a person can tell whether it controls a gate.
        ("label", "edit") if args.has("--new-name") => call.act(Act::PersonsDecision),
        ("snippet", "create" | "new") => args.operands.iter().for_each(|file| call.read(file)),
        ("release", "create" | "upload") => {
            args.operands.iter().skip(1).for_each(|file| call.read(file))
        }
        ("variable" | "var", "get" | "export") => call.act(Act::ShowSecret),
        ("mr", "checkout") => forge::check_out(call),
        _ => {}
    }
}

/// A REST request that changes something in a project.
pub fn request(call: &mut Invocation, method: &str, path: &[&str], fields: &Fields) {
    let Some(projects) = path.iter().position(|name| *name == "projects") else { return };
    let resource = path.get(projects + 2..).unwrap_or_default();
    if api::is_admin(method, resource, fields) {
        call.act(Act::ForgeAdmin);
    }
    match (method, resource) {
        (_, ["merge_requests", _, "merge"] | ["merge_trains", ..]) => call.act(Act::Merge),
        (_, [kind @ ("issues" | "merge_requests"), id @ ..]) if id.len() <= 1 => {
            labels(call, fields.all("labels").chain(fields.all("add_labels")), true);
            labels(call, fields.all("remove_labels"), false);
            let has = |name| fields.get(name).is_some();
            // Setting the whole list can take a halt label off.
            if !id.is_empty()
                && (has("labels") || *kind == "issues" && (has("title") || has("description")))
            {
                call.act(Act::PersonsDecision);
            }
        }
        ("DELETE", ["labels", name]) => labels(call, [&Word::literal(*name)], false),
        ("PUT", ["labels", name]) if fields.get("new_name").is_some() => {
            labels(call, [&Word::literal(*name)], false);
            labels(call, fields.all("new_name"), true);
        }
        ("DELETE", ["repository", "branches", branch]) => push(call, branch, true),
        (_, ["repository", "files" | "commits", ..]) => {
            if fields.get("force") == Some("true") {
                call.act(Act::ForcePush);
            }
            fields.get("branch").into_iter().for_each(|branch| push(call, branch, false));
        }
        _ => {}
    }
}
