//! What an agent may ask of firegate itself.

use super::hooks;
use super::options::follow_options;
use crate::model::{Act, Control, Effect, RunKind};
use crate::shell::programs::Invocation;
use crate::shell::programs::options::{Args, Syntax};
use crate::shell::table::{List, lists, option_lists};
use crate::shell::word::Word;

/// The options that matter here, and those whose value could be taken for one.
const OPTIONS: Syntax = Syntax::new(option_lists::FIREGATE_OWN);

pub fn describe(call: &mut Invocation, words: &[Word]) -> RunKind {
    if let [first, rest @ ..] = words
        && first.known() == Some("run")
    {
        return run(call, rest);
    }
    let mut args = OPTIONS.read(words);
    if args.has_any(&["--help", "--version"]) || words.is_empty() {
        return RunKind::Inert;
    }
    for (name, value) in &call.command.env {
        let moves_repository = List("GIT_DIR GIT_WORK_TREE GIT_CONFIG*").holds(name);
        if moves_repository || hooks::is_relocation(name, value, call.facts().var(name)) {
            call.act(Act::RedirectState);
        } else if List("GIT_* GH_HOST GH_REPO GH_CONFIG_DIR GITHUB_*").holds(name) {
            call.doubt(name, "is a variable that may change what firegate sees");
        }
    }
    let subcommand = args.operands.first().and_then(Word::known).unwrap_or_default().to_owned();
    args.uncertain &= !lists::FIREGATE_READING.holds(&subcommand);
    follow_options(call, &args);
    if args.has("--state-dir") {
        call.act(Act::RedirectState);
    }
    for profile in args.values("--profile").filter(|_| !lists::FIREGATE_READING.holds(&subcommand))
    {
        control(call, Control::Profile(profile.text.clone()));
    }
    kind(call, &subcommand, &args)
}

/// `firegate run COMMAND` is judged as `COMMAND` alone. The wrapper hides it from the user's own
/// deny rules, so being confined earns it no approval.
fn run(call: &mut Invocation, words: &[Word]) -> RunKind {
    let own = words.iter().take_while(|word| word.text.starts_with('-')).count();
    let is_known = |word: &Word| lists::FIREGATE_RUN_OPTIONS.holds(&word.text);
    if let Some(option) = words[..own].iter().find(|word| !is_known(word)) {
        call.doubt(&option.text, "may choose another fire");
    }
    call.shell.emit(Effect::Unconfinable);
    call.run(&words[own..]);
    RunKind::Inert
}

fn kind(call: &mut Invocation, subcommand: &str, args: &Args) -> RunKind {
    match subcommand {
        _ if lists::FIREGATE_READING.holds(subcommand)
            || lists::FIREGATE_WAITING.holds(subcommand) =>
        {
            return RunKind::Inert;
        }
        "labels" if args.has("--dry-run") || !args.has("--ensure") => return RunKind::Inert,
        "finish" if args.has("--dry-run") => {}
        "finish" if args.has("--merge") => control(call, Control::MergeIntoBase),
        "scope-arm" | "start" if args.has_any(&["--from-description", "--from-plan", "--path"]) => {
            call.act(Act::PersonsDecision)
        }
        "scope-arm" => {
            control(call, Control::Arm);
            return RunKind::Inert;
        }
        "scope-disarm" => control(call, Control::Disarm),
        // The hook cannot tell a reviewing agent from the author, so no agent may pass a review.
        "review" if args.has("--pass") => call.act(Act::PersonsDecision),
        "review" | "finish" | "start" => {}
        "approve" | "resume" => call.act(Act::SelfApproval),
        _ if lists::FIREGATE_FOR_A_PERSON.holds(subcommand) => call.act(Act::PersonsDecision),
        _ if lists::FIREGATE_WORKING.holds(subcommand) => {}
        _ => call.doubt(subcommand, "is not a subcommand that an agent needs"),
    }
    RunKind::Routine
}

fn control(call: &mut Invocation, control: Control) {
    call.shell.emit(Effect::Control(control));
}
