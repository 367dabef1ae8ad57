//! `init`: everything that a repository needs, as a plan.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::hosts::{self, SetupTree};
use super::installed::MUTEX;
use super::plan::{PLAIN, Plan, exists, shown};
use super::project::{self, Choice, SCHEMA_FILE, WORKFLOW_FILE};
use super::{Installed, binary, exclude, git_hooks};
use crate::config::{self, PROJECT_FILE};
use crate::git::Layout;
use crate::host::Host;
use crate::store::Store;
use crate::store::audit::LogEntry;

#[derive(Default)]
pub struct Options {
    /// If there are none, they are detected.
    pub hosts: Vec<Host>,
    pub shared: bool,
    pub codex_rules: bool,
    /// An absolute path.
    pub state_dir: Option<PathBuf>,
    /// The Action for a GitHub workflow to use, as `OWNER/REPOSITORY@REF`.
    pub workflow: Option<String>,
    pub choices: Vec<Choice>,
}

pub struct Init {
    pub plan: Plan,
    pub hosts: Vec<Host>,
    /// The files that belong in a commit and are not in one as they will be.
    pub commit: Vec<String>,
    /// What a person must know or do next.
    pub notes: Vec<String>,
    installed: Installed,
}

/// The hosts that `init` sets up when it is given `named`.
pub fn chosen_hosts(layout: &Layout, named: &[Host]) -> Vec<Host> {
    let mut hosts = BTreeSet::from_iter(named.iter().copied());
    if hosts.is_empty() {
        hosts = hosts::detect(&layout.root);
        hosts.extend(Installed::load(layout).unwrap_or_default().hosts);
    }
    if hosts.is_empty() { vec![Host::Claude] } else { hosts.into_iter().collect() }
}

impl Init {
    pub fn new(layout: &Layout, options: &Options) -> anyhow::Result<Self> {
        let mut plan = Plan::default();
        let mut installed = Installed::load(layout).unwrap_or_default();
        let hosts = chosen_hosts(layout, &options.hosts);
        installed.hosts.extend(&hosts);
        installed.codex_rules |= options.codex_rules;
        installed.shared |= options.shared;
        if let Some(dir) = &options.state_dir {
            project::move_state(layout, dir, &mut plan)?;
        }
        let mut notes = project::write_config(layout, &options.choices, &mut installed, &mut plan)?;
        if let Some(action) = &options.workflow {
            project::write_workflow(layout, action, &mut plan)?;
            notes.push("Make the workflow's job `scope` a required check on GitHub.".into());
        }
        git_hooks::install(layout, &mut plan)?;

        let mut here = SetupTree::new(layout, installed.shared)?;
        furnish(&mut here, &hosts, &mut installed, &mut plan)?;
        if !here.is_tracked(SCHEMA_FILE).unwrap_or(false) {
            plan.write(
                &layout.root.join(SCHEMA_FILE),
                include_str!("../../schema/config.json"),
                PLAIN,
                "the settings' schema, for editors",
            )?;
            here.personal.insert(SCHEMA_FILE.into());
        }
        let state_dir = options.state_dir.clone().unwrap_or(layout.state_dir()?);
        if state_dir.starts_with(&layout.root) && !state_dir.starts_with(&layout.common_dir) {
            here.personal
                .insert(shown(&state_dir, &layout.root).replace('[', "\\[").replace('*', "\\*"));
        }
        for other in layout.worktrees()?.iter().filter(|other| other.root != layout.root) {
            let mut tree = SetupTree::new(other, false)?;
            furnish(&mut tree, &hosts, &mut installed, &mut plan)?;
            here.personal.append(&mut tree.personal);
        }
        exclude::edit(layout, &mut plan, |paths| {
            paths.extend(here.personal.iter().cloned());
            paths.retain(|path| !here.shared.contains(path));
        })?;

        let changed: BTreeSet<_> =
            plan.changes(&layout.root).into_iter().map(|change| change.path).collect();
        let mut commit = Vec::new();
        for name in [PROJECT_FILE, WORKFLOW_FILE].map(String::from).iter().chain(&here.shared) {
            if changed.contains(name)
                || (exists(&layout.root.join(name)) && !here.is_tracked(name)?)
            {
                commit.push(name.clone());
            }
        }
        notes.extend(advice(layout, &hosts, &installed, &mut plan));
        Ok(Self { plan, hosts, commit, notes, installed })
    }

    pub fn apply(&self, layout: &Layout) -> anyhow::Result<()> {
        self.plan.apply(layout)?;
        // Read afresh, as the state may have moved.
        let layout = Layout::new(layout.root.clone(), layout.git_dir.clone())?;
        let store = Store::of(&layout)?;
        if Installed::load(&layout).as_ref() != Some(&self.installed) {
            store.shared().save(&self.installed)?;
        }
        if !self.plan.is_empty() {
            store.log(&LogEntry::outcome("init", None, "installed"));
        }
        Ok(())
    }
}

/// Plans the files that every work tree needs a copy of.
fn furnish(
    tree: &mut SetupTree,
    hosts: &[Host],
    installed: &mut Installed,
    plan: &mut Plan,
) -> anyhow::Result<()> {
    hosts.iter().try_for_each(|host| tree.install(*host, installed, plan))?;
    tree.personal.extend(git_hooks::outlive_lefthook(tree.layout, plan)?.map(String::from));
    Ok(())
}

fn advice(layout: &Layout, hosts: &[Host], installed: &Installed, plan: &mut Plan) -> Vec<String> {
    let trust = |host: &Host| {
        Some(format!("Before {host} runs the hook: {}.", host.setup().registration().trust?))
    };
    let mut notes: Vec<_> = hosts.iter().filter_map(trust).collect();
    if hosts.contains(&Host::Codex) && !installed.codex_rules {
        notes.push(
            "Codex asks before firegate saves state under .git; `firegate init --codex-rules` \
             adds rules that allow it."
                .into(),
        );
    }
    if binary::on_path("firegate").is_none() {
        notes.push(
            "firegate is not on the PATH, where agents will look for it: add its directory.".into(),
        );
    }
    if installed.shared {
        notes.push(
            "With the shared files, a teammate's agent can change nothing until they install \
             firegate."
                .into(),
        );
    }
    let git = match config::project_source(&layout.root)
        .and_then(|source| config::load(source.as_ref(), None))
    {
        Ok(policy) => policy.settings.git,
        Err(error) => {
            plan.problems.push(format!("every change is refused until this is mended: {error:#}"));
            return notes;
        }
    };
    let branches = git
        .protected
        .iter()
        .map(String::as_str)
        .chain(["the remote's default"])
        .collect::<Vec<_>>()
        .join(", ");
    notes.push(if git.people_push_protected {
        format!("Direct pushes by agents to the protected branches ({branches}) are now refused.")
    } else {
        format!(
            "Direct pushes to the protected branches ({branches}) are now refused. If you work \
             that way, set `people_push_protected = true` under [git] in {PROJECT_FILE}."
        )
    });
    notes
}

/// Makes the git and host hooks live in a new work tree of the repository, and returns warnings.
pub fn ensure_live(main: &Layout, new_tree: &Layout) -> anyhow::Result<Vec<String>> {
    let Some(mut installed) = Installed::load(main) else {
        let is_shared =
            Host::ALL.into_iter().any(|host| !hosts::registered_in(host, new_tree).is_empty());
        let missing = if is_shared { "git hook" } else { "hook" };
        return Ok(vec![format!(
            "no {missing} guards this work tree until a person runs `firegate init`"
        )]);
    };
    let _held = Store::of(main)?.lock(MUTEX)?;
    let mut plan = Plan::default();
    let hosts = Vec::from_iter(installed.hosts.iter().copied());
    git_hooks::install(new_tree, &mut plan)?;
    let mut tree = SetupTree::new(new_tree, false)?;
    furnish(&mut tree, &hosts, &mut installed, &mut plan)?;
    exclude::edit(new_tree, &mut plan, |paths| paths.extend(tree.personal))?;
    plan.apply(new_tree)?;
    let by_folder = hosts.iter().filter(|host| host.setup().registration().trusts_each_folder);
    let warnings = by_folder.map(|host| {
        format!("{host} runs no hook in {} until you trust that folder", new_tree.root.display())
    });
    Ok(plan.problems.into_iter().chain(warnings).collect())
}

/// Puts the git hooks back if a hook manager has displaced them since `init`.
pub fn restore_git_hooks(layout: &Layout) -> anyhow::Result<()> {
    if Installed::load(layout).is_none() || git_hooks::are_in_place(layout)? {
        return Ok(());
    }
    let store = Store::of(layout)?;
    let mut plan = Plan::default();
    let _held = store.lock(MUTEX)?;
    git_hooks::install(layout, &mut plan)?;
    plan.apply(layout)?;
    store.log(&LogEntry::outcome("init", None, "git-hooks-restored"));
    Ok(())
}
