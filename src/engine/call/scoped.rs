//! The verdict of one work tree's fire on a file that a call is about to change.

use std::cell::OnceCell;
use std::rc::Rc;

use super::pending::{Pending, Touch};
use super::place::ResolvedPath;
use super::state::CallJudge;
use super::trees::PendingTree;
use crate::engine::collateral::ONLY_GAINS;
use crate::engine::{Judge, WorkTreeFacts, changed_lines};
use crate::model::{
    ChangeKind, Content, FileChange, Finding, RepoPath, Verdict, Writer, strictest,
};
use crate::policy::AppliesTo;

impl CallJudge<'_> {
    pub(super) fn in_tree(
        &self,
        site: &Rc<dyn WorkTreeFacts>,
        path: &RepoPath,
        place: &ResolvedPath,
        exists: bool,
        touch: Touch<'_>,
    ) -> Finding {
        let kind = match touch {
            Touch::Delete { .. } => ChangeKind::Deleted,
            Touch::Write(..) if exists => ChangeKind::Modified,
            Touch::Write(..) => ChangeKind::Added,
        };
        let on_disk = OnceCell::new();
        let change = Pending::new(self.world, &place.real, path, kind, touch, &on_disk);
        self.weigh(site, place, change).unwrap_or_else(|error| {
            Finding::on_path(Verdict::Deny, "failure", path, format!("{error:#}"))
        })
    }

    fn weigh(
        &self,
        site: &Rc<dyn WorkTreeFacts>,
        place: &ResolvedPath,
        change: Pending<'_>,
    ) -> anyhow::Result<Finding> {
        let judge = site.judge();
        let actor = if judge.fire.is_some() { AppliesTo::Fires } else { AppliesTo::Agents };
        let roughly = Pending { approximate: true, ..change };
        let lines = judge.line_rule(&roughly, actor)?;
        let is_listed =
            judge.fire.is_none_or(|fire| fire.scope.holds(&change.path.to_str(), judge.case));
        if (lines.is_some() || !is_listed) && place.is_ignored(false) {
            return Ok(self.harmless("ignored", place.subject(), "Git ignores it."));
        }
        let around = PendingTree::new(self, site);
        let scoped = match is_listed {
            true => judge.against_scope(&change, &around)?,
            false => as_collateral(&judge, &**site, change, &around)?,
        };
        let has_budget = scoped.verdict == Verdict::Allow && judge.has_budget();
        let budget = if has_budget { over_budget(&**site, &roughly)? } else { None };
        let stricter = strictest(lines.into_iter().chain(budget), |finding| finding.verdict);
        Ok(stricter.filter(|finding| finding.verdict >= scoped.verdict).unwrap_or(scoped))
    }
}

/// The verdict on a file that the scope does not list, which may turn on its new content.
fn as_collateral(
    judge: &Judge<'_>,
    site: &dyn WorkTreeFacts,
    mut change: Pending<'_>,
    around: &PendingTree<'_>,
) -> anyhow::Result<Finding> {
    let conditions = || judge.conditions_on(change.path);
    if let Touch::Write(content, Writer::Shell) = change.touch {
        // A shell command's output is not predicted exactly enough to judge a barrel file.
        if conditions().any(|mapping| mapping.barrel.is_some()) {
            change.touch = Touch::Write(&Content::Unknown, Writer::Shell);
        }
        change.approximate = matches!(content, Content::Fragment(text) if !text.is_empty());
    }
    let mut finding = judge.against_scope(&change, around)?;
    let exists = change.kind != ChangeKind::Added;
    // Compare with the content from before the fire, so it may rework its own additions.
    if finding.verdict.stops() && exists && conditions().next().is_some() {
        let original = site.content_before_fire(change.path);
        let is_new = original.is_none() && change.kind != ChangeKind::Deleted;
        let kind = if is_new { ChangeKind::Added } else { change.kind };
        finding = judge.against_scope(
            &Pending { kind, original: Some(original.as_deref().unwrap_or_default()), ..change },
            around,
        )?;
    }
    // Another module's test may only gain lines, so an unknown change to it is denied.
    let is_test =
        || conditions().any(|mapping| mapping.id == finding.rule && !mapping.gains.is_empty());
    if finding.verdict == Verdict::Pass
        && exists
        && is_test()
        && site.existed_before_fire(change.path)
    {
        return Ok(judge.exceeded(change.path, Some(ONLY_GAINS)));
    }
    Ok(finding)
}

/// A budget stops only a change that makes the fire's diff larger, so that it can always shrink
/// again.
fn over_budget(site: &dyn WorkTreeFacts, change: &Pending<'_>) -> anyhow::Result<Option<Finding>> {
    let original = site.content_before_fire(change.path);
    let before = change.before()?;
    let after = change.after()?;
    let lines_from_original =
        |content: &[u8]| changed_lines(original.as_deref().unwrap_or_default(), content);
    let was_changed = original.as_deref() != (change.kind != ChangeKind::Added).then_some(&*before);
    let more_lines = after.map_or(0, |after| {
        lines_from_original(&after).saturating_sub(lines_from_original(&before))
    });
    let (files, lines) = site.spent();
    let files = if was_changed { 0 } else { files + 1 };
    let lines = if more_lines == 0 { 0 } else { lines + more_lines };
    Ok(site.judge().over_budget(files, lines).next())
}
