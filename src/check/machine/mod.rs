//! The machine as one call meets it: its files, its work trees and the session's among them.

mod disk;
mod faults;
mod work_tree;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use disk::Disk;
use faults::Faults;
pub use work_tree::OpenWorkTree;

use crate::engine::{WorkTreeFacts, World};
use crate::fire::Workspace;
use crate::git::Layout;
use crate::model::{Action, Call, Effect, Facts, FileKind, RepoFacts, RepoPath, Step};
use crate::policy::Policy;
use crate::{config, engine, shell};

/// The variables that a host hands unchanged to both its hooks and its shell.
const SHARED_VARIABLES: [&str; 6] =
    ["HOME", "TMPDIR", "USER", "LOGNAME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"];

pub struct Machine<'a> {
    call: &'a Call,
    disk: Disk,
    cwd: PathBuf,
    pub faults: Faults,
    /// For each directory that was asked about, the work tree whose root it is.
    roots: RefCell<BTreeMap<OsString, Option<Rc<OpenWorkTree>>>>,
    pub session: Option<Rc<OpenWorkTree>>,
    users_policy: OnceCell<Policy>,
}

impl<'a> Machine<'a> {
    pub fn new(call: &'a Call) -> Self {
        let disk = Disk::default();
        let faults = Faults::default();
        let roots = RefCell::default();
        let cwd = faults.note(disk.real_path(&call.cwd)).unwrap_or_else(|| call.cwd.clone());
        let mut machine =
            Self { call, disk, cwd, faults, roots, session: None, users_policy: OnceCell::new() };
        machine.session = machine.find_session();
        machine
    }

    pub fn call(&self) -> &'a Call {
        self.call
    }

    /// The work tree around the current directory. One with no fire of its own may be under
    /// another's:
    ///
    /// | the agent is in | it is governed by |
    /// |---|---|
    /// | a linked work tree, and came from or is inside an armed one | that tree's fire, borrowed |
    /// | a submodule or a clone inside an armed tree, or no tree | the armed tree |
    fn find_session(&self) -> Option<Rc<OpenWorkTree>> {
        let here = self.tree(&self.cwd);
        if here.as_ref().is_some_and(|tree| tree.workspace.issues_fire().is_some()) {
            return here;
        }
        // An issue's fire goes before a session's, wherever it is armed.
        let has_own = here.as_ref().is_some_and(|tree| tree.workspace.fire.is_some());
        let governs = |outer: &Rc<OpenWorkTree>| {
            outer.workspace.fire.as_ref().is_some_and(|fire| !(has_own && fire.is_of_session))
        };
        let layout = here.as_ref().map(|tree| &tree.workspace.layout);
        let launched_in = self.call.launch_dir.as_ref().map(|dir| self.real_path(dir));
        // A submodule's git directory lies in that of the repository around it.
        let is_submodule = |git_dir: &PathBuf| {
            !git_dir.ends_with(".git") && git_dir.iter().any(|name| name == "modules")
        };
        let superproject = layout.map(|layout| layout.common_dir.clone()).filter(is_submodule);
        let around = layout
            .filter(|layout| layout.is_linked())
            .and_then(|layout| Some(layout.root.parent()?.to_owned()));
        let outer = launched_in
            .into_iter()
            .chain(superproject)
            .chain(around)
            .filter_map(|dir| self.tree(&dir));
        for outer in outer.filter(governs) {
            match layout {
                Some(layout)
                    if layout.common_dir == outer.workspace.layout.common_dir
                        && layout.is_linked() =>
                {
                    return Some(self.borrowing(layout, &outer));
                }
                Some(layout) if !layout.root.starts_with(outer.root()) => {}
                _ => return Some(outer),
            }
        }
        here
    }

    /// The work tree at `layout`, from now on under the fire of `lender`.
    pub fn borrowing(&self, layout: &Layout, lender: &OpenWorkTree) -> Rc<OpenWorkTree> {
        let tree = OpenWorkTree::open(
            layout.clone(),
            &self.call.actor,
            Some(&lender.workspace),
            self.faults.clone(),
        );
        let tree = Rc::new(tree);
        self.roots.borrow_mut().insert(layout.root.clone().into(), Some(tree.clone()));
        tree
    }

    /// With no fire of its own, a call that works in one armed tree of the same repository, and
    /// writes to no other, is governed by that tree. So `cd ../child && npm test` is routine.
    pub fn follow(&mut self, steps: &[Step]) {
        let Some(own) = self.session.clone().filter(|own| own.workspace.issues_fire().is_none())
        else {
            return;
        };
        let mut entered: Option<Rc<OpenWorkTree>> = None;
        let mut writes_here = false;
        for step in steps {
            let (path, is_write) = match &step.effect {
                Effect::Write { path, .. }
                | Effect::Delete { path, .. }
                | Effect::Restore { path, .. } => (Some(path), true),
                Effect::Read(path) | Effect::List(path) => (Some(path), false),
                _ => (step.dir.as_ref(), false),
            };
            let Some(tree) = path.and_then(|path| self.tree(&self.real_path(path))) else {
                continue;
            };
            if Rc::ptr_eq(&tree, &own) {
                writes_here |= is_write;
            } else if tree.workspace.issues_fire().is_some()
                && tree.common_dir() == own.common_dir()
            {
                if entered.as_ref().is_some_and(|first| !Rc::ptr_eq(first, &tree)) {
                    return;
                }
                entered = Some(tree);
            }
        }
        self.session = entered.filter(|_| !writes_here).or(Some(own));
    }

    /// The work trees that hold `paths`, each with its own among them. A linked one with no fire is
    /// under the session's.
    pub fn by_tree(&self, paths: &[PathBuf]) -> Vec<(Rc<OpenWorkTree>, Vec<RepoPath>)> {
        let mut trees: Vec<(Rc<OpenWorkTree>, Vec<RepoPath>)> = Vec::new();
        for path in paths {
            let Some(mut tree) = self.tree(path) else { continue };
            if let Some(session) =
                self.session.as_ref().filter(|session| session.workspace.fire.is_some())
                && tree.workspace.fire.is_none()
                && tree.is_linked()
                && tree.common_dir() == session.common_dir()
                && !self.is_scratch(tree.root())
            {
                tree = self.borrowing(&tree.workspace.layout, session);
            }
            let relative = tree.relative(path);
            match trees.iter_mut().find(|(known, _)| Rc::ptr_eq(known, &tree)) {
                Some((_, paths)) => paths.extend(relative),
                None => trees.push((tree, relative.into_iter().collect())),
            }
        }
        trees
    }

    pub fn tree(&self, path: &Path) -> Option<Rc<OpenWorkTree>> {
        path.ancestors().find_map(|dir| {
            if let Some(known) = self.roots.borrow().get(dir.as_os_str()) {
                return known.clone();
            }
            let layout = self.faults.note(Layout::at(dir)).flatten();
            let tree = layout.map(|layout| {
                Rc::new(OpenWorkTree::open(layout, &self.call.actor, None, self.faults.clone()))
            });
            self.roots.borrow_mut().insert(dir.into(), tree.clone());
            tree
        })
    }

    /// Whether a work tree is an agent's copy in a temp dir, beside the one that it works in.
    pub fn is_throw_away(&self, tree: &OpenWorkTree) -> bool {
        let is_session = self.session.as_ref().is_some_and(|session| session.root() == tree.root());
        !is_session && tree.workspace.fire.is_none() && self.is_scratch(tree.root())
    }

    /// What the call does, step by step.
    pub fn steps(&self) -> anyhow::Result<Vec<Step>> {
        let by_tool = |effect: Effect| Step { source: self.call.tool.clone(), effect, dir: None };
        let mut steps = Vec::new();
        for action in &self.call.actions {
            match action {
                Action::Shell { script, dir } => steps.extend(shell::effects(script, dir, self)?),
                Action::Patch { text, dir } => {
                    steps.extend(shell::patch_effects(text, dir)?.into_iter().map(by_tool))
                }
                Action::Direct(effect) => steps.push(by_tool(effect.clone())),
            }
        }
        Ok(steps)
    }

    /// The roots of the work trees in which the steps may change files that they do not name.
    pub fn reach_unseen(&self, steps: &[Step]) -> Vec<PathBuf> {
        let unseen: Vec<_> =
            steps.iter().filter(|step| engine::may_write_unseen(&step.effect)).collect();
        if unseen.is_empty() && !self.call.is_opaque {
            return Vec::new();
        }
        let dirs = unseen.iter().flat_map(|step| &step.dir).map(|dir| self.real_path(dir));
        let trees = dirs
            .chain([self.cwd.clone()])
            .filter_map(|dir| self.tree(&dir))
            .chain(self.session.clone());
        let roots: BTreeSet<_> = trees.map(|tree| tree.root().to_owned()).collect();
        roots.into_iter().collect()
    }

    /// The session's work tree, once nothing else of the machine is needed.
    pub fn into_session(self) -> anyhow::Result<Option<Workspace>> {
        self.faults.take().map_or(Ok(()), Err)?;
        drop(self.roots);
        Ok(self.session.and_then(Rc::into_inner).map(|tree| tree.workspace))
    }
}

impl Facts for Machine<'_> {
    fn kind(&self, path: &Path) -> Option<FileKind> {
        self.disk.kind(path)
    }

    fn real_path(&self, path: &Path) -> PathBuf {
        self.faults.note(self.disk.real_path(path)).unwrap_or_else(|| path.to_owned())
    }

    fn list(&self, dir: &Path) -> Vec<(OsString, FileKind)> {
        self.disk.list(dir)
    }

    fn read(&self, path: &Path) -> Option<Vec<u8>> {
        // What the hook may not read, the agent's tool may not either.
        self.disk.read(path).ok().flatten()
    }

    fn var(&self, name: &str) -> Option<String> {
        SHARED_VARIABLES.contains(&name).then(|| env::var(name).ok()).flatten()
    }

    fn is_scratch(&self, path: &Path) -> bool {
        self.disk.is_scratch(path)
    }

    fn read_start(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        self.disk.read_start(path, limit)
    }

    fn repo(&self, dir: &Path) -> Option<Rc<dyn RepoFacts>> {
        Some(self.tree(&self.real_path(dir))?)
    }
}

impl World for Machine<'_> {
    fn session(&self) -> Option<Rc<dyn WorkTreeFacts>> {
        Some(self.session.clone()?)
    }

    fn work_tree(&self, path: &Path) -> Option<Rc<dyn WorkTreeFacts>> {
        Some(self.tree(path)?)
    }

    fn policy(&self) -> &Policy {
        match &self.session {
            Some(tree) => tree.workspace.policy(),
            None => self
                .users_policy
                .get_or_init(|| self.faults.note(config::load(None, None)).unwrap_or_default()),
        }
    }

    fn cwd(&self) -> &Path {
        &self.cwd
    }

    fn in_home(&self, path: &Path) -> Option<RepoPath> {
        self.disk.homes().iter().find_map(|home| RepoPath::under(home, path))
    }

    fn is_hosts_own(&self, path: &Path) -> bool {
        self.call
            .host_dirs
            .iter()
            .any(|dir| self.disk.real_path(dir).is_ok_and(|dir| path.starts_with(dir)))
    }
}
