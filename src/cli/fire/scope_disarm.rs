use crate::account;
use crate::cli::{Exit, Output, caller};
use crate::fire::lifecycle::{self, Disarmed, DisarmedKind};
use crate::fire::{Workspace, session_fire};
use crate::model::IssueId;

/// Disarm this work tree
///
/// Files and commits stay as they are. It also works when the state or the config is broken. Where
/// no issue is armed, it ends the fires of sessions.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  firegate scope-disarm ACME-42")]
pub struct ScopeDisarm {
    /// Refuse if another issue is armed [default: the fire armed here]
    issue: Option<IssueId>,
    #[command(flatten)]
    output: Output,
}

impl ScopeDisarm {
    pub fn run(self) -> anyhow::Result<Exit> {
        let layout = Workspace::layout_here()?;
        account::keep(&Workspace::open_leniently(layout.clone()).0);
        let mut disarmed = lifecycle::disarm(&layout, self.issue.as_ref())?;
        if disarmed.kind == DisarmedKind::NotArmed
            && self.issue.as_ref().is_none_or(|issue| issue.as_str() == session_fire::NAME)
            && let Some(name) = session_fire::end(&layout, caller::session(&layout)?.as_ref())?
        {
            disarmed = Disarmed { kind: DisarmedKind::Disarmed, issue: Some(name) };
        }
        self.output.emit(&disarmed, Exit::Ok)
    }
}
