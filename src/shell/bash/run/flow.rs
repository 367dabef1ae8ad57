//! Lists, pipes and conditionals.

use std::mem;
use std::rc::Rc;

use super::{Interpreter, Jobs};
use crate::model::{Act, Effect, RunKind, text};
use crate::shell::bash::limits::Resource;
use crate::shell::bash::state::{Outcome, Reach, State, gather};
use crate::shell::bash::syntax::{self, CaseArm, Node, Part};
use crate::shell::command::Shown;
use crate::shell::word::Word;

/// How much of the parser's complaint and of the script goes into the question for a person.
const COMPLAINT_CHARS: usize = 200;

impl Interpreter<'_> {
    pub(super) fn node(&mut self, node: &Node) -> Outcome {
        let Some(_level) = self.budget.descend() else { return self.either_way() };
        // Branches copy and compare the variables, which takes longer the more there are.
        self.budget.spend(
            Resource::Text,
            16 * (self.state.scope.variables.len() + self.state.scope.functions.len()),
        );
        match node {
            Node::Simple(simple) => self.simple(simple),
            Node::Sequence(nodes) => self.sequence(nodes),
            Node::Chain(first, rest) => self.chain(first, rest),
            Node::Pipeline(stages) => self.pipeline(stages),
            Node::Not(inner) => self.condition(inner).negated(),
            Node::Subshell(body) => self.subshell(|this| this.node(body)),
            Node::Background(body) => self.background(body),
            Node::Redirected(body, redirects) => self.redirected(redirects, |this| {
                let outcome = this.node(body);
                // `shown` describes only the last command, not the whole group.
                this.shown = Shown::Everything;
                outcome
            }),
            Node::If(arms, otherwise) => self.conditional(arms, otherwise),
            Node::For { name, words, body } => self.for_loop(name, words.as_deref(), body),
            Node::While { condition, body } => self.while_loop(condition, body),
            Node::Case(word, arms) => self.case(word, arms),
            Node::Test(words) => self.test(words),
            Node::Arithmetic(expression) => {
                self.arithmetic(expression);
                self.either_way()
            }
            Node::Function(name, body) => {
                Rc::make_mut(&mut self.state.scope.functions)
                    .insert(name.clone(), vec![Some(body.clone())]);
                self.uncalled.push(body.clone());
                self.success()
            }
            Node::Unparsed(complaint) => {
                self.source = text::clip(complaint, COMPLAINT_CHARS).into_owned();
                self.record(Effect::Act(Act::Unparsed));
                self.either_way()
            }
        }
    }

    pub(super) fn condition(&mut self, node: &Node) -> Outcome {
        self.frame.conditions += 1;
        let outcome = self.node(node);
        self.frame.conditions -= 1;
        outcome
    }

    fn background(&mut self, body: &Node) -> Outcome {
        let outer = self.jobs;
        self.jobs.depth += 1;
        let outcome = self.subshell(|this| this.node(body));
        self.jobs = Jobs { started: outer.started + 1, ..outer };
        outcome
    }

    fn sequence(&mut self, nodes: &[Node]) -> Outcome {
        let Some((last, earlier)) = nodes.split_last() else { return self.success() };
        for node in earlier {
            let outcome = self.node(node);
            let is_checked =
                self.frame.conditions == 0 && self.state.scope.options.get("errexit") == Some(true);
            if is_checked && matches!(node, Node::Simple(_)) {
                gather(&mut self.frame.exited, outcome.failed);
                self.resume(outcome.ok);
            } else {
                self.resume(outcome.either());
            }
        }
        self.node(last)
    }

    fn chain(&mut self, first: &Node, rest: &[(bool, Node)]) -> Outcome {
        let git_before = self.state.git.clone();
        let mut outcome = self.condition(first);
        for (needs_success, node) in rest {
            let Outcome { ok: taken, failed: passed } =
                if *needs_success { outcome } else { outcome.negated() };
            self.resume(taken);
            // After `git switch x ||`, the switch may not have happened.
            if !needs_success {
                self.state.git.merge(&git_before);
            }
            outcome = self.condition(node);
            if *needs_success {
                outcome.failed = outcome.failed.merge(passed);
            } else {
                outcome.ok = outcome.ok.merge(passed);
            }
        }
        outcome
    }

    fn pipeline(&mut self, stages: &[Node]) -> Outcome {
        let Some((last, earlier)) = stages.split_last() else { return self.success() };
        let mut flowing = self.take_stdin();
        let outer = mem::take(&mut self.stdin);
        let mut followed = Vec::new();
        for stage in earlier {
            let first = self.next_step();
            self.stdin = flowing;
            flowing = self.capture(stage);
            self.end_stage(&mut followed, stage, first);
        }
        let first = self.next_step();
        self.stdin = flowing;
        let mut inner = None;
        self.subshell(|this| {
            let outcome = this.node(last);
            inner = Some(outcome.clone().either().scope);
            outcome
        });
        // zsh runs the last command in the shell itself, so its `cd` or `read` may last.
        let may_last =
            self.state.scope.may_be_zsh || self.state.scope.options.get("lastpipe") != Some(false);
        if let Some(inner) = inner.filter(|_| may_last) {
            self.state.scope.merge(&inner);
        }
        self.end_stage(&mut followed, last, first);
        self.stdin = outer;
        self.either_way()
    }

    fn conditional(&mut self, arms: &[(Node, Node)], otherwise: &Node) -> Outcome {
        let mut ends = Vec::new();
        for (condition, body) in arms {
            let Outcome { ok, failed } = self.condition(condition);
            self.resume(ok);
            ends.push(self.node(body));
            self.resume(failed);
        }
        ends.into_iter().fold(self.node(otherwise), Outcome::merge)
    }

    fn case(&mut self, word: &[Part], arms: &[CaseArm]) -> Outcome {
        let value = self.expand_value(word);
        let mut ends = Vec::new();
        let mut fallen = None::<State>;
        for arm in arms {
            let matches: Vec<_> =
                arm.patterns.iter().map(|pattern| self.is_match(&value, pattern)).collect();
            let is_match = if matches.contains(&Some(true)) {
                Some(true)
            } else {
                matches.iter().copied().min().flatten()
            };
            let Outcome { ok, failed } = self.decided(is_match);
            let fallen_in = fallen.clone().unwrap_or_else(|| ok.clone());
            self.resume(ok.merge(fallen_in));
            let outcome = self.node(&arm.body);
            if arm.goes_on {
                gather(&mut fallen, outcome.clone().either());
            }
            ends.push(outcome);
            self.resume(failed);
        }
        ends.into_iter().fold(self.success(), Outcome::merge)
    }

    fn is_match(&mut self, value: &Word, pattern: &[Part]) -> Option<bool> {
        let pattern = self.expand_pattern(pattern)?;
        let text =
            value.known().filter(|_| self.state.scope.options.get("nocasematch") == Some(false))?;
        Some(pattern.matches(text, self.budget))
    }

    fn test(&mut self, words: &[syntax::Word]) -> Outcome {
        let bare = |word: &syntax::Word| {
            if let [Part::Bare(text)] = &word[..] { text.clone() } else { String::new() }
        };
        let mut answer = None;
        if let [left, sign, right] = words
            && let sign @ ("==" | "=" | "!=") = bare(sign).as_str()
        {
            let value = self.expand_value(left);
            answer = self.is_match(&value, right).map(|is_match| is_match != (sign == "!="));
        } else {
            let values: Vec<_> = words.iter().map(|word| self.expand_value(word)).collect();
            let is_numeric = |word: &Word| {
                ["-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"].contains(&word.text.as_str())
            };
            for value in values.iter().filter(|_| values.iter().take(64).any(is_numeric)) {
                self.check_arithmetic(value);
            }
        }
        self.source = "[[ ]]".into();
        self.record_run(&[Word::literal("[[")], RunKind::Inert);
        self.decided(answer)
    }

    /// The outcome of a comparison. The arm not taken is still judged, except in a loop: there its
    /// file effects are skipped, so that `[ $f = a ] && rm $f` deletes only `a`.
    pub(super) fn decided(&self, answer: Option<bool>) -> Outcome {
        let Some(answer) = answer else { return self.either_way() };
        let reach = if self.frame.loops.is_empty() { Reach::Dead } else { Reach::Skipped };
        let outcome = Outcome { ok: self.state.clone(), failed: self.state.clone().at_most(reach) };
        if answer { outcome } else { outcome.negated() }
    }
}
