//! What an agent may ask of firegate itself.

use super::{follow_options, hooks, is_among};
use crate::model::{Act, Control, Effect, RunKind};
use crate::shell::command::Word;
use crate::shell::programs::Invocation;
use crate::shell::programs::options::{Args, Syntax};

/// The options that matter here, and those whose value could be taken for one.
const OPTIONS: Syntax = Syntax::new(
    "-h|--help -V|--version --from-description=read --from=read --evidence=read --path= --exclude= --base= --command= \
     --reason= --reviewer= --waive= --format= --issue= --profile= --state-dir= --allow-overlap!person --merge --dry-run \
     --pass --ensure",
);

const READING: &str = "diff-verify explain doctor status list context plan next log config policy schema completions \
    man help issue";
/// These change only firegate's own records, and must work while the work tree is closed.
const WAITING: &str = "preflight dispatch poll-dispatch poll-ci merge-gate halt cleanup";
const WORKING: &str = "verify done reopen checkpoint comment";
const FOR_A_PERSON: &str = "scope-widen rollback init trust uninstall";

pub fn describe(call: &mut Invocation, words: &[Word]) -> RunKind {
    let mut args = OPTIONS.read(words);
    if args.has_any(&["--help", "--version"]) || words.is_empty() {
        return RunKind::Inert;
    }
    for (name, value) in &call.command.env {
        let moves_repository = is_among(name, "GIT_DIR GIT_WORK_TREE GIT_CONFIG*");
        if moves_repository || hooks::is_relocation(name, value, call.facts().var(name)) {
            call.act(Act::RedirectState);
        } else if is_among(name, "GIT_* GH_HOST GH_REPO GH_CONFIG_DIR GITHUB_*") {
            call.doubt(name, "is a variable that may change what firegate sees");
        }
    }
    let subcommand = args.operands.first().and_then(Word::known).unwrap_or_default().to_owned();
    args.uncertain &= !is_among(&subcommand, READING);
    follow_options(call, &args);
    if args.has("--state-dir") {
        call.act(Act::RedirectState);
    }
    for profile in args.values("--profile").filter(|_| !is_among(&subcommand, READING)) {
        control(call, Control::Profile(profile.text.clone()));
    }
    kind(call, &subcommand, &args)
}

fn kind(call: &mut Invocation, subcommand: &str, args: &Args) -> RunKind {
    match subcommand {
        _ if is_among(subcommand, READING) || is_among(subcommand, WAITING) => {
            return RunKind::Inert;
        }
        "labels" if args.has("--dry-run") || !args.has("--ensure") => return RunKind::Inert,
        "finish" if args.has("--dry-run") => {}
        "finish" if args.has("--merge") => control(call, Control::MergeIntoBase),
        "scope-arm" | "start" if args.has_any(&["--from-description", "--path"]) => {
            call.act(Act::PersonsDecision)
        }
        "scope-arm" => {
            control(call, Control::Arm);
            return RunKind::Inert;
        }
        "scope-disarm" => control(call, Control::Disarm),
        // The hook cannot tell one agent from another, so every agent counts as the executor.
        "review" if args.has("--pass") => call.act(Act::PersonsDecision),
        "review" | "finish" | "start" => {}
        "approve" | "resume" => call.act(Act::SelfApproval),
        _ if is_among(subcommand, FOR_A_PERSON) => call.act(Act::PersonsDecision),
        _ if is_among(subcommand, WORKING) => {}
        _ => call.doubt(subcommand, "is not a subcommand that an agent needs"),
    }
    RunKind::Routine
}

fn control(call: &mut Invocation, control: Control) {
    call.shell.emit(Effect::Control(control));
}
