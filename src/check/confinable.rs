//! Which calls may run confined, in place of a prompt or with none.

use crate::engine;
use crate::fire::Workspace;
use crate::model::{Confinable, Decision, Effect, Finding, RunKind, Step, Verdict};

/// The terms, if all that is not approved in the call is local code. Where a setting says so, an
/// approved call that runs the project's code counts too.
pub(super) fn of(workspace: &Workspace, steps: &[Step], decision: &Decision) -> Option<Confinable> {
    let settings = &workspace.policy().settings.confine;
    let fire = workspace.fire.as_ref().filter(|_| settings.enabled)?;
    let is_local = |finding: &Finding| finding.rule == engine::LOCAL_CODE;
    let runs_code =
        |step: &Step| matches!(step.effect, Effect::Run { kind, .. } if kind >= RunKind::Routine);
    let is_confinable = match decision.verdict {
        Verdict::Pass => decision.deciding().all(is_local) && !decision.findings.is_empty(),
        Verdict::Allow => {
            settings.routine
                && steps.iter().any(runs_code)
                && steps.iter().all(|step| engine::can_be_confined(&step.effect))
        }
        Verdict::Ask | Verdict::Deny => false,
    };
    is_confinable.then(|| Confinable {
        issue: fire.issue.clone(),
        is_for_issue: !fire.is_of_session,
        root: workspace.layout.root.clone(),
        state_dir: workspace.store.dir().to_owned(),
    })
}
