//! One work tree with its state, its fire and the policy in force there.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Context;

use crate::config;
use crate::engine::{Armed, Judge};
use crate::git::{Layout, Repo};
use crate::model::{Case, IssueId, Profile, Refusal};
use crate::policy::Policy;
use crate::store::{ActiveRun, Fire, Halt, Store};

pub struct Workspace {
    pub layout: Layout,
    pub store: Store,
    pub fire: Option<Fire>,
    /// As frozen at arming while a fire is armed, else as on disk.
    pub policy: Policy,
    pub case: Case,
    repo: OnceCell<Repo>,
}

impl Workspace {
    /// The work tree around the current directory. Nothing in its state or config is read.
    pub fn layout_here() -> anyhow::Result<Layout> {
        let dir = env::current_dir().context("cannot tell the current directory")?;
        Layout::discover(&dir)?.with_context(|| {
            format!(
                "{} is not in a git work tree: change into one, or run `git init`",
                dir.display()
            )
        })
    }

    pub fn here() -> anyhow::Result<Self> {
        Self::open(Self::layout_here()?)
    }

    /// The work tree around `dir`, if there is one.
    pub fn around(dir: &Path) -> anyhow::Result<Option<Self>> {
        let dir = fs::canonicalize(dir).unwrap_or_else(|_| dir.to_owned());
        Layout::discover(&dir)?.map(Self::open).transpose()
    }

    pub fn open(layout: Layout) -> anyhow::Result<Self> {
        let store = Store::of(&layout)?;
        let fire = store.fire(&layout)?;
        let policy = match &fire {
            Some(fire) => config::load(fire.policy.as_ref(), Some(&store))?,
            None => config::load(config::project_source(&layout.root)?.as_ref(), Some(&store))?,
        };
        Self::with(layout, fire, policy)
    }

    /// A work tree under a fire and a policy of the caller's choosing, as in CI.
    pub fn with(layout: Layout, fire: Option<Fire>, policy: Policy) -> anyhow::Result<Self> {
        Ok(Self {
            store: Store::of(&layout)?,
            case: layout.case()?,
            layout,
            fire,
            policy,
            repo: OnceCell::new(),
        })
    }

    /// A work tree whose state or config is broken: no fire, and whatever policy can still be read.
    pub(super) fn degraded(layout: Layout) -> Self {
        let store =
            Store::of(&layout).unwrap_or_else(|_| Store::at(layout.common_dir.join("firegate")));
        let policy =
            config::load(config::project_source(&layout.root).ok().flatten().as_ref(), None)
                .unwrap_or_default();
        Self {
            store,
            case: layout.case().unwrap_or_default(),
            layout,
            fire: None,
            policy,
            repo: OnceCell::new(),
        }
    }

    /// The repository, opened on first use.
    pub fn repo(&self) -> anyhow::Result<&Repo> {
        if let Some(repo) = self.repo.get() {
            return Ok(repo);
        }
        let repo = Repo::open(&self.layout)?;
        Ok(self.repo.get_or_init(|| repo))
    }

    pub fn issue(&self) -> Option<&IssueId> {
        self.fire.as_ref().map(|fire| &fire.issue)
    }

    /// The fire armed here, which must be `issue`'s if one is named.
    pub fn armed(&self, issue: Option<&IssueId>) -> anyhow::Result<&Fire> {
        let issue = issue.map(|issue| self.policy.settings.tracker.full_name(issue));
        let found = match (&self.fire, &issue) {
            (Some(fire), Some(issue)) if fire.issue != *issue => {
                format!("{} is armed here, not {issue}", fire.issue)
            }
            (Some(fire), _) => return Ok(fire),
            (None, _) => "no fire is armed here".into(),
        };
        let repair = match issue.map(|issue| (self.root_of(&issue), issue)) {
            Some((Some(root), issue)) => {
                format!("change to the work tree of {issue}, {}", root.display())
            }
            Some((None, issue)) if self.fire.is_some() => {
                format!("change to the work tree of {issue}")
            }
            _ => "run `firegate scope-arm ISSUE`".into(),
        };
        Err(Refusal::stopped("no-scope", format!("{found}: {repair}")))
    }

    /// The work tree in which `issue` is armed.
    fn root_of(&self, issue: &IssueId) -> Option<PathBuf> {
        let has_it = |tree: &Layout| {
            self.store.fire(tree).ok().flatten().is_some_and(|fire| fire.issue == *issue)
        };
        self.layout.worktrees().ok()?.into_iter().find(has_it).map(|tree| tree.root)
    }

    /// The engine, set up with this work tree's policy and fire.
    pub fn judge(&self) -> Judge<'_> {
        let armed = self.fire.as_ref().map(|fire| Armed {
            issue: &fire.issue,
            scope: &fire.scope,
            waivers: &fire.waivers,
            read_only: fire.read_only,
        });
        Judge::new(&self.policy, armed, self.case)
    }

    pub fn active_run(&self) -> anyhow::Result<Option<ActiveRun>> {
        self.store.tree(&self.layout.tree_id()).load()
    }

    /// That of the run in this work tree, else the config's.
    pub fn profile(&self) -> anyhow::Result<Profile> {
        Ok(self.active_run()?.map_or(self.policy.settings.pipeline.profile, |claim| claim.profile))
    }

    /// What halts `issue` on this machine, if anything does, in words that name the way to lift it.
    pub fn halt(&self, issue: Option<&IssueId>) -> anyhow::Result<Option<String>> {
        let roots = [self.layout.root.as_path()].into_iter().chain(self.layout.main_root());
        let mut files = roots.map(|root| root.join(&self.policy.settings.pipeline.halt_file));
        if let Some(file) =
            files.find(|file| fs::symlink_metadata(file).is_ok_and(|found| !found.is_dir()))
        {
            return Ok(Some(format!("work is halted until a person removes {}", file.display())));
        }
        let places = [(self.store.shared(), "--all".to_owned())].into_iter();
        for (records, argument) in
            places.chain(issue.map(|issue| (self.store.issue(issue), issue.to_string())))
        {
            if let Some(Halt { reason, .. }) = records.load()? {
                let reason = if reason.is_empty() { reason } else { format!(" ({reason})") };
                return Ok(Some(format!(
                    "work is halted{reason} until a person runs `firegate resume {argument}`"
                )));
            }
        }
        Ok(None)
    }
}
