//! The verdict on a changed file, the same at every checkpoint.

use super::collateral::{Owners, Travel};
use super::{TreeView, lines};
use crate::model::{
    Case, ChangeKind, FileChange, Finding, Layer, RepoPath, Verdict, strictest, text,
};
use crate::policy::{Access, AppliesTo, Policy, Rule, RulePath, Subject, Waiver};
use crate::scope::{Membership, Scope};

pub const IN_SCOPE: &str = "in-scope";
pub const SCOPE_EXCEEDED: &str = "scope-exceeded";
pub(super) const NO_FIRE: &str = "no-fire";

/// What the engine needs of a fire.
#[derive(Debug, Clone, Copy)]
pub struct FireTerms<'a> {
    /// What messages call it: its issue's name.
    pub name: &'a str,
    pub scope: &'a Scope,
    pub waivers: &'a [Waiver],
    pub read_only: bool,
}

/// A policy with the fire that it is applied to, if any. It can be shared between threads, and
/// serves one set of [`TreeView`].
pub struct Judge<'a> {
    pub(super) policy: &'a Policy,
    pub(super) fire: Option<FireTerms<'a>>,
    pub(super) case: Case,
    owners: Owners,
}

impl<'a> Judge<'a> {
    pub fn new(policy: &'a Policy, fire: Option<FireTerms<'a>>, case: Case) -> Self {
        Self { policy, fire, case, owners: Owners::default() }
    }

    /// The verdict on a change that is on disk, staged or committed: `allow` by [`IN_SCOPE`] or by
    /// a collateral mapping's id, else `deny`. With no fire only the rules that bind everyone
    /// hold, and the rest is `pass`.
    pub fn change(
        &self,
        change: &dyn FileChange,
        around: &dyn TreeView,
    ) -> anyhow::Result<Finding> {
        let actor = if self.fire.is_some() { AppliesTo::Fires } else { AppliesTo::Everyone };
        match self.after_the_fact(change, actor)? {
            Some(finding) => Ok(finding),
            None => self.against_scope(change, around),
        }
    }

    /// The denial by a rule that binds everyone (the secrets), for a change in any one commit.
    pub fn secret(&self, change: &dyn FileChange) -> anyhow::Result<Option<Finding>> {
        self.after_the_fact(change, AppliesTo::Everyone)
    }

    /// The denial of a secret in text that is no file, such as a commit's message.
    pub fn secret_in_text(&self, subject: &str, text: &[u8]) -> anyhow::Result<Option<Finding>> {
        let is_anywhere = |rule: &&Rule| {
            rule.binds == AppliesTo::Everyone && rule.paths.is_empty() && rule.names.is_empty()
        };
        for rule in self
            .policy
            .rules(Subject::Lines)
            .filter(is_anywhere)
            .filter(|rule| rule.removed.is_none())
        {
            if lines::matches_any(rule, text)? {
                return Ok(Some(unanswered(rule.finding(subject))));
            }
        }
        Ok(None)
    }

    /// The denials by budget rules on all of a fire's changes. It reads nothing unless one is on.
    pub fn budget(&self, changes: &[&dyn FileChange]) -> anyhow::Result<Vec<Finding>> {
        let mut lines = 0;
        if self.budgets().any(|rule| rule.max_lines.is_some()) {
            for change in changes {
                lines +=
                    lines::changed_lines(&change.before()?, &change.after()?.unwrap_or_default());
            }
        }
        Ok(self.over_budget(changes.len(), lines).map(unanswered).collect())
    }

    /// Whether a file with this content is in scope and breaks no rule, whatever it held before.
    pub fn plainly_allows(&self, path: &RepoPath, content: &[u8]) -> bool {
        let text = path.to_str();
        let rule_path = RulePath::in_repo(&text, self.case);
        let mut line_rules = self.rules_at(Subject::Lines, AppliesTo::Fires, &rule_path);
        let may_break = |rule: &Rule| {
            rule.removed.is_some()
                || rule.added.as_ref().is_some_and(|regex| rule.might_match(regex, content))
        };
        self.fire.is_some_and(|fire| fire.scope.holds(&text, self.case))
            && self.overrules(path).is_none()
            && !line_rules.any(|rule| rule.covers(&rule_path) && may_break(rule))
    }

    pub fn has_budget(&self) -> bool {
        self.budgets().next().is_some()
    }

    /// Whether an ignored file or directory can be made again, by the rules on losses.
    pub fn is_rebuilt(&self, path: &RepoPath) -> bool {
        self.rule_against_loss(path).is_none()
    }

    pub(super) fn rule_against_loss(&self, path: &RepoPath) -> Option<&'a Rule> {
        let text = path.to_str();
        let rule_path = RulePath::in_repo(&text, self.case);
        let actor = if self.fire.is_some() { AppliesTo::Fires } else { AppliesTo::Agents };
        let rules = self.rules_at(Subject::Loss, actor, &rule_path);
        strictest(rules.filter(|rule| rule.covers(&rule_path)), |rule| rule.verdict)
    }

    /// The ceiling's denial of a write to `path`, whatever the scope says.
    pub fn overrules(&self, path: &RepoPath) -> Option<Finding> {
        let text = path.to_str();
        let rule_path = RulePath::in_repo(&text, self.case);
        Some(on_path(self.path_rule(&rule_path, Access::Write, AppliesTo::Fires, &|| false)?, path))
    }

    /// Whether `path` is a secret or a lock file: a rule stops reading it, or editing it by hand.
    pub fn keeps_from_editors(&self, path: &RepoPath) -> bool {
        let text = path.to_str();
        let rule_path = RulePath::in_repo(&text, self.case);
        self.policy.rules(Subject::Path).any(|rule| {
            let is_for_tools = rule.stops(Access::Edit) && !rule.stops(Access::Write);
            (rule.stops(Access::Read) || is_for_tools) && !rule.ignored && rule.covers(&rule_path)
        })
    }

    fn after_the_fact(
        &self,
        change: &dyn FileChange,
        actor: AppliesTo,
    ) -> anyhow::Result<Option<Finding>> {
        let text = change.path().to_str();
        let rule_path = RulePath::in_repo(&text, self.case);
        let access =
            if change.kind() == ChangeKind::Deleted { Access::Delete } else { Access::Write };
        let finding = match self.path_rule(&rule_path, access, actor, &|| false) {
            Some(rule) => Some(on_path(rule, change.path())),
            None => self.line_rule(change, actor)?,
        };
        Ok(finding.map(unanswered))
    }

    /// The rules on `subject` that hold for `actor` and are not waived at `rule_path`.
    pub(super) fn rules_at(
        &self,
        subject: Subject,
        actor: AppliesTo,
        rule_path: &RulePath<'_>,
    ) -> impl Iterator<Item = &'a Rule> {
        let waivers = self.fire.map_or(&[][..], |fire| fire.waivers);
        self.policy.rules(subject).filter(move |rule| {
            rule.binds >= actor
                && !self.policy.waives(rule, rule_path)
                && !waivers
                    .iter()
                    .any(|waiver| waiver.rule == rule.id && rule_path.is_in(&waiver.paths))
        })
    }

    /// The strictest rule against `access` to the file at `rule_path`.
    pub(super) fn path_rule(
        &self,
        rule_path: &RulePath<'_>,
        access: Access,
        actor: AppliesTo,
        is_ignored: &dyn Fn() -> bool,
    ) -> Option<&'a Rule> {
        let applies = |rule: &&Rule| {
            rule.stops(access) && rule.covers(rule_path) && (!rule.ignored || is_ignored())
        };
        strictest(self.rules_at(Subject::Path, actor, rule_path).filter(applies), |rule| {
            rule.verdict
        })
    }

    /// The strictest finding on the lines that `change` adds or removes.
    pub(super) fn line_rule(
        &self,
        change: &dyn FileChange,
        actor: AppliesTo,
    ) -> anyhow::Result<Option<Finding>> {
        let text = change.path().to_str();
        let rule_path = RulePath::in_repo(&text, self.case);
        let rules =
            self.rules_at(Subject::Lines, actor, &rule_path).filter(|rule| rule.covers(&rule_path));
        let breach = lines::strictest_breach(rules, change)?;
        Ok(breach.map(|(rule, line)| Finding { line, ..on_path(rule, change.path()) }))
    }

    /// Exclusions, then the scope, then collateral.
    pub(super) fn against_scope(
        &self,
        change: &dyn FileChange,
        around: &dyn TreeView,
    ) -> anyhow::Result<Finding> {
        let path = change.path();
        let Some(fire @ FireTerms { name: issue, .. }) = self.fire else {
            return Ok(Finding::on_path(Verdict::Pass, NO_FIRE, path, "No fire is armed here."));
        };
        let by_fire = |verdict, rule, message| {
            Finding::on_path(verdict, rule, path, message).from_layer(Layer::Fire)
        };
        let exceeded = |why: String| by_fire(Verdict::Deny, SCOPE_EXCEEDED, why);
        if fire.read_only {
            let message = format!("{issue} is read-only. Keep drafts in a temp dir.");
            return Ok(by_fire(Verdict::Deny, SCOPE_EXCEEDED, message));
        }
        Ok(match fire.scope.membership(&path.to_str(), self.case) {
            Membership::Included(entry) => {
                by_fire(Verdict::Allow, IN_SCOPE, format!("{issue} lists {entry}."))
            }
            Membership::Excluded(entry) => exceeded(format!("{issue} excludes {entry}.")),
            Membership::Unlisted if path.is_root() => {
                let message = format!(
                    "{issue} does not cover the whole repository. Name the files to write."
                );
                Finding { subject: ".".into(), ..by_fire(Verdict::Deny, SCOPE_EXCEEDED, message) }
            }
            Membership::Unlisted => {
                match self.owners.travel(self.policy, self.case, fire.scope, change, around)? {
                    Travel::With(mapping, owner) => {
                        let message = format!("Travels with {owner}.");
                        Finding::on_path(Verdict::Allow, &mapping.id, path, message)
                            .from_layer(mapping.layer)
                    }
                    Travel::Undecided(mapping) => {
                        let message = "It may gain imports and re-exports only, and its new \
                                       content is not known yet.";
                        Finding::on_path(Verdict::Pass, &mapping.id, path, message)
                            .from_layer(mapping.layer)
                    }
                    Travel::Barred(why) => {
                        exceeded(format!("Outside the scope of {issue}: {why}."))
                    }
                    Travel::Alone => exceeded(format!("Outside the scope of {issue}.")),
                }
            }
        })
    }

    pub(super) fn travels_only_when_new(&self, path: &RepoPath) -> bool {
        self.policy.collateral().any(|mapping| {
            mapping.new_only && !mapping.owners_of(&path.to_str(), self.case).is_empty()
        })
    }

    pub(super) fn budgets(&self) -> impl Iterator<Item = &'a Rule> {
        let waived = |rule: &Rule, fire: FireTerms<'_>| {
            fire.waivers.iter().any(|waiver| waiver.rule == rule.id)
        };
        let fire = self.fire;
        self.policy
            .rules(Subject::Budget)
            .filter(move |rule| fire.is_some_and(|fire| !waived(rule, fire)))
    }

    pub(super) fn over_budget(&self, files: usize, lines: usize) -> impl Iterator<Item = Finding> {
        self.budgets().filter_map(move |rule| {
            let limits = [(files, rule.max_files, "file"), (lines, rule.max_lines, "line")];
            let (spent, limit, unit) = limits
                .into_iter()
                .find(|(spent, limit, _)| limit.is_some_and(|max| *spent > max))?;
            Some(rule.finding(format!(
                "{} changed, {} allowed",
                text::counted(spent, unit),
                limit?
            )))
        })
    }
}

pub(super) fn on_path(rule: &Rule, path: &RepoPath) -> Finding {
    Finding { path: Some(path.clone()), ..rule.finding(path.to_str()) }
}

/// Nobody can be asked about what has already happened.
fn unanswered(finding: Finding) -> Finding {
    Finding { verdict: Verdict::Deny, ..finding }
}
