//! Commands that run in a container or on another machine, whose files are not the ones here.

use super::invocation::Invocation;
use super::options::{Args, certain, tail};
use crate::model::{Act, Effect, Extent, Heed, Step};
use crate::shell::command::{Command, Stream};
use crate::shell::word::{Word, joined};

/// Judges the remote command `words`, only for acts that need no knowledge of the disk.
pub fn run(call: &mut Invocation, words: &[Word]) {
    let command =
        Command { dir: None, env: Vec::new(), stdin: call.stdin(), ..call.inner(words.to_vec()) };
    let mut steps = call.steps_of(&command);
    // A container can be made again, and a server's folders cannot.
    for step in steps.iter_mut().filter(|_| call.name == "ssh") {
        if let Effect::Delete { path, extent: Extent::Tree, moved: false } = &step.effect
            && !path.starts_with("/tmp")
        {
            step.effect = Effect::Act(Act::DestroyResource);
        }
    }
    // Record it as the call's own step, so that a later `| grep NAME` can cancel it.
    if steps.iter().any(|step| step.effect == Effect::Act(Act::ShowEnvironment)) {
        call.act(Act::ShowEnvironment);
    }
    steps.retain(is_placeless);
    call.suspects(steps, Heed::Ceiling);
}

fn is_placeless(step: &Step) -> bool {
    match &step.effect {
        Effect::Suspected(steps, _) => steps.iter().all(is_placeless),
        effect => matches!(
            effect,
            Effect::Run { .. } | Effect::Act(Act::WipeDatabase | Act::DestroyResource)
        ),
    }
}

/// The commands that `ssh` or `scp` runs on this machine, as in `-o ProxyCommand=LINE`.
pub fn local_commands(call: &mut Invocation, args: &Args) {
    for setting in args.values("-o") {
        let name = certain(setting).split(['=', ' ']).next().unwrap_or_default();
        if ["ProxyCommand", "LocalCommand", "KnownHostsCommand"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name))
        {
            call.may_run_script(&tail(setting, name.len() + 1));
        }
    }
}

/// `ssh` joins its words, and has the other side's shell read them.
pub fn ssh(call: &mut Invocation, args: &Args) {
    local_commands(call, args);
    if let [_host, line @ ..] = &args.operands[..] {
        let shell = Word::literal("sh");
        match line {
            [] => run(call, &[shell]),
            _ => run(call, &[shell, Word::literal("-c"), joined(line)]),
        }
    }
}

/// `nc` and `socat` print what the other end sends. `socat` may also read a file: `OPEN:a.txt,ro`.
pub fn socket(call: &mut Invocation, args: &Args) {
    call.output = Stream::Download;
    for address in args.operands.iter().take(usize::from(call.name == "socat")) {
        let address = address.text.split([',', '!']).next().unwrap_or_default();
        let (kind, file) = address.split_once(':').unwrap_or(("", address));
        let is_file = ["OPEN", "FILE", "GOPEN"].iter().any(|it| it.eq_ignore_ascii_case(kind));
        if is_file || kind.is_empty() && file.contains('/') {
            call.read(&Word::literal(file.trim_matches(['"', '\''])));
        }
    }
}
