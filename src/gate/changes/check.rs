//! `diff-verify`: choosing the base, the policy and the scope that a diff is held to.

use std::cell::OnceCell;
use std::fs;

use super::{Base, Target, Verified, verify_from};
use crate::config::{self, PROJECT_FILE};
use crate::engine::{Armed, Judge};
use crate::gate::Workspace;
use crate::git::{Layout, Oid, Repo};
use crate::model::{Case, IssueId, Layer, RepoPath, text};
use crate::policy::{Policy, Source};
use crate::scope::{self, Kind, Membership, Scope, Tree};
use crate::store::{ScopeSource, Store};

/// Stands for the issue where a description comes without one.
const UNNAMED: &str = "the-issue";

/// What to check.
pub struct Request {
    pub issue: Option<IssueId>,
    pub base: Option<String>,
    pub target: Target,
    /// It takes the place of an armed fire's scope.
    pub description: Option<Description>,
    /// With no scope, secrets alone are checked.
    pub optional: bool,
}

/// An issue's text.
pub struct Description {
    /// Where it was read.
    pub origin: String,
    pub text: String,
}

pub enum Outcome {
    Scoped(CheckedScope, Verified),
    /// There is no scope, and none is needed.
    SecretsOnly(Verified),
    /// There is no scope: why, and what to do.
    NoScope(String),
}

/// The scope that a diff was held to.
pub struct CheckedScope {
    pub issue: Option<IssueId>,
    pub source: ScopeSource,
    scope: Scope,
    case: Case,
}

impl CheckedScope {
    /// Whether one more entry in the issue would put `path` in scope.
    pub fn could_list(&self, path: &RepoPath) -> bool {
        !self.scope.include().is_empty()
            && self.scope.membership(&path.to_str(), self.case) == Membership::Unlisted
    }
}

/// Judges a diff in the work tree at `layout`. Nothing is written, not even to the log.
pub fn check(layout: Layout, request: Request) -> anyhow::Result<Outcome> {
    let store = Store::of(&layout)?;
    if store.fire(&layout)?.is_none() {
        return without_fire(layout, &store, request);
    }
    let workspace = Workspace::open(layout)?;
    let base = Base::of(&workspace, request.base.as_deref())?;
    if request.description.is_some() {
        return described(&workspace, base, request);
    }
    let fire = match workspace.armed(request.issue.as_ref()) {
        Ok(fire) => fire,
        Err(other_fire) => return Ok(Outcome::NoScope(other_fire.to_string())),
    };
    let (issue, source, scope) =
        (Some(fire.issue.clone()), fire.source.clone(), fire.scope.clone());
    let verified = verify_from(&workspace, &workspace.judge(), base, request.target)?;
    Ok(Outcome::Scoped(CheckedScope { issue, source, scope, case: workspace.case }, verified))
}

fn without_fire(layout: Layout, store: &Store, request: Request) -> anyhow::Result<Outcome> {
    let mut workspace = Workspace::with(layout, None, config::load(None, None)?)?;
    let base = match adopt_base(&mut workspace, store, &request) {
        Err(_)
            if request.description.is_none()
                && !request.optional
                && request.base.is_none()
                && has_no_base(&workspace) =>
        {
            return Ok(no_scope());
        }
        base => base?,
    };
    if request.description.is_some() {
        return described(&workspace, base, request);
    }
    if !request.optional && workspace.profile()?.needs_scope() {
        return Ok(no_scope());
    }
    verify_from(&workspace, &workspace.judge(), base, request.target).map(Outcome::SecretsOnly)
}

fn has_no_base(workspace: &Workspace) -> bool {
    Base::of(workspace, None).is_err()
}

fn no_scope() -> Outcome {
    Outcome::NoScope(
        "no fire is armed here: run `firegate scope-arm ISSUE`, give the issue's text with --from-description, \
         or check secrets alone with --optional"
            .into(),
    )
}

/// Finds the base and puts its policy in force, so that the change does not supply its own rules.
fn adopt_base(workspace: &mut Workspace, store: &Store, request: &Request) -> anyhow::Result<Base> {
    if request.description.is_none()
        && request.target == Target::Head
        && has_uncommitted_config(workspace)?
    {
        workspace.policy =
            config::load(config::project_source(&workspace.layout.root)?.as_ref(), Some(store))?;
        return Base::of(workspace, request.base.as_deref());
    }
    let base = Base::of(workspace, request.base.as_deref())?;
    workspace.policy = policy_at(workspace.repo()?, base.commit(), &base.name, Some(store))?;
    if request.base.is_some() || workspace.policy.settings.git.base.is_none() {
        return Ok(base);
    }
    // The default branch's config says which branch work lands on.
    let base = Base::of(workspace, None)?;
    workspace.policy = policy_at(workspace.repo()?, base.commit(), &base.name, Some(store))?;
    Ok(base)
}

/// Such a config is a person's own, and no part of a committed change.
fn has_uncommitted_config(workspace: &Workspace) -> anyhow::Result<bool> {
    let (repo, path) = (workspace.repo()?, RepoPath::new(PROJECT_FILE));
    if fs::symlink_metadata(workspace.layout.root.join(PROJECT_FILE)).is_err() {
        return Ok(false);
    }
    let committed = repo.head()?.map_or(Ok(None), |head| repo.entry_at(head, &path))?;
    Ok(!repo.is_on_disk(&path, committed)?)
}

/// The policy with the project's config as `commit` has it. `name` is what to call that commit.
pub fn policy_at(
    repo: &Repo,
    commit: Option<Oid>,
    name: &str,
    store: Option<&Store>,
) -> anyhow::Result<Policy> {
    config::load(config_at(repo, commit, name)?.as_ref(), store)
}

pub(in crate::gate) fn config_at(
    repo: &Repo,
    commit: Option<Oid>,
    name: &str,
) -> anyhow::Result<Option<Source>> {
    let content =
        commit.map_or(Ok(None), |commit| repo.file_at(commit, &RepoPath::new(PROJECT_FILE)))?;
    content
        .map(|bytes| config::parse(Layer::Project, &format!("{name}:{PROJECT_FILE}"), &bytes))
        .transpose()
}

/// Holds the diff to the request's description, under the workspace's policy.
pub(in crate::gate) fn described(
    workspace: &Workspace,
    base: Base,
    request: Request,
) -> anyhow::Result<Outcome> {
    let Some(Description { origin, text }) = request.description else { return Ok(no_scope()) };
    let tree =
        CommitTree { repo: workspace.repo()?, commit: base.commit(), files: OnceCell::new() };
    let scope = match scope::read(&text, &workspace.policy.settings.scope, &tree)?.declared() {
        Ok(reading) => reading.scope,
        Err(_) if request.optional && workspace.fire.is_none() => {
            return verify_from(workspace, &workspace.judge(), base, request.target)
                .map(Outcome::SecretsOnly);
        }
        Err(empty) => return Ok(Outcome::NoScope(format!("spec-parse-empty: {empty}"))),
    };
    let issue = request.issue.or_else(|| workspace.issue().cloned());
    let name = issue.clone().map_or_else(|| UNNAMED.parse().map_err(anyhow::Error::msg), Ok)?;
    let waivers = workspace.fire.as_ref().map_or(&[][..], |fire| &fire.waivers);
    let armed = Armed { issue: &name, scope: &scope, waivers, read_only: false };
    let judge = Judge::new(&workspace.policy, Some(armed), workspace.case);
    let verified = verify_from(workspace, &judge, base, request.target)?;
    drop(judge);
    let source = ScopeSource { name: origin, digest: text::digest(&text) };
    Ok(Outcome::Scoped(CheckedScope { issue, source, scope, case: workspace.case }, verified))
}

/// A commit, as the reader of scopes asks about it.
struct CommitTree<'a> {
    repo: &'a Repo,
    commit: Option<Oid>,
    files: OnceCell<Vec<RepoPath>>,
}

impl Tree for CommitTree<'_> {
    fn kind(&self, path: &str) -> anyhow::Result<Option<Kind>> {
        let (Some(commit), path) = (self.commit, RepoPath::new(path)) else { return Ok(None) };
        if self.repo.entry_at(commit, &path)?.is_some() {
            return Ok(Some(Kind::File));
        }
        Ok(self.repo.exists_at(commit, &path)?.then_some(Kind::Directory))
    }

    fn files(&self) -> anyhow::Result<&[RepoPath]> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let files = self
            .commit
            .map_or(Ok(Vec::new()), |commit| self.repo.files_at(commit, &RepoPath::default()))?;
        Ok(self.files.get_or_init(|| files))
    }
}
