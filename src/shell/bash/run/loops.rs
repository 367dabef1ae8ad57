//! Loops: round by round where the words are known, else until nothing new is learnt.

use super::{Interpreter, Jumps};
use crate::model::{Act, Effect};
use crate::shell::bash::expand::unknown_value;
use crate::shell::bash::limits::Resource;
use crate::shell::bash::state::{Outcome, Reach, gather};
use crate::shell::bash::syntax::{self, Node};
use crate::shell::word::Word;

impl Interpreter<'_> {
    pub(super) fn for_loop(
        &mut self,
        name: &str,
        words: Option<&[syntax::Word]>,
        body: &Node,
    ) -> Outcome {
        let values = match words {
            Some(words) => words.iter().flat_map(|word| self.expand(word)).collect(),
            None => self.state.scope.arguments.to_vec(),
        };
        self.frame.loops.push(Jumps::default());
        if values.is_empty() {
            let before = self.state.clone();
            self.state.reach = self.state.reach.min(Reach::Dead);
            self.round_with(name, unknown_value(format!("${name}")), body);
            self.resume(before);
        }
        for value in values {
            let is_last = self.budget.is_running_low();
            if value.may_split || is_last {
                let value =
                    unknown_value(format!("${name}")).made_from(&value).among(value.listing());
                self.settle(|this| this.round_with(name, value.clone(), body));
            } else {
                self.round_with(name, value, body);
            }
            if is_last {
                break;
            }
        }
        self.leave_loop()
    }

    pub(super) fn while_loop(&mut self, condition: &Node, body: &Node) -> Outcome {
        self.frame.loops.push(Jumps::default());
        let before = self.jobs;
        self.settle(|this| {
            let Outcome { ok, failed } = this.condition(condition);
            if let Some(jumps) = this.frame.loops.last_mut() {
                gather(&mut jumps.broken, failed);
            }
            this.resume(ok);
            this.round(body);
        });
        let left = self.frame.loops.last().and_then(|jumps| jumps.broken.as_ref());
        let is_endless =
            self.state.reach == Reach::Live && left.is_some_and(|it| it.reach != Reach::Live);
        if is_endless && self.jobs.started > before.started && self.jobs.pauses == before.pauses {
            self.record(Effect::Act(Act::EndlessJobs));
        }
        self.leave_loop()
    }

    fn round_with(&mut self, name: &str, value: Word, body: &Node) {
        self.set_variable(name, vec![value]);
        self.round(body);
    }

    fn round(&mut self, body: &Node) {
        self.budget.spend(Resource::Commands, 1);

        let mut end = self.node(body).either();
        if let Some(continued) =
            self.frame.loops.last_mut().and_then(|jumps| jumps.continued.take())
        {
            end = end.merge(continued);
        }
        self.resume(end);
    }

    /// Repeats `round` until the state stops changing. This ends, since a round can only turn known
    /// values into unknown ones.
    fn settle(&mut self, round: impl Fn(&mut Self)) {
        loop {
            let before = self.state.clone();
            round(self);
            self.state.reach =
                if before.reach == Reach::Live { self.state.reach } else { Reach::Skipped };
            self.resume(self.state.clone().merge(before.clone()));
            if self.state.is_like(&before) || self.budget.exceeded().is_some() {
                return;
            }
        }
    }

    fn leave_loop(&mut self) -> Outcome {
        if let Some(broken) = self.frame.loops.pop().and_then(|jumps| jumps.broken) {
            self.resume(self.state.clone().merge(broken));
        }
        self.either_way()
    }

    /// `break` and `continue`.
    pub(super) fn jump(&mut self, is_break: bool, levels: Option<&Word>) -> Outcome {
        let levels = levels.map_or(Some(1), |levels| levels.known()?.parse::<usize>().ok());
        let Some(levels @ 1..) = levels.filter(|_| !self.frame.loops.is_empty()) else {
            return self.either_way();
        };
        let target = self.frame.loops.len().saturating_sub(levels);
        let jumps = &mut self.frame.loops[target];
        gather(if is_break { &mut jumps.broken } else { &mut jumps.continued }, self.state.clone());
        // Skip the rest of this round, like the arm of a failed test.
        self.state.reach = Reach::Skipped;
        self.either_way()
    }
}
