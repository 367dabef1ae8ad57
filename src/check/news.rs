//! What a verdict means for a person who is away.

use crate::engine;
use crate::fire::Workspace;
use crate::model::{Decision, Verdict};
use crate::store::Fire;
use crate::webhook::{Event, EventKind};

/// Raises the webhook if a fire has run into a halt or a prompt.
pub(super) fn tell(workspace: &Workspace, decision: &Decision) {
    let is_wanted = decision.verdict.stops() && workspace.policy().settings.webhook.is_set();
    let Some(Fire { issue, .. }) = workspace.issues_fire().filter(|_| is_wanted) else { return };
    let event = match (workspace.halt(Some(issue)), decision.deciding().next()) {
        (Ok(Some(why)), _) => Event::new(EventKind::Halted, Some(issue), why),
        (_, Some(finding)) if decision.verdict == Verdict::Ask => {
            let question = format!("{} ({})", engine::logged_subject(finding), finding.rule);
            Event::new(EventKind::Asking, Some(issue), question)
        }
        _ => return,
    };
    workspace.raise(event.once());
}
