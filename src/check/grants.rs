//! What a person's yes grants. The hook that asks notes it, and the call's end shows that it was
//! given.

use super::machine::Machine;
use crate::engine::SCOPE_EXCEEDED;
use crate::fire::{Workspace, lifting, session_fire};
use crate::model::{Act, Decision, Effect, Pattern, RepoFacts, Step, Verdict};
use crate::session::Grant;

/// What would be granted if the call went ahead.
pub(super) fn asked_for(workspace: &Workspace, steps: &[Step], decision: &Decision) -> Vec<Grant> {
    if decision.verdict != Verdict::Ask || workspace.fire.is_none() {
        return Vec::new();
    }
    let mut grants = Vec::new();
    for finding in decision.deciding() {
        let Some(path) = finding.path.clone() else { continue };
        let root = workspace.layout.root.clone();
        let is_working =
            workspace.judge().working_rules(&path).iter().any(|rule| rule.id == finding.rule);
        if let Some(fire) = workspace.session_fire()
            && (is_working || finding.rule == SCOPE_EXCEEDED)
            && !path.is_root()
        {
            let path = session_fire::growth(workspace, fire, &path);
            grants.push(Grant::Scope { root: root.clone(), path });
        }
        if is_working {
            grants.push(Grant::WorkingRule { root, path });
        }
    }
    grants.dedup();
    let has_lease = steps.iter().any(|step| step.effect == Effect::Act(Act::LeasePush));
    grants.extend(steps.iter().filter_map(|step| match &step.effect {
        Effect::Push(push) if has_lease && push.own => {
            Some(Grant::Lease { branch: push.branch.clone() })
        }
        _ => None,
    }));
    grants
}

/// Records the grants of a call that has run, and returns whether that changed a fire.
pub(super) fn record(machine: &Machine<'_>, grants: &[Grant]) -> anyhow::Result<bool> {
    let mut has_changed = false;
    for grant in grants {
        let (Grant::WorkingRule { root, path } | Grant::Scope { root, path }) = grant else {
            continue;
        };
        let Some(tree) = machine
            .session
            .clone()
            .filter(|tree| tree.root() == root)
            .or_else(|| machine.tree(root))
        else {
            continue;
        };
        if let Grant::Scope { .. } = grant {
            session_fire::grow(&tree.workspace, path)?;
        } else {
            let waivers = lifting::of_named(&tree.workspace.judge(), &[Pattern::literal(path)?]);
            tree.workspace.update_fire(|fire| fire.waivers.extend(waivers))?;
        }
        has_changed = true;
    }
    Ok(has_changed)
}

/// A git hook runs in the middle of a call, so a question that is still open has had its yes.
pub(super) fn presume(workspace: &mut Workspace) {
    let open = workspace.calls.open().iter().flat_map(|call| &call.grants);
    let named: Vec<_> = open
        .filter_map(|grant| match grant {
            Grant::WorkingRule { root, path } if *root == workspace.layout.root => {
                Pattern::literal(path).ok()
            }
            _ => None,
        })
        .collect();
    let waivers = lifting::of_named(&workspace.judge(), &named);
    if let Some(fire) = &mut workspace.fire {
        fire.waivers.extend(waivers);
    }
}

/// Whether a person has just said yes to rewriting `branch`. That serves one push.
pub(super) fn take_lease(workspace: &Workspace, branch: &str) -> bool {
    let lease = Grant::Lease { branch: branch.to_owned() };
    let granted = workspace.calls.open().iter().find(|call| call.grants.contains(&lease));
    granted.inspect(|call| call.use_up(&lease)).is_some()
}
