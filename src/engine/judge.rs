//! The verdict on a changed file, the same at every checkpoint.

use super::collateral::{Candidate, Owners, Travel};
use super::file_facts::FileFacts;
use super::{TreeView, lines};
use crate::model::{
    Case, ChangeKind, FileChange, Finding, Layer, RepoPath, Verdict, strictest, text,
};
use crate::policy::{Access, AppliesTo, Collateral, Policy, Rule, RulePath, Subject, Waiver};
use crate::scope::{Membership, Scope};

pub const IN_SCOPE: &str = "in-scope";
pub const SCOPE_EXCEEDED: &str = "scope-exceeded";
/// Why a backup beside a file in scope is denied, once the call that made it is over.
pub const TEMPORARY: &str = "a backup or a temp file must be gone by the commit";
pub const NO_FIRE: &str = "no-fire";

/// What the engine needs of a fire.
#[derive(Debug, Clone, Copy)]
pub struct FireTerms<'a> {
    /// What messages call it: its issue's name.
    pub name: &'a str,
    pub scope: &'a Scope,
    pub waivers: &'a [Waiver],
    pub read_only: bool,
}

/// A policy with the fire that it is applied to, if any. It can be shared between threads. It
/// caches directory listings, so every [`TreeView`] given to it must show the same tree.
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
        if let Some(finding) = self.after_the_fact(change, actor)? {
            return Ok(finding);
        }
        let finding = self.against_scope(change, around)?;
        let is_backup = finding.rule != IN_SCOPE && self.is_temporary(&finding.rule, change.path());
        Ok(if is_backup { self.exceeded(change.path(), Some(TEMPORARY)) } else { finding })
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

    /// The denials by budget rules on all of a fire's changes. Files are read only for a limit on
    /// lines.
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
    pub fn overrules(&self, path: &RepoPath, is_tracked: bool) -> Option<Finding> {
        let file = FileFacts { is_in_base: &|| is_tracked, ..FileFacts::NONE };
        let text = path.to_str();
        let rule_path = RulePath::in_repo(&text, self.case);
        let rule = self.path_rule(&rule_path, Access::Write, AppliesTo::Fires, &file)?;
        Some(self.ruling(rule, Some(path), text.into_owned()))
    }

    /// Whether `path` is a secret or a lock file: a rule stops reading it, or editing it by hand.
    pub fn keeps_from_editors(&self, path: &RepoPath) -> bool {
        let text = path.to_str();
        let rule_path = RulePath::in_repo(&text, self.case);
        self.policy.rules_on_file(&rule_path).any(|rule| {
            let is_for_tools = rule.stops(Access::Edit) && !rule.stops(Access::Write);
            (rule.stops(Access::Read) || is_for_tools) && rule.holding.is_empty() && !rule.ignored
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
        let file = FileFacts {
            is_ignored: &|| false,
            is_in_base: &|| change.kind() != ChangeKind::Added,
            content: &|| Some(change.after().ok()??.into_owned()),
        };
        let finding = match self.path_rule(&rule_path, access, actor, &file) {
            // The change has happened, so no prompt can lift the rule: only `scope-widen` can.
            Some(rule) if rule.working => Some(self.unconfirmed(rule, change.path())),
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
        self.policy.rules(subject).filter(move |rule| self.holds(rule, actor, rule_path))
    }

    /// Whether `rule` holds for `actor` and is not waived at `rule_path`.
    pub(super) fn holds(&self, rule: &Rule, actor: AppliesTo, rule_path: &RulePath<'_>) -> bool {
        let waivers = self.fire.map_or(&[][..], |fire| fire.waivers);
        rule.binds >= actor
            && !self.policy.waives(rule, rule_path)
            && !waivers.iter().any(|waiver| waiver.lifts(rule, rule_path))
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
    pub fn against_scope(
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

        if fire.read_only {
            let message = format!("{issue} is read-only. Keep drafts in a temp dir.");
            return Ok(by_fire(Verdict::Deny, SCOPE_EXCEEDED, message));
        }
        Ok(match fire.scope.membership(&path.to_str(), self.case) {
            Membership::Included(entry) => {
                by_fire(Verdict::Allow, IN_SCOPE, format!("{issue} lists {entry}."))
            }
            Membership::Excluded(entry) => {
                by_fire(Verdict::Deny, SCOPE_EXCEEDED, format!("{issue} excludes {entry}."))
            }
            Membership::Unlisted if path.is_root() => {
                let message = format!(
                    "{issue} does not cover the whole repository. Name the files to write."
                );
                Finding { subject: ".".into(), ..by_fire(Verdict::Deny, SCOPE_EXCEEDED, message) }
            }
            Membership::Unlisted => {
                let candidate = Candidate {
                    change,
                    around,
                    scope: fire.scope,
                    case: self.case,
                    owners: &self.owners,
                };
                match candidate.travel(self.policy)? {
                    Travel::With(mapping, owner) => {
                        let message = format!("Travels with {owner}.");
                        Finding::on_path(Verdict::Allow, &mapping.id, path, message)
                            .from_layer(mapping.layer)
                    }
                    Travel::Undecided(mapping) => {
                        let message = "Whether it travels depends on its new content, which is \
                                       not known yet.";
                        Finding::on_path(Verdict::Pass, &mapping.id, path, message)
                            .from_layer(mapping.layer)
                    }
                    Travel::Barred(why) => self.exceeded(path, Some(why)),
                    Travel::Alone => self.exceeded(path, None),
                }
            }
        })
    }

    /// The denial of a path that the scope does not list, with why it does not travel either.
    pub(super) fn exceeded(&self, path: &RepoPath, why: Option<&str>) -> Finding {
        let issue = self.fire.map_or("", |fire| fire.name);
        let why = why.map(|why| format!(": {why}")).unwrap_or_default();
        Finding::on_path(
            Verdict::Deny,
            SCOPE_EXCEEDED,
            path,
            format!("Outside the scope of {issue}{why}."),
        )
        .from_layer(Layer::Fire)
    }

    fn is_temporary(&self, rule: &str, path: &RepoPath) -> bool {
        self.policy
            .collateral_for(&path.to_str())
            .any(|mapping| mapping.temporary && mapping.id == rule)
    }

    /// The mappings for `path` that depend on how the file differs from before the fire.
    pub(super) fn conditions_on(&self, path: &RepoPath) -> impl Iterator<Item = &'a Collateral> {
        let path = path.to_str().into_owned();
        let case = self.case;
        let has_condition = |mapping: &&Collateral| {
            mapping.new_only || mapping.barrel.is_some() || !mapping.gains.is_empty()
        };
        self.policy
            .collateral_for(&path)
            .filter(has_condition)
            .filter(move |mapping| mapping.covers(&path, case))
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

/// Turns a finding into a denial: the change has already happened, so it is too late to ask.
fn unanswered(finding: Finding) -> Finding {
    Finding { verdict: Verdict::Deny, ..finding }
}
