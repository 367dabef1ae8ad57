//! A session's fire refuses nothing by itself. What only it objects to is a question for the
//! person, and goes ahead where nobody is asked.

use super::machine::Machine;
use crate::engine::{self, Ruling, SCOPE_EXCEEDED};
use crate::fire::session_fire;
use crate::model::{Actor, Call, Finding, Prompts, Step, Verdict};

/// Softens `ruling` if a session's fire made it. The ceiling holds as it would with no fire.
pub(super) fn soften(machine: &Machine<'_>, steps: &[Step], ruling: &mut Ruling) {
    let Some(workspace) = machine.session.as_ref().map(|tree| &tree.workspace) else { return };
    let is_stopped = || ruling.findings.iter().any(|(_, finding)| finding.verdict.stops());
    let Some(fire) = workspace.session_fire().filter(|_| is_stopped()) else { return };

    // Another session has no fire here, so what it would be told is the ceiling alone.
    let call = machine.call();
    let by_another = Call { actor: Actor::new(Some("-"), None), ..call.clone() };
    let mut unscoped = Machine::new(&by_another);
    unscoped.follow(steps);
    let mut plain = engine::judge_call(steps, &unscoped);
    machine.faults.note(unscoped.faults.take().map_or(Ok(()), Err));
    ruling.discards.append(&mut plain.discards);
    ruling.replaces.append(&mut plain.replaces);

    let stops_in = |findings: &[(usize, Finding)], step: usize| {
        findings.iter().any(|(index, finding)| *index == step && finding.verdict.stops())
    };
    // A step that the fire lets by may rest on a rule that a person has lifted.
    plain
        .findings
        .retain(|(step, found)| found.verdict.stops() && stops_in(&ruling.findings, *step));
    ruling.findings.retain(|(step, own)| {
        let is_same = |other: &Finding| other.rule == own.rule && other.subject == own.subject;
        !plain.findings.iter().any(|(index, other)| index == step && is_same(other))
    });
    let can_ask = !matches!(call.prompts, Prompts::Off | Prompts::Nobody);
    for (_, finding) in ruling.findings.iter_mut().filter(|(_, finding)| finding.verdict.stops()) {
        finding.verdict = if can_ask { Verdict::Ask } else { Verdict::Pass };
        if let Some(path) = finding.path.as_ref().filter(|_| finding.rule == SCOPE_EXCEEDED) {
            let added = session_fire::growth(workspace, fire, path);
            let slash = if added == *path { "" } else { "/" };
            finding.message += &format!(" A yes adds {added}{slash}.");
        }
    }
    ruling.findings.splice(..0, plain.findings);
}
