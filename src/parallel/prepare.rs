//! Making a linked work tree ready to work in: its ignored files, and its set-up commands.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::copies::copy_in;
use crate::fire::{Journal, Progress, Workspace};
use crate::git::Layout;
use crate::model::{Cause, Refusal, RepoPath, named_enum, text};
use crate::policy::Policy;
use crate::policy::settings::{Gate, WorktreeSettings};
use crate::proof::verify::{GateRun, run_one};
use crate::report::{BAD, GOOD, Report, Spinner, WARN};
use crate::store::audit::LogEntry;
use crate::{config, setup};

/// The note that blocks a fire until its work tree is ready.
const NOT_READY: &str = "The set-up failed: run `firegate prepare` in the work tree.";

/// The outcome of `prepare`.
#[derive(Serialize, JsonSchema)]
pub struct Prepared {
    /// `ready`, `setup-failed`, or `untrusted` if `[worktree]` waits for `firegate trust`.
    pub kind: PreparedKind,
    /// The files that came from the main checkout.
    pub copied: Vec<RepoPath>,
    /// The commands that ran. One that fails is the last.
    pub commands: Vec<GateRun>,
    /// Why the work tree is not ready, and the repair.
    pub message: Option<String>,
    pub warnings: Vec<String>,
}

named_enum! {
    pub enum PreparedKind { Ready, SetupFailed, Untrusted }
}

/// It can be run again at any time: no file is copied over, and every command runs anew.
pub fn prepare(workspace: &Workspace) -> anyhow::Result<Prepared> {
    let Workspace { layout, store, .. } = workspace;
    if !layout.is_linked() {
        return Err(Refusal::usage(
            "this is the main checkout: change to a work tree that `firegate start` or `git \
             worktree add` made",
        ));
    }
    if let Some(halt) = workspace.halt(workspace.issue())? {
        return Err(Refusal::error(Cause::Halted, halt));
    }
    let _held = store.lock(&format!("prepare-{}", layout.tree_id()))?;
    let main = layout.main_tree()?;
    let policy = policy_for(workspace, main.as_ref())?;
    let mut prepared = Prepared::default();
    if let Err(error) = policy.require_trusted("worktree") {
        prepared.stop(PreparedKind::Untrusted, &error, layout);
    } else if let Err(error) = prepared.carry_out(&policy.settings.worktree, main.as_ref(), layout)
    {
        prepared.stop(PreparedKind::SetupFailed, &error, layout);
    }
    if let Some(issue) = workspace.issue() {
        let blocked = Progress::load(store, issue)?.and_then(|progress| progress.blocked);
        if prepared.kind == PreparedKind::SetupFailed {
            Journal::add(workspace, issue, NOT_READY, true)?;
        } else if prepared.kind == PreparedKind::Ready && blocked.as_deref() == Some(NOT_READY) {
            Journal::add(workspace, issue, "The work tree is set up.", false)?;
        }
    }
    store.log(&LogEntry::outcome("prepare", workspace.issue(), prepared.kind));
    Ok(prepared)
}

/// The main checkout's config comes first, as it is on disk, since a person mends it there.
fn policy_for(workspace: &Workspace, main: Option<&Layout>) -> anyhow::Result<Policy> {
    let mains = main.map(|main| config::project_source(&main.root)).transpose()?.flatten();
    let project = match mains.filter(|source| source.get("worktree").is_some()) {
        None => workspace.project_config()?,
        found => found,
    };
    config::load(project.as_ref(), Some(&workspace.store))
}

impl Default for Prepared {
    fn default() -> Self {
        Self {
            kind: PreparedKind::Ready,
            copied: Vec::new(),
            commands: Vec::new(),
            message: None,
            warnings: Vec::new(),
        }
    }
}

impl Prepared {
    pub(super) fn stop(&mut self, kind: PreparedKind, why: &anyhow::Error, tree: &Layout) {
        let root = text::shell_word(tree.root.as_os_str().as_encoded_bytes());
        self.kind = kind;
        self.message = Some(format!("{why:#}. Then run: cd {root} && firegate prepare"));
    }

    fn carry_out(
        &mut self,
        settings: &WorktreeSettings,
        main: Option<&Layout>,
        tree: &Layout,
    ) -> anyhow::Result<()> {
        match main {
            _ if settings.copy.is_empty() => {}
            Some(main) => self.copied = copy_in(main, tree, &settings.copy, &mut self.warnings)?,
            None => self.warnings.push("a bare repository has no files to copy".into()),
        }
        if settings.setup.is_empty() {
            return Ok(());
        }
        let before = tree.status()?;
        let outcome = self.run_commands(settings, tree);
        // An install may bring a hook manager, which puts its hooks in place of firegate's.
        setup::restore_git_hooks(tree)?;
        let mut changed = tree.status()?;
        changed.retain(|now| before.iter().all(|earlier| earlier.path != now.path));
        if !changed.is_empty() {
            let paths = text::listed(changed.iter().map(|file| &file.path));
            self.warnings.push(format!("the set-up changed {paths}: git-ignore or restore that"));
        }
        outcome
    }

    fn run_commands(&mut self, settings: &WorktreeSettings, tree: &Layout) -> anyhow::Result<()> {
        let spinner = Spinner::new();
        for command in &settings.setup {
            let words: Vec<_> = command.run.iter().map(text::shell_word).collect();
            let name = words.join(" ");
            let dir = command.dir.as_deref().unwrap_or_default().trim_start_matches('/');
            anyhow::ensure!(
                tree.root.join(dir).is_dir(),
                "there is no directory {dir} to run `{name}` in: mend `[worktree] setup`"
            );
            spinner.show(&format!("running {name}"));
            let gate = Gate { name, run: command.run.clone(), timeout: command.timeout };
            let run = run_one(&tree.root.join(dir), &gate);
            let is_green = run.is_green();
            self.commands.push(run);
            anyhow::ensure!(is_green, "`{}` did not succeed: mend the cause", gate.name);
        }
        Ok(())
    }

    /// Whether there was nothing to do.
    pub(super) fn is_empty(&self) -> bool {
        self.copied.is_empty() && self.commands.is_empty() && self.findings().is_empty()
    }
}

impl Report for Prepared {
    fn findings(&self) -> Vec<String> {
        let failed = self.commands.iter().filter(|run| !run.is_green()).map(ToString::to_string);
        let told = self.warnings.iter().chain(&self.message);
        failed.chain(told.map(|line| text::plain(line).into_owned())).collect()
    }
}

impl fmt::Display for Prepared {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.copied.is_empty() {
            writeln!(f, "{GOOD}{:9}{GOOD:#} {}", "copied", text::listed(&self.copied))?;
        }
        self.commands.iter().try_for_each(|run| writeln!(f, "{run}"))?;
        for warning in &self.warnings {
            writeln!(f, "{WARN}note:{WARN:#} {}", text::plain(warning))?;
        }
        match &self.message {
            Some(message) => writeln!(f, "{BAD}Not set up:{BAD:#} {}", text::plain(message)),
            None if self.is_empty() => writeln!(f, "`[worktree]` leaves nothing to do."),
            None => writeln!(f, "The work tree is ready."),
        }
    }
}
