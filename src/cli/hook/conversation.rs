//! The events that are about a whole conversation, and not about one tool call.

use crate::account::{self, Account};
use crate::check::before_call;
use crate::fire::{Workspace, lifecycle, session_fire, way_back};
use crate::git::{Dirty, Layout};
use crate::host::Request;
use crate::model::{Call, Prompts, text};
use crate::store::Store;
use crate::{proof, setup};

/// What a new or compacted agent is to read.
pub(super) fn start(request: &Request, call: &Call) -> anyhow::Result<Vec<String>> {
    let Some(mut workspace) = before_call::session(call)? else { return Ok(Vec::new()) };
    if request.starts_afresh() {
        workspace.retire_if_merged()?;
    }
    lifecycle::remove_merged(&workspace);
    workspace.calls.tidy();
    workspace.calls.note_start(&call.actor);
    if call.actor.agent.is_none() {
        // State that cannot be written costs only approvals.
        session_fire::note_new_context(&workspace, request.follows_clearing()).ok();
    }
    let context = match workspace.session_fire() {
        Some(fire) => Some(session_fire::briefing(fire.scope.include(), fire.scope.exclude())),
        None => proof::session_context(&workspace)?,
    };
    let failure = setup::restore_git_hooks(&workspace.layout).err();
    let warning = failure.map(|error| format!("firegate's git hooks are off: {error:#}"));
    Ok(context.into_iter().chain(warning).collect())
}

/// A person has spoken. Returns what the agent is to read beside that.
pub(super) fn prompt(call: &Call) -> anyhow::Result<Option<String>> {
    let Some(workspace) = before_call::session(call)? else { return Ok(None) };
    workspace.calls.forget_all_of(&call.actor);
    way_back::save_persons_edits(&workspace)?;
    let asks_for_every_edit = call.prompts == Prompts::EditsAndCommands;
    Ok(asks_for_every_edit.then(|| session_fire::route(&workspace)).flatten())
}

/// Arms the plan, tells the person so, and returns what the agent is to read.
pub(super) fn accept_plan(
    request: &mut Request,
    call: &Call,
    plan: String,
) -> anyhow::Result<Option<String>> {
    let Some(workspace) = before_call::session(call)? else { return Ok(None) };
    let Some(armed) = session_fire::arm_plan(&workspace, plan)? else { return Ok(None) };
    let scope = text::listed(&armed.include);
    request.notice =
        Some(format!("firegate: no prompts inside the plan's scope: {}", text::plain(&scope)));
    Ok(Some(session_fire::briefing(&armed.include, &armed.exclude)))
}

/// The line for the person, if files have changed since the last one.
pub(super) fn stop(call: &Call, status: Option<Vec<Dirty>>) -> anyhow::Result<Option<String>> {
    let Some(mut workspace) = before_call::session(call)? else { return Ok(None) };
    workspace.known_status = status;
    workspace.calls.end_all_of(&call.actor);
    if call.actor.agent.is_some() || !way_back::has_begun(&workspace) {
        return Ok(None);
    }
    let news = account::bring_up_to_date(&workspace)?;
    Ok(news.as_ref().map(Account::notice))
}

pub(super) fn end(call: &Call) -> anyhow::Result<()> {
    let Some(layout) = Layout::discover(&call.cwd)? else { return Ok(()) };
    // The host waits only briefly, so the fires go first. The account still has them in memory.
    let store = Store::of(&layout)?;
    let trees = layout.worktrees()?.into_iter();
    let opened: Vec<_> = trees
        .filter(|tree| store.session(&tree.tree_id(), &call.actor.session).last_change().is_some())
        .map(|tree| Workspace::open_leniently_for(tree, Some(call.actor.clone())).0)
        .collect();
    for workspace in &opened {
        session_fire::end(&workspace.layout, Some(&call.actor))?;
    }
    opened.iter().try_for_each(account::close_session)
}
