//! Simple commands: their words and variables, and whether a function, a builtin or a program
//! answers.

use std::mem;
use std::rc::Rc;

use super::{FunctionCall, Interpreter};
use crate::model::{Act, Effect, RunKind};
use crate::shell::bash::limits::Resource;
use crate::shell::bash::state::Outcome;
use crate::shell::bash::syntax::{Argument, Assignment, Node, RedirectKind, Simple};
use crate::shell::command::{Command, Shown, Stream};
use crate::shell::word::Word;

impl Interpreter<'_> {
    pub(super) fn simple(&mut self, simple: &Simple) -> Outcome {
        if !self.budget.spend(Resource::Commands, 1) {
            return self.either_way();
        }
        self.source.clone_from(&simple.source);
        let mut words = Vec::new();
        let mut declared = Vec::new();
        for argument in &simple.arguments {
            match argument {
                Argument::Word(word) => words.extend(self.expand(word)),
                Argument::Assignment(assignment) => {
                    declared.push((assignment.name.clone(), self.assigned(assignment)))
                }
            }
        }
        self.shown = Shown::Everything;
        let outcome = self.redirected(&simple.redirects, |this| {
            if words.is_empty() {
                this.without_command(simple)
            } else {
                this.with_variables(&simple.assignments, |this| match declared.is_empty() {
                    true => this.invoke(&words),
                    false => this.declare(&words, declared),
                })
            }
        });
        self.report_doubt();
        outcome
    }

    fn without_command(&mut self, simple: &Simple) -> Outcome {
        let steps = self.steps.len();
        for assignment in &simple.assignments {
            let values = self.assigned(assignment);
            self.set_variable(&assignment.name, values);
        }
        let is_sure = steps == self.steps.len() && simple.redirects.is_empty();
        if simple.assignments.is_empty()
            && simple.redirects.iter().any(|it| it.kind == RedirectKind::Read)
        {
            // `$(< file)`
            let input = self.take_stdin();
            self.print(input);
        }
        if is_sure { self.success() } else { self.either_way() }
    }

    /// Follows `body` with the temporary variables of `A=1 command`.
    fn with_variables(
        &mut self,
        assignments: &[Assignment],
        body: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let mut hidden = Vec::new();
        let had_idle_export = self.has_idle_export;
        for assignment in assignments {
            let values = self.assigned(assignment);
            hidden.push((
                assignment.name.clone(),
                self.state.scope.variables.get(&assignment.name).cloned(),
            ));
            self.set_variable(&assignment.name, values);
            self.change_variable(&assignment.name, |variable| variable.is_exported = true);
            self.has_idle_export = had_idle_export;
        }
        body(self).uncovering(&hidden)
    }

    fn invoke(&mut self, words: &[Word]) -> Outcome {
        let name = words[0].known().unwrap_or_default();
        let before = self.state.clone();
        let mut outcomes = Vec::new();
        for body in before.scope.functions.get(name).map_or(&[None][..], Vec::as_slice) {
            self.resume(before.clone());
            outcomes.push(match body {
                Some(body) => self.call(body, words[1..].to_vec()),
                None => self.builtin_or_program(words),
            });
        }
        // Whether aliases count depends on the host's shell, so both readings are followed.
        if let Some(text) = self.aliases.remove(name) {
            self.resume(before);
            outcomes.push(self.alias(&text, &words[1..]));
            self.aliases.insert(name.to_owned(), text);
        }
        outcomes.into_iter().reduce(Outcome::merge).unwrap_or_else(|| self.either_way())
    }

    pub(super) fn builtin_or_program(&mut self, words: &[Word]) -> Outcome {
        let pauses = ["wait", "sleep", "read", "exit", "return"].contains(&words[0].text.as_str());
        self.jobs.pauses += usize::from(pauses);
        if let Some(outcome) = self.builtin(words) {
            return outcome;
        }
        let steps = self.steps.len();
        let dir = self.state.scope.dir.clone();
        let command = Command {
            words: words.to_vec(),
            env: self.environment(),
            dir,
            stdin: self.take_stdin(),
            is_installed: false,
        };
        let printed = self.program(&command);
        self.print(printed);
        let texts: Vec<_> = words.iter().map(Word::known).collect();
        match texts[..] {
            [Some("["), Some(left), Some(sign @ ("=" | "==" | "!=")), Some(right), Some("]")]
            | [Some("test"), Some(left), Some(sign @ ("=" | "==" | "!=")), Some(right)] => {
                self.decided(Some((left == right) != (sign == "!=")))
            }
            // Assume that `echo` and `mkdir -p` succeed, so what follows `&&` is certain.
            [Some("echo"), ..] | [Some("mkdir"), Some("-p"), ..] if self.is_understood(steps) => {
                self.success()
            }
            _ => self.either_way(),
        }
    }

    fn is_understood(&self, since: usize) -> bool {
        !self.steps[since..].iter().any(|step| matches!(step.effect, Effect::Unknown(..)))
    }

    pub(super) fn call(&mut self, body: &Rc<Node>, arguments: Vec<Word>) -> Outcome {
        self.uncalled.retain(|other| !Rc::ptr_eq(other, body));
        self.budget.spend(Resource::Text, self.uncalled.len());
        if let Some(outer) = self.calls.iter().find(|call| Rc::ptr_eq(&call.body, body)) {
            if self.jobs.depth > outer.job_depth {
                self.record(Effect::Act(Act::EndlessJobs));
            }
            self.record_unknown("a function calls itself");
            self.print(Stream::Unknown);
            return self.either_way();
        }
        self.record_run(&[Word::literal("function")], RunKind::Inert);
        let outer = mem::replace(&mut self.state.scope.arguments, Rc::new(arguments));
        let loops = mem::take(&mut self.frame.loops);
        self.calls.push(FunctionCall {
            body: body.clone(),
            hidden: Vec::new(),
            returned: None,
            job_depth: self.jobs.depth,
        });
        let mut outcome = self.node(body);
        self.frame.loops = loops;
        // `shown` describes only the last command, not the whole function.
        self.shown = Shown::Everything;
        if let Some(call) = self.calls.pop() {
            if let Some(returned) = call.returned {
                outcome = outcome.merge(Outcome { ok: returned.clone(), failed: returned });
            }
            outcome = outcome.uncovering(&call.hidden);
        }
        outcome.ok.scope.arguments = outer.clone();
        outcome.failed.scope.arguments = outer;
        outcome
    }
}
