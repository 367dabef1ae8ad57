//! What GitHub's REST requests change.

use super::api::{Fields, is_admin};
use super::forge::{labels, push};
use crate::model::Act;
use crate::shell::programs::Invocation;
use crate::shell::table::lists;
use crate::shell::word::Word;

pub fn change(call: &mut Invocation, method: &str, path: &[&str], fields: &Fields) {
    let Some(repos) = path.iter().position(|name| *name == "repos") else { return };
    // One unresolved word may stand for both owner and name.
    let is_resource = |name: &&str| {
        ["pulls", "issues", "labels", "git", "merges", "contents", "branches"].contains(name)
            || lists::FORGE_GUARDS.holds(name)
    };
    let is_short = path.get(repos + 1).is_some_and(|it| it.contains('$'))
        && path.get(repos + 2).is_some_and(is_resource);
    let resource = path.get(repos + if is_short { 2 } else { 3 }..).unwrap_or_default();
    if is_admin(method, resource, fields) {
        call.act(Act::ForgeAdmin);
    }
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
