//! Widenings in CI: the commits ask for them, and only a person's comment grants them.

use std::collections::BTreeSet;

use super::comments::Address;
use super::pull_check::{PullCheck, Widening};
use crate::check::{Basis, CheckedScope, Verified, verify};
use crate::diff::Target;
use crate::engine::SCOPE_EXCEEDED;
use crate::model::allowance::{Allowance, TRAILER};
use crate::model::{Pattern, text};
use crate::policy::Subject;

/// Bounds what one branch's commits can put in a report.
const MAX_REQUESTS: usize = 100;
const MAX_REASON: usize = 300;

/// Judges `target` again with what people have allowed on the pull request, and fills in its
/// widenings. A change that passed as it is costs no request.
pub(in crate::check) fn weigh(
    basis: Basis,
    target: Target,
    first: Verified,
    pull: &mut PullCheck,
) -> anyhow::Result<Verified> {
    let Some(declared) = basis.scope().filter(|_| !first.is_clean()) else {
        return Ok(first);
    };
    let mut asked = requests(&basis, &declared, &first)?;
    let mut widenings = grants(&basis, &pull.address, &mut pull.notes);
    for granted in &mut widenings {
        let overlaps = |request: &&Widening| {
            request.allowance.paths.iter().any(|path| granted.allowance.paths.contains(path))
        };
        granted.reason = asked.iter().find(overlaps).and_then(|request| request.reason.clone());
    }
    for request in &mut asked {
        let Allowance { paths, despite } = &mut request.allowance;
        paths.retain(|path| !widenings.iter().any(|granted| granted.covers(path, despite)));
    }
    asked.retain(|request| !request.allowance.paths.is_empty());

    let allowed = declared.allowing(widenings.iter().map(|it| &it.allowance), basis.policy());
    let hoped = allowed.allowing(asked.iter().map(|it| &it.allowance), basis.policy());
    let basis = basis.with_scope(allowed);
    let verified = if widenings.is_empty() { first } else { verify(&basis, target.clone())? };
    // What would be left if a person granted every request.
    let left = match asked.is_empty() || verified.is_clean() {
        true => verified.clone(),
        false => verify(&basis.with_scope(hoped), target)?,
    };
    if left.denials().count() < verified.denials().count() {
        widenings.append(&mut asked);
    }
    let stays: BTreeSet<_> = left.offending().map(|file| &file.path).collect();
    let offending = verified.offending().map(|file| &file.path);
    pull.asked = offending.filter(|path| !stays.contains(path)).cloned().collect();
    let unexplained = left.offending().filter(|file| file.finding.rule == SCOPE_EXCEEDED);
    pull.unexplained = unexplained.map(|file| file.path.clone()).collect();
    pull.widenings = widenings;
    Ok(verified)
}

impl Widening {
    fn covers(&self, path: &Pattern, despite: &[String]) -> bool {
        self.allowance.paths.contains(path)
            && despite.iter().all(|rule| self.allowance.despite.contains(rule))
    }
}

/// The widenings in the commits' trailers, and the working rules that the issue names.
fn requests(
    basis: &Basis,
    declared: &CheckedScope,
    verified: &Verified,
) -> anyhow::Result<Vec<Widening>> {
    let trailers = match verified.merge_base.zip(verified.head) {
        Some((base, head)) => basis.workspace().repo()?.trailers(TRAILER, base, head)?,
        None => Vec::new(),
    };
    let recorded = trailers.iter().map(|value| Allowance::read(value));
    let named = verified.offending().filter_map(|file| {
        let rule = basis.policy().rules(Subject::Path).find(|rule| rule.id == file.finding.rule)?;
        let is_named = rule.working && declared.names(&file.path);
        let paths = vec![Pattern::literal(&file.path).ok().filter(|_| is_named)?];
        Some((Allowance { paths, despite: Vec::new() }, "The issue names this working rule."))
    });
    let mut requests: Vec<Widening> = Vec::new();
    for (allowance, reason) in recorded.chain(named) {
        // Each commit after a widening repeats it.
        let is_new = requests.iter().all(|earlier| earlier.allowance != allowance);
        if is_new && requests.len() < MAX_REQUESTS {
            let reason = (!reason.is_empty()).then(|| text::clip(reason, MAX_REASON).into_owned());
            requests.push(Widening { allowance, reason, allowed_by: None });
        }
    }
    Ok(requests)
}

fn grants(basis: &Basis, address: &Address, notes: &mut Vec<String>) -> Vec<Widening> {
    let is_grant = |body: &str| !Allowance::in_comment(body).is_empty();
    let mut grants = Vec::new();
    for remark in address.decisions(basis, is_grant, notes) {
        let allowances = Allowance::in_comment(&remark.body).into_iter();
        grants.extend(allowances.filter(|it| !it.paths.is_empty()).map(|allowance| Widening {
            allowance,
            reason: None,
            allowed_by: Some(remark.author.name.clone()),
        }));
    }
    grants
}
