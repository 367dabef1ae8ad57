//! GitHub's command line.

use super::state::{Head, Position};
use super::{doubt_unlisted, follow_options, gh_api, is_among};
use crate::model::{Act, Control, Effect, RunKind};
use crate::shell::command::{Stream, Word};
use crate::shell::programs::Invocation;
use crate::shell::programs::options::{Args, Syntax};

/// The subcommands that only read, by their group.
const READING: &[(&str, &str)] = &[
    ("pr", "view list ls status diff checks"),
    ("issue", "view list ls status"),
    ("run", "view list ls watch"),
    ("workflow", "view list ls"),
    ("release", "view list ls"),
    ("label", "list ls"),
    ("repo", "view"),
    ("search", "*"),
];

const GROUP: Syntax = Syntax::new("-R|--repo= -h|--help --version").until_operand();
const READ: Syntax = Syntax::new(
    "--web!doubt -w -R|--repo= -q|--jq= -t|--template= --json= -S|--search= -l|--label= -A|--author= -H|--head= \
     -B|--base= -b|--branch= -s|--state= -L|--limit=",
);
const CREATE: Syntax = Syntax::new(
    "-a|--assignee= -B|--base= -b|--body= -F|--body-file=read -d|--draft --dry-run -e|--editor!doubt -f|--fill \
     --fill-first --fill-verbose -H|--head= -l|--label= -m|--milestone= --no-maintainer-edit -p|--project= \
     --recover=read -r|--reviewer= -T|--template=read -t|--title= -w|--web!doubt -R|--repo=!doubt -h|--help",
);
const CHANGE: Syntax = Syntax::new(
    "--add-label= --remove-label= -b|--body= -F|--body-file|--notes-file=read -t|--title|--subject= -n|--name= \
     --description= --color= --comment= -m -R|--repo= --disable-auto -h|--help",
);
const HARMLESS_VARIABLES: &str =
    "GH_NO_* GH_PROMPT_DISABLED GH_FORCE_TTY GH_SPINNER_DISABLED GIT_TERMINAL_PROMPT";

pub fn describe(call: &mut Invocation, words: &[Word]) -> RunKind {
    for (name, value) in &call.command.env {
        let is_plain_pager = name.ends_with("_PAGER") && matches!(value.known(), Some("" | "cat"));
        if is_among(name, "GH_* GIT_*") && !is_among(name, HARMLESS_VARIABLES) && !is_plain_pager {
            call.doubt(name, "is a variable that may change what `gh` does");
        }
    }
    let outer = GROUP.read(words);
    let Some((group, rest)) = outer.operands.split_first() else { return RunKind::Inert };
    if group.text == "api" {
        call.output = Stream::Download;
        return gh_api::describe(call, rest);
    }
    let inner = GROUP.read(rest);
    let (verb, rest) =
        inner.operands.split_first().map_or(("", &[][..]), |(verb, rest)| (&verb.text, rest));
    match (group.text.as_str(), verb) {
        ("help" | "version" | "status", _) => RunKind::Inert,
        ("auth", "status") if rest.is_empty() => RunKind::Inert,
        (group, verb)
            if READING.iter().any(|(known, verbs)| *known == group && is_among(verb, verbs)) =>
        {
            // Whatever an unresolved word holds, these cannot be made to write.
            follow_options(call, &Args { uncertain: false, ..READ.read(rest) });
            RunKind::Inert
        }
        (group @ ("pr" | "issue"), "create" | "new") => {
            let args = CREATE.read(rest);
            follow_options(call, &args);
            doubt_unlisted(call, &args);
            labels(call, args.values("--label"), true);
            if group == "pr" && !outer.has("-R") && !inner.has("-R") {
                RunKind::Routine
            } else {
                RunKind::Opaque
            }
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
        ("pr", "checkout" | "co") | ("co", _) => {
            if let Some(repo) = call.dir.as_ref().and_then(|dir| call.facts().repo(dir)) {
                let position = Position { head: Head::Unknown, commit: None, is_pushed: true };
                call.shell.git_state().set_positions(repo.root(), [position]);
            }
        }
        _ => {}
    }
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
