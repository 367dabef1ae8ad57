//! `uninstall`: the plan that takes out what `init` put in.

use std::collections::BTreeSet;

use super::hosts::{self, SetupTree};
use super::plan::{FileAction, Plan, entries};
use super::project::SCHEMA_FILE;
use super::{Installed, exclude, git_hooks, reach};
use crate::config::PROJECT_FILE;
use crate::git::Layout;
use crate::host::Host;
use crate::store::Store;
use crate::store::audit::LogEntry;

pub struct Uninstall {
    pub plan: Plan,
    /// The team's files that change.
    pub commit: Vec<String>,
    /// What stays, and why.
    pub notes: Vec<String>,
}

impl Uninstall {
    pub fn new(layout: &Layout) -> anyhow::Result<Self> {
        let mut plan = Plan::default();
        let mut notes = Vec::new();
        let installed = Installed::load(layout);
        // After a plain `init`, committed hooks are someone else's doing.
        let is_personal = installed.as_ref().is_some_and(|installed| !installed.shared);
        let installed = installed.unwrap_or_default();
        let trees = layout.worktrees()?;
        git_hooks::uninstall(layout, &trees, &mut plan)?;
        if let Err(error) = reach::list_trees(layout, &installed, &BTreeSet::new(), &mut plan) {
            plan.problems.push(format!("{error:#}"));
        }
        for tree in &trees {
            let is_here = tree.root == layout.root;
            let tree = SetupTree::new(tree, is_here && !is_personal)?;
            if is_here && is_personal && Host::ALL.into_iter().any(|host| tree.team_has(host)) {
                notes.push(
                    "The team's committed hooks stay. Run `firegate uninstall` again to remove \
                     those too."
                        .into(),
                );
            }
            hosts::uninstall(&tree, &installed, &mut plan)?;
            if !tree.is_tracked(SCHEMA_FILE)? {
                plan.remove(&tree.layout.root.join(SCHEMA_FILE), "the settings' schema");
            }
            let config = tree.layout.root.join(PROJECT_FILE);
            match plan.read(&config)? {
                Some(content) if installed.wrote(&content) && !tree.is_tracked(PROJECT_FILE)? => {
                    plan.remove(&config, "the project's settings, never changed or committed");
                }
                Some(_) if is_here => {
                    notes.push(format!("{PROJECT_FILE} stays: it is the project's."))
                }
                _ => {}
            }
        }
        hosts::release_user_files(layout, &mut plan)?;
        let store = Store::of(layout)?;
        // A state directory in the work tree stays, so it stays ignored.
        exclude::edit(layout, &mut plan, |paths| {
            paths.retain(|path| layout.root.join(path) == store.dir())
        })?;
        plan.remove(&store.shared().path::<Installed>(), "the list of what was installed");
        if !entries(store.dir()).is_empty() {
            notes.push(format!(
                "The audit log and any fires stay in {}; delete it to forget them.",
                store.dir().display()
            ));
        }
        let here = SetupTree::new(layout, true)?;
        let changed = plan.changes(&layout.root).into_iter().map(|change| change.path);
        let commit = changed
            .filter(|path| !path.starts_with('/') && here.is_tracked(path).unwrap_or(false))
            .collect();
        Ok(Self { plan, commit, notes })
    }

    pub fn apply(&self, layout: &Layout) -> anyhow::Result<()> {
        self.plan.apply(layout)?;
        if !self.plan.is_empty() {
            Store::of(layout)?.log(&LogEntry::outcome("uninstall", None, "uninstalled"));
        }
        Ok(())
    }
}

/// The files in a work tree that hold nothing but what firegate put there.
pub fn own_files(tree: &Layout) -> anyhow::Result<Vec<String>> {
    let mut plan = Plan::default();
    let installed = Installed::load(tree).unwrap_or_default();
    hosts::uninstall(&SetupTree::new(tree, false)?, &installed, &mut plan)?;
    let changes = plan.changes(&tree.root).into_iter();
    let removed = changes.filter(|change| change.action == FileAction::Remove);
    Ok(removed.map(|change| change.path).chain([SCHEMA_FILE.into()]).collect())
}
