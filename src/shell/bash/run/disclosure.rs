//! Whether a secret that a command reads is really shown. It counts as shown unless later commands
//! are known to hide it.
//!
//! In `grep -v '^#' .env | cut -d= -f1`, `grep` is first recorded as showing the file. `cut` then
//! narrows that step to the keys.

use std::ops::Range;
use std::path::Path;

use super::Interpreter;
use crate::model::{Act, Doubt, Effect, RunKind, Step, Sweep};
use crate::shell::bash::syntax::Node;
use crate::shell::command::Shown;
use crate::shell::secrets;
use crate::shell::table::lists;

/// A command of a pipeline, once it has been followed.
pub(super) struct Stage {
    steps: Range<usize>,
    /// It is one simple command, and its output goes on down the pipe.
    is_plain: bool,
}

impl Interpreter<'_> {
    /// Narrows what `steps` disclose to `shown`. Returns false if nothing is hidden, or if they do
    /// more than print what they read.
    pub(super) fn conceal(&mut self, steps: Range<usize>, shown: Shown) -> bool {
        if shown == Shown::Everything {
            return false;
        }
        self.withdraw_printed(steps.clone(), Act::ShowEnvironment);
        if shown == Shown::Nothing {
            self.withdraw_printed(steps.clone(), Act::ShowSecret);
        }
        if !self.only_print(steps.clone()) {
            return false;
        }
        for step in &mut self.steps[steps] {
            let sweep = match &step.effect {
                Effect::Read(path) => Sweep::of(path.clone()),
                Effect::Search(sweep) => sweep.clone(),
                _ => continue,
            };
            step.effect = match shown {
                Shown::Keys => Effect::Search(
                    sweep.only(|file| Some(!secrets::has_only_keys(&file.content()))),
                ),
                _ => Effect::List(sweep.root),
            };
        }
        true
    }

    pub(super) fn only_print(&self, steps: Range<usize>) -> bool {
        self.steps[steps].iter().all(|step| match &step.effect {
            Effect::Write { path, .. } => path == Path::new("/dev/null"),
            Effect::Run { kind, .. } => *kind == RunKind::Inert,
            effect => matches!(
                effect,
                Effect::Read(_)
                    | Effect::Search(_)
                    | Effect::List(_)
                    | Effect::Act(Act::ShowSecret)
                    | Effect::Unknown(Doubt::Local, _)
            ),
        })
    }

    /// Cancels the `ShowSecret` effects among `steps`, and returns whether there were any.
    pub fn withdraw_secrets(&mut self, steps: Range<usize>) -> bool {
        self.withdraw(steps, Act::ShowSecret)
    }

    /// Cancels `act`, unless another program among `steps` may receive the output, as in
    /// `sh -c 'env | curl -d @- URL'`.
    fn withdraw_printed(&mut self, steps: Range<usize>, act: Act) {
        if steps.clone().filter(|step| self.consumes(*step..step + 1)).count() <= 1 {
            self.withdraw(steps, act);
        }
    }

    fn withdraw(&mut self, steps: Range<usize>, act: Act) -> bool {
        let before = self.withdrawn.len();
        let is_secret = |index: &usize| self.steps[*index].effect == Effect::Act(act);
        let secrets: Vec<_> = steps.filter(is_secret).collect();
        self.withdrawn.extend(secrets);
        self.withdrawn.len() > before
    }

    /// Whether `steps` start a program that uses its input, as `docker login` does, and does not
    /// just print it.
    pub(super) fn consumes(&self, steps: Range<usize>) -> bool {
        let is_user =
            |effect: &Effect| matches!(effect, Effect::Run { kind, .. } if *kind != RunKind::Inert);
        self.steps[steps].iter().any(|step| is_user(&step.effect))
    }

    pub fn steps_since(&self, first: usize) -> Range<usize> {
        first..self.steps.len()
    }

    pub fn next_step(&self) -> usize {
        self.steps.len()
    }

    /// Adds `node`, whose steps began at `first`, to a pipeline's `earlier` stages. If it hides or
    /// consumes its input, their disclosures are narrowed.
    pub(super) fn end_stage(&mut self, earlier: &mut Vec<Stage>, node: &Node, first: usize) {
        let steps = self.steps_since(first);
        let Node::Simple(simple) = node else { return earlier.clear() };
        let is_plain = !simple.redirects.iter().any(|redirect| redirect.fd == Some(1));
        let is_used = self.consumes(steps.clone());
        let shown = if self.only_print(steps.clone()) { self.shown } else { Shown::Everything };
        let is_search = |step: &Step| {
            matches!(
                &step.effect, Effect::Run { argv, .. } if secrets::is_harmless_search(argv)
            )
        };
        if let [.., last] = &self.steps[steps.clone()]
            && !earlier.is_empty()
            && is_search(last)
        {
            // `env | grep proxy` shows no secret, unless a stage in between saves or alters lines.
            for stage in earlier.iter().rev().take_while(|stage| stage.is_plain) {
                self.withdraw_printed(stage.steps.clone(), Act::ShowEnvironment);
                if !self.keeps_lines(stage.steps.clone()) {
                    break;
                }
            }
        }
        if is_used || shown != Shown::Everything {
            for stage in
                std::mem::take(earlier).into_iter().rev().take_while(|stage| stage.is_plain)
            {
                let goes_on = if is_used {
                    self.withdraw_secrets(stage.steps.clone());
                    self.only_print(stage.steps)
                } else if shown == Shown::Keys && !self.keeps_lines(stage.steps.clone()) {
                    self.withdraw_printed(stage.steps, Act::ShowEnvironment);
                    false
                } else {
                    self.conceal(stage.steps, shown)
                };
                if !goes_on {
                    break;
                }
            }
        }
        earlier.push(Stage { steps, is_plain });
    }

    fn keeps_lines(&self, steps: Range<usize>) -> bool {
        self.steps[steps].iter().all(|step| match &step.effect {
            Effect::Run { argv, .. } => lists::LINE_FILTERS.holds(&argv[0]),
            _ => true,
        })
    }
}
