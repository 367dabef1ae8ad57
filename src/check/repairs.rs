//! The changes that `firegate undo` is about.

use std::collections::BTreeMap;

use super::secrets::{secrets_in, staged_secrets, with_repair};
use super::{Basis, Judged, verify};
use crate::diff::{Repair, Target};
use crate::fire::Workspace;
use crate::model::{FileChange, Finding, RepoPath, Verdict};

/// The denied changes at or under `named`, or with none named those made since arming. With no fire
/// they are the secrets, or given a `base` every named change since that.
pub fn repairs(
    workspace: &Workspace,
    named: &[RepoPath],
    base: Option<&str>,
) -> anyhow::Result<Vec<Judged>> {
    let repo = workspace.repo()?;
    let is_named =
        |path: &RepoPath| named.is_empty() || named.iter().any(|dir| path.is_within(dir));
    let basis = Basis::of(workspace);
    let basis = if base.is_some() { basis.against(base)? } else { basis };
    let mut found = Vec::new();
    if workspace.fire.is_some() {
        // Commits from before arming are a person's, and are undone only by name.
        let older = (!named.is_empty()).then_some(Target::WorkTree);
        for target in [Target::SinceArming, Target::NewCommit].into_iter().chain(older) {
            let verified = verify(&basis, target)?;
            found.extend(verified.offending().chain(&verified.persons).cloned());
        }
    } else {
        let head: Vec<_> = repo.head()?.into_iter().collect();
        let published = repo.tips("refs/remotes/")?;
        // With nothing published the whole history would count, and that is not rewritten unasked.
        for secret in
            secrets_in(&basis, if published.is_empty() { &[] } else { &head }, &published)?.0
        {
            found.push(with_repair(repo, secret)?);
        }
        found.extend(staged_secrets(&basis)?);
        if base.is_some() && !named.is_empty() {
            let set = basis.changes(Target::WorkTree)?;
            for change in set.changes(repo)? {
                let finding = Finding::on_path(Verdict::Deny, "named", change.path, "");
                let file = Judged::new(change.path, change.file(repo).kind(), finding);
                found.push(file.repaired_by(Repair::plan(repo, &set, &change, false)?));
            }
        }
    }
    let mut first = BTreeMap::new();
    for file in found.into_iter().filter(|file| is_named(&file.path)) {
        first.entry(file.path.clone()).or_insert(file);
    }
    Ok(first.into_values().collect())
}
