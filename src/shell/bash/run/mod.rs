//! Follows a script's tree, and gathers what its commands do.

mod builtins;
mod declare;
mod directory;
mod disclosure;
mod flow;
mod loops;
mod programs;
mod redirect;
mod scripts;
mod simple;
mod variables;

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::limits::{Budget, Resource};
use super::overlay::{Made, Overlay};
use super::state::{Hidden, Outcome, Reach, ShellEnv, State, blend};
use super::syntax::Node;
use crate::model::{Doubt, Effect, Facts, RunKind, Step};
use crate::shell::command::{Shown, Stream};
use crate::shell::word::Word;

pub struct Interpreter<'a> {
    pub budget: &'a Budget,
    pub overlay: Overlay<'a>,
    pub state: State,
    /// What the latest process substitution carries.
    pub pipe: Stream,
    steps: Vec<Step>,
    /// How many of the steps have been applied to the overlay.
    noted: usize,
    /// The text of the command that new effects are attributed to.
    source: String,
    stdin: Stream,
    /// How much the latest program shows of what it reads.
    shown: Shown,
    /// The indices of disclosures that a later command turned out to hide.
    withdrawn: BTreeSet<usize>,
    frame: Frame,
    jobs: Jobs,
    /// The functions that are being followed, the innermost last.
    calls: Vec<FunctionCall>,
    /// The functions that were defined and not yet called.
    uncalled: Vec<Rc<Node>>,
    exported_functions: Vec<String>,
    aliases: BTreeMap<String, Word>,
    /// A program with unknown writes has run, so files may exist that the overlay lacks.
    has_unseen_writes: bool,
    /// A variable was exported with no program run since, so it may be meant for a later call.
    has_idle_export: bool,
    /// A download was opened on a descriptor, as in `exec 3< <(curl URL)`.
    has_open_download: bool,
    /// This interpreter serves `Shell::suspect`: its steps can stop the call, but not approve it.
    is_suspecting: bool,
    /// The links and contents that the current command creates, not yet applied to the overlay.
    told: Vec<(PathBuf, Made)>,
}

/// State that belongs to one shell. A sub-shell gets its own.
#[derive(Default)]
struct Frame {
    loops: Vec<Jumps>,
    /// How many conditions enclose the current command. Inside one, `set -e` has no effect.
    conditions: usize,
    /// The state at each `exit` so far, merged.
    exited: Option<State>,
    traps: Vec<Word>,
}

/// Counts that tell whether a script starts background jobs without end.
#[derive(Default, Clone, Copy)]
struct Jobs {
    started: usize,
    /// How many commands such as `wait`, `sleep` or `exit` have run, which slow or end a loop.
    pauses: usize,
    /// How many jobs the present command is inside of.
    depth: usize,
}

/// The states at a loop's `break` and `continue` commands.
#[derive(Default)]
struct Jumps {
    broken: Option<State>,
    continued: Option<State>,
}

struct FunctionCall {
    body: Rc<Node>,
    /// The outer variables that its locals shadow.
    hidden: Vec<Hidden>,
    returned: Option<State>,
    /// How many jobs the call was inside of.
    job_depth: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(dir: &Path, facts: &'a dyn Facts, budget: &'a Budget) -> Self {
        let arguments = Rc::new(vec![Word::unknown("$@")]);
        let scope = ShellEnv {
            dir: Some(dir.to_owned()),
            arguments,
            may_be_zsh: true,
            ..ShellEnv::default()
        };
        Self {
            budget,
            overlay: Overlay::new(facts, budget),
            state: State { scope, ..State::default() },
            pipe: Stream::Unknown,
            steps: Vec::new(),
            source: String::new(),
            stdin: Stream::Idle,
            shown: Shown::Everything,
            withdrawn: BTreeSet::new(),
            frame: Frame::default(),
            jobs: Jobs::default(),
            calls: Vec::new(),
            uncalled: Vec::new(),
            exported_functions: Vec::new(),
            noted: 0,
            aliases: BTreeMap::new(),
            has_unseen_writes: false,
            has_idle_export: false,
            has_open_download: false,
            is_suspecting: false,
            told: Vec::new(),
        }
    }

    pub fn follow(mut self, script: &str) -> Vec<Step> {
        let outcome = self.script(script);
        self.resume(outcome.either());
        self.end_shell();
        // Some hosts keep one shell for a whole session, so a later call may use these functions.
        while let Some(body) = self.uncalled.pop() {
            let outcome = self.call(&body, vec![Word::unknown("$@")]);
            self.resume(outcome.either());
        }
        if self.has_idle_export {
            self.record_unknown("an exported variable may change what later commands do");
        }
        self.into_steps()
    }

    fn into_steps(self) -> Vec<Step> {
        let steps = self.steps.into_iter().enumerate();
        steps.filter(|(index, _)| !self.withdrawn.contains(index)).map(|(_, step)| step).collect()
    }

    pub fn record(&mut self, mut effect: Effect) {
        let touches_file =
            matches!(effect, Effect::Read(_) | Effect::Write { .. } | Effect::Delete { .. });
        if !(touches_file && self.state.reach == Reach::Skipped)
            && self.budget.spend(Resource::Words, 1)
        {
            self.reroute(&mut effect);
            let dir = self.state.scope.dir.clone();
            self.steps.push(Step { source: self.source.clone(), effect, dir });
        }
    }

    fn record_unknown(&mut self, why: &str) {
        self.record(Effect::Unknown(Doubt::Beyond, why.to_owned()));
    }

    /// Withholds approval where only the files that are touched are in doubt.
    pub fn record_unresolved(&mut self, why: &str) {
        self.record(Effect::Unknown(Doubt::Local, why.to_owned()));
    }

    fn record_run(&mut self, words: &[Word], kind: RunKind) {
        self.record(Effect::Run {
            argv: words.iter().map(|word| word.text.clone()).collect(),
            kind,
        });
    }

    /// Continues from an earlier `state`. Disk changes made since then become uncertain.
    fn resume(&mut self, mut state: State) {
        self.overlay.doubt_after(state.changes);
        state.changes = self.overlay.changes();
        self.state = state;
    }

    /// The outcome of a command that may succeed or fail.
    fn either_way(&self) -> Outcome {
        Outcome { ok: self.state.clone(), failed: self.state.clone() }
    }

    fn success(&self) -> Outcome {
        Outcome { ok: self.state.clone(), failed: self.state.clone().at_most(Reach::Dead) }
    }

    /// The outcome of `exit` or `return`: what follows is unreachable.
    fn jumped(&mut self) -> Outcome {
        self.state.reach = self.state.reach.min(Reach::Dead);
        self.either_way()
    }

    fn print(&mut self, more: Stream) {
        let output = &mut self.state.output;
        match (&**output, more) {
            (_, Stream::Text(more)) if more.is_empty() => {}
            (Stream::Text(text), more) if text.is_empty() && more != Stream::Idle => {
                *output = Rc::new(more)
            }
            (Stream::Text(text), Stream::Text(more))
                if self.budget.spend(Resource::Text, text.len() / 16 + more.len()) =>
            {
                *output = Rc::new(Stream::Text(format!("{text}{more}")));
            }
            (printed, more) => *output = Rc::new(blend(printed, &more)),
        }
    }

    /// Follows `body`, and returns its output instead of adding it to the script's.
    fn divert(&mut self, body: impl FnOnce(&mut Self) -> Outcome) -> (Outcome, Stream) {
        let before = mem::replace(&mut self.state.output, Rc::new(Stream::Text(String::new())));
        let mut outcome = body(self);
        let printed = outcome.clone().either().output;
        for state in [&mut outcome.ok, &mut outcome.failed, &mut self.state] {
            state.output = before.clone();
        }
        (outcome, Rc::unwrap_or_clone(printed))
    }

    /// Follows `body` in a shell of its own, whose changes to variables and directory are then
    /// lost.
    fn subshell(&mut self, body: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let scope = self.state.scope.clone();
        let reach = self.state.reach;
        let frame = Frame { conditions: self.frame.conditions, ..Frame::default() };
        let calls = self.calls.len();
        let outer = mem::replace(&mut self.frame, frame);
        let returned = self.calls.last_mut().and_then(|call| call.returned.take());
        let mut outcome = body(self);
        let left = self.calls[..calls]
            .last_mut()
            .and_then(|call| mem::replace(&mut call.returned, returned));
        if let Some(left) = left {
            outcome = outcome.merge(Outcome { ok: left.clone(), failed: left });
        }
        self.resume(outcome.either());
        self.end_shell();
        self.frame = outer;
        self.state.scope = scope;
        self.state.reach = reach;
        self.either_way()
    }

    fn end_shell(&mut self) {
        for handler in mem::take(&mut self.frame.traps) {
            let outcome = self.script_word(&handler);
            self.resume(outcome.either());
        }
        if let Some(exited) = self.frame.exited.take() {
            self.resume(self.state.clone().merge(exited));
        }
    }

    /// What a substitution prints.
    pub fn capture(&mut self, body: &Node) -> Stream {
        let source = self.source.clone();
        let first = self.next_step();
        let (_, printed) = self.divert(|this| this.subshell(|this| this.node(body)));
        // In a package script, `env $(cat .env) jest` loads the file without showing it.
        if self.is_suspecting {
            self.conceal(self.steps_since(first), Shown::Nothing);
        }
        self.source = source;
        printed
    }

    /// Follows the commands of `>( )`, whose input is not known.
    pub fn feed(&mut self, body: &Node) -> Stream {
        let stdin = mem::take(&mut self.stdin);
        self.capture(body);
        self.stdin = stdin;
        Stream::Unknown
    }

    /// Takes the input for one command. How much is left for the next is not known.
    fn take_stdin(&mut self) -> Stream {
        if self.stdin == Stream::Idle {
            return Stream::Idle;
        }
        let rest = blend(&self.stdin, &Stream::Unknown);
        mem::replace(&mut self.stdin, rest)
    }
}
