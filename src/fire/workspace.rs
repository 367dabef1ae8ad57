//! One work tree with its state, its fire and the policy in force there.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Context;

use super::merged;
use crate::diff::DirtyAtArming;
use crate::engine::Judge;
use crate::git::{Dirty, Layout, Oid, Repo};
use crate::model::{Actor, Author, Case, Cause, IssueId, Refusal, RepoPath};
use crate::policy::{Policy, Source};
use crate::saves::Saves;
use crate::session::{Calls, PersonsEdits};
use crate::store::{ActiveRun, Fire, Halt, RecordDir, Store};
use crate::webhook::{self, Event};
use crate::{config, tracker};

/// One work tree with its fire and its policy. Opening it never writes.
pub struct Workspace {
    pub layout: Layout,
    pub store: Store,
    pub fire: Option<Fire>,
    /// A fire that is still on record, but binds nothing since its work is on the base.
    pub(super) merged_fire: Option<Fire>,
    pub case: Case,
    policy: Policy,
    repo: OnceCell<Repo>,
    /// Whose call this is, where that is known.
    pub actor: Option<Actor>,
    pub calls: Calls,
    /// The records of the fire, which for a borrowed one lie with another work tree.
    fire_records: RecordDir,
    /// The fire is that of the work tree from which the agent came here.
    pub is_borrowed: bool,
    /// What `git status` has just said, which spares a check its own.
    pub known_status: Option<Vec<Dirty>>,
    dirty_at_arming: OnceCell<DirtyAtArming>,
    persons_edits: OnceCell<PersonsEdits>,
    pub(super) origins: OnceCell<Vec<Oid>>,
    pub(super) persons_changes: OnceCell<BTreeSet<RepoPath>>,
}

/// What [`Workspace::open_leniently`] had to do without.
#[derive(Default)]
pub struct Unreadable {
    /// Why the work tree opened with no fire.
    pub state: Option<anyhow::Error>,
    /// Why it opened with the default settings.
    pub config: Option<anyhow::Error>,
}

impl Unreadable {
    pub fn into_result(self) -> anyhow::Result<()> {
        self.state.or(self.config).map_or(Ok(()), Err)
    }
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

    /// Fails if the state or the config cannot be read.
    pub fn open(layout: Layout) -> anyhow::Result<Self> {
        Self::open_for(layout, None)
    }

    /// As `actor` meets it: with no issue's fire, under that of their session.
    pub fn open_for(layout: Layout, actor: Option<Actor>) -> anyhow::Result<Self> {
        let (workspace, unreadable) = Self::open_leniently_for(layout, actor);
        unreadable.into_result().map(|()| workspace)
    }

    /// Opens with whatever can be read, for what must work in a broken set-up: calls that only
    /// read, `halt` and `cleanup`.
    pub fn open_leniently(layout: Layout) -> (Self, Unreadable) {
        Self::open_leniently_for(layout, None)
    }

    pub fn open_leniently_for(layout: Layout, actor: Option<Actor>) -> (Self, Unreadable) {
        let mut workspace = Self { actor, ..Self::without_fire(layout, Policy::default()) };
        let state = workspace.load_fire().err();
        let project = workspace.project_config();
        let policy =
            project.and_then(|project| config::load(project.as_ref(), Some(&workspace.store)));
        let config = policy.map(|policy| workspace.policy = policy).err();
        (workspace, Unreadable { state, config })
    }

    /// The work tree as arming needs it: under the policy that is about to be frozen.
    pub(super) fn without_fire(layout: Layout, policy: Policy) -> Self {
        // If git's config cannot be read, loading the fire says so.
        let store = Store::of(&layout).unwrap_or_else(|_| Store::at(layout.usual_state_dir()));
        Self {
            actor: None,
            calls: Calls::of(&store),
            fire_records: store.fire_records(&layout.tree_id()),
            is_borrowed: false,
            known_status: None,
            origins: OnceCell::new(),
            persons_changes: OnceCell::new(),
            store,
            case: layout.case().unwrap_or_default(),
            layout,
            fire: None,
            merged_fire: None,
            policy,
            repo: OnceCell::new(),
            dirty_at_arming: OnceCell::new(),
            persons_edits: OnceCell::new(),
        }
    }

    fn load_fire(&mut self) -> anyhow::Result<()> {
        self.fire = Store::of(&self.layout)?.fire(&self.layout)?;
        if let Some(fire) = &self.fire
            && merged::is_over(fire, &self.layout, || self.repo())?
        {
            self.merged_fire = self.fire.take();
        }
        if let Some(records) = self.session_records().filter(|_| self.fire.is_none())
            && let Some(fire) = records.load()?
        {
            self.fire = Some(fire);
            self.fire_records = records;
        }
        Ok(())
    }

    /// From here on, what is armed is a fire of `actor`'s session.
    pub(super) fn enter_session(&mut self, actor: Actor) {
        self.fire_records = self.store.session(&self.layout.tree_id(), &actor.session);
        self.actor = Some(actor);
    }

    /// The fire, unless it is only a session's.
    pub fn issues_fire(&self) -> Option<&Fire> {
        self.fire.as_ref().filter(|fire| !fire.is_of_session)
    }

    /// The fire, if it is a session's.
    pub fn session_fire(&self) -> Option<&Fire> {
        self.fire.as_ref().filter(|fire| fire.is_of_session)
    }

    /// The caller holds the lock on the fires.
    pub(super) fn save_fire(&self, fire: &Fire) -> anyhow::Result<()> {
        match fire.is_of_session {
            true => self.fire_records.save(fire),
            false => self.store.save_fire(&self.layout, fire),
        }
    }

    /// The project's config: as frozen at arming while a fire is armed, else as on disk.
    pub fn project_config(&self) -> anyhow::Result<Option<Source>> {
        match &self.fire {
            Some(fire) => Ok(fire.policy.clone()),
            None => config::project_source(&self.layout.root),
        }
    }

    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The records of the fire here, which go when it is disarmed.
    pub fn fire_records(&self) -> RecordDir {
        self.fire_records.clone()
    }

    /// The records of this work tree, which outlast its fires.
    pub fn tree_records(&self) -> RecordDir {
        self.store.tree(&self.layout.tree_id())
    }

    /// What was uncommitted at arming; empty with no fire.
    pub fn dirty_at_arming(&self) -> anyhow::Result<&DirtyAtArming> {
        if let Some(dirty) = self.dirty_at_arming.get() {
            return Ok(dirty);
        }
        let dirty = if self.fire.is_some() && !self.is_borrowed {
            self.fire_records().load()?
        } else {
            None
        };
        Ok(self.dirty_at_arming.get_or_init(|| dirty.unwrap_or_default()))
    }

    /// Puts a work tree that has no fire under that of `lender`, another of the same repository.
    /// All that is uncommitted here counts as the fire's.
    pub fn borrow_fire(&mut self, lender: &Self) -> anyhow::Result<()> {
        self.fire = lender.fire.clone().map(|fire| Fire { snapshot: None, ..fire });
        self.fire_records = lender.fire_records();
        self.is_borrowed = true;
        self.policy = config::load(self.project_config()?.as_ref(), Some(&self.store))?;
        Ok(())
    }

    /// A new session is not bound by a fire whose work is on the base, even on its own branch.
    pub fn retire_if_merged(&mut self) -> anyhow::Result<()> {
        if !self.is_borrowed && self.is_merged()? {
            self.merged_fire = self.fire.take();
        }
        Ok(())
    }

    /// Changes the fire where it is on record, without losing another process's change.
    pub fn update_fire(&self, change: impl FnOnce(&mut Fire)) -> anyhow::Result<()> {
        let _held = self.store.lock("fires")?;
        let Some(mut fire) = self.fire_records.load::<Fire>()? else { return Ok(()) };
        change(&mut fire);
        self.fire_records.save(&fire)
    }

    /// The records of the actor's session in this work tree.
    pub fn session_records(&self) -> Option<RecordDir> {
        Some(self.store.session(&self.layout.tree_id(), &self.actor.as_ref()?.session))
    }

    pub fn saves(&self) -> anyhow::Result<Saves<'_>> {
        Ok(Saves { repo: self.repo()?, store: &self.store, judge: self.judge() })
    }

    pub fn on_disk(&self, path: &RepoPath) -> PathBuf {
        self.layout.root.join(path.as_path())
    }

    /// Who last changed or removed the file at `path`.
    pub fn author(&self, path: &RepoPath) -> Author {
        self.author_for(path, self.actor.as_ref())
    }

    /// The same, with `asking` in place of the actor.
    pub fn author_for(&self, path: &RepoPath, asking: Option<&Actor>) -> Author {
        let author = self.calls.author(&self.layout.root, &self.on_disk(path), asking);
        let is_put_back = || {
            let edits = self.persons_edits();
            edits.lists(path) && self.repo().is_ok_and(|repo| edits.holds(repo, path))
        };
        if author != Author::Person && is_put_back() { Author::Person } else { author }
    }

    /// If the record cannot be read, files go by their times alone.
    pub fn persons_edits(&self) -> &PersonsEdits {
        let load = || self.tree_records().load().ok().flatten().unwrap_or_default();
        self.persons_edits.get_or_init(load)
    }

    /// Puts on record who removed these files, while the time of their directory still tells.
    pub fn note_removals<'p>(&self, paths: impl Iterator<Item = &'p RepoPath>) {
        if let Some(actor) = &self.actor {
            self.calls.note_removals(paths.map(|path| self.on_disk(path)), actor);
        }
    }

    /// Whether the fire's branch has been merged, rebased or squashed into its base.
    pub fn is_merged(&self) -> anyhow::Result<bool> {
        self.fire.as_ref().map_or(Ok(false), |fire| merged::is_merged(self.repo()?, fire))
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
        let issue = issue.map(|issue| tracker::full_name(&self.policy.settings.tracker, issue));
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
        Err(Refusal::error(Cause::NoScope, format!("{found}: {repair}")))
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
        Judge::new(&self.policy, self.fire.as_ref().map(Fire::terms), self.case)
    }

    /// Tells the webhook, if one is set. It neither waits nor fails.
    pub fn raise(&self, event: Event) {
        webhook::raise(&self.layout, &self.store, &self.policy, event);
    }

    pub fn active_run(&self) -> anyhow::Result<Option<ActiveRun>> {
        self.tree_records().load()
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
