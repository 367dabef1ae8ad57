//! `pre-receive`: what a server refuses from anyone. Merges must land, so a protected branch may
//! move forward.

use anyhow::{Context, bail};

use super::hook::Objections;
use super::push::{Update, commits};
use crate::check::Basis;
use crate::check::basis::policy_at;
use crate::check::secrets::secrets_in;
use crate::diff::Base;
use crate::engine::RefUpdate;
use crate::fire::Workspace;
use crate::git::{Layout, Oid};
use crate::model::{Finding, Verdict};

/// `input` has a line for each ref: `OLD-ID NEW-ID REF`.
pub fn pre_receive(input: &str) -> anyhow::Result<Option<String>> {
    let updates = input
        .lines()
        .filter(|line| !line.is_empty())
        .map(parse)
        .collect::<anyhow::Result<Vec<_>>>()?;
    let layout = Layout::from_environment()?.map_or_else(Workspace::layout_here, Ok)?;
    let default_branch = layout.branch()?;
    let name = default_branch.as_deref().unwrap_or("HEAD");
    // A server has no work tree, so its config is the one on its default branch.
    let (workspace, _) = Workspace::open_leniently(layout);
    let repo = workspace.repo()?;
    let policy = policy_at(repo, repo.head()?, name, None).context(
        "the server's policy is broken, and an administrator must move its default branch to a \
         mended commit",
    )?;
    let basis = Basis::committed(&workspace, Base::none(name), policy);

    let mut objections = Objections::default();
    for update in &updates {
        let Some(branch) = update.branch() else { continue };
        let is_protected = basis.policy().protects(branch, || default_branch.clone());
        let change = update.change(repo)?;
        objections.others.extend(basis.judge().received(&RefUpdate {
            name: branch,
            is_protected,
            change,
        }));
        // Once there, a broken config would refuse every push, its own repair included.
        if branch == name
            && let Err(fault) = policy_at(repo, update.new, name, None)
        {
            objections.others.push(Finding::new(
                Verdict::Deny,
                "broken-config",
                branch,
                format!("{fault:#}"),
            ));
        }
    }
    let tips = commits(repo, updates.iter().filter_map(|update| update.new))?;
    let (in_files, in_messages) = secrets_in(&basis, &tips, &repo.tips("refs/")?)?;
    objections.files = in_files;
    objections.others.extend(in_messages);
    Ok(objections.conclude(&workspace, "pre-receive", "push"))
}

fn parse(line: &str) -> anyhow::Result<Update<'_>> {
    let [old, new, name] = line.split(' ').collect::<Vec<_>>()[..] else {
        bail!(
            "{line:?} is not a line that git gives a pre-receive hook: pass the hook's stdin on \
             unchanged"
        );
    };
    Ok(Update { name, old: Oid::parse_or_null(old)?, new: Oid::parse_or_null(new)? })
}
