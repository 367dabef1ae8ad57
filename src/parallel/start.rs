//! A branch, a work tree and a fire for one issue.

use std::path::PathBuf;
use std::{fmt, fs};

use anyhow::{Context, ensure};
use schemars::JsonSchema;
use serde::Serialize;

use super::prepare::{Prepared, PreparedKind, prepare};
use crate::diff::default_base;
use crate::fire::{self, Armed, ArmedKind, Checkout, Request, Workspace, baseline, locks};
use crate::git::{Layout, Oid, worktrees};
use crate::model::{Cause, IssueId, Refusal};
use crate::report::Report;
use crate::store::audit::LogEntry;
use crate::{config, setup};

/// The outcome of `start`.
#[derive(Serialize, JsonSchema)]
pub struct Started {
    #[serde(flatten)]
    pub armed: Armed,
    /// How the work tree was set up. The fire stays armed whatever became of that.
    pub setup: Prepared,
}

impl Report for Started {
    fn findings(&self) -> Vec<String> {
        [self.armed.findings(), self.setup.findings()].concat()
    }
}

impl fmt::Display for Started {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.armed.fmt(f)?;
        if self.setup.is_empty() { Ok(()) } else { self.setup.fmt(f) }
    }
}

/// Arming comes first, since it takes the scope's lock and a set-up may take minutes.
pub fn start(workspace: &Workspace, request: Request) -> anyhow::Result<Started> {
    let armed = arm_new_tree(workspace, request)?;
    let tree = Layout::at(&armed.worktree)?.context("the new work tree is gone")?;
    if !tree.is_linked() {
        return Ok(Started { armed, setup: Prepared::default() });
    }
    let setup = Workspace::open(tree.clone()).and_then(|there| prepare(&there));
    let setup = setup.unwrap_or_else(|error| {
        let mut failed = Prepared::default();
        failed.stop(PreparedKind::SetupFailed, &error, &tree);
        failed
    });
    Ok(Started { armed, setup })
}

/// Arms the issue in a work tree beside the repository, or in the one that an earlier try left. If
/// it fails, nothing that it made remains.
fn arm_new_tree(workspace: &Workspace, request: Request) -> anyhow::Result<Armed> {
    let Workspace { layout, store, .. } = workspace;
    if let Some(halt) = workspace.halt(Some(&request.issue))? {
        return Err(Refusal::error(Cause::Halted, halt));
    }
    let mut request = request.with_text(workspace)?;
    let scope = request.read(workspace, &Checkout::of(workspace, &layout.root)?, "start")?.scope;
    let title = request.text.as_ref().map_or("", |issue| &issue.title);
    let branch =
        fire::branch_name(&workspace.policy().settings.git.branch_prefix, &request.issue, title);

    // Git does not make work trees safely side by side.
    let _held = store.lock("start")?;
    let earlier = earlier_tree(workspace, &request.issue, &branch)?;
    if !request.allow_overlap {
        locks::require_free(workspace, &scope, earlier.as_ref())?;
    }
    if let Some(tree) = earlier {
        return arm_in(workspace, &tree, request);
    }
    let (base, tip) = base(workspace, request.base.as_deref())?;
    request.base = Some(base);
    let root = free_place(layout, &request.issue)?;
    let start =
        workspace.repo()?.resolve(&format!("refs/heads/{branch}"))?.is_none().then_some(tip);
    let armed = worktrees::add(layout, &root, &branch, start)
        .and_then(|tree| arm_in(workspace, &tree, request));
    if armed.is_err() {
        worktrees::take_back(layout, &root, start.map(|start| (branch.as_str(), start)));
    }
    armed
}

fn arm_in(workspace: &Workspace, tree: &Layout, request: Request) -> anyhow::Result<Armed> {
    let warnings = setup::ensure_live(&workspace.layout, tree)?;
    // A config that is not committed yet still binds the fires that start from its work tree.
    let project = match config::project_source(&tree.root)? {
        None => config::project_source(&workspace.layout.root)?,
        committed => committed,
    };
    let mut armed = fire::arm_under(tree, request, project)?;
    armed.kind = ArmedKind::Started;
    armed.warnings.extend(warnings);
    let told = setup::tell_hosts_of_trees(tree, tree.is_linked().then_some(&tree.root));
    armed.warnings.extend(told.err().map(|error| format!("{error:#}")));
    workspace.store.log(&LogEntry::outcome("start", Some(&armed.issue), armed.kind));
    Ok(armed)
}

/// The work tree of a try that failed, ended or was disarmed. One that is still at work is refused.
fn earlier_tree(
    workspace: &Workspace,
    issue: &IssueId,
    branch: &str,
) -> anyhow::Result<Option<Layout>> {
    if let Some(holder) =
        locks::holders(workspace, |_| true)?.iter().find(|holder| holder.fire.issue == *issue)
    {
        let message =
            format!("{issue} is armed already: carry on in {}", holder.layout.root.display());
        return Err(Refusal::error(Cause::AlreadyArmed, message));
    }
    for tree in workspace.layout.worktrees()? {
        let was_armed = tree.is_linked()
            && workspace.store.fire(&tree)?.is_some_and(|fire| fire.issue == *issue);
        if was_armed || tree.branch()?.as_deref() == Some(branch) {
            return Ok(Some(tree));
        }
    }
    Ok(None)
}

/// The base's name, and the commit to branch from: its remote's, where that is simply further
/// along.
fn base(workspace: &Workspace, given: Option<&str>) -> anyhow::Result<(String, Oid)> {
    let repo = workspace.repo()?;
    let name = match given {
        Some(given) => Some(given.to_owned()),
        None => default_base(repo, workspace.policy())?.or(workspace.layout.branch()?),
    };
    let base = baseline::settle_base(workspace, name.as_deref(), repo.head()?)?;
    let mut tip: Oid =
        (base.commit.context("there is no commit to branch from: make the first one")?).parse()?;
    if let Some(remote) = repo.remotes().first()
        && let Some(ahead) = repo.resolve(&format!("refs/remotes/{remote}/{}", base.name))?
        && repo.is_ancestor(tip, ahead)?
    {
        tip = ahead;
    }
    Ok((base.name, tip))
}

/// `shop-acme-42` beside the main work tree `shop`. Inside it, tools would take the files for the
/// project's.
fn free_place(layout: &Layout, issue: &IssueId) -> anyhow::Result<PathBuf> {
    let main = layout.main_tree()?;
    let main = main.map_or_else(|| layout.common_dir.with_extension(""), |main| main.root);
    let mut name = main
        .file_name()
        .context("the repository has no folder to put a work tree beside")?
        .to_owned();
    name.push(format!("-{}", issue.as_str().to_lowercase()));
    let root = main.with_file_name(name);
    ensure!(
        fs::symlink_metadata(&root).is_err(),
        "{} is in the way of the new work tree: move it",
        root.display()
    );
    Ok(root)
}
