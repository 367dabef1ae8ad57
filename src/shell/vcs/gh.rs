//! GitHub's command line.

use super::forge::{Line, labels};
use super::options::{doubt_unlisted, follow_options};
use super::{api, forge, gh_api};
use crate::model::{Act, RunKind};
use crate::shell::programs::Invocation;
use crate::shell::programs::options::{Args, Syntax};
use crate::shell::table::{List, lists, option_lists};
use crate::shell::word::Word;

const READ: Syntax = Syntax::new(option_lists::GH_READ);
const CREATE: Syntax = Syntax::new(option_lists::GH_CREATE);
const CHANGE: Syntax = Syntax::new(option_lists::GH_CHANGE);

pub fn describe(call: &mut Invocation, words: &[Word]) -> RunKind {
    for (name, value) in &call.command.env {
        let is_plain_pager = name.ends_with("_PAGER") && matches!(value.known(), Some("" | "cat"));
        if List("GH_* GIT_*").holds(name)
            && !lists::GH_HARMLESS_VARIABLES.holds(name)
            && !is_plain_pager
        {
            call.doubt(name, "is a variable that may change what `gh` does");
        }
    }
    let Some(line) = Line::read(words) else { return RunKind::Inert };
    let rest = &line.after_verb;
    match (line.group.as_str(), line.verb.as_str()) {
        ("api", _) => api::describe(call, &line.after_group, gh_api::change),
        ("help" | "version" | "status", _) => RunKind::Inert,
        ("auth", "status") => forge::login_status(call, rest),
        ("auth", "token") => {
            call.act(Act::ShowSecret);
            RunKind::Opaque
        }
        (group, verb) if lists::GH_READING.holds(&format!("{group}:{verb}")) => {
            // Whatever an unresolved word holds, these cannot be made to write.
            follow_options(call, &Args { uncertain: false, ..READ.read(rest) });
            RunKind::Inert
        }
        (group @ ("pr" | "issue"), "create" | "new") => {
            let args = CREATE.read(rest);
            follow_options(call, &args);
            doubt_unlisted(call, &args);
            labels(call, args.values("--label"), true);
            if group == "pr" { line.opening_kind(&args) } else { RunKind::Opaque }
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

fn change(call: &mut Invocation, group: &str, verb: &str, args: &Args) {
    follow_options(call, args);
    labels(call, args.values("--add-label"), true);
    labels(call, args.values("--remove-label"), false);
    match (group, verb) {
        ("pr", "merge") if !args.has("--disable-auto") => call.act(Act::Merge),
        ("issue", "edit") if args.has_any(&["--body", "--body-file", "--title"]) => {
            call.act(Act::PersonsDecision)
        }
        ("label", "delete") => labels(call, args.operands.first(), false),
        // Renaming a label takes the old name off every issue, and puts the new one on.
        ("label", "edit") if args.has("--name") => {
            labels(call, args.operands.first(), false);
            labels(call, args.value("--name"), true);
        }
        ("gist", "create" | "new") => args.operands.iter().for_each(|file| call.read(file)),
        ("release", "create" | "upload") => {
            args.operands.iter().skip(1).for_each(|file| call.read(file))
        }
        ("pr", "checkout" | "co") | ("co", _) => forge::check_out(call),
        _ => {}
    }
}
