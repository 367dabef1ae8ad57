//! The machine as one call meets it: its files, its work trees and the session's among them.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::disk::Disk;
use super::faults::Faults;
use super::work_tree::OpenWorkTree;
use crate::config;
use crate::engine::{WorkTreeFacts, World};
use crate::fire::Workspace;
use crate::git::Layout;
use crate::model::{Call, Facts, FileKind, RepoFacts, RepoPath};
use crate::policy::Policy;

/// The variables that a host hands unchanged to both its hooks and its shell.
const SHARED_VARIABLES: [&str; 6] =
    ["HOME", "TMPDIR", "USER", "LOGNAME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"];

pub(super) struct Machine<'a> {
    call: &'a Call,
    disk: Disk,
    cwd: PathBuf,
    pub(super) faults: Faults,
    /// For each directory that was asked about, the work tree whose root it is.
    roots: RefCell<BTreeMap<OsString, Option<Rc<OpenWorkTree>>>>,
    pub(super) session: Option<Rc<OpenWorkTree>>,
    users_policy: OnceCell<Policy>,
}

impl<'a> Machine<'a> {
    pub(super) fn new(call: &'a Call) -> Self {
        let disk = Disk::default();
        let faults = Faults::default();
        let roots = RefCell::default();
        let cwd = faults.note(disk.real_path(&call.cwd)).unwrap_or_else(|| call.cwd.clone());
        let mut machine =
            Self { call, disk, cwd, faults, roots, session: None, users_policy: OnceCell::new() };
        machine.session = machine.find_session();
        machine
    }

    /// The work tree around the current directory, unless the agent has stepped from an armed one
    /// into a tree nested in it, or out of every tree.
    fn find_session(&self) -> Option<Rc<OpenWorkTree>> {
        let here = self.tree(&self.cwd);
        if here.as_ref().is_some_and(|tree| tree.workspace.fire.is_some()) {
            return here;
        }
        let launched_in = self.call.launch_dir.as_ref().map(|dir| self.real_path(dir));
        // A submodule's git directory lies in that of the repository around it.
        let around = here.as_ref().map(|tree| tree.workspace.layout.common_dir.clone());
        let around = around.filter(|git_dir| {
            !git_dir.ends_with(".git") && git_dir.iter().any(|name| name == "modules")
        });
        let outer =
            launched_in.into_iter().chain(around).filter_map(|dir| self.tree(&dir)).find(|outer| {
                outer.workspace.fire.is_some()
                    && here.as_ref().is_none_or(|here| here.root().starts_with(outer.root()))
            });
        outer.or(here)
    }

    pub(super) fn tree(&self, path: &Path) -> Option<Rc<OpenWorkTree>> {
        path.ancestors().find_map(|dir| {
            if let Some(known) = self.roots.borrow().get(dir.as_os_str()) {
                return known.clone();
            }
            let layout = self.faults.note(Layout::at(dir)).flatten();
            let tree =
                layout.map(|layout| Rc::new(OpenWorkTree::open(layout, self.faults.clone())));
            self.roots.borrow_mut().insert(dir.into(), tree.clone());
            tree
        })
    }

    /// The session's work tree, once nothing else of the machine is needed.
    pub(super) fn into_session(self) -> anyhow::Result<Option<Workspace>> {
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

    fn read_start(&self, path: &Path, limit: usize) -> Option<Vec<u8>> {
        self.disk.read_start(path, limit)
    }

    fn var(&self, name: &str) -> Option<String> {
        SHARED_VARIABLES.contains(&name).then(|| env::var(name).ok()).flatten()
    }

    fn is_scratch(&self, path: &Path) -> bool {
        self.disk.is_scratch(path)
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
