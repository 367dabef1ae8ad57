//! The verdict on one ref of a push, as git's hooks see it.

use super::Judge;
use crate::model::{Act, Finding};
use crate::policy::AppliesTo;

/// What a push does to a ref on the remote.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RefChange {
    /// It makes the first branch of an empty remote.
    First,
    /// It makes the ref, or adds commits to it.
    Advance,
    /// It drops commits that were fetched, as a push with a lease can.
    Rewrite,
    /// It drops commits that were never fetched, or moves a tag.
    Overwrite,
    Delete,
}

pub struct RefUpdate<'a> {
    /// The branch's short name, or another ref's full one.
    pub name: &'a str,
    pub is_protected: bool,
    pub change: RefChange,
}

impl Judge<'_> {
    /// The denial of an update that is about to leave this clone.
    pub fn sent(&self, update: &RefUpdate<'_>) -> Option<Finding> {
        let actor = if self.fire.is_some() { AppliesTo::Fires } else { AppliesTo::Everyone };
        let rule = |act| self.policy.on_act(act, actor, update.name);
        let with = |finding: Finding, more: &str| Finding {
            message: format!("{} {more}", finding.message),
            ..finding
        };
        let may_push = self.fire.is_none() && self.policy.settings.git.people_push_protected;
        if update.is_protected
            && !may_push
            && update.change != RefChange::First
            && let Some(finding) = rule(Act::ProtectedPush)
        {
            let setting = "To let people push to it with no fire armed, a person sets `[git] \
                           people_push_protected = true` in .firegate.toml.";
            return Some(with(finding, setting));
        }
        match update.change {
            // A hook cannot tell `--force` from `--force-with-lease`, so where leases are allowed,
            // any rewrite passes.
            RefChange::Rewrite => rule(Act::LeasePush).and(rule(Act::ForcePush)),
            RefChange::Overwrite => rule(Act::ForcePush).map(|finding| {
                with(finding, "If the remote has new commits, run `git pull --no-rebase` first.")
            }),
            RefChange::First | RefChange::Advance | RefChange::Delete => None,
        }
    }

    /// The denial of an update that a server receives. Merges must land, so any branch may advance.
    pub fn received(&self, update: &RefUpdate<'_>) -> Option<Finding> {
        let message = match update.change {
            RefChange::First | RefChange::Advance => return None,
            RefChange::Delete => "This branch cannot be deleted.",
            RefChange::Rewrite | RefChange::Overwrite => {
                "This branch cannot lose commits. Merge it into your work, and push that."
            }
        };
        let finding = self.policy.on_act(Act::ProtectedPush, AppliesTo::Everyone, update.name)?;
        update.is_protected.then(|| Finding { message: message.into(), ..finding })
    }
}
