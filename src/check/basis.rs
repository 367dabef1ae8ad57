//! The base, the policy and the scope of one check. They are resolved once, and never change after.

use std::cell::OnceCell;

use super::{Description, Request};
use crate::config;
use crate::config::PROJECT_FILE;
use crate::diff::{Base, ChangeSet, DirtyAtArming, Target, base};
use crate::engine::{FireTerms, Judge};
use crate::fire::Workspace;
use crate::git::{Oid, Repo};
use crate::model::allowance::Allowance;
use crate::model::{Case, IssueId, Layer, RepoPath, text};
use crate::policy::{AppliesTo, Policy, Source, Subject, Waiver};
use crate::scope::{self, Kind, Listing, Membership, Scope, Tree};
use crate::store::{Fire, ScopeSource, Store};

/// What messages call a description that comes with no issue's name.
const UNNAMED: &str = "the issue";

/// What a change is held to.
pub struct Basis<'a> {
    workspace: &'a Workspace,
    /// The fire whose work is judged. There is none in CI, whatever is armed on the runner.
    fire: Option<&'a Fire>,
    /// Stands in for the work tree's policy.
    policy: Option<Policy>,
    /// Stands in for the fire's scope.
    described: Option<CheckedScope>,
    /// Found on first use unless it was given, since that opens the repository.
    base: OnceCell<Base>,
}

/// A scope, with the place that it was read from.
#[derive(Clone)]
pub struct CheckedScope {
    pub issue: Option<IssueId>,
    pub source: ScopeSource,
    scope: Scope,
    waivers: Vec<Waiver>,
    case: Case,
}

/// What to judge and on which basis, or why there is no scope to hold it to.
pub(super) enum Resolution<'a> {
    Judge(Box<Basis<'a>>, Target),
    NoScope(String),
}

impl<'a> Basis<'a> {
    /// The work tree's own: its fire's base, policy and scope, or with no fire its config alone.
    pub fn of(workspace: &'a Workspace) -> Self {
        Self {
            workspace,
            fire: workspace.fire.as_ref(),
            policy: None,
            described: None,
            base: OnceCell::new(),
        }
    }

    /// A base with the policy that it holds, so that a change cannot supply its own rules.
    pub(super) fn committed(workspace: &'a Workspace, base: Base, policy: Policy) -> Self {
        Self { workspace, fire: None, policy: Some(policy), described: None, base: base.into() }
    }

    /// The same, against the revision `given` if there is one.
    pub fn against(self, given: Option<&str>) -> anyhow::Result<Self> {
        let base = Base::choose(self.workspace.repo()?, self.policy(), self.fire, given)?;
        Ok(Self { base: base.into(), ..self })
    }

    /// Judges `target` as things stand: under the fire, or with none for secrets alone.
    pub(super) fn on(self, target: Target) -> Resolution<'a> {
        Resolution::Judge(Box::new(self), target)
    }

    /// Holds the request's target to the scope in `description`, whose names are looked up in the
    /// base.
    pub(super) fn described(
        self,
        description: &Description,
        request: &Request,
    ) -> anyhow::Result<Resolution<'a>> {
        let Description { origin, text } = description;
        let repo = self.workspace.repo()?;
        let tree = CommitTree { repo, commit: self.base()?.commit(), files: OnceCell::new() };
        let target = request.target.clone();
        let scope = match scope::read(text, &self.policy().settings.scope, &tree)?.declared() {
            Ok(reading) => reading.scope,
            Err(_) if request.optional && self.fire.is_none() => return Ok(self.on(target)),
            Err(empty) => return Ok(Resolution::NoScope(format!("spec-parse-empty: {empty}"))),
        };
        let described = CheckedScope {
            issue: request.issue.clone().or_else(|| Some(self.fire?.issue.clone())),
            source: ScopeSource { name: origin.clone(), digest: text::digest(text) },
            scope,
            waivers: self.fire.map(|fire| fire.waivers.clone()).unwrap_or_default(),
            case: self.workspace.case,
        };
        Ok(self.with_scope(described).on(target))
    }

    pub(super) fn with_scope(self, scope: CheckedScope) -> Self {
        Self { described: Some(scope), ..self }
    }

    pub fn workspace(&self) -> &'a Workspace {
        self.workspace
    }

    pub fn fire(&self) -> Option<&'a Fire> {
        self.fire
    }

    pub fn policy(&self) -> &Policy {
        self.policy.as_ref().unwrap_or(self.workspace.policy())
    }

    pub fn base(&self) -> anyhow::Result<&Base> {
        if let Some(base) = self.base.get() {
            return Ok(base);
        }
        let base = Base::choose(self.workspace.repo()?, self.policy(), self.fire, None)?;
        Ok(self.base.get_or_init(|| base))
    }

    /// `None` where secrets alone are checked.
    pub fn scope(&self) -> Option<CheckedScope> {
        let of_fire = |fire: &Fire| CheckedScope {
            issue: Some(fire.issue.clone()),
            source: fire.source.clone(),
            scope: fire.scope.clone(),
            waivers: fire.waivers.clone(),
            case: self.workspace.case,
        };
        self.described.clone().or_else(|| self.fire.map(of_fire))
    }

    /// Whether the profile of the run here, or else the config's, makes a missing scope an error.
    pub(super) fn needs_scope(&self) -> anyhow::Result<bool> {
        let configured = self.policy().settings.pipeline.profile;
        Ok(self.workspace.active_run()?.map_or(configured, |run| run.profile).needs_scope())
    }

    /// The engine, set up with this policy and scope.
    pub fn judge(&self) -> Judge<'_> {
        let described = self.described.as_ref().map(|described| FireTerms {
            name: described.issue.as_ref().map_or(UNNAMED, IssueId::as_str),
            scope: &described.scope,
            waivers: &described.waivers,
            read_only: false,
        });
        Judge::new(self.policy(), described.or(self.fire.map(Fire::terms)), self.workspace.case)
    }

    /// What differs between the base and `target`.
    pub fn changes(&self, target: Target) -> anyhow::Result<ChangeSet<'a>> {
        let known = self.workspace.known_status.as_ref();
        // Git is started first, so that it runs beside all the other work.
        let is_due = target.needs_status() && known.is_none();
        let pending = is_due.then(|| self.workspace.layout.start_status()).transpose()?;
        let repo = self.workspace.repo()?;
        let status = || match pending {
            Some(pending) => repo.finish_status(pending),
            None => Ok(known.cloned().unwrap_or_default()),
        };
        let start = base::kept(repo, self.fire.and_then(|fire| fire.start.as_ref()))?;
        let earlier = match self.fire {
            Some(_) => self.workspace.dirty_at_arming()?,
            None => DirtyAtArming::none(),
        };
        ChangeSet::gather(repo, self.base()?, target, status, start, earlier)
    }
}

impl CheckedScope {
    /// Whether an entry is this very file, and not a directory or a glob that holds it.
    pub(super) fn names(&self, path: &RepoPath) -> bool {
        self.scope.names(&path.to_str(), self.case)
    }

    /// The scope as `scope-widen` would leave it. A working rule is lifted on a file that is named
    /// itself, and a rule that binds everyone (those on secrets) is never lifted.
    pub(super) fn allowing<'g>(
        &self,
        allowances: impl Iterator<Item = &'g Allowance>,
        policy: &Policy,
    ) -> Self {
        let mut wider = self.clone();
        let subjects = [Subject::Path, Subject::Lines, Subject::Budget];
        let rules: Vec<_> = subjects.into_iter().flat_map(|it| policy.rules(it)).collect();
        for Allowance { paths, despite } in allowances {
            paths.iter().for_each(|entry| drop(wider.scope.widen(entry, self.case)));
            for rule in rules.iter().filter(|rule| rule.binds != AppliesTo::Everyone) {
                let is_waived = despite.contains(&rule.id);
                if is_waived || rule.working {
                    wider.waivers.push(Waiver {
                        rule: rule.id.clone(),
                        paths: paths.clone(),
                        reason: String::new(),
                        layer: Layer::Fire,
                        is_exact: !is_waived,
                    });
                }
            }
        }
        wider
    }

    /// Whether one more entry in the issue would put `path` in scope.
    pub fn could_list(&self, path: &RepoPath) -> bool {
        !self.scope.include().is_empty()
            && self.scope.membership(&path.to_str(), self.case) == Membership::Unlisted
    }
}

/// The policy with the project's config as `commit` has it. `name` is what to call that commit.
pub(super) fn policy_at(
    repo: &Repo,
    commit: Option<Oid>,
    name: &str,
    store: Option<&Store>,
) -> anyhow::Result<Policy> {
    config::load(config_at(repo, commit, name)?.as_ref(), store)
}

pub(super) fn config_at(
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

/// A commit, as the reader of scopes asks about it.
struct CommitTree<'a> {
    repo: &'a Repo,
    commit: Option<Oid>,
    files: OnceCell<Listing>,
}

impl Tree for CommitTree<'_> {
    fn kind(&self, path: &str) -> anyhow::Result<Option<Kind>> {
        let (Some(commit), path) = (self.commit, RepoPath::new(path)) else { return Ok(None) };
        if self.repo.entry_at(commit, &path)?.is_some() {
            return Ok(Some(Kind::File));
        }
        Ok(self.repo.exists_at(commit, &path)?.then_some(Kind::Directory))
    }

    fn listing(&self) -> anyhow::Result<&Listing> {
        if let Some(files) = self.files.get() {
            return Ok(files);
        }
        let files = self
            .commit
            .map_or(Ok(Vec::new()), |commit| self.repo.files_at(commit, &RepoPath::default()))?;
        Ok(self.files.get_or_init(|| Listing::new(files)))
    }
}
