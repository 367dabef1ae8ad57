//! `diff-verify`: finding what a diff is held to, on a developer's machine or in a CI job.

use std::fs;

use super::advice::on_widening;
use super::basis::{Resolution, policy_at};
use super::pull_request::{self, PullCheck};
use super::{Basis, CheckedScope, Request, Verified, verify};
use crate::config;
use crate::config::PROJECT_FILE;
use crate::diff::{Base, Target};
use crate::fire::{Unreadable, Workspace};
use crate::git::Layout;
use crate::model::{RepoPath, text};

const NO_FIRE: &str = "no fire is armed here: run `firegate scope-arm ISSUE`, give the issue's \
                       text with --from-description, or check secrets alone with --optional";

pub enum Outcome {
    /// With no scope, secrets alone were checked.
    Judged {
        scope: Option<Box<CheckedScope>>,
        verified: Box<Verified>,
        /// How to widen the fire that is armed here. There is none in CI.
        widen: Option<String>,
    },
    /// A scope is needed and there is none: why, and what to do.
    NoScope(String),
}

/// Judges a diff in the work tree at `layout`. Nothing is written, not even to the log.
pub fn diff_verify(
    layout: Layout,
    request: &Request,
) -> anyhow::Result<(Outcome, Option<PullCheck>)> {
    // The config on disk may be the change's own, so it matters only where it is asked for.
    let (workspace, Unreadable { state, config }) = Workspace::open_leniently(layout);
    state.map_or(Ok(()), Err)?;
    let own_basis = || config.map_or_else(|| Ok(Basis::of(&workspace)), Err);
    let (resolution, mut pull) = match pull_request::resolve(&workspace, request)? {
        Some((resolution, pull)) => (resolution, Some(pull)),
        None if workspace.fire.is_some() => (under_fire(own_basis()?, request)?, None),
        None if has_own_config(&workspace, request)? => {
            (without_fire(own_basis()?, request)?, None)
        }
        None => (by_base_config(&workspace, request)?, None),
    };
    let outcome = match resolution {
        Resolution::Judge(basis, target) => {
            let is_plain = target == Target::Head && basis.fire().is_some();
            let mut verified = verify(&basis, target.clone())?;
            verified.notes.extend(left_out(&basis, &verified, is_plain));
            if let Some(number) = request.pull_request.filter(|_| pull.is_none()) {
                pull = Some(PullCheck::outside_job(&basis, number)?);
            }
            let scope = basis.scope().map(Box::new);
            let is_fires =
                basis.fire().is_some() && request.description.is_none() && pull.is_none();
            let widen = on_widening(&workspace, verified.denials()).filter(|_| is_fires);
            if let Some(pull) = &mut pull {
                verified = pull_request::weigh(*basis, target, verified, pull)?;
            }
            Outcome::Judged { scope, verified: verified.into(), widen }
        }
        Resolution::NoScope(why) => Outcome::NoScope(why),
    };
    Ok((outcome, pull))
}

fn under_fire<'a>(basis: Basis<'a>, request: &Request) -> anyhow::Result<Resolution<'a>> {
    let basis = basis.against(request.base.as_deref())?;
    if let Some(description) = &request.description {
        return basis.described(description, request);
    }
    Ok(match basis.workspace().armed(request.issue.as_ref()) {
        Ok(_) => basis.on(request.target.clone()),
        Err(other_fire) => Resolution::NoScope(other_fire.to_string()),
    })
}

fn without_fire<'a>(basis: Basis<'a>, request: &Request) -> anyhow::Result<Resolution<'a>> {
    let basis = match request.base.as_deref() {
        Some(given) => basis.against(Some(given))?,
        None => basis,
    };
    if let Some(description) = &request.description {
        return basis.described(description, request);
    }
    if request.optional || !basis.needs_scope()? {
        return Ok(basis.on(request.target.clone()));
    }
    // Naming both the issue and the base is how other CI services ask for the tracker's scope.
    match request.issue.as_ref().filter(|_| request.base.is_some()) {
        Some(id) => Ok(pull_request::held_to_named(basis, id, request)?.unwrap_or(no_fire())),
        None => Ok(no_fire()),
    }
}

fn by_base_config<'a>(
    workspace: &'a Workspace,
    request: &Request,
) -> anyhow::Result<Resolution<'a>> {
    let repo = workspace.repo()?;
    let given = request.base.as_deref();
    let policy_of =
        |base: &Base| policy_at(repo, base.commit(), &base.name, Some(&workspace.store));
    let base = match Base::choose(repo, &config::load(None, None)?, None, given) {
        // The missing scope is the first thing to mend.
        Err(_) if given.is_none() && request.description.is_none() && !request.optional => {
            return Ok(no_fire());
        }
        base => base?,
    };
    let policy = policy_of(&base)?;
    if given.is_some() || policy.settings.git.base.is_none() {
        return without_fire(Basis::committed(workspace, base, policy), request);
    }
    // The default branch's config names another branch as the one that work lands on.
    let base = Base::choose(repo, &policy, None, None)?;
    let policy = policy_of(&base)?;
    without_fire(Basis::committed(workspace, base, policy), request)
}

/// Whether the config on disk is a person's own: uncommitted, and so no part of the commits to
/// judge.
fn has_own_config(workspace: &Workspace, request: &Request) -> anyhow::Result<bool> {
    let names_scope =
        request.description.is_some() || (request.issue.is_some() && request.base.is_some());
    let is_there = fs::symlink_metadata(workspace.layout.root.join(PROJECT_FILE)).is_ok();
    if names_scope || request.target != Target::Head || !is_there {
        return Ok(false);
    }
    let repo = workspace.repo()?;
    let path = RepoPath::new(PROJECT_FILE);
    let committed = repo.head()?.map_or(Ok(None), |head| repo.entry_at(head, &path))?;
    Ok(!repo.is_on_disk(&path, committed)?)
}

fn no_fire<'a>() -> Resolution<'a> {
    Resolution::NoScope(NO_FIRE.into())
}

/// A word on what lies on disk and was not judged. `is_plain` says that only commits were.
fn left_out(basis: &Basis, verified: &Verified, is_plain: bool) -> Option<String> {
    // Past about 10,000 files, looking at the disk would take many times as long as the check.
    const LARGE_INDEX: u64 = 1 << 20;
    if !is_plain {
        let persons = text::listed(verified.persons.iter().map(|file| &file.path));
        return (!persons.is_empty())
            .then(|| format!("a person's changes are left out: {persons}"));
    }
    let index = fs::metadata(basis.workspace().layout.git_dir.join("index"));
    let on_disk = index
        .is_ok_and(|index| index.len() < LARGE_INDEX)
        .then(|| verify(basis, Target::SinceArming).ok());
    let Some(on_disk) = on_disk.flatten() else {
        return Some("only commits were judged: --worktree adds what is uncommitted".into());
    };
    let is_new = |path: &&RepoPath| verified.offending().all(|file| file.path != **path);
    let drift = text::listed(on_disk.offending().map(|file| &file.path).filter(is_new));
    (!drift.is_empty())
        .then(|| format!("there is uncommitted drift, which --worktree shows: {drift}"))
}
