//! Fires with no issue. Each binds one conversation with an agent, and ends with it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Armed, IssueText, Request, Workspace, arm};
use crate::diff::DirtyAtArming;
use crate::git::Layout;
use crate::model::{Actor, Cause, IssueId, Pattern, Refusal, RepoPath, Timestamp, text};
use crate::scope::Membership;
use crate::store::audit::LogEntry;
use crate::store::{Fire, Record, RecordDir, Store, Widening};

/// What stands in the place of an issue's name.
pub const NAME: &str = "session";

const ROUTE: &str = "firegate: the user is prompted for every edit and command here. One question \
                     can replace those. Once you know which files a task of several edits will \
                     change, run `firegate scope-arm --path FILE --path DIR/` by itself. When the \
                     user has approved it, edits there and routine commands need no prompt. A \
                     plan that the user accepts does the same, if it lists the files to change.";

/// How far a conversation has come, before it has a fire.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Conversation {
    /// The agent has been told how to propose a scope.
    knows_route: bool,
    /// It has just been cleared, perhaps by accepting a plan, which shows only at its first call.
    may_open_with_plan: bool,
}

impl Record for Conversation {
    const NAME: &'static str = "conversation";
}

impl Conversation {
    /// A record that cannot be read costs a hint or a plan's approvals, and opens nothing.
    fn of(records: &RecordDir) -> Self {
        records.load().ok().flatten().unwrap_or_default()
    }
}

/// The session's records, if it may have a fire of its own here.
fn open_to_fire(workspace: &Workspace) -> Option<RecordDir> {
    let is_open = workspace.issues_fire().is_none() && workspace.policy().settings.session.fires;
    workspace.session_records().filter(|_| is_open)
}

/// A request to arm a fire for `actor`'s conversation.
pub fn request(actor: Actor) -> anyhow::Result<Request> {
    let name: IssueId = NAME.parse().map_err(anyhow::Error::msg)?;
    Ok(Request { session: Some(actor), ..Request::new(name) })
}

/// Arms the scope of a plan that a person has accepted. A plan that names no file arms nothing, and
/// neither does any under an issue's fire.
pub fn arm_plan(workspace: &Workspace, plan: String) -> anyhow::Result<Option<Armed>> {
    let Some(actor) = open_to_fire(workspace).and(workspace.actor.clone()) else { return Ok(None) };
    let title = plan.lines().find_map(|line| line.strip_prefix("# ")).unwrap_or_default();
    let title = text::clip(title.trim(), 200).into_owned();
    let text = Some(IssueText { title, origin: "the plan".into(), text: plan });
    match arm(&workspace.layout, Request { text, is_plan: true, ..request(actor)? }) {
        Err(error) if Refusal::cause_of(&error) == Cause::SpecParseEmpty => Ok(None),
        armed => armed.map(Some),
    }
}

/// Notes that the conversation has lost its context. `is_cleared` means that it is a new one.
pub fn note_new_context(workspace: &Workspace, is_cleared: bool) -> anyhow::Result<()> {
    match open_to_fire(workspace) {
        Some(records) if is_cleared => {
            records.save(&Conversation { knows_route: false, may_open_with_plan: true })
        }
        Some(records) => records.remove::<Conversation>().map(drop),
        None => Ok(()),
    }
}

/// At the first call of a cleared conversation, arms the plan that it opened with. Returns whether
/// this is that moment, after which the work tree must be opened again.
///
/// No tool has run by then, so the agent cannot have written what `plan` reads.
pub fn arm_opening_plan(workspace: &Workspace, plan: impl FnOnce() -> Option<String>) -> bool {
    let is_due = |records: &RecordDir| Conversation::of(records).may_open_with_plan;
    let Some(records) = open_to_fire(workspace).filter(is_due) else { return false };
    // Calls run side by side, and the others wait for the fire.
    let _held = workspace.store.lock("sessions");
    if is_due(&records) && records.remove::<Conversation>().is_ok() {
        plan().and_then(|plan| arm_plan(workspace, plan).ok());
    }
    true
}

/// What to tell an agent, once, of the way to a scope.
pub fn route(workspace: &Workspace) -> Option<String> {
    let records = open_to_fire(workspace).filter(|_| workspace.fire.is_none())?;
    let conversation = Some(Conversation::of(&records)).filter(|known| !known.knows_route)?;
    records.save(&Conversation { knows_route: true, ..conversation }).ok()?;
    Some(ROUTE.into())
}

/// What an agent must know of its session's fire.
pub fn briefing(include: &[Pattern], exclude: &[Pattern]) -> String {
    let all = |entries: &[Pattern]| Vec::from_iter(entries.iter().map(Pattern::as_str)).join(", ");
    let except =
        if exclude.is_empty() { String::new() } else { format!(", except {}", all(exclude)) };
    let told = format!(
        "firegate: this session's scope is {}{except}. Changes there, to their tests, and routine \
         commands need no prompt. For any other change the user is asked.",
        all(include)
    );
    text::plain(&told).into_owned()
}

/// What a person's yes to changing `path` adds to the scope: its directory, or the path alone where
/// that would be the whole repository or would lift an exclusion.
pub fn growth(workspace: &Workspace, fire: &Fire, path: &RepoPath) -> RepoPath {
    let is_alone = workspace.on_disk(path).is_dir()
        || fire.scope.membership(&path.to_str(), workspace.case) != Membership::Unlisted
        || !workspace.judge().working_rules(path).is_empty();
    let dir = path.as_path().parent().and_then(|dir| RepoPath::under("".as_ref(), dir));
    dir.filter(|dir| !is_alone && !dir.is_root()).unwrap_or_else(|| path.clone())
}

/// A person has said yes to a change beyond the scope. `path` is its [`growth`].
pub fn grow(workspace: &Workspace, path: &RepoPath) -> anyhow::Result<()> {
    let slash = if workspace.on_disk(path).is_dir() { "/" } else { "" };
    let entry: Pattern = format!("{}{slash}", Pattern::literal(path)?.as_str()).parse()?;
    workspace.update_fire(|fire| {
        if fire.is_of_session && !fire.scope.holds(&path.to_str(), workspace.case) {
            fire.scope.widen(&entry, workspace.case);
            let reason = "A person said yes to a change there.".into();
            fire.widenings.push(Widening {
                at: Timestamp::now(),
                paths: vec![entry.clone()],
                reason,
            });
        }
    })?;
    let logged = LogEntry::outcome("scope-widen", workspace.issue(), "widened");
    workspace.store.log(&logged.by(workspace.actor.as_ref()).because("scope", entry.as_str()));
    Ok(())
}

/// Ends the fire of `actor`'s session in a work tree, or with no actor that of every session there.
/// Returns its name if there was one. A record that cannot be read goes like any other.
pub fn end(layout: &Layout, actor: Option<&Actor>) -> anyhow::Result<Option<IssueId>> {
    let store = Store::of(layout)?;
    let tree = layout.tree_id();
    let mut ended = None;
    for session in actor.map_or_else(|| store.sessions(&tree), |it| Ok(vec![it.session.clone()]))? {
        let records = store.session(&tree, &session);
        if !records.path::<Fire>().exists() {
            continue;
        }
        let _held = store.lock("fires")?;
        records.remove::<Fire>()?;
        records.remove::<DirtyAtArming>()?;
        ended = NAME.parse().ok();
        let logged = LogEntry::outcome("scope-disarm", ended.as_ref(), "disarmed");
        store.log(&logged.by(Some(&Actor { session, agent: None })));
    }
    Ok(ended)
}
