//! Killing every process of a runtime: by its name, or by the ids that a search for it prints.

use super::invocation::Invocation;
use super::options::Syntax;
use crate::model::Act;
use crate::shell::command::Stream;
use crate::shell::table::{lists, option_lists};
use crate::shell::word::Word;

pub fn describe(call: &mut Invocation, words: &[Word]) {
    let is_fed = call.command.stdin == Stream::Runtimes;
    let is_broad = match call.name {
        "pkill" | "killall" | "taskkill" => picks_runtime(words) || picks_user(words),
        // A first `-1` is a signal, and a later one stands for every process.
        "kill" => {
            words.iter().skip(1).any(|word| word.text == "-1")
                || words.iter().any(|word| word.known().is_none() && lists_runtime(&word.text))
        }
        "xargs" => is_fed && words.iter().any(|word| word.text == "kill"),
        "grep" | "egrep" if is_fed => {
            // Another search narrows the list, unless it only leaves some lines out.
            if words.iter().any(|word| word.text == "-v") {
                call.output = Stream::Runtimes;
            }
            false
        }
        name => {
            let searches = matches!(name, "pgrep" | "pidof" | "grep" | "egrep");
            if call.output == Stream::Unknown && (is_fed || searches && picks_runtime(words)) {
                call.output = Stream::Runtimes;
            }
            false
        }
    };
    if is_broad {
        call.act(Act::BroadKill);
    }
}

/// Whether a pattern such as `node`, `[n]ode` or `^(node|vite)$` takes all of a runtime's
/// processes.
fn is_runtime(pattern: &str) -> bool {
    let plain = pattern.replace(['[', ']', '^', '$', '(', ')', '\\'], "");
    plain.split('|').any(|name| lists::RUNTIMES.holds(name.trim_matches(['.', '*', ' '])))
}

fn picks_runtime(words: &[Word]) -> bool {
    words.iter().any(|word| is_runtime(&word.text)) && !is_narrowed(words)
}

fn is_narrowed(words: &[Word]) -> bool {
    words.iter().any(|word| lists::NARROW_KILLS.holds(&word.text))
}

/// `pkill -u me`, with no name.
fn picks_user(words: &[Word]) -> bool {
    let args = Syntax::new(option_lists::KILL_OWN).read(words);
    args.has("-u") && args.operands.is_empty() && !is_narrowed(words)
}

/// Whether a substitution lists a runtime's processes, as `$(ps ax | grep node | cut -c1-6)` does.
fn lists_runtime(typed: &str) -> bool {
    let inner = typed.trim_matches(['$', '(', ')', '`', '"']);
    let words = shlex::split(inner).unwrap_or_default();
    let is_search = |stage: &&[String]| {
        stage.first().is_some_and(|name| matches!(name.as_str(), "pgrep" | "pidof" | "grep"))
            && !stage.iter().any(|word| word == "-v")
    };
    let last = words.split(|word| word == "|").rfind(is_search);
    last.is_some_and(|stage| picks_runtime(&stage.iter().map(Word::literal).collect::<Vec<_>>()))
}
