//! Which rule on paths holds for a file, and what it says.

use super::Judge;
use super::file_facts::{FileFacts, holds_for};
use crate::model::{Finding, RepoPath, Verdict, strictest};
use crate::policy::{Access, AppliesTo, Rule, RulePath};

impl<'a> Judge<'a> {
    /// The strictest rule against `access` to the file at `rule_path`.
    pub(super) fn path_rule(
        &self,
        rule_path: &RulePath<'_>,
        access: Access,
        actor: AppliesTo,
        file: &FileFacts<'_>,
    ) -> Option<&'a Rule> {
        let applies = |rule: &&Rule| {
            rule.stops(access)
                && self.holds(rule, actor, rule_path)
                && holds_for(rule, rule_path, file)
        };
        // A rule that a person can lift gives way to one that they cannot.
        let weight = |rule: &&Rule| if rule.working { Verdict::Ask } else { rule.verdict };
        strictest(self.policy.rules_on_file(rule_path).filter(applies), weight)
    }

    /// The rule's finding on the file or directory at `path`, or on `subject` outside the work
    /// tree.
    pub(super) fn ruling(&self, rule: &Rule, path: Option<&RepoPath>, subject: String) -> Finding {
        let finding = Finding { path: path.cloned(), ..rule.finding(subject) };
        let asked = |more: &str| Finding {
            verdict: Verdict::Ask,
            message: format!("{} {more}", finding.message),
            ..finding.clone()
        };
        match (self.fire, path) {
            _ if !rule.working => finding,
            (None, _) => asked("A person decides."),
            (Some(fire), Some(path)) if self.names(path) => asked(&format!(
                "{} names this file, so a person's yes lets the fire change it.",
                fire.name
            )),
            (Some(_), Some(path)) => self.unconfirmed(rule, path),
            (Some(_), None) => finding,
        }
    }

    /// The denial of a change to a working rule that no person has confirmed.
    pub(super) fn unconfirmed(&self, rule: &Rule, path: &RepoPath) -> Finding {
        let message =
            format!("{} Only a person lifts that, by naming this very file.", rule.message);
        Finding { path: Some(path.clone()), message, ..rule.finding(path.to_str()) }
    }

    /// Whether the scope has an entry for this very file. A directory or a glob does not count.
    pub(super) fn names(&self, path: &RepoPath) -> bool {
        self.fire.is_some_and(|fire| fire.scope.names(&path.to_str(), self.case))
    }

    /// The working rules that hold for the file at `path`, which a person lifts by naming it.
    pub fn working_rules(&self, path: &RepoPath) -> Vec<&'a Rule> {
        let text = path.to_str();
        let rule_path = RulePath::in_repo(&text, self.case);
        self.policy
            .rules_on_file(&rule_path)
            .filter(|rule| rule.working && self.holds(rule, AppliesTo::Fires, &rule_path))
            .collect()
    }
}
